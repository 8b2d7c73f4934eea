"""A spline's slopes at its nodes, in the arithmetic of PyTorch or JAX, which differentiates them.

`xp` is `torch` or `jax.numpy`. The nodes run along the first dimension of `x` and of `y`.
"""

from typing import Any


def with_slopes(xp: Any, method: str, axes: list[Any], values: Any) -> Any:
    """The values, with each node's slope after it along each axis."""
    for position, nodes in enumerate(axes):
        y = xp.moveaxis(values, position, 0)
        x = nodes.reshape((-1,) + (1,) * (y.ndim - 1))
        slopes = _slopes(xp, method, x, y)
        paired = xp.stack([y, slopes], 1).reshape((2 * y.shape[0], *y.shape[1:]))
        values = xp.moveaxis(paired, 0, position)
    return values


def _slopes(xp: Any, method: str, x: Any, y: Any) -> Any:
    if y.shape[0] == 1:
        return xp.zeros_like(y)
    widths = x[1:] - x[:-1]
    chords = (y[1:] - y[:-1]) / widths
    if y.shape[0] == 2:
        return xp.concatenate([chords, chords])
    return (_not_a_knot if method == "cubic" else _monotone)(xp, widths, chords)


def _not_a_knot(xp: Any, h: Any, m: Any) -> Any:
    def end(near: slice, far: slice) -> tuple[Any, Any, Any]:
        """The weights of the end's slope and of its neighbour's, and what they add up to."""
        if h.shape[0] == 2:  # Three nodes give a parabola.
            return h[far], h[far], 2 * h[far] * m[near]
        both = h[near] + h[far]
        total = (h[near] + 2 * both) * h[far] * m[near] + h[near] ** 2 * m[far]
        return h[far], both, total / both

    first, last = end(slice(0, 1), slice(1, 2)), end(slice(-1, None), slice(-2, -1))
    none = xp.zeros_like(h[:1])
    return _solved(
        xp,
        below=xp.concatenate([none, h[1:], last[1]]),
        diagonal=xp.concatenate([first[0], 2 * (h[:-1] + h[1:]), last[0]]),
        above=xp.concatenate([first[1], h[:-1], none]),
        right=xp.concatenate([first[2], 3 * (h[1:] * m[:-1] + h[:-1] * m[1:]), last[2]]),
    )


def _solved(xp: Any, below: Any, diagonal: Any, above: Any, right: Any) -> Any:
    """A tridiagonal system, by cyclic reduction: a few whole-array steps, not one for each node."""
    reach = 1
    while reach < right.shape[0]:
        # What rolls round from the other end meets a weight of 0.
        down, up = below / xp.roll(diagonal, reach, 0), above / xp.roll(diagonal, -reach, 0)
        diagonal = diagonal - down * xp.roll(above, reach, 0) - up * xp.roll(below, -reach, 0)
        right = right - down * xp.roll(right, reach, 0) - up * xp.roll(right, -reach, 0)
        below, above = -down * xp.roll(below, reach, 0), -up * xp.roll(above, -reach, 0)
        reach *= 2
    return right / diagonal


def _monotone(xp: Any, h: Any, m: Any) -> Any:
    """Fritsch and Butland's harmonic mean inside, and a limited parabola at each end."""

    def end(near: slice, far: slice) -> Any:
        slope = ((2 * h[near] + h[far]) * m[near] - h[near] * m[far]) / (h[near] + h[far])
        overshoots = (xp.sign(m[near]) != xp.sign(m[far])) & (abs(slope) > 3 * abs(m[near]))
        limited = xp.where(overshoots, 3 * m[near], slope)
        return xp.where(xp.sign(slope) != xp.sign(m[near]), 0, limited)

    keeps_on = xp.sign(m[:-1]) * xp.sign(m[1:]) > 0
    # A division by 0 would spoil the gradient even where its result is not chosen.
    before, after = xp.where(keeps_on, m[:-1], 1), xp.where(keeps_on, m[1:], 1)
    early, late = 2 * h[1:] + h[:-1], h[1:] + 2 * h[:-1]
    inside = xp.where(keeps_on, (early + late) / (early / before + late / after), 0)
    first, last = end(slice(0, 1), slice(1, 2)), end(slice(-1, None), slice(-2, -1))
    return xp.concatenate([first, inside, last])
