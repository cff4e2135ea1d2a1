"""Smoke and hair beside Mitsuba and Cycles; Sponza in motion; the memory of strands. It needs BLITRAY_DATA.

Each renderer runs in a Python that has it, and leaves its pictures in the folder; `table` then compares them.
"""

import argparse
import importlib
import os
import struct
import time
from pathlib import Path

import numpy as np

import blitray

DATA = Path(os.environ["BLITRAY_DATA"])
SEEDS = 4
HAIR_CAMERA = {"position": (60, -190, 60), "target": (-8, 0, 20), "up": (0, 0, 1)}
HAIR_SUN = (-0.3, 0.6, -0.7)
HAIR_ABSORPTION = (0.15, 0.3, 0.6)
HAIR_BOUNCES = 32


def read_hair():
    """Points as (strands, points, 3), and their radius."""
    data = (DATA / "meshes/straight.hair").read_bytes()
    strands, points, _, _, thickness = struct.unpack_from("<4If", data, 4)
    return np.frombuffer(data, "<f4", 3 * points, 128).reshape(strands, -1, 3), thickness / 2


def read_smoke():
    """Voxels as (z, y, x), and the corners of their box."""
    data = (DATA / "scenes/smoke/smoke.vol").read_bytes()
    size, box = struct.unpack_from("<3i", data, 8), np.frombuffer(data, "<f4", 6, 24).reshape(2, 3)
    return np.frombuffer(data, "<f4", offset=48).reshape(size[::-1]), box


def own_scene(name, size):
    if name == "smoke":
        scene = blitray.Scene(DATA / "scenes/smoke/hetvol.xml")
    else:
        scene = blitray.Scene()
        root = scene.add_model(DATA / "meshes/straight.hair")
        # The file's own colours are left out, since Mitsuba cannot read them.
        vertices, curves = scene.mesh(0)[0], scene.curves(0)
        scene.set_mesh(0, vertices["position"], np.empty((0, 3), "u4"))
        scene.set_curves(0, *curves)
        look = blitray.Material(hair=True, color=(1, 1, 1), hair_absorption=HAIR_ABSORPTION, roughness=0.3, ior=1.55)
        scene.colliders.update(root, material=scene.materials.append(look))
        scene.cameras[0] = blitray.Camera(fov=30, **HAIR_CAMERA)
        scene.environment = blitray.Environment(type=blitray.EnvironmentType.COLOR, color=(0.3, 0.3, 0.3))
        scene.lights.append(blitray.Light(type=blitray.LightType.SUN, direction=HAIR_SUN, angle=0, intensity=(2, 2, 2)))
        scene.settings = scene.settings.replace(bounces=HAIR_BOUNCES)
    scene.settings = scene.settings.replace(width=size[0], height=size[1], filter=blitray.PixelFilter.BOX)
    return scene


def view_of(scene):
    """The horizontal field of view, and the matrix to the world from a camera that looks along +Z with Y down."""
    k, to_camera = scene.camera_matrices()
    return 2 * np.arctan(k[0, 2] / k[0, 0] + 0.5 / k[0, 0]), np.linalg.inv(to_camera)


def with_blitray(name, options):
    scene = own_scene(name, options.size)
    scene.set("render.tree=best")
    renderer = blitray.Renderer(scene, "cpu" if options.cpu else "cuda")

    def render(samples, seed):
        scene.settings = scene.settings.replace(seed=seed)
        renderer.clear()
        return renderer.render(samples)[..., :3], renderer.stats.render_seconds

    for share in (8, 4, 2, 1):
        yield f"{options.samples // share}", render, options.samples // share


def mitsuba_objects(name, mi, folder):
    def rgb(value):
        return {"type": "rgb", "value": value}

    if name == "hair":
        points, radius = read_hair()
        # Its hair does not follow the direction of a linearcurve. These B-splines have the same ends.
        points = np.pad(points, ((0, 0), (1, 1), (0, 0)), "reflect", reflect_type="odd")
        text = "\n\n".join("\n".join(f"{x} {y} {z} {radius}" for x, y, z in each) for each in points.tolist())
        (folder / "hair.txt").write_text(text + "\n")
        look = {"type": "hair", "sigma_a": rgb(HAIR_ABSORPTION), "int_ior": 1.55, "ext_ior": 1.0}
        return {
            "hair": {"type": "bsplinecurve", "filename": str(folder / "hair.txt"), "bsdf": look},
            "sky": {"type": "constant", "radiance": rgb(0.3)},
            "sun": {"type": "directional", "direction": HAIR_SUN, "irradiance": rgb(2.0)},
        }
    smoke = DATA / "scenes/smoke"
    grid = {"type": "gridvolume", "filename": str(smoke / "smoke.vol"), "use_grid_bbox": True}
    medium = {"type": "heterogeneous", "sigma_t": grid, "albedo": 0.9, "scale": 100.0, "has_spectral_extinction": False}
    floor = {
        "type": "obj",
        "filename": str(smoke / "plane.obj"),
        "to_world": mi.ScalarTransform4f().translate((0, 0.48, 0)),
    }
    return {
        "smoke": {"type": "obj", "filename": str(smoke / "bounds.obj"), "interior": medium, "bsdf": {"type": "null"}},
        "floor": floor | {"bsdf": {"type": "diffuse", "reflectance": rgb((0.2, 0.2, 0.3))}},
        "lamp": {"type": "sphere", "center": (0, -2, -1), "emitter": {"type": "area", "radiance": rgb(16.0)}},
    }


def with_mitsuba(name, options):
    mi, peer = (importlib.import_module(each) for each in ("mitsuba", "compare.peer"))
    mi.set_variant("llvm_ad_rgb" if options.cpu else "cuda_ad_rgb")
    scene = mi.load_dict({"type": "scene"} | mitsuba_objects(name, mi, options.folder))
    fov, to_world = view_of(own_scene(name, options.size))
    film = {"type": "hdrfilm", "width": options.size[0], "height": options.size[1], "rfilter": {"type": "box"}}
    camera = {"type": "perspective", "fov": float(np.degrees(fov)), "film": film}
    camera["to_world"] = mi.ScalarTransform4f((to_world @ np.diag([-1, -1, 1, 1])).tolist())
    for kind in ("volpath", "volpathmis") if name == "smoke" else ("path",):
        integrator = mi.load_dict({"type": kind, "max_depth": -1 if name == "smoke" else HAIR_BOUNCES + 1})
        for sampler in peer.SAMPLERS:
            sensor = mi.load_dict(camera | {"sampler": {"type": sampler}})

            def render(samples, seed, given={"sensor": sensor, "integrator": integrator}):  # noqa: B006
                picture, seconds = peer.timed(lambda: mi.render(scene, spp=samples, seed=seed, **given))
                return np.array(picture), seconds

            yield f"{kind}, {sampler}", render, options.samples


def build_in_blender(name, bpy, studio):
    node = studio.N
    scene = studio.empty_scene(world=0.3 if name == "hair" else 0)
    if name == "hair":
        points, radius = read_hair()
        curves = bpy.data.hair_curves.new("hair")
        curves.add_curves([points.shape[1]] * len(points))
        curves.attributes["position"].data.foreach_set("vector", points.ravel())
        curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", np.full(points.size // 3, radius))
        keys = {"Absorption_Coefficient": HAIR_ABSORPTION, "Offset": -np.radians(2)}
        curves.materials.append(
            studio.material(node("BsdfHairPrincipled", model="CHIANG", parametrization="ABSORPTION", **keys))
        )
        studio.place(curves)
        studio.light("SUN", (0, 0, 0), HAIR_SUN, energy=2, angle=0)
        scene.cycles.max_bounces = HAIR_BOUNCES - 1
        return [(scene.cycles_curves, "shape", each) for each in ("THICK_LINEAR", "THICK", "RIBBONS")]
    bpy.utils.expose_bundled_modules()
    openvdb, (voxels, (low, high)) = importlib.import_module("openvdb"), read_smoke()
    grid = openvdb.FloatGrid()
    grid.copyFromArray(np.ascontiguousarray(voxels.transpose()))
    grid.name = "density"
    openvdb.write(f"{studio.FOLDER.name}/smoke.vdb", [grid])
    volume = studio.configured(bpy.data.volumes.new("smoke"), {"filepath": f"{studio.FOLDER.name}/smoke.vdb"})
    volume.render.space = "WORLD"
    volume.materials.append(studio.material(None, Volume=node("VolumePrincipled", Color=(0.9,) * 3, Density=100)))
    cell = (high - low) / voxels.shape[::-1]
    studio.place(volume, low + cell / 2, scale=cell)
    floor = studio.material(node("BsdfDiffuse", Color=(0.2, 0.2, 0.3)))
    studio.shape("plane", floor, size=20, location=(0, 0.48, 0), rotation=(np.pi / 2, 0, 0))
    studio.light("POINT", (0, -2, -1), energy=16 * 4 * np.pi**2, shadow_soft_size=1, use_soft_falloff=False)
    scene.cycles.max_bounces = 1024
    return [(scene.cycles, "volume_biased", each) for each in (False, True)]


def with_cycles(name, options):
    bpy, studio = (importlib.import_module(each) for each in ("bpy", "studio"))
    choices = build_in_blender(name, bpy, studio)
    scene, (fov, to_world) = bpy.context.scene, view_of(own_scene(name, options.size))
    camera = studio.camera((0, 0, 0), (1, 0, 0), angle=fov, clip_start=0.01)
    camera.matrix_world = (to_world @ np.diag([1, -1, -1, 1])).T.tolist()
    scene.render.resolution_x, scene.render.resolution_y = options.size
    scene.render.use_persistent_data = True
    if not options.cpu:
        studio.use_gpu_in_cycles("CUDA")

    def whole(samples):
        studio.level_the_field(scene, samples)
        start = time.perf_counter()
        return studio.render("CYCLES")[..., :3], time.perf_counter() - start

    def render(samples, seed):
        """Less what a single sample takes."""
        scene.cycles.seed = seed
        fixed, (picture, seconds) = whole(1)[1], whole(samples)
        return picture, (seconds - fixed) * samples / max(samples - 1, 1)

    for owner, key, value in choices:
        setattr(owner, key, value)
        yield f"{key} {value}", render, options.samples


def measure(renderer, options):
    """The error is the variance among seeds, relative to the square of their mean."""
    for name in ("smoke", "hair"):
        for label, render, samples in RENDERERS[renderer](name, options):
            render(4, 99)
            pictures, seconds = zip(*(render(samples, seed) for seed in range(SEEDS)), strict=True)
            mean = np.mean(pictures, 0)
            error = np.mean(np.var(pictures, 0, ddof=1) / (mean**2 + 0.01), dtype="f8")
            np.savez(
                options.folder / f"{name}.{renderer}.{label}.npz", mean=mean, error=error, seconds=np.median(seconds)
            )


def table(options):
    def blocks(picture):
        return np.array([[b.mean() for b in np.array_split(row, 8, 1)] for row in np.array_split(picture, 8)])

    for name in ("smoke", "hair"):
        own = sorted(map(np.load, options.folder.glob(f"{name}.blitray.*.npz")), key=lambda each: each["seconds"])
        errors, seconds = (np.log([each[key] for each in own]) for key in ("error", "seconds"))
        print(f"{name}, blitray: {own[-1]['seconds']:.3f} s, error {own[-1]['error']:.3g}")
        for file in sorted(options.folder.glob(f"{name}.[cm]*.npz")):
            peer = np.load(file)
            needed = np.exp(np.polyval(np.polyfit(errors, seconds, 1), np.log(peer["error"])))
            a, b = blocks(own[-1]["mean"]), blocks(peer["mean"])
            apart = np.max(abs(a - b) / np.maximum(b, 0.1 * b.mean()))
            print(f"{file.stem}: {peer['seconds']:.3f} s, error {peer['error']:.3g};", end=" ")
            print(f"blitray is {peer['seconds'] / needed:.1f} times as fast, and blocks differ by up to {apart:.1%}")


def sponza_in_motion(_):
    """Every tenth mesh slides by 20 cm and turns by 5 degrees while the shutter is open."""
    graphs = importlib.import_module("graphs")
    sponza = graphs.lit_sponza()
    still = graphs.seconds_for(sponza, 128)
    meshes = np.flatnonzero(sponza.colliders.array()["shape"] == blitray.Shape.MESH)
    for i in meshes[::10].tolist():
        way = 0.1 / np.linalg.norm(sponza.world_matrix(i)[:3, 0])
        keys = {frame: {"position": (way * frame, 0, 0), "rotate": (0, 2.5 * frame, 0)} for frame in (-1, 1)}
        sponza.colliders.set_keyframes(i, keys)
    sponza.set("render.shutter=2")
    moving = graphs.seconds_for(sponza, 128)
    print(f"{still:.3f} s still, and {moving:.3f} s with {len(meshes[::10])} meshes moving: {still / moving:.0%}")


def memory(options):
    random, count = np.random.default_rng(1), 1_000_000
    out = random.normal(size=(count, 1, 3))
    out /= np.linalg.norm(out, axis=2, keepdims=True)
    along = np.linspace(0, 1, 5)[None, :, None]
    scene = blitray.Scene()
    scene.settings = scene.settings.replace(width=16, height=16)
    renderer = blitray.Renderer(scene, "cpu" if options.cpu else "cuda")
    renderer.sample(1)
    empty = renderer.stats.device_bytes
    mesh = scene.add_curves(out * (1 + 0.2 * along) - along**2 * (0, 0.05, 0), 0.0003)
    scene.colliders.append(blitray.Collider(shape=blitray.Shape.MESH, mesh=mesh))
    renderer.sample(1)
    print(f"a million strands of 4 segments: {(renderer.stats.device_bytes - empty) / (4 * count):.1f} bytes a segment")


RENDERERS = {"blitray": with_blitray, "mitsuba": with_mitsuba, "cycles": with_cycles}
OTHERS = {"table": table, "motion": sponza_in_motion, "memory": memory}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="+", choices=[*RENDERERS, *OTHERS])
    parser.add_argument("--folder", type=Path, default=Path("build/bench-results/effects"))
    parser.add_argument("--size", type=int, nargs=2, default=(768, 576))
    parser.add_argument("--samples", type=int, default=256)
    parser.add_argument("--cpu", action="store_true")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    for step in given.steps:
        measure(step, given) if step in RENDERERS else OTHERS[step](given)
