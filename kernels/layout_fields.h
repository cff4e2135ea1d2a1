/* The size of every struct of layout.h and the offset of every field, asserted in each compiler that sees them.
 * Included by layout.h. */
#ifndef BLITRAY_KERNELS_LAYOUT_FIELDS_H
#define BLITRAY_KERNELS_LAYOUT_FIELDS_H

/* clang-format off */
#define BLITRAY_FOR_EACH_STRUCT(STRUCT) \
    STRUCT(BlitrayCollider, 128) \
    STRUCT(BlitrayVertex, 32) \
    STRUCT(BlitrayTriangle, 16) \
    STRUCT(BlitrayBvhNode, 80) \
    STRUCT(BlitrayTrianglePair, 64) \
    STRUCT(BlitrayTexture, 32) \
    STRUCT(BlitrayTextureRef, 32) \
    STRUCT(BlitrayMedium, 32) \
    STRUCT(BlitrayMaterial, 944) \
    STRUCT(BlitrayLight, 96) \
    STRUCT(BlitrayLightNode, 48) \
    STRUCT(BlitrayCdfEntry, 8)

#define BLITRAY_FOR_EACH_FIELD(FIELD) \
    FIELD(BlitrayCollider, shape, 0) \
    FIELD(BlitrayCollider, flags, 4) \
    FIELD(BlitrayCollider, material, 8) \
    FIELD(BlitrayCollider, first_light, 12) \
    FIELD(BlitrayCollider, half_size, 16) \
    FIELD(BlitrayCollider, padding, 28) \
    FIELD(BlitrayCollider, to_world, 32) \
    FIELD(BlitrayCollider, to_object, 80) \
    FIELD(BlitrayCollider, bvh_root, 116) \
    FIELD(BlitrayCollider, first_triangle, 120) \
    FIELD(BlitrayCollider, triangle_count, 124) \
    FIELD(BlitrayVertex, position, 0) \
    FIELD(BlitrayVertex, normal, 12) \
    FIELD(BlitrayVertex, uv, 16) \
    FIELD(BlitrayVertex, tangent, 24) \
    FIELD(BlitrayVertex, color, 28) \
    FIELD(BlitrayTriangle, vertices, 0) \
    FIELD(BlitrayTriangle, collider, 12) \
    FIELD(BlitrayBvhNode, origin, 0) \
    FIELD(BlitrayBvhNode, first_child, 12) \
    FIELD(BlitrayBvhNode, extent, 16) \
    FIELD(BlitrayBvhNode, padding, 22) \
    FIELD(BlitrayBvhNode, first_leaf, 24) \
    FIELD(BlitrayBvhNode, leaf_mask, 28) \
    FIELD(BlitrayBvhNode, inner_mask, 30) \
    FIELD(BlitrayBvhNode, cells, 32) \
    FIELD(BlitrayTrianglePair, corners, 0) \
    FIELD(BlitrayTrianglePair, members, 48) \
    FIELD(BlitrayTexture, width, 0) \
    FIELD(BlitrayTexture, height, 4) \
    FIELD(BlitrayTexture, format, 8) \
    FIELD(BlitrayTexture, mip_count, 12) \
    FIELD(BlitrayTexture, buffer, 16) \
    FIELD(BlitrayTexture, offset, 20) \
    FIELD(BlitrayTexture, noise_cells, 24) \
    FIELD(BlitrayTexture, noise_octaves, 28) \
    FIELD(BlitrayTextureRef, texture, 0) \
    FIELD(BlitrayTextureRef, flags, 4) \
    FIELD(BlitrayTextureRef, channel, 5) \
    FIELD(BlitrayTextureRef, wrap_u, 6) \
    FIELD(BlitrayTextureRef, wrap_v, 7) \
    FIELD(BlitrayTextureRef, transform, 8) \
    FIELD(BlitrayMedium, absorption, 0) \
    FIELD(BlitrayMedium, anisotropy, 12) \
    FIELD(BlitrayMedium, scattering, 16) \
    FIELD(BlitrayMedium, priority, 28) \
    FIELD(BlitrayMaterial, flags, 0) \
    FIELD(BlitrayMaterial, texture_mask, 4) \
    FIELD(BlitrayMaterial, alpha, 8) \
    FIELD(BlitrayMaterial, alpha_cutoff, 12) \
    FIELD(BlitrayMaterial, color, 16) \
    FIELD(BlitrayMaterial, roughness, 28) \
    FIELD(BlitrayMaterial, specular_color, 32) \
    FIELD(BlitrayMaterial, specular, 44) \
    FIELD(BlitrayMaterial, metallic, 48) \
    FIELD(BlitrayMaterial, ior, 52) \
    FIELD(BlitrayMaterial, normal_scale, 56) \
    FIELD(BlitrayMaterial, bump_height, 60) \
    FIELD(BlitrayMaterial, emission, 64) \
    FIELD(BlitrayMaterial, transmission, 76) \
    FIELD(BlitrayMaterial, coat, 80) \
    FIELD(BlitrayMaterial, coat_roughness, 84) \
    FIELD(BlitrayMaterial, coat_ior, 88) \
    FIELD(BlitrayMaterial, coat_normal_scale, 92) \
    FIELD(BlitrayMaterial, sheen, 96) \
    FIELD(BlitrayMaterial, sheen_roughness, 108) \
    FIELD(BlitrayMaterial, anisotropy, 112) \
    FIELD(BlitrayMaterial, anisotropy_rotation, 116) \
    FIELD(BlitrayMaterial, dispersion, 120) \
    FIELD(BlitrayMaterial, subsurface, 124) \
    FIELD(BlitrayMaterial, iridescence, 128) \
    FIELD(BlitrayMaterial, iridescence_ior, 132) \
    FIELD(BlitrayMaterial, iridescence_thinnest, 136) \
    FIELD(BlitrayMaterial, iridescence_thickness, 140) \
    FIELD(BlitrayMaterial, diffuse_transmission_color, 144) \
    FIELD(BlitrayMaterial, diffuse_transmission, 156) \
    FIELD(BlitrayMaterial, subsurface_radius, 160) \
    FIELD(BlitrayMaterial, padding0, 172) \
    FIELD(BlitrayMaterial, conductor_eta, 176) \
    FIELD(BlitrayMaterial, padding1, 188) \
    FIELD(BlitrayMaterial, conductor_k, 192) \
    FIELD(BlitrayMaterial, padding2, 204) \
    FIELD(BlitrayMaterial, medium, 208) \
    FIELD(BlitrayMaterial, textures, 240) \
    FIELD(BlitrayLight, type, 0) \
    FIELD(BlitrayLight, collider, 4) \
    FIELD(BlitrayLight, triangle, 8) \
    FIELD(BlitrayLight, tree_leaf, 12) \
    FIELD(BlitrayLight, position, 16) \
    FIELD(BlitrayLight, inner_versine, 28) \
    FIELD(BlitrayLight, direction, 32) \
    FIELD(BlitrayLight, outer_versine, 44) \
    FIELD(BlitrayLight, intensity, 48) \
    FIELD(BlitrayLight, probability, 60) \
    FIELD(BlitrayLight, edge_u, 64) \
    FIELD(BlitrayLight, area, 76) \
    FIELD(BlitrayLight, edge_v, 80) \
    FIELD(BlitrayLight, error, 92) \
    FIELD(BlitrayLightNode, center, 0) \
    FIELD(BlitrayLightNode, radius, 12) \
    FIELD(BlitrayLightNode, axis, 16) \
    FIELD(BlitrayLightNode, intensity, 28) \
    FIELD(BlitrayLightNode, cos_spread, 32) \
    FIELD(BlitrayLightNode, cos_falloff, 36) \
    FIELD(BlitrayLightNode, child, 40) \
    FIELD(BlitrayLightNode, parent, 44) \
    FIELD(BlitrayCdfEntry, below, 0) \
    FIELD(BlitrayCdfEntry, guide, 4)
/* clang-format on */

#ifdef __cplusplus
#include <cstddef>
#define BLITRAY_ASSERT_SIZE(type, size) static_assert(sizeof(type) == (size));
#define BLITRAY_ASSERT_OFFSET(type, field, offset) static_assert(offsetof(type, field) == (offset));
#else
/* C99 and OpenCL C have no static assertion, but they refuse an array of negative length. */
#define BLITRAY_ASSERT_SIZE(type, size) typedef char type##_has_its_size[sizeof(type) == (size) ? 1 : -1];
#define BLITRAY_ASSERT_OFFSET(type, field, offset) \
    typedef char type##_##field##_has_its_offset[__builtin_offsetof(type, field) == (offset) ? 1 : -1];
#endif

BLITRAY_FOR_EACH_STRUCT(BLITRAY_ASSERT_SIZE)
BLITRAY_FOR_EACH_FIELD(BLITRAY_ASSERT_OFFSET)

#endif
