#!/usr/bin/env python3
"""Races TexelDB from Python against its peers over many shapes, and maps where it wins.

Prints a Markdown table of its ratio to the best peer, and progress on standard error.
Exits with 1 if any contender fails.
"""

import argparse
import json
import sys
from pathlib import Path

from peer_shapes import SHAPES
from peers import CONTENDERS, OURS, Record, measure, start_peers

BEHIND = 0.9


def fastest(records: list[Record]) -> Record | None:
    checked = [record for record in records if record["checked"]]
    return max(checked, key=lambda record: record["per_second"], default=None)


def cell_of(own: Record | None, peer: Record | None, unit: float) -> str:
    if own is None:
        return ""
    rate = f"{own['per_second'] / unit:.3g}"
    if peer is None:
        return rate
    ratio = own["per_second"] / peer["per_second"]
    return f"{rate}, **{ratio:.2g}x**" if ratio < BEHIND else f"{rate}, {ratio:.3g}x"


def map_of(records: list[Record], unit: float) -> str:
    """A row for each shape and a column for each of our devices. Losses are in bold."""
    ours = [name for name in OURS if any(record["contender"] == name for record in records)]
    rows = [["shape", "best peer", *ours], ["---", "---", *["--:"] * len(ours)]]
    for shape in dict.fromkeys(record["workload"] for record in records):
        raced = [record for record in records if record["workload"] == shape]
        peer = fastest([record for record in raced if record["contender"] not in OURS])
        best = f"{peer['per_second'] / unit:.3g} {peer['contender']}" if peer else ""
        own = [fastest([each for each in raced if each["contender"] == name]) for name in ours]
        rows.append([shape, best, *(cell_of(each, peer, unit) for each in own)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", metavar="WORD", help="only shapes whose names have one")
    parser.add_argument("--only", default=",".join(CONTENDERS), help="default: %(default)s")
    parser.add_argument("--device", choices=["gpu", "cpu"], default="gpu")
    parser.add_argument("--scale", type=float, metavar="FRACTION", help="default: 1; 1/64 on a CPU")
    parser.add_argument("--json", type=Path, metavar="FILE", help="writes every record there")
    arguments = parser.parse_args()
    shapes = [name for name in SHAPES if any(word in name for word in arguments.words or [""])]
    names = arguments.only.split(",")
    if not shapes:
        parser.error(f"the shapes are: {'; '.join(SHAPES)}")
    if not CONTENDERS.keys() >= set(names):
        parser.error(f"the contenders are: {', '.join(CONTENDERS)}")

    on_cpu = arguments.device == "cpu"
    peers, started = start_peers(names, on_cpu)
    records = list(measure(shapes, arguments.scale or (1 / 64 if on_cpu else 1), peers))
    if arguments.json:
        arguments.json.write_text(json.dumps(records, indent=1), encoding="utf-8")
    print(f"{'Millions' if on_cpu else 'Billions'} of lookups a second.\n")
    print(map_of(records, 1e6 if on_cpu else 1e9), end="")
    return 0 if started and records and all(record["checked"] for record in records) else 1


if __name__ == "__main__":
    sys.exit(main())
