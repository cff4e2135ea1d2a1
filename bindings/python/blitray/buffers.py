"""Arrays on the host or, through __cuda_array_interface__, on a GPU."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .structs import Memory


class DeviceArray(Protocol):
    """A tensor of PyTorch, or an array of CuPy or Numba."""

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]: ...


class HostArray(Protocol):
    """A NumPy array, or a tensor on the CPU."""

    def __array__(self) -> NDArray[Any]: ...


AnyArray: TypeAlias = HostArray | DeviceArray

# For the C types that the library names.
DTYPES = {b"float": "f4", b"int32_t": "i4", b"uint8_t": "u1"}


def is_on_gpu(array: object) -> bool:
    return hasattr(array, "__cuda_array_interface__")


@dataclass(frozen=True)
class Buffer:
    name: str
    memory: Memory
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    stream: int | None  # that its producer may still be writing on
    owner: object

    @staticmethod
    def of(name: str, array: AnyArray, writes: bool) -> "Buffer":
        facts = getattr(array, "__cuda_array_interface__", None)
        if facts is not None:
            memory, dtype = Memory.DEVICE, np.dtype(facts["typestr"])
        elif hasattr(array, "__array__"):
            view = np.asarray(array)  # which shares a tensor's memory
            memory, facts, dtype, array = Memory.HOST, view.__array_interface__, view.dtype, view
        else:
            raise TypeError(f"{name} must be a NumPy array or a tensor, or have a __cuda_array_interface__")
        address, is_read_only = facts["data"]
        if writes and is_read_only:
            raise ValueError(f"{name} is read-only")
        shape = tuple(facts["shape"])
        strides = facts.get("strides") or [dtype.itemsize * math.prod(shape[i + 1 :]) for i in range(len(shape))]
        return Buffer(name, memory, address, shape, tuple(strides), dtype, facts.get("stream"), array)

    @property
    def byte_count(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def require(self, shape: Sequence[int], dtypes: Sequence[DTypeLike], gaps_between_rows: bool = False) -> None:
        if self.shape != tuple(shape) or self.dtype not in [np.dtype(dtype) for dtype in dtypes]:
            raise ValueError(
                f"{self.name} must be {np.dtype(dtypes[0])} of shape {tuple(shape)}, not {self.dtype} of {self.shape}"
            )
        for axis in range(1 if gaps_between_rows else 0, len(shape)):
            if shape[axis] > 1 and self.strides[axis] != self.dtype.itemsize * math.prod(shape[axis + 1 :]):
                raise ValueError(f"{self.name} must be contiguous")
