// What a blitray_scene stands for: a scene that is valid after every call. One that throws changes nothing.
#pragma once

#include "abi/struct_map.h"
#include "api/boundary.h"
#include "formats/loading.h"
#include "scene/names.h"
#include "scene/placement_cache.h"

namespace blitray {

class SceneStore {
public:
    // `file` is what it was loaded from.
    explicit SceneStore(Scene scene, const std::filesystem::path& file = {});

    // To be held around every other call.
    [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

    const Scene& scene() const { return scene_; }
    const MeshList& meshes() const { return meshes_; }

    // Differs after each change.
    uint64_t revision() const { return log_.revision(); }
    SceneEdits edits_since(uint64_t revision) const { return log_.since(revision); }

    // None if no item of the section has that name.
    Index find(Section section, const std::string& name) const { return names_.of(section).find(name); }

    void get_structs(Section section, Index first, Index count, void* structs, size_t size) const;
    void set_structs(Section section, Index first, Index count, const void* structs, size_t size, Warnings& warnings);

    void save(const std::filesystem::path& file, Warnings& warnings) const;

    void apply_setting(const std::string& setting, Warnings& warnings);
    void rename(Item item, const std::string& name);
    void remove(Section section, Index first, Index count);

    Index add_texture(std::shared_ptr<const Image> image);
    void set_texture_image(Index index, std::shared_ptr<const Image> image);
    void set_environment_image(std::shared_ptr<const Image> image);

    Index add_mesh(const std::shared_ptr<const Mesh>& mesh) { return meshes_.add(mesh); }
    void set_mesh(Index index, const std::shared_ptr<const Mesh>& mesh);
    void remove_meshes(Index first, Index count);

private:
    void append_item(Section section);
    void take_structs(Section section, Index first, Index count, const void* structs, size_t size);
    AssetReceiver source_keeper();
    void load_images_of_materials(Index first, Index count, Warnings& warnings);
    void check_node(const Node& node, Index index, const Placement& placement) const;
    void check_camera(Index index, const std::vector<Placement>& placements) const;
    void check_placements();
    void check_edited(Section section, Index first, Index count);
    void edit(Section section, Index first, Index count, const std::function<void()>& change);
    void check_environment() const;

    std::mutex mutex_;
    Scene scene_;
    std::filesystem::path file_;
    MeshList meshes_;
    EditLog log_;
    SceneNames names_;
    PlacementCache placements_;  // empty whenever it may be out of date
    uint64_t names_made_ = 0;
    bool has_parents_ = false;  // without any, a collider's place depends on itself alone
};

Handles<blitray_scene, SceneStore>& scene_handles();

}  // namespace blitray
