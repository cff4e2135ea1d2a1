// Measures traversal alone, on the rays that a path tracer would make. docs/performance.md has the method.
#include <fstream>

#include <blitray/blitray.h>
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "accel/bvh_accelerator.h"
#include "device/device_scene.h"
#include "tests/bench/bench.h"

#ifdef BLITRAY_HAS_EMBREE
#include "kernels/sampling/sampler.h"
#include "tests/support/embree_scene.h"
#endif

namespace blitray {
namespace {

constexpr uint32_t kRaysPerPixel = 4;

// In tiles of 8 x 4 pixels.
std::vector<Ray> camera_rays(const PackedScene& packed) {
    std::vector<Ray> rays;
    for (uint32_t sample = 0; sample < kRaysPerPixel; ++sample) {
        for (uint32_t top = 0; top < packed.size.y; top += 4) {
            for (uint32_t left = 0; left < packed.size.x; left += 8) {
                for (uint32_t i = 0; i < 32; ++i) {
                    const glm::uvec2 pixel(left + i % 8, top + i / 8);
                    if (pixel.x >= packed.size.x || pixel.y >= packed.size.y) continue;
                    const vec2 inside = Sampler(0, pixel.y * packed.size.x + pixel.x, sample, 0).point(Draw::pixel);
                    rays.push_back(
                        camera_ray(packed.camera, (vec2(pixel) + inside) / vec2(packed.size), vec2(0), kRayCamera));
                }
            }
        }
    }
    return rays;
}

// One ray from each hit, in the same order. `direction_from` takes the normal that faces the old ray, and its index.
template <class DirectionFrom>
std::vector<Ray> rays_from_hits(const SceneView& scene, const std::vector<Ray>& rays, const std::vector<Hit>& hits,
                                uint32_t kind, DirectionFrom direction_from) {
    std::vector<Ray> next(rays.size());
    tbb::parallel_for(size_t{0}, rays.size(), [&](size_t i) {
        if (!hits[i].found()) return;
        const Surface surface = hit_surface(scene, scene.colliders[collider_of(scene, hits[i])], rays[i], hits[i]);
        const vec3 facing = surface.normal * -copysignf(1, dot(surface.normal, rays[i].direction));
        const vec3 direction = direction_from(facing, i);
        next[i] = {leave_surface(surface, direction), kFar, direction, kind};
    });
    std::erase_if(next, [](const Ray& ray) { return ray.key == 0; });
    return next;
}

struct RaySet {
    std::string name;
    Query query;
    std::vector<Ray> rays;
};

template <class T>
void write_array(const std::string& file, const std::vector<T>& array) {
    std::ofstream stream(file, std::ios::binary);
    stream.write(reinterpret_cast<const char*>(array.data()), static_cast<std::streamsize>(array.size() * sizeof(T)));
    if (!stream.flush()) throw Error({file}, "cannot write it");
}

std::vector<RaySet> make_ray_sets(Device& device, const PackedScene& packed) {
    const std::unique_ptr<Device> host = open_cpu_device({});
    const DeviceScene on_device(device, packed);
    const DeviceScene on_host(*host, packed);
    std::vector<RaySet> sets = {{"camera", Query::closest_hit, camera_rays(packed)}};
    std::vector<Ray> shadows;
    for (int bounce = 1; bounce <= 3; ++bounce) {
        const DeviceArray<Ray> rays(device, sets.back().rays);
        const DeviceArray<Hit> hits(device, rays.size());
        device.trace(on_device.view(), Query::closest_hit, rays.span(), hits.span());
        const auto leaving = [&, found = hits.download()](uint32_t kind, const auto& direction_from) {
            return rays_from_hits(on_host.view(), sets.back().rays, found, kind, direction_from);
        };
        const auto diffuse = [bounce](vec3 normal, uint32_t i) {
            const vec2 u(to_unit_float(hash(hash(i), 2 * bounce)), to_unit_float(hash(hash(i), 2 * bounce + 1)));
            return frame_around(normal).to_world(sample_cosine_hemisphere(u));
        };
        if (bounce == 2) shadows = leaving(kRayShadow, [](vec3, uint32_t) { return unit(vec3(0.3f, 1, 0.2f)); });
        sets.push_back({fmt::format("bounce{}", bounce), Query::closest_hit, leaving(kRayBounce, diffuse)});
    }
    sets.push_back({"shadow", Query::any_hit, std::move(shadows)});
    return sets;
}

void report_rays(Report& report, const std::string& tracer, const RaySet& set, const std::vector<double>& seconds,
                 const std::vector<Hit>& hits) {
    const auto count = static_cast<double>(set.rays.size());
    const auto found = std::ranges::count_if(hits, &Hit::found);
    fmt::print("{:<8} {:<8} {:>9} rays {:>9} hits {:8.1f} million rays/s ({:.1f} to {:.1f})\n", tracer, set.name,
               set.rays.size(), found, count / median(seconds) / 1e6, count / seconds.back() / 1e6,
               count / seconds.front() / 1e6);
    report[tracer][set.name] = {{"rays", set.rays.size()}, {"hits", found}, {"seconds", seconds}};
}

// Returns a sum over the hits, which any tree has to give alike.
uint32_t measure_own(Report& report, const std::string& name, Device& device, const PackedScene& packed, TreeKind kind,
                     const std::vector<RaySet>& sets) {
    const BvhAccelerator trees(packed, {device.tree_builder(), 0, 0, kind});
    const DeviceScene scene(device, BuiltScene{packed, trees});
    uint32_t sum = 0;
    for (const RaySet& set : sets) {
        const DeviceArray<Ray> rays(device, set.rays);
        const DeviceArray<Hit> hits(device, rays.size());
        const auto seconds = repeated([&] { return device.trace(scene.view(), set.query, rays.span(), hits.span()); });
        const std::vector<Hit> found = hits.download();
        report_rays(report, name, set, seconds, found);
        for (const Hit& hit : found)
            sum = hash(sum,
                       set.query == Query::any_hit ? uint32_t{hit.found()} : hit.primitive ^ bit_cast<uint32_t>(hit.t));
    }
    size_t bytes = 0;
    for (const MemoryUse& use : memory_uses({packed, trees}))
        bytes += use.name.find("texture") == std::string::npos ? use.bytes : 0;
    fmt::print("{:<8} {} nodes, {} leaves, {:.1f} bytes a triangle, hits {:08x}\n", name, trees.arrays().nodes.size(),
               trees.arrays().triangle_pairs.size(),
               static_cast<double>(bytes) / static_cast<double>(packed.shown_triangles), sum);
    report[name]["bytes"] = bytes;
    return sum;
}

// The whole call by the host's clock, with its checks, from the caller's device memory.
void measure_library(Report& report, Device& device, const std::string& file, const std::vector<RaySet>& sets) {
    const auto require = [](blitray_status status) {
        if (status != BLITRAY_OK) throw Error(blitray_last_error());
    };
    blitray_scene* scene = nullptr;
    blitray_renderer* renderer = nullptr;
    int32_t count = 0;
    require(blitray_load_scene(file.c_str(), &scene));
    require(blitray_count(scene, BLITRAY_MATERIALS, &count));
    std::vector<blitray_material> materials(count);
    require(blitray_get_materials(scene, 0, count, materials.data(), sizeof materials[0]));
    for (blitray_material& material : materials) material.alpha_mode = BLITRAY_ALPHA_OPAQUE;
    require(blitray_set_materials(scene, 0, count, materials.data(), sizeof materials[0]));
    require(blitray_create_renderer(scene, device.id().c_str(), &renderer));
    for (const RaySet& set : sets) {
        const DeviceArray<Ray> rays(device, set.rays);
        const DeviceArray<Hit> hits(device, rays.size());
        const DeviceArray<uint8_t> occluded(device, rays.size());
        const auto* given = reinterpret_cast<const blitray_ray*>(rays.address());
        const auto trace = [&] {
            require(
                set.query == Query::any_hit
                    ? blitray_occluded(renderer, BLITRAY_DEVICE, rays.size(), given, sizeof(Ray), occluded.address())
                    : blitray_trace(renderer, BLITRAY_DEVICE, rays.size(), given, sizeof(Ray),
                                    reinterpret_cast<blitray_hit*>(hits.address()), sizeof(Hit)));
        };
        const auto seconds = repeated([&] { return seconds_of(trace); });
        std::vector<Hit> found = hits.download();
        const Bytes flags = occluded.download();
        for (size_t i = 0; i < found.size(); ++i)
            found[i].primitive =
                (set.query == Query::any_hit ? flags[i] != 0 : found[i].collider != kNone) ? 0 : kMissed;
        report_rays(report, "library", set, seconds, found);
    }
    blitray_destroy_renderer(renderer);
    blitray_destroy_scene(scene);
}

void measure_embree([[maybe_unused]] Report& report, [[maybe_unused]] const PackedScene& packed,
                    [[maybe_unused]] const std::vector<RaySet>& sets) {
#ifdef BLITRAY_HAS_EMBREE
    const testing::EmbreeScene embree(packed);
    report["embree_version"] = RTC_VERSION_STRING;
    for (const RaySet& set : sets) {
        std::vector<Hit> hits(set.rays.size());
        const auto trace = [&] {
            tbb::parallel_for(size_t{0}, hits.size(),
                              [&](size_t i) { hits[i] = embree.trace(set.rays[i], set.query); });
        };
        report_rays(report, "embree", set, repeated([&] { return seconds_of(trace); }), hits);
    }
#endif
}

}  // namespace

Report bench_traversal(Device& device, Scene scene, const TraversalOptions& options) {
    for (SceneMaterial& material : scene.materials) material.alpha_mode = AlphaMode::opaque;
    Warnings warnings;
    const PackedScene packed = pack_scene(scene, warnings);
    const std::vector<RaySet> sets = make_ray_sets(device, packed);
    const bool is_flat =
        std::ranges::all_of(packed.colliders, [](const Collider& c) { return (c.flags & kColliderFlattened) != 0; });
    if (!options.prefix.empty()) {
        if (!is_flat) throw Error("only a scene of meshes that are used once can be written");
        std::vector<TriangleCorners> corners(packed.triangles.size());
        for (size_t i = 0; i < corners.size(); ++i) corners[i] = packed_corners(packed, i);
        write_array(options.prefix + "triangles", corners);
        for (const RaySet& set : sets) write_array(options.prefix + set.name, set.rays);
    }
    Report report = {{"triangles", packed.shown_triangles}};
    const uint32_t sum = measure_own(report, "best", device, packed, TreeKind::best, sets);
    if (options.quick && measure_own(report, "quick", device, packed, TreeKind::quick, sets) != sum)
        throw Error("the two trees give different hits");
    if (!options.library_file.empty()) measure_library(report, device, options.library_file, sets);
    if (device.id() == "cpu" && is_flat) measure_embree(report, packed, sets);
    return report;
}

}  // namespace blitray
