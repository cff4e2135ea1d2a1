"""Scenes whose size is one number. Each function writes one into a folder, and returns its file."""

import base64
import itertools
import json
import struct
import zlib

GENERATORS = {}


def generator(function):
    GENERATORS[function.__name__] = function
    return function


def write(file, contents):
    file.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    return file


def place(i):
    return i % 300 * 3, i // 300 * 3


def mitsuba(folder, shapes):
    return write(folder / "scene.xml", '<scene version="3.0.0">\n' + "\n".join(shapes) + "</scene>")


def triangles_with_materials(folder, materials):
    write(folder / "model.mtl", "".join(f"newmtl m{i}\n{keys}\n" for i, keys in enumerate(materials)))
    places = map(place, range(len(materials)))
    faces = (
        f"usemtl m{i}\nv {x} {y} 0\nv {x + 1} {y} 0\nv {x} {y + 1} 0\nf -3 -2 -1\n" for i, (x, y) in enumerate(places)
    )
    return write(folder / "model.obj", "mtllib model.mtl\n" + "".join(faces))


def grey_image(side):
    return f"Pf\n{side} {side}\n-1\n".encode() + struct.pack("<f", 0.5) * side**2


@generator
def shapes_of_one_serialized_file(folder, count):
    meshes = []
    for x, y in map(place, range(count)):
        body = struct.pack("<IxQQ9f3I", 0x1000, 3, 1, x, y, 0, x + 1, y, 0, x, y + 1, 0, 0, 1, 2)
        meshes.append(struct.pack("<HH", 0x041C, 4) + zlib.compress(body))
    starts = itertools.accumulate(map(len, meshes[:-1]), initial=0)
    write(folder / "all.serialized", b"".join(meshes) + struct.pack(f"<{count}QI", *starts, count))
    shape = '<shape type="serialized"><string name="filename" value="all.serialized"/><integer name="shape_index" value="{}"/></shape>'  # noqa: E501
    return mitsuba(folder, map(shape.format, range(count)))


@generator
def inward_spheres(folder, count):
    shape = (
        '<shape type="sphere"><boolean name="flip_normals" value="true"/><point name="center" x="{}" y="{}"/></shape>'
    )
    return mitsuba(folder, (shape.format(*place(i)) for i in range(count)))


@generator
def substitutions_in_one_value(folder, count):
    return mitsuba(folder, ['<default name="a" value="x"/>', f'<shape type="cube" id="{"$a " * count}"/>'])


@generator
def pbrt_on_one_line(folder, count):
    return write(folder / "scene.pbrt", "WorldBegin " + 'Translate 3 0 0 Shape "sphere" ' * count)


@generator
def pbrt_repeated_defaults(folder, count):
    step = 'Attribute "shape" "float radius" 0.5\nTranslate 3 0 0\nShape "sphere"\n'
    return write(folder / "scene.pbrt", "WorldBegin\n" + step * count)


@generator
def textures_in_another_case(folder, count):
    for i in range(count):
        write(folder / f"t{i}.pfm", grey_image(1))
    return triangles_with_materials(folder, [f"map_Kd T{i}.PFM" for i in range(count)])


@generator
def missing_textures(folder, count):
    return triangles_with_materials(folder, [f"map_Kd t{i}.png" for i in range(count)])


@generator
def one_bump_map_for_all(folder, count):
    write(folder / "bump.pfm", grey_image(int(count**0.5)))
    return triangles_with_materials(folder, ["bump bump.pfm"] * count)


@generator
def accessors_of_the_same_vertices(folder, count):
    vertices = b"".join(struct.pack("<9f", x, y, 0, x + 1, y, 0, x, y + 1, 0) for x, y in map(place, range(count)))
    data = vertices + struct.pack(f"<{3 * count}I", *range(3 * count))
    positions = {"bufferView": 0, "componentType": 5126, "count": 3 * count, "type": "VEC3"}
    indices = {"bufferView": 0, "componentType": 5125, "count": 3, "type": "SCALAR"}
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": len(data), "uri": "data:;base64," + base64.b64encode(data).decode()}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "accessors": [positions] * count + [indices | {"byteOffset": len(vertices) + 12 * i} for i in range(count)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": i}, "indices": count + i}]} for i in range(count)],
        "nodes": [{"mesh": i} for i in range(count)],
    }
    return write(folder / "model.gltf", json.dumps(model))


@generator
def dotted_keys(folder, count):
    keys = (f'node.n{i}.shape = "box"\nnode.n{i}.position = [{place(i)[0]}, {place(i)[1]}, 0]\n' for i in range(count))
    return write(folder / "scene.toml", "".join(keys))


@generator
def changes_to_what_is_not_imported(folder, count):
    triangles_with_materials(folder, ["Kd 1 1 1"] * count)
    changes = "".join(f'[material."model/x{i}"]\n' for i in range(count))
    return write(folder / "scene.toml", '[[collider]]\nshape = "mesh"\nfile = "model.obj"\n' + changes)
