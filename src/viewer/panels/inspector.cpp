#include "viewer/panels/inspector.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <regex>

#include "edit/additions.h"
#include "kernels/shading/srgb.h"
#include "scene/conductors.h"
#include "scene/node_table.h"
#include "viewer/file_actions.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/number_widgets.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr float kLabelShare = 0.36f;

std::string help_of(const Field& field) {
    std::string help(field.help);
    std::erase(help, '`');
    if (field.kind == FieldKind::color || (field.kind == FieldKind::color_input && !field.is_vector))
        help += " Linear red, green and blue.";
    return fmt::format("{}\n\n{}{}", help, field.key, field.unit.empty() ? "" : fmt::format(", in {}", field.unit));
}

// One that is too long for its column has a line to itself.
void draw_label(const std::string& label, const std::string& help) {
    const float start = ImGui::GetCursorPosX();
    const float width = kLabelShare * room();
    ImGui::AlignTextToFramePadding();
    put_text(label);
    tooltip(help);
    if (width_of(label) < width - em(0.3f)) ImGui::SameLine();
    ImGui::SetCursorPosX(start + width);
    ImGui::SetNextItemWidth(room());
}

bool group_heading(std::string_view heading, bool starts_open) {
    ImGui::PushStyleColor(ImGuiCol_Header, kBarBackground);
    const bool open =
        ImGui::CollapsingHeader(std::string(heading).c_str(), starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0);
    ImGui::PopStyleColor();
    mark_item(fmt::format("group.{}", heading));
    return open;
}

// A row for each: its place and its colour. The many of a curve that was sampled are only counted.
bool edit_stops(const std::string& id, const Field& field, RampStops& stops, float scene_size) {
    constexpr size_t kMostRows = 32;
    if (stops.size() > kMostRows) put_dim(counted(stops.size(), "stop"));
    bool changed = false;
    for (size_t i = 0; stops.size() <= kMostRows && i < stops.size(); ++i) {
        const std::string row = fmt::format("{}.{}", id, i);
        ImGui::PushID(static_cast<int>(i));
        changed |= drag_numbers(row, field, {&stops[i].place, 1}, 0.25f * room(), scene_size);
        stops[i].place =
            clamp(stops[i].place, i > 0 ? stops[i - 1].place : -kFar, i + 1 < stops.size() ? stops[i + 1].place : kFar);
        ImGui::SameLine();
        changed |= edit_color(row + ".color", field, stops[i].color, room(), scene_size);
        ImGui::PopID();
    }
    return changed;
}

Index conductor_of(const SceneMaterial& material) {
    const auto* found = std::ranges::find_if(kConductors, [&](const Conductor& metal) {
        return to_vec3(metal.eta.data()) == material.conductor_eta.factor &&
               to_vec3(metal.k.data()) == material.conductor_k.factor;
    });
    return found == kConductors.end() ? kNone : static_cast<Index>(found - kConductors.begin());
}

// Whether a material's group holds anything but defaults.
bool is_in_use(const Scene& scene, Item item, FieldTable::const_iterator first) {
    if (item.section != Section::material) return false;
    Scene plain;
    plain.materials.emplace_back();
    const auto end =
        std::find_if(first + 1, fields_of<SceneMaterial>().end(), [](const Field& f) { return !f.heading.empty(); });
    return std::any_of(first, end, [&](const Field& f) {
        return f.storage && get_field(scene, item, f) != get_field(plain, {Section::material, 0}, f);
    });
}

}  // namespace

void draw_thumbnail(Thumbnails& thumbnails, const SceneTexture& texture, vec2 corner, float side) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const auto at = [&](float x, float y) { return to_imgui(corner + vec2(x, y) * side); };
    const auto shown = [](vec3 linear) {
        const vec3 c = linear_to_srgb(glm::min(linear, 1.0f));
        return ImGui::GetColorU32({c.x, c.y, c.z, 1});
    };
    const ImU32 first = shown(texture.color1);
    const ImU32 second = shown(texture.color2);
    if (texture.pattern == Pattern::node) {
        const ImU32 color = ImGui::GetColorU32(ImGuiCol_Text);
        for (const float y : {0.2f, 0.8f}) list.AddLine(at(0.1f, y), at(0.5f, 0.5f), color);
        return list.AddRectFilled(at(0.45f, 0.28f), at(0.9f, 0.72f), color);
    }
    if (texture.pattern == Pattern::noise)
        return list.AddRectFilledMultiColor(at(0, 0), at(1, 1), first, second, first, second);
    if (texture.pattern == Pattern::checker) {
        list.AddRectFilled(at(0, 0), at(1, 1), second);
        list.AddRectFilled(at(0, 0), at(0.5f, 0.5f), first);
        list.AddRectFilled(at(0.5f, 0.5f), at(1, 1), first);
    } else if (texture.voxels != nullptr) {
        for (const float x : {0.1f, 0.35f})
            list.AddRect(at(x, x), at(x + 0.55f, x + 0.55f), ImGui::GetColorU32(ImGuiCol_Text));
    } else if (texture.image != nullptr) {
        list.AddImage(texture_id(thumbnails.texture_of(texture.image)), at(0, 0), at(1, 1));
    } else {
        list.AddLine(at(0, 0), at(1, 1), ImGui::GetColorU32(kTrouble));
        list.AddLine(at(1, 0), at(0, 1), ImGui::GetColorU32(kTrouble));
    }
}

void Inspector::draw(Item item) {
    const Scene& scene = editor_.scene();
    const float radius = editor_.workspace.snapshot().bounds.radius();
    if (!editor_.workspace.is_previewing()) scene_size_ = radius > 0 ? radius : 1;
    if (const size_t count = editor_.selection().items().size(); count > 1 && item == editor_.selected())
        put_wrapped(fmt::format("{} are selected. An edit changes all of its kind.", count), kAccent);
    if (!is_single(item.section)) draw_name(item);
    if (item.section == Section::texture) draw_picture(scene.textures[item.index].image);
    if (item.section == Section::environment) draw_picture(scene.environment.image);
    if (item.section == Section::camera && ImGui::Button("Look through it", {room(), 0}))
        editor_.look_through(item.index);
    draw_fields(item);
    if (item.section == Section::material || item.section == Section::texture || item.section == Section::environment)
        draw_graph(item);
    if (item.section != Section::node) return;
    if (has_surface(scene.nodes[item.index]) || scene.nodes[item.index].material != kNone)
        return draw_material_of(item.index);
    draw_materials_of_parts();
}

void Inspector::draw_materials_of_parts() {
    constexpr size_t kMostShown = 24;
    std::set<Index> materials;
    for (const Index node : editor_.selection().nodes()) {
        const Index material = editor_.shown_material(node);
        if (material != kNone && materials.size() < kMostShown) materials.insert(material);
    }
    if (materials.empty() || !group_heading("Materials of its parts", true)) return;
    for (const Index material : materials) {
        if (wide_button(fitted(editor_.scene().materials[material].name, room() - em(1))))
            editor_.select(Item{Section::material, material});
    }
}

// The nodes that it reads, each beneath its first reader and under a heading of its own.
void Inspector::draw_graph(Item root) {
    const Scene& scene = editor_.scene();
    std::set<Item> seen = {root};
    for (std::vector<Item> pending = {root}; !pending.empty();) {
        const Item item = pending.back();
        pending.pop_back();
        if (item != root) {
            const SceneTexture& node = scene.textures[item.index];
            if (group_heading(as_label(fmt::format("{}: {}", node.name, description_of(node.node.type).name)), false))
                draw_fields(item);
        }
        const FieldTable& fields = fields_of(scene, item);
        for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
            const std::optional<Item> input = reference_in(scene, item, *field);
            if (input && input->section == Section::texture && input->index != kNone &&
                scene.textures[input->index].pattern == Pattern::node && seen.insert(*input).second)
                pending.push_back(*input);
        }
    }
}

void Inspector::draw_name(Item item) {
    const Named& source = named(editor_.scene(), item);
    ImGui::PushID(static_cast<int>(item.section));
    ImGui::PushID(item.index);
    const Location& origin = source.origin;
    draw_label(title_of(kind_of(editor_.scene(), item)),
               origin.line > 0 ? fmt::format("From {}, line {}", fs::path(origin.file).filename().string(), origin.line)
                               : "Its name.");
    if (item == editor_.selected() && std::exchange(editor_.wants_to_rename, false)) ImGui::SetKeyboardFocusHere();
    std::string name = source.name;
    if (edit_text("##name", name, "", ImGuiInputTextFlags_AutoSelectAll)) typed_ = name;
    mark_item(section_name(item.section) + ".name");
    if (ImGui::IsItemDeactivatedAfterEdit())
        editor_.workspace.edit("rename", [item, to = typed_](Draft& d) { d.rename(item, to); });
    ImGui::PopID();
    ImGui::PopID();
    ImGui::Spacing();
}

void Inspector::draw_picture(const std::shared_ptr<const Image>& image) {
    if (image == nullptr) return;
    const vec2 sides(image->width, image->height);
    ImGui::Image(texture_id(thumbnails_.texture_of(image)), to_imgui(sides * min(room() / sides.x, em(9) / sides.y)));
    constexpr const char* kFormats[] = {"8-bit grey", "8-bit colour", "16-bit colour", "32-bit float"};
    put_dim(fmt::format("{} x {}, {}, {}", image->width, image->height, kFormats[image->format],
                        format_bytes(image->texels.size())));
}

void Inspector::draw_material_of(Index node) {
    const Index material = editor_.shown_material(node);
    ImGui::Dummy({0, em(0.4f)});
    ImGui::Separator();
    ImGui::Dummy({0, em(0.2f)});
    if (material != kNone) return draw({Section::material, material});
    if (wide_button("New material"))
        editor_.workspace.edit("add material", [node](Draft& d) { add_material(d, node); });
}

void Inspector::draw_fields(Item item) {
    const FieldTable& fields = fields_of(editor_.scene(), item);
    ImGui::PushID(static_cast<int>(item.section));
    ImGui::PushID(item.index);
    bool open = true;
    for (auto field = fields.begin(); field != fields.end(); ++field) {
        if (!field->heading.empty()) open = group_heading(field->heading, is_in_use(editor_.scene(), item, field));
        // Of the shorthands only the list of metals says anything that the other fields do not.
        if (open && (field->storage || field->key == "conductor") && is_relevant(editor_.scene(), item, field->key))
            draw_field(item, *field);
    }
    ImGui::PopID();
    ImGui::PopID();
}

void Inspector::draw_field(Item item, const Field& field) {
    const std::string id = fmt::format("{}.{}", section_name(item.section), field.key);
    ImGui::PushID(id.c_str());
    const std::string help = help_of(field);
    draw_label(title_of(field.key), help);
    ImGui::BeginGroup();
    if (field.key == "node") {
        // Another type would have other keys.
        put_text(std::string(field.choices[std::get<int>(get_field(editor_.scene(), item, field))]));
    } else if (field.storage) {
        draw_value(item, field, id);
    } else {
        draw_choice(item, field, field.choices, conductor_of(editor_.scene().materials[item.index]));
    }
    ImGui::EndGroup();
    tooltip(help);
    ImGui::PopID();
}

void Inspector::draw_value(Item item, const Field& field, const std::string& id) {
    FieldValue value = get_field(editor_.scene(), item, field);
    const auto drag = [&](float* numbers, size_t count) {
        return drag_numbers(id, field, {numbers, count}, room(), scene_size_);
    };
    bool changed = false;
    switch (field.kind) {
        case FieldKind::flag:
            changed = ImGui::Checkbox("##flag", &std::get<bool>(value));
            mark_item(id);
            break;
        case FieldKind::integer: changed = drag_integers(id, field, {&std::get<int>(value), 1}, room()); break;
        case FieldKind::resolution:
            changed = drag_integers(id, field, {&std::get<glm::ivec2>(value).x, 2}, room());
            break;
        case FieldKind::number: changed = drag(&std::get<float>(value), 1); break;
        case FieldKind::pair: changed = drag(&std::get<vec2>(value).x, 2); break;
        case FieldKind::vector:
        case FieldKind::triple:
        case FieldKind::extent:
            changed = drag(&std::get<vec3>(value).x, 3) && !(field.range.excludes_zero && value == FieldValue(vec3(0)));
            break;
        case FieldKind::color: changed = edit_color(id, field, std::get<vec3>(value), room(), scene_size_); break;
        case FieldKind::matrix: {
            glm::mat4 rows = transpose(std::get<glm::mat4>(value));
            for (int r = 0; r < 3; ++r)
                changed |= drag_numbers(fmt::format("{}.{}", id, r), field, {&rows[r].x, 4}, room(), scene_size_);
            value = transpose(rows);
            break;
        }
        case FieldKind::distortion: {
            const std::span numbers = std::get<Distortion>(value).coefficients;
            for (size_t i = 0; i < numbers.size(); i += 2)
                changed |= drag_numbers(fmt::format("{}.{}", id, i), field, numbers.subspan(i, 2), room(), scene_size_);
            break;
        }
        case FieldKind::stops: changed = edit_stops(id, field, std::get<RampStops>(value), scene_size_); break;
        case FieldKind::keyframes: draw_keyframes(item, field, std::get<Keyframes>(value)); break;
        case FieldKind::choice: draw_choice(item, field, field.choices, std::get<int>(value)); break;
        case FieldKind::text: draw_text(item, field, std::get<std::string>(value)); break;
        case FieldKind::file: draw_file(item, field); break;
        case FieldKind::scalar_input: draw_input(item, field, id, std::get<ScalarInput>(value)); break;
        case FieldKind::color_input: draw_input(item, field, id, std::get<ColorInput>(value)); break;
        default: {
            Item target = *reference_in(editor_.scene(), item, field);
            if (item.section == Section::node && target.section == Section::material)
                target.index = editor_.shown_material(item.index);
            if (const auto chosen = draw_reference(id, target.section, target.index))
                editor_.set_field({item, &field, *chosen});
        }
    }
    if (changed) editor_.preview_field({item, &field, value});
}

// A key holds what is keyed already, or else the item's place or colour.
void Inspector::draw_keyframes(Item item, const Field& field, Keyframes keyframes) {
    const Scene& scene = editor_.scene();
    const std::vector<float> frames = frames_of(keyframes);
    const float now = scene.render.frame;
    const bool has_key = std::ranges::count(frames, now) > 0;
    if (!frames.empty())
        put_dim(fmt::format("{}, {:g} to {:g}", counted(frames.size(), "key"), frames.front(), frames.back()));
    const bool is_pressed =
        ImGui::Button(fmt::format("{} frame {:g}", has_key ? "Clear" : "Key", now).c_str(), {room(), 0});
    mark_item("button.Key");
    if (!is_pressed) return;

    std::vector<const Field*> keyed;
    for (const Track& track : keyframes) keyed.push_back(track.field);
    for (const std::string_view key : {"position", "rotate", "scale", "target", "color"}) {
        const Field* usual = find_field(fields_of(scene, item), key);
        if (frames.empty() && usual != nullptr && is_relevant(scene, item, key)) keyed.push_back(usual);
    }
    for (const Field* each : keyed) set_key(keyframes, *each, now, storage_of(scene, item, *each));
    if (has_key) remove_keys(keyframes, now);
    editor_.set_field({item, &field, keyframes});
}

void Inspector::draw_choice(Item item, const Field& field, const std::vector<std::string_view>& choices, int current) {
    const bool open =
        ImGui::BeginCombo("##choice", current == kNone ? "Choose..." : as_label(std::string(choices[current])).c_str());
    if (!open) return mark_item(fmt::format("{}.{}", section_name(item.section), field.key));
    for (int i = 0; i < std::ssize(choices); ++i) {
        const std::string choice(choices[i]);
        if ((field.key == "shape" && choice == "mesh") || (field.key == "pattern" && choice == "node")) continue;
        const bool chosen = ImGui::Selectable(as_label(choice).c_str(), i == current);
        mark_item("choice." + choice);
        if (!chosen || i == current) continue;
        const bool lacks_image =
            item.section == Section::environment
                ? editor_.scene().environment.file.empty() && editor_.scene().environment.image == nullptr
                : item.section == Section::texture && editor_.scene().textures[item.index].file.empty() &&
                      editor_.scene().textures[item.index].embedded == nullptr;
        if (choice == "image" && lacks_image) {
            choose_file(item);
        } else if (field.kind == FieldKind::text) {
            editor_.set_field({item, &field, choice});
        } else if (field.storage) {
            editor_.set_field({item, &field, i});
        } else {
            editor_.workspace.edit(std::string(field.key),
                                   [item, &field, choice](Draft& d) { d.set_shorthand(item, field, choice); });
        }
    }
    ImGui::EndCombo();
}

void Inspector::choose_file(Item item) {
    editor_.file_request = {"Choose a file", item.section == Section::node ? kModelExtensions : kImageExtensions,
                            scene_folder(editor_), false,
                            [this, item, version = editor_.workspace.snapshot().scene](const fs::path& file) {
                                if (version == editor_.workspace.snapshot().scene)
                                    editor_.set_field({item, find_field(fields_in(item.section), "file"), file});
                            }};
}

void Inspector::draw_file(Item item, const Field& field) {
    const auto file = std::get<fs::path>(get_field(editor_.scene(), item, field));
    if (ImGui::Button(as_label(file.empty() ? "Choose..." : fitted(file.filename().string(), room() - em(1))).c_str(),
                      {room(), 0}))
        choose_file(item);
}

void Inspector::draw_text(Item item, const Field& field, std::string text) {
    if (item.section == Section::render && field.key == "camera") {
        std::vector<std::string_view> cameras;
        for (const SceneCamera& camera : editor_.scene().cameras) cameras.emplace_back(camera.name);
        return draw_choice(item, field, cameras,
                           find_item(editor_.scene(), Section::camera, text).value_or(Item{}).index);
    }
    // A list is typed with commas.
    if (field.is_list) text = fmt::to_string(fmt::join(lines_of(text), ", "));
    if (edit_text("##text", text, "default"))
        typed_ = field.is_list ? std::regex_replace(text, std::regex(" *, *"), "\n") : text;
    mark_item(fmt::format("{}.{}", section_name(item.section), field.key));
    if (ImGui::IsItemDeactivatedAfterEdit()) editor_.set_field({item, &field, typed_});
}

template <class Input>
void Inspector::draw_input(Item item, const Field& field, const std::string& id, Input input) {
    const float side = ImGui::GetFrameHeight();
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    bool changed = false;
    if constexpr (std::is_same_v<Input, ColorInput>) {
        changed = field.is_vector ? drag_numbers(id, field, {&input.factor.x, 3}, room() - side - gap, scene_size_)
                                  : edit_color(id, field, input.factor, room() - side - gap, scene_size_);
    } else {
        changed = drag_numbers(id, field, {&input.factor, 1}, room() - side - gap, scene_size_);
    }
    if (changed) editor_.preview_field({item, &field, input});

    ImGui::SameLine(0, gap);
    const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
    if (ImGui::Button("##texture", {side, side})) ImGui::OpenPopup("textures");
    mark_item(id + ".texture");
    if (input.texture != kNone) {
        draw_thumbnail(thumbnails_, editor_.scene().textures[input.texture], corner, side);
    } else {
        ImGui::GetWindowDrawList()->AddCircleFilled(to_imgui(corner + 0.5f * side), em(0.15f),
                                                    ImGui::GetColorU32(ImGuiCol_TextDisabled));
    }
    if (!ImGui::BeginPopup("textures")) return;
    const Input before = input;
    if constexpr (std::is_same_v<Input, ScalarInput>) {
        const char* channels[] = {"Red", "Green", "Blue", "Alpha", "Auto", "Luminance", "Mean"};
        for (int i = 0; i < std::ssize(channels) && input.texture != kNone; ++i) {
            if (i % 4 > 0) ImGui::SameLine();
            if (ImGui::RadioButton(channels[i], input.channel == static_cast<Channel>(i)))
                input.channel = static_cast<Channel>(i);
        }
    }
    if (const std::optional<Index> chosen = choose_among(Section::texture, input.texture)) {
        // A first texture is shown in full, as when a file names it alone.
        if (input.texture == kNone && *chosen != kNone && field.unit.empty()) input.factor = decltype(input.factor)(1);
        input.texture = *chosen;
    }
    if (input != before) editor_.set_field({item, &field, input});
    ImGui::EndPopup();
}

std::optional<Index> Inspector::choose_among(Section section, Index current) {
    const Scene& scene = editor_.scene();
    if (ImGui::IsWindowAppearing()) {
        filter_.clear();
        ImGui::SetKeyboardFocusHere();
    }
    ImGui::SetNextItemWidth(em(18));
    edit_text("##filter", filter_, "Search");
    const std::string wanted = lower_case(filter_);
    std::vector<Index> shown = {kNone};
    for (const OutlineRow& row : editor_.workspace.snapshot().rows) {
        if (row.item.section == section && row.item.index != kNone && row.searched.find(wanted) != std::string::npos)
            shown.push_back(row.item.index);
    }
    std::optional<Index> chosen;
    const float height = section == Section::texture ? em(2) : em(1);
    const float row_height = height + ImGui::GetStyle().ItemSpacing.y;
    ImGui::BeginChild("list", {em(18), min(static_cast<float>(shown.size()) * row_height, em(20))});
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(shown.size()), row_height); clipper.Step();) {
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
            const Index index = shown[row];
            const std::string name = index == kNone ? "None" : named(scene, {section, index}).name;
            vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
            if (ImGui::Selectable(fmt::format("##{}", index).c_str(), index == current, 0, {0, height})) chosen = index;
            mark_item("choice." + name);
            if (section == Section::texture && index != kNone)
                draw_thumbnail(thumbnails_, scene.textures[index], corner, height);
            if (section == Section::texture) corner += vec2(height + em(0.5f), 0.5f * (height - em(1)));
            ImGui::GetWindowDrawList()->AddText(to_imgui(corner), ImGui::GetColorU32(ImGuiCol_Text), name.c_str());
        }
    }
    ImGui::EndChild();
    if (chosen) ImGui::CloseCurrentPopup();
    return chosen == current ? std::nullopt : chosen;
}

std::optional<Index> Inspector::draw_reference(const std::string& id, Section section, Index current) {
    const std::string name = current == kNone ? "None" : named(editor_.scene(), {section, current}).name;
    if (!ImGui::BeginCombo("##reference", as_label(fitted(name, room() - em(2.2f))).c_str(),
                           ImGuiComboFlags_HeightLargest)) {
        mark_item(id);
        return std::nullopt;
    }
    const std::optional<Index> chosen = choose_among(section, current);
    ImGui::EndCombo();
    return chosen;
}

}  // namespace blitray
