// What a texture that is a node of a graph holds. node_table.cpp says which of it each type of node uses, and for what.
#pragma once

#include <array>
#include <string>
#include <vector>

#include <glm/mat4x4.hpp>

#include "kernels/structs.h"

namespace blitray {

using Index = int32_t;

enum class Channel : int32_t { red, green, blue, alpha, by_use, luminance, mean };

// As a scene file has them. `by_use` goes without saying.
constexpr std::string_view kChannelNames[] = {"r", "g", "b", "a", "auto", "luminance", "mean"};

struct ColorInput {
    vec3 factor;
    Index texture = kNone;

    bool operator==(const ColorInput&) const = default;
};

struct ScalarInput {
    float factor;
    Index texture = kNone;
    Channel channel = Channel::by_use;

    bool operator==(const ScalarInput&) const = default;
};

// Of a ramp or curve.
struct RampStop {
    float place;
    vec3 color;
    float alpha = 1;

    bool operator==(const RampStop&) const = default;
};
using RampStops = std::vector<RampStop>;

// clang-format off
#define BLITRAY_NODE_TYPES(F) \
    F(value) F(coordinates) F(geometry) F(object) F(attribute) F(light_path) F(mapping) F(transform) F(image) F(tile) \
    F(noise) F(white_noise) F(voronoi) F(wave) F(brick) F(checker) F(gradient) F(math) F(vector_math) F(mix) \
    F(map_range) F(ramp) F(curves) F(hue_saturation) F(separate) F(combine) F(blackbody) F(fresnel) F(layer_weight) \
    F(bump) F(normal_map)
// clang-format on

#define BLITRAY_ENUMERATOR(name) name,
enum class NodeType : int32_t { BLITRAY_NODE_TYPES(BLITRAY_ENUMERATOR) };
#undef BLITRAY_ENUMERATOR

struct NodeInputs {
    NodeType type = NodeType::value;
    std::array<ScalarInput, 10> numbers{};
    std::array<ColorInput, 5> triples{};
    std::array<Index, 2> links{kNone, kNone};
    std::array<int32_t, 5> choices{};
    std::array<bool, 2> flags{};
    glm::mat4 matrix{1};
    std::string text{};
    RampStops stops{};

    bool operator==(const NodeInputs&) const = default;
};

}  // namespace blitray
