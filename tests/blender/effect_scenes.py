"""Scenes with hair, volumes and motion blur. Each function builds one."""

import importlib

import bpy
import numpy as np
from scenes import stage
from studio import FOLDER, N, configured, light, material, place, principled, shape


def tuft(look, location, count=3000, radius=0.004):
    random = np.random.default_rng(1)
    out = random.normal(size=(count, 1, 3))
    out /= np.linalg.norm(out, axis=2, keepdims=True)
    along = np.linspace(0, 1, 5)[None, :, None]
    points = out * (0.25 + 0.5 * along) - along**2 * (0, 0, 0.25) + along * random.normal(0, 0.02, (count, 5, 3))
    curves = bpy.data.hair_curves.new("tuft")
    curves.add_curves([5] * count)
    curves.attributes["position"].data.foreach_set("vector", points.ravel())
    radii = np.tile(radius * (1 - 0.7 * along.ravel()), count)
    curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", radii)
    curves.materials.append(look)
    return place(curves, location)


def hair(**keys):
    return material(N("BsdfHairPrincipled", **{"model": "CHIANG"} | keys))


def hair_curves(kind="THICK"):
    stage(0.3)
    bpy.context.scene.cycles_curves.shape = kind
    tuft(hair(parametrization="COLOR", Color=(0.6, 0.3, 0.1), Roughness=0.4), (-1.7, -1, 1))
    tuft(hair(parametrization="MELANIN", Melanin=0.4, Melanin_Redness=0.7, Random_Color=0.6, Coat=0.3), (0, -1, 1))
    tuft(hair(parametrization="ABSORPTION", Radial_Roughness=0.7, Offset=0.1), (1.7, -1, 1))
    shades = N("CombineColor", _0=N("HairInfo", "Intercept"), _1=N("HairInfo", "Random"), _2=0.2)
    tuft(material(N("BsdfDiffuse", Color=shades)), (0, 1.5, 1), 400, 0.02)
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2, angle=0.3)


def hair_ribbons():
    hair_curves("RIBBONS")


def particle_fur():
    stage(0.3)
    bpy.context.scene.cycles_curves.shape = "THICK"
    for x, children in ((-1.3, "NONE"), (1.3, "INTERPOLATED")):
        ball = shape("uv_sphere", material(principled()), True, radius=0.6, location=(x, 0, 1))
        ball.data.materials.append(material(N("BsdfDiffuse", Color=N("TexChecker", Vector=N("TexCoord", "UV")))))
        settings = ball.modifiers.new("fur", "PARTICLE_SYSTEM").particle_system.settings
        configured(settings, {"type": "HAIR", "count": 300, "hair_length": 0.4, "material": 2, "radius_scale": 0.04})
        configured(settings, {"child_type": children, "rendered_child_count": 6, "clump_factor": 0.4, "shape": 0.3})
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


def write_cloud(file):
    bpy.utils.expose_bundled_modules()
    openvdb = importlib.import_module("openvdb")
    x, y, z = np.mgrid[-1:1:40j, -1:1:48j, -1:1:32j]
    ball = np.maximum(1 - x * x - y * y - z * z, 0)
    fields = {"density": ball * (1.2 + np.sin(7 * x) * np.cos(5 * y + 3 * z)), "temperature": 1.5 * ball * (x > 0)}
    grids = []
    for name, values in fields.items():
        grids.append(openvdb.FloatGrid())
        grids[-1].copyFromArray(values.astype("f4"), ijk=(-13, -30, 3))
        grids[-1].name, grids[-1].transform = name, openvdb.createLinearTransform(0.04)
    openvdb.write(file, grids)


def volume_objects():
    stage(0.2)
    write_cloud(f"{FOLDER.name}/cloud.vdb")
    looks = [
        material(None, Volume=N("VolumePrincipled", Color=(0.9, 0.6, 0.3), Density=6, Anisotropy=0.4)),
        material(None, Volume=N("VolumePrincipled", Density=2, Blackbody_Intensity=1, Temperature=2400)),
        None,
    ]
    for i, look in enumerate(looks):
        volume = bpy.data.volumes.new("cloud")
        volume.filepath = f"{FOLDER.name}/cloud.vdb"
        volume.materials.append(look)
        place(volume, (1.7 * i - 2, 0, 0), scale=(1.3 - 0.2 * i,) * 3, rotation_euler=(0, 0, i))
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


def volume_graphs():
    stage(0.2)
    wisps = N("MapRange", Value=N("TexNoise", Scale=3), From_Min=0.5, From_Max=0.7, To_Max=8)
    rising = N("SeparateXYZ", "Z", Vector=N("TexCoord", "Generated"))
    looks = [
        N("VolumePrincipled", Color=(0.9, 0.9, 0.9), Density=wisps),
        N("VolumeScatter", Color=N("TexNoise", "Color", Vector=N("TexCoord", "Object")), Density=3),
        N("AddShader", _0=N("VolumeAbsorption", Color=(0.2, 0.5, 0.9)), _1=N("Emission", Strength=rising)),
    ]
    for i, look in enumerate(looks):
        shape(
            "ico_sphere" if i else "cube", material(None, Volume=look), False, (0.8,) * 3, location=(2 * i - 2, 0, 0.9)
        )
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


def animate(owner, key, first, last):
    for frame, value in ((0, first), (2, last)):
        setattr(owner, key, value)
        owner.keyframe_insert(key, frame=frame)


def motion_blur():
    stage(0.3)
    scene = bpy.context.scene
    configured(scene.render, {"use_motion_blur": True, "motion_blur_shutter": 0.8})
    checks = material(principled(N("TexChecker", Scale=3, Color1=(0.8, 0.1, 0.1))))
    animate(shape("uv_sphere", checks, True, radius=0.5), "location", (-3, 0, 0.5), (-1, 0, 1.5))
    blade = shape("cube", checks, scale=(1.2, 0.1, 0.2), location=(0.5, -1.5, 0.5))
    animate(blade, "rotation_euler", (0, 0, 0), (0, 0, 2))
    blob = shape("ico_sphere", material(principled((0.1, 0.3, 0.8))), radius=0.5, location=(2, 1, 0.6))
    blob.shape_key_add()
    stretched = blob.shape_key_add()
    for point in stretched.data:
        point.co.z += 3 * max(point.co.z, 0)
    animate(stretched, "value", 0, 1)
    animate(tuft(hair(), (0, 0, 0), 500, 0.01), "location", (-1, 2, 1), (1, 2, 1))
    animate(scene.camera, "location", (-0.1, -7, 4), (0.1, -7, 4))
    scene.frame_set(1)
    light("SUN", (2, -1, 3), (0, 0, 0), energy=2)


EFFECT_SCENES = [hair_curves, hair_ribbons, particle_fur, volume_objects, volume_graphs, motion_blur]
