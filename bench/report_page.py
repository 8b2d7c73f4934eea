"""The report as one HTML page that refers to no other file."""

from xml.etree.ElementTree import Element, tostring

import report_charts as charts
import report_tables as tables
from report_charts import element
from report_results import Results

STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
body { max-width: 880px; margin: 2em auto; padding: 0 1em; }
h2 { margin-top: 2em; }
svg { max-width: 100%; height: auto; vertical-align: top; margin: .6em 0; }
.table { overflow-x: auto; margin: 1em 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px; }
caption { text-align: left; font-weight: bold; white-space: nowrap; }
th, td { padding: .15em .7em; border-bottom: 1px solid #8884; text-align: left; }
.figure { text-align: right; white-space: nowrap; }
.Code { font-family: ui-monospace, monospace; font-size: 13px; white-space: nowrap; }
.Flagged { color: #e5534b; font-weight: bold; }
li { overflow-wrap: anywhere; }
"""

TARGETS = """Rates are billions of lookups a second. A must is the least that the project accepts,
and a goal is what it aims for. Both are multiples of a yardstick from this same run: on a card the
fastest form of the fastest peer, or a hand-written kernel; on a CPU an OpenMP loop."""
LIMITS = """A workload's limit is the rate of a bare kernel that makes as many independent random
requests to a 20 MB table, streams as many bytes in and out, and does nothing else. It is the limit
of a layout: one that needs fewer requests, or finds some in a nearer cache, can pass it."""
LOSSES = "Every contender that was faster than TexelDB under auto, by however little."
CONTENDERS = """Billions of lookups a second. A whisker runs from the slowest round to the fastest.
Each peer is shown in its fastest form."""
SWEEP = """Billions of 16-byte rows a second, by the size of the table. A ring marks where auto is
over 5% behind the best storage. If it had chosen that very storage, the gap is noise, or a
difference between two copies of the table."""
METHOD = """Tables hold about 20 MB, except in the sweep. Queries are random and resident, and
answers stay on the device: transfers do not count, except from Python. After a warm-up, contenders
take turns for seven or eight rounds; a figure is the median, and its spread runs from the slowest
round to the fastest. Every answer of TexelDB and of the hand-written code is then compared with a
reference that does not use the engine, and so are 50,000 answers of each peer. These figures are of
one device, and say nothing of other vendors' cards."""


def table_row(table: tables.Table, tag: str, cells: list[str]) -> Element:
    row = element("tr")
    for column, cell in enumerate(cells):
        classes = [] if type(cell) is str else [type(cell).__name__]
        classes += ["figure"] if column >= table.names else []
        row.append(element(tag, cell, class_=" ".join(classes)))
    return row


def table_elements(*shown: tables.Table) -> list[Element]:
    return [
        element(
            "div",
            element(
                "table",
                element("caption", table.title),
                table_row(table, "th", list(table.headings)),
                *(table_row(table, "td", row) for row in table.rows),
            ),
            class_="table",
        )
        for table in shown
        if table.rows
    ]


def section(title: str, words: str, drawn: list[Element], *shown: tables.Table) -> list[Element]:
    """Nothing, if there is nothing to show."""
    contents = drawn + table_elements(*shown)
    return [element("h2", title), element("p", words), *contents] if contents else []


def summary(results: Results) -> list[Element]:
    return [
        element("p", f"{results.device['device']}, {results.started}. {results.verdict()}"),
        element(
            "ul",
            *(element("li", fault, class_="Flagged") for fault in results.faults()),
            *(element("li", caveat) for caveat in results.caveats()),
        ),
    ]


def page(results: Results) -> str:
    losses = tables.losses(results)
    no_losses = [element("p", "None was.")] if results.standings() and not losses.rows else []
    by_kind = (tables.own_kernel, tables.batches, tables.sql, tables.python)
    body = [
        element("h1", "TexelDB benchmark"),
        *summary(results),
        *section("Musts and goals", TARGETS, charts.ratios(results), tables.targets(results)),
        *section(
            "How near the limit",
            LIMITS,
            charts.against_limits(results),
            tables.limits(results),
            tables.memory(results),
        ),
        *section("Where TexelDB loses", LOSSES, no_losses, losses),
        *section(
            "Every storage and contender",
            CONTENDERS,
            charts.contenders(results),
            *(make(results) for make in by_kind),
        ),
        *section("The sweep", SWEEP, charts.sweep_panels(results), tables.sweep(results)),
        *section("Method", METHOD, [], tables.setting(results)),
    ]
    head = [
        element("meta", charset="utf-8"),
        Element("meta", name="viewport", content="width=device-width"),
        element("title", f"TexelDB on {results.device['device']}"),
        element("style", STYLE),
    ]
    html = element("html", element("head", *head), element("body", *body), lang="en")
    return "<!doctype html>\n" + tostring(html, encoding="unicode", method="html") + "\n"
