"""A pack open on a device, and how one reaches other processes."""

from __future__ import annotations

import hashlib
import logging
import os
import threading
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path

from . import _core
from ._errors import DataError
from ._pack import Pack

_log = logging.getLogger("texeldb")


class Session:
    """What a `Database` holds while it is open."""

    def __init__(
        self,
        pack: Pack,
        device: str = "",
        storage: str = "auto",
        queue: int = 0,
        image_width: int = 0,
        launch_budget: float | None = None,
    ) -> None:
        self.pack = pack
        self.token = os.urandom(16)  # Tells its results from those of other sessions.
        self.core = _core.Database.open(
            pack._core, device, storage, queue, image_width, launch_budget
        )
        self.prepare = lru_cache(128)(partial(_core.Statement.prepare, self.core))
        wish = (device or os.environ.get("TEXELDB_DEVICE") or "auto").lower()
        settled = not queue and wish == "auto" and self.core.device["kind"] in ("CPU", "host")
        _log.log(logging.WARNING if settled else logging.INFO, "texeldb: %s", self.core.describe())


@dataclass(frozen=True)
class Shipment:
    """What a database pickles as: its pack's path and checksum, or else its bytes."""

    checksum: str
    path: Path | None = None
    data: bytes = field(default=b"", repr=False)

    @classmethod
    def of(cls, pack: Pack, by_path: bool) -> Shipment:
        if by_path:
            return cls(_checksum_of(pack), path=pack.path)
        data = pack.to_bytes()
        return cls(hashlib.sha256(data).hexdigest(), data=data)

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
        self._sessions: OrderedDict[str, Session] = OrderedDict()
        self.renew_lock()

    def renew_lock(self) -> None:
        self._lock = threading.Lock()

    def session_for(self, shipment: Shipment) -> Session:
        key = shipment.checksum
        with self._lock:
            if key not in self._sessions:
                self._sessions[key] = Session(shipment.unpack())
            self._sessions.move_to_end(key)
            if len(self._sessions) > self.MOST:
                self._sessions.popitem(last=False)
            return self._sessions[key]


arrivals = _Arrivals()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=arrivals.renew_lock)
