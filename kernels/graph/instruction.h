// A node graph on a device: a run of instructions over a few registers, in one array with its constants.
//
// Most nodes of a scene file become several of these operations; src/pack/graph does that. A register holds four
// floats. A number fills the first three, and the fourth is an image's alpha.
#pragma once

#include "kernels/math.h"

namespace blitray {

constexpr uint32_t kGraphRegisters = 40;
constexpr int kMostOperands = 8;

// After each: its operands, and what lies at `data`.
enum class Op : uint8_t {
    end,

    // These read the point that is being shaded.
    source,        // none. `mode` is a Source
    ray_is,        // none. `mode` is a mask of RayKind
    attribute,     // an offset in the world. `mode` is an Attribute; the hash of a name
    texture,       // likewise, at a mesh's own UVs; a TextureRef
    image,         // coordinates, and a weight that multiplies the texel; a TextureRef
    object_space,  // a point, vector or normal. `mode` is a SpaceChange
    normal_map,    // a texel, and a strength
    grid,          // a point; a GridRef

    // These follow from their operands alone, so the host can work them out for constants.
    copy,
    math,        // three, taken part by part. `mode` is a Math
    add_texels,  // with their alphas
    dot,
    cross,
    normalize,
    channel,    // `mode` is as TextureRef::channel
    combine,    // x, y and z
    transform,  // a point; three rows of a matrix
    to_hsv,
    from_hsv,
    ramp,         // a place; a RampSettings and its stops
    fresnel,      // a cosine, and an index of refraction
    noise,        // as NoiseInputs; a NoiseSettings
    white_noise,  // xyz and w. `mode` is the number of dimensions
    voronoi,      // as VoronoiInputs; a VoronoiSettings
    brick_tint    // a column and a row
};

BLITRAY_FN bool reads_the_point(Op op) { return op < Op::copy; }

struct alignas(16) Instruction {
    Op op;
    uint8_t mode;
    uint8_t is_varied;  // of `math`: its three parts may differ. Of an attribute or texture: its offset is not zero
    uint8_t target;
    uint32_t data;
    // A byte for each: a register; or, from kGraphRegisters on, a constant, counted backwards from `data`.
    uint64_t operands;
};

// Directions are in the world, and on the viewer's side of the surface.
enum class Source : uint8_t {
    position,
    normal,
    true_normal,
    tangent,
    incoming,
    backfacing,
    step_x,  // along the surface, about as long as the ray is wide
    step_y,
    object_color,
    object_random,
    object_index,
    ray_length,
    ray_depth
};

enum RayKind : uint8_t {
    kIsCameraRay = 1,
    kIsShadowRay = 2,
    kIsDiffuseRay = 4,
    kIsGlossyRay = 8,
    kIsSingularRay = 16,
    kIsReflectedRay = 32,
    kIsTransmittedRay = 64
};

// `generated` is a named one that is the point in its object's space wherever a surface lacks it.
enum class Attribute : uint8_t { named, generated, uv, second_uv, color };

enum class SpaceChange : uint8_t {
    point_to_object,
    vector_to_object,
    normal_to_object,
    point_to_world,
    vector_to_world,
    normal_to_world,
    point_to_collider  // which may be a part of an object
};

}  // namespace blitray
