"""The shapes of the sweep: grids, rows, bags and groups that differ in one way at a time."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
from numpy.typing import DTypeLike
from peer_problems import Array, Problem, Source, key


@dataclass(frozen=True)
class Spline(Problem):
    """Its values are a product of one curve along each axis, and so is its spline."""

    curves: tuple[Array, ...] = ()

    def coefficients(self) -> Array:
        """Those of `ndimage`, whose spline ends in another way."""
        ndimage = importlib.import_module("scipy.ndimage")
        filtered = [ndimage.spline_filter1d(curve, 3, mode="mirror") for curve in self.curves]
        return np.asarray(reduce(np.multiply.outer, filtered), self.inputs[0].dtype)

    def mirrored(self) -> Problem:
        ndimage = importlib.import_module("scipy.ndimage")

        def along(curve: Array, x: Array) -> Array:
            return np.asarray(ndimage.map_coordinates(curve, [x * (len(curve) - 1)], mode="mirror"))

        return replace(self, expected=partial(product_at, along, self.curves, self.inputs[1]))


def product_at(
    along: Callable[[Array, Array], Array], curves: tuple[Array, ...], points: Array, at: Array
) -> Array:
    factors = [along(c, x[at].astype(np.float64)) for c, x in zip(curves, points, strict=True)]
    return np.asarray(np.prod(factors, axis=0))


def straight(curve: Array, x: Array) -> Array:
    return np.asarray(np.interp(x, np.linspace(0, 1, len(curve)), curve))


def smooth(curve: Array, x: Array) -> Array:
    fit = importlib.import_module("scipy.interpolate").CubicSpline
    return np.asarray(fit(np.linspace(0, 1, len(curve)), curve)(x))


def grid(
    side: int,
    rank: int,
    source: Source,
    *,
    cubic: bool = False,
    real: DTypeLike = np.float32,
    channels: int = 1,
    most_points: int = 2**24,
) -> Problem:
    side = max(4, round(source.rows(side**rank) ** (1 / rank)))
    curves = tuple(source.random.uniform(0.5, 1, side) for _ in range(rank))
    scales = np.linspace(1, 2, channels)
    cube = reduce(np.multiply.outer, (*curves, scales)).astype(real)
    points = source.floats(rank, min(source.queries, most_points)).astype(real)

    def expected(at: Array) -> Array:
        return np.outer(product_at(smooth if cubic else straight, curves, points, at), scales)

    # A float32 coordinate is that far from its place, in cells.
    tolerance = float(np.finfo(cube.dtype).eps) * (4 * rank * side + 100)
    common = ((cube, points), expected, side**rank, points.shape[1], tolerance)
    return Spline("cubic", *common, curves=curves) if cubic else Problem("linear", *common)


def rows(count: int, width: int, source: Source, *, real: DTypeLike = np.float32) -> Problem:
    table = source.floats(source.rows(count), width).astype(real)
    ids = source.ids(len(table), min(source.queries, 2**25, 2**30 // table[0].nbytes))
    return Problem("gather", (table, ids), lambda at: table[ids[at]], len(table), ids.size)


def bags(count: int, width: int, length: int, source: Source) -> Problem:
    table = source.floats(source.rows(count), width)
    ids = source.ids(len(table), min(source.queries, 2**24, 2**30 // width) // length, length)

    def expected(at: Array) -> Array:
        return np.asarray(sum(table[column].astype(np.float64) for column in ids[at].T))

    return Problem("bag", (table, ids), expected, len(table), ids.size, 1e-5, True, len(ids))


def groups(count: int, source: Source, *, sparse: bool = False, skewed: bool = False) -> Problem:
    """A join by row number gives each value its group, and every group has a value."""
    lookups = min(source.queries, 2**25)
    size = min(source.rows(max(count, 1_250_000)), lookups)
    count = min(count, size)
    group_of_row = (source.random.permutation(size) % count).astype(np.int32)
    ids, values = source.ids(size, lookups), source.floats(lookups)
    if skewed:  # As often as 1 / rank.
        ids = (size ** source.floats(lookups) - 1).clip(0, size - 1).astype(np.int32)
    ids[:size] = source.random.permutation(size)
    sums = np.bincount(group_of_row[ids], values, count)
    keys = group_of_row * np.int64(2**38 + 1) if sparse else group_of_row
    kind = "sparse groups" if sparse else "groups"
    # The peers add float32s in any order.
    return Problem(kind, (keys, ids, values), sums.__getitem__, size, lookups, 1e-2, True, count)


SHAPES: dict[str, Callable[[Source], Problem]] = {
    "linear 256": partial(grid, 256, 1),
    "linear 64^2": partial(grid, 64, 2),
    "linear 2236^2": partial(grid, 2236, 2),
    "linear 33^3": partial(grid, 33, 3),
    "linear 68^3": partial(grid, 68, 3),
    "linear 171^3": partial(grid, 171, 3),
    "linear 500^3": partial(grid, 500, 3),
    "linear 47^4": partial(grid, 47, 4),
    "linear 22^5": partial(grid, 22, 5),
    "linear 13^6": partial(grid, 13, 6, most_points=2**22),
    "linear 33^3, 3 channels": partial(grid, 33, 3, channels=3),
    "linear 85^3, 8 channels": partial(grid, 85, 3, channels=8),
    "linear 1581^2, float64": partial(grid, 1581, 2, real=np.float64),
    "linear 135^3, float64": partial(grid, 135, 3, real=np.float64),
    "linear 40^4, float64": partial(grid, 40, 4, real=np.float64),
    "linear 171^3, 4,096 points": partial(grid, 171, 3, most_points=4096),
    "cubic 2236^2": partial(grid, 2236, 2, cubic=True),
    "cubic 33^3": partial(grid, 33, 3, cubic=True, most_points=2**22),
    "cubic 171^3": partial(grid, 171, 3, cubic=True, most_points=2**22),
    "cubic 135^3, float64": partial(grid, 135, 3, cubic=True, real=np.float64, most_points=2**22),
    "cubic 45^4": partial(grid, 45, 4, cubic=True, most_points=2**22),
    "keys": key,
    "rows of 1 float": partial(rows, 5_000_000, 1),
    "rows of 16 floats": partial(rows, 312_500, 16),
    "rows of 128 float16": partial(rows, 80_000, 128, real=np.float16),
    "bags of 32 rows of 8 floats": partial(bags, 640_000, 8, 32),
    "bags of 32 rows of 64 floats": partial(bags, 80_000, 64, 32),
    "bags of 4 rows of 64 floats": partial(bags, 80_000, 64, 4),
    "bags of 200 rows of 300 floats": partial(bags, 17_000, 300, 200),
    "100 groups": partial(groups, 100),
    "1,000 groups": partial(groups, 1000),
    "40,000 groups": partial(groups, 40_000),
    "1,000,000 groups": partial(groups, 1_000_000),
    "10,000,000 groups": partial(groups, 10_000_000),
    "1,000,000 groups, skewed": partial(groups, 1_000_000, skewed=True),
    "40,000 groups, sparse": partial(groups, 40_000, sparse=True),
}
