"""Each measure takes one scene, and returns what table.py needs. Lists of seconds are sorted."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import mitsuba as mi
import numpy as np

import blitray

from . import errors, peer, scenes

RAY_SETS = ("camera", "bounce1", "bounce2", "bounce3", "shadow")
SAMPLES = {"cuda": 128, "cpu": 16}
LONG_SAMPLES = 4096  # unguided, they take the time that each renderer gets
SHORT_SAMPLES = (16, 128, 512)


@dataclass
class Places:
    programs: Path
    results: Path
    scratch: Path
    baseline: Path | None  # the program of another release

    def bench(self, *arguments):
        subprocess.run([self.programs / "bench", *map(str, arguments), "--json", self.scratch / "out.json"], check=True)
        return json.loads((self.scratch / "out.json").read_text())


class Blitray:
    def __init__(self, scene, device):
        self.scene = scene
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
    both = np.concatenate([ours, theirs], axis=1) * errors.scale_of(ours)
    mi.Bitmap(both.astype("f4")).convert(mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.UInt8, True).write(str(file))
    height, width = (side // 16 for side in ours.shape[:2])
    a, b = (p[: 16 * height, : 16 * width].reshape(height, 16, width, 16, 3).mean(axis=(1, 3)) for p in (ours, theirs))
    return {
        "mean": float(ours.mean(dtype="f8") / theirs.mean(dtype="f8") - 1),
        "blocks": float(abs(a - b).sum() / b.sum()),
    }


def two_seeds(render, samples):
    return tuple(zip(*(render(samples, seed) for seed in (1, 2)), strict=True))


def best_of_mitsuba(theirs, size):
    """The settings with the least error for their time in a smaller picture, and the seconds of a sample."""
    small, samples = [side // 4 for side in size], 256
    runs = {}
    for choice in theirs.light_choices:
        for sampler in peer.SAMPLERS:
            runs[sampler, choice] = two_seeds(theirs.renderer(small, sampler, choice), samples)
    mean = np.mean([pictures for pictures, _ in runs.values()], axis=(0, 1))
    best = min(runs, key=lambda key: errors.relative_errors(runs[key][0], mean)[0] * min(runs[key][1]))
    return best, theirs.renderer(size, *best)(64, 0)[1] / 64


def equal_error(ours, theirs, seconds, picture):
    (sampler, choice), sample_seconds = best_of_mitsuba(theirs, ours.size)
    samples = round(np.sqrt(seconds / sample_seconds)) ** 2  # as its samplers want them
    usual = blitray.Settings()
    keys = {key: getattr(usual, key) for key in ("guiding", "roulette", "roulette_start")}
    ours.scene.settings = ours.scene.settings.replace(spp=1 << 20, time_limit=seconds, **keys)
    runs = {
        "blitray": two_seeds(ours.renderer(ours.size), 0),
        "mitsuba": two_seeds(theirs.renderer(ours.size, sampler, choice), samples),
    }
    alike = agreement(*(np.mean(pictures, 0) for pictures, _ in runs.values()), picture)
    return errors.compared(runs) | {"sampler": sampler, "light_choice": choice, "agreement": alike}


def render(name, places):
    file = scenes.shared(name, places.scratch)
    ours, theirs = Blitray(blitray.Scene(file), "cuda"), peer.Mitsuba(file, "cuda_ad_rgb")
    report = {
        "size": ours.size,
        "blitray": repeat(ours.renderer(ours.size), SAMPLES["cuda"], 3)[1],
        "rays": ours.renderer_.stats.rays,
        "mitsuba": fastest(repeat(each, SAMPLES["cuda"], 2) for each in light_choices(theirs, ours.size))[1],
    }
    seconds = median(report["blitray"]) * LONG_SAMPLES / SAMPLES["cuda"]
    return report | {"equal_error": equal_error(ours, theirs, seconds, places.results / f"{name}.png")}


def run_program(program, file, flags, places):
    """Its picture, and the seconds that it rendered for."""
    picture, stats = places.scratch / "picture.exr", places.scratch / "stats.json"
    command = [program, "render", file, *map(str, flags), "-o", picture, "--stats", stats]
    subprocess.run(command, check=True, capture_output=True)
    return np.array(mi.Bitmap(str(picture)))[..., :3], json.loads(stats.read_text())["render_seconds"]


def runs_of(name, places, limits, *, is_baseline):
    """Without a baseline, this program stands in for it, unguided."""
    program, settings = places.programs / "blitray", ["render.caustics=false"]
    if is_baseline and places.baseline:
        program, settings = places.baseline, []
    elif is_baseline:
        settings.append("render.guiding=off")
    flags = [word for each in (*scenes.settings_of(name), *settings) for word in ("--set", each)]
    file = scenes.file_of(name, places.scratch)
    return two_seeds(lambda _, seed: run_program(program, file, [*flags, *limits, "--seed", seed], places), None)


def real_materials(name, places):
    """The baseline sets the time."""
    runs = {"baseline": runs_of(name, places, ["--spp", LONG_SAMPLES], is_baseline=True)}
    seconds = min(runs["baseline"][1])
    runs["blitray"] = runs_of(name, places, ["--spp", 1 << 20, "--time", seconds], is_baseline=False)
    if name in scenes.IN_CYCLES:
        file, out = places.scratch / "for-cycles.toml", places.scratch / "cycles.npz"
        scenes.original(name, places.scratch).save(file)
        if subprocess.run([scenes.ROOT / "tests/blender/run.sh", "peer.py", file, str(seconds), out]).returncode == 0:
            runs["cycles"] = np.load(out)["pictures"], np.load(out)["seconds"]
    agreement(runs["blitray"][0][0], runs.get("cycles", runs["baseline"])[0][0], places.results / f"{name}-real.png")
    return errors.compared(runs)


def few_samples(name, places):
    """Each is the first render of its process, so loading the kernels counts."""
    limits = ["--spp", SHORT_SAMPLES[0]]
    keys = ("baseline", "blitray")
    return errors.compared({key: runs_of(name, places, limits, is_baseline=key == "baseline") for key in keys})


def short_renders(name, places):
    """Guiding has the least time to pay for its lessons in these."""
    ours = Blitray(scenes.original(name, places.scratch), "cuda")
    render = ours.renderer(ours.size)
    render(SHORT_SAMPLES[1] + 1, 0)
    report = {}
    for samples in SHORT_SAMPLES:
        runs = {}
        for key, guiding in (("baseline", blitray.Guiding.OFF), ("blitray", blitray.Guiding.AUTO)):
            ours.scene.settings = ours.scene.settings.replace(guiding=guiding)
            runs[key] = two_seeds(render, samples)
        report[str(samples)] = errors.compared(runs)
    return report


def caustics(name, places):
    """Ten seconds, with the reference's bounces. Blocks leave out the pixels that show the lamp or its mirror image."""
    file = scenes.file_of(name, places.scratch)
    flags = ["--spp", 1 << 20, "--time", 10, "--bounces", 8]  # as in Tungsten's scene; its conversion has 9
    picture, seconds = run_program(places.programs / "blitray", file, flags, places)
    reference = np.array(mi.Bitmap(str(file.parent / "reference-quarter.exr")))[..., :3]
    side = len(reference)
    both = np.array([picture.reshape(side, 4, side, 4, 3).mean(axis=(1, 3)), reference])
    agreement(picture, reference.clip(0, 1e4).repeat(4, 0).repeat(4, 1), places.results / f"{name}.png")
    both[:, both.max(axis=(0, 3)) > 20 * np.median(reference)] = 0
    ours, theirs = both.reshape(2, 8, side // 8, 8, side // 8, 3).mean(axis=(2, 4, 5))
    return {"seconds": seconds, "blocks": sorted(abs(ours / theirs - 1).ravel().tolist())}


def cpu_render(name, places):
    file = scenes.shared(name, places.scratch)
    ours = Blitray(blitray.Scene(file), "cpu")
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
    command += ["--set", "render.guiding=off"]

    def run(samples):
        start = time.perf_counter()
        subprocess.run([*command, "--spp", str(samples), "--stats", stats], check=True, capture_output=True)
        return time.perf_counter() - start, json.loads(stats.read_text())

    short = sorted(run(16)[0] for _ in range(5))
    long = [run(1024)[1] for _ in range(3)]
    return {"start_to_png": short, "rays": long[0]["rays"], "seconds": sorted(s["render_seconds"] for s in long)}


# With the scenes that each is for.
GPU_MEASURES = {
    "render": (render, scenes.SHARED),
    "real-materials": (real_materials, scenes.USUAL + scenes.HARD + scenes.EASY),
    "few-samples": (few_samples, scenes.USUAL + scenes.HARD + scenes.EASY),
    "short-renders": (short_renders, [*scenes.USUAL, *scenes.HARD, *scenes.EASY, "field"]),
    "caustics": (caustics, ["water-caustic"]),
    "traversal": (traversal, ["sponza", "kitchen"]),
    "program": (program, ["sponza"]),
    "finer": (finer, ["kitchen"]),
}
CPU_MEASURES = {
    "cpu-render": (cpu_render, scenes.SHARED),
    "cpu-traversal": (cpu_traversal, ["sponza", "kitchen"]),
}
