"""Small HTML tables for notebooks. Their size and cost do not grow with what they show."""

from __future__ import annotations

import html
import reprlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ._column import Column

MOST_ROWS = 10
MOST_COLUMNS = 20
MOST_TABLES = 30
_MOST_ELEMENTS = 6
_MOST_LETTERS = 80


class Field(NamedTuple):
    """A column as it is shown. None among its `cells` is a null."""

    name: str
    detail: str = ""
    cells: Sequence[str | None] = ()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def of_columns(
    caption: Sequence[str], columns: Sequence[Column], rows: int, *, left_out: int = 0
) -> str:
    """Their first rows. `left_out` counts further columns that the caller did not fetch."""
    fields = [_field_of(column._head(MOST_ROWS)) for column in columns[:MOST_COLUMNS]]
    return of_fields(caption, fields, rows, len(columns) + left_out)


def of_records(
    caption: Sequence[str], names: Sequence[str], records: Sequence[Sequence[str]], rows: int
) -> str:
    """The first of so many rows, each with a text for each name."""
    fields = [Field(name, "", [record[i] for record in records]) for i, name in enumerate(names)]
    return of_fields(caption, fields, rows, len(names))


def of_fields(caption: Sequence[str], fields: Sequence[Field], rows: int, columns: int) -> str:
    """The caption's parts, and the fields, which begin a table of so many rows and columns."""
    fields = fields[:MOST_COLUMNS]
    lines = [_line("th", [field.name for field in fields])]
    if any(field.detail for field in fields):
        lines.append(_line("td", [field.detail for field in fields]))
    body = [_line("td", cells) for cells in zip(*(field.cells for field in fields), strict=True)]
    omitted = [
        counted(count, f"more {noun}")
        for count, noun in ((rows - len(body), "row"), (columns - len(fields), "column"))
        if count and fields
    ]
    # Without these classes, Jupyter typesets what lies between two dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p>{', '.join(map(_escaped, caption))}</p>"
        f"<table><thead>{''.join(lines)}</thead><tbody>{''.join(body)}</tbody></table>"
        f"{'<p>' + ' and '.join(omitted) + '</p>' if omitted else ''}</div>"
    )


def _line(tag: str, cells: Sequence[str | None]) -> str:
    texts = ("<i>null</i>" if cell is None else _escaped(cell) for cell in cells)
    return "<tr>" + "".join(f"<{tag}>{text}</{tag}>" for text in texts) + "</tr>"


def _escaped(text: str) -> str:
    if len(text) > _MOST_LETTERS:
        text = text[: _MOST_LETTERS - 1] + "…"
    return html.escape("".join(x if x.isprintable() else repr(x)[1:-1] for x in text))


def _field_of(head: Column) -> Field:
    # NumPy's scalars print a float32 briefly and a time of any year, but know no zones.
    items = head._to_list() if head._clock and head._clock.zone else head.to_numpy()
    detail = f"{head.type} ({head.unit})" if head.unit else head.type
    return Field(head.name, detail, [_text_of(item) for item in items])


def _text_of(item: object) -> str | None:
    if item is None or item is np.ma.masked:
        return None
    if isinstance(item, np.ndarray) and item.ndim > 0:
        if item.size and np.ma.is_masked(item) and np.ma.count(item) == 0:
            return None
        texts = [_text_of(element) for element in item[:_MOST_ELEMENTS]]
        parts = ["null" if text is None else text for text in texts]
        return f"[{', '.join(parts)}{', …' if len(item) > len(parts) else ''}]"
    return reprlib.repr(item) if isinstance(item, list | tuple | dict | set) else str(item)
