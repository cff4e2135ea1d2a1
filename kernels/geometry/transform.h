// Between a collider's own space and the world.
#pragma once

#include "kernels/math.h"
#include "kernels/structs.h"

namespace blitray {

// Three rows that lie `stride` floats apart.
struct Matrix3 {
    vec3 row_x, row_y, row_z;

    BLITRAY_FN Matrix3(vec3 x, vec3 y, vec3 z) : row_x(x), row_y(y), row_z(z) {}
    BLITRAY_FN Matrix3(const float* rows, size_t stride)
        : Matrix3(to_vec3(rows), to_vec3(rows + stride), to_vec3(rows + 2 * stride)) {}

    BLITRAY_FN vec3 operator*(vec3 v) const { return {dot(row_x, v), dot(row_y, v), dot(row_z, v)}; }
    BLITRAY_FN vec3 transposed_times(vec3 v) const { return row_x * v.x + row_y * v.y + row_z * v.z; }
    BLITRAY_FN Matrix3 magnitudes() const { return {absolute(row_x), absolute(row_y), absolute(row_z)}; }
    BLITRAY_FN float determinant() const { return dot(row_x, cross(row_y, row_z)); }
};

// By a matrix of 3 x 4, row by row.
BLITRAY_FN vec3 transform_point(const float* rows, vec3 point) {
    return Matrix3(rows, 4) * point + vec3(rows[3], rows[7], rows[11]);
}

BLITRAY_FN Matrix3 linear_to_world(const Collider& collider) { return {collider.to_world, 4}; }
BLITRAY_FN Matrix3 linear_to_object(const Collider& collider) { return {collider.to_object, 3}; }

BLITRAY_FN vec3 translation(const Collider& collider) {
    return {collider.to_world[3], collider.to_world[7], collider.to_world[11]};
}

BLITRAY_FN vec3 point_to_world(const Collider& collider, vec3 point) {
    return linear_to_world(collider) * point + translation(collider);
}

// Subtracting first keeps the precision of a small object far from the origin.
BLITRAY_FN vec3 point_to_object(const Collider& collider, vec3 point) {
    return linear_to_object(collider) * (point - translation(collider));
}

// Not normalised.
BLITRAY_FN vec3 normal_to_world(const Collider& collider, vec3 normal) {
    return linear_to_object(collider).transposed_times(normal);
}

}  // namespace blitray
