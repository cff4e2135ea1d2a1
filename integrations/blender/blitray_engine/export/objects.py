"""A whole scene: its tables, and a collider for each part of each instance."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from .assets import Assets
from .lights import export_light
from .materials import Context, Material, export_material, export_world
from .meshes import MeshReader, Part, part_of_points
from .tables import TO_Y_UP, Keys, Note, Tables, plain_name

Handle = TypeVar("Handle")

_LEFT_OUT = {
    "CURVES": "hair curves",
    "VOLUME": "volume grids",
    "GREASEPENCIL": "Grease Pencil strokes",
}
_RAYS = {
    "visible_diffuse": "is_diffuse_ray",
    "visible_glossy": "is_glossy_ray",
    "visible_transmission": "is_transmission_ray",
}


class Collider(NamedTuple, Generic[Handle]):
    name: str
    mesh: Handle
    material: str
    matrix: Any
    keys: Keys  # the rest of its table
    owner: int | None  # the session_uid of the object whose matrix it has, unless it is an instance


@dataclasses.dataclass
class Export(Generic[Handle]):
    tables: Tables
    colliders: list[Collider[Handle]]
    instanced: set[int]  # the objects that instances depend on


def _random_of(name: str) -> int:
    """Cycles' for an object: Jenkins's lookup3, of a polynomial of its name's bytes."""
    key = 0
    for byte in name.encode():
        key = key * 37 + (byte ^ 128) - 128
    start = 0xDEADBEEF + 21
    state = [(start + key) % 2**32, start, start]
    for i, bits in enumerate((14, 11, 25, 16, 4, 14, 24)):
        other = state[(i + 1) % 3]
        state[(i + 2) % 3] = ((state[(i + 2) % 3] ^ other) - (other << bits | other >> 32 - bits)) % 2**32
    return state[2]


def _dicing(owner: Any, scene: Any) -> Keys:
    """Blender has applied the modifier's own levels. Cycles' adaptive subdivision goes on from those."""
    last = owner.modifiers[-1] if owner.modifiers else None
    if last is None or last.type != "SUBSURF" or not last.show_render or not hasattr(scene, "cycles"):
        return {}
    if not hasattr(last, "use_adaptive_subdivision"):
        is_adaptive = scene.cycles.feature_set == "EXPERIMENTAL" and owner.cycles.use_adaptive_subdivision
        key, size = "edge_pixels", owner.cycles.dicing_rate
    elif last.adaptive_space == "PIXEL":
        is_adaptive, key, size = last.use_adaptive_subdivision, "edge_pixels", last.adaptive_pixel_size
    else:
        is_adaptive, key = last.use_adaptive_subdivision, "edge_length"
        size = last.adaptive_object_edge_length * max(map(abs, owner.matrix_world.to_scale()))
    # Halving leaves edges between half the limit and all of it, and it counts diagonals.
    return {"subdivision": "flat", key: 2 * size * scene.cycles.dicing_rate} if is_adaptive else {}


class Exporter(Generic[Handle]):
    """Keeps materials and meshes from one export to the next, until it is told that they have changed."""

    def __init__(
        self,
        assets: Assets,
        note: Note,
        add_mesh: Callable[[Part], Handle],
        drop_mesh: Callable[[Handle], None] = lambda _: None,
    ) -> None:
        self._assets, self._add_mesh, self._drop_mesh = assets, add_mesh, drop_mesh
        self._noted: set[str] = set()
        self._pass_on = note
        self._materials: dict[tuple[int, tuple[str, ...]], Material] = {}
        self._meshes: dict[tuple[Any, ...], list[tuple[Handle, int]]] = {}

    def note(self, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            self._pass_on(what)

    def forget_materials(self, uids: Iterable[int] | None = None) -> None:
        changed = None if uids is None else set(uids)
        self._materials = {
            key: value for key, value in self._materials.items() if changed is not None and key[0] not in changed
        }

    def forget_meshes(self, uids: set[int]) -> None:
        """Those of these objects or meshes."""
        self._keep_meshes({key for key in self._meshes if key[0] not in uids})

    def export(self, depsgraph: Any) -> Export[Handle]:
        """Without the camera and the settings."""
        context = Context(self._assets, self.note, depsgraph.scene_eval)
        result: Export[Handle] = Export(export_world(context, depsgraph.scene_eval.world), [], set())
        counts: Counter[str] = Counter()
        shared: dict[tuple[int, ...], tuple[list[tuple[Handle, str]], Keys]] = {}
        used: set[tuple[Any, ...]] = set()
        for instance in depsgraph.object_instances:
            owner, parent = instance.object, instance.parent if instance.is_instance else instance.object
            if any(
                system.settings.render_type == "PATH" and system.settings.type == "HAIR"
                for system in owner.particle_systems
            ):
                self.note(f"object '{owner.name}': hair is left out")
            if not instance.show_self or owner.data is None:
                continue
            if owner.type in _LEFT_OUT:
                self.note(f"object '{parent.name}': {_LEFT_OUT[owner.type]} are left out")
            if owner.type not in ("MESH", "POINTCLOUD", "LIGHT"):
                continue
            name = plain_name(owner.name_full)
            counts[name] += 1
            name += f"#{counts[name]}" if counts[name] > 1 else ""
            uids = owner.original.session_uid, parent.original.session_uid
            result.instanced.update(uids if instance.is_instance else ())
            if owner.type == "LIGHT":
                result.tables |= export_light(context, name, owner, instance.matrix_world)
                continue
            kind = (*uids, owner.data.as_pointer())
            if kind not in shared:
                shared[kind] = self._describe(context, depsgraph, owner, parent, result.tables, used)
            parts, keys = shared[kind]
            random = instance.random_id if instance.is_instance else _random_of(owner.name)
            own = keys | {"object_random": random % 2**32 / 2**32}
            matrix = TO_Y_UP @ instance.matrix_world
            for mesh, material in parts:
                full_name = name if len(parts) == 1 else f"{name}#{material}"
                result.colliders.append(
                    Collider(full_name, mesh, material, matrix, own, None if instance.is_instance else uids[0])
                )
        self._keep_meshes(used)
        return result

    def _describe(
        self, context: Context, depsgraph: Any, owner: Any, parent: Any, tables: Tables, used: set[tuple[Any, ...]]
    ) -> tuple[list[tuple[Handle, str]], Keys]:
        """An object's meshes with their materials, and the keys that all its instances have."""
        layer, placed = depsgraph.view_layer, parent.original
        hidden_from = tuple(rays for key, rays in _RAYS.items() if not (getattr(owner, key) and getattr(parent, key)))
        casts_shadow = owner.visible_shadow and parent.visible_shadow
        camera_only = len(hidden_from) == len(_RAYS) and not casts_shadow
        flags = {
            "camera_visible": (
                owner.visible_camera and parent.visible_camera and not placed.indirect_only_get(view_layer=layer),
                True,
            ),
            "casts_shadow": (casts_shadow, True),
            "camera_only": (camera_only, False),
            "holdout": (owner.is_holdout or placed.holdout_get(view_layer=layer), False),
            "shadow_catcher": (owner.is_shadow_catcher or parent.is_shadow_catcher, False),
            "semantic_id": (owner.pass_index, 0),
            "object_color": (owner.color[:3], (1, 1, 1)),
        }
        if owner.light_linking.receiver_collection or owner.light_linking.blocker_collection:
            self.note(f"object '{owner.name}': light linking is left out")
        sources = (
            [layer.material_override] if layer.material_override else [slot.material for slot in owner.material_slots]
        )
        materials = [
            self._material(context, source, () if camera_only else hidden_from) for source in sources or [None]
        ]

        # A mesh that nothing modifies is shared by all objects that have it.
        is_plain = owner.original.type == "MESH" and not owner.original.modifiers
        key = (
            (owner.original.data.session_uid, 0) if is_plain else (owner.original.session_uid, owner.data.as_pointer())
        )
        names = [material.name for material in materials]
        slots = tuple(names.index(name) for name in names)
        full_key = (*key, slots, *(repr(material.needs) for material in materials))
        used.add(full_key)
        if full_key not in self._meshes:
            self._meshes[full_key] = self._read_parts(owner, materials, slots)
        for _, slot in self._meshes[full_key]:
            tables |= materials[slot].tables
        parts = [(mesh, names[slot]) for mesh, slot in self._meshes[full_key]]
        keys = {name: value for name, (value, usual) in flags.items() if value != usual}
        is_displaced = any("displacement_offset" in each.tables["material", each.name] for each in materials)
        return parts, keys | (_dicing(owner, depsgraph.scene_eval) if is_displaced else {})

    def _read_parts(self, owner: Any, materials: list[Material], slots: tuple[int, ...]) -> list[tuple[Handle, int]]:
        if owner.type == "POINTCLOUD":
            return [(self._add_mesh(part_of_points(owner.data, materials[0].needs)), 0)] if owner.data.points else []
        if not len(owner.data.polygons):
            return []
        reader = MeshReader(owner)
        of_triangles = np.array(slots, "i4")[reader.slots(len(slots))]
        present = np.flatnonzero(np.bincount(of_triangles)).tolist()
        return [(self._add_mesh(reader.part(of_triangles == slot, materials[slot].needs)), slot) for slot in present]

    def _material(self, context: Context, source: Any, hidden_from: tuple[str, ...]) -> Material:
        key = (source.original.session_uid if source else 0, hidden_from)
        if key not in self._materials:
            self._materials[key] = export_material(context, source, hidden_from)
        return self._materials[key]

    def _keep_meshes(self, keys: set[tuple[Any, ...]]) -> None:
        for key in self._meshes.keys() - keys:
            for mesh, _ in self._meshes.pop(key):
                self._drop_mesh(mesh)
