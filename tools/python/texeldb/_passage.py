"""What passes through a statement but not through the engine: an index, zones, and other types."""

import datetime
import decimal
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from . import _core
from ._arrays import is_arrow, is_pandas
from ._carried import Carried
from ._column import Clock, Column
from ._from_arrow import is_list, whole
from ._input import Input, wanted_by
from ._names import ambiguous
from ._optional import is_a, require
from ._result import Result


class Passage:
    """Gives a statement's results what their input had, by the numbers of the rows that it kept."""

    def __init__(
        self,
        plan: _core.Statement,
        sample: Input | None,
        indexed: bool,
        with_row_ids: Callable[[_core.Statement], _core.Statement],
    ) -> None:
        """`sample` is the first batch, and `indexed` says whether any may have a pandas index."""
        self._repeated = sample.repeated if sample else set()
        fields = plan.input
        sources = plan.sources
        # For each column of the result that is one of the input's, the name of that one.
        self._sources = {i: fields[at][0] for i, at in enumerate(sources) if at is not None}
        self._selected = (
            {} if plan.combines_rows else dict(fields[i] for i in sources if i is not None)
        )
        self._carried = {
            name
            for name, kind in self._selected.items()
            if sample and (sample.is_foreign(name) or _would_change(sample.column(name), kind))
        }
        computed = {fields[i][0] for i in sources if i is not None and plan.computes_with(i)}
        self._unread = self._carried - computed
        moves_rows = (plan.drops_rows or plan.aggregates) and not plan.combines_rows
        self._has_row_ids = moves_rows and bool(self._carried or indexed)
        self._keeps_index = indexed and not plan.combines_rows
        self.plan = with_row_ids(plan) if self._has_row_ids else plan

    def require_streamable(self) -> None:
        """Rows that come at the end of a stream have lost their batches."""
        if self.plan.aggregates and self._carried:
            raise TypeError(
                f"a stream with ORDER BY or LIMIT cannot pass on input column "
                f"{min(self._carried)!r} as it is; cast it, or use query()"
            )

    def arrays(self, batch: Input) -> list[_core.Array]:
        for name in batch.repeated - self._repeated:
            if name in wanted_by(self.plan):
                raise ambiguous(name)
        arrays = batch.arrays(self.plan, self._unread)
        for name, kind in self._selected.items():
            if name not in self._carried and _would_change(batch.column(name), kind):
                raise TypeError(
                    f"input column {name!r} would change as {kind}, the first batch's type"
                )
        return arrays

    def restored(self, result: Result, batch: Input | None, first_row: int = 0) -> Result:
        """`first_row` counts the rows of a stream's earlier batches."""
        if batch is None:
            return result
        rows = result.columns.pop().values - first_row if self._has_row_ids else None
        for i, source in self._sources.items():
            result.columns[i] = self._as_given(result.columns[i], source, batch, rows)
        if batch.index is not None and self._keeps_index:
            result._label(batch.index if rows is None else batch.index[rows])
        return result

    def schema(self, empty: Result, sample: Input | None) -> Any:
        """That of the results in Arrow, from one without rows."""
        columns = empty.columns[:-1] if self._has_row_ids else empty.columns
        # Python's objects have a type only by their values, so the sample's rows are needed.
        if sample is not None:
            for i, source in self._sources.items():
                columns[i] = self._as_given(columns[i], source, sample, None)
        fields = [(column.name, column.to_arrow().type) for column in columns]
        return require("pyarrow", "a schema").schema(fields)

    def _as_given(self, column: Column, source: str, batch: Input, rows: Any) -> Column:
        given = batch.column(source)
        if source in self._carried:
            return Carried.of(column.name, _in_arrow(given) if is_arrow(given) else given, rows)
        if not column.type.startswith("timestamp"):
            return column
        unit, zone = _clock_of(given)
        own_unit = "ns" if column.type == "timestamp_ns" else "us"
        # The groups of a stream come from all its batches, of which a later one may be finer.
        if unit not in ("s", "ms") or own_unit == "ns" or (column.values % _TICKS[unit]).any():
            unit = own_unit
        return replace(
            column, _clock=None if (unit, zone) == (own_unit, None) else Clock(unit, zone)
        )


_TICKS = {"s": 1_000_000, "ms": 1_000}


def _in_arrow(values: Any) -> Any:
    return values if is_a(values, "pyarrow", "Array", "ChunkedArray") else whole(values)


def _type_of(values: Any) -> Any:
    """An Arrow type, a dtype, or None for a sequence. For a categorical, that of its categories."""
    if isinstance(values, Carried):
        values = values.values
    kind: Any = _in_arrow(values).type if is_arrow(values) else getattr(values, "dtype", None)
    kind = getattr(kind, "pyarrow_dtype", kind)
    if is_a(kind, "pyarrow", "DictionaryType"):
        return kind.value_type
    return kind.categories.dtype if is_a(kind, "pandas", "CategoricalDtype") else kind


def _objects_in(values: Any) -> Any:
    """The column, if it is one of Python's objects."""
    if isinstance(values, Carried):
        values = values.values
    kind = _type_of(values)
    is_objects = isinstance(values, list | tuple) or (
        (isinstance(values, np.ndarray) or is_pandas(values)) and str(kind) == "object"
    )
    return values if is_objects else ()


def _zones_in(values: Any) -> set[Any]:
    moments = (each for each in _objects_in(values) if isinstance(each, datetime.datetime))
    return {moment.tzinfo for moment in moments if type(moment).__name__ != "NaTType"}


def _would_change(values: Any, type_name: str) -> bool:
    """Whether the engine's type for the column cannot give it back as it is."""
    if type_name == "string":
        return False
    kind = _type_of(values)
    if is_a(kind, "pyarrow", "DataType"):
        types = require("pyarrow", "an Arrow array").types
        return bool(types.is_decimal(kind) or is_list(kind) or types.is_fixed_size_list(kind))
    if type_name.startswith("timestamp"):
        return len(_zones_in(values)) > 1
    return decimal.Decimal in set(map(type, _objects_in(values)))


def _clock_of(values: Any) -> Clock:
    if isinstance(values, Column) and values._clock is not None:
        return values._clock
    kind = _type_of(values)
    if hasattr(kind, "tz"):  # Arrow's timestamps, and those of pandas that have a zone.
        return Clock(kind.unit, kind.tz)
    if isinstance(kind, np.dtype) and kind.kind == "M":
        return Clock(np.datetime_data(kind)[0])
    zones = _zones_in(values)
    return Clock("", zones.pop() if len(zones) == 1 else None)
