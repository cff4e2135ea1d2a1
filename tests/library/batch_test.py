"""Batches, held to the same worlds rendered alone and to closed forms."""

import copy
import importlib.util
import itertools
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import KNOT, ROOT, empty_scene, has_gpu, on_each_device, rotation, scratch, write_arm

import blitray
from blitray import Batch, BlitrayError, Camera, Collider, Environment, EnvironmentType, Layer, Light, Material, Shape

SKIES = [
    Environment(type=EnvironmentType.COLOR, color=(0.2, 0.4, 0.1)),
    Environment(type=EnvironmentType.SKY, sun_angle=9),
]
LABELS = [Layer.DEPTH, Layer.DISTANCE, Layer.SURFACE_NORMAL, Layer.POSITION]
IDS = [Layer.INSTANCE, Layer.SEMANTIC, Layer.COLLIDER]


def stage():
    scene = empty_scene(24, 16, bounces=4)
    scene.environment = Environment(type=EnvironmentType.STUDIO, strength=0.3)
    scene.cameras[0] = Camera(position=(0, 2, 5), target=(0, 0.5, 0))
    materials = {
        "floor": Material(specular=0, color_texture=scene.add_texture(ROOT / "assets/oak.jpg")),
        "paint": Material(color=(0.8, 0.2, 0.2), specular=0),
        "glow": Material(emission=(4, 3, 2)),
        "glass": Material(transmission=1, roughness=0.3),
        "gauze": Material(alpha=0.6),
    }
    for name, material in materials.items():
        scene.materials.append(material, name)
    scene.colliders.append(Collider(shape=Shape.PLANE, material=0), "floor")
    scene.colliders.append(Collider(shape=Shape.BOX, position=(-2, 0.5, -1), material=1), "still")
    scene.colliders.append(Collider(radius=0.5, material=1, semantic_id=5), "ball")
    scene.colliders.append(Collider(shape=Shape.QUAD, material=2), "panel")
    square = scene.add_mesh([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [(0, 1, 2), (0, 2, 3)])
    scene.colliders.append(Collider(shape=Shape.MESH, mesh=square, material=2), "screen")
    scene.colliders.update(scene.add_model(KNOT), scale=(0.6, 0.6, 0.6), visible=False)
    scene.lights.append(Light(parent=2, position=(0, 2, 0), intensity=(3, 3, 3)), "lamp")
    scene.lights.append(Light(type=blitray.LightType.SUN, intensity=(0, 0, 0)), "sun")
    return scene


def random_poses(random, *shape):
    return np.concatenate(
        [random.uniform((-1.5, 0.6, -1), (1.5, 1.5, 1), (*shape, 3)), random.normal(size=(*shape, 4))], -1
    )


@on_each_device
class Batches(unittest.TestCase):
    def frames(self, batch, samples, layers, **options):
        return {layer: np.asarray(array) for layer, array in batch.render(samples, layers, **options).items()}

    def assert_alike(self, frames, view, scene, samples):
        """The colours within their own noise, and the labels but for a stray pixel on an edge."""
        alone = blitray.Renderer(scene, self.device)
        picture = alone.render(samples)
        luminance = (frames[Layer.COLOR][view] - picture)[..., :3] @ (0.2126, 0.7152, 0.0722)
        variance = frames[Layer.VARIANCE][view][..., 0] + alone.read(Layer.VARIANCE)
        self.assertLess(abs(luminance.sum()), 4 * np.sqrt(variance.sum()) + 1e-3)
        self.assertLess(np.mean(luminance**2 / (variance + 1e-8)), 1.5)
        assert_allclose(frames[Layer.COLOR][view].mean(axis=(0, 1)), picture.mean(axis=(0, 1)), rtol=0.04, atol=1e-3)
        for layer in {*IDS, *LABELS} & frames.keys():
            ours = frames[layer][view]
            differs = ~np.isclose(ours, alone.read(layer).reshape(ours.shape), rtol=1e-3, atol=2e-3).all(axis=-1)
            self.assertLessEqual(differs.sum(), 0 if layer in IDS else 1, layer)

    def test_each_world_is_the_scene_with_the_same_edits(self):
        worlds, samples, random, scene = 6, 256, np.random.default_rng(3), stage()
        movers = ["ball", "panel", "screen", "knot"]
        poses, visible = random_poses(random, worlds, 4), random.random((worlds, 4)) < 0.75
        material = [blitray.NONE, 0, 1, 3, 4, 2]
        paint = {
            "color": random.random((worlds, 3)),
            "metallic": random.random(worlds),
            "roughness": random.uniform(0.3, 1, worlds),
        }
        glow = random.uniform(0, 9, (worlds, 3)) * [[1], [0], [1], [1], [1], [1]]
        lights = {
            "intensity": random.uniform(0, 3, (worlds, 2, 3)),
            "position": random.uniform(0.7, 1, (worlds, 2, 3)),
            "direction": random.normal((0, -2, 0), 1, (worlds, 2, 3)),
        }
        sky, turn, strength = np.arange(worlds) % 3, random.uniform(0, 360, worlds), random.uniform(0.2, 1, worlds)

        batch = Batch(scene, worlds, device=self.device, skies=SKIES)
        batch.set_colliders(movers, pose=poses, visible=visible)
        batch.set_colliders("knot", material=material)
        batch.set_materials("paint", **paint)
        batch.set_materials("glow", emission=glow)
        batch.set_lights(["lamp", "sun"], **lights)
        batch.set_skies(index=sky, rotate=turn, strength=strength)
        frames = self.frames(batch, samples, [Layer.COLOR, Layer.VARIANCE, *IDS, *LABELS])
        self.assertEqual(frames[Layer.COLOR].shape, (worlds, 1, 16, 24, 4))
        for world in range(worlds):
            own = copy.copy(scene)
            own.set_poses(movers, poses[world])
            for mover, is_visible in zip(movers, visible[world], strict=True):
                own.colliders.update(mover, visible=is_visible)
            own.colliders.update("knot", material=material[world])
            own.materials.update("paint", **{name: values[world] for name, values in paint.items()})
            own.materials.update("glow", emission=glow[world])
            for i in range(2):
                own.lights.update(i, **{name: values[world, i] for name, values in lights.items()})
            chosen = [scene.environment, *SKIES][sky[world]]
            own.environment = chosen.replace(rotate=turn[world], strength=chosen.strength * strength[world])
            with self.subTest(world=world):
                self.assert_alike(frames, (world, 0), own, samples)

    def test_the_first_view_of_any_scene_takes_the_very_samples_of_a_renderer(self):
        files = ("tests/render/all_features.toml", "scenes/showcase.toml", "scenes/cornell-box.toml")
        scenes = [blitray.Scene(ROOT / file) for file in files] + [stage(), stage(), stage()]
        scenes[-1].materials.update("paint", hide_back=True, alpha=0.5)
        scenes[-2].colliders.update("floor", shadow_catcher=True)
        # A GPU renders many worlds as a wavefront, and few with a thread for each pixel.
        for (i, scene), worlds in itertools.product(enumerate(scenes), (2, 99) if self.device == "cuda" else (2,)):
            scene.settings = scene.settings.replace(
                width=21, height=13, bounces=16, backdrop=blitray.Backdrop.TRANSPARENT
            )
            layers = [Layer.COLOR, Layer.DISPLAY, Layer.ALBEDO, Layer.NORMAL, Layer.SAMPLES]
            frames, alone = (
                self.frames(Batch(scene, worlds, device=self.device), 4, layers),
                blitray.Renderer(scene, self.device),
            )
            alone.sample(4)
            for layer in layers:
                ours = frames[layer][0, 0]
                is_close = np.isclose(
                    ours, alone.read(layer).reshape(ours.shape), rtol=0.01, atol=1 if layer == Layer.DISPLAY else 1e-3
                )
                self.assertGreater(is_close.mean(), 0.98, (i, worlds, layer))

    def test_no_light_leaks_and_a_sun_gives_its_closed_form(self):
        scene = empty_scene(8, 8, bounces=1)
        scene.materials.append(Material(specular=0))
        scene.colliders.append(Collider(shape=Shape.PLANE, rotate=(90, 0, 0), material=0))
        scene.lights.append(Light(type=blitray.LightType.SUN, direction=(0, 3, -4), angle=0))
        batch, intensity = Batch(scene, 5, device=self.device), np.array([1e6, 0, 1, 0, 2])
        batch.set_lights(0, intensity=np.outer(intensity, (1, 1, 1)))
        red = np.asarray(batch.render()[Layer.COLOR])[:, 0, ..., 0]
        assert_allclose(red, np.broadcast_to(0.8 * 0.8 / np.pi * intensity[:, None, None], red.shape), rtol=1e-5)

    def test_reruns_are_identical_and_seeds_and_worlds_differ(self):
        def render(seed):
            batch = Batch(stage(), 99, device=self.device)
            batch.set_poses("ball", np.tile((0, 1, 0, 1, 0, 0, 0), (99, 1)))
            return np.asarray(batch.render(2, seed=seed)[Layer.COLOR])

        first = render(1)
        assert_array_equal(first, render(1))
        self.assertFalse(np.array_equal(first, render(2)) or np.array_equal(first[0], first[1]))

    def test_rays_find_the_nearest_of_many_spheres_in_each_world(self):
        worlds, count, random, scene = 3, 300, np.random.default_rng(5), empty_scene()
        scene.colliders.write([Collider(radius=0.3, trace_mask=1 + i % 2) for i in range(count + 20)])
        still = random.uniform(-4, 4, (20, 3))
        scene.set_poses(range(count, count + 20), np.column_stack([still, np.tile((1, 0, 0, 0), (20, 1))]))
        poses = random_poses(random, worlds, count) * (3, 3, 3, 1, 1, 1, 1)
        poses[0, :50, 0] = 1  # ties for the tree's medians
        batch = Batch(scene, worlds, device=self.device)
        batch.set_poses(range(count), poses)
        directions = random.normal(size=(worlds, 400, 3))
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        rays = blitray.make_rays(-9 * directions + random.normal(size=directions.shape), directions)
        centres = np.concatenate([poses[..., :3], np.broadcast_to(still, (worlds, 20, 3))], axis=1)
        offsets = centres[:, None] - rays["origin"][:, :, None]
        along = np.einsum("wrsk,wrk->wrs", offsets, directions)
        depth = 0.09 - (offsets**2).sum(-1) + along**2
        t = np.where((depth > 0) & (along > 0), along - np.sqrt(abs(depth)), np.inf)
        hits, surfaces = batch.trace(rays, surfaces=True)
        assert_allclose(hits["t"], t.min(-1), rtol=1e-3)
        assert_array_equal(surfaces["instance_id"], np.where(np.isfinite(t.min(-1)), t.argmin(-1) + 1, 0))
        assert_allclose(batch.trace(rays[2], world=2, mask=2)["t"], t[2, :, 1::2].min(-1), rtol=1e-3)

    def test_cameras_flow_and_boxes(self):
        worlds, random, scene = 3, np.random.default_rng(7), empty_scene(64, 48)
        arm = scene.add_model(write_arm(scratch(self) / "arm.gltf"))
        scene.cameras.append(Camera(parent=arm, position=(1, 0, 4), target=(1, 0, 0)))
        batch = Batch(scene, worlds, device=self.device)
        steps = []
        for _ in range(2):
            poses = random.normal((-1, 0, 0, 1, 0, 0, 0), 0.1, (worlds, 7))
            k = random.normal([[60, 0, 30], [0, 60, 25], [0, 0, 1]], [[3, 1, 3], [0, 3, 3], [0, 0, 0]], (worlds, 3, 3))
            to_camera = np.array(
                [np.column_stack([rotation(q), (0, 0, 4)]) for q in random.normal((0, 1, 0, 0), 0.05, (worlds, 4))]
            )
            batch.set_poses(arm, poses)
            batch.set_cameras(0, K=k, world_to_camera=to_camera)
            frames = batch.render(1, [Layer.POSITION, Layer.FLOW, Layer.INSTANCE], boxes=True)
            steps.append((poses, k, to_camera))
        assert_allclose(batch.camera_matrices()[0][:, 0], k, atol=1e-3)
        assert_allclose(batch.camera_matrices()[1][:, 0, :3], to_camera, atol=1e-5)
        position, flow, instance = (np.asarray(array) for array in frames.values())
        assert_allclose(flow[:, 1][instance[:, 1, ..., 0] > 0], 0, atol=1e-3)  # that camera rides along
        for world in range(worlds):
            rows, columns = np.nonzero(instance[world, 0, ..., 0])
            self.assertEqual(
                np.asarray(frames.boxes)[world, 0].tolist(),
                [[min(columns), min(rows), max(columns) + 1, max(rows) + 1]],
            )
            for (poses, k, to_camera), shift in zip(steps, (flow[world, 0, rows, columns], 0), strict=True):
                points = position[world, 0, rows, columns] @ rotation(poses[world, 3:]).T + poses[world, :3]
                seen = (points @ to_camera[world, :, :3].T + to_camera[world, :, 3]) @ k[world].T
                assert_allclose(seen[:, :2] / seen[:, 2:], np.column_stack([columns, rows]) + shift, atol=0.01)

    def test_denoising_comes_nearer_to_the_converged_picture(self):
        batch = Batch(blitray.Scene(ROOT / "scenes/cornell-box.toml"), 2, (96, 96), self.device)
        truth = np.minimum(batch.render(64)[Layer.COLOR], 1)
        frames = self.frames(batch, 2, [Layer.COLOR, Layer.DENOISED], seed=9)
        noisy, clean = (np.abs(np.minimum(frames[layer], 1) - truth).mean(axis=(1, 2, 3, 4)) for layer in frames)
        self.assertTrue(np.all(clean < 0.75 * noisy), (clean, noisy))

    def test_a_bad_pose_hides_its_object_and_is_counted(self):
        batch = Batch(stage(), 5, device=self.device)
        poses = np.tile((0, 1, 0, 1.0, 0, 0, 0), (5, 1))
        poses[1, 0], poses[2, 4], poses[3, 3], poses[4, 2] = np.nan, np.inf, 0, 1e30
        batch.set_poses("ball", poses)
        batch.set_materials("paint", color=np.full((5, 3), np.nan))
        batch.set_cameras(0, pose=np.zeros((5, 4, 4)))
        frames = self.frames(batch, 1, [Layer.COLOR, Layer.SEMANTIC])
        self.assertEqual(frames[Layer.SEMANTIC].any(axis=(1, 2, 3, 4)).tolist(), [True] + [False] * 4)
        self.assertTrue(np.isfinite(frames[Layer.COLOR]).all())
        self.assertEqual((batch.stats.bad_poses, batch.stats.bad_values), (4, 10))

    def test_frames_outlive_later_renders_and_their_batch(self):
        with Batch(stage(), 2, device=self.device) as batch:
            first = batch.render(seed=1)[Layer.COLOR]
            kept = np.array(first)
            for seed in range(2, 5):
                batch.render(seed=seed)
        assert_array_equal(first, kept)

    def test_errors_name_the_argument(self):
        scene = stage()
        batch = Batch(scene, 2, device=self.device)
        for error, text, wrong in (
            (ValueError, r"poses must have the shape \(2, 7\)", lambda: batch.set_poses("ball", np.zeros((3, 7)))),
            (ValueError, "material must be integers", lambda: batch.set_colliders(0, material=[0.5, 1])),
            (IndexError, "colliders must", lambda: batch.set_poses([99], np.zeros((2, 1, 7)))),
            (BlitrayError, "named twice", lambda: batch.set_poses([1, 1], np.zeros((2, 2, 7)))),
            (BlitrayError, "sky.index is 1 in world 1", lambda: batch.set_skies(index=[0, 1])),
            (BlitrayError, "collider.material is 2147483647", lambda: batch.set_colliders(0, material=[0, 2**32])),
            (BlitrayError, "'material.color'", lambda: batch.set_materials(0, colour=np.zeros((2, 3)))),
            (ValueError, r"out\[DEPTH\] must", lambda: batch.render(out={Layer.DEPTH: np.zeros((2, 16, 24), "f4")})),
            (BlitrayError, "samples is 0", lambda: batch.render(0)),
            (IndexError, "world is 2", lambda: batch.trace(blitray.make_rays((0, 0, 0), (0, 0, 1)), world=2)),
            (BlitrayError, "worlds is 0", lambda: Batch(scene, 0, device=self.device)),
            (BlitrayError, r": [\d,]+ worlds would fit", lambda: Batch(scene, 10**7, (512, 512), self.device)),
        ):
            self.assertRaisesRegex(error, text, wrong)


@unittest.skipUnless(importlib.util.find_spec("torch") and has_gpu(), "this needs PyTorch and a GPU")
class Tensors(unittest.TestCase):
    def test_poses_and_frames_stay_on_the_callers_stream(self):
        import torch

        poses = random_poses(np.random.default_rng(1), 64, 2)
        batch = Batch(stage(), 64, device="cuda")
        batch.set_poses(["ball", "panel"], poses)
        expected = batch.render()[Layer.COLOR].numpy()
        source, out = (
            torch.tensor(poses, dtype=torch.float32, device="cuda"),
            torch.zeros(64, 1, 16, 24, 1, device="cuda"),
        )
        batch.set_poses(["ball", "panel"], torch.zeros_like(source))
        batch.render(out={Layer.DEPTH: out})
        own, other = torch.cuda.Stream(), torch.cuda.Stream()
        with torch.cuda.stream(own):
            late = torch.zeros_like(source).add_(source).zero_()  # PyTorch waits for the device as it loads a kernel
            torch.cuda._sleep(1)
        torch.cuda.synchronize()
        with torch.cuda.stream(other):
            torch.cuda._sleep(2_000_000_000)
        with torch.cuda.stream(own):
            torch.cuda._sleep(200_000_000)
            batch.set_poses(["ball", "panel"], late.add_(source))
            color = batch.render(out={Layer.DEPTH: out})[Layer.COLOR]
            self.assertFalse(own.query())  # so the host has not waited
            own.synchronize()
            self.assertFalse(other.query())  # nor has it waited for the device
            shared = torch.from_dlpack(color)
            assert_array_equal(shared.cpu().numpy(), expected)
        self.assertEqual(torch.as_tensor(color, device="cuda").data_ptr(), shared.data_ptr())
        self.assertEqual(batch.stats.bad_poses, 128)
        self.assertRaisesRegex(ValueError, "poses must be float32", batch.set_poses, ["ball", "panel"], source.double())
        self.assertRaisesRegex(ValueError, "on the batch's device", batch.render, out={Layer.DEPTH: out.cpu()})
        batch.set_skies(index=torch.full((64,), 9, dtype=torch.int32, device="cuda"))
        self.assertEqual(batch.stats.bad_values, 64)


if __name__ == "__main__":
    unittest.main()
