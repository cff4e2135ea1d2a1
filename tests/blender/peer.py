"""Renders a scene of meshes that blitray has saved in Cycles, for a time, with its real materials but for bump maps.

It writes two pictures from different seeds, their samples, and their seconds beyond Cycles' fixed cost.
"""

import argparse
import time
from pathlib import Path

import bpy
import numpy as np
import studio
import tomllib
from blitray_engine.export.tables import TO_Z_UP
from studio import N

import blitray

PRINCIPLED = {"Roughness": ("roughness", 0.5), "Metallic": ("metallic", 0), "IOR": ("ior", 1.5)}


def rgb(value):
    return tuple(np.broadcast_to(value, 3).tolist())


class Materials:
    def __init__(self, file):
        self.folder, self.tables = file.parent, tomllib.loads(file.read_text())

    def image(self, value, is_color, output="Color"):
        name = value if isinstance(value, str) else value["texture"]
        image = bpy.data.images.load(str(self.folder / self.tables["texture"][name]["file"]), check_existing=True)
        image.colorspace_settings.name = "sRGB" if is_color else "Non-Color"
        return N("TexImage", output, image=image)

    def color(self, value):
        if isinstance(value, dict):
            return N("VectorMath", operation="MULTIPLY", _0=self.image(value, True), _1=rgb(value["factor"]))
        return self.image(value, True) if isinstance(value, str) else rgb(value)

    def number(self, value):
        if not isinstance(value, dict):
            return value
        return N("SeparateColor", "rgb".index(value["channel"]), Color=self.image(value, False))

    def surface(self, keys):
        if "conductor_k" in keys:
            optics = {"IOR": rgb(keys["conductor_eta"]), "Extinction": rgb(keys["conductor_k"])}
            return N("BsdfMetallic", fresnel_type="PHYSICAL_CONDUCTOR", Roughness=keys.get("roughness", 0.5), **optics)
        inputs = {socket: self.number(keys.get(*key)) for socket, key in PRINCIPLED.items()}
        inputs |= {
            "Specular_IOR_Level": keys.get("specular", 1) / 2,
            "Transmission_Weight": keys.get("transmission", 0),
        }
        if "normal" in keys:
            inputs["Normal"] = N("NormalMap", Color=self.image(keys["normal"], False))
        if keys.get("alpha_mode") == "mask":
            inputs["Alpha"] = N("Math", operation="GREATER_THAN", _0=self.image(keys["color"], True, "Alpha"), _1=0.5)
        if "emission" in keys:
            front = N("Math", operation="SUBTRACT", _0=1, _1=N("NewGeometry", "Backfacing"))
            inputs |= {"Emission_Color": rgb(keys["emission"]), "Emission_Strength": front}
        surface = studio.principled(self.color(keys.get("color", 0.8)), **inputs)
        if "diffuse_transmission" not in keys:
            return surface
        through = N("BsdfTranslucent", Color=rgb(keys["diffuse_transmission_color"]))
        return N("MixShader", _0=keys["diffuse_transmission"], _1=surface, _2=through)

    def all(self):
        made = {name: studio.material(self.surface(keys)) for name, keys in self.tables["material"].items()}
        for material in made.values():
            material.cycles.emission_sampling = "FRONT"
        return made


def mesh_of(vertices, triangles, material):
    mesh = bpy.data.meshes.new("Mesh")
    mesh.from_pydata(vertices["position"], [], triangles, shade_flat=not vertices["normal"].any())
    mesh.uv_layers.new().uv.foreach_set("vector", (vertices["uv"] * (1, -1) + (0, 1))[triangles].ravel())
    if vertices["normal"].any():
        normals = mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT")
        normals.data.foreach_set("vector", vertices["normal"].ravel())
    mesh.materials.append(material)
    return mesh


def build(file):
    source, materials = blitray.Scene(file), Materials(file)
    scene = studio.empty_scene((source.settings.width, source.settings.height))
    made = materials.all()
    named = {source.colliders.index(keys["name"]): keys for keys in materials.tables["collider"]}
    if others := {keys["shape"] for keys in named.values()} - {"mesh"}:
        raise SystemExit(f"{file} has a {others.pop()}, and only meshes are carried over")
    for index, part in enumerate(source.colliders):
        if part.shape == blitray.Shape.MESH:
            owner = studio.place(mesh_of(*source.mesh(part.mesh), made[named[part.parent]["material"]]))
            owner.matrix_world = (np.array(TO_Z_UP) @ source.world_matrix(index)).T.tolist()
    if sky := materials.tables["environment"].get("file"):
        image = N("TexEnvironment", image=bpy.data.images.load(str(file.parent / sky)))
        studio.with_nodes(scene.world, Surface=N("Background", Color=image))
    k, to_camera = source.camera_matrices()
    angle = 2 * np.arctan((k[0, 2] + 0.5) / k[0, 0])
    camera = studio.camera((0, 0, 0), (1, 0, 0), sensor_fit="HORIZONTAL", angle=angle, clip_start=0.01)
    camera.matrix_world = (np.array(TO_Z_UP) @ np.linalg.inv(to_camera) @ np.diag([1, -1, -1, 1])).T.tolist()
    scene.cycles.max_bounces = source.settings.bounces - 1  # its 0 is direct light
    scene.render.use_persistent_data = True
    return scene


def render(scene, samples, seed):
    studio.level_the_field(scene, samples)
    studio.configured(scene.cycles, {"seed": seed, "light_sampling_threshold": 0.01})  # a roulette, without bias
    start = time.perf_counter()
    return studio.render("CYCLES")[..., :3], time.perf_counter() - start


def trial(scene, has_tree, samples):
    """Its error times its time, its fixed seconds, and those of a sample."""
    scene.cycles.use_light_tree = has_tree
    fixed = min(render(scene, 1, seed)[1] for seed in (8, 9))
    (a, first), (b, second) = (render(scene, samples, seed) for seed in (8, 9))
    each = max((first + second) / 2 - fixed, 1e-3) / (samples - 1)
    return np.mean((a - b) ** 2 / ((a + b) ** 2 + np.percentile(a + b, 75) ** 2 / 9)) * each, fixed, each


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path)
    parser.add_argument("seconds", type=float)
    parser.add_argument("out", type=Path)
    parser.add_argument("--backend", default="CUDA", help="Cycles' own, or CPU")
    options = parser.parse_args()
    built = build(options.scene)
    if options.backend != "CPU":
        studio.use_gpu_in_cycles(options.backend)
    trials = {has_tree: trial(built, has_tree, 32) for has_tree in (True, False)}
    built.cycles.use_light_tree = min(trials, key=trials.get)
    _, fixed_seconds, sample_seconds = trials[built.cycles.use_light_tree]
    count = max(round(options.seconds / sample_seconds), 2)
    render(built, 1, 0)
    pictures, seconds = zip(*(render(built, count, seed) for seed in (1, 2)), strict=True)
    np.savez(options.out, pictures=pictures, samples=count, seconds=np.array(seconds) - fixed_seconds)
