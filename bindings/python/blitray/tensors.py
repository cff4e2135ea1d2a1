"""The arrays that a batch renders into, and the memory behind them."""

import ctypes
import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .native import call, library

_DLPACK_CUDA = 2
_LEGACY_STREAM = 1  # as both protocols spell CUDA's default stream

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _TensorHead(ctypes.Structure):
    """How a DLManagedTensor starts."""

    _fields_ = (("data", ctypes.c_void_p), ("device_type", ctypes.c_int32), ("device_id", ctypes.c_int32))


class Allocation:
    """A blitray_buffer."""

    def __init__(self, batch: object, byte_count: int) -> None:
        self._as_parameter_, address = ctypes.c_void_p(), ctypes.c_void_p()
        call("create_buffer", batch, byte_count, ctypes.byref(self._as_parameter_), ctypes.byref(address))
        weakref.finalize(self, library.blitray_destroy_buffer, self._as_parameter_)
        self.address, self.byte_count = address.value or 0, byte_count


class Lease:
    """An allocation that some arrays use. Once they have all gone, it joins `spare` for a later render."""

    def __init__(self, batch: object, byte_count: int, spare: list[Allocation]) -> None:
        spare[:] = [each for each in spare if each.byte_count == byte_count][-2:]
        self.allocation = spare.pop() if spare else Allocation(batch, byte_count)
        weakref.finalize(self, spare.append, self.allocation)


class _View:
    """A part of a lease, as NumPy would see it if it were on the host."""

    def __init__(self, lease: Lease, offset: int, shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.lease, self.offset = lease, offset
        address = lease.allocation.address + offset
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": shape,
            "typestr": np.dtype(dtype).str,
        }


class Tensor:
    """An array on a GPU. `torch.from_dlpack`, `cupy.asarray` and the like take it without a copy."""

    def __init__(self, view: _View, gpu: int, stream: int) -> None:
        self._view, self._gpu, self._stream = view, gpu, stream
        facts: dict[str, Any] = view.__array_interface__
        self.shape: tuple[int, ...] = facts["shape"]
        self.dtype = np.dtype(facts["typestr"])
        self.device = f"cuda:{gpu}"

    def __repr__(self) -> str:
        return f"Tensor(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __len__(self) -> int:
        return self.shape[0]

    def numpy(self) -> NDArray[Any]:
        """Waits for it, and copies it to the host."""
        array = np.empty(self.shape, self.dtype)
        call("read_buffer", self._view.lease.allocation, self._view.offset, array.ctypes.data, array.nbytes)
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a Tensor is on the GPU, so NumPy needs a copy of it")
        return self.numpy().astype(self.dtype if dtype is None else dtype, copy=False)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        return {**self._view.__array_interface__, "strides": None, "stream": self._stream or _LEGACY_STREAM}

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_CUDA, self._gpu

    def __dlpack__(
        self, stream: int | None = None, max_version: object = None, dl_device: object = None, copy: bool | None = None
    ) -> object:
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a Tensor is only shared where it lies; numpy() copies it to the host")
        if stream != -1:
            call("await_buffer", self._view.lease.allocation, stream)
        # NumPy makes the capsule and minds its lifetime, and never reads the memory.
        capsule = np.asarray(self._view).__dlpack__()
        head = _TensorHead.from_address(_capsule_pointer(capsule, b"dltensor"))
        head.device_type, head.device_id = self.__dlpack_device__()
        return capsule


def allocate(
    batch: object, kinds: list[tuple[tuple[int, ...], str]], spare: list[Allocation], gpu: int, stream: int
) -> list[Any]:
    """An array for each shape and dtype, in one allocation: NumPy's on the CPU, and else Tensors."""
    offsets = [0]
    for shape, dtype in kinds:
        offsets.append(offsets[-1] + math.prod(shape) * np.dtype(dtype).itemsize // 256 * 256 + 256)
    lease = Lease(batch, offsets.pop(), spare)
    views = [_View(lease, offset, *kind) for offset, kind in zip(offsets, kinds, strict=True)]
    return [np.asarray(view) if gpu < 0 else Tensor(view, gpu, stream) for view in views]
