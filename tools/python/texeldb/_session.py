"""A pack open on a device, and how one reaches other processes."""

from __future__ import annotations

import hashlib
import logging
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from . import _core
from ._column import Column
from ._core import Database as CoreDatabase
from ._errors import DataError, DeviceError, UsageError
from ._lanes import Lane, load_pips_nvrtc
from ._optional import is_a
from ._pack import Pack
from ._wording import log


@dataclass(frozen=True)
class Settings:
    """The options of `texeldb.open`."""

    device: str = ""
    storage: str = "auto"
    image_width: int = 0
    launch_budget: float | None = None
    portable: bool = False

    def for_workers(self) -> Settings:
        """A kind of device means the same anywhere, but each worker chooses its own card."""
        kind = self.device.lower().partition(":")[0]
        return replace(
            self, device=kind if kind in ("host", "cpu", "gpu", "opencl", "cuda") else ""
        )


class Session:
    """What a `Database` holds while it is open."""

    _has_warned = False

    def __init__(self, pack: Pack, settings: Settings, queue: int = 0) -> None:
        self.pack = pack
        self.settings = settings
        self.token = os.urandom(16)  # Tells its results from those of other sessions.
        self.header_token = os.urandom(16)  # The same for the kernels that are bound to it.
        self.shipments: dict[bool, Shipment] = {}  # By whether they go by path.
        self.shortcuts: dict[str, Any] = {}  # A `Shortcut` for each table that has been asked.
        self._updating = threading.RLock()
        self._on_cards: dict[int, Session] = {}  # The same tables, where arrays have led them.
        wish = (settings.device or os.environ.get("TEXELDB_DEVICE") or "auto").lower()
        self._follows_arrays = not queue and wish in ("auto", "cuda")
        if wish.startswith("cuda") or wish.isdigit():
            load_pips_nvrtc()
        self.core = _core.Database.open(pack._core, queue=queue, **asdict(settings))
        self.prepare = lru_cache(128)(partial(_core.Statement.prepare, self.core))
        self.with_row_ids = lru_cache(128)(_core.Statement.with_row_ids)
        if not queue and wish in ("host", "cpu"):  # From the environment too, for workers to keep.
            self.settings = replace(settings, device=wish)
        settled = not queue and wish == "auto" and self.core.device["kind"] in ("CPU", "host")
        warns = settled and not Session._has_warned
        Session._has_warned |= warns
        log.log(logging.WARNING if warns else logging.INFO, "texeldb: %s", self.core.describe())

    def reaches(self, lane: Lane) -> bool:
        return self._follows_arrays or lane.card == self.core.card

    def on(self, lane: Lane | None) -> Session:
        """The session for a call in that lane."""
        if lane is None or lane.card == self.core.card:
            return self
        if not self.reaches(lane):
            raise ValueError(
                f"the arrays are on cuda:{lane.card}, but the database was opened on "
                f"{self.core.describe()}; open it on their card, or name no device"
            )
        with self._updating:
            if lane.card not in self._on_cards:
                settings = replace(self.settings, device=f"cuda:{lane.card}")
                self._on_cards[lane.card] = Session(self.pack, settings)
            return self._on_cards[lane.card]

    def update(
        self, name: str, replace_table: Callable[[CoreDatabase], bool], lane: Lane | None = None
    ) -> bool:
        """Updates the session of that lane, and gives the others what it then holds."""
        with self._updating:
            first = self.on(lane)
            keeps_kernels = first._replace(replace_table)
            table = first.pack[name]._core
            # One that fails to follow is forgotten, and opened anew when it is next needed.
            others, self._on_cards = self._on_cards, {}
            if first is not self:
                keeps_kernels = self._replace(lambda core: core.update(table))
            for card, other in others.items():
                with suppress(DeviceError):
                    if other is not first:
                        other._replace(lambda core: core.update(table))
                    if other.pack._core.dictionary_checksum == self.pack._core.dictionary_checksum:
                        self._on_cards[card] = other
            return keeps_kernels

    def with_latest_strings(self, columns: list[Column]) -> list[Column]:
        """For memory that a call has just written again: an update may have brought new codes."""
        if all(column.type != "string" for column in columns):
            return columns
        strings = Pack(self.core.pack).encode([])._dictionary
        return [replace(x, _dictionary=strings) if x.type == "string" else x for x in columns]

    def _replace(self, replace_table: Callable[[CoreDatabase], bool]) -> bool:
        keeps_kernels = replace_table(self.core)
        self.pack, self.shipments = Pack(self.core.pack), {}
        self.prepare.cache_clear()  # A statement holds the tables that it last ran on.
        self.with_row_ids.cache_clear()
        if not keeps_kernels:
            self.header_token = os.urandom(16)
        return keeps_kernels


@dataclass(frozen=True)
class Shipment:
    """What a database pickles as: its settings, and its pack's path and checksum or bytes."""

    settings: Settings
    checksum: str
    path: Path | None = None
    data: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, session: Session, by_path: bool) -> Shipment:
        pack, settings = session.pack, session.settings.for_workers()
        if by_path and pack.path is not None:
            return cls(settings, _checksum_of(pack), path=pack.path)
        data = pack.to_bytes()
        return cls(settings, hashlib.sha256(data).hexdigest(), data=data)

    def unpack(self) -> Pack:
        if self.path is None:
            return Pack.from_bytes(self.data)
        pack = Pack.load(self.path)
        if _checksum_of(pack) != self.checksum:
            raise DataError(
                f"{self.path} is not the pack that was pickled: its checksum is "
                f"{_checksum_of(pack)}, not {self.checksum}; give every worker the same file, or "
                'open it with pickle_as="bytes"'
            )
        return pack


def _checksum_of(pack: Pack) -> str:
    return f"{pack._core.checksum:016x}"


class _Arrivals:
    """The sessions of unpickled databases, kept open from one task to the next."""

    # A worker that lives for months should not hold every pack that it was ever sent.
    MOST = 8

    def __init__(self) -> None:
        self._sessions: OrderedDict[tuple[str, Settings], Session] = OrderedDict()
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = threading.Lock()

    def session_for(self, shipment: Shipment) -> Session:
        key = (shipment.checksum, shipment.settings)
        with self._lock:
            if key not in self._sessions:
                self._sessions[key] = Session(shipment.unpack(), shipment.settings)
            self._sessions.move_to_end(key)
            if len(self._sessions) > self.MOST:
                self._sessions.popitem(last=False)
            return self._sessions[key]


arrivals = _Arrivals()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=arrivals.renew_lock)


class Connection:
    """The part of a `Database` that its tables, statements and kernels need."""

    def __init__(self, source: Session | Shipment, by_path: bool = False) -> None:
        self._opened = source if isinstance(source, Session) else None
        self._shipment = source if isinstance(source, Shipment) else None
        self._by_path = by_path
        self._closed = False
        self._parting = threading.RLock()  # From the session that it shares with others.

    def __reduce__(self) -> tuple[Any, ...]:
        if self._shipment is not None:
            return type(self), (self._shipment,)
        shipments = self._session.shipments
        if self._by_path not in shipments:
            shipments[self._by_path] = Shipment.of(self._session, self._by_path)
        return type(self), (shipments[self._by_path],)

    def __copy__(self) -> Self:
        """Shares the open database, where pickling would open it anew."""
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __deepcopy__(self, _: object) -> Self:
        return self.__copy__()

    def close(self) -> None:
        """Lets go of the device's memory, as dropping the database would, once calls have ended."""
        self._closed, self._opened, self._shipment = True, None, None

    @property
    def pack(self) -> Pack:
        return self._session.pack

    def bind(self, kernel: Any, argument: int) -> None:
        """Sets a `pyopencl.Kernel`'s TEXELDB parameter. Keep the database open while it runs."""
        if not is_a(kernel, "pyopencl", "Kernel"):
            raise TypeError(f"expected a pyopencl.Kernel, not {type(kernel).__name__}")
        self._core.bind(kernel.int_ptr, argument)

    @property
    def _session(self) -> Session:
        session, shipment = self._opened, self._shipment
        if session is None:
            if shipment is None:
                raise UsageError("the database is closed")
            shared = arrivals.session_for(shipment)
            with self._parting:
                session = self._opened = self._opened or shared
        return session

    def _own_session(self) -> Session:
        """One to update. Unpickled databases share theirs with others that should not change."""
        with self._parting:
            if self._shipment is not None:
                self._opened, self._shipment = Session(self.pack, self._shipment.settings), None
        return self._session

    @property
    def _core(self) -> CoreDatabase:
        return self._session.core


# The `Database` of a table or a statement, whose modules cannot import it. Only from Python 3.13 on
# can a type variable have a default at run time.
if TYPE_CHECKING:
    import typing_extensions

    Owner = typing_extensions.TypeVar("Owner", bound=Connection, default=Any)
else:
    Owner = TypeVar("Owner")
