"""Mitsuba 3: a scene from one of blitray's files, and timings that leave out tracing Python and compiling."""

import time

import drjit as dr
import mitsuba as mi
import numpy as np
import tomllib

import blitray

SAMPLERS = ("independent", "ldsampler", "multijitter")


def rgb(value):
    return {"type": "rgb", "value": np.broadcast_to(value, 3).tolist()}


def rotation(axis, degrees):
    a, b = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(4)
    matrix[a, a] = matrix[b, b] = np.cos(np.radians(degrees))
    matrix[b, a] = np.sin(np.radians(degrees))
    matrix[a, b] = -matrix[b, a]
    return matrix


def scaling(factors):
    return np.diag([*np.broadcast_to(factors, 3), 1.0])


def sky_at_edges(file):
    """The same function of direction. Mitsuba has its first row at the pole, and blitray half a row from it."""
    rows = np.array(mi.Bitmap(str(file)))[..., :3]
    doubled = np.concatenate([rows[:1], np.repeat(rows, 2, axis=0), rows[-1:]])
    return mi.Bitmap((doubled[:-1] + doubled[1:]) / 2)


def mesh_of(positions, faces, bsdf=None):
    properties = mi.Properties()
    if bsdf:
        properties["bsdf"] = bsdf
    mesh = mi.Mesh("mesh", positions.size // 3, faces.size // 3, properties)
    buffers = mi.traverse(mesh)
    buffers["vertex_positions"], buffers["faces"] = positions.astype("f4").ravel(), faces.astype("u4").ravel()
    buffers.update()
    return mesh


class Translation:
    """Of the scenes of scenes.shared, whose materials are few."""

    def __init__(self, file):
        self.folder = file.parent
        self.tables = tomllib.loads(file.read_text())
        self.nodes = self.tables.get("node", {}) | {c["name"]: c for c in self.tables["collider"]}

    def to_world(self, node):
        matrix = scaling(node.get("scale", 1))
        matrix[:3] = matrix[:3, :3] @ np.array(node.get("matrix", np.eye(4)))[:3]
        for axis, degrees in enumerate(node.get("rotate", ())):
            matrix = rotation(axis, degrees) @ matrix
        matrix[:3, 3] += node.get("position", 0)
        return self.to_world(self.nodes[node["parent"]]) @ matrix if "parent" in node else matrix

    def reflectance(self, color):
        if not isinstance(color, str | dict):
            return rgb(color)
        parts = {"texture": color} if isinstance(color, str) else color
        bitmap = mi.Bitmap(str(self.folder / self.tables["texture"][parts["texture"]]["file"]))
        linear = np.array(bitmap.convert(mi.Bitmap.PixelFormat.RGB, mi.Struct.Type.Float32, False))
        return {"type": "bitmap", "bitmap": mi.Bitmap((linear * parts.get("factor", 1)).astype("f2")), "raw": True}

    def bsdf(self, material):
        if "transmission" in material:
            return {"type": "dielectric", "int_ior": material.get("ior", 1.5), "ext_ior": 1.0}
        if "conductor_k" in material:
            side = {"type": "conductor", "eta": rgb(material["conductor_eta"]), "k": rgb(material["conductor_k"])}
            if alpha := material.get("roughness", 0.5) ** 2:
                side |= {"type": "roughconductor", "distribution": "ggx", "alpha": alpha}
        else:
            side = {"type": "diffuse", "reflectance": self.reflectance(material.get("color", 0.8))}
        return {"type": "twosided", "bsdf": side}

    def shape(self, collider, matrix):
        if collider["shape"] == "mesh":
            with open(self.folder / collider["file"], "rb") as ply:
                is_flat = b"property float nx" not in ply.read(300)
            shape = {"type": "ply", "filename": ply.name, "face_normals": is_flat, "flip_tex_coords": True}
        else:
            shape = {"type": {"disk": "disk", "quad": "rectangle"}[collider["shape"]]}
            size = np.array(collider.get("size", 1)) / 2 if collider["shape"] == "quad" else collider.get("radius", 1)
            matrix = matrix @ scaling(size if np.size(size) != 2 else (size[0], 1, size[1])) @ rotation(0, -90)
        material = self.tables["material"][collider["material"]]
        if "emission" in material:
            shape["emitter"] = {"type": "area", "radiance": rgb(material["emission"])}
        index = list(self.tables["material"]).index(collider["material"])
        return shape | {"to_world": mi.ScalarTransform4f(matrix), "bsdf": {"type": "ref", "id": f"material{index}"}}

    def shapes(self):
        uses = {}
        for i, collider in enumerate(self.tables["collider"]):
            uses.setdefault((collider.get("file", i), collider["material"]), []).append(collider)
        for group, colliders in enumerate(uses.values()):
            if len(colliders) == 1:
                yield f"shape{group}", self.shape(colliders[0], self.to_world(colliders[0]))
                continue
            yield f"shape{group}", self.flattened(colliders)

    def flattened(self, colliders):
        """Instances as one mesh. Mitsuba traces code for each instance, at every render."""
        shape = self.shape(colliders[0], np.eye(4))
        bsdf = mi.load_dict(self.bsdf(self.tables["material"][colliders[0]["material"]]))
        original = mi.traverse(mi.load_dict(shape | {"bsdf": bsdf}))
        positions = np.array(original["vertex_positions"]).reshape(-1, 3)
        matrices = np.array([self.to_world(collider) for collider in colliders])
        placed = positions @ matrices[:, :3, :3].transpose(0, 2, 1) + matrices[:, None, :3, 3]
        return mesh_of(placed, np.array(original["faces"]) + len(positions) * np.arange(len(colliders))[:, None], bsdf)

    def scene(self):
        settings = blitray.Settings(
            **{k: v for k, v in self.tables["render"].items() if k in ("bounces", "roulette_start")}
        )
        integrator = {"type": "path", "max_depth": settings.bounces + 1, "rr_depth": settings.roulette_start}
        scene = {"type": "scene", "integrator": integrator}
        scene |= {f"material{i}": self.bsdf(m) for i, m in enumerate(self.tables["material"].values())}
        if file := self.tables["environment"].get("file"):
            turned = mi.ScalarTransform4f(rotation(1, 90))
            scene["sky"] = {"type": "envmap", "bitmap": sky_at_edges(self.folder / file), "to_world": turned}
            scene["sky"]["mis_compensation"] = True
        return mi.load_dict(scene | dict(self.shapes()))

    def sensor(self, size, sampler):
        keys = next(iter(self.tables["camera"].values()))
        camera, matrix = blitray.Camera(**keys), self.to_world({k: keys[k] for k in keys.keys() & {"parent"}})
        points = [matrix[:3] @ (*v, w) for v, w in ((camera.position, 1), (camera.target, 1), (camera.up, 0))]
        film = {"type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}}
        return mi.load_dict(
            {
                "type": "perspective",
                "fov": camera.fov,
                "fov_axis": "smaller" if camera.fov_axis == "shorter" else "y",
                "to_world": mi.ScalarTransform4f().look_at(*(p.tolist() for p in points)),
                "film": film,
                "sampler": {"type": sampler},
            }
        )


def timed(work):
    """Its result, and the seconds that its kernels ran for; of the scalar variant, by the clock."""
    if mi.variant().startswith("scalar"):
        start = time.perf_counter()
        return work(), time.perf_counter() - start
    with dr.scoped_set_flag(dr.JitFlag.KernelHistory, True):
        result = work()
        dr.eval(result)
        dr.sync_thread()
    return result, sum(kernel["execution_time"] for kernel in dr.kernel_history()) / 1e3


class Mitsuba:
    def __init__(self, file, variant):
        mi.set_variant(variant)
        self.translation = Translation(file)
        self.scene = self.translation.scene()
        self.lamps = [shape for shape in self.scene.shapes() if shape.is_emitter()]
        self.light_choices = ("even", "power") if len(self.lamps) > 1 else ("even",)
        self.light_choice = "even"

    def choose_lights(self, choice):
        """Mitsuba chooses among lights evenly, unless each is given a weight."""
        if choice == self.light_choice:
            return
        values = mi.traverse(self.scene)
        for lamp in self.lamps:
            power = np.mean(lamp.surface_area()) * np.mean(values[f"{lamp.id()}.emitter.radiance.value"])
            values[f"{lamp.id()}.emitter.sampling_weight"] = float(power) if choice == "power" else 1.0
        values.update()
        self.light_choice = choice

    def renderer(self, size, sampler="independent", light_choice="even"):
        """A function from samples and a seed to a picture and its seconds."""
        sensor = self.translation.sensor(size, sampler)

        def render(samples, seed):
            self.choose_lights(light_choice)
            picture, seconds = timed(lambda: mi.render(self.scene, sensor=sensor, spp=samples, seed=seed))
            return np.array(picture), seconds

        return render


def trace_with_optix(prefix, names, runs):
    """The rays and triangles that `bench traversal --write` has left, through the bare intersection calls."""
    mi.set_variant("cuda_ad_rgb")
    corners = np.fromfile(f"{prefix}triangles", "f4")
    scene = mi.load_dict({"type": "scene", "mesh": mesh_of(corners, np.arange(len(corners) // 3))})
    report = {}
    for name in names:
        given = np.fromfile(f"{prefix}{name}", blitray.Ray.dtype())
        rays = mi.Ray3f(mi.Point3f(given["origin"].T.copy()), mi.Vector3f(given["direction"].T.copy()))
        dr.eval(rays)

        def trace(rays=rays, name=name):
            if name == "shadow":
                return [scene.ray_test(rays)]
            hit = scene.ray_intersect_preliminary(rays, coherent=name == "camera")
            return [hit.t < dr.inf, hit.t, hit.prim_uv, hit.prim_index]

        hits = int(np.count_nonzero(np.array(timed(trace)[0][0])))
        report[name] = {"rays": len(given), "hits": hits, "seconds": sorted(timed(trace)[1] for _ in range(runs))}
    return report
