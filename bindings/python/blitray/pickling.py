"""A scene as arrays, for pickle. Every index stays what it was; animations and joints do not travel."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .layout import Records, Struct
from .structs import Environment, Fog, Settings, Shape, Texture

if TYPE_CHECKING:
    from .scene import Scene

# Each refers only to those before it, and to itself.
_LISTS = ("textures", "materials", "colliders", "lights", "cameras")
_SINGLES: dict[str, type[Struct]] = {"environment": Environment, "fog": Fog, "settings": Settings}


def _current(struct: type[Struct], stored: Records) -> Records:
    """With the defaults of the fields that have been added since it was stored."""
    records = struct.array(len(stored))
    for name in stored.dtype.names or ():
        records[name] = stored[name]
    return records


def state_of(scene: "Scene") -> dict[str, Any]:
    return {
        "images": [scene.pixels(i) for i in range(len(scene.textures))],
        "sky": scene.pixels(None),
        "meshes": [scene.mesh(i) for i in range(scene.mesh_count)],
        "attributes": [scene.mesh_attributes(i) for i in range(scene.mesh_count)],
        "cages": [scene.cage(i) for i in range(scene.mesh_count)],
        "curves": [scene.curves(i) for i in range(scene.mesh_count)],
        "grids": [scene.bricks(i) for i in range(len(scene.textures))],
        "keyframes": {name: getattr(scene, name).keyed() for name in _LISTS},
        "nodes": scene.node_tables(),
        "settings": scene.text_settings(),
        "lists": {name: (getattr(scene, name).array(), getattr(scene, name).names()) for name in _LISTS},
        "singles": {name: struct.pack([getattr(scene, name)]) for name, struct in _SINGLES.items()},
        "instances": scene.placements()[["instance", "instance_id"]].copy(),
    }


def _restore_instances(scene: "Scene", wanted: Records) -> None:
    """Ids that followed from a model, or from the order in which colliders were made, are spelt out."""
    rows = scene.colliders.array()
    while np.any(
        wrong := (scene.placements()["instance_id"] != wanted["instance_id"]) & (rows["shape"] != Shape.GROUP)
    ):
        rows["instance_id"][wanted["instance"][wrong]] = wanted["instance_id"][wrong]
        scene.colliders.write(rows)


def restore(scene: "Scene", state: dict[str, Any]) -> None:
    for image in state["images"]:
        scene.textures.append(Texture()) if image is None else scene.add_texture(image)
    if state["sky"] is not None:
        scene.set_environment_pixels(state["sky"])
    for mesh, attributes, cage in zip(state["meshes"], state["attributes"], state["cages"], strict=True):
        index = scene.add_mesh(*mesh)
        if any(cage):
            scene.set_cage(index, *cage)
        for name, values in attributes.items():
            scene.set_mesh_attribute(index, name, values)
    for index, curves in enumerate(state.get("curves", ())):
        if curves is not None:
            scene.set_curves(index, *curves)
    for index, bricks in enumerate(state.get("grids", ())):
        if bricks:
            scene.set_texture_bricks(index, bricks)
    for name, (records, names) in state["lists"].items():
        table = getattr(scene, name)
        table.write(_current(table.struct, records))
        # By way of names that are free, since one may be what another element is called so far.
        for renamed in ([f"\n{i}" for i in range(len(names))], names):
            for i, each in enumerate(renamed):
                table.rename(i, each)
    scene.add_tables(state["nodes"])
    for name, struct in _SINGLES.items():
        setattr(scene, name, struct.unpack(_current(struct, state["singles"][name])[0]))
    for name, keyed in state.get("keyframes", {}).items():
        for index, text in keyed.items():
            getattr(scene, name).set_keyframes(index, text)
    for setting in state.get("settings", ()):
        scene.set(setting)
    _restore_instances(scene, state["instances"])
