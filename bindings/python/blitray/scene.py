"""An editable scene."""

import ctypes
import math
import os
import weakref
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import Records, S
from .meshes import MeshMethods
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
    Placement,
    Settings,
)
from .tables import Keys, Table
from .textures import TextureMethods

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


class Scene(MeshMethods, TextureMethods):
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

    def add_tables(self, text: str, file: File | None = None) -> None:
        """Tables as in a scene file, such as the nodes of a graph. Each replaces whatever has its name."""
        call("add_tables", self, text.encode(), None if file is None else os.fsencode(file))

    def node_tables(self) -> str:
        """Those of the textures that are nodes."""
        text = ctypes.c_char_p()
        call("get_node_tables", self, ctypes.byref(text))
        return (text.value or b"").decode()

    def text_settings(self) -> list[str]:
        """The light groups, variants and layers, which no struct has, as `set` takes them."""
        text = ctypes.c_char_p()
        call("get_text_settings", self, ctypes.byref(text))
        return [line.decode() for line in (text.value or b"").splitlines()]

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
