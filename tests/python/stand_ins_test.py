"""`interp` and `interpn` against NumPy's and SciPy's, on seeded random cases."""

import inspect

import numpy as np
import pytest
import scipy.interpolate
import xarray as xr

import texeldb

ODD = [np.nan, np.inf, -np.inf]


def assert_same(ours, theirs, tolerance=1e-11):
    assert (type(ours), ours.shape, ours.dtype) == (type(theirs), theirs.shape, theirs.dtype)
    for part in (np.real, np.imag):
        np.testing.assert_allclose(part(ours), part(theirs), rtol=tolerance, atol=tolerance)


def check_interp(*arguments, device="host", **options):
    with np.errstate(invalid="ignore" if options.get("period") else "warn"):
        ours = texeldb.interp(*arguments, **options, device=device)
        assert_same(ours, np.interp(*arguments, **options))


def check_interpn(*arguments, device="host", tolerance=1e-11, **options):
    with np.errstate(invalid="ignore"):
        theirs = scipy.interpolate.interpn(*arguments, **options)
    assert_same(texeldb.interpn(*arguments, **options, device=device), theirs, tolerance)


def sprinkled(random, values, odd, share):
    return np.where(random.random(values.shape) < share, random.choice(odd, values.shape), values)


def random_curve(random, count):
    """Many of its nodes repeat, and some of its values are not finite."""
    xp = np.sort(random.choice(random.uniform(-5, 5, count), count))
    x = np.concatenate([random.uniform(-7, 7, 40), xp, np.nextafter(xp, -9), ODD])
    return x, xp, sprinkled(random, random.normal(size=count), ODD, random.choice([0, 0.3]))


def random_grid(random, dimensions, least=4):
    sizes = random.integers(least, 7, dimensions)
    grid = [np.cumsum(random.uniform(0.5, 1, size))[:: random.choice([1, -1])] for size in sizes]
    xi = [sprinkled(random, random.uniform(0, nodes.max() + 0.5, 50), nodes, 0.3) for nodes in grid]
    return grid, random.normal(size=sizes), np.stack(xi, axis=-1)


@pytest.mark.parametrize(
    ("ours", "theirs"), [(texeldb.interp, np.interp), (texeldb.interpn, scipy.interpolate.interpn)]
)
def test_the_signatures_begin_alike(ours, theirs):
    def listed(function):
        parameters = inspect.signature(function).parameters.values()
        return [(x.name, str(x.default)) for x in parameters if x.kind != x.KEYWORD_ONLY]

    assert listed(ours) == listed(theirs)


def test_interp_on_random_curves():
    random = np.random.default_rng(1)
    for _ in range(300):
        x, xp, fp = random_curve(random, random.integers(1, 9))
        if random.random() < 0.3:
            xp = np.sort(sprinkled(random, xp, ODD[1:], 0.4))
        if random.random() < 0.3:
            fp = np.stack([fp, random.permutation(fp)], axis=1).view(complex)[:, 0]
        check_interp(x, xp, fp, *random.choice([None, -9, np.nan], 2))


def test_interp_with_a_period():
    random = np.random.default_rng(2)
    for _ in range(100):
        x, xp, fp = random_curve(random, random.integers(1, 9))
        check_interp(x, random.permutation(xp), fp, left=7, period=random.choice([3, -2.5, 360]))
    turn = np.linspace(0, 2 * np.pi, 9) + 0.1  # Its ends meet, or all but meet.
    check_interp(np.linspace(-9, 9, 99), turn, np.sin(turn), period=2 * np.pi)
    check_interp(370, [0, 90, 360], [1, 2j, 3], period=360)


@pytest.mark.parametrize(
    "x", [1, 1.5, np.float32(0.1), np.array(2), [], [[0, 3], [1, 2]], range(3), np.ones((0, 2))]
)
@pytest.mark.parametrize("dtype", [bool, np.int8, np.float16, np.float32, np.complex64])
def test_interp_shapes_and_types(x, dtype):
    check_interp(x, np.float32([0.1, 0.7, 2.5]), np.array([1, 0, 3], dtype), 5, 6)


@pytest.mark.parametrize(
    ("error", "arguments"),
    [
        (ValueError, (1, [], [])),
        (ValueError, (1, [0, 1], [0])),
        (ValueError, (1, [[0, 1]], [[0, 1]])),
        (ValueError, (1, 0, 0)),
        (ValueError, (1, [0, 1], [0, 1], None, None, 0)),
        (TypeError, (np.array([1j]), [0, 1], [0, 1])),
        (TypeError, (np.array([1], "datetime64[D]"), [0, 1], [0, 1])),
        (TypeError, (1, [0, 1], ["a", "b"])),
        (TypeError, (1, [0], [0], 1j)),
    ],
)
@pytest.mark.parametrize("function", [texeldb.interp, np.interp])
def test_interp_refuses_what_numpy_does(function, error, arguments):
    with pytest.raises(error):
        function(*arguments)


def test_interp_gives_no_nonsense_where_numpy_does():
    for xp in ([2, 1, 0], [0, 2, 1], [0, np.nan, 2]):
        with pytest.raises(ValueError, match="ascending"):
            texeldb.interp(1, xp, [1, 2, 3])
    holed = np.ma.masked_equal([0, 2, -999], -999)
    assert_same(texeldb.interp([0.5, 1.5], range(3), holed, device="host"), np.array([1, np.nan]))


@pytest.mark.parametrize("fill_value", [np.nan, -7, None])
@pytest.mark.parametrize("method", ["linear", "nearest"])
def test_interpn_with_values_and_points_that_are_not_finite(method, fill_value):
    random = np.random.default_rng(3)
    for _ in range(40):
        grid, values, xi = random_grid(random, random.integers(1, 4), least=2)
        values = sprinkled(random, values, ODD, random.choice([0, 0.15]))
        if random.random() < 0.3:
            values = np.stack([values, -values], axis=-1)
        check_interpn(grid, values, sprinkled(random, xi, ODD, 0.05), method, False, fill_value)


@pytest.mark.parametrize(
    ("method", "dimensions"),
    [("pchip", 1), *((m, n) for m in ("slinear_legacy", "cubic_legacy") for n in (1, 2, 3))],
)
def test_interpn_with_splines(method, dimensions):
    random = np.random.default_rng(4)
    for fill_value in (np.nan, 3, None):
        check_interpn(*random_grid(random, dimensions), method, False, fill_value)


def test_interpn_with_splinef2d():
    grid, values, xi = random_grid(np.random.default_rng(5), 2)
    check_interpn([np.sort(nodes) for nodes in grid], values, xi, "splinef2d", False)


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64, np.complex64, np.complex128])
@pytest.mark.parametrize(
    "method", ["linear", "nearest", "slinear", "cubic", "slinear_legacy", "cubic_legacy"]
)
def test_interpn_shapes_and_types(method, dtype):
    grid = (np.float32([0, 0.1, 0.7, 2]), range(5))
    values = np.random.default_rng(6).uniform(0, 3, (4, 5, 2)).astype(dtype)
    for xi in ([1, 2], (1, 2), ([[0.5], [1]], [1, 2, 3]), np.full((2, 3, 2), 0.3, np.float32)):
        # SciPy solves for "slinear" and "cubic" by iteration, which stops early.
        check_interpn(grid, values, xi, method, tolerance=1e-3)


def test_interpn_does_not_round_to_float32():
    check_interpn([np.float32([0.1, 0.7])], [1, 2], [0.1, 0.5, 0.7], bounds_error=False)
    check_interpn([[0.7, 1.1]], np.float32([1, 2]), np.float32([0.7, 0.9, 1.1]), bounds_error=False)


def test_interpn_on_an_axis_of_one_node():
    xi = [[1, 0.5], [1, 1], [2, 0.5]]
    for fill_value in (np.nan, None):
        check_interpn([[1], [0, 1]], [[2.0, 4.0]], xi, "linear", False, fill_value)


def test_interpn_heeds_dimension_names():
    field = xr.DataArray([[0, 1], [2, 3]], {"y": np.float32([0, 0.1]), "x": [0, 1]})
    assert texeldb.interpn((field.x, field.y), field, [0.5, 0], device="host").tolist() == [0.5]


@pytest.mark.parametrize(
    "arguments",
    [
        ([[0, 1]], [0, 1], [2]),
        ([[0, 1]], [0, 1], [np.nan]),
        ([[0, 1]], [0, 1], [0], "bilinear"),
        ([[0, 1], [0, 1]], np.eye(2), np.ones((4, 3))),
        ([[0, 1, 1]], [0, 1, 2], [0]),
        ([range(3)], range(3), [0], "cubic"),
        ([range(4)], [0, 1, np.nan, 3], [0], "cubic_legacy"),
        ([range(4)], [0, 1, 2, 3j], [0], "pchip"),
        ([range(4)] * 2, np.eye(4), [0, 0], "splinef2d", False, None),
        ([range(4)], np.eye(4), [0], "splinef2d"),
    ],
)
@pytest.mark.parametrize("function", [texeldb.interpn, scipy.interpolate.interpn])
def test_interpn_refuses_what_scipy_does(function, arguments):
    with pytest.raises(ValueError, match=r"\w"):
        function(*arguments)


@pytest.mark.parametrize("method", ["quintic", "quintic_legacy"])
def test_interpn_is_exact_for_a_quintic(method):
    x = np.arange(8.0)
    assert texeldb.interpn([x], x**5, [1.5], method, device="host") == pytest.approx([1.5**5])


def test_on_a_device():
    random = np.random.default_rng(7)
    x, xp, fp = random_curve(random, 200)
    check_interp(x, xp, sprinkled(random, fp, ODD, 0.1), right=9, device=None)
    grid, values, xi = random_grid(random, 2)
    check_interpn(grid, values, xi, "cubic_legacy", False, None, device=None)
    holed = sprinkled(random, values, ODD, 0.15)
    check_interpn(grid, holed, sprinkled(random, xi, ODD, 0.05), "linear", False, device=None)
