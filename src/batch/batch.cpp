#include "batch/batch.h"

#include <algorithm>

#include <fmt/format.h>

namespace blitray {
namespace {

std::vector<int32_t> instance_ids_of(const Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    std::set<int32_t> ids;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        if (has_surface(scene.nodes[i])) ids.insert(placements[i].instance_id);
    }
    return {ids.begin(), ids.end()};
}

}  // namespace

Batch::Batch(Device& device, Scene scene, uint32_t worlds)
    : device_(device),
      scene_(std::move(scene)),
      world_count_(worlds),
      instance_ids_(instance_ids_of(scene_)),
      inputs_(device, scene_, worlds),
      frames_(device) {
    // The least that is of any use: the views, and one word of each pixel.
    const double words =
        1.0 * world_count_ * static_cast<double>(scene_.cameras.size()) * scene_.render.size.x * scene_.render.size.y;
    require_free(view_count() * sizeof(BatchView) + static_cast<size_t>(std::min(4 * words, 1e18)), 0);
}

// All that is held beyond the shared bytes grows with the number of worlds.
void Batch::require_free(size_t for_worlds, size_t shared) const {
    // A GPU's driver keeps the threads' stacks there.
    const size_t reserve = device_.uses_host_memory() ? 0 : size_t{512} << 20;
    const size_t free = device_.free_bytes();
    if (for_worlds + shared + reserve <= free) return;
    const size_t held = device_.bytes_in_use() -
                        std::min(device_.bytes_in_use(), shared_bytes_ + frames_.bytes() + device_.queue().bytes());
    const size_t room = free + held - std::min(free + held, shared + reserve);
    const size_t per_world = (held + for_worlds) / world_count_ + 1;
    throw Error(fmt::format("{} need {} more on {}, and {} is free: {} would fit", counted(world_count_, "world"),
                            format_bytes(for_worlds + shared + reserve), device_.id(), format_bytes(free),
                            counted(room / per_world, "world")),
                Fault::memory);
}

void Batch::require_room(size_t bytes, Warnings& warnings) {
    prepare(warnings);
    require_free(bytes, 0);
}

Index Batch::add_sky(Environment sky) {
    device_.queue().finish();
    worlds_.reset();
    return append(skies_, std::move(sky)) + 1;
}

void Batch::set(const BatchInput& input, const InputValues& values) {
    inputs_.set(input, values, skies_.size() + 1, [&](size_t bytes) { require_free(bytes, 0); });
}

void Batch::prepare(Warnings& warnings) {
    if (worlds_ && packed_for_ == inputs_.variation()) return;
    device_.queue().finish();
    worlds_.reset();
    shared_bytes_ = 0;
    const PackedWorlds packed(scene_, inputs_.variation(), skies_, instance_ids_,
                              {device_.tree_builder(), INFINITY, 0, scene_.render.tree}, warnings);
    require_free(world_count_ * DeviceWorlds::bytes_per_world(packed), DeviceWorlds::shared_bytes(packed));
    worlds_.emplace(device_, packed, world_count_);
    shared_bytes_ = DeviceWorlds::shared_bytes(packed);
    packed_for_ = inputs_.variation();
}

void Batch::render(const FrameRequest& request, Warnings& warnings) {
    prepare(warnings);
    if (!has_rendered_) inputs_.remember_poses();
    worlds_->update(inputs_, request.seed);
    if (!request.layer("flow").empty()) {
        if (const size_t bytes = worlds_->bytes_to_add_past(); bytes > 0) require_free(bytes, 0);
        worlds_->add_past(inputs_);
    }
    frames_.render(*worlds_, request, scene_.render);
    inputs_.remember_poses();
    has_rendered_ = true;
}

void Batch::trace(const WorldRays& rays, Warnings& warnings) {
    prepare(warnings);
    worlds_->update(inputs_, 0);
    const Worlds& w = worlds_->worlds();
    const size_t count = rays.rays.rays.size();
    WorldRaysJob job{w.views,
                     static_cast<uint32_t>(w.cameras.size()),
                     rays.first_world,
                     rays.per_world,
                     {},
                     rays.rays,
                     rays.surfaces,
                     inputs_.faults()};
    if (rays.mask) {
        const SceneView& common = w.common.scene;
        const DeviceSpan<const Collider> all =
            w.colliders.empty() ? common.colliders : DeviceSpan<const Collider>(w.colliders);
        if (all.size() > masked_.size()) require_free(all.size() * sizeof(Collider), 0);
        const DeviceSpan<Collider> masked = masked_.at_least(device_, all.size());
        device_.queue().run(MaskJob{all, common.collider_labels, *rays.mask, masked}, all.size());
        job.masked = masked;
    }
    device_.queue().run(job, count);
}

std::vector<Camera> Batch::cameras(Warnings& warnings) {
    prepare(warnings);
    worlds_->update(inputs_, 0);
    device_.queue().finish();
    std::vector<Camera> cameras;
    for (const BatchView& view : device_.read(worlds_->worlds().views)) cameras.push_back(view.render.camera);
    return cameras;
}

std::vector<FilmWord> Batch::faults() {
    device_.queue().wait_for_mark();
    return device_.read(inputs_.faults());
}

}  // namespace blitray
