"""Gives every argument every wrong thing. What is refused must be refused in so many words."""

import datetime as dt

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import texeldb

ODDMENTS = [
    *(None, True, -1, 0, 2**63, np.nan, 1j, "", "x", b"\xff", object(), len),
    *([], [None], [[]], [[1], 2], [[[1]]], ["a", "b"], [-1, 2**63 - 1], (1, 2, 3)),
    *({}, {1: 2}, {"x": [1]}, {"x": None}, {1}, [{"x": 1}], [np.ones(2), np.ones((2, 2))]),
    *(np.array(1), np.empty(0), np.empty((0, 0)), np.empty((2, 0), int), np.ones((2, 2, 2), int)),
    *(np.ones(2, "g"), np.ones(2, "f2"), np.array([""]), np.array(["NaT"], "M8"), np.ma.masked),
    *(np.ma.masked_all(2, int), np.zeros(2, [("x", "i4"), ("y", "O")]), np.broadcast_to(1, 3)),
    *(pd.NA, pd.NaT, pd.Series([], dtype=object), pd.DataFrame(), pd.DataFrame({"x": [[1], None]})),
    *(dt.timedelta(1), pd.Categorical([]), pd.interval_range(0, 2)),
    *(pd.MultiIndex.from_tuples([(1, 2)]), [1.5, np.inf], range(3)),
    *(pa.scalar(1), pa.nulls(2), pa.array([b"a"]), pa.array([[]]), pa.chunked_array([], "string")),
    *(pa.table({}), pa.array([[], []], pa.list_(pa.int8(), 0)), pa.array([{"x": 1}])),
]  # fmt: skip
GRID = {"x": [0, 1], "z": [0, 1]}
CALLS = {
    "source": lambda db, x: texeldb.pack(x),
    "column": lambda db, x: texeldb.table({"x": x}),
    "key column": lambda db, x: texeldb.table({"x": x}, key="x"),
    "nodes": lambda db, x: texeldb.table(np.ones(2), axes={"x": x}),
    "channel": lambda db, x: texeldb.table({"z": x}, axes={"x": [0, 1]}),
    **{
        f"table {name}": lambda db, x, name=name: texeldb.table(GRID, **{"axes": "x", name: x})
        for name in texeldb.TableOptions.__annotations__
    },
    "open": lambda db, x: texeldb.open(x, device="host"),
    **{
        f"open {name}": lambda db, x, name=name: texeldb.open(db.pack, device="host", **{name: x})
        for name in ("storage", "queue", "image_width", "launch_budget", "pickle_as")
    },
    "table name": lambda db, x: db[x],
    "encode": lambda db, x: db.pack.encode(x),
    **{
        f"query of {name}": lambda db, x, name=name: db[name].lookup(x).to_rows()
        for name in ("products", "ports", "bands", "vectors", "plane", "rates")
    },
    "coordinate": lambda db, x: db["plane"].lookup(x, [0, 1]),
    "time": lambda db, x: db["rates"].lookup("GBP", x),
    **{
        f"lookup {name}": lambda db, x, name=name: db["plane"].lookup(0, 0, **{name: x})
        for name in ("columns", "inverse", "out", "progress")
    },
    "bags": lambda db, x: db["vectors"].reduce(x),
    "flat bags": lambda db, x: db["vectors"].reduce(x, length=1),
    "weights of lists": lambda db, x: db["vectors"].reduce([[0], [1]], weights=x),
    "offsets": lambda db, x: db["vectors"].reduce([0, 1], offsets=x),
    **{
        f"reduce {name}": lambda db, x, name=name: db["vectors"].reduce(
            [0, 1], **{"length": 1, name: x}
        )
        for name in ("how", "weights", "length", "columns")
    },
    "input": lambda db, x: db.query("SELECT * FROM input", x).to_rows(),
    "input column": lambda db, x: db.query("SELECT x FROM input", {"x": x}).to_arrow(),
    "batches": lambda db, x: list(db.stream("SELECT * FROM input", x)),
    "later batch": lambda db, x: list(db.stream("SELECT * FROM input", [GRID, {"x": x, "z": x}])),
    "schema": lambda db, x: db.prepare("SELECT * FROM input", x),
    "parameters": lambda db, x: db.query("SELECT n + ? FROM bands", params=x),
    "parameter": lambda db, x: db.query("SELECT n + ? FROM bands", params=[x]),
    "statement": lambda db, x: db.query(x),
    "points": lambda db, x: texeldb.RegularGridInterpolator([x], [0, 1], device="host"),
    "values": lambda db, x: texeldb.RegularGridInterpolator([[0, 1]], x, device="host"),
    "xi": lambda db, x: texeldb.RegularGridInterpolator([[0, 1]], [0, 1], device="host")(x),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_whatever_is_given(host, call):
    unclear = []
    for oddment in ODDMENTS:
        try:
            call(host, oddment)
        except Exception as error:
            expected = isinstance(error, texeldb.Error | TypeError | ValueError | KeyError)
            if not expected or "incompatible function arguments" in str(error):
                unclear.append(f"{oddment!r}: {error!r}"[:150])
    assert unclear == []
