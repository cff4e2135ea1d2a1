"""The caller's own rays, and the arrays that their results go to."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .buffers import AnyArray, Buffer
from .layout import Records
from .structs import Hit, Memory, Ray, Surface

_WORDS = 8  # of a ray, a hit and a surface


def make_rays(origins: ArrayLike, directions: ArrayLike, t_max: ArrayLike = np.inf) -> Records:
    """Broadcasts (..., 3), (..., 3) and (...) into a structured array of Ray."""
    shape = np.broadcast_shapes(np.shape(origins)[:-1], np.shape(directions)[:-1], np.shape(t_max))
    rays = np.zeros(shape, Ray.dtype())
    rays["origin"], rays["direction"], rays["t_max"] = origins, directions, t_max
    rays["seed"] = np.arange(rays.size).reshape(shape)
    return rays


def _structs_in(buffer: Buffer, dtype: np.dtype[np.void], shape: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """The shape of an array of rays or hits. Tensors have no structs, so there each is a row of eight words."""
    if buffer.dtype.kind == "V":
        shape = buffer.shape if shape is None else shape
        buffer.require(shape, [dtype if buffer.memory == Memory.HOST else f"V{dtype.itemsize}"])
    else:
        shape = buffer.shape[:-1] if shape is None else shape
        buffer.require((*shape, _WORDS), ["f4"])
    return shape


class Rays:
    def __init__(self, rays: AnyArray) -> None:
        self.buffer = Buffer.of("rays", rays, writes=False)
        self.shape = _structs_in(self.buffer, Ray.dtype())
        self.count = self.buffer.byte_count // Ray.dtype().itemsize

    def results(self, name: str, out: AnyArray | None, dtype: DTypeLike) -> tuple[Any, Buffer]:
        """`out`, or else a new array; and its buffer."""
        if out is None and self.buffer.memory == Memory.DEVICE:
            raise ValueError(f"rays on a GPU need an array for `{name}` there")
        array = np.empty(self.shape, dtype) if out is None else out
        buffer = Buffer.of(name, array, writes=True)
        if buffer.memory != self.buffer.memory:
            raise ValueError(f"rays and {name} must both be on the host, or both on the GPU")
        return array, buffer

    def hits_and_surfaces(self, out: AnyArray | None, surfaces: AnyArray | bool) -> tuple[Any, int, int | None]:
        """What `trace` returns, and the addresses of its two parts."""
        hits, of_hits = self.results("out", out, Hit.dtype())
        _structs_in(of_hits, Hit.dtype(), self.shape)
        if surfaces is False:
            return hits, of_hits.address, None
        described, of_surfaces = self.results("surfaces", None if surfaces is True else surfaces, Surface.dtype())
        _structs_in(of_surfaces, Surface.dtype(), self.shape)
        return (hits, described), of_hits.address, of_surfaces.address
