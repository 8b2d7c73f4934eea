"""Runs the Python in the README and the manual, a page at a time, and the Python example."""

import re
import subprocess
import sys
from pathlib import Path

import duckdb
import numpy as np
import pyarrow.parquet as pq
import pytest

import texeldb

ROOT = Path(__file__).resolve().parents[2]


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S))


PAGES = [page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if code_of(page)]


def run_python(*arguments):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_prints_what_its_arrows_say(page):
    Path("airports.csv").write_text(
        "iata,name,state,latitude,longitude\n"
        "SFO,San Francisco International,CA,37.619,-122.375\n"
        "JFK,John F Kennedy Intl,NY,40.64,-73.779\n"
    )
    texeldb.pack("airports.csv", key="iata").save("airports.texel")
    printed = run_python("-c", code_of(page)).splitlines()
    promised = re.findall(r"# -> (.*)", code_of(page))
    if promised:
        assert printed == promised


def test_the_example_agrees_with_duckdb(monkeypatch):
    printed = run_python(ROOT / "examples/enrich_events.py", 300_000)
    monkeypatch.syspath_prepend(ROOT / "examples")
    import enrich_events

    tables = enrich_events.make_tables()  # The same as the program's, from the same seed.
    reference = duckdb.connect()
    for name in ("products", "rates", "networks"):
        reference.register(name, tables[name].read().to_arrow())
    reference.register("input", pq.read_table("events.parquet"))
    reference.execute(
        "CREATE MACRO weather(lat, lon) AS 250 + 50 * cos(radians(lat)) + sin(radians(lon))"
    )
    expected = reference.sql(enrich_events.ENRICH + " ORDER BY sale").to_arrow_table()
    enriched = pq.read_table("enriched.parquet")
    assert enriched.drop_columns("kelvin").equals(expected.drop_columns("kelvin"))
    np.testing.assert_allclose(enriched["kelvin"], expected["kelvin"], atol=0.005)
    assert f"join p: {300_000 - len(expected)} of 300000 rows" in printed
    warm = enriched.to_pandas().query("kelvin > 290 and category == 'tea'")
    assert re.search(rf"tea +{len(warm)} +{round(warm['revenue'].sum())}\.0", printed)
