"""Hair curves, particle hair and point clouds, as parts without triangles."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .graph import Needs
from .input_nodes import POINT, STRAND, attribute_name, uv_attribute_name
from .meshes import ATTRIBUTE_TYPES, Floats, Indices, Part, Strands, four_numbers, in_texture_space, positions_of, read
from .randoms import jenkins

# The values of a name for each point, if there are any.
Lookup = Callable[[str], Floats | None]


class Curves:
    """Strands, or points if there are no `sizes`. `uv_map` and `attribute` read what materials need."""

    def __init__(self, positions: Floats, sizes: Indices | None, scene: Any) -> None:
        self.positions = positions
        self._are_points = sizes is None
        self.sizes = np.ones(len(positions), "i4") if sizes is None else sizes
        self._firsts = np.cumsum(self.sizes) - self.sizes
        self.slots: Indices = np.zeros(len(self.sizes), "i4")
        self.radii: Floats = np.zeros(len(positions), "f4")
        self.generated = self.at_points(positions[self._firsts])
        self.uv_map: Lookup = lambda _: None
        self.attribute: Lookup = lambda _: None
        self._shape = scene.cycles_curves.shape if hasattr(scene, "cycles_curves") else "RIBBONS"

    def at_points(self, of_strands: NDArray[Any]) -> NDArray[Any]:
        return np.repeat(of_strands, self.sizes, axis=0)

    def lengths(self) -> tuple[Floats, Floats]:
        """At each point: the share of its strand that lies before it, and the length of that strand."""
        steps = np.linalg.norm(np.diff(self.positions, axis=0, prepend=self.positions[:1]), axis=1)
        along = np.cumsum(steps, dtype="f8")
        along -= self.at_points(along[self._firsts])
        whole = self.at_points(along[self._firsts + self.sizes - 1])
        return (along / np.maximum(whole, 1e-30)).astype("f4"), whole.astype("f4")

    def part(self, slot: int, needs: Needs, motion: dict[str, Floats]) -> Part:
        uvs = [self.uv_map(name) for name in needs.uv_maps]
        given = {uv_attribute_name(name): uv for name, uv in zip(needs.uv_maps[1:], uvs[1:], strict=True)}
        given |= {attribute_name(name): self._values(name) for name in sorted(needs.attributes)}
        given |= {"generated": self.generated if needs.generated else None} | motion
        chosen = self.at_points(self.slots == slot)
        if self._are_points:
            strands = Strands(self.radii[chosen], np.empty(0, "i4"), "points", "round")
        else:
            basis = "linear" if self._shape == "THICK_LINEAR" else "catmull_rom"
            profile = {"RIBBONS": "ribbon", "THICK": "tube"}.get(self._shape, "round")
            strands = Strands(self.radii[chosen], self.sizes[self.slots == slot], basis, profile)
        return Part(
            self.positions[chosen],
            np.empty((0, 3), "i4"),
            None,
            (np.zeros((len(chosen), 2), "f4") if uvs[0] is None else uvs[0])[chosen] if uvs else None,
            {name: four_numbers(values[chosen]) for name, values in given.items() if values is not None},
            strands,
        )

    def _values(self, name: str) -> Floats | None:
        if name == POINT:
            return np.column_stack([self.positions, self.radii])
        if name != STRAND:
            return self.attribute(name)
        randoms = self.at_points(jenkins(np.arange(len(self.sizes), dtype="i8")) / 2**32)
        return np.column_stack([*self.lengths(), randoms, 2 * self.radii]).astype("f4")


def read_curves(data: Any, scene: Any, slot_count: int) -> Curves:
    """Of a Curves or a PointCloud."""
    is_hair = hasattr(data, "curve_offset_data")
    sizes = np.diff(read(data.curve_offset_data, "value", 1, "i4").ravel()) if is_hair else None
    curves = Curves(positions_of(data), sizes, scene)

    def attribute(name: str) -> Floats | None:
        found = data.attributes.get(name)
        if found is None or found.data_type not in ATTRIBUTE_TYPES:
            return None
        values = read(found.data, *ATTRIBUTE_TYPES[found.data_type])
        return curves.at_points(values) if found.domain == "CURVE" else values

    first_uvs = next((each.name for each in data.attributes if each.data_type == "FLOAT2"), "")
    curves.attribute, curves.uv_map = attribute, lambda name: attribute(name or first_uvs)
    radii = attribute("radius")
    curves.radii[:] = (0.005 if is_hair else 0.01) if radii is None else np.maximum(radii[:, 0], 0)
    if (slots := data.attributes.get("material_index")) and len(slots.data) == len(curves.sizes):
        curves.slots = np.clip(read(slots.data, "value", 1, "i4").ravel(), 0, slot_count - 1)
    return curves


def hair_modifiers(owner: Any, is_final: bool) -> list[Any]:
    return [
        each
        for each in owner.modifiers
        if each.type == "PARTICLE_SYSTEM"
        and (each.show_render if is_final else each.show_viewport)
        and (each.particle_system.settings.type, each.particle_system.settings.render_type) == ("HAIR", "PATH")
    ]


def _drawn_strands(system: Any) -> range:
    """Children stand in place of their parents."""
    parents = len(system.particles)
    children = 0 if system.settings.child_type == "NONE" else len(system.child_particles)
    return range(parents, parents + children) if children else range(parents)


def particle_points(owner: Any, system: Any, is_final: bool) -> Floats:
    """As (strands, points, 3). Blender gives these only one at a time."""
    settings, strands = system.settings, _drawn_strands(system)
    steps = 2 ** (settings.render_step if is_final else settings.display_step) + 1
    steps += settings.kink_extra_steps if settings.kink == "SPIRAL" else 0
    points = np.empty((len(strands), steps, 3), "f4")
    for row, strand in zip(points, strands, strict=True):
        row[:] = [system.co_hair(owner, particle_no=strand, step=step)[:] for step in range(steps)]
    for step in range(1, steps):  # a strand that ends early has zeros there
        ended = ~points[:, step].any(1)
        points[ended, step] = points[ended, step - 1]
    to_object = np.array(owner.matrix_world.inverted_safe(), "f4")
    return points @ to_object[:3, :3].T + to_object[:3, 3]  # type: ignore[no-any-return]


def read_particle_hair(owner: Any, modifier: Any, depsgraph: Any, slot_count: int) -> Curves:
    system, settings, mesh = modifier.particle_system, modifier.particle_system.settings, owner.data
    points = particle_points(owner, system, depsgraph.mode == "RENDER")
    curves = Curves(points.reshape(-1, 3), np.full(len(points), points.shape[1], "i4"), depsgraph.scene_eval)
    curves.slots[:] = min(max(settings.material - 1, 0), slot_count - 1)
    curves.generated = in_texture_space(mesh, curves.generated)
    exponent = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-6)
    left = np.maximum(1 - curves.lengths()[0], 0) ** exponent
    curves.radii[:] = (
        (settings.tip_radius + left * (settings.root_radius - settings.tip_radius)) * settings.radius_scale / 2
    )
    curves.radii[points.shape[1] - 1 :: points.shape[1]] *= not settings.use_close_tip

    def on_emitter(function: Any, key: str, layer: int) -> Floats | None:
        if layer < 0:
            return None
        particles = system.particles
        values = [
            function(modifier, particle=particles[min(i, len(particles) - 1)], particle_no=i, **{key: layer})[:]
            for i in _drawn_strands(system)
        ]
        return curves.at_points(np.array(values, "f4"))

    def color(name: str) -> Floats | None:
        values = on_emitter(system.mcol_on_emitter, "vcol_no", mesh.vertex_colors.find(name))
        return None if values is None else np.where(values < 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)

    active = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
    curves.uv_map = lambda name: on_emitter(system.uv_on_emitter, "uv_no", mesh.uv_layers.find(name or active))
    curves.attribute = color
    return curves
