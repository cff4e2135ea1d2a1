#include "render/cpu_paths.h"

#include "kernels/path/shade.h"
#include "render/cpu_tracer.h"

#ifdef __x86_64__
#include "kernels/geometry/node_test_avx2.h"
#endif

namespace blitray {
namespace {

constexpr size_t kPathsInFlight = 128;

using BasicShader = ShadeResult (*)(const RenderView&, Path&, const Hit&);

template <Shading Form>
BasicShader basic_shader([[maybe_unused]] bool avx2) {
#ifdef __x86_64__
    struct Flattened {
        BLITRAY_AVX2 __attribute__((flatten)) static ShadeResult run(const RenderView& view, Path& path,
                                                                     const Hit& hit) {
            return shade<Form>(view, path, hit);
        }
    };
    if (avx2) return Flattened::run;
#endif
    return shade<Form>;
}

class CpuWavefront {
public:
    CpuWavefront(const RenderView& view, bool avx2)
        : view_(view),
          closest_hit_(view.scene, Query::closest_hit, avx2),
          any_hit_(view.scene, Query::any_hit, avx2),
          shade_basic_(view.scene.is_matte ? basic_shader<Shading::matte>(avx2) : basic_shader<Shading::basic>(avx2)) {}

    void add(const Path& path) {
        paths_[count_++] = path;
        while (count_ == kPathsInFlight) run_round();
    }

    uint64_t finish() {
        while (count_ > 0) run_round();
        return ray_count_;
    }

private:
    void run_round() {
        for (size_t i = 0; i < count_; ++i) rays_[i] = paths_[i].ray;
        closest_hit_({rays_, count_}, hits_);
        prefetch_surfaces();
        const size_t shadows = shade_paths();
        trace_shadows(shadows);
        ray_count_ += count_ + shadows;
        for (size_t i = count_; i-- > 0;) {
            if (continues_[i]) continue;
            add_sample(view_.film, paths_[i].light);
            paths_[i] = paths_[--count_];
        }
    }

    void prefetch_surfaces() const {
        const SceneView& scene = view_.scene;
        const auto is_triangle = [&](const Hit& hit) { return hit.primitive < scene.triangles.size(); };
        for (const Hit& hit : std::span(hits_, count_)) {
            if (is_triangle(hit)) __builtin_prefetch(&scene.triangles[hit.primitive]);
        }
        for (const Hit& hit : std::span(hits_, count_)) {
            for (int c = 0; c < 3 && is_triangle(hit); ++c)
                __builtin_prefetch(&scene.vertices[scene.triangles[hit.primitive].vertices[c]]);
        }
    }

    // Returns how many shadow rays it has left in rays_.
    size_t shade_paths() {
        size_t shadows = 0;
        for (size_t i = 0; i < count_; ++i) {
            const ShadeResult result = needs_extended_shading(view_.scene, paths_[i], hits_[i])
                                           ? shade<Shading::extended>(view_, paths_[i], hits_[i])
                                           : shade_basic_(view_, paths_[i], hits_[i]);
            continues_[i] = result.continues;
            if (!result.casts_shadow) continue;
            rays_[shadows] = result.shadow.ray;
            shadows_[shadows++] = {i, result.shadow.radiance, result.shadow.solids};
        }
        return shadows;
    }

    void trace_shadows(size_t count) {
        if (!view_.scene.has_boundaries) any_hit_({rays_, count}, hits_);
        for (size_t i = 0; i < count; ++i) {
            const vec3 transmittance =
                view_.scene.has_boundaries
                    ? transmittance_through_boundaries(view_.scene, rays_[i], shadows_[i].solids, closest_hit_)
                    : vec3(hits_[i].found() ? 0 : 1);
            paths_[shadows_[i].path].light.radiance += shadows_[i].radiance * transmittance;
        }
    }

    struct Shadow {
        size_t path;
        vec3 radiance;
        SolidStack solids;
    };

    const RenderView& view_;
    CpuTracer closest_hit_, any_hit_;
    BasicShader shade_basic_;
    size_t count_ = 0;
    uint64_t ray_count_ = 0;
    Path paths_[kPathsInFlight];
    Ray rays_[kPathsInFlight];
    Hit hits_[kPathsInFlight];
    Shadow shadows_[kPathsInFlight];
    bool continues_[kPathsInFlight];
};

}  // namespace

uint64_t run_paths(const RenderView& view, uint32_t first, uint32_t end, SampleRange samples, bool avx2) {
    CpuWavefront wavefront(view, avx2);
    for (uint32_t entry = first; entry < end; ++entry) {
        const glm::uvec2 pixel = view.pixel_at(entry);
        for (uint32_t i = 0; i < samples.count; ++i)
            wavefront.add(start_path(view, pixel.x, pixel.y, samples.first + i));
    }
    return wavefront.finish();
}

}  // namespace blitray
