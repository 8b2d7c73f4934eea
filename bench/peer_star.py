"""The tables and sales of the workload star, as workloads/star_data.cpp draws them."""

from dataclasses import dataclass, fields

import numpy as np
from peer_problems import Array, Problem, Source

CATEGORIES = 40
CURRENCIES = 32
COUNTRIES = 200
EXCLUDED_COUNTRY = 0
SHARDS = 4096  # The sales come in whole rows of this many.


@dataclass(frozen=True)
class Tables:
    """Strings are codes. Addresses are moved down into int32, which every peer can search."""

    ids: Array
    prices: Array
    currencies: Array
    categories: Array
    quoted: Array  # Whether a currency has a rate of its own on a day.
    calendar: Array  # The rate that holds for each currency and day.
    firsts: Array
    lasts: Array
    countries: Array


@dataclass(frozen=True)
class Sales:
    product: Array
    day: Array
    address: Array
    quantity: Array


@dataclass(frozen=True, kw_only=True)
class Star(Problem):
    tables: Tables
    sales: Sales
    source: Source

    @property
    def answers(self) -> int:
        return CATEGORIES

    def with_at_most(self, count: int) -> "Star":
        return draw_sales(self.source, self.tables, min(count, self.lookups))


def arrays_of(group: Tables | Sales) -> dict[str, Array]:
    return {field.name: getattr(group, field.name) for field in fields(group)}


def popular(source: Source, choices: int, count: int) -> Array:
    """Low numbers are the most common."""
    return (source.random.random(count) ** 2 * choices).astype(np.int32)


def draw_tables(source: Source) -> Tables:
    random = source.random
    ids = np.unique(random.integers(-(2**63), 2**63, size=source.rows(500_000)))

    days = source.rows(11_000)
    quoted = (np.arange(days) % 7 < 5) & (random.random((CURRENCIES, days)) >= 0.03)
    quoted[:, 0] = True
    rates = 0.5 + source.floats(int(quoted.sum()))

    networks = source.rows(600_000)
    room = 2**32 // networks
    firsts = -(2**31) + room * np.arange(networks) + random.integers(room // 2, size=networks)
    spans = np.diff(firsts, append=2**31)
    return Tables(
        ids=ids,
        prices=1 + 499 * source.floats(len(ids)) ** 3,
        currencies=popular(source, CURRENCIES, len(ids)),
        categories=popular(source, CATEGORIES, len(ids)),
        quoted=quoted,
        calendar=rates[quoted.cumsum() - 1].reshape(quoted.shape),
        firsts=firsts.astype(np.int32),
        lasts=(firsts + spans - spans // 32 - 1).astype(np.int32),
        countries=popular(source, COUNTRIES, networks),
    )


def draw_sales(source: Source, tables: Tables, count: int) -> Star:
    """Each sale is drawn from its rows, so that the right answer takes no search."""
    count = max(count // SHARDS, 1) * SHARDS
    product = source.ids(len(tables.ids), count)
    unknown = source.random.integers(100, size=count, dtype=np.int8) == 0
    network = source.ids(len(tables.firsts), count)
    spans = np.diff(tables.firsts, append=2**31 - 1).astype(np.int32)
    sales = Sales(
        product=tables.ids[product] ^ unknown,
        day=source.ids(tables.calendar.shape[1], count),
        address=tables.firsts[network] + source.ids(2**31, count) % spans[network],
        quantity=1 + source.ids(10, count),
    )

    kept = ~unknown & (sales.address <= tables.lasts[network])
    kept &= (tables.countries != EXCLUDED_COUNTRY)[network]
    amounts = tables.prices[product] * (sales.quantity * kept).astype(np.float64)
    amounts *= tables.calendar[tables.currencies[product], sales.day]
    revenue = np.bincount(tables.categories[product], amounts, CATEGORIES)

    arrays = arrays_of(sales) | arrays_of(tables)
    del arrays["quoted"]
    return Star(
        kind="star",
        inputs=tuple(arrays.values()),
        expected=lambda at: revenue[at],
        rows=len(tables.ids) + int(tables.quoted.sum()) + len(tables.firsts),
        lookups=count,
        tolerance=1e-4,
        relative=True,
        tables=tables,
        sales=sales,
        source=source,
    )


def star(source: Source) -> Problem:
    return draw_sales(source, draw_tables(source), source.queries)
