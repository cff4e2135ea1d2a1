"""The nodes that work on numbers, vectors and colours."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .graph import Graph, Node, Translator, Value

_SAMPLES = 257  # of a curve; Cycles takes as many


def _operands(node: Node) -> list[Value]:
    return [node(i) for i, socket in enumerate(node.source.inputs) if socket.enabled]


def _math(node: Node, _: str) -> Value:
    operands = dict(zip("abc", _operands(node), strict=False))
    return node.graph.add(
        "math", operation=node.source.operation.lower(), **operands, clamp=node.source.use_clamp or None
    )


def _vector_math(node: Node, _: str) -> Value:
    operation = node.source.operation.lower()
    return node.graph.vector_math(
        {"scale": "multiply", "fraction": "fract"}.get(operation, operation), *_operands(node)
    )


def _mix(node: Node, _: str) -> Value:
    graph, source = node.graph, node.source
    factor, a, b = _operands(node)
    if source.type == "MIX_RGB":
        return graph.add("mix", blend=source.blend_type.lower(), factor=factor, a=a, b=b, clamp=source.use_clamp)
    if source.data_type != "RGBA":
        return graph.vector_math(
            "mix", a, b, graph.vector_math("clamp", factor, 0.0, 1.0) if source.clamp_factor else factor
        )
    clamps = {"clamp_factor": source.clamp_factor, "clamp": source.clamp_result}
    return graph.add("mix", blend=source.blend_type.lower(), factor=factor, a=a, b=b, **clamps)


def _map_range(node: Node, _: str) -> Value:
    keys = dict(zip(("value", "from_min", "from_max", "to_min", "to_max", "steps"), _operands(node), strict=False))
    if isinstance(steps := keys.get("steps"), tuple):
        keys["steps"] = steps[0]
    return node.graph.add(
        "map_range", **keys, interpolation=node.source.interpolation_type.lower(), clamp=node.source.clamp
    )


def _clamp(node: Node, _: str) -> Value:
    value, low, high = _operands(node)
    if node.source.clamp_type == "RANGE":
        low, high = node.graph.math("minimum", low, high), node.graph.math("maximum", low, high)
    return node.graph.math("clamp", value, low, high)


def _ramp(node: Node, output: str) -> Value:
    ramp = node.source.color_ramp
    is_plain = ramp.color_mode == "RGB" and ramp.interpolation in ("LINEAR", "CONSTANT", "EASE")
    if is_plain:
        stops = [(element.position, element.color[:]) for element in ramp.elements]
    else:
        stops = [(place, ramp.evaluate(place)) for place in np.linspace(0, 1, _SAMPLES).tolist()]
    color = node.graph.add(
        "ramp",
        value=node(0),
        stops=[[place, rgba[:3], rgba[3]] for place, rgba in stops],
        interpolation=ramp.interpolation.lower() if is_plain else None,
    )
    return node.graph.channel(color, "a") if output == "Alpha" else color


def _curves(node: Node, _: str) -> Value:
    mapping = node.source.mapping
    mapping.initialize()
    curves = list(mapping.curves)

    def parts_at(place: float) -> list[float]:
        common = mapping.evaluate(curves[3], place) if len(curves) == 4 else place
        return [mapping.evaluate(curves[i % len(curves)], common) for i in range(3)]

    ends = [point.location.x for curve in curves for point in curve.points]
    places = np.linspace(min(ends), max(ends), _SAMPLES)
    values = np.array([parts_at(place) for place in places])
    if mapping.extend == "EXTRAPOLATED":
        places, values = (
            np.concatenate([[a[0] + 1e5 * (a[0] - a[1])], a, [a[-1] + 1e5 * (a[-1] - a[-2])]]) for a in (places, values)
        )
    return node.graph.add(
        "curves", factor=node(0), value=node(1), stops=list(zip(places.tolist(), values.tolist(), strict=True))
    )


def turned(graph: Graph, vector: Value, axis: Value, angle: Value) -> str:
    """Rodrigues's formula."""
    axis = graph.vector_math("normalize", axis)
    flat = graph.vector_math("mix", graph.vector_math("project", vector, axis), vector, graph.math("cosine", angle))
    return graph.vector_math(
        "multiply_add", graph.vector_math("cross_product", axis, vector), graph.math("sine", angle), flat
    )


def _vector_rotate(node: Node, _: str) -> Value:
    graph, kind = node.graph, node.source.rotation_type
    arm = graph.vector_math("subtract", node("Vector"), node("Center"))
    if kind == "EULER_XYZ":
        degrees = graph.vector_math("degrees", node("Rotation"))
        arm = graph.add("mapping", vector=arm, rotate=degrees, type="texture" if node.source.invert else "point")
    else:
        axis = node("Axis") if kind == "AXIS_ANGLE" else tuple(float(kind[0] == each) for each in "XYZ")
        arm = turned(graph, arm, axis, graph.times(node("Angle"), -1.0 if node.source.invert else 1.0))
    return graph.vector_math("add", arm, node("Center"))


def _mapping(node: Node, _: str) -> Value:
    graph = node.graph
    keys = {
        "location": node("Location"),
        "rotate": graph.vector_math("degrees", node("Rotation")),
        "scale": node("Scale"),
    }
    return graph.add("mapping", vector=graph.named(node("Vector")), type=node.source.vector_type.lower(), **keys)


def _space(node: Node) -> str:
    return str(getattr(node.source, "mode", "RGB")).lower()


def _separate(node: Node, output: str) -> Value:
    part = [socket.identifier for socket in node.source.outputs].index(output)
    return node.graph.add("separate", value=node(0), space=_space(node), output="xyz"[part])


def _brightness(node: Node, _: str) -> Value:
    graph, contrast = node.graph, node("Contrast")
    offset = graph.math("multiply_add", contrast, -0.5, node("Bright"))
    return graph.vector_math(
        "maximum", graph.vector_math("multiply_add", node(0), graph.math("add", contrast, 1.0), offset), 0.0
    )


def _gamma(node: Node, _: str) -> Value:
    graph, color = node.graph, node(0)
    return graph.vector_math(
        "select", graph.vector_math("less_than", color, 0.0), color, graph.vector_math("power", color, node(1))
    )


def _direct(kind: str, keys: str, **fixed: Callable[[Node], Any]) -> Translator:
    """For a node whose inputs are those keys, in their order."""
    return lambda node, _: node.graph.add(
        kind, **dict(zip(keys.split(), _operands(node), strict=True)), **{key: get(node) for key, get in fixed.items()}
    )


TRANSLATORS: dict[str, Translator] = {
    "MATH": _math,
    "VECT_MATH": _vector_math,
    "MIX": _mix,
    "MIX_RGB": _mix,
    "MAP_RANGE": _map_range,
    "CLAMP": _clamp,
    "VALTORGB": _ramp,
    "CURVE_RGB": _curves,
    "CURVE_VEC": _curves,
    "CURVE_FLOAT": _curves,
    "VECTOR_ROTATE": _vector_rotate,
    "MAPPING": _mapping,
    "SEPXYZ": _separate,
    "SEPARATE_COLOR": _separate,
    "COMBXYZ": _direct("combine", "x y z"),
    "COMBINE_COLOR": _direct("combine", "x y z", space=_space),
    "HUE_SAT": _direct("hue_saturation", "hue saturation value factor color"),
    "BLACKBODY": lambda node, _: node.graph.add("blackbody", temperature=node.graph.math("minimum", node(0), 12000.0)),
    "BRIGHTCONTRAST": _brightness,
    "GAMMA": _gamma,
    "INVERT": lambda node, _: node.graph.vector_math(
        "mix", node(1), node.graph.vector_math("subtract", 1.0, node(1)), node(0)
    ),
    "RGBTOBW": lambda node, _: node.graph.channel(node.graph.named(node(0)), "luminance"),
}
