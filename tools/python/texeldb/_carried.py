"""Columns that a statement only passes on, of types that the engine would change or lacks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._column import Column
from ._optional import is_a, require
from ._types import Values


@dataclass(frozen=True, eq=False, repr=False)
class Carried(Column):
    """Its `values` are an array of NumPy, pandas or Arrow, which holds its own nulls."""

    values: Any

    @classmethod
    def of(cls, name: str, given: Any, rows: Values | None) -> Carried:
        """The `rows` of a caller's column, or all of them."""
        if isinstance(given, Carried):
            given = given.values
        if is_a(given, "pandas", "Series", "Index"):
            given = given.array
        if _is_arrow(given):
            return cls(name, str(given.type), given if rows is None else given.take(rows))
        if not (isinstance(given, np.ndarray) or _is_pandas(given)):
            given = np.fromiter(given, object, len(given))
        return cls(name, str(given.dtype), given.copy() if rows is None else given[rows])

    def to_numpy(self) -> np.ma.MaskedArray[Any, Any]:
        if isinstance(self.values, np.ndarray) and self.values.dtype != object:
            return np.ma.MaskedArray(self.values)
        items = self._to_list()
        mask = np.array([item is None for item in items], np.bool_)
        return np.ma.MaskedArray(np.fromiter(items, object, len(items)), mask)

    def _to_series(self, categorical: bool) -> Any:
        pandas = require("pandas", "to_pandas")
        values = self.values
        if _is_arrow(values) or values.ndim > 1:
            # Arrow's own conversion makes floats of nested integers that have gaps.
            values = np.fromiter(self._to_list(), object, len(self))
        dtype = object if values.dtype.kind == "O" and not _is_extension(values) else None
        return pandas.Series(values, name=self.name, dtype=dtype)

    def to_arrow(self, *, categorical: bool = False) -> Any:
        arrow = require("pyarrow", "to_arrow")
        if _is_arrow(self.values):
            return self.values
        is_typed = self.values.ndim == 1 and self.values.dtype.kind != "O"
        given = self.values
        if not _is_extension(given):
            given = np.asanyarray(given) if is_typed else self._to_list()
        try:
            array = arrow.array(given)
        except (arrow.ArrowException, OverflowError) as error:
            raise TypeError(f"column {self.name!r} has no type in Arrow: {error}") from None
        if isinstance(given, list) and arrow.types.is_decimal128(array.type):
            # Python's decimals have no set precision, and a stream's later ones may be larger.
            return array.cast(arrow.decimal128(38, array.type.scale))
        return array

    def _to_list(self) -> list[Any]:
        if _is_arrow(self.values):
            return list(self.values.to_pylist())
        if _is_pandas(self.values):
            pairs = zip(self.values, self.values.isna(), strict=True)
            return [None if null else item for item, null in pairs]
        if self.values.dtype.kind in "mM":  # `tolist` makes integers of nanoseconds.
            return [None if x is np.ma.masked or np.isnat(x).all() else x for x in self.values]
        return list(self.values.tolist())

    def _head(self, rows: int) -> Column:
        return replace(self, values=self.values[:rows])


def _is_arrow(values: object) -> bool:
    return is_a(values, "pyarrow", "Array", "ChunkedArray")


def _is_pandas(values: object) -> bool:
    return is_a(values, "pandas.api.extensions", "ExtensionArray")


def _is_extension(values: Any) -> bool:
    """Whether its type is one of pandas' own, not NumPy's."""
    wraps_numpy = is_a(values, "pandas.arrays", "NumpyExtensionArray", "PandasArray")
    return _is_pandas(values) and not wraps_numpy
