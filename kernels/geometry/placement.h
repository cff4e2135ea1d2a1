// Putting a collider where a matrix says, on the host or, for a batch, on the device.
#pragma once

#include <glm/mat3x3.hpp>
#include <glm/mat4x4.hpp>
#include <glm/matrix.hpp>

#include "kernels/structs.h"

namespace blitray {

constexpr float kLargestCoordinate = 1e15f;

// These have 3 x 4 numbers, row by row.
BLITRAY_FN void store_rows(float* rows, const glm::dmat4& matrix) {
    for (int i = 0; i < 12; ++i) rows[i] = static_cast<float>(matrix[i % 4][i / 4]);
}

BLITRAY_FN glm::dmat4 from_rows(const float* rows) {
    glm::dmat4 matrix(1);
    for (int i = 0; i < 12; ++i) matrix[i % 4][i / 4] = rows[i];
    return matrix;
}

// A pose is a position and a quaternion w, x, y, z of any length; or a matrix of 3 or 4 rows.
constexpr uint32_t kNumbersOfQuaternionPose = 7;

constexpr bool is_pose(int64_t numbers) {
    return numbers == kNumbersOfQuaternionPose || numbers == 12 || numbers == 16;
}

BLITRAY_FN glm::dmat4 pose_matrix(const float* pose, uint32_t numbers) {
    if (numbers != kNumbersOfQuaternionPose) return from_rows(pose);
    const double w = pose[3];
    const glm::dvec3 axis(pose[4], pose[5], pose[6]);
    glm::dmat4 matrix(1);
    for (int i = 0; i < 3; ++i) {
        const glm::dvec3 column(matrix[i]);
        const glm::dvec3 turn = cross(axis, cross(axis, column) + w * column) * (2 / (w * w + dot(axis, axis)));
        matrix[i] = glm::dvec4(column + turn, 0);
    }
    matrix[3] = glm::dvec4(pose[0], pose[1], pose[2], 1);
    return matrix;
}

BLITRAY_FN bool is_invertible(const glm::dmat4& matrix) {
    const glm::dmat3 linear(matrix);
    return fabs(determinant(linear)) > 1e-9 * length(linear[0]) * length(linear[1]) * length(linear[2]);
}

BLITRAY_FN bool is_usable(const glm::dmat4& matrix) {
    bool is_within = true;
    for (int i = 0; i < 12; ++i) is_within &= fabs(matrix[i % 4][i / 4]) <= kLargestCoordinate;
    return is_within && is_invertible(matrix);
}

// OpenCV's cameras look along +Z, with +Y down.
BLITRAY_FN glm::dmat4 flip_y_and_z(const glm::dmat4& camera_to_world) {
    return {camera_to_world[0], -camera_to_world[1], -camera_to_world[2], camera_to_world[3]};
}

BLITRAY_FN bool stays_unskewed(ShapeKind shape, const glm::dmat3& m) {
    const auto square_to = [&](int a, int b) { return fabs(dot(m[a], m[b])) <= 1e-6 * length(m[a]) * length(m[b]); };
    const auto as_long = [&](int a, int b) { return fabs(length(m[a]) / length(m[b]) - 1) <= 1e-6; };
    if (shape == ShapeKind::quad) return square_to(0, 2);
    return shape == ShapeKind::sphere && square_to(0, 1) && square_to(0, 2) && square_to(1, 2) && as_long(0, 1) &&
           as_long(0, 2);
}

// Sets its matrices, and the flags that follow from them.
BLITRAY_FN void place_collider(Collider& collider, const glm::dmat4& to_world) {
    const glm::dmat3 linear(to_world);
    const glm::dmat3 inverse = is_invertible(to_world) ? glm::inverse(linear) : glm::dmat3(0);
    store_rows(collider.to_world, to_world);
    for (int i = 0; i < 9; ++i) collider.to_object[i] = static_cast<float>(inverse[i % 3][i / 3]);
    collider.flags &= ~(kColliderMirrored | kColliderUnskewed);
    collider.flags |= (determinant(linear) < 0 ? kColliderMirrored : 0U) |
                      (stays_unskewed(collider.shape, linear) ? kColliderUnskewed : 0U);
}

}  // namespace blitray
