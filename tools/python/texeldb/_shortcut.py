"""The short way for a call with no options, whose arguments need neither pairing nor converting.

It gives what the long way would. Whatever it is not sure of, errors included, it leaves to that.
"""

from __future__ import annotations

from types import NoneType
from typing import Any

from . import _core
from ._lanes import Lane, lane_kind_of
from ._resident import DeviceResult
from ._result import Result, result_of
from ._session import Session

_NO_OPTIONS = (None, False, False, False, None)


def all_none(*options: object) -> bool:
    return {*map(type, options)} == {NoneType}


class Shortcut:
    """Keeps what one such call on a table can leave to the next."""

    def __init__(self, session: Session, name: str) -> None:
        self._name = name
        self._count = len(session.pack[name]._core.parameters)
        self._stamp = (session.token, name, _NO_OPTIONS)
        self._on_host = self._call(session.core, _core.CudaOptions())
        self._on_card: tuple[Lane, _core.Database, _core.LookupCall] | None = None

    def lookup(self, session: Session, queries: tuple[Any, ...]) -> Result | DeviceResult | None:
        if len(queries) != self._count:
            return None
        if (core := self._on_host.answer_plain(queries)) is not None:
            result = result_of(core)
            result._request = self._stamp
            return result
        kind = lane_kind_of(queries[0])
        return None if kind is None else self._lookup_on_card(session, kind, queries)

    def get(self, query: tuple[Any, ...]) -> dict[str, Any] | Any | None:
        """As `OpenTable.get`, or NotImplemented."""
        return self._on_host.answer_one(query) if len(query) == self._count else NotImplemented

    def _call(self, database: _core.Database, cuda: _core.CudaOptions) -> _core.LookupCall:
        return _core.LookupCall(database, self._name, *_NO_OPTIONS, False, [], cuda)

    def _lookup_on_card(
        self, session: Session, kind: type[Lane], queries: tuple[Any, ...]
    ) -> DeviceResult | None:
        arrays = kind.plain_arrays(queries)
        if arrays is None:
            return None
        card, shape, types, addresses = arrays
        kept = self._on_card
        lane = kept[0] if kept and type(kept[0]) is kind and kept[0].is_now(card) else kind(card)
        if not session.reaches(lane):
            return None
        database = session.on(lane).core
        if kept is None or kept[0] is not lane or kept[1] is not database:
            kept = self._on_card = (lane, database, self._call(database, lane.options()))
        return DeviceResult(database, kept[2].answer_on_card(types, addresses, shape), lane, shape)


def run_on_card(session: Session, sql: str, batch: Any, params: object) -> DeviceResult | None:
    """A statement without parameters, on a dict of one library's flat arrays."""
    if type(batch) is not dict or not batch or type(params) is not tuple or params:
        return None
    columns = list(batch.values())
    kind = lane_kind_of(columns[0])
    arrays = kind.plain_arrays(columns) if kind else None
    if kind is None or arrays is None or any(type(name) is not str for name in batch):
        return None
    card, shape, types, addresses = arrays
    lane = kind(card)
    if len(shape) != 1 or not session.reaches(lane):
        return None
    session = session.on(lane)
    plan = session.prepare(
        sql, tuple([(*field, False) for field in zip(batch, types, strict=True)])
    )
    if not plan.takes_input:
        return None
    options = _core.RunOptions([], False, False, (), lane.options())
    given = _core.cuda_columns(types, addresses, shape)
    core, _ = plan.run_resident(_core.DeviceResult(), given, options, None)
    return DeviceResult(session.core, core, lane, (core.size,))
