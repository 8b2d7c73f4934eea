"""The engine's errors. Each is also the built-in exception that a caller would expect."""


class Error(Exception):
    """Anything that the engine refuses or fails to do."""


class UsageError(Error, ValueError):
    """The call makes no sense whatever the data, such as SQL outside the subset."""


class DataError(Error, ValueError):
    """A table, a pack or a query is wrong, or a name is not in it."""


class FileError(Error, OSError):
    """A file could not be read or written."""


class DeviceError(Error, RuntimeError):
    """OpenCL or CUDA failed, or the device lacks something."""


class BuildError(Error, RuntimeError):
    """A kernel did not compile. The message holds the compiler's log."""
