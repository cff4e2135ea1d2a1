"""Shows the rendered viewport and the add-on's panel in Blender's own window, and saves a screenshot to the file given.

It fails unless the default cube is drawn in the colour that it glows in, and follows a change of that. From the root:

    BLITRAY_LIBRARY=build/libblitray.so PYTHONPATH=bindings/python:integrations/blender xvfb-run \\
        blender --factory-startup --python-use-system-env --python tests/blender/window.py -- window.png
"""

import os
import subprocess
import sys
import traceback

import blitray_engine
import bpy
import numpy as np

FILE = sys.argv[-1]


def area_of(kind):
    return next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == kind)


def middle_of_viewport():
    subprocess.run(["import", "-window", "root", FILE], check=True)  # Blender's own screenshot is black under Xvfb
    image, area = bpy.data.images.load(FILE), area_of("VIEW_3D")
    pixels = np.reshape(image.pixels[:], (image.size[1], image.size[0], -1))
    return pixels[area.y + area.height // 2, area.x + area.width // 2, :3]


def steps():
    """Yields the seconds to wait."""
    blitray_engine.register()
    scene = bpy.context.scene
    scene.render.engine, scene.view_settings.view_transform = "BLITRAY", "Standard"
    inputs = bpy.data.materials["Material"].node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (0, 0, 0, 1), 1
    inputs["Roughness"].default_value = 1
    area_of("PROPERTIES").spaces[0].context = "RENDER"
    area_of("VIEW_3D").spaces[0].shading.type = "RENDERED"
    area_of("VIEW_3D").spaces[0].overlay.show_cursor = area_of("VIEW_3D").spaces[0].overlay.show_object_origins = False
    assert bpy.types.BLITRAY_PT_render.poll(bpy.context) and not bpy.types.CYCLES_RENDER_PT_sampling.poll(bpy.context)
    for linear, shown in (((0.5, 0, 0), (0.735, 0, 0)), ((0, 0.2, 1), (0, 0.485, 1))):
        (inputs.get("Emission Color") or inputs["Emission"]).default_value = (*linear, 1)
        yield 8
        seen = middle_of_viewport()
        assert abs(seen - shown).max() < 0.15, seen


def take_step(rest=steps()):  # noqa: B008
    try:
        return next(rest)
    except StopIteration:
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(take_step, first_interval=1)
