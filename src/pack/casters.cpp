#include "pack/casters.h"

#include "kernels/lights/emitters.h"
#include "kernels/shading/ggx.h"
#include "pack/distribution.h"

namespace blitray {
namespace {

float mirror_strength(const Material& material) {
    constexpr float kFaint = 0.1f;
    const auto has = [&](uint32_t flags) { return (material.flags & flags) != 0; };
    if (has(kMaterialBoundary | kMaterialHair)) return 0;
    const bool is_smooth = make_ggx(material.roughness).smooth();
    const bool may_be_smooth = is_smooth || has(kMaterialDriven | kMaterialMix);
    if ((may_be_smooth && has(kMaterialRefracts)) || (is_smooth && material.metallic > 0)) return 1;
    if (has(kMaterialMix) && has(kMaterialSolid)) return 1;
    const bool has_smooth_coat = material.layers.coat > 0 && make_ggx(material.layers.coat_roughness).smooth();
    return (is_smooth && material.specular > 0) || has_smooth_coat ? kFaint : 0;
}

// Of a mesh, as its vertices are stored.
struct MeshExtent {
    vec3 center{0};
    float area = 0;
};

MeshExtent add_triangle_cdf(const PackedScene& packed, const Collider& collider, CasterTables& tables) {
    std::vector<float> areas(collider.triangle_count);
    glm::dvec3 moment(0);
    for (size_t i = 0; i < areas.size(); ++i) {
        const auto [a, b, c] = packed_corners(packed, collider.first_triangle + i);
        areas[i] = 0.5f * length(precise_cross(b - a, c - a));
        moment += glm::dvec3(a + b + c) * (areas[i] / 3.0);
    }
    const size_t first = tables.first_triangles[collider.mesh] = tables.triangle_cdfs.size();
    tables.triangle_cdfs.resize(first + areas.size() + 1);
    const double area = build_cdf(areas, std::span(tables.triangle_cdfs).subspan(first));
    return {moment / std::max(area, 1e-300), static_cast<float>(area)};
}

}  // namespace

CasterTables pack_casters(const PackedScene& packed) {
    CasterTables tables{{}, std::vector<uint32_t>(packed.meshes.size()), {}};
    std::map<int32_t, MeshExtent> extents;
    for (Index i = 0; i < std::ssize(packed.colliders); ++i) {
        const Collider& collider = packed.colliders[i];
        if (packed.collider_nodes[i] == kNone || is_in_motion(collider) ||
            (collider.flags & (kRayBounce | kRayShadow | kColliderOnlyVolume)) != 0)
            continue;
        const float strength = mirror_strength(packed.materials[collider.material]);
        if (strength == 0) continue;
        MeshExtent extent{vec3(0), shape_area(collider)};
        if (collider.shape == ShapeKind::mesh && collider.triangle_count > 0) {
            if (!extents.contains(collider.mesh)) extents[collider.mesh] = add_triangle_cdf(packed, collider, tables);
            extent = extents[collider.mesh];
        }
        if ((collider.flags & kColliderFlattened) == 0) {
            const Matrix3 to_world = linear_to_world(collider);
            extent = {translation(collider) + to_world * extent.center,
                      extent.area * square(std::cbrt(to_world.determinant()))};
        }
        if (extent.area > 0 && is_finite(extent.area))
            tables.casters.push_back({i, extent.center, extent.area, strength});
    }
    return tables;
}

std::vector<CdfEntry> caster_cdf(std::span<const Caster> casters, size_t collider_count, const Camera& camera) {
    std::vector<float> weights(collider_count);
    for (const Caster& caster : casters) {
        const vec2 cone = pixel_cone(camera, 1);
        const float view_area = square(cone.x + cone.y * length(caster.center - camera.position));
        weights[caster.collider] = max(caster.strength * caster.area / (caster.area + view_area), 1e-20f);
    }
    std::vector<CdfEntry> cdf(collider_count + 1);
    build_cdf(weights, cdf);
    return cdf;
}

}  // namespace blitray
