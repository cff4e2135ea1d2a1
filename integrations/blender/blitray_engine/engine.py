"""What Blender calls: for F12 and animations, and for the rendered viewport."""

import contextlib
import time
import warnings
from collections.abc import Iterator
from typing import Any

import bpy

from blitray import BlitrayError, BlitrayWarning, Layer

from .export.motion import Motion
from .export.view import picture_size, render_keys, scene_camera
from .passes import pixels_of, wanted_by
from .session import Session
from .viewport import Viewport

_SECONDS_BETWEEN_PICTURES = 1


class Engine(bpy.types.RenderEngine):  # type: ignore[misc]
    bl_idname = "BLITRAY"
    bl_label = "blitray"
    bl_use_shading_nodes_custom = False
    bl_use_eevee_viewport = True

    # Blender keeps an engine from one frame to the next if the scene asks for persistent data.
    session: Session | None = None
    viewport: Viewport | None = None

    def update_render_passes(self, scene: Any = None, view_layer: Any = None) -> None:
        self.register_pass(scene, view_layer, "Combined", 4, "RGBA", "COLOR")
        for each in wanted_by(view_layer):
            self.register_pass(scene, view_layer, each.name, len(each.channels), each.channels, each.socket)

    def render(self, depsgraph: Any) -> None:
        scene = depsgraph.scene_eval
        with self._reporting():
            self.update_stats("", "Sending the scene")
            motion = Motion.of(self, depsgraph)
            session = self._follow(depsgraph, motion)
            settings = render_keys(scene, session.exporter.note) | (motion.settings() if motion else {})
            session.look(
                scene_camera(depsgraph, session.exporter.note) | (motion.camera_keys() if motion else {}), settings
            )
            session.renderer.clear()
            for each in wanted_by(depsgraph.view_layer):
                self.add_pass(each.name, len(each.channels), each.channels, layer=depsgraph.view_layer.name)
            left, bottom, right, top = _region(scene)
            result = self.begin_result(0, 0, right - left, top - bottom, layer=depsgraph.view_layer.name)
            try:
                self._sample(session, result, scene, settings.get("spp", 256))
                layers = {each.name: each.layer for each in wanted_by(depsgraph.view_layer)}
                layers["Combined"] = Layer.DENOISED if scene.blitray.denoise and not self.test_break() else Layer.COLOR
                self._show(session, result, scene, layers)
            finally:
                self.end_result(result)

    def view_update(self, context: Any, depsgraph: Any) -> None:
        with self._reporting():
            session = self._follow(depsgraph)
            self.viewport = self.viewport or Viewport(session)
            self.viewport.restart()

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        if self.viewport is None:
            return
        size = context.region.width, context.region.height
        with self._reporting():
            if progress := self.viewport.refine(depsgraph.scene_eval, context.region_data, size):
                self.update_stats("", progress)
                self.tag_redraw()
            self.viewport.draw(size)

    def _follow(self, depsgraph: Any, motion: Motion | None = None) -> Session:
        if self.session is None:
            self.session = Session(
                depsgraph.scene_eval.blitray.device.lower(), lambda what: self.report({"WARNING"}, what)
            )
        self.session.follow(depsgraph, motion)
        return self.session

    def _sample(self, session: Session, result: Any, scene: Any, goal: int) -> None:
        """In runs of about a second, with a picture after each."""
        done, count = 0, 1
        while done < goal and not self.test_break():
            start = time.perf_counter()
            session.renderer.sample(count, lambda *_: not self.test_break())
            done += count
            seconds = time.perf_counter() - start
            self.update_stats("", f"Sample {done} of {goal}")
            self.update_progress(done / goal)
            if done < goal and not bpy.app.background:
                self._show(session, result, scene, {"Combined": Layer.COLOR})
                self.update_result(result)
            count = min(max(int(count * _SECONDS_BETWEEN_PICTURES / seconds), 1), goal - done)

    @staticmethod
    def _show(session: Session, result: Any, scene: Any, layers: dict[str, Layer]) -> None:
        width, height = picture_size(scene.render)
        for name, layer in layers.items() if session.renderer.stats.samples else ():
            pixels = pixels_of(session.renderer, layer).reshape(height, width, -1)
            if name == "Combined" and hasattr(scene, "cycles") and scene.cycles.film_exposure != 1:
                pixels[..., :3] *= scene.cycles.film_exposure
            left, bottom = _region(scene)[:2]
            window = pixels[bottom : bottom + result.resolution_y, left : left + result.resolution_x]
            result.layers[0].passes[name].rect.foreach_set(window.ravel())

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", BlitrayWarning)
            try:
                yield
            except BlitrayError as error:
                self.report({"ERROR"}, str(error))
                self.update_stats("", str(error))
        for each in caught:
            self.report({"WARNING"}, str(each.message))


def _region(scene: Any) -> tuple[int, int, int, int]:
    """Left, bottom, right and top of the pixels that Blender wants."""
    render = scene.render
    width, height = picture_size(render)
    if not render.use_border:
        return 0, 0, width, height
    return (
        int(render.border_min_x * width),
        int(render.border_min_y * height),
        int(render.border_max_x * width),
        int(render.border_max_y * height),
    )
