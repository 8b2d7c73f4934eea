"""SciPy's `interpn`: the interpolator, held to SciPy's types, refusals and NaNs."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._cuda import card_of, is_foreign
from ._database import Storage
from ._derivatives import cells_of
from ._interpolate import METHODS, RegularGridInterpolator, coordinates_of, has_labels, real_numbers
from ._placement import adopted
from ._types import Values

# These answer in the type of the values, and the others in 64 bits.
_TYPE_KEEPING = ("nearest", "pchip", "slinear_legacy", "cubic_legacy", "quintic_legacy")


def interpn(
    points: Sequence[ArrayLike],
    values: ArrayLike,
    xi: Any,
    method: str = "linear",
    bounds_error: bool = True,
    fill_value: complex | None = np.nan,
    *,
    device: str | int | None = None,
    storage: Storage = "auto",
) -> Any:
    """`scipy.interpolate.interpn` on a card. `device` and `storage` are those of `texeldb.open`.

    The methods are those of `RegularGridInterpolator`, and "splinef2d". Each call makes a table,
    so to ask the same grid again, keep a `RegularGridInterpolator`.
    """
    interpolator = RegularGridInterpolator(
        [_in_float64(nodes) for nodes in points],
        values,
        "cubic" if method == "splinef2d" else method,
        bounds_error,
        fill_value,
        precision="f64",
        device=device,
        storage=storage,
    )
    grid, held = interpolator.grid, interpolator.values
    if method not in ("linear", "nearest"):
        _check_spline(method, grid, held)
    if method == "splinef2d":
        _check_splinef2d(grid, held, extrapolates=not bounds_error and fill_value is None)
    parts = xi if isinstance(xi, tuple) else (xi,)
    if any(is_foreign(each) and card_of(each) is not None for each in parts):
        return interpolator(xi)

    parts = tuple(_in_float64(adopted(each, None)) for each in parts)
    answers = interpolator(parts)
    if answers.ndim == held.ndim - len(grid):  # A tuple of scalars is a list of one point.
        answers = answers[None]
    if method == "linear":
        answers = _with_scipys_nans(interpolator, coordinates_of(parts, len(grid))[0], answers)
    return answers.astype(held.dtype, copy=False) if method in _TYPE_KEEPING else answers


def _in_float64(given: Any) -> Any:
    """SciPy compares float32 coordinates as they are, where the engine would round their nodes."""
    array: Any = given if has_labels(given) else real_numbers(given, "the coordinates")
    return array.astype(np.float64) if array.dtype == np.float32 else array


def _check_spline(method: str, grid: Sequence[Values], values: Values) -> None:
    least = {"linear": 2, "quintic": 6}.get(METHODS.get(method, method), 4)
    for axis, nodes in enumerate(grid):
        if len(nodes) < least:
            raise ValueError(
                f"there are {len(nodes)} points in dimension {axis}, but method {method} requires "
                f"at least {least}"
            )
    if not np.isfinite(values).all():
        raise ValueError(f"method {method} requires finite values")
    if values.dtype.kind == "c" and method in ("pchip", "splinef2d"):
        raise ValueError(f"method {method} only works with real values")


def _check_splinef2d(grid: Sequence[Values], values: Values, *, extrapolates: bool) -> None:
    if len(grid) != 2 or values.ndim != 2:
        raise ValueError("method splinef2d can only be used for scalar, 2-dimensional data")
    if extrapolates:
        raise ValueError("method splinef2d does not support extrapolation")


def _with_scipys_nans(
    interpolator: RegularGridInterpolator, coordinates: Sequence[Values], answers: Values
) -> Values:
    """SciPy multiplies every corner by its weight, even where one is 0 and the other infinite.

    The engine passes over a corner without weight, and has no answer at infinity. The points where
    that can matter are worked out again here.
    """
    grid, values = interpolator.grid, interpolator.values
    extrapolates = not interpolator.bounds_error and interpolator.fill_value is None
    has_holes = not np.isfinite(values).all()
    if not (has_holes or extrapolates):
        return answers
    again = np.zeros(len(coordinates[0]), np.bool_)
    answered = np.ones_like(again)
    for x, nodes in zip(coordinates, grid, strict=True):
        again |= np.isinf(x) | (has_holes and np.isin(x, nodes))
        answered &= ~np.isnan(x) if extrapolates else (nodes.min() <= x) & (x <= nodes.max())
    again &= answered
    rows = answers.reshape(len(again), *values.shape[len(grid) :])
    with np.errstate(invalid="ignore"):
        rows[again] = _weighted_sum(grid, values, [x[again] for x in coordinates])
    return rows.reshape(answers.shape)


def _weighted_sum(grid: Sequence[Values], values: Values, coordinates: Sequence[Values]) -> Any:
    total: Any = 0
    for corner in itertools.product(*map(_sides, grid, coordinates)):
        indices, weights = zip(*corner, strict=True)
        total = total + (values[indices].T * np.prod(weights, axis=0)).T
    return total


def _sides(nodes: Values, x: Values) -> list[tuple[Values, Values]]:
    """For each end of the points' cells, its index and its weight."""
    if len(nodes) == 1:
        return [(np.zeros(len(x), np.intp), np.ones(len(x)))]
    rising = np.argsort(nodes)
    cells = cells_of(nodes[rising], x)
    low, high = rising[cells], rising[cells + 1]
    across = (x - nodes[low]) / (nodes[high] - nodes[low])
    return [(low, 1 - across), (high, across)]
