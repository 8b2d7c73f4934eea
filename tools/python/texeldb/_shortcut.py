"""The short way for a call with no options, whose arguments need neither pairing nor converting.

It gives what the long way would. Whatever it is not sure of, errors included, it leaves to that, by
giving NotImplemented.
"""

from __future__ import annotations

import sys
from typing import Any

from . import _core
from ._lanes import Lane, lane_kind_of
from ._resident import DeviceColumn, DeviceResult
from ._result import result_of
from ._session import Session
from ._types import is_128_bit

_NO_OPTIONS = (None, False, False, False, None)


class Shortcut:
    """Keeps what one such call on a table can leave to the next."""

    def __init__(self, session: Session, name: str) -> None:
        self._name = name
        kinds = [kind for _, kind in session.pack[name]._core.parameters]
        # Addresses and UUIDs come in too many forms, so no number of arguments is plain.
        self._count = -1 if any(map(is_128_bit, kinds)) else len(kinds)
        self._stamp = (session.token, name, _NO_OPTIONS)
        self._database = session.core
        self._is_opencl = session.core.card is None
        self._plain = self._call(session.core, _core.CudaOptions())
        self._on_card: tuple[Lane, _core.Database, _core.LookupCall] | None = None

    def lookup(self, session: Session, queries: tuple[Any, ...], out: object) -> Any:
        """As `OpenTable.lookup`."""
        if len(queries) != self._count:
            return NotImplemented
        if type(queries[0]) is DeviceColumn:
            return self._lookup_uploaded(queries, out)
        if out is None and (core := self._plain.answer_plain(queries)) is not NotImplemented:
            result = result_of(core)
            result._request = self._stamp
            return result
        kind = lane_kind_of(queries[0])
        return NotImplemented if kind is None else self._lookup_on_card(session, kind, queries, out)

    def get(self, query: tuple[Any, ...]) -> Any:
        """As `OpenTable.get`."""
        return self._plain.answer_one(query) if len(query) == self._count else NotImplemented

    def _call(self, database: _core.Database, cuda: _core.CudaOptions) -> _core.LookupCall:
        return _core.LookupCall(
            database, self._name, *_NO_OPTIONS, "backward", True, False, [], cuda
        )

    def _lookup_uploaded(self, queries: tuple[Any, ...], out: object) -> Any:
        """Without PyOpenCL, nothing but the engine has work on them to wait for."""
        result = _result_for(self._database, out)
        if result is None or not self._is_opencl or "pyopencl" in sys.modules:
            return NotImplemented
        for each in queries:
            if type(each) is not DeviceColumn or each._database is not self._database:
                return NotImplemented
            if each._core.is_vector:
                return NotImplemented
        result._core = self._plain.answer_columns([each._core for each in queries], result._core)
        result.shape = (result._core.size,)
        return result

    def _lookup_on_card(
        self, session: Session, kind: type[Lane], queries: tuple[Any, ...], out: object
    ) -> Any:
        arrays = kind.plain_arrays(queries)
        if arrays is None:
            return NotImplemented
        card, shape, types, addresses = arrays
        kept = self._on_card
        if kept is None or type(kept[0]) is not kind or not kept[0].is_now(card):
            kept = None
        lane = kept[0] if kept else kind(card)
        if not session.reaches(lane):
            return NotImplemented
        database = session.on(lane).core
        if kept is None or kept[1] is not database:
            kept = self._on_card = (lane, database, self._call(database, lane.options()))
        if out is None:
            core = kept[2].answer_on_card(types, addresses, shape, None)
            return DeviceResult(database, core, lane, shape)
        if (result := _result_for(database, out)) is None:
            return NotImplemented
        result._core = kept[2].answer_on_card(types, addresses, shape, result._core)
        result._lane, result.shape = lane, shape
        return result


def _result_for(database: _core.Database, out: object) -> DeviceResult | None:
    """None unless `out` can simply be written again."""
    if out is None:
        return DeviceResult(database)
    if type(out) is not DeviceResult or out._database is not database:
        return None
    return None if out._was_lent or out._inputs else out


def run_on_card(session: Session, sql: str, input_name: str, batch: Any, params: object) -> Any:
    """A statement without parameters, on a dict of one library's flat arrays."""
    if type(batch) is not dict or not batch or type(params) is not tuple or params:
        return NotImplemented
    columns = list(batch.values())
    kind = lane_kind_of(columns[0])
    arrays = kind.plain_arrays(columns) if kind else None
    if kind is None or arrays is None or any(type(name) is not str for name in batch):
        return NotImplemented
    card, shape, types, addresses = arrays
    lane = kind(card)
    if len(shape) != 1 or not session.reaches(lane):
        return NotImplemented
    session = session.on(lane)
    plan = session.prepare(
        sql, tuple([(*field, False) for field in zip(batch, types, strict=True)]), input_name
    )
    if not plan.takes_input:
        return NotImplemented
    options = _core.RunOptions([], False, False, (), lane.options())
    given = _core.cuda_columns(types, addresses, shape)
    core, _ = plan.run_resident(_core.DeviceResult(), given, options, None)
    return DeviceResult(session.core, core, lane, (core.size,))
