"""Where a call on CUDA arrays runs: a card, a stream, and the pool that its results come from."""

from __future__ import annotations

import ctypes
import importlib.util
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._optional import is_a
from ._types import is_number, number_name

LEGACY_STREAM, _PER_THREAD_STREAM = 1, 2

# Of contiguous arrays of numbers: their card, their one shape, their types and their addresses.
PlainArrays: TypeAlias = tuple[int, tuple[int, ...], list[str], list[int]]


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

    @staticmethod
    def plain_arrays(arrays: Sequence[Any]) -> PlainArrays | None:
        """None unless they are all of the library's own class, and can be read as they are."""
        return None

    def is_now(self, card: int) -> bool:
        """Whether it is the lane that its library would take now on that card."""
        return False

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


@cache
def torch_type_name(dtype: Any) -> str:
    """Empty for one that the engine lacks."""
    name = str(dtype).removeprefix("torch.")
    return name if name in np.sctypeDict and is_number(np.dtype(name)) else ""


class _TorchLane(Lane):
    def __init__(self, card: int) -> None:
        self._torch = sys.modules["torch"]
        # PyTorch's public way to its current stream takes as long as a small lookup does.
        self._raw = self._torch._C._cuda_getCurrentRawStream(card)
        super().__init__(card, self._raw)

    @staticmethod
    def plain_arrays(arrays: Sequence[Any]) -> PlainArrays | None:
        torch = sys.modules["torch"]
        card, shape = arrays[0].get_device(), arrays[0].shape
        types, addresses = [], []
        for each in arrays:
            if (
                type(each) is not torch.Tensor
                or not each.is_cuda
                or each.layout is not torch.strided
            ):
                return None
            if each.get_device() != card or each.shape != shape or each.is_neg():
                return None
            types.append(torch_type_name(each.dtype) if each.is_contiguous() else "")
            addresses.append(each.data_ptr())
        return (card, tuple(shape), types, addresses) if shape and all(types) else None

    def is_now(self, card: int) -> bool:
        return card == self.card and self._torch._C._cuda_getCurrentRawStream(card) == self._raw

    def options(self) -> _core.CudaOptions:
        return _core.CudaOptions(self.stream, self._allocate)

    def orders(self, array: object) -> bool:
        return isinstance(array, self._torch.Tensor)

    def finish(self) -> None:
        self._own_stream().synchronize()

    def _own_stream(self) -> Any:
        cuda = self._torch.cuda
        return (
            cuda.ExternalStream(self._raw, self.card)
            if self._raw
            else cuda.default_stream(self.card)
        )

    def _allocate(self, size: int) -> tuple[int, object]:
        if not self.is_now(self.card):  # The engine may call from a thread of its own.
            with self._torch.cuda.stream(self._own_stream()):
                return self._allocate_now(size)
        return self._allocate_now(size)

    def _allocate_now(self, size: int) -> tuple[int, object]:
        memory = self._torch.empty(size or 1, dtype=self._torch.uint8, device=self.card)
        return memory.data_ptr(), memory


class _CupyLane(Lane):
    def __init__(self, card: int) -> None:
        self._cupy = sys.modules["cupy"]
        self._current = self._cupy.cuda.get_current_stream(card)
        super().__init__(card, self._current.ptr)

    @staticmethod
    def plain_arrays(arrays: Sequence[Any]) -> PlainArrays | None:
        first = arrays[0]
        card, shape = first.data.device_id, first.shape
        for each in arrays:
            if type(each) is not sys.modules["cupy"].ndarray or not each.flags.c_contiguous:
                return None
            if each.data.device_id != card or each.shape != shape or not is_number(each.dtype):
                return None
        types = [number_name(each.dtype) for each in arrays]
        return (
            (card, shape, types, [each.data.ptr for each in arrays])
            if shape and card >= 0
            else None
        )

    def is_now(self, card: int) -> bool:
        return card == self.card and self._cupy.cuda.get_current_stream(card) is self._current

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


def lane_kind_of(array: object) -> type[Lane] | None:
    """For an array of a library that has a current stream."""
    if is_a(array, "torch", "Tensor"):
        return _TorchLane
    return _CupyLane if is_a(array, "cupy", "ndarray") else None


def lane_of(array: Any, card: int) -> Lane:
    if (kind := lane_kind_of(array)) is not None:
        return kind(card)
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
