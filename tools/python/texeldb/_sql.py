"""SQL statements, and streams of batches through them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self, overload

from . import _core
from ._arrays import about, is_scalar, repeated
from ._column import from_core
from ._errors import DataError, UsageError
from ._events import addresses_of, wait_for
from ._files import PathLike, is_text_or_npy, replacing
from ._from_numpy import of_nulls
from ._input import Batches, Fields, Input, fields_of, read_rows
from ._lookup import Progress, Resident
from ._names import ambiguous
from ._optional import require
from ._options import text
from ._passage import Passage
from ._resident import DeviceResult, events_of, result_for
from ._result import JoinCount, Result
from ._session import Connection
from ._wording import reworded


class Statement:
    """A SQL statement on one database. Any number of threads may run it at once, and it pickles.

    It is planned, and its kernel built, once for each set of input names and types that it meets.
    """

    def __init__(self, database: Connection, sql: str, fields: Fields | None = None) -> None:
        self._database = database
        self.sql = text(sql, "the statement")
        self._fields = fields

    def __repr__(self) -> str:
        return f"<texeldb.Statement {self.sql!r}>"

    @property
    def database(self) -> Any:
        """The `Database` that it runs on."""
        return self._database

    def explain(self, input: object = None) -> str:
        """The plan, the bytes fetched for each row, and the kernel's source."""
        return self._plan(self._fields if input is None else fields_of(input)).explain()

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
        progress: Progress | None = None,
    ) -> Result: ...

    def run(  # type: ignore[misc]
        self,
        input: object = None,
        params: Sequence[object] = (),
        *,
        count_misses: bool = False,
        progress: Progress | None = None,
        out: DeviceResult | None = None,
    ) -> Result | DeviceResult:
        """Runs it on one batch, or on none if it is `FROM` a table or a range.

        Args:
            input: the table `input`: a dict of arrays, a DataFrame, an Arrow table, an earlier
                result or a file's path. Only the columns that the statement reads are converted.
                Arrays on the device get their result there.
            params: a value for each `?`.
            count_misses: fills `joins` in the result, at some cost in speed.
            progress: called now and then with the rows done and their total. It may raise.
            out: for arrays on the device, an earlier result whose buffers are written again.
        """
        database = self._database._core
        if isinstance(input, str | os.PathLike) and is_text_or_npy(Path(input)) and out is None:
            plan, arrays, notes = read_rows(Path(input), database, self.sql)
            _check_takes_input(plan)
            return _result_of(plan.run(arrays, _run_options(params, count_misses), progress), notes)
        batch = None if input is None else Input(input)
        plan = self._plan(None if batch is None else batch.fields)
        if batch is not None and batch.is_resident:
            columns = batch.device_columns(database, plan)
            waits = events_of(columns, out)
            options = _run_options(params, count_misses, addresses_of(waits))
            result = result_for(database, out)
            core, joins = plan.run_resident([each._core for each in columns], options, result._core)
            result.joins = [JoinCount(*join) for join in joins]
            return result._fill(core, columns, waits)
        if out is not None:
            raise TypeError("out is for arrays on the device")
        options = _run_options(params, count_misses)
        if batch is None:
            return _result_of(plan.run([], options, progress))
        passage = self._passage(plan, batch, batch.index is not None)
        rows = passage.plan.run(passage.arrays(batch), options, progress)
        return passage.restored(_result_of(rows, batch.notes), batch)

    def stream(
        self,
        batches: object = None,
        params: Sequence[object] = (),
        *,
        count_misses: bool = False,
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
        passage = self._passage(self._plan(fields), sample, bool(source and source.may_have_index))
        return Stream(self._database._core, passage, source, _run_options(params, count_misses))

    def _plan(self, fields: Fields | None) -> _core.Statement:
        plan = self._database._session.prepare(self.sql, fields or ())
        if fields is not None:
            _check_takes_input(plan)
        return plan

    def _passage(self, plan: _core.Statement, sample: Input | None, indexed: bool) -> Passage:
        if sample is not None:
            for name in sample.repeated:
                if self._mentions(name, plan, sample.fields):
                    raise ambiguous(name)
        return Passage(plan, sample, indexed, self._database._session.with_row_ids)

    def _mentions(self, name: str, plan: _core.Statement, fields: Fields) -> bool:
        """Whether it reads an input column by name. `*` would read it under any other too."""
        at = [each for each, _, _ in fields].index(name)
        renamed = (*fields[:at], (f"{name} (renamed)", *fields[at][1:]), *fields[at + 1 :])
        try:
            return plan.reads(at) and not self._plan(renamed).reads(at)
        except (DataError, UsageError):
            return True


class Stream:
    """An iterator of results: one for each batch, or just one if the statement aggregates.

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
        rows = 0
        with (
            replacing(Path(path)) as file,
            parquet.ParquetWriter(file, self.schema, **options) as writer,
        ):
            for table in self._tables():
                writer.write_table(table)
                rows += len(table)
        return rows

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
                part = stream.add_resident([column._core for column in columns])
            else:
                part = stream.add(passage.arrays(batch))
        if not passage.plan.aggregates:
            yield passage.restored(_result_of(part, batch.notes), batch, first_row)
        first_row += batch.rows


def _run_options(
    params: Sequence[object], count_misses: bool, events: Sequence[int] = ()
) -> _core.RunOptions:
    if is_scalar(params) or isinstance(params, Mapping):
        raise TypeError("params must be a list or a tuple, with a value for each ?")
    values = []
    for number, value in enumerate(params, 1):
        with about(f"parameter {number}"):
            if not is_scalar(value):
                raise TypeError(f"it is a {type(value).__name__}, not a single value")
            values.append(repeated(value, 1))
    return _core.RunOptions(values, bool(count_misses), events)


def _result_of(core: _core.QueryResult, notes: Sequence[str] = ()) -> Result:
    columns = [from_core(column) for column in core.columns]
    note = "\n".join(line for line in (*notes, reworded(core.note)) if line)
    return Result(columns, (len(columns[0]),), note, [JoinCount(*each) for each in core.joins])
