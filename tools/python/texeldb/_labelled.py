"""xarray's arrays, whose dimensions have names and whose attributes say how to read them."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._column import from_core
from ._from_numpy import from_numpy
from ._optional import is_a, require
from ._types import Values, is_number

_PACKING = {"scale_factor", "add_offset", "_Unsigned"}
_VALIDITY = {"valid_range", "valid_min", "valid_max"}
_DECODING = {"_FillValue", "missing_value", *_PACKING, *_VALIDITY}


def is_labelled(values: object) -> bool:
    return is_a(values, "xarray", "DataArray", "Variable")


def unit_of(array: Any) -> str:
    """That of its decoded values. Times have none."""
    is_time = array.dtype.kind in "MO" or as_times(array) is not None
    return "" if is_time else str(array.attrs.get("units", ""))


def as_times(array: Any) -> Values | None:
    """Its values, if they count time from an epoch in a calendar that has timestamps."""
    times = decoded(array) if is_labelled(array) and _counts_time(array) else None
    return times if times is not None and times.dtype.kind == "M" else None


def stored(array: Any) -> Values:
    """Its values as they are, masked where xarray calls them missing."""
    values: Values = np.asarray(array.to_numpy())
    if values.dtype.kind not in "fO":
        return values
    if values.dtype == object and values.size and is_a(values.flat[0], "cftime", "datetime"):
        raise TypeError("its calendar has no timestamps; open the dataset with decode_times=False")
    holes = array.isnull().to_numpy()
    return np.ma.MaskedArray(values, holes) if holes.any() else values


def variable_of(name: str, array: Any, values: _core.Array) -> _core.Variable:
    """`values` with the attributes of `array`, for the engine to decode as it does a file's."""
    texts: dict[str, str] = {}
    numbers: dict[str, _core.Array] = {}
    for key, value in array.attrs.items():
        if isinstance(value, str | bytes):
            texts[str(key)] = value if isinstance(value, str) else value.decode(errors="replace")
        elif key == "flag_meanings":
            texts[key] = " ".join(map(str, np.atleast_1d(value)))
        elif key == "_Unsigned":
            texts[key] = str(value)
        elif (found := _numbers_in(array, key)) is not None:
            numbers[str(key)] = from_numpy(found)
    if _is_enum(array):
        texts.setdefault("flag_meanings", "enum")
    return _core.Variable(name, "", values, texts, numbers)


def _numbers_in(array: Any, key: Hashable) -> Values | None:
    value = array.attrs[key]
    parts = value if isinstance(value, list | tuple) else [value]
    if not (isinstance(value, np.ndarray) or all(map(np.isscalar, parts))):
        return None
    numbers: Values = np.ravel(value)
    if not numbers.size or not is_number(numbers.dtype):
        return None
    return _current_bounds(array, key, numbers) if key in _VALIDITY else numbers


def _current_bounds(array: Any, key: Hashable, bounds: Values) -> Values | None:
    """xarray unpacks values, but leaves their valid range in the packed units."""
    encoding = array.encoding
    if bounds.dtype.kind == "f" and np.dtype(encoding.get("dtype", float)).kind in "iu":
        return bounds  # By its type, it is a range of unpacked values.
    if not _PACKING & encoding.keys():
        # Arithmetic forgets the packing, and leaves only this sign of it.
        was_packed = array.dtype.kind == "f" and bounds.dtype.kind != "f" and bounds.itemsize < 8
        is_as_read = "dtype" in encoding or (_DECODING - _VALIDITY) & array.attrs.keys()
        if was_packed and not is_as_read:
            return None
        if "dtype" in encoding or _PACKING & array.attrs.keys():
            return bounds
        _check_within(array, str(key), bounds)
        return None
    if bounds.dtype.kind == "i" and str(encoding.get("_Unsigned")).lower() == "true":
        bounds = bounds.astype(f"u{bounds.itemsize}")
    scale = np.ravel(encoding.get("scale_factor", 1))[0]
    if bounds.dtype.kind == "f" or scale < 0 or len(bounds) != (2 if key == "valid_range" else 1):
        return None
    # Half a step wider, so that it does not matter how xarray rounded.
    margins = {"valid_range": [-0.5, 0.5], "valid_min": [-0.5], "valid_max": [0.5]}[str(key)]
    unpacked: Values = (bounds + np.array(margins)) * scale + encoding.get("add_offset", 0)
    return unpacked


def _check_within(array: Any, key: str, bounds: Values) -> None:
    """Arithmetic keeps the attributes, so outside of them may lie a bad value or a good one."""
    if not is_number(array.dtype):
        return
    values = np.asarray(array.to_numpy())
    with np.errstate(over="ignore"):
        limits = bounds.astype(values.dtype) if values.dtype.kind == "f" else bounds
    low = -np.inf if key == "valid_max" else limits[0]
    high = np.inf if key == "valid_min" else limits[-1]
    outside = values[(values < low) | (values > high)]
    for fill in {"_FillValue", "missing_value"} & array.attrs.keys():
        outside = outside[~np.isin(outside, np.asarray(array.attrs[fill]).astype(values.dtype))]
    if outside.size:
        raise ValueError(
            f"{getattr(array, 'name', None) or 'the array'} holds {outside[0]}, outside its {key} "
            f"{bounds.tolist()}, which arithmetic may have outdated; delete attrs[{key!r}], after "
            "masking with where() any values that are invalid"
        )


def holds_flags(array: Any) -> bool:
    """Whether its numbers stand for categories, which no blend of them does."""
    marks = {"flag_values", "flag_masks", "flag_meanings"}
    return is_labelled(array) and (bool(marks & array.attrs.keys()) or _is_enum(array))


def _is_enum(array: Any) -> bool:
    return "enum" in (getattr(array.encoding.get("dtype"), "metadata", None) or {})


def _counts_time(array: Any) -> bool:
    return " since " in str(array.attrs.get("units", "")).lower()


def decoded(array: Any) -> Values:
    """Its values with the CF conventions applied: fills, valid ranges, packing and time units."""
    values = stored(array)
    if not is_number(values.dtype) or not (_counts_time(array) or _DECODING & array.attrs.keys()):
        return values
    variable = variable_of(str(getattr(array, "name", "value")), array, from_numpy(values.ravel()))
    if _counts_time(array):
        column = _core.declare_variables([variable], [], []).table.columns[0]
    else:
        column = variable.decoded()
    return from_core(column, shared=True).to_numpy().reshape(values.shape)


class Paired(NamedTuple):
    arrays: list[Any]
    dims: tuple[Hashable, ...] = ()
    labels: Any = None
    """The pandas index along the first dimension, if it has one."""


def paired(given: Sequence[Any]) -> Paired:
    """Decodes xarray's arrays, and broadcasts them by dimension name. Others stay as they are."""
    labelled = [each for each in given if is_labelled(each)]
    if not labelled:
        return Paired(list(given))
    xarray = require("xarray", "a DataArray")
    try:
        aligned = xarray.align(*map(xarray.DataArray, labelled), join="exact", copy=False)
    except ValueError as error:
        raise ValueError(f"the xarray arrays do not align: {error}") from None
    sizes = {dim: size for each in aligned for dim, size in each.sizes.items()}
    first = next(iter(sizes), None)
    labels = next((each.indexes[first] for each in aligned if first in each.indexes), None)
    arrays = [_spread(decoded(x), x.dims, sizes) if is_labelled(x) else x for x in given]
    return Paired(arrays, tuple(sizes), labels)


def _spread(values: Values, dims: Sequence[Hashable], sizes: dict[Hashable, int]) -> Values:
    if isinstance(values, np.ma.MaskedArray):
        holes = _spread(np.ma.getmaskarray(values), dims, sizes)
        return np.ma.MaskedArray(_spread(values.data, dims, sizes), holes)
    ordered = values.transpose([dims.index(dim) for dim in sizes if dim in dims])
    extents = [size if dim in dims else 1 for dim, size in sizes.items()]
    return np.broadcast_to(ordered.reshape(extents), tuple(sizes.values()))
