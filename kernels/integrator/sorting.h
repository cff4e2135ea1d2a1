// Adds light to a path, and sorts it into shading passes and light groups.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/lights.h"

namespace blitray {

// Places among SceneView::light_groups.
constexpr size_t kEnvironmentSource = 0;
BLITRAY_FN size_t material_source(int32_t material) { return size_t{1} + material; }
BLITRAY_FN size_t lamp_source(const SceneView& scene, int32_t lamp) { return 1 + scene.materials.size() + lamp; }
BLITRAY_FN size_t sun_source(const SceneView& scene, size_t sun) { return lamp_source(scene, scene.lamp_count) + sun; }

// Takes a light as sample_lights names it.
BLITRAY_FN size_t source_of_light(const SceneView& scene, int32_t light) {
    if (light < 0) return light == kNone ? kEnvironmentSource : sun_source(scene, kFirstSun - light);
    const int32_t collider = scene.lights[light].collider;
    return collider == kNone ? lamp_source(scene, light) : material_source(scene.colliders[collider].material);
}

BLITRAY_FN uint8_t group_of(const SceneView& scene, size_t source) {
    return scene.light_groups.empty() ? 0 : scene.light_groups[source];
}

BLITRAY_COLD_FN void add_sorted(const RenderView& view, uint32_t target, LightTag tag, vec3 radiance) {
    if ((target & kOnCatcher) != 0 || !is_finite(radiance) || radiance == vec3(0)) return;
    const auto add = [&](size_t layer, vec3 part) {
        add_to_sum(view.film.sorted[layer * view.film.sums.size() + pixel_of(target)], part);
    };
    if (view.scene.light_group_count > 0) add(view.scene.shading_passes + tag.group, radiance);
    if (view.scene.shading_passes == 0) return;
    const vec3 diffuse = radiance * vec3(tag.diffuse[0], tag.diffuse[1], tag.diffuse[2]) / float{UINT16_MAX};
    add(kDiffusePass, diffuse);
    add(tag.pass, radiance - diffuse);
}

// What the path's ray finds of a source.
template <Features Mask>
BLITRAY_FN void add_radiance(Step<Mask>& step, vec3 radiance, size_t source) {
    Path& path = step.path;
    radiance = clamped(step.settings, path.weight.throughput * radiance, path.history.bounces);
    path.light.radiance += radiance;
    if (!step.sorts_light()) return;
    LightTag tag = path.sorting.own;
    tag.group = group_of(step.scene, source);
    add_sorted(step.view, path.light.pixel, tag, radiance);
}

// For light that the path gets from this direction of a vertex. Its first vertex decides.
template <class Scatterer>
BLITRAY_FN LightTag tag_towards(const Path& path, const PathVertex& vertex, const Scatterer& scatterer, vec3 direction,
                                bool is_mirrored) {
    if (path.sorting.own.pass != kEmissionPass) return path.sorting.own;
    if (vertex.normal == vec3(0)) return {{}, kVolumePass};
    if (vertex.crosses(direction)) return {{}, kTransmissionPass};
    const glm::uvec3 share = (is_mirrored ? vec3(0) : scatterer.diffuse_share(direction)) * float{UINT16_MAX} + 0.5f;
    return {{static_cast<uint16_t>(share.x), static_cast<uint16_t>(share.y), static_cast<uint16_t>(share.z)},
            kGlossyPass};
}

}  // namespace blitray
