"""Data in memory, as the columns and axes that make a table."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import _core
from ._arrays import about, to_array
from ._column import Column
from ._frames import columns_of
from ._optional import is_a

NamedArrays = list[tuple[str, str, _core.Array]]


@dataclass
class Source:
    columns: dict[str, Any]
    """For a grid, its channels, each in the grid's shape."""
    axes: dict[str, Any] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def axis_arrays(self) -> NamedArrays:
        return [self._convert("axis", name, nodes) for name, nodes in self.axes.items()]

    def column_arrays(self, shape: tuple[int, ...]) -> NamedArrays:
        """`shape` is the grid's, or empty."""
        return [
            self._convert("column", name, _flat_channel(name, values, shape) if shape else values)
            for name, values in self.columns.items()
        ]

    def _convert(self, what: str, name: str, values: Any) -> tuple[str, str, _core.Array]:
        unit = values.unit if isinstance(values, Column) else self.units.get(name, "")
        with about(f"{what} {name!r}"):
            return name, unit, to_array(values)


def source_of(data: Any, options: dict[str, Any]) -> Source:
    """Removes from `options` those that it has applied."""
    if is_a(data, "xarray", "Dataset", "DataArray"):
        return _from_xarray(data, options)
    axes = dict(options.pop("axes")) if isinstance(options.get("axes"), Mapping) else {}
    if is_a(data, "pandas", "Series"):
        data = data.to_frame("value" if data.name is None else data.name)
    if isinstance(data, np.ndarray) and data.dtype.names is None:
        columns = _bare_columns(data, len(axes))
    else:
        columns = _wanted(columns_of(data), options)
    return Source(columns, axes)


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


def _wanted(columns: dict[str, Any], options: Mapping[str, Any]) -> dict[str, Any]:
    """Drops the columns that nothing names, which then need not be of a type that fits a table."""
    named = {*_listed(options.get("values")), *_addressing(options)}
    named |= {*_listed(options.get("type")), *_listed(options.get("unit"))}
    if not _listed(options.get("values")) or options.get("names") or not named <= columns.keys():
        return columns
    return {name: values for name, values in columns.items() if name in named}


def _flat_channel(name: str, values: Any, shape: tuple[int, ...]) -> Any:
    if len(shape) == 1 and getattr(values, "ndim", 1) == 1 and len(values) == shape[0]:
        return values
    array = np.asanyarray(values)
    if array.shape != shape:
        raise ValueError(f"column {name!r} has shape {array.shape}, but the axes make {shape}")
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
    source = Source(
        {name: data[name].transpose(*dimensions).to_numpy() for name in chosen},
        units={
            str(name): str(each.attrs.get("units", "")) for name, each in data.variables.items()
        },
    )
    if _addressing(options):
        if len(dimensions) != 1:
            raise ValueError(
                f"it is a grid over {dimensions}, so key, range, asof and axes do not apply"
            )
        along = [name for name, each in data.variables.items() if each.dims == dimensions]
        source.columns = _wanted({str(name): data[name].to_numpy() for name in along}, options)
        return source
    source.axes = {str(name): data[name].to_numpy() for name in dimensions}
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
