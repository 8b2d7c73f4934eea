"""NumPy arrays and Python sequences as the engine's arrays."""

import datetime
import decimal
import numbers
from typing import Any

import numpy as np

from . import _core
from ._column import array_of, as_bytes, from_core, mask_bytes, taken
from ._optional import is_a
from ._types import Mask, Values, counts_days, is_number, row_shape, storage_of

# A column of nothing but None has this type, unless its use asks for another.
UNTYPED = "int32"


def of_values(type_name: str, values: Values, nulls: Mask | None) -> _core.Array:
    return _core.Array.of_values(type_name, as_bytes(values), mask_bytes(nulls), None)


def of_nulls(type_name: str, rows: int) -> _core.Array:
    values = np.zeros((rows, *row_shape(type_name)), storage_of(type_name))
    nulls = mask_bytes(np.ones(rows, np.bool_))
    words = _core.Dictionary() if type_name == "string" else None
    return _core.Array.of_values(type_name, as_bytes(values), nulls, words)


def either(first: Mask | None, second: Mask) -> Mask | None:
    """Null where either says so."""
    if not second.any():
        return first
    return second if first is None else first | second


def null_rows(holes: Mask) -> Mask:
    """A vector is null if any of its elements is."""
    return holes if holes.ndim == 1 else np.asarray(holes.any(axis=tuple(range(1, holes.ndim))))


def from_numpy(values: Values, nulls: Mask | None = None, hint: str = UNTYPED) -> _core.Array:
    """One dimension is a column of scalars, and two are a column of vectors."""
    if isinstance(values, np.ma.MaskedArray):
        if values.mask is not np.ma.nomask:
            nulls = either(nulls, null_rows(np.ma.getmaskarray(values)))
        values = values.data
    values = np.asarray(values)
    kind = values.dtype.kind
    if values.ndim != 1 and (values.ndim != 2 or kind not in "iuf" or values.shape[1] == 0):
        raise ValueError(
            f"it has shape {values.shape} and holds {values.dtype}, but a column has one "
            "dimension, or two for vectors of numbers"
        )
    if not values.dtype.isnative:
        values = values.astype(values.dtype.newbyteorder("="))
    if is_number(values.dtype):
        vector = f"[{values.shape[1]}]" if values.ndim == 2 else ""
        return of_values(values.dtype.name + vector, values, nulls)
    if kind == "M":
        return _from_times(values, nulls)
    if kind in "US":
        return _from_padded(values, nulls)
    if kind in "OT":
        return from_objects(values.tolist(), nulls, hint)
    raise TypeError(
        f"it holds {values.dtype}, but a column holds booleans, integers, floats of up to 64 "
        "bits, dates, timestamps or strings"
    )


def _from_times(times: Values, nulls: Mask | None) -> _core.Array:
    nulls = either(nulls, np.isnat(times))
    type_name, unit = ("date", "D") if counts_days(times.dtype) else ("timestamp", "us")
    target = np.dtype(f"datetime64[{unit}]")
    if times.dtype == target and type_name == "timestamp":
        return of_values(type_name, times.view(np.int64), nulls)
    if nulls is not None:
        times = np.where(nulls, np.zeros((), times.dtype), times)
    converted = times.astype(target)
    counts = converted.view(np.int64).astype(storage_of(type_name), copy=False)
    # A coarser unit can overflow, which NumPy may not report.
    if np.can_cast(times.dtype, target):
        back = counts.astype(target).astype(times.dtype)
        for row in np.flatnonzero(back != times)[:1]:
            raise ValueError(f"row {row} is {times[row]}, which is out of range for a {type_name}")
    return of_values(type_name, counts, nulls)


def _from_padded(strings: Values, nulls: Mask | None) -> _core.Array:
    """NumPy's fixed-width strings. Those in ASCII never become Python objects."""
    is_text = strings.dtype.kind == "U"
    characters = as_bytes(strings).view(np.uint32 if is_text else np.uint8)
    if characters.max(initial=0) >= 128:
        decoded = strings if is_text else np.char.decode(strings, "utf-8")
        return from_objects(decoded.tolist(), nulls, "string")
    width = strings.dtype.itemsize // characters.itemsize
    starts = np.arange(len(strings), dtype=np.int64) * width
    text = characters.astype(np.uint8, copy=False)
    return _core.Array.of_text(text, starts, starts + np.char.str_len(strings), mask_bytes(nulls))


def from_objects(items: Any, nulls: Mask | None = None, hint: str = UNTYPED) -> _core.Array:
    """A sequence of Python values of one kind, among which None is null."""
    items = tuple(items)
    types = set(map(type, items))
    if types == {str}:
        return _core.Array.of_objects(items, mask_bytes(nulls))
    if nulls is not None or any(_kind_of(each) == "null" for each in types):
        null_types = {each for each in types if _kind_of(each) == "null"}
        absent = np.fromiter(map(null_types.__contains__, map(type, items)), np.bool_, len(items))
        nulls = either(nulls, absent)
    present: Any = items
    if nulls is not None:
        present = np.fromiter(items, object, len(items))[~nulls].tolist()
        types = set(map(type, present))
    kinds = {_kind_of(each) for each in types}
    if not kinds:
        return of_nulls(hint, len(items))
    if kinds == {"string"}:
        return _core.Array.of_objects(items, mask_bytes(nulls))
    values = _typed(present, kinds, types)
    if nulls is not None:
        spread = np.zeros((len(items), *values.shape[1:]), values.dtype)
        spread[~nulls] = values
        values = spread
    return from_numpy(values, nulls)


_KINDS: list[tuple[Any, str]] = [
    (str, "string"),
    ((bool, np.bool_), "bool"),
    (np.timedelta64, "other"),  # NumPy counts it among the integers.
    (numbers.Integral, "integer"),
    ((numbers.Real, decimal.Decimal), "float"),
    ((datetime.date, np.datetime64), "time"),
    (bytes, "bytes"),
    ((list, tuple, np.ndarray), "vector"),
]


def _kind_of(python_type: type) -> str:
    if python_type.__name__ in ("NoneType", "NAType", "NaTType", "MaskedConstant"):
        return "null"
    return next((kind for bases, kind in _KINDS if issubclass(python_type, bases)), "other")


def _typed(items: Any, kinds: set[str], types: set[type]) -> Values:
    if len(types) == 1 and kinds <= {"integer", "float"} and isinstance(items[0], np.generic):
        return np.array(items)
    if kinds == {"integer"}:
        return _integers(items)
    if kinds <= {"integer", "float"}:
        return _numbers(items)
    if kinds == {"time"}:
        return np.array([_in_utc(item) for item in items], "datetime64")
    if kinds == {"vector"}:
        return _vectors(items)
    if kinds == {"bool"}:
        return np.array(items)
    if kinds == {"bytes"}:
        return np.array([item.decode() for item in items], object)
    names = " and ".join(sorted(each.__name__ for each in types))
    raise TypeError(
        f"it holds {names}, but a column holds one of: booleans, numbers, dates and timestamps, "
        "strings, or vectors of numbers"
    )


def _numbers(items: Any) -> Values:
    """Floats, unless that would round what may be a 64-bit id."""
    floats = np.array(items, np.float64)
    large = np.flatnonzero((np.abs(floats) >= 2**53) & (np.abs(floats) <= 2**64))
    for row in large:
        if items[row] == int(items[row]) != int(floats[row]):
            if np.isfinite(floats).all() and all(item == int(item) for item in items):
                return _integers([int(item) for item in items])
            raise ValueError(
                f"it holds {items[row]}, which a float64 would round, among numbers that are not "
                "whole; give only floats, or only whole numbers and None"
            )
    return floats


def _integers(items: Any) -> Values:
    """Left to itself, NumPy would round some mixtures of large integers to floats."""
    least, most = int(min(items)), int(max(items))
    for dtype in (np.int64, np.uint64):
        if np.iinfo(dtype).min <= least and most <= np.iinfo(dtype).max:
            return np.array(items, dtype)
    raise ValueError(f"its integers, from {least} to {most}, fit neither int64 nor uint64")


def _vectors(items: Any) -> Values:
    lengths = set(map(len, items))
    if len(lengths) > 1:
        raise ValueError(f"its vectors have from {min(lengths)} to {max(lengths)} elements")
    return np.array(items)


def _in_utc(moment: Any) -> np.datetime64:
    if getattr(moment, "tzinfo", None) is not None:
        moment = moment.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(moment)


def repeated(value: Any, rows: int, hint: str = UNTYPED) -> _core.Array:
    """A column that holds one value throughout."""
    if isinstance(value, np.ndarray) and value is not np.ma.masked:
        value = value[()]
    if is_a(value, "pyarrow", "Scalar"):
        value = value.as_py()
    one = from_objects([value], None, hint)
    return one if rows == 1 else array_of(taken(from_core(one.copy()), np.zeros(rows, np.uint8)))
