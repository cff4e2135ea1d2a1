"""A scene's lists of structs."""

import ctypes
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .layout import Records, S
from .native import BlitrayError, call
from .structs import List

Keys: TypeAlias = int | str | Sequence[int | str] | NDArray[np.integer[Any]]


class Table(Generic[S]):
    """Elements are found by index or by name. What is read is a copy."""

    def __init__(self, scene: Any, kind: List, struct: type[S]) -> None:
        self._scene = scene  # keeps the handle alive
        self._kind = kind
        self.struct = struct

    def __len__(self) -> int:
        count = ctypes.c_int32()
        call("count", self._scene, self._kind, ctypes.byref(count))
        return count.value

    def __iter__(self) -> Iterator[S]:
        return (self.struct.unpack(record) for record in self.array())

    def __contains__(self, item: object) -> bool:
        """Whether an element has this name, or equals this struct."""
        if not isinstance(item, str):
            return any(struct == item for struct in self)
        try:
            return self.index(item) >= 0
        except BlitrayError:
            return False

    def __getitem__(self, key: int | str) -> S:
        return self.struct.unpack(self._read(self.index(key), 1)[0])

    def __setitem__(self, key: int | str, struct: S) -> None:
        self.write([struct], self.index(key))

    def __delitem__(self, key: int | str) -> None:
        call("remove", self._scene, self._kind, self.index(key), 1)

    def truncate(self, count: int) -> None:
        """Removes all from this index on."""
        if count < len(self):
            call("remove", self._scene, self._kind, count, len(self) - count)

    def index(self, key: int | str) -> int:
        if isinstance(key, str):
            found = ctypes.c_int32()
            call("find", self._scene, self._kind, key.encode(), ctypes.byref(found))
            return found.value
        return range(len(self))[key]

    def indices(self, name: str, keys: Keys) -> NDArray[np.int32]:
        """Of one key, which gives an array without axes, or of several. `name` is the caller's argument."""
        several = isinstance(keys, Iterable) and not isinstance(keys, str) and np.ndim(keys) > 0
        listed: list[Any] = list(keys) if several else [keys]  # type: ignore[arg-type]
        try:
            places = range(len(self))
            found = [self.index(key) if isinstance(key, str) else places[key] for key in listed]
        except (IndexError, TypeError):
            raise IndexError(f"{name} must be names, or indices below {len(self)}, not {keys!r}") from None
        return np.array(found if several else found[0], np.int32)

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

    def set_keyframes(self, key: int | str, keyframes: Mapping[float, Mapping[str, ArrayLike]] | str) -> None:
        """Values by frame, as {0: {"position": (0, 0, 0)}, 24: {"position": (1, 0, 0)}}; or a scene file's text."""
        if not isinstance(keyframes, str):
            rows = (
                ", ".join(f"{name} = {np.asarray(value).tolist()}" for name, value in {"frame": frame, **keys}.items())
                for frame, keys in keyframes.items()
            )
            keyframes = "[" + ", ".join(f"{{ {row} }}" for row in rows) + "]"
        call("set_keyframes", self._scene, self._kind, self.index(key), keyframes.encode())

    def keyed(self) -> dict[int, str]:
        """The keyframes of each element that has any, as text."""
        found, text = {}, ctypes.c_char_p()
        for index in range(len(self)):
            call("get_keyframes", self._scene, self._kind, index, ctypes.byref(text))
            if text.value and text.value != b"[]":
                found[index] = text.value.decode()
        return found

    def array(self) -> Records:
        """All of them, as a structured array."""
        return self._read(0, len(self))

    def write(self, structs: Sequence[S] | Records, first: int = 0) -> None:
        """Replaces the elements from `first` on, and appends the rest, in one call."""
        self._pass("set", first, self.struct.pack(structs))

    def _read(self, first: int, count: int) -> Records:
        return self._pass("get", first, np.empty(count, self.struct.dtype()))

    def _pass(self, verb: str, first: int, records: Records) -> Records:
        function = f"{verb}_{self._kind.name.lower()}"
        call(function, self._scene, first, len(records), records.ctypes.data, records.itemsize)
        return records
