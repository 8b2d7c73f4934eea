"""`texeldb.torch` on the CPU, and on a card if there is one."""

import copy
import subprocess
import sys

import numpy as np
import pytest
import torch
from grids import CASES, packed_answers, random_grid, scipys_answers, shop

from texeldb.torch import Bag, Grid, Lookup, interpolate

needs_a_card = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA card")
every_case = pytest.mark.parametrize(("method", "rank"), CASES)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_a_card)])
def tensor(request):
    return lambda values, **options: torch.tensor(values, device=request.param, **options)


@pytest.fixture(scope="module")
def db():
    return shop()


def assert_close(actual, expected, tolerance=1e-10):
    np.testing.assert_allclose(actual.detach().cpu().double(), expected, tolerance, tolerance)


def test_importing_texeldb_imports_neither_library():
    source = "import sys, texeldb; print({'torch', 'jax'} & set(sys.modules)); print(texeldb.torch)"
    printed = subprocess.check_output([sys.executable, "-c", source], text=True)
    assert printed.startswith("set()\n<module 'texeldb.torch'")


@pytest.mark.parametrize(("method", "rank"), [x for x in CASES if x[0] != "tetrahedral"])
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-10), (torch.float32, 2e-5)])
def test_answers_are_scipys(tensor, method, rank, dtype, tolerance):
    axes, values, points = random_grid(rank)
    found = interpolate(axes, tensor(values, dtype=dtype), tensor(points, dtype=dtype), method)
    assert found.dtype == dtype
    assert_close(found, scipys_answers(axes, values, points, method), tolerance)


@every_case
@pytest.mark.parametrize("edge", ["null", "clamp", "extrapolate", "wrap:12"])
def test_edges_are_those_of_a_packed_table(tensor, method, rank, edge):
    axes, values, points = random_grid(rank, points=200, reach=0.3)
    points[0, 0] = np.nan
    if edge.startswith("wrap") and method in ("cubic", "pchip"):
        with pytest.raises(ValueError, match="only in a packed table"):
            interpolate(axes, tensor(values), tensor(points), method, edge)
        return
    found = interpolate(axes, tensor(values), tensor(points), method, edge)
    assert_close(found, packed_answers(axes, values, points, method, edge), 1e-9)


@every_case
@pytest.mark.parametrize("edge", ["clamp", "extrapolate"])
def test_gradcheck(tensor, method, rank, edge):
    axes, *arrays = random_grid(rank, points=4, reach=0.2)
    inputs = [tensor(each, requires_grad=True) for each in arrays]

    def function(values, points):
        return interpolate(axes, values, points, method, edge)

    # A card adds to a node in any order.
    assert torch.autograd.gradcheck(function, inputs, nondet_tol=1e-12)
    assert torch.autograd.gradgradcheck(function, inputs, nondet_tol=1e-12, fast_mode=True)


@every_case
def test_opcheck(tensor, method, rank):
    axes, values, points = random_grid(rank, points=4)
    for axis in range(rank if method in ("cubic", "pchip") else 0):
        values = values.repeat(2, axis)
    values, points, given = (
        tensor(each, requires_grad=True) for each in (values, points, np.ones((4, 2)))
    )
    grid = (points, [tensor(x) for x in axes], method, ",".join(["clamp"] * rank), [0] * rank)
    torch.library.opcheck(torch.ops.texeldb.pull, (values, *grid, True))
    torch.library.opcheck(torch.ops.texeldb.push, (given, *grid))
    torch.library.opcheck(torch.ops.texeldb.slope, (given, values, *grid))


def test_a_point_without_an_answer_gives_nan_and_no_gradient(tensor):
    values = tensor([0.0, 10, 30, np.nan], requires_grad=True)
    points = tensor([[0.5], [-1], [np.nan], [2.5], [2]], requires_grad=True)
    found = interpolate([[0, 1, 2, 3]], values, points, edge="null")
    assert_close(found, [5, np.nan, np.nan, np.nan, 30])
    (found**2).sum().backward()
    assert_close(values.grad, [5, 5, 60, 0])
    assert_close(points.grad[:, 0], [100, 0, 0, 0, 0])


def test_shapes_and_strides(tensor):
    axes, values, points = random_grid(2, channels=(), points=12)
    expected = scipys_answers(axes, values, points, "linear")
    values, points = tensor(values.T.copy()).T, tensor(points.T.copy()).T
    assert_close(interpolate(axes, values, points.reshape(3, 4, 2)), expected.reshape(3, 4))
    assert_close(interpolate(axes, values, points[0]), expected[0])
    assert interpolate(axes, values, points[:0]).shape == (0,)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_narrow_floats(tensor, dtype):
    grid = Grid([[0, 1000.1]], torch.nn.Parameter(tensor([0.0, 8]))).to(dtype)
    found = grid(tensor([[250.0]], dtype=dtype))
    found.sum().backward()
    assert (found.dtype, grid.values.grad.dtype, grid.axes[0][1]) == (dtype, dtype, 1000.1)
    assert_close(found, [2], 1e-2)
    assert_close(grid.values.grad, [0.75, 0.25], 1e-2)


def test_a_grid_is_learned_and_saved(tensor):
    axes, truth, points = random_grid(2, points=500)
    wanted = tensor(scipys_answers(axes, truth, points, "linear"))
    grid = Grid(axes, torch.nn.Parameter(tensor(np.zeros_like(truth))))
    optimiser = torch.optim.Adam(grid.parameters(), 0.2)
    for _ in range(300):
        optimiser.zero_grad()
        (grid(tensor(points)) - wanted).square().mean().backward()
        optimiser.step()
    again = Grid(axes, tensor(np.zeros_like(truth)))
    again.load_state_dict(grid.state_dict())
    assert_close(again.values, truth, 1e-3)


@pytest.mark.parametrize("method", ["linear", "cubic"])
def test_it_compiles_whole(tensor, db, method):
    axes, values, points = random_grid(2)
    grid = Grid(axes, torch.nn.Parameter(tensor(values)), method)
    prices = Lookup(db["products"], "price")

    def loss(points, ids):
        return grid(points).square().sum() * prices(ids).values["price"].sum()

    results = []
    for function in loss, torch.compile(loss, fullgraph=True):
        inputs = tensor(points, requires_grad=True), tensor([10, 30, 7], dtype=torch.int32)
        total = function(*inputs)
        results.append([total, *torch.autograd.grad(total, [grid.values, inputs[0]])])
    torch.testing.assert_close(*results)


def test_vmap(tensor):
    axes, values, points = random_grid(2, points=12)
    mapped = torch.vmap(lambda each: interpolate(axes, tensor(values), each))
    found = mapped(tensor(points).reshape(3, 4, 2))
    expected = scipys_answers(axes, values, points, "linear")
    assert_close(found.reshape(12, 2), expected)
    grids = torch.vmap(lambda each: interpolate(axes, each, tensor(points)))
    assert_close(grids(tensor(np.stack([values, 2 * values]))), [expected, 2 * expected])


def test_vmap_of_lookups_and_bags(tensor, db):
    ids, bag = tensor([[10, 30], [30, 99]]), Bag(db["products"], columns="price")
    found = torch.vmap(Lookup(db["products"], "price"), 1)(ids)
    assert found.values["price"].tolist() == [[4.5, 8], [8, 0]]
    sums = torch.vmap(lambda each: bag(each, offsets=tensor([0, 2])))(ids)
    assert sums.values["price"].tolist() == [[12.5], [8]]


def test_keys_ranges_and_strings(tensor, db):
    products = copy.deepcopy(Lookup(db["products"]))
    values, nulls, found = products(tensor([[30, 99], [20, 10]]))
    assert values["price"].tolist() == [[8, 0], [0, 4.5]]
    assert values["vector"][1].tolist() == [[2, 3], [0, 1]]
    assert nulls["price"].tolist() == [[False, True], [True, False]]
    assert found.tolist() == [[True, False], [True, True]]
    assert Lookup(db["bands"], "band")(tensor([3, 5, 19])).values["band"].tolist() == [1, 0, 2]
    codes = tensor(db.pack.encode(["OSL", "SFO"]).values.view(np.int32))
    assert Lookup(db["ports"])(codes).values["n"].tolist() == [2, 1]
    torch.library.opcheck(torch.ops.texeldb.lookup, ([tensor([10, 7])], products._handle, False))


def test_bags(tensor, db):
    bag = Bag(db["products"], columns="vector")
    assert bag(tensor([[10, 20], [30, 99]])).values["vector"].tolist() == [[2, 4], [4, 5]]
    ragged = bag(tensor([10, 20, 30]), offsets=tensor([0, 1, 3]), weights=tensor([2.0, 1, -1]))
    assert ragged.values["vector"].tolist() == [[0, 2], [-2, -2]]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"axes": [[0, 1, 2]]}, ValueError, r"the grid's shape \(3,\)"),
        ({"axes": [[0, 1]] * 7}, ValueError, "1 to 6 axes"),
        ({"axes": [[1, 1]]}, ValueError, "axis 0 must strictly ascend or descend"),
        ({"axes": [torch.ones(2, requires_grad=True)]}, ValueError, "do not flow to the axes"),
        ({"points": torch.ones(3)}, ValueError, r"shape \(..., 1\)"),
        ({"points": [[0.5]]}, TypeError, "points must be a tensor"),
        ({"points": torch.ones(1, 1, device="meta")}, ValueError, "points are on meta"),
        ({"method": "spline"}, ValueError, "'spline' is not one of"),
        ({"edge": "mirror"}, ValueError, "'mirror' is not one of"),
    ],
)
def test_bad_input_is_named(change, error, message):
    good = {"axes": [[0, 1]], "values": torch.ones(2), "points": torch.ones(1, 1)}
    with pytest.raises(error, match=message):
        interpolate(**good | change)


@needs_a_card
def test_a_card_never_answers_on_an_axis_that_is_out_of_order():
    values, points = torch.ones(3, device="cuda"), torch.ones(5, 1, device="cuda")
    assert interpolate([torch.tensor([0.0, 2, 1], device="cuda")], values, points).isnan().all()


@needs_a_card
def test_a_cuda_graph_replays_on_new_data(db):
    axes, values, points = random_grid(3)
    grid = Grid(axes, torch.nn.Parameter(torch.zeros(values.shape, dtype=torch.float64))).cuda()
    prices, bag = Lookup(db["products"], "price"), Bag(db["products"], columns="vector")
    at = torch.zeros(points.shape, dtype=torch.float64, device="cuda")
    ids = torch.zeros(1, 2, dtype=torch.int32, device="cuda")

    def step():
        found = grid(at)
        (gradient,) = torch.autograd.grad(found.sum(), grid.values)
        return found, gradient, prices(ids).values["price"], bag(ids).values["vector"]

    with torch.cuda.Stream():
        step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found, gradient, price, total = step()
    with torch.no_grad():
        for into, new in (grid.values, values), (at, points), (ids, [[30, 10]]):
            into.copy_(torch.tensor(new))
    graph.replay()
    assert_close(found, scipys_answers(axes, values, points, "linear"))
    assert_close(gradient.sum(), found.numel())
    assert (price.tolist(), total.tolist()) == ([[8, 4.5]], [[4, 6]])
