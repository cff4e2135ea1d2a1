#include "viewer/panels/graph_panel.h"

#include <fmt/format.h>
#include <utility>
#include "scene/node_table.h"
#include "scene/text.h"
#include "viewer/panels/inspector.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

// In heights of the font.
constexpr float kBoxWidth = 10, kColumnWidth = 13, kRowHeight = 1.2f, kTitleHeight = 1.5f;

Index source_of(const Scene& scene, Item item, const Field& field) { return reference_in(scene, item, field)->index; }

// A material has too many to show them all, so it has the usual ones and those in use.
std::vector<const Field*> inputs_of(const Scene& scene, Item item) {
    const std::set<std::string_view> usual = {"color",  "roughness", "metallic", "transmission", "emission",
                                              "normal", "bump",      "alpha",    "displacement"};
    std::vector<const Field*> inputs;
    for (const Field& field : fields_of(scene, item)) {
        const std::optional<Item> source = reference_in(scene, item, field);
        if (source && source->section == Section::texture &&
            (item.section != Section::material || source->index != kNone || usual.contains(field.key)))
            inputs.push_back(&field);
    }
    return inputs;
}

void draw_wire(vec2 from, vec2 to) {
    const vec2 bend(max(0.5f * fabsf(to.x - from.x), em(1)), 0);
    ImGui::GetWindowDrawList()->AddBezierCubic(to_imgui(from), to_imgui(from + bend), to_imgui(to - bend), to_imgui(to),
                                               ImGui::GetColorU32(ImGuiCol_TextDisabled), em(0.12f));
}

// Returns whether the pointer is on it.
bool draw_socket(const std::string& name, vec2 point, bool is_linked) {
    const bool is_pointed = ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) &&
                            length(to_vec2(ImGui::GetMousePos()) - point) < em(0.6f);
    ImGui::GetWindowDrawList()->AddCircleFilled(
        to_imgui(point), em(is_pointed ? 0.38f : 0.27f),
        is_linked ? ImGui::GetColorU32(kAccent) : ImGui::GetColorU32(ImGuiCol_TextDisabled));
    mark_point(name, point);
    return is_pointed;
}

}  // namespace

// It stays while one of its nodes is selected.
std::optional<Item> GraphPanel::root() {
    const Scene& scene = editor_.scene();
    Item item = editor_.selected().value_or(Item{});
    if (item.section == Section::node) item = {Section::material, editor_.shown_material(item.index)};
    if ((item.section == Section::material && item.index != kNone) || item.section == Section::environment) {
        const std::string name = item.section == Section::material ? named(scene, item).name : "";
        if (std::exchange(root_name_, name) != name) {
            loose_.clear();
            pan_ = vec2(0);
        }
        root_section_ = item.section;
    }
    return root_section_ == Section::environment ? Item{Section::environment, 0}
                                                 : find_item(scene, Section::material, root_name_);
}

// Each box lies to the left of all that read it.
std::vector<GraphPanel::Box> GraphPanel::lay_out(Item root) const {
    const Scene& scene = editor_.scene();
    std::vector<Box> boxes;  // each after those that it reads
    std::map<Item, size_t> places;
    const std::function<void(Item)> visit = [&](Item item) {
        if (!places.try_emplace(item).second) return;
        Box box{item, inputs_of(scene, item), item == root ? 0 : 1};
        for (auto input = box.inputs.rbegin(); input != box.inputs.rend(); ++input) {
            if (const Index source = source_of(scene, item, **input); source != kNone)
                visit({Section::texture, source});
        }
        places[item] = append(boxes, box);
    };
    for (const std::string& name : loose_) {
        if (const std::optional<Item> item = find_item(scene, Section::texture, name)) visit(*item);
    }
    visit(root);
    std::map<int, float> heights;
    for (size_t i = boxes.size(); i-- > 0;) {
        Box& box = boxes[i];
        box.corner = {-kColumnWidth * static_cast<float>(box.column) - kBoxWidth, heights[box.column]};
        heights[box.column] += kTitleHeight + kRowHeight * static_cast<float>(box.inputs.size()) + 1;
        for (const Field* input : box.inputs) {
            const Index source = source_of(scene, box.item, *input);
            if (source == kNone) continue;
            int& column = boxes[places[{Section::texture, source}]].column;
            column = std::max(column, box.column + 1);
        }
    }
    return boxes;
}

void GraphPanel::link(Item item, const Field& field, Index texture) {
    const Scene& scene = editor_.scene();
    if (const Index before = source_of(scene, item, field); before != kNone) loose_.insert(scene.textures[before].name);
    FieldValue value = get_field(scene, item, field);
    std::visit(
        [&](auto& input) {
            if constexpr (requires { input.texture; }) {
                // A first texture is shown in full, as when a file names it alone.
                if (input.texture == kNone && field.unit.empty()) input.factor = decltype(input.factor)(1);
                input.texture = texture;
            } else if constexpr (std::is_same_v<decltype(input), int&>) {
                input = texture;
            }
        },
        value);
    editor_.workspace.edit("wire", [edit = FieldEdit{item, &field, value}](Draft& draft) { draft.set(edit); });
}

void GraphPanel::draw_box(const Box& box, const std::vector<Box>& boxes, vec2 origin) {
    const Scene& scene = editor_.scene();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](const Box& of, float x, float y) {
        return glm::round(origin + (of.corner + vec2(x, y)) * em(1));
    };
    const auto output_of = [&](const Box& of) { return at(of, kBoxWidth, 0.5f * kTitleHeight); };
    const bool is_node = box.item.section == Section::texture;
    const std::string name = is_single(box.item.section) ? "Environment" : named(scene, box.item).name;
    const ImVec2 corner = to_imgui(at(box, 0, 0));
    const ImVec2 end = to_imgui(
        at(box, kBoxWidth,
           kTitleHeight + kRowHeight * static_cast<float>(box.inputs.size()) + (box.inputs.empty() ? 0 : 0.3f)));
    list.AddRectFilled(corner, end, ImGui::GetColorU32(ImGuiCol_FrameBg), em(0.3f));
    list.AddRectFilled(corner, to_imgui(at(box, kBoxWidth, kTitleHeight)),
                       ImGui::GetColorU32(is_node ? ImGuiCol_Border : ImGuiCol_Header), em(0.3f));
    if (editor_.selection().contains(box.item)) list.AddRect(corner, end, ImGui::GetColorU32(kAccent), em(0.3f));
    if (is_node) draw_thumbnail(thumbnails_, scene.textures[box.item.index], at(box, 0.3f, 0.25f), em(1));
    list.AddText(to_imgui(at(box, is_node ? 1.6f : 0.5f, 0.25f)), ImGui::GetColorU32(ImGuiCol_Text),
                 fitted(name, em(kBoxWidth - 2.2f)).c_str());
    mark_point("graph." + name, at(box, 0.5f * kBoxWidth, 0.5f * kTitleHeight));

    const bool is_pressed =
        ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem) && ImGui::IsMouseClicked(0);
    bool is_on_socket = is_node && draw_socket(fmt::format("graph.{}.out", name), output_of(box), true);
    if (is_on_socket && is_pressed) wired_ = box.item.index;
    if (is_node && wired_ == box.item.index) draw_wire(output_of(box), to_vec2(ImGui::GetMousePos()));
    float y = kTitleHeight + 0.2f;
    for (const Field* input : box.inputs) {
        const Index source = source_of(scene, box.item, *input);
        const vec2 socket = at(box, 0, y + 0.5f);
        list.AddText(to_imgui(at(box, 0.7f, y)), ImGui::GetColorU32(ImGuiCol_Text),
                     fitted(title_of(input->key), em(kBoxWidth - 1)).c_str());
        y += kRowHeight;
        if (source != kNone)
            draw_wire(output_of(*std::ranges::find(boxes, Item{Section::texture, source}, &Box::item)), socket);
        if (!draw_socket(fmt::format("graph.{}.{}", name, input->key), socket, source != kNone)) continue;
        is_on_socket = true;
        if (wired_ != kNone && ImGui::IsMouseReleased(0)) link(box.item, *input, wired_);
        if (source != kNone && is_pressed) link(box.item, *input, kNone);
    }
    if (is_pressed && !is_on_socket && ImGui::IsMouseHoveringRect(corner, end)) editor_.select(box.item);
}

void GraphPanel::draw_node_menu() {
    if (!ImGui::BeginPopup("nodes")) return;
    constexpr int kColumns = 3;
    const std::vector<NodeDescription>& all = node_descriptions();
    for (size_t i = 0; i < all.size(); ++i) {
        const std::string type(all[i].name);
        if (i % kColumns > 0) ImGui::SameLine();
        if (ImGui::Selectable(title_of(type).c_str(), false, 0, {em(7), 0})) {
            const auto name = std::make_shared<std::string>();
            editor_.workspace.edit(
                "add node",
                [=](Draft& draft) {
                    *name = draft.add(Section::texture, type, {{"node", quote(type)}});
                },
                [this, name] {
                    loose_.insert(*name);
                    editor_.select(Section::texture, *name);
                });
        }
        mark_item("choice." + type);
        tooltip(all[i].help);
    }
    ImGui::EndPopup();
}

void GraphPanel::draw() {
    const std::optional<Item> top = root();
    if (!top) return put_dim("Select an object, a material or the environment.");
    if (editor_.selected() && editor_.selected()->section == Section::texture)
        loose_.insert(named(editor_.scene(), *editor_.selected()).name);
    if (ImGui::Button("Add node")) ImGui::OpenPopup("nodes");
    mark_item("button.Add node");
    tooltip(
        "Drag from a node's dot to an input to wire it. Click an input to cut its wire. Drag the background to pan.");
    draw_node_menu();
    const vec2 corner = to_vec2(ImGui::GetWindowPos());
    const vec2 origin = corner + vec2(ImGui::GetWindowWidth() - em(0.8f), em(0.6f)) + pan_ * em(1);
    ImGui::InvisibleButton("canvas", to_imgui(glm::max(to_vec2(ImGui::GetContentRegionAvail()), 1.0f)));
    if (ImGui::IsItemActive() && wired_ == kNone && !ImGui::IsMouseClicked(0))
        pan_ += to_vec2(ImGui::GetIO().MouseDelta) / em(1);
    if (ImGui::IsItemHovered()) pan_ += 2.0f * vec2(ImGui::GetIO().MouseWheelH, ImGui::GetIO().MouseWheel);
    const std::vector<Box> boxes = lay_out(*top);
    for (const Box& box : boxes) draw_box(box, boxes, origin);
    if (!ImGui::IsMouseDown(0)) wired_ = kNone;
}

}  // namespace blitray
