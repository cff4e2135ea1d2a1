"""Frames a second of a batch: six bunnies on a floor under a sun, all in new poses at each step.

It needs a GPU, PyTorch and BLITRAY_DATA. If mujoco_warp is installed, that renders the same worlds.
"""

import importlib.util
import os
import statistics
import time
from pathlib import Path

import numpy as np
import torch

import blitray
from blitray import Collider, Layer

BUNNY = Path(os.environ["BLITRAY_DATA"]) / "meshes/stanford-bunny.obj"
PLACES = [(0.25 * (i % 3 - 1), 0.25 * (i // 3 - 0.5), 0.1) for i in range(6)]
LAYERS = [Layer.COLOR, Layer.DEPTH, Layer.INSTANCE]


def bunnies(bounces):
    """Z is up. The sun has hard shadows, as MuJoCo's does."""
    scene = blitray.Scene()
    scene.settings = scene.settings.replace(bounces=bounces)
    scene.environment = blitray.Environment(type=blitray.EnvironmentType.NONE)
    scene.cameras[0] = blitray.Camera(position=(0, -0.7, 0.8), target=(0, 0.3, -0.2), up=(0, 0, 1), fov=45)
    scene.lights.append(
        blitray.Light(type=blitray.LightType.SUN, direction=(0.3, 0.2, -1), intensity=(2, 2, 2), angle=0)
    )
    scene.colliders.append(Collider(shape=blitray.Shape.PLANE, rotate=(90, 0, 0)))
    return scene, [scene.add_model(BUNNY) for _ in PLACES]


def random_poses(steps, worlds):
    poses = np.random.default_rng(1).normal(size=(steps, worlds, 6, 7)).astype("f4")
    poses[..., :3] = PLACES
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    return poses


def seconds_a_step(step, steps):
    """The median of five runs, after one to warm up."""
    times = []
    for _ in range(6):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for i in range(steps):
            step(i)
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) / steps)
    return statistics.median(times[1:])


def measure(worlds, side, samples, bounces, steps=10):
    """Frames a second, and the bytes that the GPU has lost beyond the outputs."""
    poses = torch.from_numpy(random_poses(steps, worlds)).cuda()
    kinds = zip(LAYERS, (4, 1, 1), (torch.float32, torch.float32, torch.int32), strict=True)
    out = {layer: torch.empty(worlds, 1, side, side, n, dtype=dtype, device="cuda") for layer, n, dtype in kinds}
    free = torch.cuda.mem_get_info()[0]
    scene, roots = bunnies(bounces)
    with blitray.Batch(scene, worlds, (side, side), "cuda") as batch:

        def step(i):
            batch.set_poses(roots, poses[i])
            batch.render(samples, LAYERS, seed=i, out=out)

        return worlds / seconds_a_step(step, steps), free - torch.cuda.mem_get_info()[0]


def one_frame():
    """Seconds until the tensors hold it."""
    scene, roots = bunnies(1)
    scene.set_poses(roots, random_poses(1, 1)[0, 0])
    batch = blitray.Batch(scene, 1, (64, 64), "cuda")

    def step(i):
        batch.set_cameras(0, pose=[(0.001 * i, -0.7, 0.8, 0.924, 0.383, 0, 0)])
        tensors = [torch.from_dlpack(array) for array in batch.render(1, [Layer.COLOR, Layer.DEPTH]).values()]
        torch.cuda.synchronize()
        return tensors

    return seconds_a_step(step, 200)


def measure_peer(worlds, side, steps=10):
    """Its kinematics are left out of the time, so its poses stay the same."""
    import mujoco
    import mujoco_warp

    geom = '<freejoint/><geom type="mesh" mesh="bunny" contype="0" conaffinity="0"/>'
    model = mujoco.MjModel.from_xml_string(f"""<mujoco>
        <asset><mesh name="bunny" file="{BUNNY}" inertia="shell"/></asset>
        <worldbody><light directional="true" dir="0.3 0.2 -1"/><geom type="plane" size="2 2 0.1"/>
        <camera pos="0 -0.7 0.8" xyaxes="1 0 0 0 1 1" fovy="45"/>{f"<body>{geom}</body>" * 6}</worldbody></mujoco>""")
    on_gpu, data = mujoco_warp.put_model(model), mujoco_warp.make_data(model, nworld=worlds)
    data.qpos.assign(random_poses(1, worlds).reshape(worlds, -1))
    mujoco_warp.kinematics(on_gpu, data)
    mujoco_warp.camlight(on_gpu, data)
    wanted = {"render_rgb": True, "render_depth": True, "render_seg": True, "use_shadows": True}
    context = mujoco_warp.create_render_context(model, nworld=worlds, cam_res=(side, side), **wanted)

    def step(_):
        mujoco_warp.refit_bvh(on_gpu, data, context)
        mujoco_warp.render(on_gpu, data, context)

    return worlds / seconds_a_step(step, steps)


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    for worlds, side, samples, bounces in ((1024, 128, 4, 4), (10240, 128, 4, 4), (1024, 128, 1, 1), (1024, 64, 1, 1)):
        rate, taken = measure(worlds, side, samples, bounces, 10 if worlds == 1024 else 2)
        line = f"{worlds} worlds, {side}x{side}, {samples} samples, {bounces} bounces: "
        line += f"{rate:,.0f} frames/s, {taken / 1e6:.0f} MB"
        if bounces == 1 and importlib.util.find_spec("mujoco_warp"):
            peer = measure_peer(worlds, side)
            line += f"; MuJoCo Warp {peer:,.0f} frames/s, so {rate / peer:.2f} times"
        print(line, flush=True)
    print(f"one 64x64 frame: {1e3 * one_frame():.3f} ms")
