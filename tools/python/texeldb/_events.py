"""The order of work on the device, as PyOpenCL keeps it: a list of events for each array."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from . import _core
from ._optional import is_a

Events: TypeAlias = list[Any]

_lock = threading.Lock()
# OpenCL keeps a buffer alive while work uses it, but a pool would hand it out again.
_pooled_in_use: list[tuple[Any, Any]] = []


def record(event: Any, lists: Iterable[Events], arrays: Iterable[Any]) -> None:
    """Has later work wait for the event, and keeps `arrays` out of their pools until then.

    Unlike PyOpenCL's `add_event`, it never blocks.
    """
    buffers = [array.base_data for array in arrays]
    with _lock:
        for events in lists:
            events[:] = [*(each for each in events if each != event and _is_pending(each)), event]
        _pooled_in_use[:] = [use for use in _pooled_in_use if _is_pending(use[0])]
        _pooled_in_use.extend(
            (event, buffer) for buffer in buffers if is_a(buffer, "pyopencl.tools", "PooledBuffer")
        )


def _is_pending(event: Any) -> bool:
    """One that failed counts too, so that whatever waits for it learns of that."""
    return bool(event.command_execution_status != 0)


def addresses_of(events: Sequence[Any]) -> list[int]:
    """Of PyOpenCL's events, or of the engine's calls. They are valid while `events` lives."""
    return [each.done if isinstance(each, _core.DeviceResult) else each.int_ptr for each in events]


def wait_for(events: Sequence[Any]) -> None:
    _core.wait_for(addresses_of(events))
    with _lock:
        _pooled_in_use[:] = [use for use in _pooled_in_use if _is_pending(use[0])]


def flush(events: Sequence[Any]) -> None:
    """A driver need not start on a queue until it is flushed, and another would wait forever."""
    for queue in {event.command_queue for event in events} - {None}:
        queue.flush()
