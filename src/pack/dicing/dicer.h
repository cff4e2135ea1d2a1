// Cuts a cage into triangles by halving edges. Whether an edge is halved depends on that edge alone, so there are no
// cracks.
#pragma once

#include "pack/dicing/cage.h"
#include "pack/packed_scene.h"
#include "scene/budget.h"

namespace blitray {

// How long an edge may be.
struct EdgeGauge {
    Dicing dicing{};
    glm::mat4 to_view{1};  // in metres, with the camera at the origin and looking along -Z
    Projection projection = Projection::perspective;
    vec2 window_low{0}, window_high{0};  // the picture, as Camera::half_view measures it
    float pixel = 0;                     // likewise

    bool operator==(const EdgeGauge&) const = default;

    // In metres, around a point in view space.
    float longest_at(vec3 point) const;
};

struct DicedCage {
    Vertices vertices;
    std::vector<glm::uvec3> triangles;
    std::vector<uint32_t> triangle_parts;
};

// Exact for whole levels, and an estimate for lengths and pixels.
Cost cost_of_dicing(const Cage& cage, const EdgeGauge& gauge);

// With `is_sphere`, new points stay as far from the origin as the cage's.
DicedCage dice(const Cage& cage, const EdgeGauge& gauge, bool is_sphere);

}  // namespace blitray
