"""The report's charts, as SVG elements. Every colour can be read on white and on near-black."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from xml.etree.ElementTree import Element, tostring

from compare import Record, role
from report_results import STORAGES, Results, Standing, billions, figure, find, name_of, size_of
from report_tables import best_forms, contender_of, goal_rate

INK = "#737d89"
BLUE = "#2f81f7"
GREY = "#9aa4af"
RED = "#e5534b"
AMBER = "#c98209"
GREEN = "#2ea055"
PURPLE = "#a371f7"
STORAGE_COLOURS = dict(zip(STORAGES, (BLUE, AMBER, PURPLE, GREEN), strict=True))

WIDE = 860
NARROW = 430
ROW = 24


def element(name: str, *children: Element | str, **attributes: object) -> Element:
    """A string child is the element's text. Both are escaped when the tree is written."""
    texts = {
        key.strip("_").replace("_", "-"): f"{value:.1f}" if isinstance(value, float) else str(value)
        for key, value in attributes.items()
    }
    made = Element(name, texts)
    made.text = "".join(child for child in children if isinstance(child, str))
    made.extend(child for child in children if not isinstance(child, str))
    return made


def text(words: str, x: float, y: float, anchor: str = "start", **style: object) -> Element:
    return element("text", words, x=x, y=y, text_anchor=anchor, **style)


def line(x1: float, y1: float, x2: float, y2: float, colour: str, **style: object) -> Element:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **style)


def canvas(title: str, width: int, height: int) -> Element:
    return element(
        "svg",
        element("title", title),
        text(title, 0, 16, font_weight="bold", font_size=14),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        role="img",
        fill=INK,
        font_family="system-ui, Helvetica, Arial, sans-serif",
        font_size=13,
    )


def legend(colours: dict[str, str], x: float, y: float) -> list[Element]:
    drawn = []
    for name, colour in colours.items():
        drawn.append(element("rect", x=x, y=y - 10, width=11, height=11, fill=colour))
        drawn.append(text(name, x + 16, y))
        x += 34 + 7 * len(name)
    return drawn


def ticks_up_to(most: float) -> list[float]:
    """From 0 in round steps, to `most` or just past it."""
    unit = 10.0 ** math.floor(math.log10(most / 5))
    step = next(unit * times for times in (1, 2, 5, 10) if 6 * unit * times >= most)
    return [step * i for i in range(math.ceil(most / step) + 1)]


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    note: str
    colour: str = BLUE
    behind: float = 0  # A paler, longer bar.
    marks: Sequence[tuple[float | None, str]] = ()  # Values and their colours.
    whisker: tuple[float, float] | None = None

    @property
    def reach(self) -> float:
        marked = (value for value, _ in self.marks if value)
        return max(self.value, self.behind, *marked, *(self.whisker or ()))

    def draw(self, left: float, right: float, y: float, per_unit: float) -> list[Element]:
        def band(value: float, **style: object) -> Element:
            return element("rect", x=left, y=y - 7, width=value * per_unit, height=14, **style)

        # Beside a mark, the note would seem to belong to it.
        end = right if self.marks else left + self.reach * per_unit
        drawn = [
            text(self.label, left - 8, y + 4, "end"),
            band(self.behind, fill=GREY, opacity="0.45"),
            band(self.value, fill=self.colour),
            text(self.note, end + 7, y + 4),
        ]
        for value, colour in self.marks:
            if value:
                x = left + value * per_unit
                drawn.append(line(x, y - 10, x, y + 10, colour, stroke_width=3))
        if self.whisker:
            low, high = (left + value * per_unit for value in self.whisker)
            path = f"M{low:.1f} {y - 4}v8m0 -4H{high:.1f}m0 -4v8"
            drawn.append(element("path", d=path, stroke="currentColor", fill="none"))
        return drawn


def bar_chart(title: str, bars: list[Bar], key: dict[str, str], width: int = WIDE) -> list[Element]:
    """A chart, or none if there are no bars."""
    if not bars:
        return []
    left = 16 + 7 * max(len(bar.label) for bar in bars)
    right = width - 12 - 7 * max(len(bar.note) for bar in bars)
    top = 52 if key else 28
    bottom = top + ROW * len(bars)
    ticks = ticks_up_to(max(bar.reach for bar in bars))
    per_unit = (right - left) / ticks[-1]

    chart = canvas(title, width, bottom + 26)
    chart.extend(legend(key, left, 40))
    for tick in ticks if width == WIDE else ticks[::2]:
        x = left + tick * per_unit
        chart.append(line(x, top, x, bottom, INK, opacity="0.2"))
        chart.append(text(f"{tick:g}", x, bottom + 15, "middle", font_size=11))
    for row, bar in enumerate(bars):
        chart.extend(bar.draw(left, right, top + ROW * (row + 0.5), per_unit))
    return [chart]


def ratios(results: Results) -> list[Element]:
    bars = [
        Bar(
            s.workload,
            s.ratio,
            f"{figure(s.ratio)}x {name_of(s.yardstick)}",
            RED if s.misses(s.target.must) else BLUE,
            marks=[(s.target.must, AMBER), (s.target.goal, GREEN)],
        )
        for s in results.main_standings()
        if s.ratio and s.yardstick
    ]
    key = {"reaches its must": BLUE, "misses it": RED, "must": AMBER, "goal": GREEN}
    return bar_chart("TexelDB under auto, as a multiple of its yardstick", bars, key)


def against_limits(results: Results) -> list[Element]:
    bars = [
        Bar(
            s.workload,
            s.ours["per_second"] / 1e9,
            f"{billions(s.ours)} of {billions(limit)}",
            behind=limit["per_second"] / 1e9,
            marks=[((goal_rate(s) or 0) / 1e9, GREEN)],
        )
        for s in results.main_standings()
        if (limit := results.limit(s.workload))
    ]
    key = {"TexelDB": BLUE, "limit": GREY, "what the goal needs": GREEN}
    return bar_chart("Billions of lookups a second, and the limit", bars, key)


def contenders(results: Results) -> list[Element]:
    def bar(record: Record) -> Bar:
        rate: float = record["per_second"]
        return Bar(
            contender_of(record),
            rate / 1e9,
            billions(record),
            BLUE if role(record) == "texeldb" else GREY,
            whisker=(record.get("slowest", rate) / 1e9, record.get("fastest", rate) / 1e9),
        )

    return [
        chart
        for workload, records in results.workloads.items()
        for chart in bar_chart(workload, list(map(bar, best_forms(records))), {}, NARROW)
    ]


def sweep_panel(pattern: str, sizes: dict[int, list[Record]], most: float) -> Element:
    left, right, top, bottom = 48, NARROW - 34, 54, 240
    ticks = ticks_up_to(most)
    span = math.log(max(sizes) / min(sizes)) or 1

    def x_of(size: int) -> float:
        return left + (right - left) * math.log(size / min(sizes)) / span

    def y_of(rate: float) -> float:
        return bottom - (bottom - top) * rate / ticks[-1]

    chart = canvas(pattern, NARROW, bottom + 42)
    chart.extend(legend(STORAGE_COLOURS, left, 40))
    for tick in ticks:
        chart.append(line(left, y_of(tick), right, y_of(tick), INK, opacity="0.2"))
        chart.append(text(f"{tick:g}", left - 8, y_of(tick) + 4, "end", font_size=11))
    for i, size in enumerate(sizes):  # On two lines, since neighbours can be close.
        below = bottom + 16 + 13 * (i % 2)
        chart.append(text(size_of(size), x_of(size), below, "middle", font_size=11))
    for storage, colour in STORAGE_COLOURS.items():
        path = []
        for size, records in sizes.items():
            if record := find(records, storage=storage, checked=True):
                x, y = x_of(size), y_of(record["per_second"] / 1e9)
                path.append(f"{x:.1f},{y:.1f}")
                chart.append(element("circle", cx=x, cy=y, r=2.5, fill=colour))
                if "warnings" in record:
                    chart.append(element("circle", cx=x, cy=y, r=8, fill="none", stroke=RED))
        style = {"fill": "none", "stroke": colour, "stroke_width": 5 if storage == "auto" else 1.5}
        chart.append(element("polyline", points=" ".join(path), **style))
    return chart


def sweep_panels(results: Results) -> list[Element]:
    rates = [r["per_second"] / 1e9 for r in results.variants("sweep") if r["checked"]]
    return [sweep_panel(*item, max(rates)) for item in results.sweep().items() if rates]


def headline_row(standing: Standing, left: float, y: float, per_unit: float) -> list[Element]:
    ours, other = standing.ours, standing.yardstick
    length = ours["per_second"] * per_unit
    note = billions(ours) + (f" ({figure(standing.ratio)}x)" if standing.ratio else "")
    drawn = [
        text(standing.workload, left - 10, y + 18, "end", font_size=14),
        element("rect", x=left, y=y, width=length, height=15, fill=BLUE),
        text(note, left + length + 7, y + 12, fill=BLUE, font_weight="bold"),
    ]
    if other:
        length = other["per_second"] * per_unit
        note = f"{billions(other)} {name_of(other)}"
        drawn.append(element("rect", x=left, y=y + 17, width=length, height=11, fill=GREY))
        drawn.append(text(note, left + length + 7, y + 27, font_size=12))
    return drawn


def headline(results: Results) -> str:
    """A file of its own, with no background."""
    width, left, top, row = 760, 110, 56, 38
    standings = results.main_standings()
    title = f"Billions of lookups a second on {results.device['device']}"
    chart = canvas(title, width, top + row * len(standings))
    others = "an OpenMP loop" if results.on_cpu else "the fastest peer, or a hand-written kernel"
    chart.extend(legend({"TexelDB": BLUE, others: GREY}, left, 42))
    rates = [r["per_second"] for s in standings for r in (s.ours, s.yardstick) if r]
    for i, standing in enumerate(standings):
        chart.extend(headline_row(standing, left, top + row * i, (width - left - 140) / max(rates)))
    return tostring(chart, encoding="unicode") + "\n"
