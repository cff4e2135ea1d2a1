"""The voxels of Volume objects and of smoke simulations, as .bricks files."""

import functools
import importlib
import struct
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from .assets import Assets
from .graph import Grid, Interior

_SIDE = 8


def _bricks(layers: Iterable[tuple[Any, NDArray[np.float32]]], to_space: Any, dense_size: Any = (0, 0, 0)) -> bytes:
    """Each layer is the place of its first brick, and its voxels as (z, y, x, channel)."""
    parts, channels = [], 1
    for first, voxels in layers:
        channels = voxels.shape[3]
        padded = np.pad(voxels, [(0, -side % _SIDE) for side in voxels.shape[:3]] + [(0, 0)])
        z, y, x = (side // _SIDE for side in padded.shape[:3])
        cut = padded.reshape(z, _SIDE, y, _SIDE, x, _SIDE, channels).transpose(0, 2, 4, 6, 1, 3, 5)
        places = np.argwhere(cut.any((3, 4, 5, 6)))
        records = np.empty(len(places), [("place", "<i4", 3), ("voxels", "<f4", cut.shape[3:])])
        records["place"], records["voxels"] = places[:, ::-1] + first, cut[tuple(places.T)]
        parts.append(records)
    rows = np.array(to_space)[:3].ravel()
    header = struct.pack("<8sII12d3iI", b"BLITGRID", 1, channels, *rows, *dense_size, sum(map(len, parts)))
    return b"".join([header, *(each.tobytes() for each in parts)])


def _bricks_of_vdb(grid: Any) -> bytes:
    low, high = (np.array(corner) // _SIDE for corner in grid.evalActiveVoxelBoundingBox())
    channels = () if np.isscalar(grid.background) else (3,)

    def layers() -> Iterator[tuple[Any, NDArray[np.float32]]]:
        """One brick thick, so that a sparse grid is never dense all at once."""
        for x in range(low[0], high[0] + 1):
            first = np.array([x, *low[1:]])
            voxels = np.zeros((_SIDE, *(high - low + 1)[1:] * _SIDE, *channels), "f4")
            grid.copyToArray(voxels, ijk=tuple((first * _SIDE).tolist()))
            yield first, voxels.reshape(*voxels.shape[:3], -1).transpose(2, 1, 0, 3)

    origin, *ends = (np.array(grid.transform.indexToWorld(tuple(each))) for each in np.eye(4, 3, -1).tolist())
    return _bricks(layers(), np.column_stack([*(end - origin for end in ends), origin]))


def _density_factor(matrix: Any) -> float:
    """So that it is as opaque at any size."""
    return float(1 / max((matrix.to_3x3() @ Vector((1, 1, 1)).normalized()).length, 1e-12))


def volume_interior(owner: Any, matrix: Any, assets: Assets) -> tuple[Interior, tuple[float, ...]]:
    """With the size of its box."""
    volume = owner.data
    volume.grids.load()
    corners = np.array(owner.bound_box)

    def grid(name: str) -> Grid | None:
        if name not in volume.grids or volume.grids[name].data_type in ("POINTS", "MASK", "UNKNOWN"):
            return None
        bpy.utils.expose_bundled_modules()
        # Blender gives no voxels to Python, but it will write them.
        with tempfile.TemporaryDirectory(prefix="blitray-") as folder:
            file = str(Path(folder, "volume.vdb"))
            volume.grids.save(file)
            data = _bricks_of_vdb(importlib.import_module("openvdb").read(file, name))
        return Grid(assets.store(data, ".bricks"), volume.grids[name].matrix_object.copy())

    # The outermost voxels fade out beyond their middles.
    voxel = max((max(map(abs, each.matrix_object.to_scale())) for each in volume.grids), default=0)
    density = _density_factor(matrix) if volume.render.space == "OBJECT" else 1.0
    middle = tuple(((corners.min(0) + corners.max(0)) / 2).tolist())
    size = tuple((np.ptp(corners, axis=0) + 2 * voxel).tolist())
    return Interior(Matrix(), middle, density, functools.cache(grid)), size


def gas_of(owner: Any) -> Any:
    """The settings of its smoke simulation, or None."""
    domains = [each.domain_settings for each in owner.modifiers if getattr(each, "fluid_type", "") == "DOMAIN"]
    return next((each for each in domains if each.domain_type == "GAS"), None)


def mesh_interior(owner: Any, assets: Assets) -> Interior:
    """A simulation's grids fill the mesh's texture space."""
    middle, half = Vector(owner.data.texspace_location), Vector(owner.data.texspace_size)
    from_generated = Matrix.Translation(middle - half) @ Matrix.Diagonal((*2 * half, 1))
    gas = gas_of(owner)

    def grid(name: str) -> Grid | None:
        if gas is None or name not in ("density", "flame", "color", "temperature", "heat"):
            return None
        given = getattr(gas, f"{name}_grid")
        values = np.empty(len(given), "f4")
        given.foreach_get(values)
        size = np.array(gas.domain_resolution) * (gas.noise_scale if gas.use_noise and name != "heat" else 1)
        if not len(values) or len(values) % size.prod():
            return None
        voxels = values.reshape(*size[::-1], -1)
        if name == "color":  # which has been multiplied by its fourth part
            voxels = np.divide(voxels[..., :3], voxels[..., 3:], out=voxels[..., :3], where=voxels[..., 3:] > 1e-6)
        to_space = from_generated @ Matrix.Diagonal((*1 / size, 1)) @ Matrix.Translation((0.5, 0.5, 0.5))
        return Grid(assets.store(_bricks([(0, voxels)], to_space, size.tolist()), ".bricks"), to_space)

    return Interior(from_generated.inverted_safe(), grid=functools.cache(grid))
