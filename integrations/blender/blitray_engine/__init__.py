"""blitray as a render engine of Blender. docs/blender.md is the manual."""

import bpy

from . import engine, interface

_CLASSES = (engine.Engine, interface.Settings, interface.RenderPanel, interface.PassesPanel, interface.ExportScene)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    interface.attach()


def unregister() -> None:
    interface.detach()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
