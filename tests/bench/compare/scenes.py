"""The benchmark's scenes, and the same with only what both renderers have."""

import os
from pathlib import Path

import numpy as np

import blitray
from blitray import Collider, Material

from .rooms import ROOMS

ROOT = Path(__file__).resolve().parents[3]
FILES = {
    "sponza": "scenes/sponza/sponza.gltf",
    "kitchen": "scenes/kitchen/scene-v4.pbrt",
    "staircase": "scenes/staircase/scene-v4.pbrt",
    "staircase2": "scenes/staircase2/scene-v4.pbrt",
    "cornell-box": "scenes/cornell-box/scene-v4.pbrt",
    "veach-bidir": "scenes/veach-bidir/scene-v4.pbrt",
    "water-caustic": "scenes/water-caustic/scene-v4.pbrt",
    "toy-car": "gltf/ToyCar/ToyCar.gltf",
}
USUAL = ["sponza", "kitchen", "staircase", "staircase2"]
HARD = ["veach-bidir", *ROOMS]
SHARED = [*USUAL, "cornell-box", "field"]  # with Mitsuba
IN_CYCLES = USUAL[:3]
EASY = ["cornell-box", "toy-car", "showcase"]
NAMES = [*SHARED, *HARD, "water-caustic", *EASY[1:]]
SKY = "hdri/noon_grass_1k.hdr"
BOUNCES = 16
ROULETTE_START = 5  # Mitsuba's default


def data(file):
    if "BLITRAY_DATA" not in os.environ:
        raise SystemExit("set BLITRAY_DATA to the folder that docs/development.md describes")
    return Path(os.environ["BLITRAY_DATA"]) / file


def ring(around=10, across=5):
    """A torus of 100 triangles, a metre wide."""
    i, j = (index.ravel() for index in np.mgrid[:around, :across])
    u, v = 2 * np.pi * i / around, 2 * np.pi * j / across
    radius = 0.37 + 0.13 * np.cos(v)
    a, b, c, d = ((i + di) % around * across + (j + dj) % across for di, dj in ((0, 0), (0, 1), (1, 1), (1, 0)))
    positions = np.stack([radius * np.cos(u), 0.13 * np.sin(v), radius * np.sin(u)], axis=1)
    return positions, np.concatenate([np.stack([a, b, c], axis=1), np.stack([a, c, d], axis=1)])


def field(count=100_000):
    """Rings in eight colours, turned at random, on a square of ground."""
    scene = blitray.Scene()
    random = np.random.default_rng(1)
    side = int(np.ceil(np.sqrt(count)))
    first = scene.materials.extend([Material(color=random.uniform(0.1, 0.8, 3)) for _ in range(8)])
    rings = Collider.array(count)
    rings["shape"], rings["mesh"] = blitray.Shape.MESH, scene.add_mesh(*ring())
    rings["material"] = first + random.integers(0, 8, count)
    rings["rotate"] = random.uniform(0, 360, (count, 3))
    place = np.stack([np.arange(count) % side, np.zeros(count), np.arange(count) // side], axis=1)
    rings["position"] = place - (side / 2, -0.5, side / 2) + random.uniform(-0.2, 0.2, (count, 3)) * (1, 0, 1)
    scene.colliders.write(rings)
    scene.colliders.append(Collider(shape=blitray.Shape.QUAD, size=(side + 2, 1, side + 2)))
    scene.cameras[0] = blitray.Camera(position=(3, 14, side / 2), target=(0, 0, side / 2 - 36))
    return scene


def file_of(name, folder):
    if name in ROOMS:
        (folder / f"{name}.toml").write_text("".join(ROOMS[name]()))
        return folder / f"{name}.toml"
    return ROOT / "scenes/showcase.toml" if name == "showcase" else data(FILES[name])


def settings_of(name):
    """For its real materials, as --set takes them in every release."""
    sky = [f"environment.file={data(SKY)}"] if name in ("sponza", "field") else []
    return [*sky, *(f"render.{each}" for each in (f"bounces={BOUNCES}", "filter=box", "clamp=0", "tree=best"))]


def original(name, folder):
    scene = field() if name == "field" else blitray.Scene(file_of(name, folder))
    for setting in (*settings_of(name), "render.caustics=false"):
        scene.set(setting)
    return scene


def common_material(material):
    """Lambertian with its colour texture, a GGX conductor, or smooth glass."""
    if any(material.conductor_k):
        eta, k = material.conductor_eta, material.conductor_k
        return Material(color=(1, 1, 1), metallic=1, roughness=material.roughness, conductor_eta=eta, conductor_k=k)
    if material.transmission > 0:
        return Material(color=(1, 1, 1), transmission=1, roughness=0, ior=material.ior)
    emission = [part * material.emission_strength for part in material.emission]
    return Material(color=material.color, color_texture=material.color_texture, specular=0, emission=emission)


def shared(name, folder):
    """Returns a scene file in `folder`, as `blitray convert` writes one. Both renderers start from it."""
    scene = original(name, folder)
    plain = scene.materials.append(Material())
    scene.materials.write([common_material(material) for material in scene.materials])
    colliders = scene.colliders.array()
    colliders["material"][(colliders["material"] == blitray.NONE) & (colliders["shape"] != blitray.Shape.GROUP)] = plain
    scene.colliders.write(colliders)
    scene.settings = scene.settings.replace(
        mipmaps=False, roulette=blitray.Roulette.LINEAR, roulette_start=ROULETTE_START, guiding=blitray.Guiding.OFF
    )
    scene.save(folder / f"{name}.toml")
    return folder / f"{name}.toml"


def subdivided(positions, triangles, parts):
    """Each triangle as parts² of them, with vertices of its own."""
    grid = [(i, j) for i in range(parts + 1) for j in range(parts + 1 - i)]
    at = grid.index
    pattern = [(at((i, j)), at((i + 1, j)), at((i, j + 1))) for i, j in grid if i + j < parts]
    pattern += [(at((i + 1, j)), at((i + 1, j + 1)), at((i, j + 1))) for i, j in grid if i + j < parts - 1]
    weights = np.array([(parts - i - j, i, j) for i, j in grid]) / parts
    starts = len(grid) * np.arange(len(triangles))[:, None, None]
    return (weights @ positions[triangles]).reshape(-1, 3), (starts + pattern).reshape(-1, 3)


def finer_kitchen(folder, wanted=15_000_000):
    """The same surfaces, with each triangle cut into 9 or 16."""
    scene = original("kitchen", folder)
    meshes = {int(index): scene.mesh(int(index)) for index in set(scene.colliders.array()["mesh"]) if index >= 0}
    missing = wanted - 9 * sum(len(triangles) for _, triangles in meshes.values())
    for index, (vertices, triangles) in meshes.items():
        scene.set_mesh(index, *subdivided(vertices["position"], triangles, 4 if missing > 0 else 3))
        missing -= 7 * len(triangles)
    scene.save(folder / "finer.toml")
    return folder / "finer.toml"
