#include "viewer/commands.h"

#include <algorithm>

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <utility>

#include "edit/additions.h"
#include "edit/navigation.h"
#include "edit/studio.h"
#include "edit/turntable.h"
#include "viewer/file_actions.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr int kCtrl = GLFW_MOD_CONTROL;
constexpr int kShift = GLFW_MOD_SHIFT;
constexpr int kAlt = GLFW_MOD_ALT;

// Makes an item, and selects it.
void add(Editor& editor, const std::string& label, Section section, const std::function<std::string(Draft&)>& make) {
    const auto name = std::make_shared<std::string>();
    editor.workspace.edit(
        label, [=](Draft& draft) { *name = make(draft); }, [&editor, section, name] { editor.select(section, *name); });
}

void duplicate_all(Editor& editor, const std::vector<Item>& items) {
    const auto names = std::make_shared<std::vector<std::string>>();
    editor.workspace.edit(
        "duplicate",
        [=](Draft& draft) {
            for (const Item item : items) names->push_back(draft.duplicate(item));
        },
        [&editor, items, names] {
            std::vector<Item> copies;
            for (size_t i = 0; i < items.size(); ++i) {
                if (const std::optional<Item> copy = find_item(editor.scene(), items[i].section, (*names)[i]))
                    copies.push_back(*copy);
            }
            editor.select_all(std::move(copies));
        });
}

// For the selected objects or, where none counts, for the whole product.
void add_on_stage(Editor& editor, const std::string& label, Section section, bool fits_selection,
                  const std::function<std::string(Draft&, const Stage&)>& make) {
    const std::vector<Index> nodes = fits_selection ? editor.selection().own_nodes() : std::vector<Index>();
    add(editor, "add " + label, section,
        [=, view = editor.view()](Draft& draft) { return make(draft, Stage(draft.scene(), nodes, view)); });
}

void set_sky(Editor& editor, const fs::path& file) {
    editor.select(Item{Section::environment, 0});
    editor.set_field({{Section::environment, 0}, find_field(fields_of<Environment>(), "file"), file});
}

void add_model_file(Editor& editor, const fs::path& file) {
    add(editor, "add " + file.filename().string(), Section::node,
        [file](Draft& draft) { return add_model(draft, file); });
}

void add_image_file(Editor& editor, const fs::path& file, Index node) {
    const Index material = node == kNone ? kNone : editor.shown_material(node);
    add(editor, "add " + file.filename().string(), Section::texture,
        [=](Draft& draft) { return add_image(draft, file, material, node); });
}

void store_view(Editor& editor) {
    const Index camera = editor.view_camera();
    editor.workspace.edit(
        "store view",
        [camera, view = editor.view()](Draft& draft) {
            for (const FieldEdit& edit : edits_to_store(view, draft.scene(), camera)) draft.set(edit);
        },
        [&editor, camera] { editor.look_through(camera); });
}

void frame_selection(Editor& editor) {
    Bounds bounds = editor.selection_bounds();
    const Item item = *editor.selected();
    if (bounds.empty() && item.section == Section::node) bounds.grow(vec3(editor.placements()[item.index].to_world[3]));
    if (item.section == Section::light) {
        const SceneLight& light = editor.scene().lights[item.index];
        bounds.grow(vec3(parent_matrix(editor.placements(), light.parent) * glm::dvec4(light.position, 1)));
    }
    frame(editor.move_view(), bounds, editor.scene().render.size);
}

void add_file_menu(Editor& e, std::vector<Command>& list) {
    list.insert(list.end(), {{"File", "New", {'N', kCtrl}, [&] { new_scene(e); }},
                             {"File", "Open...", {'O', kCtrl}, [&] { choose_and_open(e); }},
                             {"File", ""},
                             {"File", "Save", {'S', kCtrl}, [&] { save(e); }},
                             {"File", "Save as...", {'S', kCtrl | kShift}, [&] { save_as(e); }},
                             {"File", "Save viewport image...", {GLFW_KEY_F12, kShift}, [&] { save_image(e); }},
                             {"File", ""},
                             {"File", "Quit", {'Q', kCtrl}, [&] { close_viewer(e); }}});
}

void add_edit_menu(Editor& e, std::vector<Command>& list) {
    const Snapshot& snapshot = e.workspace.snapshot();
    const Item item = e.selected().value_or(Item{});
    const bool has_item = !is_single(item.section);
    const bool is_node = item.section == Section::node;
    const bool is_visible = is_node && e.scene().nodes[item.index].visible;
    const auto undo = [&] { e.workspace.run([](OpenScene& open) { open.document().undo(); }); };
    const auto redo = [&] { e.workspace.run([](OpenScene& open) { open.document().redo(); }); };
    const auto items = [&] {
        std::vector<Item> all = topmost(e.scene(), e.selection().items());
        std::erase_if(all, [](Item each) { return is_single(each.section); });
        return all;
    };
    const auto duplicate = [&e, items] { duplicate_all(e, items()); };
    const auto remove = [&e, items] {
        e.workspace.edit(
            "delete", [all = items()](Draft& d) { d.remove(all); }, [&e] { e.select(std::nullopt); });
    };
    const auto select_all = [&] {
        std::vector<Item> all;
        for (const Index node : product_nodes(e.scene())) all.push_back({Section::node, node});
        e.select_all(std::move(all));
    };
    const auto escape = [&] {
        if (std::exchange(e.box_use, BoxUse::none) == BoxUse::none) e.select(std::nullopt);
    };
    const auto hide = [=, &e] { e.set_field({item, find_field(fields_of<Node>(), "visible"), !is_visible}); };
    const bool queued = !e.workspace.is_idle();
    list.insert(
        list.end(),
        {{"Edit", "Undo " + snapshot.undo_label, {'Z', kCtrl}, undo, queued || !snapshot.undo_label.empty()},
         {"Edit", "Redo " + snapshot.redo_label, {'Z', kCtrl | kShift}, redo, queued || !snapshot.redo_label.empty()},
         {"", "Redo", {'Y', kCtrl}, redo},
         {"Edit", ""},
         {"Edit", "Duplicate", {'D', kCtrl}, duplicate, has_item},
         {"Edit", "Rename", {GLFW_KEY_F2}, [&] { e.wants_to_rename = e.options.shows_panels = true; }, has_item},
         {"Edit", is_node && !is_visible ? "Show" : "Hide", {'H'}, hide, is_node},
         {"Edit", "Delete", {GLFW_KEY_DELETE}, remove, has_item},
         {"Edit", ""},
         {"Edit", "Find", {'F', kCtrl}, [&] { e.wants_to_search = e.options.shows_panels = true; }},
         {"Edit", "Select all", {'A', kCtrl}, select_all},
         {"Edit", "Box select", {'B'}, [&] { e.box_use = BoxUse::selection; }},
         {"Edit", "Select nothing", {GLFW_KEY_ESCAPE}, escape},
         {"Edit", ""}});
    for (int i = 0; i < std::ssize(kToolNames); ++i) {
        const auto tool = static_cast<Tool>(i);
        list.push_back(
            {"Edit", kToolNames[i], {'1' + i}, [&e, tool] { e.options.tool = tool; }, true, e.options.tool == tool});
    }
    list.push_back({"Edit", "Snap", {}, [&] { e.options.snap = !e.options.snap; }, true, e.options.snap});
}

// What is added lands at the point that the view turns about, in a size that suits the view.
void add_add_menu(Editor& e, std::vector<Command>& list) {
    const vec3 at = e.view().target;
    const float size = 0.15f * length(e.view().position - at);
    const auto entry = [&](const std::string& label, Section section, const std::function<std::string(Draft&)>& make) {
        list.push_back({"Add", title_of(label), {}, [=, &e] { add(e, "add " + label, section, make); }});
    };
    const auto file_entry = [&](const std::string& what, const std::vector<std::string>& extensions,
                                const std::function<void(const fs::path&)>& then) {
        list.push_back({"Add", what + "...", {}, [=, &e] {
                            e.file_request = {"Add", extensions, scene_folder(e), false, then};
                        }});
    };
    const std::vector<std::string_view>& shapes = find_field(fields_of<Node>(), "shape")->choices;
    for (size_t i = 0; i < shapes.size(); ++i) {
        const auto shape = static_cast<Shape>(i);
        if (shape != Shape::mesh && shape != Shape::plane)
            entry(std::string(shapes[i]), Section::node, [=](Draft& d) { return add_shape(d, shape, at, size); });
    }
    file_entry("Model", kModelExtensions, [&](const fs::path& file) { add_model_file(e, file); });
    list.push_back({"Add", ""});
    for (const auto& ground :
         {std::pair("Plane", Ground::plane), {"Shadow catcher", Ground::shadow}, {"Sweep", Ground::sweep}}) {
        const auto make = [ground](Draft& d, const Stage& stage) { return add_ground(d, stage, ground.second); };
        list.push_back({"Add", ground.first, {}, [=, &e] { add_on_stage(e, "ground", Section::node, false, make); }});
    }
    list.push_back({"Add", "Turntable", {}, [&e] {
                        add(e, "add turntable", Section::node, [nodes = e.selection().own_nodes()](Draft& d) {
                            return add_turntable(d, nodes.empty() ? product_nodes(d.scene()) : nodes);
                        });
                        e.options.shows_timeline = true;
                    }});
    list.push_back({"Add", ""});
    list.push_back({"Add", "Area light", {'L'}, [&e] {
                        add_on_stage(e, "area light", Section::light, true, add_softbox);
                        e.options.tool = Tool::light;
                    }});
    for (const auto& light : {std::pair("point light", LightType::point),
                              {"spot light", LightType::spot},

                              {"sun", LightType::sun}})
        entry(light.first, Section::light,
              [=](Draft& d) { return add_light(d, light.second, at + vec3(0, size, 0), size); });
    file_entry("Sky image", kImageExtensions, [&](const fs::path& file) { set_sky(e, file); });
    entry("camera", Section::camera, [view = e.view()](Draft& d) { return add_camera(d, view); });
    list.push_back({"Add", ""});
    entry("material", Section::material, [](Draft& d) { return add_material(d, kNone); });
    entry("checker texture", Section::texture, [](Draft& d) { return add_pattern(d, Pattern::checker); });
    entry("noise texture", Section::texture, [](Draft& d) { return add_pattern(d, Pattern::noise); });
    file_entry("Image texture", kImageExtensions, [&](const fs::path& file) { add_image_file(e, file, kNone); });
}

void add_studio_menu(Editor& e, std::vector<Command>& list) {
    for (const Studio& studio : studios()) {
        const auto set_up = [&e, &studio] {
            e.workspace.edit("add studio", [&studio, view = e.view()](Draft& d) {
                add_studio(d, Stage(d.scene(), {}, view), studio);
            });
        };
        list.push_back({"Studio", studio.name, {}, set_up});
    }
}

void add_render_menu(Editor& e, std::vector<Command>& list) {
    const bool has_caustics = e.scene().render.caustics;
    const auto switch_caustics = [&e, has_caustics] {
        e.set_field({{Section::render, 0}, find_field(fields_of<RenderSettings>(), "caustics"), !has_caustics});
    };
    list.insert(list.end(), {{"Render", "Render picture", {GLFW_KEY_F12}, [&] { render_picture(e); }},
                             {"Render", "Render region", {'B', kCtrl}, [&] { e.box_use = BoxUse::render; }},
                             {"Render", "Render animation...", {GLFW_KEY_F12, kCtrl}, [&] { render_animation(e); }},
                             {"Render", ""},
                             {"Render", "Caustics", {}, switch_caustics, true, has_caustics}});
}

void add_view_menu(Editor& e, std::vector<Command>& list) {
    const auto toggle = [&](const char* label, KeyPress key, bool& flag) {
        list.push_back({"View", label, key, [&flag] { flag = !flag; }, true, flag});
    };
    const bool can_frame =
        e.selected() && (e.selected()->section == Section::node || e.selected()->section == Section::light);
    list.insert(
        list.end(),
        {{"View", "Frame selection", {'F'}, [&] { frame_selection(e); }, can_frame},
         {"View",
          "Frame all",
          {GLFW_KEY_HOME},
          [&] { frame(e.move_view(), e.workspace.snapshot().bounds, e.scene().render.size); }},
         {"View", "Look through camera", {'0'}, [&] { e.look_through(e.view_camera()); }, true, e.is_through_camera()},
         {"View", "Store view as camera", {'0', kCtrl | kAlt}, [&] { store_view(e); }, !e.is_through_camera()},
         {"View", ""}});
    for (const auto& each : {std::tuple("Front", GLFW_KEY_F5, Side::front),
                             {"Side", GLFW_KEY_F6, Side::right},
                             {"Top", GLFW_KEY_F7, Side::top}}) {
        list.push_back({"View", get<0>(each), {get<1>(each)}, [&e, each] {
                            look_from(e.move_view(), get<2>(each), e.workspace.snapshot().bounds,
                                      e.scene().render.size);
                        }});
    }
    const bool is_flat = e.view().projection == Projection::orthographic;
    list.insert(list.end(), {{"View",
                              "Orthographic",
                              {GLFW_KEY_F8},
                              [&e, is_flat] { set_orthographic(e.move_view(), !is_flat, e.scene().render.size); },
                              true,
                              is_flat},
                             {"View",
                              "Isolate",
                              {'I'},
                              [&] { e.toggle_isolation(); },
                              e.is_isolating() || !e.selection().nodes().empty(),
                              e.is_isolating()},
                             {"View", ""}});
    toggle("Play", {'K'}, e.is_playing);
    toggle("Denoise", {'N'}, e.options.denoise);
    toggle("Pause", {GLFW_KEY_SPACE}, e.options.paused);
    toggle("Timeline", {'T'}, e.options.shows_timeline);
    toggle("Node graph", {'G'}, e.options.shows_graph);
    toggle("Side panels", {'P'}, e.options.shows_panels);
    list.push_back(
        {"Help", "Shortcuts", {GLFW_KEY_F1}, [&] { e.options.shows_shortcuts = !e.options.shows_shortcuts; }});
}

}  // namespace

std::vector<Command> commands_for(Editor& editor) {
    std::vector<Command> list;
    add_file_menu(editor, list);
    add_edit_menu(editor, list);
    add_add_menu(editor, list);
    add_studio_menu(editor, list);
    add_view_menu(editor, list);
    add_render_menu(editor, list);
    return list;
}

std::string key_name(KeyPress key) {
    if (key.key == 0) return "";
    const std::map<int, std::string> names = {
        {GLFW_KEY_DELETE, "Delete"}, {GLFW_KEY_ESCAPE, "Esc"}, {GLFW_KEY_HOME, "Home"}, {GLFW_KEY_SPACE, "Space"}};
    std::string name = key.key >= GLFW_KEY_F1 ? fmt::format("F{}", key.key - GLFW_KEY_F1 + 1)
                                              : std::string(1, static_cast<char>(key.key));
    if (names.contains(key.key)) name = names.at(key.key);
    const auto prefix = [&](int modifier, const char* text) { return (key.modifiers & modifier) != 0 ? text : ""; };
    return fmt::format("{}{}{}{}", prefix(kCtrl, "Ctrl+"), prefix(kAlt, "Alt+"), prefix(kShift, "Shift+"), name);
}

void take_dropped_file(Editor& editor, const fs::path& file, Index node) {
    const std::string extension = extension_of(file);
    if (extension == ".toml") return open_scene(editor, file);
    if (std::ranges::count(kModelExtensions, extension) > 0) return add_model_file(editor, file);
    if (extension == ".hdr" || extension == ".exr" || extension == ".pfm") return set_sky(editor, file);
    if (std::ranges::count(kImageExtensions, extension) > 0) return add_image_file(editor, file, node);
    editor.complain(Error({file.string()}, "this is not a scene, a model or an image"));
}

}  // namespace blitray
