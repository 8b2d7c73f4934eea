"""What `texeldb.torch` and `texeldb.jax` share of interpolation. `xp` is `torch` or `jax.numpy`."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _core
from ._lanes import load_pips_nvrtc
from ._slopes import with_slopes

Method: TypeAlias = Literal["nearest", "linear", "cubic", "pchip", "tetrahedral"]
Edges: TypeAlias = str | Sequence[str]
Shape: TypeAlias = tuple[int, ...]

_METHODS = ("nearest", "linear", "cubic", "pchip", "tetrahedral")
_HAS_SLOPES = ("cubic", "pchip")
_ONLY_RANKS = {"pchip": 1, "tetrahedral": 3}
_MOST_AXES = 6


class Problem(NamedTuple):
    """A call in the form that the passes take."""

    axes: list[Any]
    values: Any
    """With a last dimension of channels, and with any slopes."""
    points: Any
    """A row for each."""
    edges: str
    """One for each axis, with commas between. None wraps."""
    shape: Shape
    """Of the answer."""


def posed(xp: Any, axes: list[Any], values: Any, points: Any, method: str, edge: Edges) -> Problem:
    """The arrays have one type, and are on one device."""
    check_grid([tuple(nodes.shape) for nodes in axes], tuple(values.shape), method)
    rank = len(axes)
    if points.ndim == 0 or points.shape[-1] != rank:
        raise ValueError(f"points must have shape (..., {rank}), not {tuple(points.shape)}")
    shape = (*points.shape[:-1], *values.shape[rank:])
    values = values if values.ndim > rank else values[..., None]
    points = points.reshape((-1, rank))
    axes, edges = list(axes), edges_of(edge, rank, method)
    for position, each in enumerate(edges):
        if each.startswith("wrap:"):
            period = float(each[len("wrap:") :])
            axes[position], values, points = _unwrapped(
                xp, axes[position], values, points, position, period
            )
    if method in _HAS_SLOPES:
        values = with_slopes(xp, method, axes, values)
    plain = ["clamp" if each.startswith("wrap:") else each for each in edges]
    return Problem(axes, values, points, ",".join(plain), shape)


def check_grid(axes: Sequence[Shape], values: Shape, method: str) -> None:
    if method not in _METHODS:
        raise ValueError(f"method {method!r} is not one of {', '.join(_METHODS)}")
    if not 1 <= len(axes) <= _MOST_AXES:
        raise ValueError(f"a grid has 1 to {_MOST_AXES} axes, not {len(axes)}")
    if _ONLY_RANKS.get(method, len(axes)) != len(axes):
        raise ValueError(f"method {method!r} takes {_ONLY_RANKS[method]} axes, not {len(axes)}")
    for position, shape in enumerate(axes):
        if len(shape) != 1 or not 0 < shape[0] < 2**31:
            raise ValueError(f"axis {position} must be a flat array of nodes, not of shape {shape}")
    nodes = tuple(shape[0] for shape in axes)
    if values[: len(nodes)] != nodes or len(values) > len(nodes) + 1 or values[-1] == 0:
        raise ValueError(
            f"values must have the grid's shape {nodes}, and perhaps a last dimension of "
            f"channels, not {values}"
        )


def edges_of(edge: Edges, rank: int, method: str) -> list[str]:
    edges = [edge] * rank if isinstance(edge, str) else list(edge)
    if len(edges) != rank:
        raise ValueError(f"give one edge, or one for each of the {rank} axes, not {len(edges)}")
    for each in edges:
        if each in ("null", "clamp", "extrapolate"):
            continue
        if not (str(each).startswith("wrap:") and 0 < float(each[len("wrap:") :]) < math.inf):
            raise ValueError(f"edge {each!r} is not one of null, clamp, extrapolate, wrap:PERIOD")
        if method in _HAS_SLOPES:
            raise ValueError(f"method {method!r} can wrap only in a packed table")
    return edges


def _unwrapped(
    xp: Any, nodes: Any, values: Any, points: Any, position: int, period: float
) -> tuple[Any, Any, Any]:
    """Repeats the first node a period on, and brings the points between the two."""
    first, last = nodes[:1], nodes[-1:]
    way = xp.where(last < first, -1, 1)
    # An axis that already ends there still needs its nodes apart.
    seam = way * xp.maximum(way * first + period, xp.nextafter(way * last, way * last + period))
    own = points[:, position : position + 1]
    inside = (way * (own - first) >= 0) & (way * (own - first) < period)
    own = xp.where(inside, own, first + way * xp.remainder(way * (own - first), period))
    again = values[(slice(None),) * position + (slice(0, 1),)]
    return (
        xp.concatenate([nodes, seam]),
        xp.concatenate([values, again], position),
        xp.concatenate([points[:, :position], own, points[:, position + 1 :]], 1),
    )


def raised(orders: Sequence[int], axis: int) -> tuple[int, ...]:
    """The orders of one more derivative along an axis."""
    return tuple(order + (position == axis) for position, order in enumerate(orders))


def shape_of(kind: str, method: str, counts: Sequence[int], points: int, channels: int) -> Shape:
    """That of the result of a pass."""
    if kind == "push":
        return (*(count * (1 + (method in _HAS_SLOPES)) for count in counts), channels)
    return points, channels if kind == "pull" else len(counts)


class Dense(NamedTuple):
    """An array whose elements follow one another."""

    address: int
    shape: Shape


class Pass(NamedTuple):
    """One of "pull", "push" and "slope", which engine/learn/passes.hpp describes."""

    kind: str
    method: str
    edges: str
    orders: tuple[int, ...]
    fills_with_nan: bool = False

    def run(
        self,
        is_double: bool,
        card: int | None,
        stream: int,
        axes: Sequence[Dense],
        arrays: dict[str, Dense],
    ) -> None:
        """`arrays` has `points` and `out`, and `values` or `given` or both."""
        counts = [math.prod(axis.shape) for axis in axes]
        rows = arrays["points"].shape[0]
        channels = (arrays.get("values") or arrays["given"]).shape[-1]
        for name, like in (
            ("values", "push"),
            ("given", "pull"),
            ("points", "slope"),
            ("out", self.kind),
        ):
            wanted = shape_of(like, self.method, counts, rows, channels)
            if name in arrays and arrays[name].shape != wanted:
                raise ValueError(f"{name} must have shape {wanted}, not {arrays[name].shape}")
        values, points, given, out = (
            arrays[name].address if name in arrays else 0
            for name in ("values", "points", "given", "out")
        )
        nodes = [(axis.address, count) for axis, count in zip(axes, counts, strict=True)]
        passes = None if card is None else _passes_on(card)
        _stencil(self, is_double).run(
            _core.Pass[self.kind], passes, stream, nodes, values, points, given, out, rows, channels
        )


@cache
def _stencil(of: Pass, is_double: bool) -> _core.Stencil:
    return _core.Stencil(is_double, of.method, of.edges.split(","), of.orders, of.fills_with_nan)


@cache
def _passes_on(card: int) -> _core.CardPasses:
    load_pips_nvrtc()
    return _core.CardPasses(card)
