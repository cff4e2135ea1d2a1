"""Calibrated cameras and labels, held to OpenCV and to closed forms."""

import json
import subprocess
import unittest

import cv2
import numpy as np
import OpenEXR
from numpy.testing import assert_allclose, assert_array_equal
from support import KNOT, empty_scene, on_each_device, program, rotation, scratch, write_arm

import blitray
from blitray import Camera, Collider, Layer, Material, Shape

SIZE = (160, 120)
K = np.array([[150.0, 0, 83.2], [0, 141, 55.7], [0, 0, 1]])
TURN, SHIFT = np.array([2.9, 0.3, -0.4]), np.array([0.2, -0.3, 4])
WORLD_TO_CAMERA = np.column_stack([cv2.Rodrigues(TURN)[0], SHIFT])
LENSES = {
    "pinhole": (),
    "barrel": (-0.28, 0.09, 0.002, -0.003, -0.01),
    "pincushion": (0.4, 0.1, -0.01, 0.005),
    "all fourteen": (0.5, -0.1, 0.002, 0.001, 0.02, 0.8, 0.05, 0.01, 0.003, -0.001, 0.002, 0.001, 0.03, -0.02),
    "fisheye": (0.05, -0.01, 0.004, -0.0005),
}


def pixel_centres(width, height):
    return np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(float)


def project(points, lens, k=K, turn=TURN, shift=SHIFT):
    function = cv2.fisheye.projectPoints if lens == "fisheye" else cv2.projectPoints
    return function(points.astype(float).reshape(-1, 1, 3), turn, shift, k, np.array(LENSES[lens] or [0.0] * 4))[0][
        :, 0
    ]


def room(lens, k=K):
    """The camera is inside a box at the origin, so an object-space position is one in the world too."""
    scene = empty_scene(*SIZE)
    scene.colliders.append(Collider(shape=Shape.BOX, size=(12, 12, 12)))
    scene.cameras[0] = Camera.from_opencv(k, WORLD_TO_CAMERA, SIZE, LENSES[lens], fisheye=lens == "fisheye")
    return scene


@on_each_device
class Labels(unittest.TestCase):
    def test_each_pixel_shows_the_point_that_opencv_projects_there(self):
        for lens in LENSES:
            k = K * [[0.5], [0.5], [1]] + [[0, 0, 40], [0, 0, 30], [0, 0, 0]] if lens == "fisheye" else K
            renderer = blitray.Renderer(room(lens, k), self.device)
            points = renderer.read(Layer.POSITION).reshape(-1, 3)
            error = np.abs(project(points, lens, k) - pixel_centres(*SIZE).reshape(-1, 2)).max()
            self.assertLess(error, 0.005, lens)
            in_camera = points @ WORLD_TO_CAMERA[:, :3].T + SHIFT
            assert_allclose(renderer.read(Layer.DEPTH).ravel(), in_camera[:, 2], atol=2e-4, err_msg=lens)
            assert_allclose(renderer.read(Layer.DISTANCE).ravel(), np.linalg.norm(in_camera, axis=1), atol=2e-4)

    def test_matrices_read_back_at_any_size_and_through_a_file(self):
        skewed = K + [[0, 3, 0], [0, 0, 0], [0, 0, 0]]
        scene = room("pinhole", skewed)
        scene.set("render.size=320,240")
        file = scratch(self) / "scene.toml"
        scene.save(file)
        scene = blitray.Scene(file)
        k, world_to_camera = scene.camera_matrices()
        assert_allclose(k, [[300, 6, 166.9], [0, 282, 111.9], [0, 0, 1]], atol=1e-3)
        assert_allclose(world_to_camera[:3], WORLD_TO_CAMERA, atol=1e-5)
        seen = (blitray.Renderer(scene, self.device).read(Layer.POSITION) @ world_to_camera[:3, :3].T + SHIFT) @ k.T
        assert_allclose(seen[..., :2] / seen[..., 2:], pixel_centres(320, 240), atol=0.005)

    def test_what_a_lens_cannot_show_is_black(self):
        scene = empty_scene(*SIZE)
        scene.environment = blitray.Environment(type=blitray.EnvironmentType.COLOR)
        # r (1 - r^2 / 3) is at most 2/3.
        scene.cameras[0] = Camera.from_opencv([[80, 0, 79.5], [0, 80, 59.5], [0, 0, 1]], np.eye(4), SIZE, [-1 / 3])
        radius = np.linalg.norm(pixel_centres(*SIZE) - (79.5, 59.5), axis=-1) / 80
        red = blitray.Renderer(scene, self.device).render(1)[..., 0]
        assert_array_equal(red[radius < 0.63], 1)
        assert_array_equal(red[radius > 0.7], 0)

    def test_flow_leads_to_where_opencv_saw_the_point_before(self):
        for lens in ("barrel", "fisheye"):
            scene = room(lens)
            knot = scene.add_model(KNOT)
            before = np.array([0.1, 0.2, 0, 1, 0.2, 0, 0.1])
            scene.set_poses(knot, before)
            renderer = blitray.Renderer(scene, self.device)
            self.assertFalse(renderer.read(Layer.FLOW).any())
            renderer.remember_poses()
            scene.set_poses(knot, (0.3, 0, 0.2, 1, 0.3, -0.1, 0))
            moved = np.column_stack([cv2.Rodrigues(TURN + 0.03)[0], SHIFT + 0.1])
            scene.cameras[0] = Camera.from_opencv(K, moved, SIZE, LENSES[lens], fisheye=lens == "fisheye")
            points, on_knot = renderer.read(Layer.POSITION), renderer.read(Layer.INSTANCE) == scene.instance_id(knot)
            self.assertGreater(on_knot.sum(), 200)
            points[on_knot] = points[on_knot] @ rotation(before[3:]).T + before[:3]
            warped = (pixel_centres(*SIZE) + renderer.read(Layer.FLOW)).reshape(-1, 2)
            assert_allclose(warped, project(points, lens), atol=0.01)

    def test_a_models_parts_share_ids_that_survive_deletions_and_saving(self):
        folder, scene = scratch(self), empty_scene()
        scene.colliders.append(Collider(position=(0, 9, 0)), "doomed")
        arms = [scene.add_model(write_arm(folder / "arm.gltf")) for _ in range(2)]
        scene.set_poses(arms, [(-2.2, 0, 0, 1, 0, 0, 0), (0.2, 0, 0, 1, 0, 0, 0)])
        scene.colliders.update(arms[1], semantic_id=7)
        ids = [scene.instance_id(arm) for arm in arms]
        renderer = blitray.Renderer(scene, self.device)
        instances = renderer.read(Layer.INSTANCE)
        assert_array_equal(np.unique(instances), [0, *ids])
        self.assertEqual(len(np.unique(renderer.read(Layer.COLLIDER))), 5)
        assert_array_equal(renderer.read(Layer.SEMANTIC), 7 * (instances == ids[1]))
        for box, instance in zip(renderer.boxes(), ids, strict=True):
            rows, columns = np.nonzero(instances == instance)
            expected = (
                instance,
                7 * (instance == ids[1]),
                min(columns),
                min(rows),
                max(columns) + 1,
                max(rows) + 1,
                len(rows),
            )
            self.assertEqual(box.tolist(), expected)
        del scene.colliders["doomed"]
        self.assertNotIn(scene.instance_id(scene.colliders.append(Collider(position=(0, 9, 0)))), ids)
        scene.save(folder / "saved.toml")
        for each in (scene, blitray.Scene(folder / "saved.toml")):
            assert_array_equal(blitray.Renderer(each, self.device).read(Layer.INSTANCE), instances)

    def test_labels_are_solid_on_partial_alpha(self):
        scene = empty_scene()
        scene.materials.append(Material(alpha=0.7))
        mesh = scene.add_mesh([(-9, -9, 0), (0, -9, 0), (0, 90, 0)], [(0, 1, 2)])
        quad = Collider(shape=Shape.QUAD, position=(4, 0, 0), rotate=(90, 0, 0), size=(8, 8, 8), material=0)
        scene.colliders.extend([Collider(shape=Shape.MESH, mesh=mesh, material=0), quad])
        renderer = blitray.Renderer(scene, self.device)
        assert_allclose(renderer.read(Layer.DEPTH), 5, rtol=1e-5)
        scene.set("render.label_alpha=0.8")
        assert_array_equal(renderer.read(Layer.INSTANCE), 0)

    def test_a_spheres_normals_uvs_and_own_space(self):
        scene = empty_scene()
        scene.colliders.append(Collider(position=(0.5, 0, 0), rotate=(0, 90, 0), scale=(2, 2, 2), radius=0.5))
        renderer = blitray.Renderer(scene, self.device)
        seen = renderer.read(Layer.INSTANCE) == 1
        x, y, z = 2 * renderer.read(Layer.POSITION)[seen].T
        assert_allclose(renderer.read(Layer.SURFACE_NORMAL)[seen], np.column_stack([z, y, -x]), atol=1e-4)
        assert_allclose(
            renderer.read(Layer.UV)[seen],
            np.column_stack([0.5 + np.arctan2(x, z) / 2 / np.pi, np.arccos(y) / np.pi]),
            atol=1e-4,
        )

    def test_trace_takes_a_mask_and_describes_surfaces(self):
        scene = empty_scene()
        mesh = scene.add_mesh([(-9, -9, 2), (9, -9, 2), (0, 9, 2)], [(0, 2, 1)], uv=[(0, 0), (1, 0), (0.5, 1)])
        scene.colliders.extend(
            [Collider(shape=Shape.MESH, mesh=mesh, trace_mask=1), Collider(trace_mask=6, semantic_id=3)]
        )
        renderer, rays = blitray.Renderer(scene, self.device), blitray.make_rays([(0, 0, 5)] * 40, (0, 0, -2))
        assert_array_equal([renderer.trace(rays, mask=mask)["collider"][0] for mask in (1, 2, 8, 3)], [0, 1, -1, 0])
        for mask, t, uv, semantic in ((blitray.NONE, 1.5, (0.5, 0.5), 0), (4, 2, (0.5, 0.5), 3)):
            hits, surfaces = renderer.trace(rays, mask=mask, surfaces=True)
            assert_allclose([*surfaces["normal"][-1], *surfaces["uv"][-1], hits["t"][-1]], [0, 0, 1, *uv, t], atol=1e-5)
            assert_array_equal(surfaces["semantic_id"], semantic)

    def test_the_program_writes_labels_boxes_and_the_flow_of_a_skin(self):
        folder = scratch(self)
        write_arm(folder / "arm.gltf")
        (folder / "scene.toml").write_text("""
            render = { size = [80, 80], spp = 1 }
            camera = { position = [0, 0, 5], target = [0, 0, 0], focal_pixels = 50 }
            collider = [{ shape = "mesh", file = "arm.gltf", instance_id = 41, semantic_id = 2 }]""")
        flags = ["--frames", "3", "--fps", "10", "--aov", "instance,semantic,position,flow", "--device", self.device]
        subprocess.run(
            [program(), "render", folder / "scene.toml", "-o", folder / "#.exr", *flags],
            check=True,
            capture_output=True,
        )
        with OpenEXR.File(str(folder / "3.exr"), separate_channels=True) as file:
            layers = {name: channel.pixels for name, channel in file.channels().items()}
            boxes = json.loads(file.header()["blitray.boxes"])
        self.assertEqual(
            [(box["instance_id"], box["semantic_id"], box["box"]) for box in boxes], [(41, 2, [40, 36, 60, 50])]
        )
        # A tenth of a metre is a pixel.
        on_strip = (layers["instance"] == 41) & (layers["position.Y"] > -0.3)
        assert_allclose(layers["flow.Y"][on_strip], np.maximum(layers["position.X"][on_strip] - 1, 0), atol=1e-3)
        assert_allclose(layers["flow.X"], 0, atol=1e-3)


if __name__ == "__main__":
    unittest.main()
