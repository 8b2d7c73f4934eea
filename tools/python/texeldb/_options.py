"""The options of `texeldb pack` as keyword arguments."""

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ._optional import is_a
from ._types import name_of

Names: TypeAlias = str | Sequence[str]
Method: TypeAlias = Literal[
    "nearest", "previous", "next", "linear", "tetrahedral",
    "cubic", "quintic", "pchip", "akima", "makima",
]  # fmt: skip
Flags: TypeAlias = list[tuple[str, list[str]]]


class TableOptions(TypedDict, total=False):
    """Each means what the flag of `texeldb pack` with the same name does."""

    name: str
    values: Names
    names: Names
    type: Mapping[str, Any]
    unit: Mapping[str, str]

    key: Names
    range: Sequence[str]
    cidr: str
    half_open: bool
    asof: str
    tolerance: float | str | datetime.timedelta | np.timedelta64
    duplicates: Literal["refuse", "first", "last"]
    overlap: Literal["refuse", "first", "last", "narrowest"]

    axes: Names | Mapping[str, Any]
    axis: Mapping[str, tuple[float, float]]
    sparse: bool
    matrix: bool
    edge: str | Mapping[str, str]
    method: Method | Mapping[str, Method]
    log: Names
    inverse: Mapping[str, str] | Sequence[tuple[str, str]]
    precision: Literal["f64", "f32", "f16", "i16", "u8"]

    format: str
    dataset: str
    sheet: str | int
    cells: str
    missing: str | float | Sequence[str | float]
    skip: int
    header: bool
    unit_row: bool
    defused: bool
    drop_rows: Names
    keep_rows: Names
    quotes: Literal["csv", "literal"]
    separator: str
    decimal: Literal["point", "comma"]
    date_order: Literal["dmy", "mdy", "ymd"]
    first_year: int
    zone: Mapping[str, str]
    encoding: str


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{what} must be a str, not {type(value).__name__}")
    return value


def flags_of(options: Mapping[str, Any]) -> Flags:
    flags: Flags = []
    for name, value in options.items():
        if name not in TableOptions.__annotations__:
            known = ", ".join(TableOptions.__annotations__)
            raise TypeError(f"a table has no option {name!r}; its options are {known}")
        if value is None:
            continue
        if name == "header":
            flags.append(("header" if value else "no-header", []))
        elif name in ("half_open", "sparse", "matrix", "unit_row", "defused"):
            flags += [(name.replace("_", "-"), [])] if value else []
        else:
            flags.append(
                ("table" if name == "name" else name.replace("_", "-"), _items(name, value))
            )
    return flags


def _items(option: str, value: Any) -> list[str]:
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return [_duration(value)]
    if isinstance(value, Mapping) and option == "method":
        quoted = (f"{axis}={method}".replace('"', '""') for axis, method in value.items())
        return [",".join(f'"{item}"' for item in quoted)]
    if isinstance(value, Mapping):
        return [_assignment(option, name, each) for name, each in value.items()]
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return [str(value)]
    return [_assignment(option, *each) if isinstance(each, tuple) else str(each) for each in value]


def _duration(value: Any) -> str:
    exact = np.timedelta64(value.to_timedelta64() if is_a(value, "pandas", "Timedelta") else value)
    for unit in ("us", "ns"):
        if (span := exact.astype(f"timedelta64[{unit}]", casting="same_kind")) == exact:
            return f"{span.astype(np.int64)}{unit}"
    raise ValueError(f"{value} is not a whole number of nanoseconds")


def _assignment(option: str, name: object, value: Any) -> str:
    if option == "inverse":
        return f"{name}:{value}"
    if option == "type":
        value = name_of(value)
    elif isinstance(value, tuple | list):
        value = ":".join(map(str, value))
    return f"{name}={value}"
