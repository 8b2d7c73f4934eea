"""Whatever a caller gives as several named columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._arrays import is_arrow
from ._optional import is_a, require
from ._result import Result


def is_frame(data: object) -> bool:
    return (
        isinstance(data, Mapping | Result)
        or (isinstance(data, np.ndarray) and data.dtype.names is not None)
        or is_a(data, "pandas", "DataFrame")
        or is_a(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader")
        or (is_arrow(data) and hasattr(data, "columns"))
    )


def columns_of(data: Any) -> dict[str, Any]:
    """The columns by name, each still in the form of its own library."""
    if isinstance(data, Result):
        return _by_name((column.name, column) for column in data.columns)
    if isinstance(data, Mapping):
        return _by_name(data.items())
    if isinstance(data, np.ndarray) and data.dtype.names is not None:
        return {name: data[name] for name in data.dtype.names}
    if is_a(data, "pandas", "DataFrame"):
        index = data.index
        levels = [name for name in index.names if name is not None and name not in data.columns]
        return _by_name([*((name, index.get_level_values(name)) for name in levels), *data.items()])
    if is_arrow(data):
        arrow = require("pyarrow", "an Arrow table")
        table = data if isinstance(data, arrow.Table | arrow.RecordBatch) else arrow.table(data)
        return _by_name(zip(table.column_names, table.columns, strict=True))
    raise TypeError(
        "expected named columns, such as a dict of arrays, a record array, a DataFrame or an "
        f"Arrow table, not {type(data).__name__}"
    )


def _by_name(pairs: Iterable[tuple[object, Any]]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for name, values in pairs:
        if str(name) in columns:
            raise ValueError(f"column {str(name)!r} is given twice")
        columns[str(name)] = values
    return columns
