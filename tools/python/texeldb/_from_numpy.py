"""NumPy arrays and Python sequences as the engine's arrays."""

import datetime
import decimal
import ipaddress
import itertools
import numbers
import uuid
from typing import Any

import numpy as np

from . import _core
from ._column import array_of, as_bytes, from_core, mask_bytes
from ._optional import is_a
from ._types import (
    TIME_UNITS,
    Mask,
    Values,
    is_number,
    number_name,
    row_shape,
    storage_of,
    time_type_of,
)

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
        return of_values(number_name(values.dtype) + vector, values, nulls)
    if kind == "M":
        return from_times(values, nulls, time_type_of(values.dtype))
    if kind in "US":
        return _from_padded(values, nulls)
    if kind in "OT":
        return from_objects(values.tolist(), nulls, hint)
    raise TypeError(
        f"it holds {values.dtype}, but a column holds booleans, integers, floats of up to 64 "
        "bits, dates, timestamps or strings"
    )


def from_times(times: Values, nulls: Mask | None, type_name: str) -> _core.Array:
    """A time that the type cannot hold exactly is an error."""
    nulls = either(nulls, np.isnat(times))
    target = np.dtype(f"datetime64[{TIME_UNITS[type_name]}]")
    if times.dtype == target and type_name != "date":
        return of_values(type_name, times.view(np.int64), nulls)
    if nulls is not None:
        times = np.where(nulls, np.zeros((), times.dtype), times)
    counts = times.astype(target).view(np.int64).astype(storage_of(type_name), copy=False)
    # NumPy floors to a coarser unit, and may not report that a finer one overflows.
    for row in np.flatnonzero(counts.astype(target).astype(times.dtype) != times)[:1]:
        fault = "out of range" if np.can_cast(times.dtype, target) else "too fine"
        raise ValueError(f"row {row} is {times[row]}, which is {fault} for a {type_name}")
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
    if spelt := _spelt_type(kinds, hint):
        text = _core.Array.of_objects(tuple(map(str, items)), mask_bytes(nulls))
        return text if spelt == "string" else array_of(from_core(text.converted(spelt)))
    values = _typed(present, kinds, types)
    if nulls is not None:
        spread = np.zeros((len(items), *values.shape[1:]), values.dtype)
        spread[~nulls] = values
        values = spread
    return from_numpy(values, nulls)


def _spelt_type(kinds: set[str], hint: str) -> str | None:
    """The type of values that the engine reads from their text."""
    if kinds <= {"network", "string"}:
        return "string"
    if kinds <= {"uuid", "string"}:
        return "uuid"
    is_ip = kinds <= {"ip", "string", "integer"} and ("ip" in kinds or hint == "ip")
    return "ip" if is_ip else None


_KINDS: list[tuple[Any, str]] = [
    ((ipaddress.IPv4Address, ipaddress.IPv6Address), "ip"),
    ((ipaddress.IPv4Network, ipaddress.IPv6Network), "network"),
    (uuid.UUID, "uuid"),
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
        return _times(items)
    if kinds == {"vector"}:
        return _vectors(items)
    if kinds == {"bool"}:
        return np.array(items)
    if kinds == {"bytes"}:
        return np.array([item.decode() for item in items], object)
    names = " and ".join(sorted(each.__name__ for each in types))
    raise TypeError(
        f"it holds {names}, but a column holds one of: booleans, numbers, dates and timestamps, "
        "strings, addresses, UUIDs, or vectors of numbers"
    )


def _numbers(items: Any) -> Values:
    """Floats, unless that would round a whole number."""
    floats = np.array(items, np.float64)
    for row in np.flatnonzero(np.abs(floats) >= 2**53):
        if _is_rounded_integer(items[row], float(floats[row])):
            if not np.isnan(floats).any() and all(map(_is_whole, items)):
                return _integers([int(item) for item in items])
            raise ValueError(
                f"it holds {items[row]}, which a float64 would round, among numbers that are not "
                "whole; give only floats, or only whole numbers and None"
            )
    return floats


def _is_whole(number: Any) -> bool:
    return bool(abs(number) != np.inf and number == int(number))


def _is_rounded_integer(number: Any, nearest: float) -> bool:
    if isinstance(number, decimal.Decimal) and abs(nearest) > 2**64:
        # Too large for an id, and as a measure such as 6.02E+23 it reads back as it was written.
        return _is_whole(number) and decimal.Decimal(repr(nearest)) != number
    return _is_whole(number) and int(number) != nearest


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
    if _are_alike(items):
        return np.array(items)
    flat = list(itertools.chain.from_iterable(items))
    types = set(map(type, flat))
    kinds = {_kind_of(each) for each in types}
    if not kinds <= {"integer", "float"}:
        raise TypeError("it holds lists, but only numbers make a vector")
    return (_typed(flat, kinds, types) if flat else np.empty(0)).reshape(len(items), *lengths)


def _are_alike(items: Any) -> bool:
    """Whether they are plain arrays of one dtype, which NumPy joins without converting."""
    return set(map(type, items)) == {np.ndarray} and len({item.dtype for item in items}) == 1


def nested(items: Any) -> Values:
    """Lists of lists as one array. Left to itself, NumPy would round some and unmask others."""
    return np.array(items) if _are_alike(items) else np.array(_as_lists(items), object)


def _as_lists(item: Any) -> Any:
    is_sequence = isinstance(item, list | tuple) or (isinstance(item, np.ndarray) and item.ndim)
    return [_as_lists(each) for each in item] if is_sequence else item


def _times(items: Any) -> Values:
    """In the finest of their units."""
    moments = [_in_utc(item) for item in items]
    times: Values = np.array(moments, "datetime64")
    if any(moment.dtype != times.dtype for moment in moments):
        for moment, time in zip(moments, times, strict=True):
            if time.astype(moment.dtype) != moment and not np.isnat(moment):
                raise ValueError(f"it holds {moment}, which is out of range for {times.dtype}")
    return times


def _in_utc(moment: Any) -> Any:
    if is_a(moment, "pandas", "Timestamp") and moment.nanosecond:
        return moment.to_datetime64()
    if getattr(moment, "tzinfo", None) is not None:
        moment = moment.astimezone(datetime.UTC).replace(tzinfo=None)
    return np.datetime64(moment)
