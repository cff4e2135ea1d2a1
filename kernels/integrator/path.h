// The state of a path between stages, in 16-byte parts that the GPU keeps in an array each.
#pragma once

#include "kernels/film/film.h"
#include "kernels/integrator/camera.h"
#include "kernels/lights/lights.h"
#include "kernels/media/solids.h"
#include "kernels/sampling/sampler.h"

namespace blitray {

struct PathSettings {
    uint32_t seed;
    uint32_t bounces;
    PixelFilter filter;
    LightSampling light_sampling;
    LightSelection light_selection;
    Backdrop backdrop;
    vec3 backdrop_color;
    float clamp;    // zero: none
    float roughen;  // the least roughness after a rough bounce
    bool mipmaps;
    Roulette roulette;
    uint32_t roulette_start;

    bool operator==(const PathSettings&) const = default;
};

// Goes through a picture in bands four high, so that pixels that follow each other are near.
BLITRAY_FN glm::uvec2 banded_pixel(uint32_t entry, uint32_t width, uint32_t height) {
    constexpr uint32_t kBandHeight = 4;
    const uint32_t top = entry / (kBandHeight * width) * kBandHeight;
    const uint32_t in_band = entry - top * width;
    const uint32_t rows = height - top < kBandHeight ? height - top : kBandHeight;
    return {in_band / rows, top + in_band % rows};
}

// All that the stages read and write, passed to kernels by value.
struct RenderView {
    SceneView scene;
    Camera camera;
    SolidStack camera_solids;
    PathSettings settings;
    FilmView film;
    DeviceSpan<const uint32_t> chosen_pixels;  // those that get samples; empty for all

    BLITRAY_FN uint32_t pixel_count() const {
        return chosen_pixels.empty() ? film.width * film.height : static_cast<uint32_t>(chosen_pixels.size());
    }

    // Of those that get samples.
    BLITRAY_FN glm::uvec2 pixel_at(uint32_t entry) const {
        if (chosen_pixels.empty()) return banded_pixel(entry, film.width, film.height);
        return {chosen_pixels[entry] % film.width, chosen_pixels[entry] / film.width};
    }
};

struct alignas(16) PathWeight {
    vec3 throughput = vec3(1);
    float pdf = 0;  // of the ray's direction; zero where a light sample could not have found it
};

enum PathFlag : uint32_t {
    kHasInterior = 1u << 24,  // PathInterior is in use
    kDiffused = 1u << 25,     // it has had a rough bounce
    kDispersed = 1u << 26,    // it carries one wavelength
    kWalking = 1u << 27,      // beneath a surface
    kShadowLike = 1u << 28,   // it only looks for light behind colliders that cast no shadow
};

struct alignas(16) PathHistory {
    uint32_t sample_and_flags;
    uint16_t bounces;
    uint16_t steps;     // also counts what is no bounce; numbers the sampler's dimensions
    uint32_t lit_side;  // of the last vertex, packed
    uint32_t cone;      // width and spread of the ray cone, as the upper halves of floats
};

// Most paths never need this part, and the GPU leaves it unread for them.
struct alignas(16) PathInterior {
    SolidStack solids;
    vec3 walk_color = vec3(0);
    float passed = 0;  // the distance from the last vertex to the ray's origin
};

struct Path {
    Ray ray;
    PathWeight weight;
    PathLight light;
    PathHistory history;
    PathInterior interior;

    BLITRAY_FN bool has(PathFlag flag) const { return (history.sample_and_flags & flag) != 0; }
    BLITRAY_FN void set(PathFlag flag, bool on) {
        history.sample_and_flags = on ? history.sample_and_flags | flag : history.sample_and_flags & ~flag;
    }
    BLITRAY_FN bool from_camera() const { return (ray.key & kRayCamera) != 0; }

    BLITRAY_FN vec2 cone() const {
        return {bit_cast<float>(history.cone << 16), bit_cast<float>(history.cone & 0xffff0000u)};
    }
    BLITRAY_FN void set_cone(vec2 cone) {
        history.cone = bit_cast<uint32_t>(cone.x) >> 16 | (bit_cast<uint32_t>(cone.y) & 0xffff0000u);
    }

    BLITRAY_FN Sampler sampler(const PathSettings& settings) const {
        return {settings.seed, light.pixel, history.sample_and_flags % kMaxSamples, history.steps};
    }

    // The vertex that the ray comes from.
    BLITRAY_FN Receiver last_vertex() const {
        return {ray.origin - ray.direction * interior.passed,
                history.lit_side == kNoDirection ? vec3(0) : unpack_direction(history.lit_side)};
    }
};

// Light that the path gains if nothing is in the way.
struct ShadowRay {
    Ray ray;
    vec3 radiance;
    SolidStack solids;  // at its origin
};

// Samples `first` to `first + count - 1` of every pixel.
struct SampleRange {
    uint32_t first;
    uint32_t count;
};

// The camera stage.
BLITRAY_FN Path start_path(const RenderView& view, uint32_t x, uint32_t y, uint32_t sample) {
    Path path;
    path.light = {vec3(0), y * view.film.width + x};
    path.history = {sample, 0, 0, kNoDirection, 0};
    path.interior.solids = view.camera_solids;
    path.set(kHasInterior, !view.camera_solids.empty());
    // Half a pixel: the samples of a pixel do the rest of the filtering.
    path.set_cone(0.5f * pixel_cone(view.camera, view.film.height));

    const Sampler sampler = path.sampler(view.settings);
    const vec2 in_pixels = vec2(x, y) + 0.5f + sample_filter(view.settings.filter, sampler.point(Draw::filter));
    const vec2 u_lens = view.camera.aperture > 0 ? sampler.point(Draw::lens) : vec2(0);
    path.ray = camera_ray(view.camera, in_pixels / vec2(view.film.width, view.film.height), u_lens,
                          ray_key(sampler.bits(Draw::filter), kRayCamera));
    return path;
}

}  // namespace blitray
