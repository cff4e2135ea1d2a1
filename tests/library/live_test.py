"""Changing a scene from Python, and Python's own habits."""

import copy
import pickle
import subprocess
import time
import unittest
import warnings

import cv2
import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import KNOT, ROOT, empty_scene, program, rotation, scratch, write_arm

import blitray
from blitray import BlitrayError, BlitrayWarning, Collider, Layer, Material, SaveFlags, Shape


def counts(scene):
    return len(scene.colliders), len(scene.materials), len(scene.textures), scene.mesh_count


class Models(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)
        self.arm = write_arm(self.folder / "arm.gltf")

    def test_a_second_model_is_an_instance_and_the_last_to_go_frees_it(self):
        (self.folder / "tile.obj").write_text(
            "mtllib t.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"
        )
        (self.folder / "t.mtl").write_text(f"newmtl m\nmap_Kd {ROOT}/assets/oak.jpg\n")
        scene = empty_scene()
        scene.materials.append(Material())
        renderer = blitray.Renderer(scene, "cpu")
        renderer.sample(1)
        start, bytes_at_start = counts(scene), renderer.stats.device_bytes
        for file in (self.folder / "tile.obj", KNOT):
            first = scene.add_model(file)
            once = counts(scene)
            second = scene.add_model(file)
            self.assertEqual(counts(scene)[1:], once[1:])
            renderer.sample(1)
            self.assertGreater(renderer.stats.device_bytes, bytes_at_start + 100_000)
            scene.remove_model(second)
            self.assertEqual(counts(scene), once)
            scene.remove_model(first)
            self.assertEqual(counts(scene), start)
            renderer.sample(1)
            self.assertLess(renderer.stats.device_bytes, bytes_at_start + 10_000)

    def test_an_instance_finds_its_materials_after_others_have_gone(self):
        scene = empty_scene()
        scene.materials.append(Material(), "doomed")
        scene.add_model(self.arm)
        del scene.materials["doomed"]
        scene.add_model(self.arm)
        used = scene.colliders.array()["material"]
        self.assertEqual([scene.materials.name(i) for i in used[used >= 0]], ["arm/skin", "arm/flag"] * 2)

    def test_a_bad_file_changes_nothing(self):
        scene = empty_scene()
        (self.folder / "bad.obj").write_text("v 0 0 0\nf 1 2 9\n")
        for add, name, cause in (
            (scene.add_model, "bad.obj", "bad.obj:2"),
            (scene.add_model, "no.glb", "no.glb"),
            (scene.add_texture, "no.png", "no.png"),
            (scene.add_texture, "bad.obj", "bad.obj"),
        ):
            self.assertRaisesRegex(BlitrayError, cause, add, self.folder / name)
        self.assertEqual(counts(scene), (0, 0, 0, 0))
        root = scene.add_model(self.arm)
        self.assertRaisesRegex(BlitrayError, "add the other", scene.set, f"node.arm.file={KNOT}")
        self.assertRaisesRegex(BlitrayError, r"poses\[0\]", scene.set_poses, root, [np.nan, 0, 0, 1, 0, 0, 0])
        self.assertRaisesRegex(ValueError, "poses must", scene.set_poses, [root], np.eye(4))
        self.assertRaisesRegex(BlitrayError, "'rise'", scene.set_time, 1, "rize")

    def test_an_image_file_becomes_a_texture(self):
        scene = empty_scene()
        pixels = scene.pixels(scene.add_texture(ROOT / "examples/stripes.png"))
        assert_array_equal(pixels, cv2.imread(str(ROOT / "examples/stripes.png"))[..., ::-1])

    def test_poses_bounds_and_framing(self):
        scene = empty_scene()
        root = scene.add_model(self.arm)
        scene.colliders.update(root, scale=(2, 2, 2))
        pose = np.array([5, 6, 7, 0.3, -1, 0.5, 2])
        scene.set_poses(root, pose)
        matrix = np.column_stack([2 * rotation(pose[3:]), pose[:3]])
        assert_allclose(scene.world_matrix("arm/flag")[:3], matrix, atol=1e-5)
        corners = np.concatenate([scene.mesh(i)[0]["position"] for i in range(2)]) @ matrix[:, :3].T + pose[:3]
        assert_allclose(scene.bounds(root), [corners.min(axis=0), corners.max(axis=0)], atol=1e-5)
        scene.frame(root)
        k, world_to_camera = scene.camera_matrices()
        seen = (corners @ world_to_camera[:3, :3].T + world_to_camera[:3, 3]) @ k.T
        self.assertTrue(np.all((seen[:, :2] > 0) & (seen[:, :2] < seen[:, 2:] * (47, 31))))
        matrix[0, 1] += 3  # which shears it
        scene.set_poses([root], [matrix])
        assert_allclose(scene.world_matrix(root)[:3], matrix, atol=1e-5)

    def test_a_skin_follows_its_joints_and_its_time_in_each_instance(self):
        scene = empty_scene()
        first, second = scene.add_model(self.arm), scene.add_model(self.arm)
        scene.set_time(0.5, "rise", first)
        scene.colliders.update(scene.colliders.name(second) + "/elbow", rotate=(0, 0, 90))
        assert_allclose([scene.bounds(first)[1], scene.bounds(second)[1]], [(2, 0.6, 0), (1.1, 1, 0)], atol=1e-5)
        meshes = scene.mesh_count
        for seconds in (1, 1.5):
            scene.set_time(seconds, root=first)
            assert_allclose(scene.bounds(first)[1, 1], seconds + 0.1, atol=1e-5)
        self.assertEqual(scene.mesh_count, meshes)
        rows = np.nonzero(blitray.Renderer(scene, "cpu").read(Layer.INSTANCE) == scene.instance_id(first))[0]
        self.assertLess(rows.min(), 4)

    def test_the_program_turns_a_joint(self):
        flags = ["--set", "node.elbow.rotate=0,0,90", "-o", self.folder / "posed.toml"]
        subprocess.run([program(), "convert", self.arm, *flags], check=True, capture_output=True)
        assert_allclose(blitray.Scene(self.folder / "posed.toml").bounds()[1], (1.1, 1, 0), atol=1e-5)

    def test_the_rows_of_a_placed_model_can_be_appended(self):
        (self.folder / "s.toml").write_text('[[collider]]\nshape = "mesh"\nfile = "arm.gltf"\n')
        scene = blitray.Scene(self.folder / "s.toml")
        rows = scene.colliders.array()
        self.assertEqual(rows["shape"][0], Shape.GROUP)
        rows["parent"][rows["parent"] >= 0] += len(rows)
        scene.colliders.extend(rows)
        self.assertEqual(blitray.Renderer(scene, "cpu").stats.triangles, 10)


class Habits(unittest.TestCase):
    def test_in_finds_names_and_structs(self):
        scene = empty_scene()
        scene.colliders.append(Collider(radius=2), "ball")
        self.assertEqual(
            [key in scene.colliders for key in ("ball", "bal", Collider(radius=2), Collider())], [True, False] * 2
        )

    def test_flags_combine(self):
        folder, renderer = scratch(self), blitray.Renderer(empty_scene(), "cpu")
        renderer.save(folder / "a.exr", SaveFlags.DEPTH | SaveFlags.ID)
        renderer.save(folder / "b.exr", [SaveFlags.DEPTH, SaveFlags.ID])
        renderer.save(folder / "c.exr", SaveFlags.DEPTH)
        a, b, c = ((folder / f"{name}.exr").read_bytes() for name in "abc")
        self.assertTrue(a == b != c)

    def test_a_cage_keeps_its_polygons_and_creases_in_a_pickle(self):
        scene = blitray.Scene()
        corners = [(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]
        quads = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        mesh = scene.add_cage(corners, quads, creases={(7, 3): 10, (7, 5): 10, (7, 6): 10})
        scene.colliders.append(Collider(shape=blitray.Shape.MESH, mesh=mesh, subdivide=4))
        rays = blitray.make_rays([(2, 2, 2), (-2, -2, -2)], np.array([(-1, -1, -1), (1, 1, 1)]) / 3**0.5)
        for each in (scene, pickle.loads(pickle.dumps(scene))):
            np.testing.assert_allclose(blitray.Renderer(each, "cpu").trace(rays)["t"] / 3**0.5, [1, 1.5], atol=1e-3)
        self.assertRaisesRegex(blitray.BlitrayError, "out of range", scene.set_cage, mesh, [], {(0, 8): 1})

    def test_copies_are_independent_and_pickles_whole(self):
        scene = blitray.Scene(ROOT / "scenes/showcase.toml")
        scene.set("render.size=48,27")
        scene.add_model(write_arm(scratch(self) / "arm.gltf"))
        del scene.colliders[0]
        scene.set_environment_pixels(np.random.default_rng(1).random((4, 8, 3)))
        renderer = blitray.Renderer(scene, "cpu")
        picture, ids, names = renderer.render(2), renderer.read(Layer.INSTANCE), scene.colliders.names()
        others = [copy.copy(scene), copy.deepcopy(scene), pickle.loads(pickle.dumps(scene))]
        scene.colliders.append(Collider())
        self.assertRaisesRegex(TypeError, "cannot be copied", copy.copy, renderer)
        del scene, renderer
        for other in others:
            renderer = blitray.Renderer(other, "cpu")
            assert_array_equal(renderer.render(2), picture)
            assert_array_equal(renderer.read(Layer.INSTANCE), ids)
            self.assertEqual(other.colliders.names(), names)

    def test_a_pickle_keeps_variants_and_light_groups(self):
        scene = blitray.Scene()
        scene.add_tables(
            """
            material."a=b.c" = { color = 0, specular = 0 }
            material.lit = { color = 0, specular = 0, emission = 3, light_group = "a b" }
            """
        )
        scene.colliders.append(Collider(material=scene.materials.index("a=b.c"), radius=100))
        scene.set('material."a=b.c".light_group=dark')
        for setting in ("replaces='a=b.c'", "variant=night", "emit_both_sides=true"):
            scene.set(f"material.lit.{setting}")
        for setting in ("size=4,4", "variant=night", "layers=light_groups,depth"):
            scene.set(f"render.{setting}")
        other = pickle.loads(pickle.dumps(scene))
        assert_allclose(blitray.Renderer(other, "cpu").render(1)[..., :3], 3, rtol=1e-5)
        self.assertIn('material."lit".light_group="a b"', other.text_settings())
        self.assertEqual(other.text_settings(), scene.text_settings())

    def test_a_stale_label_is_warned_of(self):
        scene = empty_scene(33, 33)
        scene.colliders.append(Collider())
        renderer = blitray.Renderer(scene, "cpu")
        renderer.sample(1)
        scene.colliders.update(0, position=(0, 0, -2))
        with self.assertWarnsRegex(BlitrayWarning, "as it was"):
            self.assertAlmostEqual(renderer.read(Layer.DEPTH)[16, 16], 4, 4)
        renderer.clear()
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertAlmostEqual(renderer.read(Layer.DEPTH)[16, 16], 6, 4)

    def test_bytes_are_srgb_vertex_colours(self):
        scene, triangle = empty_scene(), ([(-2, -2, 0), (2, -2, 0), (0, 2, 0)], [(0, 1, 2)])
        mesh = scene.add_mesh(*triangle, color=np.uint8([(200, 100, 50)] * 3))
        assert_allclose(scene.mesh(mesh)[0]["color"][0], (0.5776, 0.1274, 0.0319, 1), atol=1e-4)
        self.assertRaisesRegex(ValueError, "color must", scene.add_mesh, *triangle, color=[(200, 100, 50)] * 3)

    def test_a_notebook_gets_a_png(self):
        renderer = blitray.Renderer(blitray.Scene(ROOT / "examples/spheres.toml"), "cpu")
        self.assertIsNone(renderer._repr_png_())
        renderer.sample(1)
        shown = cv2.imdecode(np.frombuffer(renderer._repr_png_(), np.uint8), cv2.IMREAD_COLOR)
        assert_array_equal(shown[..., ::-1], renderer.read(Layer.DISPLAY)[..., :3])

    def test_a_tensor_on_the_cpu_is_written_in_place(self):
        class Tensor:
            values = np.zeros((32, 48), "f4")

            def __array__(self, dtype=None, copy=None):
                return self.values

        assert_array_equal(
            blitray.Renderer(empty_scene(), "cpu").read(Layer.DEPTH, out=Tensor()).values, np.float32(1e10)
        )

    def test_one_thread_takes_no_more_than_one_core(self):
        self.addCleanup(blitray.set_threads, 0)
        blitray.set_threads(1)
        renderer = blitray.Renderer(blitray.Scene(ROOT / "examples/spheres.toml"), "cpu")
        start = time.process_time(), time.perf_counter()
        renderer.sample(64)
        self.assertLess(time.process_time() - start[0], 1.2 * (time.perf_counter() - start[1]))


if __name__ == "__main__":
    unittest.main()
