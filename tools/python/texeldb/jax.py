"""TexelDB's lookups as JAX functions, on the CPU and on CUDA.

y = texeldb.jax.interpolate(axes, values, points)
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from . import _jax_ops, _learn
from ._learn import Edges, Method
from ._lookup import OpenTable, Reduction
from ._options import Names
from ._requests import Answers, Request, answers_of

__all__ = ["Answers", "interpolate", "lookup", "reduce"]


def interpolate(
    axes: Sequence[Any],
    values: Any,
    points: Any,
    method: Method = "linear",
    edge: Edges = "clamp",
) -> jax.Array:
    """Interpolates in a grid. Gradients flow to `values` and to `points`.

    A point without an answer gives NaN, and a gradient of 0.

    Args:
        axes: the nodes along each of 1 to 6 axes, evenly spaced or not.
        values: in the grid's shape, and perhaps with a last dimension of channels.
        points: of shape (..., len(axes)).
        edge: "clamp", "extrapolate", "null" or "wrap:PERIOD"; or one of those for each axis.
    """
    nodes = [jnp.asarray(each) for each in axes]
    edges = edge if isinstance(edge, str) else tuple(edge)
    return _compiled(nodes, jnp.asarray(values), jnp.asarray(points), method, edges)


def _interpolate(axes: list[Any], values: Any, points: Any, method: str, edge: Edges) -> Any:
    answer_type = jnp.result_type(values, points, float)
    if not jnp.issubdtype(answer_type, jnp.floating):
        raise TypeError(f"values and points must hold real numbers, not {answer_type}")
    # Float32 would round integers such as times.
    is_wide = answer_type == np.float64 or not jnp.issubdtype(points.dtype, jnp.floating)
    real = jax.dtypes.canonicalize_dtype(np.float64 if is_wide else np.float32)
    nodes = [each.astype(real) for each in axes]
    problem = _learn.posed(jnp, nodes, values.astype(real), points.astype(real), method, edge)
    of = _learn.Pass("pull", method, problem.edges, (0,) * len(axes), True)
    answers = _jax_ops.primitive.bind(problem.values, problem.points, *problem.axes, of=of)
    return answers.reshape(problem.shape).astype(answer_type)


_compiled = jax.jit(_interpolate, static_argnums=(3, 4))


def lookup(
    table: OpenTable, *queries: Any, columns: Names | None = None, by_row: bool = False
) -> Answers:
    """Looks up rows, keys or ranges in a table of an open database, or interpolates in its grid.

    Give an array for each of the table's parameters. It gives no gradients.
    """
    return _ask(table, columns, by_row, None, queries, False)


def reduce(
    table: OpenTable,
    *ids: Any,
    how: Reduction = "sum",
    offsets: Any = None,
    weights: Any = None,
    columns: Names | None = None,
    by_row: bool = False,
) -> Answers:
    """Reduces bags of row numbers or keys, as `OpenTable.reduce` does. It gives no gradients.

    Each bag is a row of the ids, or the ids are flat and there is one more offset than bags.
    """
    extras = [each for each in (offsets, weights) if each is not None]
    return _ask(table, columns, by_row, how, [*ids, *extras], offsets is not None)


def _ask(
    table: OpenTable,
    columns: Names | None,
    by_row: bool,
    how: Reduction | None,
    given: Sequence[Any],
    ragged: bool,
) -> Answers:
    request = Request(table, columns, by_row, how)
    arrays = [_exactly(each) for each in given]
    outputs = request.outputs([each.dtype.name for each in arrays], ragged)
    for name, output in zip(request.names, outputs, strict=False):
        if jax.dtypes.canonicalize_dtype(output.dtype) != output.dtype:
            raise TypeError(f"column {name!r} holds {output.dtype}, which needs jax_enable_x64")
    rows = request.rows([each.shape for each in arrays], ragged)
    results = [jax.ShapeDtypeStruct((*rows, *each.row_shape), each.dtype) for each in outputs]
    call = buffer_callback(
        partial(_jax_ops.fill, request, ragged),
        results,
        vmap_method="sequential" if ragged else "broadcast_all",
    )
    return answers_of(request.names, call(*arrays))


def _exactly(given: Any) -> Any:
    """Without `jax_enable_x64`, JAX would cut a 64-bit key short, and so find another row."""
    array = jnp.asarray(given)
    wide = array if isinstance(given, jax.Array | list | tuple | float) else np.asarray(given)
    is_narrowed = wide.dtype != array.dtype
    if is_narrowed and not np.array_equal(wide, wide.astype(array.dtype), equal_nan=True):
        raise TypeError(f"the queries are {wide.dtype}, which needs jax_enable_x64")
    return array.astype(np.float32) if array.dtype == jnp.bfloat16 else array
