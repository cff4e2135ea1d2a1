// The stage for a ray that meets a glowing surface.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/lights.h"

namespace blitray {

template <Features Mask>
BLITRAY_FN void add_emission(Step<Mask>& step, const Collider& collider, const GraphPoint& at) {
    const Surface& surface = at.surface;
    Path& path = step.path;
    const Material& material = step.scene.materials[collider.material];
    vec3 radiance = has_any(Mask, kGloss)
                        ? emitted<has_any(Mask, kLayers)>(step.scene, material, surface, -path.ray.direction)
                        : even_emission(material, surface, -path.ray.direction);
    if (max_component(radiance) == 0) return;
    if constexpr (has_any(Mask, kGraphs)) radiance *= driven_emission(at, material);
    float light_pdf = 0;
    if (path.weight.pdf != 0) {
        light_pdf = emitter_sample_pdf<Mask>(step.scene, step.settings.light_selection, path.mis_origin(), collider,
                                             at.triangle, surface.position, surface.normal, at.collider, at.ray.time);
    }
    add_radiance(step, radiance * found_light_weight(step.settings, path.weight.pdf, light_pdf),
                 material_source(collider.material));
}

}  // namespace blitray
