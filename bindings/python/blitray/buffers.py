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


AnyArray: TypeAlias = NDArray[Any] | DeviceArray


@dataclass(frozen=True)
class Buffer:
    name: str
    memory: Memory
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]

    @staticmethod
    def of(name: str, array: AnyArray, writes: bool) -> "Buffer":
        if isinstance(array, np.ndarray):
            memory, facts, dtype = Memory.HOST, array.__array_interface__, array.dtype
        elif hasattr(array, "__cuda_array_interface__"):
            memory, facts = Memory.DEVICE, array.__cuda_array_interface__
            dtype = np.dtype(facts["typestr"])
        else:
            raise TypeError(f"{name} must be a NumPy array, or have a __cuda_array_interface__")
        address, is_read_only = facts["data"]
        if writes and is_read_only:
            raise ValueError(f"{name} is read-only")
        shape = tuple(facts["shape"])
        strides = facts.get("strides") or [dtype.itemsize * math.prod(shape[i + 1 :]) for i in range(len(shape))]
        return Buffer(name, memory, address, shape, tuple(strides), dtype)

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
