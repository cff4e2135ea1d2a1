#include "api/scene_store.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "formats/convert.h"
#include "formats/file_claims.h"
#include "formats/images/scene_images.h"
#include "formats/output_file.h"
#include "formats/toml/scene_editor.h"
#include "pack/colliders.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

[[noreturn]] void refuse_item(Section section, Index index, std::string_view field, const std::string& cause) {
    throw Error({fmt::format("{}.{}", StructMap::of(section).name_of(index), field)}, cause);
}

bool has_any_parent(const Scene& scene) {
    bool found = false;
    for_each_item(scene, [&](Item item) { found |= parent_of(scene, item) != kNone; });
    return found;
}

// Names the first that is its own ancestor, among those that have changed.
void check_ancestry(const Scene& scene, Index first, Index count) {
    std::vector<Index> reached_from(scene.nodes.size(), kNone);
    for (Index start = first; start < first + count; ++start) {
        Index i = start;
        for (; i != kNone && reached_from[i] == kNone; i = scene.nodes[i].parent) reached_from[i] = start;
        if (i != kNone && reached_from[i] == start)
            refuse_item(Section::node, i, "parent", "it would be its own ancestor");
    }
}

void check_mixes(const Scene& scene, Index first, Index count) {
    std::map<Index, bool> is_open;  // of the mixes that were met: its parts are still being followed
    for (Index start = first; start < first + count; ++start) {
        for (std::vector<Index> way = {start}; scene.materials[start].is_mix() && !way.empty();) {
            const SceneMaterial& mix = scene.materials[way.back()];
            is_open.try_emplace(way.back(), true);
            Index next = kNone;
            for (const Index part : {mix.first, mix.second}) {
                if (part == kNone) continue;
                const auto met = is_open.find(part);
                if (met == is_open.end())
                    next = part;
                else if (met->second)
                    refuse_item(Section::material, part, "first", "it would be a part of itself");
            }
            if (next != kNone) {
                way.push_back(next);
            } else {
                is_open[way.back()] = false;
                way.pop_back();
            }
        }
    }
}

}  // namespace

Handles<blitray_scene, SceneStore>& scene_handles() {
    // Never destroyed: a finaliser may run after this library's statics have gone.
    static auto& handles = *new Handles<blitray_scene, SceneStore>("scene");
    return handles;
}

blitray_status with_scene(const char* function, const blitray_scene* scene,
                          const std::function<void(SceneStore&, Warnings&)>& body, blitray_status bad_input) noexcept {
    const auto locked = [&](Warnings& warnings) {
        const std::shared_ptr<SceneStore> store = scene_handles().at(scene);
        const auto lock = store->lock();
        body(*store, warnings);
    };
    return guarded(function, locked, bad_input);
}

SceneStore::SceneStore(Scene scene, const std::filesystem::path& file)
    : scene_(std::move(scene)),
      file_(file.empty() ? file : std::filesystem::absolute(file)),
      names_(scene_),
      has_parents_(has_any_parent(scene_)) {
    for (Node& node : scene_.nodes) {
        node.serial = ++last_serial_;
        if (node.mesh != nullptr) meshes_.add(node.mesh);
    }
    for (const Node& node : scene_.nodes) last_serial_ = std::max(last_serial_, node.instance_id);
    for_each_item(scene_, [&](Item) { ++names_made_; });
    check_placements();
}

void SceneStore::check_node(const Node& node, Index index, const Placement& placement) const {
    if (!placement.visible || !has_surface(node)) return;
    if (node.shape != Shape::mesh && !is_invertible(placement.to_world))
        refuse_item(Section::node, index, "matrix", fmt::format("the transform of '{}' squashes it flat", node.name));
    const Bounds own =
        node.shape == Shape::mesh ? meshes_.bounds_of(node.mesh.get()) : Bounds{-half_size(node), half_size(node)};
    double reach = 0;
    for (int i = 0; i < 8; ++i) {
        const glm::dvec4 corner = glm::abs(placement.to_world * glm::dvec4(own.corner(i), 1));
        const glm::dvec4 column = glm::abs(placement.to_world[i % 4]);
        reach = std::max({reach, corner.x, corner.y, corner.z, column.x, column.y, column.z});
    }
    if (!(reach <= kLargestCoordinate)) {
        refuse_item(
            Section::node, index, "position",
            fmt::format("with its size and transform, '{}' reaches beyond {:g} m", node.name, kLargestCoordinate));
    }
}

void SceneStore::check_camera(Index index, const std::vector<Placement>& placements) const {
    try {
        in_world(scene_.cameras[index], placements);
    } catch (const Error& error) {
        refuse_item(Section::camera, index, "target", error.cause());
    }
}

void SceneStore::check_placements() {
    placements_ = {};
    PlacementCache checked(scene_);
    const std::vector<Placement>& placements = checked.placements();
    for (Index i = 0; i < std::ssize(placements); ++i) check_node(scene_.nodes[i], i, placements[i]);
    for (Index i = 0; i < std::ssize(scene_.cameras); ++i) check_camera(i, placements);
    placements_ = std::move(checked);
}

// With all that hangs from them.
void SceneStore::check_edited(Section section, Index first, Index count) {
    if (section == Section::material) check_mixes(scene_, first, count);
    if (section != Section::node && section != Section::camera && section != Section::light) return;
    SceneEdits edits;
    for (Item item{section, first}; item.index < first + count; ++item.index) {
        edits.items.push_back(item);
        has_parents_ |= parent_of(scene_, item) != kNone;
    }
    std::optional<SceneEdits> affected = has_parents_ ? placements_.follow(scene_, edits) : std::move(edits);
    if (!has_parents_ || !affected) placements_ = {};
    if (!affected) {
        if (section == Section::node) check_ancestry(scene_, first, count);
        if (section != Section::light) check_placements();
        return;
    }
    for (const auto [kind, index] : affected->items) {
        if (kind == Section::camera) check_camera(index, placements_.placements());
        if (kind != Section::node) continue;
        const Node& node = scene_.nodes[index];
        check_node(node, index, has_parents_ ? placements_.placements()[index] : place_under({}, node, index, {}));
    }
}

// Runs a change of these items, which may append some, and undoes it if it throws or leaves the scene invalid.
void SceneStore::edit(Section section, Index first, Index count, const std::function<void()>& change) {
    const Index length = count_in(scene_, section);
    const auto change_or = [&](const auto& undo) {
        try {
            change();
            for (Item item{section, first}; item.index < first + count; ++item.index) pose_item(scene_, item);
            check_edited(section, first, count);
        } catch (...) {
            undo();
            placements_ = {};
            throw;
        }
    };
    if (is_single(section)) {
        const std::tuple<RenderSettings, Environment, SceneFog> before =
            std::tie(scene_.render, scene_.environment, scene_.fog);
        change_or([&] { std::tie(scene_.render, scene_.environment, scene_.fog) = before; });
        if (scene_.render.frame != std::get<RenderSettings>(before).frame) follow_frame();
    } else {
        with_list(scene_, section, [&]<class T>(std::vector<T>& list) {
            std::vector<T> before(list.begin() + first, list.begin() + std::min(first + count, length));
            change_or([&] {
                for (const T& added : std::span(list).subspan(length)) names_.of(section).forget(added.name);
                list.resize(length);
                std::ranges::move(before, list.begin() + first);
            });
        });
    }
    count_in(scene_, section) == length ? log_.note(section, first, count) : log_.note_everything();
}

void SceneStore::follow_frame() {
    std::vector<Index> nodes;
    for (const Item item : pose_keyframes(scene_)) {
        log_.note(item.section, item.index, 1);
        if (item.section == Section::node) nodes.push_back(item.index);
    }
    placements_ = {};
    Warnings ignored;
    follow_joints(nodes, ignored);
}

void SceneStore::check_environment() const {
    if (scene_.environment.type == EnvironmentType::image && scene_.environment.image == nullptr)
        refuse_item(Section::environment, 0, "type", "there is no image: give one with blitray_set_environment_pixels");
}

void SceneStore::get_structs(Section section, Index first, Index count, void* structs, size_t size) const {
    const StructMap& map = StructMap::of(section);
    require_known_size(map.layout(), size);
    require_range(first, count, count_in(scene_, section), false);
    require_host_array(structs, count, "the struct pointer");
    for (Index i = 0; i < count; ++i)
        map.write_struct(scene_, meshes_, first + i, static_cast<std::byte*>(structs) + i * size, size);
}

void SceneStore::append_item(Section section) {
    StructMap::of(section).append_default(scene_);
    const Index index = count_in(scene_, section) - 1;
    named(scene_, {section, index}).name = names_.of(section).enter(
        fmt::format("{}{}", section == Section::node ? "collider" : section_name(section), ++names_made_), index);
    if (section == Section::node) scene_.nodes[index].serial = ++last_serial_;
}

void SceneStore::take_structs(Section section, Index first, Index count, const void* structs, size_t size) {
    const StructMap& map = StructMap::of(section);
    while (count_in(scene_, section) < first + count) append_item(section);
    for (Index i = first; i < first + count; ++i) {
        map.read_struct(static_cast<const std::byte*>(structs) + (i - first) * size, size, scene_, meshes_, i);
        if (section != Section::node) continue;
        const Node& node = scene_.nodes[i];
        last_serial_ = std::max(last_serial_, node.instance_id);
        if (node.shape == Shape::mesh && node.mesh == nullptr && node.file.empty())
            refuse_item(section, i, "mesh", "a collider whose shape is BLITRAY_MESH needs one");
    }
    check_environment();
}

AssetReceiver SceneStore::source_keeper() {
    return [this](const std::filesystem::path& asset) {
        const std::filesystem::path file = std::filesystem::absolute(asset);
        if (scene_.sources->contains(file)) return;
        const auto sources = std::make_shared<std::set<std::filesystem::path>>(*scene_.sources);
        sources->insert(file);
        scene_.sources = sources;
    };
}

void SceneStore::save(const std::filesystem::path& file, Warnings& warnings) const {
    check_scene_file_name(file);
    check_scene_output(file, scene_, extension_of(file_) == ".toml" ? file_ : "");
    // Its comments and imports would be lost.
    if (is_written_by_hand(file)) {
        const std::filesystem::path copy = FileClaims(scene_).unused_name(file.string() + ".bak");
        replace_file(copy, as_text(read_bytes(file)));
        warnings.add({file.string()}, fmt::format("what was written there by hand is kept as '{}'", copy.string()));
    }
    convert_scene(scene_, file);
}

// A file's textures are only decoded once a material uses them.
void SceneStore::load_image(Index index, const std::string& user, Warnings& warnings) {
    SceneTexture& texture = scene_.textures[index];
    const bool has_source = !texture.file.empty() || texture.embedded != nullptr;
    if (texture.pattern != Pattern::image || texture.is_loaded() || !has_source) return;
    Loading loading(warnings, source_keeper());
    load_texture_image(texture, user, loading, nullptr);
    if (texture.is_loaded()) log_.note(Section::texture, index, 1);
}

void SceneStore::load_images_of_materials(Index first, Index count, Warnings& warnings) {
    bool reads_graphs = false;
    for (Index i = first; i < first + count; ++i) {
        for_each_texture(scene_.materials[i], [&](Index index) {
            load_image(index, fmt::format("material '{}'", scene_.materials[i].name), warnings);
        });
        for_each_texture(scene_.materials[i],
                         [&](Index index) { reads_graphs |= scene_.textures[index].pattern == Pattern::node; });
    }
    if (reads_graphs) load_used_images(warnings);
}

void SceneStore::load_used_images(Warnings& warnings) {
    for_each_used_texture(scene_, [&](Index index, const std::string& user) { load_image(index, user, warnings); });
}

void SceneStore::set_structs(Section section, Index first, Index count, const void* structs, size_t size,
                             Warnings& warnings) {
    require_known_size(StructMap::of(section).layout(), size);
    require_range(first, count, count_in(scene_, section), !is_single(section));
    require_host_array(structs, count, "the struct pointer");
    edit(section, first, count, [&] { take_structs(section, first, count, structs, size); });
    if (section == Section::material) load_images_of_materials(first, count, warnings);
    const auto has_profile = [](const SceneLight& light) { return light.profile != kNone; };
    if (section == Section::environment ||
        (section == Section::light && std::ranges::any_of(std::span(scene_.lights).subspan(first, count), has_profile)))
        load_used_images(warnings);
    if (section != Section::node) return;
    std::vector<Index> nodes(count);
    std::iota(nodes.begin(), nodes.end(), first);
    follow_joints(nodes, warnings);
}

void SceneStore::apply(const Entry& setting, Warnings& warnings) {
    const Item item = target_of_override(setting, scene_, names_);
    for (const char* key : {"file", "scene", "variant"}) {
        if (item.section == Section::node && setting.find(key) != nullptr)
            throw Error(setting.location,
                        "a scene that is loaded keeps its models: remove this one, and add the other");
    }
    edit(item.section, item.index, 1, [&] {
        apply_override(setting, scene_, names_);
        active_camera(scene_, setting.location);
        Loading loading(warnings, source_keeper());
        if (setting.find("file") != nullptr) note_image_files(scene_, loading);
        if (item.section == Section::texture || item.section == Section::environment ||
            setting.find("profile") != nullptr)
            load_scene_images(scene_, loading, nullptr);
        if (item.section == Section::material) load_images_of_materials(item.index, 1, warnings);
    });
    if (item.section == Section::node) follow_joints({&item.index, 1}, warnings);
    // Loading may have found the images of other textures too.
    if (item.section == Section::environment && setting.find("file") != nullptr)
        log_.note(Section::texture, 0, count_in(scene_, Section::texture));
}

void SceneStore::add_tables(const std::string& text, const fs::path& file, Warnings& warnings) {
    const std::vector<Entry> entries = parse_scene_file(text, file.string(), warnings);
    // It works on a copy, so that an error changes nothing. The nodes may be many, so they are only lent to that.
    std::vector<Node> nodes = std::move(scene_.nodes);
    Scene changed = scene_;
    changed.nodes = std::move(nodes);
    std::vector<Item> items;
    try {
        Loading loading(warnings, source_keeper());
        items = put_entries(entries, changed, names_, warnings);
        expand_tiles(changed, loading);
        active_camera(changed, {file.string()});
        note_image_files(changed, loading);
        load_scene_images(changed, loading, &images_.cache);
    } catch (...) {
        scene_.nodes = std::move(changed.nodes);
        names_ = SceneNames(scene_);
        throw;
    }
    const bool has_grown = std::ranges::any_of(kListSections, [&](Section section) {
        return section != Section::node && count_in(changed, section) != count_in(scene_, section);
    });
    const float frame = std::exchange(scene_, std::move(changed)).render.frame;
    if (scene_.render.frame != frame) follow_frame();
    for (const Item item : items) pose_item(scene_, item);
    images_.cache.finish_load();
    placements_ = {};
    for (const Item item : items) log_.note(item.section, item.index, 1);
    if (!has_grown) return;
    names_ = SceneNames(scene_);
    log_.note_everything();
}

void SceneStore::rename(Item item, const std::string& name) {
    if (name.empty()) throw Error("the name is empty");
    if (const Index holder = find(item.section, name); holder != kNone && holder != item.index)
        throw Error(fmt::format("{} is named '{}' already", StructMap::of(item.section).name_of(holder), name));
    const std::string old_name = std::exchange(named(scene_, item).name, name);
    names_.of(item.section).forget(old_name);
    names_.of(item.section).enter(name, item.index);
    if (item.section == Section::camera && scene_.render.camera == old_name) scene_.render.camera = name;
    log_.note(item.section, item.index, 1);
}

void SceneStore::remove(Section section, Index first, Index count) {
    require_range(first, count, count_in(scene_, section), false);
    std::set<Item> items;
    for (Index i = first; i < first + count; ++i) items.insert({section, i});
    erase(with_descendants(scene_, std::move(items)));
}

void SceneStore::erase(const std::set<Item>& items) {
    if (std::ranges::count(items, Section::camera, &Item::section) == std::ssize(scene_.cameras))
        throw Error("that would remove the last camera");
    if (items.contains({Section::camera, active_camera(scene_)})) scene_.render.camera.clear();
    Renumbering renumbering = erase_items(scene_, items);
    for (auto& model : models_) model.second.renumber(renumbering[Section::material], renumbering[Section::texture]);
    names_ = SceneNames(scene_);
    placements_ = {};
    log_.note_everything();
}

Index SceneStore::add_texture(std::shared_ptr<const Image> image) {
    append_item(Section::texture);
    const Index index = count_in(scene_, Section::texture) - 1;
    set_texture_image(index, std::move(image));
    return index;
}

void SceneStore::set_texture_image(Index index, std::shared_ptr<const Image> image) {
    require_index(index, count_in(scene_, Section::texture), "textures");
    SceneTexture& texture = scene_.textures[index];
    texture.pattern = Pattern::image;
    texture.file.clear();
    texture.embedded = nullptr;
    texture.image = std::move(image);
    texture.voxels = nullptr;
    log_.note(Section::texture, index, 1);
}

void SceneStore::set_texture_grid(Index index, Grid grid) {
    set_texture_image(index, nullptr);
    scene_.textures[index].voxels = std::make_shared<const Grid>(std::move(grid));
}

const Image* SceneStore::image_of(Index texture, Warnings& warnings) {
    if (texture == kNone) return scene_.environment.image.get();
    require_index(texture, count_in(scene_, Section::texture), "textures");
    load_image(texture, "", warnings);
    return scene_.textures[texture].image.get();
}

void SceneStore::set_environment_image(std::shared_ptr<const Image> image) {
    scene_.environment.type = EnvironmentType::image;
    scene_.environment.file.clear();
    scene_.environment.image = std::move(image);
    log_.note(Section::environment, 0, 1);
}

void SceneStore::set_mesh(Index index, const std::shared_ptr<const Mesh>& mesh) {
    require_index(index, meshes_.size(), "meshes");
    const auto swap_in = [&](const std::shared_ptr<const Mesh>& next) {
        for (Node& node : scene_.nodes) node.mesh = node.mesh == meshes_[index] ? next : node.mesh;
        meshes_.replace(index, next);
    };
    const std::shared_ptr<const Mesh> before = meshes_[index];
    swap_in(mesh);
    try {
        check_placements();
    } catch (...) {
        swap_in(before);
        throw;
    }
    log_.note_everything();
}

void SceneStore::remove_meshes(Index first, Index count) {
    require_range(first, count, meshes_.size(), false);
    models_.clear();
    for (Node& node : scene_.nodes) {
        const Index index = meshes_.index_of(node.mesh.get());
        if (index < first || index >= first + count) continue;
        node.mesh = nullptr;
        if (node.shape == Shape::mesh) node.shape = Shape::group;
    }
    meshes_.erase_if(
        [&](const Mesh* mesh) { return meshes_.index_of(mesh) >= first && meshes_.index_of(mesh) < first + count; });
    log_.note_everything();
}

}  // namespace blitray
