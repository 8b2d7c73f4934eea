"""What people interpolate with on a CPU: SciPy, interpn, and a loop under Numba."""

import importlib
from collections.abc import Callable

import numpy as np
from peer_libraries import Form, OnHost, Peer, map_coordinates
from peer_problems import Array, Problem


class HostLibrary(OnHost):
    def __init__(self, name: str, on_cpu: bool) -> None:
        if not on_cpu:
            raise ModuleNotFoundError("it runs only on a CPU")
        self.module = importlib.import_module(name)
        self.device, self.version = "host", self.module.__version__


class SciPy(HostLibrary):
    def forms(self, problem: Problem) -> list[Form]:
        return map_coordinates("scipy.ndimage", problem)


class Interpn(HostLibrary):
    """Its cubic is no spline, and so has other answers."""

    def forms(self, problem: Problem) -> list[Form]:
        if problem.kind != "linear" or problem.inputs[0].shape[-1] != 1:
            return []
        cube, points = problem.inputs
        axes = [np.linspace(0, 1, len(cube), dtype=cube.dtype)] * len(points)

        def interpolate(*coordinates: Array) -> Array:
            found = self.module.interpn(coordinates, axes, cube[..., 0], grid_kind="regular")
            return np.asarray(found)

        return [Form("interpn", interpolate, tuple(points))]


class Numba(HostLibrary):
    def forms(self, problem: Problem) -> list[Form]:
        if problem.kind != "linear" or len(problem.inputs[1]) != 3:
            return []
        every = self.module.prange

        def trilinear(cube: Array, points: Array) -> Array:
            out = np.empty((points.shape[1], cube.shape[3]), cube.dtype)
            cells = len(cube) - 1
            for n in every(len(out)):
                x, y, z = points[0, n] * cells, points[1, n] * cells, points[2, n] * cells
                i, j, k = min(int(x), cells - 1), min(int(y), cells - 1), min(int(z), cells - 1)
                x, y, z = x - i, y - j, z - k
                for c in range(cube.shape[3]):
                    total = 0.0
                    for a in range(2):
                        for b in range(2):
                            line = (
                                cube[i + a, j + b, k, c] * (1 - z)
                                + cube[i + a, j + b, k + 1, c] * z
                            )
                            total += line * (x if a else 1 - x) * (y if b else 1 - y)
                    out[n, c] = total
            return out

        compiled = self.module.njit(trilinear, parallel=True, fastmath=True)
        return [Form("a parallel loop", compiled, problem.inputs)]


HOST_LIBRARIES: dict[str, Callable[[bool], Peer]] = {
    "scipy": lambda on_cpu: SciPy("scipy", on_cpu),
    "interpn": lambda on_cpu: Interpn("interpn", on_cpu),
    "numba": lambda on_cpu: Numba("numba", on_cpu),
}
