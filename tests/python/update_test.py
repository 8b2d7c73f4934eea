import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyopencl.array
import pytest

import texeldb

FARE = """
#include "texeldb.cl"
__kernel void fare(TEXELDB db, __global int* out) { out[0] = fares_find(db, 2).fare; }
"""


def fares(ids, prices):
    columns = {"id": np.array(ids, np.int64), "fare": np.array(prices, np.int32)}
    return texeldb.table(columns, name="fares", key="id")


def colours(values):
    return texeldb.table(values, name="look", axes={"x": [0, 1], "y": [0, 1, 2]})


@pytest.fixture(params=["host", None])
def where(request):
    return {"device": request.param, "storage": "buffer"}


def test_tables_and_statements_follow_an_update(where):
    db = texeldb.open(fares([1, 2], [10, 20]), portable=True, **where)
    table, total = db["fares"], db.prepare("SELECT sum(fare) AS total FROM fares")
    assert total.run().to_rows() == [(30,)]
    assert db.update(fares([2, 900, 7], [25, 90, 70]))
    assert table.lookup([1, 2, 900])["fare"].tolist() == [None, 25, 90]
    assert total.run().to_rows() == [(185,)]
    db.update("fares", pd.DataFrame({"fare": [5], "id": [2]}))
    assert (table.get(2), len(db.pack["fares"])) == ({"fare": 5}, 1)


def test_a_grid_takes_one_array_in_its_own_shape(where):
    values = np.arange(12, dtype=np.float32).reshape(2, 3, 2)
    db = texeldb.open(colours(values), **where)
    assert db.update("look", values * 2)
    assert db["look"].lookup(1.0, 0.5).to_rows() == [(14, 16)]
    with pytest.raises(ValueError, match=r"shape \(3, 2, 2\), but the grid's is \(2, 3, 2\)"):
        db.update("look", values.reshape(3, 2, 2))
    with pytest.raises(texeldb.DataError, match="would round"):
        db.update("look", values + np.float64(0.1))
    assert db["look"].lookup(1.0, 0.5).to_rows() == [(14, 16)]


def test_values_may_come_from_the_device():
    values = np.arange(12, dtype=np.float32).reshape(2, 3, 2)
    db = texeldb.open(colours(values), storage="buffer")
    assert db.update("look", pyopencl.array.to_device(db.queue, values) + np.float32(1))
    assert db["look"].lookup(0.0, 0.0).to_rows() == [(1, 2)]


def test_an_earlier_result_is_never_filled_wrongly(where):
    values = np.ones((2, 3, 2), np.float32)
    db = texeldb.open(colours(values), **where)
    out = db["look"].lookup([0.0], [0.0])
    values[0, 0, 0] = np.nan
    db.update("look", values)
    with pytest.raises(texeldb.UsageError, match="shares memory"):  # Its columns have one mask.
        db["look"].lookup([0.0], [0.0], out=out)
    assert db["look"].lookup([0.0], [0.0]).to_rows() == [(None, 1)]

    db = texeldb.open(texeldb.table({"word": ["a"]}, name="words"), **where)
    out, selected = db["words"].lookup([0]), db.query("SELECT word FROM words")
    db.update("words", {"word": ["b"]})
    assert db["words"].lookup([0], out=out).to_rows() == [("b",)]
    assert db.query("SELECT word FROM words", out=selected).to_rows() == [("b",)]


def test_rows_are_not_taken_to_be_in_the_grids_order():
    rows = {"x": [0, 1, 0, 1], "y": [0, 0, 1, 1], "v": [1.0, 2, 3, 4]}
    db = texeldb.open(texeldb.table(rows, name="g", axes=["x", "y"]), device="host")
    for columns in rows, {"v": rows["v"]}:
        with pytest.raises(ValueError, match="make a table of them"):
            db.update("g", columns)
    assert db["g"].get(1, 0) == {"v": 2}


def test_a_float32_axis_is_widened_only_if_its_ends_stay():
    def line(nodes):
        return texeldb.table({"v": np.array([1.0, 2])}, name="g", axes={"x": nodes})

    db = texeldb.open(line(np.array([0.1, 0.7])), device="host")
    with pytest.raises(texeldb.DataError, match="must keep the schema"):
        db.update(line(np.float32([0.1, 0.7])))
    db.update(line(np.float32([0.25, 3])))
    assert db["g"].lookup([0.25, 3])["v"].tolist() == [1, 2]


def test_an_unpickled_database_loses_no_update():
    def tables(value):
        return [texeldb.table({"v": [value]}, name=name) for name in "abcd"]

    pickled = pickle.dumps(texeldb.open(texeldb.pack(tables(0)), device="host"))
    with ThreadPoolExecutor(4) as threads:
        for _ in range(20):
            db = pickle.loads(pickled)
            list(threads.map(db.update, tables(1)))
            assert [db[name].get(0)["v"] for name in "abcd"] == [1] * 4
    used = pickle.loads(pickled)
    assert len(used.pack) == 4
    assert [used.update(table) for table in tables(1)[:2]] == [False, True]


@pytest.mark.parametrize("portable", [True, False])
def test_a_kernel_reads_the_new_table_or_is_refused(portable):
    db = texeldb.open(fares([1, 2], [10, 20]), storage="buffer", portable=portable)
    program, out = db.build(FARE), pyopencl.array.zeros(db.queue, 1, np.int32)
    program.fare(db.queue, (1,), None, db, out)
    assert db.update(fares(range(5000), range(100, 5100))) == portable
    if portable:
        program.fare(db.queue, (1,), None, db, out)
        assert out.get().tolist() == [102]
    else:
        with pytest.raises(texeldb.UsageError, match="stale"):
            program.fare(db.queue, (1,), None, db, out)
        # Waiting also keeps PoCL from starting its linker while pytest changes the environment.
        assert out.get().tolist() == [20]


def test_pickles_hold_the_table_as_it_then_was():
    texeldb.pack(fares([1], [10])).save("fares.texel")
    db = texeldb.open("fares.texel", device="host")
    twin, before = copy.copy(db), pickle.dumps(db)
    db.update(fares([1], [11]))
    assert pickle.loads(pickle.dumps(twin))["fares"].get(1) == {"fare": 11}
    one, other = pickle.loads(before), pickle.loads(before)
    one.update(fares([1], [12]))
    assert (one["fares"].get(1), other["fares"].get(1)) == ({"fare": 12}, {"fare": 10})


def test_misuse_is_named():
    db = texeldb.open(fares([1], [10]), device="host")
    with pytest.raises(TypeError, match="a table's name and its new columns"):
        db.update("fares")
    with pytest.raises(ValueError, match="its columns are id, fare, but id, cost were given"):
        db.update("fares", {"id": [1], "cost": [2]})
    with pytest.raises(texeldb.DataError, match="same key"):
        db.update("fares", {"id": [1, 1], "fare": [2, 3]})
    assert db["fares"].get(1) == {"fare": 10}
