"""The textures of a scene: images, and grids of voxels."""

import ctypes
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .native import File, call
from .structs import NONE, List, PixelType, Texture
from .tables import Table

_PIXEL_TYPES = {"u1": PixelType.UINT8, "u2": PixelType.UINT16, "f4": PixelType.FLOAT32}


def _pixel_arguments(pixels: ArrayLike) -> tuple[Any, ...]:
    array = np.asarray(pixels)
    code = "f4" if array.dtype.kind == "f" else array.dtype.str[1:]
    if code not in _PIXEL_TYPES or array.ndim not in (2, 3):
        raise ValueError(
            f"pixels must be uint8, uint16 or floats, as (height, width) or (height, width, channels), "
            f"not {array.dtype} of shape {array.shape}"
        )
    array = np.atleast_3d(np.ascontiguousarray(array, code))
    height, width, channels = array.shape
    return array.ctypes.data_as(ctypes.c_void_p), array.nbytes, width, height, channels, _PIXEL_TYPES[code], 0


class TextureMethods:
    """Part of Scene."""

    @property
    def textures(self) -> Table[Texture]:
        return Table(self, List.TEXTURES, Texture)

    def add_texture(self, pixels: ArrayLike | File, **fields: Any) -> int:
        """Takes an image file, (height, width) or (height, width, channels), and any fields of a Texture."""
        texture = Texture(**fields)
        index = ctypes.c_int32()
        if isinstance(pixels, str | os.PathLike):
            call("add_image", self, os.fsencode(pixels), ctypes.byref(index))
        else:
            call("add_texture", self, *_pixel_arguments(pixels), ctypes.byref(index))
        try:
            self.textures[index.value] = texture
        except Exception:
            del self.textures[index.value]
            raise
        return index.value

    def set_texture_pixels(self, key: int | str, pixels: ArrayLike) -> None:
        call("set_texture_pixels", self, self.textures.index(key), *_pixel_arguments(pixels))

    def set_environment_pixels(self, pixels: ArrayLike) -> None:
        call("set_environment_pixels", self, *_pixel_arguments(pixels))

    def pixels(self, texture: int | str | None) -> NDArray[Any] | None:
        """The image of a texture or, for None, of the environment."""
        address, sizes = ctypes.c_void_p(), [ctypes.c_int32() for _ in range(4)]
        index = NONE if texture is None else self.textures.index(texture)
        call("get_pixels", self, index, *map(ctypes.byref, (address, *sizes)))
        if address.value is None:
            return None
        width, height, channels, kind = (size.value for size in sizes)
        image = np.empty((height, width, channels), list(_PIXEL_TYPES)[kind])
        ctypes.memmove(image.ctypes.data, address, image.nbytes)
        return image

    def add_grid(self, voxels: ArrayLike, low: ArrayLike = -0.5, high: ArrayLike = 0.5, **fields: Any) -> int:
        """Takes (z, y, x) or (z, y, x, 3), which fill that box in a collider's space. Returns a texture's index."""
        index = self.textures.append(Texture(**fields))
        try:
            self.set_texture_voxels(index, voxels, low, high)
        except Exception:
            del self.textures[index]
            raise
        return index

    def set_texture_voxels(
        self, key: int | str, voxels: ArrayLike, low: ArrayLike = -0.5, high: ArrayLike = 0.5
    ) -> None:
        values = np.ascontiguousarray(voxels, "f4")
        if values.ndim not in (3, 4):
            raise ValueError(f"voxels must have the shape (z, y, x) or (z, y, x, 3), not {values.shape}")
        box = np.empty((2, 3), "f4")
        box[0], box[1] = low, high
        sizes = *values.shape[2::-1], *(values.shape[3:] or (1,))
        corners = (corner.ctypes.data for corner in box)
        call("set_texture_voxels", self, self.textures.index(key), values.ctypes.data, values.nbytes, *sizes, *corners)

    def set_texture_bricks(self, key: int | str, bricks: bytes) -> None:
        """A grid that may be sparse, as the contents of a .bricks file."""
        call("set_texture_bricks", self, self.textures.index(key), bricks, len(bricks))

    def bricks(self, texture: int | str) -> bytes:
        """What `set_texture_bricks` takes. Empty unless it is a grid."""
        address, count = ctypes.c_void_p(), ctypes.c_size_t()
        call("get_texture_bricks", self, self.textures.index(texture), ctypes.byref(address), ctypes.byref(count))
        return bytes((ctypes.c_char * count.value).from_address(address.value)) if address.value else b""
