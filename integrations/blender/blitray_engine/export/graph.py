"""Follows the links of a node tree, and collects the nodes that it becomes."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from mathutils import Matrix

from .assets import Assets
from .tables import TO_Y_UP, TO_Z_UP, Note, Tables, rows_of

# A number, three of them, or the name of a node.
Value: TypeAlias = float | tuple[float, ...] | str

# Takes a node and the identifier of one of its outputs. Returns None if that has no counterpart.
Translator: TypeAlias = Callable[["Node", str], Value | None]

LUMINANCE = (0.2126, 0.7152, 0.0722)


@dataclasses.dataclass
class Needs:
    """What a material reads of a mesh. A UV map without a name is the one that is active for rendering."""

    uv_maps: list[str] = dataclasses.field(default_factory=list)  # the first becomes the mesh's own UVs
    attributes: set[str] = dataclasses.field(default_factory=set)
    generated: bool = False
    texture_space: bool = False  # in its volume
    grids: bool = False


class Grid(NamedTuple):
    file: str
    to_object: Any  # from its voxels


@dataclasses.dataclass
class Interior:
    """What the nodes of a volume read of their object."""

    to_generated: Any = dataclasses.field(default_factory=Matrix)  # from the object's own space
    middle: tuple[float, ...] = (0.0, 0.0, 0.0)  # there, of its collider
    density: float = 1.0  # multiplies the whole shader
    grid: Callable[[str], Grid | None] = lambda _: None  # by its name


class Node(NamedTuple):
    """One of Blender's, and the group nodes that it is inside."""

    graph: "Graph"
    source: Any
    groups: tuple[Any, ...] = ()

    def socket(self, key: str | int) -> Any:
        inputs = self.source.inputs
        return inputs[key] if isinstance(key, int) else next(each for each in inputs if each.identifier == key)

    def has(self, key: str) -> bool:
        return any(each.identifier == key for each in self.source.inputs)

    def __call__(self, key: str | int) -> Value:
        return self.graph.value_at(self.socket(key), self.groups)

    def linked(self, key: str | int) -> tuple["Node", Any] | None:
        """The node and the output that an input comes from."""
        node, socket, _ = self.graph.follow(self.socket(key), self.groups)
        return None if node is None else (node, socket)

    def optional(self, key: str | int) -> Value | None:
        """For an input that means something of its own while it has no link."""
        return None if self.linked(key) is None else self(key)

    def constant(self, key: str) -> Any:
        value = self(key)
        if not isinstance(value, str):
            return value
        self.graph.note(f"'{key}' of {self.source.bl_label} cannot vary, so its link is ignored")
        return _default_of(self.socket(key))

    def require(self, key: str, value: Value) -> None:
        if self.has(key) and self(key) != value:
            self.graph.note(f"'{key}' of {self.source.bl_label} is ignored")


def _default_of(socket: Any) -> Value:
    value: Any = getattr(socket, "default_value", 0.0)
    return (*value, 0.0)[:3] if socket.type in ("RGBA", "VECTOR") else float(value) if socket.type != "MENU" else 0.0


class Graph:
    def __init__(self, name: str, translators: dict[str, Translator], assets: Assets, note: Note) -> None:
        self.name, self.assets, self.note = name, assets, note
        self.tables: Tables = {}
        self.needs = Needs()
        self.is_world = False
        self.interior: Interior | None = None  # while the nodes of a volume are read
        self.camera: Any = None
        self.scene: Any = None
        self.holder: Any = None  # what keeps the tree alive
        self._translators = translators
        self._links: dict[int, dict[int, Any]] = {}
        self._values: dict[tuple[int, ...], Value | None] = {}
        self._names: dict[str, str] = {}

    def texture(self, **keys: Any) -> str:
        """Equal ones are shared."""
        name = self._names.setdefault(repr(keys), f"{self.name}.{keys.get('node', 'file')}{len(self._names) + 1}")
        self.tables["texture", name] = keys
        return name

    def add(self, node: str, **keys: Any) -> str:
        return self.texture(node=node, **{key: value for key, value in keys.items() if value is not None})

    def named(self, value: Value) -> str:
        """For a key that takes no constant."""
        return value if isinstance(value, str) else self.add("value", value=value)

    def math(self, operation: str, *operands: Value) -> str:
        return self.add("math", operation=operation, **dict(zip("abc", operands, strict=False)))

    def vector_math(self, operation: str, *operands: Value) -> str:
        return self.add("vector_math", operation=operation, **dict(zip("abc", operands, strict=False)))

    def times(self, a: Value, b: Value) -> Value:
        if isinstance(a, str) or isinstance(b, str):
            return 0.0 if 0.0 in (a, b) else self.vector_math("multiply", a, b)
        if isinstance(a, tuple) or isinstance(b, tuple):
            return tuple(x * y for x, y in zip(triple(a), triple(b), strict=True))
        return a * b

    def plus(self, a: Value, b: Value, sign: float = 1.0) -> Value:
        if isinstance(a, str) or isinstance(b, str):
            return a if b == 0.0 else self.vector_math("multiply_add", b, sign, a)
        if isinstance(a, tuple) or isinstance(b, tuple):
            return tuple(x + sign * y for x, y in zip(triple(a), triple(b), strict=True))
        return a + sign * b

    def not_negative(self, a: Value) -> Value:
        if isinstance(a, str):
            return self.vector_math("maximum", a, 0.0)
        return max(float(a), 0.0) if not isinstance(a, tuple) else tuple(max(x, 0.0) for x in a)

    def root(self, a: Value) -> Value:
        return self.vector_math("sqrt", a) if isinstance(a, str) else tuple(max(x, 0) ** 0.5 for x in triple(a))

    def channel(self, name: str, channel: str) -> str:
        return self.add("math", a={"texture": name, "channel": channel})

    def transform(self, vector: Value, matrix: Any) -> str:
        return self.add("transform", vector=vector, matrix=rows_of(matrix))

    def from_world(self, vector: Value) -> str:
        """Blender's nodes work in its own world."""
        return self.transform(vector, TO_Z_UP)

    def to_world(self, vector: Value | None) -> str | None:
        return None if vector is None else self.transform(vector, TO_Y_UP)

    def follow(self, socket: Any, groups: tuple[Any, ...]) -> tuple[Node | None, Any, list[str]]:
        """From an input, past reroutes, muted nodes and the walls of groups. Returns the node and its output, or else
        None and the input that has the value; and the types of the sockets on the way."""
        types = [socket.type]
        while (link := self._link_to(socket)) is not None:
            node, output = link.from_node, link.from_socket
            if node.mute or node.type == "REROUTE":
                inner = next((each.from_socket for each in node.internal_links if each.to_socket == output), None)
            elif node.type == "GROUP_INPUT":
                inner = _matching(groups[-1].inputs, output) if groups else None
                groups = groups[:-1]
            elif node.type == "GROUP":
                nodes = node.node_tree.nodes if node.node_tree else ()
                last = next((each for each in nodes if each.type == "GROUP_OUTPUT" and each.is_active_output), None)
                inner = _matching(last.inputs, output) if last else None
                groups = (*groups, node)
            else:
                return Node(self, node, groups), output, [*types, output.type]
            if inner is None:
                break
            socket = inner
            types.append(socket.type)
        return None, socket, types

    def value_at(self, socket: Any, groups: tuple[Any, ...]) -> Value:
        node, source, types = self.follow(socket, groups)
        value = None if node is None else self.output(node, source)
        if value is None:
            value, types = (_default_of(source), types) if node is None else (_default_of(socket), types[:1])
        for given, wanted in zip(types[::-1], types[-2::-1], strict=False):
            value = self._converted(value, given, wanted)
        return value

    def output(self, node: Node, socket: Any) -> Value | None:
        key = (self.interior is None, *(each.as_pointer() for each in (socket, *node.groups)))
        if key not in self._values:
            translate = self._translators.get(node.source.type)
            self._values[key] = translate(node, socket.identifier) if translate else None
            if self._values[key] is None:
                what = f"'{socket.name}' of " if translate else ""
                self.note(f"{what}the node {node.source.bl_label} has no counterpart, and is left out")
        return self._values[key]

    def _converted(self, value: Value, given: str, wanted: str) -> Value:
        if wanted in ("RGBA", "VECTOR"):
            return value if isinstance(value, str) else triple(value)
        if given not in ("RGBA", "VECTOR"):
            return value
        if isinstance(value, str):
            return self.channel(value, "luminance" if given == "RGBA" else "mean")
        weights = LUMINANCE if given == "RGBA" else (1 / 3,) * 3
        return sum(x * weight for x, weight in zip(triple(value), weights, strict=True))

    def _link_to(self, socket: Any) -> Any:
        """A socket's own `links` looks through the whole tree each time."""
        tree = socket.id_data
        if tree.as_pointer() not in self._links:
            self._links[tree.as_pointer()] = {
                link.to_socket.as_pointer(): link for link in tree.links if link.is_valid and not link.is_muted
            }
        return self._links[tree.as_pointer()].get(socket.as_pointer())


def triple(value: float | tuple[float, ...]) -> tuple[float, ...]:
    return value if isinstance(value, tuple) else (value,) * 3


def _matching(sockets: Any, other: Any) -> Any:
    return next((each for each in sockets if each.identifier == other.identifier), None)
