"""Where objects, their points and the camera are while the shutter is open."""

import math
from collections import defaultdict
from typing import Any

from .curves import hair_modifiers, particle_points
from .meshes import Floats, positions_of, read
from .tables import Keys
from .view import scene_camera

Identity = tuple[Any, ...]


def identity_of(instance: Any) -> Identity:
    """It lasts from one moment to the next."""
    owner = instance.object
    path = (instance.parent.original.session_uid, *instance.persistent_id) if instance.is_instance else ()
    return owner.original.session_uid, owner.type, *path


def _cycles_setting(owner: Any, key: str) -> int:
    return int(getattr(getattr(owner, "cycles", None), key, 1))


class Motion:
    """It moves the dependency graph through the shutter's time, and leaves it in the middle of that."""

    def __init__(self, engine: Any, depsgraph: Any) -> None:
        scene, render = depsgraph.scene_eval, depsgraph.scene_eval.render
        self._frame, self._shutter = scene.frame_current, render.motion_blur_shutter
        self._fps = render.fps / render.fps_base
        self._matrices: dict[Identity, dict[float, Any]] = defaultdict(dict)
        self._points: dict[Identity, dict[float, Floats]] = defaultdict(dict)
        self._cameras: dict[float, Keys] = {}
        shift = {"START": 0.5, "CENTER": 0, "END": -0.5}[render.motion_blur_position]
        middle = self._frame + scene.frame_subframe + shift * self._shutter
        steps = 2 ** max((_cycles_setting(each, "motion_steps") for each in depsgraph.objects), default=1)
        for share in sorted((i / steps - 0.5 for i in range(steps + 1)), key=abs, reverse=True):
            moment = middle + share * self._shutter
            engine.frame_set(math.floor(moment), moment % 1)
            self._record(depsgraph, share)

    @staticmethod
    def of(engine: Any, depsgraph: Any) -> "Motion | None":
        render = depsgraph.scene_eval.render
        is_on = render.use_motion_blur and getattr(depsgraph.view_layer, "use_motion_blur", True)
        return Motion(engine, depsgraph) if is_on and render.motion_blur_shutter > 0 else None

    def settings(self) -> Keys:
        return {"frame": self._frame, "shutter": self._shutter}

    def camera_keys(self) -> Keys:
        keyed = ("position", "target", "up", "fov", "view_size")
        poses = {share: {key: keys[key] for key in keyed if key in keys} for share, keys in self._cameras.items()}
        return self._keyframes(poses)

    def collider_keys(self, identity: Identity, rows: Any) -> Keys:
        """`rows` gives a collider's matrix from its object's."""
        return self._keyframes({share: {"matrix": rows(matrix)} for share, matrix in self._matrices[identity].items()})

    def attributes(self, identity: Identity, now: Floats, data: Any = None) -> dict[str, Floats]:
        """Those that move its points. Where their number changes, as in a liquid, `data` may have a velocity."""
        velocity = data and data.attributes.get("velocity")
        if velocity and (velocity.domain, velocity.data_type) == ("POINT", "FLOAT_VECTOR"):
            return {"velocity": read(velocity.data, "vector", 3) / self._fps}
        ends = [self._points[identity].get(share) for share in (-0.5, 0.5)]
        moves = [each - now for each in ends if each is not None and each.shape == now.shape]
        if len(moves) < 2 or not (moves[0].any() or moves[1].any()):
            return {}
        back, ahead = moves
        return {"velocity": (ahead - back) / self._shutter, "acceleration": (ahead + back) * (2 / self._shutter) ** 2}

    def _keyframes(self, values: dict[float, Keys]) -> Keys:
        if all(each == values[0] for each in values.values()):  # the middle is there for all that is exported
            return {}
        return {
            "keyframes": [{"frame": self._frame + share * self._shutter} | values[share] for share in sorted(values)]
        }

    def _record(self, depsgraph: Any, share: float) -> None:
        if depsgraph.scene_eval.camera is not None:
            self._cameras[share] = scene_camera(depsgraph, lambda _: None)
        shapes: dict[int, Floats] = {}
        for instance in depsgraph.object_instances:
            owner, identity = instance.object, identity_of(instance)
            if not _cycles_setting(instance.parent if instance.is_instance else owner, "use_motion_blur"):
                continue
            self._matrices[identity][share] = instance.matrix_world.copy()
            may_deform = owner.original.modifiers or getattr(owner.original.data, "shape_keys", None)
            if abs(share) < 0.5 or not may_deform or not _cycles_setting(owner, "use_deform_motion"):
                continue
            if owner.type in ("MESH", "CURVES", "POINTCLOUD"):
                if (address := owner.data.as_pointer()) not in shapes:
                    shapes[address] = positions_of(owner.data)
                self._points[identity][share] = shapes[address]
            for modifier in hair_modifiers(owner, True) if instance.show_particles else ():
                points = particle_points(owner, modifier.particle_system, True).reshape(-1, 3)
                self._points[(*identity, modifier.name)][share] = points
