"""What a run of the whole benchmark found."""

from dataclasses import dataclass

from compare import (
    GPU_TARGETS,
    PYTHON_TARGETS,
    YARDSTICK_NAMES,
    Record,
    Target,
    binds,
    by_workload,
    has_failed,
    targets_of,
    yardstick_of,
)

STORAGES = ("auto", "image", "image-buffer", "buffer")
NAMES = YARDSTICK_NAMES | {
    "texeldb": "TexelDB",
    "unfused": "separate calls",
    "pytorch": "PyTorch",
    "cupy": "CuPy",
}


def name_of(record: Record) -> str:
    return str(NAMES.get(record["contender"], record["contender"]))


def figure(number: float) -> str:
    """Three digits, and never an exponent."""
    exponent = int(f"{number:.2e}".partition("e")[2])
    return f"{number:.{max(0, 2 - exponent)}f}"


def billions(record: Record | None) -> str:
    if record is None:
        return ""
    if record["checked"]:
        return figure(record["per_second"] / 1e9)
    return "failed" if has_failed(record) else "skipped"


def size_of(count: float) -> str:
    return f"{count / 1e6:g} MB" if count >= 1e6 else f"{count / 1e3:g} kB"


def find(records: list[Record], **fields: object) -> Record | None:
    return next((r for r in records if all(r.get(k) == v for k, v in fields.items())), None)


@dataclass(frozen=True)
class Part:
    name: str
    outcome: str  # "done", "skipped" or "failed".
    reason: str = ""
    seconds: float = 0

    def __str__(self) -> str:
        return f"{self.name}: {self.outcome} ({self.reason or f'{self.seconds:.0f} s'})"


@dataclass(frozen=True)
class Standing:
    """A checked record of TexelDB beside one target that binds it."""

    ours: Record
    yardstick: Record | None
    target: Target

    @property
    def workload(self) -> str:
        return str(self.ours["workload"])

    @property
    def label(self) -> str:
        storage = self.ours["storage"]
        return self.workload + ("" if storage == "auto" else f", {storage}")

    @property
    def ratio(self) -> float | None:
        return self.ours["per_second"] / self.yardstick["per_second"] if self.yardstick else None

    def misses(self, bar: float | None) -> bool:
        return bar is not None and self.ratio is not None and self.ratio < bar


@dataclass
class Results:
    """The contents of results.json."""

    started: str
    host: str
    parts: list[Part]
    records: list[Record]

    @property
    def device(self) -> Record:
        """A record from the device under test."""
        own = (r for r in self.records if r.get("driver") and r["workload"] not in PYTHON_TARGETS)
        return next(own, {"device": "the host", "device_kind": "host", "driver": "none"})

    @property
    def on_cpu(self) -> bool:
        return self.device.get("device_kind") == "CPU"

    @property
    def workloads(self) -> dict[str, list[Record]]:
        return by_workload(self.records)

    def variants(self, workload: str) -> list[Record]:
        return [r for r in self.records if r["workload"] == workload and "variant" in r]

    def limit(self, name: str) -> Record | None:
        return find(self.variants("limits"), variant=name, checked=True)

    def sweep(self) -> dict[str, dict[int, list[Record]]]:
        """The records of each pattern and size in bytes."""
        patterns: dict[str, dict[int, list[Record]]] = {}
        for record in self.variants("sweep"):
            sizes = patterns.setdefault(record["variant"], {})
            sizes.setdefault(16 * record["rows"], []).append(record)
        return patterns

    def standings(self) -> list[Standing]:
        return [
            Standing(record, yardstick_of(record, records, target), target)
            for records in self.workloads.values()
            for target in targets_of(records)
            for record in records
            if target.must and record["checked"] and binds(record, records, target)
        ]

    def main_standings(self) -> list[Standing]:
        """That of `auto` against the first target, for each of the main workloads."""
        first: dict[str, Standing] = {}
        for standing in self.standings():
            if standing.workload in GPU_TARGETS and standing.ours["storage"] == "auto":
                first.setdefault(standing.workload, standing)
        return list(first.values())

    def faults(self) -> list[str]:
        """Whatever fails the run."""
        lines = [str(part) for part in self.parts if part.outcome == "failed"]
        for record in filter(has_failed, self.records):
            details = (record.get(field) for field in ("variant", "storage", "form"))
            who = ", ".join(filter(None, (name_of(record), *details)))
            lines.append(f"{record['workload']}: {who} failed: {record.get('error')}")
        return lines + [
            f"{s.label}: {s.ratio:.3f}x {NAMES[s.target.yardstick]}, but must be {s.target.must}x"
            for s in self.standings()
            if s.misses(s.target.must)
        ]

    def caveats(self) -> list[str]:
        """What a reader should know, though it does not fail the run."""
        lines = [str(part) for part in self.parts if part.reason and part.outcome != "failed"]
        if unjudged := dict.fromkeys(s.workload for s in self.standings() if s.ratio is None):
            lines.append(f"without a yardstick, and so not judged: {', '.join(unjudged)}")
        points = [record for record in self.variants("sweep") if "behind_best" in record]
        if flagged := sum("warnings" in record for record in points):
            where = f"{flagged} of {len(points)} points"
            lines.append(f"sweep: auto is over 5% behind the best storage at {where}")
        return lines

    def verdict(self) -> str:
        judged = [standing for standing in self.standings() if standing.ratio is not None]
        aiming = [standing for standing in judged if standing.target.goal]
        musts = sum(not standing.misses(standing.target.must) for standing in judged)
        goals = sum(not standing.misses(standing.target.goal) for standing in aiming)
        text = f"Musts met: {musts} of {len(self.standings())}."
        return text + (f" Goals met: {goals} of {len(aiming)}." if aiming else "")
