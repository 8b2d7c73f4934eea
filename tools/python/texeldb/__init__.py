"""An embedded, read-only database of lookup tables for any card.

texeldb.pack("airports.csv", key="iata").save("airports.texel")
db = texeldb.open("airports.texel")
db["airports"].lookup(["SFO", "OSL"])["latitude"]
"""

from importlib import import_module
from types import ModuleType

from . import _core
from ._column import Column
from ._database import CheckReport, Database, Device, check, devices, open
from ._errors import BuildError, DataError, DeviceError, Error, FileError, UsageError
from ._interp import interp
from ._interpn import interpn
from ._interpolate import RegularGridInterpolator
from ._kernels import Kernel, Program
from ._lookup import OpenTable
from ._options import TableOptions
from ._pack import Pack, pack
from ._plot import Plot
from ._resident import DeviceColumn, DeviceResult
from ._result import JoinCount, Result
from ._sql import Statement, Stream
from ._table import Axis, Table, table
from ._threads import set_thread_limit, thread_limit

__version__: str = _core.version

__all__ = [
    "Axis",
    "BuildError",
    "CheckReport",
    "Column",
    "DataError",
    "Database",
    "Device",
    "DeviceColumn",
    "DeviceError",
    "DeviceResult",
    "Error",
    "FileError",
    "JoinCount",
    "Kernel",
    "OpenTable",
    "Pack",
    "Plot",
    "Program",
    "RegularGridInterpolator",
    "Result",
    "Statement",
    "Stream",
    "Table",
    "TableOptions",
    "UsageError",
    "check",
    "devices",
    "interp",
    "interpn",
    "open",
    "pack",
    "set_thread_limit",
    "table",
    "thread_limit",
]


def __getattr__(name: str) -> ModuleType:
    """`texeldb.torch` and `texeldb.jax` import their libraries, so they wait to be asked for."""
    if name not in ("torch", "jax"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")


# So that a traceback shows the name to catch.
for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = __name__
