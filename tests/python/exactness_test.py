"""Nothing is rounded unasked, and what only passes through a statement comes out as it went in."""

import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import texeldb

NOON = pd.Timestamp("2024-06-01 12:00")
NANOSECOND = pd.Timedelta(1, "ns")
MONEY = [Decimal("9876543210987654.32"), None, Decimal("-0.01")]
PASSENGERS = pa.table(
    {
        "k": [10, 99, 30],
        "fine": pa.array([1, None, 1001], pa.timestamp("ns", "America/Lima")),
        "coarse": pa.array([1, 2, None], pa.timestamp("ms", "+05:30")),
        "money": pa.array(MONEY, pa.decimal128(20, 2)),
        "huge": pa.array([10**30, 1, None], pa.decimal128(38)),
        "span": pa.array([1, None, 3], pa.duration("ns")),
        "lists": pa.array([[2**62 + 1, None], [3, 4], [5]]),
        "record": pa.array([{"a": 1}, None, {"a": None}]),
        "blob": [b"\xff", b"", None],
    }
)


def opened(source, **options):
    return texeldb.open(texeldb.table(source, name="t", **options), device="host").table()


def test_a_grid_keeps_the_precision_of_its_arrays():
    values = np.array([1e-60, 123456789.125])
    assert opened(values, axes={"x": [0, 1]}).lookup([0, 1])["value"].tolist() == values.tolist()
    assert opened({"v": [[1, 2**40 + 1]] * 2}, axes={"x": [0, 1], "y": [0, 1]}).get(0, 1) == {
        "v": 2**40 + 1
    }
    single = opened(np.float32([1, 2]), axes={"x": np.float32([0.1, 0.7])})
    assert single.lookup([0.1, 0.7])["value"].tolist() == [1, 2]
    assert single.table.columns == {"value": "float32"}


@pytest.mark.parametrize(
    "form",
    [
        list,
        pd.Series,
        pd.DatetimeIndex,
        lambda times: pa.array(pd.Series(times).dt.tz_localize("UTC")),
    ],
)
def test_nanoseconds_tell_times_apart(form):
    quotes = {"t": form([NOON, NOON + 5 * NANOSECOND]), "px": [1, 2]}
    trades = form([NOON + n * NANOSECOND for n in (0, 2, 4, 5)])
    assert opened(quotes, key="t").lookup(trades)["px"].tolist() == [1, None, None, 2]
    assert opened(quotes, asof="t").lookup(trades)["px"].tolist() == [1, 1, 1, 2]
    for tolerance in (3 * NANOSECOND, np.timedelta64(3, "ns"), "3ns"):
        fresh = opened(quotes, asof="t", tolerance=tolerance)
        assert fresh.lookup(trades)["px"].tolist() == [1, 1, None, 2]
    count = "SELECT count(*) FROM input WHERE t > ?"
    for moment in (NOON + 2 * NANOSECOND, pa.scalar(NOON + 2 * NANOSECOND, pa.timestamp("ns"))):
        assert fresh.database.query(count, {"t": trades}, [moment]).to_rows() == [(2,)]


def test_a_table_counts_nanoseconds_only_where_it_must():
    whole = pd.Series([NOON]).astype("datetime64[ns]")
    assert texeldb.table({"t": whole}).columns == {"t": "timestamp"}
    assert texeldb.table({"t": whole}, type={"t": "datetime64[ns]"}).columns == {
        "t": "timestamp_ns"
    }
    spans = opened({"a": whole, "b": whole + NANOSECOND}, range=["a", "b"])
    assert spans.lookup([NOON + NANOSECOND, NOON + 2 * NANOSECOND]).found.tolist() == [True, False]


def test_nanoseconds_come_out_every_way():
    times = pd.Series([NOON + NANOSECOND, None, NOON], dtype="datetime64[ns]")
    result = opened({"t": times}).lookup([0, 1, 2])
    assert result.to_pandas()["t"].equals(times)
    assert result.to_arrow()["t"].to_pandas().equals(times)
    assert result["t"][0] == times[0].to_datetime64()
    assert result.to_rows() == [(times[0].to_datetime64(),), (None,), (NOON.to_pydatetime(),)]


def test_ids_with_gaps_are_keys(db):
    ids = pd.Series([30, None, 10])
    assert db["products"].lookup(ids)["price"].tolist() == [8, None, 4.5]
    sql = "SELECT price FROM input LEFT JOIN products ON id = k"
    assert db.query(sql, {"k": ids})["price"].tolist() == [8, None, 4.5]


def test_lists_of_points_never_go_by_way_of_a_float():
    table = opened({"a": [2**53 + 1], "b": [NOON + NANOSECOND], "v": [1]}, key="a", asof="b")
    points = [(2**53 + 1, NOON + NANOSECOND), (2**53, NOON + NANOSECOND), (2**53 + 1, NOON)]
    assert table.lookup(points)["v"].tolist() == [1, None, None]
    rows = [np.ma.masked_equal([0, 9], 0), np.array([0, 0])]
    assert opened({"v": [1]}).lookup(rows)["v"].tolist() == [[None, None], [1, 1]]


@pytest.mark.parametrize(
    ("clause", "rows"),
    [
        ("", [0, 1, 2]),
        ("JOIN products ON id = k", [0, 2]),
        ("WHERE money < 0", [2]),
        ("WHERE k < 0", []),
    ],
)
def test_arrow_columns_pass_through(db, clause, rows):
    sql, expected = f"SELECT input.* FROM input {clause}", PASSENGERS.take(np.array(rows, int))
    result = db.query(sql, PASSENGERS)
    assert result.to_arrow().equals(expected)
    assert pickle.loads(pickle.dumps(result)).to_arrow().equals(expected)
    assert db.query("SELECT * FROM input", result).to_arrow().equals(expected)
    assert result["money"].tolist() == [MONEY[row] for row in rows]
    assert result.to_rows() == [tuple(row.values()) for row in expected.to_pylist()]
    assert f"({len(rows)} row" in repr(result)
    pq.write_table(PASSENGERS, "in.parquet")
    assert db.stream(sql, "in.parquet", batch_rows=2).to_parquet("out.parquet") == len(rows)
    assert pq.read_table("out.parquet").equals(expected)


def test_pandas_columns_pass_through(host):
    frame = pd.DataFrame(
        {
            "k": [1, 2, 3],
            "fine": pd.Series([NOON + NANOSECOND, None, NOON]).dt.tz_localize("Europe/Oslo"),
            "coarse": pd.Series([NOON] * 3, dtype="datetime64[s]"),
            "money": MONEY,
            "span": pd.to_timedelta([1, None, 3]),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "zones": [NOON.tz_localize(zone) for zone in ("UTC", "Asia/Seoul", "UTC")],
        }
    )
    sql = "SELECT * FROM input WHERE k < 3"
    pd.testing.assert_frame_equal(host.query(sql, frame).to_pandas(), frame[:2])
    host.stream("SELECT money FROM input", [frame[2:], frame[:2]]).to_parquet("out.parquet")
    assert pq.read_table("out.parquet")["money"].to_pylist() == MONEY[2:] + MONEY[:2]


def test_a_zone_outlasts_grouping_and_renaming(host):
    zone = dt.timezone(dt.timedelta(hours=-3))
    moments = [dt.datetime(2024, 1, 1, hour, tzinfo=zone) for hour in (5, 5, 6)]
    sql = "SELECT t AS at, max(t), count(*) FROM input GROUP BY t"
    for result in (host.query(sql, {"t": moments}), *host.stream(sql, {"t": moments})):
        assert result.to_rows() == [(moments[0], moments[0], 2), (moments[2], moments[2], 1)]
        assert result.to_pandas()["at"].dt.hour.tolist() == [5, 6]


def test_a_later_batch_may_differ_in_type_but_is_never_rounded(host):
    def streamed(*columns):
        results = host.stream("SELECT x FROM input", [{"x": column} for column in columns])
        return [row[0] for result in results for row in result.to_rows()]

    assert streamed([1], pd.Series([2, None])) == [1, 2, None]
    assert streamed([0.5], [2]) == [0.5, 2]
    assert streamed([NOON + NANOSECOND], [NOON]) == [NOON + NANOSECOND, NOON]
    for columns in (([0.5], [2**53 + 1]), ([NOON], [NOON + NANOSECOND]), ([0.5], MONEY)):
        with pytest.raises(TypeError, match="batch 1: input column 'x'"):
            streamed(*columns)


@pytest.mark.parametrize(
    "form",
    [list, np.array, pd.Series, pd.Categorical, pa.array, lambda x: [[each] * 2 for each in x]],
)
def test_a_table_refuses_a_decimal_that_it_would_round(form):
    with pytest.raises(ValueError, match=r"'m'.*1234567890123456\.78.*convert it"):
        texeldb.table({"m": form([Decimal("1234567890123456.78")])})
    kept = texeldb.table({"m": form([Decimal("19.990000000000000000")])})
    assert kept.read()["m"].flat[0] == 19.99


def test_a_statement_computes_with_a_decimals_nearest_float(host):
    result = host.query("SELECT m * 1 FROM input", {"m": [Decimal("12345678901234567.89")]})
    assert result.to_rows() == [(12345678901234567.89,)]
