// What a blitray_renderer stands for: a session that follows a SceneStore, and a film that calls add to.
#pragma once

#include <atomic>

#include "api/packed_export.h"
#include "api/scene_store.h"
#include "session/session.h"

namespace blitray {

class LibrarySession {
public:
    LibrarySession(std::shared_ptr<SceneStore> store, OpenedDevice device)
        : store_(std::move(store)), session_(already_open(std::move(device)), Policy::final) {}

    // To be held around every call but `cancel`. A progress callback takes it again.
    [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

    // Uploads what has changed, unless a render is under way. New trees are chosen for `samples` a pixel, or with 0 for
    // the settings' spp. The first ones for tracing are the best, since any number of rays may follow.
    static constexpr uint32_t kForTracing = UINT32_MAX;
    void follow(Warnings& warnings, uint32_t samples = 0);

    void follow_if_empty(Warnings& warnings) {
        if (session_.progress().samples == 0) follow(warnings);
    }

    // `report` gets the samples so far and the goal, and returns whether to go on. Throws Cancelled.
    void render(uint32_t samples, const std::function<bool(uint32_t, uint32_t)>& report, Warnings& warnings);
    void cancel() { ++cancellations_; }
    void clear();

    // With its film as the last render left it, or else empty and of the scene as it is now.
    Renderer& film_renderer(Warnings& warnings);

    // Before labels of that film are read. It warns if they are of an earlier scene.
    void prepare_labels(Warnings& warnings);
    void remember_poses();

    // Of that film, with the tone mapping that the scene has now.
    FinishedPicture finish(const OutputOptions& options, Warnings& warnings);

    // Throws unless the file can be written, and is none of the scene's.
    void check_output(const std::filesystem::path& file) const;

    // These need `follow`.
    const SceneView& scene_view() { return session_.follower().renderer()->view().scene; }
    std::span<const std::byte> packed_array(const std::string& name, int32_t index) {
        return export_.array(session_.follower().built(), name, index);
    }

    Device& device() { return session_.device(); }
    uint32_t samples() const { return session_.samples(); }
    void note_trace(double seconds) { trace_seconds_ = seconds; }
    blitray_stats stats();

private:
    void refuse_in_callback() const;

    std::recursive_mutex mutex_;
    std::shared_ptr<SceneStore> store_;
    Session session_;
    PackedExport export_;

    // Of the scene that the device has.
    uint64_t revision_ = 0;
    RenderSettings settings_;
    // By camera. They are held, so that the caller's animation does not flicker.
    std::map<std::pair<std::string, AutoExposure>, float> exposures_;
    SceneLabels labels_;
    uint64_t triangles_ = 0;

    // With remembered poses, the scene that the device has is kept too.
    std::optional<Scene> remembered_, followed_;
    bool has_past_ = false;  // that the session knows of

    bool is_rendering_ = false;
    double trace_seconds_ = 0;
    std::atomic<uint64_t> cancellations_ = 0;
};

}  // namespace blitray
