#include "device/cpu/cpu_paths.h"

#include <memory>
#include <utility>

#include "device/cpu/cpu_tracer.h"
#include "device/cpu/lanes/stages.h"
#include "kernels/integrator/shade.h"
#include "scene/clock.h"

#ifdef __x86_64__
#include "kernels/bvh/node_test_avx2.h"
#endif

namespace blitray {
namespace {

using Shade = ShadeResult (*)(const RenderView&, Path&, const Hit&);

template <Shading Form>
Shade basic_shader([[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
    struct Flattened {
        BLITRAY_AVX2 __attribute__((flatten)) static ShadeResult run(const RenderView& view, Path& path,
                                                                     const Hit& hit) {
            return shade<Form>(view, path, hit);
        }
    };
    if (vectors >= Vectors::avx2) return Flattened::run;
#endif
    return shade<Form>;
}

void start_one_by_one(const RenderView& view, CpuPool& pool) {
    const PathStarts& starts = pool.starts;
    for (uint32_t i = 0; i < starts.count; ++i)
        pool.paths[pool.count + i] = start_path(view, starts.x[i], starts.y[i], starts.sample[i]);
}

PathList shade_none(const RenderView& /*view*/, CpuPool& pool) {
    PathList all;
    for (uint32_t i = 0; i < pool.count; ++i) all.add_if(true, i);
    return all;
}

void add_one_by_one(const FilmView& film, const CpuPool& pool, const PathList& ended) {
    for (const uint32_t i : ended) add_sample(film, pool.paths[i].light);
}

PoolStages stages_for(CpuForm form) {
    if (const std::optional<LaneStages> lanes = lane_stages(form)) return lanes->pool;
    return {start_one_by_one, shade_none, add_one_by_one};
}

class CpuWavefront {
public:
    CpuWavefront(const RenderView& view, CpuForm form, const GivesUp& gives_up)
        : view_(view),
          gives_up_(gives_up),
          closest_hit_(view.scene, Query::closest_hit, form),
          any_hit_(view.scene, Query::any_hit, form),
          stages_(stages_for(form)),
          shade_basic_(view.scene.is_matte ? basic_shader<Shading::matte>(form.vectors)
                                           : basic_shader<Shading::basic>(form.vectors)) {}

    void add_pixel(uint32_t entry, SampleRange samples) {
        const glm::uvec2 pixel = view_.pixel_at(entry);
        PathStarts& starts = pool_.starts;
        for (uint32_t i = 0; i < samples.count; ++i) {
            while (pool_.count + starts.count == kCpuPoolSize) {
                if (is_given_up()) return;
                run_round();
            }
            const uint32_t place = starts.count++;
            starts.x[place] = pixel.x;
            starts.y[place] = pixel.y;
            starts.sample[place] = samples.first + i;
        }
    }

    uint64_t finish() {
        while (pool_.count + pool_.starts.count > 0 && !is_given_up()) run_round();
        return ray_count_;
    }

private:
    bool is_given_up() {
        constexpr double kSecondsBetweenQuestions = 0.02;
        if (!is_given_up_ && seconds_since(last_asked_) > kSecondsBetweenQuestions) {
            last_asked_ = std::chrono::steady_clock::now();
            is_given_up_ = gives_up_();
        }
        return is_given_up_;
    }

    void run_round() {
        stages_.start_paths(view_, pool_);
        pool_.count += std::exchange(pool_.starts.count, 0);
        for (size_t i = 0; i < pool_.count; ++i) pool_.rays[i] = pool_.paths[i].ray;
        closest_hit_({pool_.rays, pool_.count}, pool_.hits);
        pool_.shadow_count = 0;
        shade_one_by_one(stages_.shade_common_paths(view_, pool_));
        trace_shadows();
        ray_count_ += pool_.count + pool_.shadow_count;
        end_paths();
    }

    // The last paths take the places of those that have ended.
    void end_paths() {
        PathList ended;
        for (uint32_t i = pool_.count; i-- > 0;) ended.add_if(!pool_.continues[i], i);
        for (const uint32_t i : ended) {
            const uint32_t pixel = pool_.paths[i].light.pixel & ~kOnCatcher;
            __builtin_prefetch(&view_.film.sums[pixel]);
            __builtin_prefetch(&view_.film.counts[pixel]);
        }
        stages_.add_to_film(view_.film, pool_, ended);
        for (const uint32_t i : ended) pool_.paths[i] = pool_.paths[--pool_.count];
    }

    void shade_one_by_one(const PathList& list) {
        for (uint32_t turn = 0; turn < list.count; ++turn) {
            if (turn + 4 < list.count) prefetch_triangle(view_.scene, pool_.hits[list.paths[turn + 4]]);
            if (turn + 2 < list.count) prefetch_corners(view_.scene, pool_.hits[list.paths[turn + 2]]);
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
    const GivesUp& gives_up_;
    std::chrono::steady_clock::time_point last_asked_ = std::chrono::steady_clock::now();
    bool is_given_up_ = false;
    CpuTracer closest_hit_, any_hit_;
    PoolStages stages_;
    Shade shade_basic_;
    uint64_t ray_count_ = 0;
    CpuPool pool_;
};

}  // namespace

uint64_t run_paths(const RenderView& view, const std::function<Tile()>& next_tile, SampleRange samples, CpuForm form,
                   const GivesUp& gives_up) {
    Tile tile = next_tile();
    if (tile.empty()) return 0;
    const auto wavefront = std::make_unique<CpuWavefront>(view, form, gives_up);
    for (; !tile.empty(); tile = next_tile()) {
        for (uint32_t entry = tile.first; entry < tile.end; ++entry) wavefront->add_pixel(entry, samples);
    }
    return wavefront->finish();
}

}  // namespace blitray
