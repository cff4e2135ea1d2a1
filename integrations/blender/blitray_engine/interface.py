"""The add-on's settings, panels and menu entry."""

from pathlib import Path
from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper

from .engine import Engine
from .export.files import export_scene
from .passes import PASSES

_DEVICES = [("AUTO", "Automatic", "A GPU if there is one"), ("CUDA", "GPU", ""), ("CPU", "CPU", "")]


class Settings(bpy.types.PropertyGroup):  # type: ignore[misc]
    # Blender reads properties from annotations.
    __annotations__ = {
        "device": bpy.props.EnumProperty(name="Device", items=_DEVICES),
        "denoise": bpy.props.BoolProperty(name="Denoise", description="Of finished pictures"),
        "guiding": bpy.props.BoolProperty(name="Guiding", description="Learn where the light is", default=True),
        "caustics": bpy.props.BoolProperty(name="Photon Caustics", description="Of small lights, suns and lamps"),
    }


class _Panel(bpy.types.Panel):  # type: ignore[misc]
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == Engine.bl_idname)


class RenderPanel(_Panel):
    bl_idname = "BLITRAY_PT_render"
    bl_label = "Sampling"
    bl_context = "render"

    def draw(self, context: Any) -> None:
        scene = context.scene
        self.layout.use_property_split = True
        for key in ("device", "denoise", "guiding", "caustics"):
            self.layout.prop(scene.blitray, key)
        for key in (
            ("samples", "preview_samples", "max_bounces", "sample_clamp_indirect", "seed")
            if hasattr(scene, "cycles")
            else ()
        ):
            self.layout.prop(scene.cycles, key)
        for key in ("film_transparent", "use_persistent_data"):
            self.layout.prop(scene.render, key)


class PassesPanel(_Panel):
    bl_idname = "BLITRAY_PT_passes"
    bl_label = "Passes"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        for each in PASSES:
            self.layout.prop(context.view_layer, each.setting)


class ExportScene(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Writes a blitray scene file, with its meshes in a folder beside it"""

    bl_idname = "export_scene.blitray"
    bl_label = "Export blitray scene"
    filename_ext = ".toml"

    def execute(self, context: Any) -> set[str]:
        file = Path(self.filepath).absolute()
        export_scene(
            context.scene, file, file.with_name(f"{file.stem}_files"), lambda what: self.report({"WARNING"}, what)
        )
        return {"FINISHED"}


def _menu_entry(menu: Any, _: Any) -> None:
    menu.layout.operator(ExportScene.bl_idname, text="blitray (.toml)")


def _shared_panels() -> list[Any]:
    """Those that any engine gets, and Cycles' own for materials, lights, worlds, cameras and objects."""
    panels = [getattr(bpy.types, name) for name in dir(bpy.types) if "_PT_" in name]
    of_items = ("material", "data", "world", "object")
    return [
        panel
        for panel in panels
        if ("CYCLES" if getattr(panel, "bl_context", "") in of_items else "BLENDER_RENDER")
        in getattr(panel, "COMPAT_ENGINES", ())
    ]


def attach() -> None:
    bpy.types.Scene.blitray = bpy.props.PointerProperty(type=Settings)
    bpy.types.TOPBAR_MT_file_export.append(_menu_entry)
    # Cycles' panels share one set of engines, so those whose settings do nothing here get their own.
    for name in ("sampling", "light_paths", "performance", "bake", "passes", "filter"):
        if panel := getattr(bpy.types, f"CYCLES_RENDER_PT_{name}", None):
            panel.COMPAT_ENGINES = set(panel.COMPAT_ENGINES)
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.add(Engine.bl_idname)


def detach() -> None:
    for panel in _shared_panels():
        panel.COMPAT_ENGINES.discard(Engine.bl_idname)
    bpy.types.TOPBAR_MT_file_export.remove(_menu_entry)
    del bpy.types.Scene.blitray
