"""JAX's primitive for the passes of interpolation, and the calls that its programs make."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from ._cuda import card_of, of_interface
from ._lanes import Lane
from ._learn import Dense, Pass, raised, shape_of
from ._requests import Request

# It takes the array that it is linear in, the points, and then the axes. `of` pulls or pushes.
primitive = Primitive("texeldb_pass")


def _result(linear: Any, points: Any, *axes: Any, of: Pass) -> Any:
    counts = [axis.shape[0] for axis in axes]
    shape = shape_of(of.kind, of.method, counts, points.shape[0], linear.shape[-1])
    return jax.core.ShapedArray(shape, points.dtype)


def _views(context: Any, buffers: Sequence[Any]) -> list[Any]:
    """Of XLA's buffers, which a callback may use until it returns."""
    card = card_of(buffers[0])
    if card is None:
        return [np.asarray(each) for each in buffers]
    lane = Lane(card, context.stream)
    return [replace(of_interface(each, lane), is_ordered=True) for each in buffers]


def _run(of: Pass, context: Any, *buffers: Any) -> None:
    views = _views(context, buffers)
    lane = getattr(views[0], "lane", None)
    out, linear, points, *axes = (
        Dense(each.address if lane else each.ctypes.data, each.shape) for each in views
    )
    arrays = {"out": out, "points": points, "values" if of.kind == "pull" else "given": linear}
    card, stream = (lane.card, lane.stream) if lane else (None, 0)
    of.run(views[0].dtype == np.float64, card, stream, axes, arrays)


def fill(request: Request, ragged: bool, context: Any, outputs: Sequence[Any], *given: Any) -> None:
    views = _views(context, [*given, *outputs])
    request.fill(views[: len(given)], ragged, views[len(given) :])


def _call(*arrays: Any, of: Pass) -> Any:
    result = _result(*arrays, of=of)
    described = jax.ShapeDtypeStruct(result.shape, result.dtype)
    return buffer_callback(partial(_run, of), described, command_buffer_compatible=True)(*arrays)


def _jvp(arrays: Sequence[Any], tangents: Sequence[Any], of: Pass) -> tuple[Any, Any]:
    (linear, points, *axes), (of_linear, of_points, *of_axes) = arrays, tangents
    if not all(isinstance(each, ad.Zero) for each in of_axes):
        raise ValueError("gradients do not flow to the axes; use jax.lax.stop_gradient on them")
    result = primitive.bind(*arrays, of=of)
    plain = of._replace(fills_with_nan=False)
    terms = []
    if not isinstance(of_linear, ad.Zero):
        terms.append(primitive.bind(of_linear, points, *axes, of=plain))
    for axis in range(0 if isinstance(of_points, ad.Zero) else len(axes)):
        rate, along = of_points[:, axis, None], plain._replace(orders=raised(of.orders, axis))
        if of.kind == "push":
            terms.append(primitive.bind(rate * linear, points, *axes, of=along))
        else:
            slopes = primitive.bind(*arrays, of=along)
            # Without this, a missing value would spoil the gradient of the point's other channels.
            terms.append(rate * jnp.where(jnp.isnan(result) | jnp.isnan(slopes), 0, slopes))
    total = sum(terms[1:], terms[0])
    return result, jnp.where(jnp.isnan(result), 0, total) if of.fills_with_nan else total


def _transpose(cotangent: Any, _: Any, *grid: Any, of: Pass) -> list[Any]:
    other = of._replace(kind="push" if of.kind == "pull" else "pull")
    return [primitive.bind(ad.instantiate_zeros(cotangent), *grid, of=other), *[None] * len(grid)]


def _batched(arrays: Sequence[Any], dimensions: Sequence[int | None], of: Pass) -> tuple[Any, int]:
    mapped = {
        i: jnp.moveaxis(arrays[i], at, 0) for i, at in enumerate(dimensions) if at is not None
    }
    if of.kind == "pull" and list(mapped) == [1]:  # A batch of points is just more points.
        points = mapped[1]
        flat = primitive.bind(arrays[0], points.reshape(-1, points.shape[-1]), *arrays[2:], of=of)
        return flat.reshape(*points.shape[:2], flat.shape[-1]), 0

    def one(own: dict[int, Any]) -> Any:
        return primitive.bind(*(own.get(i, each) for i, each in enumerate(arrays)), of=of)

    return jax.lax.map(one, mapped), 0


primitive.def_impl(jax.jit(_call, static_argnames="of"))
primitive.def_abstract_eval(_result)
mlir.register_lowering(primitive, mlir.lower_fun(_call, multiple_results=False), cacheable=False)
ad.primitive_jvps[primitive] = _jvp
ad.primitive_transposes[primitive] = _transpose
batching.primitive_batchers[primitive] = _batched
