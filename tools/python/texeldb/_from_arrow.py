"""Arrow arrays as the engine's arrays. Numbers, times and text stay in Arrow's memory."""

from typing import Any

import numpy as np

from . import _core
from ._column import array_of, from_core, mask_bytes, taken
from ._from_numpy import either, from_numpy, from_objects, null_rows, of_nulls, of_values
from ._optional import require
from ._types import Mask, Values


def whole(array: Any) -> Any:
    """One plain `pyarrow.Array`, from chunks or from another library's array."""
    arrow = require("pyarrow", "an Arrow array")
    if not isinstance(array, arrow.Array):
        chunked = array if isinstance(array, arrow.ChunkedArray) else _import(arrow, array)
        if chunked.num_chunks > 1 and arrow.types.is_string(chunked.type):
            chunked = chunked.cast(arrow.large_string())
        array = chunked.chunk(0) if chunked.num_chunks == 1 else chunked.combine_chunks()
    return array.storage if isinstance(array, arrow.ExtensionArray) else array


def _import(arrow: Any, array: Any) -> Any:
    is_stream = hasattr(array, "__arrow_c_stream__")
    return arrow.chunked_array(array if is_stream else [arrow.array(array)])


def is_list(arrow_type: Any) -> bool:
    """Whether it holds lists whose length the type does not tell."""
    types = require("pyarrow", "an Arrow array").types
    return bool(types.is_list(arrow_type) or types.is_large_list(arrow_type))


def from_arrow(given: Any, hint: str) -> _core.Array:
    arrow = require("pyarrow", "an Arrow array")
    types = arrow.types
    array = whole(given)
    kind = array.type
    if types.is_null(kind):
        return of_nulls(hint, len(array))
    if types.is_dictionary(kind):
        words = from_core(from_arrow(array.dictionary, hint).copy())
        return array_of(taken(words, _numbers(array.indices), _nulls(array.indices)))
    if types.is_integer(kind) or types.is_floating(kind):
        return from_numpy(_numbers(array), _nulls(array))
    if types.is_boolean(kind):
        return from_numpy(array.fill_null(False).to_numpy(zero_copy_only=False), _nulls(array))
    if types.is_date32(kind):
        return of_values("date", _buffer(array, np.int32), _nulls(array))
    if types.is_timestamp(kind):
        return from_numpy(_buffer(array, f"datetime64[{kind.unit}]"), _nulls(array))
    if types.is_string(kind) or types.is_large_string(kind):
        return _strings(array, np.int32 if types.is_string(kind) else np.int64)
    if types.is_fixed_size_list(kind) or is_list(kind):
        return _vectors(arrow, array)
    if kind == arrow.binary(16):  # As Parquet keeps UUIDs.
        rows = _buffer(array, "V16").view(np.uint8).reshape(-1, 16)
        return of_values("ip" if hint == "ip" else "uuid", rows, _nulls(array))
    for is_near, nearest in (
        (types.is_date64, arrow.date32()),
        (types.is_string_view, arrow.large_string()),
    ):
        if is_near(kind):
            return from_arrow(array.cast(nearest), hint)
    if types.is_decimal(kind):
        return _decimals(arrow, array)
    raise TypeError(
        f"it holds {kind}, but a column holds booleans, numbers, dates, timestamps, strings, or "
        "lists of numbers of one length"
    )


def _decimals(arrow: Any, array: Any) -> _core.Array:
    """Integers if the type has no fraction, and otherwise the nearest floats."""
    if array.type.scale == 0:
        try:
            return from_arrow(array.cast(arrow.int64()), "int64")
        except arrow.ArrowInvalid:
            return from_objects([None if x is None else int(x) for x in array.to_pylist()])
    # By way of text, since Arrow's own cast can miss the nearest float.
    floats = array.cast(arrow.string()).cast(arrow.float64())
    may_round_ids = (np.abs(floats.fill_null(0).to_numpy()) >= 2**53).any()
    return from_objects(array.to_pylist()) if may_round_ids else from_arrow(floats, "float64")


def _nulls(array: Any) -> Mask | None:
    if array.null_count == 0:
        return None
    mask: Mask = array.is_null().to_numpy(zero_copy_only=False)
    return mask


def _buffer(array: Any, dtype: Any, extra: int = 0) -> Values:
    if len(array) == 0:
        return np.zeros(extra, dtype)
    count = array.offset + len(array) + extra
    return np.frombuffer(array.buffers()[1], dtype, count)[array.offset :]


def _numbers(array: Any) -> Values:
    name = str(array.type)
    floats = {"halffloat": "float16", "float": "float32", "double": "float64"}
    return _buffer(array, floats.get(name, name))


def _strings(array: Any, offset_type: Any) -> _core.Array:
    offsets = _buffer(array, offset_type, extra=1).astype(np.int64, copy=False)
    text = np.frombuffer(array.buffers()[2] or b"", np.uint8)
    return _core.Array.of_text(text, offsets[:-1], offsets[1:], mask_bytes(_nulls(array)))


def _vectors(arrow: Any, array: Any) -> _core.Array:
    element = array.type.value_type
    if not (arrow.types.is_integer(element) or arrow.types.is_floating(element)):
        raise TypeError(f"it holds {array.type}, but only numbers make a vector")
    if is_list(array.type):
        lengths = array.value_lengths().drop_null().unique().to_pylist()
        if len(lengths) != 1:
            raise ValueError(f"its lists have {len(lengths)} lengths, but vectors have one")
        array = array.cast(arrow.list_(element, lengths[0]))
    length = array.type.list_size
    flat = array.values.slice(array.offset * length, len(array) * length)
    nulls, holes = _nulls(array), _nulls(flat)
    if holes is not None:
        nulls = either(nulls, null_rows(holes.reshape(-1, length)))
    return from_numpy(_numbers(flat).reshape(len(array), length), nulls)
