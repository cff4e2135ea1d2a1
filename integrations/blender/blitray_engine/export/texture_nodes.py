"""The nodes that read an image or make a pattern."""

from pathlib import Path
from typing import Any

import bpy

from .assets import pixels_of
from .graph import Graph, Node, Translator, Value
from .input_nodes import generated, geometry, uv_map


def is_missing(image: Any) -> bool:
    if image is None or image.source != "FILE" or image.original.packed_file or image.original.is_dirty:
        return image is None
    return not Path(bpy.path.abspath(image.filepath_raw, library=image.original.library)).is_file()


def image_keys(node: Node) -> dict[str, Any]:
    source, image = node.source, node.source.image
    space = image.colorspace_settings
    if not (space.is_data or space.name in ("sRGB", "Linear Rec.709", "scene_linear")):
        node.graph.note(f"the colour space '{space.name}' of image '{image.name}' is taken as linear or as sRGB")
    keys = {
        "file": node.graph.assets.file_of(image.original, source.image_user),
        "color_space": "srgb" if "sRGB" in space.name else "linear",
    }
    if source.interpolation == "Closest":
        keys["filter"] = "nearest"
    if source.type == "TEX_ENVIRONMENT":
        return keys | {"wrap_v": "clamp"}
    wrap = {"EXTEND": "clamp", "CLIP": "clamp", "MIRROR": "mirror"}.get(source.extension)
    return keys | {"wrap": wrap} if wrap else keys


def _place(node: Node, otherwise: Any = generated) -> str:
    """A texture node has a mapping of its own, in the side bar."""
    graph, given = node.graph, node.optional("Vector")
    vector = otherwise(graph) if given is None else graph.named(given)
    own = getattr(node.source, "texture_mapping", None)
    if own is None or (own.translation[:], own.rotation[:], own.scale[:]) == ((0, 0, 0), (0, 0, 0), (1, 1, 1)):
        return vector
    degrees = graph.vector_math("degrees", own.rotation[:])
    keys = {"location": own.translation[:], "rotate": degrees, "scale": own.scale[:]}
    return graph.add("mapping", vector=vector, type=own.vector_type.lower(), **keys)


def _darkens_by_alpha(source: Any) -> bool:
    """Cycles multiplies the stored colour by a straight alpha, unless the alpha is used too."""
    image = source.image.original
    if image.alpha_mode != "STRAIGHT" or image.colorspace_settings.is_data or source.outputs["Alpha"].is_linked:
        return False
    return image.depth == 32 and not image.is_float and bool(pixels_of(image)[:, 3].min() < 1)


def _is_magnified(source: Any) -> bool:
    """Cycles blends sRGB texels before it decodes them. That shows in a small image, and takes a graph to follow."""
    return bool(
        source.interpolation != "Closest" and source.image.source != "TILED" and max(source.image.original.size) <= 256
    )


def _decoded(graph: Graph, texel: Value) -> str:
    curve = graph.vector_math("power", graph.vector_math("multiply_add", texel, 1 / 1.055, 0.055 / 1.055), 2.4)
    is_dark = graph.vector_math("less_than", texel, 0.04045)
    return graph.vector_math("mix", curve, graph.times(texel, 1 / 12.92), is_dark)


def _share_inside(graph: Graph, source: Any, vector: str) -> Value:
    """Of a clipped image's texels that are blended at a point. Those beyond its edge are black."""
    width, height = (1e6, 1e6) if source.interpolation == "Closest" else map(float, source.image.original.size)
    to_edge = graph.vector_math("minimum", vector, graph.vector_math("subtract", 1.0, vector))
    shares = graph.vector_math("clamp", graph.vector_math("multiply_add", to_edge, (width, height, 0.0), 0.5), 0.0, 1.0)
    return graph.math("multiply", graph.channel(shares, "r"), graph.channel(shares, "g"))


def _image(node: Node, output: str) -> Value:
    graph, source = node.graph, node.source
    if is_missing(source.image):
        what = f"the image '{source.image.filepath}' is missing" if source.image else "an image node has no image"
        graph.note(f"{what}, and is magenta")
        return 1.0 if output == "Alpha" else (1.0, 0.0, 1.0)
    is_sky = source.type == "TEX_ENVIRONMENT"
    vector = _place(node, (lambda _: geometry(graph, "position")) if is_sky else uv_map)
    keys = image_keys(node)
    blend = source.projection_blend if source.projection == "BOX" else None
    darkens = not is_sky and _darkens_by_alpha(source)
    decodes = keys["color_space"] == "srgb" and (darkens or _is_magnified(source))
    image = graph.texture(**keys | {"color_space": "linear"} if decodes else keys)
    texel = graph.add("image", image=image, vector=vector, projection=source.projection.lower(), blend=blend)
    value: Value = texel
    if output == "Alpha":
        value = 1.0 if source.image.alpha_mode == "NONE" else graph.channel(texel, "a")
    elif darkens:
        value = graph.times(value, graph.channel(texel, "a"))
    if not is_sky and source.extension == "CLIP" and source.projection == "FLAT" and source.image.source != "TILED":
        value = graph.times(value, _share_inside(graph, source, vector))
    return _decoded(graph, graph.named(value)) if decodes and output != "Alpha" else value


def _inputs(node: Node, *keys: str) -> dict[str, Value]:
    """Those whose names are the same in both programs, and that the node's settings leave on."""
    return {key.lower().replace(" ", "_"): node(key) for key in keys if node.socket(key).enabled}


def _dimensions(node: Node, name: str) -> dict[str, Any]:
    return {"vector": _place(node) if name != "1D" else None, "dimensions": int(name[0]), **_inputs(node, "W")}


def _noise(node: Node, output: str) -> Value:
    source = node.source
    return node.graph.add(
        "noise",
        **_dimensions(node, source.noise_dimensions),
        **_inputs(node, "Scale", "Detail", "Roughness", "Lacunarity", "Offset", "Gain", "Distortion"),
        type=source.noise_type.lower(),
        normalize=source.normalize,
        output="color" if output == "Color" else None,
    )


def _white_noise(node: Node, output: str) -> Value:
    keys = _dimensions(node, node.source.noise_dimensions)
    keys["vector"] = node.graph.named(node("Vector"))
    return node.graph.add("white_noise", **keys, output=output.lower())


def _voronoi(node: Node, output: str) -> Value:
    source = node.source
    return node.graph.add(
        "voronoi",
        **_dimensions(node, source.voronoi_dimensions),
        **_inputs(node, "Scale", "Detail", "Roughness", "Lacunarity", "Smoothness", "Exponent", "Randomness"),
        feature=source.feature.lower(),
        metric=source.distance.lower(),
        normalize=source.normalize,
        hash="pcg" if bpy.app.version >= (5, 0) else "lookup3",
        output="distance" if output == "Radius" else output.lower(),
    )


def _wave(node: Node, _: str) -> Value:
    source = node.source
    direction = source.bands_direction if source.wave_type == "BANDS" else source.rings_direction
    return node.graph.add(
        "wave",
        vector=_place(node),
        **_inputs(node, "Scale", "Distortion", "Detail", "Detail Scale"),
        roughness=node("Detail Roughness"),
        phase=node("Phase Offset"),
        type=source.wave_type.lower(),
        direction=direction.lower() if len(direction) == 1 else "all",
        profile={"SIN": "sine", "SAW": "saw", "TRI": "triangle"}[source.wave_profile],
    )


def _brick(node: Node, output: str) -> Value:
    return node.graph.add(
        "brick",
        vector=_place(node),
        **_inputs(node, "Color1", "Color2", "Mortar", "Scale", "Mortar Size", "Mortar Smooth", "Bias"),
        **_inputs(node, "Brick Width", "Row Height"),
        **{key: getattr(node.source, key) for key in ("offset", "offset_frequency", "squash", "squash_frequency")},
        output="color" if output == "Color" else "mortar",
    )


def _checker(node: Node, output: str) -> Value:
    colors = _inputs(node, "Color1", "Color2") if output == "Color" else {"color1": 1.0, "color2": 0.0}
    return node.graph.add("checker", vector=_place(node), scale=node("Scale"), **colors)


TRANSLATORS: dict[str, Translator] = {
    "TEX_IMAGE": _image,
    "TEX_ENVIRONMENT": _image,
    "TEX_NOISE": _noise,
    "TEX_WHITE_NOISE": _white_noise,
    "TEX_VORONOI": _voronoi,
    "TEX_WAVE": _wave,
    "TEX_BRICK": _brick,
    "TEX_CHECKER": _checker,
    "TEX_GRADIENT": lambda node, _: node.graph.add(
        "gradient", vector=_place(node), type=node.source.gradient_type.lower()
    ),
}
