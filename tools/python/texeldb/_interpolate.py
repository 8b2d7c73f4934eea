"""SciPy's interpolator on a grid table."""

from __future__ import annotations

import copy
import math
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._column import Column
from ._cuda import card_of, is_foreign
from ._database import Storage
from ._database import open as open_database
from ._derivatives import Derivative
from ._frames import shared_index
from ._labelled import holds_flags, is_labelled, paired
from ._lookup import OpenTable
from ._optional import is_a
from ._options import TableOptions
from ._placement import adopted
from ._sources import along
from ._table import table
from ._types import Values

# SciPy's names, and ours. Its legacy methods fit the same splines, one axis after another.
METHODS = {
    "linear": "linear",
    "slinear": "linear",
    "slinear_legacy": "linear",
    "nearest": "nearest",
    "cubic": "cubic",
    "cubic_legacy": "cubic",
    "quintic": "quintic",
    "quintic_legacy": "quintic",
    "pchip": "pchip",
    "akima": "akima",
    "makima": "makima",
}


class RegularGridInterpolator:
    """`scipy.interpolate.RegularGridInterpolator` on a card, for up to six dimensions.

    The methods are "linear", "slinear", "nearest", "cubic", "quintic" and "pchip", with their
    "_legacy" names; and "akima" and "makima", which SciPy has only for curves. `solver` and
    `solver_args` are ignored: the spline is always solved directly. The values are copied.

    Beyond SciPy's arguments, `device` and `storage` are those of `texeldb.open`, and `precision`
    is that of the values, which are otherwise never rounded.
    """

    # So that assigning to any other name is an error, and not without effect.
    __slots__ = (
        "__weakref__", "_device", "_grid", "_holds_flags", "_points", "_precision", "_storage",
        "_tables", "_values", "bounds_error", "fill_value", "method",
    )  # fmt: skip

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
        points = list(points)
        self._grid = tuple(real_numbers(nodes, "the points").copy() for nodes in points)
        self._points = {
            f"points[{i}]": copy.deepcopy(given) if has_labels(given) else nodes
            for i, (given, nodes) in enumerate(zip(points, self._grid, strict=True))
        }
        self.method = method
        self.bounds_error = bounds_error
        self.fill_value = fill_value
        self._precision = precision
        self._device = device
        self._storage: Storage = storage
        self.values = values

    @property
    def grid(self) -> tuple[Values, ...]:
        """The points along each axis, which cannot be changed."""
        return tuple(map(_read_only, self._grid))

    @property
    def values(self) -> Values:
        """A copy that cannot be written into. Assigning another array packs the table anew."""
        return _read_only(self._values)

    @values.setter
    def values(self, given: ArrayLike) -> None:
        given = along(self._points, "values", given)
        values: Any = np.ma.array(paired([given]).arrays[0], copy=True)
        if values.dtype.kind not in "biufc":
            raise TypeError(f"the values must be numbers, not {values.dtype}")
        if values.dtype.kind in "biu":
            values = values.astype(np.float64)
        _check_grid(self._grid, values.shape)
        if self.fill_value is not None and not np.can_cast(
            np.asarray(self.fill_value).dtype, values.dtype, "same_kind"
        ):
            raise ValueError("fill_value must be None or of a type compatible with the values")
        filled = np.asarray(values.filled(np.nan))
        ours = _our_name(self.method, holds_flags(given))
        opened = self._opened(self._grid, self._channels_of(filled), ours)
        self._tables: dict[tuple[str | int, ...], OpenTable] = {(ours,): opened}
        self._holds_flags = holds_flags(given)
        self._values: Values = filled

    def __call__(
        self, xi: Any, method: str | None = None, *, nu: Sequence[int] | None = None
    ) -> Any:
        """Interpolates at points of shape (..., ndim), or at a tuple of coordinate arrays.

        Points on a CUDA card give an array of their own library on that card.

        `nu` gives the order of the derivative along each axis. For points on a CUDA card, the
        orders may add up to 1 at most.
        """
        parts = xi if isinstance(xi, tuple) else (xi,)
        method = method or self.method
        orders = _orders_of(nu, len(self._grid))
        if any(is_foreign(each) and card_of(each) is not None for each in parts):
            return self._on_card(parts, method, _gradient_axis(orders))
        plain = tuple(adopted(each, None) for each in parts)
        coordinates, shape = coordinates_of(plain, len(self._grid))
        outside = self._outside(coordinates)
        if sum(orders) > 1:
            answers = self._higher_derivative(coordinates, method, orders)
        else:
            axis = _gradient_axis(orders)
            result = self._table_for(method).lookup(*coordinates, gradient=axis is not None)
            answers = _side_by_side(self._of_order(result.columns, axis))
        if self._values.dtype.kind == "c":
            answers = answers.view(np.result_type(answers.dtype, np.complex64))
        if outside is not None and self.fill_value is not None:
            answers[outside] = self.fill_value
        return answers.reshape(shape + self._values.shape[len(self._grid) :])

    def _higher_derivative(
        self, coordinates: list[Values], method: str, orders: list[int]
    ) -> Values:
        ours = _our_name(method, self._holds_flags)
        if ours in ("akima", "makima") or (ours == "pchip" and len(self._grid) > 1):
            raise ValueError(f"the method {method!r} gives first derivatives only")
        derivative = Derivative(ours, self._grid, orders)
        key: tuple[str | int, ...] = (ours, *orders)
        if key not in self._tables:
            axes, values = derivative.coefficients(self._channels_of(self._values))
            self._tables[key] = self._opened(axes, values, ours)
        places, offsets = derivative.locate(coordinates)
        found = _side_by_side(self._tables[key].lookup(*places).columns)
        own_type = next(iter(self._table_for(method).table.columns.values()))
        return derivative.evaluate(found, offsets).astype(own_type, copy=False)

    def _on_card(self, parts: tuple[Any, ...], method: str, axis: int | None) -> Any:
        xp = _library_of(parts[0])
        coordinates = _coordinates_on_card(xp, parts, len(self._grid))
        outside = None
        for position, (x, nodes) in enumerate(zip(coordinates, self._grid, strict=True)):
            beyond = _beyond_on_card(xp, x, nodes)
            if self.bounds_error and (beyond | xp.isnan(x)).any():
                raise _out_of_bounds(position)
            outside = beyond if outside is None else outside | beyond
        result = self._table_for(method).lookup(*coordinates, gradient=axis is not None)
        columns = self._of_order([result[name] for name in result], axis)
        channels = [_filled(xp, column) for column in columns]
        if self._values.dtype.kind == "c":
            channels = [x + 1j * y for x, y in zip(channels[::2], channels[1::2], strict=True)]
        answers = xp.stack(channels, -1)
        if not self.bounds_error and self.fill_value is not None:
            is_number = ~xp.isnan(xp.stack(coordinates)).any(0)
            answers = xp.where((outside & is_number)[..., None], self.fill_value, answers)
        return answers.reshape((*coordinates[0].shape, *self._values.shape[len(self._grid) :]))

    def _of_order(self, columns: list[Any], axis: int | None) -> list[Any]:
        """After the channels come their derivatives, with the axis varying fastest."""
        rank = len(self._grid)
        return columns if axis is None else columns[len(columns) // (1 + rank) + axis :: rank]

    def _table_for(self, method: str) -> OpenTable:
        ours = _our_name(method, self._holds_flags)
        if (ours,) not in self._tables:
            self._tables[ours,] = self._opened(self._grid, self._channels_of(self._values), ours)
        return self._tables[ours,]

    def _channels_of(self, values: Values) -> Values:
        """Real numbers, with one dimension after the grid's."""
        channels = values.reshape(*values.shape[: len(self._grid)], -1)
        if channels.dtype.kind == "c":
            return np.ascontiguousarray(channels).view(channels.real.dtype)
        return channels

    def _opened(self, axes: Sequence[Values], channels: Values, method: Any) -> OpenTable:
        options: TableOptions = {"precision": self._precision} if self._precision else {}
        grid = table(
            channels.reshape(*channels.shape[: len(axes)], -1),
            **options
            | {
                "name": "grid",
                "axes": {f"x{i}": nodes for i, nodes in enumerate(axes)},
                "method": method,
                "edge": "clamp" if method == "nearest" else "extrapolate",
            },
        )
        return open_database(grid, device=self._device, storage=self._storage).table()

    def _outside(self, coordinates: list[Values]) -> Values | None:
        """Which points lie beyond an axis, if any does. One with a NaN does not: it gives NaN."""
        outside = None
        for axis, (x, nodes) in enumerate(zip(coordinates, self._grid, strict=True)):
            low, high = sorted((float(nodes[0]), float(nodes[-1])))
            if x.size == 0 or (low <= float(x.min()) and float(x.max()) <= high):
                continue
            # On an axis of float32 points, a coordinate that rounds to one of them is on it.
            with np.errstate(over="ignore"):
                rounded = x.astype(nodes.dtype, copy=False)
            beyond = (rounded < low) | (rounded > high)
            if self.bounds_error and (beyond.any() or np.isnan(x).any()):
                raise _out_of_bounds(axis)
            outside = beyond if outside is None else outside | beyond
        if outside is not None:
            for x in coordinates:
                outside &= ~np.isnan(x)
        return outside


def _side_by_side(columns: Sequence[Column]) -> Values:
    channels = [column.to_numpy().data for column in columns]
    return channels[0][:, None] if len(channels) == 1 else np.stack(channels, axis=1)


def _out_of_bounds(axis: int) -> ValueError:
    return ValueError(f"One of the requested xi is out of bounds in dimension {axis}")


def _library_of(array: Any) -> Any:
    for module, kind in ("torch", "Tensor"), ("cupy", "ndarray"):
        if is_a(array, module, kind):
            return sys.modules[module]
    if not hasattr(array, "__array_namespace__"):
        raise TypeError(f"a {type(array).__name__} has no array library to give the answers in")
    return array.__array_namespace__()


def _coordinates_on_card(xp: Any, parts: tuple[Any, ...], dimensions: int) -> list[Any]:
    """An array of floats for each axis, all of one shape."""
    if len(parts) == 1:
        points = parts[0].reshape((-1, dimensions)) if parts[0].ndim <= 1 else parts[0]
        parts = tuple(points[..., i] for i in range(points.shape[-1]))
    if len(parts) != dimensions:
        raise ValueError(f"xi has dimension {len(parts)}, but the grid has {dimensions}")
    shape = np.broadcast_shapes(*(tuple(each.shape) for each in parts))
    floats = [x if x.dtype == xp.float32 else _as_type(xp, x, "float64") for x in parts]
    return [xp.broadcast_to(each, shape) for each in floats]


def _as_type(xp: Any, array: Any, name: str) -> Any:
    convert = array.to if is_a(array, "torch", "Tensor") else array.astype
    return convert(getattr(xp, name))


def _beyond_on_card(xp: Any, x: Any, nodes: Values) -> Any:
    """As `_outside` finds it, for one axis."""
    rounded = _as_type(xp, x, nodes.dtype.name)
    return (rounded < float(nodes.min())) | (rounded > float(nodes.max()))


def _filled(xp: Any, column: Any) -> Any:
    values, nulls = xp.from_dlpack(column), column.nulls
    return values if nulls is None else xp.where(xp.from_dlpack(nulls), math.nan, values)


def has_labels(points: object) -> bool:
    return is_labelled(points) or is_a(points, "pandas", "Series")


def _our_name(method: str, of_flags: bool) -> str:
    if method not in METHODS:
        raise ValueError(f"method {method!r} is not one of {', '.join(METHODS)}")
    if of_flags and method != "nearest":
        raise ValueError('the values are flags, which cannot be blended; use method="nearest"')
    return METHODS[method]


def _read_only(array: Values) -> Values:
    return np.broadcast_to(array, array.shape)


def real_numbers(given: Any, what: str) -> Values:
    """Float32 if they are, and otherwise float64; NaN where they are masked."""
    array = np.asanyarray(paired([given]).arrays[0])
    if array.dtype.kind not in "biufO":
        raise TypeError(f"{what} must hold real numbers, not {array.dtype}")
    floats = array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    return np.asarray(np.ma.filled(floats, np.nan))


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


def coordinates_of(xi: Any, dimensions: int) -> tuple[list[Values], tuple[int, ...]]:
    """A flat array for each axis, and the shape of the points."""
    if isinstance(xi, tuple) and len(xi) == 1:
        xi = xi[0]
    if isinstance(xi, tuple):
        shared_index(xi)
        arrays = list(np.broadcast_arrays(*(real_numbers(x, "xi") for x in paired(xi).arrays)))
    else:
        points = real_numbers(xi, "xi")
        if points.ndim <= 1 and points.size % dimensions == 0:
            points = points.reshape(-1, dimensions) if points.ndim else points.reshape(1)
        arrays = [np.asarray(x) for x in np.moveaxis(np.atleast_1d(points), -1, 0)]
    if len(arrays) != dimensions:
        raise ValueError(f"xi has dimension {len(arrays)}, but the grid has {dimensions}")
    return [np.ascontiguousarray(x).reshape(-1) for x in arrays], arrays[0].shape


def _orders_of(nu: Sequence[int] | None, dimensions: int) -> list[int]:
    orders = [0] * dimensions if nu is None else np.atleast_1d(nu).tolist()
    if len(orders) != dimensions or any(order < 0 or order % 1 for order in orders):
        raise ValueError(f"nu must be {dimensions} whole orders, none below 0, not {nu}")
    return [int(order) for order in orders]


def _gradient_axis(orders: list[int]) -> int | None:
    """The engine's gradients, which alone stay on a CUDA card, are first derivatives."""
    if sum(orders) > 1:
        raise ValueError(f"nu={orders} is beyond a first derivative, so xi must be on the host")
    return orders.index(1) if 1 in orders else None
