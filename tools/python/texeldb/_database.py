"""A pack, open on one device."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, overload

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import about, to_array
from ._errors import UsageError
from ._files import PathLike, is_path
from ._input import fields_of
from ._kernels import Program
from ._lanes import load_pips_nvrtc
from ._lookup import OpenTable, Resident
from ._optional import is_a, require
from ._options import text
from ._pack import Pack
from ._pack import pack as make_pack
from ._placement import adopted, lane_for
from ._resident import DeviceColumn, DeviceResult, wrap
from ._result import Result
from ._session import Connection, Session, Settings
from ._sql import Statement, Stream
from ._table import Table
from ._types import Values
from ._update import arrays_for

Storage: TypeAlias = Literal["auto", "image", "image-buffer", "buffer"]


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    """One of "discrete GPU", "integrated GPU", "accelerator", "CPU" and "host"."""
    vendor: str
    platform: str
    driver: str
    memory_bytes: int
    fp64: bool
    images: bool
    unusable: str
    """Why TexelDB cannot run on it; empty if it can."""


def devices() -> list[Device]:
    """Every OpenCL and CUDA device. A position in this list is a `device` for `open`."""
    return [Device(**fields) for fields in _core.devices()]


@dataclass(frozen=True)
class CheckReport:
    passed: bool
    text: str

    def __str__(self) -> str:
        return self.text


def check(
    source: PathLike | bytes | Pack | Table | None = None, *, device: str | int | None = None
) -> CheckReport:
    """Runs each kind of lookup under each storage, and holds the answers to the host's.

    With a source, it checks that one's tables instead. `device` is as for `open`.
    """
    pack = None if source is None else _pack_of(source)._core
    load_pips_nvrtc()
    return CheckReport(*_core.check(pack, "" if device is None else str(device)))


def open(
    source: PathLike | bytes | Pack | Table,
    *,
    device: str | int | None = None,
    storage: Storage = "auto",
    queue: Any = None,
    image_width: int = 0,
    launch_budget: float | None = None,
    pickle_as: Literal["path", "bytes"] | None = None,
    portable: bool = False,
) -> Database:
    """Opens a pack, a pack's file or bytes, or one table, on a device.

    Args:
        device: "gpu", "cpu", "host", "opencl", "cuda", "cuda:N", an index or part of a name.
            By default `TEXELDB_DEVICE` decides; or else it is the best OpenCL device, and calls on
            CUDA arrays run on those arrays' card.
        storage: how the tables are held there. It changes speed, never answers.
        queue: a `pyopencl.CommandQueue`, in whose context and on whose device to open.
        image_width: where the storage "image" wraps its row of texels.
        launch_budget: how many seconds one launch of a kernel should take at most.
        pickle_as: what other processes are sent. By default "path", if the pack has a file.
        portable: keeps your own kernels valid through any `update`, at a small cost in speed.
    """
    if queue is not None and not is_a(queue, "pyopencl", "CommandQueue"):
        raise TypeError(f"queue must be a pyopencl.CommandQueue, not {type(queue).__name__}")
    if queue is not None and device is not None:
        raise ValueError("give a device or a queue, not both")
    if image_width < 0 or (launch_budget is not None and not launch_budget > 0):
        raise ValueError("image_width and launch_budget must be above 0")
    pack = _pack_of(source)
    if pickle_as not in (None, "bytes", "path" if pack.path else None):
        raise ValueError('pickle_as is "bytes", or "path" for a pack that was read from a file')
    settings = Settings(
        "" if device is None else str(device),
        text(storage, "storage"),
        operator.index(image_width),
        None if launch_budget is None else float(launch_budget),
        bool(portable),
    )
    session = Session(pack, settings, 0 if queue is None else queue.int_ptr)
    return Database(session, by_path=pack.path is not None and pickle_as != "bytes")


def _pack_of(source: Any) -> Pack:
    if isinstance(source, Pack):
        return source
    if isinstance(source, Table):
        return make_pack(source)
    if isinstance(source, bytes | bytearray | memoryview):
        return Pack.from_bytes(source)
    if is_path(source):
        return Pack.load(source)
    raise TypeError(f"a {type(source).__name__} is not a pack; texeldb.pack makes one of it")


class Database(Connection):
    """A pack, open on one device: `database["name"]` is a table to look up in.

    Any number of threads may use it at once. It pickles, and in another process opens at its first
    use, with the same options, once however many copies arrive.
    """

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[str]:
        return iter(self.pack)

    def __getitem__(self, name: str) -> OpenTable[Self]:
        return OpenTable(self, self.pack[name].name)

    def __repr__(self) -> str:
        if self._opened is None:
            return f"<texeldb.Database, {'closed' if self._closed else 'not yet open'}>"
        return f"<texeldb.Database of {', '.join(self)} on {self.device.name}>"

    def table(self, name: str | None = None) -> OpenTable[Self]:
        """The name may be left out if there is only one table."""
        if name is not None:
            return self[name]
        if len(self.pack) != 1:
            raise UsageError(f"name one of the tables: {', '.join(self)}")
        return self[self.pack.tables[0].name]

    @property
    def device(self) -> Device:
        return Device(**self._core.device)

    @property
    def storage(self) -> str:
        """The one in use: never "auto"."""
        return self._core.storage

    def describe(self) -> str:
        """The device and the storage, and why, in one line."""
        return self._core.describe()

    def update(self, table: Table | str, columns: Any = None) -> bool:
        """Replaces a table with one of the same schema. After an error, the old one is still there.

        Give the new table; or the table's name and its new columns, on the host or on the device.
        Those are a dict or a frame, or for a grid one array in its shape, with a last dimension for
        the channels if it has several. Types are converted if that loses nothing.

        Each batch sees all of one table or all of the other. The result is False if your own
        kernels must be built again.
        """
        if isinstance(table, Table) != (columns is None):
            raise TypeError("give a texeldb.Table, or a table's name and its new columns")
        before, session = self._opened, self._own_session()
        has_stayed = before is None or before is session
        if isinstance(table, Table):
            return session.update(table.name, lambda core: core.update(table._core)) and has_stayed
        with about(f"table {table!r}"):
            lane = lane_for([columns])
            arrays = arrays_for(session.on(lane).core, session.pack[table], adopted(columns, lane))
        keeps = session.update(table, lambda core: core.update_columns(table, arrays), lane)
        return keeps and has_stayed

    @overload
    def query(
        self, sql: str, input: Mapping[str, Resident], params: Sequence[object] = (), **options: Any
    ) -> DeviceResult: ...

    @overload
    def query(
        self, sql: str, input: object = None, params: Sequence[object] = (), **options: Any
    ) -> Result: ...

    def query(
        self,
        sql: str,
        input: object = None,
        params: Sequence[object] = (),
        *,
        input_name: str = "input",
        **options: Any,
    ) -> Result | DeviceResult:
        """Runs a statement on one batch. It takes what `prepare` and `Statement.run` take."""
        statement = Statement(self, sql, None, input_name)
        result: Result | DeviceResult = statement.run(input, params, **options)
        return result

    def stream(
        self,
        sql: str,
        batches: object = None,
        params: Sequence[object] = (),
        *,
        input_name: str = "input",
        **options: Any,
    ) -> Stream:
        """Runs a statement a batch at a time. The arguments are those of `Statement.stream`."""
        return Statement(self, sql, None, input_name).stream(batches, params, **options)

    def prepare(
        self, sql: str, schema: object = None, *, input_name: str = "input"
    ) -> Statement[Self]:
        """A statement to run later.

        With the input's `schema` (a dict of types, an Arrow schema or a batch), it is checked now.
        `input_name` is what the statement calls its input.
        """
        statement = Statement(self, sql, None if schema is None else fields_of(schema), input_name)
        if schema is not None:
            statement._plan(self._session, statement._fields)
        return statement

    def upload(self, values: Any) -> DeviceColumn:
        """Copies a column to the device. Strings become the pack's codes."""
        with about("the array"):
            array = to_array(adopted(values, None))
        return DeviceColumn(self._core, self._core.upload(array))

    def wrap(self, values: Any, *, nulls: Any = None, type: str | None = None) -> DeviceColumn:
        """Gives an array on the device a mask of nulls, or the type of strings, dates or times."""
        with about("the array"):
            lane = lane_for([values, nulls])
            core = self._session.on(lane).core
            column = wrap(core, adopted(values, lane), adopted(nulls, lane), type)
        if lane is not None and not isinstance(values, DeviceColumn):
            # The caller's own arrays, so that each call adopts them afresh, after any later write.
            column._owners = [each for each in (values, nulls) if each is not None]
        return column

    def pinned(self, shape: int | Sequence[int], dtype: DTypeLike) -> Values:
        """Like `numpy.empty`, in memory that crosses to the device at its link's full rate."""
        extents = [shape] if isinstance(shape, int | np.integer) else list(shape)
        element = np.dtype(dtype)
        if element.hasobject or element.itemsize == 0 or min(extents, default=0) < 0:
            raise ValueError(f"there can be no pinned array of {element} in shape {shape}")
        memory = self._core.pinned(math.prod(map(int, extents)) * element.itemsize)
        return memory.view(element).reshape(extents)

    @property
    def queue(self) -> Any:
        """The `pyopencl.CommandQueue` that calls on resident arrays use; None without OpenCL."""
        address = self._core.queue
        return (
            require("pyopencl", "a queue").CommandQueue.from_int_ptr(address) if address else None
        )

    def header(self) -> str:
        """The text of "texeldb.cl". It fits this database alone."""
        return self._core.header()

    def build(
        self,
        source: str,
        *,
        name: str = "kernel.cl",
        include_folders: Sequence[PathLike] = (),
        options: str = "",
    ) -> Program:
        """Compiles OpenCL C that includes "texeldb.cl". Errors call the source by `name`."""
        opencl = require("pyopencl", "building a kernel")
        address = self._core.build(source, name, [Path(each) for each in include_folders], options)
        return Program(opencl.Program.from_int_ptr(address, retain=False))
