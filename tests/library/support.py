"""What the Python tests share."""

import base64
import json
import os
import tempfile
import unittest
import warnings
from pathlib import Path

import numpy as np

import blitray

ROOT = Path(__file__).resolve().parents[2]
KNOT = ROOT / "assets/knot.ply"


def has_gpu():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return blitray.Renderer(blitray.Scene()).stats.gpu != blitray.NONE


def on_each_device(case):
    """Runs a class's tests on the CPU, and adds one to its module that runs them on the GPU."""
    case.device = "cpu"
    on_gpu = type(f"{case.__name__}OnGpu", (case,), {"device": "cuda", "__module__": case.__module__})
    setattr(__import__(case.__module__), on_gpu.__name__, unittest.skipUnless(has_gpu(), "there is no GPU")(on_gpu))
    return case


def scratch(test):
    folder = tempfile.TemporaryDirectory()
    test.addCleanup(folder.cleanup)
    return Path(folder.name)


def program():
    return Path(os.environ["BLITRAY_BUILD"]) / "blitray"


def empty_scene(width=48, height=32, **settings):
    """Without light, and seen from +Z."""
    scene = blitray.Scene()
    scene.settings = scene.settings.replace(width=width, height=height, **settings)
    scene.environment = blitray.Environment(type=blitray.EnvironmentType.NONE)
    scene.cameras[0] = blitray.Camera(position=(0, 0, 5), target=(0, 0, 0))
    return scene


def rotation(quaternion):
    """The matrix of (w, x, y, z)."""
    w, x, y, z = np.divide(quaternion, np.linalg.norm(quaternion))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def write_arm(file):
    """A glTF file of two parts. One is a strip along +X, 2 long and 0.2 wide, whose far end follows a joint at x = 1.
    In its animation that joint rises by 1 each second. The other is a triangle below it, of another material."""
    positions = np.float32([(x, y, 0) for x in (0, 1, 2) for y in (-0.1, 0.1)])
    arrays = [
        (positions, "VEC3", 5126),
        (np.uint16([0, 2, 1, 1, 2, 3, 2, 4, 3, 3, 4, 5]), "SCALAR", 5123),
        (np.uint16([(x == 2, 0, 0, 0) for x in positions[:, 0]]), "VEC4", 5123),
        (np.float32([(1, 0, 0, 0)] * 6), "VEC4", 5126),
        (np.float32([np.eye(4), np.eye(4) - np.outer((0, 0, 0, 1), (1, 0, 0, 0))]), "MAT4", 5126),
        (np.float32([0, 2]), "SCALAR", 5126),
        (np.float32([(1, 0, 0), (1, 2, 0)]), "VEC3", 5126),
        (np.float32([(0, -1, 0), (1, -1, 0), (0, -0.5, 0)]), "VEC3", 5126),
    ]
    uris = ["data:application/octet-stream;base64," + base64.b64encode(a.tobytes()).decode() for a, _, _ in arrays]
    skinned = {"attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}, "indices": 1, "material": 0}
    rise = {"samplers": [{"input": 5, "output": 6}], "name": "rise"}
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": a.nbytes} for uri, (a, _, _) in zip(uris, arrays, strict=True)],
        "bufferViews": [{"buffer": i, "byteLength": a.nbytes} for i, (a, _, _) in enumerate(arrays)],
        "accessors": [
            {"bufferView": i, "count": len(a), "type": kind, "componentType": number}
            for i, (a, kind, number) in enumerate(arrays)
        ],
        "materials": [{"name": "skin", "doubleSided": True}, {"name": "flag", "doubleSided": True}],
        "meshes": [{"primitives": [skinned]}, {"primitives": [{"attributes": {"POSITION": 7}, "material": 1}]}],
        "skins": [{"joints": [1, 2], "inverseBindMatrices": 4}],
        "nodes": [
            {"name": "strip", "mesh": 0, "skin": 0},
            {"name": "shoulder", "children": [2]},
            {"name": "elbow", "translation": [1, 0, 0]},
            {"name": "flag", "mesh": 1},
        ],
        "animations": [{**rise, "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}],
    }
    file.write_text(json.dumps(document))
    return file
