#include "viewer/panels/outliner.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "console/console.h"
#include "kernels/shading/srgb.h"
#include "viewer/panels/inspector.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

void draw_arrow(vec2 centre, bool open) {
    const float r = em(0.24f);
    const auto at = [&](float along, float across) {
        return to_imgui(centre + r * (open ? vec2(-across, along) : vec2(along, across)));
    };
    ImGui::GetWindowDrawList()->AddTriangleFilled(at(0.8f, 0), at(-0.7f, 1), at(-0.7f, -1),
                                                  ImGui::GetColorU32(ImGuiCol_TextDisabled));
}

// A dot in the colour of a material or light, and otherwise an outline of the shape.
void draw_icon(const Scene& scene, Item item, vec2 centre) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float r = em(0.32f);
    const ImU32 ink =
        ImGui::GetColorU32(item.section == Section::node ? kAccent : ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    const auto at = [&](float x, float y) { return to_imgui(centre + r * vec2(x, y)); };
    if (item.section == Section::material || item.section == Section::light) {
        const vec3 light = item.section == Section::light ? scene.lights[item.index].intensity : vec3(1);
        const vec3 c = linear_to_srgb(item.section == Section::light ? light / max(max_component(light), 1e-20f)
                                                                     : scene.materials[item.index].color.factor);
        return list.AddCircleFilled(at(0, 0), r, ImGui::GetColorU32({c.x, c.y, c.z, 1}));
    }
    const Shape shape = item.section == Section::node ? scene.nodes[item.index].shape : Shape::box;
    if (shape == Shape::sphere || shape == Shape::disk) return list.AddCircle(at(0, 0), r, ink);
    if (shape == Shape::mesh) return list.AddTriangle(at(0, -1), at(1, 0.8f), at(-1, 0.8f), ink);
    if (shape == Shape::plane || shape == Shape::quad)
        return list.AddQuad(at(-0.6f, -0.5f), at(1.1f, -0.5f), at(0.6f, 0.5f), at(-1.1f, 0.5f), ink);
    if (shape != Shape::group)
        return list.AddRect(at(-0.9f, -0.9f), at(0.9f, 0.9f), ink, shape == Shape::cylinder ? 0.5f * r : 0);
    list.AddLine(at(-1, 0), at(1, 0), ink);
    list.AddLine(at(0, -1), at(0, 1), ink);
}

std::string text_of(const Scene& scene, Item item) {
    if (is_single(item.section)) return title_of(section_name(item.section));
    if (item.index == kNone)
        return item.section == Section::node ? "Objects" : title_of(section_name(item.section)) + "s";
    return named(scene, item).name;
}

}  // namespace

std::pair<Section, std::string> Outliner::key_of(const OutlineRow& row) const {
    return {row.item.section, row.item.index == kNone ? "" : text_of(editor_.scene(), row.item)};
}

bool Outliner::is_open(const OutlineRow& row) const {
    return toggled_.contains(key_of(row)) != (row.item.index == kNone);
}

void Outliner::list_rows() {
    const std::vector<OutlineRow>& rows = editor_.workspace.snapshot().rows;
    const std::string wanted = lower_case(search_);
    shown_.clear();
    for (Index i = 0; i < std::ssize(rows);) {
        const OutlineRow& row = rows[i];
        const bool is_heading = row.item.index == kNone;
        if (is_heading ? row.end > i + 1 : row.searched.find(wanted) != std::string::npos) shown_.push_back(i);
        i = row.end == i + 1 || !wanted.empty() || is_open(row) ? i + 1 : row.end;
    }
    listed_ = editor_.workspace.snapshot().scene;
}

// Opens what hides it. Returns its place in the list, or none.
Index Outliner::reveal_selection() {
    const std::vector<OutlineRow>& rows = editor_.workspace.snapshot().rows;
    const auto target =
        static_cast<Index>(std::ranges::find(rows, *editor_.selected(), &OutlineRow::item) - rows.begin());
    for (Index i = 0; i<target; i = rows[i].end> target ? i + 1 : rows[i].end) {
        if (rows[i].end > target && !is_open(rows[i]) && toggled_.erase(key_of(rows[i])) == 0)
            toggled_.insert(key_of(rows[i]));
    }
    list_rows();
    const auto place = std::ranges::find(shown_, target);
    return place == shown_.end() ? kNone : static_cast<Index>(place - shown_.begin());
}

// Adds the rows from the active one to this.
void Outliner::select_up_to(Index last) {
    const std::vector<OutlineRow>& rows = editor_.workspace.snapshot().rows;
    const auto first =
        static_cast<Index>(std::ranges::find(rows, *editor_.selected(), &OutlineRow::item) - rows.begin());
    std::vector<Item> items = editor_.selection().items();
    for (const Index row : shown_) {
        if (row >= std::min(first, last) && row <= std::max(first, last) && rows[row].item.index != kNone)
            items.push_back(rows[row].item);
    }
    editor_.select_all(std::move(items));
}

bool Outliner::draw_row(Index index) {
    const Scene& scene = editor_.scene();
    const OutlineRow& row = editor_.workspace.snapshot().rows[index];
    const Item item = row.item;
    const bool is_heading = item.index == kNone;
    const bool has_arrow = row.end > index + 1 && search_.empty();
    const std::string text = text_of(scene, item);
    const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
    const float right = corner.x + ImGui::GetContentRegionAvail().x;
    const int depth = search_.empty() ? std::min(row.depth, 10) : std::min(row.depth, 1);
    const vec2 arrow = corner + vec2(em(0.7f) * static_cast<float>(std::max(depth - 1, 0)) + em(0.4f), em(0.5f));

    const bool clicked = ImGui::Selectable(fmt::format("##{}", index).c_str(), editor_.selection().contains(item));
    mark_item(fmt::format("outliner.{}.{}", section_name(item.section), text));
    const bool wants_menu = !is_heading && ImGui::IsItemClicked(1);
    const bool can_hide = item.section == Section::node && !is_heading;
    const bool visible = !can_hide || scene.nodes[item.index].visible;
    const float pointer = ImGui::GetMousePos().x;
    if (clicked && has_arrow && (is_heading || pointer < arrow.x + em(0.6f))) {
        if (toggled_.erase(key_of(row)) == 0) toggled_.insert(key_of(row));
        listed_ = nullptr;
    } else if (clicked && can_hide && pointer > right - em(1.4f)) {
        editor_.set_field({item, find_field(fields_of<Node>(), "visible"), !visible});
    } else if ((clicked || wants_menu) && !is_heading) {
        if (clicked && ImGui::GetIO().KeyCtrl) {
            editor_.toggle_selected(item);
        } else if (clicked && ImGui::GetIO().KeyShift && editor_.selected()) {
            select_up_to(index);
        } else if (clicked || !editor_.selection().contains(item)) {
            editor_.select(item);
        }
        revealed_ = editor_.selected();
    }

    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (has_arrow) draw_arrow(arrow, is_open(row));
    const bool has_icon = !is_heading && !is_single(item.section);
    const vec2 icon = arrow + vec2(em(1), 0);
    if (has_icon && item.section == Section::texture) {
        draw_thumbnail(thumbnails_, scene.textures[item.index], icon - em(0.5f), em(1));
    } else if (has_icon) {
        draw_icon(scene, item, icon);
    }
    const ImU32 ink = ImGui::GetColorU32(is_heading || !visible ? ImGuiCol_TextDisabled : ImGuiCol_Text);
    const std::string shown =
        is_heading ? fmt::format("{}  {}", text, with_commas(count_in(scene, item.section))) : text;
    const float left = icon.x + em(has_icon ? 0.85f : -0.35f);
    const std::string short_name = fitted(shown, right - (can_hide ? em(1.2f) : 0) - left);
    list.AddText({left, corner.y}, ink, short_name.c_str());
    if (short_name != shown) tooltip(shown);
    if (can_hide && (!visible || ImGui::IsItemHovered())) {
        list.AddCircle({right - em(0.6f), icon.y}, em(0.3f), ink);
        if (visible) list.AddCircleFilled({right - em(0.6f), icon.y}, em(0.15f), ink);
    }
    return wants_menu;
}

bool Outliner::draw() {
    if (std::exchange(editor_.wants_to_search, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    const bool searched = edit_text("##search", search_, "Search");
    mark_item("outliner.search");
    if (searched || listed_ != editor_.workspace.snapshot().scene) list_rows();
    ImGui::Spacing();

    ImGui::BeginChild("rows");
    const float row_height = ImGui::GetTextLineHeightWithSpacing();
    if (std::exchange(revealed_, editor_.selected()) != revealed_ && revealed_) {
        const float top = static_cast<float>(reveal_selection()) * row_height;
        const float scroll = ImGui::GetScrollY();
        if (top >= 0 && (top < scroll || top + row_height > scroll + ImGui::GetWindowHeight()))
            ImGui::SetScrollY(top - 0.5f * ImGui::GetWindowHeight());
    }
    bool wants_menu = false;
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(shown_.size()), row_height); clipper.Step();) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) wants_menu |= draw_row(shown_[i]);
    }
    ImGui::EndChild();
    return wants_menu;
}

}  // namespace blitray
