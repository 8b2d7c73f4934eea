"""Lookups and bags on one table of an open database."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, Literal, TypeAlias, TypeVar, overload

from . import _core, _queries
from ._arrays import about, to_array
from ._column import array_of
from ._events import addresses_of
from ._lanes import Lane
from ._options import Names, text
from ._placement import adopted, lane_for, options_for
from ._resident import (
    DeviceColumn,
    DeviceResult,
    OpenCLArray,
    all_resident,
    cores_of,
    events_of,
    left_to_wait_for,
    result_for,
    wrap,
)
from ._result import Result, result_of
from ._session import Owner, Session
from ._shortcut import Shortcut
from ._table import Table
from ._wording import reworded

Progress: TypeAlias = Callable[[int, int], object]
Resident: TypeAlias = DeviceColumn | OpenCLArray
Reduction: TypeAlias = Literal["sum", "mean", "min", "max"]
Direction: TypeAlias = Literal["backward", "forward", "nearest"]
Answers = TypeVar("Answers", Result, DeviceResult)


class OpenTable(Generic[Owner]):
    """One table of an open database. Any number of threads may use it at once, and it pickles."""

    def __init__(self, database: Owner, name: str) -> None:
        self._database = database
        self.name = name

    def __repr__(self) -> str:
        return f"<texeldb.OpenTable {self.name!r}>"

    @property
    def database(self) -> Owner:
        """The `Database` that it is in."""
        return self._database

    @property
    def table(self) -> Table:
        """What it holds, and what a query gives."""
        return self._database.pack[self.name]

    @overload
    def lookup(self, *queries: object, out: Answers, **options: Any) -> Answers: ...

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
        direction: Direction = "backward",
        exact: bool = True,
        by_position: bool = False,
        out: None = None,
        progress: Progress | None = None,
        wait_for: Sequence[Any] | None = None,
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
        direction: Direction = "backward",
        exact: bool = True,
        by_position: bool = False,
        out: Result | DeviceResult | None = None,
        progress: Progress | None = None,
        wait_for: Sequence[Any] | None = None,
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
            direction: which row of an as-of table answers: the last at or before the value, the
                first at or after it, or the nearer of those.
            exact: whether a row of an as-of table at the very value answers.
            by_position: a frame's columns meet the parameters in order, whatever their names.
            out: the result of an earlier call like this one, whose memory is written again. The
                answers go where it is, on the host or on the device.
            progress: called now and then with the queries done and their total. It may raise.
            wait_for: PyOpenCL events that must complete before the queries are read.
        """
        has_flags = (
            strict or row_numbers or by_row or gradient or direction != "backward" or not exact
        )
        has_hooks = progress is not None or wait_for is not None
        if not has_flags and not has_hooks and columns is None and inverse is None:
            session = self._database._session
            found: Result | DeviceResult = self._shortcut(session).lookup(session, queries, out)
            if found is not NotImplemented:
                return found
        waits = left_to_wait_for(wait_for, queries)
        with about(f"table {self.name!r}"):
            lane = lane_for([*queries, out])
            session = self._database._session.on(lane)
            inverse = None if inverse is None else _axis_and_channel(inverse)
            wanted = _queries.Wanted(self.table._core, bool(by_row), inverse, bool(by_position))
            given = _queries.arguments_of([adopted(each, lane) for each in queries], wanted)
            if all_resident(given.values):
                arrays = []
                resident, shape = _queries.flattened_on_device(
                    session.core, given.values, wanted.parameters
                )
            else:
                converted = _queries.convert(given.values, wanted.parameters)
                arrays, resident, shape = converted.arrays, [], converted.shape
        request = (_listed(columns), bool(row_numbers), bool(by_row), bool(gradient), inverse)
        way = (text(direction, "direction"), bool(exact))
        waits += events_of(resident, out)
        call = _core.LookupCall(
            session.core,
            self.name,
            *request,
            *way,
            bool(strict),
            addresses_of(waits),
            options_for(lane),
        )
        result = self._answer(session, lane, call, request, arrays, resident, waits, out, progress)
        if lane is not None:
            result.shape = shape
        if isinstance(result, Result):
            result.shape, result.dims = shape, given.dims
            result._label(_flat_index(given.index, shape))
        return result

    def get(
        self, *query: object, columns: Names | None = None, by_position: bool = False
    ) -> dict[str, Any] | None:
        """The answer to one query in Python's own types, or None. For many, `lookup` is quicker."""
        if columns is None:
            row: dict[str, Any] | None = self._shortcut(self._database._session).get(query)
            if row is not NotImplemented:
                return row
        result = self.lookup(*query, columns=columns, by_position=by_position)
        if not isinstance(result, Result) or len(result) != 1:
            raise TypeError("get takes the scalars of one query; lookup takes arrays")
        return dict(zip(result, result.to_rows()[0], strict=True)) if result.found.all() else None

    @overload
    def reduce(self, *ids: object, out: Answers, **options: Any) -> Answers: ...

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
        out: None = None,
        progress: Progress | None = None,
        wait_for: Sequence[Any] | None = None,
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
        out: Result | DeviceResult | None = None,
        progress: Progress | None = None,
        wait_for: Sequence[Any] | None = None,
    ) -> Result | DeviceResult:
        """Reduces each bag of row numbers or keys to one row, skipping ids that have no row.

        The bags are the rows of a 2-D array, a list of lists, or an Arrow list array. Or the ids
        are flat, and come with the `length` of every bag or with `offsets`, one more than there are
        bags. `weights` has the form of the ids. The other options are those of `lookup`.
        """
        waits = left_to_wait_for(wait_for, ids)
        with about(f"table {self.name!r}"):
            lane = lane_for([*ids, weights, offsets, out])
            session = self._database._session.on(lane)
            *lists, weights, offsets = (adopted(each, lane) for each in (*ids, weights, offsets))
            wanted = _queries.Wanted(self.table._core, bool(by_row), None, bool(by_position), True)
            bags = _queries.bags_of(lists, wanted, weights, length, offsets)
            given = [*bags.ids, *(x for x in (bags.offsets, bags.weights) if x is not None)]
            resident = [wrap(session.core, each) for each in given] if all_resident(given) else []
            arrays = [] if resident else _arrays_of(bags, wanted)
        request = (text(how, "how"), _listed(columns) or [], bool(by_row), bags.weights is not None)
        waits += events_of(resident, out)
        call = _core.BagCall(
            session.core,
            self.name,
            *request,
            bags.length,
            bool(strict),
            addresses_of(waits),
            options_for(lane),
        )
        result = self._answer(session, lane, call, request, arrays, resident, waits, out, progress)
        if isinstance(result, Result):
            result._label(bags.index)
        return result

    def _shortcut(self, session: Session) -> Shortcut:
        if self.name not in session.shortcuts:
            with about(f"table {self.name!r}"):
                session.shortcuts[self.name] = Shortcut(session, self.name)
        shortcut: Shortcut = session.shortcuts[self.name]
        return shortcut

    def _answer(
        self,
        session: Session,
        lane: Lane | None,
        call: _core.LookupCall | _core.BagCall,
        request: tuple[object, ...],
        arrays: list[_core.Array],
        resident: list[DeviceColumn],
        waits: list[Any],
        out: object,
        progress: Progress | None,
    ) -> Result | DeviceResult:
        """The queries are `arrays` or `resident`. `request` holds what decides the columns."""
        queries = cores_of(resident) or arrays
        if (answers := result_for(session.core, resident, out)) is not None:
            return answers._fill(
                call.answer_resident(answers._core, queries, progress), resident, waits, lane
            )
        stamp = (self._database._session.token, self.name, request)
        if not isinstance(out, Result):
            result = result_of(call.answer(arrays, progress))
            result._request = stamp
            return result
        if out._request != stamp:
            raise ValueError("out must be the result of a call on this table with the same options")
        if isinstance(call, _core.LookupCall) and len(out) != (
            count := len((arrays or resident)[0])
        ):
            raise ValueError(f"out has {len(out)} rows, but there are {count} queries")
        out.note = reworded(call.answer_into(_view_of(out), queries, progress))
        out.columns = session.with_latest_strings(out.columns)
        return out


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


def _arrays_of(bags: _queries.Bags, wanted: _queries.Wanted) -> list[_core.Array]:
    arrays = _queries.convert(bags.ids, wanted.parameters).arrays
    for name, values, hint in (
        ("offsets", bags.offsets, "int64"),
        ("weights", bags.weights, "float32"),
    ):
        if values is not None:
            with about(f"the {name}"):
                arrays.append(to_array(values, hint))
    return arrays


def _view_of(result: Result) -> _core.ResultView:
    missing, rows = (None if x is None else array_of(x) for x in (result._missing, result._rows))
    return _core.ResultView([array_of(column) for column in result.columns], missing, rows)
