"""SQL statements, and streams of batches through them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, overload

from . import _core
from ._arrays import about, is_scalar
from ._column import from_core
from ._errors import UsageError
from ._files import PathLike, replacing
from ._from_numpy import of_nulls, repeated
from ._input import Batches, Fields, Input, fields_of
from ._lookup import Progress, Resident
from ._optional import require
from ._options import text
from ._resident import DeviceResult, events_of, result_for
from ._result import JoinCount, Result

if TYPE_CHECKING:
    from ._database import Database


class Statement:
    """A SQL statement on one database. Any number of threads may run it at once, and it pickles.

    It is planned, and its kernel built, once for each set of input names and types that it meets.
    """

    def __init__(self, database: Database, sql: str, fields: Fields | None = None) -> None:
        self.database = database
        self.sql = text(sql, "the statement")
        self._fields = fields

    def __repr__(self) -> str:
        return f"<texeldb.Statement {self.sql!r}>"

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
        batch = None if input is None else Input(input)
        plan = self._plan(None if batch is None else batch.fields)
        if batch is not None and batch.is_resident:
            database = self.database._core
            columns = batch.device_columns(database, plan)
            options = _run_options(params, count_misses, events_of(columns))
            result = result_for(database, out)
            core, joins = plan.run_resident([each._core for each in columns], options, result._core)
            result.joins = [JoinCount(*join) for join in joins]
            return result._fill(core, columns)
        if out is not None:
            raise TypeError("out is for arrays on the device")
        arrays = [] if batch is None else batch.arrays(plan)
        return _result_of(plan.run(arrays, _run_options(params, count_misses), progress))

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
        fields = None if source is None else source.fields or self._fields
        if source is not None and fields is None:
            raise ValueError("there is no batch to tell the columns; prepare with a schema")
        plan = self._plan(fields)
        return Stream(self.database._core, plan, source, _run_options(params, count_misses))

    def _plan(self, fields: Fields | None) -> _core.Statement:
        plan = self.database._session.prepare(self.sql, fields or ())
        if not plan.takes_input and fields is not None:
            raise TypeError("input was given, but the statement is not FROM input")
        return plan


class Stream:
    """An iterator of results: one for each batch, or just one if the statement aggregates.

    It can be read once: by iterating, by a method below, or by a library that takes Arrow streams.
    """

    def __init__(
        self,
        database: _core.Database,
        plan: _core.Statement,
        source: Batches | None,
        options: _core.RunOptions,
    ) -> None:
        self.joins: list[JoinCount] = []
        """With `count_misses`, the counts so far."""
        self._state = "new"
        self._fields = plan.result
        self._results = _results(database, plan, _core.Stream(plan, options), source)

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

    @property
    def schema(self) -> Any:
        """That of the results, as a `pyarrow.Schema`."""
        columns = [from_core(of_nulls(kind, 0).copy()) for _, kind in self._fields]
        names = [name for name, _ in self._fields]
        return Result(columns, (0,)).to_arrow().rename_columns(names).schema

    def to_arrow_reader(self) -> Any:
        """A `pyarrow.RecordBatchReader`, which runs the statement as it is read."""
        batches = (batch for result in self for batch in result.to_arrow().to_batches())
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
            for result in self:
                if len(result):
                    writer.write_table(result.to_arrow())
                rows += len(result)
        return rows


def _results(
    database: _core.Database, plan: _core.Statement, stream: _core.Stream, source: Batches | None
) -> Iterator[Result]:
    parts = iter(stream.next, None) if source is None else _added(database, plan, stream, source)
    for part in parts:
        if not plan.aggregates:
            yield _result_of(part)
    last = stream.finish()
    if plan.aggregates:
        yield _result_of(last)


def _added(
    database: _core.Database, plan: _core.Statement, stream: _core.Stream, source: Batches
) -> Iterator[_core.QueryResult]:
    for number, data in enumerate(source.read(plan)):
        with about(f"batch {number}"):
            batch = data if isinstance(data, Input) else Input(data)
            if batch.is_resident:
                columns = batch.device_columns(database, plan)
                _core.wait_for(events_of(columns))
                part = stream.add_resident([column._core for column in columns])
            else:
                part = stream.add(batch.arrays(plan))
        yield part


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


def _result_of(core: _core.QueryResult) -> Result:
    columns = [from_core(column) for column in core.columns]
    return Result(columns, (len(columns[0]),), core.note, [JoinCount(*each) for each in core.joins])
