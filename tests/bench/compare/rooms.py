"""Two rooms whose light is hard to find, as the text of scene files that every release reads."""

import numpy as np

MATERIALS = """
[material]
wall = { color = [0.7, 0.68, 0.62], specular = 0 }
floor = { color = [0.4, 0.27, 0.16], roughness = 0.4 }
wood = { color = [0.3, 0.16, 0.08], roughness = 0.5 }
cloth = { color = [0.15, 0.25, 0.45], specular = 0 }
"""


def box(material, low, high, rotate=(0, 0, 0)):
    size, position = np.subtract(high, low).tolist(), (np.add(low, high) / 2).tolist()
    keys = {"shape": "box", "material": material, "size": size, "position": position, "rotate": list(rotate)}
    return "[[collider]]\n" + "".join(f"{key} = {value!r}\n" for key, value in keys.items())


def shell(left, right):
    """Floor, ceiling and all walls but the right one, 2.6 m high and 5 m deep."""
    yield box("floor", (left - 0.1, -0.1, -2.6), (right + 0.1, 0, 2.6))
    yield box("wall", (left - 0.1, 2.6, -2.6), (right + 0.1, 2.7, 2.6))
    yield box("wall", (left - 0.1, 0, -2.6), (left, 2.6, 2.6))
    for z in (-2.6, 2.5):
        yield box("wall", (left, 0, z), (right + 0.1, 2.6, z + 0.1))


def furnished_room(near, far, sill, lintel):
    """Its right wall, at x = 2, has an opening."""
    yield "version = 1\nrender = { size = [1280, 720] }\n"
    yield "camera = { position = [-1.5, 1.4, 2.3], target = [0.7, 1.0, -1.5], fov = 52 }\n" + MATERIALS
    yield box("wall", (2, 0, -2.5), (2.1, 2.6, far)) + box("wall", (2, 0, near), (2.1, 2.6, 2.5))
    yield box("wall", (2, -0.05, far), (2.1, sill, near)) + box("wall", (2, lintel, far), (2.1, 2.6, near))
    yield box("wood", (-0.6, 0.7, -0.9), (0.8, 0.75, -0.1))
    for x in (-0.55, 0.69):
        for z in (-0.85, -0.21):
            yield box("wood", (x, 0, z), (x + 0.06, 0.7, z + 0.06))
    yield box("cloth", (-1.6, 0, -2.4), (0.2, 0.45, -1.7)) + box("cloth", (-1.6, 0.45, -2.4), (0.2, 0.9, -2.2))
    yield box("wood", (0.9, 0, -2.35), (1.6, 1.7, -1.95), (0, -15, 0))
    yield "[[collider]]\nshape = 'sphere'\nradius = 0.16\nposition = [0.2, 0.91, -0.5]\nmaterial = 'wall'\n"


def gap():
    """The only lamp is next door, behind a sliding door that is 8 cm open."""
    yield from furnished_room(-0.8, -0.88, 0, 2.05)
    yield from shell(-2, 5)
    yield box("wall", (5, 0, -2.5), (5.1, 2.6, 2.5))
    yield "[[collider]]\nshape = 'quad'\nsize = 0.5\nposition = [3.6, 2.55, 1]\n"
    yield "rotate = [180, 0, 0]\nmaterial = 'lamp'\n"
    yield "[material.lamp]\ncolor = 0\nspecular = 0\nemission = [18000, 15000, 11000]\n[environment]\ncolor = 0\n"


def blinds():
    """The sun and a faint sky shine between the slats of its window."""
    yield from furnished_room(0.3, -1.5, 0.9, 2.2)
    yield from shell(-2, 2)
    for y in np.arange(0.92, 2.2, 0.06).tolist():
        yield box("wall", (2.015, y, -1.5), (2.085, y + 0.003, 0.3), (0, 0, -5))
    yield "[environment]\ncolor = [0.6, 0.8, 1.2]\n"
    yield "[light.sun]\ntype = 'sun'\ndirection = [-1, -0.5, -0.25]\nintensity = 60\n"


ROOMS = {"gap": gap, "blinds": blinds}
