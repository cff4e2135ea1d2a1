"""`blitray views`, and the examples that make data sets."""

import json
import shutil
import subprocess
import sys
import unittest

import cv2
import numpy as np
from numpy.testing import assert_allclose
from support import KNOT, ROOT, program, scratch, write_arm

import blitray


def assert_views_show(folder, model, count):
    """Each vertex lands on a covered pixel, through the cameras as NeRF's readers take them."""
    scene = blitray.Scene(model)
    points = np.concatenate([scene.mesh(i)[0]["position"] for i in range(scene.mesh_count)])
    data = json.loads((folder / "transforms.json").read_text())
    assert len(data["frames"]) == count
    for frame in data["frames"]:
        to_world = np.array(frame["transform_matrix"])
        x, y, z = ((points - to_world[:3, 3]) @ to_world[:3, :3]).T
        focal = 0.5 * data["w"] / np.tan(0.5 * data["camera_angle_x"])
        assert_allclose(focal, data["fl_x"], rtol=1e-5)
        columns, rows = (data["cx"] - focal * x / z).astype(int), (data["cy"] + focal * y / z).astype(int)
        alpha = cv2.imread(str(folder / frame["file_path"]), cv2.IMREAD_UNCHANGED)[..., 3]
        assert np.mean(alpha[rows, columns] > 0) > 0.98 and np.mean(alpha > 0) < 0.5


class Views(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        for name in ("a/model.ply", "b/model.ply", "c/knöt 1.ply"):
            (self.folder / name).parent.mkdir()
            shutil.copy(KNOT, self.folder / name)
        (self.folder / "bad.obj").write_text("v 0 0 0\nf 1 2 9\n")
        lines = ["# models", "a/model.ply", "bad.obj", "", "b/model.ply ", "c/knöt 1.ply", "a/../a/model.ply"]
        (self.folder / "list.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    def views(self, *flags, launcher=()):
        small = ["--views", "3", "--size", "40x30", "--spp", "8", "--device", "cpu", "-o", self.folder / "out"]
        return subprocess.run([*launcher, program(), "views", *flags, *small], capture_output=True, text=True)

    def test_a_bad_model_is_skipped_and_so_are_finished_ones(self):
        first = self.views("--list", self.folder / "list.txt", "--aov", "depth")
        self.assertEqual(first.returncode, 1)
        self.assertRegex(first.stderr, "(?s)bad.obj:2.*bad is skipped.*3 rendered, 0 there already and 1 failed")
        self.assertEqual(len(list(self.folder.glob("out/*/r_00?.exr"))), 9)
        assert_views_show(self.folder / "out/b_model", KNOT, 3)
        (self.folder / "out/a_model/transforms.json").unlink()
        self.assertIn("1 rendered, 2 there already and 1 failed", self.views("--list", self.folder / "list.txt").stderr)

    def test_another_models_folder_is_left_alone(self):
        self.assertEqual(self.views(self.folder / "a/model.ply").returncode, 0)
        before = {file: file.read_bytes() for file in self.folder.glob("out/model/*")}
        self.assertIn("another model's", self.views(self.folder / "b/model.ply", "--seed", "5").stderr)
        self.assertEqual(before, {file: file.read_bytes() for file in self.folder.glob("out/model/*")})

    @unittest.skipUnless(program().with_name("blitray-mpi.so").exists(), "MPI is not built")
    def test_ranks_share_the_list(self):
        launcher = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", "3"]
        said = self.views("--list", self.folder / "list.txt", launcher=launcher).stderr
        self.assertEqual(said.count("wrote 3 views"), 3, said)
        self.assertIn("3 rendered, 0 there already and 1 failed", said)


class Examples(unittest.TestCase):
    def run_example(self, name, *arguments):
        self.out = scratch(self)
        subprocess.run([sys.executable, ROOT / "examples/python" / name, self.out, *arguments], check=True)

    def test_the_pose_data_sets_labels_agree_with_each_other(self):
        self.run_example(
            "pose_dataset.py",
            KNOT,
            write_arm(scratch(self) / "arm.gltf"),
            "--images",
            "5",
            "--worlds",
            "3",
            "--size",
            "64",
            "--samples",
            "2",
        )
        coco = json.loads((self.out / "annotations.json").read_text())
        self.assertEqual(len(list(self.out.glob("*.png"))), 5)
        points = blitray.Scene(KNOT).mesh(0)[0]["position"]
        knots = [each for each in coco["annotations"] if each["category_id"] == 1]
        self.assertGreater(len(knots), 2)
        for each in knots:
            runs = each["segmentation"]["counts"]
            mask = np.repeat(np.arange(len(runs)) % 2, runs).reshape(64, 64).T
            self.assertEqual((list(cv2.boundingRect(mask.astype("u1"))), mask.sum()), (each["bbox"], each["area"]))
            pose, k = np.array(each["model_to_camera"]), np.array(coco["images"][each["image_id"]]["K"])
            seen = (points @ pose[:3, :3].T + pose[:3, 3]) @ k.T
            distances = np.linalg.norm(np.argwhere(mask)[:, None, ::-1] - seen[:, :2] / seen[:, 2:], axis=-1)
            self.assertLess(distances.min(axis=1).max(), 1)

    def test_nerf_views(self):
        self.run_example("nerf_views.py", KNOT, "--views", "4", "--size", "40", "--samples", "8")
        assert_views_show(self.out, KNOT, 4)

    def test_mujoco_and_blitray_agree_on_depth(self):
        # The example checks that itself, against MuJoCo's own rays.
        self.run_example("mujoco_worlds.py", "--worlds", "2", "--frames", "3", "--size", "32", "--samples", "1")
        self.assertEqual(len(list(self.out.glob("*.png"))), 3)


if __name__ == "__main__":
    unittest.main()
