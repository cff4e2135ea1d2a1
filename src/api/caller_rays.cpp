#include "api/caller_rays.h"

#include <fmt/format.h>

namespace blitray {
namespace {

static_assert(sizeof(blitray_ray) == sizeof(Ray) && offsetof(blitray_ray, direction) == offsetof(Ray, direction) &&
              offsetof(blitray_ray, t_max) == offsetof(Ray, t_max) &&
              offsetof(blitray_ray, seed) == offsetof(Ray, key));
static_assert(sizeof(blitray_hit) == sizeof(Hit) && offsetof(blitray_hit, triangle) == offsetof(Hit, primitive) &&
              offsetof(blitray_hit, collider) == offsetof(Hit, collider));
static_assert(sizeof(blitray_surface) == sizeof(RaySurface) &&
              offsetof(blitray_surface, uv) == offsetof(RaySurface, uv));

// Host rays pass through the device in pieces, so that any number fits.
constexpr size_t kRaysPerPiece = size_t{1} << 22;

[[noreturn]] void refuse_ray(size_t index, const Ray& ray) {
    if (!(ray.t_max >= 0)) throw Error(fmt::format("rays[{}].t_max is {}", index, ray.t_max));
    const bool is_origin = !is_within_reach(ray.origin);
    const vec3 v = is_origin ? ray.origin : ray.direction;
    throw Error(fmt::format("rays[{}].{} is ({}, {}, {})", index, is_origin ? "origin" : "direction", v.x, v.y, v.z));
}

// Some of the rays and their results, in the device's memory.
struct RaysOnDevice {
    RayBatch batch;
    DeviceSpan<RaySurface> surfaces;
};

const char* results_name(Query query) { return query == Query::closest_hit ? "hits" : "occluded"; }

void check(const CallerRays& given) {
    is_device_memory(given.memory);
    if (given.count > SIZE_MAX / 2 / sizeof(Ray)) throw Error(fmt::format("count is {}", given.count));
    if (given.mask < kNone || given.mask > 255)
        throw Error(fmt::format("mask is {}, and must be from 0 to 255", given.mask));
}

// `borrow` is one of DeviceMemory's two.
template <class Borrow>
RaysOnDevice borrowed(Query query, const CallerRays& given, Borrow borrow) {
    const auto array = [&]<class T>(T* pointer, const char* name) {
        const DeviceSpan<T> span = borrow(non_null(pointer, name), given.count, name);
        require_alignment(pointer, alignof(T), name);
        return span;
    };
    RaysOnDevice own{{array(static_cast<const Ray*>(given.rays), "rays"), {}, {}, true}, {}};
    if (query == Query::closest_hit) own.batch.hits = array(static_cast<Hit*>(given.results), "hits");
    if (query == Query::any_hit) own.batch.occluded = array(static_cast<uint8_t*>(given.results), "occluded");
    if (given.surfaces != nullptr) own.surfaces = array(static_cast<RaySurface*>(given.surfaces), "surfaces");
    return own;
}

// Takes the host's rays to the device `most` at a time, and their results back. `trace` gets the first one's index, and
// returns when they are done.
void trace_in_pieces(Device& device, Query query, const CallerRays& given, size_t most,
                     const std::function<void(const RaysOnDevice&, size_t)>& trace) {
    require_host_array(given.rays, given.count, "rays");
    require_host_array(given.results, given.count, results_name(query));
    if (given.surfaces != nullptr) require_host_array(given.surfaces, given.count, "surfaces");
    most = std::min(most, given.count);
    const size_t result_size = query == Query::closest_hit ? sizeof(Hit) : 1;
    const DeviceArray<uint8_t> rays(device, most * sizeof(Ray));
    const DeviceArray<uint8_t> results(device, most * result_size);
    const DeviceArray<RaySurface> surfaces(device, given.surfaces == nullptr ? 0 : most);
    for (size_t first = 0; first < given.count; first += most) {
        const size_t count = std::min(most, given.count - first);
        const DeviceSpan<uint8_t> own = results.span().subspan(0, count * result_size);
        device.write(rays.span(),
                     std::span(static_cast<const uint8_t*>(given.rays) + first * sizeof(Ray), count * sizeof(Ray)));
        const RaysOnDevice piece{{rays.span().as<const Ray>().subspan(0, count),
                                  query == Query::closest_hit ? own.as<Hit>() : DeviceSpan<Hit>(), own, true},
                                 surfaces.span().subspan(0, std::min(count, surfaces.size()))};
        trace(piece, first);
        device.read_into(static_cast<uint8_t*>(given.results) + first * result_size, own);
        if (given.surfaces != nullptr)
            device.read_into(static_cast<uint8_t*>(given.surfaces) + first * sizeof(RaySurface), piece.surfaces);
    }
}

}  // namespace

void trace_callers_rays(LibrarySession& library, Query query, const CallerRays& given, Warnings& warnings) {
    check(given);
    if (given.count == 0) return;
    library.follow(warnings, LibrarySession::kForTracing);
    Device& device = library.device();
    SceneView scene = library.scene_view();
    const DeviceArray<Collider> masked(device, given.mask == kNone ? 0 : scene.colliders.size());
    if (given.mask != kNone) {
        device.queue().run(
            MaskJob{scene.colliders, scene.collider_labels, static_cast<uint32_t>(given.mask), masked.span()},
            masked.size());
        use_masked(scene, masked.span());
    }
    double seconds = 0;
    std::optional<std::pair<size_t, Ray>> first_bad;
    const auto trace = [&](RaysOnDevice rays, size_t first) {
        rays.batch.keeps_hits = !rays.surfaces.empty();
        rays.batch.time_bits = scene.time_bits;
        const TraceResult result = device.trace_batch(scene, query, rays.batch);
        if (rays.batch.keeps_hits) {
            device.queue().run(DescribeHitsJob{scene, rays.batch, rays.surfaces}, rays.surfaces.size());
            device.queue().finish();
        }
        seconds += result.seconds;
        if (!first_bad && result.first_bad_ray < rays.batch.rays.size())
            first_bad = {first + result.first_bad_ray,
                         device.read(rays.batch.rays.subspan(result.first_bad_ray, 1))[0]};
    };
    if (is_device_memory(given.memory)) {
        trace(borrowed(
                  query, given,
                  [&](auto* pointer, size_t count, const char* name) { return device.borrow(pointer, count, name); }),
              0);
    } else {
        trace_in_pieces(device, query, given, kRaysPerPiece, trace);
    }
    library.note_trace(seconds);
    if (first_bad) refuse_ray(first_bad->first, first_bad->second);
}

void trace_callers_rays(Batch& batch, Device& device, int32_t world, const CallerRays& given, Warnings& warnings) {
    check(given);
    if (world != kNone) require_index(world, batch.world_count(), "worlds");
    if (world == kNone && given.count % batch.world_count() != 0)
        throw Error(fmt::format("count is {}, which {} cannot share equally", given.count,
                                counted(batch.world_count(), "world")));
    if (given.count == 0) return;
    const size_t per_world = world == kNone ? given.count / batch.world_count() : given.count;
    const auto trace = [&](const RaysOnDevice& rays, size_t first) {
        const auto first_world = static_cast<uint32_t>(world == kNone ? first / per_world : world);
        batch.trace({first_world, per_world, given.mask == kNone ? std::nullopt : std::optional<uint32_t>(given.mask),
                     rays.batch, rays.surfaces},
                    warnings);
    };
    if (is_device_memory(given.memory)) {
        return trace(borrowed(Query::closest_hit, given,
                              [&](auto* pointer, size_t count, const char* name) {
                                  return device.borrow_in_order(pointer, count, name);
                              }),
                     0);
    }
    // A piece is a part of one world's rays, or all those of some worlds.
    const size_t most = world != kNone ? kRaysPerPiece : std::max<size_t>(kRaysPerPiece / per_world, 1) * per_world;
    trace_in_pieces(device, Query::closest_hit, given, most, [&](const RaysOnDevice& rays, size_t first) {
        trace(rays, first);
        device.queue().finish();
    });
}

}  // namespace blitray
