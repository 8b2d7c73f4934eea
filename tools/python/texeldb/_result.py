"""Answers in host memory."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core, _html
from ._column import Column, from_core
from ._names import distinct
from ._optional import require
from ._types import Mask
from ._wording import reworded

Masked = np.ma.MaskedArray[Any, Any]
Named = TypeVar("Named")


class JoinCount(NamedTuple):
    """How many `rows` reached a join, and how many of them were `misses`."""

    name: str
    rows: int
    misses: int


def pick(columns: Sequence[Named], names: Sequence[str], name: str) -> Named:
    if name not in names:
        raise KeyError(f"there is no column {name!r}, only {', '.join(names) or 'none'}")
    return columns[names.index(name)]


@dataclass(eq=False, repr=False)
class Result:
    """Columns of answers: `result["name"]` is a NumPy array, masked where it is null.

    As with a DataFrame, its length counts rows and iterating gives the columns' names. A name that
    repeats an earlier one gets a suffix: x, x_2.
    """

    columns: list[Column]
    shape: tuple[int, ...]
    """That of the queries. Arrays come in this shape; frames and tables are flat."""
    note: str = ""
    """How an input file was read; and where the call ran, if not as `Database.describe` says."""
    joins: list[JoinCount] = field(default_factory=list)
    """For a statement run with `count_misses`."""
    dims: tuple[Hashable, ...] = ()
    """The name of each dimension in `shape`, if the queries came from xarray."""
    _missing: Column | None = None
    _rows: Column | None = None
    _index: Any = None
    _request: object = None
    _room: Sequence[Column] = ()
    """The memory of a statement's columns, which may be longer than they are."""

    def __post_init__(self) -> None:
        if len(self.columns) > 1:
            self.columns = [
                column if column.name == name else replace(column, name=name)
                for column, name in zip(self.columns, distinct(self.keys()), strict=True)
            ]

    def __len__(self) -> int:
        return math.prod(self.shape)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> Masked:
        return self._shaped(self.column(name))

    def __repr__(self) -> str:
        shown = min(len(self), 10)
        head = Result([column._head(shown) for column in self.columns], (shown,))
        lines = [self.keys(), [column.type for column in self.columns]]
        lines += [["null" if x is None else str(x) for x in row] for row in head.to_rows()]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join([*table, f"({len(self)} {'row' if len(self) == 1 else 'rows'})"])

    def _repr_html_(self) -> str:
        caption = ["texeldb.Result", _html.counted(len(self), "row")]
        caption += [f"shape {self.shape}"] if len(self.shape) > 1 else []
        return _html.of_columns(caption, self.columns, len(self))

    def __getstate__(self) -> dict[str, Any]:
        """A copy has codes of its own for its strings, so no lookup may write into it."""
        return self.__dict__ | {"_request": None, "_room": ()}

    def keys(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        """The column unconverted: the quickest to pass on to another lookup."""
        return pick(self.columns, self.keys(), name)

    @property
    def found(self) -> Mask:
        """Whether each query of a lookup had an answer."""
        if self._missing is None:
            return np.ones(self.shape, np.bool_)
        return np.logical_not(self._missing.values).reshape(self.shape)

    @property
    def row_numbers(self) -> Masked:
        """The table's row for each query."""
        if self._rows is None:
            raise ValueError("there are no row numbers; look up with row_numbers=True")
        return self._shaped(self._rows)

    def to_dict(self) -> dict[str, Masked]:
        return {column.name: self._shaped(column) for column in self.columns}

    def to_rows(self) -> list[tuple[Any, ...]]:
        """A tuple of Python values for each row, with None for null."""
        if not self.columns:
            return [()] * len(self)
        return list(zip(*(column._to_list() for column in self.columns), strict=True))

    def to_pandas(self, *, categorical: bool = False) -> Any:
        """A DataFrame, with the index of the queries or input rows, so the two can be joined."""
        pandas = require("pandas", "to_pandas")
        series = [column._to_series(categorical) for column in self.columns]
        frame = pandas.DataFrame(dict(enumerate(series)), pandas.RangeIndex(len(self)), copy=False)
        frame.columns = self.keys()
        if self._index is not None:
            frame.index = self._index
        return frame

    def to_arrow(self, *, categorical: bool = False) -> Any:
        """A `pyarrow.Table`."""
        arrays = [column.to_arrow(categorical=categorical) for column in self.columns]
        return require("pyarrow", "to_arrow").table(arrays, names=self.keys())

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def _label(self, index: Any) -> None:
        """Gives the rows a pandas index, or none. pandas trips on a level named like a column."""
        if index is None and self._index is None:
            return
        if index is not None:
            index = index.set_names([None if n in self.keys() else n for n in index.names])
        self._index = index
        self.columns = [replace(column, _index=index) for column in self.columns]

    def _shaped(self, column: Column) -> Masked:
        array = column.to_numpy()
        return array if len(self.shape) == 1 else array.reshape(*self.shape, *array.shape[1:])


def result_of(core: _core.Result) -> Result:
    """That of a lookup or of bags."""
    mask, rows = core.missing, core.rows
    missing = from_core(mask)
    return Result(
        [
            from_core(x, nulls=missing.values if x.is_masked_by(mask) else None)
            for x in core.columns
        ],
        (len(missing.values),),
        reworded(core.note),
        _missing=missing,
        _rows=None if rows is None else from_core(rows),
    )
