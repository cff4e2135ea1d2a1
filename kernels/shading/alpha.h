// Whether a surface stops a ray. Traversal asks this of cut-outs and of colliders hidden from some rays.
#pragma once

#include "kernels/shading/texture.h"

namespace blitray {

BLITRAY_FN bool hidden_from(const Collider& collider, uint32_t key) { return (collider.flags & key & kRayKinds) != 0; }

BLITRAY_FN bool stops_shadow_rays(const SceneView& scene, const Collider& collider) {
    return casts_shadow(collider) &&
           (scene.materials[collider.material].flags & (kMaterialBoundary | kMaterialPane | kMaterialVeil)) == 0;
}

// The share of rays that the surface stops. It reads the finest mip level, or distant foliage would thin out.
BLITRAY_FN float opacity(const SceneView& scene, const Material& material, const SurfaceAttributes& at) {
    if ((material.flags & (kMaterialAlphaMask | kMaterialAlphaBlend)) == 0) return 1;
    float alpha = material.alpha * at.color.w;
    if (has_texture(material, kSlotAlpha)) {
        const TextureRef& ref = material.textures[kSlotAlpha];
        alpha *= channel_of(sample_texture(scene, ref, at, 0), ref.channel);
    }
    if ((material.flags & kMaterialAlphaMask) != 0) return alpha >= material.alpha_cutoff ? 1.0f : 0.0f;
    return saturate(alpha);
}

BLITRAY_COLD_FN float rare_opacity(const SceneView& scene, const Material& material, vec2 uv, vec2 second_uv,
                                   float vertex_alpha) {
    return opacity(scene, material, {uv, second_uv, vec4(vertex_alpha)});
}

BLITRAY_FN bool stops_ray(const SceneView& scene, float opacity, uint32_t key, uint32_t random_bits) {
    return key >= kSolidKey ? opacity >= scene.label_alpha : to_unit_float(random_bits) < opacity;
}

// Partial alpha is decided by a hash of ray and primitive, so meeting a split triangle twice changes nothing.
BLITRAY_COLD_FN bool triangle_stops_ray(const SceneView& scene, int32_t instance, uint32_t triangle, float u, float v,
                                        uint32_t key) {
    const Corners corners = fetch_corners(scene, triangle);
    const int32_t index = instance != kNone ? instance : corners.triangle.collider;
    const Collider& collider = scene.colliders[index];
    // A triangle of the flat tree is masked out once its collider has left that tree.
    if (instance == kNone && (collider.flags & kColliderFlattened) == 0) return false;
    if (hidden_from(collider, key)) return false;
    const float share = opacity(scene, scene.materials[collider.material], triangle_attributes(scene, corners, {u, v}));
    return stops_ray(scene, share, key, hash(hash(key, index), triangle - collider.first_triangle));
}

BLITRAY_COLD_FN bool shape_stops_ray(const SceneView& scene, int32_t index, vec3 point, uint32_t face, uint32_t key,
                                     uint32_t side) {
    const Collider& collider = scene.colliders[index];
    const float share = opacity(scene, scene.materials[collider.material], shape_surface(collider, point, face));
    return stops_ray(scene, share, key, hash(hash(key, side), index));
}

BLITRAY_COLD_FN bool curve_stops_ray(const SceneView& scene, int32_t index, uint32_t first, float u, uint32_t key) {
    const Collider& collider = scene.colliders[index];
    const float share = opacity(scene, scene.materials[collider.material], curve_attributes(scene, index, first, u));
    return stops_ray(scene, share, key, hash(hash(key, index), first - collider.first_triangle));
}

}  // namespace blitray
