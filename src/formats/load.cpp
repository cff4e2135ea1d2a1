#include "formats/load.h"

#include <algorithm>

#include "formats/asset_cache.h"
#include "formats/gltf/gltf.h"
#include "formats/images/scene_images.h"
#include "formats/mitsuba/mitsuba.h"
#include "formats/obj/obj.h"
#include "formats/pbrt/pbrt.h"
#include "formats/ply.h"
#include "formats/toml/scene_editor.h"
#include "scene/cameras.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

// Formats that describe an object rather than a lit scene.
bool is_plain_model(const std::string& extension) {
    return extension == ".gltf" || extension == ".glb" || extension == ".obj" || extension == ".ply";
}

bool has_emitter(const Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Index index = material_of(scene.nodes[i], placements[i]);
        if (index == kNone || !placements[i].visible || !has_surface(scene.nodes[i])) continue;
        if (scene.materials[index].emission.factor * scene.materials[index].emission_strength != vec3(0)) return true;
    }
    return false;
}

bool is_stale(const Entry& entry, const Scene& scene) {
    const Assignment* camera = entry.section == Section::render ? entry.find("camera") : nullptr;
    if (camera != nullptr && camera->value.as<std::string>() != nullptr)
        return !find_item(scene, Section::camera, *camera->value.as<std::string>());
    return !entry.name.empty() && !find_item(scene, entry.section, entry.name);
}

Scene complete(Scene scene, const std::filesystem::path& file, bool has_environment_table, const LoadOptions& options,
               Warnings& warnings) {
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
    if (scene.cameras.empty()) scene.cameras.push_back(framing_camera(scene));
    const bool is_plain = is_plain_model(extension_of(scene.base.file.empty() ? file : scene.base.file));
    if (!has_environment_table && scene.environment.type == EnvironmentType::none && scene.lights.empty() &&
        (is_plain || !has_emitter(scene))) {
        scene.environment.type = EnvironmentType::studio;
    }
    active_camera(scene, {file.string()});
    apply_overrides(true);
    in_world(scene.cameras[active_camera(scene)],
             place_nodes(scene));  // refuses cycles, and a camera without a direction
    load_scene_images(scene, warnings, options.cache);
    return scene;
}

}  // namespace

Scene import_model(const std::filesystem::path& file, const ImportOptions& options, Warnings& warnings) {
    const std::string extension = extension_of(file);
    if (extension == ".gltf" || extension == ".glb") return import_gltf(file, options, warnings);
    if (options != ImportOptions{})
        throw Error({file.string()}, "only glTF files have scenes and variants to choose from");
    if (extension == ".obj") return import_obj(file, warnings);
    if (extension == ".ply") return import_ply(file, warnings);
    if (extension == ".pbrt") return import_pbrt(file, warnings);
    if (extension == ".xml") return import_mitsuba(file, warnings);
    throw Error({file.string()},
                "unknown kind of scene: the name must end in .toml, .gltf, .glb, .obj, .ply, .pbrt or .xml");
}

Scene load_scene_text(const std::string& text, const std::filesystem::path& file, const LoadOptions& options,
                      Warnings& warnings) {
    const std::vector<Entry> entries = parse_scene_file(text, file.string(), warnings);
    const bool has_environment = std::ranges::count(entries, Section::environment, &Entry::section) > 0;
    return complete(build_scene(entries, options, warnings), file, has_environment, options, warnings);
}

Scene load_scene(const std::filesystem::path& file, const LoadOptions& options, Warnings& warnings) {
    if (extension_of(file) == ".toml" && options.import == ImportOptions{})
        return load_scene_text(read_text(file), file, options, warnings);
    Scene model = options.cache != nullptr ? options.cache->model(file, options.import, warnings)
                                           : import_model(file, options.import, warnings);
    return complete(std::move(model), file, false, options, warnings);
}

}  // namespace blitray
