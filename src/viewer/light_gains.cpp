#include "viewer/light_gains.h"

#include <utility>
#include "edit/navigation.h"
#include "scene/light_groups.h"

namespace blitray {

void apply_light_gains(Editor& editor) {
    if (editor.light_gains.empty() || editor.workspace.is_rearranging()) return;
    editor.workspace.edit("light gains", [gains = std::exchange(editor.light_gains, {})](Draft& draft) {
        const Scene& scene = draft.scene();
        const LightGroups groups(scene);
        const auto multiply = [&](Item item, uint32_t group, const char* key) {
            const auto gain = gains.find(groups.names[group]);
            if (gain == gains.end()) return;
            const Field* field = find_field(fields_in(item.section), key);
            FieldValue value = get_field(scene, item, *field);
            const auto times = [&](float x) { return tidy(x * gain->second, 1e-4 * x * gain->second); };
            const auto each = [&](vec3 v) { return vec3(times(v.x), times(v.y), times(v.z)); };
            if (auto* number = std::get_if<float>(&value)) *number = times(*number);
            if (auto* color = std::get_if<vec3>(&value)) *color = each(*color);
            if (auto* input = std::get_if<ColorInput>(&value)) input->factor = each(input->factor);
            draft.set({item, field, value});
        };
        if (scene.environment.type != EnvironmentType::none) multiply({Section::environment, 0}, 0, "strength");
        for (Index i = 0; i < std::ssize(scene.lights); ++i)
            multiply({Section::light, i}, groups.of_lights[i], "color");
        for (Index i = 0; i < std::ssize(scene.materials); ++i) {
            const SceneMaterial& material = scene.materials[i];
            for (const auto& [key, shines] : {std::pair("emission_strength", material.emission.factor != vec3(0)),
                                              {"color", material.unlit},
                                              {"volume_emission", material.volume_emission.factor != vec3(0)},
                                              {"volume_blackbody", material.volume_temperature.factor > 0}}) {
                if (shines) multiply({Section::material, i}, groups.of_materials[i], key);
            }
        }
    });
}

}  // namespace blitray
