"""The tables of the report, which docs/performance.md also uses. Rates are in billions a second."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from compare import GPU_TARGETS, PYTHON_TARGETS, Record, fastest, role
from report_results import STORAGES, Results, Standing, billions, figure, find, name_of, size_of


class Code(str):
    """A cell that holds a name."""


class Flagged(str):
    """A cell that falls short."""


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: list[list[str]]
    names: int = 1  # How many columns lie to the left of the figures.


STORAGE_HEADINGS = [Code(storage) for storage in STORAGES]


def storage_cells(records: list[Record]) -> list[str]:
    return [billions(find(records, contender="texeldb", storage=name)) for name in STORAGES]


def rate_and_name(record: Record | None) -> str:
    return f"{billions(record)} {name_of(record)}" if record else ""


def ratio_cells(standing: Standing) -> list[str]:
    """The ratio, the must and the goal."""
    target = standing.target
    ratio = "" if standing.ratio is None else figure(standing.ratio)
    bars = [f"{bar:g}" if bar else "" for bar in (target.must, target.goal)]
    return [Flagged(ratio) if standing.misses(target.must) else ratio, *bars]


def targets(results: Results) -> Table:
    rows = [
        [Code(s.label), billions(s.ours), rate_and_name(s.yardstick), *ratio_cells(s)]
        for s in results.standings()
    ]
    return Table("Targets", ["workload", "TexelDB", "yardstick", "ratio", "must", "goal"], rows)


def own_kernel(results: Results) -> Table:
    records = results.workloads.get("sampler", [])
    rows = [
        [
            Code(ours["storage"]),
            figure(ours["lookups"] / ours["per_second"]) if ours["checked"] else "",
            billions(ours),
            billions(find(records, contender="handwritten", storage=ours.get("chosen_storage"))),
        ]
        for ours in records
        if role(ours) == "texeldb" and ours["storage"]
    ]
    return Table("Your own kernel", ["storage", "seconds", "TexelDB", "hand-written"], rows)


def batches(results: Results) -> Table:
    rows = [
        [
            Code(workload),
            *storage_cells(records),
            billions(find(records, contender="handwritten")),
            billions(find(records, contender="openmp")),
            rate_and_name(fastest(records, "peer")),
        ]
        for workload, records in results.workloads.items()
        if workload not in ("sampler", "star", *PYTHON_TARGETS)
    ]
    headings = ["workload", *STORAGE_HEADINGS, "hand-written", "OpenMP", "best peer"]
    return Table("Batches", headings, rows)


def best_forms(records: list[Record]) -> list[Record]:
    """The checked records, with only the fastest form of each peer."""
    best: dict[tuple[object, ...], Record] = {}
    for record in filter(lambda record: record["checked"], records):
        form = record.get("form") if role(record) == "texeldb" else None
        key = (record["contender"], record["storage"], form)
        best[key] = max(best.get(key, record), record, key=lambda r: r["per_second"])
    return list(best.values())


def contender_of(record: Record) -> str:
    detail = (record.get("form") or record["storage"]) if role(record) == "texeldb" else None
    if record["workload"] == "sampler":
        detail = record["storage"]
    return name_of(record) + (f", {detail}" if detail else "")


def one_workload(results: Results, workload: str, title: str) -> Table:
    ours = next((s.ours for s in results.standings() if s.workload == workload), None)
    rows = [
        [
            contender_of(record),
            billions(record),
            f"{record['spread']:.1%}",
            figure(ours["per_second"] / record["per_second"])
            if ours and role(record) != "texeldb"
            else "",
        ]
        for record in best_forms(results.workloads.get(workload, []))
    ]
    return Table(title, ["contender", "rate", "spread", "TexelDB is faster by"], rows)


def sql(results: Results) -> Table:
    return one_workload(results, "star", "SQL")


def python(results: Results) -> Table:
    return one_workload(results, "trilinear-python", "Trilinear interpolation from Python")


def goal_rate(standing: Standing) -> float | None:
    """The lookups a second that would meet the goal."""
    goal = standing.target.goal
    return goal * standing.yardstick["per_second"] if goal and standing.yardstick else None


def limits(results: Results) -> Table:
    rows = []
    for standing in results.main_standings():
        if limit := results.limit(standing.workload):
            needed = goal_rate(standing)
            rows.append(
                [
                    Code(standing.workload),
                    *(f"{limit[field]:.3g}" for field in ("requests", "bytes_in", "bytes_out")),
                    billions(limit),
                    billions(standing.ours),
                    f"{standing.ours['per_second'] / limit['per_second']:.0%}",
                    figure(needed / 1e9) if needed else "",
                ]
            )
    traffic = ["requests", "bytes in", "bytes out"]
    headings = ["workload", *traffic, "limit", "TexelDB", "of the limit", "the goal needs"]
    return Table("Limits", headings, rows)


def memory(results: Results) -> Table:
    parts = (
        ("first-level", "requests", "random requests to {}"),
        ("second-level", "requests", "random requests to {}"),
        ("reads", "bytes_in", "bytes read in a stream"),
        ("writes", "bytes_out", "bytes written in a stream"),
    )
    rows = [
        [what.format(size_of(r["table_bytes"])), figure(r["per_second"] * r[field] / 1e9)]
        for name, field, what in parts
        if (r := results.limit(name))
    ]
    return Table("What the limits are made of", ["a bare kernel's", "billion a second"], rows)


def sweep(results: Results) -> Table:
    rows = []
    for pattern, sizes in results.sweep().items():
        for size, records in sizes.items():
            auto = records[0]
            gap = f"{auto['behind_best']:.1%}" if "behind_best" in auto else ""
            names = [pattern, size_of(size), Code(auto.get("chosen_storage", ""))]
            rows.append(
                [*names, *storage_cells(records), Flagged(gap) if "warnings" in auto else gap]
            )
    headings = ["pattern", "table", "chosen", *STORAGE_HEADINGS, "behind the best"]
    return Table("Sizes and patterns", headings, rows, names=3)


def losses(results: Results) -> Table:
    """Every other contender that beats `auto`."""
    rows = []
    for workload, records in results.workloads.items():
        ours = fastest([r for r in records if r["storage"] == "auto"], "texeldb")
        rows += [
            [
                Code(workload),
                contender_of(other),
                billions(other),
                billions(ours),
                figure(other["per_second"] / ours["per_second"]),
            ]
            for other in best_forms(records)
            if ours and role(other) != "texeldb" and other["per_second"] > ours["per_second"]
        ]
    headings = ["workload", "winner", "its rate", "TexelDB", "it is faster by"]
    return Table("Where something else wins", headings, rows, names=2)


def setting(results: Results) -> Table:
    device = results.device
    versions = dict.fromkeys(
        f"{name_of(r)} {r['version']}" for r in results.records if "version" in r
    )
    main = [r for r in results.records if r["workload"] in GPU_TARGETS and r["checked"]]
    peers_on = dict.fromkeys(r["device"] for r in main if role(r) == "peer")
    rows = [
        ["started", results.started],
        ["device", f"{device['device']} ({device['device_kind']}, driver {device['driver']})"],
        ["host", results.host],
        ["peers", ", ".join(versions)],
        ["peers' device", ", ".join(peers_on)],
        ["scale", ", ".join(dict.fromkeys(f"{r.get('scale', 1):.3g}" for r in main))],
        ["parts", "; ".join(map(str, results.parts))],
    ]
    for whose, records in (
        ("TexelDB's", [r for r in main if role(r) == "texeldb"]),
        ("the yardsticks'", [s.yardstick for s in results.main_standings() if s.yardstick]),
    ):
        if records:
            rows.append([f"{whose} widest spread", f"{max(r['spread'] for r in records):.1%}"])
    return Table("Hardware and software", ["what", "in this run"], [r for r in rows if r[1]], 2)


TABLES: tuple[Callable[[Results], Table], ...] = (
    setting,
    targets,
    limits,
    memory,
    own_kernel,
    batches,
    sql,
    python,
    sweep,
    losses,
)


def markdown_cell(cell: str) -> str:
    text = " ".join(cell.split()).replace("|", "\\|")
    mark = {Code: "`", Flagged: "**"}.get(type(cell), "") if text else ""
    return mark + text + mark


def markdown_table(table: Table) -> str:
    rule = ["---"] * table.names + ["--:"] * (len(table.headings) - table.names)
    lines = [
        f"| {' | '.join(map(markdown_cell, row))} |\n" for row in (table.headings, *table.rows)
    ]
    lines.insert(1, f"|{'|'.join(rule)}|\n")
    return f"## {table.title}\n\n{''.join(lines)}"


def markdown(results: Results) -> str:
    tables = (make(results) for make in TABLES)
    return "\n".join(markdown_table(table) for table in tables if table.rows)
