"""Cameras from OpenCV's matrices."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from .layout import S, Struct


@dataclasses.dataclass(frozen=True)
class Calibratable(Struct):
    @classmethod
    def from_opencv(
        cls: type[S],
        K: ArrayLike,
        world_to_camera: ArrayLike,
        size: Sequence[int],
        distortion: ArrayLike = (),
        fisheye: bool = False,
    ) -> S:
        """A camera that looks along +Z with +Y down, and has its pixel centres at whole numbers.

        `K` is 3 x 3, and holds for `size`, (width, height). A picture of another size shows the same view.
        `world_to_camera` is 3 x 4 or 4 x 4. `distortion` has up to 14 coefficients; with `fisheye`, cv2.fisheye's 4.
        """
        from .structs import Projection  # which imports this

        k, pose = np.asarray(K, float), np.asarray(world_to_camera, float)
        coefficients = np.asarray(distortion, float).ravel()
        if k.shape != (3, 3) or not (k[0, 0] > 0 and k[1, 1] > 0) or not np.allclose([k[1, 0], *k[2]], [0, 0, 0, 1]):
            raise ValueError(f"K must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx, fy > 0, not {k.tolist()}")
        if pose.shape not in ((3, 4), (4, 4)):
            raise ValueError(f"world_to_camera must have the shape (3, 4) or (4, 4), not {pose.shape}")
        rotation = pose[:3, :3]
        if not np.allclose(rotation @ rotation.T, np.eye(3), atol=1e-3) or np.linalg.det(rotation) < 0:
            raise ValueError("world_to_camera must be a rotation and a translation")
        if np.shape(size) != (2,) or min(size) < 1:
            raise ValueError(f"size must be (width, height), not {size!r}")
        if coefficients.size > (4 if fisheye else 14):
            raise ValueError(f"distortion has {coefficients.size} coefficients, and can have {4 if fisheye else 14}")

        right_down_forward = np.linalg.inv(rotation).T
        position = -right_down_forward.T @ pose[:3, 3]
        # Far enough ahead that rounding the target does not turn the camera.
        target = position + right_down_forward[2] * max(float(np.linalg.norm(position)), 1)
        return cls().replace(
            type=Projection.FISHEYE if fisheye else Projection.PERSPECTIVE,
            position=tuple(position.tolist()),
            target=tuple(target.tolist()),
            up=tuple((-right_down_forward[1]).tolist()),
            focal_pixels=(float(k[0, 0]), float(k[1, 1])),
            principal_point=(float(k[0, 2]) or 1e-30, float(k[1, 2])),  # (0, 0) would stand for the middle
            calibrated_size=(float(size[0]), float(size[1])),
            skew=float(k[0, 1] / k[0, 0]),
            distortion=tuple(coefficients.tolist()),
        )
