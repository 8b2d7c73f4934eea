"""The table `input` of a statement: one batch, or a source of them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import about, converted_exactly, is_arrow, is_pandas, is_scalar, to_array
from ._column import concatenated, from_core
from ._errors import DataError
from ._files import is_parquet, is_path, open_parquet
from ._frames import Named, by_name, is_frame, label_columns, own_columns, shared_index
from ._from_arrow import is_list
from ._from_numpy import UNTYPED, of_nulls
from ._labelled import is_labelled, paired
from ._names import repeated_in
from ._optional import is_a, require
from ._placement import adopted, lane_for
from ._resident import DeviceColumn, DeviceResult, all_resident, is_resident, type_of, wrap
from ._table import table
from ._types import name_of
from ._wording import reported

# For each column its name, its type, and whether it has no type of its own.
Fields: TypeAlias = tuple[tuple[str, str, bool], ...]


class Input:
    """One batch. Only the columns that a statement reads need be of a type that it can."""

    def __init__(self, data: Any) -> None:
        self.notes: list[str] = []
        if is_path(data) and is_parquet(Path(data)):
            data = open_parquet(Path(data)).read()
        elif is_path(data):
            loaded = table(data)
            data, self.notes = loaded.read(), loaded.notes
        if isinstance(data, DeviceResult):
            data = {name: data[name] for name in data}
        with about("the input"):
            self.lane = lane_for([data])
            own = own_columns(adopted(data, self.lane))
            self.repeated = repeated_in(name for name, _ in own)
            self.columns, self.index = _columns_and_index(data, own)
            self.rows = _common_length(self.columns)
            self.is_resident = all_resident(list(self.columns.values()))
        self._converted: dict[str, _core.Array] = {}

    @cached_property
    def fields(self) -> Fields:
        return tuple((name, *self._type_of(name)) for name in self.columns)

    def arrays(self, plan: _core.Statement, unread: Collection[str] = ()) -> list[_core.Array]:
        """One for each field of the plan: empty if it is not read, null if it is `unread`."""
        wanted = wanted_by(plan)
        arrays: list[_core.Array] = []
        for name, type_name in plan.input:
            if name in unread:
                array = of_nulls(type_name, self.rows)
            elif name in wanted:
                with about(f"input column {name!r}"):
                    array = self._converted.get(name) or to_array(self.column(name), type_name)
                    if (
                        array.type != type_name
                        and (exact := converted_exactly(array, type_name)) is not None
                    ):
                        array = exact
                    _check_type(array.type, type_name)
            else:  # A statement that reads nothing still needs the number of rows.
                array = of_nulls(type_name, 0 if wanted or arrays else self.rows)
            arrays.append(array)
        return arrays

    def device_columns(self, database: _core.Database, plan: _core.Statement) -> list[DeviceColumn]:
        columns = []
        for name, type_name in plan.input:
            with about(f"input column {name!r}"):
                columns.append(wrap(database, self.column(name)))
                _check_type(columns[-1].type, type_name)
        return columns

    def column(self, name: str) -> Any:
        if name not in self.columns:
            raise ValueError(f"column {name!r} is not among {', '.join(self.columns)}")
        return self.columns[name]

    def is_foreign(self, name: str) -> bool:
        """Whether it is a column, but of values that the engine has no type for."""
        values = self.column(name)
        if name in self._converted or is_resident(values) or isinstance(values, Mapping | Set):
            return False
        try:
            to_array(_sample_of(values))
        except (TypeError, ValueError):
            return True
        return False

    def _type_of(self, name: str) -> tuple[str, bool]:
        values = self.columns[name]
        if is_resident(values):
            with about(f"input column {name!r}"):
                return type_of(values), False
        sample = _sample_of(values)
        try:
            array = to_array(sample)
        except (TypeError, ValueError):
            return UNTYPED, True  # The error comes again if the statement reads it.
        if array.type == UNTYPED and to_array(sample, "bool").type == "bool":
            return UNTYPED, True
        if sample is values:
            self._converted[name] = array
        return array.type, False


def _columns_and_index(data: Any, own: Named) -> tuple[dict[str, Any], Any]:
    """xarray's arrays are broadcast by dimension name, and give a row for each element."""
    labels = label_columns(data)
    if is_a(data, "xarray", "Dataset"):
        shapes = {frozenset(each.dims): f"{name} {each.dims}" for name, each in own if each.ndim}
        if len(shapes) > 1:
            raise ValueError(f"{', '.join(shapes.values())} have different rows; select some")
        labels = [(n, x) for n, x in labels if all(dims.issuperset(x.dims) for dims in shapes)]
        # So that the rows come in the order of the variables' own dimensions.
        own, labels = own + labels, []
    columns = by_name(own, labels)
    arrays, dims, index = paired(list(columns.values()))
    for (name, given), array in zip(columns.items(), arrays, strict=True):
        columns[name] = array.reshape(-1) if is_labelled(given) else given
    return columns, shared_index([data, *columns.values()], index if len(dims) == 1 else None)


def fields_of(schema: Any) -> Fields:
    """From a dict of types, an Arrow schema, or a batch."""
    if is_a(schema, "pyarrow", "Schema"):
        return Input(schema.empty_table()).fields
    if isinstance(schema, Mapping) and all(map(_is_type, schema.values())):
        return tuple((str(name), name_of(kind), False) for name, kind in schema.items())
    return Input(schema).fields


def wanted_by(plan: _core.Statement) -> list[str]:
    return [name for i, (name, _) in enumerate(plan.input) if plan.reads(i)]


def _is_type(value: object) -> bool:
    return isinstance(value, str | type | np.dtype)


def _check_type(given: str, planned: str) -> None:
    if given != planned:
        raise TypeError(f"it holds {given}, but the statement was planned for {planned}")


def _common_length(columns: Mapping[str, Any]) -> int:
    lengths = {}
    for name, values in columns.items():
        if is_scalar(values) or not hasattr(values, "__len__"):
            raise TypeError(f"column {name!r} is a {type(values).__name__}, not an array or a list")
        lengths[name] = len(values)
    if not lengths:
        raise ValueError("it has no columns")
    (first, rows), *others = lengths.items()
    for name, length in others:
        if length != rows:
            raise ValueError(f"column {name!r} has {length} rows, but {first!r} has {rows}")
    return rows


def _only_values_tell(values: Any) -> bool:
    """Whether the column's type cannot be known without reading it."""
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        return is_list(values.type)
    if isinstance(values, np.ndarray) or is_pandas(values):
        return str(values.dtype).startswith(("object", "list", "large_list", "period", "interval"))
    return True


def _sample_of(values: Any) -> Any:
    """As little of the column as tells its type."""
    return values if _only_values_tell(values) else getattr(values, "iloc", values)[:0]


def read_rows(
    path: Path, database: _core.Database, sql: str, input_name: str
) -> tuple[_core.Statement, list[_core.Array], list[str]]:
    """Reads text or .npy as `texeldb query` does. Gives the plan, its arrays, and the notes."""
    try:
        plan, batches, notes = _core.read_input(path, database, sql, input_name)
    except DataError as error:
        if not re.search(r"\b(?<!')[a-z_]+=", str(error).partition("\n")[0]):
            raise
        way_out = "to read it with options, give texeldb.table(path, ...).read() as the input"
        raise DataError(f"{error}\n{way_out}") from None
    arrays = [
        concatenated([from_core(batch[i]) for batch in batches]) if batches else of_nulls(kind, 0)
        for i, (_, kind) in enumerate(plan.input)
    ]
    return plan, arrays, reported(str(path), notes)


class Batches:
    """Batches to stream. From a file, only the columns that the statement needs are read."""

    def __init__(self, source: Any, rows: int) -> None:
        self.sample: Input | None = None
        """The first rows, or none of the right types. None if there is no batch and no schema."""
        self.may_have_index = False
        self._read: Callable[[list[str] | None], Iterable[Any]]
        if is_path(source) and not is_parquet(Path(source)):
            raise ValueError(
                f"{source} is not a Parquet file; for other files, give a reader such as "
                "pyarrow.csv.open_csv or pyarrow.dataset.dataset"
            )
        if is_path(source):
            source = open_parquet(Path(source))
        if is_a(source, "pyarrow.parquet", "ParquetFile"):
            head = next(source.iter_batches(64), None)
            self.sample = Input(source.schema_arrow.empty_table() if head is None else head)
            self._read = lambda names: source.iter_batches(rows, columns=names)
        elif is_a(source, "pyarrow.dataset", "Dataset"):
            head = next(_scan(source, None, 64), None)
            self.sample = Input(source.schema.empty_table() if head is None else head)
            self._read = lambda names: _scan(source, names, rows)
        else:
            self._peek(*_batches_in(source, rows))

    def read(self, plan: _core.Statement) -> Iterable[Any]:
        if self.sample is not None and self.sample.repeated:
            return self._read(None)  # The source does not know the names with a suffix.
        return self._read(wanted_by(plan) or [plan.input[0][0]])

    def _peek(self, batches: Iterator[Any], schema: Any) -> None:
        first = [Input(batch) for batch in itertools.islice(batches, 1)]
        if first or schema is not None:
            self.sample = first[0] if first else Input(schema.empty_table())
        self.may_have_index = bool(first) and schema is None
        self._read = lambda _: itertools.chain(first, batches)


def _scan(dataset: Any, names: list[str] | None, rows: int) -> Iterator[Any]:
    """A row group at a time where it can, since Arrow's scanner runs ahead without a bound."""
    options = {"columns": names, "batch_size": rows}
    try:
        fragments = dataset.get_fragments()
    except ValueError:  # A filtered dataset keeps them to itself.
        yield from dataset.to_batches(**options)
        return
    for fragment in fragments:
        is_parquet_file = is_a(fragment, "pyarrow.dataset", "ParquetFileFragment")
        for part in fragment.split_by_row_group() if is_parquet_file else [fragment]:
            yield from part.to_batches(schema=dataset.schema, **options)


def _batches_in(source: Any, rows: int) -> tuple[Iterator[Any], Any]:
    """The batches, and their Arrow schema if there is one."""
    if is_a(source, "pyarrow", "Table"):
        return iter(source.to_batches(rows)), source.schema
    if is_a(source, "pyarrow.dataset", "Scanner"):
        source = source.to_reader()
    if is_a(source, "pyarrow", "RecordBatchReader"):
        return iter(source), source.schema
    if is_arrow(source) and not is_a(source, "pandas", "DataFrame"):
        reader = require("pyarrow", "an Arrow stream").RecordBatchReader.from_stream(source)
        return iter(reader), reader.schema
    if is_frame(source) or isinstance(source, DeviceResult):
        return iter([source]), None
    if not isinstance(source, Iterable):
        raise TypeError(f"a {type(source).__name__} is no source of batches")
    return iter(source), None
