"""What `blitray render scene.blend` has Blender run. After `--` come the file, the scene file, and perhaps a frame.

Beside the scene file it leaves one of JSON, with the notes and the files that were read.
"""

import importlib
import json
import os
import sys
import traceback
from pathlib import Path

UNFIT = 3  # as an exit status: another Blender may be tried

try:
    import bpy
except ImportError:
    print("Error: it has no module 'bpy'")
    sys.exit(UNFIT)


def open_file(file: Path) -> list[str]:
    """Returns the further files that it has read."""
    ending = file.suffix.lower()
    if ending == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(file), load_ui=False, use_scripts=False)
        return [
            bpy.path.abspath(each.filepath, library=each.library)
            for each in (*bpy.data.libraries, *bpy.data.cache_files)
        ]
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if ending == ".fbx":
        result = bpy.ops.wm.fbx_import(filepath=str(file))
    elif ending == ".abc":
        result = bpy.ops.wm.alembic_import(filepath=str(file), as_background_job=False)
    else:
        result = (
            bpy.ops.wm.usd_import(filepath=str(file), import_subdivision=True)
            if bpy.app.version >= (5, 0)
            else bpy.ops.wm.usd_import(filepath=str(file), import_subdiv=True)
        )
    if "FINISHED" not in result or not bpy.data.objects:
        raise RuntimeError("Error: Blender finds nothing in it")
    bpy.context.scene.camera = next((each for each in bpy.data.objects if each.type == "CAMERA"), None)
    if not ending.startswith(".usd"):
        return []
    bpy.utils.expose_bundled_modules()
    layers = importlib.import_module("pxr.UsdUtils").ComputeAllDependencies(str(file))[0]
    return [layer.realPath for layer in layers if os.path.exists(layer.realPath)]


def main() -> None:
    if bpy.app.version < (4, 5):
        print(f"Error: it is Blender {bpy.app.version_string}, and 4.5 or later is needed", flush=True)
        os._exit(UNFIT)
    source, target, *frame = sys.argv[sys.argv.index("--") + 1 :]
    sys.path.insert(0, str(Path(__file__).parents[1]))
    files = importlib.import_module("export.files")
    inputs = open_file(Path(source))
    scene = bpy.context.scene
    if frame:
        scene.frame_set(int(frame[0]))
    notes: list[str] = []

    def finish() -> None:
        """At once: the rest of a render, and freeing a large scene, would only take time."""
        facts = {"notes": notes, "inputs": inputs, "fps": scene.render.fps / scene.render.fps_base}
        facts["last_frame"] = scene.frame_end
        Path(target).with_suffix(".json").write_text(json.dumps(facts), encoding="utf-8")
        os._exit(0)

    has_settings = source.lower().endswith(".blend")
    files.export_scene(scene, Path(target), Path(target).parent, notes.append, has_settings, finish)


if __name__ == "__main__":
    try:
        main()
    except Exception:
        traceback.print_exc()
    # It gets here only after a failure. bpy 4.5 may hang in an orderly exit.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(1)
