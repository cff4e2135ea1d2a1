// The stage for a ray that meets a surface.
#pragma once

#include "kernels/integrator/emission.h"
#include "kernels/integrator/scatter.h"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/visibility.h"

namespace blitray {

// The area of UV space that a ray cone of this width covers.
BLITRAY_FN float uv_footprint(const Surface& surface, float cone_width) {
    return square(cone_width) / length(cross(surface.dp_du, surface.dp_dv));
}

// Returns the material that scatters, or null if the ray has passed or ended.
template <Features Mask>
BLITRAY_FN const Material* shade_mix(Step<Mask>& step, const Collider& collider, const GraphPoint& at,
                                     PathVertex vertex) {
    const Material& material = step.scene.materials[collider.material];
    if (!has_any(Mask, kGraphs) || (material.flags & kMaterialMix) == 0 || step.path.has(kInSubsurface))
        return &material;
    const MixChoice choice = choose_part(at, material, step.sampler.number(Draw::mix));
    step.path.weight.throughput *= choice.weight;
    if (has_any(Mask, kBoundaries) && choice.passes) {
        // As for shadow rays, which do not enter what casts no shadow.
        const bool front = at.side() > 0;
        if ((material.flags & kMaterialSolid) != 0 && (casts_shadow(collider) || !front))
            vertex.beyond = vertex.beyond.crossed(collider.material, front);
        pass_through(step, vertex, at.ray.length);
    }
    return choice.material == kNone ? nullptr : &step.scene.materials[choice.material];
}

template <Features Mask>
BLITRAY_FN void shade_hit(Step<Mask>& step, const Hit& hit) {
    const SceneView& scene = step.scene;
    Path& path = step.path;
    const int32_t index = collider_of(scene, hit);
    const Collider& collider = scene.colliders[index];
    const uint32_t flags = scene.materials[collider.material].flags;
    const bool emits = !has_any(Mask, kPhoton) && (flags & kMaterialEmits) != 0;
    const bool hides_back = has_any(Mask, kGloss) && path.from_camera() && (flags & kMaterialHiddenBack) != 0;
    if (!has_any(Mask, kRareFeatures) && !emits && !hides_back && !step.may_bounce()) return;

    const Surface surface =
        step.ahead != nullptr ? step.ahead->surface : hit_surface<Mask>(scene, collider, path.ray, hit);
    const bool front = dot(path.ray.direction, surface.normal) < 0;
    PathVertex vertex{surface.position, front ? surface.normal : -surface.normal, surface.error, path.interior.solids};
    if (hides_back && !front) return pass_through(step, vertex, hit.t);
    consult_guide(step, vertex);
    step.collider = index;
    if (has_any(Mask, kVisibility | kShadowCatchers) && shade_holdout(step, collider, vertex)) return;
    GraphPoint at{scene, surface, index, hit.primitive, -path.ray.direction, path.facts_at(hit.t)};
    if (emits) add_emission(step, collider, at);
    const Material* part = shade_mix(step, collider, at, vertex);
    if (has_any(Mask, kGraphs) && part == nullptr) return;
    const Material& material = *part;
    if (has_any(Mask, kVisibility) && pass_shadowless(step, collider, vertex, front, hit.t)) return;

    Interface interface { has_any(Mask, kSolids) && (flags & kMaterialSolid) != 0, front };
    if (interface.is_solid) {
        vertex.beyond = vertex.beyond.crossed(collider.material, front);
        interface.surrounding = (front ? path.interior.solids : vertex.beyond).filling(scene);
        if ((material.flags & kMaterialBoundary) != 0) return pass_through(step, vertex, hit.t);
        if (is_submerged(scene, collider.material, interface.surrounding)) {
            if (path.has(kShadowLike)) return;
            path.weight.pdf = 0;  // it stops light samples
            return pass_through(step, vertex, hit.t);
        }
    }
    if (!front && (material.flags & kMaterialBlackBack) != 0) return;
    // Light samples read a pane's finest mip level, and pass it after the last bounce too.
    const bool is_pane = has_any(Mask, kLayers) && (material.flags & kMaterialPane) != 0 && path.weight.pdf != 0;
    const bool is_driven = has_any(Mask, kGraphs) && (material.flags & kMaterialDriven) != 0;
    const float cone_width = at.ray.width;
    const bool uses_mipmaps = step.settings.mipmaps && (material.texture_mask != 0 || is_driven) && !is_pane;
    at.footprint = uses_mipmaps ? uv_footprint(surface, cone_width) : 0;
    GraphRegisters registers;
    const SlotReader read =
        is_driven ? driven_reader(at, material, registers) : SlotReader{scene, material, surface, at.footprint};
    if (is_pane && !step.may_bounce()) {
        path.weight.throughput *= pane_transmittance(read, at.wo);
        if (path.weight.throughput != vec3(0)) pass_through(step, vertex, hit.t);
        return;
    }
    if (has_any(Mask, kLayers) && (material.flags & kMaterialUnlit) != 0 && !path.has(kDiffused))
        return add_radiance(step, to_vec3(material.color) * vec3(surface.color * read.rare(kSlotColor)),
                            material_source(collider.material));
    if (step.may_bounce()) scatter(step, vertex, read, interface, cone_width);
}

}  // namespace blitray
