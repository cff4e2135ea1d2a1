"""MuJoCo drops shapes in many worlds, and a batch renders them all at each frame. It needs mujoco and Pillow."""

import argparse
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import blitray
from blitray import Collider, Layer, Material, Shape

MODEL = """<mujoco><worldbody>
  <camera pos="0 -1.6 1.1" xyaxes="1 0 0 0 1 2" fovy="45"/>
  <geom type="plane" size="0 0 1" rgba="0.5 0.5 0.5 1"/>
  <body pos="0 0 0.3"><freejoint/><geom type="box" size="0.2 0.12 0.08" rgba="0.8 0.15 0.1 1"/></body>
  <body pos="0.1 0 0.7"><freejoint/><geom type="cylinder" size="0.1 0.14" rgba="0.1 0.3 0.8 1"/></body>
  <body pos="-0.1 0 1.1"><freejoint/><geom type="sphere" size="0.12" rgba="0.9 0.7 0.1 1"/></body>
</worldbody></mujoco>"""


def make_scene(model: Any) -> blitray.Scene:
    """Collider i is a group that follows geom i. MuJoCo's planes and cylinders lie along Z, and blitray's along Y."""
    scene = blitray.Scene()
    scene.environment = blitray.Environment(type=blitray.EnvironmentType.SKY, z_up=True)
    scene.cameras[0] = blitray.Camera(fov=model.cam_fovy[0])
    scene.colliders.extend([Collider(shape=Shape.GROUP, instance_id=i + 1) for i in range(model.ngeom)])
    for i, size in enumerate(model.geom_size):
        shape = {
            mujoco.mjtGeom.mjGEOM_PLANE: Collider(shape=Shape.PLANE, rotate=(90, 0, 0)),
            mujoco.mjtGeom.mjGEOM_BOX: Collider(shape=Shape.BOX, size=2 * size),
            mujoco.mjtGeom.mjGEOM_SPHERE: Collider(radius=size[0]),
            mujoco.mjtGeom.mjGEOM_CYLINDER: Collider(
                shape=Shape.CYLINDER, radius=size[0], height=2 * size[1], rotate=(90, 0, 0)
            ),
        }[mujoco.mjtGeom(model.geom_type[i])]
        material = scene.materials.append(Material(color=model.geom_rgba[i, :3], roughness=0.3))
        scene.colliders.append(shape.replace(parent=i, material=material))
    return scene


def matrices(rotations: NDArray[Any], positions: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([rotations.reshape(-1, 3, 3), positions[..., None]], axis=-1)


def check_depth(model: Any, data: Any, depth: NDArray[Any], k: NDArray[Any]) -> None:
    """Against MuJoCo's own rays, down the picture's middle."""
    column = len(depth) // 2
    for row in range(len(depth)):
        direction = data.cam_xmat[0].reshape(3, 3) @ (np.linalg.solve(k, [column, row, 1]) * (1, -1, -1))
        expected = mujoco.mj_ray(model, data, data.cam_xpos[0], direction, None, True, -1, np.zeros(1, np.int32))
        assert abs(depth[row, column, 0] / expected - 1) < 1e-3, (row, depth[row, column, 0], expected)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    for name, default in (("worlds", 8), ("frames", 30), ("size", 128), ("samples", 16)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    model = mujoco.MjModel.from_xml_string(MODEL)
    worlds = [mujoco.MjData(model) for _ in range(options.worlds)]
    for seed, data in enumerate(worlds):
        data.qvel = np.random.default_rng(seed).normal(size=model.nv) * np.tile([0.2, 0.2, 0, 3, 3, 3], model.nv // 6)
    batch = blitray.Batch(make_scene(model), options.worlds, (options.size, options.size))
    for frame in range(options.frames):
        for data in worlds:
            mujoco.mj_step(model, data, nstep=20)
        batch.set_poses(range(model.ngeom), [matrices(data.geom_xmat, data.geom_xpos) for data in worlds])
        batch.set_cameras([0], pose=[matrices(data.cam_xmat, data.cam_xpos) for data in worlds])
        frames = batch.render(options.samples, [Layer.DISPLAY, Layer.DEPTH], seed=frame)
        side_by_side = np.hstack(list(np.asarray(frames[Layer.DISPLAY])[:, 0]))
        Image.fromarray(side_by_side).save(options.folder / f"{frame:04}.png")
    check_depth(model, worlds[-1], np.asarray(frames[Layer.DEPTH])[-1, 0], batch.camera_matrices()[0][-1, 0])


if __name__ == "__main__":
    main()
