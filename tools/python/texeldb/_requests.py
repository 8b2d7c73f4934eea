"""Lookups and bags in a packed table, in the form that the ops of PyTorch and JAX need: the
results' types are known beforehand, and the caller provides their memory."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._cuda import CudaArray
from ._lookup import OpenTable, Reduction
from ._options import Names
from ._placement import adopted, lane_for
from ._resident import DeviceResult
from ._result import Result
from ._types import TIME_UNITS, row_shape, storage_of


class Answers(NamedTuple):
    """What a lookup or a bag gives. A null's value is 0, and a string is its code in the pack."""

    values: dict[str, Any]
    """An array for each column."""
    nulls: dict[str, Any]
    """For each column, booleans that are true where it is null."""
    found: Any
    """Booleans that are true where the query had an answer."""


class Output(NamedTuple):
    dtype: np.dtype[Any]
    row_shape: tuple[int, ...] = ()


@dataclass
class Request:
    """Its outputs are each column's values, then each column's nulls, and then `missing`."""

    table: OpenTable
    columns: Names | None = None
    by_row: bool = False
    how: Reduction | None = None
    """None for a lookup. The arrays of bags are the ids, then any offsets, then any weights."""
    _outputs: dict[tuple[str, ...], list[Output]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.table, OpenTable):
            raise TypeError(
                f"expected a table of an open database, not {type(self.table).__name__}"
            )

    @cached_property
    def parameter_types(self) -> list[str]:
        return ["int64"] if self.by_row else [kind for _, kind in self.table.table._core.parameters]

    @cached_property
    def names(self) -> list[str]:
        return self._tried([storage_of(kind).name for kind in self.parameter_types], False).keys()

    def outputs(self, dtypes: Sequence[str], ragged: bool) -> list[Output]:
        """For arrays of these types."""
        key = (*dtypes, str(ragged))
        if key not in self._outputs:
            types = [column.type for column in self._tried(dtypes, ragged).columns]
            values = [Output(storage_of(kind), row_shape(kind)) for kind in types]
            self._outputs[key] = values + [Output(np.dtype(np.bool_))] * (len(types) + 1)
        return self._outputs[key]

    def rows(self, shapes: Sequence[tuple[int, ...]], ragged: bool) -> tuple[int, ...]:
        """The shape of the answers to arrays of these shapes."""
        count = len(self.parameter_types)
        given = [*shapes[:count], *shapes[count + ragged :]]
        if any(shape != given[0] for shape in given):
            raise ValueError(f"the arrays differ in shape: {', '.join(map(str, given))}")
        if self.how is None:
            return shapes[0]
        if len(shapes[0]) != 1 if ragged else len(shapes[0]) < 2 or shapes[0][-1] == 0:
            raise ValueError("give ids whose last dimension is a bag, or flat ids with offsets")
        if ragged and (len(shapes[count]) != 1 or shapes[count][0] == 0):
            raise ValueError("offsets must be flat, with one more than there are bags")
        return (shapes[count][0] - 1,) if ragged else shapes[0][:-1]

    def fill(self, arrays: Sequence[Any], ragged: bool, outputs: Sequence[Any]) -> None:
        """All are on the host, or all on one card."""
        lane = lane_for([*arrays, *outputs])
        arrays, outputs = ([adopted(x, lane) for x in each] for each in (arrays, outputs))
        if lane is not None and isinstance(outputs[0], np.ndarray):
            raise TypeError("some arrays are on a card and some are not")
        length = None if ragged or self.how is None else arrays[0].shape[-1]
        flat = [array.reshape(-1) for array in arrays]
        if lane is None:
            return _copy(self._answer(flat, ragged, length), outputs)
        out = DeviceResult(self.table.database._session.on(lane).core)
        *parts, missing = outputs
        columns = [
            _core.cuda_column("uint8", 0, values.buffer(), [], nulls.buffer())
            for values, nulls in zip(parts, parts[len(parts) // 2 :], strict=False)
        ]
        mask = _core.cuda_column("bool", 0, missing.buffer(), [], None)
        out._core = _core.DeviceResult.into(columns, mask)
        self._answer(flat, ragged, length, out)
        return None

    def _tried(self, dtypes: Sequence[str], ragged: bool) -> Result:
        count = len(self.parameter_types)
        empty = [np.zeros(int(ragged and i == count), kind) for i, kind in enumerate(dtypes)]
        result: Result = self._answer(empty, ragged, None if ragged else 1)
        return result

    def _answer(self, flat: list[Any], ragged: bool, length: int | None, out: Any = None) -> Any:
        count = len(self.parameter_types)
        queries = [
            self._typed(x, kind) for x, kind in zip(flat, self.parameter_types, strict=False)
        ]
        options = {"columns": self.columns, "by_row": self.by_row, "out": out}
        if self.how is None:
            return self.table.lookup(*queries, *flat[count:], **options)
        offsets = flat[count] if ragged else None
        weights = flat[-1] if len(flat) > count + ragged else None
        return self.table.reduce(
            *queries, how=self.how, weights=weights, length=length, offsets=offsets, **options
        )

    def _typed(self, array: Any, kind: str) -> Any:
        """A tensor holds a string as its code in the pack, and a time as its number."""
        if kind != "string" and (kind not in TIME_UNITS or array.dtype != storage_of(kind)):
            return array
        if array.dtype.kind not in "iu" or array.dtype.itemsize != storage_of(kind).itemsize:
            raise TypeError(f"strings must be 32-bit codes from Pack.encode, not {array.dtype}")
        database = self.table.database
        if isinstance(array, CudaArray):
            return database.wrap(replace(array, dtype=storage_of(kind)), type=kind)
        values = np.ascontiguousarray(array).view(storage_of(kind))
        strings = database.pack.encode([])
        return (
            replace(strings, values=values, nulls=None)
            if kind == "string"
            else values.astype(f"M8[{TIME_UNITS[kind]}]")
        )


def answers_of(names: Sequence[str], outputs: Sequence[Any]) -> Answers:
    values = {name: outputs[i] for i, name in enumerate(names)}
    nulls = {name: outputs[len(names) + i] for i, name in enumerate(names)}
    return Answers(values, nulls, ~outputs[-1])


def _copy(result: Result, outputs: Sequence[Any]) -> None:
    masks = [False if column.nulls is None else column.nulls for column in result.columns]
    parts = [*(column.values for column in result.columns), *masks, ~result.found]
    for output, part in zip(outputs, parts, strict=True):
        output[...] = part if isinstance(part, bool) else part.reshape(output.shape)
