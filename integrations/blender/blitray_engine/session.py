"""Keeps a scene of libblitray in step with a dependency graph, and sends only what has changed."""

import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import blitray

from .export.assets import Assets
from .export.meshes import Part
from .export.motion import Motion
from .export.objects import Collider, Exporter
from .export.tables import TO_Y_UP, Keys, Note, Tables, tables_text, value_text


class Session:
    def __init__(self, device: str, note: Note) -> None:
        self.scene = blitray.Scene()
        self.scene.cameras.rename(0, "view")
        self.renderer = blitray.Renderer(self.scene, device)
        folder = tempfile.mkdtemp(prefix="blitray-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        self._free_meshes: list[int] = []
        self.exporter = Exporter(Assets(Path(folder)), note, self._add_mesh, self._free_meshes.append)
        self._sent: Tables = {}
        self._movable: dict[int, list[int]] = {}  # the colliders of each object that nothing else depends on
        self._object_count = -1
        self._keyed: dict[int, str] = {}

    def follow(self, depsgraph: Any, motion: Motion | None = None) -> None:
        """Takes its updates; the first time, all of it."""
        updates = [
            each for each in depsgraph.updates if not isinstance(each.id, bpy.types.Scene | bpy.types.Collection)
        ]
        if (
            not motion
            and len(depsgraph.objects) == self._object_count
            and updates
            and all(map(self._only_moves, updates))
        ):
            for update in updates:
                colliders = self._movable[update.id.original.session_uid]
                matrix = TO_Y_UP @ update.id.matrix_world
                self.scene.set_poses(colliders, np.broadcast_to(np.array(matrix, "f4"), (len(colliders), 4, 4)))
            return
        self.exporter.forget_meshes({each.id.original.session_uid for each in updates if each.is_updated_geometry})
        if any(isinstance(each.id, bpy.types.Image) for each in updates):
            self.exporter.forget_materials()
        self.exporter.forget_materials(each.id.original.session_uid for each in updates)
        self._send_all(depsgraph, motion)

    def look(self, camera: Keys, settings: Keys) -> None:
        self._send_tables({("camera", "view"): camera, ("render", ""): settings})

    def _only_moves(self, update: Any) -> bool:
        return (
            update.is_updated_transform
            and not update.is_updated_geometry
            and update.id.original.session_uid in self._movable
        )

    def _send_all(self, depsgraph: Any, motion: Motion | None) -> None:
        export = self.exporter.export(depsgraph, motion)
        for section, name in [item for item in self._sent if item[0] == "light" and item not in export.tables]:
            del self.scene.lights[name], self._sent[section, name]
        self._send_tables(export.tables)
        for index in self._keyed:
            self.scene.colliders.set_keyframes(index, {})
        self.scene.colliders.write(self._structs(export.colliders))
        self.scene.colliders.truncate(len(export.colliders))
        self._keyed = {
            i: value_text(each.keys["keyframes"]) for i, each in enumerate(export.colliders) if "keyframes" in each.keys
        }
        for index, text in self._keyed.items():
            self.scene.colliders.set_keyframes(index, text)
        movable = defaultdict(list)
        for index, collider in enumerate(export.colliders):
            if collider.owner is not None and collider.owner not in export.instanced:
                movable[collider.owner].append(index)
        self._movable, self._object_count = dict(movable), len(depsgraph.objects)

    def _send_tables(self, tables: Tables) -> None:
        changed = {item: keys for item, keys in tables.items() if self._sent.get(item) != keys}
        if changed:
            self.scene.add_tables(tables_text(changed.items()))
            self._sent |= changed

    def _structs(self, colliders: Sequence[Collider[int]]) -> Any:
        structs = blitray.Collider.array(len(colliders))
        materials = {name: self.scene.materials.index(name) for name in {each.material for each in colliders}}
        structs["mesh"] = [blitray.NONE if each.mesh is None else each.mesh for each in colliders]
        structs["shape"] = np.where(structs["mesh"] == blitray.NONE, blitray.Shape.BOX, blitray.Shape.MESH)
        structs["material"] = [materials[each.material] for each in colliders]
        structs["matrix"] = (
            np.array([each.matrix for each in colliders], "f4")
            .reshape(-1, 4, 4)[:, :3]
            .reshape(structs["matrix"].shape)
        )
        for key in {key for each in colliders for key in each.keys} - {"keyframes"}:
            values = [each.keys.get(key, usual) for each, usual in zip(colliders, structs[key], strict=True)]
            structs[key] = [blitray.Subdivision[each.upper()] if isinstance(each, str) else each for each in values]
        return structs

    def _add_mesh(self, part: Part) -> int:
        fields = {} if part.normals is None else {"normal": part.normals}
        if part.uvs is not None:
            fields["uv"] = part.uvs * np.array([1, -1], "f4") + np.array([0, 1], "f4")
        if self._free_meshes:
            index = self._free_meshes.pop()
            self.scene.set_mesh(index, part.positions, part.triangles, **fields)
        else:
            index = self.scene.add_mesh(part.positions, part.triangles, **fields)
        if (strands := part.strands) is not None:
            basis, profile = blitray.CurveBasis[strands.basis.upper()], blitray.CurveProfile[strands.profile.upper()]
            self.scene.set_curves(index, strands.radii, strands.sizes, basis, profile)
        for name, values in part.attributes.items():
            self.scene.set_mesh_attribute(index, name, values)
        return index
