"""The arguments of a lookup or of bags, as one array for each of a table's parameters."""

import itertools
import math
import operator
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import _core
from ._arrays import about, is_arrow, is_pandas, is_scalar, repeated, to_array
from ._column import Column
from ._cuda import CudaArray
from ._errors import DataError
from ._frames import Named, is_frame, label_columns, own_columns, repeats, shared_index
from ._from_arrow import is_list, whole
from ._from_numpy import nested
from ._labelled import is_labelled, paired, unit_of
from ._optional import is_a, require
from ._resident import DeviceColumn, is_resident, is_shaped, wrap
from ._types import is_128_bit


@dataclass
class Wanted:
    """What a call needs of its arguments, and how they are to meet the table's parameters."""

    table: _core.Table
    by_row: bool = False
    inverse: tuple[str, str] | None = None
    by_position: bool = False
    bags: bool = False

    @cached_property
    def parameters(self) -> dict[str, str]:
        """Names and types."""
        if self.by_row:
            return {"row": "int64"}
        axis, channel = self.inverse or (None, "")
        return {channel if name == axis else name: kind for name, kind in self.table.parameters}

    def match(
        self, labels: list[tuple[str, str]], by_position: bool
    ) -> tuple[list[int], int | None]:
        """Of columns with these names and units, the one for each parameter, and any weights."""
        return self.table.match(labels, self.by_row, self.inverse, by_position, self.bags)


@dataclass
class Arguments:
    """An array or a scalar for each of a table's parameters, all paired by their labels."""

    values: list[Any]
    weights: Any
    index: Any
    """The pandas index along their first dimension, or None."""
    dims: tuple[Hashable, ...]


def arguments_of(given: Sequence[Any], wanted: Wanted, weights: Any = None) -> Arguments:
    if weights is None and all(map(_is_plain, given)):
        return Arguments(_in_order(given, list(wanted.parameters)), None, None, ())
    if len(given) == 1 and is_frame(given[0]):
        values, own_weights = _from_frame(given[0], wanted)
        weights = own_weights if weights is None else weights
    else:
        values = _in_order(given, list(wanted.parameters))
        if any(units := [_unit_of(each) for each in values]):
            wanted.match([("", unit) for unit in units], by_position=True)
    headers = [each.columns for each in (*values, weights) if is_a(each, "pandas", "DataFrame")]
    if not all(header.equals(headers[0]) for header in headers[1:]):
        raise ValueError("the DataFrames have different columns; align them, or give their arrays")
    (*arrays, factors), dims, labels = paired([*values, weights])
    return Arguments(arrays, factors, shared_index([*given, *values, weights], labels), dims)


def _is_plain(values: Any) -> bool:
    """Whether it is of a common kind that has no labels to heed."""
    kind = type(values)
    return values.dtype.names is None if kind is np.ndarray else kind in (list, int, float, str)


def _from_frame(frame: Any, wanted: Wanted) -> tuple[list[Any], Any]:
    columns = own_columns(frame)
    if not wanted.by_position:
        columns += _labels_to_match(frame, columns, wanted)
    # pandas numbers the columns that nobody named.
    is_unnamed = [name for name, _ in columns] == list(range(len(columns)))
    labels = [("" if is_unnamed else str(name), _unit_of(values)) for name, values in columns]
    positions, weights = wanted.match(labels, wanted.by_position)
    return [columns[i][1] for i in positions], None if weights is None else columns[weights][1]


def _labels_to_match(frame: Any, columns: Named, wanted: Wanted) -> Named:
    """An index or a coordinate gives a parameter by its name, never by being left over."""
    own = dict(columns)
    labels = [(name, x) for name, x in label_columns(frame) if not repeats(x, own.get(name))]
    return [(name, x) for name, x in labels if _names_a_parameter(str(name), wanted)]


def _names_a_parameter(name: str, wanted: Wanted) -> bool:
    """Whether it can stand in for a parameter's own name, beside a column that is left over."""
    names = list(wanted.parameters)
    for i in range(len(names)):
        labels = [*names[:i], name, *names[i + 1 :], "\0"]
        with suppress(DataError):
            if wanted.match([(label, "") for label in labels], by_position=False)[0][i] == i:
                return True
    return False


def _unit_of(values: Any) -> str:
    if is_labelled(values):
        return unit_of(values)
    return values.unit if isinstance(values, Column) else ""


def _in_order(given: Sequence[Any], names: Sequence[str]) -> list[Any]:
    """Takes apart an array of points, if that is what was given."""
    wanted = f"a query has {len(names)} column{'s' * (len(names) != 1)} ({', '.join(names)})"
    if len(given) == 1 and len(names) > 1 and isinstance(given[0], np.ndarray | list | CudaArray):
        points = given[0]
        if isinstance(points, list):
            points = nested(points) if points else np.empty((0, len(names)), object)
        if points.ndim < 2 or points.shape[-1] != len(names):
            raise ValueError(
                f"{wanted}: give an array for each, or one of shape (..., {len(names)}), "
                f"not {points.shape}"
            )
        if isinstance(points, CudaArray):
            return points.unstacked()
        return [points[..., i] for i in range(len(names))]
    if len(given) != len(names):
        raise TypeError(f"{wanted}, but {len(given)} {'was' if len(given) == 1 else 'were'} given")
    return list(given)


@dataclass
class Queries:
    arrays: list[_core.Array]
    shape: tuple[int, ...]


def convert(given: Sequence[Any], parameters: Mapping[str, str]) -> Queries:
    """Arrays must have one shape, and a scalar stands for an array full of it."""
    arrays: dict[str, _core.Array] = {}
    shapes: dict[str, tuple[int, ...]] = {}
    for (name, hint), values in zip(parameters.items(), given, strict=True):
        if not is_scalar(values):
            with about(f"query column {name!r}"):
                arrays[name], shapes[name] = _flattened(values, hint)
    shape = _common(shapes)
    for (name, hint), value in zip(parameters.items(), given, strict=True):
        if name not in arrays:
            with about(f"query column {name!r}"):
                arrays[name] = repeated(value, math.prod(shape), hint)
    return Queries([arrays[name] for name in parameters], shape)


def flattened_on_device(
    database: _core.Database, given: Sequence[Any], parameters: Mapping[str, str]
) -> tuple[list[DeviceColumn], tuple[int, ...]]:
    """The arrays with a row for each query, and their shape. CUDA's may have any."""
    flat, shapes = [], {}
    for (name, kind), each in zip(parameters.items(), given, strict=True):
        is_column = isinstance(each, DeviceColumn)
        are_bytes = is_128_bit(each.type) if is_column else _holds_bytes_of(kind, each)
        if is_shaped(each):
            shapes[name] = each.shape[:-1] if are_bytes else each.shape
        rows = each
        if isinstance(each, CudaArray):
            rows = each.reshape(each.size // 16, 16) if are_bytes else each.reshape(-1)
        flat.append(wrap(database, rows, None, kind if are_bytes and not is_column else None))
    return flat, _common(shapes) if shapes else (len(flat[0]),)


def _common(shapes: Mapping[str, tuple[int, ...]]) -> tuple[int, ...]:
    if len(set(shapes.values())) > 1:
        each = ", ".join(f"{name!r} is {shape}" for name, shape in shapes.items())
        raise ValueError(f"the query columns differ in shape: {each}")
    return next(iter(shapes.values()), (1,))


def _holds_bytes_of(kind: str, array: Any) -> bool:
    """Whether its last dimension is the 16 bytes of an address or a UUID."""
    return is_128_bit(kind) and array.dtype == np.uint8 and array.ndim > 1 and array.shape[-1] == 16


def _flattened(values: Any, hint: str) -> tuple[_core.Array, tuple[int, ...]]:
    if isinstance(values, list | tuple) and values and not is_scalar(values[0]):
        values = nested(values)
    elif getattr(values, "ndim", 1) > 1 and not is_pandas(values):
        values = np.asanyarray(values)
    if isinstance(values, np.ndarray) and _holds_bytes_of(hint, values):
        return to_array(values.reshape(-1, 16), hint), values.shape[:-1]
    if isinstance(values, np.ndarray) and values.ndim > 1:
        plain = values if isinstance(values, np.ma.MaskedArray) else np.asarray(values)
        return to_array(plain.reshape(-1), hint), values.shape
    array = to_array(values, hint)
    return array, (len(array),)


@dataclass
class Lists:
    """Lists back to back, and where they part: at every `length`, or at `offsets`."""

    items: Any
    length: int = 0
    offsets: Any = None

    def parts_like(self, other: "Lists") -> bool:
        return bool(np.array_equal(self._bounds(), other._bounds()))

    def _bounds(self) -> Any:
        return np.arange(0, len(self.items) + 1, self.length) if self.length else self.offsets


def lists_of(values: Any) -> Lists:
    """From the rows of a 2-D array, an Arrow list array, or a sequence of sequences."""
    if is_resident(values):
        if getattr(values, "ndim", 1) == 2 and values.shape[1] > 0:
            return Lists(values.reshape(-1), length=values.shape[1])
    elif isinstance(values, np.ndarray) and values.ndim == 2:
        if values.shape[1] == 0:
            return Lists([], offsets=np.zeros(len(values) + 1, np.int64))
        return Lists(values.reshape(-1), length=values.shape[1])
    elif is_arrow(values):
        array = whole(values)
        if is_list(array.type) or require("pyarrow", "bags").types.is_fixed_size_list(array.type):
            return Lists(array.flatten(), offsets=_offsets(array.value_lengths().fill_null(0)))
    elif not is_scalar(values) and hasattr(values, "__iter__"):
        bags = [() if bag is None else bag for bag in values]
        if not any(map(is_scalar, bags)):
            return Lists(_joined(bags), offsets=_offsets([len(bag) for bag in bags]))
    raise ValueError(
        "give a 2-D array or a list of lists, a row for each bag; or a flat array with length= or "
        "offsets="
    )


def _joined(bags: list[Any]) -> Any:
    filled = [bag for bag in bags if len(bag)]
    if {type(bag) for bag in filled} == {np.ndarray} and len({bag.dtype for bag in filled}) == 1:
        return np.concatenate(filled)
    return list(itertools.chain.from_iterable(filled))


def _offsets(lengths: Any) -> Any:
    return np.concatenate([[0], np.cumsum(np.asarray(lengths, np.int64))])


@dataclass
class Bags:
    """Flat ids, an array for each of the table's parameters, and what goes with them."""

    ids: list[Any]
    weights: Any
    length: int
    offsets: Any
    index: Any = None
    """The pandas index of the bags."""


def bags_of(
    given: Sequence[Any], wanted: Wanted, weights: Any, length: int | None, offsets: Any
) -> Bags:
    if len(given) > len(wanted.parameters) and isinstance(given[-1], str):
        raise TypeError(f"name the reduction: how={given[-1]!r}")
    if length is not None and (offsets is not None or operator.index(length) < 1):
        raise ValueError("give either a length of 1 or more, or offsets")
    arguments = arguments_of(given, wanted, weights)
    ids, weights = arguments.values, arguments.weights
    if length is not None or offsets is not None:
        if any(getattr(each, "ndim", 1) != 1 or is_scalar(each) for each in ids):
            raise ValueError("with length or offsets, the ids must be flat arrays")
        return Bags(ids, weights, length or 0, offsets)
    lists = [lists_of(each) for each in (*ids, weights) if each is not None]
    if len(lists) < len(ids) or not all(each.parts_like(lists[0]) for each in lists[1:]):
        raise ValueError("the ids and the weights differ in the lengths of their lists")
    items = [each.items for each in lists]
    flat_weights = None if weights is None else items.pop()
    return Bags(items, flat_weights, lists[0].length, lists[0].offsets, arguments.index)
