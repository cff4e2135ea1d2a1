"""Builds Blender scenes from a script, and renders them with Cycles and with the add-on. It runs in bpy."""

import tempfile

import blitray_engine
import bpy
import numpy as np
from mathutils import Vector

blitray_engine.register()
FOLDER = tempfile.TemporaryDirectory()


def empty_scene(size=(96, 64), world=0.0):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.world = bpy.data.worlds.new("World")
    tree_of(scene.world).nodes["Background"].inputs[0].default_value = (world, world, world, 1)
    return scene


def tree_of(owner):
    if owner.node_tree is None:
        owner.use_nodes = True
    return owner.node_tree


def place(data, location=(0, 0, 0), target=None, **properties):
    owner = bpy.data.objects.new(data.name if data else "Empty", data)
    bpy.context.scene.collection.objects.link(owner)
    owner.location = location
    if target is not None:
        owner.rotation_euler = (Vector(target) - owner.location).to_track_quat("-Z", "Y").to_euler()
    return configured(owner, properties)


def configured(thing, properties):
    for key, value in properties.items():
        setattr(thing, key, value)
    return thing


def camera(location, target, **properties):
    bpy.context.scene.camera = place(configured(bpy.data.cameras.new("Camera"), properties), location, target)
    return bpy.context.scene.camera


def light(kind, location, target=None, **properties):
    return place(configured(bpy.data.lights.new(kind, kind), properties), location, target)


def shape(kind, material=None, smooth=False, scale=(1, 1, 1), **arguments):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**arguments)
    owner = bpy.context.object
    owner.scale = scale
    owner.data.materials.append(material)
    if smooth:
        owner.data.shade_smooth()
    return owner


class N:
    """A node to be made. Keys in lower case are properties; the others are inputs, by name or as _0, _1 and so on."""

    def __init__(self, kind, output=0, then=None, **keys):
        self.kind, self.output, self.then, self.keys = kind, output, then, keys

    def make(self, tree):
        node = tree.nodes.new(self.kind if self.kind.startswith("Node") else "ShaderNode" + self.kind)
        configured(node, {key: value for key, value in self.keys.items() if key.islower()})
        if self.then:
            self.then(node)
        for key, value in self.keys.items():
            if not key.islower():
                inputs = [each for each in node.inputs if each.enabled]
                name = key.replace("_", " ")
                connect(
                    tree,
                    value,
                    inputs[int(key[1:])]
                    if key[0] == "_"
                    else next(i for i in inputs if name in (i.name, i.identifier)),
                )
        outputs = [each for each in node.outputs if each.enabled]
        return (
            outputs[self.output]
            if isinstance(self.output, int)
            else next(o for o in outputs if self.output in (o.name, o.identifier))
        )


def connect(tree, value, socket):
    if isinstance(value, N):
        tree.links.new(value.make(tree), socket)
    else:
        socket.default_value = (*value, 1) if socket.type == "RGBA" and len(value) == 3 else value


def with_nodes(owner, **outputs):
    tree = tree_of(owner)
    for name, value in outputs.items():
        for link in tree.get_output_node("ALL").inputs[name].links:
            tree.links.remove(link)
        if value is not None:
            connect(tree, value, tree.get_output_node("ALL").inputs[name])
    return owner


def material(surface, **outputs):
    return with_nodes(bpy.data.materials.new("Material"), Surface=surface, **outputs)


def principled(color=(0.8, 0.8, 0.8), **keys):
    return N("BsdfPrincipled", Base_Color=color, **keys)


def level_the_field(scene, samples):
    """The same bounces of every kind; no clamp, blur, adaptive sampling or denoiser; a box filter."""
    cycles = scene.cycles
    for kind in ("diffuse", "glossy", "transmission", "volume"):
        setattr(cycles, f"{kind}_bounces", cycles.max_bounces)
    off = {"use_adaptive_sampling": False, "use_denoising": False, "blur_glossy": 0, "light_sampling_threshold": 0}
    configured(cycles, off | {"sample_clamp_direct": 0, "sample_clamp_indirect": 0, "transparent_max_bounces": 64})
    configured(
        cycles,
        {"samples": samples, "pixel_filter_type": "BOX", "caustics_reflective": True, "caustics_refractive": True},
    )
    configured(scene.render, {"use_compositing": False, "use_sequencer": False})


def use_gpu_in_cycles(backend):
    devices = bpy.context.preferences.addons["cycles"].preferences
    devices.compute_device_type, bpy.context.scene.cycles.device = backend, "GPU"
    for device in devices.get_devices_for_type(backend):
        device.use = device.type == backend


def read_pixels(file):
    image = bpy.data.images.load(str(file))
    pixels = np.empty(len(image.pixels), "f4")
    image.pixels.foreach_get(pixels)
    pixels = pixels.reshape(image.size[1], image.size[0], -1)[::-1]
    bpy.data.images.remove(image)
    return pixels


def render(engine="BLITRAY"):
    """Linear pixels, from the top."""
    settings = bpy.context.scene.render
    configured(settings, {"engine": engine, "filepath": f"{FOLDER.name}/picture.exr"})
    configured(settings.image_settings, {"file_format": "OPEN_EXR", "color_mode": "RGBA", "color_depth": "32"})
    bpy.ops.render.render(write_still=True)
    return read_pixels(settings.filepath)


def block_means(pixels, count=8):
    """Of count x count blocks."""
    rows = np.array_split(pixels[..., :3], count)
    return np.array([[block.mean((0, 1)) for block in np.array_split(row, count, axis=1)] for row in rows])


def block_errors(own, peer):
    """Each block's largest difference, over its brightness. A dark one counts as a tenth of the picture's mean."""
    a, b = block_means(own), block_means(peer)
    return np.abs(a - b).max(-1) / np.maximum(b.max(-1), 0.1 * b.mean() + 1e-6)


def save_side_by_side(file, *pictures):
    pixels = np.hstack(pictures)[::-1].copy()
    pixels[..., :3] = np.clip(pixels[..., :3], 0, 1) ** (1 / 2.2)
    pixels[..., 3] = 1
    image = bpy.data.images.new("both", pixels.shape[1], pixels.shape[0])
    image.pixels.foreach_set(pixels.ravel())
    image.save(filepath=str(file))
