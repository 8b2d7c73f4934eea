"""Other libraries' arrays on a CUDA card, through DLPack or the CUDA array interface."""

from __future__ import annotations

import ctypes
import math
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _core
from ._lanes import Lane, settled, torch_type_name
from ._optional import is_a
from ._types import is_128_bit

# DLPack's numbers for kinds of memory and of element, and for streams.
CUDA, _MANAGED = 2, 13
_CODES = {"i": 0, "u": 1, "f": 2, "b": 6}
_KINDS = {code: kind for kind, code in _CODES.items()}
UNORDERED = -1


@dataclass(frozen=True)
class CudaArray:
    """A view of one, which its lane's stream may read."""

    lane: Lane
    owner: object
    address: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[tuple[int, int], ...]
    """The count and the step in elements of each dimension that it had before any `reshape`."""
    is_ordered: bool = True
    """If not, its library could reuse the memory while the lane still reads it."""

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("it is a single value on the device, not an array")
        return self.shape[0]

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def reshape(self, *shape: int) -> CudaArray:
        shape = (self.size,) if shape == (-1,) else shape
        return self if shape == self.shape else replace(self, shape=shape)

    def unstacked(self) -> list[CudaArray]:
        """One for each position along its last dimension."""
        count, step = self.strides[-1]
        first = replace(self, shape=self.shape[:-1], strides=self.strides[:-1])
        step_bytes = step * self.dtype.itemsize
        return [replace(first, address=self.address + i * step_bytes) for i in range(count)]

    def buffer(self) -> _core.CudaBuffer:
        """From the lowest of its elements to the highest."""
        reaches = [(count - 1) * step * self.dtype.itemsize for count, step in self.strides]
        size = sum(map(abs, reaches)) + self.dtype.itemsize if self.size else 0
        below = sum(reach for reach in reaches if reach < 0) if self.size else 0
        return _core.CudaBuffer.at(self.address + below, size, self.owner)

    def column(self, type_name: str, nulls: CudaArray | None = None) -> _core.DeviceColumn:
        if nulls is not None and nulls.size > 1 and nulls.strides != ((nulls.size, 1),):
            raise ValueError("the nulls must be contiguous")
        mask = None if nulls is None else nulls.buffer()
        strides = self.strides
        if is_128_bit(type_name):
            if any(step % 16 for _, step in strides[:-1]) or strides[-1] != (16, 1):
                raise ValueError(f"the 16 bytes of each {type_name} must be contiguous and aligned")
            strides = tuple((count, step // 16) for count, step in strides[:-1])
        return _core.cuda_column(type_name, len(self), self.buffer(), strides, mask)


def is_foreign(value: object) -> bool:
    """Whether it is another library's array, on a card or not."""
    kind = type(value)
    if kind in (np.ndarray, list, int, float, str) or is_a(value, "pyarrow", "Array", "Tensor"):
        return False
    if hasattr(kind, "__dlpack__"):
        return not isinstance(value, np.ndarray)
    return hasattr(value, "__cuda_array_interface__")


def card_of(array: Any) -> int | None:
    """None for one on the host."""
    if is_a(array, "torch", "Tensor"):
        return int(array.get_device()) if array.is_cuda else None
    if hasattr(array, "__dlpack__"):
        memory, card = array.__dlpack_device__()
        return int(card) if memory in (CUDA, _MANAGED) else None
    address = array.__cuda_array_interface__["data"][0]
    card = _core.cuda_ordinal(address) if address else 0
    if card is None:
        raise ValueError("its CUDA array interface gives an address that is on no card")
    return int(card)


def on_host(array: Any) -> Any:
    """Leaves an array that NumPy can read as it is, with any labels that it has."""
    array = _plain(array)
    return np.asarray(array) if hasattr(array, "__array__") else np.from_dlpack(array)


def on_card(array: Any, lane: Lane) -> CudaArray:
    """Has the lane's stream wait for whatever still writes the array."""
    array = _plain(array)
    if is_a(array, "torch", "Tensor") and lane.orders(array):
        return _of_tensor(array, lane)
    if not hasattr(array, "__dlpack__"):
        if settled(array.__cuda_array_interface__.get("stream") or lane.stream) != lane.stream:
            raise ValueError("it is written on another stream than the first array is")
        return of_interface(array, lane)
    ordered = lane.orders(array)
    capsule = array.__dlpack__(stream=UNORDERED if ordered else lane.stream)
    owner, address, code, bits, shape, steps = _core.read_capsule(capsule)
    if code not in _KINDS:
        raise TypeError(f"it holds {getattr(array, 'dtype', code)}, not numbers or booleans")
    dtype = np.dtype(f"{_KINDS[code]}{bits // 8}")
    # CuPy divides a backward stride as if it had no sign, which shows once it is in bytes again.
    steps = [ctypes.c_int64(step * dtype.itemsize).value // dtype.itemsize for step in steps]
    strides = tuple(zip(shape, steps, strict=True))
    return CudaArray(lane, owner, address, dtype, tuple(shape), strides, ordered)


def _plain(array: Any) -> Any:
    """Without gradients, and with bfloat16 widened, which loses nothing."""
    if is_a(array, "torch", "Tensor"):
        tensor = (array.detach() if array.requires_grad else array).resolve_neg()
        return tensor.float() if tensor.dtype == sys.modules["torch"].bfloat16 else tensor
    return array.astype("float32") if str(getattr(array, "dtype", "")) == "bfloat16" else array


def _of_tensor(tensor: Any, lane: Lane) -> CudaArray:
    """PyTorch would refuse DLPack for a tensor that is not on the current card."""
    if not (name := torch_type_name(tensor.dtype)):
        kind = str(tensor.dtype).removeprefix("torch.")
        raise TypeError(f"it holds {kind}, not numbers or booleans")
    strides = tuple(zip(tensor.shape, tensor.stride(), strict=True))
    return CudaArray(lane, tensor, tensor.data_ptr(), np.dtype(name), tuple(tensor.shape), strides)


def of_interface(array: Any, lane: Lane) -> CudaArray:
    interface = array.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise TypeError("it has a mask; give that as the nulls of Database.wrap")
    dtype, shape = np.dtype(interface["typestr"]), tuple(interface["shape"])
    dense = [math.prod(shape[i + 1 :]) * dtype.itemsize for i in range(len(shape))]
    steps = interface.get("strides") or dense
    if any(step % dtype.itemsize for step in steps):
        raise ValueError(f"its strides {steps} are not whole elements")
    strides = tuple((n, step // dtype.itemsize) for n, step in zip(shape, steps, strict=True))
    return CudaArray(lane, array, interface["data"][0], dtype, shape, strides, is_ordered=False)


def exported(
    column: _core.DeviceColumn, dtype: np.dtype[Any], shape: tuple[int, ...], card: int, owner: Any
) -> Any:
    """Something with `__dlpack__`, which leaves the ordering to its caller."""
    return _core.exported(column.values, _CODES[dtype.kind], 8 * dtype.itemsize, shape, card, owner)
