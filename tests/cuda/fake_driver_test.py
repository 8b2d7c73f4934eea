"""The CUDA back end with the real NVRTC and a driver whose kernels do nothing. So no answer can be
checked here, but every kernel must compile, and every failure must be survived."""

import ctypes
import gc
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
from kernel_kinds import STATEMENTS, TABLES, grid, look_up, products, reduce_bags

import texeldb
from texeldb import _core, _learn

OUT_OF_MEMORY, UNKNOWN = 2, 999
WAITS = ("cuCtxSynchronize", "cuStreamSynchronize", "cuEventSynchronize", "cuMemcpyDtoHAsync")

driver = ctypes.CDLL("libcuda.so.1")
driver.fake_allocate.restype = driver.fake_last_stream.restype = ctypes.c_size_t


class OnCard:
    """An array with nothing but the CUDA array interface."""

    def __init__(self, values, card=0, stream=None, view=lambda whole: whole):
        values = np.ascontiguousarray(values)
        self.start = driver.fake_allocate(ctypes.c_size_t(values.nbytes), card)
        ctypes.memmove(self.start, values.ctypes.data, values.nbytes)
        part = view(values)
        self.__cuda_array_interface__ = {
            "version": 3,
            "data": (self.start + part.ctypes.data - values.ctypes.data, False),
            "shape": part.shape,
            "strides": part.strides,
            "typestr": part.dtype.str,
            "stream": stream,
        }

    def __del__(self):
        driver.fake_free(ctypes.c_size_t(self.start))


def waits():
    return sum(driver.fake_calls(name.encode()) for name in WAITS)


def launches():
    return driver.fake_calls(b"cuLaunchKernel")


@pytest.fixture(autouse=True)
def nothing_is_left_behind():
    _learn._passes_on.cache_clear()
    gc.collect()
    before = driver.fake_held()
    yield
    driver.fake_fail_after(ctypes.c_long(-1), 0)
    driver.fake_capture(False)
    _learn._passes_on.cache_clear()
    gc.collect()
    assert driver.fake_held() == before


@pytest.mark.parametrize("storage", ["buffer", "image", "image-buffer"])
@pytest.mark.parametrize("kind", TABLES)
def test_every_lookup_compiles(kind, storage):
    before = launches()
    look_up(kind, storage, device="cuda")
    assert launches() > before


@pytest.mark.parametrize("how", ["sum", "mean", "min", "max"])
def test_every_bag_compiles(how):
    before = launches()
    reduce_bags(how, device="cuda")
    assert launches() >= before + 2


@pytest.mark.parametrize("sql", STATEMENTS)
def test_every_statement_compiles(sql):
    db = texeldb.open(products(key="id"), device="cuda", storage="buffer")
    before = launches()
    db.query(sql, {"k": OnCard([10, 20]), "x": OnCard([0.5, 2.0])}, [1] * sql.count("?"))
    assert launches() > before


@pytest.mark.parametrize("method", ["nearest", "linear", "cubic", "tetrahedral"])
@pytest.mark.parametrize("is_double", [False, True])
def test_every_pass_compiles(method, is_double):
    before = launches()
    memory = OnCard(np.zeros(1000))
    for kind in ("pull", "push", "slope"):
        shapes = {"points": "slope", "given": "pull", "out": kind}
        arrays = {
            name: _learn.Dense(memory.start, _learn.shape_of(like, method, [2, 2, 2], 1, 3))
            for name, like in shapes.items()
        }
        of = _learn.Pass(kind, method, "null,clamp,extrapolate", (0, 0, 0), kind == "pull")
        of.run(is_double, 0, 0, [_learn.Dense(memory.start, (2,))] * 3, arrays)
    assert launches() >= before + 3


def test_the_cards_are_listed_and_chosen():
    assert [x.platform for x in texeldb.devices() if x.name == "Fake card"] == ["cuda:0", "cuda:1"]
    assert texeldb.open(grid(1), device="cuda:1").device.platform == "cuda:1"
    assert texeldb.open(grid(1)).device.name != "Fake card"
    with pytest.raises(
        texeldb.DeviceError, match=r"no usable CUDA device matches 'cuda:2'.*cuda:1"
    ):
        texeldb.open(grid(1), device="cuda:2")


def test_a_card_that_computes_nothing_is_found_out(monkeypatch):
    monkeypatch.delenv("TEXELDB_STORAGE")
    with pytest.raises(texeldb.DeviceError, match="answers wrongly"):
        texeldb.open(grid(1), device="cuda")
    report = texeldb.check(grid(1), device="cuda")
    assert not report.passed and "WRONG" in str(report)


def test_a_database_follows_its_arrays_unless_a_device_was_named():
    x = OnCard(np.float32([1, 2]), card=1)
    assert texeldb.open(grid(1))["t"].lookup(x)["z"].__dlpack_device__() == (2, 1)
    for named in ("host", "cuda:0"):
        with pytest.raises(
            ValueError, match="the arrays are on cuda:1, but the database was opened"
        ):
            texeldb.open(grid(1), device=named)["t"].lookup(x)


@pytest.mark.parametrize("view", [lambda x: x, lambda x: x[::-1, ::2], lambda x: x.swapaxes(0, 1)])
def test_a_call_runs_on_the_callers_stream_and_does_not_wait(view):
    table = texeldb.open(grid(3), device="cuda", storage="buffer")["t"]
    points = OnCard(np.ones((4, 6, 3), np.float32), stream=0x1234, view=view)
    first = table.lookup(points)
    before = waits()
    result = table.lookup(points)
    assert (waits(), driver.fake_last_stream()) == (before, 0x1234)
    assert result["z"].shape == first["z"].nulls.shape == view(np.ones((4, 6))).shape


def test_a_result_goes_through_dlpack_and_outlives_its_database():
    db = texeldb.open(products(), device="cuda")
    column = db.upload(np.int32([[1, 2], [3, 4], [5, 6]]))
    owner, address, *layout = _core.read_capsule(column.__dlpack__(stream=7, max_version=(1, 0)))
    db.close()
    del column, db
    gc.collect()
    assert owner is not None and layout == [0, 32, [3, 2], [2, 1]]
    assert list((ctypes.c_int32 * 6).from_address(address)) == [1, 2, 3, 4, 5, 6]


def test_an_update_reaches_the_database_on_every_card():
    db = texeldb.open(grid(1))
    db["t"].lookup(OnCard(np.float32([1]), card=0))
    db.update("t", OnCard(np.float32([5, 6, 7, 8, 9]), card=1))
    assert db["t"].lookup(np.float32([1.5]))["z"].tolist() == [5.5]
    packs = [each.pack._core.checksum for each in db._session._on_cards.values()]
    assert packs == [db.pack._core.checksum] * 2


def test_bad_input_is_named_and_harmless():
    db = texeldb.open(grid(2))
    table, x = db["t"], OnCard(np.float32([1, 2]))
    stray = OnCard(np.float32([1, 2]))
    stray.__cuda_array_interface__["shape"] = (1 << 30,)
    for queries, error, message in [
        ((x, OnCard(np.float32([1, 2]), card=1)), ValueError, "different cards: cuda:0 and cuda:1"),
        ((x, np.float32([1, 2])), TypeError, "some arrays are on the device and some are not"),
        ((x, OnCard(np.float32([1]))), ValueError, r"differ in shape: 'x0' is \(2,\)"),
        ((x, OnCard(np.complex64([1, 2]))), TypeError, "complex64"),
        ((OnCard(np.ones((2, 3))),), ValueError, r"shape \(..., 2\)"),
        ((stray, stray), texeldb.DataError, "column 1 is not in the memory of cuda:0"),
    ]:
        with pytest.raises(error, match=message):
            table.lookup(*queries)
    assert len(table.lookup(x, x)) == 2
    db.close()
    with pytest.raises(texeldb.UsageError, match="closed"):
        table.lookup(x, x)


def test_a_call_that_must_wait_refuses_a_graph():
    table = texeldb.open(grid(1), device="cuda", storage="buffer")["t"]
    x = OnCard(np.float32([1, 2]), stream=0x1234)
    driver.fake_capture(True)
    assert len(table.lookup(x)) == 2
    with pytest.raises(texeldb.UsageError, match="being captured into a graph"):
        table.lookup(x, strict=True)


@pytest.mark.parametrize("status", [OUT_OF_MEMORY, UNKNOWN])
@pytest.mark.parametrize("storage", ["buffer", "image"])
def test_any_call_of_the_driver_may_fail(status, storage):
    keys = OnCard([10, 20])

    def work(db):
        db["t"].lookup(keys).wait()
        db["t"].lookup([10, 20], columns="price")
        db.query("SELECT k, count(*) FROM input GROUP BY k", {"k": keys})
        db.update(products(key="id"))

    errors = set()
    for count in itertools.count():
        db = None
        driver.fake_fail_after(ctypes.c_long(count), status)
        try:
            db = texeldb.open(products(key="id"), device="cuda:0", storage=storage)
            work(db)
        except texeldb.DeviceError as error:
            errors.add(str(error))
        if driver.fake_fail_after(ctypes.c_long(-1), 0) >= 0:
            break
        if db is not None:
            work(db)
    cause = "no memory left" if status == OUT_OF_MEMORY else "CUDA_ERROR_UNKNOWN"
    assert len(errors) > 8 and all(cause in error for error in errors)


@pytest.mark.parametrize(
    ("nvrtc", "driver_version", "message"),
    [
        ("/absent/libnvrtc.so", 12090, "NVRTC cannot be loaded from /absent/libnvrtc.so"),
        ("libm.so.6", 12090, "the library that should be NVRTC has no nvrtcVersion"),
        ("libnvrtc.so.12", 11080, "NVRTC 12.9 is too new for a driver of CUDA 11"),
    ],
)
def test_a_missing_or_mismatched_compiler_is_named(nvrtc, driver_version, message):
    source = f"""if True:
        import ctypes, texeldb
        ctypes.CDLL("libcuda.so.1").fake_set_version({driver_version})
        table = texeldb.table({{"n": [7]}})
        try:
            texeldb.open(table, device="cuda")
        except texeldb.DeviceError as error:
            print(error)
        print(texeldb.open(table, device="host").table().get(0))
    """
    environment = os.environ | {"TEXELDB_NVRTC": nvrtc}
    printed = subprocess.check_output([sys.executable, "-c", source], env=environment, text=True)
    assert message in printed and printed.endswith("{'n': 7}\n")
