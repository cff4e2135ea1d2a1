"""The Python module, as its users call it."""

import _thread
import importlib.util
import tempfile
import threading
import unittest
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import ROOT, has_gpu

import blitray
from blitray import BlitrayError, Collider, Layer, Material
from blitray.layout import Struct
from blitray.native import check_layout


def small_scene():
    scene = blitray.Scene(ROOT / "examples/spheres.toml")
    scene.settings = scene.settings.replace(width=24, height=12, spp=4)
    return scene


class Module(unittest.TestCase):
    def test_edits_by_name_and_by_array_agree_with_a_setting(self):
        scenes = [small_scene() for _ in range(3)]
        scenes[0].set("material.gold.roughness=0.6")
        scenes[1].materials.update("gold", roughness=0.6)
        materials = scenes[2].materials.array()
        materials["roughness"][scenes[2].materials.index("gold")] = 0.6
        scenes[2].materials.write(materials)
        pictures = [blitray.Renderer(scene, "cpu").render() for scene in (*scenes, small_scene())]
        self.assertEqual(pictures[0].shape, (12, 24, 4))
        self.assertEqual([np.array_equal(pictures[0], p) for p in pictures], [True, True, True, False])
        gold = Material(color=(1, 0.75, 0.25), metallic=1, roughness=0.6)
        self.assertEqual(scenes[2].materials["gold"], gold)

    def test_a_furnace_made_of_arrays_survives_saving(self):
        scene = blitray.Scene()
        scene.settings = blitray.Settings(width=8, height=8, spp=16)
        scene.set_environment_pixels(np.full((4, 8, 3), 2.0))
        grey = scene.materials.append(Material(color=(0.25, 0.25, 0.25), specular=0), "grey")
        mesh = scene.add_mesh([(-99, -99, 0), (99, -99, 0), (0, 99, 0)], [(0, 1, 2)], color=(1, 1, 0))
        scene.colliders.append(Collider(shape=blitray.Shape.MESH, mesh=mesh, material=grey))
        picture = blitray.Renderer(scene, "cpu").render()
        assert_allclose(picture.mean(axis=(0, 1)), (0.5, 0.5, 0, 1), atol=0.01)
        assert_array_equal(scene.mesh(mesh)[0]["position"][2], (0, 99, 0))
        with tempfile.TemporaryDirectory() as folder:
            scene.save(Path(folder) / "scène.toml")
            assert_array_equal(blitray.Renderer(blitray.Scene(Path(folder) / "scène.toml"), "cpu").render(), picture)

    def test_traces_a_field_of_spheres(self):
        scene = blitray.Scene()
        spheres = Collider.array(1000)
        spheres["position"][:, 0] = 3 * np.arange(1000)
        spheres["radius"] = np.linspace(0.1, 1, 1000)
        scene.colliders.write(spheres)
        renderer = blitray.Renderer(scene, "cpu")
        origins = spheres["position"] + (0, 5, 0)
        hits = renderer.trace(blitray.make_rays(origins, (0, -1, 0)))
        assert_array_equal(hits["collider"], np.arange(1000))
        assert_allclose(hits["t"], 5 - spheres["radius"], rtol=1e-5)
        assert_array_equal(renderer.occluded(blitray.make_rays(origins, (0, -1, 0), 4.55)), spheres["radius"] > 0.45)

    def test_reads_into_a_flipped_view(self):
        renderer = blitray.Renderer(small_scene(), "cpu")
        canvas = np.zeros((20, 30, 4), "f4")
        picture = renderer.render()
        renderer.read(out=canvas[14:2:-1, 3:27])
        assert_array_equal(canvas[3:15, 3:27], picture[::-1])
        self.assertEqual(canvas.sum(dtype="f8"), picture.sum(dtype="f8"))

    def test_stops_for_a_callback_an_exception_and_ctrl_c(self):
        renderer = blitray.Renderer(small_scene(), "cpu")
        self.assertFalse(renderer.sample(1000, lambda done, goal: False))
        self.assertRaises(ZeroDivisionError, renderer.sample, 1000, lambda done, goal: 1 / 0)
        self.assertEqual(renderer.stats.samples, 2)
        threading.Timer(0.1, _thread.interrupt_main).start()
        self.assertRaises(KeyboardInterrupt, renderer.sample, 10**7)
        self.assertTrue(renderer.sample(1))

    def test_says_what_is_wrong(self):
        scene = small_scene()
        with self.assertRaisesRegex(BlitrayError, r"colliders\[4\].radius"):
            scene.colliders.append(Collider(radius=float("nan")))
        with self.assertRaisesRegex(BlitrayError, "did you mean 'gold'"):
            scene.materials["golf"]
        with self.assertRaisesRegex(ValueError, "Collider.position cannot be"):
            scene.colliders.update(0, position=(1, 2))
        with self.assertRaisesRegex(ValueError, "Collider.material cannot be"):
            scene.colliders.update(0, material=0.5)
        with self.assertRaises(AttributeError):
            scene.materials["gold"].roughness = 0
        with self.assertRaisesRegex(ValueError, r"float32 of shape \(12, 24, 4\)"):
            blitray.Renderer(scene, "cpu").read(out=np.zeros((12, 24, 4)))
        with self.assertWarnsRegex(blitray.BlitrayWarning, "nowhere.png"):
            scene.set("texture.tiles.file=nowhere.png")
        self.assertEqual(len(scene.colliders), 4)

    def test_refuses_a_struct_that_differs_from_the_librarys(self):
        @dataclass(frozen=True)
        class Stale(Struct):
            c_name = "blitray_fog"
            scattering: float = 0

        self.assertRaisesRegex(BlitrayError, "blitray_fog.scattering has 12 bytes", check_layout, Stale)


@unittest.skipUnless(importlib.util.find_spec("torch") and has_gpu(), "needs PyTorch and a GPU")
class Tensors(unittest.TestCase):
    def test_take_the_film_and_hits_and_give_rays(self):
        import torch

        renderer = blitray.Renderer(small_scene(), "cuda")
        picture = renderer.render()
        assert_array_equal(renderer.read(out=torch.empty(12, 24, 4, device="cuda")).cpu(), picture)
        shown = renderer.read(Layer.DISPLAY, out=torch.empty(12, 24, 4, dtype=torch.uint8, device="cuda"))
        assert_array_equal(shown.cpu(), renderer.read(Layer.DISPLAY))

        # Made on a stream of their own, behind slow work.
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(10**8)
            rays = torch.zeros(2_000_000, 8, device="cuda")
            rays[:, :4] = torch.tensor([0, 2, 5, torch.inf], device="cuda")
            rays[:, 4:7] = torch.randn(len(rays), 3, device="cuda")
            hits = renderer.trace(rays, torch.empty_like(rays))
        expected = renderer.trace(rays.cpu().numpy())
        assert_array_equal(hits[:, 0].cpu(), expected["t"])
        assert_array_equal(hits.view(torch.int32)[:, 4].cpu(), expected["collider"])
        occluded = renderer.occluded(rays, torch.empty(len(rays), dtype=torch.bool, device="cuda"))
        assert_array_equal(occluded.cpu(), expected["collider"] >= 0)

        rays[77, 5] = torch.nan
        self.assertRaisesRegex(BlitrayError, r"rays\[77\].direction", renderer.trace, rays, hits)
        self.assertRaisesRegex(ValueError, "contiguous", renderer.trace, rays[::2], hits[::2])
        self.assertRaises(TypeError, renderer.trace, rays.cpu(), hits)
        assert_array_equal(renderer.read(), picture)


if __name__ == "__main__":
    unittest.main()
