// What a blitray_scene stands for: a scene that is valid after every call. One that throws changes nothing.
#pragma once

#include "abi/struct_map.h"
#include "api/boundary.h"
#include "formats/asset_cache.h"
#include "formats/loading.h"
#include "formats/toml/entries.h"
#include "scene/animation.h"
#include "scene/model.h"
#include "scene/names.h"
#include "scene/placement_cache.h"

namespace blitray {

class SceneStore {
public:
    // `file` is what it was loaded from.
    explicit SceneStore(Scene scene, const std::filesystem::path& file = {});

    // An independent scene, which shares what never changes.
    std::shared_ptr<SceneStore> copy() const { return std::shared_ptr<SceneStore>(new SceneStore(*this)); }

    // To be held around every other call.
    [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_.mutex); }

    const Scene& scene() const { return scene_; }
    const MeshList& meshes() const { return meshes_; }
    std::span<const Placement> placements() {
        if (placements_.placements().empty()) placements_ = PlacementCache(scene_);
        return placements_.placements();
    }

    // Differs after each change.
    uint64_t revision() const { return log_.revision(); }
    SceneEdits edits_since(uint64_t revision) const { return log_.since(revision); }

    // None if no item of the section has that name.
    Index find(Section section, const std::string& name) const { return names_.of(section).find(name); }

    void get_structs(Section section, Index first, Index count, void* structs, size_t size) const;
    void set_structs(Section section, Index first, Index count, const void* structs, size_t size, Warnings& warnings);

    void save(const std::filesystem::path& file, Warnings& warnings) const;

    void apply(const Entry& setting, Warnings& warnings);
    void add_tables(const std::string& text, const std::filesystem::path& file, Warnings& warnings);
    void rename(Item item, const std::string& name);
    void remove(Section section, Index first, Index count);

    Index add_texture(std::shared_ptr<const Image> image);
    void set_texture_image(Index index, std::shared_ptr<const Image> image);
    void set_texture_grid(Index index, Grid grid);
    const Image* image_of(Index texture, Warnings& warnings);  // of the environment, for none
    void set_environment_image(std::shared_ptr<const Image> image);

    Index add_mesh(const std::shared_ptr<const Mesh>& mesh) { return meshes_.add(mesh); }
    void set_mesh(Index index, const std::shared_ptr<const Mesh>& mesh);
    void remove_meshes(Index first, Index count);

    // In scene_models.cpp.
    Index add_model(const std::filesystem::path& file, Warnings& warnings);
    void remove_model(Index root);
    Index add_image(const std::filesystem::path& file, Warnings& warnings);
    void set_time(Index root, const Moment& moment, Warnings& warnings);
    void set_poses(std::span<const Index> nodes, std::span<const float> poses, uint32_t numbers, Warnings& warnings);
    void frame(Index camera, Index node);

private:
    // A copy gets one of its own.
    struct OwnMutex {
        std::mutex mutex;

        OwnMutex() = default;
        OwnMutex(const OwnMutex& /*other*/) {}
    };

    // Likewise.
    struct OwnCache {
        AssetCache cache;

        OwnCache() = default;
        OwnCache(const OwnCache& /*other*/) {}
    };

    SceneStore(const SceneStore&) = default;

    void erase(const std::set<Item>& items);
    void follow_joints(std::span<const Index> edited, Warnings& warnings);
    void note_new_meshes(const std::vector<std::shared_ptr<const Mesh>>& before);
    std::vector<std::shared_ptr<const Mesh>> node_meshes() const;
    void append_item(Section section);
    void take_structs(Section section, Index first, Index count, const void* structs, size_t size);
    AssetReceiver source_keeper();
    void load_image(Index index, const std::string& user, Warnings& warnings);
    void load_used_images(Warnings& warnings);
    void load_images_of_materials(Index first, Index count, Warnings& warnings);
    void check_node(const Node& node, Index index, const Placement& placement) const;
    void check_camera(Index index, const std::vector<Placement>& placements) const;
    void check_placements();
    void check_edited(Section section, Index first, Index count);
    void edit(Section section, Index first, Index count, const std::function<void()>& change);
    void follow_frame();
    void check_environment() const;

    OwnMutex mutex_;
    OwnCache images_;  // of tables that are added again
    Scene scene_;
    std::filesystem::path file_;
    MeshList meshes_;
    EditLog log_;
    SceneNames names_;
    PlacementCache placements_;                      // empty whenever it may be out of date
    std::map<std::filesystem::path, Model> models_;  // that have been added
    int last_serial_ = 0;  // no less than any instance id, so that a new node has one of its own
    uint64_t names_made_ = 0;
    bool has_parents_ = false;  // without any, a collider's place depends on itself alone
};

Handles<blitray_scene, SceneStore>& scene_handles();

// As `guarded`, with the scene locked.
blitray_status with_scene(const char* function, const blitray_scene* scene,
                          const std::function<void(SceneStore&, Warnings&)>& body,
                          blitray_status bad_input = BLITRAY_BAD_ARGUMENT) noexcept;

}  // namespace blitray
