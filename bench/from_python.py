#!/usr/bin/env python3
"""Times `trilinear` from Python, on the CPU, beside SciPy's RegularGridInterpolator.

NumPy arrays go in and come out. Prints the records of texeldb-bench, and exits with 1 if any answer
strays from SciPy's in float64.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.interpolate
from peer_problems import Array, Source
from peers import ROUNDS, Record, timings

import texeldb

FULL_SIDE = 171
TOLERANCE = 5e-5


@dataclass
class Form:
    fields: Record
    call: Callable[[], Array]
    rates: list[float] = field(default_factory=list)


def scipy_forms(axes: list[Array], values: Array, points: Array) -> list[Form]:
    """The first is in float64."""

    def form(dtype: str) -> Form:
        interpolate = scipy.interpolate.RegularGridInterpolator(axes, values.astype(dtype))
        own = points.astype(dtype)
        fields = {"contender": "scipy", "storage": None, "device": "host", "form": dtype}
        return Form(fields | {"version": scipy.__version__}, lambda: interpolate(own))

    return [form("float64"), form("float32")]


def texeldb_forms(axes: list[Array], values: Array, points: Array) -> list[Form]:
    """The very call that SciPy gets, and a table's own lookup with an array for each axis."""
    interpolate = texeldb.RegularGridInterpolator(axes, values, device="cpu")
    grid = texeldb.table({"value": values}, name="cube", axes=dict(zip("xyz", axes, strict=True)))
    database = texeldb.open(grid, device="cpu")
    table = database.table()
    columns = list(points.T.copy())
    fields = {
        "contender": "texeldb",
        "storage": "auto",
        "chosen_storage": database.storage,
        "device": database.device.name,
        "device_kind": database.device.kind,
    }
    return [
        Form(fields | {"form": "RegularGridInterpolator"}, lambda: interpolate(points)),
        Form(fields | {"form": "lookup"}, lambda: table.lookup(*columns)["value"].data),
    ]


def first_error(found: Array, expected: Array) -> str:
    if found.shape != expected.shape:
        return f"the answers have shape {found.shape}, not {expected.shape}"
    wrong = np.flatnonzero(~(np.abs(found - expected) <= TOLERANCE))
    return f"answer {wrong[0]} is {found[wrong[0]]}, not {expected[wrong[0]]}" if wrong.size else ""


def race(forms: list[Form]) -> list[Record]:
    """The first form's answers are the right ones."""
    expected = forms[0].call()
    for form in forms[1:]:
        form.call()
    for _ in range(ROUNDS):
        for form in forms:
            start = time.perf_counter()
            form.call()
            form.rates.append(len(expected) / (time.perf_counter() - start))
    return [f.fields | timings(f.rates, first_error(f.call(), expected)) for f in forms]


def measure(scale: float) -> list[Record]:
    source = Source(scale)
    side = round(source.rows(FULL_SIDE**3) ** (1 / 3))
    problem = (
        [np.linspace(0, 1, side)] * 3,
        source.floats(side, side, side),
        source.floats(source.queries, 3),
    )
    sizes = {"lookups": source.queries, "rows": side**3, "scale": scale, "tolerance": TOLERANCE}
    records = race(scipy_forms(*problem) + texeldb_forms(*problem))
    return [{"workload": "trilinear-python"} | record | sizes for record in records]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scale", type=float, default=1 / 64, metavar="FRACTION", help="default: 1/64"
    )
    scale = parser.parse_args().scale
    if not 0 < scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    records = measure(scale)
    print("[\n" + ",\n".join(map(json.dumps, records)) + "\n]")
    return 0 if all(record["checked"] for record in records) else 1


if __name__ == "__main__":
    sys.exit(main())
