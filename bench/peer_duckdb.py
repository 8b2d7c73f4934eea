"""DuckDB on the host's cores, for the workload star."""

import importlib
from functools import partial
from typing import Any

import numpy as np
from peer_libraries import Form, Peer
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


class DuckDB(Peer):
    def __init__(self, on_cpu: bool) -> None:
        duckdb = importlib.import_module("duckdb")
        self.connection = duckdb.connect()
        self.connection.execute("SET enable_progress_bar = false")
        [(threads,)] = self.connection.execute("SELECT current_setting('threads')").fetchall()
        self.device = f"host, {threads} threads"
        self.version = duckdb.__version__

    def forms(self, problem: Problem) -> list[Form]:
        if not isinstance(problem, Star):
            return []
        star = problem.with_at_most(MOST_SALES)
        for name, columns in tables_of(star).items():
            self.connection.register("arrays", columns)
            self.connection.execute(f"CREATE OR REPLACE TABLE {name} AS FROM arrays")
        return [
            Form(name, partial(self.revenue, STATEMENT.format(rates=join)), (), problem=star)
            for name, join in RATE_JOINS.items()
        ]

    def revenue(self, statement: str) -> Array:
        sums = dict(self.connection.execute(statement).fetchall())
        return np.array([sums.get(category, 0.0) for category in range(CATEGORIES)])

    def upload(self, array: Array) -> Any:
        return array

    def download(self, array: Any) -> Array:
        return np.asarray(array)

    def wait(self, result: Any) -> None:
        """A statement has ended when it returns."""
