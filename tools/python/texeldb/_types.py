"""The engine's column types, such as "date" and "float32[4]", and their NumPy forms."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Values: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

TIME_UNITS = {"date": "D", "timestamp": "us", "timestamp_ns": "ns"}
_STORAGE = {
    "date": "int32",
    "timestamp": "int64",
    "timestamp_ns": "int64",
    "string": "uint32",
    "ip": "uint8",
    "uuid": "uint8",
}


def element_of(type_name: str) -> str:
    return type_name.partition("[")[0]


def is_128_bit(type_name: str) -> bool:
    return type_name in ("ip", "uuid")


@cache
def row_shape(type_name: str) -> tuple[int, ...]:
    """Empty for a scalar, the length of a vector, or the bytes of an address or a UUID."""
    if is_128_bit(type_name):
        return (16,)
    length = type_name.partition("[")[2].rstrip("]")
    return (int(length),) if length else ()


@cache
def storage_of(type_name: str) -> np.dtype[Any]:
    """The dtype of the numbers that stand for the type's elements."""
    element = element_of(type_name)
    return np.dtype(_STORAGE.get(element, element))


def is_number(dtype: np.dtype[Any]) -> bool:
    """Whether the engine has this type under NumPy's name for it."""
    return dtype.kind in "biuf" and dtype.itemsize <= 8


@cache
def number_name(dtype: np.dtype[Any]) -> str:
    """NumPy takes microseconds to work that out."""
    return str(dtype.name)


def name_of(dtype: Any) -> str:
    """The engine's name for a dtype or a Python type. A string is taken to be one already."""
    if isinstance(dtype, str) and not dtype.startswith("datetime64"):
        return dtype
    known = np.dtype(dtype)
    if known.kind == "M":
        return time_type_of(known)
    if known.kind in "UST":
        return "string"
    if not is_number(known):
        raise TypeError(f"a column cannot hold {dtype}")
    return str(known.name)


def time_type_of(dtype: np.dtype[Any]) -> str:
    unit = np.datetime_data(dtype)[0]
    if unit in ("Y", "M", "W", "D"):
        return "date"
    return "timestamp_ns" if unit in ("ns", "ps", "fs", "as") else "timestamp"
