#!/usr/bin/env python3
"""Merges the JSON of texeldb-bench and peers.py into a Markdown table for each workload.

Give it files from one card. Exits with 1 if a record failed its check or a target is missed.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Target:
    yardstick: str  # "peer" for the best one, or the name of a contender.
    must: float | None = None
    goal: float | None = None
    every_storage: bool = False  # Otherwise it binds `auto` alone.

    def bars(self) -> dict[str, float]:
        return {name: bar for name, bar in (("must", self.must), ("goal", self.goal)) if bar}


GPU_TARGETS = {
    "sampler": [Target("handwritten", 0.97, 1.0, every_storage=True)],
    "gather": [Target("peer", 1.0)],
    "bag": [Target("peer", 1.1)],
    "key": [Target("peer", 4.5)],
    "range": [Target("peer", 8)],
    "range-skewed": [Target("peer", 6)],
    "curve": [Target("peer", 4.5)],
    "trilinear": [Target("peer", 1.9)],
    "trilinear4": [Target("peer", 1.7)],
    "star": [Target("peer", 3.3), Target("unfused", 2), Target("duckdb")],
}
CPU_TARGET = Target("openmp", 0.8)
PYTHON_TARGETS = {"trilinear-python": [Target("scipy", 20)]} | {
    f"learn-{side}{rest}": [Target("peer", 1.5)]
    for side in (33, 171)
    for rest in ("", "-and-points")
}

# Every contender that is not named here is a peer.
YARDSTICK_NAMES = {
    "peer": "best peer",
    "duckdb": "DuckDB",
    "handwritten": "hand-written",
    "openmp": "OpenMP",
    "scipy": "SciPy",
    "unfused": "unfused",
}


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        sys.exit(f"{path}: {error}")


def read_records(path: Path) -> list[Record]:
    contents = read_json(path)
    records = contents.get("records") if isinstance(contents, dict) else contents
    fields = {"workload", "contender", "storage", "device", "per_second", "checked"}
    if not isinstance(records, list) or not all(
        isinstance(record, dict) and fields <= record.keys() for record in records
    ):
        sys.exit(f"{path} is not the output of run.py, texeldb-bench --json or peers.py")
    return records


def by_workload(records: list[Record]) -> dict[str, list[Record]]:
    """Leaves out the workloads with variants, which texeldb-bench judges itself."""
    workloads: dict[str, list[Record]] = {}
    for record in records:
        if "variant" not in record:
            workloads.setdefault(record["workload"], []).append(record)
    return workloads


def has_failed(record: Record) -> bool:
    return not record["checked"] and "skipped" not in record


def role(record: Record) -> str:
    contender = str(record["contender"])
    return contender if contender in (*YARDSTICK_NAMES, "texeldb") else "peer"


def fastest(records: list[Record], wanted: str) -> Record | None:
    checked = [record for record in records if record["checked"] and role(record) == wanted]
    return max(checked, key=lambda record: record["per_second"], default=None)


def targets_of(records: list[Record]) -> list[Target]:
    workload = records[0]["workload"]
    if workload in PYTHON_TARGETS:
        return PYTHON_TARGETS[workload]
    if any(record.get("device_kind") == "CPU" for record in records):
        return [CPU_TARGET]
    return GPU_TARGETS.get(workload, [Target("handwritten")])


def yardstick_of(record: Record, records: list[Record], target: Target) -> Record | None:
    if target.every_storage:
        records = [r for r in records if r["storage"] == record.get("chosen_storage")]
    return fastest(records, target.yardstick)


def binds(record: Record, records: list[Record], target: Target) -> bool:
    """Where TexelDB is called in several forms it is judged, like a peer, by the fastest."""
    if "form" in record:
        return record is fastest(records, "texeldb")
    return role(record) == "texeldb" and (target.every_storage or record["storage"] == "auto")


def ratio(record: Record, records: list[Record], target: Target) -> float | None:
    yardstick = yardstick_of(record, records, target)
    if yardstick is None or not record["checked"]:
        return None
    return float(record["per_second"] / yardstick["per_second"])


def verdict(times: float | None, bar: float) -> str:
    outcome = "not measured" if times is None else "met" if times >= bar else "**missed**"
    return f"{bar:g}x: {outcome}"


def judge(record: Record, records: list[Record], target: Target) -> tuple[list[str], bool]:
    """The record's cells for one target, and whether it reached what it must."""
    times = ratio(record, records, target) if role(record) == "texeldb" else None
    is_bound = binds(record, records, target)
    cells = ["" if times is None else f"{times:.2f}x"]
    cells += [verdict(times, bar) if is_bound else "" for bar in target.bars().values()]
    return cells, not is_bound or times is None or times >= (target.must or 0)


def describe(record: Record) -> list[str]:
    detail = record.get("form") or record.get("tuning")
    storage = record["storage"] or ""
    if storage == "auto" and "chosen_storage" in record:
        storage += f" ({record['chosen_storage']})"
    if record["checked"]:
        figures = [f"{record['per_second'] / 1e9:.4g}", f"{record.get('spread', 0):.1%}"]
    else:
        figures = ["skipped" if "skipped" in record else "**failed**", ""]
    return [record["contender"] + (f" ({detail})" if detail else ""), storage, *figures]


def compare(records: list[Record]) -> tuple[str, bool]:
    """One workload's table, and whether all is well with it."""
    targets = targets_of(records)
    failed = [record for record in records if has_failed(record)]
    shown = []
    for kind in (*YARDSTICK_NAMES, "texeldb"):
        own = [record for record in records if role(record) == kind]
        has_forms = kind in ("peer", "duckdb", "scipy")
        shown += [r for r in own if not has_forms or r is fastest(own, kind) or r in failed]

    passed = not failed
    rows = [["contender", "storage", "billion/s", "spread"], ["---", "---", "--:", "--:"]]
    rows += [describe(record) for record in shown]
    for target in targets:
        rows[0] += [f"to {YARDSTICK_NAMES[target.yardstick]}", *target.bars()]
        rows[1] += ["--:", *["---"] * len(target.bars())]
        for row, record in zip(rows[2:], shown, strict=True):
            cells, reached = judge(record, records, target)
            row += cells
            passed = passed and reached

    devices = dict.fromkeys(record["device"] for record in shown)
    scales = dict.fromkeys(f"{record.get('scale', 1):.3g}" for record in shown)
    heading = f"### {records[0]['workload']}\n\nOn {'; '.join(devices)}. Scale {', '.join(scales)}."
    return heading + "\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows), passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE.json")
    merged = [record for path in parser.parse_args().files for record in read_records(path)]
    results = [compare(records) for records in by_workload(merged).values()]
    print("\n".join(table for table, _ in results), end="")
    return 0 if all(passed for _, passed in results) else 1


if __name__ == "__main__":
    sys.exit(main())
