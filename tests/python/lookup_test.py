import copy
import datetime as dt
import logging
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import texeldb


def test_each_kind_of_table(db):
    found = db["products"].lookup([30, 99, None, 20], row_numbers=True)
    assert found.to_rows() == [(None, 8, "GBP"), (None,) * 3, (None,) * 3, ("cups", None, "NOK")]
    assert found.found.tolist() == [True, False, False, True]
    assert found.row_numbers.tolist() == [2, None, None, 1]
    days = [dt.date(2024, 1, 31), dt.date(2024, 2, 1), dt.date(2023, 1, 1)]
    assert db["rates"].lookup("GBP", days)["rate"].tolist() == [1.25, 1.5, None]
    assert db["bands"].lookup([3.5, 4.5, 19])["n"].tolist() == [1, None, 2]
    assert db["vectors"].lookup([3, 4])["v"].tolist() == [[6, 7], [None, None]]
    assert db["plane"].lookup([0.5, 2], [1.5, 0])["z"].tolist() == [6.5, None]


@pytest.mark.parametrize(
    "form",
    [
        list,
        lambda words: np.array(words, object),
        lambda words: np.ma.MaskedArray([w or "" for w in words], [w is None for w in words]),
        pd.Series,
        pd.Categorical,
        pa.array,
        lambda words: pa.array(words, pa.large_string()),
        lambda words: pa.array(words).dictionary_encode(),
    ],
)
def test_string_keys_in_every_form(host, form):
    words = form(["Ålesund", "sfo", None, "", "SFO"])
    assert host["ports"].lookup(words)["n"].tolist() == [2, None, None, 3, 1]
    assert host["ports"].lookup(host.pack.encode(words))["n"].tolist() == [2, None, None, 3, 1]


def test_encoded_strings_read_back(shop):
    assert shop.encode(["SFO", "nowhere", None]).to_numpy().tolist() == ["SFO", None, None]


def test_every_way_to_give_the_queries(host):
    x, y = np.array([0, 1.0]), np.array([2, 0.5])
    for queries in (
        (x, y),
        (np.column_stack([x, y]),),
        ([(0, 2), (1, 0.5)],),
        ({"y": y, "other": 0, "x": x},),
        (pd.DataFrame({"y": y, "x": x}),),
        (pa.table({"y": y, "x": x}),),
        (np.rec.fromarrays([y, x], names="y,x"),),
    ):
        assert host["plane"].lookup(*queries)["z"].tolist() == [2, 10.5]
    assert host["rates"].lookup([("NOK", dt.date(2025, 1, 1))])["rate"].tolist() == [0.125]


def test_answers_have_the_shape_of_the_queries(host):
    mesh = np.meshgrid([0, 1], [0, 1, 3], indexing="ij")
    found = host["plane"].lookup(*mesh)
    assert found["z"].tolist() == [[0, 1, None], [10, 11, None]]
    assert (found.found.shape, len(found), len(found.to_pandas())) == ((2, 3), 6, 6)
    assert host["vectors"].lookup([[0], [1]])["v"].tolist() == [[[0, 1]], [[2, 3]]]


def test_no_queries_give_no_rows_of_the_right_types(db):
    for found in (
        db["rates"].lookup([], []),
        db["rates"].lookup([]),
        db["rates"].lookup("GBP", []),
    ):
        assert len(found) == 0
        assert found.to_arrow().schema.types == [pa.date32(), pa.float64()]


def test_a_frame_of_answers_joins_its_queries(host):
    orders = pd.DataFrame({"product": [20, 10]}, index=[7, 3])
    joined = orders.join(host["products"].lookup(orders["product"]).to_pandas())
    assert joined["category"].to_dict() == {7: "cups", 3: "tea"}


def test_options(host):
    assert host["products"].lookup([10], columns="price").keys() == ["price"]
    only_whether = host["products"].lookup([10, 11], columns=[])
    assert (only_whether.keys(), only_whether.found.tolist()) == ([], [True, False])
    assert host["products"].lookup([1], by_row=True)["id"].tolist() == [20]
    slopes = host["plane"].lookup(0.5, 0.5, gradient=True)
    assert (slopes["dz/dx"][0], slopes["dz/dy"][0]) == (10, 1)
    assert host["plane"].lookup({"z": [6], "y": [1]}, inverse=("x", "z"))["x"].tolist() == [0.5]
    with pytest.raises(texeldb.DataError, match=r"query 1 \(code = OSL\) has no answer"):
        host["ports"].lookup(["SFO", "OSL"], strict=True)


def test_reusing_a_result(db):
    table = db["products"]
    first = table.lookup([10, 99, 20], row_numbers=True)
    address = first.column("price").values.ctypes.data
    again = table.lookup([99, 30, 10], row_numbers=True, out=first)
    assert again.column("price").values.ctypes.data == address
    assert again.to_rows() == table.lookup([99, 30, 10], row_numbers=True).to_rows()
    assert again.row_numbers.tolist() == [None, 2, 0]
    with pytest.raises(ValueError, match="3 rows, but there are 4"):
        table.lookup([1, 2, 3, 4], row_numbers=True, out=first)
    with pytest.raises(ValueError, match="same options"):
        table.lookup([1, 2, 3], out=first)
    with pytest.raises(ValueError, match="same options"):
        table.lookup([1, 2, 3], out=table.table.read())
    with pytest.raises(ValueError, match="same options"):
        table.lookup([1, 2, 3], row_numbers=True, out=copy.deepcopy(first))


def test_pinned_queries(db):
    rows = db.pinned(3, np.int64)
    rows[:] = [3, 0, 9]
    assert db["vectors"].lookup(rows)["v"][:, 0].tolist() == [6, 0, None]
    assert db.pinned((0, 2), "f4").shape == (0, 2)
    with pytest.raises(ValueError, match="object"):
        db.pinned(1, object)


def test_bags_in_every_form(host):
    reduce = host["vectors"].reduce
    ragged = [[0, 1, 1], [], [3, 99]]
    for result in (
        reduce(ragged),
        reduce([np.array(bag, int) for bag in ragged]),
        reduce(pd.Series(ragged)),
        reduce(pa.array([[2], ragged[0], None, ragged[2]])[1:]),
        reduce([0, 1, 1, 3, 99], offsets=[0, 3, 3, 5]),
    ):
        assert result["v"].tolist() == [[4, 7], [0, 0], [6, 7]]
    assert reduce(ragged, how="max")["v"].tolist() == [[2, 3], [None, None], [6, 7]]
    assert reduce(ragged, weights=[[1, 2, 3], [], [2, 2]])["v"][:, 0].tolist() == [10, 0, 12]
    assert reduce([0, 1, 2, 3], length=2, how="mean")["v"].tolist() == [[1, 2], [5, 6]]
    assert reduce(np.zeros((2, 0), int))["v"].tolist() == [[0, 0], [0, 0]]
    assert len(reduce([])) == 0
    assert host["ports"].reduce([["SFO", "", "OSL"]])["n"].tolist() == [4]


def test_weighted_bags(db):
    ids, weights = np.array([[0, 1], [2, 3]]), np.float32([[1, 2], [0.5, 0]])
    assert db["vectors"].reduce(ids, weights=weights)["v"].tolist() == [[4, 7], [2, 2.5]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda db: db["product"], KeyError, "products"),
        (lambda db: db.table(), texeldb.UsageError, "name one of the tables"),
        (
            lambda db: db["products"].lookup([2.0**60]),
            texeldb.DataError,
            "'id'.*float",
        ),
        (lambda db: db["products"].lookup(["10"]), texeldb.DataError, "'id' holds string"),
        (lambda db: db["products"].lookup([1j]), TypeError, "column 'id': it holds complex"),
        (lambda db: db["products"].lookup(), TypeError, r"1 column \(id\), but 0 were given"),
        (lambda db: db["products"].lookup([1], columns="prize"), texeldb.DataError, "price"),
        (lambda db: db["products"].lookup([1], columns=[0]), TypeError, "must be names"),
        (lambda db: db["products"].lookup([1])["prize"], KeyError, "only category, price"),
        (lambda db: db["products"].lookup([1]).row_numbers, ValueError, "row_numbers=True"),
        (lambda db: db["products"].get([10, 20]), TypeError, "one query"),
        (lambda db: db["ports"].lookup(np.arange(2)), texeldb.DataError, "strings were expected"),
        (lambda db: db["plane"].lookup([1, 2], [1]), ValueError, r"'x' is \(2,\), 'y' is \(1,\)"),
        (lambda db: db["plane"].lookup(np.ones((2, 1)), [1, 2]), ValueError, "differ in shape"),
        (lambda db: db["plane"].lookup(np.ones((2, 3))), ValueError, r"not \(2, 3\)"),
        (lambda db: db["plane"].lookup([1, 2]), ValueError, "an array for each"),
        (lambda db: db["plane"].lookup({"x": [1], "a": [1], "b": [1]}), ValueError, "'y'"),
        (lambda db: db["plane"].lookup(pd.Series([1]), pd.Series([1], [5])), ValueError, "indexes"),
        (lambda db: db["plane"].lookup(pa.array([[1, 2]]), [1]), texeldb.DataError, r"int64\[2\]"),
        (lambda db: db["vectors"].reduce([0, 1]), ValueError, "length= or offsets="),
        (lambda db: db["vectors"].reduce([[0]], "max"), TypeError, "how='max'"),
        (lambda db: db["vectors"].reduce([[0]], how="median"), texeldb.UsageError, "mean"),
        (lambda db: db["vectors"].reduce([0, 1, 2], length=2), texeldb.DataError, "whole bags"),
        (lambda db: db["vectors"].reduce([0], length=-1), ValueError, "1 or more"),
        (lambda db: db["vectors"].reduce([0], offsets=[0, 5]), texeldb.DataError, "offset 1 is 5"),
        (lambda db: db["vectors"].reduce([0], offsets=[]), texeldb.DataError, "offsets"),
        (
            lambda db: db["vectors"].reduce([0], length=1, weights=[1, 2]),
            texeldb.DataError,
            "2 rows",
        ),
        (lambda db: db["vectors"].reduce([[0], [1]], weights=[[1, 2], []]), ValueError, "lengths"),
    ],
)
def test_a_wrong_call_says_what_is_wrong(db, call, error, message):
    with pytest.raises(error, match=message):
        call(db)


def test_many_threads_share_a_table(db):
    def check(seed):
        rows = np.random.default_rng(seed).integers(0, 4, 100_000)
        return (db["vectors"].lookup(rows)["v"][:, 0] == 2 * rows).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(check, range(8)))


def test_closing(shop):
    with texeldb.open(shop, device="host") as db:
        table, twin = db["bands"], copy.deepcopy(db)
        found = table.lookup([1])
    with pytest.raises(texeldb.UsageError, match="closed"):
        table.lookup([1])
    assert found["n"].tolist() == [1]
    assert twin.device.kind == "host"


def test_settling_for_a_cpu_is_one_warning_unless_asked_for(shop, caplog, monkeypatch):
    monkeypatch.delenv("TEXELDB_DEVICE", raising=False)
    monkeypatch.setattr("texeldb._session.Session._has_warned", False)
    caplog.set_level(logging.INFO, "texeldb")
    texeldb.open(shop, device="host")
    best = texeldb.open(shop, storage="buffer")
    texeldb.open(shop, storage="buffer")
    assert best.device in texeldb.devices()
    expected = "WARNING" if best.device.kind == "CPU" else "INFO"
    assert [record.levelname for record in caplog.records] == ["INFO", expected, "INFO"]


def test_a_check_reports_each_storage(shop):
    report = texeldb.check(shop["ports"])
    assert report.passed
    assert str(report).count("right") == 3


def test_a_result_prints_as_a_table(host):
    assert repr(host["products"].lookup([10, 20])).splitlines() == [
        "category  price    currency",
        "string    float64  string",
        "tea       4.5      GBP",
        "cups      null     NOK",
        "(2 rows)",
    ]
