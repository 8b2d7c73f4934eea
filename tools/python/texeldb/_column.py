"""A column as the engine gives it, and its way out to NumPy, pandas and Arrow."""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, cast

import numpy as np

from . import _core
from ._optional import require
from ._types import TIME_UNITS, Mask, Values, is_128_bit, row_shape, storage_of


class Clock(NamedTuple):
    """How a caller's timestamps were given, which the engine does not keep."""

    unit: str
    zone: str | datetime.tzinfo | None = None


@dataclass(frozen=True, eq=False)
class Column:
    """One column in the engine's own form, which a lookup or a query takes without converting.

    `values` has a row for each row: days for a date, microseconds or nanoseconds for a timestamp,
    a code for a string, and 16 bytes for an address or a UUID, which NumPy, pandas and Arrow get as
    text. `nulls` is true where a row is null; it is None if none can be.
    """

    name: str
    type: str
    values: Values
    nulls: Mask | None = None
    unit: str = ""
    _dictionary: _core.Dictionary | None = None
    _clock: Clock | None = None
    _index: Any = None

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<texeldb.Column {self.name!r}: {len(self)} of {self.type}>"

    def __reduce__(self) -> tuple[Any, ...]:
        if self._dictionary is None:
            fields = (self.name, self.type, self.values, self.nulls, self.unit, None, self._clock)
            return type(self), (*fields, self._index)
        codes, nulls, words = self._coded()
        bare = replace(self, values=codes, nulls=nulls, _dictionary=None)
        return _with_words, (bare, words.tolist())

    def to_numpy(self) -> np.ma.MaskedArray[Any, Any]:
        """Masked where null. Under the mask lies NaN, NaT, None or 0, as the type allows."""
        values, nulls = self._plain()
        if nulls is None:
            array = values.view(np.ma.MaskedArray)  # In half the time of its constructor.
        else:
            # A copy, since assigning to a masked array changes its mask, and columns share theirs.
            mask = np.broadcast_to(nulls.reshape(-1, *[1] * (values.ndim - 1)), values.shape).copy()
            array = np.ma.MaskedArray(values, mask)
        if values.dtype.kind == "f":
            array.fill_value = np.nan
        return array

    def to_pandas(self, *, categorical: bool = False) -> Any:
        """A Series. Integers and booleans take pandas' nullable types if any is null."""
        series = self._to_series(categorical)
        if self._index is not None:
            series.index = self._index
        return series

    def _to_series(self, categorical: bool) -> Any:
        pandas = require("pandas", "to_pandas")
        if is_128_bit(self.type):
            return self._as_text()._to_series(categorical)
        if self.type == "string":
            codes, nulls, words = self._coded()
            codes = codes.view(np.int32)
            if nulls is not None:
                codes[nulls] = -1
            categories = pandas.Index(words.tolist(), dtype=str)
            array = (
                pandas.Categorical.from_codes(codes, categories)
                if categorical
                else categories.array.take(codes, allow_fill=True)
            )
            return pandas.Series(array, name=self.name, copy=False)
        values, nulls = self._plain()
        array = values
        if values.ndim > 1:
            array = np.fromiter(values, object, len(values))
            if nulls is not None:
                array[nulls] = None
        elif nulls is not None and values.dtype.kind in "biu":
            kinds = pandas.arrays
            nullable = kinds.BooleanArray if values.dtype.kind == "b" else kinds.IntegerArray
            array = nullable(values, nulls.copy())
        series = pandas.Series(array, name=self.name, copy=False)
        zone = self._clock and self._clock.zone
        return series if zone is None else series.dt.tz_localize("UTC").dt.tz_convert(zone)

    def to_arrow(self, *, categorical: bool = False) -> Any:
        """An Arrow array, which shares the memory of numbers and times."""
        arrow = require("pyarrow", "to_arrow")
        if is_128_bit(self.type):
            return self._as_text().to_arrow(categorical=categorical)
        if self.type == "string":
            return self._arrow_strings(arrow, categorical)
        nulls = self._some_nulls()
        if self.values.ndim > 1:
            return arrow.FixedSizeListArray.from_arrays(
                arrow.array(self.values.reshape(-1)),
                self.values.shape[1],
                mask=None if nulls is None else arrow.array(nulls),
            )
        array = arrow.array(self.values, mask=nulls)
        if self.type not in TIME_UNITS:
            return array
        if self.type == "date":
            return array.view(arrow.date32())
        times = array.view(arrow.timestamp(TIME_UNITS[self.type]))
        return times if self._clock is None else times.cast(arrow.timestamp(*self._clock))

    def _to_list(self) -> list[Any]:
        """Python's own values, with None for null."""
        if self.values.ndim > 1 and self.nulls is not None:
            rows = replace(self, nulls=None)._to_list()
            return [None if null else row for row, null in zip(rows, self.nulls, strict=True)]
        zone = self._clock and self._clock.zone
        if self.type == "timestamp_ns" or zone is not None:
            return _moments(self._plain()[0], zone)
        values: list[Any] = self.to_numpy().tolist()
        return values

    def _as_text(self) -> Column:
        return replace(from_core(array_of(self).converted("string")), name=self.name)

    def _head(self, rows: int) -> Column:
        nulls = None if self.nulls is None else self.nulls[:rows]
        return replace(self, values=self.values[:rows], nulls=nulls)

    def _arrow_strings(self, arrow: Any, categorical: bool) -> Any:
        codes, nulls, words = self._coded()
        offsets = np.concatenate([np.zeros(1, np.int64), words.ends.view(np.int64)])
        buffers = [None, arrow.py_buffer(offsets), arrow.py_buffer(words.text)]
        distinct = arrow.Array.from_buffers(arrow.large_string(), len(words), buffers)
        distinct = distinct.cast(arrow.string())
        indices = arrow.array(codes.view(np.int32), mask=nulls)
        if categorical:
            return arrow.DictionaryArray.from_arrays(indices, distinct)
        # One array of Arrow strings holds less than 2 GiB.
        most = (2**31 - 2) // int(np.diff(offsets).max(initial=1))
        if len(codes) <= most:
            return distinct.take(indices)
        starts = range(0, len(codes), most)
        return arrow.chunked_array([distinct.take(indices[at : at + most]) for at in starts])

    def _some_nulls(self) -> Mask | None:
        return self.nulls if self.nulls is not None and np.count_nonzero(self.nulls) else None

    def _coded(self) -> tuple[Values, Mask | None, _core.Dictionary]:
        """New codes, in a dictionary of just the strings that occur."""
        assert self._dictionary is not None
        nulls = self.values >= len(self._dictionary)  # What `Pack.encode` did not find.
        if self.nulls is not None:
            nulls |= self.nulls
        compact = from_core(array_of(replace(self, nulls=nulls)).copy())
        assert compact._dictionary is not None
        return compact.values, compact._some_nulls(), compact._dictionary

    def _plain(self) -> tuple[Values, Mask | None]:
        """The values in NumPy's own types, blank where null so that a lost mask is noticed."""
        if is_128_bit(self.type):
            return self._as_text()._plain()
        if self.type == "string":
            codes, nulls, words = self._coded()
            if nulls is not None:
                codes[nulls] = len(words)
            return np.array([*words.tolist(), None], object)[codes], nulls
        values, nulls = self.values, self._some_nulls()
        if self.type == "date":
            values = values.astype("datetime64[D]")
        elif not values.flags.writeable:
            values = values.copy()
        if self.type.startswith("timestamp"):
            values = values.view(f"datetime64[{TIME_UNITS[self.type]}]")
        if self._clock is not None:
            values = values.astype(f"datetime64[{self._clock.unit}]", copy=False)
        if nulls is not None and values.dtype.kind in "fM":
            values[nulls] = np.nan if values.dtype.kind == "f" else "NaT"
        return values, nulls


def _moments(times: Values, zone: str | datetime.tzinfo | None) -> list[Any]:
    """A `datetime` for each time that it can hold, and a `numpy.datetime64` for a finer one.

    With a zone, the finer ones are pandas' Timestamps.
    """
    if isinstance(zone, str):
        arrow = require("pyarrow", "a time zone")
        zone = arrow.scalar(0, arrow.timestamp("s", zone)).as_py().tzinfo
    coarse = times.astype("datetime64[us]")
    moments: list[Any] = coarse.tolist()
    if zone is not None:
        moments = [each and each.replace(tzinfo=datetime.UTC).astimezone(zone) for each in moments]
    for row in np.flatnonzero((coarse != times) & ~np.isnat(times)):
        moments[row] = times[row]
        if zone is not None:
            pandas = require("pandas", "a time with both nanoseconds and a zone")
            moments[row] = pandas.Timestamp(times[row], tz="UTC").tz_convert(zone)
    return moments


def from_core(column: _core.Column, *, shared: bool = False, nulls: Mask | None = None) -> Column:
    """Views the engine's memory, read-only if a table `shared` it. `nulls` views its mask."""
    type_name = column.type
    # Before Python 3.12, NumPy's types list the classes that have a buffer.
    values = np.frombuffer(cast("bytes", column), storage_of(type_name))
    nulls = column.nulls if nulls is None else nulls
    if shape := row_shape(type_name):
        values = values.reshape(-1, *shape)
    for array in (values, nulls) if shared else ():
        if array is not None:
            array.flags.writeable = False
    # A frozen class's own way to set its fields takes longer than a small lookup does.
    made = object.__new__(Column)
    made.__dict__.update(
        name=column.name,
        type=type_name,
        values=values,
        nulls=nulls,
        unit=column.unit,
        _dictionary=column.dictionary,
    )
    return made


def as_bytes(values: Values) -> Values:
    """The same memory if it is contiguous and aligned, and otherwise a copy."""
    if not (values.flags.c_contiguous and values.flags.aligned):
        values = np.array(values, order="C")
    return values.reshape(-1).view(np.uint8)


def mask_bytes(nulls: Mask | None) -> Values | None:
    return None if nulls is None else as_bytes(nulls)


def array_of(column: Column) -> _core.Array:
    values = column.values
    if values.dtype != storage_of(column.type) or values.shape[1:] != row_shape(column.type):
        raise TypeError(f"a column of {column.type} cannot have {values.dtype} {values.shape}")
    return _core.Array.of_values(
        column.type, as_bytes(values), mask_bytes(column.nulls), column._dictionary
    )


def taken(column: Column, rows: Values, nulls: Mask | None = None) -> Column:
    """The column's values at these rows, and null where `nulls` says. Strings stay codes."""
    if nulls is not None:
        if nulls.all():
            zeros = np.zeros((len(rows), *column.values.shape[1:]), column.values.dtype)
            return replace(column, values=zeros, nulls=nulls)
        rows = np.where(nulls, 0, rows)
    if column.nulls is not None:
        nulls = column.nulls[rows] | (False if nulls is None else nulls)
    return replace(column, values=column.values[rows], nulls=nulls)


def concatenated(parts: Sequence[Column]) -> _core.Array:
    """One or more columns of one type, end to end."""
    masks = [np.zeros(len(part), np.bool_) if part.nulls is None else part.nulls for part in parts]
    nulls = np.concatenate(masks) if any(mask.any() for mask in masks) else None
    if parts[0].type == "string":
        words = np.concatenate([part._plain()[0] for part in parts])
        return _core.Array.of_objects(tuple(words), mask_bytes(nulls))
    values = np.concatenate([part.values for part in parts])
    return array_of(replace(parts[0], values=values, nulls=nulls))


def _with_words(bare: Column, words: list[str]) -> Column:
    distinct = from_core(_core.Array.of_objects(tuple(words), None).copy())
    column = taken(distinct, bare.values, bare.nulls)
    return replace(column, name=bare.name, unit=bare.unit, _index=bare._index)
