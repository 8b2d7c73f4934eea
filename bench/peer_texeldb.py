"""TexelDB itself, called from Python, to race beside the peers."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from peer_libraries import Form, OnHost, Peer, Torch
from peer_problems import Array, Problem

GROUPS = "SELECT t.k, sum(i.x) AS v FROM input i JOIN t ON t.rowid = i.id GROUP BY t.k"
SMALL_CALL = 1 << 14


class Calls(Peer):
    """The calls that solve each problem, whichever arrays they are given."""

    def __init__(self, device: str) -> None:
        self.texeldb = importlib.import_module("texeldb")
        self.wish = device

    def form(self, database: Any, call: Callable[..., Any], *queries: Array) -> Form:
        """`call` gives a result with a column `v`."""
        return Form("arrays", lambda *given: call(*given)["v"], queries)

    def opened(self, columns: dict[str, Array], **options: Any) -> Any:
        return self.texeldb.open(self.texeldb.table(columns, name="t", **options), device=self.wish)

    def forms(self, problem: Problem) -> list[Form]:
        match problem.kind, problem.inputs:
            case "gather" | "bag", (rows, ids):
                db = self.opened({"v": rows})
                return [self.form(db, db["t"].reduce if ids.ndim == 2 else db["t"].lookup, ids)]
            case "key", (keys, values, wanted):
                db = self.opened({"k": keys, "v": values}, key="k")
                return [self.form(db, db["t"].lookup, wanted)]
            case "curve", (points, values, x):
                db = self.opened({"v": values}, axes={"x": points})
                return [self.form(db, db["t"].lookup, x)]
            case "linear" | "cubic", (cube, points):
                return self.grid_forms(problem, cube, points)
            case "groups" | "sparse groups", (keys, ids, values):
                db = self.opened({"k": keys})
                statement = db.prepare(GROUPS)

                def sums(ids: Any, x: Any, **options: Any) -> Any:
                    return statement.run({"id": ids, "x": x}, **options)

                return [self.form(db, sums, ids, values)]
        return []

    def opened_grid(self, problem: Problem, cube: Array, points: Array) -> Any:
        names = ["v", *(f"v{number}" for number in range(1, cube.shape[-1]))]
        return self.opened(
            {name: cube[..., number] for number, name in enumerate(names)},
            axes={f"x{axis}": np.linspace(0, 1, len(cube)) for axis in range(len(points))},
            method=problem.kind,
            precision="f64" if cube.dtype == np.float64 else "f32",
        )

    def grid_forms(self, problem: Problem, cube: Array, points: Array) -> list[Form]:
        """Every channel is computed, and the first is checked."""
        db = self.opened_grid(problem, cube, points)
        first = replace(problem, expected=lambda at: problem.expected(at)[:, 0])
        return [replace(self.form(db, db["t"].lookup, *points), problem=first)]


class OnTensors(Calls, Torch):
    """Each call takes PyTorch's tensors, allocates its answers and gives them as a tensor."""

    def __init__(self, on_cpu: bool) -> None:
        if on_cpu:
            raise ModuleNotFoundError("it runs only on a GPU")
        Calls.__init__(self, "cuda")
        Torch.__init__(self, on_cpu)

    def form(self, database: Any, call: Callable[..., Any], *queries: Array) -> Form:
        return Form("tensors", lambda *given: self.torch.from_dlpack(call(*given)["v"]), queries)

    def grid_forms(self, problem: Problem, cube: Array, points: Array) -> list[Form]:
        """A small call is mostly allocating and converting, which `out` spares."""
        (form,) = super().grid_forms(problem, cube, points)
        if problem.lookups > SMALL_CALL:
            return [form]
        lookup = self.opened_grid(problem, cube, points)["t"].lookup
        out = lookup(*map(self.upload, points))
        answers = self.torch.from_dlpack(out["v"])

        def overwrite(*given: Any) -> Any:
            lookup(*given, out=out)
            return answers

        return [form, replace(form, name="tensors, with out", function=overwrite)]

    def forms(self, problem: Problem) -> list[Form]:
        if problem.kind != "range":
            return super().forms(problem)
        points, x = problem.inputs
        table = self.opened({"x": points}, asof="x")["t"]

        def rows(x: Any) -> Any:
            found = table.lookup(x, columns=[], row_numbers=True).row_numbers
            return self.torch.from_dlpack(found).view(self.torch.int32)

        from_zero = replace(problem, expected=lambda at: problem.expected(at) - 1)
        return [Form("tensors", rows, (x,), problem=from_zero)]


class Resident:
    """The column `v` of a result that stays on the device until it is checked."""

    def __init__(self, result: Any) -> None:
        self.result = result

    def __len__(self) -> int:
        return len(self.result)

    def __getitem__(self, at: Array) -> Array:
        return np.asarray(self.result.download()["v"][at])


class OnOpenCL(Calls, OnHost):
    """Each call takes arrays that are on the card, and writes over the last call's answers."""

    def __init__(self, on_cpu: bool) -> None:
        super().__init__("cpu" if on_cpu else "gpu")
        self.device, self.version = f"OpenCL on a {self.wish}", self.texeldb.__version__

    def form(self, database: Any, call: Callable[..., Any], *queries: Array) -> Form:
        if queries[0].ndim == 2:  # Bags.
            resident, options = [database.upload(queries[0].ravel())], {"length": len(queries[0].T)}
        else:
            resident, options = [database.upload(each) for each in queries], {}
        out = call(*resident, **options)
        return Form("resident", lambda: Resident(call(*resident, out=out, **options)), ())

    def wait(self, result: Any) -> None:
        result.result.wait()


class HostEngine(Calls, OnHost):
    """Each call takes NumPy's arrays, and allocates its answers."""

    def __init__(self, on_cpu: bool) -> None:
        if not on_cpu:
            raise ModuleNotFoundError("it runs only on a CPU")
        super().__init__("host")
        self.device, self.version = "host", self.texeldb.__version__
