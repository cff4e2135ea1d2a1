// Measures traversal alone, on the rays that a path tracer would make. docs/performance.md has the method.
#include <algorithm>
#include <random>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "formats/load.h"
#include "render/device_scene.h"

namespace blitray {
namespace {

constexpr int kRuns = 7;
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
                    const vec2 inside = Sampler(0, pixel.y * packed.size.x + pixel.x, sample, 0).point(Draw::filter);
                    rays.push_back(camera_ray(packed.camera, (vec2(pixel) + inside) / vec2(packed.size), vec2(0),
                                              BLITRAY_RAY_CAMERA));
                }
            }
        }
    }
    return rays;
}

// One ray from each hit, in the same order. `direction_from` takes the normal that faces the old ray.
template <class DirectionFrom>
std::vector<Ray> rays_from_hits(const SceneView& scene, const std::vector<Ray>& rays, const std::vector<Hit>& hits,
                                uint32_t kind, DirectionFrom direction_from) {
    std::vector<Ray> next;
    for (size_t i = 0; i < rays.size(); ++i) {
        if (!hits[i].found()) continue;
        const Surface surface = hit_surface(scene, scene.colliders[collider_of(scene, hits[i])], rays[i], hits[i]);
        const vec3 direction = direction_from(surface.normal * -copysignf(1, dot(surface.normal, rays[i].direction)));
        next.push_back({leave_surface(surface, direction), kFar, direction, kind});
    }
    return next;
}

std::vector<Hit> measure(Device& device, const SceneView& scene, std::string_view name, Query query,
                         const std::vector<Ray>& rays) {
    const DeviceArray<Ray> on_device(device, rays);
    const DeviceArray<Hit> hits(device, rays.size());
    device.trace(scene, query, on_device.span(), hits.span());
    std::vector<double> rates(kRuns);
    for (double& rate : rates)
        rate = static_cast<double>(rays.size()) / device.trace(scene, query, on_device.span(), hits.span()) / 1e6;
    std::sort(rates.begin(), rates.end());
    std::vector<Hit> found = hits.download();
    const auto hit_count = std::count_if(found.begin(), found.end(), [](const Hit& hit) { return hit.found(); });
    fmt::print("{:<9} {:>9} rays {:5.1f}% hit {:8.1f} million rays/s ({:.1f} to {:.1f})\n", name, rays.size(),
               100.0 * static_cast<double>(hit_count) / static_cast<double>(rays.size()), rates[kRuns / 2],
               rates.front(), rates.back());
    return found;
}

void run(const std::string& file, const std::string& device_name, const std::string& size) {
    Warnings warnings;
    Scene scene = load_scene(file, {{}, {parse_override("render.size=" + size, "--size")}}, warnings);
    for (SceneMaterial& material : scene.materials) material.alpha_mode = AlphaMode::opaque;
    const PackedScene packed = pack_scene(scene, warnings);
    const std::optional<DeviceChoice> choice = parse_device_choice(device_name);
    if (!choice) throw Error("unknown device " + device_name);
    const std::unique_ptr<Device> device = open_device(*choice).device;
    const std::unique_ptr<Device> host = open_cpu_device({});
    const DeviceScene on_device(*device, packed);
    const DeviceScene on_host(*host, packed);
    fmt::print("{} ({}): {} triangles, {} in leaves, {} nodes\n", device->id(), device->description(),
               packed.triangle_count(), packed.triangle_rows.size() / 3, packed.nodes.size());

    std::mt19937 random(1);
    const auto diffuse = [&](vec3 normal) {
        const float u = to_unit_float(random());
        return frame_around(normal).to_world(sample_cosine_hemisphere({u, to_unit_float(random())}));
    };
    std::vector<Ray> rays = camera_rays(packed);
    std::vector<Hit> hits = measure(*device, on_device.view(), "camera", Query::closest_hit, rays);
    std::vector<Ray> shadows;
    for (int bounce = 1; bounce <= 3; ++bounce) {
        rays = rays_from_hits(on_host.view(), rays, hits, BLITRAY_RAY_BOUNCE, diffuse);
        hits = measure(*device, on_device.view(), fmt::format("bounce {}", bounce), Query::closest_hit, rays);
        if (bounce == 1)
            shadows = rays_from_hits(on_host.view(), rays, hits, BLITRAY_RAY_SHADOW,
                                     [](vec3) { return unit(vec3(0.3f, 1, 0.2f)); });
    }
    measure(*device, on_device.view(), "shadow", Query::any_hit, shadows);
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    std::string file;
    std::string device = "auto";
    std::string size = "1920,1080";
    try {
        CLI::App app("Million rays per second of traversal alone, with every material opaque");
        app.add_option("scene", file)->required();
        app.add_option("--device", device, "auto, cpu, cuda or cuda:N");
        app.add_option("--size", size, "WxH; there are four camera rays a pixel");
        CLI11_PARSE(app, argc, argv);
        std::replace(size.begin(), size.end(), 'x', ',');
        blitray::run(file, device, size);
    } catch (const std::exception& error) {
        fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}
