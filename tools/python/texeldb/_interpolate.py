"""SciPy's interpolator on a grid table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._database import Storage
from ._database import open as open_database
from ._lookup import OpenTable
from ._table import table
from ._types import Values

# SciPy's names, and ours.
_METHODS: dict[str, Any] = {
    "linear": "linear",
    "slinear": "linear",
    "nearest": "nearest",
    "cubic": "cubic",
    "pchip": "pchip",
}


class RegularGridInterpolator:
    """`scipy.interpolate.RegularGridInterpolator` on an OpenCL device, for up to six dimensions.

    The methods are "linear", "slinear", "nearest", "cubic", and in one dimension "pchip". `solver`
    and `solver_args` are ignored: the spline is always solved directly. The values are copied.

    Beyond SciPy's arguments, `device` and `storage` are those of `texeldb.open`, and `precision`
    is that of the arithmetic: by default "f32" for float32 or narrower values, and else "f64".
    """

    def __init__(
        self,
        points: Sequence[ArrayLike],
        values: ArrayLike,
        method: str = "linear",
        bounds_error: bool = True,
        fill_value: complex | None = np.nan,
        *,
        solver: object = None,
        solver_args: object = None,
        precision: Literal["f32", "f64"] | None = None,
        device: str | int | None = None,
        storage: Storage = "auto",
    ) -> None:
        self.grid = tuple(np.array(nodes, np.float64) for nodes in points)
        self.values = np.array(values)
        if self.values.dtype.kind not in "biufc":
            raise TypeError(f"the values must be numbers, not {self.values.dtype}")
        if self.values.dtype.kind in "biu":
            self.values = self.values.astype(np.float64)
        self.values.flags.writeable = False
        _check_grid(self.grid, self.values.shape)
        if fill_value is not None and not np.can_cast(
            np.asarray(fill_value).dtype, self.values.dtype, "same_kind"
        ):
            raise ValueError("fill_value must be None or of a type compatible with the values")
        self.method = method
        self.bounds_error = bounds_error
        self.fill_value = fill_value
        self._precision = precision or ("f32" if self.values.real.itemsize <= 4 else "f64")
        self._device = device
        self._storage: Storage = storage
        self._tables: dict[str, OpenTable] = {}
        self._table_for(method)

    def __call__(
        self, xi: Any, method: str | None = None, *, nu: Sequence[int] | None = None
    ) -> Values:
        """Interpolates at points of shape (..., ndim), or at a tuple of coordinate arrays.

        `nu` gives the order of the derivative along each axis: 0 for all but at most one, a 1.
        """
        coordinates, shape = _coordinates(xi, len(self.grid))
        outside = self._outside(coordinates)
        along = _derivative_axis(nu, len(self.grid))
        result = self._table_for(method or self.method).lookup(
            *coordinates, gradient=along is not None
        )
        columns = result.columns
        if along is not None:  # After the channels come their derivatives, axis varying fastest.
            columns = columns[len(columns) // (1 + len(self.grid)) + along :: len(self.grid)]
        channels = [column.to_numpy().data for column in columns]
        answers: Values = channels[0][:, None] if len(channels) == 1 else np.stack(channels, axis=1)
        if self.values.dtype.kind == "c":
            answers = answers.view(np.result_type(answers.dtype, np.complex64))
        if outside is not None and self.fill_value is not None:
            answers[outside] = self.fill_value
        return answers.reshape(shape + self.values.shape[len(self.grid) :])

    def _table_for(self, method: str) -> OpenTable:
        if method not in _METHODS:
            raise ValueError(f"method {method!r} is not one of {', '.join(_METHODS)}")
        ours = _METHODS[method]
        if ours not in self._tables:
            channels = self.values.reshape(*self.values.shape[: len(self.grid)], -1)
            if channels.dtype.kind == "c":
                channels = np.ascontiguousarray(channels).view(channels.real.dtype)
            grid = table(
                channels,
                name="grid",
                axes={f"x{i}": nodes for i, nodes in enumerate(self.grid)},
                method=ours,
                edge="clamp" if ours == "nearest" else "extrapolate",
                precision=self._precision,
            )
            database = open_database(grid, device=self._device, storage=self._storage)
            self._tables[ours] = database.table()
        return self._tables[ours]

    def _outside(self, coordinates: list[Values]) -> Values | None:
        """Which points lie beyond an axis, if any does. One with a NaN does not: it gives NaN."""
        outside = None
        for axis, (x, nodes) in enumerate(zip(coordinates, self.grid, strict=True)):
            low, high = sorted((nodes[0], nodes[-1]))
            if x.size == 0 or (low <= float(x.min()) and float(x.max()) <= high):
                continue
            if self.bounds_error:
                raise ValueError(f"One of the requested xi is out of bounds in dimension {axis}")
            wide = x.astype(np.float64, copy=False)
            beyond = (wide < low) | (wide > high)
            outside = beyond if outside is None else outside | beyond
        if outside is not None:
            for x in coordinates:
                outside &= ~np.isnan(x)
        return outside


def _check_grid(grid: tuple[Values, ...], shape: tuple[int, ...]) -> None:
    if not grid or len(grid) > len(shape):
        raise ValueError(f"there are {len(grid)} point arrays, but values has shape {shape}")
    if math.prod(shape) == 0:
        raise ValueError(f"values has shape {shape}, and so holds nothing")
    for axis, nodes in enumerate(grid):
        if nodes.shape != (shape[axis],):
            raise ValueError(
                f"the points in dimension {axis} have shape {nodes.shape}, but there are "
                f"{shape[axis]} values"
            )
        steps = np.diff(nodes)
        if not ((steps > 0).all() or (steps < 0).all()):
            raise ValueError(
                f"the points in dimension {axis} must be strictly ascending or descending"
            )


def _coordinates(xi: Any, dimensions: int) -> tuple[list[Values], tuple[int, ...]]:
    """A flat array for each axis, and the shape of the points."""
    if isinstance(xi, tuple) and len(xi) == 1:
        xi = xi[0]
    if isinstance(xi, tuple):
        arrays = list(np.broadcast_arrays(*xi))
    else:
        points = np.asarray(xi)
        if points.ndim <= 1 and points.size % dimensions == 0:
            points = points.reshape(-1, dimensions) if points.ndim else points.reshape(1)
        arrays = [np.asarray(x) for x in np.moveaxis(np.atleast_1d(points), -1, 0)]
    if len(arrays) != dimensions:
        raise ValueError(f"xi has dimension {len(arrays)}, but the grid has {dimensions}")
    if any(each.dtype.kind not in "biuf" for each in arrays):
        dtypes = " and ".join({str(each.dtype) for each in arrays})
        raise TypeError(f"xi must hold real numbers, not {dtypes}")
    flat = [np.ascontiguousarray(x, None if x.dtype == np.float32 else np.float64) for x in arrays]
    return [x.reshape(-1) for x in flat], arrays[0].shape


def _derivative_axis(nu: Sequence[int] | None, dimensions: int) -> int | None:
    orders = [0] * dimensions if nu is None else np.atleast_1d(nu).tolist()
    if len(orders) != dimensions or min(orders) < 0 or sum(orders) > 1:
        raise ValueError(f"nu must be {dimensions} orders, all 0 but for at most one 1, not {nu}")
    return orders.index(1) if 1 in orders else None
