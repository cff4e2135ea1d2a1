#include "formats/load.h"

#include <algorithm>

#include "formats/files.h"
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

Scene load_scene(const std::filesystem::path& file, const LoadOptions& options, Warnings& warnings) {
    const std::string extension = extension_of(file);
    Scene scene;
    bool environment_given = false;
    if (extension == ".toml" && options.import == ImportOptions{}) {
        const std::vector<Entry> entries = parse_scene_file(read_text(file), file.string(), warnings);
        environment_given = std::any_of(entries.begin(), entries.end(),
                                        [](const Entry& e) { return e.section == Section::environment; });
        scene = build_scene(entries, options.overrides, warnings);
    } else {
        scene = import_model(file, options.import, warnings);
        environment_given = scene.environment.type != EnvironmentType::none;
    }

    // The defaults follow the overridden geometry and picture size, and can be overridden themselves.
    const auto apply_overrides = [&](bool to_defaults) {
        const SceneNames names(scene);
        for (const Entry& entry : options.overrides) {
            if ((entry.section == Section::camera || entry.section == Section::environment) == to_defaults)
                apply_override(entry, scene, names);
        }
    };
    apply_overrides(false);
    if (scene.cameras.empty()) scene.cameras.push_back(framing_camera(scene));
    if (!environment_given && scene.lights.empty() && (is_plain_model(extension) || !has_emitter(scene))) {
        scene.environment.type = EnvironmentType::studio;
    }
    active_camera(scene, {file.string()});
    apply_overrides(true);
    load_scene_images(scene, warnings);
    return scene;
}

}  // namespace blitray
