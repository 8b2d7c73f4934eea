"""The shapes and distributions of texeldb-bench in NumPy, each with its float64 or exact answer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BAG_LENGTH = 64


@dataclass(frozen=True)
class Problem:
    kind: str  # Workloads of one kind are solved by the same code.
    inputs: tuple[Array, ...]
    expected: Callable[[Array], Array]  # The answers at some positions of the output.
    rows: int
    lookups: int
    tolerance: float = 0.0
    relative: bool = False  # Whether the tolerance is a fraction of the answer.
    answer_count: int | None = None  # Unless there is one for each lookup.

    @property
    def answers(self) -> int:
        return self.answer_count or self.lookups


class Source:
    """Random tables and queries, of the sizes that a scale asks for."""

    def __init__(self, scale: float) -> None:
        self.random = np.random.default_rng(1)
        self.queries = max(1000, int(2**26 * scale))
        self._table_scale = min(1.0, scale * 1e4)

    def rows(self, full: int) -> int:
        return max(100, int(full * self._table_scale))

    def floats(self, *shape: int) -> Array:
        return self.random.random(shape, dtype=np.float32)

    def ids(self, rows: int, *shape: int) -> Array:
        return self.random.integers(rows, size=shape, dtype=np.int32)

    def search(self, rows: int, quantile: Callable[[Array], Array]) -> tuple[Array, Array]:
        """Distinct sorted breakpoints, and queries of the same distribution within their span."""
        points = quantile(np.sort(self.random.random(rows))).astype(np.float32)
        # Positive floats ascend with their bits: move each past the one before it.
        steps = np.arange(rows, dtype=np.int32)
        points = (np.maximum.accumulate(points.view(np.int32) - steps) + steps).view(np.float32)
        queries = quantile(self.random.random(self.queries)).astype(np.float32)
        return points, queries.clip(points[0], points[-1], out=queries)


def uniform(u: Array) -> Array:
    return u


def skewed(u: Array) -> Array:
    """Heavy-tailed and clustered, as in workloads/search.cpp."""
    frequency = 2 * np.pi * 64
    clustered = np.minimum(u + 0.75 * np.sin(frequency * u) / frequency, 1 - 1e-12)
    return np.asarray(np.sqrt(clustered / (1 - clustered)))


def gather(source: Source) -> Problem:
    table = source.floats(source.rows(1_250_000), 4)
    ids = source.ids(len(table), source.queries)
    return Problem("gather", (table, ids), lambda at: table[ids[at]], len(table), ids.size)


def bag(source: Source) -> Problem:
    table = source.floats(source.rows(1_250_000), 4)
    ids = source.ids(len(table), source.queries // BAG_LENGTH, BAG_LENGTH)

    def expected(at: Array) -> Array:
        return np.asarray(table[ids[at]].sum(axis=1, dtype=np.float64))

    return Problem(
        "bag", (table, ids), expected, len(table), ids.size, 1.25e-4, answer_count=len(ids)
    )


def key(source: Source) -> Problem:
    keys = np.unique(source.random.integers(-(2**63), 2**63, size=source.rows(1_250_000)))
    values = source.random.integers(-(2**63), 2**63, size=len(keys))
    rows = source.ids(len(keys), source.queries)
    inputs = (keys, values, keys[rows])
    return Problem("key", inputs, lambda at: values[rows[at]], len(keys), rows.size)


def position(source: Source, quantile: Callable[[Array], Array]) -> Problem:
    points, x = source.search(source.rows(5_000_000), quantile)

    def expected(at: Array) -> Array:
        """One more than the row, which spares the peers a subtraction."""
        return np.searchsorted(points, x[at], side="right")

    return Problem("range", (points, x), expected, len(points), x.size)


def curve(source: Source) -> Problem:
    points, x = source.search(source.rows(2_500_000), uniform)
    values = source.floats(len(points))

    def expected(at: Array) -> Array:
        return np.asarray(np.interp(x[at], points, values))

    return Problem("curve", (points, values, x), expected, len(points), x.size, tolerance=1e-6)


def trilinear(source: Source, full_side: int, channels: int) -> Problem:
    side = round(source.rows(full_side**3) ** (1 / 3))
    cube = source.floats(side, side, side, channels)
    points = source.floats(3, source.queries)

    def expected(at: Array) -> Array:
        place = points[:, at].astype(np.float64) * (side - 1)
        cell = np.minimum(place.astype(np.int64), side - 2)
        total = np.zeros((len(at), channels))
        for offset in product((0, 1), repeat=3):
            node = cell + np.array(offset)[:, None]
            total += (1 - np.abs(place - node)).prod(axis=0)[:, None] * cube[tuple(node)]
        return total

    return Problem("linear", (cube, points), expected, side**3, source.queries, tolerance=5e-5)


LOOKUPS: dict[str, Callable[[Source], Problem]] = {
    "gather": gather,
    "bag": bag,
    "key": key,
    "range": partial(position, quantile=uniform),
    "range-skewed": partial(position, quantile=skewed),
    "curve": curve,
    "trilinear": partial(trilinear, full_side=171, channels=1),
    "trilinear4": partial(trilinear, full_side=108, channels=4),
}
