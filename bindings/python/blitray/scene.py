"""An editable scene."""

import ctypes
import os
import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import Records, S
from .native import File, call, library
from .structs import Camera, Collider, Environment, Fog, Light, List, Material, PixelType, Settings, Texture, Vertex
from .tables import Table


def _pixel_arguments(pixels: ArrayLike) -> tuple[Any, ...]:
    array = np.asarray(pixels)
    types = {"u1": PixelType.UINT8, "u2": PixelType.UINT16, "f4": PixelType.FLOAT32}
    code = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
    if code not in types or array.ndim not in (2, 3):
        raise ValueError(
            f"pixels must be uint8, uint16 or floats, as (height, width) or (height, width, channels), "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_3d(np.ascontiguousarray(array, code))
    height, width, channels = array.shape
    return array.ctypes.data_as(ctypes.c_void_p), array.nbytes, width, height, channels, types[code], 0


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
        column = np.asarray(values)
        if name == "color" and column.shape[-1] == 3:
            column = np.concatenate([column, np.ones_like(column[..., :1])], axis=-1)
        records[name] = column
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

    def add_texture(self, pixels: ArrayLike, **fields: Any) -> int:
        """Takes (height, width) or (height, width, channels), and any fields of a Texture. Returns its index."""
        texture = Texture(**fields)
        index = ctypes.c_int32()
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

    def add_mesh(self, vertices: ArrayLike, triangles: ArrayLike, **attributes: ArrayLike) -> int:
        """Takes positions, and any other fields of a Vertex. Returns the index for a Collider's `mesh`."""
        index = ctypes.c_int32()
        call("add_mesh", self, *_mesh_arguments(vertices, triangles, attributes), ctypes.byref(index))
        return index.value

    def set_mesh(self, index: int, vertices: ArrayLike, triangles: ArrayLike, **attributes: ArrayLike) -> None:
        call("set_mesh", self, index, *_mesh_arguments(vertices, triangles, attributes))

    def remove_mesh(self, index: int) -> None:
        call("remove", self, List.MESHES, index, 1)

    def mesh(self, index: int) -> tuple[Records, NDArray[np.uint32]]:
        """Its vertices, and its triangles."""
        vertex_count, triangle_count = ctypes.c_int32(), ctypes.c_int32()
        call("get_mesh_size", self, index, ctypes.byref(vertex_count), ctypes.byref(triangle_count))
        vertices = np.empty(vertex_count.value, Vertex.dtype())
        triangles = np.empty((triangle_count.value, 3), np.uint32)
        arrays = vertices.ctypes.data, len(vertices), vertices.itemsize, triangles.ctypes.data, len(triangles)
        call("get_mesh", self, index, *arrays)
        return vertices, triangles

    def _pass(self, function: str, struct: type[S], value: S) -> S:
        records = struct.pack([value])
        call(function, self, records.ctypes.data, records.itemsize)
        return struct.unpack(records[0])
