"""The tables of a scene file, and their text."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from mathutils import Matrix

Keys: TypeAlias = dict[str, Any]
Tables: TypeAlias = dict[tuple[str, str], Keys]  # by section and name; a single section's name is empty

# Hears of what has no counterpart.
Note: TypeAlias = Callable[[str], None]

# Blender's world has Z up, and blitray's Y. Objects keep their own spaces.
TO_Y_UP = Matrix(((1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0), (0, 0, 0, 1)))
TO_Z_UP = TO_Y_UP.transposed()


def plain_name(name: str) -> str:
    """A slash would mark it as imported, and a hash as a colour."""
    return name.replace("%", "%25").replace("/", "%2F").replace("#", "%23")


def rows_of(matrix: Any) -> list[list[float]]:
    return [list(row) for row in matrix[:3]]


def value_text(value: Any) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, bool | int):
        return str(value).lower()
    if isinstance(value, float):
        return f"{0 if math.isnan(value) else min(max(value, -1e15), 1e15):.9g}"
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {value_text(part)}" for key, part in value.items()) + " }"
    return "[" + ", ".join(map(value_text, value)) + "]"


def table_text(header: str, keys: Keys) -> str:
    return "\n".join([f"\n{header}", *(f"{key} = {value_text(value)}" for key, value in keys.items()), ""])


def tables_text(tables: Iterable[tuple[tuple[str, str], Keys]]) -> str:
    return "".join(
        table_text(f"[{section}.{value_text(name)}]" if name else f"[{section}]", keys)
        for (section, name), keys in tables
    )
