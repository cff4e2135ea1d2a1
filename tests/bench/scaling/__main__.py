"""Renders each kind of generated scene at N and 10 N items, and compares the processor time and the peak memory."""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from .generators import GENERATORS

GREATEST_RATIO = 15
ROUNDS = 5
USUAL_COUNT = 10_000
# A tenth of the limit on a polygon's corners; and kinds where each ray meets every item, or each item is a file.
COUNTS = {"obj_ngon": 6500, "obj_star": 6500, "obj_spiral": 6500, "textures_in_another_case": 2000}
COUNTS |= dict.fromkeys(["cutouts", "cutouts_half", "toml_planes", "toml_suns", "obj_identical", "obj_slivers"], 3000)


def public_generator():
    data = os.environ.get("BLITRAY_DATA")
    script = Path(data or "") / "cases/safety/gen.py"
    if data and script.exists():
        return script.resolve()
    print("BLITRAY_DATA is not set, so its generators are skipped", file=sys.stderr)
    return None


def kinds_of(script):
    conditions = re.findall(r"^    if k(?:==| in)(.*?):", script.read_text(), re.MULTILINE)
    return [kind for condition in conditions for kind in re.findall(r"'(\w+)'", condition)]


def generate(kind, count, folder, script):
    if kind in GENERATORS:
        return GENERATORS[kind](folder, count)
    made = subprocess.run([sys.executable, script, kind, str(count)], cwd=folder, capture_output=True, check=True)
    return folder / made.stdout.decode().strip()


def measure(program, scene):
    """Seconds, megabytes, lines of messages, and the exit status."""
    flags = ["--frames", "1:1"] if scene.stem in ("gltf_anims", "gltf_channels") else []
    usage = scene.parent / "usage"
    command = ["/usr/bin/time", "-qo", usage, "-f", "%M", program, "render", scene, *flags]
    command += ["--size", "32x32", "--spp", "1", "--threads", "1", "--device", "cpu", "-o", scene.parent / "out.pfm"]
    # `time` rounds seconds down to hundredths, which is too coarse for the small scenes.
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(command, capture_output=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return seconds, float(usage.read_text()) / 1000, done.stderr.count(b"\n"), done.returncode


def measure_in_turns(program, small, large):
    """The median of each. They take turns, since a shared machine's speed drifts."""
    rounds = [(measure(program, small), measure(program, large)) for _ in range(ROUNDS)]
    return [sorted(runs)[ROUNDS // 2] for runs in zip(*rounds, strict=True)]


def main():
    parser = argparse.ArgumentParser(prog="./run scaling", description=__doc__)
    parser.add_argument("kinds", nargs="*", help="the default is all")
    parser.add_argument("--program", type=Path, default=Path("build/blitray"))
    options = parser.parse_args()
    script = public_generator()
    failures = 0
    print(f"{'kind':28}{'N':>7}{'s':>7}{'at 10 N':>9}{'ratio':>7}{'MB':>7}{'at 10 N':>9}{'ratio':>7}{'lines':>7}")
    for kind in options.kinds or [*(kinds_of(script) if script else []), *GENERATORS]:
        count = COUNTS.get(kind, USUAL_COUNT)
        with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
            scenes = generate(kind, count, Path(small), script), generate(kind, 10 * count, Path(large), script)
            results = measure_in_turns(options.program.resolve(), *scenes)
        (seconds, memory, _, _), (more_seconds, more_memory, lines, status) = results
        is_over = max(more_seconds / seconds, more_memory / memory) > GREATEST_RATIO
        failures += is_over or status > 1
        remark = ("  OVER" if is_over else "") + (f"  exit status {status}" if status else "")
        print(
            f"{kind:28}{count:7}{seconds:7.2f}{more_seconds:9.2f}{more_seconds / seconds:7.1f}"
            f"{memory:7.0f}{more_memory:9.0f}{more_memory / memory:7.1f}{lines:7}{remark}",
            flush=True,
        )
    return 1 if failures else 0


sys.exit(main())
