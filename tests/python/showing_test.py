"""What a notebook shows: HTML tables and plots."""

import datetime
import decimal
import os
import subprocess
import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyopencl as cl
import pytest

import texeldb


def page_of(shown):
    return ElementTree.fromstring(shown._repr_html_())


def rows_of(shown):
    """None stands for a null."""
    return [[None if len(x) else x.text or "" for x in row] for row in page_of(shown).iter("tr")]


def words_of(shown):
    return [paragraph.text for paragraph in page_of(shown).iter("p")]


def test_a_pack_lists_its_tables(shop):
    assert words_of(shop) == ["texeldb.Pack, 6 tables"]
    assert rows_of(shop)[2] == ["rates", "as-of", "3", "currency, day", "currency, day, rate"]
    assert rows_of(texeldb.pack()) == [["table", "kind", "rows", "parameters", "columns"]]


def test_a_table_shows_its_rows(shop):
    assert rows_of(shop["products"])[:4] == [
        ["id", "category", "price", "currency"],
        list(shop["products"].columns.values()),
        ["10", "tea", "4.5", "GBP"],
        ["20", "cups", None, "NOK"],
    ]


def test_a_grid_shows_where_its_values_lie():
    axes = {"x": np.float32([0.7, 0.1]), "y": [0, 1, 5]}
    grid = texeldb.table({"z": np.float32([[0.1, 1, 2], [3, 4, 5]])}, axes=axes, unit={"z": "m"})
    rows = rows_of(grid)
    assert (rows[0], rows[1][2]) == (["x", "y", "z"], "float32 (m)")
    assert (rows[2], rows[7]) == (["0.7", "0.0", "0.1"], ["0.1", "5.0", "5.0"])
    curves = {"v": [1, 2, 3, 4], "x": [5, 6, 7, 8], "k": ["a", "b", "a", "b"]}
    rows = rows_of(texeldb.table(curves, key="k", axes="x"))
    assert rows[0] == ["k", "x", "v"]
    assert sorted((k, float(x), float(v)) for k, x, v in rows[2:]) == sorted(
        zip(curves["k"], curves["x"], curves["v"], strict=True)
    )


def test_results_of_lookups_and_of_sql(host):
    found = host["vectors"].lookup([1, 9])
    assert rows_of(found)[2:] == [["[2.0, 3.0]"], [None]]
    assert "shape (2, 2)" in words_of(host["products"].lookup(np.full((2, 2), 10)))[0]
    assert len(rows_of(host["products"].lookup([]))) == 2
    given = {
        "at": pd.to_datetime(["2024-01-01 12:00", None]).tz_localize("Europe/Oslo"),
        "cost": [decimal.Decimal("1.10"), None],
        "day": [datetime.date(2024, 2, 29), None],
        "word": ["null", None],
    }
    assert rows_of(host.query("SELECT * FROM input", pd.DataFrame(given)))[2:] == [
        ["2024-01-01 12:00:00+01:00", "1.10", "2024-02-29", "null"],
        [None] * 4,
    ]


def test_all_text_is_escaped():
    text = "<b>&amp;</td>"
    table = texeldb.table({text: [text], "v": ["a\x01\n"]}, name=text, key=text, unit={"v": text})
    for shown in (table, table.read(), texeldb.pack(table)):
        assert page_of(shown).find(".//b") is None
        assert any(text in row for row in rows_of(shown))
    assert rows_of(table)[1:] == [["string", f"string ({text})"], [text, r"a\x01\n"]]
    assert text in words_of(table)[0]


def test_size_and_cost_are_bounded():
    columns = {"text": ["x" * 10_000] * 50, "vector": np.zeros((50, 1000))}
    wide = texeldb.table(columns | {f"c{i}": range(50) for i in range(48)})
    many = texeldb.pack([texeldb.table({"a": [1]}, name=f"t{i}") for i in range(40)])
    for shown in (wide, wide.read()):
        assert words_of(shown)[1] == "40 more rows and 30 more columns"
        assert len(shown._repr_html_()) < 6000
    assert words_of(many)[1] == "10 more rows"

    nodes = np.arange(500_000.0)
    long = texeldb.table({"v": nodes}, axes={"x": nodes})
    for shown in (long, long.read(), texeldb.pack(long)):
        tracemalloc.start()
        page = shown._repr_html_()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert "500,000" in page
        assert peak < 200_000


def test_showing_answers_on_the_device_does_not_wait(shop):
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    db = texeldb.open(shop, queue=queue, storage="buffer")
    ids, gate = db.upload(np.array([30, 10])), cl.UserEvent(queue.context)
    found = db["products"].lookup(ids, columns="price", wait_for=[gate])
    try:
        assert rows_of(found) == [["price"], ["float64"]]
        assert "2 rows on the device" in words_of(found)[0]
    finally:
        gate.set_status(cl.command_execution_status.COMPLETE)
    assert rows_of(found.download())[2:] == [["8.0"], ["4.5"]]


@pytest.fixture(scope="module")
def grids():
    values = np.arange(1.0, 25).reshape(2, 3, 4)
    axes = {"x": [1, 2], "y": [1, 10, 100], "z": [0, 1, 2, 3]}
    curves = {"metal": ["Pb"] * 2 + ["Fe"] * 4, "n": [1] * 4 + [2] * 2, "e": [1, 5] * 3}
    return texeldb.pack(
        texeldb.table({"a": values, "b": values**2}, name="cube", axes=axes),
        texeldb.table(curves | {"mu": range(6)}, name="family", key=["metal", "n"], axes="e"),
    )


@pytest.mark.parametrize(
    ("name", "options", "flags"),
    [
        ("cube", {}, ""),
        ("cube", {"values": "b", "axes": ["z", "y"], "at": {"x": 1.5}}, "b --axes z,y --at x=1.5"),
        ("cube", {"axes": "y", "log": "a", "linear": ["y"]}, "a,b --axes y --log a --linear y"),
        ("family", {}, ""),
        ("family", {"key": ("Fe", 2)}, "mu --key Fe,2"),
        ("family", {"key": [("Fe", 1.0), ("Pb", 1)]}, "mu --key Fe,1 --key Pb,1"),
    ],
)
def test_a_plot_is_the_commands(grids, name, options, flags):
    grids.save("grids.texel")
    command = [os.environ["TEXELDB_CLI"], "plot", "grids.texel", "--table", name]
    command += ["--values", *flags.split()] if flags else []
    drawn = subprocess.run(command, capture_output=True, check=True).stdout
    plot = grids[name].plot(**options)
    plot.save("plot.svg")
    assert Path("plot.svg").read_bytes() == plot._repr_svg_().encode() == drawn
    assert ElementTree.fromstring(plot.svg).findtext("{*}title") == name


def test_a_plot_says_what_it_leaves_out(grids):
    assert grids["cube"].plot().notes == ["showing a; values= chooses among: a, b"]
    curves = {"k": np.repeat(range(13), 2), "x": [0, 1] * 13, "v": range(26)}
    family = texeldb.table(curves, key="k", axes="x")
    assert family.plot().notes == ["showing the first 12 of 13 curves; key= chooses others"]
    assert family.plot(key=(0, 12)).svg.count('class="curve"') == 2


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"values": "c"}, texeldb.DataError, "channel 'c'"),
        ({"axes": ["x", "x"]}, texeldb.UsageError, "two different"),
        ({"at": {"z": 9}}, texeldb.DataError, "from 0 to 3"),
        ({"at": {"z": np.nan}}, texeldb.UsageError, "finite"),
        ({"at": {"x": 1}}, texeldb.UsageError, "so at= cannot"),
        ({"at": "z=1"}, TypeError, "dict"),
        ({"key": "Fe"}, texeldb.UsageError, "no key"),
        ({"log": [1]}, TypeError, "must be a str"),
    ],
)
def test_a_plot_refuses_wrong_choices(grids, options, error, message):
    with pytest.raises(error, match=message):
        grids["cube"].plot(**options)


def test_a_plot_is_of_a_grid_and_is_svg(shop):
    with pytest.raises(texeldb.DataError, match="only grids"):
        shop["products"].plot()
    with pytest.raises(texeldb.UsageError, match=r"not \.png"):
        shop["plane"].plot().save("plane.png")
