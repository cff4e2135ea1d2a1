"""What a layer's pixels hold."""

import ctypes
import functools
from typing import NamedTuple

from .buffers import DTYPES
from .native import call
from .structs import Layer


class LayerKind(NamedTuple):
    number: int
    channels: int
    dtype: str


@functools.cache
def describe(layer: Layer | str) -> LayerKind:
    number, c_type, count = ctypes.c_int32(), ctypes.c_char_p(), ctypes.c_int32()
    if isinstance(layer, str):
        call("find_layer", layer.encode(), ctypes.byref(number))
    else:
        number.value = Layer(layer)
    call("describe_layer", number.value, None, ctypes.byref(c_type), ctypes.byref(count))
    return LayerKind(number.value, count.value, DTYPES[c_type.value or b""])
