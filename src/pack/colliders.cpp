#include "pack/colliders.h"
#include "kernels/geometry/transform.h"
#include "kernels/shading/texture.h"
#include "pack/materials.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/matrix.hpp>

namespace blitray {
namespace {

using glm::dmat4;

ShapeKind kind_of(Shape shape) {
    switch (shape) {
        case Shape::sphere: return ShapeKind::sphere;
        case Shape::plane: return ShapeKind::plane;
        case Shape::quad: return ShapeKind::quad;
        case Shape::disk: return ShapeKind::disk;
        case Shape::box: return ShapeKind::box;
        case Shape::cylinder: return ShapeKind::cylinder;
        case Shape::mesh: return ShapeKind::mesh;
        case Shape::group: break;
    }
    throw std::logic_error("a group has no collider");
}

bool may_let_rays_through(const Material& material, const Mesh* mesh) {
    if ((material.flags & (kMaterialAlphaMask | kMaterialAlphaBlend)) == 0) return false;
    const float needed = (material.flags & kMaterialAlphaMask) != 0 ? material.alpha_cutoff : 1;
    return material.alpha < needed || has_texture(material, kSlotAlpha) || (mesh != nullptr && !mesh->colors.empty());
}

uint32_t curve_flags(const Mesh& mesh, const Placement& placement, const Material& material) {
    const CurveStyle style = placement.curves.over({mesh.basis, mesh.profile});
    const CurveBasis basis = mesh.basis == CurveBasis::points ? mesh.basis : style.basis;
    uint32_t flags = static_cast<uint32_t>(basis) << kColliderBasisShift;
    const bool is_flat = style.profile == CurveProfile::flat || style.profile == CurveProfile::ribbon;
    if (basis == CurveBasis::points || !is_flat) {
        if ((material.flags & kMaterialSolid) != 0) return flags | kColliderHollowCurves;
        return basis != CurveBasis::points && style.profile == CurveProfile::tube ? flags | kColliderOpenEnded : flags;
    }
    // Hair reads from the normal how far from its axis it is hit.
    if (style.profile == CurveProfile::flat && (material.flags & kMaterialHair) == 0) flags |= kColliderFlatNormals;
    return flags | kColliderFlatCurves;
}

// Rays find where they are inside a shape without meeting its surface.
bool only_bounds_volume(const Node& node, const Material& material) {
    constexpr uint32_t kNeeded = kMaterialBoundary | kMaterialVaryingMedium;
    return (material.flags & (kNeeded | kMaterialEmits | kMaterialMix)) == kNeeded &&
           (node.shape == Shape::box || node.shape == Shape::sphere || (node.shape == Shape::cylinder && node.caps));
}

}  // namespace

void refuse_size(const Node& node) {
    throw Error(node.origin, fmt::format("'{}' reaches beyond {:g} m, or its transform is not finite", node.name,
                                         kLargestCoordinate));
}

Collider make_collider(const Node& node, const Placement& placement, const dmat4& to_world, Index material_index,
                       const Material& material) {
    if (!is_invertible(to_world) && node.shape != Shape::mesh)
        throw Error(node.origin, fmt::format("the transform of '{}' squashes it flat", node.name));

    Collider collider{};
    collider.shape = node.has_curves() ? ShapeKind::curves : kind_of(node.shape);
    collider.material = material_index;
    collider.first_light = collider.moved_lights = collider.mesh = kNone;
    place_collider(collider, to_world);
    if (!std::all_of(collider.to_world, collider.to_world + 12, [](float x) { return fabsf(x) <= kLargestCoordinate; }))
        refuse_size(node);
    const std::pair<bool, uint32_t> flags[] = {
        {!placement.camera_visible, kRayCamera},
        {!placement.casts_shadow, kRayShadow},
        {placement.camera_only && (material.flags & kMaterialEmits) == 0 && !holds_paths(material), kRayBounce},
        {placement.holdout, kColliderHoldout},
        {placement.shadow_catcher, kColliderShadowCatcher},
        {!node.caps && node.shape != Shape::mesh, kColliderOpenEnded},
        {only_bounds_volume(node, material), kColliderOnlyVolume},
        {may_let_rays_through(material, node.mesh.get()), kColliderCutOut}};
    for (const auto& [on, flag] : flags) collider.flags |= on ? flag : 0;
    if (node.has_curves()) collider.flags |= curve_flags(*node.mesh, placement, material);
    if (node.shape != Shape::mesh) store(collider.half_size, half_size(node));
    return collider;
}

void check_reach(const Node& node, const Collider& collider, vec3 reach) {
    if (collider.shape == ShapeKind::plane) return;
    const vec3 in_world = linear_to_world(collider).magnitudes() * reach + absolute(translation(collider));
    if (!(max_component(in_world) <= 2 * kLargestCoordinate)) refuse_size(node);
}

}  // namespace blitray
