"""NumPy's `interp` on a curve."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._database import Storage
from ._database import open as open_database
from ._table import table
from ._types import Values


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
    *,
    device: str | int | None = None,
    storage: Storage = "auto",
) -> Any:
    """`numpy.interp` on a card. `device` and `storage` are those of `texeldb.open`.

    Unlike NumPy, it refuses an `xp` that is out of order, and takes masked elements for NaN.
    """
    fp = np.asanyarray(fp)
    kind: Any = np.complex128 if np.iscomplexobj(fp) else np.float64
    casting = "safe" if period is None else "unsafe"  # As NumPy does.
    points, nodes = _converted(x, np.float64, casting), _converted(xp, np.float64, casting)
    values = _converted(fp, kind, casting)
    if nodes.ndim != 1 or values.ndim != 1:
        raise ValueError("xp and fp must be 1-D sequences")
    if len(nodes) != len(values):
        raise ValueError("fp and xp are not of the same length")
    if period is not None:
        if period == 0:
            raise ValueError("period must be a non-zero value")
        points, left, right = np.asarray(points % abs(period)), None, None
        nodes, values = _around(nodes, values, abs(period))
    if len(nodes) == 0 and points.size:
        raise ValueError("array of sample points is empty")
    if np.isnan(nodes).any() or (nodes[1:] < nodes[:-1]).any():
        raise ValueError("xp must be in ascending order, and hold no NaN")
    if points.size == 0:
        return np.empty(points.shape, kind)

    flat = points.reshape(-1)
    # A complex number is two channels.
    channels = np.ascontiguousarray(values).view(np.float64).reshape(len(values), -1)
    answers = _clamped(flat, nodes, channels, device, storage).view(kind)[:, 0]
    if kind is np.complex128 and len(nodes) > 1:
        answers[np.isnan(flat)] = np.nan  # NumPy leaves the imaginary part 0.
    number = complex if kind is np.complex128 else float
    if left is not None:
        answers[flat < nodes[0]] = number(left)  # type: ignore[arg-type]
    if right is not None:
        answers[flat > nodes[-1]] = number(right)  # type: ignore[arg-type]
    return answers.reshape(points.shape)[()]


def _converted(given: Any, kind: Any, casting: Any) -> Values:
    if not isinstance(given, np.ndarray | np.generic):
        return np.asarray(given, kind)
    return np.asarray(np.ma.filled(given.astype(kind, casting=casting, copy=False), np.nan))


def _around(nodes: Values, values: Values, period: float) -> tuple[Values, Values]:
    """One period in order, with a node of the next at each end."""
    nodes = nodes % period
    order = np.argsort(nodes)
    order = np.concatenate([order[-1:], order, order[:1]])
    nodes = nodes[order]
    nodes[:1] -= period
    nodes[-1:] += period
    return nodes, values[order]


def _clamped(
    x: Values, nodes: Values, channels: Values, device: str | int | None, storage: Storage
) -> Values:
    """A row of channels for each point, which beyond an end are that end's."""
    if len(nodes) == 1:  # NumPy gives its value even for NaN.
        return np.repeat(channels, len(x), axis=0)
    # Of a node given many times, the first ends the cell below and the last starts the one above.
    kept = np.isfinite(nodes)
    kept[1:-1] &= nodes[:-2] != nodes[2:]
    finite = nodes[kept]
    if len(finite) == 0 or finite[0] == finite[-1]:
        return _without_slopes(x, nodes, channels)
    curve = table(channels[kept], name="curve", axes={"x": finite}, edge="clamp", precision="f64")
    with open_database(curve, device=device, storage=storage) as database:
        columns = database.table().lookup(x).columns
    answers = np.stack([column.to_numpy().data for column in columns], axis=1)
    if np.isinf(nodes[[0, -1]]).any():
        outer = (x < finite[0]) | (x > finite[-1])
        answers[outer] = _without_slopes(x[outer], nodes, channels)
    return answers


def _without_slopes(x: Values, nodes: Values, channels: Values) -> Values:
    """For points on a node, beyond the ends, or in an infinite cell, which no table can have.

    Such a cell is level with its finite end.
    """
    above = np.searchsorted(nodes, x, side="right")
    low, high = np.maximum(above - 1, 0), np.minimum(above, len(nodes) - 1)
    first, last = channels[low], channels[high]
    level = np.where(np.isfinite(nodes[high, None]), last, np.nan)
    level = np.where(np.isfinite(nodes[low, None]), first, level)
    level[~(np.isfinite(first) & np.isfinite(last))] = np.nan
    answers = np.where((x == nodes[low])[:, None] | (first == last), first, level)
    answers[np.isnan(x)] = np.nan
    return answers
