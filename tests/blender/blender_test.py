"""The add-on, and `blitray render scene.blend`. It runs in a Python that has bpy; compare.py is the slow suite."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from types import SimpleNamespace

import bpy
import numpy as np
import scenes
from blitray_engine.export.assets import Assets
from blitray_engine.export.grids import mesh_interior
from blitray_engine.session import Session
from blitray_engine.viewport import Viewport
from cards import compare_cards
from compare import compare
from effect_scenes import motion_blur, particle_fur, volume_objects
from studio import (
    FOLDER,
    N,
    block_errors,
    camera,
    empty_scene,
    level_the_field,
    light,
    material,
    principled,
    read_pixels,
    render,
    shape,
)

from blitray import Layer

PROGRAM = Path(os.environ["BLITRAY_BUILD"], "blitray")
DATA = Path(os.environ.get("BLITRAY_DATA", "/nowhere"))


def small_scene():
    scene = empty_scene((48, 32), world=0.3)
    camera((0, -5, 2), (0, 0, 0))
    level_the_field(scene, 64)
    scene.blitray.device = "CPU"
    light("AREA", (2, -2, 3), (0, 0, 0), energy=60)
    return scene, shape("monkey", material(principled(N("TexChecker", Scale=3))))


class BesideCycles(unittest.TestCase):
    def test_each_node_gives_its_values(self):
        _, _, errors = compare_cards(64)
        self.assertGreater(len(errors), 280)
        # Edges and rims are noisy at so few samples.
        self.assertEqual({name: error for name, error in errors.items() if error[0] > 0.02 or error[1] > 0.08}, {})

    def test_scenes_give_its_pictures(self):
        for build in scenes.SCENES:
            with self.subTest(build.__name__):
                own, peer = compare(build, 256, 64)
                self.assertAlmostEqual(own[..., :3].mean() / peer[..., :3].mean(), 1, delta=0.02)
                self.assertLess(block_errors(own, peer).mean(), 0.03)


class Following(unittest.TestCase):
    """As the viewport does."""

    def setUp(self):
        self.scene, self.monkey = small_scene()
        self.notes = []
        self.session = Session("cpu", self.notes.append)
        self.session.follow(bpy.context.evaluated_depsgraph_get())
        bpy.app.handlers.depsgraph_update_post.append(lambda _, depsgraph: self.session.follow(depsgraph))
        self.addCleanup(bpy.app.handlers.depsgraph_update_post.clear)
        self.picture(self.session)

    def picture(self, session):
        session.look({"position": (0, 2, 5), "target": (0, 0, 0)}, {"size": (32, 24)})
        session.renderer.clear()
        return session.renderer.render(32)

    def test_each_edit_gives_what_a_fresh_session_does(self):
        nodes = self.monkey.active_material.node_tree.nodes
        edits = {
            "move": lambda: setattr(self.monkey, "location", (0.5, 0, 0)),
            "node": lambda: setattr(nodes["Checker Texture"].inputs["Scale"], "default_value", 1),
            "light": lambda: setattr(bpy.data.lights[0], "color", (1, 0, 0)),
            "modifier": lambda: self.monkey.modifiers.new("array", "ARRAY"),
            "modifier's setting": lambda: setattr(self.monkey.modifiers[0], "relative_offset_displace", (-0.5, 0, 0)),
            "new object": lambda: shape("cube", location=(1, 2, 0)),
            "vertex": lambda: (
                setattr(bpy.data.meshes["Cube"].vertices[1], "co", (-2, -1, 3)),
                bpy.data.meshes["Cube"].update(),
            ),
            "hide": lambda: setattr(self.monkey, "hide_viewport", True),
            "remove the light": lambda: bpy.data.objects.remove(bpy.data.objects["AREA"]),
            "world": lambda: setattr(self.scene.world.node_tree.nodes["Background"].inputs[1], "default_value", 3),
        }
        for name, edit in edits.items():
            before = self.picture(self.session)
            edit()
            fresh = Session("cpu", self.notes.append)
            fresh.follow(bpy.context.evaluated_depsgraph_get())
            after = self.picture(self.session)
            self.assertLess(np.abs(after - self.picture(fresh)).mean(), 1e-4, name)
            self.assertGreater(np.abs(after - before).mean(), 1e-3, name)

    def test_a_move_sends_no_mesh(self):
        before = self.session.scene.mesh_count, self.session.renderer.stats.uploaded_bytes
        for step in range(3):
            self.monkey.location.x = step + 1
            bpy.context.view_layer.update()
            uploaded = self.session.renderer.stats.uploaded_bytes
            self.picture(self.session)
        self.assertEqual(self.session.scene.mesh_count, before[0])
        self.assertLess(self.session.renderer.stats.uploaded_bytes - uploaded, 2000)

    def test_what_has_no_counterpart_is_named_once_with_its_material(self):
        odd = material(principled(N("AmbientOcclusion"), Roughness=N("AmbientOcclusion", "AO")))
        odd.name = "Crevices"
        self.monkey.active_material = odd
        shape("cube", odd)
        bpy.context.view_layer.update()
        self.assertEqual(
            self.notes, ["material 'Crevices': the node Ambient Occlusion has no counterpart, and is left out"]
        )

    def test_the_viewport_refines_what_its_matrices_show(self):
        owner, depsgraph = self.scene.camera, bpy.context.evaluated_depsgraph_get()
        projection = owner.calc_matrix_camera(depsgraph, x=48, y=32)
        view = SimpleNamespace(
            view_perspective="PERSP", window_matrix=projection, view_matrix=owner.matrix_world.inverted()
        )
        self.scene.cycles.preview_samples = 64
        viewport = Viewport(self.session)
        self.assertTrue(any(viewport.refine(self.scene, view, (48, 32)) is None for _ in range(99)))
        self.assertEqual(self.session.renderer.stats.samples, 64)
        bpy.app.handlers.depsgraph_update_post.clear()
        self.assertLess(np.abs(self.session.renderer.read(Layer.COLOR) - render()).mean(), 1e-3)


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.scene, self.monkey = small_scene()

    def blitray(self, *arguments, status=0, **variables):
        environment = (
            os.environ | {"BLITRAY_BLENDER": sys.executable, "XDG_CACHE_HOME": str(self.folder / "cache")} | variables
        )
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, env=environment, capture_output=True, text=True
        )
        self.assertEqual(result.returncode, status, result.stderr)
        return result.stdout + result.stderr

    def save(self, name="a 'scene'; é.blend"):
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / name))
        return name

    def picture_of(self, file, *flags, **variables):
        self.blitray("render", file, "-o", "out.exr", "--device", "cpu", *flags, **variables)
        return read_pixels(self.folder / "out.exr")

    def test_the_program_the_export_and_a_conversion_give_the_picture_of_f12(self):
        image = bpy.data.images.new("packed", 8, 8)
        image.generated_type = "COLOR_GRID"
        image.pack()
        shape("cube", material(principled(N("TexImage", image=image))), location=(1.5, 1, 0))
        self.monkey.name = 'a/b "#1"'
        file, expected = self.save(), render()
        bpy.ops.export_scene.blitray(filepath=str(self.folder / "exported.toml"))
        self.blitray("convert", file, "-o", "converted.toml")
        for each in (file, "exported.toml", "converted.toml"):
            self.assertLess(np.abs(self.picture_of(each) - expected).mean(), 1e-3, each)

    def test_the_cache_holds_until_the_file_changes(self):
        file = self.save()
        before = self.picture_of(file)
        np.testing.assert_array_equal(self.picture_of(file, BLITRAY_BLENDER="/nowhere"), before)
        self.monkey.location.x = 1
        self.assertGreater(np.abs(self.picture_of(self.save()) - before).mean(), 0.01)

    def test_frames_are_blenders_own(self):
        self.scene.render.fps = 50
        for frame, x in ((3, -1), (5, 1)):
            self.monkey.location.x = x
            self.monkey.keyframe_insert("location", frame=frame)
        self.blitray("render", self.save(), "--frames", "4:5", "-o", "f#.exr", "--device", "cpu")
        self.scene.render.use_persistent_data = True
        self.scene.frame_start, self.scene.frame_end = 4, 5
        render()
        self.scene.render.filepath = str(self.folder / "own#")
        bpy.ops.render.render(animation=True)
        own, program = ([read_pixels(self.folder / f"{stem}{frame}.exr") for frame in (4, 5)] for stem in ("own", "f"))
        self.assertLess(np.abs(np.subtract(own, program)).mean(), 1e-3)
        self.assertGreater(np.abs(own[0] - own[1]).mean(), 0.01)

    def test_passes_are_those_of_cycles(self):
        layer = bpy.context.view_layer
        layer.use_pass_z = layer.use_pass_normal = layer.use_pass_object_index = True
        self.monkey.pass_index = 7
        files = []
        for engine in ("BLITRAY", "CYCLES"):
            render(engine)
            settings = self.scene.render.image_settings
            if hasattr(settings, "media_type"):
                settings.media_type = "MULTI_LAYER_IMAGE"
            settings.file_format = "OPEN_EXR_MULTILAYER"
            bpy.data.images["Render Result"].save_render(str(self.folder / f"{engine}.exr"))
            if hasattr(settings, "media_type"):
                settings.media_type = "IMAGE"
            files.append(channels_of(self.folder / f"{engine}.exr"))
        own, peer = files
        self.assertEqual(own.keys(), peer.keys())
        for name in own:
            self.assertLess(np.mean(~np.isclose(own[name], peer[name], atol=0.1)), 0.05, name)

    def test_a_files_own_scripts_stay_off(self):
        script = bpy.data.texts.new("run.py")
        script.write(f"open({str(self.folder / 'ran')!r}, 'w')")
        script.use_module = True
        self.assertIn("ok", self.blitray("check", self.save()))
        self.assertFalse((self.folder / "ran").exists())

    def test_a_blender_that_is_missing_fails_crashes_or_hangs_is_a_clear_error(self):
        file = self.save()
        for script, message in (
            ("kill -SEGV $$", "Blender crashed"),
            ("exec sleep 60", "has not finished"),
            ("true", "without exporting"),
        ):
            fake = self.folder / "blender"
            fake.write_text(f"#!/bin/sh\n{script}\n")
            fake.chmod(0o755)
            start = time.monotonic()
            self.assertIn(
                message, self.blitray("check", file, status=1, BLITRAY_BLENDER=str(fake), BLITRAY_BLENDER_TIMEOUT="0.5")
            )
            self.assertLess(time.monotonic() - start, 10)
        self.assertIn("./run blender", self.blitray("check", file, status=1, BLITRAY_BLENDER="/nowhere"))
        (self.folder / "cut.blend").write_bytes((self.folder / file).read_bytes()[:3000])
        self.assertIn("cut.blend: error: Blender could not read it", self.blitray("check", "cut.blend", status=1))

    def test_fbx_and_alembic_open_and_an_fbx_keeps_its_textures(self):
        image = bpy.data.images.new("green", 4, 4)
        image.pixels = [0, 1, 0, 1] * 16
        image.save(filepath=str(self.folder / "green.png"))
        self.monkey.active_material = material(
            principled(N("TexImage", image=bpy.data.images.load(str(self.folder / "green.png"))))
        )
        bpy.ops.export_scene.fbx(
            filepath=str(self.folder / "monkey.fbx"), object_types={"MESH"}, path_mode="COPY", embed_textures=True
        )
        bpy.ops.wm.alembic_export(filepath=str(self.folder / "monkey.abc"), start=1, end=1)
        (self.folder / "green.png").unlink()
        red, green, _, _ = self.picture_of("monkey.fbx", "--size", "9x9", "--spp", "16")[4, 4]
        self.assertGreater(green, 4 * red)
        self.assertIn("968 triangles", self.blitray("check", "monkey.abc"))

    @unittest.skipUnless(DATA.exists(), "BLITRAY_DATA is not set")
    def test_usd_opens_with_its_textures(self):
        shutil.copytree(DATA / "usd/Teapot", self.folder / "teapot")
        (self.folder / "fancy.usda").write_text(
            '#usda 1.0\n(upAxis = "Y")\n'
            'def "Pot" (references = @teapot/Teapot.usd@; variants = { string modelVariant = "Fancy" }) {}\n'
        )
        self.blitray("convert", "fancy.usda", "-o", "teapot.toml")
        self.assertGreaterEqual(len(list(self.folder.glob("teapot_files/*.jpg"))), 1)
        self.blitray("render", "teapot/Teapot.usd", "--size", "8x8", "--spp", "1", "--stats", "stats.json")
        self.assertGreater(json.loads((self.folder / "stats.json").read_text())["triangles"], 1000)


def channels_of(file):
    bpy.utils.expose_bundled_modules()
    import OpenImageIO

    source, channels, part = OpenImageIO.ImageInput.open(str(file)), {}, 0
    while source.seek_subimage(part, 0):
        channels |= zip(source.spec().channelnames, np.moveaxis(source.read_image("float"), -1, 0), strict=True)
        part += 1
    return channels


class Compositor(unittest.TestCase):
    def test_cryptomatte_gives_an_objects_coverage(self):
        """Alone before a transparent backdrop, that is its alpha."""
        folder = Path(FOLDER.name)
        (folder / "mattes.toml").write_text("""
            render = { size = [48, 32], spp = 64, backdrop = "transparent", layers = "cryptomatte" }
            collider = [{ name = "ball", shape = "sphere", position = [0.7, 1, 0], material = "red" },
                        { name = "crate", shape = "box", position = [-0.4, 1, -2] }]
            camera = { position = [0, 1.5, 5], target = [0, 1, 0] }
            material.red = { color = [1, 0, 0] }""")
        for flags in (["-o", "both.exr"], ["--set", "collider.crate.visible=false", "-o", "alone.png"]):
            subprocess.run([PROGRAM, "render", "mattes.toml", *flags], cwd=folder, check=True)
        for layer, name in (("CryptoObject", "ball"), ("CryptoMaterial", "red")):
            scene = empty_scene((48, 32))
            camera((0, -5, 0), (0, 0, 0))
            if bpy.app.version >= (5, 0):
                tree = scene.compositing_node_group = bpy.data.node_groups.new("Mattes", "CompositorNodeTree")
                tree.interface.new_socket("Image", in_out="OUTPUT", socket_type="NodeSocketColor")
                output = tree.nodes.new("NodeGroupOutput")
            else:
                scene.use_nodes = True
                tree = scene.node_tree
                output = tree.nodes["Composite"]
            node = tree.nodes.new("CompositorNodeCryptomatteV2")
            node.source, node.image = "IMAGE", bpy.data.images.load(str(folder / "both.exr"))
            node.image.size[:]  # reads the layers
            node.layer_name, node.matte_id = layer, name
            tree.links.new(node.outputs["Matte"], output.inputs[0])
            matte, alpha = render("CYCLES")[..., 0], read_pixels(folder / "alone.png")[..., 3]
            self.assertGreater(alpha.sum(), 200)
            np.testing.assert_allclose(matte, alpha, atol=0.05)


class Effects(unittest.TestCase):
    def test_hair_volumes_motion_and_displacement_are_as_in_cycles(self):
        for build in (particle_fur, volume_objects, motion_blur, scenes.displaced):
            with self.subTest(build.__name__):
                errors = block_errors(*compare(build, 128, 96))
                self.assertLess(errors.mean(), 0.02)
                self.assertLess(errors.max(), 0.03)

    def test_a_simulation_fills_its_domain(self):
        """bpy cannot simulate, so this stands in for a domain of 2 x 1 x 1 voxels."""

        class Values(list):
            def foreach_get(self, array):
                array[:] = self

        empty_scene()
        gas = SimpleNamespace(
            domain_type="GAS", domain_resolution=(2, 1, 1), use_noise=False, density_grid=Values([3, 5])
        )
        owner = SimpleNamespace(
            data=shape("cube", size=4).data, modifiers=[SimpleNamespace(fluid_type="DOMAIN", domain_settings=gas)]
        )
        data = Path(mesh_interior(owner, Assets(Path(FOLDER.name))).grid("density").file).read_bytes()
        np.testing.assert_allclose(np.frombuffer(data, "<f8", 12, 16), [2, 0, 0, -1, 0, 4, 0, 0, 0, 0, 4, 0], atol=1e-5)
        np.testing.assert_array_equal(np.frombuffer(data, "<f4", 3, 140), [3, 5, 0])


if __name__ == "__main__":
    unittest.main()
