"""Whatever a caller gives as one column, as the engine's array."""

import re
from collections.abc import Iterator, Mapping, Set
from decimal import Decimal
from typing import Any

import numpy as np

from . import _core
from ._carried import Carried
from ._column import Column, array_of, from_core, taken
from ._errors import Error
from ._from_arrow import from_arrow, whole
from ._from_numpy import UNTYPED, either, from_numpy, from_objects, from_times
from ._labelled import decoded, is_labelled
from ._optional import is_a, require
from ._types import TIME_UNITS


class about:
    """Puts the name of the thing in hand before the message of an error about it."""

    def __init__(self, what: str) -> None:
        self._what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, Error):
            raise type(error)(f"{self._what}: {error}") from None
        if isinstance(error, TypeError):
            raise TypeError(f"{self._what}: {error}") from None
        if isinstance(error, ValueError | OverflowError | IndexError):
            raise ValueError(f"{self._what}: {error}") from None


def is_pandas(values: object) -> bool:
    return is_a(values, "pandas", "Series", "Index") or is_a(
        values, "pandas.api.extensions", "ExtensionArray"
    )


def is_arrow(values: object) -> bool:
    exports = hasattr(values, "__arrow_c_array__") or hasattr(values, "__arrow_c_stream__")
    return exports and not is_pandas(values)


def is_scalar(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 0
    return (
        isinstance(value, str | bytes | np.generic)
        or not (hasattr(value, "__len__") or hasattr(value, "__iter__") or is_arrow(value))
        or is_a(value, "pyarrow", "Scalar")
    )


def to_array(values: Any, hint: str = UNTYPED) -> _core.Array:
    """`hint` is the type for values that have none: an empty list, or nothing but nulls."""
    if isinstance(values, np.ndarray):
        return from_numpy(values, None, hint)
    if isinstance(values, Carried):
        return to_array(values.values, hint)
    if isinstance(values, Column):
        return array_of(values)
    if is_pandas(values):
        return _from_pandas(values, hint)
    if is_arrow(values):
        return from_arrow(values, hint)
    if is_labelled(values):
        return from_numpy(decoded(values), None, hint)
    if isinstance(values, range) and max(abs(values.start), abs(values.stop)) < 2**53:
        return from_numpy(np.arange(values.start, values.stop, values.step))
    if is_scalar(values) or isinstance(values, Mapping | Set):
        raise TypeError(f"it is a {type(values).__name__}, not an array or a list")
    if hasattr(values, "__array__"):
        return from_numpy(np.asarray(values), None, hint)
    return from_objects(values, None, hint)


def repeated(value: Any, rows: int, hint: str = UNTYPED) -> _core.Array:
    """A column that holds one value throughout."""
    if isinstance(value, np.ndarray) and value is not np.ma.masked:
        value = value[()]
    if is_a(value, "pyarrow", "Scalar"):
        one = from_arrow(require("pyarrow", "an Arrow scalar").repeat(value, 1), hint)
    else:
        one = from_objects([value], None, hint)
    return one if rows == 1 else array_of(taken(from_core(one.copy()), np.zeros(rows, np.uint8)))


def converted_exactly(array: _core.Array, type_name: str) -> _core.Array | None:
    """Numbers as other numbers, or times as other times; None if a value would change."""
    column = from_core(array.copy())
    if column.type in TIME_UNITS and type_name in TIME_UNITS:
        try:
            return from_times(column.to_numpy().data, column.nulls, type_name)
        except (ValueError, OverflowError):
            return None
    if not all(re.fullmatch(r"(u?int|float)\d+", name) for name in (column.type, type_name)):
        return None
    wide = column.to_numpy().filled(0).astype(np.float64)
    with np.errstate(all="ignore"):
        cast = wide.astype(type_name)
    is_exact = ((np.abs(wide) < 2**53) & (cast == wide)).all()
    return from_numpy(cast, column.nulls) if is_exact else None


def check_decimals(values: Any) -> None:
    """Refuses a decimal whose nearest float64 would read back as another number."""
    for number in _decimals_in(values):
        nearest = float(number)
        if number.is_finite() and number not in (Decimal(repr(nearest)), Decimal(nearest)):
            raise ValueError(
                f"it holds {number}, which a float64 would round to {nearest!r}; convert it to "
                "floats yourself, or keep it exact as strings or as integers of a smaller unit"
            )


def _decimals_in(values: Any) -> Iterator[Decimal]:
    if isinstance(values, Carried):
        yield from _decimals_in(values.values)
    elif is_pandas(values):
        if values.dtype.kind == "O":
            yield from _decimals_in(np.asarray(values))
    elif is_arrow(values):
        array = whole(values)
        kind = getattr(array.type, "value_type", array.type)
        if getattr(kind, "precision", 0) > 15:  # Fewer digits always read back.
            yield from _decimals_in(array.to_pylist())
    elif isinstance(values, np.ndarray):
        if values.dtype == object:
            yield from _decimals_in(np.ma.compressed(values).tolist())
    elif isinstance(values, list | tuple) and not {*map(type, values)} <= {float, int, type(None)}:
        for item in values:
            yield from [item] if isinstance(item, Decimal) else _decimals_in(item)


def _from_pandas(values: Any, hint: str) -> _core.Array:
    """What pandas calls missing is null, NaN too."""
    pandas = require("pandas", "a pandas array")
    dtype = values.dtype
    array = getattr(values, "array", values)
    if isinstance(dtype, pandas.CategoricalDtype):
        words = from_core(_from_pandas(dtype.categories, hint).copy())
        return array_of(taken(words, array.codes, either(None, array.codes < 0)))
    if isinstance(array, pandas.arrays.ArrowExtensionArray):
        return from_arrow(array.__arrow_array__(), hint)
    if isinstance(dtype, pandas.DatetimeTZDtype):
        array = array.tz_convert(None)
    nulls = either(None, np.asarray(array.isna()))
    if isinstance(dtype, pandas.StringDtype):
        hint = "string"
    plain = getattr(dtype, "numpy_dtype", None)
    if plain is not None and plain.kind in "biuf":
        filled = array.to_numpy(plain) if nulls is None else array.to_numpy(plain, na_value=0)
        return from_numpy(filled, nulls)
    return from_numpy(np.asarray(array), nulls, hint)
