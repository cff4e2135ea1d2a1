"""Files for what a scene holds only in memory."""

import hashlib
import struct
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

_READABLE = {".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".tga", ".bmp", ".exr", ".hdr"}


class Assets:
    """Each is named for its contents, so one that is there already is not written again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def store(self, contents: bytes, ending: str, stem: str | None = None) -> str:
        file = self.folder / f"{stem or _digest(contents)}{ending}"
        if not file.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = file.with_name(file.name + ".part")
            partial.write_bytes(contents)
            partial.replace(file)
        return str(file)

    def file_of(self, image: Any, user: Any) -> str:
        path = Path(bpy.path.abspath(image.filepath_raw, library=image.library))
        if image.source == "TILED":
            packed = list(image.packed_files)
            if not packed:
                return str(path)
            stem = _digest(b"".join(tile.packed_file.data for tile in packed))
            for tile in packed:
                self.store(tile.packed_file.data, f".{tile.tile_number}{path.suffix}", stem)
            return str(self.folder / f"{stem}.<UDIM>{path.suffix}")
        if image.source == "SEQUENCE":
            return str(image.filepath_from_user(image_user=user))
        if image.source == "FILE" and not image.is_dirty:
            if image.packed_file and path.suffix.lower() in _READABLE:
                return self.store(image.packed_file.data, path.suffix)
            if not image.packed_file and (path.suffix.lower() in _READABLE or not path.exists()):
                return str(path)
        return self._store_pixels(image)

    def _store_pixels(self, image: Any) -> str:
        """Both formats start at the bottom row, as Blender does."""
        width, height = image.size
        pixels = pixels_of(image)
        if image.is_float:
            return self.store(f"PF\n{width} {height}\n-1\n".encode() + pixels[:, :3].tobytes(), ".pfm")
        header = struct.pack("<2xB9xHHBB", 2, width, height, 32, 8)
        return self.store(header + (pixels[:, [2, 1, 0, 3]] * 255 + 0.5).astype("u1").tobytes(), ".tga")


def pixels_of(image: Any) -> NDArray[np.float32]:
    pixels = np.empty(len(image.pixels), "f4")
    image.pixels.foreach_get(pixels)
    return pixels.reshape(-1, 4)


def _digest(contents: bytes) -> str:
    return hashlib.sha1(contents, usedforsecurity=False).hexdigest()[:20]
