"""An editable scene."""

import ctypes
import math
import os
import weakref
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import Records, S
from .native import File, call, library
from .pickling import restore, state_of
from .structs import (
    NONE,
    Camera,
    CameraMatrices,
    Collider,
    Environment,
    Fog,
    Light,
    List,
    Material,
    PixelType,
    Placement,
    Settings,
    Texture,
    Vertex,
)
from .tables import Keys, Table

_PIXEL_TYPES = {"u1": PixelType.UINT8, "u2": PixelType.UINT16, "f4": PixelType.FLOAT32}

Creases = dict[tuple[int, int], float]  # the sharpness of the edge between two vertices

# A position and a quaternion w, x, y, z; or a matrix.
POSE_SHAPES = ((7,), (3, 4), (4, 4))


def square_matrices(rows: NDArray[Any]) -> NDArray[np.float32]:
    """From (..., 3, 4) to (..., 4, 4)."""
    return np.concatenate([rows, np.broadcast_to(np.eye(4, dtype="f4")[3], (*rows.shape[:-2], 1, 4))], axis=-2)


def opencv_matrices(records: Records) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """K and world_to_camera, from an array of CameraMatrices."""
    k = np.zeros((*records.shape, 3, 3), "f4")
    k[..., (0, 1), (0, 1)], k[..., :2, 2], k[..., 2, 2] = records["focal_pixels"], records["principal_point"], 1
    k[..., 0, 1] = records["skew"] * k[..., 0, 0]
    return k, square_matrices(records["world_to_camera"])


def _linear_colors(colors: NDArray[Any]) -> NDArray[Any]:
    """Bytes and 16-bit integers are sRGB, as in a PLY file."""
    if colors.dtype.kind == "u" and colors.dtype.itemsize <= 2:
        colors = colors / np.iinfo(colors.dtype).max
        rgb = colors[..., :3]
        colors[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    elif colors.dtype.kind in "iu" and np.any(colors > 1):
        raise ValueError(f"color must be linear floats, or sRGB as uint8 or uint16, not {colors.dtype} above 1")
    return colors if colors.shape[-1] != 3 else np.concatenate([colors, np.ones_like(colors[..., :1])], axis=-1)


def _pixel_arguments(pixels: ArrayLike) -> tuple[Any, ...]:
    array = np.asarray(pixels)
    code = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
    if code not in _PIXEL_TYPES or array.ndim not in (2, 3):
        raise ValueError(
            f"pixels must be uint8, uint16 or floats, as (height, width) or (height, width, channels), "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_3d(np.ascontiguousarray(array, code))
    height, width, channels = array.shape
    return array.ctypes.data_as(ctypes.c_void_p), array.nbytes, width, height, channels, _PIXEL_TYPES[code], 0


def _mesh_arguments(vertices: ArrayLike, triangles: ArrayLike, attributes: dict[str, ArrayLike]) -> tuple[Any, ...]:
    given = np.asarray(vertices)
    if given.dtype == Vertex.dtype():
        records = given.copy()
    elif given.ndim == 2 and given.shape[1] == 3:
        records = np.zeros(len(given), Vertex.dtype())
        records["position"] = given
    else:
        raise ValueError(f"vertices must have the shape (n, 3), or the dtype Vertex.dtype(), not {given.shape}")
    for name, values in attributes.items():
        records[name] = _linear_colors(np.asarray(values)) if name == "color" else values
    corners = np.asarray(triangles)
    if corners.dtype.kind not in "iu" or corners.ndim != 2 or corners.shape[1] != 3:
        raise ValueError(f"triangles must be integers of shape (n, 3), not {corners.dtype} of {corners.shape}")
    indices = np.ascontiguousarray(corners, np.uint32)
    if not np.array_equal(indices, corners):
        raise ValueError("triangles holds an index that is negative or too large")
    pointers = [array.ctypes.data_as(ctypes.c_void_p) for array in (records, indices)]
    return pointers[0], len(records), records.itemsize, pointers[1], len(indices)


class Scene:
    """Any file that `blitray render` takes or, without one, a camera in the studio surround."""

    def __init__(self, file: File | None = None) -> None:
        self._as_parameter_ = ctypes.c_void_p()
        if file is None:
            call("create_scene", ctypes.byref(self._as_parameter_))
        else:
            call("load_scene", os.fsencode(file), ctypes.byref(self._as_parameter_))
        weakref.finalize(self, library.blitray_destroy_scene, self._as_parameter_)

    def __copy__(self) -> "Scene":
        """An independent scene. It is quick, since meshes and images are shared."""
        other = object.__new__(type(self))
        vars(other).update(vars(self), _as_parameter_=ctypes.c_void_p())
        call("copy_scene", self, ctypes.byref(other._as_parameter_))
        weakref.finalize(other, library.blitray_destroy_scene, other._as_parameter_)
        return other

    def __deepcopy__(self, memo: object) -> "Scene":
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        return state_of(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Scene.__init__(self)
        restore(self, state)

    @property
    def colliders(self) -> Table[Collider]:
        return Table(self, List.COLLIDERS, Collider)

    @property
    def materials(self) -> Table[Material]:
        return Table(self, List.MATERIALS, Material)

    @property
    def textures(self) -> Table[Texture]:
        return Table(self, List.TEXTURES, Texture)

    @property
    def lights(self) -> Table[Light]:
        return Table(self, List.LIGHTS, Light)

    @property
    def cameras(self) -> Table[Camera]:
        return Table(self, List.CAMERAS, Camera)

    @property
    def settings(self) -> Settings:
        return self._pass("get_settings", Settings, Settings())

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._pass("set_settings", Settings, settings)

    @property
    def environment(self) -> Environment:
        return self._pass("get_environment", Environment, Environment())

    @environment.setter
    def environment(self, environment: Environment) -> None:
        self._pass("set_environment", Environment, environment)

    @property
    def fog(self) -> Fog:
        return self._pass("get_fog", Fog, Fog())

    @fog.setter
    def fog(self, fog: Fog) -> None:
        self._pass("set_fog", Fog, fog)

    def set(self, setting: str) -> None:
        """As --set does: "material.floor.roughness=0.2", or "environment.file=sky.hdr"."""
        call("set", self, os.fsencode(setting))

    def save(self, file: File) -> None:
        """As a .toml file, with its meshes and images in a folder beside it."""
        call("save_scene", self, os.fsencode(file))

    def add_model(self, file: File) -> int:
        """Returns its root collider's index. A second call makes an instance, which shares all but its colliders."""
        root = ctypes.c_int32()
        call("add_model", self, os.fsencode(file), ctypes.byref(root))
        return root.value

    def remove_model(self, root: int | str) -> None:
        """With the meshes, materials and textures that only it has used. Later indices move down."""
        call("remove_model", self, self.colliders.index(root))

    def set_time(self, seconds: float, animation: int | str | None = None, root: int | str | None = None) -> None:
        """Poses one model, or all, as an animation has it."""
        call("set_time", self, self._collider(root), None if animation is None else str(animation).encode(), seconds)

    def set_poses(self, colliders: Keys, poses: ArrayLike) -> None:
        """Places one collider or several in their parents. Skins follow their joints.

        A pose is (x, y, z, qw, qx, qy, qz), which keeps the collider's scale; or a matrix of (3, 4) or (4, 4).
        """
        indices, given = self.colliders.indices("colliders", colliders), np.ascontiguousarray(poses, "f4")
        shapes = [indices.shape + pose for pose in POSE_SHAPES]
        if given.shape not in shapes:
            raise ValueError(f"poses must have the shape {' or '.join(map(str, shapes))}, not {given.shape}")
        call(
            "set_poses",
            self,
            indices.ctypes.data,
            indices.size,
            given.ctypes.data,
            math.prod(given.shape[indices.ndim :]),
        )

    def placements(self) -> Records:
        """A Placement for each collider: its matrix in the world, and the ids that it has or inherits."""
        return self._placements(0, len(self.colliders))

    def world_matrix(self, collider: int | str) -> NDArray[np.float32]:
        return square_matrices(self._placements(self.colliders.index(collider), 1)["to_world"][0])

    def instance_id(self, collider: int | str) -> int:
        """What Layer.INSTANCE has for it."""
        return int(self._placements(self.colliders.index(collider), 1)["instance_id"][0])

    def bounds(self, collider: int | str | None = None) -> NDArray[np.float32]:
        """The lowest and highest corner, as (2, 3), of a collider with its parts, or of all. Planes are left out."""
        corners = np.empty((2, 3), "f4")
        call("get_bounds", self, self._collider(collider), corners[0].ctypes.data, corners[1].ctypes.data)
        if corners[0, 0] > corners[1, 0]:
            raise ValueError("nothing there is visible and has bounds")
        return corners

    def frame(self, collider: int | str | None = None, camera: int | str | None = None) -> None:
        """Moves a camera, without turning it, to see all of a collider or of the scene."""
        call("frame", self, self._camera(camera), self._collider(collider))

    def camera_matrices(self, camera: int | str | None = None) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """OpenCV's K and world_to_camera, at the settings' size."""
        records = CameraMatrices.array(1)
        call("get_camera_matrices", self, self._camera(camera), records.ctypes.data, records.itemsize)
        return opencv_matrices(records.reshape(()))

    def add_texture(self, pixels: ArrayLike | File, **fields: Any) -> int:
        """Takes an image file, (height, width) or (height, width, channels), and any fields of a Texture."""
        texture = Texture(**fields)
        index = ctypes.c_int32()
        if isinstance(pixels, str | os.PathLike):
            call("add_image", self, os.fsencode(pixels), ctypes.byref(index))
        else:
            call("add_texture", self, *_pixel_arguments(pixels), ctypes.byref(index))
        try:
            self.textures[index.value] = texture
        except Exception:
            del self.textures[index.value]
            raise
        return index.value

    def set_texture_pixels(self, key: int | str, pixels: ArrayLike) -> None:
        call("set_texture_pixels", self, self.textures.index(key), *_pixel_arguments(pixels))

    def set_environment_pixels(self, pixels: ArrayLike) -> None:
        call("set_environment_pixels", self, *_pixel_arguments(pixels))

    def pixels(self, texture: int | str | None) -> NDArray[Any] | None:
        """The image of a texture or, for None, of the environment."""
        address, sizes = ctypes.c_void_p(), [ctypes.c_int32() for _ in range(4)]
        index = NONE if texture is None else self.textures.index(texture)
        call("get_pixels", self, index, *map(ctypes.byref, (address, *sizes)))
        if address.value is None:
            return None
        width, height, channels, kind = (size.value for size in sizes)
        image = np.empty((height, width, channels), list(_PIXEL_TYPES)[kind])
        ctypes.memmove(image.ctypes.data, address, image.nbytes)
        return image

    def add_mesh(self, vertices: ArrayLike, triangles: ArrayLike, **attributes: ArrayLike) -> int:
        """Takes positions, and any other fields of a Vertex. Returns the index for a Collider's `mesh`."""
        index = ctypes.c_int32()
        call("add_mesh", self, *_mesh_arguments(vertices, triangles, attributes), ctypes.byref(index))
        return index.value

    def set_mesh(self, index: int, vertices: ArrayLike, triangles: ArrayLike, **attributes: ArrayLike) -> None:
        call("set_mesh", self, index, *_mesh_arguments(vertices, triangles, attributes))

    def add_cage(
        self,
        vertices: ArrayLike,
        polygons: Iterable[Sequence[int]],
        creases: Creases | None = None,
        **attributes: ArrayLike,
    ) -> int:
        """As `add_mesh`, but with convex polygons, and the sharpness of some edges, for subdivision."""
        fans = [
            (corners[0], corners[i], corners[i + 1], i > 1) for corners in polygons for i in range(1, len(corners) - 1)
        ]
        rows = np.array(fans, np.int64).reshape(-1, 4)
        index = self.add_mesh(vertices, rows[:, :3], **attributes)
        self.set_cage(index, rows[:, 3], creases or {})
        return index

    def set_cage(self, index: int, joined: ArrayLike, creases: Creases) -> None:
        """`joined` is true for each triangle that was cut from the same polygon as the one before."""
        flags = np.ascontiguousarray(joined, np.uint8).ravel()
        ends = np.array(list(creases), np.uint32).reshape(len(creases), 2)
        values = np.array(list(creases.values()), "f4")
        call(
            "set_mesh_cage",
            self,
            index,
            flags.ctypes.data,
            len(flags),
            ends.ctypes.data,
            values.ctypes.data,
            len(values),
        )

    def cage(self, index: int) -> tuple[list[int], Creases]:
        """What `set_cage` takes."""
        flags, ends = ctypes.POINTER(ctypes.c_uint8)(), ctypes.POINTER(ctypes.c_uint32)()
        values, flag_count, count = ctypes.POINTER(ctypes.c_float)(), ctypes.c_int32(), ctypes.c_int32()
        call("get_mesh_cage", self, index, *(ctypes.byref(each) for each in (flags, flag_count, ends, values, count)))
        return flags[: flag_count.value], {(ends[2 * i], ends[2 * i + 1]): values[i] for i in range(count.value)}

    def set_mesh_attribute(self, index: int, name: str, values: ArrayLike) -> None:
        """A number, or up to four, for each vertex. A graph's `attribute` node reads them."""
        given = np.asarray(values, "f4")
        if given.ndim not in (1, 2) or given.shape[1:] > (4,):
            raise ValueError(f"values must have the shape (vertices,) or (vertices, up to 4), not {given.shape}")
        rows = np.tile(np.array([0, 0, 0, 1], "f4"), (len(given), 1))
        rows[:, : 3 if given.ndim == 1 else given.shape[1]] = given[:, None] if given.ndim == 1 else given
        call("set_mesh_attribute", self, index, name.encode(), rows.ctypes.data, len(rows))

    def mesh_attributes(self, index: int) -> dict[str, NDArray[np.float32]]:
        """Each as (vertices, 4)."""
        count, name, address = ctypes.c_int32(), ctypes.c_char_p(), ctypes.c_void_p()
        call("get_mesh_size", self, index, ctypes.byref(count), ctypes.byref(ctypes.c_int32()))
        found: dict[str, NDArray[np.float32]] = {}
        while True:
            call("get_mesh_attribute", self, index, len(found), ctypes.byref(name), ctypes.byref(address))
            if name.value is None:
                return found
            values = found[name.value.decode()] = np.empty((count.value, 4), "f4")
            ctypes.memmove(values.ctypes.data, address, values.nbytes)

    def add_tables(self, text: str, file: File | None = None) -> None:
        """Tables as in a scene file, such as the nodes of a graph. Each replaces whatever has its name."""
        call("add_tables", self, text.encode(), None if file is None else os.fsencode(file))

    def node_tables(self) -> str:
        """Those of the textures that are nodes."""
        text = ctypes.c_char_p()
        call("get_node_tables", self, ctypes.byref(text))
        return (text.value or b"").decode()

    def remove_mesh(self, index: int) -> None:
        call("remove", self, List.MESHES, index, 1)

    @property
    def mesh_count(self) -> int:
        count = ctypes.c_int32()
        call("count", self, List.MESHES, ctypes.byref(count))
        return count.value

    def mesh(self, index: int) -> tuple[Records, NDArray[np.uint32]]:
        """Its vertices, and its triangles."""
        vertex_count, triangle_count = ctypes.c_int32(), ctypes.c_int32()
        call("get_mesh_size", self, index, ctypes.byref(vertex_count), ctypes.byref(triangle_count))
        vertices = np.empty(vertex_count.value, Vertex.dtype())
        triangles = np.empty((triangle_count.value, 3), np.uint32)
        arrays = vertices.ctypes.data, len(vertices), vertices.itemsize, triangles.ctypes.data, len(triangles)
        call("get_mesh", self, index, *arrays)
        return vertices, triangles

    def _collider(self, key: int | str | None) -> int:
        return NONE if key is None else self.colliders.index(key)

    def _camera(self, key: int | str | None) -> int:
        return self.settings.camera if key is None else self.cameras.index(key)

    def _placements(self, first: int, count: int) -> Records:
        records = np.empty(count, Placement.dtype())
        call("get_placements", self, first, count, records.ctypes.data, records.itemsize)
        return records

    def _pass(self, function: str, struct: type[S], value: S) -> S:
        records = struct.pack([value])
        call(function, self, records.ctypes.data, records.itemsize)
        return struct.unpack(records[0])
