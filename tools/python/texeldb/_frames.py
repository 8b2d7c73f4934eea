"""Whatever a caller gives as several named columns, and pandas' labels for their rows."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._arrays import is_arrow
from ._column import Column
from ._names import distinct
from ._optional import is_a, require
from ._result import Result

Named: TypeAlias = list[tuple[Any, Any]]


def is_frame(data: object) -> bool:
    return (
        isinstance(data, Mapping | Result)
        or (isinstance(data, np.ndarray) and data.dtype.names is not None)
        or is_a(data, "pandas", "DataFrame")
        or is_a(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader")
        or (is_arrow(data) and hasattr(data, "columns"))
    )


def own_columns(data: Any) -> Named:
    """Names and columns, each still in the form of its own library. A name may repeat."""
    if isinstance(data, Result):
        return [(column.name, column) for column in data.columns]
    if isinstance(data, Mapping) or is_a(data, "pandas", "DataFrame"):
        return list(data.items())
    if isinstance(data, np.ndarray) and data.dtype.names is not None:
        return [(name, data[name]) for name in data.dtype.names]
    if is_arrow(data):
        arrow = require("pyarrow", "an Arrow table")
        table = data if isinstance(data, arrow.Table | arrow.RecordBatch) else arrow.table(data)
        return list(zip(table.column_names, table.columns, strict=True))
    raise TypeError(
        "expected named columns, such as a dict of arrays, a record array, a DataFrame or an "
        f"Arrow table, not {type(data).__name__}"
    )


def label_columns(data: Any) -> Named:
    """What else has a name: the named levels of a DataFrame's index, or a Dataset's coordinates."""
    if is_a(data, "xarray", "Dataset"):
        return list(data.coords.items())
    if not is_a(data, "pandas", "DataFrame"):
        return []
    levels = zip(data.index.names, levels_of(data.index), strict=True)
    return [(name, level) for name, level in levels if name is not None]


def by_name(columns: Named, labels: Named) -> dict[str, Any]:
    """The labels, then the columns. Namesakes get a suffix, but for a label that is a copy."""
    suffixed = distinct([str(name) for name, _ in columns])
    own = {name: values for name, (_, values) in zip(suffixed, columns, strict=True)}
    kept = [(str(name), each) for name, each in labels if not repeats(each, own.get(str(name)))]
    names = distinct([*own, *(name for name, _ in kept)])[len(own) :]
    return {name: values for name, (_, values) in zip(names, kept, strict=True)} | own


def levels_of(index: Any) -> list[Any]:
    return [index.get_level_values(level) for level in range(index.nlevels)]


def repeats(labels: Any, values: Any) -> bool:
    """Whether an index holds just these values, in this order."""
    if not hasattr(values, "__len__") or getattr(values, "ndim", 1) != 1:
        return False
    pandas = require("pandas", "an index")
    return bool(
        pandas.Index(labels).equals(pandas.Index(list(values) if is_arrow(values) else values))
    )


def counts_rows(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2..., and so says no more than the rows' positions do."""
    is_whole = index.dtype.kind in "iu"
    return not len(index) or (is_whole and repeats(index, range(len(index))))


def saved_index(table: Any) -> tuple[Any, Any]:
    """An Arrow table without the index that pandas saved in it, and that index or None.

    An index that is saved as named columns stays as those.
    """
    levels = (table.schema.pandas_metadata or {}).get("index_columns", [])
    match levels:
        case [{"kind": "range", "name": name, "start": start, "stop": stop, "step": step}]:
            numbers = range(start, stop, step)
            is_plain = name is None and numbers == range(len(table))
            # Arrow keeps the metadata of a table whose rows it has filtered.
            if is_plain or len(numbers) != len(table):
                return table, None
            return table, require("pandas", "a saved index").RangeIndex(numbers, name=name)
    fields = [level for level in levels if level in table.column_names]
    if not any(field.startswith("__index_level_") for field in fields):
        return table, None
    require("pandas", "a saved index")
    return table.drop_columns(fields), table.select(fields).to_pandas().index


def _index_of(data: Any) -> Any:
    if isinstance(data, Result | Column):
        return data._index
    return data.index if is_a(data, "pandas", "Series", "DataFrame") else None


def shared_index(given: Iterable[Any], labels: Any = None) -> Any:
    """The one pandas index of all that have one, or None. `labels` is an index that counts too."""
    indexes = [index for index in (*map(_index_of, given), labels) if index is not None]
    if not all(index.equals(indexes[0]) for index in indexes[1:]):
        raise ValueError(
            "the Series have different indexes; align them, or give their arrays to pair them by "
            "position"
        )
    return indexes[0] if indexes else None
