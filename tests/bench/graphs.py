"""Sponza's speed with a graph of 20 nodes on every material, beside its speed without. It needs BLITRAY_DATA."""

import os
import statistics
import time
from pathlib import Path

import blitray

DATA = Path(os.environ["BLITRAY_DATA"])

# Stains and chips over the material's own colour, which also roughen it.
GRAPH = """
place = { node = "geometry" }
moved = { node = "mapping", vector = "@place", scale = [1, 0.3, 1], rotate = [0, 20, 0] }
clouds = { node = "noise", vector = "@moved", scale = 2, detail = 2 }
stain = { node = "map_range", value = "@clouds", from_min = 0.4, from_max = 0.7 }
height = { node = "separate", value = "@place", output = "y" }
low = { node = "map_range", value = "@height", from_min = 3, from_max = 0 }
damp = { node = "math", operation = "multiply", a = "@stain", b = "@low" }
cells = { node = "voronoi", vector = "@place", scale = 9 }
chip = { node = "math", operation = "less_than", a = "@cells", b = 0.15 }
uv = { node = "coordinates", output = "uv" }
own = { node = "image", image = "IMAGE", vector = "@uv" }
faded = { node = "hue_saturation", color = "@own", saturation = 0.8 }
moss = { node = "ramp", value = "@clouds", stops = [[0.3, [0.05, 0.1, 0.02]], [0.7, [0.3, 0.3, 0.1]]] }
stained = { node = "mix", factor = "@damp", a = "@faded", b = "@moss" }
rim = { node = "layer_weight", blend = 0.2, output = "facing" }
dusty = { node = "mix", blend = "screen", factor = "@rim", a = "@stained", b = 0.2 }
color = { node = "mix", blend = "multiply", factor = "@chip", a = "@dusty", b = 0.5 }
wear = { node = "math", operation = "maximum", a = "@damp", b = "@chip" }
grey = { node = "math", operation = "multiply_add", a = "@own", b = -0.3, c = 0.8 }
roughness = { node = "math", operation = "mix", a = "@grey", b = 1, c = "@wear" }
"""


def seconds_for(scene, samples):
    renderer, times = blitray.Renderer(scene), []
    for _ in range(4):
        renderer.clear()
        start = time.perf_counter()
        renderer.sample(samples)
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def lit_sponza():
    sponza = blitray.Scene(next((DATA / "scenes/sponza").glob("*.gl*")))
    sponza.set("render.guiding=off")  # equal samples are then equal work
    for setting in ("render.size=1920,1080", "render.tree=best", f"environment.file={DATA}/hdri/noon_grass_1k.hdr"):
        sponza.set(setting)
    return sponza


if __name__ == "__main__":
    sponza = lit_sponza()
    without = seconds_for(sponza, 128)
    for i, material in enumerate(sponza.materials):
        image = sponza.textures.name(material.color_texture) if material.color_texture != blitray.NONE else ""
        lines = [f"texture.@{line}" for line in GRAPH.replace("IMAGE", image).strip().splitlines()]
        sponza.add_tables("\n".join(lines).replace("@", f"graph{i}_"))
        color, roughness = (sponza.textures.index(f"graph{i}_{name}") for name in ("color", "roughness"))
        cut_out = {"alpha_texture": material.color_texture} if material.alpha_mode == blitray.AlphaMode.MASK else {}
        sponza.materials.update(i, color_texture=color, roughness_texture=roughness, **cut_out)
    driven = seconds_for(sponza, 128)
    print(
        f"128 samples: {without:.3f} s without graphs and {driven:.3f} s with, so {without / driven:.0%} of the speed"
    )
