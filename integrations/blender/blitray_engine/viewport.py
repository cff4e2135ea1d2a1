"""The rendered viewport. Each time that Blender draws it, it takes samples for about as long as a frame lasts."""

import time
from typing import Any

import gpu
from gpu_extras.presets import draw_texture_2d

from blitray import Layer

from .export.view import camera_keys, render_keys, sized
from .passes import pixels_of
from .session import Session

_FRAME_SECONDS = 0.03
_COARSEST = 8


class Viewport:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._view: Any = None
        self._seconds_a_sample = 1e-6  # of one pixel
        self._samples = 0  # at full size
        self._texture: Any = None

    def restart(self) -> None:
        self._view = None

    def refine(self, scene: Any, view: Any, size: tuple[int, int]) -> str | None:
        """`view` is a RegionView3D. Returns how far it has come, or None if it was finished already."""
        session, note = self.session, self.session.exporter.note
        owner = scene.camera if view.view_perspective == "CAMERA" else None
        camera = sized(camera_keys(owner, view.window_matrix, view.view_matrix.inverted(), note), size)
        has_changed, self._view = self._view != (camera, size), (camera, size)
        goal = (scene.cycles.preview_samples if hasattr(scene, "cycles") else 0) or 1024
        self._samples = 0 if has_changed else self._samples
        if self._samples >= goal:
            return None
        # The first picture after a change has as few pixels as it takes to be prompt.
        frames_a_sample = size[0] * size[1] * self._seconds_a_sample / _FRAME_SECONDS
        side = min(int(frames_a_sample**0.5) + 1, _COARSEST) if has_changed else 1
        width, height = max(size[0] // side, 1), max(size[1] // side, 1)
        session.look(camera, render_keys(scene, note) | {"size": (width, height)})

        start, count = time.perf_counter(), max(min(int(1 / frames_a_sample), goal - self._samples), 1)
        session.renderer.sample(count)
        self._seconds_a_sample = (time.perf_counter() - start) / (count * width * height)
        self._samples = session.renderer.stats.samples if side == 1 else 0
        self._texture = None
        return f"Sample {self._samples} of {goal}"

    def draw(self, size: tuple[int, int]) -> None:
        if self._texture is None:
            stats = self.session.renderer.stats
            pixels = pixels_of(self.session.renderer, Layer.COLOR)
            data = gpu.types.Buffer("FLOAT", len(pixels), pixels)
            self._texture = gpu.types.GPUTexture((stats.width, stats.height), format="RGBA32F", data=data)
        gpu.state.blend_set("ALPHA_PREMULT")
        draw_texture_2d(self._texture, (0, 0), *size)
        gpu.state.blend_set("NONE")
