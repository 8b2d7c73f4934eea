"""The operators `torch.ops.texeldb`: the three passes of interpolation, and `lookup`."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ._learn import Dense, Pass, raised, shape_of
from ._requests import Request

requests: dict[str, Request] = {}

_GRID = "Tensor points, Tensor[] axes, str method, str edges, int[] orders"


def _empty(of: Pass, axes: Sequence[Tensor], points: Tensor, channels: int) -> Tensor:
    counts = [axis.shape[0] for axis in axes]
    return points.new_empty(shape_of(of.kind, of.method, counts, points.shape[0], channels))


def _run(of: Pass, axes: Sequence[Tensor], points: Tensor, **others: Tensor) -> Tensor:
    for each in (*axes, *others.values()):
        if (each.dtype, each.device) != (points.dtype, points.device):
            raise TypeError("the tensors must have one type, and be on one device")
    if points.dtype not in (torch.float32, torch.float64):
        raise TypeError(f"the tensors must be float32 or float64, not {points.dtype}")
    out = _empty(of, axes, points, next(iter(others.values())).shape[-1])
    nodes = [axis.contiguous() for axis in axes]
    arrays = {name: x.contiguous() for name, x in (others | {"points": points, "out": out}).items()}
    card = points.device.index if points.is_cuda else None
    of.run(
        points.dtype == torch.float64,
        card,
        0 if card is None else torch.cuda.current_stream(card).cuda_stream,
        [Dense(x.data_ptr(), tuple(x.shape)) for x in nodes],
        {name: Dense(x.data_ptr(), tuple(x.shape)) for name, x in arrays.items()},
    )
    return out


def _define(kind: str, tensors: tuple[str, ...], flags: str = "") -> Any:
    """An operator that takes these tensors, then `_GRID`, and then the flags."""

    def parts(arguments: Sequence[Any]) -> tuple[Pass, list[Tensor], Tensor]:
        points, axes, method, edges, orders, *rest = arguments[len(tensors) :]
        return Pass(kind, method, edges, tuple(orders), *rest), axes, points

    def run(*arguments: Any) -> Tensor:
        return _run(*parts(arguments), **dict(zip(tensors, arguments, strict=False)))

    schema = f"({''.join(f'Tensor {name}, ' for name in tensors)}{_GRID}{flags}) -> Tensor"
    operator = torch.library.custom_op(
        f"texeldb::{kind}", run, mutates_args=(), device_types=("cpu", "cuda"), schema=schema
    )
    operator.register_fake(lambda *arguments: _empty(*parts(arguments), arguments[0].shape[-1]))
    return operator


pull = _define("pull", ("values",), ", bool fills_with_nan")
push = _define("push", ("given",))
slope = _define("slope", ("given", "values"))


def _remember(ctx: Any, inputs: Sequence[Any], output: Tensor) -> None:
    at = next(i for i, each in enumerate(inputs) if not isinstance(each, Tensor))
    ctx.count, ctx.grid = at, tuple(inputs[at + 1 : at + 4])
    ctx.others = ([None] * len(inputs[at]), *[None] * len(inputs[at + 1 :]))
    ctx.fills_with_nan = inputs[-1] is True
    ctx.save_for_backward(*inputs[:at], *inputs[at], *[output] * ctx.fills_with_nan)


def _recall(ctx: Any) -> tuple[list[Tensor], tuple[Any, ...]]:
    """The leading tensors, and then the arguments from `axes` to `orders`."""
    saved = list(ctx.saved_tensors)
    return saved[: ctx.count], (saved[ctx.count : len(saved) - ctx.fills_with_nan], *ctx.grid)


def _pull_backward(ctx: Any, given: Tensor) -> tuple[Any, ...]:
    (values, points), grid = _recall(ctx)
    if ctx.fills_with_nan:
        given = torch.where(ctx.saved_tensors[-1].isnan(), 0, given)
    return (
        push(given, points, *grid) if ctx.needs_input_grad[0] else None,
        slope(given, values, points, *grid) if ctx.needs_input_grad[1] else None,
        *ctx.others,
    )


def _push_backward(ctx: Any, values: Tensor) -> tuple[Any, ...]:
    (given, points), grid = _recall(ctx)
    return (
        pull(values, points, *grid, False) if ctx.needs_input_grad[0] else None,
        slope(given, values, points, *grid) if ctx.needs_input_grad[1] else None,
        *ctx.others,
    )


def _slope_backward(ctx: Any, rates: Tensor) -> tuple[Any, ...]:
    (given, values, points), (*grid, orders) = _recall(ctx)
    terms = []
    for axis in range(len(orders)):
        rate, along = rates[:, axis, None], (points, *grid, raised(orders, axis))
        pulled = pull(values, *along, False).nan_to_num(0, torch.inf, -torch.inf)
        terms.append(
            (rate * pulled, push(rate * given, *along), slope(rate * given, values, *along))
        )
    return *(sum(parts) for parts in zip(*terms, strict=True)), *ctx.others


pull.register_autograd(_pull_backward, setup_context=_remember)
push.register_autograd(_push_backward, setup_context=_remember)
slope.register_autograd(_slope_backward, setup_context=_remember)


def _member(argument: Any, dimension: Any, number: int) -> Any:
    """What one member of a batch of `torch.vmap` has of an argument."""
    if isinstance(dimension, list):
        return [_member(*each, number) for each in zip(argument, dimension, strict=True)]
    return argument if dimension is None else argument.select(dimension, number)


def _in_turn(operator: Any, batch: Any, dimensions: Sequence[Any], *arguments: Any) -> list[Any]:
    members = (_member(arguments, list(dimensions), i) for i in range(batch.batch_size))
    return [operator(*each) for each in members]


def _pull_batch(batch: Any, dimensions: Sequence[Any], *arguments: Any) -> tuple[Tensor, int]:
    values, points, *grid = arguments
    if dimensions[0] is not None or any(each is not None for each in dimensions[2]):
        return torch.stack(_in_turn(pull, batch, dimensions, *arguments)), 0
    points = points.movedim(dimensions[1], 0)  # A batch of points is just more points.
    return pull(values, points.flatten(0, 1), *grid).unflatten(0, points.shape[:2]), 0


pull.register_vmap(_pull_batch)
push.register_vmap(lambda *arguments: (torch.stack(_in_turn(push, *arguments)), 0))
slope.register_vmap(lambda *arguments: (torch.stack(_in_turn(slope, *arguments)), 0))


def _empty_answers(arrays: list[Tensor], handle: str, ragged: bool) -> list[Tensor]:
    request = requests[handle]
    outputs = request.outputs([str(x.dtype).removeprefix("torch.") for x in arrays], ragged)
    rows = request.rows([tuple(x.shape) for x in arrays], ragged)
    return [
        arrays[0].new_empty((*rows, *each.row_shape), dtype=getattr(torch, each.dtype.name))
        for each in outputs
    ]


def _lookup(arrays: list[Tensor], handle: str, ragged: bool) -> list[Tensor]:
    outputs = _empty_answers(arrays, handle, ragged)
    requests[handle].fill(arrays, ragged, outputs)
    return outputs


# A graph that torch.compile captured unasked would go on reading the old tables after an update.
lookup = torch.library.custom_op(
    "texeldb::lookup",
    _lookup,
    mutates_args=(),
    device_types=("cpu", "cuda"),
    tags=(torch.Tag.cudagraph_unsafe,),
)
lookup.register_fake(_empty_answers)


def _lookup_batch(
    batch: Any, dimensions: Sequence[Any], arrays: list[Tensor], handle: str, ragged: bool
) -> tuple[list[Tensor], list[int]]:
    if ragged:
        members = _in_turn(lookup, batch, dimensions, arrays, handle, ragged)
        outputs = [torch.stack(each) for each in zip(*members, strict=True)]
    else:
        whole = [
            each.expand(batch.batch_size, *each.shape) if at is None else each.movedim(at, 0)
            for each, at in zip(arrays, dimensions[0], strict=True)
        ]
        outputs = lookup(whole, handle, ragged)
    return outputs, [0] * len(outputs)


lookup.register_vmap(_lookup_batch)
