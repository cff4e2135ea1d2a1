#include "viewer/panels/material_library.h"

#include <utility>
#include "edit/material_presets.h"
#include "scene/variants.h"
#include "viewer/gl/window.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {

void give_preset(Editor& editor, size_t preset, const std::vector<Index>& nodes) {
    editor.workspace.edit("material", [=](Draft& draft) { apply_preset(draft, material_presets()[preset], nodes); });
}

void MaterialLibrary::draw_variants() {
    const Scene& scene = editor_.scene();
    const std::string shown = scene.render.variant;
    const float half = 0.5f * (room() - ImGui::GetStyle().ItemSpacing.x);
    ImGui::SetNextItemWidth(half);
    if (ImGui::BeginCombo("##variant",
                          shown.empty() ? "No variant" : as_label(fitted(shown, half - em(2.2f))).c_str())) {
        std::vector<std::string> names = variant_names(scene);
        names.insert(names.begin(), "");
        for (const std::string& name : names) {
            if (ImGui::Selectable(name.empty() ? "No variant" : as_label(name).c_str(), name == shown))
                editor_.set_field({{Section::render, 0}, find_field(fields_of<RenderSettings>(), "variant"), name});
            mark_item("choice." + name);
        }
        ImGui::EndCombo();
    } else {
        mark_item("variant");
        tooltip(
            "The variant that is shown, and that presets go into. 'blitray render --variant all' renders each in "
            "turn.");
    }
    ImGui::SameLine();
    ImGui::SetNextItemWidth(half);
    if (edit_text("##new", new_variant_, "New variant", ImGuiInputTextFlags_EnterReturnsTrue) &&
        !new_variant_.empty()) {
        editor_.workspace.edit("add variant",
                               [name = std::exchange(new_variant_, ""), nodes = editor_.selection().own_nodes()](
                                   Draft& draft) { add_variant(draft, name, nodes); });
    }
    mark_item("variant.new");
    tooltip("Select objects, and type a name. The variant starts with copies of their materials.");
}

void MaterialLibrary::draw_preset(size_t preset, float side) {
    const std::string name(material_presets()[preset].name);
    const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
    ImGui::InvisibleButton(name.c_str(), {side, side + em(1.3f)});
    mark_item("preset." + name);
    tooltip("Drag it on to an object, or double click it for the selection.");
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const std::shared_ptr<const Image> picture = balls_->picture(preset);
    list.AddRectFilled(to_imgui(corner), to_imgui(corner + side), ImGui::GetColorU32(kBarBackground));
    if (picture != nullptr)
        list.AddImage(texture_id(thumbnails_.texture_of(picture, true)), to_imgui(corner), to_imgui(corner + side));
    if (ImGui::IsItemHovered()) list.AddRect(to_imgui(corner), to_imgui(corner + side), ImGui::GetColorU32(kAccent));
    list.AddText(to_imgui(glm::round(corner + vec2(0.5f * (side - width_of(name)), side + em(0.1f)))),
                 ImGui::GetColorU32(ImGuiCol_Text), name.c_str());
    const std::vector<Index> selected = ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(0)
                                            ? editor_.selection().own_nodes()
                                            : std::vector<Index>();
    if (!selected.empty()) give_preset(editor_, preset, selected);
    if (!ImGui::BeginDragDropSource()) return;
    ImGui::SetDragDropPayload(kPresetPayload, &preset, sizeof preset);
    put_text(name);
    ImGui::EndDragDropSource();
}

void MaterialLibrary::draw() {
    if (!balls_) balls_.emplace(Window::wake);
    draw_variants();
    ImGui::Spacing();
    const float gap = em(0.3f);
    const auto columns = static_cast<size_t>(max((room() + gap) / (em(5.8f) + gap), 1));
    const float side = floorf((room() + gap) / static_cast<float>(columns) - gap);
    for (size_t preset = 0; preset < material_presets().size(); ++preset) {
        if (preset % columns > 0) ImGui::SameLine(0, gap);
        draw_preset(preset, side);
    }
}

}  // namespace blitray
