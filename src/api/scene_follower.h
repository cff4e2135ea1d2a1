// What a blitray_renderer stands for: a device that follows a SceneStore, and a film that calls add to.
#pragma once

#include <atomic>

#include "api/packed_export.h"
#include "api/scene_store.h"
#include "pack/scene_packer.h"
#include "session/finishing.h"

namespace blitray {

class SceneFollower {
public:
    SceneFollower(std::shared_ptr<SceneStore> store, std::unique_ptr<Device> device)
        : store_(std::move(store)), device_(std::move(device)) {}

    // To be held around every call but `cancel`. A progress callback takes it again.
    [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

    // Uploads what has changed, unless a render is under way. New trees are chosen for `samples` a pixel, or with 0 for
    // the settings' spp. The first ones for tracing are the best, since any number of rays may follow.
    static constexpr uint32_t kForTracing = UINT32_MAX;
    void follow(Warnings& warnings, uint32_t samples = 0);

    void follow_if_empty(Warnings& warnings) {
        if (samples_ == 0 && !is_uneven_) follow(warnings);
    }

    // `report` gets the samples so far and the goal, and returns whether to go on. Throws Cancelled.
    void render(uint32_t samples, const std::function<bool(uint32_t, uint32_t)>& report, Warnings& warnings);
    void cancel() { ++cancellations_; }
    void clear();

    // With its film as the last render left it, or else empty and of the scene as it is now.
    Renderer& film_renderer(Warnings& warnings);

    // With the tone mapping that the scene has now.
    PictureSource picture_source() const;

    // Throws unless the file can be written, and is none of the scene's.
    void check_output(const std::filesystem::path& file) const;

    // These need `follow`.
    const SceneView& scene_view() const { return renderer_->view().scene; }
    const PackedScene& packed() const { return packer_->packed(); }
    std::span<const std::byte> packed_array(const std::string& name, int32_t index) {
        return export_.array(packed(), name, index);
    }

    Device& device() { return *device_; }
    uint32_t samples() const { return samples_; }
    void note_trace(double seconds) { trace_seconds_ = seconds; }
    blitray_stats stats() const;

private:
    bool is_worth_packing_afresh(const Scene& scene) const;
    void pack_afresh(const Scene& scene, const TreeBuilder& trees, Warnings& warnings);
    void remember(const Scene& scene);
    void refuse_in_callback() const;

    std::recursive_mutex mutex_;
    std::shared_ptr<SceneStore> store_;
    std::unique_ptr<Device> device_;
    std::unique_ptr<ScenePacker> packer_;
    std::optional<Renderer> renderer_;
    uint64_t revision_ = 0;
    PictureSource source_;
    PackedExport export_;

    bool is_started_ = false;  // whether the film is of the scene on the device
    bool is_uneven_ = false;   // some pixels have more than `samples_`
    bool is_rendering_ = false;
    uint32_t samples_ = 0;
    uint64_t rays_ = 0;
    double render_seconds_ = 0;
    double trace_seconds_ = 0;
    std::atomic<uint64_t> cancellations_ = 0;
};

}  // namespace blitray
