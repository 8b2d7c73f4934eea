"""Derivatives of an interpolant beyond the first, which is all that the engine gives.

Along an axis, the interpolant is a polynomial in each cell. That polynomial's coefficients are
themselves interpolants over the other axes, by the same method. So they make a grid of their own,
with a node for each cell, and a derivative is one lookup there and a polynomial's evaluation.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._slopes import with_slopes
from ._types import Values

_DEGREES = {"linear": 1, "cubic": 3, "pchip": 3, "quintic": 5}


class Derivative(NamedTuple):
    """That of some `orders`, one for each axis of a `grid`."""

    method: str
    grid: Sequence[Values]
    orders: Sequence[int]

    def coefficients(self, channels: Values) -> tuple[list[Values], Values]:
        """The axes and values of its own grid. Each derived axis adds a dimension for powers."""
        if self.method == "nearest":
            raise ValueError('the method "nearest" has no higher derivatives')
        if self.method != "linear" and not np.isfinite(channels).all():
            raise ValueError("a spline has higher derivatives only if all its values are finite")
        axes, values = list(self.grid), channels.astype(np.float64)
        for axis in self._derived_axes():
            rising = np.argsort(axes[axis])
            nodes = axes[axis][rising].astype(np.float64)
            with np.errstate(invalid="ignore"):
                terms = _polynomials(self.method, nodes, np.moveaxis(values, axis, 0)[rising])
                values = np.moveaxis(_derived(terms, self.orders[axis]), 0, axis)
            axes[axis] = np.arange(values.shape[axis], dtype=np.float64)
        return axes, values

    def locate(self, coordinates: Sequence[Values]) -> tuple[list[Values], list[Values]]:
        """The coordinates in its own grid, and for each derived axis the way into the cell."""
        places, offsets = list(coordinates), []
        for axis in self._derived_axes():
            nodes = np.sort(self.grid[axis]).astype(np.float64)
            cells = cells_of(nodes, coordinates[axis])
            offsets.append(coordinates[axis] - nodes[cells])
            places[axis] = cells.astype(np.float64)
        return places, offsets

    def evaluate(self, found: Values, offsets: Sequence[Values]) -> Values:
        """The derivative of each channel, from a row of coefficients for each point."""
        degree = _DEGREES[self.method]
        for axis, offset in reversed(list(zip(self._derived_axes(), offsets, strict=True))):
            powers = max(degree - self.orders[axis], 0) + 1
            terms = found.reshape(len(found), found.shape[1] // powers, powers)
            found = np.zeros(terms.shape[:2])
            with np.errstate(invalid="ignore"):  # An infinite coordinate has no answer.
                for power in reversed(range(powers)):
                    found = found * offset[:, None] + terms[..., power]
        return found

    def _derived_axes(self) -> list[int]:
        return [axis for axis, order in enumerate(self.orders) if order]


def cells_of(nodes: Values, x: Values) -> Values:
    """On ascending nodes. A node is in the cell above it, and the end cells reach outwards."""
    return np.asarray(np.searchsorted(nodes[1:-1], x, side="right"))


def _polynomials(method: str, nodes: Values, y: Values) -> list[Values]:
    """For each power of the distance from a cell's lower node, its coefficient in every cell."""
    if len(nodes) == 1:
        return [y, *[0 * y] * _DEGREES[method]]
    if method == "quintic":
        return _quintic_polynomials(nodes, y)
    widths = np.diff(nodes).reshape(-1, *[1] * (y.ndim - 1))
    chords = np.diff(y, axis=0) / widths
    if method == "linear":
        return [y[:-1], chords]
    slopes = with_slopes(np, method, [nodes], y)[1::2]
    low, high = slopes[:-1] - chords, slopes[1:] - chords
    return [y[:-1], slopes[:-1], -(2 * low + high) / widths, (low + high) / widths**2]


def _quintic_polynomials(nodes: Values, y: Values) -> list[Values]:
    """The derivative of a sum of B-splines is one of a degree less, with the differences."""
    degree = min(5, len(nodes) - 1)
    knots = np.concatenate([[nodes[0]] * (degree + 1), nodes[3:-3], [nodes[-1]] * (degree + 1)])
    weights = np.linalg.solve(_b_splines(knots, degree, nodes), y.reshape(len(y), -1))
    terms = []
    for power in range(degree + 1):
        at_nodes = _b_splines(knots, degree - power, nodes[:-1]) @ weights
        terms.append(at_nodes.reshape(-1, *y.shape[1:]) / math.factorial(power))
        if left := degree - power:
            knots = knots[1:-1]
            weights = left * np.diff(weights, axis=0) / (knots[left:] - knots[:-left])[:, None]
    return terms + [0 * terms[0]] * (5 - degree)


def _b_splines(knots: Values, degree: int, x: Values) -> Values:
    """A row for each x and a column for each B-spline, by Cox and de Boor's recurrence."""
    cells = np.minimum(np.searchsorted(knots, x, side="right"), len(knots) - degree - 1) - 1
    splines: Values = np.eye(len(knots) - 1)[cells]
    for step in range(1, degree + 1):
        spans = knots[step:] - knots[:-step]
        rising = (x[:, None] - knots[:-step]) / np.where(spans > 0, spans, np.inf)
        splines = (rising * splines)[:, :-1] + ((1 - rising) * splines)[:, 1:]
    return splines


def _derived(terms: Sequence[Values], order: int) -> Values:
    """The derivative's coefficients, along a new last dimension."""
    kept = [math.perm(power, order) * terms[power] for power in range(order, len(terms))]
    return np.stack(kept or [0 * terms[-1]], axis=-1)
