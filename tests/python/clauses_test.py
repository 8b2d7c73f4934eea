"""Seeded statements as people write them, against DuckDB."""

import random
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pytest

import texeldb

WORDS = ["tea", "tép", "te", "", "50%", "a_b", "a\\b", "teatea", "東京", None]
LINKS = {"items": "items.item = sales.item", "makers": "items.maker = makers.maker",
         "bands": "quantity BETWEEN low AND high"}  # fmt: skip


def frames():
    rng = np.random.default_rng(5)

    def some(values, count):
        return pd.array([values[i] for i in rng.integers(len(values), size=count)])

    return {
        "sales": pd.DataFrame(
            {
                "sale": np.arange(300),
                "item": some([*range(24), None], 300),
                "quantity": rng.integers(30, size=300),
                "shop": some(["x", "y", "tea", None], 300),
                "price": rng.choice([0.0, -0.0, 1.5, -2.0, np.inf], 300),
            }
        ),
        "items": pd.DataFrame(
            {"item": np.arange(20), "name": some(WORDS, 20), "maker": some([0, 1, 2, 7, None], 20)}
        ),
        "makers": pd.DataFrame({"maker": [0, 1, 2], "land": ["NO", "GB", "NO"]}),
        "bands": pd.DataFrame({"low": [0, 10, 20], "high": [5, 19, 25], "band": [3, 2, 1]}),
    }


@pytest.fixture(scope="module")
def both():
    data, duck = frames(), duckdb.connect()
    for name, frame in data.items():
        duck.register(name, frame)
    rules = {
        "items": {"key": "item"},
        "makers": {"key": "maker"},
        "bands": {"range": ("low", "high")},
    }
    pack = texeldb.pack(*(texeldb.table(data[name], name=name, **rules[name]) for name in rules))
    return pack, data["sales"], duck


def source(rng):
    """FROM and its conditions."""
    if rng.random() < 0.3:
        words = [rng.choice(["JOIN", "LEFT JOIN"]) for _ in range(2)]
        joined = f"sales {words[0]} items USING (item) {words[1]} makers USING (maker)"
        return rng.choice([f"{joined}, bands", f"bands, {joined}"]), [LINKS["bands"]]
    return ", ".join(rng.sample(["sales", *LINKS], 4)), list(LINKS.values())


def statement(rng):
    tables, conditions = source(rng)
    pattern = "".join(
        rng.choices(["%", "%", "_", "t", "e", "a", "é", "!%", "!_", "\\"], k=rng.randrange(4))
    )
    like = f"name {rng.choice(['', 'NOT'])} LIKE '{pattern}' ESCAPE '!'"
    conditions += rng.sample(
        [like, "land = 'NO'", "band < quantity", "price < 2"], rng.randrange(3)
    )
    rng.shuffle(conditions)
    items = rng.sample(["shop", "name", "land", "band", "quantity // 9", like], rng.randint(1, 3))
    form, grouping, last = rng.choice(["rows", "star", "distinct", "groups"]), "", ["sale"]
    if form == "groups":
        test = rng.choice(["n > 2", "max(price) > 0", "sum(quantity) % 2 = 1"])
        grouping = f"GROUP BY {', '.join(items)} HAVING {test}"
        items.append("count(*) AS n")
    elif rng.random() < 0.5:
        items.append("price")
    order = [
        f"{i + 1} {rng.choice(['', 'DESC'])} {rng.choice(['', 'NULLS FIRST'])}"
        for i in range(len(items))
    ]
    rng.shuffle(order)
    order += last if form in ("rows", "star") else []
    selected = "*" if form == "star" else "DISTINCT " * (form == "distinct") + ", ".join(items)
    limit = rng.choice(["", "", f"LIMIT {rng.randrange(30)}"])
    return (f"SELECT {selected} FROM {tables} WHERE {' AND '.join(conditions)} {grouping} "
            f"ORDER BY {', '.join(order)} {limit}")  # fmt: skip


@pytest.mark.parametrize(("device", "count"), [("host", 300), ("opencl", 4)])
def test_random_statements_give_duckdbs_rows(both, device, count):
    pack, sales, duck = both
    db = texeldb.open(pack, device=device, storage="buffer")
    with_rows = 0
    for seed in range(count):
        sql = statement(random.Random(seed))
        expected = duck.execute(sql).fetchall()
        assert db.query(sql, sales, input_name="sales").to_rows() == expected, sql
        batches = [sales[first : first + 70] for first in range(0, len(sales), 70)]
        (streamed,) = db.stream(sql, batches, input_name="sales")
        assert streamed.to_rows() == expected, sql
        with_rows += bool(expected)
    assert with_rows >= count // 2


def test_packed_tables_alone_start_from_the_one_that_leads_to_the_others(both):
    pack, _, duck = both
    sql = "SELECT * FROM makers, items WHERE makers.maker = items.maker ORDER BY item"
    assert texeldb.open(pack, device="host").query(sql).to_rows() == duck.execute(sql).fetchall()


def test_an_asof_join_compares_the_last_column_of_using(host):
    asked = {
        "currency": ["GBP", "NOK"],
        "day": np.array(["2024-02-10", "2023-01-01"], "datetime64[D]"),
    }
    result = host.query("SELECT * FROM input ASOF LEFT JOIN rates USING (currency, day)", asked)
    assert [(currency, str(day), rate) for currency, day, rate in result.to_rows()] == [
        ("GBP", "2024-02-10", 1.5),
        ("NOK", "2023-01-01", None),
    ]


@pytest.mark.parametrize("order", ["2", "amount", "a", "-n"])
def test_sorted_rows_keep_their_index_and_their_decimals(host, order):
    amounts = [Decimal("12345678901234567.89"), Decimal("2.20"), Decimal("1.10")]
    frame = pd.DataFrame({"n": [1, 2, 3], "amount": amounts}, index=["x", "y", "z"])
    sql = f"SELECT n, amount AS a FROM input ORDER BY {order}"
    assert list(host.query(sql, frame).to_pandas()["a"].items()) == list(
        frame["amount"][::-1].items()
    )
    with pytest.raises(TypeError, match="cannot pass on input column 'amount'"):
        host.stream(sql, [frame, frame])


def test_order_by_prefers_a_column_of_the_result(host):
    sql = "SELECT p.id FROM input JOIN products p ON p.id = -input.id ORDER BY id"
    assert host.query(sql, {"id": [-20, -10]}).to_rows() == [(10,), (20,)]


def test_a_star_takes_every_column_of_the_widest_table():
    table = texeldb.table({f"c{i}": [i, None, -i] for i in range(4096)}, name="t")
    rows = texeldb.open(table, device="host").query("SELECT * FROM t ORDER BY c9").to_rows()
    assert rows == [tuple(range(0, -4096, -1)), tuple(range(4096)), (None,) * 4096]


def test_a_sparse_grid_has_no_answer_beside_an_absent_node():
    rows = {"rpm": [1, 1, 1, 2, 2], "load": [0, 1, 2, 0, 1], "fuel": [1, 2, 3, 3, 4]}
    with pytest.raises(texeldb.DataError, match=r"rpm = 2, load = 2.*sparse=True"):
        texeldb.table(rows, axes=["rpm", "load"])
    grid = texeldb.table(rows, name="t", axes=["rpm", "load"], sparse=True)
    found = texeldb.open(grid, device="host")["t"].lookup([1.5, 1.5, 1], [0.5, 1.5, 1.5])
    assert found["fuel"].tolist() == [2.5, None, 2.5]
    scattered = dict(zip("xyzv", np.random.default_rng(1).random((4, 200)), strict=True))
    with pytest.raises(texeldb.DataError, match="scattered points"):
        texeldb.table(scattered, axes=["x", "y", "z"], sparse=True)
