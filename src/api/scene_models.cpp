// The part of SceneStore that brings in models and images, poses them, and frees them.
#include <algorithm>

#include <fmt/format.h>

#include "api/scene_store.h"
#include "edit/navigation.h"
#include "formats/images/scene_images.h"
#include "formats/load.h"
#include "kernels/geometry/placement.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// Takes out of `freed` whatever an item that stays refers to.
void spare_what_is_used(const Scene& scene, Section section, const std::set<Item>& going, std::set<Item>& freed) {
    for (Item item{section, 0}; item.index < count_in(scene, section); ++item.index) {
        if (going.contains(item)) continue;
        if (section == Section::node) freed.erase({Section::material, scene.nodes[item.index].imported_material});
        for (const Field& field : fields_of(scene, item)) {
            if (const std::optional<Item> used = reference_in(scene, item, field)) freed.erase(*used);
        }
    }
}

// Of the items that `users` refer to in a section, and those that they do in turn: the imported ones that nothing else
// uses.
std::set<Item> own_assets(const Scene& scene, Section section, const std::set<Item>& users) {
    std::set<Item> found;
    for (std::vector<Item> pending(users.begin(), users.end()); !pending.empty();) {
        const Item item = pending.back();
        pending.pop_back();
        const auto reach = [&](Item used) {
            if (used.section == section && used.index != kNone && found.insert(used).second) pending.push_back(used);
        };
        if (item.section == Section::node) reach({Section::material, scene.nodes[item.index].imported_material});
        for (const Field& field : fields_of(scene, item)) {
            const std::optional<Item> used = reference_in(scene, item, field);
            if (used && used->index != kNone && !named(scene, *used).imported_as.empty()) reach(*used);
        }
    }
    for (size_t before = 0; std::exchange(before, found.size()) != found.size();) {
        std::set<Item> going = users;
        going.insert(found.begin(), found.end());
        for (const Section user :
             {Section::node, Section::light, Section::material, Section::texture, Section::environment})
            spare_what_is_used(scene, user, going, found);
    }
    return found;
}

std::set<Item> with_own_assets(const Scene& scene, std::set<Item> items) {
    items.merge(own_assets(scene, Section::material, items));
    items.merge(own_assets(scene, Section::texture, items));
    return items;
}

void set_pose(Node& node, const float* pose, uint32_t numbers) {
    const Node before = node;
    set_transform(node, pose_matrix(pose, numbers));
    if (numbers == kNumbersOfQuaternionPose) std::tie(node.scale, node.matrix) = std::tie(before.scale, before.matrix);
}

}  // namespace

Index SceneStore::add_model(const fs::path& file, Warnings& warnings) {
    if (extension_of(file) == ".toml") throw Error({file.string()}, "a model cannot be another scene file");
    const fs::path key = fs::weakly_canonical(fs::absolute(file));
    const auto root = static_cast<Index>(scene_.nodes.size());
    const std::string name = as_utf8(file.stem().string());
    auto model = models_.find(key);
    if (model == models_.end()) {
        Loading loading(warnings, source_keeper());
        loading.note_asset(file);
        Scene contents = import_model(file, {}, loading);
        contents.environment = {};
        contents.cameras.assign(1, {});
        load_scene_images(contents, loading);
        const SceneStore checked(contents);
        model = models_.try_emplace(key, std::move(contents), name, root, scene_, names_).first;
    }
    Node node;
    node.name = name;
    node.file = key;
    append_named(scene_.nodes, names_.nodes, std::move(node));
    model->second.instantiate(root, scene_, names_);
    for (Node& added : std::span(scene_.nodes).subspan(root)) {
        added.serial = ++last_serial_;
        if (added.mesh != nullptr) meshes_.add(added.mesh);
    }
    has_parents_ = true;
    placements_ = {};
    log_.note_everything();
    return root;
}

void SceneStore::remove_model(Index root) {
    require_index(root, count_in(scene_, Section::node), "colliders");
    const std::vector<std::shared_ptr<const Mesh>> before = node_meshes();
    erase(with_own_assets(scene_, with_descendants(scene_, {{Section::node, root}})));
    std::erase_if(models_,
                  [&](const auto& model) { return std::ranges::count(scene_.nodes, model.first, &Node::file) == 0; });
    std::set<const Mesh*> freed;
    for (const auto& mesh : before) freed.insert(mesh.get());
    for (const Node& node : scene_.nodes) freed.erase(node.mesh.get());
    meshes_.erase_if([&](const Mesh* mesh) { return freed.contains(mesh); });
}

Index SceneStore::add_image(const fs::path& file, Warnings& warnings) {
    Loading loading(warnings, source_keeper());
    SceneTexture texture;
    texture.file = file;
    std::string failure;
    Warnings heard([&](const Warning& warning) { failure = warning.message; });
    Loading own(loading, heard);
    load_texture_image(texture, "", own);
    if (!texture.is_loaded()) throw Error(failure);
    const Index index = add_texture(texture.image);
    scene_.textures[index].file = fs::absolute(texture.file);
    scene_.textures[index].voxels = texture.voxels;
    return index;
}

std::vector<std::shared_ptr<const Mesh>> SceneStore::node_meshes() const {
    std::vector<std::shared_ptr<const Mesh>> meshes(scene_.nodes.size());
    std::ranges::transform(scene_.nodes, meshes.begin(), &Node::mesh);
    return meshes;
}

// A new mesh takes the number of the one that it replaces, unless another node still has that.
void SceneStore::note_new_meshes(const std::vector<std::shared_ptr<const Mesh>>& before) {
    std::set<const Mesh*> used;
    for (const Node& node : scene_.nodes) used.insert(node.mesh.get());
    std::set<const Mesh*> replaced;
    for (Index i = 0; i < std::ssize(before); ++i) {
        const std::shared_ptr<const Mesh>& mesh = scene_.nodes[i].mesh;
        if (mesh == before[i]) continue;
        log_.note(Section::node, i, 1);
        if (meshes_.contains(before[i].get()) && !used.contains(before[i].get())) {
            if (mesh != nullptr && !meshes_.contains(mesh.get()))
                meshes_.replace(meshes_.index_of(before[i].get()), mesh);
            replaced.insert(before[i].get());
        }
        if (mesh != nullptr) meshes_.add(mesh);
    }
    meshes_.erase_if([&](const Mesh* mesh) { return replaced.contains(mesh); });
}

void SceneStore::follow_joints(std::span<const Index> edited, Warnings& warnings) {
    if (std::ranges::none_of(edited, [&](Index node) { return scene_.nodes[node].animator != nullptr; })) return;
    const std::vector<std::shared_ptr<const Mesh>> before = node_meshes();
    pose_skins(scene_, warnings);
    note_new_meshes(before);
}

void SceneStore::set_time(Index root, const Moment& moment, Warnings& warnings) {
    if (root != kNone) require_index(root, count_in(scene_, Section::node), "colliders");
    if (!std::isfinite(moment.seconds)) throw Error(fmt::format("seconds is {}", moment.seconds));
    const std::vector<std::shared_ptr<const Mesh>> before = node_meshes();
    for (const Item item : play(scene_, root, moment, warnings)) log_.note(item.section, item.index, 1);
    pose_skins(scene_, warnings);
    note_new_meshes(before);
    placements_ = {};
}

void SceneStore::set_poses(std::span<const Index> nodes, std::span<const float> poses, uint32_t numbers,
                           Warnings& warnings) {
    for (size_t i = 0; i < nodes.size(); ++i) {
        require_index(nodes[i], count_in(scene_, Section::node), "colliders");
        if (!is_usable(pose_matrix(&poses[i * numbers], numbers)))
            throw Error(fmt::format("poses[{}] is not finite, or squashes its collider flat", i));
    }
    std::vector<Node> before;
    try {
        for (size_t i = 0; i < nodes.size(); ++i) {
            before.push_back(scene_.nodes[nodes[i]]);
            edit(Section::node, nodes[i], 1, [&] { set_pose(scene_.nodes[nodes[i]], &poses[i * numbers], numbers); });
        }
    } catch (...) {
        for (size_t i = before.size(); i-- > 0;) scene_.nodes[nodes[i]] = before[i];
        throw;
    }
    follow_joints(nodes, warnings);
}

void SceneStore::frame(Index camera, Index node) {
    require_index(camera, count_in(scene_, Section::camera), "cameras");
    if (node != kNone) require_index(node, count_in(scene_, Section::node), "colliders");
    const std::vector<Placement> placements = place_nodes(scene_);
    const Bounds bounds = tight_bounds(scene_, placements, node);
    if (bounds.empty()) throw Error("there is nothing visible to frame");
    SceneCamera view = in_world(scene_.cameras[camera], placements);
    blitray::frame(view, bounds, scene_.render.size);
    const std::vector<FieldEdit> edits = edits_to_store(view, scene_, camera);
    edit(Section::camera, camera, 1, [&] {
        for (const FieldEdit& change : edits) put_field(scene_, change);
    });
}

}  // namespace blitray
