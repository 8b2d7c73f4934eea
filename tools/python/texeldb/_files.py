"""Paths, and the formats that pyarrow reads for us."""

import os
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from ._errors import FileError
from ._optional import require

PathLike: TypeAlias = str | os.PathLike[str]

_ACCESS_LIST = "system.posix_acl_access"


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def is_text_or_npy(path: Path) -> bool:
    others = (
        ".npz",
        ".h5",
        ".hdf5",
        ".hdf",
        ".he5",
        ".sp5",
        ".mat",
        ".nc",
        ".nc4",
        ".cdf",
        ".cube",
    )
    return not is_parquet(path) and path.suffix.lower() not in others


def open_parquet(path: Path) -> Any:
    parquet = require("pyarrow.parquet", "a Parquet file")
    try:
        # Reading ahead would hold more of the file the longer it is.
        return parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    except (OSError, ValueError) as error:
        raise FileError(f"{path}: {error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends without an error.

    It gets the old file's owner, group and mode. A pipe or a device is written to, not replaced.
    """
    if path.exists() and not path.is_file():
        with _blaming(path):
            stream = path.open("wb")
        with stream:
            yield stream
        return
    target = path.resolve()
    # In a private folder nobody can open the draft, yet it is made as any new file there would be.
    with _blaming(path):
        folder = tempfile.TemporaryDirectory(".tmp", ".texeldb-", target.parent)
    with folder:
        draft = Path(folder.name, "draft")
        with draft.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with _blaming(path):
            if target.exists():
                _copy_access(target, draft)
            draft.replace(target)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None


def _copy_access(old: Path, new: Path) -> None:
    """Only root can give a file away. What one group was allowed must not pass to another."""
    wanted = old.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    if hasattr(os, "getxattr"):
        # With an access list, the mode's group bits are a limit on it, not the group's own rights.
        with suppress(OSError):
            os.removexattr(new, _ACCESS_LIST)
        with suppress(OSError):
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))
    mode = stat.S_IMODE(wanted.st_mode)
    new.chmod(mode if new.stat().st_gid == wanted.st_gid else mode & ~stat.S_IRWXG)
