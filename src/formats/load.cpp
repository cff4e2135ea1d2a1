#include "formats/load.h"

#include <algorithm>

#include "formats/asset_cache.h"
#include "formats/blender/blender.h"
#include "formats/gltf/gltf.h"
#include "formats/grids/grid_file.h"
#include "formats/hair.h"
#include "formats/images/scene_images.h"
#include "formats/mitsuba/mitsuba.h"
#include "formats/obj/obj.h"
#include "formats/pbrt/pbrt.h"
#include "formats/ply.h"
#include "formats/stl.h"
#include "formats/toml/scene_editor.h"
#include "scene/animation.h"
#include "scene/cameras.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"
#include "scene/key_advice.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// Formats that describe an object rather than a lit scene.
bool is_plain_model(const std::string& extension) {
    return extension == ".gltf" || extension == ".glb" || extension == ".obj" || extension == ".ply" ||
           extension == ".stl" || extension == ".hair" || is_grid_extension(extension) ||
           (is_read_by_blender(extension) && extension != ".blend");
}

bool has_emitter(const Scene& scene) {
    const bool any_glows = std::ranges::any_of(scene.materials, &SceneMaterial::glows);
    const std::vector<Placement> placements = place_nodes(scene);
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Index index = material_of(scene.nodes[i], placements[i]);
        if (index == kNone || !placements[i].visible || !has_surface(scene.nodes[i])) continue;
        const SceneMaterial& material = scene.materials[index];
        if (material.glows() || (material.is_mix() && any_glows)) return true;
    }
    return false;
}

bool is_animated(const Node& node) { return node.animator != nullptr && !node.animator->animation_names().empty(); }

bool is_stale(const Entry& entry, const Scene& scene) {
    const Assignment* camera = entry.section == Section::render ? entry.find("camera") : nullptr;
    if (camera != nullptr && camera->value.as<std::string>() != nullptr)
        return !find_item(scene, Section::camera, *camera->value.as<std::string>());
    return !entry.name.empty() && !find_item(scene, entry.section, entry.name);
}

Scene complete(Scene scene, const fs::path& file, bool has_environment_table, const LoadOptions& options,
               Loading& loading) {
    expand_tiles(scene, loading);
    note_image_files(scene, loading);
    // The defaults follow the overridden geometry and picture size, and can be overridden themselves.
    const auto apply_overrides = [&](bool to_defaults) {
        const SceneNames names(scene);
        for (const Entry& entry : options.overrides) {
            if (options.skip_stale_overrides && is_stale(entry, scene)) continue;
            if ((entry.section == Section::camera || entry.section == Section::environment) == to_defaults)
                apply_override(entry, scene, names);
        }
    };
    apply_overrides(false);
    if (options.frame) {
        scene.render.frame = static_cast<float>(*options.frame);
    } else if (const RenderSettings& render = scene.render;
               render.frame != scene.models_frame && std::ranges::any_of(scene.nodes, is_animated)) {
        play(scene, kNone, {render.frame / render.fps, "", static_cast<int>(lrintf(render.frame)), 0, 0, render.fps},
             loading.warnings);
    }
    pose_keyframes(scene);
    pose_skins(scene, loading.warnings);
    if (scene.cameras.empty()) scene.cameras.push_back(framing_camera(scene));
    const bool is_plain = is_plain_model(extension_of(scene.base.file.empty() ? file : scene.base.file));
    if (!has_environment_table && scene.environment.type == EnvironmentType::none && scene.lights.empty() &&
        (is_plain || !has_emitter(scene))) {
        scene.environment.type = EnvironmentType::studio;
    }
    active_camera(scene, {file.string()});
    apply_overrides(true);
    for (Index i = 0; i < std::ssize(scene.cameras); ++i) pose_item(scene, {Section::camera, i});
    in_world(scene.cameras[active_camera(scene)],
             place_nodes(scene));  // refuses cycles, and a camera without a direction
    if (!options.overrides.empty()) note_image_files(scene, loading);
    load_scene_images(scene, loading, options.cache);
    warn_of_idle_tables(scene, loading.warnings);
    return scene;
}

Scene import_by_extension(const fs::path& file, const ImportOptions& options, Loading& loading) {
    const std::string extension = extension_of(file);
    check_import_options(file, options);
    if (extension == ".gltf" || extension == ".glb") return import_gltf(file, options, loading);
    if (extension == ".obj") return import_obj(file, loading);
    if (extension == ".ply") return import_ply(file, loading);
    if (extension == ".stl") return import_stl(file, loading);
    if (extension == ".hair") return import_hair(file, loading);
    if (is_grid_extension(extension)) return import_grid(file, loading);
    if (extension == ".pbrt") return import_pbrt(file, loading);
    if (extension == ".xml") return import_mitsuba(file, options.define, loading);
    if (is_read_by_blender(extension)) return import_with_blender(file, loading);
    throw Error({file.string()},
                "unknown kind of scene: the name must end in .toml, .gltf, .glb, .obj, .ply, .stl, .pbrt, .xml, "
                ".hair, .vdb, .nvdb, .vol, .bricks, .blend, .usd, .usda, .usdc, .usdz, .fbx or .abc");
}

// Other formats limit the product of a factor and its texture. A key's range is for the factor, so the texture takes
// what is beyond it.
void move_excess_to_textures(Scene& scene) {
    std::map<std::pair<Index, float>, Index> stronger;
    const auto limit = [&](auto& input, float most) {
        const float excess = max_component(vec3(input.factor)) / most;
        if (input.texture == kNone || excess <= 1) return;
        const auto [entry, is_new] = stronger.try_emplace({input.texture, excess});
        if (is_new) {
            SceneTexture texture = scene.textures[input.texture];
            if (texture.pattern == Pattern::node) {
                entry->second = add_node(scene, texture, NodeType::value,
                                         {{"value", ColorInput{vec3(min(excess, 1e15f)), input.texture}}});
            } else {
                texture.strength = min(texture.strength * excess, 1e15f);
                entry->second = append(scene.textures, std::move(texture));
            }
        }
        input.factor = glm::min(input.factor / excess, most);
        input.texture = entry->second;
    };
    for (SceneMaterial& material : scene.materials) {
        for (const Field& field : fields_of<SceneMaterial>()) {
            const auto most = static_cast<float>(field.range.high);
            if (field.kind == FieldKind::scalar_input)
                limit(*static_cast<ScalarInput*>(field.storage(&material)), most);
            if (field.kind == FieldKind::color_input) limit(*static_cast<ColorInput*>(field.storage(&material)), most);
        }
    }
}

// What every load does around `read`.
Scene load_with(const fs::path& file, const LoadOptions& options, Warnings& warnings,
                const std::function<Scene(Loading&)>& read) {
    const auto sources = std::make_shared<std::set<fs::path>>();
    const fs::path working_folder = fs::current_path();
    sources->insert(working_folder / file);
    Loading loading(warnings, [&](const fs::path& asset) {
        if (sources->insert(working_folder / asset).second && options.on_asset) options.on_asset(asset);
    });
    try {
        Scene scene = read(loading);
        scene.sources = sources;
        warnings.sum_up();
        return scene;
    } catch (const std::bad_alloc&) {
        throw OverBudget({file.string()}, "the scene is past the limit of the memory that is free for this process",
                         Fault::memory);
    }
}

}  // namespace

void check_import_options(const fs::path& file, const ImportOptions& options) {
    const std::string extension = extension_of(file);
    if (extension != ".gltf" && extension != ".glb" && !(options.scene.empty() && options.variant.empty()))
        throw Error({file.string()}, "only glTF files have scenes and variants to choose from");
    if (extension != ".xml" && !options.define.empty())
        throw Error({file.string()}, "only Mitsuba files have names to define");
}

Scene import_model(const fs::path& file, const ImportOptions& options, Loading& loading) {
    Scene model = import_by_extension(file, options, loading);
    expand_tiles(model, loading);
    move_excess_to_textures(model);
    model.models_frame = model.render.frame;
    note_image_files(model, loading);
    return model;
}

Scene load_scene_text(const std::string& text, const fs::path& file, const LoadOptions& options, Warnings& warnings) {
    return load_with(file, options, warnings, [&](Loading& loading) {
        const std::vector<Entry> entries = parse_scene_file(text, file.string(), warnings);
        const bool has_environment = std::ranges::count(entries, Section::environment, &Entry::section) > 0;
        return complete(build_scene(entries, options, loading), file, has_environment, options, loading);
    });
}

Scene load_scene(const fs::path& file, const LoadOptions& options, Warnings& warnings) {
    if (extension_of(file) == ".toml" && options.import == ImportOptions{})
        return load_scene_text(read_scene_text(file, warnings), file, options, warnings);
    return load_with(file, options, warnings, [&](Loading& loading) {
        Scene model = options.cache != nullptr ? options.cache->model(file, options.import, loading)
                                               : import_model(file, options.import, loading);
        return complete(std::move(model), file, false, options, loading);
    });
}

std::string read_scene_text(const fs::path& file, Warnings& warnings) {
    std::string text = read_text(file);
    if (text.find_first_not_of(" \t\r\n") == std::string::npos) warnings.add({file.string()}, "the file is empty");
    return text;
}

}  // namespace blitray
