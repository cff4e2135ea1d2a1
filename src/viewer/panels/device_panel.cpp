#include "viewer/panels/device_panel.h"

#include <fmt/format.h>

#include "abi/layout_table.h"
#include "abi/released_structs.h"
#include "console/console.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

bool heading(const std::string& label, const std::string& id) {
    ImGui::PushStyleColor(ImGuiCol_Header, kBarBackground);
    const bool open = ImGui::CollapsingHeader((label + "###" + id).c_str(), ImGuiTreeNodeFlags_DefaultOpen);
    ImGui::PopStyleColor();
    mark_item("device." + id);
    return open;
}

void draw_memory(const RenderStatus& status) {
    constexpr size_t kMostRows = 12;
    if (!heading("Memory: " + format_bytes(status.device_bytes), "memory")) return;
    std::vector<MemoryUse> rows;
    for (const MemoryUse& use : status.memory) {
        if (use.bytes == 0) break;
        if (rows.size() < kMostRows || ImGui::GetStateStorage()->GetBool(ImGui::GetID("all"))) rows.push_back(use);
    }
    for (const MemoryUse& use : rows) {
        const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
        const float width = ImGui::GetContentRegionAvail().x;
        const float share = static_cast<float>(use.bytes) / static_cast<float>(rows[0].bytes);
        ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(corner), to_imgui(corner + vec2(share * width, em(1.05f))),
                                                  ImGui::GetColorU32(ImGuiCol_PlotHistogram, 0.5f), em(0.15f));
        const std::string size = format_bytes(use.bytes);
        const float size_at = width - ImGui::CalcTextSize(size.c_str()).x;
        put_text(fitted(" " + use.name, size_at - em(0.5f)));
        ImGui::GetWindowDrawList()->AddText(to_imgui(corner + vec2(size_at, 0)), ImGui::GetColorU32(ImGuiCol_Text),
                                            size.c_str());
    }
    bool* all = ImGui::GetStateStorage()->GetBoolRef(ImGui::GetID("all"));
    ImGui::Checkbox("Every buffer", all);
}

// ImGui would also break a number at its point.
std::string wrapped_at_spaces(std::string text) {
    const float width = ImGui::GetContentRegionAvail().x;
    for (size_t line = 0, space = text.find(' '); space != std::string::npos;) {
        const size_t next = text.find(' ', space + 1);
        if (ImGui::CalcTextSize(&text[line], &text[std::min(next, text.size())]).x > width)
            text[(line = space + 1) - 1] = '\n';
        space = next;
    }
    return text;
}

// Texture references that are not in use are left out.
void draw_struct_rows(const StructLayout& layout, const std::byte* bytes, size_t offset, const std::string& prefix) {
    for (const LayoutField& field : layout.fields) {
        const StructLayout* inner = find_layout(field.type);
        for (size_t i = 0; inner != nullptr && i < field.count; ++i) {
            const size_t at = field.offset + i * inner->size;
            int32_t first = 0;
            memcpy(&first, bytes + at, sizeof first);
            if (field.count > 1 && first == kNone) continue;
            draw_struct_rows(*inner, bytes + at, offset + at,
                             field.count > 1 ? fmt::format("{}[{}].", field.name, i) : field.name + ".");
        }
        if (inner != nullptr || field.name.starts_with("padding")) continue;
        ImGui::TableNextColumn();
        put_dim(std::to_string(offset + field.offset));
        ImGui::TableNextColumn();
        put_text(prefix + field.name);
        tooltip(
            fmt::format("{} {}{}", field.type, field.name, field.count > 1 ? fmt::format("[{}]", field.count) : ""));
        ImGui::TableNextColumn();
        put_text(wrapped_at_spaces(field_values_text(field, bytes)));
    }
}

template <class T>
void draw_struct(const std::string& name, const std::string& array, Index index, const T& value,
                 const std::string& more = "") {
    if (!heading(fmt::format("{} {}", name, index), more.empty() ? name : name + std::to_string(index))) return;
    put_wrapped(fmt::format("{} bytes at offset {} of the {} buffer{}", sizeof value, with_commas(index * sizeof value),
                            array, more),
                ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    if (!ImGui::BeginTable(name.c_str(), 3)) return;
    ImGui::TableSetupColumn("offset", ImGuiTableColumnFlags_WidthFixed, em(1.8f));
    draw_struct_rows(*find_layout("Blitray" + name), reinterpret_cast<const std::byte*>(&value), 0, "");
    ImGui::EndTable();
}

}  // namespace

void draw_device_panel(const RenderStatus& status) {
    const ImVec4 dim = ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled);
    put_wrapped(status.device_description.substr(0, status.device_description.find(", compute")));
    put_dim(counted(status.triangles, "triangle"));
    put_dim("The last change uploaded " +
            (status.last_upload < 1000 ? counted(status.last_upload, "byte") : format_bytes(status.last_upload)));
    draw_memory(status);
    const DeviceStructs& structs = status.structs;
    if (structs.collider_index == kNone)
        return put_wrapped("Select a collider to see its structs, read back from the device.", dim);
    draw_struct("Collider", "colliders", structs.collider_index, as_released(structs.collider, structs.bvh_root));
    draw_struct("Material", "materials", structs.collider.material, as_released(structs.material));
    for (const auto& [index, texture] : structs.textures) {
        draw_struct("Texture", "texture structs", index, texture,
                    fmt::format("; its texels are at offset {} of texel buffer {}", with_commas(texture.offset),
                                texture.buffer));
    }
}

void draw_warnings(const Snapshot& snapshot, const RenderStatus& status) {
    constexpr size_t kMostShown = 200;
    for (const std::vector<Warning>* warnings : {&snapshot.warnings, &status.warnings}) {
        for (const Warning& warning : std::span(*warnings).first(std::min(warnings->size(), kMostShown))) {
            Location location = warning.location;
            location.file = std::filesystem::path(location.file).filename();
            put_dim(location_prefix(location));
            put_wrapped(warning.message, warning.asset_missing ? kTrouble : ImGui::GetStyleColorVec4(ImGuiCol_Text));
            ImGui::Spacing();
        }
    }
}

}  // namespace blitray
