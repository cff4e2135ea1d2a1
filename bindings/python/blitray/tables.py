"""A scene's lists of structs."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import Any, Generic

import numpy as np

from .layout import Records, S
from .native import call
from .structs import List


class Table(Generic[S]):
    """Elements are found by index or by name. What is read is a copy."""

    def __init__(self, scene: Any, kind: List, struct: type[S]) -> None:
        self._scene = scene  # keeps the handle alive
        self._kind = kind
        self._struct = struct

    def __len__(self) -> int:
        count = ctypes.c_int32()
        call("count", self._scene, self._kind, ctypes.byref(count))
        return count.value

    def __iter__(self) -> Iterator[S]:
        return (self._struct.unpack(record) for record in self.array())

    def __getitem__(self, key: int | str) -> S:
        return self._struct.unpack(self._read(self.index(key), 1)[0])

    def __setitem__(self, key: int | str, struct: S) -> None:
        self.write([struct], self.index(key))

    def __delitem__(self, key: int | str) -> None:
        call("remove", self._scene, self._kind, self.index(key), 1)

    def index(self, key: int | str) -> int:
        if isinstance(key, str):
            found = ctypes.c_int32()
            call("find", self._scene, self._kind, key.encode(), ctypes.byref(found))
            return found.value
        return range(len(self))[key]

    def name(self, key: int) -> str:
        name = ctypes.c_char_p()
        call("get_name", self._scene, self._kind, self.index(key), ctypes.byref(name))
        return (name.value or b"").decode(errors="replace")

    def names(self) -> list[str]:
        return [self.name(i) for i in range(len(self))]

    def rename(self, key: int | str, name: str) -> None:
        call("set_name", self._scene, self._kind, self.index(key), name.encode())

    def append(self, struct: S, name: str | None = None) -> int:
        """Returns its index."""
        index = self.extend([struct])
        try:
            if name is not None:
                self.rename(index, name)
        except Exception:
            del self[index]
            raise
        return index

    def extend(self, structs: Sequence[S] | Records) -> int:
        """Returns the index of the first."""
        first = len(self)
        self.write(structs, first)
        return first

    def update(self, key: int | str, **fields: Any) -> None:
        self[key] = self[key].replace(**fields)

    def array(self) -> Records:
        """All of them, as a structured array."""
        return self._read(0, len(self))

    def write(self, structs: Sequence[S] | Records, first: int = 0) -> None:
        """Replaces the elements from `first` on, and appends the rest, in one call."""
        self._pass("set", first, self._struct.pack(structs))

    def _read(self, first: int, count: int) -> Records:
        return self._pass("get", first, np.empty(count, self._struct.dtype()))

    def _pass(self, verb: str, first: int, records: Records) -> Records:
        function = f"{verb}_{self._kind.name.lower()}"
        call(function, self._scene, first, len(records), records.ctypes.data, records.itemsize)
        return records
