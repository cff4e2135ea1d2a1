"""Scenes of the kinds that artists make. Each function builds one."""

import math

import bpy
from studio import N, camera, empty_scene, light, material, place, principled, shape, with_nodes

IES = """IESNA:LM-63-2002
TILT=NONE
1 1000 1 7 5 1 2 0 0 0
1 1 20
0 15 30 45 60 75 90
0 90 180 270 360
60 58 52 40 24 9 0
60 55 45 30 15 5 0
60 50 35 20 9 2 0
60 56 48 35 20 7 0
60 58 52 40 24 9 0
"""


def stage(world=0.0):
    empty_scene(world=world).cycles.max_bounces = 8
    camera((0, -7, 4), (0, 0, 0.3), lens=45)
    shape("plane", material(principled((0.5, 0.5, 0.5), Roughness=0.4)), size=16)


def row_of(materials, columns=5):
    for i, each in enumerate(materials):
        location = (1.1 * (i % columns - (columns - 1) / 2), 1.5 * (i // columns) - 1.5, 0.501)
        shape("uv_sphere", each, True, radius=0.5, location=location)


def lamps():
    stage()
    row_of([material(principled(Metallic=i % 2, Roughness=0.15 + 0.1 * i)) for i in range(5)])
    light("POINT", (-2.5, -2.5, 1), energy=20, color=(1, 0.6, 0.3), shadow_soft_size=0.3)
    light("POINT", (2.5, 2, 0.5), energy=15, shadow_soft_size=0.3, use_soft_falloff=False)
    light("SPOT", (0, -2, 3), (1, 1, 0), energy=150, spot_size=0.7, spot_blend=0.4, shadow_soft_size=0.1)
    light("AREA", (3, -2, 2), (1, -1, 0), energy=25, shape="RECTANGLE", size=1.5, size_y=0.4, color=(0.4, 0.6, 1))
    light("AREA", (-2, 1, 2.5), (-2, 2, 0), energy=8, shape="DISK", size=0.8, spread=0.7)
    light("SUN", (1, -1, 3), (0, 0, 0), energy=0.2, angle=0.2)


def fixtures():
    stage()
    text = bpy.data.texts.new("fixture.ies")
    text.write(IES)
    for x, turn in ((-1.5, 0), (1.5, 1)):
        lamp = light("POINT", (x, 0, 1.5), energy=6, shadow_soft_size=0.02)
        lamp.rotation_euler = (0.3 * turn, 0, turn)
        with_nodes(lamp.data, Surface=N("Emission", Color=N("Blackbody", _0=4000), Strength=N("TexIES", ies=text)))
    shape("cube", size=0.4, location=(1.5, -1, 0.5)).visible_shadow = False


def shaders():
    stage(0.3)
    red = (0.8, 0.2, 0.1)
    kinds = [
        principled(red, Specular_IOR_Level=1, Specular_Tint=(0.5, 1, 0.5)),
        principled(red, Coat_Weight=1, Coat_Roughness=0.1, Coat_Tint=(1, 0.8, 0.5)),
        principled((0.9, 0.6, 0.2), Metallic=1, Anisotropic=0.8, Roughness=0.35),
        principled((0.4, 0.9, 0.6), Transmission_Weight=1, Roughness=0.1),
        principled(red, Transmission_Weight=0.5, Metallic=0.3, Alpha=0.7),
        N("BsdfDiffuse", Color=red),
        N("BsdfAnisotropic", Color=red, Roughness=0.3, Anisotropy=0.5),
        N("BsdfGlass", Color=(0.9, 0.9, 1), Roughness=0),
        N("BsdfTransparent", Color=(0.3, 0.6, 0.9)),
        N("BsdfTranslucent", Color=red),
        N("BsdfMetallic", Roughness=0.2),
        N("AddShader", _0=N("BsdfDiffuse", Color=(0.1, 0.1, 0.5)), _1=N("Emission", Color=red, Strength=0.5)),
        N("MixShader", _0=N("Fresnel"), _1=N("BsdfDiffuse", Color=red), _2=N("BsdfAnisotropic", Roughness=0.1)),
        principled((0.9, 0.7, 0.6), Subsurface_Weight=1, Subsurface_Scale=0.3),
    ]
    murky = material(N("BsdfGlass", Roughness=0), Volume=N("VolumeAbsorption", Color=red, Density=2))
    row_of([*map(material, kinds), murky])
    light("AREA", (3, -3, 5), (0, 0, 0), energy=250, size=3)


def procedural():
    stage()
    place_ = N("TexCoord", "Object")
    rust = N("MapRange", _0=N("TexNoise", Vector=place_, Scale=4, Detail=5), _1=0.45, _2=0.55)
    cells = N("TexVoronoi", feature="DISTANCE_TO_EDGE", Vector=place_, Scale=6)
    bricks = {"Vector": N("TexCoord", "UV"), "Scale": 4, "Color1": (0.6, 0.2, 0.1)}
    wood = N("Mix", data_type="RGBA", _0=N("TexWave", Scale=3, Distortion=4), _1=(0.2, 0.08, 0.02), _2=(0.6, 0.4, 0.2))
    bumps = N("Bump", Height=N("TexNoise", Scale=12), Distance=0.03)
    kinds = [
        N(
            "MixShader",
            _0=rust,
            _1=principled(Metallic=1, Roughness=0.25),
            _2=principled((0.4, 0.1, 0.03), Normal=bumps),
        ),
        principled(wood, Roughness=N("TexNoise"), Coat_Weight=0.5),
        principled(N("TexBrick", **bricks), Normal=N("Bump", Height=N("TexBrick", 1, **bricks), Distance=0.002)),
        N("MixShader", _0=N("Math", operation="LESS_THAN", _0=cells, _1=0.1), _1=N("BsdfTransparent"), _2=principled()),
        principled(
            (0.05,) * 3,
            Emission_Color=N("TexVoronoi", "Color"),
            Emission_Strength=N("Math", operation="MULTIPLY", _0=rust, _1=3),
        ),
    ]
    dented = material(principled((0.2, 0.4, 0.8)), Displacement=N("Displacement", Height=cells, Scale=0.03))
    by_object = material(principled(N("HueSaturation", Hue=N("ObjectInfo", "Random"), Color=(0.8, 0.2, 0.2))))
    row_of([*map(material, kinds), dented, *[by_object] * 4])
    height = N("SeparateXYZ", "Z", Vector=N("TexCoord"))
    sky = N("Mix", data_type="RGBA", _0=height, _1=(1, 0.6, 0.3), _2=N("TexNoise", "Color"))
    with_nodes(bpy.context.scene.world, Surface=N("Background", Color=sky, Strength=0.7))
    light("SUN", (2, -1, 3), (0, 0, 0), energy=1.5)


def interior():
    """Lit through a window whose glass lets shadow rays through, and by a lamp in a shade."""
    empty_scene(world=2).cycles.max_bounces = 8
    camera((1.6, -2.6, 1.5), (-0.6, 1, 1), lens=20)
    plaster = material(principled((0.7, 0.68, 0.6), Roughness=0.9))
    tiles = material(principled(N("TexChecker", Vector=N("NewGeometry"), Scale=1.5), Roughness=0.3))
    walls = [
        ((0, 0, 2.85), (2, 3, 0.05)),
        ((2, 0, 1.4), (0.05, 3, 1.4)),
        ((0, 3, 1.4), (2, 0.05, 1.4)),
        ((0, -3, 1.4), (2, 0.05, 1.4)),
    ]
    walls += [((-2, y, 1.4), (0.05, 0.9, 1.4)) for y in (-2.1, 2.1)] + [
        ((-2, 0, z), (0.05, 1.2, 0.35)) for z in (0.35, 2.45)
    ]
    for location, scale in walls:
        shape("cube", plaster, location=location, scale=scale)
    shape("plane", tiles, location=(0, 0, 0.01), scale=(2, 3, 1))
    pane = N("MixShader", _0=N("LightPath", "Is Camera Ray"), _1=N("BsdfTransparent"), _2=N("BsdfGlass", Roughness=0))
    shape("cube", material(pane), location=(-2, 0, 1.4), scale=(0.01, 1.19, 0.69))
    shade = material(N("MixShader", _1=N("BsdfDiffuse"), _2=N("BsdfTranslucent", Color=(0.9, 0.7, 0.4))))
    shape("cylinder", shade, True, (0.3, 0.3, 0.25), location=(1, 2, 1.6), end_fill_type="NOTHING")
    light("POINT", (1, 2, 1.6), energy=15, shadow_soft_size=0.05)
    light("SUN", (-3, -1, 2), (0, 0, 0), energy=3, angle=0.05)
    shape("monkey", material(principled((0.2, 0.3, 0.6))), location=(0, 1, 0.6), scale=(0.5,) * 3).modifiers.new(
        "smooth", "SUBSURF"
    )


def instances():
    """With depth of field, a shifted lens, text, particles, a collection's instances and ray visibility."""
    stage(0.4)
    lens = bpy.context.scene.camera.data
    lens.shift_x, lens.shift_y, lens.dof.use_dof, lens.dof.aperture_fstop, lens.dof.focus_distance = (
        0.05,
        -0.03,
        True,
        0.3,
        7,
    )
    varied = material(principled(N("CombineColor", mode="HSV", _0=N("ObjectInfo", "Random"), _1=0.8, _2=0.8)))
    pebble = shape("ico_sphere", varied, location=(0, 0, -5))
    lawn = shape("grid", varied, size=3, location=(-1.5, 1, 0.05))
    settings = lawn.modifiers.new("pebbles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 60, "OBJECT", pebble
    kit = bpy.data.collections.new("kit")
    kit.objects.link(shape("cone", varied, location=(0, 0, 0.4), scale=(0.4,) * 3))
    for i in range(3):
        place(
            None,
            (1 + 0.7 * i, 1.5 - i, 0),
            instance_type="COLLECTION",
            instance_collection=kit,
            scale=(1, -1, 1 + 0.5 * i),
        )
    words = bpy.data.curves.new("words", "FONT")
    words.body, words.extrude = "blit", 0.1
    place(words, (-2, -2, 0), rotation_euler=(math.pi / 2, 0, 0))
    green = material(principled((0.1, 0.7, 0.1)))
    for i, key in enumerate(("visible_camera", "visible_glossy")):
        setattr(shape("cube", green, size=0.6, location=(i, -2, 0.31)), key, False)
    shape("cube", green, size=0.6, location=(-0.5, 2, 1)).is_holdout = True
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


def displaced():
    stage(0.3)
    cells = N("TexVoronoi", feature="SMOOTH_F1", Scale=3)
    by_height = N("Displacement", Height=cells, Scale=0.6)
    by_vector = N("VectorDisplacement", space="OBJECT", Vector=N("TexNoise", "Color", Scale=2), Midlevel=0.5, Scale=1.2)
    for x, method, node in ((-2, "DISPLACEMENT", by_height), (0, "BOTH", by_height), (2, "DISPLACEMENT", by_vector)):
        rough = material(principled((0.7, 0.4, 0.2)), Displacement=node)
        rough.displacement_method = method
        ball = shape("ico_sphere", rough, True, (0.8, 0.8, 0.6), subdivisions=3, location=(x, 1, 1))
        ball.modifiers.new("fine", "SUBSURF").render_levels = 2
    waves = material(
        principled((0.2, 0.4, 0.7)), Displacement=N("Displacement", Height=N("TexWave", Scale=1), Scale=0.2)
    )
    waves.displacement_method = "DISPLACEMENT"
    sheet = shape("plane", waves, True, location=(0, -1.5, 0.3))
    adaptive = sheet.modifiers.new("adaptive", "SUBSURF")
    adaptive.subdivision_type = "SIMPLE"
    if bpy.app.version < (5, 0):
        bpy.context.scene.cycles.feature_set, adaptive = "EXPERIMENTAL", sheet.cycles
    adaptive.use_adaptive_subdivision, bpy.context.scene.cycles.dicing_rate = True, 0.25
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


SCENES = [lamps, fixtures, shaders, procedural, interior, instances, displaced]
