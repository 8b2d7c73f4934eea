"""Checks grids against SciPy, and packs against h5py, through the command line."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator, RegularGridInterpolator


class CommandLine(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.random = np.random.default_rng(7)

    def texeldb(self, *words):
        command = [os.environ["TEXELDB_CLI"], *words]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def write(self, name, columns):
        rows = np.column_stack(list(columns.values()))
        np.savetxt(self.folder / name, rows, "%.17g", ",", header=",".join(columns), comments="")


class AgainstSciPy(CommandLine):
    def axis(self, size):
        """Uneven nodes that float32 holds exactly."""
        return np.cumsum(self.random.integers(8, 40, size)) / 16

    def points(self, axes, margin=0.0):
        shares = self.random.uniform(-margin, 1 + margin, (200, len(axes)))
        points = [axis[0] + (axis[-1] - axis[0]) * shares[:, i] for i, axis in enumerate(axes)]
        return np.column_stack(points).astype(np.float32).astype(float)

    def check(self, axes, values, points, expected, *flags):
        """Expects values, then any derivatives: on the host in f64, and on the device in f32."""
        names = [f"x{i}" for i in range(len(axes))]
        nodes = (mesh.ravel() for mesh in np.meshgrid(*axes, indexing="ij"))
        self.write("grid.csv", {**dict(zip(names, nodes, strict=True)), "v": values.ravel()})
        self.write("points.csv", dict(zip(names, points.T, strict=True)))
        for precision, device, tolerance in (("f64", "host", 1e-11), ("f32", "auto", 1e-5)):
            kind = ["--axes", ",".join(names), "--precision", precision]
            self.texeldb("pack", "t.texel", "grid.csv", *kind, *flags)
            text = self.texeldb("lookup", "t.texel", "points.csv", "--gradient", "--device", device)
            answers = np.genfromtxt(text.splitlines()[1:], delimiter=",").T[len(axes) :]
            for got, wanted in zip(answers, expected, strict=False):
                scale = np.nanmax(np.abs(wanted))
                np.testing.assert_allclose(got, wanted, 0, tolerance * scale, err_msg=precision)

    def test_linear_and_nearest(self):
        for method, shape in (("linear", (9,)), ("linear", (4, 5, 3, 6)), ("nearest", (6, 7))):
            axes = [self.axis(size) for size in shape]
            values = self.random.normal(size=shape)
            points = self.points(axes, 0.05)
            scipy = RegularGridInterpolator(axes, values, method, bounds_error=False)
            self.check(axes, values, points, [scipy(points)], "--method", method)

    def test_cubic_is_the_not_a_knot_spline_along_each_axis(self):
        for shape in ((11,), (5, 3, 8), (2, 4100)):
            axes = [self.axis(size) for size in shape]
            values = self.random.normal(size=shape)
            points = self.points(axes, 0.02)

            def spline(point, derivative, axes=axes, values=values):
                for axis, x in zip(axes, point, strict=True):
                    values = CubicSpline(axis, values)(x, derivative)
                    derivative = 0
                return values

            expected = [[spline(point, order) for point in points] for order in (0, 1)]
            self.check(axes, values, points, expected, "--method", "cubic", "--edge", "extrapolate")

    def test_cubic_is_periodic_on_an_axis_that_wraps(self):
        axis, values = self.axis(7), self.random.normal(size=7)
        scipy = CubicSpline([*axis, axis[0] + 20], [*values, values[0]], bc_type="periodic")
        points = self.points([axis], 2)
        expected = [scipy(points[:, 0], order) for order in (0, 1)]
        self.check([axis], values, points, expected, "--method", "cubic", "--edge", "wrap:20")

    def test_cubic_is_periodic_along_every_axis_of_a_grid(self):
        axes, values = [self.axis(6), self.axis(2)], self.random.normal(size=(6, 2))
        points = self.points(axes, 2)

        def spline(point, line=values):
            for axis, x in zip(axes, point, strict=True):
                line = CubicSpline([*axis, axis[0] + 20], [*line, line[0]], bc_type="periodic")(x)
            return line

        expected = [[spline(point) for point in points]]
        self.check(axes, values, points, expected, "--method", "cubic", "--edge", "wrap:20")

    def test_a_long_curve_is_one_spline_although_solved_in_parts(self):
        axis, values = self.axis(5000), self.random.normal(size=5000)
        points, period = (axis + 0.25)[:, None], axis[-1] - axis[0] + 1
        closed = [*axis, axis[0] + period], [*values, values[0]]
        for method, edge, scipy in (
            ("cubic", "extrapolate", CubicSpline(axis, values)),
            ("cubic", f"wrap:{period}", CubicSpline(*closed, bc_type="periodic")),
            ("pchip", "extrapolate", PchipInterpolator(axis, values)),
        ):
            expected = [scipy(points[:, 0], order) for order in (0, 1)]
            self.check([axis], values, points, expected, "--method", method, "--edge", edge)

    def test_a_missing_value_cuts_a_long_curve_in_two(self):
        axis, values = self.axis(5000), self.random.normal(size=5000)
        values[2100] = np.nan
        pieces = [(axis[part], values[part]) for part in (slice(2100), slice(2101, None))]
        points = np.concatenate([x[:-1] + 0.25 for x, _ in pieces])[:, None]
        expected = np.concatenate([CubicSpline(x, y)(x[:-1] + 0.25) for x, y in pieces])
        self.check([axis], values, points, [expected], "--method", "cubic")

    def test_pchip(self):
        axis, values = self.axis(40), np.round(self.random.normal(size=40))
        points = self.points([axis], 0.02)
        expected = [PchipInterpolator(axis, values)(points[:, 0], order) for order in (0, 1)]
        self.check([axis], values, points, expected, "--method", "pchip", "--edge", "extrapolate")

    def test_cubic_in_logarithms(self):
        axis, values = 2.0 ** np.arange(-4, 6), np.exp(self.random.normal(size=10))
        points = self.points([axis])
        expected = np.exp(CubicSpline(np.log(axis), np.log(values))(np.log(points[:, 0])))
        self.check([axis], values, points, [expected], "--method", "cubic", "--log", "x0,v")


class WithH5py(CommandLine):
    def test_a_pack_is_plain_hdf5(self):
        (self.folder / "t.csv").write_text("code,a/b\nSFO,0.5\nOSL,\n")
        self.texeldb("pack", "t.texel", "t.csv", "--key", "code", "--type", "a/b=float16")
        with h5py.File(self.folder / "t.texel") as pack:
            self.assertEqual(json.loads(pack["schema"][:].tobytes())["tables"][0]["key"], ["code"])
            self.assertEqual(pack["tables/t/columns/a%2Fb"].dtype, np.float16)
            self.assertEqual(list(pack["tables/t/columns/a%2Fb"]), [0.5, 0])
            self.assertEqual(list(pack["tables/t/nulls/a%2Fb"]), [0, 1])
            self.assertEqual(pack["dictionary/text"][:].tobytes(), b"SFOOSL")
            self.assertEqual(list(pack["dictionary/ends"]), [3, 6])


if __name__ == "__main__":
    unittest.main()
