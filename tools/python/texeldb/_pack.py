"""Packs: tables that share one dictionary of strings, and one file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Unpack

from . import _core, _html
from ._arrays import about, to_array
from ._column import Column, from_core
from ._errors import DataError, Error
from ._files import PathLike, is_path
from ._options import TableOptions, text
from ._table import Table, from_loaded, table
from ._wording import reported


class Pack:
    """Immutable tables, by name. `texeldb.pack` makes one, and `texeldb.open` puts it to use."""

    def __init__(
        self, core: _core.Pack, path: Path | None = None, notes: Sequence[Sequence[str]] = ()
    ) -> None:
        self._core = core
        self.path = path
        """The file that it was read from, if it was."""
        self._tables = [Table(t, notes[i] if notes else ()) for i, t in enumerate(core.tables)]

    @property
    def tables(self) -> list[Table]:
        return list(self._tables)

    @classmethod
    def load(cls, path: PathLike) -> Pack:
        """Reads the whole file and verifies it; the file is not needed afterwards."""
        return cls(_core.Pack.open(Path(path)), Path(path).absolute())

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Pack:
        return cls(_core.Pack.from_bytes(data if type(data) is bytes else bytes(memoryview(data))))

    def save(self, path: PathLike, *, append: bool = False) -> None:
        """Replaces the file atomically; or with `append`, adds these tables to those in it.

        A file that holds anything but a pack is replaced only if its name ends in ".texel".
        """
        if append:
            _core.Pack.append(Path(path), self._core.tables)
            return
        lost = [name for name in _names_in(Path(path)) if name not in self]
        self._core.save(Path(path))
        if lost:
            reported(str(path), [f"replaced a pack that also held {', '.join(lost)}"])

    def to_bytes(self) -> bytes:
        return self._core.to_bytes()

    def header(self, language: str = "opencl", *, portable: bool = False, prefix: str = "") -> str:
        """The accessors that read `texels`, in opencl, cuda, hip, cpp, glsl or hlsl.

        A portable header depends on the tables' schemas alone, so it also reads later data. The
        prefix goes before every name, so that one kernel can read two packs.
        """
        return self._core.header(text(language, "language"), bool(portable), text(prefix, "prefix"))

    def texels(self, *, portable: bool = False) -> bytes:
        """The bytes that a `header` with the same `portable` reads, from one buffer of yours."""
        return self._core.texels(bool(portable))

    def encode(self, strings: Any) -> Column:
        """Strings as this pack's codes, to look up many times or to hand to a kernel.

        The codes are the column's `values`. A string that the pack lacks gets one that matches
        nothing, and reads back as null.
        """
        with about("the strings"):
            return from_core(self._core.encode(to_array(strings, "string")))

    def __len__(self) -> int:
        return len(self._tables)

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in self._tables)

    def __getitem__(self, name: str) -> Table:
        try:
            found = self._core.table(text(name, "a table's name")).name
        except DataError as error:
            raise KeyError(str(error)) from None
        return next(each for each in self._tables if each.name == found)

    def __repr__(self) -> str:
        return f"<texeldb.Pack of {', '.join(self) or 'no tables'}>"

    def _repr_html_(self) -> str:
        records = [
            (t.name, t.kind, f"{len(t):,}", ", ".join(t.parameters), ", ".join(t.columns))
            for t in self._tables[: _html.MOST_TABLES]
        ]
        caption = ["texeldb.Pack", _html.counted(len(self), "table")]
        names = ("table", "kind", "rows", "parameters", "columns")
        return _html.of_records(caption, names, records, len(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Pack.from_bytes, (self.to_bytes(),)


def pack(*sources: Any, **options: Unpack[TableOptions]) -> Pack:
    """Makes a pack of tables, of other packs' tables, and of those in TOML manifests.

    Any other source becomes a table as `texeldb.table` makes it, with the options if it is alone:

        texeldb.pack("airports.csv", key="iata").save("airports.texel")
    """
    if options and (len(sources) != 1 or _is_declared(sources[0])):
        raise TypeError("options apply to one source of data; give each to texeldb.table instead")
    tables = [table(sources[0], **options)] if options else _tables_of(sources)
    return Pack(_core.Pack.of([each._core for each in tables]), None, [t.notes for t in tables])


def _names_in(path: Path) -> list[str]:
    """Those of the tables in a file, if it is a pack."""
    try:
        return list(Pack.load(path)) if path.is_file() else []
    except Error:
        return []


def _suffix(source: Any) -> str:
    return Path(source).suffix.lower() if is_path(source) else ""


def _is_declared(source: Any) -> bool:
    return isinstance(source, Table | Pack) or _suffix(source) in (".toml", ".texel")


def _tables_of(source: Any) -> list[Table]:
    if isinstance(source, Table):
        return [source]
    if isinstance(source, Pack):
        return source.tables
    if isinstance(source, list | tuple):
        return [each for item in source for each in _tables_of(item)]
    if _suffix(source) == ".toml":
        return [from_loaded(each) for each in _core.read_manifest(Path(source))]
    return _tables_of(Pack.load(source)) if _suffix(source) == ".texel" else [table(source)]
