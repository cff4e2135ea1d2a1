#include "render/cpu_paths.h"

#include <memory>

#include "kernels/path/shade.h"
#include "render/cpu_tracer.h"
#include "render/lanes/stages.h"

#ifdef __x86_64__
#include "kernels/geometry/node_test_avx2.h"
#endif

namespace blitray {
namespace {

// The function, with all that it calls compiled for AVX2 if that may be used.
template <auto Function, class Result, class... Arguments>
auto compiled_for([[maybe_unused]] Vectors vectors, Result (* /*signature*/)(Arguments...)) {
#ifdef __x86_64__
    struct Flattened {
        BLITRAY_AVX2 __attribute__((flatten)) static Result run(Arguments... arguments) {
            return Function(arguments...);
        }
    };
    if (vectors >= Vectors::avx2) return &Flattened::run;
#endif
    return Function;
}

template <auto Function>
auto compiled_for(Vectors vectors) {
    return compiled_for<Function>(vectors, Function);
}

// Gives a pixel as many of the samples as the pool has room for, and returns the rest.
SampleRange start_paths(const RenderView& view, CpuPool& pool, uint32_t entry, SampleRange samples) {
    const glm::uvec2 pixel = view.pixel_at(entry);
    for (; samples.count > 0 && pool.count < CpuPool::kSize; --samples.count)
        pool.paths[pool.count++] = start_path(view, pixel.x, pixel.y, samples.first++);
    return samples;
}

// The last paths take the places of those that have ended.
void end_paths(const FilmView& film, CpuPool& pool) {
    PathList ended;
    for (uint32_t i = pool.count; i-- > 0;) ended.add_if(!pool.continues[i], i);
    for (const uint32_t i : ended) {
        const uint32_t pixel = pool.paths[i].light.pixel & ~kOnCatcher;
        __builtin_prefetch(&film.sums[pixel]);
        __builtin_prefetch(&film.counts[pixel]);
    }
    for (const uint32_t i : ended) {
        add_sample(film, pool.paths[i].light);
        pool.paths[i] = pool.paths[--pool.count];
    }
}

class CpuWavefront {
public:
    CpuWavefront(const RenderView& view, CpuForm form)
        : view_(view),
          form_(form),
          closest_hit_(view.scene, Query::closest_hit, form),
          any_hit_(view.scene, Query::any_hit, form),
          start_paths_(compiled_for<start_paths>(form.vectors)),
          shade_basic_(view.scene.is_matte ? compiled_for<shade<Shading::matte>>(form.vectors)
                                           : compiled_for<shade<Shading::basic>>(form.vectors)),
          end_paths_(compiled_for<end_paths>(form.vectors)) {}

    void add_pixel(uint32_t entry, SampleRange samples) {
        while ((samples = start_paths_(view_, pool_, entry, samples)).count > 0) run_round();
    }

    uint64_t finish() {
        while (pool_.count > 0) run_round();
        return ray_count_;
    }

private:
    void run_round() {
        for (size_t i = 0; i < pool_.count; ++i) pool_.rays[i] = pool_.paths[i].ray;
        closest_hit_({pool_.rays, pool_.count}, pool_.hits);
        pool_.shadow_count = 0;
        shade_one_by_one(shade_in_lanes());
        trace_shadows();
        ray_count_ += pool_.count + pool_.shadow_count;
        end_paths_(view_.film, pool_);
    }

    // Returns the paths that are left.
    PathList shade_in_lanes() {
#ifdef __x86_64__
        if (form_.has_lanes(Vectors::avx2)) return avx2::shade_common_paths(view_, pool_);
        if (form_.has_lanes(Vectors::avx512)) return avx512::shade_common_paths(view_, pool_);
#endif
        PathList all;
        for (uint32_t i = 0; i < pool_.count; ++i) all.add_if(true, i);
        return all;
    }

    // A triangle is asked for well before its turn, and its corners once it has come.
    void prefetch_surfaces(const PathList& list, uint32_t turn) const {
        const SceneView& scene = view_.scene;
        const auto triangle_after = [&](uint32_t turns) {
            const uint32_t index = turn + turns < list.count ? pool_.hits[list.paths[turn + turns]].primitive : kMissed;
            return index < scene.triangles.size() ? &scene.triangles[index] : nullptr;
        };
        __builtin_prefetch(triangle_after(4));
        if (const Triangle* triangle = triangle_after(2)) {
            for (const uint32_t vertex : triangle->vertices) __builtin_prefetch(&scene.vertices[vertex]);
        }
    }

    void shade_one_by_one(const PathList& list) {
        for (uint32_t turn = 0; turn < list.count; ++turn) {
            prefetch_surfaces(list, turn);
            const uint32_t i = list.paths[turn];
            const ShadeResult result = needs_extended_shading(view_.scene, pool_.paths[i], pool_.hits[i])
                                           ? shade<Shading::extended>(view_, pool_.paths[i], pool_.hits[i])
                                           : shade_basic_(view_, pool_.paths[i], pool_.hits[i]);
            pool_.continues[i] = result.continues;
            if (!result.casts_shadow) continue;
            pool_.rays[pool_.shadow_count] = result.shadow.ray;
            pool_.shadow_solids[pool_.shadow_count] = result.shadow.solids;
            pool_.gains[pool_.shadow_count++] = {result.shadow.radiance, i};
        }
    }

    void trace_shadows() {
        const SceneView& scene = view_.scene;
        if (!scene.has_boundaries) any_hit_({pool_.rays, pool_.shadow_count}, pool_.hits);
        for (size_t i = 0; i < pool_.shadow_count; ++i) {
            const vec3 transmittance =
                scene.has_boundaries
                    ? transmittance_through_boundaries(scene, pool_.rays[i], pool_.shadow_solids[i], closest_hit_)
                    : vec3(static_cast<float>(!pool_.hits[i].found()));
            pool_.paths[pool_.gains[i].path].light.radiance += pool_.gains[i].radiance * transmittance;
        }
    }

    const RenderView& view_;
    [[maybe_unused]] CpuForm form_;
    CpuTracer closest_hit_, any_hit_;
    decltype(&start_paths) start_paths_;
    decltype(&shade<Shading::basic>) shade_basic_;
    decltype(&end_paths) end_paths_;
    uint64_t ray_count_ = 0;
    CpuPool pool_;
};

}  // namespace

uint64_t run_paths(const RenderView& view, const std::function<Tile()>& next_tile, SampleRange samples, CpuForm form) {
    Tile tile = next_tile();
    if (tile.empty()) return 0;
    const auto wavefront = std::make_unique<CpuWavefront>(view, form);
    for (; !tile.empty(); tile = next_tile()) {
        for (uint32_t entry = tile.first; entry < tile.end; ++entry) wavefront->add_pixel(entry, samples);
    }
    return wavefront->finish();
}

}  // namespace blitray
