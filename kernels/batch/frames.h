// The jobs that trace the rays of a batch. One thread takes a pixel from its first ray to the caller's array, through
// the same stages as a wavefront, and so needs no film.
//
// A `Tracer` has closest_hit(scene, ray) and is_occluded(scene, ray).
#pragma once

#include "kernels/batch/worlds.h"
#include "kernels/film/tone_map.h"
#include "kernels/geometry/ray_batch.h"
#include "kernels/integrator/camera_solids.h"
#include "kernels/integrator/labels.h"
#include "kernels/integrator/shade.h"

namespace blitray {

// One pixel of one of a job's views.
struct ViewPixel {
    uint32_t view, x, y;
    size_t index;  // among those of all the views
};

struct Views {
    DeviceSpan<const BatchView> views;
    glm::uvec2 size;
};

// ---- Light ----

// Where a developed pixel goes. Any of the arrays may be empty.
struct PictureTargets {
    DeviceSpan<Float4> colors;
    DeviceSpan<uint32_t> displays;
    ToneMap tonemap;
    float scale;

    BLITRAY_FN void put(size_t index, uint32_t pixel_in_view, vec4 color) const {
        if (!colors.empty()) colors[index] = {color.x, color.y, color.z, color.w};
        if (displays.empty()) return;
        const glm::uvec4 bytes(
            glm::clamp(shown_color(tonemap, scale, color, pixel_in_view, true), 0.0f, 1.0f) * 255.0f + 0.5f);
        displays[index] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
    }
};

struct LightJob : Views {
    uint32_t samples;
    uint32_t bounces;  // as the views' settings have them
    PictureTargets targets;
    DeviceSpan<DevelopedPixel> developed;  // or empty
};

template <Features Mask, class Tracer>
BLITRAY_FN vec3 light_through(const SceneView& scene, const ShadowRay& shadow, const Tracer& tracer) {
    if (has_any(Mask, kBoundaries) && scene.has(kBoundaries)) {
        const auto closest_hit = [&](const Ray& ray) { return tracer.closest_hit(scene, ray); };
        return shadow.radiance * transmittance_through_boundaries<Mask>(scene, shadow.ray, closest_hit(shadow.ray),
                                                                        shadow.solids, closest_hit);
    }
    return tracer.is_occluded(scene, shadow.ray) ? vec3(0) : shadow.radiance;
}

// Returns whether the path goes on.
template <Features Mask, class Tracer>
BLITRAY_FN bool take_step(const RenderView& view, Path& path, PixelTotals& totals, const Tracer& tracer) {
    const ShadeResult result =
        shade<Mask | kOwnPixel>(view, path, tracer.closest_hit(view.scene, path.ray), nullptr, &totals);
    if (result.casts_shadow) path.light.radiance += light_through<Mask>(view.scene, result.shadow, tracer);
    return result.continues;
}

BLITRAY_FN void finish_pixel(const LightJob& job, const RenderView& view, const ViewPixel& pixel,
                             const PixelTotals& totals) {
    const DevelopedPixel developed = develop(totals, view.settings.backdrop == Backdrop::transparent);
    job.targets.put(pixel.index, pixel.y * job.size.x + pixel.x, developed.color);
    if (!job.developed.empty()) job.developed[pixel.index] = developed;
}

// The next sample starts as soon as a path ends, which keeps the lanes of a warp at work.
template <Features Mask, class Tracer>
BLITRAY_FN void run_pixel(const LightJob& job, const BatchView& view, const ViewPixel& pixel, const Tracer& tracer) {
    PixelTotals totals;
    Path path;
    bool is_under_way = false;
    for (uint32_t sample = 0; is_under_way || sample < job.samples;) {
        if (!is_under_way) path = start_path(view.render, pixel.x, pixel.y, sample++);
        is_under_way = take_step<Mask>(view.render, path, totals, tracer);
        if (!is_under_way) totals.add_sample(path.light, has_any(Mask, kShadowCatchers));
    }
    finish_pixel(job, view.render, pixel, totals);
}

// ---- Labels ----

constexpr uint32_t kLabelWords = sizeof(PixelLabels) / sizeof(uint32_t);

struct BatchLabelJob : Views {
    // For each word of PixelLabels: its layer's array from that word's first place on, or none.
    DeviceSpan<uint32_t> targets[kLabelWords];
    uint32_t strides[kLabelWords];
    bool wants_surface;

    // [view][instance], all zero at first, or empty. Each is how far its box reaches from the right, bottom, left and
    // top.
    DeviceSpan<glm::uvec4> boxes;
    uint32_t instances;
};

template <Features Mask, class Tracer>
BLITRAY_FN PixelLabels find_labels(const BatchView& view, const ViewPixel& pixel, const Tracer& tracer) {
    constexpr bool kWantsSurface = Mask != kMatteShading;
    Ray ray = central_ray(view.render, pixel.x, pixel.y);
    for (Approach approach;;) {
        const Hit hit = tracer.closest_hit(view.render.scene, ray);
        const Sighting seen = look_at<Mask>(view.render.scene, approach, ray, hit, kWantsSurface);
        if (!seen.goes_on) return labels_of(view.render, view.past, approach, ray, hit, seen, kWantsSurface);
    }
}

// kMatteShading gives the ids and distances alone.
template <Features Mask, class Tracer>
BLITRAY_FN void run_pixel(const BatchLabelJob& job, const BatchView& view, const ViewPixel& pixel,
                          const Tracer& tracer) {
    const SceneView& scene = view.render.scene;
    PixelLabels labels = find_labels<Mask>(view, pixel, tracer);
    const int32_t collider = labels.identity.collider;
    if (collider != kNone) labels.identity.collider = scene.collider_names[collider].node;

    uint32_t words[kLabelWords];
    memcpy(words, &labels, sizeof words);
    BLITRAY_UNROLL
    for (uint32_t i = 0; i < kLabelWords; ++i) {
        if (!job.targets[i].empty()) job.targets[i][pixel.index * job.strides[i]] = words[i];
    }
    if (job.boxes.empty() || collider == kNone) return;
    glm::uvec4& box = job.boxes[size_t{pixel.view} * job.instances + scene.collider_labels[collider].box];
    raise_to(box.x, job.size.x - pixel.x);
    raise_to(box.y, job.size.y - pixel.y);
    raise_to(box.z, pixel.x + 1);
    raise_to(box.w, pixel.y + 1);
}

// An item for each of those boxes. They become left, top, right and bottom, or stay zero.
struct BoxJob {
    DeviceSpan<glm::uvec4> boxes;
    glm::uvec2 size;
};

BLITRAY_FN void run_item(const BoxJob& job, size_t i) {
    glm::uvec4& box = job.boxes[i];
    if (box.z > 0) box = {job.size.x - box.x, job.size.y - box.y, box.z, box.w};
}

// ---- Albedo and normals ----

struct GuideJob : Views {
    uint32_t samples;
    bool follow_mirrors;
    DeviceSpan<SurfacePixel> surfaces;
};

template <Features Mask, class Tracer>
BLITRAY_FN void run_pixel(const GuideJob& job, const BatchView& view, const ViewPixel& pixel, const Tracer& tracer) {
    const SurfaceJob own{view.render,
                         {0, job.samples},
                         job.follow_mirrors,
                         {},
                         part_of(job.surfaces, pixel.view, size_t{job.size.x} * job.size.y)};
    job.surfaces[pixel.index] = {vec3(0), 0, vec3(0), 0};
    Ray ray;
    SurfaceWalk walk = start_sample(own.view, pixel.y * job.size.x + pixel.x, 0, ray);
    while (continue_walk(own, walk, ray, tracer.closest_hit(own.view.scene, ray))) continue;
}

// ---- The solids around each camera: an item for each view ----

struct ViewSolidsJob {
    DeviceSpan<BatchView> views;
};

template <class Tracer>
BLITRAY_FN void run_item(const ViewSolidsJob& job, size_t i, const Tracer& tracer) {
    RenderView& view = job.views[i].render;
    Ray ray;
    SolidsWalk walk = start_solids_walk(view, ray);
    while (continue_solids_walk(view, walk, ray, tracer.closest_hit(view.scene, ray), view.camera_solids)) continue;
}

// ---- The caller's own rays: an item for each ----

struct WorldRaysJob {
    DeviceSpan<const BatchView> views;
    uint32_t cameras;
    uint32_t first_world;
    size_t rays_per_world;
    DeviceSpan<const Collider> masked;  // of the worlds that have them; or empty
    RayBatch batch;
    DeviceSpan<RaySurface> surfaces;  // or empty
    DeviceSpan<FilmWord> faults;
};

template <class Tracer>
BLITRAY_FN void run_item(const WorldRaysJob& job, size_t i, const Tracer& tracer) {
    const size_t world = job.first_world + i / job.rays_per_world;
    SceneView scene = job.views[world * job.cameras].render.scene;
    if (const size_t count = scene.colliders.size(); !job.masked.empty())
        use_masked(scene, part_of(job.masked, job.masked.size() > count ? world : 0, count));
    Ray ray = job.batch.rays[i];
    if (!job.batch.admit(ray)) count_fault(job.faults, kBadValues);
    const Hit hit = tracer.closest_hit(scene, ray);
    job.batch.hits[i] = callers_hit(scene, hit);
    if (!job.surfaces.empty()) job.surfaces[i] = describe_hit(scene, ray, hit);
}

}  // namespace blitray
