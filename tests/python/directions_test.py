"""As-of lookups in every direction, against pandas and DuckDB."""

import itertools
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import pytest

import texeldb

WAYS = list(itertools.product(["backward", "forward", "nearest"], [True, False]))


@pytest.fixture(params=["host", "opencl"])
def opened(request):
    return lambda table: texeldb.open(table, device=request.param, storage="buffer")


def series(rng, spread, to_time):
    """Three keys' rows, and queries that also have a fourth. A narrow spread gives even cells."""
    rows = pd.DataFrame({"k": rng.integers(0, 3, 150), "t": rng.integers(-spread, spread, 150)})
    rows = rows.drop_duplicates().assign(n=lambda each: range(len(each)))
    near = rng.choice(rows["t"], 300) + rng.integers(-2, 3, 300)
    times = np.concatenate([near, rng.integers(-spread - 9, spread + 9, 300)])
    queries = pd.DataFrame({"k": rng.integers(0, 4, 600), "t": np.sort(times)})
    return tuple(each.assign(t=to_time(each["t"].to_numpy())) for each in (rows, queries))


@pytest.mark.parametrize(
    ("spread", "to_time", "tolerance"),
    [
        (50, lambda t: t, None),
        (50, lambda t: t.astype("M8[s]").astype("M8[us]"), pd.Timedelta(2, "s")),
        (900, lambda t: t * 2**40, 9 * 2**40),
        (900, lambda t: (t / 4).astype(np.float32), 2.25),
        (900, lambda t: t / 10, None),
    ],
)
def test_lookups_agree_with_merge_asof(opened, spread, to_time, tolerance):
    rows, queries = series(np.random.default_rng(spread), spread, to_time)
    table = opened(texeldb.table(rows, key="k", asof="t", tolerance=tolerance)).table()
    for direction, exact in WAYS:
        rules = {"direction": direction, "tolerance": tolerance, "allow_exact_matches": exact}
        expected = pd.merge_asof(queries, rows.sort_values("t"), on="t", by="k", **rules)["n"]
        found = table.lookup(queries, direction=direction, exact=exact)["n"]
        np.testing.assert_array_equal(found.filled(-1), expected.fillna(-1), f"{rules}")


def by_definition(times, x, direction, exact):
    """Sorted by distance, and then by time."""
    allowed = {"backward": (-1,), "forward": (1,), "nearest": (-1, 1)}[direction] + (0,) * exact
    rows = [(abs(t - x), t, row) for row, t in enumerate(times) if (t > x) - (t < x) in allowed]
    return min(rows)[2] if rows else None


@pytest.mark.parametrize(("direction", "exact"), WAYS[1:])
def test_a_finer_query_is_measured_exactly(opened, direction, exact):
    times, quarters = [-9, -8, -5, 0, 2, 3], range(-44, 20)
    expected = [by_definition(times, Fraction(x, 4), direction, exact) for x in quarters]
    hours = (6 * np.array(quarters)).astype("M8[h]")
    for column, queries in (times, np.array(quarters) / 4), (np.array(times, "M8[D]"), hours):
        table = opened(texeldb.table({"t": column, "n": range(6)}, asof="t")).table()
        assert table.lookup(queries, direction=direction, exact=exact)["n"].tolist() == expected


def test_a_query_beyond_the_type_still_has_a_neighbour(opened):
    db = opened(
        texeldb.table({"t": np.array([0, 2**64 - 1], np.uint64), "n": [1, 2]}, name="s", asof="t")
    )
    queries = np.array([-np.inf, -1, 1e30, np.nan])
    for direction, expected in ("forward", [1, 1, None, None]), ("nearest", [1, 1, 2, None]):
        assert (
            db.table().lookup(queries, direction=direction, exact=False)["n"].tolist() == expected
        )
    later = db.query("SELECT n FROM input ASOF LEFT JOIN s ON x < s.t", {"x": [-1, 0]})
    assert later["n"].tolist() == [1, 2]


def test_a_long_gap_among_even_cells_is_crossed(opened):
    times = np.r_[0:500, 1500:2000]
    table = opened(texeldb.table({"t": times}, asof="t")).table()
    queries = np.arange(500, 1500)
    assert (table.lookup(queries, direction="forward")["t"] == 1500).all()
    assert table.lookup([999, 1000], direction="nearest")["t"].tolist() == [499, 1500]


@pytest.mark.parametrize("symbol", [">=", ">", "<=", "<"])
def test_every_comparison_of_a_join_agrees_with_duckdb(opened, symbol):
    rows, queries = series(np.random.default_rng(1), 200, lambda t: t)
    queries = queries.assign(t=queries["t"] + np.resize([0, 0, 0.5], 600), i=range(600))
    sql = f"SELECT n FROM q ASOF LEFT JOIN s ON q.k = s.k AND q.t {symbol} s.t ORDER BY i"
    theirs = duckdb.connect()
    theirs.register("q", queries)
    theirs.register("s", rows)
    db = opened(texeldb.table(rows, name="s", key="k", asof="t"))
    assert db.query(sql, queries, input_name="q").to_rows() == theirs.sql(sql).fetchall()


def test_only_an_as_of_table_has_a_direction(host):
    with pytest.raises(texeldb.Error, match="only an as-of lookup has a direction"):
        host.table("bands").lookup(3, direction="forward")
    with pytest.raises(texeldb.Error, match="backward, forward, nearest"):
        host.table("rates").lookup("GBP", np.datetime64("2024-01-01"), direction="up")
