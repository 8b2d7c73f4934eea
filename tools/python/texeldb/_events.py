"""The order of work on the device, as PyOpenCL keeps it: a list of events for each array."""

import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from . import _core
from ._optional import is_a

Events: TypeAlias = list[Any]


class _Work(NamedTuple):
    read: Sequence[Events]
    """The lists of the arrays that it only reads, and so does not spoil if it fails."""
    pooled: list[Any]
    """OpenCL keeps a buffer alive while work uses it, but a pool would hand it out again."""


_lock = threading.Lock()
_under_way: OrderedDict[Any, _Work] = OrderedDict()


def record(
    event: Any,
    written: Sequence[Events],
    read: Sequence[Events] = (),
    arrays: Iterable[Any] = (),
    waited: Sequence[Any] = (),
) -> None:
    """Has later work wait for the event, and keeps `arrays` out of their pools until then.

    It takes the place of the events that it `waited` for, though a read never stands for a write.
    Unlike PyOpenCL's `add_event`, it never blocks.
    """
    buffers = (array.base_data for array in arrays)
    pooled = [each for each in buffers if is_a(each, "pyopencl.tools", "PooledBuffer")]
    read = [events for events in read if not any(events is each for each in written)]
    covered = {event.int_ptr, *addresses_of(waited)}
    with _lock:
        for events in written:
            events[:] = [*(x for x in _unfinished(events) if x.int_ptr not in covered), event]
        for events in read:
            reads = {x.int_ptr for x in events if _only_reads(x, events)} & covered
            events[:] = [*(x for x in _unfinished(events) if x.int_ptr not in reads), event]
        _release_some()
        if read or pooled:
            _under_way[event] = _Work(read, pooled)


def waits_in(lists: Sequence[Events]) -> list[Any]:
    """What new work on these arrays must wait for."""
    with _lock:
        for event in [event for events in lists for event in events]:
            if event.command_execution_status < 0:
                _release(event)
        return [event for events in lists for event in events]


def _unfinished(events: Events) -> Events:
    """One that failed counts too, so that whatever waits for it learns of that."""
    return [event for event in events if event.command_execution_status != 0]


def _only_reads(event: Any, events: Events) -> bool:
    return event in _under_way and any(events is each for each in _under_way[event].read)


def _release(event: Any) -> None:
    """Forgets work that has ended, well or not."""
    if (work := _under_way.pop(event, None)) is not None:
        for events in work.read:
            events[:] = [each for each in events if each != event]


def _release_some() -> None:
    """Stops at the first work that is pending, which goes last so that it holds up no other."""
    while _under_way:
        event = next(iter(_under_way))
        if event.command_execution_status > 0:
            _under_way.move_to_end(event)
            return
        _release(event)


def addresses_of(events: Sequence[Any]) -> list[int]:
    """Of PyOpenCL's events, or of the engine's calls. They are valid while `events` lives."""
    return [each.done if isinstance(each, _core.DeviceResult) else each.int_ptr for each in events]


def wait_for(events: Sequence[Any]) -> None:
    try:
        _core.wait_for(addresses_of(events))
    finally:
        with _lock:
            for event in [each for each in _under_way if each.command_execution_status <= 0]:
                _release(event)
