"""Renders scripted scenes and .blend files with Cycles and with the add-on, and compares 8 x 8 blocks."""

import argparse
import os
import sys
from pathlib import Path

import bpy
from cards import compare_cards
from effect_scenes import EFFECT_SCENES
from scenes import SCENES
from studio import block_errors, level_the_field, render, save_side_by_side, use_gpu_in_cycles

TOLERANCE = 0.03


def builders():
    yield from ((build.__name__, build) for build in SCENES + EFFECT_SCENES)
    for file in sorted(Path(os.environ.get("BLITRAY_DATA", "/nowhere"), "blend").rglob("*.blend")):
        yield file.stem, lambda file=file: bpy.ops.wm.open_mainfile(filepath=str(file))


def compare(build, samples, width, backend=None):
    build()
    scene = bpy.context.scene
    if scene.camera is None:
        return None
    scene.render.resolution_percentage = 100
    scene.render.resolution_y = round(width * scene.render.resolution_y / scene.render.resolution_x)
    scene.render.resolution_x = width
    level_the_field(scene, samples)
    if backend:
        use_gpu_in_cycles(backend)
    return render(), render("CYCLES")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only what has one of these in its name")
    parser.add_argument("--samples", type=int, default=1024)
    parser.add_argument("--width", type=int, default=160)
    parser.add_argument("--backend", help="CUDA or OPTIX, to run Cycles on a GPU")
    parser.add_argument("--folder", type=Path, required=True, help="for the pictures: blitray's on the left")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    lines, failures = [], 0
    if not options.words or "cards" in options.words:
        own, peer, errors = compare_cards()
        save_side_by_side(options.folder / "cards.png", own, peer)
        off = {name: error for name, error in errors.items() if max(error) > 0.01}
        lines += [f"card {name}: mean {mean:.1%}, pixels {pixels:.1%}" for name, (mean, pixels) in off.items()]
        lines.append(f"{len(errors) - len(off)} of {len(errors)} cards are within 1%")
    for name, build in builders():
        is_wanted = not options.words or any(word in name for word in options.words)
        if not is_wanted or (pictures := compare(build, options.samples, options.width, options.backend)) is None:
            continue
        save_side_by_side(options.folder / f"{name}.png", *pictures)
        errors, (own, peer) = block_errors(*pictures), (each[..., :3].mean() for each in pictures)
        failures += errors.max() > TOLERANCE
        worst = divmod(int(errors.argmax()), 8)
        blocks = f"blocks {errors.mean():.1%}, at worst {errors.max():.1%} in {worst}"
        lines.append(f"{name}: mean {own / max(peer, 1e-9) - 1:+.1%}; {blocks}")
    print("\n".join(lines))
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
