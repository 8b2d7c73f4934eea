"""Tables, made from files or from data in memory."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Unpack

from . import _core, _html
from ._column import from_core
from ._files import is_parquet, is_path, open_parquet
from ._options import Names, TableOptions, flags_of
from ._plot import Plot, plot_of
from ._result import Result
from ._sources import source_of
from ._types import Values
from ._wording import reported


class Axis(NamedTuple):
    name: str
    nodes: Values
    unit: str
    edge: str


class Table:
    """An immutable table, which `texeldb.table` makes. To look up in it, pack it and open that."""

    def __init__(self, core: _core.Table, notes: Sequence[str] = ()) -> None:
        self._core = core
        self.notes = list(notes)
        """What was understood and what was changed in making it, such as values rounded."""

    def __len__(self) -> int:
        """The number of rows, or of a grid's nodes."""
        return self._core.rows

    def __repr__(self) -> str:
        by, columns = ", ".join(self.parameters), ", ".join(self.columns)
        return f"<texeldb.Table {self.name!r}: {self.kind}, {len(self)} rows, ({by}) -> {columns}>"

    def _repr_html_(self) -> str:
        columns = self._core.columns
        coordinates = _core.first_coordinates(self._core, _html.MOST_ROWS)
        keys = len(self.parameters) - len(coordinates) if coordinates else 0
        columns[keys:keys] = coordinates
        shown = [from_core(column, shared=True) for column in columns[: _html.MOST_COLUMNS]]
        caption = [f"texeldb.Table {self.name}", self.kind, _html.counted(len(self), "row")]
        caption.append(f"looked up by {', '.join(self.parameters)}")
        return _html.of_columns(caption, shown, len(self), left_out=len(columns) - len(shown))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (_core.Pack.of([self._core]).to_bytes(), self.notes)

    @property
    def name(self) -> str:
        return self._core.name

    @property
    def kind(self) -> str:
        """One of "rows", "key", "range", "as-of" and "grid"."""
        return self._core.kind

    @property
    def parameters(self) -> dict[str, str]:
        """What a query gives, in order: names and types."""
        return dict(self._core.parameters)

    @property
    def columns(self) -> dict[str, str]:
        """Names and types."""
        return {column.name: column.type for column in self._core.columns}

    @property
    def axes(self) -> list[Axis]:
        return [
            Axis(nodes.name, from_core(nodes, shared=True).values, nodes.unit, edge)
            for nodes, edge in self._core.axes
        ]

    def read(self) -> Result:
        """Every row. A grid gives its channels, last axis varying fastest."""
        columns = [from_core(column, shared=True) for column in self._core.columns]
        return Result(columns, (len(self),))

    def plot(
        self,
        values: Names = (),
        *,
        axes: Names = (),
        at: Mapping[str, float] | None = None,
        key: object = None,
        log: Names = (),
        linear: Names = (),
    ) -> Plot:
        """Draws what lookups in a grid answer, as `texeldb plot` does. It needs no device.

        Args:
            values: the channel to show; curves may show several.
            axes: one axis for curves, or the axes across and up for a heat map.
            at: where to cut the axes that are not drawn; by default at their middle nodes.
            key: a curve of a family, or a list of them. A key of several columns is a tuple.
            log: axes and channels that get a logarithmic scale.
            linear: those that get a linear one, although the table has them logarithmic.
        """
        return plot_of(self._core, values, axes, {} if at is None else at, key, log, linear)


def table(source: Any, /, **options: Unpack[TableOptions]) -> Table:
    """Makes a table, copying what it needs from the source.

    The source is a file's path, a dict of arrays, a NumPy array, a pandas DataFrame, an Arrow
    table or an xarray dataset. The options are those of `texeldb pack`:

        texeldb.table(frame, name="rates", key="currency", asof="day")
        texeldb.table({"depth": z}, name="sea", axes={"x": xs, "y": ys}, edge="clamp")
    """
    remaining: dict[str, Any] = dict(options)
    if is_path(source):
        path = Path(source)
        if not is_parquet(path):
            return from_loaded(_core.read_table(path, flags_of(remaining)))
        remaining.setdefault("name", path.stem)
        source = open_parquet(path).read()
    found = source_of(source, remaining)
    return from_loaded(found.declare(remaining), found.notes)


def from_loaded(loaded: _core.LoadedTable, earlier_notes: Sequence[str] = ()) -> Table:
    core = loaded.table
    return Table(core, reported(f"table {core.name!r}", [*earlier_notes, *loaded.notes]))


def _unpickle(data: bytes, notes: list[str]) -> Table:
    return Table(_core.Pack.from_bytes(data).tables[0], notes)
