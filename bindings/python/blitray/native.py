"""Loads libblitray, checks the structs against it, and turns its statuses into exceptions."""

import ctypes
import dataclasses
import os
import warnings
import weakref
from ctypes import c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any, NoReturn, TypeAlias, TypeVar

from . import structs
from .layout import Struct
from .structs import Status

File: TypeAlias = str | os.PathLike[str]
H = TypeVar("H", bound="Handle")

Progress = ctypes.CFUNCTYPE(c_int32, c_void_p, c_uint32, c_uint32)


class BlitrayError(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[1])


class BlitrayWarning(UserWarning):
    pass


def _signatures() -> dict[str, list[Any]]:
    pointer, text, index, size = c_void_p, c_char_p, c_int32, c_size_t
    pixels = [pointer, size, index, index, index, index, c_int64]
    mesh = [pointer, index, size, pointer, index]
    signatures: dict[str, list[Any]] = {
        "create_scene": [pointer],
        "load_scene": [text, pointer],
        "save_scene": [pointer, text],
        "destroy_scene": [pointer],
        "set": [pointer, text],
        "count": [pointer, index, pointer],
        "find": [pointer, index, text, pointer],
        "get_name": [pointer, index, index, pointer],
        "set_name": [pointer, index, index, text],
        "remove": [pointer, index, index, index],
        "add_texture": [pointer, *pixels, pointer],
        "set_texture_pixels": [pointer, index, *pixels],
        "set_environment_pixels": [pointer, *pixels],
        "add_mesh": [pointer, *mesh, pointer],
        "set_mesh": [pointer, index, *mesh],
        "get_mesh_size": [pointer, index, pointer, pointer],
        "get_mesh": [pointer, index, *mesh],
        "create_renderer": [pointer, text, pointer],
        "destroy_renderer": [pointer],
        "render": [pointer, c_uint32, Progress, pointer],
        "cancel": [pointer],
        "clear": [pointer],
        "get_stats": [pointer, pointer, size],
        "read": [pointer, index, index, pointer, size, c_int64],
        "save_image": [pointer, text, index],
        "save_layers": [pointer, text, index, text],
        "find_layer": [text, pointer],
        "describe_layer": [index, pointer, pointer, pointer],
        "trace": [pointer, index, size, pointer, size, pointer, size],
        "occluded": [pointer, index, size, pointer, size, pointer],
        "trace_surfaces": [pointer, index, size, pointer, index, pointer, pointer],
        "remember_poses": [pointer],
        "read_boxes": [pointer, pointer, index, size, pointer],
        "add_tables": [pointer, text, text],
        "get_node_tables": [pointer, pointer],
        "get_text_settings": [pointer, pointer],
        "set_mesh_attribute": [pointer, index, text, pointer, index],
        "get_mesh_attribute": [pointer, index, index, pointer, pointer],
        "set_mesh_cage": [pointer, index, pointer, index, pointer, pointer, index],
        "get_mesh_cage": [pointer, index, pointer, pointer, pointer, pointer, pointer],
        "set_mesh_curves": [pointer, index, index, index, pointer, index, pointer, index],
        "get_mesh_curves": [pointer, index, *[pointer] * 5],
        "set_texture_voxels": [pointer, index, pointer, size, index, index, index, index, pointer, pointer],
        "set_texture_bricks": [pointer, index, text, size],
        "get_texture_bricks": [pointer, index, pointer, pointer],
        "set_keyframes": [pointer, index, index, text],
        "get_keyframes": [pointer, index, index, pointer],
        "set_threads": [index],
        "copy_scene": [pointer, pointer],
        "add_model": [pointer, text, pointer],
        "remove_model": [pointer, index],
        "add_image": [pointer, text, pointer],
        "get_pixels": [pointer, index, *[pointer] * 5],
        "set_time": [pointer, index, text, c_double],
        "set_poses": [pointer, pointer, index, pointer, index],
        "get_placements": [pointer, index, index, pointer, size],
        "get_bounds": [pointer, index, pointer, pointer],
        "frame": [pointer, index, index],
        "get_camera_matrices": [pointer, index, pointer, size],
        "create_batch": [pointer, index, index, index, text, pointer],
        "destroy_batch": [pointer],
        "add_sky": [pointer, pointer, pointer],
        "set_batch_stream": [pointer, pointer],
        "follow_stream": [pointer, pointer],
        "set_batch_input": [pointer, text, pointer, index, index, index, pointer, size],
        "describe_batch_input": [text, pointer, pointer],
        "render_batch": [pointer, c_uint32, c_uint32, index, pointer, pointer, pointer, pointer, size],
        "trace_batch": [pointer, index, index, size, pointer, index, pointer, pointer],
        "get_batch_stats": [pointer, pointer, size],
        "get_batch_instances": [pointer, pointer, index],
        "get_batch_cameras": [pointer, pointer, index, size],
        "create_buffer": [pointer, size, pointer, pointer],
        "destroy_buffer": [pointer],
        "await_buffer": [pointer, pointer],
        "read_buffer": [pointer, size, pointer, size],
        "check_struct": [text, size],
        "check_field": [text, text, size, size],
    }
    for verb in ("get", "set"):
        for kind in ("colliders", "materials", "textures", "lights", "cameras"):
            signatures[f"{verb}_{kind}"] = [pointer, index, index, pointer, size]
        for kind in ("settings", "environment", "fog"):
            signatures[f"{verb}_{kind}"] = [pointer, pointer, size]
    return signatures


def _load() -> ctypes.CDLL:
    bundled = Path(__file__).with_name("libblitray.so")
    file = os.environ.get("BLITRAY_LIBRARY") or (str(bundled) if bundled.exists() else "libblitray.so.0")
    try:
        loaded = ctypes.CDLL(file)
    except OSError as error:
        raise ImportError(f"{error}. Install blitray, or name its library in BLITRAY_LIBRARY") from None
    for name, arguments in _signatures().items():
        getattr(loaded, f"blitray_{name}").argtypes = arguments
    for function in (loaded.blitray_version, loaded.blitray_last_error, loaded.blitray_last_warnings):
        function.restype = c_char_p
    return loaded


library = _load()


def call(name: str, *arguments: Any) -> None:
    function = getattr(library, f"blitray_{name}")
    for argument, kind in zip(arguments, function.argtypes, strict=True):
        # ctypes would wrap it around.
        if kind in (c_int32, c_uint32) and kind(argument).value != argument:
            raise BlitrayError(Status.BAD_ARGUMENT, f"blitray_{name}: {argument} is out of range")
    status = Status(function(*arguments))
    error = library.blitray_last_error().decode(errors="replace")
    for line in library.blitray_last_warnings().decode(errors="replace").splitlines():
        warnings.warn(line, BlitrayWarning, stacklevel=3)
    if status != Status.OK:
        raise BlitrayError(status, error)


def set_threads(count: int) -> None:
    """The most CPU threads that blitray uses in this process, for loading too. 0: all."""
    call("set_threads", count)


class Handle:
    """Something of the library's that holds a device's memory."""

    def __init__(self, kind: str, *arguments: Any) -> None:
        self._as_parameter_ = c_void_p()
        call(f"create_{kind}", *arguments, ctypes.byref(self._as_parameter_))
        self._destroy = weakref.finalize(self, getattr(library, f"blitray_destroy_{kind}"), self._as_parameter_)

    def close(self) -> None:
        """Frees the device's memory now."""
        self._destroy()

    def __enter__(self: H) -> H:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled: make another from its Scene, which can")


def check_layout(struct: type[Struct]) -> None:
    """Raises unless NumPy has laid the struct out as the library has."""
    dtype = struct.dtype()
    assert dtype.fields is not None
    for field in dataclasses.fields(struct):
        stored, offset = dtype.fields[field.name][:2]
        call("check_field", struct.c_name.encode(), field.name.encode(), offset, stored.itemsize)
    call("check_struct", struct.c_name.encode(), dtype.itemsize)


for _struct in vars(structs).values():
    if hasattr(_struct, "c_name"):
        check_layout(_struct)
