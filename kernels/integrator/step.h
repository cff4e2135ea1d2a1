// What the stages of one step share: the path, its random numbers, and what the step leaves to be traced.
#pragma once

#include "kernels/geometry/hit_surface.h"
#include "kernels/guide/directions.h"
#include "kernels/integrator/path.h"

namespace blitray {

// Light that the path gets if nothing is in the way.
struct ShadowRay {
    Ray ray;
    vec3 radiance;
    SolidStack solids;  // at its origin
};

struct ShadeResult {
    bool continues = false;
    bool casts_shadow = false;
    ShadowRay shadow;
};

// Where a path scatters: on a surface, or in a medium, where normal and error are zero.
struct PathVertex {
    vec3 position;
    vec3 normal;  // on the side that the path came from
    float error;
    SolidStack beyond;  // the solids on the other side

    BLITRAY_FN bool crosses(vec3 direction) const { return dot(direction, normal) < 0; }
    BLITRAY_FN vec3 origin_towards(vec3 direction) const {
        return position + normal * (crosses(direction) ? -error : error);
    }
};

// The random numbers that nearly every step uses.
struct CommonDraws {
    vec2 light, scatter;
    float roulette;

    BLITRAY_FN static CommonDraws of(const Sampler& sampler) {
        return {sampler.point(Draw::light), sampler.point(Draw::scatter), sampler.number(Draw::roulette)};
    }
};

// What a device may work out before the step. The CPU does that for many paths at once, in its vector units.
struct Lookahead {
    Surface surface;  // of the hit
    CommonDraws draws;
};

// A stage leaves out its code for the features that are not in `Mask`.
template <Features Mask>
struct Step {
    const RenderView& view;
    const SceneView& scene;
    const PathSettings& settings;
    Path& path;
    const Lookahead* ahead;  // or null
    PixelTotals* own_pixel;  // with kOwnPixel, in place of the film
    Sampler sampler;
    ShadeResult result;
    int32_t sampled_light = kNone;  // with kSortedLight; as sample_lights names it
    int32_t collider = kNone;       // with kCaustics; that of the hit, unless it is hair

    // With kGuiding.
    GuideCell cell{};
    GuidedLobe lobe;
    float offered = 0;  // the brightness that its shadow ray may bring

    BLITRAY_FN Step(const RenderView& render_view, Path& own_path, const Lookahead* lookahead, PixelTotals* totals)
        : view(render_view),
          scene(view.scene),
          settings(view.settings),
          path(own_path),
          ahead(lookahead),
          own_pixel(totals),
          sampler(path.sampler(settings)) {}

    // The compiler drops those that the caller does not use.
    BLITRAY_FN CommonDraws draws() const { return ahead != nullptr ? ahead->draws : CommonDraws::of(sampler); }

    BLITRAY_FN bool may_bounce() const { return path.history.bounces < settings.bounces && !path.has(kShadowLike); }

    BLITRAY_FN bool is_guided() const { return has_any(Mask, kGuiding) && view.is_guided(); }
    BLITRAY_FN bool has_photons() const { return has_any(Mask, kCaustics) && scene.has(kCaustics); }
    BLITRAY_FN bool sorts_light() const { return has_any(Mask, kSortedLight) && scene.has(kSortedLight); }

    // A path's last ray takes no light sample, so it is of no use unless it can run into light.
    BLITRAY_FN bool wants_bounce() const {
        return !has_any(Mask, kOwnPixel) || view.rays_find_light || path.history.bounces + 1u < settings.bounces;
    }

    // Counts the sample among the pixel's transparent or caught ones.
    BLITRAY_FN void count_as(uint32_t FilmCount::*kind) const {
        if constexpr (has_any(Mask, kOwnPixel)) {
            ++(own_pixel->count.*kind);
        } else {
            film_add(view.film.counts[pixel_of(path.light.pixel)].*kind, 1u);
        }
    }

    // These take light to the film before the path ends.
    BLITRAY_FN void add_to_pixel(vec3 radiance) const {
        if constexpr (has_any(Mask, kOwnPixel)) {
            own_pixel->add_light(radiance);
        } else {
            add_to_sum(view.film.sums[pixel_of(path.light.pixel)], radiance);
        }
    }
    BLITRAY_FN void add_to_catcher(CatcherLayer layer, vec3 radiance) const {
        if constexpr (has_any(Mask, kOwnPixel)) {
            own_pixel->catcher[layer] += glm::clamp(radiance, 0.0f, 0x1p40f);
        } else {
            add_to_sum(view.film.catcher[size_t{kCatcherLayers} * pixel_of(path.light.pixel) + layer], radiance);
        }
    }

    // A key's random bits are only read by surfaces that may refuse a hit.
    BLITRAY_FN uint32_t key_for(Draw draw, uint32_t kind) const {
        return at_time_of(path.ray.key, scene.trees.may_refuse_hits ? ray_key(sampler.bits(draw), kind) : kind,
                          scene.time_bits);
    }
};

}  // namespace blitray
