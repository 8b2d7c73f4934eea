"""`texeldb.jax` on JAX's default device: a card if there is one."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from grids import CASES, packed_answers, random_grid, scipys_answers, shop
from jax.test_util import check_grads

from texeldb.jax import interpolate, lookup, reduce

every_case = pytest.mark.parametrize(("method", "rank"), CASES)
assert_close = partial(np.testing.assert_allclose, rtol=1e-9, atol=1e-9)


@pytest.fixture
def x64():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


@pytest.fixture(scope="module")
def db():
    return shop()


@every_case
def test_answers_are_those_of_a_packed_table(x64, method, rank):
    problem = random_grid(rank, points=200, reach=0.3)
    first = "null" if method in ("cubic", "pchip") else "wrap:12"
    edges = [first, "extrapolate", "clamp", "null", "clamp", "clamp"][:rank]
    assert_close(interpolate(*problem, method, edges), packed_answers(*problem, method, edges))


@every_case
def test_check_grads(x64, method, rank):
    axes, values, points = random_grid(rank, points=4, reach=0.2)
    function = partial(interpolate, axes, method=method, edge="extrapolate")
    check_grads(function, (values, points), order=2 if rank < 6 else 1, eps=1e-6)


def test_a_point_without_an_answer_gives_nan_and_no_gradient():
    function = partial(interpolate, [jnp.arange(4.0)], edge="null")
    values, points = jnp.array([0, 10, 30, np.nan]), jnp.array([[0.5], [-1], [np.nan], [2.5], [2]])
    assert_close(function(values, points), [5, np.nan, np.nan, np.nan, 30])
    of_values, of_points = jax.grad(lambda *x: (function(*x) ** 2).sum(), (0, 1))(values, points)
    assert_close(of_values, [5, 5, 60, 0])
    assert_close(of_points[:, 0], [100, 0, 0, 0, 0])


def test_jit_and_vmap(x64):
    axes, values, points = random_grid(2, points=12)
    expected = scipys_answers(axes, values, points, "linear")
    function, both = partial(interpolate, axes), np.stack([values, 2 * values])
    assert_close(jax.jit(jax.vmap(function, (None, 0)))(values, points), expected)
    assert_close(jax.jit(jax.vmap(function, (0, None)))(both, points), [expected, 2 * expected])
    each_points = jax.vmap(jax.grad(lambda *x: function(*x).sum()), (None, 0))(values, points)
    assert_close(each_points.sum((1, 2)), np.ones((12, 2)))


@pytest.mark.parametrize("dtype", [jnp.float16, jnp.bfloat16, jnp.float32])
def test_the_type_is_kept(dtype):
    found = interpolate([[0, 4]], jnp.array([0, 8], dtype), jnp.array([[1]], dtype))
    assert (found.dtype, found.tolist()) == (dtype, [2])


def test_keys_and_ranges_under_jit_and_vmap(db):
    ask = jax.jit(jax.vmap(partial(lookup, db["products"])))
    values, nulls, found = ask(jnp.array([[30, 99], [20, 10]]))
    assert values["price"].tolist() == [[8, 0], [0, 4.5]]
    assert values["vector"][1].tolist() == [[2, 3], [0, 1]]
    assert nulls["price"].tolist() == [[False, True], [True, False]]
    assert found.tolist() == [[True, False], [True, True]]
    assert lookup(db["bands"], jnp.array([3, 5, 19])).values["band"].tolist() == [1, 0, 2]


def test_bags(db):
    bag = jax.jit(partial(reduce, db["products"], columns="vector"))
    assert bag(jnp.array([[10, 20], [30, 99]])).values["vector"].tolist() == [[2, 4], [4, 5]]
    ids, offsets, weights = map(jnp.array, ([10, 20, 30], [0, 1, 3], [2.0, 1, -1]))
    ragged = bag(ids, offsets=offsets, weights=weights)
    assert ragged.values["vector"].tolist() == [[0, 2], [-2, -2]]


@pytest.mark.parametrize("keys", [np.array([10 + 2**32]), np.int64(10 + 2**32)])
def test_a_key_is_not_cut_short(db, keys):
    with pytest.raises(TypeError, match="needs jax_enable_x64"):
        lookup(db["products"], keys)


def test_gradients_to_the_axes_are_refused():
    with pytest.raises(ValueError, match="do not flow to the axes"):
        jax.grad(lambda x: interpolate([x], jnp.ones(2), jnp.ones(1)))(jnp.arange(2.0))
