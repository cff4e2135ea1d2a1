"""Mitsuba scenes that each vary one plugin's properties, with seeded values, in one lopsided room."""

import random
from dataclasses import dataclass

WIDTH, HEIGHT = 32, 24


class Raw(str):
    """XML with {} where its name goes."""


def value(name, given):
    if isinstance(given, Raw):
        return given.replace("{}", name, 1)
    if isinstance(given, tuple):
        return f'<rgb name="{name}" value="{", ".join(map(str, given))}"/>'
    tag = {bool: "boolean", int: "integer", float: "float", str: "string"}[type(given)]
    return f'<{tag} name="{name}" value="{str(given).lower() if tag == "boolean" else given}"/>'


def plugin(tag, kind, *inner, **properties):
    body = "".join(inner).replace(' name="{}"', "") + "".join(value(*each) for each in properties.items())
    return Raw(f'<{tag} name="{{}}" type="{kind}">{body}</{tag}>')


def element(tag, *numbers):
    return Raw(f'<{tag} name="{{}}" value="{", ".join(map(str, numbers))}"/>')


def transform(*steps):
    return Raw(f'<transform name="{{}}">{"".join(steps)}</transform>')


def bsdf(kind, *inner, **properties):
    return plugin("bsdf", kind, *inner, **properties)


def bitmap(filename="colors.png", **properties):
    return plugin("texture", "bitmap", filename=filename, **properties)


LOOK = '<lookat origin="0.7, 0.9, 4" target="0.1, 0, 0" up="0.1, 1, 0"/>'
TURN = '<rotate x="0.8" y="0.48" z="0.36" angle="-30"/><translate x="0.2" y="0.1"/>'
PAINTED = bsdf("diffuse", reflectance=bitmap())
TWO_SIDED = bsdf("twosided", PAINTED)
FLOOR = '<scale value="4"/><rotate x="1" angle="-90"/><translate y="-1.5"/>'
LAMP = plugin("emitter", "point", position=element("point", 2, 3, 3), intensity=(20.0, 18, 15))
SKY = plugin("emitter", "constant", radiance=(0.3, 0.35, 0.45))


def shape(kind, *inner, steps=TURN, **properties):
    return plugin("shape", kind, *inner, to_world=transform(steps), **properties)


def sensor(kind="perspective", *inner, steps=LOOK, film=(), rfilter="box", **properties):
    film = plugin("film", "hdrfilm", plugin("rfilter", rfilter), **{"width": WIDTH, "height": HEIGHT, **dict(film)})
    return plugin("sensor", kind, film, *inner, to_world=transform(steps), **properties)


@dataclass
class Case:
    """`names` are what a warning has to name if the pictures may differ. Without any, they have to agree."""

    thing: str = shape("rectangle", PAINTED)
    sensor: str = sensor(fov=45.0)
    lights: str = LAMP + SKY
    integrator: str = plugin("integrator", "path", max_depth=6)
    names: str = ""
    define: str = ""

    def xml(self):
        floor = shape("rectangle", PAINTED, steps=FLOOR)
        text = f'<scene version="3.0.0">{self.integrator}{self.sensor}{self.lights}{floor}{self.thing}</scene>'
        return text.replace(' name="{}"', "").replace("><", ">\n<")


def cases():
    chance = random.Random(1)

    def number(low, high):
        return round(chance.uniform(low, high), 3)

    def color(low=0.1, high=0.9):
        return (number(low, high), number(low, high), number(low, high))

    for group in (sensors, lights, shapes, textures, surfaces, media, structure, grids, curves):
        for name, case in group(number, color).items():
            yield f"{group.__name__}/{name}", case


def sensors(number, _):
    flat = f'<scale x="{number(1.5, 2)}" y="{number(2.2, 3)}" z="2"/>{LOOK}'
    crop = {
        "width": 60,
        "height": 40,
        "crop_width": WIDTH,
        "crop_height": HEIGHT,
        "crop_offset_x": 20,
        "crop_offset_y": 5,
    }
    made = {
        f"fov_axis {axis}": sensor(fov=number(30, 60), fov_axis=axis)
        for axis in ("x", "y", "diagonal", "smaller", "larger")
    }
    made |= {
        "focal_length": sensor(focal_length=f"{number(30, 60)}mm"),
        "principal point": sensor(
            fov=45.0, principal_point_offset_x=number(0.1, 0.3), principal_point_offset_y=number(0.1, 0.3)
        ),
        "near_clip": sensor(fov=45.0, near_clip=number(3.9, 4.1)),
        "far_clip": sensor(fov=45.0, far_clip=number(4.1, 4.4)),
        "crop": sensor(fov=60.0, film=crop, principal_point_offset_y=0.1),
        "gaussian": sensor(fov=45.0, rfilter="gaussian", film={"sample_border": True}),
        "tent": sensor(fov=45.0, rfilter="tent", film={"sample_border": True}),
        "thinlens": sensor("thinlens", fov=45.0, aperture_radius=number(0.3, 0.5), focus_distance=number(2, 3)),
        "thinlens at its far_clip": sensor("thinlens", fov=45.0, aperture_radius=0.5, far_clip=9.0),
        "orthographic": sensor("orthographic", steps=flat),
        "orthographic clipped": sensor("orthographic", steps=flat, near_clip=1.95, far_clip=3.0, film=crop),
        "lookat without up": sensor(fov=45.0, steps='<lookat origin="1, 2, 4" target="0, 0, 0"/>'),
    }
    return {name: Case(sensor=each) for name, each in made.items()} | {
        "pixel_format": Case(sensor=sensor(fov=45.0, film={"pixel_format": "luminance"}), names="pixel_format")
    }


def lights(number, color):
    def emitter(kind, **properties):
        return plugin("emitter", kind, **properties)

    def glowing(kind="sphere", **properties):
        return shape(kind, emitter("area", **properties), steps='<scale value="0.6"/><translate x="-1" y="0.6" z="1"/>')

    aim = transform('<lookat origin="1, 2, 3" target="0, 0, 0" up="0, 1, 0"/>')
    turned = transform('<rotate x="0.36" y="0.8" z="0.48" angle="70"/>')
    made = {
        "point": emitter("point", to_world=aim, intensity=color(5, 30)),
        "spot": emitter(
            "spot", to_world=aim, intensity=color(10, 30), cutoff_angle=number(25, 40), beam_width=number(3, 10)
        ),
        "spot's defaults": emitter("spot", to_world=aim, intensity=30.0),
        "directional": emitter("directional", direction=element("vector", -1, -2, -3), irradiance=color(1, 3)),
        "directional to_world": emitter("directional", to_world=aim, irradiance=2.0),
        "constant": emitter("constant", radiance=number(0.5, 1)),
        "uniform spectrum": emitter("constant", radiance=element("spectrum", 0.8)),
        "sampled spectrum": emitter("constant", radiance=element("spectrum", "400:0.4", "550:1", "700:0.8")),
        "d65": emitter("constant", radiance=plugin("spectrum", "d65", scale=0.7)),
        "envmap": emitter("envmap", filename="sky.pfm", scale=number(0.3, 0.8), to_world=turned),
        "area": glowing(radiance=color(2, 5)),
        "area with a texture": glowing("rectangle", radiance=bitmap()) + SKY,
    }
    hidden = plugin("integrator", "path", hide_emitters=True)
    return {name: Case(lights=each) for name, each in made.items()} | {
        "hide_emitters": Case(lights=glowing(radiance=3.0) + SKY, integrator=hidden),
        "spot texture": Case(lights=emitter("spot", to_world=aim, intensity=30.0, texture=bitmap()), names="texture"),
        "sunsky": Case(lights=emitter("sunsky", sun_direction=element("vector", 0, 1, 1)), names="sunsky"),
        "projector": Case(lights=emitter("projector", to_world=aim, irradiance=bitmap(), fov=40.0), names="projector"),
    }


def shapes(number, _):
    def cylinder(*inner, **properties):
        ends = {"p0": element("point", -0.8, -0.5, 0.3), "p1": element("point", 0.7, 0.8, -0.4)}
        return shape("cylinder", *inner, radius=number(0.5, 0.7), **ends, **properties)

    mirrored = f'<scale x="-1" y="0.8"/>{TURN}'
    around = '<scale value="7"/>'
    made = {kind: shape(kind, PAINTED) for kind in ("rectangle", "disk", "cube")}
    made |= {f"{kind} mirrored": shape(kind, TWO_SIDED, steps=mirrored) for kind in ("rectangle", "disk", "cube")}
    made |= {
        f"{kind} flipped": shape(kind, PAINTED, flip_normals=True, steps=f'<rotate y="1" angle="160"/>{TURN}')
        for kind in ("rectangle", "disk")
    }
    made |= {f"inside a {kind}": shape(kind, PAINTED, flip_normals=True, steps=around) for kind in ("sphere", "cube")}
    made |= {
        "default bsdf from behind": shape("rectangle", steps='<rotate y="1" angle="150"/>'),
        "cube from behind": shape("cube", PAINTED, steps='<rotate x="0.36" y="0.8" z="0.48" angle="200"/>'),
        "sphere": shape("sphere", PAINTED, center=element("point", 0.2, 0.1, -0.3), radius=number(0.8, 1.2)),
        "cylinder": cylinder(TWO_SIDED),
        "cylinder one-sided": cylinder(PAINTED),
        "cylinder flipped": cylinder(TWO_SIDED, flip_normals=True),
        "obj": shape("obj", PAINTED, filename="sheet.obj"),
        "obj with normals": shape("obj", PAINTED, filename="normals.obj"),
        "obj mirrored": shape("obj", PAINTED, filename="sheet.obj", steps=mirrored),
        "obj with normals mirrored": shape("obj", TWO_SIDED, filename="normals.obj", steps=mirrored),
        "obj without UVs": shape("obj", PAINTED, filename="bare.obj"),
        "obj flip_tex_coords": shape("obj", PAINTED, filename="sheet.obj", flip_tex_coords=False),
        "obj face_normals": shape("obj", PAINTED, filename="normals.obj", face_normals=True),
        "obj flip_normals": shape("obj", PAINTED, filename="sheet.obj", flip_normals=True),
        "ply": shape("ply", PAINTED, filename="sheet.ply"),
        "ply flip_tex_coords": shape("ply", PAINTED, filename="sheet.ply", flip_tex_coords=True),
        "serialized": shape("serialized", PAINTED, filename="two.serialized"),
        "serialized shape_index": shape("serialized", PAINTED, filename="two.serialized", shape_index=1),
        "merge": plugin(
            "shape", "merge", shape("ply", PAINTED, filename="sheet.ply"), shape("cube", steps='<translate x="-2"/>')
        ),
    }
    return {name: Case(each) for name, each in made.items()}


def textures(number, color):
    def wide(**properties):
        return bitmap(
            to_uv=transform(f'<scale x="{number(1.5, 2)}" y="{number(2, 3)}"/><translate x="-0.4" y="-0.7"/>'),
            **properties,
        )

    checks = {"color0": color(), "color1": color()}
    spun = transform('<scale x="1.3" y="0.7"/><rotate z="1" angle="30"/><translate x="0.2"/>')
    made = {f"wrap_mode {mode}": wide(wrap_mode=mode) for mode in ("repeat", "mirror", "clamp")}
    made |= {
        "raw": bitmap(raw=True),
        "with alpha": bitmap("alpha.png"),
        "grey": bitmap("height.png"),
        "bilinear": bitmap("coarse.png"),
        "nearest": bitmap("coarse.png", filter_type="nearest"),
        "to_uv turned": bitmap(to_uv=spun),
        "checkerboard": plugin("texture", "checkerboard", **checks, to_uv=spun),
        "checkerboard's defaults": plugin("texture", "checkerboard"),
        "uniform": element("spectrum", number(0.2, 0.8)),
        "srgb": plugin("spectrum", "srgb", color=color()),
        "sampled spectrum": element("spectrum", "400:0.2", "500:0.7", "600:0.5", "700:0.6"),
        "spectrum file": Raw('<spectrum name="{}" filename="ramp.spd"/>'),
    }
    sheared = bitmap(to_uv=transform('<matrix value="1 0.8 0 0 1 0 0 0 1"/>'))
    return {name: Case(shape("rectangle", bsdf("diffuse", reflectance=each))) for name, each in made.items()} | {
        "to_uv sheared": Case(shape("rectangle", bsdf("diffuse", reflectance=sheared)), names="to_uv")
    }


def surfaces(number, color):
    def on(kind, material, names="", **properties):
        return Case(
            shape(kind, material, **properties), lights=plugin("emitter", "envmap", filename="sky.pfm"), names=names
        )

    def lit(kind, material, **properties):
        return Case(shape(kind, material, **properties))

    def masked(**properties):
        # Mitsuba's "path" sends no light sample through a mask.
        return Case(
            shape("rectangle", bsdf("mask", TWO_SIDED, **properties)), integrator=plugin("integrator", "volpath")
        )

    def mapped(**properties):
        return bsdf("normalmap", PAINTED, normalmap=bitmap("normals.png", raw=True), **properties)

    def bumped(**properties):
        return bsdf("bumpmap", PAINTED, texture=bitmap("height.png", raw=True, wrap_mode="clamp"), **properties)

    ggx = {"distribution": "ggx"}
    made = {
        f"conductor {metal}": on("sphere", bsdf("conductor", material=metal))
        for metal in ("none", "Au", "Ni_palik", "TiO2")
    }
    return made | {
        "conductor tinted": on("sphere", bsdf("conductor", specular_reflectance=bitmap())),
        "conductor eta and k": on(
            "sphere", bsdf("conductor", eta=color(0.2, 2), k=color(2, 4), specular_reflectance=color())
        ),
        "roughconductor": on("sphere", bsdf("roughconductor", material="Cu", alpha=number(0.04, 0.08), **ggx)),
        "roughconductor anisotropic": on("sphere", bsdf("roughconductor", alpha_u=0.01, alpha_v=0.08, **ggx)),
        "roughconductor alpha": on("sphere", bsdf("roughconductor", alpha=number(0.4, 0.8), **ggx), "alpha"),
        "roughconductor textured": on("sphere", bsdf("roughconductor", alpha=bitmap("height.png"), **ggx), "alpha"),
        "roughconductor beckmann": on("sphere", bsdf("roughconductor", alpha=0.1), "distribution"),
        "dielectric": on("sphere", bsdf("dielectric", int_ior=number(1.3, 1.8))),
        "dielectric by name": on("cube", bsdf("dielectric", int_ior="water", ext_ior="vacuum")),
        "dielectric tinted": on("sphere", bsdf("dielectric", specular_transmittance=color(0.5, 1))),
        "dielectric specular_reflectance": on(
            "sphere", bsdf("dielectric", specular_reflectance=0.2), "specular_reflectance"
        ),
        "dielectric ext_ior": on("sphere", bsdf("dielectric", int_ior=1.5, ext_ior=1.33), "ext_ior"),
        "thindielectric": on(
            "sphere", bsdf("thindielectric", int_ior=number(1.5, 2.2), specular_transmittance=color(0.5, 1))
        ),
        "roughdielectric": on("sphere", bsdf("roughdielectric", alpha=0.04, **ggx)),
        "roughdielectric alpha": on("sphere", bsdf("roughdielectric", alpha=0.5, **ggx), "alpha"),
        "plastic": on(
            "sphere", bsdf("plastic", diffuse_reflectance=bitmap(), int_ior=1.7, nonlinear=True), "diffuse_reflectance"
        ),
        "roughplastic": on("sphere", bsdf("roughplastic", alpha=0.6, **ggx), "alpha"),
        "principled": on("sphere", bsdf("principled", base_color=bitmap(), roughness=0.7, sheen=0.5), "principled"),
        "principled spec_tint": on("sphere", bsdf("principled", base_color=color(), spec_tint=1.0), "spec_tint"),
        "principledthin": on("sphere", bsdf("principledthin", spec_trans=0.5, diff_trans=1.0), "principledthin"),
        # With a perfect mirror as a part, Mitsuba 3.9 fails the white furnace.
        "blendbsdf": on("sphere", bsdf("blendbsdf", PAINTED, bsdf("diffuse", reflectance=(0.1, 0.2, 0.9)), weight=0.3)),
        "twosided with two": on("cylinder", bsdf("twosided", PAINTED, bsdf("conductor"))),
        "null": on("sphere", bsdf("null")),
        "mask": masked(opacity=number(0.3, 0.7)),
        "mask's default": masked(),
        "mask in colour": masked(opacity=(0.9, 0.2, 0.6)),
        "mask textured": masked(opacity=bitmap("alpha.png")),
        "normalmap": lit("rectangle", mapped()),
        "normalmap unshadowed": lit("rectangle", mapped(use_shadowing_function=False)),
        "normalmap on an obj": lit("obj", mapped(), filename="sheet.obj", face_normals=True),
        "normalmap on a ply": lit("ply", mapped(), filename="sheet.ply", face_normals=True),
        "normalmap on a sphere": lit("sphere", mapped()),
        "bumpmap": lit("rectangle", bumped(scale=number(0.5, 1))),
        "bumpmap on an obj": lit("obj", bumped(scale=-0.5), filename="sheet.obj", face_normals=True),
    }


def media(number, color):
    def medium(*inner, **properties):
        return plugin("medium", "homogeneous", *inner, sigma_t=color(0.4, 1), albedo=color(0.3, 0.9), **properties)

    def inside(*inner, names="", kind="volpath", **properties):
        return Case(shape("sphere", *inner, **properties), integrator=plugin("integrator", kind), names=names)

    null = bsdf("null")
    glass = inside(bsdf("dielectric"), interior=medium())
    bubble = inside(bsdf("thindielectric"), interior=medium())
    glass.lights = bubble.lights = SKY
    return {
        "homogeneous": inside(null, interior=medium(scale=number(1, 2))),
        "defaults": inside(null, interior=plugin("medium", "homogeneous")),
        "hg": inside(null, interior=medium(plugin("phase", "hg", g=number(-0.6, -0.3)))),
        "in glass": glass,
        "in a bubble": bubble,
        "outside a flipped shape": inside(null, exterior=medium(), flip_normals=True),
        "without a bsdf": inside(interior=medium()),
        "rayleigh": inside(null, interior=medium(plugin("phase", "rayleigh")), names="rayleigh"),
        "under the path integrator": inside(null, interior=medium(), kind="path", names="interior"),
    }


def grids(*_):
    def grid(name, **properties):
        return plugin("volume", "gridvolume", filename=f"{name}.vol", **properties)

    def inside(**properties):
        medium = plugin("medium", "heterogeneous", scale=1.5, **properties)
        return Case(shape("cube", bsdf("null"), interior=medium, steps=""), integrator=plugin("integrator", "volpath"))

    placed = transform('<scale value="2"/><translate value="-1"/><rotate y="1" angle="90"/>')
    return {
        "density": inside(sigma_t=grid("density", to_world=placed), albedo=(0.9, 0.6, 0.4)),
        "in its own box": inside(sigma_t=grid("density", use_grid_bbox=True)),
        "albedo": inside(sigma_t=grid("density", to_world=placed), albedo=grid("albedo", to_world=placed)),
    }


def curves(number, color):
    def strands(kind, look):
        return Case(shape(kind, look, filename="curves.txt"))

    # Mitsuba's hair does not follow the direction of a linearcurve.
    plain = bsdf("diffuse", reflectance=color())
    tuned = {"longitudinal_roughness": number(0.4, 0.6), "azimuthal_roughness": 0.7, "scale_tilt": 8.0, "int_ior": 1.7}
    return {
        "linear": strands("linearcurve", plain),
        "bspline": strands("bsplinecurve", plain),
        "hair": strands("bsplinecurve", bsdf("hair")),
        "hair by melanin": strands("bsplinecurve", bsdf("hair", eumelanin=0.2, pheomelanin=0.5, **tuned)),
        "hair by absorption": strands("bsplinecurve", bsdf("hair", sigma_a=color(), scale=0.7)),
    }


def structure(*_):
    group = f'<shape type="shapegroup" id="group">{shape("rectangle", PAINTED)}{shape("sphere", radius=0.4)}</shape>'
    instances = "".join(
        shape("instance", '<ref id="group"/>', steps=steps)
        for steps in ('<translate x="-1"/>', '<matrix value="0.5 0.2 0 1  0 0.7 0 0  0 0 0.5 0.5  0 0 0 1"/>')
    )
    red = '<bsdf type="diffuse" id="red"><rgb name="reflectance" value="0.8, 0.1, 0.1"/></bsdf>'
    include = '<default name="r" value="0.5"/><include filename="part.xml"/>'
    return {
        "instances": Case(group + instances),
        "alias": Case(red + '<alias id="red" as="paint"/>' + shape("cube", '<ref id="paint"/>')),
        "reference ahead": Case(shape("cube", '<ref id="red"/>') + red),
        "include and default": Case(include),
        "defined name": Case(include, define="r=1.1"),
        "an axis that is too long": Case(shape("cube", PAINTED, steps='<rotate x="1" y="0.5" angle="40"/>')),
        "direct": Case(integrator=plugin("integrator", "direct")),
        "max_depth": Case(shape("cube", PAINTED), integrator=plugin("integrator", "path", max_depth=3)),
    }
