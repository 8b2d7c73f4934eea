"""Arrays that stay on the device, and their way to and from the array libraries."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Protocol

import numpy as np

from . import _core, _cuda, _html
from ._column import Column, from_core
from ._cuda import CudaArray
from ._errors import DeviceError
from ._events import Events, record, wait_for, waits_in
from ._lanes import LEGACY_STREAM, Lane
from ._names import distinct
from ._optional import is_a, require
from ._result import JoinCount, Masked, Result, pick
from ._types import is_number, number_name, row_shape, storage_of
from ._wording import reworded


class OpenCLArray(Protocol):
    """A `pyopencl.array.Array`, to a type checker."""

    @property
    def base_data(self) -> Any: ...


class DeviceColumn:
    """An array on the device: from `Database.upload`, `Database.wrap` or a `DeviceResult`.

    On a CUDA card, `torch.from_dlpack` and its kin take it without a copy.
    """

    def __init__(
        self,
        database: _core.Database,
        core: _core.DeviceColumn,
        events: Sequence[Events] = (),
        owners: Sequence[Any] = (),
        result: DeviceResult | None = None,
    ) -> None:
        self._database = database
        self._core = core
        # The work on its values, and on its nulls if that differs. Its PyOpenCL arrays share them.
        self._events = list(events) or [[]]
        self._owners = owners  # The arrays that it wraps: its values, and perhaps its nulls.
        self._result = result
        self._rows_shape = (core.rows,) if result is None else result.shape

    def __len__(self) -> int:
        return self._core.rows

    def __repr__(self) -> str:
        return f"<texeldb.DeviceColumn {self.name!r}: {len(self)} of {self.type}>"

    @property
    def name(self) -> str:
        return self._core.name

    @property
    def type(self) -> str:
        return self._core.type

    @property
    def shape(self) -> tuple[int, ...]:
        """That of the queries, and then the length of a vector."""
        return (*self._rows_shape, *row_shape(self.type))

    @property
    def values(self) -> Any:
        """The same memory, in the form of `Column.values`: a PyOpenCL array, or on CUDA itself."""
        if self._database.card is not None:
            return self._owners[0] if self._owners else self
        return self._to_pyopencl(self._core.values, self.shape, storage_of(self.type), 0)

    @property
    def nulls(self) -> Any:
        """A byte for each row, not 0 where it is null, in the form of `values`; or None."""
        mask = self._core.mask
        if mask is None:
            return None
        if self._database.card is None:
            return self._to_pyopencl(mask.values, (len(self),), np.dtype(np.uint8), -1)
        return (
            self._owners[1]
            if self._owners
            else DeviceColumn(self._database, mask, result=self._result)
        )

    def __dlpack_device__(self) -> tuple[int, int]:
        if self._database.card is None:
            raise BufferError('only a database on device="cuda" gives arrays through DLPack')
        return _cuda.CUDA, self._database.card

    def __dlpack__(self, *, stream: int | None = None, **options: Any) -> Any:
        """Has the consumer's stream wait for the answers, and not the host."""
        _, card = self.__dlpack_device__()
        if self._owners:
            return self._owners[0].__dlpack__(stream=stream, **options)
        loan = None
        if stream != _cuda.UNORDERED:
            _core.cuda_wait(stream or LEGACY_STREAM, self._core)
            loan = self._loan_to(stream or LEGACY_STREAM)
        # The result's other columns may go before this one, unless it holds the call's inputs.
        owner = (self._core, loan, self._result and self._result._inputs)
        array = _cuda.exported(self._core, storage_of(self.type), self.shape, card, owner)
        return array.__dlpack__(**options)

    @property
    def __cuda_array_interface__(self) -> Any:
        """Waits for the answers, since not every consumer heeds the interface's `stream`."""
        if self._database.card is None:
            raise AttributeError("it is not on a CUDA card")
        if self._owners:
            return self._owners[0].__cuda_array_interface__
        if self._result is not None:
            self._result.wait()
        data = (self._core.values if len(self) else 0, False)
        return {
            "version": 3,
            "data": data,
            "shape": self.shape,
            "typestr": storage_of(self.type).str,
        }

    def download(self) -> Column:
        wait_for(events_of([self]))
        return from_core(self._database.download(self._core))

    def to_numpy(self) -> Masked:
        return self.download().to_numpy()

    def _loan_to(self, stream: int) -> _Loan | None:
        """What a reader on that stream must hold. The stream that wrote it needs nothing."""
        result = self._result
        if result is None or result._lane is None or result._lane.stream == stream:
            return None
        result._was_lent = True
        return _Loan(self._core, result._lane.card)

    def _to_pyopencl(
        self, memory: int, shape: tuple[int, ...], dtype: np.dtype[Any], part: int
    ) -> Any:
        opencl = require("pyopencl", "a device array")
        if self._result is not None:
            self._result._share_completion([], [])
        if self._owners:
            buffer = self._owners[part].base_data  # Keeps pooled memory out of its pool.
        else:
            buffer = opencl.Buffer.from_int_ptr(memory) if memory else None
        return require("pyopencl.array", "a device array").Array(
            opencl.CommandQueue.from_int_ptr(self._database.queue),
            shape,
            dtype,
            data=buffer,
            events=self._events[part],
        )


class DeviceResult:
    """Answers on the device, which may still be on their way: `result["name"]` is a DeviceColumn.

    Pass it as `out` to have a later call write into the same buffers.
    """

    def __init__(
        self,
        database: _core.Database,
        core: _core.DeviceResult | None = None,
        lane: Lane | None = None,
        shape: tuple[int, ...] = (0,),
    ) -> None:
        self._database = database
        self._core = _core.DeviceResult() if core is None else core
        self._events: Events = []  # One list for all, since columns share their masks.
        self._lane = lane
        self._inputs: _Inputs | None = None
        self._was_lent = False  # To another stream than its lane's.
        self.shape = shape
        """That of the queries, or the number of rows."""
        self.joins: list[JoinCount] = []

    def __len__(self) -> int:
        return self._core.size

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __getitem__(self, name: str) -> DeviceColumn:
        columns = self._core.columns
        return self._column(pick(columns, distinct([each.name for each in columns]), name))

    def __repr__(self) -> str:
        return f"<texeldb.DeviceResult: {len(self)} rows of {', '.join(self)}>"

    def _repr_html_(self) -> str:
        """Without values: to read any would wait for the device, and for the caller's events."""
        rows = _html.counted(len(self), "row")
        caption = ["texeldb.DeviceResult", f"{rows} on the device", "which download() shows"]
        types = [column.type for column in self._core.columns]
        return _html.of_fields(caption, list(map(_html.Field, self.keys(), types)), 0, len(types))

    def keys(self) -> list[str]:
        return distinct([column.name for column in self._core.columns])

    @property
    def note(self) -> str:
        return reworded(self._core.note)

    @property
    def missing(self) -> DeviceColumn | None:
        """For a lookup, booleans: true where a query had no answer."""
        return self._column(self._core.missing) if self._core.missing.name else None

    @property
    def row_numbers(self) -> DeviceColumn | None:
        rows = self._core.rows
        return None if rows is None else self._column(rows)

    def wait(self) -> None:
        """Blocks until the answers are written, and raises if the device failed."""
        wait_for(events_of([], self))
        self._core.wait()

    def download(self) -> Result:
        missing, rows = self.missing, self.row_numbers
        return Result(
            [self._column(column).download() for column in self._core.columns],
            self.shape,
            self.note,
            self.joins,
            _missing=None if missing is None else missing.download(),
            _rows=None if rows is None else rows.download(),
        )

    def _column(self, core: _core.DeviceColumn) -> DeviceColumn:
        return DeviceColumn(self._database, core, [self._events], result=self)

    def _fill(
        self,
        core: _core.DeviceResult,
        inputs: Sequence[DeviceColumn],
        waited: Sequence[Any],
        lane: Lane | None,
    ) -> DeviceResult:
        self._core, self._lane = core, lane
        self.shape = (len(self),)
        arrays = [x for each in inputs for x in each._owners if isinstance(x, CudaArray)]
        unordered: list[object] = [array for array in arrays if not array.is_ordered]
        if lane is not None:
            unordered += filter(None, (each._loan_to(lane.stream) for each in inputs))
        self._inputs = _Inputs(core, unordered) if unordered else None
        self._share_completion(inputs, waited)
        return self

    def _share_completion(self, inputs: Sequence[DeviceColumn], waited: Sequence[Any]) -> None:
        """Has PyOpenCL's work on the answers, or on the inputs, wait for the call."""
        if "pyopencl" in sys.modules and self._core.done:
            done = require("pyopencl", "an event").Event.from_int_ptr(self._core.done)
            read = [events for each in inputs for events in each._events]
            arrays = [array for each in inputs for array in each._owners]
            record(done, [self._events], read, arrays, waited)


class _Inputs:
    """Keeps arrays from their libraries until the call that reads them has ended."""

    def __init__(self, call: _core.DeviceResult, arrays: list[object]) -> None:
        self._call, self._arrays = call, arrays

    def __del__(self) -> None:
        with suppress(DeviceError):  # Whoever reads the answers is told.
            self._call.wait()


class _Loan:
    """Keeps answers that another stream reads, since their pool heeds only its own stream.

    It waits for the whole card: the reader's stream may be gone, and JAX names one that is not the
    one it computes on.
    """

    def __init__(self, answers: _core.DeviceColumn, card: int) -> None:
        self._answers, self._finish = answers, partial(_core.cuda_finish, card)

    def __del__(self) -> None:
        with suppress(DeviceError):
            self._finish()


def result_for(
    database: _core.Database, inputs: Sequence[DeviceColumn], out: object
) -> DeviceResult | None:
    """Where a call's answers go on the device; None if they go to the host."""
    if out is None:
        return DeviceResult(database) if inputs else None
    if isinstance(out, Result):
        return None
    if not isinstance(out, DeviceResult) or out._database is not database:
        raise TypeError("out must be a Result or a DeviceResult of this database")
    if out._was_lent and out._lane is not None:
        _core.cuda_finish(out._lane.card)
    return out


def left_to_wait_for(events: Iterable[Any] | None, arguments: Iterable[object]) -> list[Any]:
    """A caller's events. Arrays on the host are read at once, so for those it waits here."""
    if events is None:
        return []
    listed = list(events) if isinstance(events, Iterable) else [None]
    if not all(is_a(each, "pyopencl", "Event") for each in listed):
        raise TypeError("wait_for must be a list of pyopencl.Event")
    arrays = (
        x for each in arguments for x in (each.values() if isinstance(each, Mapping) else [each])
    )
    if any(is_resident(each) or isinstance(each, DeviceResult) for each in arrays):
        return listed
    wait_for(listed)
    return []


def is_resident(values: object) -> bool:
    return isinstance(values, DeviceColumn | CudaArray) or is_a(values, "pyopencl.array", "Array")


def is_shaped(values: Any) -> bool:
    """Whether it is on a CUDA card, where an array's shape is that of its queries."""
    if isinstance(values, DeviceColumn):
        return values._database.card is not None
    return isinstance(values, CudaArray)


def all_resident(arrays: Sequence[object]) -> bool:
    """Whether the arrays are on the device. Some but not all is an error."""
    count = sum(map(is_resident, arrays))
    if 0 < count < len(arrays):
        raise TypeError("some arrays are on the device and some are not; see Database.upload")
    return count > 0


def cores_of(columns: Sequence[DeviceColumn]) -> list[_core.DeviceColumn]:
    return [column._core for column in columns]


def events_of(columns: Sequence[DeviceColumn], out: object = None) -> list[Any]:
    """What a call must wait for before it reads the columns, or writes `out` again."""
    results = [
        each for each in (out, *(c._result for c in columns)) if isinstance(each, DeviceResult)
    ]
    lists = [*(x for column in columns for x in column._events), *(r._events for r in results)]
    calls = [each._core for each in results if each._core.done]
    return [*calls, *waits_in(lists)]


def wrap(
    database: _core.Database, values: Any, nulls: Any = None, type_name: str | None = None
) -> DeviceColumn:
    if isinstance(values, DeviceColumn) and nulls is None and type_name is None:
        if values.type == "string" and values._database is not database:
            raise ValueError("its strings are the codes of another database")
        return values
    arrays = [array for array in (values, nulls) if array is not None]
    if database.card is None:
        arrays = [_from_its_start(array) for array in arrays]
    elif not all(isinstance(array, CudaArray) for array in arrays):
        raise TypeError("the database is on a CUDA card, so the arrays must be there too")
    own_type = type_of(values)
    type_name = type_name or own_type
    if (storage_of(type_name), row_shape(type_name)) != (storage_of(own_type), row_shape(own_type)):
        raise TypeError(f"{type_name} is held in {storage_of(type_name)}, not in {own_type}")
    if nulls is not None and (nulls.dtype.itemsize != 1 or nulls.shape != values.shape[:1]):
        raise ValueError(
            f"the nulls are {nulls.dtype} of shape {nulls.shape}, but must be a byte for each of "
            f"the {len(values)} rows"
        )
    if database.card is not None:
        return DeviceColumn(database, values.column(type_name, nulls), owners=arrays)
    memory = [array.base_data.int_ptr if array.size else 0 for array in arrays]
    core = _core.DeviceColumn(type_name, len(values), memory[0], memory[1] if memory[1:] else 0)
    return DeviceColumn(database, core, [array.events for array in arrays], arrays)


def type_of(array: Any) -> str:
    if isinstance(array, DeviceColumn):
        return array.type
    if not is_number(array.dtype) or not array.dtype.isnative:
        raise TypeError(f"it holds {array.dtype}, not numbers or booleans")
    if array.ndim not in (1, 2):
        raise ValueError(f"it has shape {array.shape}, but a column has one or two dimensions")
    is_vector = array.shape[1:] not in ((), (1,))
    return number_name(array.dtype) + (f"[{array.shape[1]}]" if is_vector else "")


def _from_its_start(array: Any) -> Any:
    """The array, or a copy of a slice, at the start of its buffer."""
    if not is_a(array, "pyopencl.array", "Array"):
        raise TypeError(f"expected a pyopencl.array.Array, not {type(array).__name__}")
    if not array.flags.c_contiguous:
        raise ValueError("an array on the device must be contiguous")
    if array.size and not is_a(array.base_data, "pyopencl", "MemoryObjectHolder"):
        raise TypeError("an array on the device must be in a buffer, not in shared virtual memory")
    if not array.offset:
        return array
    copy = array.copy()
    for event in copy.events[-1:]:
        record(event, [], [array.events], [array])
    return copy
