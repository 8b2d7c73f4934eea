"""Resident arrays, and a PyOpenCL user's own queue, arrays and kernels."""

import gc

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pytest

import texeldb

SOURCE = """
#include "texeldb.cl"
__kernel void sizes(__global const uint* codes, TEXELDB db, int scale, __global long* out) {
    const size_t i = get_global_id(0);
    const ports_row port = ports_find(db, codes[i]);
    out[i] = port.found ? scale * port.n : -1;
}
"""


@pytest.fixture(scope="module")
def queue(device):
    return cl.CommandQueue(cl.Context([device.queue.device]))


@pytest.fixture(scope="module")
def mine(shop, queue):
    return texeldb.open(shop, queue=queue, storage="buffer")


def test_pyopencl_arrays_in_and_out(mine, queue):
    assert mine.queue == queue
    found = mine["vectors"].lookup(
        cla.to_device(queue, np.array([9, 3, 7, 1]))[1:], row_numbers=True
    )
    values, missing = found["v"].values, found.missing.values
    assert found.download().row_numbers.tolist() == [3, None, 1]
    del found
    gc.collect()
    assert values.get().tolist() == [[6, 7], [0, 0], [2, 3]]
    assert missing.get().tolist() == [False, True, False]


def test_a_lookup_waits_for_its_arrays_events(mine, queue):
    other = cl.CommandQueue(queue.context)
    rows, gate = cla.to_device(other, np.array([0, 0])), cl.UserEvent(queue.context)
    later = np.array([2, 3])
    rows.add_event(cl.enqueue_copy(other, rows.data, later, is_blocking=False, wait_for=[gate]))
    found = mine["vectors"].lookup(rows, row_numbers=True)
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert found["v"].to_numpy().tolist() == [[4, 5], [6, 7]]


def test_lookups_chain_on_the_device_and_reuse_buffers(device):
    products = device["products"].lookup(device.upload([20, 10, None]))
    days = device.upload(np.full(3, "2024-03-01", "datetime64[D]"))
    rates = device["rates"].lookup(products["currency"], days)
    assert rates.download()["rate"].tolist() == [0.125, 1.5, None]
    address = rates["rate"].values.data.int_ptr
    device["rates"].lookup(device.upload(["GBP", "USD", None]), days, out=rates).wait()
    assert rates["rate"].values.data.int_ptr == address
    assert rates.download().found.tolist() == [True, False, False]
    assert products["category"].to_numpy().tolist() == ["cups", "tea", None]


def test_wrapping_gives_nulls_and_a_type(mine, queue):
    codes = cla.to_device(queue, mine.pack.encode(["SFO", "SFO", "OSL"]).values)
    nulls = cla.to_device(queue, np.uint8([0, 1, 0]))
    found = mine["ports"].lookup(mine.wrap(codes, nulls=nulls, type="string"))
    assert found["n"].nulls.get().tolist() == [0, 1, 1]
    assert found["n"].values.get().tolist() == [1, 0, 0]


def test_bags_and_empty_arrays(mine, queue):
    ids = cla.to_device(queue, np.array([[0, 1], [2, 3]]))
    weights = cla.to_device(queue, np.float32([[1, 2], [0.5, 0]]))
    assert mine["vectors"].reduce(ids, weights=weights)["v"].to_numpy().tolist() == [
        [4, 7],
        [2, 2.5],
    ]
    ragged = mine["vectors"].reduce(ids.reshape(-1), offsets=mine.upload([0, 1, 4]))
    assert ragged["v"].to_numpy().tolist() == [[0, 1], [12, 15]]
    assert mine["vectors"].lookup(cla.empty(queue, 0, np.int64))["v"].values.get().shape == (0, 2)


@pytest.mark.parametrize("storage", ["buffer", "image"])
def test_the_users_own_kernel(shop, queue, storage):
    db = texeldb.open(shop, queue=queue, storage=storage)
    out = cla.empty(queue, 3, np.int64)
    db.build(SOURCE).sizes(queue, (3,), None, db.upload(["", "OSL", "SFO"]), db, np.int32(5), out)
    assert out.get().tolist() == [15, -1, 5]


def test_a_kernel_that_pyopencl_built(mine, queue):
    source = mine.header() + SOURCE.replace('#include "texeldb.cl"', "")
    kernel = cl.Kernel(cl.Program(queue.context, source).build(cache_dir=False), "sizes")
    codes, out = mine.upload(["Ålesund"]).values, cla.empty(queue, 1, np.int64)
    mine.bind(kernel, 1)
    for position, argument in ((0, codes.data), (2, np.int32(2)), (3, out.data)):
        kernel.set_arg(position, argument)
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
    assert out.get().tolist() == [4]


def test_mistakes_with_kernels(mine, host, queue):
    with pytest.raises(texeldb.BuildError, match=r"mine\.cl:2"):
        mine.build("\n__kernel void k() { oops; }", name="mine.cl")
    with pytest.raises(texeldb.DeviceError, match="on the host"):
        host.build(SOURCE)
    with pytest.raises(TypeError, match=r"pyopencl\.Kernel"):
        mine.bind(1234, 0)
    program, out = mine.build(SOURCE), cla.empty(queue, 1, np.int64)
    with pytest.raises(AttributeError, match="no kernel 'size'"):
        _ = program.size
    with pytest.raises(TypeError, match="4 arguments, not 1"):
        program.sizes(queue, (1,), None, mine)
    with pytest.raises(TypeError, match="argument 0 is a ndarray"):
        program.sizes(queue, (1,), None, np.uint32([1, 2]), mine, np.int32(1), out)


def test_mistakes_with_arrays(mine, device, host, queue):
    rows = cla.to_device(queue, np.arange(4))
    for call, error, message in [
        (lambda: device["vectors"].lookup(rows), texeldb.DataError, "another OpenCL context"),
        (lambda: host["vectors"].lookup(rows), texeldb.DeviceError, "on the host"),
        (lambda: host.upload([1]), texeldb.DeviceError, "on the host"),
        (lambda: mine["vectors"].lookup(rows[::2]), ValueError, "contiguous"),
        (lambda: mine["vectors"].lookup(cla.empty(queue, 1, complex)), TypeError, "complex"),
        (lambda: mine["vectors"].lookup(rows, out=[]), TypeError, "DeviceResult"),
        (lambda: mine["plane"].lookup(rows, np.arange(4)), TypeError, "some arrays"),
        (lambda: mine["plane"].lookup(rows, rows[:2]), texeldb.DataError, "2 rows"),
        (lambda: mine["ports"].lookup(device.upload(["SFO"])), ValueError, "another database"),
        (lambda: mine.wrap(rows, type="string"), TypeError, "uint32"),
        (lambda: mine.wrap(rows, nulls=cla.empty(queue, 3, bool)), ValueError, "4 rows"),
        (lambda: mine.wrap(np.arange(4)), TypeError, "ndarray"),
    ]:
        with pytest.raises(error, match=message):
            call()
