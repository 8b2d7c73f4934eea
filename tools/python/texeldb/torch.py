"""TexelDB's lookups as PyTorch operators, on the CPU and on CUDA.

y = texeldb.torch.interpolate(axes, values, points)
"""

from __future__ import annotations

import uuid
import weakref
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from . import _learn, _torch_ops
from ._learn import Edges, Method
from ._lookup import OpenTable, Reduction
from ._options import Names
from ._requests import Answers, Request, answers_of

__all__ = ["Answers", "Bag", "Grid", "Lookup", "interpolate"]


def interpolate(
    axes: Sequence[Any],
    values: Tensor,
    points: Tensor,
    method: Method = "linear",
    edge: Edges = "clamp",
) -> Tensor:
    """Interpolates in a grid. Gradients flow to `values` and to `points`.

    A point without an answer gives NaN, and a gradient of 0.

    Args:
        axes: the nodes along each of 1 to 6 axes, evenly spaced or not.
        values: in the grid's shape, and perhaps with a last dimension of channels.
        points: of shape (..., len(axes)).
        edge: "clamp", "extrapolate", "null" or "wrap:PERIOD"; or one of those for each axis.
    """
    for name, given in ("values", values), ("points", points):
        if not isinstance(given, Tensor) or given.is_complex():
            raise TypeError(f"{name} must be a tensor of real numbers, not {_kind_of(given)}")
    if values.device != points.device:
        raise ValueError(f"values are on {values.device}, but points are on {points.device}")
    answer_type = torch.promote_types(values.dtype, points.dtype)
    answer_type = answer_type if answer_type.is_floating_point else torch.get_default_dtype()
    # Float32 would round integers such as times.
    is_wide = answer_type == torch.float64 or not points.is_floating_point()
    real = torch.float64 if is_wide else torch.float32
    nodes = [_nodes(each).to(values.device, real) for each in axes]
    problem = _learn.posed(torch, nodes, values.to(real), points.to(real), method, edge)
    orders = [0] * len(nodes)
    answers = _torch_ops.pull(
        problem.values, problem.points, problem.axes, method, problem.edges, orders, True
    )
    return answers.reshape(problem.shape).to(answer_type)


def _kind_of(given: object) -> str:
    return str(given.dtype) if isinstance(given, Tensor) else type(given).__name__


def _nodes(axis: Any) -> Tensor:
    if not isinstance(axis, Tensor):
        return torch.tensor(axis.copy() if hasattr(axis, "copy") else axis, dtype=torch.float64)
    if axis.requires_grad and torch.is_grad_enabled():
        raise ValueError("gradients do not flow to the axes; detach them")
    return axis


class Grid(torch.nn.Module):
    """`interpolate` in one grid. Its `values` are learned if they are a `Parameter`."""

    def __init__(
        self, axes: Sequence[Any], values: Tensor, method: Method = "linear", edge: Edges = "clamp"
    ) -> None:
        super().__init__()
        values = values if isinstance(values, Tensor) else torch.tensor(values)
        nodes = [_nodes(each).to(values.device) for each in axes]
        _learn.check_grid([tuple(each.shape) for each in nodes], tuple(values.shape), method)
        self.method, self.edge = method, _learn.edges_of(edge, len(nodes), method)
        for position, each in enumerate(nodes):
            # As integers, so that `half()` moves them without rounding them.
            self.register_buffer(f"axis{position}", each.double().contiguous().view(torch.int64))
        if isinstance(values, torch.nn.Parameter):
            self.values = values
        else:
            self.register_buffer("values", values)

    @property
    def axes(self) -> list[Tensor]:
        return [getattr(self, f"axis{i}").view(torch.float64) for i in range(len(self.edge))]

    def forward(self, points: Tensor) -> Tensor:
        return interpolate(self.axes, self.values, points, self.method, self.edge)

    def extra_repr(self) -> str:
        return f"{tuple(self.values.shape)}, method={self.method!r}, edge={self.edge}"


class _Asking(torch.nn.Module):
    """An operator takes only tensors and plain values, so it knows its request by a handle."""

    def __init__(self, request: Request) -> None:
        super().__init__()
        self._request, self._names = request, request.names
        self._enrol()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._enrol()

    def extra_repr(self) -> str:
        return f"{self._request.table.name!r}, columns={self._names}"

    def _enrol(self) -> None:
        self._handle = uuid.uuid4().hex
        _torch_ops.requests[self._handle] = self._request
        weakref.finalize(self, _torch_ops.requests.pop, self._handle)

    def _ask(self, arrays: list[Tensor], ragged: bool) -> Answers:
        plain = [(x.float() if x.dtype == torch.bfloat16 else x).detach() for x in arrays]
        return answers_of(self._names, _torch_ops.lookup(plain, self._handle, ragged))


class Lookup(_Asking):
    """Looks up rows, keys or ranges in a table of an open database, or interpolates in its grid.

    Call it with a tensor for each of the table's parameters. It gives no gradients.
    """

    def __init__(
        self, table: OpenTable, columns: Names | None = None, by_row: bool = False
    ) -> None:
        super().__init__(Request(table, columns, by_row))

    def forward(self, *queries: Tensor) -> Answers:
        return self._ask(list(queries), False)


class Bag(_Asking):
    """Reduces bags of row numbers or keys, as `OpenTable.reduce` does. It gives no gradients.

    Each bag is a row of the ids, or the ids are flat and there is one more offset than bags.
    """

    def __init__(
        self,
        table: OpenTable,
        how: Reduction = "sum",
        columns: Names | None = None,
        by_row: bool = False,
    ) -> None:
        super().__init__(Request(table, columns, by_row, how))

    def forward(
        self, *ids: Tensor, offsets: Tensor | None = None, weights: Tensor | None = None
    ) -> Answers:
        if weights is not None and weights.requires_grad and torch.is_grad_enabled():
            raise ValueError("gradients do not flow to the weights; detach them")
        extras = [each for each in (offsets, weights) if each is not None]
        return self._ask([*ids, *extras], offsets is not None)
