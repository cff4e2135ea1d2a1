// Colliders, and the flat shapes of kernels/geometry/shapes.h, for each lane.
#pragma once

#include "device/cpu/lanes/vectors.h"
#include "kernels/geometry/shapes.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// The first words of Collider.
struct Colliders {
    Words shape, flags, material, first_light;

    Mask is(ShapeKind kind) const { return equal(shape, static_cast<uint32_t>(kind)); }
    Mask is_flat() const { return is(ShapeKind::plane) | is(ShapeKind::quad) | is(ShapeKind::disk); }
};

// The rest of it.
struct Placements {
    Vec3 half_size;
    Words padding;
    Vec4 rows[3];
    Matrices to_object;
    Words mesh, triangles[2];

    static Placements of(const Pointers<const Collider>& colliders) {
        return load_lanes<Placements>(colliders, offsetof(Collider, half_size));
    }

    Vec3 translation() const { return {rows[0].w, rows[1].w, rows[2].w}; }

    // How far the rounding of the translation reaches in the collider's space, over kEpsilon.
    Vec3 uncertainty() const { return to_object.magnitudes() * absolute(translation()); }

    Rays into_object(const Rays& ray) const {
        return {to_object * (ray.origin - translation()), ray.t_max, to_object * ray.direction, ray.key};
    }
};
static_assert(sizeof(Colliders) + sizeof(Placements) == kLanes * sizeof(Collider));

// Takes rays in the colliders' space, and returns the distance; zero where they miss.
inline Floats cross_flats(const Colliders& collider, const Placements& place, const Rays& ray) {
    const Floats t = -ray.origin.y / ray.direction.y;
    const Vec3& half = place.half_size;
    const Vec3 point = ray.origin + ray.direction * t;
    const Vec3 reach =
        half + (max_component(half) + absolute(ray.origin)) * (16 * kEpsilon) + place.uncertainty() * (4 * kEpsilon);
    const Mask off_disk = collider.is(ShapeKind::disk) & greater(square(point.x) + square(point.z), square(half.x));
    const Mask off_quad =
        collider.is(ShapeKind::quad) & (greater(abs(point.x), reach.x) | greater(abs(point.z), reach.z));
    return only(less(abs(t), kFar) & ~(off_disk | off_quad), t);
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
