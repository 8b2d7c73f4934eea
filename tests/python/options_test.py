"""Every option of a call, on each kind of call, with its arrays on the host and on the device."""

import threading

import numpy as np
import pyopencl as cl
import pytest

import texeldb

SQL = "SELECT n FROM input LEFT JOIN bands ON x BETWEEN lo AND hi"
CALLS = {
    "lookup": lambda db, x, **options: db["bands"].lookup(x, columns="n", **options),
    "reduce": lambda db, x, **options: db["bands"].reduce(x, length=1, columns="n", **options),
    "query": lambda db, x, **options: db.query(SQL, {"x": x}, **options),
}


@pytest.fixture(params=CALLS)
def call(request, device):
    return lambda x, **options: CALLS[request.param](device, x, **options)


@pytest.fixture(params=["host", "resident"])
def place(request, device):
    return np.array if request.param == "host" else device.upload


def values_of(result):
    return (result.download() if isinstance(result, texeldb.DeviceResult) else result)["n"].tolist()


def test_strict(call, place):
    assert values_of(call(place([0, 10]), strict=True)) == [1, 2]
    with pytest.raises(texeldb.DataError, match="1"):
        call(place([0, 7]), strict=True)


def test_progress_is_told_the_total_and_may_raise(call, place):
    reports = []
    call(place([0, 10, 3]), progress=lambda *report: reports.append(report))
    assert reports[-1] == (3, 3)
    with pytest.raises(ZeroDivisionError):
        call(place([0]), progress=lambda done, total: 1 / 0)


def test_out_on_the_host(call, place):
    out = call(np.array([0, 0]))
    memory = out.column("n").values
    assert call(place([10, 3]), out=out) is out
    assert values_of(out) == memory.tolist() == [2, 1]
    with pytest.raises(ValueError, match="out must be the result"):
        call(place([10, 3]), out=texeldb.table({"n": [1, 2]}).read())


def test_out_on_the_device(call, place, device):
    out = call(device.upload([0, 0]))
    memory = out["n"].values
    assert call(place([10, 3]), out=out) is out
    assert values_of(out) == memory.get().tolist() == [2, 1]


def test_wait_for(call, place, device):
    x, gate = place([0, 0]), cl.UserEvent(device.queue.context)
    other, later = cl.CommandQueue(device.queue.context), device.upload([10, 3]).values.data
    target = x if isinstance(x, np.ndarray) else x.values.data
    options = {"is_blocking": False} if target is x else {}
    written = cl.enqueue_copy(other, target, later, wait_for=[gate], **options)
    threading.Timer(0.1, gate.set_status, [cl.command_execution_status.COMPLETE]).start()
    assert values_of(call(x, wait_for=[written])) == [2, 1]
    with pytest.raises(TypeError, match="wait_for"):
        call(x, wait_for=[1])


def test_a_statements_out_follows_the_rows_that_it_keeps(host):
    sql = "SELECT category, price FROM input JOIN products ON id = product"
    out = host.query(sql, {"product": [10, 99]})
    for products, rows in (([20, 30, 99, 10], 3), ([99], 0), ([30, 20], 2)):
        host.query(sql, {"product": products}, out=out, count_misses=True)
        assert out.to_rows() == host.query(sql, {"product": products}).to_rows()
        assert (len(out), out.joins[0].misses) == (rows, len(products) - rows)


def test_a_strict_stream(host):
    stream = host.stream(SQL, [{"x": [0]}, {"x": [10, 7]}], strict=True)
    assert next(stream).to_rows() == [(1,)]
    with pytest.raises(texeldb.DataError, match="row 2"):
        next(stream)
