#include "api/caller_rays.h"

#include <fmt/format.h>

namespace blitray {
namespace {

static_assert(sizeof(blitray_ray) == sizeof(Ray) && offsetof(blitray_ray, direction) == offsetof(Ray, direction) &&
              offsetof(blitray_ray, t_max) == offsetof(Ray, t_max) &&
              offsetof(blitray_ray, seed) == offsetof(Ray, key));
static_assert(sizeof(blitray_hit) == sizeof(Hit) && offsetof(blitray_hit, triangle) == offsetof(Hit, primitive) &&
              offsetof(blitray_hit, collider) == offsetof(Hit, collider));

// Host rays pass through the device in pieces, so that any number fits.
constexpr size_t kRaysPerPiece = size_t{1} << 22;

[[noreturn]] void refuse_ray(size_t index, const Ray& ray) {
    if (!(ray.t_max >= 0)) throw Error(fmt::format("rays[{}].t_max is {}", index, ray.t_max));
    const bool is_origin = !is_within_reach(ray.origin);
    const vec3 v = is_origin ? ray.origin : ray.direction;
    throw Error(fmt::format("rays[{}].{} is ({}, {}, {})", index, is_origin ? "origin" : "direction", v.x, v.y, v.z));
}

void trace_on_device(LibrarySession& library, Query query, size_t count, const void* rays, void* results,
                     RayBatch batch) {
    Device& device = library.device();
    batch.rays = device.borrow(static_cast<const Ray*>(non_null(rays, "rays")), count, "rays");
    require_alignment(rays, alignof(Ray), "rays");
    if (query == Query::closest_hit) {
        batch.hits = device.borrow(static_cast<Hit*>(non_null(results, "hits")), count, "hits");
        require_alignment(results, alignof(Hit), "hits");
    } else {
        batch.occluded = device.borrow(static_cast<uint8_t*>(non_null(results, "occluded")), count, "occluded");
    }
    const TraceResult result = device.trace_batch(library.scene_view(), query, batch);
    library.note_trace(result.seconds);
    if (result.first_bad_ray < count)
        refuse_ray(result.first_bad_ray, device.read(batch.rays.subspan(result.first_bad_ray, 1))[0]);
}

void trace_from_host(LibrarySession& library, Query query, size_t count, const void* rays, void* results,
                     RayBatch batch) {
    const bool wants_hits = query == Query::closest_hit;
    require_host_array(rays, count, "rays");
    require_host_array(results, count, wants_hits ? "hits" : "occluded");
    Device& device = library.device();
    const size_t result_size = wants_hits ? sizeof(Hit) : 1;
    const DeviceArray<uint8_t> ray_bytes(device, std::min(count, kRaysPerPiece) * sizeof(Ray));
    const DeviceArray<uint8_t> result_bytes(device, std::min(count, kRaysPerPiece) * result_size);
    const auto* given = static_cast<const uint8_t*>(rays);
    size_t first_bad = SIZE_MAX;
    double seconds = 0;
    for (size_t first = 0; first < count; first += kRaysPerPiece) {
        const size_t piece = std::min(kRaysPerPiece, count - first);
        const DeviceSpan<uint8_t> piece_results = result_bytes.span().subspan(0, piece * result_size);
        device.write(ray_bytes.span(), std::span(given + first * sizeof(Ray), piece * sizeof(Ray)));
        batch.rays = ray_bytes.span().as<const Ray>().subspan(0, piece);
        batch.hits = wants_hits ? piece_results.as<Hit>() : DeviceSpan<Hit>();
        batch.occluded = piece_results;
        const TraceResult result = device.trace_batch(library.scene_view(), query, batch);
        device.read_into(static_cast<uint8_t*>(results) + first * result_size, piece_results);
        seconds += result.seconds;
        if (result.first_bad_ray < piece) first_bad = std::min(first_bad, first + result.first_bad_ray);
    }
    library.note_trace(seconds);
    if (first_bad == SIZE_MAX) return;
    Ray bad;
    memcpy(&bad, given + first_bad * sizeof bad, sizeof bad);
    refuse_ray(first_bad, bad);
}

}  // namespace

void trace_callers_rays(LibrarySession& library, Query query, blitray_memory memory, size_t count, const void* rays,
                        void* results, Warnings& warnings) {
    const bool on_device = is_device_memory(memory);
    if (count > SIZE_MAX / 2 / sizeof(Ray)) throw Error(fmt::format("count is {}", count));
    if (count == 0) return;
    library.follow(warnings, LibrarySession::kForTracing);
    RayBatch batch;
    batch.is_callers = true;
    (on_device ? trace_on_device : trace_from_host)(library, query, count, rays, results, batch);
}

}  // namespace blitray
