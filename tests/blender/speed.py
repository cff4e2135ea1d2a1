"""Times the add-on: sending a large mesh, moving an object, and F12 beside Cycles on the GPU."""

import argparse
import time

import bpy
from blitray_engine.session import Session
from compare import builders
from studio import empty_scene, level_the_field, material, principled, shape, use_gpu_in_cycles


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def sending():
    empty_scene()
    ball = shape("grid", material(principled()), True, x_subdivisions=708, y_subdivisions=708)
    session, depsgraph = Session("auto", print), bpy.context.evaluated_depsgraph_get()
    print(f"sending {2 * len(ball.data.polygons):,} triangles: {seconds_of(lambda: session.follow(depsgraph)):.3f} s")
    session.look({}, {"size": (64, 64)})
    print(f"packing them, and a first sample: {seconds_of(lambda: session.renderer.sample(1)):.3f} s")
    bpy.app.handlers.depsgraph_update_post.append(lambda _, changed: session.follow(changed))
    for step in range(4):
        ball.location.x = step + 1
        sent = seconds_of(bpy.context.view_layer.update)
        sampled = seconds_of(lambda: session.renderer.sample(1))
        print(f"moving it: {1e3 * sent:.2f} ms, and a sample: {1e3 * sampled:.2f} ms")
    bpy.app.handlers.depsgraph_update_post.clear()


def beside_cycles(name, build, backend):
    """Both have loaded their kernels. Cycles has its light tree if that is faster."""
    build()
    scene = bpy.context.scene
    use_gpu_in_cycles(backend)
    scene.blitray.guiding = False  # so that equal samples are equal work
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = 1920, 1080, 100

    def timed(engine, samples, has_tree=True):
        scene.render.engine, scene.cycles.use_light_tree = engine, has_tree
        level_the_field(scene, samples)
        return seconds_of(bpy.ops.render.render)

    for engine in ("BLITRAY", "CYCLES"):
        timed(engine, 1)
    has_tree = timed("CYCLES", 48) < timed("CYCLES", 48, False)
    own, peer = timed("BLITRAY", 1024), timed("CYCLES", 1024, has_tree)
    print(f"{name}: blitray {own:.2f} s, Cycles {peer:.2f} s, so {peer / own:.1f} times", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenes", nargs="*", help="as compare.py names them")
    parser.add_argument("--backend", default="CUDA", help="Cycles' own")
    options = parser.parse_args()
    sending()
    for name in options.scenes:
        beside_cycles(name, dict(builders())[name], options.backend)
