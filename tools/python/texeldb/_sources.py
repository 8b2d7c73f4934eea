"""Data in memory, as the columns and axes that make a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrays import about, check_decimals, converted_exactly, to_array
from ._column import Column
from ._frames import (
    Named,
    by_name,
    counts_rows,
    levels_of,
    own_columns,
    repeats,
    saved_index,
    shared_index,
)
from ._from_numpy import nested
from ._labelled import as_times, is_labelled, paired, stored, variable_of
from ._names import ambiguous, repeated_in
from ._optional import is_a
from ._options import flags_of
from ._result import Result


@dataclass
class Source:
    columns: dict[str, Any]
    """For a grid, its channels, each in the grid's shape."""
    axes: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def declare(self, options: Mapping[str, Any]) -> _core.LoadedTable:
        axes = _arrays_of("axis", self.axes, ())
        columns = _arrays_of("column", self.columns, tuple(map(len, axes.values())))
        return _core.declare_variables(
            _variables_of(self.columns, _in_microseconds(columns, _listed(options.get("range")))),
            _variables_of(self.axes, _in_microseconds(axes, [])),
            flags_of(options),
        )


def _arrays_of(what: str, given: dict[str, Any], shape: tuple[int, ...]) -> dict[str, _core.Array]:
    """`shape` is the grid's, or empty."""
    arrays = {}
    for name, values in given.items():
        with about(f"{what} {name!r}"):
            plain = stored(values) if is_labelled(values) else values
            arrays[name] = to_array(_flat_channel(plain, shape) if shape else plain)
            if arrays[name].type.startswith("float64"):
                check_decimals(plain)
    return arrays


def _in_microseconds(arrays: dict[str, _core.Array], bounds: list[str]) -> dict[str, _core.Array]:
    """A table counts nanoseconds only where it must, since most kernels expect microseconds."""
    coarse = {
        name: converted_exactly(array, "timestamp")
        for name, array in arrays.items()
        if array.type == "timestamp_ns"
    }
    if any(name in coarse and coarse[name] is None for name in bounds):
        coarse |= {
            name: converted_exactly(arrays[name], "timestamp_ns")
            for name in bounds
            if name in arrays
        }
    return arrays | {name: array for name, array in coarse.items() if array is not None}


def _variables_of(given: dict[str, Any], arrays: dict[str, _core.Array]) -> list[_core.Variable]:
    return [
        variable_of(name, values, arrays[name])
        if is_labelled(values)
        else _core.Variable(
            name, values.unit if isinstance(values, Column) else "", arrays[name], {}, {}
        )
        for name, values in given.items()
    ]


def source_of(data: Any, options: dict[str, Any]) -> Source:
    """Removes from `options` those that it has applied."""
    if is_a(data, "xarray", "Dataset", "DataArray"):
        return _from_xarray(data, options)
    axes = dict(options.pop("axes")) if isinstance(options.get("axes"), Mapping) else {}
    if is_a(data, "pandas", "Series"):
        data = data.to_frame("value" if data.name is None else data.name)
    if isinstance(data, np.ndarray) and data.dtype.names is None:
        return Source(_bare_columns(data, len(axes)), axes)
    saved = None
    if is_a(data, "pyarrow", "Table") and not axes and not _is_addressed(data, options):
        data, saved = saved_index(data)
    own = own_columns(data)
    _check_unambiguous(own, options)
    columns = by_name(own, [])
    if axes:
        return Source(_channels(axes, _wanted(columns, options)), axes)
    labels = _row_labels(columns) if saved is None else saved
    shared_index([data, *columns.values()], labels)
    # A result's index must pair with the others, but a table takes the result's rows as they come.
    indexed = [each for each in (data, *columns.values()) if not isinstance(each, Result | Column)]
    return _rows(columns, shared_index(indexed, labels), options)


def _is_addressed(table: Any, options: Mapping[str, Any]) -> bool:
    """Whether an Arrow table's own columns are all that the options need, to find rows too."""
    return bool(_addressing(options)) and _mentioned(options) <= set(table.column_names)


def _check_unambiguous(columns: Named, options: Mapping[str, Any]) -> None:
    mentioned = {name.casefold() for name in _mentioned(options)}
    for name in repeated_in(name for name, _ in columns):
        if name.casefold() in mentioned and not options.get("names"):
            raise ambiguous(name)


def _row_labels(columns: dict[str, Any]) -> Any:
    """The index of the one dimension that the xarray arrays among the columns run along."""
    labelled = {name: each for name, each in columns.items() if is_labelled(each) and each.ndim}
    if len({each.dims[0] for each in labelled.values()}) > 1:
        shapes = ", ".join(f"{name} {each.dims}" for name, each in labelled.items())
        raise ValueError(f"{shapes} do not start with one dimension, so their rows do not pair")
    rows = [each.isel(dict.fromkeys(each.dims[1:], 0)) for each in labelled.values()]
    return paired(rows).labels


def _rows(columns: dict[str, Any], index: Any, options: Mapping[str, Any]) -> Source:
    """Makes columns of an index, or refuses it, unless it does no more than number the rows."""
    if index is None:
        return Source(_wanted(columns, options))
    addressing = _addressing(options)
    if not addressing and not counts_rows(index):
        _refuse_as_positions(index)
    mentioned = {*addressing, *_listed(options.get("values"))} - columns.keys()
    labels, notes = [], []
    for number, level in enumerate(levels_of(index)):
        default = "index" if index.nlevels == 1 else f"level_{number}"
        name = default if level.name is None else str(level.name)
        if name in mentioned or level.name is not None:
            labels.append((name, level))
        elif level.dtype.kind not in "iu" and len(level):
            labels += (
                [] if any(repeats(level, columns.get(n)) for n in addressing) else [(name, level)]
            )
        elif not counts_rows(level):
            notes.append(
                f"the index only numbers the rows, which {addressing[0]!r} finds; left out"
            )
    return Source(_wanted(by_name(list(columns.items()), labels), options), notes=notes)


def _refuse_as_positions(index: Any) -> None:
    """Without a key, a lookup counts rows, where a user of pandas would expect their labels."""
    is_numbers = getattr(index, "categories", index).dtype.kind in "iuf"
    if None in index.names or is_numbers:
        name = "index" if index.name is None else index.name
        choice = f'key="{name}"' if index.nlevels == 1 else "key= with the names of its levels"
        raise ValueError(
            f"its index is not 0, 1, 2..., but a table without a key finds rows by position; give "
            f"{choice} (or asof= or axes=) to look up by the index, or call reset_index()"
        )


def _channels(axes: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
    """Where the axes do not name xarray's dimensions, the first channel settles their order."""
    orders: dict[frozenset[Any], Any] = {}
    places: dict[Any, int] = {}
    channels = {}
    for name, each in given.items():
        order = orders.setdefault(frozenset(each.dims), each.dims) if is_labelled(each) else ()
        channels[name] = along(axes, name, each.transpose(*order) if order else each)
        for place, dim in enumerate(channels[name].dims if order else ()):
            if places.setdefault(dim, place) != place:
                raise ValueError(
                    f"column {name!r} has dimension {dim!r} along another axis than an earlier "
                    "column; name the dimensions as the axes are named"
                )
    return channels


def along(axes: dict[str, Any], name: str, channel: Any) -> Any:
    """A channel, transposed to the order of the axes. Its own labels must be their nodes."""
    if is_labelled(channel):
        dims = [_dimension_of(axis, nodes, channel) for axis, nodes in axes.items()]
        if len({*dims} & {*channel.dims}) == len(dims):
            channel = channel.transpose(*dims, ...)
        elif any(
            dim in channel.dims and dim != own for dim, own in zip(dims, channel.dims, strict=False)
        ):
            raise ValueError(f"column {name!r} is over {channel.dims}, but the axes are {(*axes,)}")
        indexes = [getattr(channel, "indexes", {}).get(dim) for dim in channel.dims]
    elif is_a(channel, "pandas", "Series", "DataFrame"):
        if len(axes) == 1 and is_a(nodes := next(iter(axes.values())), "pandas", "Series"):
            shared_index([channel, nodes])
            return channel
        indexes = [None if counts_rows(index) else index for index in channel.axes]
    else:
        return channel
    for (axis, nodes), index in zip(axes.items(), indexes, strict=False):
        if index is not None and not (repeats(index, nodes) or _is_indexed_by(index, nodes)):
            raise ValueError(
                f"column {name!r} has an index that is not the nodes of axis {axis!r}; reindex it, "
                "or give its array to pair the two by position"
            )
    return channel


def _is_indexed_by(index: Any, nodes: Any) -> bool:
    """Nodes that were computed from a coordinate, such as its logarithms, still carry it."""
    return is_a(nodes, "xarray", "DataArray") and any(map(index.equals, nodes.indexes.values()))


def _dimension_of(axis: str, nodes: Any, channel: Any) -> Any:
    has_its_own = axis not in channel.dims and is_labelled(nodes) and nodes.ndim == 1
    return nodes.dims[0] if has_its_own else axis


def _bare_columns(array: Any, axes: int) -> dict[str, Any]:
    """An array without names, taken as a .npy file would be."""
    rank = max(axes, 1)
    if array.ndim == rank:
        return {"value" if axes else "c0": array}
    if array.ndim == rank + 1:
        return {f"c{i}": array[..., i] for i in range(array.shape[-1])}
    need = f"{axes} axes need {rank}" if axes else "rows need 1"
    raise ValueError(
        f"the array has shape {array.shape}, but {need} or {rank + 1} dimensions; a grid takes "
        "axes={name: nodes, ...}, one for each of its dimensions"
    )


def _listed(names: Any) -> list[str]:
    if names is None:
        return []
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _addressing(options: Mapping[str, Any]) -> list[str]:
    return [
        name for kind in ("key", "range", "asof", "axes") for name in _listed(options.get(kind))
    ]


def _mentioned(options: Mapping[str, Any]) -> set[str]:
    others = (name for kind in ("values", "type", "unit") for name in _listed(options.get(kind)))
    return {*_addressing(options), *others}


def _wanted(columns: dict[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Drops the columns that nothing names, which then need not be of a type that fits a table."""
    named = _mentioned(options)
    if not _listed(options.get("values")) or options.get("names") or not named <= columns.keys():
        return columns
    return {name: values for name, values in columns.items() if name in named}


def _flat_channel(values: Any, shape: tuple[int, ...]) -> Any:
    if len(shape) == 1 and getattr(values, "ndim", 1) == 1 and len(values) == shape[0]:
        return values
    array = nested(values) if isinstance(values, list | tuple) else np.asanyarray(values)
    if array.shape != shape:
        raise ValueError(f"it has shape {array.shape}, but the axes make {shape}")
    return array.reshape(-1)


def _from_xarray(data: Any, options: dict[str, Any]) -> Source:
    """A grid over the variables' dimensions; or rows, if the options say how to address them."""
    if is_a(data, "xarray", "DataArray"):
        data = data.to_dataset(name="value" if data.name is None else data.name)
    chosen = _listed(options.get("values")) or _evident_variables(data)
    for name in chosen:
        if name not in data.variables:
            raise ValueError(f"the dataset has no {name!r}, only {', '.join(map(str, data))}")
    dimensions = data[chosen[0]].dims
    if not dimensions or any({*data[name].dims} != {*dimensions} for name in chosen):
        shapes = ", ".join(f"{name} {data[name].dims}" for name in chosen)
        raise ValueError(f"{shapes} cannot share a table; pick some with values=")
    if _addressing(options):
        if len(dimensions) != 1:
            raise ValueError(
                f"it is a grid over {dimensions}, so key, range, asof and axes do not apply"
            )
        along = [name for name, each in data.variables.items() if each.dims == dimensions]
        columns = _wanted({str(name): data[name] for name in along}, options)
        for name in {*_addressing(options)} - {*_listed(options.get("type"))}:
            if (times := as_times(columns.get(name))) is not None:
                columns[name] = times
        return Source(columns)
    source = Source(
        {str(name): data[name].transpose(*dimensions) for name in chosen},
        {str(name): data[name] for name in dimensions},
        [
            f"{name!r} has no coordinates, so it counts from 0"
            for name in dimensions
            if name not in data.coords
        ],
    )
    left_out = [str(name) for name in data.data_vars if name not in chosen]
    if left_out and not options.get("values"):
        source.notes.append(f"left out {', '.join(left_out)}; values= picks others")
    return source


def _evident_variables(dataset: Any) -> list[str]:
    """Those with the most dimensions, cell bounds aside."""
    bounds = {each.attrs.get("bounds") for each in dataset.variables.values()}
    ranks = {name: each.ndim for name, each in dataset.data_vars.items() if name not in bounds}
    if not ranks:
        raise ValueError("the dataset has no variables")
    return [name for name, rank in ranks.items() if rank == max(ranks.values())]
