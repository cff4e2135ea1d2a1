"""Lights, as tables."""

import math
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from .graph import Graph, Node
from .materials import Context
from .tables import TO_Y_UP, Keys, Tables

# What Blender's IES node gives for a candela, over what blitray's reader does.
_IES_SCALE = 4 * math.pi / 177.83 * 683


def _profile(node: Node) -> str | None:
    """Blender counts its horizontal angles clockwise."""
    source, graph = node.source, node.graph
    if source.mode == "INTERNAL":
        file = source.ies and graph.assets.store(source.ies.as_string().encode(), ".ies")
    else:
        file = bpy.path.abspath(source.filepath, library=source.id_data.library)
    return graph.texture(file=file, scale=(-1, 1)) if file else None


def _from_nodes(output: Node) -> tuple[Any, Keys]:
    """The colour that a light's nodes multiply it by, and further keys."""
    link = output.linked("Surface")
    if link is None or link[0].source.type != "EMISSION":
        output.graph.note("only an Emission shader is read of its nodes")
        return np.ones(3), {}
    emission = link[0]
    keys: Keys = {}
    color, strength = emission.linked("Color"), emission.linked("Strength")
    if color and color[0].source.type == "BLACKBODY":
        keys["temperature"], tint = min(max(color[0].constant("Temperature"), 800), 12000), np.ones(3)
    else:
        tint = np.array(emission.constant("Color"))
    if strength and strength[0].source.type == "TEX_IES" and (profile := _profile(strength[0])):
        return tint * strength[0].constant("Strength") * _IES_SCALE, keys | {"profile": profile}
    return tint * emission.constant("Strength"), keys


def _shape(light: Any, scale: Any, graph: Graph) -> tuple[Keys, float]:
    """Its keys, and its intensity along its axis for each watt."""
    is_normalized = getattr(light, "normalize", True)
    if light.type == "SUN":
        area = math.pi * math.sin(light.angle / 2) ** 2 or 1
        return {"angle": math.degrees(light.angle)}, 1 if is_normalized else area
    if light.type == "AREA":
        width = max(abs(light.size * scale.x), 1e-6)
        height = max(abs((light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size) * scale.y), 1e-6)
        is_round = light.shape in ("DISK", "ELLIPSE")
        half_spread = min(max(light.spread, math.radians(0.1)), math.pi) / 2
        keys = {
            "shape": "disk" if is_round else "rectangle",
            "size": (width, height),
            "spread": min(max(math.degrees(light.spread), 0.1), 180),
        }
        area = 1 if is_normalized else width * height * (math.pi / 4 if is_round else 1)
        return keys, area / (math.pi * (1 - half_spread / math.tan(half_spread)))
    keys = {"radius": light.shadow_soft_size, "soft_falloff": light.use_soft_falloff}
    if light.type == "SPOT":
        edge = math.cos(light.spot_size / 2)
        # A spot that is scaled along its axis is narrower.
        widen = math.sqrt(abs(scale.x * scale.y)) / max(abs(scale.z), 1e-9)
        for key, cosine in (("cone", edge), ("inner_cone", edge + (1 - edge) * light.spot_blend)):
            keys[key] = math.degrees(math.atan2(math.sqrt(max(1 - cosine**2, 0)) * widen, cosine))
        keys["falloff"] = "smooth"
        if not math.isclose(abs(scale.x), abs(scale.y), rel_tol=0.01):
            graph.note("its cone is round, though the spot is scaled unevenly")
    area = 1 if is_normalized else 4 * math.pi * light.shadow_soft_size**2 or 4
    return keys, area / (4 * math.pi)


def export_light(context: Context, name: str, owner: Any, matrix: Any) -> Tables:
    light = owner.data
    if getattr(getattr(light, "cycles", None), "is_portal", False):
        return {}
    graph, output = context.graph("light", f"light.{name}", light)
    tint, keys = _from_nodes(output) if output is not None else (np.ones(3), {})
    if getattr(light, "use_temperature", False):
        tint = tint * light.temperature_color[:]
    if not (light.use_shadow and owner.visible_diffuse and owner.visible_glossy and owner.visible_transmission):
        graph.note("it casts shadows and lights every kind of surface, whatever its settings")
    shape, intensity = _shape(light, matrix.to_scale(), graph)
    intensity *= light.energy * 2 ** getattr(light, "exposure", 0)
    if intensity < 0:
        graph.note("it is negative, and is left out")
    placed = TO_Y_UP @ matrix
    if placed.to_3x3().determinant() == 0:
        return {}
    keys |= shape | {
        "type": light.type.lower(),
        "position": placed.translation[:],
        "direction": (placed.to_3x3() @ Vector((0, 0, -1))).normalized()[:],
        # Blender has a profile's angle 0 along -Y, which is a quarter turn from an area's width.
        "up": (
            placed.to_3x3() @ Vector((1, 0, 0) if "profile" in keys and light.type != "AREA" else (0, 1, 0))
        ).normalized()[:],
        "intensity": np.maximum(tint * light.color[:] * intensity, 0).tolist(),
        "camera_visible": owner.visible_camera and light.type != "SUN",
    }
    return graph.tables | {("light", name): keys}
