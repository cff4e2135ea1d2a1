"""Rendering a scene, and tracing rays through it."""

import ctypes
import os
import threading
import weakref
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .buffers import AnyArray, Buffer
from .layout import Records
from .native import BlitrayError, File, Progress, call, library
from .scene import Scene
from .structs import Hit, Layer, Memory, Ray, SaveFlags, Stats, Status

A = TypeVar("A", bound=AnyArray)

_DTYPES = {b"float": "f4", b"int32_t": "i4", b"uint8_t": "u1"}
_WORDS = 8  # of a ray, and of a hit


def make_rays(origins: ArrayLike, directions: ArrayLike, t_max: ArrayLike = np.inf) -> Records:
    """Broadcasts (..., 3), (..., 3) and (...) into a structured array of Ray."""
    shape = np.broadcast_shapes(np.shape(origins)[:-1], np.shape(directions)[:-1], np.shape(t_max))
    rays = np.zeros(shape, Ray.dtype())
    rays["origin"], rays["direction"], rays["t_max"] = origins, directions, t_max
    rays["seed"] = np.arange(rays.size).reshape(shape)
    return rays


def _describe(layer: Layer | str) -> tuple[int, tuple[int, ...], str]:
    """A layer's number, and the shape and type of one of its pixels."""
    number, c_type, count = ctypes.c_int32(), ctypes.c_char_p(), ctypes.c_int32()
    if isinstance(layer, str):
        call("find_layer", layer.encode(), ctypes.byref(number))
    else:
        number.value = Layer(layer)
    call("describe_layer", number.value, None, ctypes.byref(c_type), ctypes.byref(count))
    return number.value, (count.value,) if count.value > 1 else (), _DTYPES[c_type.value or b""]


def _structs_in(buffer: Buffer, dtype: np.dtype[np.void], shape: tuple[int, ...] | None = None) -> tuple[int, ...]:
    """The shape of an array of rays or hits. Tensors have no structs, so there each is a row of eight words."""
    if buffer.dtype.kind == "V":
        shape = buffer.shape if shape is None else shape
        buffer.require(shape, [dtype if buffer.memory == Memory.HOST else f"V{dtype.itemsize}"])
    else:
        shape = buffer.shape[:-1] if shape is None else shape
        buffer.require((*shape, _WORDS), ["f4"])
    return shape


class Renderer:
    """Follows a scene on "auto", "cpu", "cuda" or "cuda:N". Only what has changed is uploaded."""

    def __init__(self, scene: Scene, device: str = "auto") -> None:
        self._as_parameter_ = ctypes.c_void_p()
        call("create_renderer", scene, device.encode(), ctypes.byref(self._as_parameter_))
        self._destroy = weakref.finalize(self, library.blitray_destroy_renderer, self._as_parameter_)

    def close(self) -> None:
        """Frees the device's memory now."""
        self._destroy()

    def __enter__(self) -> "Renderer":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def sample(self, samples: int = 0, progress: Callable[[int, int], bool | None] | None = None) -> bool:
        """Adds samples to each pixel. With 0, it goes on until the film meets the settings' spp, time_limit or noise.

        `progress` gets the samples so far and the goal, and cancels by returning False. Returns False if cancelled.
        """
        raised: list[BaseException] = []
        stopping, finished = threading.Event(), threading.Event()

        def report(_: int, done: int, goal: int) -> int:
            try:
                return int(stopping.is_set() or (progress is not None and progress(done, goal) is False))
            except BaseException as error:  # it cannot pass through C
                raised.append(error)
                return 1

        def work() -> None:
            try:
                call("render", self, samples, Progress(report), None)
            except BaseException as error:
                raised.append(error)
            finally:
                finished.set()

        # Python only notices Ctrl-C on a main thread that is not inside C.
        threading.Thread(target=work).start()
        try:
            while not finished.wait(0.1):
                pass
        except BaseException:
            stopping.set()
            self.cancel()
            finished.wait()
            raise
        if raised and not (isinstance(raised[0], BlitrayError) and raised[0].status == Status.CANCELLED):
            raise raised[0]
        return not raised

    def render(self, samples: int = 0, progress: Callable[[int, int], bool | None] | None = None) -> NDArray[Any]:
        """`sample`, and then the linear picture as (height, width, 4)."""
        self.sample(samples, progress)
        return self.read()

    def cancel(self) -> None:
        """From any thread."""
        call("cancel", self)

    def clear(self) -> None:
        call("clear", self)

    @property
    def stats(self) -> Stats:
        records = Stats.array(1)
        call("get_stats", self, records.ctypes.data, records.itemsize)
        return Stats.unpack(records[0])

    @overload
    def read(self, layer: Layer | str = Layer.COLOR) -> NDArray[Any]: ...
    @overload
    def read(self, layer: Layer | str = Layer.COLOR, *, out: A) -> A: ...
    def read(self, layer: Layer | str = Layer.COLOR, *, out: AnyArray | None = None) -> AnyArray:
        """A layer of the film, in a new NumPy array or in `out`, which may be on the renderer's GPU."""
        number, channels, dtype = _describe(layer)
        stats = self.stats
        shape = (stats.height, stats.width, *channels)
        target = np.empty(shape, dtype) if out is None else out
        buffer = Buffer.of("out", target, writes=True)
        buffer.require(shape, [dtype], gaps_between_rows=True)
        stride = buffer.strides[0] if stats.height > 1 else 0
        if stride == 0 and stats.height > 1:
            raise ValueError("the rows of out overlap")
        reach = stride * (stats.height - 1)
        extent = abs(reach) + buffer.byte_count // stats.height
        call("read", self, number, buffer.memory, buffer.address + min(reach, 0), extent, stride)
        return target

    def save(self, file: File, flags: Iterable[SaveFlags] = (), layers: Iterable[str] = ()) -> None:
        """.png or .jpg (tone mapped); .exr, .pfm or .hdr (linear). An .exr takes `layers`, named as for --aov."""
        call("save_layers", self, os.fsencode(file), sum(set(flags)), ",".join(layers).encode())

    @overload
    def trace(self, rays: NDArray[Any]) -> Records: ...
    @overload
    def trace(self, rays: AnyArray, out: A) -> A: ...
    def trace(self, rays: AnyArray, out: AnyArray | None = None) -> AnyArray:
        """The closest Hit of each Ray. On a GPU, both are float32 of shape (..., 8), and `out` is needed."""
        given, shape = self._rays(rays, out)
        target = np.empty(shape, Hit.dtype()) if out is None else out
        hits = self._results(target, given)
        _structs_in(hits, Hit.dtype(), shape)
        size = Ray.dtype().itemsize
        call("trace", self, given.memory, given.byte_count // size, given.address, size, hits.address, size)
        return target

    @overload
    def occluded(self, rays: NDArray[Any]) -> NDArray[np.bool_]: ...
    @overload
    def occluded(self, rays: AnyArray, out: A) -> A: ...
    def occluded(self, rays: AnyArray, out: AnyArray | None = None) -> AnyArray:
        """Whether each ray hits anything. On a GPU, `out` is needed."""
        given, shape = self._rays(rays, out)
        target = np.empty(shape, np.bool_) if out is None else out
        flags = self._results(target, given)
        flags.require(shape, ["?", "u1"])
        size = Ray.dtype().itemsize
        call("occluded", self, given.memory, given.byte_count // size, given.address, size, flags.address)
        return target

    @staticmethod
    def _rays(rays: AnyArray, out: AnyArray | None) -> tuple[Buffer, tuple[int, ...]]:
        given = Buffer.of("rays", rays, writes=False)
        if given.memory == Memory.DEVICE and out is None:
            raise ValueError("rays on a GPU need an `out` there")
        return given, _structs_in(given, Ray.dtype())

    @staticmethod
    def _results(out: AnyArray, rays: Buffer) -> Buffer:
        results = Buffer.of("out", out, writes=True)
        if results.memory != rays.memory:
            raise ValueError("rays and out must both be on the host, or both on the GPU")
        return results
