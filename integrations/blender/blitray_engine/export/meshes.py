"""Meshes as arrays, with a part for each material."""

import dataclasses
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .graph import Needs
from .input_nodes import attribute_name, uv_attribute_name

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int32]

# The property of each type of attribute, and its numbers.
ATTRIBUTE_TYPES = {
    "FLOAT": ("value", 1),
    "INT": ("value", 1),
    "BOOLEAN": ("value", 1),
    "FLOAT2": ("vector", 2),
    "FLOAT_VECTOR": ("vector", 3),
    "FLOAT_COLOR": ("color", 4),
    "BYTE_COLOR": ("color", 4),
}


class Strands(NamedTuple):
    """In place of triangles."""

    radii: Floats
    sizes: Indices  # empty for points
    basis: str
    profile: str


@dataclasses.dataclass
class Part:
    positions: Floats
    triangles: Indices
    normals: Floats | None
    uvs: Floats | None  # with v upwards
    attributes: dict[str, Floats]  # four numbers a vertex
    strands: Strands | None = None


def read(collection: Any, key: str, numbers: int, dtype: str = "f4") -> NDArray[Any]:
    values = np.empty((len(collection), numbers), dtype)
    collection.foreach_get(key, values.ravel())
    return values


def positions_of(geometry: Any) -> Floats:
    given = geometry.attributes.get("position")
    return np.empty((0, 3), "f4") if given is None else read(given.data, "vector", 3)


def _rows_differ(a: Floats, b: Floats) -> NDArray[np.bool_]:
    return np.logical_or.reduce([a[:, i] != b[:, i] for i in range(a.shape[1])])  # type: ignore[no-any-return]


class MeshReader:
    def __init__(self, owner: Any) -> None:
        mesh = self._mesh = owner.data
        self._owner = owner
        self.positions = positions_of(mesh)
        self._points = read(mesh.attributes[".corner_vert"].data, "value", 1, "i4").ravel()
        self._triangles = read(mesh.loop_triangles, "loops", 3, "i4")
        self._normals = None if mesh.normals_domain == "FACE" else self._read_normals()

    def slots(self, count: int) -> Indices:
        """That of each triangle's material."""
        given = self._mesh.attributes.get("material_index") if count > 1 else None
        if given is None:
            return np.zeros(len(self._triangles), "i4")
        faces = read(self._mesh.loop_triangle_polygons, "value", 1, "i4").ravel()
        return np.clip(read(given.data, "value", 1, "i4").ravel()[faces], 0, count - 1)  # type: ignore[no-any-return]

    def part(self, chosen: NDArray[np.bool_], needs: Needs, motion: dict[str, Floats]) -> Part:
        """Corners of a point that are alike share a vertex. `motion` has further attributes of the points."""
        triangles = self._triangles if chosen.all() else self._triangles[chosen]
        layers = self._mesh.uv_layers
        active = next((layer.name for layer in layers if layer.active_render), "")
        uvs = [self._attribute(name or active) for name in needs.uv_maps]
        given = {uv_attribute_name(name): uv for name, uv in zip(needs.uv_maps[1:], uvs[1:], strict=True)}
        given |= {
            attribute_name(name): self._attribute(name or self._mesh.color_attributes.default_color_name)
            for name in sorted(needs.attributes)
        }
        given |= {name: (values, False) for name, values in motion.items()}
        by_corner = [
            values for values in (self._normals, *uvs[:1], *given.values()) if values is not None and values[1]
        ]

        used = np.zeros(len(self._points), bool)
        used[triangles] = True
        corners = np.flatnonzero(used).astype("i4")
        first = np.empty(len(self.positions), "i4")
        first[self._points[corners]] = corners
        stand_in = first[self._points[corners]]
        for values, _ in by_corner:
            differs = _rows_differ(values.take(corners, axis=0), values.take(stand_in, axis=0))
            stand_in = np.where(differs, corners, stand_in)
        kept = corners[stand_in == corners]
        numbers = np.empty(len(self._points), "i4")
        numbers[kept] = np.arange(len(kept))
        numbers[corners] = numbers[stand_in]
        points = self._points[kept]

        def pick(values: tuple[Floats, bool] | None) -> Floats:
            return (
                np.zeros((len(kept), 1), "f4")
                if values is None
                else values[0].take(kept if values[1] else points, axis=0)
            )

        attributes = {name: four_numbers(pick(values)) for name, values in given.items() if values is not None}
        if needs.generated:
            attributes["generated"] = four_numbers(pick((self._generated(), False)))
        normals = None if self._normals is None else pick(self._normals)
        own_uvs = four_numbers(pick(uvs[0]))[:, :2] if uvs else None
        return Part(pick((self.positions, False)), numbers[triangles], normals, own_uvs, attributes)

    def _read_normals(self) -> tuple[Floats, bool]:
        by_corner = self._mesh.normals_domain == "CORNER"
        return read(self._mesh.corner_normals if by_corner else self._mesh.vertex_normals, "vector", 3), by_corner

    def _attribute(self, name: str) -> tuple[Floats, bool] | None:
        """Its values, and whether they are by corner and not by point."""
        attribute = self._mesh.attributes.get(name)
        if attribute is None or attribute.data_type not in ATTRIBUTE_TYPES or attribute.domain == "EDGE":
            return None
        values = read(attribute.data, *ATTRIBUTE_TYPES[attribute.data_type])
        if attribute.domain == "FACE":
            values = np.repeat(values, read(self._mesh.polygons, "loop_total", 1, "i4").ravel(), axis=0)
        return values, attribute.domain != "POINT"

    def _generated(self) -> Floats:
        """From the mesh before it was deformed, if that has the same points."""
        original = self._owner.original.data
        is_alike = len(getattr(original, "vertices", ())) == len(self.positions)
        rest = positions_of(original) if is_alike else self.positions
        return in_texture_space(self._mesh, rest)


def in_texture_space(mesh: Any, points: Floats) -> Floats:
    middle, half = (np.array(v, "f4") for v in (mesh.texspace_location, mesh.texspace_size))
    return (points - middle) * np.divide(0.5, half, out=np.zeros(3, "f4"), where=half != 0) + 0.5  # type: ignore[no-any-return]


def four_numbers(values: Floats) -> Floats:
    """One number fills three, and the fourth is 1."""
    rows = np.tile(np.array([0, 0, 0, 1], "f4"), (len(values), 1))
    rows[:, : 3 if values.shape[1] == 1 else values.shape[1]] = values
    return rows
