#include "formats/toml/scene_editor.h"

#include <map>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/load.h"
#include "scene/cameras.h"
#include "scene/model.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// What an entry is applied to.
struct Target {
    const FieldTable& fields;
    void* object;
    Location* file_origin = nullptr;  // where its `file` is reported as missing
};

template <class T>
Target target_of(T& object) {
    return {fields_of<T>(), &object};
}

Target target_in(Scene& scene, Section section, Index index) {
    switch (section) {
        case Section::render: return target_of(scene.render);
        case Section::environment: return {fields_of<Environment>(), &scene.environment, &scene.environment.origin};
        case Section::fog: return target_of(scene.fog);
        case Section::texture:
            return {fields_of<SceneTexture>(), &scene.textures[index], &scene.textures[index].origin};
        case Section::material: return target_of(scene.materials[index]);
        case Section::camera: return target_of(scene.cameras[index]);
        case Section::light: return target_of(scene.lights[index]);
        default: return target_of(scene.nodes[index]);
    }
}

const NameIndex* names_in(const SceneNames& names, Section section) {
    switch (section) {
        case Section::texture: return &names.textures;
        case Section::material: return &names.materials;
        case Section::collider:
        case Section::node: return &names.nodes;
        case Section::camera: return &names.cameras;
        case Section::light: return &names.lights;
        default: return nullptr;
    }
}

// Paths in a file start from its folder, and those in flags from the working folder.
fs::path folder_of(const Location& location) {
    return location.line > 0 ? fs::path(location.file).parent_path() : fs::path();
}

std::string unknown_key(const Target& target, const Assignment& assignment) {
    return fmt::format("unknown key '{}'{}", assignment.key, suggest_key(target.fields, assignment.key));
}

void assign(const Entry& entry, const Target& target, const SceneNames& names) {
    assign_fields(target.fields, target.object, entry.assignments, {names, folder_of(entry.location)});
    if (const Assignment* file = entry.find("file"); file != nullptr && target.file_origin != nullptr)
        *target.file_origin = file->value.location;
}

class SceneBuilder {
public:
    SceneBuilder(const std::vector<Entry>& overrides, Warnings& warnings)
        : overrides_(overrides), warnings_(warnings), names_(scene_) {}

    // Every name is known before any value is read, so entries may come in any order.
    Scene build(const std::vector<Entry>& entries) {
        std::vector<Index> indices(entries.size(), kNone);
        for (const bool named : {true, false}) {
            for (size_t i = 0; i < entries.size(); ++i) {
                if (entries[i].section == Section::collider && entries[i].name.empty() != named)
                    indices[i] = define(entries[i]);
            }
        }
        for (size_t i = 0; i < entries.size(); ++i) {
            if (entries[i].section == Section::collider) expand_model(entries[i], indices[i]);
        }
        for (size_t i = 0; i < entries.size(); ++i) {
            if (entries[i].section != Section::collider) indices[i] = define(entries[i]);
        }
        for (size_t i = 0; i < entries.size(); ++i) apply(entries[i], indices[i]);
        for (const Entry& entry : entries) {
            const Assignment* camera = entry.section == Section::render ? entry.find("camera") : nullptr;
            if (camera != nullptr && !scene_.render.camera.empty())
                names_.cameras.at(scene_.render.camera, camera->value.location);
        }
        return std::move(scene_);
    }

private:
    // An entry with the name of an imported item changes that item.
    template <class T>
    Index define_in(std::vector<T>& list, NameIndex& names, const Entry& entry, const std::string& default_name = "") {
        Index index = names.find(entry.name);
        if (index == kNone || entry.name.empty()) {
            if (entry.name.find('/') != std::string::npos && !models_.empty() && entry.section != Section::collider) {
                warnings_.add(entry.location, fmt::format("nothing imported is named '{}'{}", entry.name,
                                                          names.suggestion_for(entry.name)));
            }
            T item;
            item.name = entry.name.empty() ? default_name : entry.name;
            item.origin = entry.location;
            index = append_named(list, names, std::move(item));
        }
        const auto [first, is_new] = defined_at_.try_emplace({&names, index}, entry.location.line);
        if (!is_new)
            throw Error(entry.location,
                        fmt::format("the name '{}' is already used on line {}", entry.name, first->second));
        return index;
    }

    static std::string default_collider_name(const Entry& entry) {
        const Assignment* shape = entry.find("shape");
        if (shape == nullptr) throw Error(entry.location, "a collider needs a 'shape'");
        const Assignment* file = entry.find("file");
        if (file != nullptr && file->value.as<std::string>() != nullptr)
            return fs::path(*file->value.as<std::string>()).stem().string();
        return shape->value.as<std::string>() != nullptr ? lower_case(*shape->value.as<std::string>()) : "";
    }

    Index define(const Entry& entry) {
        switch (entry.section) {
            case Section::texture: return define_in(scene_.textures, names_.textures, entry);
            case Section::material: return define_in(scene_.materials, names_.materials, entry);
            case Section::collider: return define_in(scene_.nodes, names_.nodes, entry, default_collider_name(entry));
            case Section::node: return define_in(scene_.nodes, names_.nodes, entry);
            case Section::camera: return define_in(scene_.cameras, names_.cameras, entry);
            case Section::light: return define_in(scene_.lights, names_.lights, entry);
            case Section::environment: scene_.environment.type = EnvironmentType::color; return kNone;
            default: return kNone;
        }
    }

    // Reads the keys that say what to import. Returns where the file is named.
    Location read_model_keys(const Entry& entry, Node& node) const {
        Location file_at = entry.location;
        const auto read_from = [&](const Entry& source) {
            for (const std::string_view key : {"shape", "file", "scene", "variant"}) {
                const Assignment* given = source.find(key);
                if (given == nullptr) continue;
                assign_fields(fields_of<Node>(), &node, {*given}, {names_, ""});
                if (key == "file") file_at = given->value.location;
            }
        };
        read_from(entry);
        for (const Entry& other : overrides_) {
            if (names_in(names_, other.section) == &names_.nodes && other.name == node.name) read_from(other);
        }
        return file_at;
    }

    void expand_model(const Entry& entry, Index index) {
        Node node = scene_.nodes[index];
        const Location file_at = read_model_keys(entry, node);
        if (node.shape != Shape::mesh) return;
        if (node.file.empty()) throw Error(file_at, "a mesh collider needs a 'file'");
        const fs::path file =
            require_asset(folder_of(file_at), node.file.string(), file_at, warnings_).lexically_normal();
        if (extension_of(file) == ".toml")
            throw Error(file_at, "a mesh's file must be a model, not another scene file");
        const auto key = std::pair(file, ImportOptions{node.scene, node.variant});
        auto model = models_.find(key);
        if (model == models_.end()) {
            model =
                models_
                    .try_emplace(key, import_model(file, key.second, warnings_), file.stem().string(), scene_, names_)
                    .first;
        }
        model->second.instantiate(index, scene_, names_);
    }

    void apply(const Entry& entry, Index index) {
        const Target target = target_in(scene_, entry.section, index);
        for (const Assignment& assignment : entry.assignments) {
            if (find_field(target.fields, assignment.key) == nullptr)
                warnings_.add(assignment.location, unknown_key(target, assignment));
        }
        assign(entry, target, names_);
        if (entry.section == Section::node && entry.find("file") != nullptr) {
            throw Error(entry.find("file")->location, "a model is brought in by a [[collider]], not by a node");
        }
        if (entry.section != Section::texture) return;
        const SceneTexture& texture = scene_.textures[index];
        if (texture.pattern == Pattern::image && texture.file.empty() && texture.embedded == nullptr) {
            throw Error(entry.location, fmt::format("texture '{}' needs a 'file' or a 'pattern'", texture.name));
        }
    }

    const std::vector<Entry>& overrides_;
    Warnings& warnings_;
    Scene scene_;
    SceneNames names_;
    std::map<std::pair<fs::path, ImportOptions>, Model> models_;
    std::map<std::pair<const NameIndex*, Index>, int> defined_at_;
};

}  // namespace

Scene build_scene(const std::vector<Entry>& entries, const std::vector<Entry>& overrides, Warnings& warnings) {
    return SceneBuilder(overrides, warnings).build(entries);
}

void apply_override(const Entry& entry, Scene& scene, const SceneNames& names) {
    Index index = kNone;
    if (entry.section == Section::camera && entry.name.empty()) {
        index = active_camera(scene);
    } else if (const NameIndex* known = names_in(names, entry.section)) {
        if (entry.name.empty()) throw Error(entry.location, "say which one, as SECTION.NAME.KEY=VALUE");
        index = known->at(entry.name, entry.location);
    }
    const Target target = target_in(scene, entry.section, index);
    for (const Assignment& assignment : entry.assignments) {
        if (find_field(target.fields, assignment.key) == nullptr)
            throw Error(assignment.location, unknown_key(target, assignment));
    }
    assign(entry, target, names);
}

}  // namespace blitray
