"""Enriches a file of sales with three joins and a grid, from Parquet to Parquet in flat memory.

Usage: python enrich_events.py [EVENTS]

It writes events.parquet and enriched.parquet in the current folder. It needs pyarrow.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import texeldb

ENRICH = """
    SELECT i.sale, p.category, i.quantity * p.price * r.rate AS revenue, n.country,
           weather(i.lat, i.lon) AS kelvin
    FROM input i
    JOIN products p ON p.id = i.product
    ASOF JOIN rates r ON r.currency = p.currency AND r.day <= i.day
    LEFT JOIN networks n ON i.address BETWEEN n.first AND n.last
"""
SUMMARISE = """
    SELECT category, count(*) AS sales, round(sum(revenue)) AS revenue
    FROM input WHERE kelvin > ? GROUP BY category ORDER BY revenue DESC
"""
NEW_YEAR = np.datetime64("2024-01-01")
random = np.random.default_rng(1)


def make_tables() -> texeldb.Pack:
    currencies = ["EUR", "GBP", "NOK"]
    products = {
        "id": 7 * np.arange(10_000),
        "category": random.choice(["books", "cups", "tea", "tents"], 10_000),
        "price": random.uniform(1, 100, 10_000).round(2),
        "currency": random.choice(currencies, 10_000),
    }
    rates = {
        "currency": np.repeat(currencies, 52),
        "day": np.tile(NEW_YEAR + 7 * np.arange(52), 3),
        "rate": np.repeat([1.1, 1.3, 0.1], 52) * random.uniform(0.95, 1.05, 156),
    }
    first = np.arange(4096) << 20
    networks = {
        "first": first,
        "last": first + 900_000,  # Some addresses lie in no network.
        "country": random.choice(["DE", "GB", "NO"], 4096),
    }
    lat, lon = np.linspace(-90, 90, 181), np.arange(360.0)
    kelvin = 250 + np.add.outer(50 * np.cos(np.radians(lat)), np.sin(np.radians(lon)))
    return texeldb.pack(
        texeldb.table(products, name="products", key="id"),
        texeldb.table(rates, name="rates", key="currency", asof="day"),
        texeldb.table(networks, name="networks", range=("first", "last")),
        texeldb.table(
            kelvin,
            name="weather",
            axes={"lat": lat, "lon": lon},
            edge={"lon": "wrap"},
            precision="f32",
        ),
    )


def make_events(count: int) -> Iterator[dict[str, Any]]:
    for start in range(0, count, 100_000):
        size = min(100_000, count - start)
        yield {
            "sale": start + np.arange(size),
            "product": 7 * random.integers(0, 10_100, size),  # One in a hundred is unknown.
            "quantity": random.integers(1, 10, size),
            "day": NEW_YEAR + random.integers(0, 366, size),
            "address": random.integers(0, 2**32, size),
            "lat": random.uniform(-90, 90, size).astype(np.float32),
            "lon": random.uniform(0, 360, size).astype(np.float32),
        }


def main(count: int) -> None:
    db = texeldb.open(make_tables())
    with pq.ParquetWriter("events.parquet", pa.table(next(make_events(1))).schema) as writer:
        for events in make_events(count):
            writer.write_table(pa.table(events))

    stream = db.stream(ENRICH, "events.parquet", count_misses=True)
    print(f"{stream.to_parquet('enriched.parquet')} of {count} events enriched")
    for join in stream.joins:
        print(f"  join {join.name}: {join.misses} of {join.rows} rows found nothing")

    (summary,) = db.stream(SUMMARISE, "enriched.parquet", params=[290])
    print(f"Where it was warm:\n{summary}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000_000)
