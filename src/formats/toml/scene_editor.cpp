#include "formats/toml/scene_editor.h"

#include <map>

#include <fmt/format.h>

#include "formats/asset_cache.h"
#include "scene/cameras.h"
#include "scene/key_advice.h"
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

// An entry may make a texture a node, which has other keys.
Target target_in(Scene& scene, const Entry& entry, Index index, const SceneNames& names) {
    const Section section = entry.section;
    if (const Assignment* type = entry.find("node"); type != nullptr && section == Section::texture)
        assign_fields(fields_of<SceneTexture>(), &scene.textures[index], {*type}, {names, ""});
    Target target{fields_of(scene, {section, index}), object_of(scene, {section, index})};
    if (section == Section::environment) target.file_origin = &scene.environment.origin;
    if (section == Section::texture) target.file_origin = &scene.textures[index].origin;
    return target;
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

void apply_entry(const Entry& entry, Index index, Scene& scene, const SceneNames& names, Warnings& warnings) {
    const Target target = target_in(scene, entry, index, names);
    for (const Assignment& assignment : entry.assignments) {
        const bool is_change =
            !is_single(entry.section) && find_field(fields_of<ImportedChange>(), assignment.key) != nullptr;
        if (!is_change && find_field(target.fields, assignment.key) == nullptr)
            warnings.add(assignment.location, unknown_key(target, assignment));
    }
    assign(entry, target, names);
    if (entry.section == Section::node && entry.find("file") != nullptr) {
        throw Error(entry.find("file")->location, "a model is brought in by a [[collider]], not by a node");
    }
    if (entry.section != Section::texture) return;
    const SceneTexture& texture = scene.textures[index];
    if (texture.pattern == Pattern::image && texture.file.empty() && texture.embedded == nullptr &&
        !texture.is_loaded()) {
        throw Error(entry.location,
                    fmt::format("texture '{}' needs a 'file' or a 'pattern', or to be a 'node'", texture.name));
    }
}

class SceneBuilder {
public:
    SceneBuilder(const LoadOptions& options, Loading& loading)
        : options_(options), loading_(loading), warnings_(loading.warnings), names_(scene_) {}

    // Every name is known before any value is read, so entries may come in any order.
    Scene build(const std::vector<Entry>& entries) {
        std::vector<Index> indices(entries.size(), kNone);
        for (const Entry& entry : entries) {
            if (entry.section == Section::import) start_from(entry);
        }
        for (const bool named : {true, false}) {
            for (size_t i = 0; i < entries.size(); ++i) {
                if (entries[i].section == Section::collider && entries[i].name.empty() != named)
                    indices[i] = define(entries[i]);
            }
        }
        expand_models(entries, indices);
        for (size_t i = 0; i < entries.size(); ++i) {
            if (entries[i].section != Section::collider) indices[i] = define(entries[i]);
        }
        std::vector<ImportedChange> changes(entries.size());
        for (size_t i = 0; i < entries.size(); ++i) changes[i] = copy_imported(entries[i], indices[i]);
        std::set<Item> removed;
        for (size_t i = 0; i < entries.size(); ++i) change_imported(entries[i], indices[i], changes[i], removed);
        for (size_t i = 0; i < entries.size(); ++i) {
            if (!changes[i].remove) apply_entry(entries[i], indices[i], scene_, names_, warnings_);
        }
        for (const Entry& entry : entries) {
            const Assignment* camera = entry.section == Section::render ? entry.find("camera") : nullptr;
            if (camera != nullptr && !scene_.render.camera.empty())
                names_.cameras.at(scene_.render.camera, camera->value.location);
        }
        for (size_t i = 0; i < entries.size(); ++i) {
            if (!changes[i].remove && entries[i].section != Section::import) warn_of_idle_keys(entries[i], indices[i]);
        }
        if (!removed.empty()) erase_items(scene_, with_descendants(scene_, removed));
        return std::move(scene_);
    }

private:
    void warn_of_idle_keys(const Entry& entry, Index index) const {
        const Item item{entry.section == Section::collider ? Section::node : entry.section, std::max(index, 0)};
        for (const Assignment& given : entry.assignments) {
            const std::string cause =
                find_field(fields_of(scene_, item), given.key) != nullptr ? why_idle(scene_, item, given.key) : "";
            if (!cause.empty()) warnings_.add(given.location, fmt::format("'{}' has no effect {}", given.key, cause));
        }
    }

    Scene read_model(const fs::path& file, const ImportOptions& choices, const Location& wanted_at) {
        if (extension_of(file) == ".toml") throw Error(wanted_at, "'file' must be a model, not another scene file");
        return options_.cache != nullptr ? options_.cache->model(file, choices, loading_)
                                         : import_model(file, choices, loading_);
    }

    void start_from(const Entry& entry) {
        SceneImport base;
        assign_fields(fields_of<SceneImport>(), &base, entry.assignments, {names_, ""});
        if (base.file.empty()) throw Error(entry.location, "an import needs a 'file'");
        const Location& at = entry.find("file")->value.location;
        scene_ = read_model(loading_.require_asset(folder_of(at), base.file.string(), at),
                            {base.scene, base.variant, base.define}, at);
        names_ = SceneNames(scene_);
        for_each_item(scene_, [&](Item item) {
            if (!is_single(item.section)) named(scene_, item).imported_as = named(scene_, item).name;
        });
    }

    // Comes before any table is applied, so a copy is of the item as it was imported.
    ImportedChange copy_imported(const Entry& entry, Index index) {
        ImportedChange change;
        if (is_single(entry.section)) return change;
        assign_fields(fields_of<ImportedChange>(), &change, entry.assignments, {names_, ""});
        if (change.copy.empty()) return change;
        const Location& at = entry.find("copy")->value.location;
        const Index source = names_.of(entry.section).at(change.copy, at);
        with_list(scene_, entry.section, [&](auto& list) {
            if (list[source].imported_as.empty() || !list[index].imported_as.empty())
                throw Error(at, "'copy' is for the table of a new item, and names an imported one");
            const Named own = list[index];
            list[index] = list[source];
            static_cast<Named&>(list[index]) = own;
        });
        return change;
    }

    void change_imported(const Entry& entry, Index index, const ImportedChange& change, std::set<Item>& removed) {
        if (change.rename.empty() && !change.remove) return;
        const Item item{entry.section == Section::collider ? Section::node : entry.section, index};
        Named& target = named(scene_, item);
        if (change.remove) {
            removed.insert(item);
            if (!target.imported_as.empty()) scene_.removed.push_back({target, item.section});
            return;
        }
        const Location& at = entry.find("rename")->value.location;
        if (target.imported_as.empty())
            throw Error(at, "'rename' is for an imported item; change this one's name itself");
        NameIndex& names = names_.of(item.section);
        names.forget(target.name);
        if (item.section == Section::camera && scene_.render.camera == target.name)
            scene_.render.camera = change.rename;
        target.name = names.enter(change.rename, index);
        if (target.name != change.rename) throw Error(at, fmt::format("the name '{}' is already used", change.rename));
    }

    // An entry with the name of an imported item changes that item.
    template <class T>
    Index define_in(std::vector<T>& list, NameIndex& names, const Entry& entry, const std::string& default_name = "") {
        Index index = names.find(entry.name);
        if (index == kNone || entry.name.empty()) {
            if (entry.name.find('/') != std::string::npos && !models_.empty() && entry.section != Section::collider) {
                warnings_.add_with_hint(entry.location, fmt::format("nothing imported is named '{}'", entry.name),
                                        [&] { return names.suggestion_for(entry.name); });
            }
            if (entry.section != Section::texture && entry.section != Section::material)
                loading_.budget.count(Cost::of_nodes(1), entry.location);
            T item;
            item.name = entry.name.empty() ? default_name : entry.name;
            item.origin = entry.location;
            index = append_named(list, names, std::move(item));
        } else if (entry.section == Section::collider && !list[index].imported_as.empty()) {
            throw Error(entry.location,
                        fmt::format("an imported node is named '{0}': change it in a [node.{0}] table", entry.name));
        }
        list[index].table = std::make_shared<KeyPath>(entry.table);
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
            case Section::environment:
                if (scene_.environment.type == EnvironmentType::none) scene_.environment.type = EnvironmentType::color;
                return kNone;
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
                if (key != "file") continue;
                file_at = given->value.location;
                loading_.note_asset(folder_of(file_at), node.file.string());
            }
        };
        read_from(entry);
        for (const Entry& other : options_.overrides) {
            if ((other.section == Section::collider || other.section == Section::node) && other.name == node.name)
                read_from(other);
        }
        return file_at;
    }

    // Null for a collider that brings in none.
    const Model* model_of(const Entry& entry, Index index) {
        Node node = scene_.nodes[index];
        const Location file_at = read_model_keys(entry, node);
        if (const Assignment* built_in = entry.find("built_in")) {
            if (node.shape == Shape::mesh && node.file.empty()) return nullptr;
            throw Error(built_in->location, "'built_in' is for a mesh collider without a 'file'");
        }
        if (node.shape != Shape::mesh) return nullptr;
        if (node.file.empty()) throw Error(file_at, "a mesh collider needs a 'file'");
        const fs::path file =
            loading_.require_asset(folder_of(file_at), node.file.string(), file_at).lexically_normal();
        const auto key = std::pair(file, ImportOptions{node.scene, node.variant});
        auto model = models_.find(key);
        if (model == models_.end()) {
            Scene contents = read_model(file, key.second, file_at);
            model = models_.try_emplace(key, std::move(contents), file.stem().string(), index, scene_, names_).first;
        }
        return &model->second;
    }

    // All instances are counted before any is made.
    void expand_models(const std::vector<Entry>& entries, const std::vector<Index>& indices) {
        std::vector<std::pair<const Model*, Index>> instances;
        std::set<const Model*> counted_by_import;
        Cost all;
        for (size_t i = 0; i < entries.size(); ++i) {
            const Model* model = entries[i].section == Section::collider ? model_of(entries[i], indices[i]) : nullptr;
            if (model == nullptr) continue;
            instances.emplace_back(model, indices[i]);
            Cost cost = Cost::of_bytes(model->bytes_of_names(scene_.nodes[indices[i]].name));
            if (!counted_by_import.insert(model).second) cost += Cost::of_nodes(model->item_count());
            loading_.budget.count(cost, entries[i].location);
            all += cost;
        }
        if (!entries.empty()) require_host_memory(all, {entries[0].location.file});
        for (const auto& [model, parent] : instances) model->instantiate(parent, scene_, names_);
    }

    const LoadOptions& options_;
    Loading& loading_;
    Warnings& warnings_;
    Scene scene_;
    SceneNames names_;
    std::map<std::pair<fs::path, ImportOptions>, Model> models_;
    std::map<std::pair<const NameIndex*, Index>, int> defined_at_;
};

}  // namespace

Scene build_scene(const std::vector<Entry>& entries, const LoadOptions& options, Loading& loading) {
    return SceneBuilder(options, loading).build(entries);
}

std::vector<Item> put_entries(const std::vector<Entry>& entries, Scene& scene, SceneNames& names, Warnings& warnings) {
    std::vector<Item> items;
    for (const Entry& entry : entries) {
        if (entry.section == Section::collider || entry.section == Section::node || entry.section == Section::import)
            throw Error(entry.location, "a scene that is loaded takes no tables of colliders, nodes or imports");
        if (entry.section == Section::render) scene.render = {};
        if (entry.section == Section::fog) scene.fog = {};
        if (entry.section == Section::environment) (scene.environment = {}).type = EnvironmentType::color;
        Item& item = items.emplace_back(Item{entry.section, 0});
        if (is_single(entry.section)) continue;
        with_list(scene, entry.section, [&](auto& list) {
            typename std::decay_t<decltype(list)>::value_type fresh;
            static_cast<Named&>(fresh) = {entry.name, entry.location};
            item.index = names.of(entry.section).find(entry.name);
            if (item.index != kNone) list[item.index] = fresh;
            if (item.index == kNone) item.index = append_named(list, names.of(entry.section), fresh);
        });
    }
    for (size_t i = 0; i < entries.size(); ++i) apply_entry(entries[i], items[i].index, scene, names, warnings);
    return items;
}

Item target_of_override(const Entry& entry, const Scene& scene, const SceneNames& names) {
    if (is_single(entry.section)) return {entry.section, 0};
    if (entry.section == Section::camera && entry.name.empty()) return {entry.section, active_camera(scene)};
    if (entry.name.empty()) throw Error(entry.location, "say which one, as SECTION.NAME.KEY=VALUE");
    return {entry.section == Section::collider ? Section::node : entry.section,
            names.of(entry.section).at(entry.name, entry.location)};
}

void apply_override(const Entry& entry, Scene& scene, const SceneNames& names) {
    const Index index = target_of_override(entry, scene, names).index;
    const Target target = target_in(scene, entry, index, names);
    for (const Assignment& assignment : entry.assignments) {
        if (find_field(target.fields, assignment.key) == nullptr)
            throw Error(assignment.location, unknown_key(target, assignment));
    }
    assign(entry, target, names);
}

}  // namespace blitray
