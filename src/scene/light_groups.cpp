#include "scene/light_groups.h"

#include <algorithm>
#include "scene/fields.h"
#include "scene/text.h"

namespace blitray {
namespace {

bool has_layer(const RenderSettings& settings, std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(layer_names(settings),
                               [&](const std::string& each) { return std::ranges::count(names, each) > 0; });
}

}  // namespace

std::vector<std::string> layer_names(const RenderSettings& settings) {
    std::string list = lower_case(settings.layers);
    std::ranges::replace_if(
        list, [](char c) { return c == ',' || c == ' '; }, '\n');
    return lines_of(list);
}

bool wants_shading_passes(const RenderSettings& settings) {
    return has_layer(settings, {"emission", "diffuse", "glossy", "transmission", "volume"});
}
bool wants_light_groups(const RenderSettings& settings) { return has_layer(settings, {"light_groups"}); }

LightGroups::LightGroups(const Scene& scene) {
    const auto enter = [&](const std::string& given, const std::string& otherwise) -> uint32_t {
        const std::string& name = given.empty() ? otherwise : given;
        if (const auto known = std::ranges::find(names, name); known != names.end()) return known - names.begin();
        if (names.size() < kMost) return append(names, name);
        names.back() = "others";
        return kMost - 1;
    };
    enter(scene.environment.light_group, "environment");
    for (const SceneLight& light : scene.lights) of_lights.push_back(enter(light.light_group, light.name));
    for (const SceneMaterial& material : scene.materials)
        of_materials.push_back(
            material.glows() || material.unlit || material.is_mix() ? enter(material.light_group, "emitters") : 0);
}

}  // namespace blitray
