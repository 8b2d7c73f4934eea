"""Paths, and the formats that pyarrow reads for us."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias, TypeVar

from . import _core
from ._errors import FileError
from ._optional import require

PathLike: TypeAlias = str | os.PathLike[str]
Written = TypeVar("Written")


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
        ".safetensors",
    )
    return not is_parquet(path) and path.suffix.lower() not in others


def open_parquet(path: Path) -> Any:
    parquet = require("pyarrow.parquet", "a Parquet file")
    try:
        # Reading ahead would hold more of the file the longer it is.
        return parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    except (OSError, ValueError) as error:
        raise FileError(f"{path}: {error}") from None


def write_file(path: Path, write: Callable[[BinaryIO], Written]) -> Written:
    """Replaces the file only if `write` returns. A pipe or a device is written to, not replaced."""

    def write_to(target: Path) -> Written:
        try:
            file = target.open("wb")
        except OSError as error:
            raise FileError(f"{path}: {error.strerror}") from None
        with file:
            return write(file)

    is_stream = path.exists() and not path.is_file()
    return write_to(path) if is_stream else _core.replace_file(path, write_to)
