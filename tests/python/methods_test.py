"""Every method, and every mixture of them, against SciPy on one axis after another."""

import numpy as np
import pytest
from scipy import interpolate

import texeldb

SMOOTH = ["cubic", "quintic", "pchip", "akima", "makima"]


@pytest.fixture(params=["host", "opencl"])
def opened(request):
    return lambda table: texeldb.open(table, device=request.param, storage="buffer").table()


def scipys(method, x, y):
    """Along the first dimension."""
    if method in ("akima", "makima"):
        curves = [
            interpolate.Akima1DInterpolator(x, one, method=method, extrapolate=True)
            for one in y.reshape(len(y), -1).T
        ]
        return lambda at: np.array([curve(at) for curve in curves]).reshape(y.shape[1:])
    if method == "pchip":
        return interpolate.PchipInterpolator(x, y)
    if method in ("cubic", "quintic"):
        return interpolate.make_interp_spline(
            x, y, k=min(len(x) - 1, 3 if method == "cubic" else 5)
        )
    return interpolate.interp1d(x, y, method, axis=0, fill_value="extrapolate")


def in_turn(methods, axes, values, point):
    """The splines first, and then the other axes from last to first."""
    order = sorted(range(len(axes)), key=lambda axis: (methods[axis] not in SMOOTH[:2], -axis))
    values = values.transpose(order)
    for axis in order:
        if np.isnan(values).all():
            return np.nan
        values = scipys(methods[axis], axes[axis], values)(point[axis])
    return float(values)


def random_grid(seed, shape):
    rng = np.random.default_rng(seed)
    axes = [np.cumsum(rng.uniform(0.3, 2, count)) for count in shape]
    points = [
        np.where(rng.random(40) < 0.2, rng.choice(x, 40), rng.uniform(x[0] - 0.3, x[-1] + 0.3, 40))
        for x in axes
    ]
    return axes, rng.normal(size=shape), points


def table_of(methods, axes, values, **options):
    names = [f"x{axis}" for axis in range(len(axes))]
    by_name = dict(zip(names, methods, strict=True))
    return texeldb.table(
        {"v": values},
        axes=dict(zip(names, axes, strict=True)),
        method=by_name,
        **{"edge": "extrapolate"} | options,
    )


CASES = [
    *(([method], (9,)) for method in ["previous", "next", "quintic", "akima", "makima"]),
    *(([method] * 2, (7, 8)) for method in SMOOTH[1:]),
    (["pchip"] * 3, (4, 3, 5)),
    (["akima", "makima"], (3, 2)),
    (["quintic", "cubic"], (5, 3)),
    (["nearest", "linear", "next"], (3, 4, 5)),
    (["previous", "nearest"], (4, 5)),
    (["cubic", "previous", "pchip", "linear"], (6, 3, 5, 2)),
]


@pytest.mark.parametrize(("methods", "shape"), CASES, ids=lambda each: "-".join(map(str, each)))
def test_values_and_gradients_agree_with_scipy(opened, methods, shape):
    axes, values, points = random_grid(len(shape), shape)
    result = opened(table_of(methods, axes, values)).lookup(*points, gradient=True)
    rows = np.stack(points, axis=1)
    expected = [in_turn(methods, axes, values, point) for point in rows]
    np.testing.assert_allclose(result["v"].filled(np.nan), expected, atol=1e-9)
    for axis, nodes in enumerate(axes):
        chosen = np.flatnonzero(~np.isin(points[axis], nodes))[:8]
        step = np.eye(len(axes))[axis] * 1e-6
        rises = [
            in_turn(methods, axes, values, x + step) - in_turn(methods, axes, values, x - step)
            for x in rows[chosen]
        ]
        np.testing.assert_allclose(
            result[f"dv/dx{axis}"].filled(np.nan)[chosen],
            np.array(rises) / 2e-6,
            atol=1e-5,
            rtol=1e-6,
        )


@pytest.mark.parametrize("method", ["quintic", "quintic_legacy", "pchip"])
def test_the_interpolator_stands_in_for_scipys(method):
    axes, values, points = random_grid(3, (7, 6))
    options = {"method": method, "bounds_error": False, "fill_value": None}
    ours = texeldb.RegularGridInterpolator(axes, values, **options)(tuple(points))
    options["method"] = method.replace("quintic", "quintic_legacy").replace("_legacy_", "_")
    np.testing.assert_allclose(
        ours, interpolate.RegularGridInterpolator(axes, values, **options)(tuple(points)), atol=1e-9
    )


@pytest.mark.parametrize("nu", [(2, 0), (1, 3), (0, 5), (6, 0)])
def test_a_quintic_has_higher_derivatives(nu):
    axes, values, points = random_grid(4, (8, 6))
    ours = texeldb.RegularGridInterpolator(axes, values, "quintic", False, None, device="host")
    lines = interpolate.make_interp_spline(axes[0], values, k=5)(points[0], nu[0])
    expected = [
        interpolate.make_interp_spline(axes[1], line, k=5)(y, nu[1])
        for line, y in zip(lines, points[1], strict=True)
    ]
    np.testing.assert_allclose(ours(tuple(points), nu=nu), expected, atol=1e-7)


def test_akima_takes_the_mean_where_straight_lines_meet(opened, tmp_path):
    x, y = np.arange(7.0), np.array([0.1, 0.2, 0.3, 0.4, 0.4, 0.4, 0.4])
    (tmp_path / "c.csv").write_text(
        "x,y\n" + "".join(f"{a},{b}\n" for a, b in zip(x, y, strict=True))
    )
    at = np.linspace(0, 6, 25)
    expected = interpolate.Akima1DInterpolator(x, y)(at)
    curve = opened(texeldb.table("c.csv", axes="x", method="akima"))
    np.testing.assert_allclose(curve.lookup(at)["y"], expected, atol=1e-12)
    for precision in ("f32", "f64"):
        sheet = table_of(["linear", "akima"], [[0, 1], x], np.array([y, y]), precision=precision)
        np.testing.assert_allclose(opened(sheet).lookup(0.5, at)["v"], expected, atol=1e-6)


def test_a_wrapped_quintic_is_periodic(opened):
    (x,), y, _ = random_grid(5, (7,))
    table = opened(table_of(["quintic"], [x], y, edge="wrap:12"))
    expected = interpolate.make_interp_spline([*x, x[0] + 12], [*y, y[0]], k=5, bc_type="periodic")
    at = np.linspace(-15, 30, 200)
    np.testing.assert_allclose(table.lookup(at)["v"], expected(at), atol=1e-10)


@pytest.mark.parametrize("method", SMOOTH[2:])
def test_a_missing_value_ends_a_line(opened, method):
    axes, values, _ = random_grid(6, (2, 9))
    values[:, 4] = np.nan
    at = np.linspace(axes[1][5], axes[1][8], 30)
    table = opened(table_of(["nearest", method], axes, values))
    expected = [scipys(method, axes[1][5:], values[0, 5:])(x) for x in at]
    np.testing.assert_allclose(table.lookup(axes[0][0], at)["v"], expected, atol=1e-12)
    assert table.get(axes[0][0], axes[1][4] + 0.1) == {"v": None}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": {"x0": "tetrahedral"}}, "all three axes together"),
        ({"method": {"z": "cubic"}}, "no axis 'z'"),
        ({"method": "cubic,linear"}, "gives the grid two methods"),
        ({"method": "x0=previous", "inverse": {"x0": "v"}}, "an axis that is interpolated"),
    ],
)
def test_methods_that_cannot_combine_are_refused(options, message):
    axes = {f"x{axis}": [0, 1] for axis in range(3)}
    with pytest.raises(texeldb.Error, match=message):
        texeldb.table({"v": np.zeros((2, 2, 2))}, axes=axes, **options)


@pytest.mark.parametrize(
    ("method", "expected"), [("previous", [None, 7, 7]), ("next", [7, 7, None])]
)
@pytest.mark.parametrize("real", [np.float32, np.float64])
def test_one_node_is_before_or_after_a_point(opened, method, expected, real):
    curve = texeldb.table(
        {"v": np.float32([7])}, axes={"x": [0]}, method=method, edge="extrapolate"
    )
    assert opened(curve).lookup(real([-1, 0, 1]))["v"].tolist() == expected


def test_akima_on_a_sheet_bends_as_on_a_curve(opened):
    line = np.float32(1000 + np.array([0, 0.1, 0.2, 0.3, 1.3, 2.3, 3.3, 4.3]))
    axes = {"x": np.arange(8), "y": [0, 1]}
    sheet = texeldb.table({"v": np.column_stack([line, line])}, axes=axes, method="akima")
    expected = scipys("akima", np.arange(8.0), line.astype(float))(2.5)
    assert opened(sheet).get(2.5, 0.5)["v"] == pytest.approx(expected, abs=1e-6)
