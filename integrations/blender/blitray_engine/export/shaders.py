"""From shader nodes to the keys of materials. In a mix, `first` and `second` hold such keys again."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .converter_nodes import turned
from .graph import Graph, Node, Value
from .input_nodes import STRAND, geometry, named_attribute, normal_of, radial_tangent
from .tables import Keys

BLACK: Keys = {"color": 0.0, "specular": 0.0}
CLEAR: Keys = BLACK | {"alpha": 0.0}
GLASS: Keys = {"transmission": 1.0, "keeps_radiance": True, "against_air": True}


def _share(value: Value, most: float = 1.0) -> Any:
    """Within a key's range. The kernels see to that of a node."""
    return value if isinstance(value, str) else np.clip(value, 0, most).tolist()


def _is_zero(value: Value) -> bool:
    return not isinstance(value, str) and not np.any(value)


def _ior(node: Node, key: str = "IOR") -> Any:
    ior: Any = node(key)
    if isinstance(ior, str):
        return ior
    if not 1 <= ior <= 6:
        node.graph.note(f"'{key}' of {node.source.bl_label} is kept between 1 and 6")
    return min(max(ior, 1), 6)


def _roughness(node: Node, stretch: Value = 0.0, rotation: Value = 0.0) -> Keys:
    """GGX's alpha is divided by 1 - stretch along the tangent, and multiplied by that across it."""
    graph, roughness = node.graph, _share(node("Roughness"))
    if _is_zero(stretch):
        return {"roughness": roughness}
    ratio = graph.math("subtract", 1.0, graph.math("minimum", stretch, 0.99))
    alpha = graph.math("multiply", roughness, roughness)
    across, along = graph.math("multiply", alpha, ratio), graph.math("minimum", graph.math("divide", alpha, ratio), 1.0)
    excess = graph.math("divide", graph.math("subtract", along, across), graph.math("subtract", 1.0, across))
    tangent = node.optional("Tangent") or radial_tangent(graph)
    tangent = turned(graph, tangent, geometry(graph, "normal"), graph.times(rotation, 2 * math.pi))
    return {
        "roughness": graph.math("sqrt", across),
        "anisotropy": graph.math("sqrt", excess),
        "anisotropy_direction": graph.to_world(tangent),
    }


def _principled_roughness(node: Node, anisotropy: Value, rotation: Value) -> Keys:
    if _is_zero(anisotropy):
        return _roughness(node)
    ratio = node.graph.math("sqrt", node.graph.math("multiply_add", _share(anisotropy), -0.9, 1.0))
    return _roughness(node, node.graph.math("subtract", 1.0, ratio), rotation)


def _film(node: Node) -> Keys:
    thickness = node("Thin Film Thickness") if node.has("Thin Film Thickness") else 0.0
    if _is_zero(thickness):
        return {}
    given = (
        {"texture": node.graph.math("divide", thickness, 3000.0), "factor": 3000.0}
        if isinstance(thickness, str)
        else _share(thickness, 3000)
    )
    return {
        "iridescence": 1.0,
        "iridescence_ior": _ior(node, "Thin Film IOR"),
        "iridescence_thickness": given,
        "iridescence_thinnest": 0.0,
    }


def _emission(graph: Graph, color: Value, strength: Value) -> Keys:
    if _is_zero(color) or _is_zero(strength):
        return {}
    return {"emission": _share(graph.times(color, strength), 1e15), "emit_both_sides": True}


def _subsurface(node: Node, weight: Value, radius: str, scale: str) -> Keys:
    if _is_zero(weight):
        return {}
    # Cycles shortens the radius in every method but that for skin.
    radii = node.graph.times(
        node.graph.times(node(radius), node(scale)), 1.0 if "SKIN" in _walk(node) else 0.25 / math.pi
    )
    return {
        "subsurface": _share(weight),
        "subsurface_radius": radii if isinstance(radii, str) else np.maximum(radii, 1e-6).tolist(),
    }


def _walk(node: Node) -> str:
    return str(getattr(node.source, "subsurface_method", None) or node.source.falloff)


def _specular(node: Node, coat_tint: Value) -> Keys:
    """The level multiplies the reflectance head-on, by way of another index."""
    level, tint, ior = node("Specular IOR Level"), node.graph.times(node("Specular Tint"), coat_tint), _ior(node)
    graph = node.graph
    if not isinstance(level, float) or isinstance(ior, str):
        amplitude = graph.math("divide", graph.math("subtract", ior, 1.0), graph.math("add", ior, 1.0))
        scaled = graph.math("multiply", graph.math("sqrt", graph.math("multiply", level, 2.0)), amplitude)
        scaled = graph.math("minimum", scaled, 5 / 7)
        other = graph.math("divide", graph.math("add", 1.0, scaled), graph.math("subtract", 1.0, scaled))
        return {"ior": other, "specular_color": _share(tint, 1e15)}
    root = min(math.sqrt(2 * max(level, 0)) * (ior - 1) / (ior + 1), 5 / 7)
    return {"ior": (1 + root) / (1 - root), "specular_color": _share(tint, 1e15)} if root > 0 else {"specular": 0.0}


def _layers(node: Node) -> Keys:
    keys = _film(node)
    if not _is_zero(coat := node("Coat Weight")):
        keys |= {
            "coat": _share(coat),
            "coat_roughness": _share(node("Coat Roughness")),
            "coat_ior": _ior(node, "Coat IOR"),
        }
        keys["coat_normal"] = normal_of(node, "Coat Normal")
    if not _is_zero(sheen := node("Sheen Weight")):
        node.graph.note("sheen has another lobe than in Cycles")
        keys |= {
            "sheen": _share(node.graph.times(sheen, node("Sheen Tint"))),
            "sheen_roughness": _share(node("Sheen Roughness")),
        }
    return keys


def _principled(node: Node) -> Keys:
    graph, color, metallic = node.graph, node("Base Color"), _share(node("Metallic"))
    node.require("Diffuse Roughness", 0.0)
    tint: Value = 1.0
    if not _is_zero(node("Coat Weight")) and node("Coat Tint") != (1, 1, 1):
        # Light crosses the coat at a slant, on average about this much longer.
        tint = graph.vector_math("mix", 1.0, graph.vector_math("power", node("Coat Tint"), 1.15), node("Coat Weight"))
    common = (
        _principled_roughness(node, node("Anisotropic"), node("Anisotropic Rotation"))
        | _layers(node)
        | {"normal": normal_of(node)}
    )
    opaque = common | _specular(node, tint) | {"color": _share(graph.times(color, tint)), "metallic": metallic}
    opaque |= _subsurface(node, node("Subsurface Weight"), "Subsurface Radius", "Subsurface Scale")
    whole = {"alpha": _share(node("Alpha"))} | _emission(graph, node("Emission Color"), node("Emission Strength"))
    transmission = _share(node("Transmission Weight"))
    if _is_zero(transmission) or metallic == 1:
        return opaque | whole
    # Its colour is that of a way in and out again.
    glass = common | _roughness(node) | GLASS | {"anisotropy": 0.0, "ior": _ior(node)}
    glass |= {
        "color": _share(graph.times(graph.root(color), tint)),
        "specular_color": _share(node("Specular Tint"), 1e15),
    }
    if transmission == 1 and _is_zero(metallic):
        return glass | whole
    dielectric = graph.math("subtract", 1.0, metallic)
    share = graph.times(transmission, dielectric)
    opaque["metallic"] = graph.math("divide", metallic, graph.math("subtract", 1.0, share))
    return {"first": opaque, "second": glass, "mix": share} | whole


def _plain(node: Node, **keys: Any) -> Keys:
    return {"color": _share(node("Color")), "normal": normal_of(node)} | keys


def _diffuse(node: Node) -> Keys:
    node.require("Roughness", 0.0)
    return _plain(node, specular=0.0)


def _glossy(node: Node) -> Keys:
    """A conductor with these constants reflects all light at every angle."""
    stretch, rotation = node("Anisotropy"), node("Rotation")
    if isinstance(stretch, float) and stretch < 0:
        stretch, rotation = -stretch, node.graph.math("add", rotation, 0.25)
    elif not _is_zero(stretch):
        rotation = node.graph.math("add", rotation, 0.25)
    return _plain(node, metallic=1.0, conductor_k=1.0, **_roughness(node, stretch, rotation))


def _metallic(node: Node) -> Keys:
    keys = _principled_roughness(node, node("Anisotropy"), node("Rotation")) | _film(node) | {"normal": normal_of(node)}
    if node.source.fresnel_type == "F82":
        return keys | {"metallic": 1.0, "color": _share(node("Base Color"))}
    return keys | {
        "conductor_eta": _share(node("IOR"), 1000),
        "conductor_k": _share(node("Extinction"), 1000),
    }


def _glass(node: Node) -> Keys:
    specular = 1.0 if node.source.type == "BSDF_GLASS" else 0.0
    return _plain(
        node,
        **GLASS,
        ior=_ior(node),
        specular=specular,
        **_roughness(node),
        **_film(node),
    )


def _transparent(node: Node) -> Keys:
    if node("Color") == (1, 1, 1):
        return CLEAR
    return {
        "color": _share(node("Color")),
        "transmission": 1.0,
        "thin": True,
        "ior": 1.0,
        "roughness": 0.0,
        "specular": 0.0,
    }


def _mix(node: Node) -> Keys:
    graph, share = node.graph, _share(node(0))
    if share in (0, 1):
        return shader_at(node, 2 if share else 1)
    first, second = shader_at(node, 1), shader_at(node, 2)
    if CLEAR not in (first, second):
        return {"first": first, "second": second, "mix": share}
    # As an alpha, an image can be left to traversal.
    solid, alpha = (second, share) if first == CLEAR else (first, graph.math("subtract", 1.0, share))
    return solid | {"alpha": graph.times(alpha, solid.get("alpha", 1.0))}


def _sheen(node: Node) -> Keys:
    node.graph.note("sheen has another lobe than in Cycles")
    return BLACK | {
        "sheen": _share(node("Color")),
        "sheen_roughness": _share(node("Roughness")),
        "normal": normal_of(node),
    }


def _hair(node: Node) -> Keys:
    graph, source = node.graph, node.source
    if source.model != "CHIANG":
        graph.note(f"{source.bl_label} takes Chiang's model")

    def varied(key: str, spread: str) -> Value:
        if _is_zero(node(spread)):
            return node(key)
        random = node.optional("Random") or graph.channel(named_attribute(graph, STRAND), "b")
        factor = graph.math("multiply_add", graph.math("multiply_add", random, 2.0, -1.0), node(spread), 1.0)
        return graph.math("multiply", node(key), factor)

    keys = {
        "hair": True,
        "roughness": _share(varied("Roughness", "Random Roughness")),
        "hair_radial_roughness": _share(varied("Radial Roughness", "Random Roughness")),
        "hair_coat": _share(node.constant("Coat")),
        "hair_tilt": min(max(-math.degrees(node.constant("Offset")), -90), 90),
        "ior": _ior(node),
    }
    if source.parametrization == "COLOR":
        return keys | {"color": _share(node("Color"))}
    if source.parametrization == "ABSORPTION":
        return keys | {"hair_absorption": _share(node("Absorption Coefficient"), 1e15)}
    # Cycles has its own colours for the two pigments.
    left = graph.math("maximum", graph.math("subtract", 1.0, varied("Melanin", "Random Color")), 1e-4)
    pigment = graph.vector_math("mix", (0.506, 0.841, 1.653), (0.343, 0.733, 1.924), node("Melanin Redness"))
    absorption = graph.times(pigment, graph.math("logarithm", left, 1 / math.e))
    return keys | {"hair_absorption": absorption, "color": _share(node("Tint"))}


_SHADERS: dict[str, Callable[[Node], Keys]] = {
    "BSDF_PRINCIPLED": _principled,
    "BSDF_DIFFUSE": _diffuse,
    "BSDF_GLOSSY": _glossy,
    "BSDF_METALLIC": _metallic,
    "BSDF_GLASS": _glass,
    "BSDF_REFRACTION": _glass,
    "BSDF_TRANSPARENT": _transparent,
    "BSDF_SHEEN": _sheen,
    "BSDF_HAIR_PRINCIPLED": _hair,
    "BSDF_TRANSLUCENT": lambda node: _plain(
        node, specular=0.0, diffuse_transmission=1.0, diffuse_transmission_color=_share(node("Color"))
    ),
    "SUBSURFACE_SCATTERING": lambda node: _plain(node, specular=0.0, **_subsurface(node, 1.0, "Radius", "Scale")),
    "EMISSION": lambda node: BLACK | _emission(node.graph, node("Color"), node("Strength")),
    "BACKGROUND": lambda node: BLACK | _emission(node.graph, node("Color"), node("Strength")),
    "MIX_SHADER": _mix,
    "ADD_SHADER": lambda node: {"first": shader_at(node, 0), "second": shader_at(node, 1), "add": True},
}


def shader_at(node: Node, key: str | int) -> Keys:
    """A colour or number in a shader's place glows."""
    link = node.linked(key)
    if link is None:
        return BLACK
    source, output = link
    if output.type != "SHADER":
        return BLACK | _emission(node.graph, node.graph.output(source, output) or 0.0, 1.0)
    if translate := _SHADERS.get(source.source.type):
        if getattr(source.source, "distribution", "GGX") in ("BECKMANN", "ASHIKHMIN_SHIRLEY"):
            node.graph.note(f"{source.source.bl_label} takes GGX as its distribution")
        return translate(source)
    stand_in = "diffuse" if source.has("Color") else "black"
    node.graph.note(f"the shader {source.source.bl_label} has no counterpart, and is {stand_in}")
    return {"color": _share(source("Color")), "specular": 0.0} if source.has("Color") else BLACK
