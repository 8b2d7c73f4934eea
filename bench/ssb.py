#!/usr/bin/env python3
"""Times the 13 queries of the Star Schema Benchmark on TexelDB's host engine and on DuckDB.

Prints a Markdown table. Both run the same text, and it exits with 1 if their rows differ.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import duckdb
from ssb_data import generate

import texeldb

ROUNDS = 5

LINKS = {
    "customer": "lo_custkey = c_custkey",
    "date": "lo_orderdate = d_datekey",
    "part": "lo_partkey = p_partkey",
    "supplier": "lo_suppkey = s_suppkey",
}
TWO_CITIES = " AND ".join(f"({x}_city = 'UNITED KI1' OR {x}_city = 'UNITED KI5')" for x in "cs")
SIX_YEARS = "d_year >= 1992 AND d_year <= 1997"
TWO_YEARS = "(d_year = 1997 OR d_year = 1998)"
TWO_MAKERS = "(p_mfgr = 'MFGR#1' OR p_mfgr = 'MFGR#2')"


def star(*tables: str) -> str:
    """As the benchmark writes it: the tables in a list, and what joins them in WHERE."""
    links = " AND ".join(LINKS[table] for table in tables if table in LINKS)
    return f"FROM {', '.join(tables)} WHERE {links}"


def discounts(when: str, discount: str, quantity: str) -> str:
    return (
        f"SELECT sum(lo_extendedprice * lo_discount) AS revenue {star('lineorder', 'date')}"
        f" AND {when} AND lo_discount BETWEEN {discount} AND lo_quantity {quantity}"
    )


def brands(which: str, region: str) -> str:
    return (
        f"SELECT sum(lo_revenue), d_year, p_brand1 {star('lineorder', 'date', 'part', 'supplier')}"
        f" AND {which} AND s_region = '{region}'"
        " GROUP BY d_year, p_brand1 ORDER BY d_year, p_brand1"
    )


def trade(level: str, where: str, when: str) -> str:
    keys = f"c_{level}, s_{level}, d_year"
    return (
        f"SELECT {keys}, sum(lo_revenue) AS revenue"
        f" {star('customer', 'lineorder', 'supplier', 'date')}"
        f" AND {where} AND {when} GROUP BY {keys} ORDER BY d_year ASC, revenue DESC"
    )


def profit(keys: str, where: str) -> str:
    return (
        f"SELECT {keys}, sum(lo_revenue - lo_supplycost) AS profit"
        f" {star('date', 'customer', 'supplier', 'part', 'lineorder')}"
        f" AND c_region = 'AMERICA' AND {where} GROUP BY {keys} ORDER BY {keys}"
    )


QUERIES = {
    "1.1": discounts("d_year = 1993", "1 AND 3", "< 25"),
    "1.2": discounts("d_yearmonthnum = 199401", "4 AND 6", "BETWEEN 26 AND 35"),
    "1.3": discounts("d_weeknuminyear = 6 AND d_year = 1994", "5 AND 7", "BETWEEN 26 AND 35"),
    "2.1": brands("p_category = 'MFGR#12'", "AMERICA"),
    "2.2": brands("p_brand1 BETWEEN 'MFGR#2221' AND 'MFGR#2228'", "ASIA"),
    "2.3": brands("p_brand1 = 'MFGR#2239'", "EUROPE"),
    "3.1": trade("nation", "c_region = 'ASIA' AND s_region = 'ASIA'", SIX_YEARS),
    "3.2": trade("city", "c_nation = 'UNITED STATES' AND s_nation = 'UNITED STATES'", SIX_YEARS),
    "3.3": trade("city", TWO_CITIES, SIX_YEARS),
    "3.4": trade("city", TWO_CITIES, "d_yearmonth = 'Dec1997'"),
    "4.1": profit("d_year, c_nation", f"s_region = 'AMERICA' AND {TWO_MAKERS}"),
    "4.2": profit(
        "d_year, s_nation, p_category", f"s_region = 'AMERICA' AND {TWO_YEARS} AND {TWO_MAKERS}"
    ),
    "4.3": profit(
        "d_year, s_city, p_brand1",
        f"s_nation = 'UNITED STATES' AND {TWO_YEARS} AND p_category = 'MFGR#14'",
    ),
}


def milliseconds(calls: list[Callable[[], Any]]) -> list[float]:
    """The median for each, as they take turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, times, strict=True):
            start = time.perf_counter()
            call()
            own.append(1000 * (time.perf_counter() - start))
    return [statistics.median(own) for own in times]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="1, the default, is 6 million rows")
    dimensions, facts = generate(parser.parse_args().scale)
    tables = [texeldb.table(x, name=name, key=next(iter(x))) for name, x in dimensions.items()]
    ours = texeldb.open(texeldb.pack(*tables), device="host")
    theirs = duckdb.connect()
    for name, columns in (dimensions | {"lineorder": facts}).items():
        theirs.register("arrays", columns)
        theirs.execute(f"CREATE TABLE {name} AS FROM arrays")

    print("| query | rows | TexelDB, ms | DuckDB, ms | times as long |\n|---|--:|--:|--:|--:|")
    agree = True
    for name, sql in QUERIES.items():
        run_ours = partial(ours.prepare(sql, input_name="lineorder").run, facts)
        run_theirs = partial(lambda text: theirs.execute(text).fetchall(), sql)
        rows = run_ours().to_rows()
        if rows != run_theirs():
            agree = False
            print(f"query {name} gives other rows than DuckDB", file=sys.stderr)
        own, other = milliseconds([run_ours, run_theirs])
        print(f"| {name} | {len(rows)} | {own:.1f} | {other:.1f} | {own / other:.2f} |")
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
