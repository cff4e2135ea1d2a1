#include "device/cpu/lanes/stages.h"

#include <algorithm>

#include "device/cpu/lanes/bounce.h"
#include "device/cpu/lanes/camera.h"
#include "device/cpu/lanes/film.h"

namespace blitray::BLITRAY_VECTORS {
namespace {

struct SortedPaths {
    PathList bounces, escapes;
    uint32_t colliders[kCpuPoolSize + 1];  // of the bounces
};

// Returns the paths that are neither.
PathList sort_paths(const RenderView& view, const CpuPool& pool, SortedPaths& sorted) {
    const SceneView& scene = view.scene;
    PathList others, found;
    for (uint32_t i = 0; i < pool.count; ++i) {
        const Path& path = pool.paths[i];
        const bool is_hit = pool.hits[i].found();
        const bool is_common = !needs_extended_shading(scene, path, no_hit(0)) &&
                               !(path.from_camera() && view.settings.backdrop != Backdrop::environment && !is_hit);
        found.add_if(is_common & is_hit, i);
        sorted.escapes.add_if(is_common & !is_hit, i);
        others.add_if(!is_common, i);
    }
    for (uint32_t turn = 0; turn < found.count; ++turn) {
        prefetch_triangle(scene, pool.hits[found.paths[std::min<size_t>(turn + 2 * kLanes, found.count - 1)]]);
        const uint32_t i = found.paths[turn];
        const Hit& hit = pool.hits[i];
        const int32_t collider = collider_of(scene, hit);
        const bool bounces =
            pool.paths[i].history.bounces < view.settings.bounces &&
            (scene.materials[scene.colliders[collider].material].flags & BLITRAY_MATERIAL_EMITS) == 0 &&
            !needs_extended_shading(scene, pool.paths[i], hit);
        sorted.colliders[sorted.bounces.count] = collider;
        sorted.bounces.add_if(bounces, i);
        others.add_if(!bounces, i);
    }
    return others;
}

void prefetch_batch(const SceneView& scene, const CpuPool& pool, const PathList& list, uint32_t first) {
    for (uint32_t turn = first; turn < std::min<size_t>(first + kLanes, list.count); ++turn)
        prefetch_corners(scene, pool.hits[list.paths[turn]]);
}

BLITRAY_BEGIN_LANES

BLITRAY_FLATTEN void bounce(const RenderView& view, CpuPool& pool, const SortedPaths& sorted, PathList& others) {
    for (uint32_t first = 0; first < sorted.bounces.count; first += kLanes) {
        prefetch_batch(view.scene, pool, sorted.bounces, first + kLanes);
        const Batch batch(sorted.bounces, first);
        Bounces(view, pool, batch, batch.pick(sorted.colliders)).run(others);
    }
}

BLITRAY_FLATTEN void escape(const RenderView& view, CpuPool& pool, const PathList& escapes) {
    for (uint32_t first = 0; first < escapes.count; first += kLanes) {
        const Batch batch(escapes, first);
        const auto path = load_lanes<Paths>(elements(pool.paths, batch.paths));
        const Mask gains = all_if(view.scene.local_light_probability < 1) | has_any(path.ray.key, BLITRAY_RAY_CAMERA);
        const Vec3 gain =
            clamped(view.settings, path.throughput * distant_radiance(view, gains & batch.valid, path), path.bounces());
        store_lanes(batch.targets(pool), Vec4{select(gains, path.radiance + gain, path.radiance), Floats(path.pixel)},
                    offsetof(Path, light));
        batch.set_continues(pool, no_lanes());
    }
}

BLITRAY_FLATTEN void start_paths(const RenderView& view, CpuPool& pool) {
    const Path model = start_path(view, 0, 0, 0);
    const PathStarts& starts = pool.starts;
    for (uint32_t first = 0; first < starts.count; first += kLanes) {
        const Mask valid = first_lanes(starts.count - first);
        const auto column = [&](const uint32_t* values) { return filled(valid, load(values + first)); };
        const Pointers<Path> stored =
            elements(pool.paths, select(valid, pool.count + first + kLaneNumbers, words(CpuPool::kSpare)));
        store_lanes(stored, started_paths(view, model, column(starts.x), column(starts.y), column(starts.sample)));
        BLITRAY_EACH
        for (Path* path : stored) path->interior = model.interior;
    }
}

BLITRAY_FLATTEN void add_to_film(const FilmView& film, const CpuPool& pool, const PathList& ended) {
    for (uint32_t first = 0; first < ended.count; first += kLanes) {
        const Batch batch(ended, first);
        add_samples(film, batch.valid, load_lanes<Vec4>(elements(pool.paths, batch.paths), offsetof(Path, light)));
    }
}

BLITRAY_END_LANES

PathList shade_common_paths(const RenderView& view, CpuPool& pool) {
    SortedPaths sorted;
    PathList others = sort_paths(view, pool, sorted);
    bounce(view, pool, sorted, others);
    escape(view, pool, sorted.escapes);
    if (view.scene.has_boundaries) std::fill_n(pool.shadow_solids, pool.shadow_count, SolidStack());
    return others;
}

}  // namespace

LaneStages stages() { return {{start_paths, shade_common_paths, add_to_film}, trace_closest, trace_any}; }

}  // namespace blitray::BLITRAY_VECTORS
