// kernels/lights/distant.h and distribution.h, for each lane.
#pragma once

#include "device/cpu/lanes/texture.h"
#include "device/cpu/lanes/trigonometry.h"
#include "kernels/lights/distant.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct LightSamples {
    Vec3 direction, radiance;
    Floats pdf;
    Words singular, distant;  // one or zero
    Vec3 target;

    static LightSamples none() { return {0.0f, 0.0f, Floats{}, Words{}, words(1), 0.0f}; }
    static LightSamples far_away(const Vec3& direction, const Vec3& radiance, Floats pdf, bool singular = false) {
        return {direction, radiance, pdf, words(singular), words(1), 0.0f};
    }
};

struct Outcomes {
    Words index;
    Floats probability, remainder;
};

// A table of `count` outcomes for each lane, all in one array.
struct Distributions {
    DeviceSpan<const CdfEntry> entries;
    Words first;
    uint32_t count;

    struct Neighbours {
        Floats below;
        Words guide;
        Floats next_below;
        Words next_guide;
    };

    Neighbours at(Words outcome) const { return load_lanes<Neighbours>(elements(entries, first + outcome)); }

    Floats probability(Words outcome) const {
        const Neighbours entry = at(outcome);
        return entry.next_below - entry.below;
    }

    Outcomes sample(Floats u) const {
        const Neighbours bucket = at(scaled_down(u, count));
        Words low = bucket.guide;
        Words high = bucket.next_guide;
        while (any(below(low, high))) {
            const Mask open = below(low, high);
            const Words middle = select(open, (low + high + 1) / 2, low);
            const Mask is_before = at_most(at(middle).below, u);
            low = select(is_before, middle, low);
            high = select(open & ~is_before, middle - 1, high);
        }
        const Neighbours entry = at(low);
        const Floats width = entry.next_below - entry.below;
        return {low, width, min(max((u - entry.below) / width, 0), kBelowOne)};
    }
};

inline Vec2 direction_to_panorama(const Vec3& d) {
    return {0.5f + atan2_of(d.x, -d.z) * (0.5f * kInvPi), atan2_of(sqrt(square(d.x) + square(d.z)), d.y) * kInvPi};
}

inline Vec3 panorama_to_direction(const Vec2& uv) {
    const Vec2 polar = cosine_and_sine(kPi * uv.y);
    const Vec2 around = on_circle(uv.x) * polar.y;
    return unit({around.y, polar.x, -around.x});
}

inline Distributions sky_rows(const SceneView& scene) {
    return {scene.environment_cdf, Words{}, scene.environment.rows};
}

inline Distributions sky_columns(const SceneView& scene, Words row) {
    const EnvironmentLight& environment = scene.environment;
    return {scene.environment_cdf, environment.rows + 1 + row * (environment.columns + 1), environment.columns};
}

inline Vec3 environment_texel(const SceneView& scene, Mask mask, const Vec2& uv) {
    const Texture& texture = scene.textures[scene.environment.texture];
    if (texture.format != BLITRAY_TEXELS_RGBA32F) {
        Vec3 radiance = 0.0f;
        for_lanes(mask, [&](uint32_t lane) { set_lane(radiance, lane, blitray::environment_texel(scene, uv[lane])); });
        return radiance;
    }
    const DeviceSpan<const Float4> texels = scene.texel_buffers[texture.buffer].as<const Float4>();
    const auto texel = [&](Words x, Words y) {
        return load_lanes<Vec4>(elements(texels, texture.offset / uint32_t{sizeof(Float4)} + y * texture.width + x))
            .rgb;
    };
    return to_vec3(scene.environment.color) *
           bilinear(filter_taps(uv.x, words(texture.width), words(BLITRAY_WRAP_REPEAT), no_lanes()),
                    filter_taps(uv.y, words(texture.height), words(BLITRAY_WRAP_CLAMP), no_lanes()), texel);
}

inline Floats environment_pdf(const SceneView& scene, const Vec2& uv, const Vec3& direction) {
    const EnvironmentLight& environment = scene.environment;
    const Taps x = filter_taps(uv.x, words(environment.columns), words(BLITRAY_WRAP_REPEAT), no_lanes());
    const Taps y = filter_taps(uv.y, words(environment.rows), words(BLITRAY_WRAP_CLAMP), no_lanes());
    const auto in_row = [&](Words row) {
        const Distributions columns = sky_columns(scene, row);
        return sky_rows(scene).probability(row) *
               blend(columns.probability(x.first), columns.probability(x.second), x.weight);
    };
    const Floats sine = max(sqrt(square(direction.x) + square(direction.z)), 1e-10f);
    return blend(in_row(y.first), in_row(y.second), y.weight) *
           static_cast<float>(environment.columns * environment.rows) / (2 * kPi * kPi * sine);
}

inline LightSamples environment_towards(const SceneView& scene, Mask mask, const Vec3& direction) {
    const EnvironmentLight& environment = scene.environment;
    if (environment.texture == BLITRAY_NONE)
        return LightSamples::far_away(direction, to_vec3(environment.color), floats(cone_pdf(2)));
    Vec2 uv = direction_to_panorama(direction);
    uv.x += environment.rotation;
    return LightSamples::far_away(direction, environment_texel(scene, mask, uv), environment_pdf(scene, uv, direction));
}

inline LightSamples sample_environment(const SceneView& scene, Mask mask, const Vec2& u) {
    const EnvironmentLight& environment = scene.environment;
    if (environment.texture == BLITRAY_NONE) {
        return LightSamples::far_away(sample_cone(u.x, on_circle(u.y), floats(2)), to_vec3(environment.color),
                                      floats(cone_pdf(2)));
    }
    const Outcomes row = sky_rows(scene).sample(u.y);
    const Outcomes column = sky_columns(scene, row.index).sample(u.x);
    const auto place = [&](const Outcomes& outcome, uint32_t count) {
        return (to_floats(outcome.index) + 0.5f + sample_tent(outcome.remainder)) / static_cast<float>(count);
    };
    const Vec2 uv{place(column, environment.columns), 1 - abs(1 - abs(place(row, environment.rows)))};
    const Vec3 radiance = environment_texel(scene, mask, uv);
    const Vec3 direction = panorama_to_direction({uv.x - environment.rotation, uv.y});
    return LightSamples::far_away(direction, radiance, environment_pdf(scene, uv, direction));
}

inline LightSamples sample_sun(const Light& sun, const Vec2& u) {
    const Vec3 center = -to_vec3(sun.direction);
    if (sun.outer_versine == 0) return LightSamples::far_away(center, to_vec3(sun.intensity), floats(1), true);
    const Vec3 in_cone = sample_cone(u.x, on_circle(u.y), floats(sun.outer_versine));
    return LightSamples::far_away(frame_around(center).to_world(in_cone), sun_radiance(sun),
                                  floats(cone_pdf(sun.outer_versine)));
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
