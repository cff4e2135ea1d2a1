"""The camera and the render settings, as tables."""

import math
from typing import Any

from mathutils import Vector

from .tables import TO_Y_UP, Keys, Note

_TONE_MAPS = {"Standard": "none", "AgX": "agx", "Khronos PBR Neutral": "neutral"}


def picture_size(render: Any) -> tuple[int, int]:
    percent = render.resolution_percentage
    return max(render.resolution_x * percent // 100, 1), max(render.resolution_y * percent // 100, 1)


def _pose(matrix: Any) -> Keys:
    placed = TO_Y_UP @ matrix
    back = placed.col[2].xyz.normalized()
    # Far enough that rounding the target does not turn the camera.
    target = placed.translation - back * max(placed.translation.length, 1)
    return {
        "position": placed.translation[:],
        "target": target[:],
        "up": placed.col[1].xyz.normalized()[:],
        "mirrored": placed.is_negative,
    }


def camera_keys(owner: Any, projection: Any, pose: Any, note: Note) -> Keys:
    """From OpenGL's projection matrix. `owner` is the camera's object; a viewport may have None."""
    keys = _pose(pose)
    (scale_x, _, slant_x, move_x), (_, scale_y, slant_y, move_y), (_, _, depth, offset), _ = projection
    if projection[3][3] == 1:
        near, far = (offset + 1) / depth, (offset - 1) / depth
        keys |= {"type": "orthographic", "view_size": 2 / scale_y, "shift": (-move_x / 2, -move_y / 2)}
        if near < 0:  # as in a viewport, whose eye is in the middle of what it shows
            back = (Vector(keys["position"]) - Vector(keys["target"])).normalized()
            keys["position"], near, far = (Vector(keys["position"]) - back * near)[:], 0.0, far - near
    else:
        near, far = offset / (depth - 1), offset / (depth + 1) if depth < -1 else 0.0
        keys |= {"fov": min(math.degrees(2 * math.atan(1 / scale_y)), 179), "shift": (slant_x / 2, slant_y / 2)}
    keys |= {"near_clip": near, "far_clip": far, "pixel_aspect": scale_y / scale_x}
    if owner is None:
        return keys
    camera, blur = owner.data, owner.data.dof
    if camera.type == "PANO":
        if camera.panorama_type != "EQUIRECTANGULAR":
            note(f"camera '{owner.name}': its panorama is taken as equirectangular")
        return _pose(pose) | {"type": "equirectangular"}
    if blur.use_dof:
        if blur.aperture_blades or blur.aperture_ratio != 1:
            note(f"camera '{owner.name}': its aperture is round")
        focus = blur.focus_distance
        if blur.focus_object:
            focus = abs(
                (blur.focus_object.matrix_world.translation - pose.translation).dot(pose.col[2].xyz.normalized())
            )
        keys |= {
            "focus": max(focus, 1e-5),
            "aperture": (1 if camera.type == "ORTHO" else camera.lens / 1000) / (2 * max(blur.aperture_fstop, 1e-5)),
        }
    return keys


def sized(camera: Keys, size: tuple[int, int]) -> Keys:
    """`camera_keys` gives the aspect of the whole picture."""
    return (
        camera | {"pixel_aspect": round(camera["pixel_aspect"] * size[1] / size[0], 6)}
        if "pixel_aspect" in camera
        else camera
    )


def scene_camera(depsgraph: Any, note: Note) -> Keys:
    render, owner = depsgraph.scene_eval.render, depsgraph.scene_eval.camera
    width, height = picture_size(render)
    projection = owner.calc_matrix_camera(
        depsgraph, x=width, y=height, scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y
    )
    return sized(camera_keys(owner, projection, owner.matrix_world, note), (width, height))


def render_keys(scene: Any, note: Note) -> Keys:
    """Sampling follows Cycles' settings, so that a file needs no second set."""
    render, view, cycles = scene.render, scene.view_settings, getattr(scene, "cycles", None)
    keys: Keys = {
        "size": picture_size(render),
        "tonemap": _TONE_MAPS.get(view.view_transform, "agx"),
        "exposure": view.exposure,
    }
    if render.film_transparent:
        keys["backdrop"] = "transparent"
    if hasattr(scene, "blitray"):
        keys |= {"guiding": "auto" if scene.blitray.guiding else "off", "caustics": scene.blitray.caustics}
    if cycles is None:
        return keys
    if cycles.film_exposure != 1:
        note("the film's exposure applies to PNG and JPEG alone")
        keys["exposure"] += math.log2(max(cycles.film_exposure, 1e-9))
    # Cycles counts the bounces after the first.
    return keys | {
        "spp": cycles.samples,
        "bounces": cycles.max_bounces + 1,
        "clamp": cycles.sample_clamp_indirect,
        "seed": cycles.seed + (scene.frame_current % 2**20 if cycles.use_animated_seed else 0),
        "filter": "box" if cycles.pixel_filter_type == "BOX" else "gaussian",
    }


def note_of_files(scene: Any, note: Note) -> None:
    """Of what Blender does to a picture itself, and a scene file cannot."""
    view = scene.view_settings
    if view.view_transform not in _TONE_MAPS:
        note(f"the view transform '{view.view_transform}' is taken as AgX")
    if view.look != "None" or view.gamma != 1 or view.use_curve_mapping:
        note("the view's look, gamma and curves are left out")
    if scene.render.use_border:
        note("the render region is left out; --crop renders one")
