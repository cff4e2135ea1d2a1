#include "api/scene_store.h"

#include <algorithm>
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

void require_range(Index first, Index count, Index length, bool may_append) {
    if (first < 0 || count < 0 || first > length || count > (may_append ? INT32_MAX : length) - first) {
        throw Error(fmt::format("first is {} and count is {}, but the list's length is {}", first, count, length));
    }
}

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

}  // namespace

Handles<blitray_scene, SceneStore>& scene_handles() {
    // Never destroyed: a finaliser may run after this library's statics have gone.
    static auto& handles = *new Handles<blitray_scene, SceneStore>("scene");
    return handles;
}

SceneStore::SceneStore(Scene scene, const std::filesystem::path& file)
    : scene_(std::move(scene)),
      file_(file.empty() ? file : std::filesystem::absolute(file)),
      has_parents_(has_any_parent(scene_)) {
    for (const Node& node : scene_.nodes) {
        if (node.mesh != nullptr) meshes_.add(node.mesh);
    }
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

void SceneStore::check_placements() const {
    const std::vector<Placement> placements = place_nodes(scene_);
    for (Index i = 0; i < std::ssize(placements); ++i) check_node(scene_.nodes[i], i, placements[i]);
    for (Index i = 0; i < std::ssize(scene_.cameras); ++i) {
        try {
            in_world(scene_.cameras[i], placements);
        } catch (const Error& error) {
            refuse_item(Section::camera, i, "target", error.cause());
        }
    }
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
    named(scene_, {section, count_in(scene_, section) - 1}).name =
        fmt::format("{}{}", section == Section::node ? "collider" : section_name(section), ++names_made_);
}

void SceneStore::take_structs(Section section, Index first, Index count, const void* structs, size_t size) {
    const StructMap& map = StructMap::of(section);
    while (count_in(scene_, section) < first + count) append_item(section);
    for (Index i = first; i < first + count; ++i) {
        map.read_struct(static_cast<const std::byte*>(structs) + (i - first) * size, size, scene_, meshes_, i);
        has_parents_ |= parent_of(scene_, {section, i}) != kNone;
        if (section != Section::node) continue;
        const Node& node = scene_.nodes[i];
        if (node.shape == Shape::mesh && node.mesh == nullptr && node.file.empty())
            refuse_item(section, i, "mesh", "a collider whose shape is BLITRAY_MESH needs one");
        if (!has_parents_) check_node(node, i, {.to_world = local_matrix(node), .visible = node.visible});
    }
    if (section == Section::node && has_parents_) check_ancestry(scene_, first, count);
    if (section == Section::camera || (section == Section::node && has_parents_)) check_placements();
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
void SceneStore::load_images_of_materials(Index first, Index count, Warnings& warnings) {
    Loading loading(warnings, source_keeper());
    for (Index i = first; i < first + count; ++i) {
        for_each_texture(scene_.materials[i], [&](Index index) {
            SceneTexture& texture = scene_.textures[index];
            const bool has_source = !texture.file.empty() || texture.embedded != nullptr;
            if (texture.pattern == Pattern::image && texture.image == nullptr && has_source)
                load_texture_image(texture, scene_.materials[i].name, loading, nullptr);
        });
    }
}

void SceneStore::set_structs(Section section, Index first, Index count, const void* structs, size_t size,
                             Warnings& warnings) {
    require_known_size(StructMap::of(section).layout(), size);
    require_range(first, count, count_in(scene_, section), !is_single(section));
    require_host_array(structs, count, "the struct pointer");
    const auto take_or = [&](const auto& undo) {
        try {
            take_structs(section, first, count, structs, size);
        } catch (...) {
            undo();
            throw;
        }
    };
    if (is_single(section)) {
        const auto singles = std::tie(scene_.render, scene_.environment, scene_.fog);
        const std::tuple<RenderSettings, Environment, SceneFog> before = singles;
        take_or([&] { std::tie(scene_.render, scene_.environment, scene_.fog) = before; });
    } else {
        with_list(scene_, section, [&]<class T>(std::vector<T>& list) {
            const size_t length = list.size();
            std::vector<T> before(list.begin() + first, list.begin() + std::min<size_t>(first + count, length));
            take_or([&] {
                list.resize(length);
                std::ranges::move(before, list.begin() + first);
            });
        });
    }
    ++revision_;
    if (section == Section::material) load_images_of_materials(first, count, warnings);
}

void SceneStore::apply_setting(const std::string& setting, Warnings& warnings) {
    Scene before = scene_;
    try {
        const Entry entry = parse_override(setting, shortened(setting, 200));
        apply_override(entry, scene_, SceneNames(scene_));
        active_camera(scene_, {setting});
        check_placements();
        Loading loading(warnings, source_keeper());
        if (entry.find("file") != nullptr) note_image_files(scene_, loading);
        load_scene_images(scene_, loading, nullptr);
    } catch (...) {
        scene_ = std::move(before);
        throw;
    }
    has_parents_ = has_any_parent(scene_);
    ++revision_;
}

void SceneStore::rename(Item item, const std::string& name) {
    if (name.empty()) throw Error("the name is empty");
    if (const std::optional<Item> holder = find_item(scene_, item.section, name); holder && *holder != item)
        throw Error(fmt::format("{} is named '{}' already", StructMap::of(item.section).name_of(holder->index), name));
    const std::string old_name = std::exchange(named(scene_, item).name, name);
    if (item.section == Section::camera && scene_.render.camera == old_name) scene_.render.camera = name;
    ++revision_;
}

void SceneStore::remove(Section section, Index first, Index count) {
    require_range(first, count, count_in(scene_, section), false);
    std::set<Item> items;
    for (Index i = first; i < first + count; ++i) items.insert({section, i});
    items = with_descendants(scene_, std::move(items));
    if (std::ranges::count(items, Section::camera, &Item::section) == std::ssize(scene_.cameras))
        throw Error("that would remove the last camera");
    if (items.contains({Section::camera, active_camera(scene_)})) scene_.render.camera.clear();
    erase_items(scene_, items);
    ++revision_;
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
    ++revision_;
}

void SceneStore::set_environment_image(std::shared_ptr<const Image> image) {
    scene_.environment.type = EnvironmentType::image;
    scene_.environment.file.clear();
    scene_.environment.image = std::move(image);
    ++revision_;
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
    ++revision_;
}

void SceneStore::remove_meshes(Index first, Index count) {
    require_range(first, count, meshes_.size(), false);
    for (Node& node : scene_.nodes) {
        const Index index = meshes_.index_of(node.mesh.get());
        if (index < first || index >= first + count) continue;
        node.mesh = nullptr;
        if (node.shape == Shape::mesh) node.shape = Shape::group;
    }
    meshes_.erase(first, count);
    ++revision_;
}

}  // namespace blitray
