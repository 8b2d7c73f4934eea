"""DuckDB on the host's cores, for the workload star and for groups."""

import importlib
from functools import partial

import numpy as np
from peer_libraries import Form, OnHost
from peer_problems import Array, Problem
from peer_star import CATEGORIES, EXCLUDED_COUNTRY, Star, arrays_of

MOST_SALES = 2**23  # All of them would take minutes.

# DuckDB's join on BETWEEN is slower than its as-of join with a test of the upper bound.
STATEMENT = f"""
    SELECT p.category, sum(i.quantity * p.price * r.rate)
    FROM sales i
    JOIN products p ON p.id = i.product
    {{rates}}
    ASOF JOIN networks n ON n.first <= i.address
    WHERE i.address <= n.last AND n.country <> {EXCLUDED_COUNTRY}
    GROUP BY p.category"""
GROUPS = "SELECT k, sum(x) AS v FROM facts JOIN t USING (id) GROUP BY k ORDER BY k"
RATE_JOINS = {
    "as-of joins": "ASOF JOIN rates r ON r.currency = p.currency AND r.day <= i.day",
    "calendar": "JOIN calendar r ON r.currency = p.currency AND r.day = i.day",
}


def rates_where(mask: Array, calendar: Array) -> dict[str, Array]:
    currency, day = np.array(np.nonzero(mask), dtype=np.int32)
    return {"currency": currency, "day": day, "rate": calendar[mask]}


def tables_of(star: Star) -> dict[str, dict[str, Array]]:
    tables = star.tables
    return {
        "sales": arrays_of(star.sales),
        "products": {
            "id": tables.ids,
            "price": tables.prices,
            "currency": tables.currencies,
            "category": tables.categories,
        },
        "rates": rates_where(tables.quoted, tables.calendar),
        "calendar": rates_where(np.ones_like(tables.quoted), tables.calendar),
        "networks": {"first": tables.firsts, "last": tables.lasts, "country": tables.countries},
    }


class DuckDB(OnHost):
    def __init__(self, on_cpu: bool) -> None:
        duckdb = importlib.import_module("duckdb")
        self.connection = duckdb.connect()
        self.connection.execute("SET enable_progress_bar = false")
        [(threads,)] = self.connection.execute("SELECT current_setting('threads')").fetchall()
        self.device = f"host, {threads} threads"
        self.version = duckdb.__version__

    def forms(self, problem: Problem) -> list[Form]:
        if problem.kind.endswith("groups"):
            keys, ids, values = problem.inputs
            self.load({"t": {"id": np.arange(len(keys), dtype=ids.dtype), "k": keys}})
            self.load({"facts": {"id": ids, "x": values}})
            return [Form("join", lambda: self.connection.execute(GROUPS).fetchnumpy()["v"], ())]
        if not isinstance(problem, Star):
            return []
        star = problem.with_at_most(MOST_SALES)
        self.load(tables_of(star))
        return [
            Form(name, partial(self.revenue, STATEMENT.format(rates=join)), (), problem=star)
            for name, join in RATE_JOINS.items()
        ]

    def load(self, tables: dict[str, dict[str, Array]]) -> None:
        for name, columns in tables.items():
            self.connection.register("arrays", columns)
            self.connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM arrays")

    def revenue(self, statement: str) -> Array:
        sums = dict(self.connection.execute(statement).fetchall())
        return np.array([sums.get(category, 0.0) for category in range(CATEGORIES)])
