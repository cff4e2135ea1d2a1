"""Every node and mode on a glowing card of its own, beside Cycles."""

import itertools

import bpy
import numpy as np
from studio import FOLDER, N, camera, empty_scene, level_the_field, material, render, shape

SIDE = 16  # pixels of a card
UV = N("TexCoord", "UV")
P = N("Mapping", Vector=UV, Location=(-0.43, -0.56, 0.31), Rotation=(0.3, 0.2, 0.1), Scale=(1.1, 0.9, 1))
U, V = (N("SeparateXYZ", i, Vector=UV) for i in (0, 1))
A, B = N("MapRange", _0=U, _3=-1.3, _4=1.7), N("MapRange", _0=V, _3=-0.8, _4=2.1)
RAINBOW = N("CombineColor", mode="HSV", _0=U, _1=0.7, _2=N("MapRange", _0=V, _3=0.2, _4=0.95))
PASTEL = N("CombineColor", _0=V, _1=0.45, _2=N("Math", operation="PINGPONG", _0=U, _1=0.7))


def choices(kind, key):
    return [item.identifier for item in getattr(bpy.types, "ShaderNode" + kind).bl_rna.properties[key].enum_items]


def squeezed(value):
    """Emission cannot be negative."""
    return N(
        "Mapping",
        Vector=N("VectorMath", operation="MINIMUM", _0=value, _1=(4, 4, 4)),
        Location=(0.5,) * 3,
        Scale=(0.2,) * 3,
    )


def with_inputs(kind, values, **properties):
    """As many of them as the node has."""

    def connect_all(node):
        for socket, value in zip([each for each in node.inputs if each.enabled], values, strict=False):
            node.id_data.links.new(value.make(node.id_data), socket)

    return N(kind, then=connect_all, **properties)


def maths():
    half = N("Math", _0=0.2, _1=0.2)
    for name in choices("Math", "operation"):
        second = N("Math", _0=V, _1=1.3) if name in ("DIVIDE", "POWER", "LOGARITHM") else B
        yield (
            name,
            squeezed(with_inputs("Math", (U if name in ("TANGENT", "LOGARITHM") else A, second, half), operation=name)),
        )
    for name in choices("VectorMath", "operation"):
        yield f"vector {name}", squeezed(with_inputs("VectorMath", (P, RAINBOW, half), operation=name))
    for name in choices("Mix", "blend_type"):
        yield f"mix {name}", squeezed(N("Mix", data_type="RGBA", blend_type=name, _0=0.7, _1=RAINBOW, _2=PASTEL))
    yield "mix floats", squeezed(N("Mix", _0=A, _1=V, _2=RAINBOW))
    yield (
        "mix vectors",
        squeezed(N("Mix", data_type="VECTOR", factor_mode="NON_UNIFORM", clamp_factor=False, _0=P, _1=UV, _2=PASTEL)),
    )
    for name, clamps in itertools.product(choices("MapRange", "interpolation_type"), (False, True)):
        yield (
            f"range {name} {clamps}",
            squeezed(N("MapRange", interpolation_type=name, clamp=clamps, _0=A, _1=1, _2=-0.5, _3=0.2, _4=2)),
        )
    yield "range of vectors", N("MapRange", data_type="FLOAT_VECTOR", _0=P, _1=(-0.2, -0.3, 0), _4=(0.3, 1, 2))
    for name in choices("Clamp", "clamp_type"):
        yield f"clamp {name}", squeezed(N("Clamp", clamp_type=name, _0=A, _1=B, _2=0.5))
    for name in choices("Mapping", "vector_type"):
        for turn in ((0.5, 1, 2), PASTEL):
            yield (
                f"mapping {name} {turn is PASTEL}",
                squeezed(N("Mapping", vector_type=name, Vector=P, Rotation=turn, Scale=(2, 0.5, 1))),
            )
    for name, inverts in itertools.product(choices("VectorRotate", "rotation_type"), (False, True)):
        turn = {"Rotation": (1, 2, 3)} if name == "EULER_XYZ" else {"Angle": B}
        yield (
            f"rotate {name} {inverts}",
            squeezed(N("VectorRotate", rotation_type=name, invert=inverts, Vector=P, Center=(1, 0, 1), **turn)),
        )


def colors():
    def stops(node, interpolation):
        node.color_ramp.interpolation = interpolation
        node.color_ramp.elements.new(0.375).color = (0.9, 0.1, 0.3, 0.2)

    def bend(node):
        for i, curve in enumerate(node.mapping.curves):
            curve.points.new(0.3 + 0.1 * i, 0.6 - 0.1 * i)
        node.mapping.update()

    for name, output in itertools.product(("LINEAR", "CONSTANT", "EASE", "B_SPLINE"), (0, 1)):
        yield f"ramp {name} {output}", N("ValToRGB", output, lambda node, name=name: stops(node, name), _0=U)
    yield "RGB curves", N("RGBCurve", then=bend, _0=0.8, _1=RAINBOW)
    yield "vector curves", squeezed(N("VectorCurve", then=bend, _1=P))
    yield "float curve", squeezed(N("FloatCurve", then=bend, _1=A))
    yield "hue", N("HueSaturation", Hue=V, Saturation=1.3, Value=0.8, Fac=0.9, Color=RAINBOW)
    for mode in ("RGB", "HSV", "HSL"):
        yield f"combine {mode}", N("CombineColor", mode=mode, _0=U, _1=V, _2=0.6)
        for part in range(3):
            yield f"separate {mode} {part}", N("SeparateColor", part, mode=mode, _0=PASTEL)
    yield "gamma", N("Gamma", _0=RAINBOW, _1=2.2)
    yield "contrast", N("BrightContrast", _0=RAINBOW, _1=0.1, _2=0.6)
    yield "invert", N("Invert", _0=0.8, _1=RAINBOW)
    yield "grey", N("RGBToBW", _0=RAINBOW)
    yield "black body", N("Blackbody", _0=N("MapRange", _0=U, _3=1000, _4=12000))
    yield "candle", N("Blackbody", _0=1800)


def patterns():
    for size in ("1D", "2D", "3D", "4D"):
        place = ({} if size == "1D" else {"Vector": P}) | ({"W": U} if size in ("1D", "4D") else {})
        yield (
            f"noise {size}",
            N("TexNoise", "Color", noise_dimensions=size, Scale=2, Detail=1.5, Distortion=0.5, **place),
        )
        cell = N("VectorMath", operation="FLOOR", _0=N("Mapping", Vector=UV, Scale=(4, 4, 4)))
        cells = {key: cell if key == "Vector" else N("SeparateXYZ", Vector=cell) for key in place}
        yield f"white noise {size}", N("TexWhiteNoise", "Color", noise_dimensions=size, **cells)
        for feature in choices("TexVoronoi", "feature"):
            outputs = ("Distance", "Color", "W" if size == "1D" else "Position") if "F" in feature[-2:] else (0,)
            for output in outputs:
                node = N("TexVoronoi", output, voronoi_dimensions=size, feature=feature, Scale=2, **place)
                yield f"voronoi {size} {feature} {output}", squeezed(node) if output in ("W", "Position") else node
    for name in choices("TexNoise", "noise_type"):
        more = {"Offset": 0.7} if name not in ("FBM", "MULTIFRACTAL") else {}
        yield f"noise {name}", squeezed(N("TexNoise", noise_type=name, Vector=P, Scale=1.5, Detail=2.5, **more))
    for name in choices("TexVoronoi", "distance"):
        yield (
            f"voronoi {name}",
            N("TexVoronoi", distance=name, normalize=True, Vector=P, Scale=2, Detail=1.5, Randomness=0.8),
        )
    yield "voronoi edges", N("TexVoronoi", feature="DISTANCE_TO_EDGE", normalize=True, Vector=P, Scale=2, Detail=1.5)
    for profile, (kind, direction) in zip(
        itertools.cycle(("SIN", "SAW", "TRI")), itertools.product(("BANDS", "RINGS"), range(4))
    ):
        key = f"{kind.lower()}_direction"
        along = {key: choices("TexWave", key)[direction]}
        yield (
            f"wave {kind} {direction}",
            N("TexWave", wave_type=kind, wave_profile=profile, Vector=P, Scale=0.5, Distortion=direction, **along),
        )
    for output in ("Color", "Fac"):
        yield (
            f"brick {output}",
            N(
                "TexBrick",
                output,
                squash=0.7,
                Vector=P,
                Scale=1.3,
                Mortar=(0.1, 0.5, 0.1),
                Mortar_Size=0.04,
                Mortar_Smooth=0.5,
            ),
        )
        yield f"checker {output}", N("TexChecker", output, Vector=P, Scale=3)
    for name in choices("TexGradient", "gradient_type"):
        yield f"gradient {name}", N("TexGradient", gradient_type=name, Vector=P)
    yield "generated noise", N("TexNoise", Scale=2)


def picture(name="picture", tile=0):
    image = bpy.data.images.new(name, 8, 8, alpha=True)
    pixels = np.random.default_rng(tile).uniform(0.2, 1, (64, 4))
    image.pixels = pixels.ravel()
    image.save(filepath=f"{FOLDER.name}/{name}.png")
    return bpy.data.images.load(f"{FOLDER.name}/{name}.png")


def images():
    """Cycles blends sRGB texels before it decodes them, and blitray after. So those that are blended here are data."""
    image, wide = picture(), N("Mapping", Vector=P, Scale=(2, 2, 2))
    opaque = image.copy()
    opaque.colorspace_settings.name = "Non-Color"
    for name in choices("TexImage", "extension"):
        yield f"image {name}", N("TexImage", image=opaque, extension=name, Vector=wide)
    for name in choices("TexImage", "projection"):
        yield (
            f"ball image {name}",
            N("TexImage", image=opaque, projection=name, projection_blend=0.3, Vector=N("TexCoord")),
        )
    for name in choices("TexEnvironment", "projection"):
        yield f"ball sky {name}", N("TexEnvironment", image=opaque, projection=name)
    yield "ball box", N("TexImage", image=opaque, projection="BOX", Vector=N("TexCoord"))
    yield "image nearest", N("TexImage", image=image, interpolation="Closest")
    yield "image alpha", N("TexImage", "Alpha", image=image)
    tiles = [picture(f"tile.{number}", number) for number in (1001, 1002, 1011, 1012)][0]
    tiles.source, tiles.alpha_mode = "TILED", "CHANNEL_PACKED"
    tiles.reload()
    yield "UDIM", N("TexImage", image=tiles, interpolation="Closest", Vector=N("Mapping", Vector=UV, Scale=(2, 2, 2)))
    for name in choices("NormalMap", "space"):
        yield (
            f"normal map {name}",
            squeezed(N("NormalMap", space=name, Strength=0.6, Color=N("TexImage", image=opaque))),
        )


def surfaces():
    for name in ("Generated", "Normal", "UV", "Object", "Camera", "Reflection"):
        yield f"ball coordinates {name}", squeezed(N("TexCoord", name))
    for name in ("Position", "Normal", "Tangent", "True Normal", "Incoming", "Backfacing"):
        yield f"ball geometry {name}", squeezed(N("NewGeometry", name))
    for name in ("Location", "Color", "Object Index", "Random"):
        yield f"object {name}", squeezed(N("ObjectInfo", name))
    for name in ("Is Camera Ray", "Is Shadow Ray", "Is Glossy Ray", "Ray Depth"):
        yield name, squeezed(N("LightPath", name))
    yield "ball fresnel", N("Fresnel", IOR=2.5)
    for name, blend in itertools.product(("Fresnel", "Facing"), (0.3, 0.7)):
        yield f"ball weight {name} {blend}", N("LayerWeight", name, Blend=blend)
    for spaces in itertools.permutations(("WORLD", "OBJECT", "CAMERA"), 2):
        yield (
            f"ball transform {spaces}",
            squeezed(N("VectorTransform", convert_from=spaces[0], convert_to=spaces[1], _0=PASTEL)),
        )
    height = N("TexNoise", Vector=N("TexCoord", "Object"), Scale=1, Detail=0)
    yield "bump", squeezed(N("Bump", Height=height, Distance=0.5))
    yield "ball bump", squeezed(N("Bump", invert=True, Height=height, Distance=0.5, Strength=0.7))
    yield "bump by UV", squeezed(N("Bump", Height=N("TexWave", Vector=UV, Scale=0.3), Distance=0.2))
    yield "painted", N("VertexColor", layer_name="Paint coat")
    yield "second UVs", N("Mix", data_type="RGBA", _1=UV, _2=N("UVMap", uv_map="Other"))
    yield "face attribute", N("Attribute", "Fac", attribute_name="wear")


def add_card(name, color, location):
    glow = material(N("Emission", Color=color))
    if name.startswith("ball"):
        card = shape("uv_sphere", glow, True, (0.45, 0.4, 0.45), location=location, rotation=(0.4, 0.5, 0.2))
    else:
        card = shape("plane", glow, scale=(0.5, 0.5, 0.5), location=location)
    card.name, card.color, card.pass_index = name, (0.2, 0.9, 0.4, 1), 2
    mesh, random = card.data, np.random.default_rng(1)
    mesh.color_attributes.new("Paint coat", "BYTE_COLOR", "CORNER").data.foreach_set(
        "color", random.random(4 * len(mesh.loops))
    )
    mesh.uv_layers.new(name="Other").uv.foreach_set("vector", random.random(2 * len(mesh.loops)))
    mesh.attributes.new("wear", "FLOAT", "FACE").data.foreach_set("value", random.random(len(mesh.polygons)))


def compare_cards(samples=128):
    """Both pictures; and for each card, the difference of its means and the mean of its pixels' differences."""
    scene, columns = empty_scene(), 20
    cards = [*maths(), *colors(), *patterns(), *images(), *surfaces()]
    rows = -(-len(cards) // columns)
    scene.render.resolution_x, scene.render.resolution_y = SIDE * columns, SIDE * rows
    for i, (name, color) in enumerate(cards):
        add_card(name, color, ((i % columns + 0.5 - columns / 2), rows / 2 - 0.5 - i // columns, 0))
    camera((0, 0, 3), None, type="ORTHO", ortho_scale=columns, sensor_fit="HORIZONTAL")
    scene.cycles.max_bounces = 0
    level_the_field(scene, samples)
    own, peer = render(), render("CYCLES")
    errors = {}
    for i, (name, _) in enumerate(cards):
        a, b = (np.maximum(p[i // columns * SIDE :, i % columns * SIDE :][:SIDE, :SIDE, :3], 0) for p in (own, peer))
        scale = max(b.mean(), 0.01)
        errors[name] = (np.abs((a - b).mean((0, 1))).max() / scale, np.abs(a - b).mean() / scale)
    return own, peer, errors
