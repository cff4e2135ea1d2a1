// The stage for a ray that meets a glowing surface.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/lights.h"

namespace blitray {

template <Features Mask>
BLITRAY_FN void add_emission(Step<Mask>& step, const Collider& collider, uint32_t primitive, const Surface& surface) {
    Path& path = step.path;
    const Material& material = step.scene.materials[collider.material];
    const vec3 radiance = has_any(Mask, kGloss)
                              ? emitted<has_any(Mask, kLayers)>(step.scene, material, surface, -path.ray.direction)
                              : even_emission(material, surface, -path.ray.direction);
    if (max_component(radiance) == 0) return;
    float light_pdf = 0;
    if (path.weight.pdf != 0) {
        light_pdf = emitter_sample_pdf<Mask>(step.scene, step.settings.light_selection, path.mis_origin(), collider,
                                             primitive, surface.position, surface.normal);
    }
    add_radiance(step.settings, path, radiance * found_light_weight(step.settings, path.weight.pdf, light_pdf));
}

}  // namespace blitray
