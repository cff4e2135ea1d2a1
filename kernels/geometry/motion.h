// Where colliders and their vertices are at a time from 0 to 1, while the shutter is open.
#pragma once

#include "kernels/geometry/transform.h"
#include "kernels/scene_view.h"

namespace blitray {

// Poses lie so close together that straight lines between them follow an arc.
BLITRAY_FN void blend_poses(DeviceSpan<const Float4> poses, float time, float* rows) {
    const size_t steps = poses.size() / 3 - 1;
    const float place = min(time, kBelowOne) * static_cast<float>(steps);
    const size_t first = 3 * size_t{static_cast<uint32_t>(place)};
    BLITRAY_UNROLL
    for (size_t r = 0; r < 3; ++r) {
        const vec4 row =
            blend(to_vec4(fetch(poses[first + r])), to_vec4(fetch(poses[first + 3 + r])), place - floorf(place));
        store(rows + 4 * r, row);
        rows[4 * r + 3] = row.w;
    }
}

// Of a collider that is in motion.
BLITRAY_FN MotionHeader motion_of(const SceneView& scene, int32_t collider) {
    return bit_cast<MotionHeader>(fetch(scene.motions[scene.collider_labels[collider].motion]));
}

// One that is squashed flat just then is hidden.
BLITRAY_FN Collider collider_at(const SceneView& scene, int32_t index, float time) {
    Collider collider = fetch(scene.colliders[index]);
    if ((collider.flags & kColliderMoves) == 0) return collider;
    const size_t words = size_t{3} * motion_of(scene, index).pose_count;
    blend_poses(scene.motions.subspan(scene.collider_labels[index].motion + 1, words), time, collider.to_world);

    const Matrix3 m = linear_to_world(collider);
    const float scale = 1 / m.determinant();
    const vec3 x = cross(m.row_y, m.row_z) * scale;
    const vec3 y = cross(m.row_z, m.row_x) * scale;
    const vec3 z = cross(m.row_x, m.row_y) * scale;
    BLITRAY_UNROLL
    for (size_t r = 0; r < 3; ++r)
        store(collider.to_object + 3 * r, {component(x, r), component(y, r), component(z, r)});
    collider.flags = (collider.flags & ~kColliderMirrored) | (scale < 0 ? kColliderMirrored : 0U);
    if (!is_finite(x + y + z)) collider.flags |= kRayKinds;
    return collider;
}

// Each vertex follows a parabola.
class Deformation {
public:
    BLITRAY_FN Deformation(const SceneView& scene, int32_t collider, uint32_t flags, float time)
        : scene_(scene), frames_((flags & kColliderDeforms) != 0 ? (time - 0.5f) * scene.shutter : 0) {
        if (frames_ != 0) motion_ = motion_of(scene, collider);
    }

    // Spelt out, so that a shared corner is rounded the same way wherever this is inlined.
    BLITRAY_FN vec3 moved(uint32_t vertex, vec3 position) const {
        if (frames_ == 0) return position;
        const Float4 v = fetch(scene_.attributes[motion_.velocities + vertex]);
        const Float4 a = fetch(scene_.attributes[motion_.accelerations + vertex]);
        const auto part = [&](float p, float velocity, float acceleration) {
            return multiply_add(multiply_add(acceleration, frames_ * motion_.acceleration_factor, velocity), frames_,
                                p);
        };
        return {part(position.x, v.x, a.x), part(position.y, v.y, a.y), part(position.z, v.z, a.z)};
    }

private:
    const SceneView& scene_;
    float frames_;  // from the middle
    MotionHeader motion_{};
};

// In place of that, for code that knows no motion.
struct NoDeformation {
    BLITRAY_FN static vec3 moved(uint32_t /*vertex*/, vec3 position) { return position; }
};

}  // namespace blitray
