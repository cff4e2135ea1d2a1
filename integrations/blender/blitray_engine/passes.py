"""Blender's passes, from blitray's layers."""

from typing import Any, NamedTuple

import bpy
import numpy as np

from blitray import Layer, Renderer

from .export.tables import TO_Y_UP


class Pass(NamedTuple):
    name: str
    channels: str
    socket: str
    setting: str  # of a view layer
    layer: Layer


_IS_LATER = bpy.app.version >= (5, 0)  # which spells their names out

PASSES = (
    Pass("Depth", "Z", "VALUE", "use_pass_z", Layer.DEPTH),
    Pass("Normal", "XYZ", "VECTOR", "use_pass_normal", Layer.NORMAL),
    Pass("UV", "UVA", "VECTOR", "use_pass_uv", Layer.UV),
    Pass("Diffuse Color" if _IS_LATER else "DiffCol", "RGB", "COLOR", "use_pass_diffuse_color", Layer.ALBEDO),
    Pass("Object Index" if _IS_LATER else "IndexOB", "X", "VALUE", "use_pass_object_index", Layer.SEMANTIC),
)


def wanted_by(view_layer: Any) -> list[Pass]:
    return [each for each in PASSES if getattr(view_layer, each.setting)]


def pixels_of(renderer: Renderer, layer: Layer) -> Any:
    """As Blender has them: rows from the bottom, in its world, and with v upwards."""
    values = renderer.read(layer)[::-1]
    if layer == Layer.NORMAL:
        values = values @ np.array(TO_Y_UP.to_3x3(), "f4")
    if layer == Layer.UV:
        is_surface = renderer.read(Layer.INSTANCE)[::-1] != 0
        values = np.dstack([values[..., 0], (1 - values[..., 1]) * is_surface, is_surface])
    return np.ascontiguousarray(values, "f4").ravel()
