// The stage that adds the light of the lamps which a ray passes through on its way.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/lights.h"
#include "kernels/media/transmittance.h"

namespace blitray {

// A little generous, for the rounding of a small ball far away.
BLITRAY_FN bool passes_near(const Ray& ray, float end, vec3 center, float radius) {
    const vec3 to_center = center - ray.origin;
    const vec3 nearest = ray.direction * clamp(dot(to_center, ray.direction), 0, end);
    return length_squared(to_center - nearest) <= 1.01f * square(radius) + 1e-12f * length_squared(to_center);
}

// The lamps are the first of the lights. Among many, the light tree finds those near the ray; it knows nothing of where
// they are in a world of a batch, which chooses by power.
class LampsNearRay {
public:
    BLITRAY_FN LampsNearRay(const RenderView& view, const Ray& ray, float end)
        : scene_(view.scene),
          ray_(ray),
          end_(end),
          uses_tree_(scene_.lamp_count > kFewLamps && view.settings.light_selection == LightSelection::tree &&
                     !scene_.light_tree.empty()) {}

    // None after the last.
    BLITRAY_FN int32_t next() {
        while (!uses_tree_ && place_ < scene_.lamp_count) {
            const auto lamp = bit_cast<LampLight>(scene_.lights[place_++]);
            if (has_size(lamp) && passes_near(ray_, end_, to_vec3(lamp.position), lamp.radius)) return place_ - 1;
        }
        while (uses_tree_ && place_ != kNone) {
            const LightNode& node = scene_.light_tree[place_];
            const bool is_near = passes_near(ray_, end_, to_vec3(node.center), node.radius);
            place_ = is_near && node.child >= 0 && !has_moved_children(node.child) ? node.child : after(place_);
            if (is_near && node.child < 0 && ~node.child < scene_.lamp_count) return ~node.child;
        }
        return kNone;
    }

private:
    static constexpr int32_t kFewLamps = 32;

    // The next node that is not beneath this one.
    BLITRAY_FN int32_t after(int32_t node) const {
        for (int32_t parent = 0; (parent = scene_.light_tree[node].parent) != kNone; node = parent) {
            if (scene_.light_tree[parent].child == node) return node + 1;
        }
        return kNone;
    }

    const SceneView& scene_;
    const Ray& ray_;
    float end_;
    bool uses_tree_;
    int32_t place_ = 0;
};

// Weighed by MIS. The ray goes as far as `end`.
template <Features Mask>
BLITRAY_COLD_FN vec3 light_of_lamp(const RenderView& view, const Path path, float end, int32_t index) {
    const SceneView& scene = view.scene;
    const auto lamp = bit_cast<LampLight>(scene.lights[index]);
    if (!has_size(lamp) || (path.from_camera() && (lamp.flags & kLampHidden) != 0)) return vec3(0);
    const Receiver origin = path.mis_origin();
    const LampHit hit = meet_lamp(lamp, origin.position, path.ray.direction);
    const float distance = hit.distance - path.interior.mis_distance;
    if (!(distance >= 0 && distance < end && hit.distance < kFar)) return vec3(0);
    vec3 radiance = lamp_emission(scene, lamp, -path.ray.direction);
    radiance *= media_transmittance<Mask>(scene, path.interior.solids, path.ray, distance);
    if (path.weight.pdf == 0 || lamp.tree_leaf == kNone) return radiance;
    const float choice = view.settings.light_selection == LightSelection::tree
                             ? light_tree_probability(scene, origin, lamp.tree_leaf)
                             : outcome_probability(scene.light_power, index);
    return radiance *
           found_light_weight(view.settings, path.weight.pdf, scene.local_light_probability * choice * hit.pdf);
}

template <Features Mask>
BLITRAY_FN void add_lamps(Step<Mask>& step, float end) {
    Path& path = step.path;
    if (!step.scene.has(kLamps) || path.has(kInSubsurface)) return;
    LampsNearRay near(step.view, path.ray, end);
    for (int32_t lamp = near.next(); lamp != kNone; lamp = near.next())
        add_radiance(step, light_of_lamp<Mask&(kMedia | kVolumes | kGraphs | kMovingLight)>(step.view, path, end, lamp),
                     lamp_source(step.scene, lamp));
}

}  // namespace blitray
