"""Many worlds, rendered at once. docs/batches.md is the manual."""

import copy
import ctypes
import functools
import math
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .buffers import DTYPES, AnyArray, Buffer, is_on_gpu
from .layers import describe
from .native import File, Handle, call
from .rays import Rays
from .scene import POSE_SHAPES, Scene, opencv_matrices
from .structs import NONE, BatchStats, CameraMatrices, Environment, Layer, Memory
from .tables import Keys
from .tensors import Allocation, allocate

Values: TypeAlias = ArrayLike | AnyArray
Sky: TypeAlias = File | Environment | Scene | NDArray[Any]


class Frames(Mapping[Layer | str, Any]):
    """An array for each layer, as (worlds, cameras, height, width, channels): NumPy's on the CPU, and else a Tensor."""

    def __init__(self, arrays: dict[int, Any], boxes: Any) -> None:
        self._arrays = arrays
        self.boxes = boxes
        """(worlds, cameras, instances, 4), if asked for: left, top, right and bottom; zero if out of sight."""

    def __getitem__(self, layer: Layer | str) -> Any:
        if describe(layer).number not in self._arrays:
            raise KeyError(f"{layer!r} is not among the layers that were rendered")
        return self._arrays[describe(layer).number]

    def __iter__(self) -> Iterator[Layer]:
        return map(Layer, self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)


@functools.cache
def _describe_input(name: str) -> tuple[str, Sequence[tuple[int, ...]]]:
    """Its dtype, and the shapes that one value may have."""
    c_type, numbers = ctypes.c_char_p(), ctypes.c_int32()
    call("describe_batch_input", name.encode(), ctypes.byref(c_type), ctypes.byref(numbers))
    shapes: dict[int, Sequence[tuple[int, ...]]] = {0: POSE_SHAPES, 1: [()], 9: [(3, 3)]}
    return DTYPES[c_type.value or b""], shapes.get(numbers.value, [(numbers.value,)])


def _on_host(name: str, values: Values, dtype: str) -> NDArray[Any]:
    given = np.asarray(values)
    if given.dtype.kind not in ("fiu" if dtype == "f4" else "iub"):
        raise ValueError(f"{name} must be {'numbers' if dtype == 'f4' else 'integers or booleans'}, not {given.dtype}")
    if dtype == "i4":
        given = np.clip(given.astype("i8"), -(2**31), 2**31 - 1)  # so that none wraps round into range
    return np.ascontiguousarray(given != 0 if dtype == "u1" else given, dtype)


def _scene_of(sky: Sky) -> Scene:
    if isinstance(sky, Scene):
        return sky
    scene = Scene()
    if isinstance(sky, Environment):
        scene.environment = sky
    elif isinstance(sky, str | os.PathLike):
        scene.set_environment_pixels(np.asarray(scene.pixels(scene.add_texture(sky))))
    else:
        scene.set_environment_pixels(sky)
    return scene


class Batch(Handle):
    """Worlds that start as copies of a scene, each seen through all of its cameras. Later edits do not reach them.

    `skies` follow the scene's own, which is 0: image files, arrays, Environments, or the environments of Scenes.

    Values come as (worlds, items, ...), or as (worlds, ...) for a single item, on the host or on the batch's GPU. They
    hold until they are set again.
    """

    def __init__(
        self,
        scene: Scene,
        worlds: int = 1,
        size: Sequence[int] | None = None,
        device: str = "auto",
        *,
        skies: Iterable[Sky] = (),
        stream: Any = None,
    ) -> None:
        if size is not None and np.shape(size) != (2,):
            raise ValueError(f"size must be (width, height), not {size!r}")
        self._scene = copy.copy(scene)  # for its names
        super().__init__("batch", self._scene, worlds, *((0, 0) if size is None else size), device.encode())
        for sky in skies:
            call("add_sky", self, _scene_of(sky), None)
        stats = self.stats
        self._gpu = stats.gpu
        self._spare: list[Allocation] = []
        self.shape = (stats.worlds, stats.cameras, stats.height, stats.width)
        self.device = "cpu" if stats.gpu == NONE else f"cuda:{stats.gpu}"
        self.stream = stream
        """A stream of PyTorch, CuPy or Warp, or its address. None means PyTorch's current one, or CUDA's default."""
        self.instance_ids = np.empty(stats.instances, np.int32)
        """Of all that has a surface, in the order of the boxes."""
        call("get_batch_instances", self, self.instance_ids.ctypes.data, stats.instances)

    def close(self) -> None:
        """Frees the device's memory now, but for the frames that are still in use."""
        self._spare.clear()
        super().close()

    @property
    def stats(self) -> BatchStats:
        """It waits for the batch's work."""
        records = BatchStats.array(1)
        call("get_batch_stats", self, records.ctypes.data, records.itemsize)
        return BatchStats.unpack(records[0])

    def set_poses(self, colliders: Keys, poses: Values) -> None:
        """Places colliders in their parents: by (x, y, z, qw, qx, qy, qz), which keeps their scale, or by a matrix."""
        self._set("collider.pose", "poses", self._scene.colliders.indices("colliders", colliders), poses)

    def set_colliders(self, colliders: Keys, **inputs: Values) -> None:
        """`pose`; `visible`; and `material`, an index for it and its parts, or NONE for their own."""
        self._set_each("collider", self._scene.colliders.indices("colliders", colliders), inputs)

    def set_materials(self, materials: Keys, **inputs: Values) -> None:
        """`color`, `roughness`, `metallic`, `specular` and `emission`."""
        self._set_each("material", self._scene.materials.indices("materials", materials), inputs)

    def set_lights(self, lights: Keys, **inputs: Values) -> None:
        """`position`, `direction` and `intensity`."""
        self._set_each("light", self._scene.lights.indices("lights", lights), inputs)

    def set_cameras(self, cameras: Keys, **inputs: Values) -> None:
        """OpenCV's `world_to_camera` and `K`; or a `pose` that looks along -Z with +Y up. `aperture` and `focus`."""
        self._set_each("camera", self._scene.cameras.indices("cameras", cameras), inputs)

    def set_skies(self, **inputs: Values) -> None:
        """`index`; `rotate`, in degrees beyond its own; and `strength`, which multiplies its own. Each is (worlds,)."""
        self._set_each("sky", np.array(0, np.int32), inputs)

    def render(
        self,
        samples: int = 1,
        layers: Iterable[Layer | str] = (Layer.COLOR,),
        *,
        seed: int | None = None,
        boxes: bool = False,
        out: Mapping[Any, AnyArray] | None = None,
    ) -> Frames:
        """Renders every world afresh. On a GPU it returns before that is done; the stream keeps the order.

        Another `seed` gives other noise. `out` has the caller's own arrays for some layers.
        """
        stream = self._use_stream()
        given = {describe(layer).number: array for layer, array in (out or {}).items()}
        named: list[Any] = [layers] if isinstance(layers, Layer | str) else [*layers]
        kinds = {
            kind.number: ((*self.shape, kind.channels), kind.dtype) for kind in map(describe, [*named, *(out or ())])
        }
        missing = [number for number in kinds if number not in given]
        wanted: list[tuple[tuple[int, ...], str]] = [kinds[number] for number in missing]
        if boxes:
            wanted.append(((*self.shape[:2], len(self.instance_ids), 4), "i4"))
        new = allocate(self, wanted, self._spare, self._gpu, stream) if wanted else []
        of_boxes = Buffer.of("boxes", new.pop(), writes=True) if boxes else None
        arrays = given | dict(zip(missing, new, strict=True))

        buffers = [self._buffer(f"out[{Layer(number).name}]", array, True, stream) for number, array in arrays.items()]
        for number, buffer in zip(given, buffers, strict=False):
            buffer.require(kinds[number][0], [kinds[number][1]])
            if (buffer.memory == Memory.DEVICE) != (self._gpu != NONE):
                raise ValueError(f"{buffer.name} must be on the batch's device, {self.device}")
        count = len(buffers)
        call(
            "render_batch",
            self,
            samples,
            self._seed if seed is None else seed,
            count,
            (ctypes.c_int32 * count)(*arrays),
            (ctypes.c_void_p * count)(*(buffer.address for buffer in buffers)),
            (ctypes.c_size_t * count)(*(buffer.byte_count for buffer in buffers)),
            *((of_boxes.address, of_boxes.byte_count) if of_boxes else (None, 0)),
        )
        return Frames(arrays, of_boxes.owner if of_boxes else None)

    def trace(
        self,
        rays: AnyArray,
        out: AnyArray | None = None,
        *,
        world: int | None = None,
        mask: int = NONE,
        surfaces: AnyArray | bool = False,
    ) -> Any:
        """As Renderer.trace, in one world. Without one, the rays' first axis is that of the worlds."""
        given = Rays(rays)
        if world is None and given.shape[:1] != self.shape[:1]:
            raise ValueError(
                f"rays must have a first axis of {self.shape[0]} worlds, or else a `world`, not {given.shape}"
            )
        if world is not None and not 0 <= world < self.shape[0]:
            raise IndexError(f"world is {world}, but their number is {self.shape[0]}")
        buffer = self._buffer("rays", rays, False, self._use_stream())
        result, *addresses = given.hits_and_surfaces(out, surfaces)
        call(
            "trace_batch",
            self,
            NONE if world is None else world,
            buffer.memory,
            given.count,
            buffer.address,
            mask,
            *addresses,
        )
        return result

    def camera_matrices(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """OpenCV's K and world_to_camera, as (worlds, cameras, 3, 3) and (worlds, cameras, 4, 4). It waits for them."""
        self._use_stream()
        records = np.empty(self.shape[:2], CameraMatrices.dtype())
        call("get_batch_cameras", self, records.ctypes.data, records.size, records.itemsize)
        return opencv_matrices(records)

    @functools.cached_property
    def _seed(self) -> int:
        return self._scene.settings.seed

    def _use_stream(self) -> int:
        stream, torch = self.stream, sys.modules.get("torch")
        if self._gpu == NONE:
            return 0
        if stream is None and torch is not None and torch.cuda.is_initialized():
            stream = torch.cuda.current_stream(self._gpu)
        address = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream)) or 0
        if not isinstance(address, int):
            raise TypeError(f"stream must be a CUDA stream or its address, not {stream!r}")
        call("set_batch_stream", self, address)
        return address

    def _buffer(self, name: str, array: AnyArray, writes: bool, stream: int) -> Buffer:
        buffer = Buffer.of(name, array, writes)
        if buffer.memory == Memory.DEVICE and self._gpu == NONE:
            raise ValueError(f"{name} is on a GPU, and the batch on the CPU")
        if buffer.stream is not None and buffer.stream != (stream or 1):  # 1 stands for the default stream
            call("follow_stream", self, buffer.stream)
        return buffer

    def _set_each(self, kind: str, items: NDArray[np.int32], inputs: dict[str, Values]) -> None:
        for name, values in inputs.items():
            self._set(f"{kind}.{name}", name, items, values)

    def _set(self, input_name: str, name: str, items: NDArray[np.int32], values: Any) -> None:
        dtype, value_shapes = _describe_input(input_name)
        array = values if is_on_gpu(values) else _on_host(name, values, dtype)
        buffer = self._buffer(name, array, False, self._use_stream())
        shapes = [(self.shape[0], *items.shape, *shape) for shape in value_shapes]
        if buffer.shape not in shapes:
            raise ValueError(f"{name} must have the shape {' or '.join(map(str, shapes))}, not {buffer.shape}")
        buffer.require(buffer.shape, [dtype, "?"] if dtype == "u1" else [dtype])
        numbers = math.prod(buffer.shape[1 + items.ndim :])
        call(
            "set_batch_input",
            self,
            input_name.encode(),
            items.ctypes.data,
            items.size,
            numbers,
            buffer.memory,
            buffer.address,
            buffer.byte_count,
        )
