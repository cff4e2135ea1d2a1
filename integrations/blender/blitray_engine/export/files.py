"""A scene file, with its meshes and packed images in a folder beside it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .assets import Assets
from .meshes import Part
from .motion import Motion
from .objects import Exporter
from .tables import Note, Tables, plain_name, rows_of, table_text, tables_text
from .view import note_of_files, render_keys, scene_camera


def _ply(part: Part) -> bytes:
    columns = {("x", "y", "z"): part.positions, ("nx", "ny", "nz"): part.normals, ("u", "v"): part.uvs}
    columns |= {tuple(f"{name}_{each}" for each in "xyzw"): values for name, values in part.attributes.items()}
    strands = part.strands
    given = {names: values for names, values in columns.items() if values is not None}
    header = ["ply", "format binary_little_endian 1.0"]
    if strands is None:
        last = [f"element face {len(part.triangles)}", "property list uchar int vertex_indices"]
        rows = np.empty(len(part.triangles), [("count", "u1"), ("corners", "<i4", 3)])
        rows["count"], rows["corners"] = 3, part.triangles
    else:
        header.append(f"comment curves {strands.basis} {strands.profile}")
        given["radius",] = strands.radii[:, None]
        last, rows = [f"element strand {len(strands.sizes)}", "property int count"], strands.sizes.astype("<i4")
    header += [
        f"element vertex {len(part.positions)}",
        *(f"property float {name}" for names in given for name in names),
    ]
    text = "\n".join([*header, *last, "end_header\n"])
    return text.encode() + np.hstack([*given.values()], dtype="<f4").tobytes() + rows.tobytes()


def write_scene(
    depsgraph: Any, motion: Motion | None, file: Path, folder: Path, note: Note, has_camera: bool, has_settings: bool
) -> None:
    assets = Assets(folder)
    exporter = Exporter(assets, note, lambda part: assets.store(_ply(part), ".ply"))
    export = exporter.export(depsgraph, motion)
    scene = depsgraph.scene_eval
    head: Tables = {}
    if has_settings:
        head["render", ""] = render_keys(scene, exporter.note) | (motion.settings() if motion else {})
        head["render", ""] |= {"first_frame": scene.frame_start, "fps": scene.render.fps / scene.render.fps_base}
        note_of_files(scene, exporter.note)
    elif scene.world is None:
        del export.tables["environment", ""]
    if has_camera:
        head["camera", plain_name(scene.camera.name)] = scene_camera(depsgraph, exporter.note) | (
            motion.camera_keys() if motion else {}
        )
        head.setdefault(("render", ""), {"size": render_keys(scene, lambda _: None)["size"]})

    def near(path: str) -> str:
        return os.path.relpath(path, file.parent) if Path(path).is_relative_to(file.parent) else path

    tables = [
        (item, keys | {"file": near(keys["file"])} if "file" in keys else keys)
        for item, keys in (head | export.tables).items()
    ]
    colliders = [
        {"name": each.name}
        | ({"shape": "box"} if each.mesh is None else {"shape": "mesh", "file": near(each.mesh)})
        | {"material": each.material, "matrix": rows_of(each.matrix)}
        | each.keys
        for each in export.colliders
    ]
    text = "version = 1\n" + tables_text(tables) + "".join(table_text("[[collider]]", keys) for keys in colliders)
    partial = file.with_name(file.name + ".part")
    partial.write_text(text, encoding="utf-8")
    partial.replace(file)


def export_scene(
    scene: Any, file: Path, folder: Path, note: Note, has_settings: bool = True, then: Callable[[], None] = lambda: None
) -> None:
    """As it would be rendered. Only a render engine is given that form of a scene, so this is one for a moment."""
    has_camera, render = scene.camera is not None, scene.render
    failures: list[Exception] = []

    class Engine(bpy.types.RenderEngine):  # type: ignore[misc]
        bl_idname = bl_label = "BLITRAY_EXPORT"

        def render(self, depsgraph: Any) -> None:
            try:
                write_scene(depsgraph, Motion.of(self, depsgraph), file, folder, note, has_camera, has_settings)
                then()
            except Exception as error:  # Blender would only print it
                failures.append(error)

    settings = {
        "engine": Engine.bl_idname,
        "use_compositing": False,
        "use_sequencer": False,
        "use_freestyle": False,
        "use_single_layer": True,
    }
    before = {key: getattr(render, key) for key in settings}
    bpy.utils.register_class(Engine)
    if not has_camera:
        scene.camera = bpy.data.objects.new("stand-in", bpy.data.cameras.new("stand-in"))
        scene.collection.objects.link(scene.camera)
    try:
        for key, value in settings.items():
            setattr(render, key, value)
        bpy.ops.render.render(scene=scene.name)
    finally:
        for key, value in before.items():
            setattr(render, key, value)
        if not has_camera:
            bpy.data.cameras.remove(scene.camera.data)
        bpy.utils.unregister_class(Engine)
    if failures:
        raise failures[0]
