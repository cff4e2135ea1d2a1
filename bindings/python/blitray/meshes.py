"""The meshes of a scene, which may hold curves or points."""

import ctypes
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import Records
from .native import call
from .structs import CurveBasis, CurveProfile, List, Vertex

Creases = dict[tuple[int, int], float]  # the sharpness of the edge between two vertices


class Curves(NamedTuple):
    radii: NDArray[np.float32]
    strand_sizes: NDArray[np.uint32]
    basis: CurveBasis
    profile: CurveProfile


def _linear_colors(colors: NDArray[Any]) -> NDArray[Any]:
    """Bytes and 16-bit integers are sRGB, as in a PLY file."""
    if colors.dtype.kind == "u" and colors.dtype.itemsize <= 2:
        colors = colors / np.iinfo(colors.dtype).max
        rgb = colors[..., :3]
        colors[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    elif colors.dtype.kind in "iu" and np.any(colors > 1):
        raise ValueError(f"color must be linear floats, or sRGB as uint8 or uint16, not {colors.dtype} above 1")
    return colors if colors.shape[-1] != 3 else np.concatenate([colors, np.ones_like(colors[..., :1])], axis=-1)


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


class MeshMethods:
    """Part of Scene."""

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

    def add_curves(
        self,
        points: ArrayLike,
        radii: ArrayLike,
        strand_sizes: ArrayLike | None = None,
        basis: CurveBasis = CurveBasis.CATMULL_ROM,
        profile: CurveProfile = CurveProfile.ROUND,
        **attributes: ArrayLike,
    ) -> int:
        """Takes (strands, points, 3); or (n, 3), and how many each strand takes. Returns the index of a mesh."""
        given = np.asarray(points)
        if strand_sizes is None:
            strand_sizes = [given.shape[1]] * len(given) if given.ndim == 3 else [len(given)]
        each = np.broadcast_to(radii, given.shape[:-1]).ravel()
        if given.ndim == 3:
            attributes = {
                name: np.broadcast_to(values, (*given.shape[:2], np.shape(values)[-1])).reshape(len(each), -1)
                for name, values in attributes.items()
            }
        index = self.add_mesh(given.reshape(-1, given.shape[-1]), np.empty((0, 3), "u4"), **attributes)
        try:
            self.set_curves(index, each, strand_sizes, basis, profile)
        except Exception:
            self.remove_mesh(index)
            raise
        return index

    def add_points(self, points: ArrayLike, radii: ArrayLike, **attributes: ArrayLike) -> int:
        """A sphere at each. Returns the index of a mesh."""
        return self.add_curves(points, radii, [], CurveBasis.POINTS, CurveProfile.ROUND, **attributes)

    def set_curves(
        self, index: int, radii: ArrayLike, strand_sizes: ArrayLike, basis: CurveBasis, profile: CurveProfile
    ) -> None:
        """Makes a mesh's vertices the control points of curves."""
        each, sizes = np.ascontiguousarray(radii, "f4").ravel(), np.ascontiguousarray(strand_sizes, "u4").ravel()
        call("set_mesh_curves", self, index, basis, profile, each.ctypes.data, len(each), sizes.ctypes.data, len(sizes))

    def curves(self, index: int) -> Curves | None:
        """What `set_curves` takes."""
        basis, profile, count = ctypes.c_int32(), ctypes.c_int32(), ctypes.c_int32()
        radii, sizes = ctypes.c_void_p(), ctypes.c_void_p()
        call("get_mesh_curves", self, index, *map(ctypes.byref, (basis, profile, radii, sizes, count)))
        if basis.value == CurveBasis.AUTO:
            return None
        return Curves(
            np.frombuffer(ctypes.string_at(radii, 4 * self._mesh_size(index)[0]), "f4"),
            np.frombuffer(ctypes.string_at(sizes, 4 * count.value), "u4"),
            CurveBasis(basis.value),
            CurveProfile(profile.value),
        )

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
        count, name, address = self._mesh_size(index)[0], ctypes.c_char_p(), ctypes.c_void_p()
        found: dict[str, NDArray[np.float32]] = {}
        while True:
            call("get_mesh_attribute", self, index, len(found), ctypes.byref(name), ctypes.byref(address))
            if name.value is None:
                return found
            values = found[name.value.decode()] = np.empty((count, 4), "f4")
            ctypes.memmove(values.ctypes.data, address, values.nbytes)

    def remove_mesh(self, index: int) -> None:
        call("remove", self, List.MESHES, index, 1)

    @property
    def mesh_count(self) -> int:
        count = ctypes.c_int32()
        call("count", self, List.MESHES, ctypes.byref(count))
        return count.value

    def mesh(self, index: int) -> tuple[Records, NDArray[np.uint32]]:
        """Its vertices, and its triangles."""
        vertex_count, triangle_count = self._mesh_size(index)
        vertices, triangles = np.empty(vertex_count, Vertex.dtype()), np.empty((triangle_count, 3), np.uint32)
        arrays = vertices.ctypes.data, len(vertices), vertices.itemsize, triangles.ctypes.data, len(triangles)
        call("get_mesh", self, index, *arrays)
        return vertices, triangles

    def _mesh_size(self, index: int) -> tuple[int, int]:
        vertex_count, triangle_count = ctypes.c_int32(), ctypes.c_int32()
        call("get_mesh_size", self, index, ctypes.byref(vertex_count), ctypes.byref(triangle_count))
        return vertex_count.value, triangle_count.value
