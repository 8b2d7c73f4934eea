"""Other libraries' arrays on a real card. It needs PyTorch, CuPy and JAX, each built for CUDA."""

import gc
import re
from pathlib import Path

import cupy
import jax
import numpy as np
import pytest
import scipy.interpolate
import torch

import texeldb

jax.config.update("jax_enable_x64", True)
random = np.random.default_rng(1)
AXES = {"x": np.linspace(0, 1, 9), "y": np.array([0, 0.1, 0.5, 1]), "z": np.linspace(0, 1, 5)}
CUBE = random.random((9, 4, 5), np.float32)
KEYS = np.unique(random.integers(-(2**62), 2**62, 1000))
HALF_A_SECOND = 10**9  # Of the card's clock.


class OnlyTheInterface:
    def __init__(self, values):
        self.array = cupy.asarray(values)
        self.__cuda_array_interface__ = self.array.__cuda_array_interface__


LIBRARIES = {
    "torch": (lambda x: torch.tensor(x, device="cuda"), lambda x: torch.from_dlpack(x).cpu()),
    "cupy": (cupy.asarray, lambda x: cupy.from_dlpack(x).get()),
    "jax": (jax.numpy.asarray, jax.numpy.from_dlpack),
    "interface": (OnlyTheInterface, lambda x: cupy.asarray(x).get()),
}


def pack():
    products = {"id": KEYS, "n": np.arange(len(KEYS)), "v": random.random((len(KEYS), 4), "f")}
    return texeldb.pack(
        texeldb.table(products, name="products", key="id"),
        texeldb.table({"a": [0, 10], "b": [4, 19], "n": [1, 2]}, name="bands", range=("a", "b")),
        texeldb.table({"v": CUBE}, name="cube", axes=AXES),
    )


@pytest.fixture(scope="module")
def db():
    return texeldb.open(pack())


@pytest.fixture(scope="module")
def host(db):
    return texeldb.open(db.pack, device="host")


@pytest.mark.parametrize("library", LIBRARIES)
def test_every_call_takes_and_gives_each_librarys_arrays(db, host, library):
    there, back = LIBRARIES[library]
    ids = np.append(random.choice(KEYS, 9999), 7)

    def expect(call, name, tolerance=0):
        found, wanted = call(db, there)[name], call(host, lambda x: x)[name]
        np.testing.assert_allclose(back(found), wanted.filled(0), 0, tolerance)
        nulls = np.ma.getmaskarray(wanted).reshape(len(wanted), -1)[:, 0]
        assert (
            not nulls.any()
            if found.nulls is None
            else (np.asarray(back(found.nulls)) == nulls).all()
        )

    expect(lambda db, put: db["products"].lookup(put(ids)), "n")
    expect(lambda db, put: db["products"].lookup(put(ids)), "v")
    expect(lambda db, put: db["bands"].lookup(put(np.arange(25, dtype=np.int16))), "n")
    expect(lambda db, put: db["products"].reduce(put(ids.reshape(-1, 8)), columns="n"), "n")
    points = random.uniform(-0.1, 1.1, (1000, 3))
    expect(lambda db, put: db["cube"].lookup(put(points)), "v", 1e-6)
    joined = "SELECT n + 1 AS m FROM input JOIN products ON k = id WHERE n % 2 = 0"
    expect(lambda db, put: db.query(joined, {"k": put(ids)}), "m")
    apart = [np.ascontiguousarray(x) for x in points.T]
    expect(lambda db, put: db["cube"].lookup(*map(put, apart)), "v", 1e-6)
    facts = {"k": random.integers(0, 50_000, 200_000), "x": random.random(200_000, "f")}
    grouped = "SELECT k, sum(x) AS total FROM input GROUP BY k ORDER BY k"
    expect(lambda db, put: db.query(grouped, {name: put(x) for name, x in facts.items()}), "total")


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64])
@pytest.mark.parametrize("view", [lambda x: x, lambda x: x[1::2, 3:], lambda x: x.swapaxes(0, 1)])
def test_strided_points_of_any_type(db, host, dtype, view):
    points = view(torch.rand(30, 20, 3, device="cuda").to(dtype))
    found = torch.from_dlpack(db["cube"].lookup(points)["v"])
    wanted = host["cube"].lookup(points.cpu().double().numpy())["v"]
    np.testing.assert_allclose(found.cpu(), wanted.reshape(points.shape[:2]), atol=1e-6)


@pytest.mark.parametrize("library", LIBRARIES)
def test_addresses_are_rows_of_sixteen_bytes(library):
    there, back = LIBRARIES[library]
    networks = {"net": ["2000::/8", "2001::/16", "10.0.0.0/8"], "n": [1, 2, 3]}
    table = texeldb.open(texeldb.table(networks, name="t", cidr="net"))["t"]
    addresses = np.zeros((3, 16), np.uint8)
    addresses[:2, :2] = [[0x20, 1], [0x20, 2]]
    addresses[2, 10:13] = [255, 255, 10]
    assert np.asarray(back(table.lookup(there(addresses), columns="n")["n"])).tolist() == [2, 1, 3]


def test_backward_and_repeating_strides(db):
    keys = cupy.asarray(KEYS[:3])
    assert cupy.from_dlpack(db["products"].lookup(keys[::-1])["n"]).tolist() == [2, 1, 0]
    repeated = cupy.broadcast_to(keys, (2, 3))
    assert cupy.from_dlpack(db["products"].lookup(repeated)["n"]).tolist() == [[0, 1, 2]] * 2


@pytest.mark.parametrize("library", ["torch", "cupy", "jax"])
def test_the_interpolator_answers_on_the_card(library):
    there, back = LIBRARIES[library]
    points, axes = random.random((100, 3)), tuple(AXES.values())
    found = texeldb.RegularGridInterpolator(axes, CUBE)(there(points))
    assert found.__dlpack_device__() == (2, 0)
    wanted = scipy.interpolate.RegularGridInterpolator(axes, CUBE)(points)
    np.testing.assert_allclose(back(found), wanted, atol=1e-6)


def test_an_update_from_the_card():
    db = texeldb.open(pack(), device="cuda")
    db.update("cube", torch.full(CUBE.shape, 3.0, device="cuda"))
    found = db["cube"].lookup(torch.rand(5, 3, device="cuda"))["v"]
    assert torch.from_dlpack(found).tolist() == pytest.approx([3] * 5)


def slowly_written(keys):
    """On the current stream. Until then it holds a key that has no row."""
    ready, late = torch.tensor(keys, device="cuda"), torch.full((len(keys),), 7, device="cuda")
    torch.cuda.synchronize()
    torch.cuda._sleep(HALF_A_SECOND)
    return late.copy_(ready)


def lookup_behind_a_slow_producer(db):
    """The answers as a third stream reads them, and whether the call returned before its input."""
    products, producer, consumer = db["products"], torch.cuda.Stream(), torch.cuda.Stream()
    with producer:
        torch.from_dlpack(products.lookup(slowly_written(KEYS[3:6]))["n"]).clone()
        result = products.lookup(slowly_written(KEYS[:3]))
        did_not_wait = not producer.query()
    with consumer:
        return torch.from_dlpack(result["n"]).tolist(), did_not_wait


def test_work_is_ordered_on_the_callers_stream(db):
    assert lookup_behind_a_slow_producer(db) == ([0, 1, 2], True)


def test_that_fails_without_the_order_after_the_producer(monkeypatch):
    db = texeldb.open(pack())  # A table keeps the options of its last call.
    elsewhere = torch.cuda.Stream()
    options = texeldb._core.CudaOptions
    monkeypatch.setattr(
        texeldb._lanes._TorchLane,
        "options",
        lambda lane: options(elsewhere.cuda_stream, lane._allocate),
    )
    assert lookup_behind_a_slow_producer(db)[0] != [0, 1, 2]


def test_that_fails_without_the_order_before_the_consumer(db, monkeypatch):
    monkeypatch.setattr(texeldb._core, "cuda_wait", lambda *_: None)
    assert lookup_behind_a_slow_producer(db)[0] != [0, 1, 2]


@pytest.mark.parametrize("reused_as_out", [False, True])
def test_answers_last_until_another_stream_has_read_them(db, reused_as_out):
    first, second = (torch.tensor(KEYS[at : at + 3], device="cuda") for at in (0, 3))
    result = db["products"].lookup(first)
    with torch.cuda.Stream():
        torch.cuda._sleep(HALF_A_SECOND)
        taken = torch.from_dlpack(result["n"])
        copied = taken.clone()
    if not reused_as_out:
        result = taken = None
    later = [db["products"].lookup(second, out=result) for _ in range(8)]
    torch.cuda.synchronize()
    assert (copied.tolist(), later[-1]["n"].to_numpy().tolist()) == ([0, 1, 2], [3, 4, 5])


def test_bad_input_is_named_and_harmless():
    db = texeldb.open(pack(), device="cuda")
    keys = torch.tensor(KEYS[:3], device="cuda")
    products = db["products"]
    with pytest.raises(TypeError, match="complex64"):
        products.lookup(keys.to(torch.complex64))
    with pytest.raises(ValueError, match=r"shape \(..., 3\)"):
        db["cube"].lookup(torch.ones(4, 2, device="cuda"))
    with pytest.raises(texeldb.DataError, match="7"):
        products.lookup(torch.tensor([7], device="cuda"), strict=True)
    crooked = OnlyTheInterface(KEYS)
    crooked.__cuda_array_interface__ |= {"data": (crooked.array.data.ptr + 1, False), "shape": (2,)}
    with pytest.raises(texeldb.DataError, match="not aligned"):
        products.lookup(crooked)
    assert torch.from_dlpack(products.lookup(keys)["n"]).tolist() == [0, 1, 2]
    db.close()
    with pytest.raises(texeldb.UsageError, match="closed"):
        products.lookup(keys)


def test_running_out_of_memory_is_survived():
    wide = texeldb.table({"v": np.ones((2, 1024), np.float32)}, name="wide")
    table = texeldb.open(wide, device="cuda")["wide"]
    rows = np.zeros(1 << 27, np.int32)  # Their answers take 512 GiB.
    for there in LIBRARIES["torch"][0], cupy.asarray, OnlyTheInterface:
        with pytest.raises((MemoryError, RuntimeError), match=r"(?i)memory"):
            table.lookup(there(rows))
        assert table.lookup(there(rows[:2]))["v"].to_numpy().sum() == 2048


def test_results_give_their_memory_back(db):
    keys = torch.tensor(KEYS, device="cuda")
    gc.collect()
    before = torch.cuda.memory_allocated()
    kept = torch.from_dlpack(db["products"].lookup(keys)["n"])
    assert torch.cuda.memory_allocated() > before
    del kept
    assert torch.cuda.memory_allocated() == before


def test_the_readme_goes_from_a_tensor_to_a_tensor():
    readme = (Path(__file__).resolve().parents[2] / "README.md").read_text(encoding="utf-8")
    (snippet,) = (x for x in re.findall(r"```py\n(.*?)```", readme, re.S) if "from_dlpack" in x)
    names = {}
    exec(snippet, names)
    last = [each for each in names.values() if isinstance(each, torch.Tensor)][-1]
    assert len(snippet.splitlines()) == 5 and last.is_cuda
