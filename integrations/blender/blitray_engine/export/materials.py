"""Materials and the world, as tables."""

import dataclasses
import math
from typing import Any

from . import converter_nodes, input_nodes, texture_nodes
from .assets import Assets
from .graph import Graph, Interior, Needs, Node, Value
from .shaders import BLACK, shader_at
from .tables import Keys, Note, Tables, plain_name
from .volumes import medium_keys

_TRANSLATORS = input_nodes.TRANSLATORS | texture_nodes.TRANSLATORS | converter_nodes.TRANSLATORS


@dataclasses.dataclass
class Context:
    """What any node tree may need."""

    assets: Assets
    note: Note
    scene: Any

    def graph(self, kind: str, name: str, owner: Any) -> tuple[Graph, Node | None]:
        """With the output node of a material, light or world, if that uses nodes."""
        graph = Graph(name, _TRANSLATORS, self.assets, lambda what: self.note(f"{kind} '{owner.name}': {what}"))
        graph.scene, graph.camera = self.scene, self.scene.camera
        tree = owner.node_tree
        if tree is not None and hasattr(owner, "inline_shader_nodes"):  # which unrolls zones and closures
            graph.holder = owner.inline_shader_nodes()
            tree = graph.holder.node_tree
        elif not owner.use_nodes:
            tree = None
        output = tree.get_output_node("CYCLES") if tree is not None else None
        return graph, None if output is None else Node(graph, output)


@dataclasses.dataclass
class Material:
    name: str
    tables: Tables
    needs: Needs


def _bumps(output: Node, method: str) -> str | None:
    """What its displacement makes of the surface's normal."""
    link, graph = output.linked("Displacement"), output.graph
    if link is None or method == "DISPLACEMENT":
        return None
    node, normal = link[0], graph.add("geometry", output="normal")
    own = graph.add("transform", vector=graph.add("coordinates", output="normal"), space="to_world", type="vector")
    stretch = graph.vector_math("dot_product", own, normal)
    if node.source.type == "DISPLACEMENT":
        height, distance = node("Height"), graph.times(node("Scale"), stretch if node.source.space == "OBJECT" else 1.0)
    else:
        height, distance = graph.vector_math("dot_product", output("Displacement"), graph.from_world(normal)), 1.0
    # On a displaced surface, Cycles sets the world's heights against the object's own lengths.
    return graph.add("bump", height=height, distance=graph.times(distance, stretch) if method == "BOTH" else distance)


def _add_tables(graph: Graph, name: str, keys: Keys, normal: str | None) -> str:
    parts = {key: _add_tables(graph, f"{name}.{key}", keys[key], normal) for key in ("first", "second") if key in keys}
    own = keys | parts if parts else keys | {"normal": keys.get("normal") or normal, "diffuse_keeps_normal": True}
    graph.tables["material", name] = {key: value for key, value in own.items() if value is not None}
    return name


def _with_medium(output: Node, keys: Keys, interior: Interior) -> Keys:
    medium = medium_keys(output, interior)
    if not medium:
        return keys
    if output.linked("Surface") is None or keys.get("alpha") == 0:
        return medium | {"boundary": True}
    return (
        keys | medium | {"holds_medium": True} if {"transmission", "first", "diffuse_transmission"} & {*keys} else keys
    )


def export_material(
    context: Context, material: Any, hidden_from: tuple[str, ...], inside: tuple[str, Interior] | None = None
) -> Material:
    """`hidden_from` has outputs of a light_path node, for the rays that pass through it. With `inside`, it is made for
    the object of that name."""
    owner, interior = ((inside[0],), inside[1]) if inside else ((), Interior())
    name = ".".join([plain_name(material.name_full) if material else "no material", *hidden_from, *owner])
    if material is None:
        graph, output = Graph(name, {}, context.assets, context.note), None
    else:
        graph, output = context.graph("material", name, material)
    normal = None
    if output is not None:
        keys, method = _with_medium(output, shader_at(output, "Surface"), interior), material.displacement_method
        normal = _bumps(output, method)
        if method != "BUMP" and output.linked("Displacement"):
            offset = graph.to_world(output("Displacement"))
            keys = keys | {"displacement_offset": offset, "displacement_moves_normals": method != "BOTH"}
    elif material is not None:
        keys = (
            BLACK
            if material.node_tree and material.use_nodes
            else {"color": material.diffuse_color[:3], "specular": 0.0}
        )
    else:
        keys = {"color": 0.8}
    for rays in hidden_from:
        is_seen = graph.math("subtract", 1.0, graph.add("light_path", output=rays))
        keys = keys | {"alpha": graph.times(keys.get("alpha", 1.0), is_seen)}
    _add_tables(graph, name, keys, normal)
    return Material(name, graph.tables, graph.needs)


def export_volume_material(context: Context, material: Any, owner: str, interior: Interior) -> Material:
    """For a Volume object, which has no surface, and is grey smoke if it has no material."""
    name = f"{plain_name(material.name_full) if material else 'no material'}.{owner}"
    if material is None:
        graph = Graph(name, {}, context.assets, context.note)
        graph.interior = interior
        density = input_nodes.grid(graph, "density") or 0.0
        keys = {"density": density, "scattering": interior.density / 2, "absorption": interior.density / 2}
    else:
        graph, output = context.graph("material", name, material)
        keys = {} if output is None else medium_keys(output, interior)
    graph.tables["material", name] = keys | {"boundary": True}
    return Material(name, graph.tables, graph.needs)


def _radiance(graph: Graph, keys: Keys) -> Value:
    if "first" not in keys:
        value = keys.get("emission", 0.0)
        return tuple(value) if isinstance(value, list) else value
    first, second = _radiance(graph, keys["first"]), _radiance(graph, keys["second"])
    return (
        graph.vector_math("add", first, second)
        if "add" in keys
        else graph.add("mix", a=first, b=second, factor=keys["mix"])
    )


def _daylight(sky: Node, strength: float) -> Keys:
    """The factors give a level floor about the light that it has in Cycles, for a sun from 10 to 60 degrees high."""
    source = sky.source
    sky.graph.note("its Sky Texture is taken as blitray's own sky, with the same sun")
    if source.sky_type in ("PREETHAM", "HOSEK_WILKIE"):
        x, y, z = source.sun_direction
        elevation, azimuth, scale = math.atan2(z, math.hypot(x, y)), math.atan2(x, y), 1
    else:
        elevation, azimuth, scale = (
            source.sun_elevation,
            source.sun_rotation,
            42 if source.sky_type == "MULTIPLE_SCATTERING" else 37,
        )
    return {
        "sun_elevation": min(max(math.degrees(elevation), -10), 90),
        "sun_azimuth": math.degrees(azimuth),
        "strength": scale * strength,
    }


def _plain_sky(output: Node) -> Keys | None:
    """Daylight, or an image that is at most turned about Z, needs no graph."""
    background = output.linked("Surface")
    link = background[0].linked("Color") if background and background[0].source.type == "BACKGROUND" else None
    if background is None or link is None or link[0].source.type not in ("TEX_ENVIRONMENT", "TEX_SKY"):
        return None
    sky, strength = link[0], background[0]("Strength")
    if sky.source.type == "TEX_SKY":
        return _daylight(sky, max(background[0].constant("Strength"), 0))
    if (
        not isinstance(strength, float)
        or texture_nodes.is_missing(sky.source.image)
        or sky.source.projection != "EQUIRECTANGULAR"
    ):
        return None
    turn, vector = -sky.source.texture_mapping.rotation.z, sky.linked("Vector")
    if vector and vector[0].source.type == "MAPPING":
        mapping, angles = vector[0], vector[0]("Rotation")
        if isinstance(angles, str) or (mapping("Location"), mapping("Scale"), mapping.constant("Rotation")[:2]) != (
            (0, 0, 0),
            (1, 1, 1),
            (0, 0),
        ):
            return None
        turn += mapping.constant("Rotation")[2] * (1 if mapping.source.vector_type == "TEXTURE" else -1)
        vector = mapping.linked("Vector")
        if vector is None:
            return None
    keys = texture_nodes.image_keys(sky)
    if (vector and vector[1].identifier != "Generated") or (
        keys["color_space"] == "linear" and not sky.source.image.is_float
    ):
        return None
    return {"file": keys["file"], "strength": max(strength, 0), "rotate": math.degrees(turn)}


def export_world(context: Context, world: Any) -> Tables:
    if world is None:
        return {("environment", ""): {"color": 0.0}, ("fog", ""): {}}
    graph, output = context.graph("world", "world", world)
    graph.is_world = True
    if output is None:
        return {("environment", ""): {"color": world.color[:]}, ("fog", ""): {}}
    medium = medium_keys(output, Interior())
    fog = {key: medium[key] for key in ("absorption", "scattering") if key in medium and "density" not in medium}
    if fog:
        fog["anisotropy"] = medium["scattering_anisotropy"]
        graph.note("its volume ends a little beyond the scene")
    if medium.keys() & {"density", "volume_emission"}:
        graph.note("its volume can neither vary nor glow, so that is left out; put it in a cube")
    keys = _plain_sky(output)
    if keys is None:
        radiance = _radiance(graph, shader_at(output, "Surface"))
        keys = {"graph" if isinstance(radiance, str) else "color": radiance}
    return graph.tables | {("environment", ""): keys, ("fog", ""): fog}
