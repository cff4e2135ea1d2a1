"""A whole scene: its tables, and a collider for each part of each instance."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from mathutils import Matrix

from .assets import Assets
from .curves import Curves, hair_modifiers, read_curves, read_particle_hair
from .grids import gas_of, mesh_interior, volume_interior
from .lights import export_light
from .materials import Context, Material, export_material, export_volume_material, export_world
from .meshes import Floats, Indices, MeshReader, Part
from .motion import Identity, Motion, identity_of
from .randoms import random_of
from .tables import TO_Y_UP, Keys, Note, Tables, plain_name, rows_of

Handle = TypeVar("Handle")

_RAYS = {
    "visible_diffuse": "is_diffuse_ray",
    "visible_glossy": "is_glossy_ray",
    "visible_transmission": "is_transmission_ray",
}


class Collider(NamedTuple, Generic[Handle]):
    name: str
    mesh: Handle | None  # a volume has a box in its place
    material: str
    matrix: Any
    keys: Keys  # the rest of its table
    owner: int | None  # the session_uid of the object whose matrix it has, unless it is an instance


@dataclasses.dataclass
class Export(Generic[Handle]):
    tables: Tables
    colliders: list[Collider[Handle]]
    instanced: set[int]  # the objects that instances depend on


@dataclasses.dataclass
class _Round(Generic[Handle]):
    """One export, while it is under way."""

    depsgraph: Any
    context: Context
    motion: Motion | None
    result: Export[Handle]
    used: set[tuple[Any, ...]] = dataclasses.field(default_factory=set)  # keys of meshes
    shared: dict[tuple[int, ...], tuple[list[tuple[Handle, str]], Keys]] = dataclasses.field(default_factory=dict)

    def moving(self, identity: Identity, now: Floats, data: Any = None) -> dict[str, Floats]:
        return {} if self.motion is None else self.motion.attributes(identity, now, data)


def _parent_of(instance: Any) -> Any:
    return instance.parent if instance.is_instance else instance.object


def _visibility(instance: Any, layer: Any) -> tuple[Keys, tuple[str, ...]]:
    """Its keys, and the rays that its materials have to let through."""
    owner, parent = instance.object, _parent_of(instance)
    placed = parent.original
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
    return {name: value for name, (value, usual) in flags.items() if value != usual}, () if camera_only else hidden_from


def _sources(owner: Any, layer: Any) -> list[Any]:
    """Of its materials."""
    own = [slot.material for slot in owner.material_slots]
    return [layer.material_override] if layer.material_override else own or [None]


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


def _read_parts(
    now: _Round[Any], instance: Any, materials: list[Material], slots: Indices
) -> Iterator[tuple[Part, int]]:
    """Each with its slot. `slots` has the first one with the same material, for each."""
    owner, identity = instance.object, identity_of(instance)

    def strands(curves: Curves, moving: dict[str, Floats]) -> Iterator[tuple[Part, int]]:
        curves.slots = slots[curves.slots]
        for slot in np.unique(curves.slots).tolist():
            yield curves.part(slot, materials[slot].needs, moving), slot

    if owner.type != "MESH":
        curves = read_curves(owner.data, now.depsgraph.scene_eval, len(slots))
        yield from strands(curves, now.moving(identity, curves.positions, owner.data))
    elif instance.show_self and len(owner.data.polygons):
        reader = MeshReader(owner)
        moving = now.moving(identity, reader.positions, owner.data)
        of_triangles = slots[reader.slots(len(slots))]
        for slot in np.flatnonzero(np.bincount(of_triangles)).tolist():
            yield reader.part(of_triangles == slot, materials[slot].needs, moving), slot
    for modifier in hair_modifiers(owner, now.depsgraph.mode == "RENDER") if instance.show_particles else ():
        curves = read_particle_hair(owner, modifier, now.depsgraph, len(slots))
        yield from strands(curves, now.moving((*identity, modifier.name), curves.positions))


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
        self._materials: dict[tuple[int, int, Any], Material] = {}
        self._meshes: dict[tuple[Any, ...], list[tuple[Handle, int]]] = {}

    def note(self, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            self._pass_on(what)

    def forget_materials(self, uids: Iterable[int] | None = None) -> None:
        """These, and those that were made for these objects; or all."""
        changed = None if uids is None else set(uids)
        self._materials = {
            key: value for key, value in self._materials.items() if changed is not None and changed.isdisjoint(key[:2])
        }

    def forget_meshes(self, uids: set[int]) -> None:
        """Those of these objects or meshes."""
        self._keep_meshes({key for key in self._meshes if key[0] not in uids})

    def export(self, depsgraph: Any, motion: Motion | None = None) -> Export[Handle]:
        """Without the camera and the settings."""
        if motion is not None:  # which has used up the updates
            self.forget_materials()
            self._keep_meshes(set())
        context = Context(self._assets, self.note, depsgraph.scene_eval)
        result: Export[Handle] = Export(export_world(context, depsgraph.scene_eval.world), [], set())
        now = _Round(depsgraph, context, motion, result)
        counts: Counter[str] = Counter()
        for instance in depsgraph.object_instances:
            owner = instance.object
            if not (instance.show_self or (instance.show_particles and owner.particle_systems)) or owner.data is None:
                continue
            if owner.type == "GREASEPENCIL":
                self.note(f"object '{_parent_of(instance).name}': Grease Pencil strokes are left out")
            if owner.type not in ("MESH", "CURVES", "POINTCLOUD", "VOLUME", "LIGHT"):
                continue
            name = plain_name(owner.name_full)
            counts[name] += 1
            name += f"#{counts[name]}" if counts[name] > 1 else ""
            if instance.is_instance:
                result.instanced.update((owner.original.session_uid, instance.parent.original.session_uid))
            if owner.type == "LIGHT":
                result.tables |= export_light(context, name, owner, instance.matrix_world)
            else:
                self._add_colliders(now, instance, name)
        self._keep_meshes(now.used)
        return result

    def _add_colliders(self, now: _Round[Handle], instance: Any, name: str) -> None:
        owner, uid = instance.object, instance.object.original.session_uid
        parts: Sequence[tuple[Handle | None, str]]
        if owner.type == "VOLUME":
            interior, size = volume_interior(owner, instance.matrix_world, self._assets)
            source = _sources(owner, now.depsgraph.view_layer)[0]
            key = (source.original.session_uid if source else 0, uid, (name, interior.density))
            if key not in self._materials:
                self._materials[key] = export_volume_material(now.context, source, name, interior)
            now.result.tables |= self._materials[key].tables
            now.result.instanced.add(uid)  # its material changes with its size
            parts = [(None, self._materials[key].name)] if min(size) > 0 else []
            keys = _visibility(instance, now.depsgraph.view_layer)[0] | {"size": size}
            offset = Matrix.Translation(interior.middle)
        else:
            kind = (uid, _parent_of(instance).original.session_uid, owner.data.as_pointer())
            if kind not in now.shared:
                now.shared[kind] = self._describe(now, instance)
            (parts, keys), offset = now.shared[kind], Matrix()
        random = instance.random_id if instance.is_instance else random_of(owner.name)
        keys = keys | {"object_random": random % 2**32 / 2**32}
        if now.motion is not None:
            keys |= now.motion.collider_keys(identity_of(instance), lambda each: rows_of(TO_Y_UP @ each @ offset))
        matrix = TO_Y_UP @ instance.matrix_world @ offset
        for i, (mesh, material) in enumerate(parts):
            full_name = name if len(parts) == 1 else f"{name}#{material}"
            full_name += f"#{i}" if any(material == other for _, other in parts[:i]) else ""
            now.result.colliders.append(
                Collider(full_name, mesh, material, matrix, keys, None if instance.is_instance else uid)
            )

    def _describe(self, now: _Round[Handle], instance: Any) -> tuple[list[tuple[Handle, str]], Keys]:
        """An object's meshes with their materials, and the keys that all its instances have."""
        owner, layer = instance.object, now.depsgraph.view_layer
        keys, hidden_from = _visibility(instance, layer)
        if owner.light_linking.receiver_collection or owner.light_linking.blocker_collection:
            self.note(f"object '{owner.name}': light linking is left out")
        materials = [self._material(now.context, source, hidden_from, owner) for source in _sources(owner, layer)]

        # A mesh that nothing modifies is shared by all objects that have it.
        is_plain = owner.original.type == "MESH" and not owner.original.modifiers
        key = (
            (owner.original.data.session_uid, 0) if is_plain else (owner.original.session_uid, owner.data.as_pointer())
        )
        names = [material.name for material in materials]
        slots = tuple(names.index(name) for name in names)
        full_key = (*key, slots, instance.show_self, *(repr(material.needs) for material in materials))
        now.used.add(full_key)
        if full_key not in self._meshes:
            parts = _read_parts(now, instance, materials, np.array(slots, "i4"))
            self._meshes[full_key] = [(self._add_mesh(part), slot) for part, slot in parts]
        for _, slot in self._meshes[full_key]:
            now.result.tables |= materials[slot].tables
        if any("displacement_offset" in each.tables["material", each.name] for each in materials):
            keys |= _dicing(owner, now.depsgraph.scene_eval)
        return [(mesh, names[slot]) for mesh, slot in self._meshes[full_key]], keys

    def _material(self, context: Context, source: Any, hidden_from: tuple[str, ...], owner: Any) -> Material:
        key = (source.original.session_uid if source else 0, 0, hidden_from)
        if key not in self._materials:
            self._materials[key] = export_material(context, source, hidden_from)
        needs = self._materials[key].needs
        if owner.type != "MESH" or not (needs.texture_space or (needs.grids and gas_of(owner))):
            return self._materials[key]
        key = (key[0], owner.original.session_uid, hidden_from)
        if key not in self._materials:
            inside = plain_name(owner.name_full), mesh_interior(owner, self._assets)
            self._materials[key] = export_material(context, source, hidden_from, inside)
        return self._materials[key]

    def _keep_meshes(self, keys: set[tuple[Any, ...]]) -> None:
        for key in self._meshes.keys() - keys:
            for mesh, _ in self._meshes.pop(key):
                self._drop_mesh(mesh)
