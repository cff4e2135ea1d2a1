#include "viewer/render_thread.h"

#include <algorithm>
#include <utility>

#include "film/exposure.h"

namespace blitray {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

bool same_view(const ViewRequest& a, const ViewRequest& b) {
    // Without a size there is no view to differ.
    return a.size.x == 0 || (a.size == b.size && a.camera == b.camera);
}

bool same_display(const ViewRequest& a, const ViewRequest& b) {
    return std::tie(a.layer, a.denoise, a.through_host, a.light_gains) ==
           std::tie(b.layer, b.denoise, b.through_host, b.light_gains);
}

}  // namespace

class RenderThread::Worker {
public:
    Worker(RenderThread& owner, const FutureDevice& opened)
        : owner_(owner),
          session_(opened, Policy::interactive),
          preview_(session_),
          follower_(session_.follower()),
          device_(&session_.device()) {
        status_.device = device_->id();
        status_.device_description = device_->description();
        status_.why_not_cuda = opened.get().why_not_cuda;
        if (status_.device != "cpu") gpu_ = parse_device_choice(status_.device)->index;
    }

    ~Worker() {
        const std::lock_guard lock(owner_.frame_mutex_);
        owner_.frame_.reset();
    }

    void run(const std::stop_token& stop) {
        for (bool busy = true; !stop.stop_requested();) {
            std::unique_lock lock(owner_.mutex_);
            const auto is_asked = [&] { return owner_.request_number_ != status_.request; };
            const std::chrono::milliseconds patience = status_.is_resting ? 1h : 20ms;
            if (!busy) owner_.asked_.wait_for(lock, stop, patience, is_asked);
            ViewRequest request = owner_.request_;
            const bool was_asked = std::exchange(status_.request, owner_.request_number_) != owner_.request_number_;
            owner_.outdated_ = false;
            wants_capture_ = !owner_.captures_.empty() && owner_.captured_ == nullptr;
            lock.unlock();

            const bool was_building = status_.is_building;
            busy = false;
            attempt([&] { follow(std::move(request)); });
            attempt([&] { busy = step(); });
            status_.is_building = follower_.is_building();
            const bool is_resting = !busy && !follower_.has_background_work() && !status_.is_building &&
                                    ((!preview_.has_more() && !lacks_identities_) || !can_render());
            if (std::exchange(status_.is_resting, is_resting) != is_resting || was_asked ||
                was_building != status_.is_building || std::exchange(has_news_, false))
                report();
        }
    }

private:
    // One frame's buffers. The interface reads one while the other is written.
    struct Buffers {
        DeviceArray<Float4> colors;
        DeviceArray<PixelIdentity> identities;
        std::vector<Float4> host_colors;
        std::vector<PixelIdentity> host_identities;
    };

    template <class Body>
    void attempt(Body body) {
        try {
            body();
        } catch (...) {
            status_.error = current_error();
            has_news_ = true;
        }
    }

    // Makes `scene_` the request's, with its overlay, and returns what has changed.
    SceneEdits take_scene(const ViewRequest& before) {
        SceneEdits edits;
        if (request_.scene != before.scene) {
            edits = edits_between(scene_, *request_.scene);
            scene_ = *request_.scene;
        } else {
            edits.add(before.overlay);
            for (const FieldEdit& edit : before.overlay)
                put_field(scene_, {edit.item, edit.field, get_field(*request_.scene, edit.item, *edit.field)});
        }
        edits.add(request_.overlay);
        for (const FieldEdit& edit : request_.overlay) put_field(scene_, edit);
        return edits;
    }

    void follow(ViewRequest request) {
        const ViewRequest before = std::exchange(request_, std::move(request));
        if (!same_view(request_, shown_)) session_.clear();
        if (request_.size.x > 0) shown_ = request_;
        needs_frame_ |= !same_display(request_, before);
        if (request_.scene == nullptr) return;

        const bool edited = request_.scene_version != before.scene_version || request_.scene != before.scene;
        const SceneEdits edits = edited ? take_scene(before) : SceneEdits();
        if (edited) status_.error.reset();
        is_metered_ &= !edited;
        if (edited || session_.is_cleared()) broken_ = false;

        std::vector<Warning> heard;
        Warnings warnings([&](const Warning& warning) { heard.push_back(warning); });
        const size_t uploaded = device_->uploaded_bytes();
        if (edited) session_.follow(scene_, edits, {}, warnings);
        session_.poll(scene_, warnings);
        const bool taken = (edited || device_->uploaded_bytes() != uploaded) && !follower_.is_building();
        if (taken && follower_.packed() != nullptr) {
            if (device_->uploaded_bytes() != uploaded) status_.last_upload = device_->uploaded_bytes() - uploaded;
            status_.warnings = std::move(heard);
            status_.triangles = follower_.packed()->shown_triangles;
            scene_memory_ = memory_uses(follower_.built());
            if (*collider_nodes_ != follower_.packed()->collider_nodes) {
                collider_nodes_ = std::make_shared<std::vector<Index>>(follower_.packed()->collider_nodes);
                needs_frame_ = true;
            }
            has_news_ = true;
        }
        if (taken || request_.selected_node != before.selected_node) read_structs();
        if (request_.selected_node != before.selected_node || request_.scene != before.scene) prepare_selection();
    }

    void prepare_selection() {
        std::vector<const Mesh*> meshes;
        if (request_.selected_node != kNone) {
            for (const Item item : with_descendants(scene_, {{Section::node, request_.selected_node}})) {
                if (item.section == Section::node) meshes.push_back(scene_.nodes[item.index].mesh.get());
            }
        }
        follower_.prepare_to_move(std::move(meshes));
    }

    void read_structs() {
        status_.structs = {};
        const auto found = std::ranges::find(*collider_nodes_, request_.selected_node);
        if (request_.selected_node == kNone || found == collider_nodes_->end()) return;
        const SceneView& scene = follower_.renderer()->view().scene;
        DeviceStructs& structs = status_.structs;
        structs.collider_index = static_cast<Index>(found - collider_nodes_->begin());
        structs.collider = device_->read(scene.colliders.subspan(structs.collider_index, 1))[0];
        if (follower_.packed() != nullptr) structs.bvh_root = follower_.built().accelerator.root_of(structs.collider);
        structs.material = device_->read(scene.materials.subspan(structs.collider.material, 1))[0];
        for (int slot = 0; slot < kSlotCount; ++slot) {
            const Index texture = structs.material.textures[slot].texture;
            if (has_texture(structs.material, slot))
                structs.textures[texture] = device_->read(scene.textures.subspan(texture, 1))[0];
        }
    }

    bool can_render() { return follower_.renderer() != nullptr && request_.size.x > 0 && !broken_; }

    // Returns whether there is more to do right away.
    bool step() {
        if (!can_render()) return false;
        broken_ = true;  // unless the end is reached, or an error would come again and again
        const bool has_sampled = preview_.step(request_, scene_.render, [&] { return owner_.outdated_.load(); });
        has_news_ |= status_.is_done != preview_.status().is_done;
        static_cast<PreviewStatus&>(status_) = preview_.status();
        needs_frame_ |= has_sampled || (lacks_identities_ && preview_.is_still());
        const bool has_film = !session_.is_cleared();
        if (has_film) meter();
        const auto interval = request_.through_host || gpu_ == kNone ? 100ms : 15ms;
        const bool is_due = status_.samples <= 1 || status_.is_done || Clock::now() - last_frame_ > interval;
        if (has_film && needs_frame_ && (is_due || !has_sampled || !same_display(request_, presented_))) present();
        if (has_film && !preview_.is_draft() && wants_capture_) {
            auto picture = std::make_shared<Picture>(session_.renderer().picture(developed()));
            has_news_ = true;
            const std::lock_guard lock(owner_.mutex_);
            owner_.captured_ = std::move(picture);
        }
        broken_ = false;
        return has_sampled || needs_frame_;
    }

    // Before the first frame, and again once edits pause.
    void meter() {
        const bool is_due = !status_.metered_exposure || (!preview_.is_draft() && request_.overlay.empty());
        if (is_metered_ || !is_due || follower_.is_building() || !wants_metering(scene_.render)) return;
        status_.metered_exposure = session_.meter(scene_.render.auto_exposure);
        is_metered_ = has_news_ = true;
    }

    DeviceSpan<const DevelopedPixel> developed() {
        Renderer& renderer = session_.renderer();
        const DeviceSpan<const DevelopedPixel> noisy = renderer.relight(request_.light_gains);
        return request_.denoise ? renderer.denoise(noisy, guide_samples(true), scene_.render.denoiser) : noisy;
    }

    // Guides catch up a few samples a frame, so that asking for them late does not stall the picture.
    uint32_t guide_samples(bool follow_mirrors) {
        const uint32_t next =
            follower_.renderer()->auxiliary().surface_samples(follow_mirrors) + (gpu_ == kNone ? 1 : 2);
        const uint32_t wanted = std::min(status_.samples, AuxiliaryBuffers::kMostSamples);
        needs_frame_ |= next < wanted;
        return std::min(next, wanted);
    }

    void present() {
        Renderer& renderer = session_.renderer();
        const size_t count = renderer.film().pixel_count();
        Buffers& buffers = buffers_[back_];
        needs_frame_ = false;
        const bool lacks_layer =
            request_.layer->source == PassSource::sorted && renderer.view().scene.shading_passes == 0;
        const Pass& pass = lacks_layer ? all_passes()[0] : *request_.layer;
        const float own_scale =
            pass.look == Look::distance ? request_.camera.focus : static_cast<float>(scene_.render.spp);
        const uint32_t samples = pass.source == PassSource::surfaces ? guide_samples(false) : 0;
        const DisplayJob job{pass.source == PassSource::film && pass.look == Look::light ? words_of(pass, developed())
                                                                                         : renderer.pass(pass, samples),
                             pass.look, pass.scale > 0 ? pass.scale : own_scale,
                             buffers.colors.at_least(*device_, count)};
        device_->run(job, renderer.size());
        lacks_identities_ = request_.selected_node == kNone && !preview_.is_still() && gpu_ != kNone;
        const auto identities =
            lacks_identities_ ? DeviceSpan<const PixelIdentity>() : renderer.auxiliary().identities(renderer.view());

        ViewFrame frame{renderer.size(), &pass, status_.request, status_.samples, collider_nodes_};
        if (gpu_ != kNone && request_.through_host) {
            buffers.host_colors = device_->read(job.colors);
            if (!lacks_identities_) buffers.host_identities = device_->read(identities);
            frame.colors = buffers.host_colors.data();
            frame.identities = buffers.host_identities.data();
        } else {
            if (!lacks_identities_) device_->copy_within(buffers.identities.at_least(*device_, count), identities);
            frame.gpu = gpu_;
            frame.colors = buffers.colors.address();
            frame.identities = buffers.identities.address();
        }
        if (lacks_identities_) frame.identities = nullptr;
        back_ = 1 - back_;
        last_frame_ = Clock::now();
        presented_ = request_;
        has_news_ = true;
        const std::lock_guard lock(owner_.frame_mutex_);
        owner_.frame_ = frame;
        owner_.has_frame_.notify_one();
    }

    void report() {
        status_.memory = scene_memory_;
        status_.device_bytes = device_->bytes_in_use();
        if (Renderer* renderer = follower_.renderer()) {
            size_t frames = 0;
            for (const Buffers& buffers : buffers_) frames += buffers.colors.bytes() + buffers.identities.bytes();
            status_.memory.insert(status_.memory.end(),
                                  {{"film", renderer->film().bytes()},
                                   {"guides and filter", renderer->auxiliary().bytes() + renderer->denoising_bytes()},
                                   {"frames", frames},
                                   {"pool of paths", device_->working_bytes()}});
        }
        std::ranges::stable_sort(status_.memory, std::greater(), &MemoryUse::bytes);
        {
            const std::lock_guard lock(owner_.mutex_);
            owner_.status_ = std::make_shared<RenderStatus>(status_);
        }
        owner_.wake_();
    }

    RenderThread& owner_;
    Session session_;
    Preview preview_;
    SceneFollower& follower_;
    Device* device_;
    int gpu_ = kNone;
    Buffers buffers_[2];
    int back_ = 0;

    ViewRequest request_, shown_, presented_;
    Scene scene_;
    RenderStatus status_;
    std::vector<MemoryUse> scene_memory_;
    std::shared_ptr<const std::vector<Index>> collider_nodes_ = std::make_shared<std::vector<Index>>();
    Clock::time_point last_frame_;
    bool needs_frame_ = false;
    bool lacks_identities_ = false;
    bool wants_capture_ = false;
    bool is_metered_ = false;
    bool broken_ = false;
    bool has_news_ = true;
};

RenderSettings RenderStatus::as_shown(RenderSettings settings) const {
    if (wants_metering(settings)) settings.exposure = metered_exposure.value_or(0);
    return settings;
}

RenderThread::RenderThread(const DeviceChoice& choice, std::function<void()> wake) : wake_(std::move(wake)) {
    thread_ = std::jthread([this, choice](const std::stop_token& stop) {
        try {
            Worker(*this, already_open(open_device(choice))).run(stop);
        } catch (...) {
            RenderStatus failed;
            failed.error = current_error();
            const std::lock_guard lock(mutex_);
            status_ = std::make_shared<RenderStatus>(std::move(failed));
            wake_();
        }
    });
}

RenderThread::~RenderThread() {
    thread_.request_stop();
    outdated_ = true;
}

uint64_t RenderThread::ask(ViewRequest request) {
    const std::lock_guard lock(mutex_);
    const auto others = [](const ViewRequest& r) {
        return std::tie(r.scene, r.scene_version, r.size, r.paused, r.selected_node);
    };
    if (others(request) == others(request_) && same_view(request, request_) && same_display(request, request_))
        return request_number_;
    if (request_.size.x > 0 && !same_view(request, request_)) outdated_ = true;
    // The tone map and the like are left out, since cutting a pass short means starting again.
    const auto is_in_picture = [](const FieldEdit& edit) { return edit.item.section != Section::render; };
    if (request.scene_version != request_.scene_version && std::ranges::any_of(request.overlay, is_in_picture))
        outdated_ = true;
    request_ = std::move(request);
    asked_.notify_one();
    return ++request_number_;
}

std::shared_ptr<const RenderStatus> RenderThread::status() const {
    const std::lock_guard lock(mutex_);
    return status_;
}

void RenderThread::wait_for_frame(uint64_t request, std::chrono::milliseconds patience) {
    std::unique_lock lock(frame_mutex_);
    has_frame_.wait_for(lock, patience, [&] { return frame_ && frame_->request >= request; });
}

bool RenderThread::take_frame(const std::function<void(const ViewFrame&)>& use) {
    const std::lock_guard lock(frame_mutex_);
    if (frame_) use(*frame_);
    return std::exchange(frame_, std::nullopt).has_value();
}

void RenderThread::deliver_captures() {
    std::unique_lock lock(mutex_);
    if (captured_ == nullptr) return;
    const std::shared_ptr<const Picture> picture = std::exchange(captured_, nullptr);
    const std::vector<Capture> captures = std::exchange(captures_, {});
    lock.unlock();
    for (const Capture& use : captures) use(picture);
}

void RenderThread::capture(Capture use) {
    const std::lock_guard lock(mutex_);
    captures_.push_back(std::move(use));
    ++request_number_;
    asked_.notify_one();
}

}  // namespace blitray
