#include "device/cpu/cpu_paths.h"

#include <memory>

#include "device/cpu/cpu_tracer.h"
#include "kernels/integrator/shade.h"
#include "scene/clock.h"

#ifdef __x86_64__
#include "device/cpu/lookahead.h"
#include "kernels/bvh/node_test_avx2.h"
#include "kernels/integrator/start.h"
#endif

namespace blitray {
namespace {

// Enough to keep a tracer's lanes busy, and few enough for a core's own cache.
constexpr uint32_t kPoolSize = 1024;

// What a shadow ray brings to its path if nothing is in the way.
struct alignas(16) ShadowedLight {
    vec3 radiance;
    uint32_t path;
};

// Indices into the pool.
struct PathList {
    size_t count = 0;  // of a type that the stores to paths cannot alias
    uint32_t paths[kPoolSize + 1];

    // Without a branch, which would be mispredicted.
    void add_if(bool condition, uint32_t path) {
        paths[count] = path;
        count += condition ? 1 : 0;
    }
    const uint32_t* begin() const { return paths; }
    const uint32_t* end() const { return paths + count; }
};

// The paths that one thread has in flight.
struct Pool {
    uint32_t count = 0;
    Path paths[kPoolSize];
    Hit hits[kPoolSize];
    bool continues[kPoolSize];

    uint32_t shadow_count = 0;
    Ray rays[kPoolSize];  // those of the paths, and once they have their hits the shadow rays
    ShadowedLight shadowed[kPoolSize];
    SolidStack shadow_solids[kPoolSize];

    LookaheadGroup lookahead;
};

// With `looks_ahead`, all of the paths have hit triangles.
template <Features Mask>
void shade_list(const RenderView& view, Pool& pool, const PathList& list, bool looks_ahead) {
    for (size_t first = 0; first < list.count; first += kColumnLength) {
        const std::span group(list.paths + first, std::min(kColumnLength, list.count - first));
        if (looks_ahead) pool.lookahead.prepare(view, pool.paths, pool.hits, group);
        for (size_t row = 0; row < group.size(); ++row) {
            const uint32_t i = group[row];
            const ShadeResult result =
                shade<Mask>(view, pool.paths[i], pool.hits[i], looks_ahead ? &pool.lookahead[row] : nullptr);
            pool.continues[i] = result.continues;
            if (!result.casts_shadow) continue;
            pool.rays[pool.shadow_count] = result.shadow.ray;
            if (view.scene.has(kBoundaries)) pool.shadow_solids[pool.shadow_count] = result.shadow.solids;
            pool.shadowed[pool.shadow_count++] = {result.shadow.radiance, i};
        }
    }
}

using ShadeList = void(const RenderView&, Pool&, const PathList&, bool);

// Flattening compiles all of shading for AVX2 in here, and nowhere that another CPU could reach.
template <Features Mask>
ShadeList* fastest_shader([[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
    struct Flattened {
        BLITRAY_AVX2 __attribute__((flatten)) static void run(const RenderView& view, Pool& pool, const PathList& list,
                                                              bool looks_ahead) {
            shade_list<Mask>(view, pool, list, looks_ahead);
        }
    };
    if (vectors >= Vectors::avx2) return Flattened::run;
#endif
    return shade_list<Mask>;
}

template <Features Guided>
ShadeList* common_shader(const SceneView& scene, Vectors vectors) {
    return common_shading(scene) == kMatteShading ? fastest_shader<kMatteShading | Guided>(vectors)
                                                  : fastest_shader<kBasicShading | Guided>(vectors);
}

class CpuWavefront {
public:
    CpuWavefront(const RenderView& view, CpuForm form, const GivesUp& gives_up)
        : view_(view),
          gives_up_(gives_up),
          closest_hit_(view.scene, Query::closest_hit, form),
          any_hit_(view.scene, Query::any_hit, form),
          shade_common_(view.is_guided() ? common_shader<kGuiding>(view.scene, form.vectors)
                                         : common_shader<0>(view.scene, form.vectors)) {}

    void add_pixel(uint32_t entry, SampleRange samples) {
        const glm::uvec2 pixel = view_.pixel_at(entry);
        for (uint32_t i = 0; i < samples.count; ++i) {
            while (pool_.count == kPoolSize) {
                if (is_given_up()) return;
                run_round();
            }
            pool_.paths[pool_.count++] = start_path(view_, pixel.x, pixel.y, samples.first + i);
        }
    }

    uint64_t finish() {
        while (pool_.count > 0 && !is_given_up()) run_round();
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
        for (size_t i = 0; i < pool_.count; ++i) pool_.rays[i] = pool_.paths[i].ray;
        closest_hit_({pool_.rays, pool_.count}, pool_.hits);
        shade_paths();
        trace_shadows();
        ray_count_ += pool_.count + pool_.shadow_count;
        end_paths();
    }

    // The last paths take the places of those that have ended.
    void end_paths() {
        PathList ended;
        for (uint32_t i = pool_.count; i-- > 0;) ended.add_if(!pool_.continues[i], i);
        for (const uint32_t i : ended) {
            const uint32_t pixel = pixel_of(pool_.paths[i].light.pixel);
            __builtin_prefetch(&view_.film.sums[pixel]);
            __builtin_prefetch(&view_.film.counts[pixel]);
        }
        for (const uint32_t i : ended) add_sample(view_.film, pool_.paths[i].light);
        for (const uint32_t i : ended) pool_.paths[i] = pool_.paths[--pool_.count];
    }

    // Paths that take the same branches are shaded in a row, which the processor then predicts.
    void shade_paths() {
        const SceneView& scene = view_.scene;
        for (const Hit& hit : std::span(pool_.hits, pool_.count)) {
            if (hit.primitive < scene.triangles.size()) __builtin_prefetch(&scene.triangles[hit.primitive]);
        }
        PathList misses, on_triangles, on_shapes, rare;
        for (uint32_t i = 0; i < pool_.count; ++i) {
            const Hit& hit = pool_.hits[i];
            // Graphs, curves and volumes take far longer than what a further mask would leave out.
            const bool is_common =
                !scene.has(kGraphFeatures | kEffectFeatures) && rare_features_of(scene, pool_.paths[i], hit) == 0;
            const bool on_shape = hit.collider != kNone && scene.colliders[hit.collider].shape != ShapeKind::mesh;
            misses.add_if(is_common & !hit.found(), i);
            on_triangles.add_if(is_common & hit.found() & !on_shape, i);
            on_shapes.add_if(is_common & on_shape, i);
            rare.add_if(!is_common, i);
        }
        pool_.shadow_count = 0;
        shade_common_(view_, pool_, misses, false);
        shade_common_(view_, pool_, on_triangles, true);
        shade_common_(view_, pool_, on_shapes, false);
        shade_list<kFullShading>(view_, pool_, rare, false);
    }

    void trace_shadows() {
        const SceneView& scene = view_.scene;
        (scene.has(kBoundaries) ? closest_hit_ : any_hit_)({pool_.rays, pool_.shadow_count}, pool_.hits);
        for (size_t i = 0; i < pool_.shadow_count; ++i) {
            const vec3 transmittance =
                scene.has(kBoundaries) ? transmittance_through_boundaries<kFullShading>(
                                             scene, pool_.rays[i], pool_.hits[i], pool_.shadow_solids[i], closest_hit_)
                                       : vec3(static_cast<float>(!pool_.hits[i].found()));
            Path& path = pool_.paths[pool_.shadowed[i].path];
            const vec3 arrived = pool_.shadowed[i].radiance * transmittance;
            path.light.radiance += arrived;
            if (scene.has(kSortedLight)) add_sorted(view_, path.light.pixel, path.sorting.shadow, arrived);
        }
    }

    const RenderView& view_;
    const GivesUp& gives_up_;
    std::chrono::steady_clock::time_point last_asked_ = std::chrono::steady_clock::now();
    bool is_given_up_ = false;
    CpuTracer closest_hit_, any_hit_;
    ShadeList* shade_common_;
    uint64_t ray_count_ = 0;
    Pool pool_;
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
