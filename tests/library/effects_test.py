"""Curves, grids and keyframes from Python."""

import pickle
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from support import empty_scene, on_each_device, scratch

import blitray
from blitray import BlitrayError, Collider, CurveBasis, Material, Shape


def against_white():
    """It shows the square from -1 to 1."""
    scene = empty_scene(4, 4, filter=blitray.PixelFilter.BOX)
    scene.environment = blitray.Environment(type=blitray.EnvironmentType.COLOR, color=(1, 1, 1))
    scene.cameras.update(0, type=blitray.Projection.ORTHOGRAPHIC, view_size=2)
    scene.materials.append(Material(color=(0, 0, 0), specular=0), "black")
    return scene


def add_all(scene):
    bar = scene.add_curves([[(-3, 0.75, 0), (3, 0.75, 0)]], 0.1, basis=CurveBasis.LINEAR, color=(1, 0, 0))
    dot = scene.add_points([(-0.75, 0.25, 0)], 0.2)
    scene.colliders.extend([Collider(shape=Shape.MESH, mesh=mesh, material=0) for mesh in (bar, dot)])
    voxels = np.zeros((3, 2, 8), "f4")
    voxels[:, :, 4:] = 2
    grid = scene.add_grid(voxels, (-1, -0.25, -0.5), (1, 0.25, 0.5))
    smoke = scene.materials.append(Material(boundary=True, absorption=(0.5, 0.5, 0.5), density_texture=grid))
    scene.colliders.append(Collider(shape=Shape.BOX, size=(2, 0.5, 1), position=(0, -0.25, 0), material=smoke))
    mover = scene.colliders.append(Collider(shape=Shape.BOX, size=(0.5, 0.5, 0.5), material=0))
    scene.colliders.set_keyframes(mover, {-1: {"position": (-2, -0.75, 0)}, 1: {"position": (2, -0.75, 0)}})
    scene.settings = scene.settings.replace(shutter=2)
    return scene


@on_each_device
class Effects(unittest.TestCase):
    def picture(self, scene, samples):
        return blitray.Renderer(scene, self.device).render(samples)[..., 0]

    def test_each_hides_its_share_of_the_sky(self):
        left = self.picture(add_all(against_white()), 8192)
        assert_allclose(left[0], 0.6, atol=0.01)
        assert_allclose(left[1], (1 - np.pi * 0.16, 1, 1, 1), atol=0.01)
        assert_allclose(left[2, (0, 3)], (1, np.exp(-1)), atol=0.01)
        assert_allclose(left[3], 1 - 0.5 / 4, atol=0.01)

    def test_pickles_and_saved_files_keep_them(self):
        scene = add_all(against_white())
        file = scratch(self) / "scene.toml"
        scene.save(file)
        for other in (pickle.loads(pickle.dumps(scene)), blitray.Scene(file)):
            assert_array_equal(self.picture(other, 16), self.picture(scene, 16))

    def test_a_renderer_follows_edits_to_them(self):
        scene = add_all(against_white())
        renderer = blitray.Renderer(scene, self.device)
        edits = [
            lambda: scene.set_texture_voxels(0, np.ones((2, 2, 2)), -1, 1),
            lambda: scene.set_curves(0, (0.05, 0.2), [2], CurveBasis.LINEAR, blitray.CurveProfile.FLAT),
            lambda: scene.colliders.update(2, position=(0.3, 0, 0)),
            lambda: scene.colliders.update(1, position=(0.3, 0, 0)),
            lambda: scene.materials.update(1, absorption=(3, 3, 3)),
            lambda: scene.colliders.set_keyframes(3, {0: {"position": (0, 0, 0)}, 1: {"position": (0, 1, 0)}}),
            lambda: scene.set("render.frame=0.5"),
            lambda: scene.set("render.shutter=0"),
        ]
        for i, edit in enumerate(edits):
            before = renderer.render(16).copy()
            edit()
            after = renderer.render(16)
            self.assertFalse(np.array_equal(before, after), i)
            assert_array_equal(after[..., 0], self.picture(scene, 16), str(i))

    def test_bad_arrays_are_refused_and_leave_nothing(self):
        scene = against_white()
        with self.assertRaisesRegex(BlitrayError, "sizes do not add up"):
            scene.add_curves(np.zeros((5, 3)), 0.1, [2, 2])
        with self.assertRaisesRegex(BlitrayError, "channels is 2"):
            scene.add_grid(np.zeros((2, 2, 2, 2)))
        with self.assertRaisesRegex(BlitrayError, "colour"):
            scene.materials.set_keyframes(0, {0: {"colour": 1}})
        self.assertEqual((scene.mesh_count, len(scene.textures)), (0, 0))


if __name__ == "__main__":
    unittest.main()
