"""From the shader nodes of a volume to the keys of a medium."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np

from .graph import Graph, Interior, Node, Value, triple
from .input_nodes import grid
from .tables import Keys


class _Term(NamedTuple):
    """The coefficients are multiplied by the density, which is kept apart since a plain grid is the fastest."""

    density: Value
    absorption: Value = 0.0
    scattering: Value = 0.0
    emission: Value = 0.0
    anisotropy: float = 0.0

    def times(self, graph: Graph, share: Value) -> "_Term":
        absorption, scattering, emission = (graph.times(value, share) for value in self[1:4])
        return _Term(self.density, absorption, scattering, emission, self.anisotropy)


def _named_grid(node: Node, key: str, blends: bool = True) -> Value:
    return grid(node.graph, node.socket(key).default_value, blends) or 1.0


def _fire(node: Node) -> Value:
    graph, share = node.graph, node("Blackbody Intensity")
    if share == 0:
        return 0.0
    # From 5.0 on, Cycles blends the voxels' light and not their heat. That is brighter where the heat changes fast.
    heat = _named_grid(node, "Temperature Attribute", blends=bpy.app.version < (5, 0))
    kelvin = graph.math("maximum", graph.times(node("Temperature"), heat), 0.0)
    # Stefan and Boltzmann's law, scaled as Cycles has it.
    power = graph.times(graph.math("power", graph.times(kelvin, 1e-3), 4.0), 5.670373e-2 / math.pi)
    color = graph.times(graph.add("blackbody", temperature=kelvin), node("Blackbody Tint"))
    return graph.times(color, graph.times(power, share))


def _principled(node: Node) -> list[_Term]:
    graph = node.graph
    color = graph.not_negative(graph.times(node("Color"), _named_grid(node, "Color Attribute")))
    kept = graph.not_negative(graph.plus(1.0, graph.root(node("Absorption Color")), -1.0))
    absorption = graph.times(graph.not_negative(graph.plus(1.0, color, -1.0)), kept)
    density, voxels = node("Density"), _named_grid(node, "Density Attribute")
    if isinstance(density, str):
        density, voxels = 1.0, density if voxels == 1 else graph.times(density, voxels)
    glow = graph.plus(graph.times(node("Emission Color"), node("Emission Strength")), _fire(node))
    return [
        _Term(voxels, graph.times(absorption, density), graph.times(color, density), 0.0, node.constant("Anisotropy")),
        _Term(1.0, emission=glow),
    ]


def _terms(node: Node, key: str | int) -> list[_Term]:
    link, graph = node.linked(key), node.graph
    if link is None:
        return []
    volume, kind = link[0], link[0].source.type
    if kind == "ADD_SHADER":
        return _terms(volume, 0) + _terms(volume, 1)
    if kind == "MIX_SHADER":
        second = graph.not_negative(graph.plus(1.0, graph.not_negative(graph.plus(1.0, volume(0), -1.0)), -1.0))
        return [
            term.times(graph, share)
            for place, share in ((1, graph.plus(1.0, second, -1.0)), (2, second))
            for term in _terms(volume, place)
        ]
    if kind == "PRINCIPLED_VOLUME":
        return _principled(volume)
    if kind == "EMISSION":
        return [_Term(1.0, emission=graph.times(volume("Color"), volume("Strength")))]
    if kind == "VOLUME_ABSORPTION":
        return [_Term(volume("Density"), graph.not_negative(graph.plus(1.0, volume("Color"), -1.0)))]
    if getattr(volume.source, "phase", "HENYEY_GREENSTEIN") != "HENYEY_GREENSTEIN":
        graph.note(f"{volume.source.bl_label} takes Henyey and Greenstein's phase function")
    if kind == "VOLUME_SCATTER":
        return [_Term(volume("Density"), 0.0, volume("Color"), 0.0, volume.constant("Anisotropy"))]
    if kind == "VOLUME_COEFFICIENTS":
        absorption, scattering, emission = (
            volume(f"{name} Coefficients") for name in ("Absorption", "Scatter", "Emission")
        )
        return [_Term(1.0, absorption, scattering, emission, volume.constant("Anisotropy"))]
    graph.note(f"{volume.source.bl_label} has no counterpart in a volume, and is left out")
    return []


def _is_nothing(value: Value) -> bool:
    return not isinstance(value, str) and max(triple(value)) <= 0


def _plain(graph: Graph, value: Value) -> Any:
    return value if isinstance(value, str) else graph.not_negative(value)


def medium_keys(output: Node, interior: Interior) -> Keys:
    """Empty if there is no medium."""
    graph = output.graph
    graph.interior = interior
    terms = _terms(output, "Volume")
    graph.interior = None

    def total(field: str, of: list[_Term], shared: Value = 1.0) -> Value:
        result: Value = 0.0
        for term in of:
            value = getattr(term, field)
            result = graph.plus(result, value if term.density == shared else graph.times(value, term.density))
        return graph.times(result, interior.density)

    emission = total("emission", terms)
    keys: Keys = {} if _is_nothing(emission) else {"volume_emission": _plain(graph, emission)}
    thick = [
        each
        for each in terms
        if not _is_nothing(each.density) and not (_is_nothing(each.absorption) and _is_nothing(each.scattering))
    ]
    if not thick:
        return keys
    anisotropy = next((each.anisotropy for each in thick if not _is_nothing(each.scattering)), 0.0)
    keys["scattering_anisotropy"] = float(np.clip(anisotropy, -0.99, 0.99))
    shared = thick[0].density
    if not isinstance(shared, str) or any(each.density != shared for each in thick):
        shared = 1.0
    absorption, scattering = total("absorption", thick, shared), total("scattering", thick, shared)
    if not isinstance(absorption, str) and not isinstance(scattering, str):
        keys |= {"absorption": _plain(graph, absorption), "scattering": _plain(graph, scattering)}
        return keys if shared == 1 else keys | {"density": shared}
    extinction = graph.plus(absorption, scattering)
    return keys | {
        "scattering": 1.0,
        "density": graph.times(extinction, shared),
        "volume_color": graph.vector_math("divide", scattering, extinction),
    }
