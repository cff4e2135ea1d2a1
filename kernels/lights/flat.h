// Flat emitters that glow evenly. Their Light says all that sampling needs, so it reads no mesh and no material.
#pragma once

#include "kernels/lights/light_sample.h"
#include "kernels/lights/spherical_rectangle.h"
#include "kernels/sampling/warp.h"

namespace blitray {

BLITRAY_FN bool is_flat(const Light& light) {
    switch (light.type) {
        case LightKind::triangle:
        case LightKind::parallelogram:
        case LightKind::rectangle:
        case LightKind::ellipse: return true;
        case LightKind::point:
        case LightKind::spot:
        case LightKind::smooth_spot:
        case LightKind::linear_spot:
        case LightKind::sun:
        case LightKind::rectangle_lamp:
        case LightKind::disk_lamp:
        case LightKind::surface: break;
    }
    return false;
}

// Sampling by solid angle costs more, and gains only from near by.
BLITRAY_FN bool is_near_rectangle(const Light& light, vec3 viewer) {
    if (light.type != LightKind::rectangle) return false;
    const vec3 diagonal = to_vec3(light.edge_u) + to_vec3(light.edge_v);
    return length_squared(to_vec3(light.position) + 0.5f * diagonal - viewer) < 0.6f * length_squared(diagonal);
}

BLITRAY_FN float flat_area_pdf(const Light& light, float distance2, vec3 direction) {
    const float seen_area = light.area * fabsf(dot(direction, to_vec3(light.direction)));
    return seen_area > 1e-30f * distance2 ? distance2 / seen_area : 0;
}

// Returns the position along the two edges, and the density by solid angle; or u and zero where that is of no use.
BLITRAY_FN vec3 sample_near_rectangle(const Light& light, vec3 viewer, vec2 u) {
    const SphericalRectangle rectangle(to_vec3(light.position) - viewer, to_vec3(light.edge_u), to_vec3(light.edge_v));
    return rectangle.usable() ? vec3(rectangle.sample(u), 1 / rectangle.solid_angle()) : vec3(u, 0);
}

// The density by solid angle with which sample_flat gives this point.
BLITRAY_FN float flat_pdf(const Light& light, vec3 viewer, vec3 point) {
    const float pdf = is_near_rectangle(light, viewer) ? sample_near_rectangle(light, viewer, vec2(0.5f)).z : 0;
    return pdf > 0 ? pdf : flat_area_pdf(light, length_squared(point - viewer), unit(point - viewer));
}

BLITRAY_FN LightSample sample_flat(const Light& light, vec3 viewer, vec2 u) {
    const vec3 normal = to_vec3(light.direction);
    const float height = dot(viewer - to_vec3(light.position), normal);
    if (!(height > 0) && light.outer_versine < 2) return {};

    vec3 sampled(u, 0);
    if (light.type == LightKind::triangle) sampled = vec3(sample_triangle(u), 0);
    if (light.type == LightKind::ellipse) sampled = vec3(sample_disk(u), 0);
    if (is_near_rectangle(light, viewer)) sampled = sample_near_rectangle(light, viewer, u);
    const vec3 point =
        to_vec3(light.position) + (to_vec3(light.edge_u) * sampled.x + to_vec3(light.edge_v) * sampled.y);
    const float distance2 = length_squared(point - viewer);
    if (!(distance2 > 0)) return {};
    const vec3 direction = unit(point - viewer);
    const float pdf = sampled.z > 0 ? sampled.z : flat_area_pdf(light, distance2, direction);
    const float error = light.error + kAimError * sqrtf(distance2);
    return {direction, to_vec3(light.intensity), pdf, false, false, point + normal * copysignf(error, height)};
}

}  // namespace blitray
