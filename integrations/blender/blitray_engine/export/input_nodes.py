"""The nodes that read the surface, the object, the camera or the ray."""

from urllib.parse import quote

from mathutils import Matrix

from .graph import Graph, Node, Translator, Value
from .tables import rows_of


def attribute_name(name: str) -> str:
    """One word, and none that blitray has a use for."""
    return "a." + quote(name, safe="")


def uv_attribute_name(name: str) -> str:
    return "uv." + quote(name, safe="")


# Attributes that curves and points are given. The first has the share of its length, that length, a random number
# and its thickness; the second has its centre and radius.
STRAND, POINT = ".strand", ".point"


def named_attribute(graph: Graph, name: str) -> str:
    graph.needs.attributes.add(name)
    return graph.add("attribute", attribute=attribute_name(name))


def grid(graph: Graph, name: str, blends: bool = True) -> str | None:
    """One of the object's, if it has it. Unless it `blends`, it is one of the eight voxels, drawn by their weights."""
    if graph.interior is None or not name:
        return None
    graph.needs.grids = True
    found = graph.interior.grid(name)
    if found is None:
        return None
    to_collider = Matrix.Translation(graph.interior.middle).inverted()
    texture = graph.texture(file=found.file, grid_matrix=rows_of(to_collider))
    if blends:
        return texture
    place = graph.transform(in_object(graph), found.to_object.inverted_safe())
    voxel = graph.vector_math("floor", graph.plus(place, graph.add("white_noise", vector=place, output="color")))
    return graph.add("image", image=texture, vector=graph.transform(voxel, to_collider @ found.to_object))


def in_object(graph: Graph) -> str:
    point = graph.add("coordinates", output="object")
    return point if graph.interior is None else graph.named(graph.plus(point, graph.interior.middle))


def geometry(graph: Graph, output: str) -> str:
    return graph.from_world(graph.add("geometry", output=output))


def generated(graph: Graph) -> str:
    if graph.is_world:
        return geometry(graph, "position")
    if graph.interior is not None:
        graph.needs.texture_space = True
        return graph.transform(in_object(graph), graph.interior.to_generated)
    graph.needs.generated = True
    return graph.add("coordinates", output="generated")


def uv_map(graph: Graph, name: str = "") -> str:
    if name not in graph.needs.uv_maps:
        graph.needs.uv_maps.append(name)
    if name == graph.needs.uv_maps[0]:
        return graph.add("coordinates", output="uv")
    return graph.add("attribute", attribute=uv_attribute_name(name))


def radial_tangent(graph: Graph, axis: str = "Z") -> str:
    """Around an axis of the object."""
    outwards = graph.vector_math("subtract", generated(graph), 0.5)
    around = graph.vector_math("cross_product", tuple(float(axis == each) for each in "XYZ"), outwards)
    in_world = graph.from_world(graph.add("transform", vector=around, space="to_world", type="normal"))
    along = graph.vector_math("project", in_world, geometry(graph, "normal"))
    return graph.vector_math("normalize", graph.vector_math("subtract", in_world, along))


def camera_matrix(graph: Graph) -> Matrix:
    """From the world, to a space that looks along +Z."""
    placed = graph.camera.matrix_world.normalized() if graph.camera else Matrix()
    return Matrix.Diagonal((1, 1, -1, 1)) @ placed.inverted()


def _in_camera(graph: Graph) -> str:
    matrix = camera_matrix(graph)
    return graph.transform(geometry(graph, "position"), matrix.to_3x3().to_4x4() if graph.is_world else matrix)


def _window(graph: Graph) -> Value | None:
    if graph.camera is None or graph.camera.data.type != "PERSP":
        return None
    right_top, _, left_bottom, _ = graph.camera.data.view_frame(scene=graph.scene)
    point = _in_camera(graph)
    on_frame = graph.vector_math("divide", graph.times(point, -right_top.z), graph.channel(point, "b"))
    return graph.add(
        "map_range", value=on_frame, from_min=left_bottom[:], from_max=right_top[:], to_max=(1.0, 1.0, 0.0), clamp=False
    )


def _coordinates(node: Node, output: str) -> Value | None:
    graph = node.graph
    if output == "Object" and node.source.object:
        return graph.transform(geometry(graph, "position"), node.source.object.matrix_world.inverted_safe())
    if output == "Generated" or (graph.is_world and output in ("Object", "Reflection")):
        return generated(graph)
    if output == "Normal" and graph.is_world:
        return geometry(graph, "normal")
    if output == "Reflection":
        return graph.from_world(graph.add("coordinates", output="reflection"))
    if output == "Object":
        return in_object(graph)
    if output in ("Camera", "Window"):
        return _in_camera(graph) if output == "Camera" else _window(graph)
    return uv_map(graph) if output == "UV" else graph.add("coordinates", output=output.lower())


def _geometry(node: Node, output: str) -> Value | None:
    if output in ("Position", "Normal", "True Normal", "Incoming"):
        return geometry(node.graph, output.lower().replace(" ", "_"))
    if output == "Tangent":
        return radial_tangent(node.graph)
    return node.graph.add("geometry", output="backfacing") if output == "Backfacing" else None


def _tangent(node: Node, _: str) -> Value:
    if node.source.direction_type == "RADIAL":
        return radial_tangent(node.graph, node.source.axis)
    uv_map(node.graph, node.source.uv_map)
    return geometry(node.graph, "tangent")


def _object(node: Node, output: str) -> Value | None:
    if output == "Location":
        return node.graph.from_world(node.graph.add("object", output="location"))
    own = {"Color": "color", "Object Index": "index", "Random": "random"}.get(output)
    return own and node.graph.add("object", output=own)


def _attribute(node: Node, output: str) -> Value | None:
    if getattr(node.source, "attribute_type", "GEOMETRY") != "GEOMETRY":
        return None
    name = node.source.attribute_name if node.source.type == "ATTRIBUTE" else node.source.layer_name
    if node.graph.interior is not None:
        return grid(node.graph, name) or 0.0
    value = named_attribute(node.graph, name)
    return node.graph.channel(value, "a" if output == "Alpha" else "mean") if output in ("Alpha", "Fac") else value


def _curves_info(node: Node, output: str) -> Value:
    graph = node.graph
    if output == "Tangent Normal":
        incoming = geometry(graph, "incoming")
        along = graph.vector_math("project", incoming, geometry(graph, "tangent"))
        return graph.vector_math("normalize", graph.vector_math("subtract", incoming, along))
    channel = {"Intercept": "r", "Random": "b", "Thickness": "a"}.get(output, "g")
    value = graph.channel(named_attribute(graph, STRAND), channel)
    return graph.math("greater_than", value, 0.0) if output == "Is Strand" else value


def _point_info(node: Node, output: str) -> Value:
    graph = node.graph
    if output == "Random":
        return graph.channel(named_attribute(graph, STRAND), "b")
    point = named_attribute(graph, POINT)
    if output == "Radius":
        return graph.channel(point, "a")
    return graph.from_world(graph.add("transform", vector=point, space="to_world", type="point"))


def _light_path(node: Node, output: str) -> Value | None:
    if output == "Is Volume Scatter Ray" or not output.startswith(("Is ", "Ray ")):
        return None
    return node.graph.add("light_path", output=output.lower().replace(" ", "_"))


def _light_falloff(node: Node, output: str) -> Value:
    """Light falls off with the square of the distance anyway."""
    node.require("Smooth", 0.0)
    strength = node("Strength")
    for _ in range(("Quadratic", "Linear", "Constant").index(output)):
        strength = node.graph.math("multiply", strength, node.graph.add("light_path", output="ray_length"))
    return strength


def _camera_data(node: Node, output: str) -> Value:
    point = _in_camera(node.graph)
    if output == "View Z Depth":
        return node.graph.channel(point, "b")
    return node.graph.vector_math("normalize" if output == "View Vector" else "length", point)


def _vector_transform(node: Node, _: str) -> Value:
    graph, source = node.graph, node.source
    kind, vector = source.vector_type.lower(), node("Vector")
    camera = camera_matrix(graph) if kind == "point" else camera_matrix(graph).to_3x3().to_4x4()
    if source.convert_from == source.convert_to:
        return vector
    if source.convert_from == "OBJECT":
        vector = graph.from_world(graph.add("transform", vector=vector, space="to_world", type=kind))
    if source.convert_from == "CAMERA":
        vector = graph.transform(vector, camera.inverted())
    if source.convert_to == "OBJECT":
        vector = graph.add("transform", vector=graph.to_world(vector), space="to_object", type=kind)
    if source.convert_to == "CAMERA":
        vector = graph.transform(vector, camera)
    return graph.vector_math("normalize", vector) if kind == "normal" else vector


def normal_of(node: Node, key: str = "Normal") -> str | None:
    return node.graph.to_world(node.optional(key))


def _bump(node: Node, _: str) -> Value:
    graph = node.graph
    distance = graph.times(node("Distance"), -1.0 if node.source.invert else 1.0)
    width = node("Filter Width") if node.has("Filter Width") else 1.0
    keys = {"height": node("Height"), "strength": node("Strength"), "normal": normal_of(node)}
    return graph.from_world(graph.add("bump", distance=distance, filter_width=width, **keys))


def _normal_map(node: Node, _: str) -> Value:
    graph, space = node.graph, node.source.space
    color = node("Color")
    if space == "TANGENT":
        if uv_map(graph, node.source.uv_map) != uv_map(graph, graph.needs.uv_maps[0]):
            graph.note("a Normal Map takes its tangents from the first UV map that the material reads")
        return graph.from_world(graph.add("normal_map", color=color, strength=node("Strength")))
    signs = (1.0, -1.0, -1.0) if space.startswith("BLENDER") else 1.0
    normal = graph.times(graph.vector_math("multiply_add", color, 2.0, -1.0), signs)
    if space.endswith("OBJECT"):
        normal = graph.from_world(graph.add("transform", vector=normal, space="to_world", type="normal"))
    side = graph.math("multiply_add", graph.add("geometry", output="backfacing"), -2.0, 1.0)
    facing = graph.vector_math("normalize", graph.times(normal, side))
    return graph.vector_math("normalize", graph.vector_math("mix", geometry(graph, "normal"), facing, node("Strength")))


def _displacement(node: Node, _: str) -> Value:
    graph, normal = node.graph, node.optional("Normal") or geometry(node.graph, "normal")
    height = graph.math("multiply", graph.math("subtract", node("Height"), node("Midlevel")), node("Scale"))
    if node.source.space == "WORLD":
        return graph.times(normal, height)
    own = graph.add("transform", vector=graph.to_world(normal), space="to_object", type="normal")
    return graph.from_world(graph.add("transform", vector=graph.times(own, height), space="to_world", type="vector"))


def _vector_displacement(node: Node, _: str) -> Value:
    graph = node.graph
    offset = graph.times(graph.vector_math("subtract", node("Vector"), node("Midlevel")), node("Scale"))
    if node.source.space == "WORLD":
        return offset
    if node.source.space == "TANGENT":
        uv_map(graph)
        normal = graph.add("coordinates", output="normal")
        tangent = graph.add(
            "transform", vector=graph.add("geometry", output="tangent"), space="to_object", type="vector"
        )
        tangent = graph.vector_math("normalize", tangent)
        axes, given, offset = (
            (tangent, normal, graph.vector_math("cross_product", normal, tangent)),
            graph.named(offset),
            0.0,
        )
        for axis, channel in zip(axes, "rgb", strict=True):
            offset = graph.vector_math("multiply_add", axis, graph.channel(given, channel), offset)
    return graph.from_world(graph.add("transform", vector=offset, space="to_world", type="vector"))


def _own_output(node: Node, _: str) -> Value:
    value = node.source.outputs[0].default_value
    return value if isinstance(value, float) else tuple(value[:3])


def _normal(node: Node, output: str) -> Value:
    own = node.graph.vector_math("normalize", _own_output(node, output))
    return (
        own
        if output == "Normal"
        else node.graph.vector_math("dot_product", own, node.graph.vector_math("normalize", node(0)))
    )


TRANSLATORS: dict[str, Translator] = {
    "VALUE": _own_output,
    "RGB": _own_output,
    "NORMAL": _normal,
    "TEX_COORD": _coordinates,
    "UVMAP": lambda node, _: uv_map(node.graph, node.source.uv_map),
    "NEW_GEOMETRY": _geometry,
    "TANGENT": _tangent,
    "OBJECT_INFO": _object,
    "ATTRIBUTE": _attribute,
    "VERTEX_COLOR": _attribute,
    "HAIR_INFO": _curves_info,
    "POINT_INFO": _point_info,
    "VOLUME_INFO": lambda node, output: grid(node.graph, output.lower()) or 0.0,
    "LIGHT_PATH": _light_path,
    "LIGHT_FALLOFF": _light_falloff,
    "CAMERA": _camera_data,
    "VECT_TRANSFORM": _vector_transform,
    "BUMP": _bump,
    "DISPLACEMENT": _displacement,
    "VECTOR_DISPLACEMENT": _vector_displacement,
    "NORMAL_MAP": _normal_map,
    "FRESNEL": lambda node, _: node.graph.add("fresnel", ior=node("IOR"), normal=normal_of(node)),
    "LAYER_WEIGHT": lambda node, output: node.graph.add(
        "layer_weight", blend=node("Blend"), normal=normal_of(node), output=output.lower()
    ),
}
