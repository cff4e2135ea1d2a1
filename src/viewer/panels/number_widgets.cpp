#include "viewer/panels/number_widgets.h"

#include <algorithm>

#include <fmt/format.h>

#include "edit/navigation.h"
#include "kernels/shading/srgb.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

// Per pixel of dragging.
float pace_of(const Field& field, float value, float scene_size) {
    const bool is_size = field.range.excludes_zero && field.kind != FieldKind::vector;
    if (field.unit == "degrees") return 0.25f;
    if (field.unit == "stops") return 0.02f;
    if (field.unit == "K") return 20;
    if (field.unit == "nm") return 2;
    if (field.unit == "m" && field.kind == FieldKind::vector) return 0.002f * scene_size;
    if (field.unit == "m") return 0.005f * max(fabsf(value), is_size ? 1e-4f * scene_size : 0.01f * scene_size);
    if (field.unit == "1/m") return 0.005f * max(value, 1 / scene_size);
    return 0.004f * max(fabsf(value), is_size ? 0.01f : 1);
}

// With its unit, and as many digits as fit.
std::string format_for(const Field& field, float value, float width) {
    const std::string unit =
        field.unit == "degrees"
            ? "°"
            : (field.unit.empty() ? "" : fmt::format(" {}", field.unit == "1/m" ? "/m" : field.unit));
    int digits = 6;
    while (digits > 1 && width_of(fmt::format("{:.{}g}{}", value, digits, unit)) > width - em(0.2f)) --digits;
    return fmt::format("%.{}g{}", digits, unit);
}

// Lays out `count` boxes side by side.
template <class Draw>
bool in_a_row(const std::string& id, size_t count, float width, Draw draw) {
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    bool changed = false;
    for (size_t i = 0; i < count; ++i) {
        const std::string name = count == 1 ? id : fmt::format("{}.{}", id, i);
        if (i > 0) ImGui::SameLine(0, gap);
        ImGui::SetNextItemWidth((width + gap) / static_cast<float>(count) - gap);
        changed |= draw(("##" + name).c_str(), i);
        mark_item(name);
    }
    return changed;
}

}  // namespace

bool drag_numbers(const std::string& id, const Field& field, std::span<float> numbers, float width, float scene_size) {
    const auto low = static_cast<float>(field.range.low);
    const auto high = static_cast<float>(field.range.high);
    return in_a_row(id, numbers.size(), width, [&](const char* label, size_t i) {
        const float pace = pace_of(field, numbers[i], scene_size);
        float value = numbers[i];
        // ImGui is not given the range, or it would slow to a share of it.
        if (!ImGui::DragFloat(label, &value, pace, 0, 0, format_for(field, value, ImGui::CalcItemWidth()).c_str(),
                              ImGuiSliderFlags_NoRoundToFormat) ||
            !is_finite(value))
            return false;
        const bool dragged = ImGui::IsMouseDragging(0, 0) && !ImGui::GetIO().WantTextInput;
        if (dragged) value = tidy(value, pace * (ImGui::GetIO().KeyAlt ? 0.01 : 1));
        value = std::clamp(value, low, high);
        if (value == 0 && field.range.excludes_zero && field.kind != FieldKind::vector) return false;
        numbers[i] = value;
        return true;
    });
}

bool drag_integers(const std::string& id, const Field& field, std::span<int> numbers, float width) {
    return in_a_row(id, numbers.size(), width, [&](const char* label, size_t i) {
        if (!ImGui::DragInt(label, &numbers[i], max(0.1f, 0.01f * static_cast<float>(numbers[i])), 0, 0,
                            fmt::format("%d{}{}", field.unit.empty() ? "" : " ", field.unit).c_str()))
            return false;
        numbers[i] = static_cast<int>(std::clamp<double>(numbers[i], field.range.low, field.range.high));
        return true;
    });
}

// The boxes are linear, as in the file. The picker is sRGB, and keeps a brightness above 1.
bool edit_color(const std::string& id, const Field& field, vec3& color, float width, float scene_size) {
    const float swatch = ImGui::GetFrameHeight();
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const float brightness = max(max_component(color), 1);
    vec3 shown = linear_to_srgb(color / brightness);
    ImGui::PushID(id.c_str());
    if (ImGui::ColorButton("##swatch", {shown.x, shown.y, shown.z, 1},
                           ImGuiColorEditFlags_NoTooltip | ImGuiColorEditFlags_NoDragDrop))
        ImGui::OpenPopup("picker");
    mark_item(id + ".swatch");
    bool changed = false;
    if (ImGui::BeginPopup("picker")) {
        ImGui::SetNextItemWidth(em(14));
        changed = ImGui::ColorPicker3(
            "##picker", &shown.x,
            ImGuiColorEditFlags_NoSidePreview | ImGuiColorEditFlags_NoSmallPreview | ImGuiColorEditFlags_DisplayHex);
        mark_item("picker");
        for (int i = 0; changed && i < 3; ++i) {
            const float linear = srgb_to_linear(shown[i]) * brightness;
            color[i] = max(tidy(linear, 1e-3 * linear), field.range.excludes_zero ? 1e-6f : 0);
        }
        ImGui::EndPopup();
    }
    ImGui::PopID();
    ImGui::SameLine(0, gap);
    return drag_numbers(id, field, {&color.x, 3}, width - swatch - gap, scene_size) || changed;
}

}  // namespace blitray
