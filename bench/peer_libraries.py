"""How each peer solves each problem, in its own array operations and without a custom kernel."""

import importlib
import os
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from peer_problems import Array, Problem
from peer_shapes import Spline
from peer_star import CATEGORIES, EXCLUDED_COUNTRY, SHARDS


@dataclass(frozen=True)
class Form:
    """One way to write a solution."""

    name: str
    function: Callable[..., Any]
    inputs: tuple[Array, ...]
    finish: Callable[..., Any] | None = None  # Takes the function's results, and is not compiled.
    problem: Problem | None = None  # A smaller one that it solves instead.


class Peer(ABC):
    device: str
    version: str

    @abstractmethod
    def upload(self, array: Array) -> Any: ...

    @abstractmethod
    def download(self, array: Any) -> Array: ...

    @abstractmethod
    def wait(self, result: Any) -> None: ...

    @abstractmethod
    def forms(self, problem: Problem) -> list[Form]: ...

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return function

    def release_memory(self) -> None:  # noqa: B027
        """Hands cached blocks back, since all the peers share one card."""


class OnHost(Peer):
    """One that takes NumPy's arrays, and has finished when it returns."""

    def upload(self, array: Array) -> Any:
        return array

    def download(self, array: Any) -> Array:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        pass


class ArrayLibrary(Peer):
    @abstractmethod
    def count_up_to(self, points: Any, x: Any) -> Any:
        """How many of the sorted points are at or below each x."""

    def to_index(self, array: Any) -> Any:
        return array.astype(np.int32)

    def to_float(self, array: Any) -> Any:
        return array.astype(np.float32)

    def to_double(self, array: Any) -> Any:
        return array.astype(np.float64)

    def take(self, table: Any, ids: Any) -> Any:
        return table[ids]

    def add_up(self, bins: Any, values: Any, count: int) -> Any:
        """The sum of the values in each of `count` bins."""
        return np.bincount(bins, values, count)

    def forms(self, problem: Problem) -> list[Form]:
        """The form that any array library can run. A peer adds its ready-made functions."""
        if problem.kind == "star":
            shards = np.arange(SHARDS, dtype=np.int32)
            return [Form("sharded bins", self.star_sharded, (shards, *problem.inputs))]
        plain: dict[str, tuple[str, Callable[..., Any]]] = {
            "gather": ("index", self.gather),
            "bag": ("index, then sum", self.bag),
            "key": ("search, then index", self.key),
            "range": ("searchsorted", self.position),
            "curve": ("search, then blend", self.curve),
            "linear": ("every corner", self.linear),
            "groups": ("index, then add up", partial(self.groups, problem.answers)),
        }
        return [Form(*plain[problem.kind], problem.inputs)] if problem.kind in plain else []

    def gather(self, table: Any, ids: Any) -> Any:
        return self.take(table, ids)

    def bag(self, table: Any, ids: Any) -> Any:
        return self.take(table, ids).sum(1)

    def key(self, keys: Any, values: Any, wanted: Any) -> Any:
        row = (self.count_up_to(keys, wanted) - 1).clip(0, len(keys) - 1)
        return self.take(values, row) * (self.take(keys, row) == wanted)

    def position(self, points: Any, x: Any) -> Any:
        return self.count_up_to(points, x)

    def curve(self, points: Any, values: Any, x: Any) -> Any:
        cell = (self.count_up_to(points, x) - 1).clip(0, len(points) - 2)
        x0, x1 = self.take(points, cell), self.take(points, cell + 1)
        y0, y1 = self.take(values, cell), self.take(values, cell + 1)
        return y0 + (x - x0) / (x1 - x0) * (y1 - y0)

    def linear(self, cube: Any, points: Any) -> Any:
        side, axes = cube.shape[0], range(len(points))
        nodes = cube.reshape(side ** len(points), -1)
        place = [points[axis] * (side - 1) for axis in axes]
        cell = [self.to_index(p).clip(0, side - 2) for p in place]
        t = [(place[axis] - self.to_float(cell[axis]))[:, None] for axis in axes]
        first, corners = cell[0], [0, 1]
        for axis in axes[1:]:
            first = first * side + cell[axis]
            corners = [corner * side + end for corner in corners for end in (0, 1)]
        values = [self.take(nodes, first + corner) for corner in corners]
        for axis in reversed(axes):
            pairs = range(0, len(values), 2)
            values = [values[n] + t[axis] * (values[n + 1] - values[n]) for n in pairs]
        return values[0]

    def groups(self, count: int, group_of_row: Any, ids: Any, values: Any) -> Any:
        return self.add_up(self.take(group_of_row, ids), values, count)

    def star_rows(self, *inputs: Any) -> tuple[Any, Any]:
        """Each sale's category and amount, which is 0 if a join or the filter drops it."""
        product, day, address, quantity, ids, prices, currencies, categories = inputs[:8]
        calendar, firsts, lasts, countries = inputs[8:]
        row = (self.count_up_to(ids, product) - 1).clip(0, len(ids) - 1)
        rate = self.take(calendar.reshape(-1), self.take(currencies, row) * calendar.shape[1] + day)
        below = self.count_up_to(firsts, address)
        network = (below - 1).clip(0, len(firsts) - 1)
        kept = (self.take(ids, row) == product) & (below > 0)
        kept = kept & (address <= self.take(lasts, network))
        kept = kept & (self.take(countries, network) != EXCLUDED_COUNTRY)
        amount = self.to_float(quantity * kept) * self.take(prices, row) * rate
        return self.take(categories, row), amount

    def star_sharded(self, shards: Any, *inputs: Any) -> Any:
        """Many bins for each category, so that atomic additions seldom meet, and float32 does."""
        category, amount = self.star_rows(*inputs)
        bins = (category.reshape(-1, SHARDS) * SHARDS + shards).reshape(-1)
        return self.add_up(bins, amount, CATEGORIES * SHARDS).reshape(CATEGORIES, SHARDS).sum(1)

    def star_scatter(self, *inputs: Any) -> Any:
        """Millions of additions to one bin need float64."""
        category, amount = self.star_rows(*inputs)
        return self.add_up(category, self.to_double(amount), CATEGORIES)

    def star_one_hot(self, keep: Callable[[Any], Any], codes: Any, *inputs: Any) -> Any:
        category, amount = keep(self.star_rows(*inputs))
        return ((codes[:, None] == category) * amount).sum(1)

    def compiled_star_forms(self, problem: Problem, keep: Callable[[Any], Any]) -> list[Form]:
        """`keep` stops the compiler from repeating the joins for each category, if it would."""
        codes = np.arange(CATEGORIES, dtype=np.int32)
        return [
            Form("float64 bins", self.star_scatter, problem.inputs),
            Form("one-hot", partial(self.star_one_hot, keep), (codes, *problem.inputs)),
        ]


class Torch(ArrayLibrary):
    def __init__(self, on_cpu: bool) -> None:
        # Starting a pool of compilers takes longer than these few kernels do.
        os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")
        self.torch = importlib.import_module("torch")
        self.place = "cpu" if on_cpu else "cuda"
        self.device = "cpu" if on_cpu else self.torch.cuda.get_device_name()
        self.version = self.torch.__version__

    def upload(self, array: Array) -> Any:
        return self.torch.from_numpy(array).to(self.place)

    def download(self, array: Any) -> Array:
        return np.asarray(array.cpu().numpy())

    def wait(self, result: Any) -> None:
        if self.place == "cuda":
            self.torch.cuda.synchronize()

    def to_index(self, array: Any) -> Any:
        return array.int()

    def to_float(self, array: Any) -> Any:
        return array.float()

    def to_double(self, array: Any) -> Any:
        return array.double()

    def add_up(self, bins: Any, values: Any, count: int) -> Any:
        return values.new_zeros(count).index_add(0, bins, values)

    def count_up_to(self, points: Any, x: Any) -> Any:
        return self.torch.searchsorted(points, x, right=True, out_int32=True)

    def release_memory(self) -> None:
        self.torch.cuda.empty_cache()


class TorchEager(Torch):
    def forms(self, problem: Problem) -> list[Form]:
        forms = super().forms(problem)
        if problem.kind == "gather":
            forms.append(Form("index_select", self.index_select, problem.inputs))
        elif problem.kind == "bag":
            forms.append(Form("embedding_bag", self.embedding_bag, problem.inputs))
        elif problem.kind == "sparse groups":
            forms.append(Form("unique, then add up", self.sparse_groups, problem.inputs))
        elif problem.kind == "linear" and len(problem.inputs[1]) == 3:
            cube, points = problem.inputs
            # It wants points from -1 to 1, with the last axis first.
            grid = np.stack([2 * points[axis] - 1 for axis in (2, 1, 0)], axis=1)
            forms.append(Form("grid_sample", self.grid_sample, (cube, grid)))
        return forms

    def sparse_groups(self, key_of_row: Any, ids: Any, values: Any) -> Any:
        keys, group_of_row = self.torch.unique(key_of_row, return_inverse=True)
        return self.groups(len(keys), group_of_row, ids, values)

    def index_select(self, table: Any, ids: Any) -> Any:
        return table.index_select(0, ids)

    def embedding_bag(self, table: Any, ids: Any) -> Any:
        return self.torch.nn.functional.embedding_bag(ids, table, mode="sum")

    def grid_sample(self, cube: Any, grid: Any) -> Any:
        channels_first = cube.permute(3, 0, 1, 2)[None]
        sampled = self.torch.nn.functional.grid_sample(
            channels_first, grid[None, None, None], align_corners=True
        )
        return sampled.reshape(cube.shape[3], -1).T


class TorchCompiled(Torch):
    def forms(self, problem: Problem) -> list[Form]:
        forms = super().forms(problem)
        if problem.kind == "star":
            forms += self.compiled_star_forms(problem, keep=lambda arrays: arrays)
            forms.append(Form("bincount", self.star_rows, problem.inputs, finish=self.bincount))
        return forms

    def bincount(self, category: Any, amount: Any) -> Any:
        """Its length depends on the data, so it cannot be compiled. A CPU sums it in one run."""
        weights = amount if self.place == "cuda" else amount.double()
        return self.torch.bincount(category, weights, CATEGORIES)

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        compiled: Callable[..., Any] = self.torch.compile(function, dynamic=False, fullgraph=True)
        return compiled

    def release_memory(self) -> None:
        self.torch.compiler.reset()  # It compiles one function for only so many shapes.
        super().release_memory()


class Jax(ArrayLibrary):
    def __init__(self, on_cpu: bool) -> None:
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        self.jax = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)  # For the keys.
        if on_cpu:
            self.jax.config.update("jax_platforms", "cpu")
        self.place = self.jax.devices("cpu" if on_cpu else "gpu")[0]
        self.device = self.place.device_kind
        self.version = self.jax.__version__

    def upload(self, array: Array) -> Any:
        return self.jax.device_put(array, self.place)

    def download(self, array: Any) -> Array:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        result.block_until_ready()

    def count_up_to(self, points: Any, x: Any) -> Any:
        return self.jax.numpy.searchsorted(points, x, side="right", method="scan_unrolled")

    def take(self, table: Any, ids: Any) -> Any:
        return table.at[ids].get(mode="promise_in_bounds")

    def add_up(self, bins: Any, values: Any, count: int) -> Any:
        return self.jax.ops.segment_sum(values, bins, count, mode="promise_in_bounds")

    def forms(self, problem: Problem) -> list[Form]:
        forms = super().forms(problem)
        if problem.kind == "star":
            forms += self.compiled_star_forms(problem, keep=self.jax.lax.optimization_barrier)
        return forms

    def compile(self, function: Callable[..., Any]) -> Callable[..., Any]:
        compiled: Callable[..., Any] = self.jax.jit(function)
        return compiled


class CuPy(ArrayLibrary):
    def __init__(self, on_cpu: bool) -> None:
        if on_cpu:
            raise ModuleNotFoundError("it runs only on a GPU")
        self.cupy = importlib.import_module("cupy")
        self.device = self.cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()
        self.version = self.cupy.__version__

    def upload(self, array: Array) -> Any:
        return self.cupy.asarray(array)

    def download(self, array: Any) -> Array:
        return np.asarray(array.get())

    def wait(self, result: Any) -> None:
        self.cupy.cuda.Device().synchronize()

    def count_up_to(self, points: Any, x: Any) -> Any:
        return self.cupy.searchsorted(points, x, side="right")

    def take(self, table: Any, ids: Any) -> Any:
        return table.take(ids, axis=0)

    def release_memory(self) -> None:
        self.cupy.get_default_memory_pool().free_all_blocks()

    def forms(self, problem: Problem) -> list[Form]:
        forms = super().forms(problem)
        if problem.kind == "curve":
            points, values, x = problem.inputs
            forms.append(Form("interp", self.cupy.interp, (x, points, values)))
        return forms + map_coordinates("cupyx.scipy.ndimage", problem)


def map_coordinates(module: str, problem: Problem) -> list[Form]:
    """For SciPy's `ndimage` or its twin, which take one channel."""
    if problem.kind not in ("linear", "cubic") or problem.inputs[0].shape[-1] != 1:
        return []
    function = importlib.import_module(module).map_coordinates
    cube, points = problem.inputs
    nodes, places = cube[..., 0], points * (len(cube) - 1)
    if isinstance(problem, Spline):
        cubic = partial(function, order=3, mode="mirror", prefilter=False)
        inputs = (problem.coefficients(), places)
        return [Form("map_coordinates", cubic, inputs, problem=problem.mirrored())]
    linear = partial(function, order=1, mode="nearest")

    def overwrite(nodes: Array, places: Array, answers: Array) -> Array:
        linear(nodes, places, output=answers)
        return answers

    return [
        Form("map_coordinates", linear, (nodes, places)),
        Form("map_coordinates, with output", overwrite, (nodes, places, np.empty_like(places[0]))),
    ]


ARRAY_LIBRARIES: dict[str, Callable[[bool], Peer]] = {
    "pytorch": TorchEager,
    "torch.compile": TorchCompiled,
    "jax.jit": Jax,
    "cupy": CuPy,
}
