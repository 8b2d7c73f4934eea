"""Where a call on CUDA arrays runs: a card, a stream, and the pool that its results come from."""

from __future__ import annotations

import ctypes
import importlib.util
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from . import _core
from ._optional import is_a

LEGACY_STREAM, _PER_THREAD_STREAM = 1, 2


def settled(stream: int) -> int:
    """One number for all the default streams. The legacy one is ordered with each thread's own,
    and means the same on the engine's threads."""
    return LEGACY_STREAM if stream <= _PER_THREAD_STREAM else stream


class Lane:
    """For arrays whose library has no current stream: by default the legacy one, and the engine's
    own memory."""

    def __init__(self, card: int, stream: int = 0) -> None:
        self.card = card
        self.stream = settled(stream)

    def options(self) -> _core.CudaOptions:
        return _core.CudaOptions(self.stream)

    def orders(self, array: object) -> bool:
        """Whether the array's library writes and reuses its memory in the order of this stream."""
        return False

    def renewed(self) -> Lane:
        """The lane that the same library would take now."""
        return type(self)(self.card)

    def finish(self) -> None:
        """Waits until work on the legacy stream would see what this one has written."""
        if self.stream != LEGACY_STREAM:
            raise ValueError("a stream of batches takes arrays that are on the default stream")


class _TorchLane(Lane):
    def __init__(self, card: int) -> None:
        self._torch = sys.modules["torch"]
        self._current = self._torch.cuda.current_stream(card)
        super().__init__(card, self._current.cuda_stream)

    def options(self) -> _core.CudaOptions:
        return _core.CudaOptions(self.stream, self._allocate)

    def orders(self, array: object) -> bool:
        return isinstance(array, self._torch.Tensor)

    def finish(self) -> None:
        self._current.synchronize()

    def _allocate(self, size: int) -> tuple[int, object]:
        with self._current:  # The engine may call from a thread of its own.
            memory = self._torch.empty(max(size, 1), dtype=self._torch.uint8, device=self.card)
        return memory.data_ptr(), memory


class _CupyLane(Lane):
    def __init__(self, card: int) -> None:
        self._cupy = sys.modules["cupy"]
        self._current = self._cupy.cuda.get_current_stream(card)
        super().__init__(card, self._current.ptr)

    def options(self) -> _core.CudaOptions:
        return _core.CudaOptions(self.stream, self._allocate)

    def orders(self, array: object) -> bool:
        return isinstance(array, self._cupy.ndarray)

    def finish(self) -> None:
        self._current.synchronize()

    def _allocate(self, size: int) -> tuple[int, object]:
        with self._cupy.cuda.Device(self.card), self._current:
            memory = self._cupy.cuda.alloc(max(size, 1))
        return memory.ptr, memory


def lane_of(array: Any, card: int) -> Lane:
    if is_a(array, "torch", "Tensor"):
        return _TorchLane(card)
    if is_a(array, "cupy", "ndarray"):
        return _CupyLane(card)
    if hasattr(array, "__dlpack__"):
        return Lane(card)
    return Lane(card, array.__cuda_array_interface__.get("stream") or 0)


@cache
def load_pips_nvrtc() -> None:
    """The engine takes an NVRTC that the process has loaded, but cannot know where pip's is."""
    package = importlib.util.find_spec("nvidia")
    for folder in (package and package.submodule_search_locations) or ():
        for pattern in ("*/lib/libnvrtc-builtins.so.*", "*/lib/libnvrtc.so.*"):
            for file in Path(folder).glob(pattern):
                with suppress(OSError):  # The engine says so if it finds no other.
                    ctypes.CDLL(str(file))
