"""Measures blitray beside Cycles, Mitsuba 3, OptiX and Embree, and merges all rows so far into one table."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import mitsuba as mi

from . import measures, scenes, table

MEASURES = measures.GPU_MEASURES | measures.CPU_MEASURES


def measure_here(measure, scene, options):
    devices = subprocess.run([options.programs / "blitray", "devices"], capture_output=True, text=True).stdout
    with tempfile.TemporaryDirectory() as scratch:
        places = measures.Places(options.programs, options.results, Path(scratch), options.baseline)
        report = MEASURES[measure][0](scene, places)
    device = devices.splitlines()[-1 if measure in measures.CPU_MEASURES else 0].split(maxsplit=1)[1]
    report |= {"device": device, "mitsuba_version": mi.__version__}
    (options.results / f"{measure}.{scene}.json").write_text(json.dumps(report, indent=1))


def main():
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("--measure", action="append", choices=[*MEASURES, "none"], help="default: all that can run")
    parser.add_argument("--scene", action="append", choices=scenes.NAMES, help="default: all")
    parser.add_argument("--programs", type=Path, default=scenes.ROOT / "build")
    parser.add_argument("--results", type=Path, default=scenes.ROOT / "build/bench-results", help="rows and pictures")
    parser.add_argument("--baseline", type=Path, help="the blitray program of another release")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    if options.here:
        return measure_here(options.measure[0], options.scene[0], options)

    has_gpu = subprocess.run([options.programs / "blitray", "devices"], capture_output=True).stdout.startswith(b"cuda")
    failures = 0
    for measure in options.measure or (MEASURES if has_gpu else measures.CPU_MEASURES):
        for scene in MEASURES[measure][1] if measure != "none" else ():
            if options.scene and scene not in options.scene:
                continue
            print(f"== {measure}: {scene}", file=sys.stderr, flush=True)
            # A process each, so that no scene inherits another's memory.
            command = [sys.executable, "-m", __package__, "--here", "--measure", measure, "--scene", scene]
            command += ["--programs", options.programs, "--results", options.results]
            command += ["--baseline", options.baseline] if options.baseline else []
            failures += subprocess.run(command, stdout=sys.stderr).returncode != 0
    table.publish(options.results)
    return min(failures, 1)


sys.exit(main())
