#include "viewer/panels/light_mixer.h"

#include "scene/light_groups.h"
#include "viewer/light_gains.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {

void draw_light_mixer(Editor& editor) {
    const RenderSettings& settings = editor.scene().render;
    if (!wants_light_groups(settings)) {
        put_wrapped(
            "With each light's share of the picture kept apart, lights can be rebalanced without rendering again.",
            ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
        if (wide_button("Keep light groups"))
            editor.set_field({{Section::render, 0},
                              find_field(fields_of<RenderSettings>(), "layers"),
                              settings.layers + (settings.layers.empty() ? "" : "\n") + "light_groups"});
        return;
    }
    for (const std::string& name : LightGroups(editor.scene()).names) {
        put_wrapped(name);
        float gain = editor.light_gains.contains(name) ? editor.light_gains[name] : 1;
        ImGui::SetNextItemWidth(room());
        if (ImGui::SliderFloat(("##" + name).c_str(), &gain, 0, 4, "%.2f times") && is_finite(gain))
            editor.light_gains[name] = clamp(gain, 0, 1e4f);
        mark_item("gain." + name);
    }
    ImGui::Spacing();
    ImGui::BeginDisabled(editor.light_gains.empty());
    if (wide_button("Apply to the lights")) apply_light_gains(editor);
    tooltip("Saving and rendering do this too.");
    if (wide_button("Reset")) editor.light_gains.clear();
    ImGui::EndDisabled();
}

}  // namespace blitray
