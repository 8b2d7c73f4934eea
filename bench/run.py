#!/usr/bin/env python3
"""Runs the whole benchmark, and writes results.json, report.html and headline.svg into a folder.

Parts that need a Python package are skipped without it. The files are written again after each
part. Exits with 1 if a must is missed, an answer is wrong, or a part fails or runs out of time.
"""

import argparse
import importlib.util
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from compare import Record, read_json, read_records
from report_charts import headline
from report_page import page
from report_results import Part, Results
from report_tables import markdown

HERE = Path(__file__).resolve().parent
# Those that the musts need come first, in case time runs out.
PARTS = ("workloads", "peers", "limits", "sweep", "python")
PEER_PACKAGES = ("torch", "jax", "cupy", "duckdb")


def absent(*packages: str) -> list[str]:
    return [name for name in packages if importlib.util.find_spec(name) is None]


@dataclass
class Plan:
    """How to run each part."""

    bench: str
    device: str | None = None
    scale: float | None = None

    def obstacle(self, part: str, so_far: Results) -> str:
        """Why the part is skipped, if it is."""
        if part == "peers" and absent(*PEER_PACKAGES) == list(PEER_PACKAGES):
            return f"none of {', '.join(PEER_PACKAGES)} is installed"
        if part == "peers" and not so_far.records and self.device not in ("cpu", "gpu"):
            return "no workload has run, so it takes --device cpu or --device gpu"
        if part == "python" and (missing := absent("texeldb", "scipy")):
            return f"not installed: {', '.join(missing)}"
        return ""

    def command(self, part: str, so_far: Results) -> list[str]:
        scale = ["--scale", str(self.scale)] if self.scale else []
        if part == "python":  # It runs on the CPU whatever the device, so never at a card's scale.
            smaller = scale if self.scale and self.scale < 1 / 64 else []
            return [sys.executable, str(HERE / "from_python.py"), *smaller]
        if part == "peers":
            kind = "cpu" if so_far.on_cpu or self.device == "cpu" else "gpu"
            return [sys.executable, str(HERE / "peers.py"), "--device", kind, *scale]
        device = ["--device", self.device] if self.device else []
        return [self.bench, *([] if part == "workloads" else [part]), "--json", *device, *scale]


def records_in(output: str) -> list[Record]:
    """Every program prints a record to a line, so one that was stopped has lost only its last."""
    records = []
    for line in output.splitlines():
        if line.startswith("{"):
            with suppress(ValueError):
                records.append(json.loads(line.rstrip(",")))
    return records


def run_part(name: str, command: list[str], seconds: float) -> tuple[Part, list[Record]]:
    start = time.monotonic()
    with tempfile.TemporaryFile() as output:
        try:
            status = subprocess.run(command, stdout=output, timeout=seconds).returncode
            outcome, reason = ("failed", f"exit status {status}") if status else ("done", "")
        except subprocess.TimeoutExpired:
            outcome, reason = "failed", f"stopped after {seconds:.0f} s, at the time limit"
        except OSError as error:
            outcome, reason = "failed", str(error)
        output.seek(0)
        records = records_in(output.read().decode(errors="replace"))
    return Part(name, outcome, reason, time.monotonic() - start), records


def describe_host() -> str:
    processor = platform.processor() or platform.machine()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text(encoding="utf-8").splitlines()
        processor = next(x for x in lines if x.startswith("model name")).partition(":")[2].strip()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{processor}, {cores} cores, {platform.system()}, Python {platform.python_version()}"


def write(path: Path, text: str) -> None:
    """An interrupted write leaves the earlier file whole."""
    draft = path.with_name(path.name + ".new")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)


def render(results: Results, folder: Path) -> None:
    write(folder / "report.html", page(results))
    write(folder / "headline.svg", headline(results))


def measure(plan: Plan, parts: list[str], seconds: float, folder: Path) -> Results:
    deadline = time.monotonic() + seconds
    results = Results(f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC", describe_host(), [], [])
    for name in PARTS:
        left = deadline - time.monotonic()
        if obstacle := plan.obstacle(name, results) if name in parts else "not asked for":
            part = Part(name, "skipped", obstacle)
        elif left <= 0:
            part = Part(name, "failed", "the time limit had passed")
        else:
            part, records = run_part(name, plan.command(name, results), left)
            results.records += records
            if name == "peers" and part.outcome == "done" and (missing := absent(*PEER_PACKAGES)):
                part = replace(part, reason=f"without {', '.join(missing)}, not installed")
        results.parts.append(part)
        print(part, file=sys.stderr)
        if results.records:  # A run that cannot even start spares the results of the last one.
            write(folder / "results.json", json.dumps(asdict(results), indent=1) + "\n")
            render(results, folder)
    return results


def load(path: Path) -> Results:
    records = read_records(path)
    saved = read_json(path)
    try:
        return Results(
            saved["started"], saved["host"], [Part(**p) for p in saved["parts"]], records
        )
    except (KeyError, TypeError):
        sys.exit(f"{path} was not written by run.py")


def find_bench(given: str | None) -> str | None:
    if given:
        return shutil.which(given)
    return shutil.which("texeldb-bench") or shutil.which(HERE.parent / "build/bin/texeldb-bench")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--bench", metavar="PATH", help="texeldb-bench (default: on PATH, or in build/bin)")
    add("--device", help="gpu, cpu, an index or part of a name (default: the best)")
    add("--scale", type=float, metavar="FRACTION", help="default: 1, or seconds' worth on a CPU")
    add("--only", default=",".join(PARTS), metavar="PART,...", help="default: %(default)s")
    add("--time-limit", type=float, default=3600, metavar="SECONDS", help="default: %(default)s")
    add("--render", action="store_true", help="measure nothing: draw FOLDER/results.json again")
    add("--markdown", action="store_true", help="print the report's tables as Markdown")
    arguments = parser.parse_args()
    arguments.only = arguments.only.split(",")
    for name in arguments.only:
        if name not in PARTS:
            parser.error(f"'{name}' is not one of {', '.join(PARTS)}")
    if arguments.scale is not None and not 0 < arguments.scale <= 1:
        parser.error("--scale must be above 0 and at most 1")
    if not 0 < arguments.time_limit <= 1e6:
        parser.error("--time-limit must be above 0 and at most 1000000")
    given, arguments.bench = arguments.bench, find_bench(arguments.bench)
    if not arguments.bench and not arguments.render:
        parser.error(f"there is no program {given or 'texeldb-bench'}; say where with --bench")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    folder = arguments.folder
    try:
        if arguments.render:
            results = load(folder / "results.json")
            render(results, folder)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            plan = Plan(arguments.bench, arguments.device, arguments.scale)
            results = measure(plan, arguments.only, arguments.time_limit, folder)
    except OSError as error:
        sys.exit(f"cannot write into {folder}: {error}")
    if not results.records:
        sys.exit("nothing was measured")
    if arguments.markdown:
        print(markdown(results), end="")
    print(*results.faults(), *results.caveats(), results.verdict(), sep="\n", file=sys.stderr)
    print(f"The report is {folder / 'report.html'}", file=sys.stderr)
    return 1 if results.faults() else 0


if __name__ == "__main__":
    sys.exit(main())
