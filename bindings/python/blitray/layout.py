"""From a dataclass to a C struct: its annotations give a NumPy dtype, which NumPy lays out as a C compiler would."""

import dataclasses
from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

Vec2: TypeAlias = Annotated[Sequence[float], ("f4", (2,))]
Vec3: TypeAlias = Annotated[Sequence[float], ("f4", (3,))]
Vec4: TypeAlias = Annotated[Sequence[float], ("f4", (4,))]
Matrix: TypeAlias = Annotated[Sequence[Sequence[float]], ("f4", (3, 4))]
Coefficients: TypeAlias = Annotated[Sequence[float], ("f4", (14,))]  # those that are left out are 0
Reserved: TypeAlias = Annotated[Sequence[int], ("u4", (3,))]
UInt32: TypeAlias = Annotated[int, "u4"]
UInt64: TypeAlias = Annotated[int, "u8"]

Records: TypeAlias = NDArray[np.void]
S = TypeVar("S", bound="Struct")

_dtypes: dict[type, np.dtype[np.void]] = {}


def _format_of(annotation: Any) -> Any:
    if get_args(annotation):
        return get_args(annotation)[1]
    return "f4" if annotation is float else "i4"


def _to_python(annotation: Any, stored: Any) -> Any:
    if stored.ndim > 0:
        stored = np.trim_zeros(stored, "b") if annotation == Coefficients else stored
        return tuple(_to_python(annotation, part) for part in stored)
    if stored.dtype.kind == "f":
        return float(str(stored))  # the shortest number that is the same float32
    return int(stored) if get_args(annotation) else annotation(int(stored))


@dataclasses.dataclass(frozen=True)
class Struct:
    """A value, not a view of a scene. Change one with `replace`."""

    c_name: ClassVar[str]

    def replace(self: S, **fields: Any) -> S:
        return dataclasses.replace(self, **fields)

    @classmethod
    def dtype(cls) -> np.dtype[np.void]:
        if cls not in _dtypes:
            _dtypes[cls] = np.dtype([(f.name, _format_of(f.type)) for f in dataclasses.fields(cls)], align=True)
        return _dtypes[cls]

    @classmethod
    def array(cls, count: int) -> Records:
        """A structured array of `count` of these, with their defaults."""
        return np.repeat(cls.pack([cls()]), count)

    @classmethod
    def pack(cls: type[S], structs: Sequence[S] | Records) -> Records:
        """As a contiguous structured array."""
        if isinstance(structs, np.ndarray):
            if structs.dtype != cls.dtype():
                raise TypeError(f"the array's dtype must be {cls.__name__}.dtype()")
            return np.ascontiguousarray(structs).reshape(-1)
        if not all(isinstance(struct, cls) for struct in structs):
            raise TypeError(f"every element must be a {cls.__name__}")
        records = np.zeros(len(structs), cls.dtype())
        for field in dataclasses.fields(cls):
            column = records[field.name]
            for i, struct in enumerate(structs):
                value = getattr(struct, field.name)
                try:
                    if column.dtype.kind != "f" and np.asarray(value).dtype.kind not in "iub":
                        raise TypeError("it is no whole number")
                    if field.type == Coefficients:
                        column[i, : np.size(value)] = np.ravel(value)
                    else:
                        column[i] = value
                except (TypeError, ValueError, OverflowError) as error:
                    raise ValueError(f"{cls.__name__}.{field.name} cannot be {value!r}: {error}") from None
        return records

    @classmethod
    def unpack(cls: type[S], record: np.void) -> S:
        return cls(**{field.name: _to_python(field.type, record[field.name]) for field in dataclasses.fields(cls)})
