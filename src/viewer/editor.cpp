#include "viewer/editor.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "console/console.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

constexpr std::string_view kChangedOnDisk = "Changed on disk";

std::string line_at(const Location& location) {
    constexpr int64_t kLargestShown = 64 << 20;
    if (location.line == 0 || stamp_of(location.file).size > kLargestShown) return "";
    try {
        std::istringstream lines(read_text(location.file));
        std::string line;
        for (int i = 0; i < location.line; ++i) std::getline(lines, line);
        return fmt::format("{} |  {}", location.line,
                           printable(line.substr(0, std::min<size_t>(line.find('\r'), 160))));
    } catch (const Error&) {
        return "";
    }
}

}  // namespace

std::string short_text(const Error& error) {
    Location location = error.location();
    location.file = std::filesystem::path(location.file).filename();
    return location_prefix(location) + error.cause();
}

Editor::Editor(const DeviceChoice& device, const std::function<void()>& wake)
    : renderer(device, wake),
      workspace({[this](const Error& error) { complain(error); },
                 [this](OpenScene::Change change, bool differs) {
                     if (!differs && change == OpenScene::Change::file) file_error.clear();
                     // An asset that has turned up may be all that a broken file lacked.
                     file_changed_ |= differs && (change == OpenScene::Change::file || !file_error.empty());
                     assets_changed_ |= change == OpenScene::Change::assets;
                 }},
                wake),
      device_(device),
      wake_(wake) {}

void Editor::update() {
    if (workspace.update()) follow_snapshot();
    follow_disk();
    renderer.deliver_captures();
    const SceneCamera& camera = scene().cameras[view_camera()];
    if (!through_camera_) return;
    try {
        view_ = in_world(camera, placements());
    } catch (const Error&) {
        return;  // a drag is taking its position through its target
    }
}

void Editor::follow_snapshot() {
    if (std::exchange(opening_, workspace.snapshot().opening) != opening_) {
        select(std::nullopt);
        isolated_.clear();
        light_gains.clear();
        is_playing = false;
        look_through(active_camera(scene()));
        file_error.clear();
        file_changed_ = assets_changed_ = false;
        for (const Warning& warning : workspace.snapshot().warnings) print_warning(warning);
    }
    selection_.follow(workspace.snapshot());
    if (std::exchange(scene_denoises_, scene().render.denoise) != scene_denoises_) options.denoise = scene_denoises_;
    if (is_isolating()) isolate();
}

void Editor::follow_disk() {
    if (workspace.is_previewing() || !workspace.is_idle() ||
        (!questions.empty() && questions.front().title == kChangedOnDisk))
        return;
    if (std::exchange(assets_changed_, false)) {
        workspace.run([](OpenScene& open) { open.document().reload(); }, [this] { file_error.clear(); },
                      [this](const Error& error) { show_file_error(error); });
    }
    if (!std::exchange(file_changed_, false)) return;
    if (!workspace.has_unsaved_edits()) return reload_from_disk();
    questions.push_back({std::string(kChangedOnDisk),
                         fmt::format("Something else has changed {}, and there are unsaved edits here. After a reload, "
                                     "Undo brings them back.",
                                     workspace.snapshot().source.filename().string()),
                         {{"Reload", [this] { reload_from_disk(); }}, {"Keep my edits"}}});
}

void Editor::reload_from_disk() {
    workspace.run([](OpenScene& open) { open.reload_file(); },
                  [this] {
                      file_error.clear();
                      tell("Reloaded " + workspace.snapshot().source.filename().string());
                  },
                  [this](const Error& error) { show_file_error(error); });
}

const std::vector<Placement>& Editor::placements() {
    if (placed_version_ == workspace.version()) return placements_.placements();
    SceneEdits edits{std::exchange(placed_scene_, workspace.snapshot().scene) != workspace.snapshot().scene};
    edits.add(std::exchange(placed_overlay_, workspace.overlay()));
    edits.add(placed_overlay_);
    if (!placements_.follow(scene(), edits)) placements_ = PlacementCache(scene());
    placed_version_ = workspace.version();
    return placements_.placements();
}

void Editor::toggle_selected(Item item) {
    std::vector<Item> items = selection_.items();
    if (std::erase(items, item) == 0) items.push_back(item);
    select_all(std::move(items));
}

void Editor::toggle_isolation() {
    if (is_isolating()) return isolated_.clear();
    for (const Index node : selection_.nodes()) isolated_.insert(scene().nodes[node].name);
    isolate();
}

void Editor::isolate() {
    Scene shown = *workspace.snapshot().scene;
    std::vector<bool> stays(shown.nodes.size());
    const auto keep = [&](Index node) {
        for (; node != kNone && !stays[node]; node = shown.nodes[node].parent) stays[node] = true;
    };
    for (const SceneLight& light : shown.lights) keep(light.parent);
    for (Index i = 0; i < std::ssize(shown.nodes); ++i) {
        const Index material = shown_material(i);
        if (isolated_.contains(shown.nodes[i].name) || (material != kNone && shown.materials[material].glows()))
            keep(i);
    }
    for (size_t i = 0; i < stays.size(); ++i) shown.nodes[i].visible &= stays[i];
    isolated_scene_ = std::make_shared<Scene>(std::move(shown));
}

void Editor::start_render(std::variant<PictureOrder, AnimationOrder> order) {
    notice = {};
    is_playing = false;
    final_render = std::make_shared<FinalRender>(device_, std::move(order), wake_);
}

Bounds Editor::selection_bounds() { return bounds_of(workspace.snapshot(), scene(), placements(), selection_.nodes()); }

SceneCamera& Editor::move_view() {
    through_camera_ = false;
    view_.near_clip = view_.far_clip = 0;  // they were set for the camera's own place
    return view_;
}

void Editor::look_through(Index camera) {
    try {
        view_ = in_world(scene().cameras.at(camera), placements());
        through_camera_ = true;
    } catch (const Error& error) {
        complain(error);
    }
}

Index Editor::view_camera() const {
    const std::optional<Item> camera = find_item(scene(), Section::camera, view_.name);
    return camera ? camera->index : active_camera(scene());
}

// Of a vector, the others take only the numbers that have changed.
std::vector<FieldEdit> Editor::spread(const FieldEdit& edit) {
    std::set<Item> others;
    for (Item item : selection_.items()) {
        if (edit.item.section == Section::material && item.section == Section::node)
            item = {Section::material, shown_material(item.index)};
        if (item.section == edit.item.section && item.index != kNone &&
            &fields_of(scene(), item) == &fields_of(scene(), edit.item))
            others.insert(item);
    }
    std::vector<FieldEdit> edits = {edit};
    if (others.erase(edit.item) == 0 || edit.field->kind == FieldKind::keyframes) return edits;
    for (const Item item : others) {
        if (!is_relevant(scene(), item, edit.field->key)) continue;
        auto* numbers = std::get_if<vec3>(&edits.emplace_back(FieldEdit{item, edit.field, edit.value}).value);
        if (numbers == nullptr || edit.field->kind == FieldKind::color) continue;
        const auto now = [&](Item of) { return std::get<vec3>(get_field(scene(), of, *edit.field)); };
        *numbers = glm::mix(*numbers, now(item), glm::equal(*numbers, now(edit.item)));
    }
    return edits;
}

void Editor::set_field(const FieldEdit& edit) {
    const auto change = [edit, all = spread(edit)](Draft& draft) {
        for (const FieldEdit& each : all) draft.set(each);
        if (edit.field->key != "file") return;
        // The file would count for nothing beside another type or pattern that the table spells out.
        if (edit.item.section == Section::environment) draft.set(edit.item, "type", "\"image\"");
        if (edit.item.section == Section::texture && draft.scene().textures[edit.item.index].pattern != Pattern::image)
            draft.set(edit.item, "pattern", "\"image\"");
    };
    // A collider without a name of its own is named after its shape, so it is selected again by its place.
    workspace.edit(std::string(edit.field->key), change, [this, items = selection_.items()] {
        if (std::ranges::all_of(items, [&](Item item) { return item.index < count_in(scene(), item.section); }))
            select_all(items);
    });
}

void Editor::tell(const std::string& text) { notice = {text, false, std::chrono::steady_clock::now()}; }

// A refused edit has no line in the file to point at.
void Editor::complain(const Error& error) {
    print_error(error.location(), error.cause());
    const bool in_own_text =
        error.location().file.starts_with(workspace.snapshot().source.string()) && error.location().line > 0;
    notice = {in_own_text ? error.cause() : short_text(error), true, std::chrono::steady_clock::now()};
}

void Editor::show_file_error(const Error& error) {
    print_error(error.location(), error.cause());
    file_error = short_text(error);
    file_error_line = line_at(error.location());
}

std::string kind_of(const Scene& scene, Item item) {
    const auto choice = [&](const char* key) {
        const Field& field = *find_field(fields_in(item.section), key);
        return std::string(field.choices.at(std::get<int>(get_field(scene, item, field))));
    };
    if (item.section == Section::node) return scene.nodes[item.index].file.empty() ? choice("shape") : "model";
    return item.section == Section::light ? choice("type") + " light" : section_name(item.section);
}

std::string title_of(std::string_view key) {
    std::string title(key);
    std::ranges::replace(title, '_', ' ');
    for (const auto& [word, capitals] : {std::pair("ior", "IOR"),
                                         {"fov", "FOV"},
                                         {"uv", "UV"},
                                         {"dpi", "DPI"},
                                         {"fps", "Frame rate"},
                                         {"spp", "Samples"}}) {
        const size_t at = (" " + title + " ").find(fmt::format(" {} ", word));
        if (at != std::string::npos) title.replace(at, strlen(word), capitals);
    }
    if (!title.empty() && title[0] >= 'a' && title[0] <= 'z') title[0] = static_cast<char>(title[0] - 'a' + 'A');
    return title;
}

}  // namespace blitray
