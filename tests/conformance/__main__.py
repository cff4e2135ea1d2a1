"""Renders generated Mitsuba scenes, and compares the means of 8 x 8 blocks with Mitsuba's own.

Each has to agree within 2%, or warn and name the property. Without --mitsuba, that renderer's means come from
blocks.json, and fewer samples are taken.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from conformance import assets, scenes

STORED = Path(__file__).with_name("blocks.json")
TOLERANCE = 0.02
DARK = 0.05  # a darker block is held to the tolerance of one this bright


def block_means(picture):
    picture = np.broadcast_to(picture, (*picture.shape[:2], 3))
    return picture.reshape(scenes.HEIGHT // 8, 8, scenes.WIDTH // 8, 8, 3).mean(axis=(1, 3)).ravel()


def by_mitsuba(file, case, samples):
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    mitsuba.set_log_level(mitsuba.LogLevel.Error)
    scene = mitsuba.load_file(str(file), optimize=False, **dict([case.define.split("=")] if case.define else []))
    return block_means(np.array(mitsuba.render(scene, spp=samples)))


def by_blitray(program, file, case, samples):
    output = file.with_suffix(".pfm")
    # Mitsuba has no mip levels, and in so small a picture they would show.
    command = [program, "render", file, "--spp", str(samples), "--set", "render.mipmaps=false", "-o", output]
    command += ["-D", case.define] if case.define else []
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    warnings = [line.split("warning: ")[1] for line in done.stderr.splitlines() if "warning: " in line]
    return block_means(assets.read_pfm(output)), warnings


def main():
    parser = argparse.ArgumentParser(prog="./run conformance", description=__doc__)
    parser.add_argument("--program", required=True)
    parser.add_argument("--mitsuba", action="store_true", help="run Mitsuba, and store its means")
    parser.add_argument("words", nargs="*", help="only the scenes whose names hold one of these")
    arguments = parser.parse_args()
    stored = json.loads(STORED.read_text())
    chosen = [(n, case) for n, case in scenes.cases() if any(word in n for word in arguments.words or [""])]
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        assets.write_images(Path(folder))
        assets.write_meshes(Path(folder))
        assets.write_grids_and_curves(Path(folder))
        file = Path(folder) / "scene.xml"
        for name, case in chosen:
            file.write_text(case.xml())
            if arguments.mitsuba:
                stored[name] = [round(float(mean), 4) for mean in by_mitsuba(file, case, 2048)]
            means, warnings = by_blitray(arguments.program, file, case, 1024 if arguments.mitsuba else 256)
            error = np.max(np.abs(means - stored[name]) / np.maximum(stored[name], DARK))
            is_named = case.names != "" and any(f"'{case.names}'" in warning for warning in warnings)
            passes = error <= TOLERANCE or is_named
            failures += not passes
            print(f"{'ok  ' if passes else 'FAIL'} {error:7.1%}  {name}", *warnings, sep="; ", flush=True)
    if arguments.mitsuba:
        lines = [
            f"{json.dumps(name)}: {json.dumps(stored[name], separators=',:')}"
            for name, _ in scenes.cases()
            if name in stored
        ]
        STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"{len(chosen) - failures} of {len(chosen)} scenes pass")
    return 1 if failures else 0


sys.exit(main())
