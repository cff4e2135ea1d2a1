// The boxes that the leaves of an object tree have.
#pragma once

#include "kernels/geometry/transform.h"

namespace blitray {

// By its middle, and half of its size.
struct CenteredBox {
    vec3 center, half;
};

BLITRAY_FN CenteredBox shape_box(const Collider& collider) {
    const Matrix3 m = linear_to_world(collider);
    const vec3 half = to_vec3(collider.half_size);
    return {translation(collider), collider.shape == ShapeKind::sphere
                                       ? vec3(length(m.row_x), length(m.row_y), length(m.row_z)) * half.x
                                       : m.magnitudes() * half};
}

// Room for the rounding of a ray's way into the collider's own space.
BLITRAY_FN vec3 object_padding(const Collider& collider, vec3 low, vec3 high) {
    const vec3 magnitude = glm::max(absolute(low), absolute(high));
    return 64 * kEpsilon * (0.5f * length(high - low) + magnitude + absolute(translation(collider)));
}

}  // namespace blitray
