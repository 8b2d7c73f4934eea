"""SQL statements, and streams of batches through them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Generic, Self, cast, overload

import numpy as np

from . import _core
from ._arrays import about, is_scalar, repeated
from ._column import Column, array_of, from_core
from ._errors import DataError, UsageError
from ._events import addresses_of, wait_for
from ._files import PathLike, is_text_or_npy, write_file
from ._from_numpy import of_nulls
from ._input import Batches, Fields, Input, fields_of, read_rows
from ._lanes import Lane
from ._lookup import Answers, Progress, Resident
from ._names import ambiguous
from ._optional import require
from ._options import text
from ._passage import Passage
from ._placement import lane_for, options_for
from ._resident import DeviceResult, cores_of, events_of, left_to_wait_for, result_for
from ._result import JoinCount, Result
from ._session import Owner, Session
from ._shortcut import run_on_card
from ._wording import reworded


class Statement(Generic[Owner]):
    """A SQL statement on one database. Any number of threads may run it at once, and it pickles.

    It is planned, and its kernel built, once for each set of input names and types that it meets.
    """

    def __init__(
        self, database: Owner, sql: str, fields: Fields | None = None, input_name: str = "input"
    ) -> None:
        self._database = database
        self.sql = text(sql, "the statement")
        self.input_name = text(input_name, "input_name")
        self._fields = fields

    def __repr__(self) -> str:
        return f"<texeldb.Statement {self.sql!r}>"

    @property
    def database(self) -> Owner:
        """The `Database` that it runs on."""
        return self._database

    def explain(self, input: object = None) -> str:
        """The plan, the bytes fetched for each row, and the kernel's source."""
        fields = self._fields if input is None else fields_of(input)
        return self._plan(self._database._session, fields).explain()

    @overload
    def run(
        self, input: object = None, params: Sequence[object] = (), *, out: Answers, **options: Any
    ) -> Answers: ...

    @overload
    def run(  # type: ignore[overload-overlap]
        self, input: Mapping[str, Resident], params: Sequence[object] = (), **options: Any
    ) -> DeviceResult: ...

    @overload
    def run(
        self,
        input: object = None,
        params: Sequence[object] = (),
        *,
        count_misses: bool = False,
        strict: bool = False,
        progress: Progress | None = None,
        out: None = None,
        wait_for: Sequence[Any] | None = None,
    ) -> Result: ...

    def run(  # type: ignore[misc]
        self,
        input: object = None,
        params: Sequence[object] = (),
        *,
        count_misses: bool = False,
        strict: bool = False,
        progress: Progress | None = None,
        out: Result | DeviceResult | None = None,
        wait_for: Sequence[Any] | None = None,
    ) -> Result | DeviceResult:
        """Runs it on one batch, or on none if it is `FROM` a table or a range.

        Args:
            input: the table `input`: a dict of arrays, a DataFrame, an Arrow table, an earlier
                result or a file's path. Only the columns that the statement reads are converted.
                Arrays on the device get their result there.
            params: a value for each `?`.
            count_misses: fills `joins` in the result, at some cost in speed.
            strict: a row that reaches a join and matches nothing is an error.
            progress: called now and then with the rows done and their total. It may raise.
            out: an earlier result of the statement, whose memory is written again if it has room.
                The rows go where it is, on the host or on the device.
            wait_for: PyOpenCL events that must complete before the input is read.
        """
        if out is None and progress is None and wait_for is None and not (count_misses or strict):
            found: DeviceResult = run_on_card(
                self._database._session, self.sql, self.input_name, input, params
            )
            if found is not NotImplemented:
                return found
        waits = left_to_wait_for(wait_for, [input])
        is_file = isinstance(input, str | os.PathLike) and is_text_or_npy(Path(input))
        batch = None if input is None or is_file else Input(input)
        lane = (batch and batch.lane) or lane_for([out])
        session = self._database._session.on(lane)
        database = session.core
        arrays, notes = list[_core.Array](), list[str]()
        if is_file:
            plan, arrays, notes = read_rows(
                Path(cast(PathLike, input)), database, self.sql, self.input_name
            )
            _check_takes_input(plan)
        else:
            plan = self._plan(session, None if batch is None else batch.fields)
        resident = batch.device_columns(database, plan) if batch and batch.is_resident else []
        answers = result_for(database, resident, out)
        passage = None
        if batch and not resident:
            passage = self._passage(session, plan, batch, batch.index is not None)
            if answers is None:
                plan, arrays, notes = passage.plan, passage.arrays(batch), batch.notes
            else:  # On the device, the engine's own types are all there is.
                arrays = batch.arrays(plan)
        waits += events_of(resident, out)
        options = _run_options(params, count_misses, strict, addresses_of(waits), lane)
        given = cores_of(resident) or arrays
        if answers is not None:
            core, joins = plan.run_resident(answers._core, given, options, progress)
            answers.joins = [JoinCount(*join) for join in joins]
            return answers._fill(core, resident, waits, lane)
        if isinstance(out, Result):
            room = self._room_in(out, plan, max(map(len, arrays or resident), default=0))
            view = _core.ResultView([array_of(column) for column in room], None, None)
            count, note, joins = plan.run_into(view, given, options, progress)
            room = session.with_latest_strings(room)
            result = _result(
                [column._head(count) for column in room], (*notes, reworded(note)), joins
            )
        else:
            result = _result_of(plan.run(arrays, options, progress), notes)
            room = result.columns
        result._request, result._room = self._stamp(plan), list(room)
        if passage is not None:
            passage.restored(result, batch)
        if isinstance(out, Result):
            vars(out).update(vars(result))
            return out
        return result

    def stream(
        self,
        batches: object = None,
        params: Sequence[object] = (),
        *,
        count_misses: bool = False,
        strict: bool = False,
        batch_rows: int = 1 << 18,
    ) -> Stream:
        """Runs it a batch at a time, in memory that does not grow with the rows.

        Args:
            batches: a Parquet file or its path, an Arrow dataset, reader or table, or an iterable
                of whatever `run` takes. The first batch settles the types.
            batch_rows: the most rows to read at once from Parquet, a dataset or a table.
        """
        if batch_rows < 1:
            raise ValueError(f"batch_rows must be 1 or more, not {batch_rows}")
        source = None if batches is None else Batches(batches, batch_rows)
        sample = None if source is None else source.sample
        fields = None if source is None else self._fields if sample is None else sample.fields
        if source is not None and fields is None:
            raise ValueError("there is no batch to tell the columns; prepare with a schema")
        session = self._database._session.on(None if sample is None else sample.lane)
        plan = self._plan(session, fields)
        indexed = bool(source and source.may_have_index) and not plan.aggregates
        passage = self._passage(session, plan, sample, indexed)
        passage.require_streamable()
        return Stream(session.core, passage, source, _run_options(params, count_misses, strict))

    def _stamp(self, plan: _core.Statement) -> object:
        return self._database._session.token, plan.result

    def _room_in(self, out: Result, plan: _core.Statement, rows: int) -> list[Column]:
        """Columns to write into: the memory of `out`, unless it is shorter than the input."""
        if out._request != self._stamp(plan):
            raise ValueError("out must be the result of a statement with the same columns")
        room = []
        for old in out._room:
            fits = len(old) >= rows
            values = (
                old.values
                if fits
                else np.empty_like(old.values, shape=(rows, *old.values.shape[1:]))
            )
            # Which columns share a mask depends on the input, so each gets its own.
            nulls = np.zeros(len(values), np.bool_)
            room.append(replace(old, values=values, nulls=nulls))
        return room

    def _plan(self, session: Session, fields: Fields | None) -> _core.Statement:
        plan = session.prepare(self.sql, fields or (), self.input_name)
        if fields is not None:
            _check_takes_input(plan)
        return plan

    def _passage(
        self, session: Session, plan: _core.Statement, sample: Input | None, indexed: bool
    ) -> Passage:
        if sample is not None:
            for name in sample.repeated:
                if self._mentions(name, plan, sample.fields):
                    raise ambiguous(name)
        return Passage(plan, sample, indexed, session.with_row_ids)

    def _mentions(self, name: str, plan: _core.Statement, fields: Fields) -> bool:
        """Whether it reads an input column by name. `*` would read it under any other too."""
        at = [each for each, _, _ in fields].index(name)
        renamed = (*fields[:at], (f"{name} (renamed)", *fields[at][1:]), *fields[at + 1 :])
        try:
            return plan.reads(at) and not self._plan(self._database._session, renamed).reads(at)
        except (DataError, UsageError):
            return True


class Stream:
    """An iterator of results: one for each batch, or just one if the statement holds its rows.

    It holds them if it has groups, DISTINCT, ORDER BY or LIMIT.

    It can be read once: by iterating, by a method below, or by a library that takes Arrow streams.
    """

    def __init__(
        self,
        database: _core.Database,
        passage: Passage,
        source: Batches | None,
        options: _core.RunOptions,
    ) -> None:
        self.joins: list[JoinCount] = []
        """With `count_misses`, the counts so far."""
        self._state = "new"
        self._passage = passage
        self._sample = None if source is None else source.sample
        self._results = _results(database, passage, _core.Stream(passage.plan, options), source)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Result:
        if self._state == "failed":
            raise UsageError("the stream has failed, so its remaining results are lost")
        self._state = "failed"
        result = next(self._results, None)
        self._state = "been read from already"
        if result is None:
            raise StopIteration
        self.joins = result.joins
        return result

    @cached_property
    def schema(self) -> Any:
        """That of the results, as a `pyarrow.Schema`."""
        fields = self._passage.plan.result
        columns = [replace(from_core(of_nulls(kind, 0).copy()), name=name) for name, kind in fields]
        return self._passage.schema(Result(columns, (0,)), self._sample)

    def to_arrow_reader(self) -> Any:
        """A `pyarrow.RecordBatchReader`, which runs the statement as it is read."""
        batches = (batch for table in self._tables() for batch in table.to_batches())
        return require("pyarrow", "a reader").RecordBatchReader.from_batches(self.schema, batches)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow_reader().__arrow_c_stream__(requested_schema)

    def to_parquet(self, path: PathLike, **options: Any) -> int:
        """Writes the results, and gives their number. The file is replaced only if all goes well.

        The options are those of `pyarrow.parquet.ParquetWriter`.
        """
        if self._state != "new":
            raise UsageError(f"the stream has {self._state}, so the file would lack rows")
        parquet = require("pyarrow.parquet", "to_parquet")

        def write(file: BinaryIO) -> int:
            rows = 0
            with parquet.ParquetWriter(file, self.schema, **options) as writer:
                for table in self._tables():
                    writer.write_table(table)
                    rows += len(table)
            return rows

        return write_file(Path(path), write)

    def _tables(self) -> Iterator[Any]:
        """The results in the types of the first batch. A value that does not fit is an error."""
        return (result.to_arrow().cast(self.schema) for result in self if len(result))


def _check_takes_input(plan: _core.Statement) -> None:
    if not plan.takes_input:
        raise TypeError("input was given, but the statement is not FROM input")


def _results(
    database: _core.Database, passage: Passage, stream: _core.Stream, source: Batches | None
) -> Iterator[Result]:
    if source is None:
        parts: Iterator[Result] = map(_result_of, iter(stream.next, None))
    else:
        parts = _added(database, passage, stream, source)
    yield from (part for part in parts if not passage.plan.aggregates)
    last = stream.finish()
    if passage.plan.aggregates:
        yield passage.restored(_result_of(last), None if source is None else source.sample)


def _added(
    database: _core.Database, passage: Passage, stream: _core.Stream, source: Batches
) -> Iterator[Result]:
    first_row = 0
    for number, data in enumerate(source.read(passage.plan)):
        with about(f"batch {number}"):
            batch = data if isinstance(data, Input) else Input(data)
            if batch.is_resident:
                columns = batch.device_columns(database, passage.plan)
                wait_for(events_of(columns))
                if batch.lane is not None:
                    batch.lane.finish()
                part = stream.add_resident(cores_of(columns))
            else:
                part = stream.add(passage.arrays(batch))
        if not passage.plan.aggregates:
            yield passage.restored(_result_of(part, batch.notes), batch, first_row)
        first_row += batch.rows


def _run_options(
    params: Sequence[object],
    count_misses: bool,
    strict: bool,
    events: Sequence[int] = (),
    lane: Lane | None = None,
) -> _core.RunOptions:
    if is_scalar(params) or isinstance(params, Mapping):
        raise TypeError("params must be a list or a tuple, with a value for each ?")
    values = []
    for number, value in enumerate(params, 1):
        with about(f"parameter {number}"):
            if not is_scalar(value):
                raise TypeError(f"it is a {type(value).__name__}, not a single value")
            values.append(repeated(value, 1))
    return _core.RunOptions(values, bool(count_misses), bool(strict), events, options_for(lane))


def _result_of(core: _core.QueryResult, notes: Sequence[str] = ()) -> Result:
    return _result([from_core(x) for x in core.columns], (*notes, reworded(core.note)), core.joins)


def _result(
    columns: list[Column], notes: Sequence[str], joins: Sequence[tuple[str, int, int]]
) -> Result:
    note = "\n".join(line for line in notes if line)
    return Result(columns, (len(columns[0]),), note, [JoinCount(*each) for each in joins])
