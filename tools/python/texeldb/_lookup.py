"""Lookups and bags on one table of an open database."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, TypeAlias, overload

from . import _core, _queries
from ._arrays import about, to_array
from ._column import array_of, from_core
from ._events import addresses_of
from ._options import Names, text
from ._resident import (
    DeviceColumn,
    DeviceResult,
    OpenCLArray,
    all_resident,
    events_of,
    result_for,
    wrap,
)
from ._result import Result
from ._session import Connection
from ._table import Table
from ._wording import reworded

Progress: TypeAlias = Callable[[int, int], object]
Resident: TypeAlias = DeviceColumn | OpenCLArray
Reduction: TypeAlias = Literal["sum", "mean", "min", "max"]


class OpenTable:
    """One table of an open database. Any number of threads may use it at once, and it pickles."""

    def __init__(self, database: Connection, name: str) -> None:
        self._database = database
        self.name = name

    def __repr__(self) -> str:
        return f"<texeldb.OpenTable {self.name!r}>"

    @property
    def database(self) -> Any:
        """The `Database` that it is in."""
        return self._database

    @property
    def table(self) -> Table:
        """What it holds, and what a query gives."""
        return self._database.pack[self.name]

    @overload
    def lookup(self, first: Resident, /, *queries: Resident, **options: Any) -> DeviceResult: ...

    @overload
    def lookup(
        self,
        *queries: object,
        columns: Names | None = None,
        strict: bool = False,
        row_numbers: bool = False,
        by_row: bool = False,
        gradient: bool = False,
        inverse: tuple[str, str] | None = None,
        by_position: bool = False,
        out: Result | None = None,
        progress: Progress | None = None,
    ) -> Result: ...

    def lookup(  # type: ignore[misc]
        self,
        *queries: object,
        columns: Names | None = None,
        strict: bool = False,
        row_numbers: bool = False,
        by_row: bool = False,
        gradient: bool = False,
        inverse: tuple[str, str] | None = None,
        by_position: bool = False,
        out: Result | DeviceResult | None = None,
        progress: Progress | None = None,
    ) -> Result | DeviceResult:
        """Answers a batch of queries. One with no answer gives nulls.

        Give an array or a scalar for each of the table's parameters; or a frame with columns of
        those names; or one array of points. Arrays on the device get their answers there.

        Args:
            columns: which to give; by default all but the key.
            strict: a query with no answer is an error that names it.
            row_numbers: fills `row_numbers` in the result.
            by_row: the queries are row numbers, although the table has a key or a range.
            gradient: adds "dCHANNEL/dAXIS" for each channel and axis of a grid.
            inverse: (axis, channel): the query gives the channel in the place of the axis, and
                the answer is the axis.
            by_position: a frame's columns meet the parameters in order, whatever their names.
            out: the result of an earlier call like this one, whose memory is written again.
            progress: called now and then with the queries done and their total. It may raise.
        """
        with about(f"table {self.name!r}"):
            inverse = None if inverse is None else _axis_and_channel(inverse)
            wanted = _queries.Wanted(self.table._core, bool(by_row), inverse, bool(by_position))
            given = _queries.arguments_of(queries, wanted)
            resident = self._wrapped(given.values) if all_resident(given.values) else []
            converted = None if resident else _queries.convert(given.values, wanted.parameters)
        request = (_listed(columns), bool(row_numbers), bool(by_row), bool(gradient), inverse)
        waits = events_of(resident, out)
        options = _core.LookupOptions(*request, bool(strict), addresses_of(waits))
        database = self._database._core
        table = database.table(self.name)
        if converted is None:
            answers = result_for(database, out)
            cores = [column._core for column in resident]
            core = table.lookup_resident(cores, options, answers._core)
            return answers._fill(core, resident, waits)
        stamp = (self._database._session.token, self.name, request)
        if out is None:
            result = _result_of(table.lookup(converted.arrays, options, progress))
        else:
            result = _reusable(out, stamp, converted)
            note = table.lookup_into(*_outputs(result), converted.arrays, options, progress)
            result.note = reworded(note)
        result.shape, result.dims, result._request = converted.shape, given.dims, stamp
        result._label(_flat_index(given.index, converted.shape))
        return result

    def get(
        self, *query: object, columns: Names | None = None, by_position: bool = False
    ) -> dict[str, Any] | None:
        """The answer to one query in Python's own types, or None. For many, `lookup` is quicker."""
        result = self.lookup(*query, columns=columns, by_position=by_position)
        if not isinstance(result, Result) or len(result) != 1:
            raise TypeError("get takes the scalars of one query; lookup takes arrays")
        return dict(zip(result, result.to_rows()[0], strict=True)) if result.found.all() else None

    @overload
    def reduce(self, first: Resident, /, *ids: Resident, **options: Any) -> DeviceResult: ...

    @overload
    def reduce(
        self,
        *ids: object,
        how: Reduction = "sum",
        weights: object = None,
        length: int | None = None,
        offsets: object = None,
        columns: Names | None = None,
        strict: bool = False,
        by_row: bool = False,
        by_position: bool = False,
        progress: Progress | None = None,
    ) -> Result: ...

    def reduce(  # type: ignore[misc]
        self,
        *ids: object,
        how: Reduction = "sum",
        weights: object = None,
        length: int | None = None,
        offsets: object = None,
        columns: Names | None = None,
        strict: bool = False,
        by_row: bool = False,
        by_position: bool = False,
        out: DeviceResult | None = None,
        progress: Progress | None = None,
    ) -> Result | DeviceResult:
        """Reduces each bag of row numbers or keys to one row, skipping ids that have no row.

        The bags are the rows of a 2-D array, a list of lists, or an Arrow list array. Or the ids
        are flat, and come with the `length` of every bag or with `offsets`, one more than there are
        bags. `weights` has the form of the ids. The other options are those of `lookup`.
        """
        with about(f"table {self.name!r}"):
            wanted = _queries.Wanted(self.table._core, bool(by_row), None, bool(by_position), True)
            bags = _queries.bags_of(ids, wanted, weights, length, offsets)
            arrays = [*bags.ids, *(x for x in (bags.offsets, bags.weights) if x is not None)]
            resident = self._wrapped(arrays) if all_resident(arrays) else []
            if not resident:
                flat = _queries.convert(bags.ids, wanted.parameters).arrays
                with about("the offsets"):
                    bounds = None if bags.offsets is None else to_array(bags.offsets)
                with about("the weights"):
                    factors = None if bags.weights is None else to_array(bags.weights, "float32")
        names = _listed(columns) or []
        waits = events_of(resident, out)
        options = _core.BagOptions(
            text(how, "how"), names, bool(by_row), bool(strict), addresses_of(waits)
        )
        database = self._database._core
        table = database.table(self.name)
        if resident:
            cores = [column._core for column in resident]
            answers = result_for(database, out)
            core = table.reduce_resident(
                cores[: len(bags.ids)],
                bags.length,
                None if bags.offsets is None else cores[len(bags.ids)],
                None if bags.weights is None else cores[-1],
                options,
                answers._core,
            )
            return answers._fill(core, resident, waits)
        if out is not None:
            raise TypeError("out is for bags on the device")
        result = _result_of(table.reduce(flat, bags.length, bounds, factors, options, progress))
        result._label(bags.index)
        return result

    def _wrapped(self, arrays: Sequence[object]) -> list[DeviceColumn]:
        return [wrap(self._database._core, array) for array in arrays]


def _listed(names: Names | None) -> list[str] | None:
    if names is None:
        return None
    listed = [names] if isinstance(names, str) else list(names)
    if not all(isinstance(name, str) for name in listed):
        raise TypeError(f"columns must be names, not {names!r}")
    return listed


def _axis_and_channel(inverse: object) -> tuple[str, str]:
    match inverse:
        case [str(axis), str(channel)]:
            return axis, channel
    raise TypeError(f"inverse must be the names (axis, channel), not {inverse!r}")


def _flat_index(index: Any, shape: tuple[int, ...]) -> Any:
    """A label for each answer, where the index has one for each of the queries' rows."""
    return index if index is None or len(shape) == 1 else index.repeat(math.prod(shape[1:]))


def _result_of(core: _core.Result) -> Result:
    missing, rows = from_core(core.missing), core.rows
    return Result(
        [from_core(column) for column in core.columns],
        (len(missing),),
        reworded(core.note),
        _missing=missing,
        _rows=None if rows is None else from_core(rows),
    )


def _reusable(out: object, stamp: object, queries: _queries.Queries) -> Result:
    if not isinstance(out, Result) or out._request != stamp:
        raise ValueError("out must be the result of a lookup on this table with the same options")
    if len(out) != len(queries.arrays[0]):
        raise ValueError(f"out has {len(out)} rows, but there are {len(queries.arrays[0])} queries")
    return out


def _outputs(result: Result) -> tuple[list[_core.Array], _core.Array, _core.Array | None]:
    assert result._missing is not None
    rows = None if result._rows is None else array_of(result._rows)
    return [array_of(column) for column in result.columns], array_of(result._missing), rows
