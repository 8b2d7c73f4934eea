"""Pictures of grids, which `texeldb plot` draws with the same code."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from . import _core
from ._arrays import about, to_array
from ._errors import UsageError
from ._files import PathLike, write_file
from ._options import Names, text
from ._wording import reported


@dataclass(frozen=True)
class Plot:
    """A picture from `Table.plot`, which a notebook shows."""

    svg: str = field(repr=False)
    notes: list[str]
    """What it leaves out, such as other channels."""

    def save(self, path: PathLike) -> None:
        """Replaces the file atomically."""
        file = Path(path)
        if file.suffix.lower() not in ("", ".svg"):
            raise UsageError(f"the picture is SVG, so name it .svg, not {file.suffix}")
        write_file(file, lambda opened: opened.write(self.svg.encode()))

    def _repr_svg_(self) -> str:
        return self.svg


def plot_of(
    table: _core.Table,
    values: Names,
    axes: Names,
    at: Mapping[str, float],
    key: object,
    log: Names,
    linear: Names,
) -> Plot:
    if not isinstance(at, Mapping):
        raise TypeError(f"at must be a dict of axes and numbers, not {type(at).__name__}")
    svg, notes = _core.plot(
        table,
        _names(values, "values"),
        _names(axes, "axes"),
        [(text(axis, "a name in at"), float(number)) for axis, number in at.items()],
        _keys(key, has_parts=len(table.parameters) > 2),
        _names(log, "log"),
        _names(linear, "linear"),
    )
    return Plot(svg, reported(f"table {table.name!r}", notes))


def _names(given: Names, option: str) -> list[str]:
    return [text(name, f"a name in {option}") for name in _items(given)]


def _keys(given: object, *, has_parts: bool) -> list[list[_core.Array]]:
    """For each curve, an array of one value for each column of its key."""
    if given is None:
        return []
    keys = [given] if has_parts and isinstance(given, tuple) else _items(given)
    with about("key"):
        return [[to_array([part]) for part in _items(key)] for key in keys]


def _items(given: object) -> list[object]:
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [given]
