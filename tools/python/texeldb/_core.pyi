"""The compiled layer, whose source is in ../core. Bytes are flat uint8 arrays, and handles are
addresses, 0 for none."""

from collections.abc import Callable, Sequence
from enum import Enum
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

_Bytes: TypeAlias = NDArray[np.uint8]
_Offsets: TypeAlias = NDArray[np.int64]
_Flags: TypeAlias = list[tuple[str, list[str]]]
_Joins: TypeAlias = list[tuple[str, int, int]]
_Observer: TypeAlias = Callable[[int, int], object] | None
_Arrays: TypeAlias = list[Array] | list[DeviceColumn]
_T = TypeVar("_T")

version: str

def set_thread_limit(threads: int, /) -> None: ...
def thread_limit() -> int: ...
def replace_file(path: Path, write: Callable[[Path], _T], /) -> _T: ...

class Dictionary:
    def __init__(self) -> None: ...
    def __len__(self) -> int: ...
    @property
    def text(self) -> _Bytes: ...
    @property
    def ends(self) -> NDArray[np.uint64]: ...
    def tolist(self) -> list[str]: ...

class Column:
    def is_masked_by(self, mask: Column, /) -> bool: ...
    name: str
    unit: str
    type: str
    dictionary: Dictionary | None
    nulls: NDArray[np.bool_] | None
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Array:
    type: str
    @staticmethod
    def of_values(
        type: str, values: _Bytes, nulls: _Bytes | None, dictionary: Dictionary | None
    ) -> Array: ...
    @staticmethod
    def of_text(text: _Bytes, starts: _Offsets, ends: _Offsets, nulls: _Bytes | None) -> Array: ...
    @staticmethod
    def of_objects(objects: tuple[object, ...], nulls: _Bytes | None) -> Array: ...
    def __len__(self) -> int: ...
    def copy(self) -> Column: ...
    def converted(self, type: str, /) -> Column: ...

class Table:
    name: str
    kind: str
    rows: int
    columns: list[Column]
    parameters: list[tuple[str, str]]
    axes: list[tuple[Column, str]]
    def match(
        self,
        columns: list[tuple[str, str]],
        by_row: bool,
        inverse: tuple[str, str] | None,
        by_position: bool,
        bags: bool,
    ) -> tuple[list[int], int | None]: ...

def first_coordinates(table: Table, rows: int, /) -> list[Column]: ...
def plot(
    table: Table,
    values: list[str],
    axes: list[str],
    at: list[tuple[str, float]],
    keys: list[list[Array]],
    log: list[str],
    linear: list[str],
    /,
) -> tuple[str, list[str]]: ...

class Variable:
    def __init__(
        self,
        name: str,
        unit: str,
        values: Array,
        texts: dict[str, str],
        numbers: dict[str, Array],
        /,
    ) -> None: ...
    def decoded(self) -> Column: ...

class LoadedTable:
    table: Table
    notes: list[str]

def read_table(file: Path, flags: _Flags, /) -> LoadedTable: ...
def read_manifest(file: Path, /) -> list[LoadedTable]: ...
def declare_variables(
    columns: list[Variable], axes: list[Variable], flags: _Flags, /
) -> LoadedTable: ...

class Pack:
    tables: list[Table]
    checksum: int
    dictionary_checksum: int
    @staticmethod
    def of(tables: list[Table], /) -> Pack: ...
    @staticmethod
    def open(path: Path, /) -> Pack: ...
    @staticmethod
    def from_bytes(data: bytes, /) -> Pack: ...
    @staticmethod
    def append(path: Path, tables: list[Table], /) -> Pack: ...
    def save(self, path: Path, /) -> None: ...
    def to_bytes(self) -> bytes: ...
    def header(self, language: str, portable: bool, prefix: str, /) -> str: ...
    def texels(self, portable: bool, /) -> bytes: ...
    def table(self, name: str, /) -> Table: ...
    def encode(self, strings: Array, /) -> Column: ...

class Result:
    columns: list[Column]
    missing: Column
    rows: Column | None
    note: str

class ResultView:
    def __init__(self, columns: list[Array], missing: Array | None, rows: Array | None) -> None: ...

class DeviceColumn:
    @property
    def is_vector(self) -> bool: ...
    name: str
    rows: int
    type: str
    values: int
    nulls: int
    mask: DeviceColumn | None
    def __init__(self, type: str, rows: int, values: int, nulls: int, /) -> None: ...

class DeviceResult:
    columns: list[DeviceColumn]
    missing: DeviceColumn
    rows: DeviceColumn | None
    note: str
    done: int
    size: int
    def __init__(self) -> None: ...
    @staticmethod
    def into(columns: list[DeviceColumn], missing: DeviceColumn, /) -> DeviceResult: ...
    def wait(self) -> None: ...

def wait_for(events: Sequence[int], /) -> None: ...

class CudaBuffer:
    @staticmethod
    def at(address: int, size: int, owner: object) -> CudaBuffer: ...

class CudaOptions:
    def __init__(
        self, stream: int = 0, allocate: Callable[[int], tuple[int, object]] | None = None
    ) -> None: ...

def cuda_columns(
    types: list[str], addresses: list[int], shape: tuple[int, ...], /
) -> list[DeviceColumn]: ...
def cuda_column(
    type: str,
    rows: int,
    values: CudaBuffer,
    strides: Sequence[tuple[int, int]],
    nulls: CudaBuffer | None,
) -> DeviceColumn: ...
def cuda_ordinal(address: int, /) -> int | None: ...
def cuda_finish(ordinal: int, /) -> None: ...
def cuda_wait(stream: int, column: DeviceColumn, /) -> None: ...
def read_capsule(capsule: object) -> tuple[object, int, int, int, list[int], list[int]]: ...
def exported(
    address: int, code: int, bits: int, shape: Sequence[int], ordinal: int, owner: object, /
) -> Any: ...

class Pass(Enum):
    pull = 0
    push = 1
    slope = 2

class CardPasses:
    def __init__(self, ordinal: int, /) -> None: ...

class Stencil:
    def __init__(
        self,
        is_double: bool,
        method: str,
        edges: Sequence[str],
        orders: Sequence[int],
        fills_with_nan: bool,
        /,
    ) -> None: ...
    def run(
        self,
        kind: Pass,
        card: CardPasses | None,
        stream: int,
        axes: Sequence[tuple[int, int]],
        values: int,
        points: int,
        given: int,
        out: int,
        point_count: int,
        channels: int,
    ) -> None: ...

class LookupCall:
    def __init__(
        self,
        database: Database,
        table: str,
        columns: list[str] | None,
        row_numbers: bool,
        by_row: bool,
        gradient: bool,
        inverse: tuple[str, str] | None,
        direction: str,
        exact: bool,
        strict: bool,
        wait_for: list[int],
        cuda: CudaOptions,
    ) -> None: ...
    def answer_plain(self, queries: tuple[object, ...], /) -> Any: ...
    def answer_one(self, query: tuple[object, ...], /) -> Any: ...
    def answer_columns(
        self, columns: list[DeviceColumn], reused: DeviceResult | None
    ) -> DeviceResult: ...
    def answer_on_card(
        self,
        types: list[str],
        addresses: list[int],
        shape: tuple[int, ...],
        reused: DeviceResult | None,
    ) -> DeviceResult: ...
    def answer(self, arrays: list[Array], observer: _Observer) -> Result: ...
    def answer_into(self, out: ResultView, arrays: _Arrays, observer: _Observer) -> str: ...
    def answer_resident(
        self, reused: DeviceResult, arrays: _Arrays, observer: _Observer
    ) -> DeviceResult: ...

class BagCall:
    def __init__(
        self,
        database: Database,
        table: str,
        reduction: str,
        columns: list[str],
        by_row: bool,
        weighted: bool,
        length: int,
        strict: bool,
        wait_for: list[int],
        cuda: CudaOptions,
        /,
    ) -> None: ...
    def answer(self, arrays: list[Array], observer: _Observer) -> Result: ...
    def answer_into(self, out: ResultView, arrays: _Arrays, observer: _Observer) -> str: ...
    def answer_resident(
        self, reused: DeviceResult, arrays: _Arrays, observer: _Observer
    ) -> DeviceResult: ...

def check(pack: Pack | None, device: str) -> tuple[bool, str]: ...
def devices() -> list[dict[str, Any]]: ...

class Database:
    device: dict[str, Any]
    card: int | None
    storage: str
    queue: int
    pack: Pack
    @staticmethod
    def open(
        pack: Pack,
        device: str,
        storage: str,
        queue: int,
        image_width: int,
        launch_budget: float | None,
        portable: bool,
    ) -> Database: ...
    def update(self, table: Table, /) -> bool: ...
    def update_columns(self, table: str, columns: _Arrays, /) -> bool: ...
    def describe(self) -> str: ...
    def header(self) -> str: ...
    def pinned(self, size: int, /) -> _Bytes: ...
    def build(self, source: str, name: str, folders: list[Path], options: str, /) -> int: ...
    def bind(self, kernel: int, argument: int, /) -> None: ...
    def upload(self, array: Array, /) -> DeviceColumn: ...
    def download(self, column: DeviceColumn, /) -> Column: ...

class RunOptions:
    def __init__(
        self,
        parameters: list[Array],
        count_misses: bool,
        strict: bool,
        wait_for: Sequence[int],
        cuda: CudaOptions,
        /,
    ) -> None: ...

class QueryResult:
    columns: list[Column]
    note: str
    joins: _Joins

class Statement:
    input: list[tuple[str, str]]
    result: list[tuple[str, str]]
    takes_input: bool
    aggregates: bool
    combines_rows: bool
    drops_rows: bool
    sources: list[int | None]
    @staticmethod
    def prepare(
        database: Database, sql: str, fields: Sequence[tuple[str, str, bool]], input_name: str, /
    ) -> Statement: ...
    def reads(self, field: int, /) -> bool: ...
    def computes_with(self, field: int, /) -> bool: ...
    def with_row_ids(self) -> Statement: ...
    def explain(self) -> str: ...
    def run(self, input: list[Array], options: RunOptions, observer: _Observer) -> QueryResult: ...
    def run_into(
        self, out: ResultView, input: _Arrays, options: RunOptions, observer: _Observer
    ) -> tuple[int, str, _Joins]: ...
    def run_resident(
        self, reused: DeviceResult, input: _Arrays, options: RunOptions, observer: _Observer
    ) -> tuple[DeviceResult, _Joins]: ...

def read_input(
    file: Path, database: Database, sql: str, input_name: str, /
) -> tuple[Statement, list[list[Column]], list[str]]: ...

class Stream:
    def __init__(self, statement: Statement, options: RunOptions, /) -> None: ...
    def add(self, input: list[Array], /) -> QueryResult: ...
    def add_resident(self, input: list[DeviceColumn], /) -> QueryResult: ...
    def next(self) -> QueryResult | None: ...
    def finish(self) -> QueryResult: ...
