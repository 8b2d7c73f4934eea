import copy
import itertools
import pickle

import numpy as np
import pytest
import xarray as xr
from scipy.interpolate import PchipInterpolator
from scipy.interpolate import RegularGridInterpolator as SciPy
from scipy.sparse.linalg import spsolve

import texeldb

RANDOM = np.random.default_rng(5)
GRID = (np.cumsum(RANDOM.uniform(0.5, 1, 6)), np.linspace(4, 1, 5), np.geomspace(1, 4, 4))


def both(points, values, method="linear", device="host", **options):
    exact = {"solver": spsolve} if method in ("cubic", "slinear") else {}
    return (
        texeldb.RegularGridInterpolator(points, values, method, **options, **exact, device=device),
        SciPy(points, values, method, **options, **exact),
    )


def assert_same(ours, theirs, tolerance=1e-10):
    assert ours.shape == theirs.shape
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("fill_value", [np.nan, -7, None])
@pytest.mark.parametrize(
    ("method", "dimensions"),
    [("pchip", 1), *((m, n) for m in ("linear", "slinear", "nearest", "cubic") for n in (1, 2, 3))],
)
def test_methods_inside_and_outside(method, dimensions, fill_value):
    grid = GRID[:dimensions]
    values = RANDOM.normal(size=[len(nodes) for nodes in grid])
    ours, theirs = both(grid, values, method, bounds_error=False, fill_value=fill_value)
    points = RANDOM.uniform(0.5, 4.5, (60, dimensions))
    points[:2] = [[nodes[end] for nodes in grid] for end in (0, -1)]
    if method != "pchip":  # SciPy's raises.
        points[2] = [np.nan, 99, 2][:dimensions]
    assert_same(ours(points), theirs(points))


@pytest.mark.parametrize("trailing", [(), (1,), (2, 3)])
@pytest.mark.parametrize("dtype", [np.float64, np.int16, np.complex128])
def test_shapes_of_values_and_of_points(trailing, dtype):
    values = (RANDOM.normal(size=(6, 5, *trailing, 2)) @ [50, 50j]).astype(complex)
    values = values if dtype is np.complex128 else values.real.astype(dtype)
    ours, theirs = both(GRID[:2], values)
    x, y = np.array([[2], [2.5]]), np.array([1, 2, 3])
    for xi in ([2, 3], (2, 3), [2, 3, 2.5, 1], (x, y), np.full((2, 3, 2), 2), np.empty((0, 2))):
        assert_same(ours(xi), theirs(xi))


def test_points_on_one_axis():
    ours, theirs = both(GRID[:1], np.arange(6.0))
    for xi in ([2, 3], [[2], [3]], ([2, 3],)):
        assert_same(ours(xi), theirs(xi))


def test_another_method_for_one_call_and_derivatives():
    ours, theirs = both(GRID[:2], RANDOM.normal(size=(6, 5, 2)), "cubic")
    points = RANDOM.uniform(1.1, 3, (9, 2))
    assert_same(ours(points, method="nearest"), theirs(points, method="nearest"))
    for nu in ((0, 0), (1, 0), (0, 1)):
        assert_same(ours(points, nu=nu), theirs(points, nu=nu))


@pytest.mark.parametrize("dimensions", [1, 2, 3])
@pytest.mark.parametrize(("method", "degree"), [("slinear", 1), ("cubic", 3)])
def test_derivatives_of_every_order(method, degree, dimensions):
    random, grid = np.random.default_rng(8), GRID[:dimensions]
    values = random.normal(size=[*map(len, grid), 2])
    ours, theirs = both(grid, values, method, bounds_error=False, fill_value=None)
    points = random.uniform(0.5, 4.5, (30, dimensions))
    points[:10] = np.stack([random.choice(nodes, 10) for nodes in grid], axis=1)
    points[10, 0] = np.nan
    for nu in itertools.product(range(degree + 2), repeat=dimensions):
        assert_same(ours(points, nu=nu), theirs(points, nu=nu), 1e-9)


def test_higher_derivatives_of_pchip_and_of_few_nodes():
    values, x = np.array([0, 1, 1, 4, 2, 3]), np.append(GRID[0], [0, 2.2, 9])
    ours, _ = both(GRID[:1], values, "pchip", bounds_error=False, fill_value=None)
    for order in (2, 3, 4):
        assert_same(ours(x, nu=[order]), PchipInterpolator(GRID[0], values)(x, order))
    parabola = texeldb.RegularGridInterpolator(
        [[0, 1, 3], [5]], [[0], [1], [9]], "cubic", device="host"
    )
    assert_same(np.array([parabola([2, 5], nu=nu)[0] for nu in ((2, 0), (1, 1))]), np.array([2, 0]))


def test_higher_derivatives_keep_types_bounds_and_new_values():
    x = np.arange(5)
    f = texeldb.RegularGridInterpolator(
        [x], np.complex64(1j * x**3), "cubic", False, -1, device="host"
    )
    assert f([1.5], nu=[2]).dtype == np.complex64
    assert_same(f([1.5, 9], nu=[2]), np.array([9j, -1]))
    assert f([], nu=[2]).shape == (0,)
    f.values = x**2
    assert_same(pickle.loads(pickle.dumps(f))([1.5], nu=[2]), np.array([2]))


def test_a_mixed_derivative_on_the_device():
    values = np.random.default_rng(9).normal(size=(6, 5))
    ours, theirs = both(GRID[:2], values, "cubic", device=None)
    points = np.random.default_rng(10).uniform(1, 3, (50, 2))
    assert_same(ours(points, nu=(2, 1)), theirs(points, nu=(2, 1)))


def test_a_missing_value_gives_nan_not_the_fill_value():
    ours, theirs = both([[0, 1, 2]], [0, 1, np.nan], bounds_error=False, fill_value=9)
    assert_same(ours([0.5, 1.5, 3]), theirs([0.5, 1.5, 3]))


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_on_the_device_in_the_precision_of_the_values(dtype, tolerance):
    ours, theirs = both(GRID, RANDOM.normal(size=(6, 5, 4)).astype(dtype), device=None)
    points = RANDOM.uniform(1, 3, (99, 3)).astype(dtype)
    assert ours(points).dtype == dtype
    assert_same(ours(points), theirs(points), tolerance)
    assert_same(pickle.loads(pickle.dumps(ours))(points), ours(points), 0)


def test_the_bounds_are_exact_although_the_arithmetic_is_float32():
    ours, _ = both([[0, 0.1]], np.float32([1, 2]), bounds_error=False)
    assert_same(ours([0.1, np.nextafter(0.1, 1)]), np.array([2, np.nan]))


@pytest.mark.parametrize(
    ("arguments", "xi", "message"),
    [
        (([[0, 1]], [0, 1]), [2], "out of bounds in dimension 0"),
        (([[0, 1]], [0, 1]), [np.nan], "out of bounds in dimension 0"),
        (([[0, 1], [0, 1]], np.eye(2)), np.ones((4, 3)), "dimension 3"),
        (([[0, 1], [0, 1]], [0, 1]), None, "2 point arrays"),
        (([[0, 1, 2]], [0, 1]), None, "2 values"),
        (([[0, 1, 1]], [0, 1, 2]), None, "strictly ascending or descending"),
        (([[0, 1]], [0, 1], "bilinear"), None, "bilinear"),
        (([[0, 1]], [0, 1], "linear", False, 1j), None, "fill_value"),
    ],
)
@pytest.mark.parametrize("kind", [texeldb.RegularGridInterpolator, SciPy])
def test_it_refuses_what_scipy_does(kind, arguments, xi, message):
    with pytest.raises(ValueError, match=message):
        kind(*arguments)(xi)


def test_changing_it_works_or_raises():
    f = texeldb.RegularGridInterpolator([[0, 2]], [0, 2], device="host")
    twin = copy.copy(f)
    assert f([0.5], "nearest") == 0
    f.values = [10, 30]
    assert (f([0.5]), f([0.5], "nearest"), twin([0.5])) == (15, 10, 0.5)
    with pytest.raises(ValueError, match="3 values"):
        f.values = [1, 2, 3]
    f.method, f.bounds_error, f.fill_value = "nearest", False, -1
    assert f([1.5, 9]).tolist() == [30, -1]
    for each in (f, copy.deepcopy(f), pickle.loads(pickle.dumps(f))):
        for array in (each.values, each.grid[0]):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 1
    for name in ("grid", "precision", "value"):
        with pytest.raises(AttributeError):
            setattr(f, name, None)


def test_masks_and_dimension_names_are_heeded():
    holed = np.ma.masked_equal([0, 2, -999], -999)
    f = texeldb.RegularGridInterpolator([range(3)], holed, bounds_error=False, device="host")
    assert_same(f(np.ma.masked_equal([0.5, 1.5, 0], 0)), np.array([1, np.nan, np.nan]))
    g = texeldb.RegularGridInterpolator([[0, 1]] * 2, [[0, 1], [2, 3]], device="host")
    assert g((xr.DataArray([0, 1], dims="y"), xr.DataArray([0, 1], dims="x"))).tolist() == [
        [0, 1],
        [2, 3],
    ]


def test_coordinates_keep_their_own_precision():
    x = np.arange(1.0, 3000)
    f = texeldb.RegularGridInterpolator([x], x.astype("f4"), "nearest", device="host")
    assert f([2500.49999, 2500.50001]).tolist() == [2500, 2501]
    g = texeldb.RegularGridInterpolator([np.float32([0.1, 0.7])], [1, 2], device="host")
    assert g([0.1, 0.7]).tolist() == [1, 2]


def test_it_refuses_what_it_lacks():
    with pytest.raises(ValueError, match="not one of"):
        texeldb.RegularGridInterpolator(GRID[:1], np.ones(6), "septic")
    f = texeldb.RegularGridInterpolator(GRID[:1], [1, 2, np.nan, 4, 5, 6], device="host")
    for method, nu, message in [
        ("cubic", [-1], "whole orders"),
        ("cubic", [1.5], "whole orders"),
        ("cubic", [1, 1], "whole orders"),
        ("cubic", [2], "finite"),
        ("nearest", [2], "no higher derivatives"),
    ]:
        with pytest.raises(ValueError, match=message):
            f([2], method, nu=nu)
