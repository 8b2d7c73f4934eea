"""New contents for a table of an open database, as an array for each of its columns."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import about, check_decimals, to_array
from ._events import wait_for
from ._frames import is_frame, own_columns, shared_index
from ._labelled import is_labelled
from ._resident import all_resident, cores_of, events_of, is_resident, wrap
from ._table import Table

_MAKE_A_TABLE = "make a table of them with texeldb.table, and update with that"


def arrays_for(
    database: _core.Database, table: Table, given: Any
) -> list[_core.Array] | list[_core.DeviceColumn]:
    kinds = table.columns
    if is_frame(given):
        columns = _in_order(given, table)
    elif table.kind == "grid" or len(kinds) == 1:
        columns = {", ".join(kinds): given}
    else:
        raise TypeError(f"give a dict or a frame with the columns {', '.join(kinds)}")
    if table.kind == "grid":
        channels = len(kinds) // len(columns)
        columns = {name: _flattened(table, each, channels) for name, each in columns.items()}
    if all_resident(list(columns.values())):
        resident = [wrap(database, each) for each in columns.values()]
        wait_for(events_of(resident))
        return cores_of(resident)
    arrays = []
    for name, values in columns.items():
        with about(f"column {name!r}"):
            check_decimals(values)
            arrays.append(to_array(values, kinds.get(name, "float64")))
    return arrays


def _in_order(frame: Any, table: Table) -> dict[str, Any]:
    names, columns = list(table.columns), own_columns(frame)
    given = [str(name) for name, _ in columns]
    if any(axis.name in given and axis.name not in names for axis in table.axes):
        raise ValueError(f"these rows have coordinates; {_MAKE_A_TABLE}")
    if sorted(given) != sorted(names):
        raise ValueError(f"its columns are {', '.join(names)}, but {', '.join(given)} were given")
    shared_index(values for _, values in columns)
    return {name: columns[given.index(name)][1] for name in names}


def _flattened(grid: Table, values: Any, channels: int) -> Any:
    """A row for each node. Only the grid's own shape will do: another may be transposed, and flat
    values may be in the order of the rows that the grid was sorted from."""
    if is_labelled(values):
        raise TypeError(f"the values' labels may give other axes; {_MAKE_A_TABLE}")
    if isinstance(values, list | tuple) and values and isinstance(values[0], list | tuple):
        values = np.asarray(values)
    shape = tuple(getattr(values, "shape", ()))
    last = (channels,) if channels > 1 else ()
    nodes = tuple(len(axis.nodes) for axis in grid.axes)
    if shape in ((), (len(grid), *last)):
        if len(grid) not in nodes:
            raise ValueError(f"the values must have the shape {nodes + last}; or {_MAKE_A_TABLE}")
        return values
    if shape not in (nodes + last, (*nodes, channels)):
        raise ValueError(f"the values have shape {shape}, but the grid's is {nodes + last}")
    return (values if is_resident(values) else np.asanyarray(values)).reshape(len(grid), *last)
