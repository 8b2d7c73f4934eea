"""The engine's messages and notes, with Python's arguments in the place of flags."""

import logging
import re
from collections.abc import Iterable
from typing import get_args, get_type_hints

from ._options import TableOptions

log = logging.getLogger("texeldb")

_HINTS = get_type_hints(TableOptions)
_SWITCHES = {
    **{name: f"{name}=True" for name, hint in _HINTS.items() if hint is bool},
    "no_header": "header=False",
    "by_position": "by_position=True",
    "by_row": "by_row=True",
    "append": "append=True",
    "manifest": "texeldb.pack",
}
_ARGUMENTS = {"table": "name", "device": "device", "at": "at", **{name: name for name in _HINTS}}

# A word after a flag is its value only if it could not be the rest of the sentence.
_WORDS = {
    *(word for hint in _HINTS.values() for word in get_args(hint) if isinstance(word, str)),
    *("text", "npy", "npz", "hdf5", "netcdf", "cube", "xlsx", "safetensors", "host", "cpu", "gpu"),
    *("totals", "headers", "comments"),
    *("semicolon", "tab", "bar", "space", "none", "clamp", "extrapolate", "wrap"),
}
_VALUE = rf"(?:[^\s,;']*[=:\dA-Z/][^\s,;']*(?<![:.)?])(?:,[^\s,;']+)*|(?:{'|'.join(_WORDS)})\b)"
_FLAG = re.compile(
    r"(?P<quoted>(?<!\w)'[^'\n]*'|^.*\n *\^)"  # The user's own text, and SQL above its caret.
    rf"|(?<![^\s(`])--(?P<flag>[a-z]+(?:-[a-z]+)*)(?![\w.-]*\w)"
    rf"(?P<values> {_VALUE}(?:(?:, | or ){_VALUE})*)?",
    re.MULTILINE,
)

# Notes that only say what was made. The others say what was changed or left out.
_DESCRIPTION = re.compile(r"axis [^']|values: float|the index only numbers")


def reworded(message: str) -> str:
    return message and _FLAG.sub(_as_argument, message)


def _as_argument(found: re.Match[str]) -> str:
    flag, values = (found["flag"] or "").replace("-", "_"), found["values"] or ""
    if flag in _SWITCHES:
        return _SWITCHES[flag] + values
    if flag not in _ARGUMENTS:
        return found[0]
    parts = re.split("(, | or )", values[1:]) if values else []
    parts[::2] = [_as_python(flag, value) for value in parts[::2]]
    return f"{_ARGUMENTS[flag]}={''.join(parts)}"


def _as_python(option: str, value: str) -> str:
    if value.isdigit():
        return value
    if "," in value:
        return "[" + ", ".join(f'"{item}"' for item in value.split(",")) + "]"
    name, separator, rest = value.partition(":" if option == "inverse" else "=")
    name, rest = name.strip("["), rest.strip("]")
    return f'{{"{name}": "{rest}"}}' if separator else f'"{value}"'


def reported(source: str, notes: Iterable[str]) -> list[str]:
    """Logs a reader's notes, and gives them in Python's words."""
    lines = [reworded(note) for note in notes]
    for line in lines:
        level = logging.INFO if _DESCRIPTION.match(line) else logging.WARNING
        log.log(level, "texeldb: %s: %s", source, line)
    return lines
