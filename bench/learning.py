#!/usr/bin/env python3
"""Times a step of learning a 3-D grid of 3 channels, beside PyTorch's `grid_sample`.

A step interpolates, takes the gradients, and changes the values. Prints the records of peers.py,
and exits with 1 if an answer or a gradient strays from `grid_sample`'s in float64.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import torch
from peers import ROUNDS, Record, timings
from torch import Tensor

import texeldb.torch

SIDES = (33, 171)
STEPS_PER_ROUND = 5
TOLERANCE = 1e-4  # Of the largest magnitude.


@dataclass
class Form:
    """Holds the values and the points as its function likes them best."""

    contender: str
    name: str
    function: Callable[[Tensor, Tensor], Tensor]
    values: Tensor
    points: Tensor
    given: Tensor
    rates: list[float] = field(default_factory=list)

    def gradients(self) -> list[Tensor]:
        """The answers, the gradient of the values, and that of the points if they have one."""
        answers = self.function(self.values, self.points)
        wanted = [each for each in (self.values, self.points) if each.requires_grad]
        return [answers.detach(), *torch.autograd.grad(answers, wanted, self.given)]

    def time_one_round(self) -> None:
        values = self.values.detach()
        original = values.clone()
        values.sum().item()  # Waits for the card.
        start = time.perf_counter()
        for _ in range(STEPS_PER_ROUND):
            values.sub_(self.gradients()[1], alpha=1e-6)
        values.sum().item()
        self.rates.append(STEPS_PER_ROUND * len(self.points) / (time.perf_counter() - start))
        values.copy_(original)


def grid_sample(values: Tensor, points: Tensor) -> Tensor:
    """A point's first coordinate runs along the last axis, so the grid's axes are reversed."""
    cube, at = values.permute(3, 2, 1, 0)[None], points[None, None, None]
    sampled = torch.nn.functional.grid_sample(cube, at, padding_mode="border", align_corners=True)
    return sampled.reshape(3, -1).T


def stored_as(tensor: Tensor, *order: int) -> Tensor:
    """The same elements, laid out with the dimensions in that order."""
    return tensor.permute(order).contiguous().permute([order.index(i) for i in range(len(order))])


def forms_of(values: Tensor, points: Tensor, given: Tensor) -> list[Form]:
    axes = [torch.linspace(-1, 1, len(values), device=values.device)] * 3

    def ours(values: Tensor, points: Tensor) -> Tensor:
        return texeldb.torch.interpolate(axes, values, points)

    def own(*order: int) -> Tensor:
        return stored_as(values, *order).clone().requires_grad_()

    by_channel = stored_as(given, 1, 0)
    return [
        Form("pytorch", "channels first", grid_sample, own(3, 2, 1, 0), points, by_channel),
        Form("pytorch", "channels last", grid_sample, own(2, 1, 0, 3), points, by_channel),
        Form("texeldb", "interpolate", ours, own(0, 1, 2, 3), points, given),
    ]


def first_error(found: list[Tensor], expected: list[Tensor]) -> str:
    for name, one, right in zip(("answers", "values", "points"), found, expected, strict=False):
        wrong = ~((one - right).abs() <= TOLERANCE * right.abs().max())
        # The slope jumps at a node, and rounding puts a few points on its other side.
        if wrong.sum() > (wrong.numel() // 10_000 if name == "points" else 0):
            return f"{int(wrong.sum())} elements are wrong for the {name}"
    return ""


def race(side: int, count: int, moves_points: bool, place: str) -> list[Record]:
    torch.manual_seed(1)
    values = torch.rand(side, side, side, 3, device=place)
    points = (2 * torch.rand(count, 3, device=place) - 1).requires_grad_(moves_points)
    given = torch.rand(count, 3, device=place)
    wide = (values.double().requires_grad_(), points.double(), given.double())
    expected = Form("pytorch", "float64", grid_sample, *wide).gradients()
    forms = forms_of(values, points, given)
    errors = [first_error(form.gradients(), expected) for form in forms]
    for _ in range(ROUNDS):
        for form in forms:
            form.time_one_round()
    common = {
        "workload": f"learn-{side}{'-and-points' * moves_points}",
        "storage": None,
        "device": torch.cuda.get_device_name() if place == "cuda" else place,
        "lookups": count,
        "rows": side**3,
    }
    return [
        common | {"contender": form.contender, "form": form.name} | timings(form.rates, error)
        for form, error in zip(forms, errors, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cuda", "cpu"], default="cuda")
    parser.add_argument("--points", type=int, default=2**24, help="in a step; default: 2^24")
    arguments = parser.parse_args()
    records = [
        record
        for side in SIDES
        for moves_points in (False, True)
        for record in race(side, arguments.points, moves_points, arguments.device)
    ]
    print("[\n" + ",\n".join(map(json.dumps, records)) + "\n]")
    return 0 if all(record["checked"] for record in records) else 1


if __name__ == "__main__":
    sys.exit(main())
