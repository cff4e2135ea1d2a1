// Renders what the interface asks for on a thread of its own, and hands over frames.
#pragma once

#include <atomic>
#include <condition_variable>
#include <thread>

#include "scene/items.h"
#include "session/preview.h"

namespace blitray {

// Its size is zero while there is nowhere to show a picture.
struct ViewRequest : PreviewRequest {
    std::shared_ptr<const Scene> scene;
    std::vector<FieldEdit> overlay;
    uint64_t scene_version = 0;

    const Pass* layer = all_passes().data();
    bool denoise = false;
    bool through_host = false;
    Index selected_node = kNone;
    std::vector<vec3> light_gains{};
};

// Rows run from the top.
struct ViewFrame {
    glm::uvec2 size{0};
    const Pass* layer = all_passes().data();
    uint64_t request = 0;  // the number that RenderThread::ask gave
    uint32_t samples = 0;
    std::shared_ptr<const std::vector<Index>> collider_nodes;

    int gpu = kNone;  // whose memory these point to; none for the host's
    const Float4* colors = nullptr;
    const PixelIdentity* identities = nullptr;  // null while a view without a selection is moving
};

// The selected collider's structs, read back from the device.
struct DeviceStructs {
    Index collider_index = kNone;
    Collider collider{};
    int32_t bvh_root = kNone;
    Material material{};
    std::map<Index, Texture> textures;
};

struct RenderStatus : PreviewStatus {
    std::string device, device_description, why_not_cuda;
    std::optional<Error> error;
    std::vector<Warning> warnings;
    bool is_building = false;
    bool is_resting = false;  // paused or done, with nothing in the background
    uint64_t request = 0;     // the last one that has been taken up
    uint64_t triangles = 0;
    size_t last_upload = 0;
    size_t device_bytes = 0;
    std::vector<MemoryUse> memory;
    DeviceStructs structs;
    std::optional<float> metered_exposure;

    // With that exposure, if they ask for it.
    RenderSettings as_shown(RenderSettings settings) const;
};

class RenderThread {
public:
    // `wake` is called from the thread when there is a new frame or status.
    RenderThread(const DeviceChoice& choice, std::function<void()> wake);
    ~RenderThread();

    // Returns the request's number, which stays if nothing differs.
    uint64_t ask(ViewRequest request);

    std::shared_ptr<const RenderStatus> status() const;

    // Until there is a frame for this request, or for so long.
    void wait_for_frame(uint64_t request, std::chrono::milliseconds patience);

    // Calls `use` if there is a frame that it has not had. The frame lasts for the call.
    bool take_frame(const std::function<void(const ViewFrame&)>& use);

    // Has a later deliver_captures() call `use` with the next picture of full resolution.
    using Capture = std::function<void(const std::shared_ptr<const Picture>&)>;
    void capture(Capture use);
    void deliver_captures();

private:
    class Worker;

    std::function<void()> wake_;
    mutable std::mutex mutex_;
    std::condition_variable_any asked_;
    ViewRequest request_;
    uint64_t request_number_ = 0;
    std::atomic<bool> outdated_ = false;  // the film that is being rendered
    std::vector<Capture> captures_;
    std::shared_ptr<const Picture> captured_;
    std::shared_ptr<const RenderStatus> status_ = std::make_shared<RenderStatus>();

    std::mutex frame_mutex_;
    std::condition_variable has_frame_;
    std::optional<ViewFrame> frame_;
    std::jthread thread_;
};

}  // namespace blitray
