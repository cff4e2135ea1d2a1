// Which of the film's sorted layers a scene asks for, and which light goes into which.
#pragma once

#include "scene/scene.h"

namespace blitray {

// As `render.layers` has them, in lower case.
std::vector<std::string> layer_names(const RenderSettings& settings);

bool wants_shading_passes(const RenderSettings& settings);
bool wants_light_groups(const RenderSettings& settings);

// A light without a `light_group` has one of its own name. The first group is the environment's.
struct LightGroups {
    static constexpr size_t kMost = 16;  // the last takes all the rest

    explicit LightGroups(const Scene& scene);

    std::vector<std::string> names;
    std::vector<uint32_t> of_lights, of_materials;
};

}  // namespace blitray
