"""How many threads the engine may use."""

import operator

from . import _core


def set_thread_limit(threads: int | None) -> None:
    """Limits the threads that any one call in this process keeps at work, but for a driver's own.

    None leaves it to `TEXELDB_THREADS`, or else to the number of cores.
    """
    if threads is not None and not 0 < operator.index(threads) < 2**31:
        raise ValueError(f"the limit must be 1 or more threads, or None, not {threads}")
    _core.set_thread_limit(0 if threads is None else operator.index(threads))


def thread_limit() -> int | None:
    """The limit in force, or None."""
    return _core.thread_limit() or None
