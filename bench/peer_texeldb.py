"""TexelDB itself, called from Python on PyTorch's tensors, to race beside the peers."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from peer_libraries import Form, Torch
from peer_problems import Array, Problem


class OnTensors(Torch):
    """Each call takes tensors, allocates its answers and gives them as a tensor."""

    def __init__(self, on_cpu: bool) -> None:
        if on_cpu:
            raise ModuleNotFoundError("it runs only on a GPU")
        super().__init__(on_cpu)
        self.texeldb = importlib.import_module("texeldb")

    def forms(self, problem: Problem) -> list[Form]:
        match problem.kind, problem.inputs:
            case "gather", (rows, ids):
                return [self.form(self.opened({"v": rows}).lookup, ids)]
            case "bag", (rows, ids):
                return [self.form(self.opened({"v": rows}).reduce, ids)]
            case "key", (keys, values, wanted):
                return [self.form(self.opened({"k": keys, "v": values}, key="k").lookup, wanted)]
            case "range", (points, x):
                return [self.row_numbers(problem, points, x)]
            case "curve", (points, values, x):
                return [self.form(self.opened({"v": values}, axes={"x": points}).lookup, x)]
            case "trilinear", (cube, points) if cube.shape[3] == 1:
                axes = dict.fromkeys("xyz", np.linspace(0, 1, len(cube)))
                lookup = self.opened({"v": cube[..., 0]}, axes=axes).lookup
                stacked = replace(self.form(lookup, points.T.copy()), name="a row a point")
                return [self.form(lookup, *points), stacked]
        return []

    def opened(self, columns: dict[str, Array], **options: Any) -> Any:
        table = self.texeldb.table(columns, name="t", **options)
        return self.texeldb.open(table, device="cuda")["t"]

    def form(self, call: Callable[..., Any], *queries: Array) -> Form:
        return Form("tensors", lambda *given: self.torch.from_dlpack(call(*given)["v"]), queries)

    def row_numbers(self, problem: Problem, points: Array, x: Array) -> Form:
        table = self.opened({"x": points}, asof="x")

        def rows(x: Any) -> Any:
            found = table.lookup(x, columns=[], row_numbers=True).row_numbers
            return self.torch.from_dlpack(found).view(self.torch.int32)

        from_zero = replace(problem, expected=lambda at: problem.expected(at) - 1)
        return Form("tensors", rows, (x,), problem=from_zero)
