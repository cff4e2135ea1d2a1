"""Each measure takes one scene, and returns what table.py needs. Lists of seconds are sorted."""

import json
import subprocess
import time
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median

import mitsuba as mi
import numpy as np

import blitray

from . import peer, scenes

RAY_SETS = ("camera", "bounce1", "bounce2", "bounce3", "shadow")
SAMPLES = {"cuda": 128, "cpu": 16}
ERROR_SAMPLES = 1024
ERROR_SEEDS = 3
REFERENCE_RENDERS = 16  # of ERROR_SAMPLES each


@dataclass
class Places:
    programs: Path
    results: Path
    scratch: Path

    def bench(self, *arguments):
        subprocess.run([self.programs / "bench", *map(str, arguments), "--json", self.scratch / "out.json"], check=True)
        return json.loads((self.scratch / "out.json").read_text())


class Blitray:
    def __init__(self, file, device):
        self.scene = blitray.Scene(file)
        self.scene.set("render.tree=best")  # building is not timed, on either side
        self.size = self.scene.settings.width, self.scene.settings.height
        self.renderer_ = blitray.Renderer(self.scene, device)

    def renderer(self, size):
        def render(samples, seed):
            self.scene.settings = self.scene.settings.replace(width=size[0], height=size[1], seed=seed)
            self.renderer_.clear()
            return self.renderer_.render(samples)[..., :3], self.renderer_.stats.render_seconds

        return render


def in_turns(renders, samples, runs):
    """The pictures and seconds of each. They take turns, so that a machine's drift falls on all alike."""
    rounds = [[render(samples, seed) for render in renders] for seed in range(runs + 1)][1:]  # the first warms up
    return [([run[0] for run in own], sorted(run[1] for run in own)) for own in zip(*rounds, strict=True)]


def repeat(render, samples, runs):
    return in_turns([render], samples, runs)[0]


def light_choices(theirs, size):
    return [theirs.renderer(size, light_choice=choice) for choice in theirs.light_choices]


def fastest(results):
    return min(results, key=lambda result: median(result[1]))


def agreement(ours, theirs, file):
    """Also writes the two side by side."""
    both = np.concatenate([ours, theirs], axis=1) * (0.3 / np.percentile(ours, 75))
    mi.Bitmap(both.astype("f4")).convert(mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.UInt8, True).write(str(file))
    height, width = (side // 16 for side in ours.shape[:2])
    a, b = (p[: 16 * height, : 16 * width].reshape(height, 16, width, 16, 3).mean(axis=(1, 3)) for p in (ours, theirs))
    return {
        "mean": float(ours.mean(dtype="f8") / theirs.mean(dtype="f8") - 1),
        "blocks": float(abs(a - b).sum() / b.sum()),
    }


def relative_error(pictures, reference, samples):
    """Less the share that is the reference's own noise."""
    errors = [float(np.mean((p - reference) ** 2 / (reference**2 + 0.01), dtype="f8")) for p in pictures]
    return median(errors) / (1 + samples / (REFERENCE_RENDERS * ERROR_SAMPLES))


def reference(render, file):
    if not file.exists():
        pictures = [render(ERROR_SAMPLES, 1000 + i)[0] for i in range(REFERENCE_RENDERS)]
        np.save(file, np.mean(pictures, axis=0, dtype="f8").astype("f4"))
    return np.load(file)


def equal_error(ours, theirs, name, places):
    """Mitsuba's best settings set the error. blitray's time is interpolated between sample counts that bracket it."""
    size = [side // 4 for side in ours.size]
    their_truth = reference(theirs.renderer(size, "multijitter"), places.results / f"{name}-mitsuba.npy")
    trials = []
    for light_choice, sampler in product(theirs.light_choices, peer.SAMPLERS):
        pictures, seconds = repeat(theirs.renderer(size, sampler, light_choice), ERROR_SAMPLES, ERROR_SEEDS)
        error = relative_error(pictures, their_truth, ERROR_SAMPLES)
        trials.append({"sampler": sampler, "light_choice": light_choice, "error": error, "seconds": seconds})
    best = min(trials, key=lambda trial: trial["error"] * median(trial["seconds"]))
    target = best["error"]

    render = ours.renderer(size)
    truth = reference(render, places.results / f"{name}-blitray.npy")
    steps = []
    for samples in (2**i for i in range(2, 14)):
        pictures, seconds = repeat(render, samples, ERROR_SEEDS)
        steps.append((relative_error(pictures, truth, samples), samples, *seconds))
        if len(steps) > 1 and steps[-1][0] <= target:
            break
    before, after = np.log(steps[-2]), np.log(steps[-1])
    _, samples, *seconds = np.exp(before + (after - before) * (np.log(target) - before[0]) / (after[0] - before[0]))
    return {
        "error": target,
        "blitray": sorted(seconds),
        "samples": samples,
        "mitsuba": best["seconds"],
        "sampler": best["sampler"],
        "light_choice": best["light_choice"],
        "trials": trials,
        "agreement": agreement(truth, their_truth, places.results / f"{name}.png"),
    }


def render(name, places):
    file = scenes.shared(name, places.scratch)
    ours, theirs = Blitray(file, "cuda"), peer.Mitsuba(file, "cuda_ad_rgb")
    return {
        "size": ours.size,
        "blitray": repeat(ours.renderer(ours.size), SAMPLES["cuda"], 5)[1],
        "rays": ours.renderer_.stats.rays,
        "mitsuba": fastest(repeat(each, SAMPLES["cuda"], 3) for each in light_choices(theirs, ours.size))[1],
        "equal_error": equal_error(ours, theirs, name, places),
    }


def cpu_render(name, places):
    file = scenes.shared(name, places.scratch)
    ours = Blitray(file, "cpu")
    size = [side // 4 for side in ours.size]
    renders = [ours.renderer(size), *light_choices(peer.Mitsuba(file, "llvm_ad_rgb"), size)]
    (pictures, seconds), *llvm = in_turns(renders, SAMPLES["cpu"], 5)
    theirs, scalar = fastest(in_turns(light_choices(peer.Mitsuba(file, "scalar_rgb"), size), SAMPLES["cpu"], 3))
    report = {"size": size, "blitray": seconds, "variants": {"llvm_ad_rgb": fastest(llvm)[1], "scalar_rgb": scalar}}
    report["variant"] = min(report["variants"], key=lambda variant: median(report["variants"][variant]))
    report["mitsuba"] = report["variants"][report["variant"]]
    report["agreement"] = agreement(np.mean(pictures, 0), np.mean(theirs, 0), places.results / f"{name}-cpu.png")
    return report


def traversal(name, places):
    file, prefix = scenes.data(scenes.FILES[name]), places.scratch / "rays-"
    flags = ["--device", "cuda", "--size", "1920x1080", "--quick", "--library", "--write", prefix]
    report = places.bench("traversal", file, *flags)
    report["optix"] = peer.trace_with_optix(prefix, RAY_SETS, 7)
    report["trees"] = places.bench("trees", file, "--device", "cuda")
    return report


def cpu_traversal(name, places):
    return places.bench("traversal", scenes.data(scenes.FILES[name]), "--device", "cpu", "--size", "480x270")


def finer(_, places):
    flags = ["--device", "cuda", "--size", "1920x1080"]
    files = {"coarse": scenes.data(scenes.FILES["kitchen"]), "fine": scenes.finer_kitchen(places.scratch)}
    return {key: places.bench("traversal", file, *flags) for key, file in files.items()}


def program(name, places):
    """The scene as it is, with all of its materials, from the start of the process to its end."""
    stats = places.scratch / "stats.json"
    command = [places.programs / "blitray", "render", scenes.data(scenes.FILES[name]), "--device", "cuda"]
    command += ["--env", scenes.data(scenes.SKY), "--size", "1920x1080", "-o", places.scratch / "out.png"]

    def run(samples):
        start = time.perf_counter()
        subprocess.run([*command, "--spp", str(samples), "--stats", stats], check=True, capture_output=True)
        return time.perf_counter() - start, json.loads(stats.read_text())

    short = sorted(run(16)[0] for _ in range(5))
    long = [run(1024)[1] for _ in range(3)]
    return {"start_to_png": short, "rays": long[0]["rays"], "seconds": sorted(s["render_seconds"] for s in long)}


# With the scenes that each is for.
GPU_MEASURES = {
    "render": (render, scenes.NAMES),
    "traversal": (traversal, ["sponza", "kitchen"]),
    "program": (program, ["sponza"]),
    "finer": (finer, ["kitchen"]),
}
CPU_MEASURES = {
    "cpu-render": (cpu_render, scenes.NAMES),
    "cpu-traversal": (cpu_traversal, ["sponza", "kitchen"]),
}
