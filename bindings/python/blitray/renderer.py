"""Rendering a scene, and tracing rays through it."""

import ctypes
import os
import tempfile
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from .buffers import AnyArray, Buffer
from .layers import describe
from .layout import Records
from .native import BlitrayError, File, Handle, Progress, call
from .rays import Rays
from .rays import make_rays as make_rays
from .scene import Scene
from .structs import NONE, InstanceBox, Layer, Ray, SaveFlags, Stats, Status

A = TypeVar("A", bound=AnyArray)


class Renderer(Handle):
    """Follows a scene on "auto", "cpu", "cuda" or "cuda:N". Only what has changed is uploaded."""

    def __init__(self, scene: Scene, device: str = "auto") -> None:
        super().__init__("renderer", scene, device.encode())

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
        number, channels, dtype = describe(layer)
        stats = self.stats
        shape = (stats.height, stats.width, channels)[: 3 if channels > 1 else 2]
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

    def boxes(self) -> Records:
        """An InstanceBox for each instance in the picture."""
        count = ctypes.c_int32()
        size = InstanceBox.dtype().itemsize
        call("read_boxes", self, None, 0, size, ctypes.byref(count))
        boxes = InstanceBox.array(count.value)
        call("read_boxes", self, boxes.ctypes.data, len(boxes), size, ctypes.byref(count))
        return boxes[: count.value]

    def remember_poses(self) -> None:
        """Layer.FLOW is measured from the scene as it is now, until this is called again."""
        call("remember_poses", self)

    def save(self, file: File, flags: SaveFlags | Iterable[SaveFlags] = (), layers: Iterable[str] = ()) -> None:
        """.png or .jpg (tone mapped); .exr, .pfm or .hdr (linear). An .exr takes `layers`, named as for --aov."""
        bits = int(flags) if isinstance(flags, int) else sum(set(flags))
        call(
            "save_layers",
            self,
            os.fsencode(file),
            bits,
            (layers if isinstance(layers, str) else ",".join(layers)).encode(),
        )

    def _repr_png_(self) -> bytes | None:
        """A notebook shows the film, if it has samples."""
        if self.stats.samples == 0:
            return None
        with tempfile.TemporaryDirectory() as folder:
            self.save(Path(folder, "film.png"))
            return Path(folder, "film.png").read_bytes()

    @overload
    def trace(self, rays: NDArray[Any], *, mask: int = NONE) -> Records: ...
    @overload
    def trace(self, rays: AnyArray, out: A, *, mask: int = NONE) -> A: ...
    @overload
    def trace(
        self, rays: AnyArray, out: AnyArray | None = None, *, mask: int = NONE, surfaces: AnyArray | bool
    ) -> Any: ...
    def trace(
        self, rays: AnyArray, out: AnyArray | None = None, *, mask: int = NONE, surfaces: AnyArray | bool = False
    ) -> Any:
        """The closest Hit of each Ray, among the colliders whose `trace_mask` shares a bit with `mask`.

        With `surfaces`, True or an array, it returns the hits and a Surface for each: normal, UV and ids.
        On a GPU all are float32 of shape (..., 8), and the results' arrays have to be given.
        """
        given = Rays(rays)
        result, *addresses = given.hits_and_surfaces(out, surfaces)
        call("trace_surfaces", self, given.buffer.memory, given.count, given.buffer.address, mask, *addresses)
        return result

    @overload
    def occluded(self, rays: NDArray[Any]) -> NDArray[np.bool_]: ...
    @overload
    def occluded(self, rays: AnyArray, out: A) -> A: ...
    def occluded(self, rays: AnyArray, out: AnyArray | None = None) -> Any:
        """Whether each ray hits anything. On a GPU, `out` is needed."""
        given = Rays(rays)
        target, flags = given.results("out", out, np.bool_)
        flags.require(given.shape, ["?", "u1"])
        call(
            "occluded",
            self,
            given.buffer.memory,
            given.count,
            given.buffer.address,
            Ray.dtype().itemsize,
            flags.address,
        )
        return target
