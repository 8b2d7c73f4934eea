"""Resident arrays, and a PyOpenCL user's own queue, arrays and kernels."""

import gc

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
import pyopencl.tools
import pytest

import texeldb
from texeldb import _events

COMPLETE = cl.command_execution_status.COMPLETE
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
    gate.set_status(COMPLETE)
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


@pytest.fixture
def gate(queue):
    """An event that holds work back until the test sets it, or ends."""
    event = cl.UserEvent(queue.context)
    yield event
    if event.command_execution_status != COMPLETE:
        event.set_status(COMPLETE)


@pytest.fixture(scope="module")
def fill(mine):
    return mine.build("__kernel void fill(__global long* x) { x[get_global_id(0)] = 3; }").fill


@pytest.mark.parametrize("form", ["column", "values", "wrapped", "result"])
def test_a_lookup_follows_the_users_kernel(mine, queue, gate, fill, form):
    rows = mine.upload([0])
    if form == "wrapped":
        rows = mine.wrap(cla.to_device(queue, np.array([0])))
    if form == "result":
        answers = mine["bands"].lookup(rows)
        rows = answers["n"]
    written = rows.values if form == "values" else rows
    event = fill(cl.CommandQueue(queue.context), (1,), None, written, wait_for=[gate])
    rows = answers["n"] if form == "result" else rows
    assert event in rows.values.events
    found = mine["vectors"].lookup(rows)
    gate.set_status(COMPLETE)
    assert found["v"].to_numpy().tolist() == [[6, 7]]


def test_buffers_are_written_again_only_after_the_users_kernel(mine, queue, gate, fill):
    answers = mine["bands"].lookup(mine.upload([0]))
    later = mine.upload([10])
    event = fill(cl.CommandQueue(queue.context), (1,), None, answers["n"], wait_for=[gate])
    mine["bands"].lookup(later, out=answers)
    gate.set_status(COMPLETE)
    event.wait()
    assert answers["n"].to_numpy().tolist() == [2]


def test_pooled_memory_stays_out_of_its_pool_while_work_is_pending(mine, queue, gate):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    rows = cla.to_device(queue, np.array([1]), allocator=pool)
    rows.add_event(gate)
    values = mine["vectors"].lookup(rows)["v"].values
    del rows
    gc.collect()
    assert pool.active_blocks == 1
    gate.set_status(COMPLETE)
    assert values.get().tolist() == [[2, 3]]
    mine.upload([1]).download()
    assert pool.active_blocks == 0


def test_a_kernel_flushes_the_queues_that_it_waits_for(run_script, monkeypatch):
    """Mesa starts on a queue only when it is flushed, where PoCL starts at once."""
    monkeypatch.setenv("RUSTICL_ENABLE", "llvmpipe")
    printed = run_script("""
        import signal, numpy as np, pyopencl as cl, pyopencl.array, texeldb
        mesa = [d for p in cl.get_platforms() if "rusticl" in p.name for d in p.get_devices()]
        if mesa:
            signal.alarm(120)
            first, second, third = map(cl.CommandQueue, [cl.Context(mesa[:1])] * 3)
            db = texeldb.open(texeldb.table({"x": [1]}), queue=first, storage="buffer")
            x = cl.array.to_device(second, np.int32([20]), async_=True)
            program = db.build("__kernel void twice(__global int* x) { *x *= 2; }")
            program.twice(third, (1,), None, x)
            print(x.get(first))
    """)
    if not printed:
        pytest.skip("Mesa's driver is not here")
    assert printed == "[40]\n"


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


def test_pending_calls_do_not_pile_up_in_their_arrays_events(mine, queue, gate, fill):
    rows = cla.to_device(queue, np.array([0]))
    for _ in range(10):
        fill(queue, (1,), None, rows, wait_for=[gate])
    results = [mine["vectors"].lookup(rows) for _ in range(10)]
    assert len(rows.events) == 2  # The last write and the last read.
    gate.set_status(COMPLETE)
    assert results[-1]["v"].to_numpy().tolist() == [[6, 7]]


def test_a_failed_read_spoils_neither_its_input_nor_its_pool(mine, queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    rows, answers = cla.to_device(queue, np.array([1]), allocator=pool), []
    failure = cl.UserEvent(queue.context)
    _events.record(failure, [answers], [rows.events], [rows])
    failure.set_status(-1)
    assert mine["vectors"].lookup(rows)["v"].to_numpy().tolist() == [[2, 3]]
    assert _events.waits_in([answers]) == [failure]
    del rows
    gc.collect()
    assert pool.active_blocks == 0


def test_a_kernel_binds_a_database_only_when_it_must(shop, queue, monkeypatch):
    db, bound, bind = texeldb.open(shop, queue=queue, storage="buffer"), [], texeldb.Database.bind
    monkeypatch.setattr(texeldb.Database, "bind", lambda *given: bound.append(bind(*given)))
    sizes, out = db.build(SOURCE).sizes, cla.empty(queue, 1, np.int64)
    arguments = (queue, (1,), None, db.upload(["SFO"]), db, np.int32(5), out)
    sizes(*arguments)
    sizes(*arguments)
    assert (len(bound), out.get()[0]) == (1, 5)
    sizes.kernel.set_arg(1, None)
    sizes(*arguments)
    assert (len(bound), out.get()[0]) == (2, 5)
    db.close()
    with pytest.raises(texeldb.UsageError, match="closed"):
        sizes(*arguments)
