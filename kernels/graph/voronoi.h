// Cellular noise (Worley 1996), with one point in each cell of a lattice. Its smooth form and its distance to an edge
// follow Quilez 2012 and 2014.
#pragma once

#include "kernels/graph/maths.h"
#include "kernels/graph/perlin.h"

namespace blitray {

enum class VoronoiFeature : uint8_t { f1, f2, smooth_f1, distance_to_edge, n_sphere_radius };
enum class Metric : uint8_t { euclidean, manhattan, chebychev, minkowski };
enum class VoronoiOutput : uint8_t { distance, color, position };

struct alignas(16) VoronoiSettings {
    uint8_t dimensions;
    VoronoiFeature feature;
    Metric metric;
    VoronoiOutput output;
    uint32_t is_normalized;
    uint32_t uses_pcg;
    uint32_t padding;
};

struct VoronoiInputs {
    vec4 point;
    float detail, roughness, lacunarity, smoothness, exponent, randomness;
};

// The cells around a point. Places are measured from the corner of the one that it is in.
class VoronoiCells {
public:
    BLITRAY_FN VoronoiCells(const VoronoiSettings& settings, const VoronoiInputs& in, vec4 point)
        : settings_(settings),
          in_(in),
          corner_(glm::floor(first_parts(point, settings.dimensions))),
          point_(first_parts(point, settings.dimensions) - corner_) {}

    BLITRAY_FN vec4 output() const {
        if (settings_.feature == VoronoiFeature::smooth_f1 && in_.smoothness > 0) return smooth_output();
        const vec4 cell = is_usual() ? nearest_usual_cell() : nearest_cell();
        const vec4 site = site_in(cell);
        if (settings_.feature == VoronoiFeature::distance_to_edge) return vec4(distance_to_edge(site));
        if (settings_.feature == VoronoiFeature::n_sphere_radius) return vec4(free_radius(cell, site));
        if (settings_.output == VoronoiOutput::distance) return vec4(measure(site - point_));
        return settings_.output == VoronoiOutput::color ? color_of(cell) : corner_ + site;
    }

    BLITRAY_FN float measure(vec4 offset) const {
        if (settings_.metric == Metric::euclidean) return length(offset);
        const vec4 d = glm::abs(offset);
        if (settings_.metric == Metric::manhattan) return d.x + d.y + d.z + d.w;
        return settings_.metric == Metric::chebychev ? max(max_component(vec3(d)), d.w) : minkowski(d, in_.exponent);
    }

private:
    BLITRAY_COLD_FN static float minkowski(vec4 d, float exponent) {
        const vec4 powers = glm::pow(d, vec4(exponent));
        return powf(powers.x + powers.y + powers.z + powers.w, 1 / exponent);
    }

    // X runs fastest. The smooth form depends on the order.
    template <class Visit>
    BLITRAY_FN void for_each_cell(float reach, Visit visit) const {
        const vec4 last = first_parts(vec4(reach), settings_.dimensions);
        BLITRAY_NO_UNROLL
        for (vec4 cell = -last; cell.w <= last.w;) {
            visit(cell);
            if (++cell.x > last.x) cell = {-last.x, cell.y + 1, cell.z, cell.w};
            if (cell.y > last.y) cell = {cell.x, -last.y, cell.z + 1, cell.w};
            if (cell.z > last.z) cell = {cell.x, cell.y, -last.z, cell.w + 1};
        }
    }

    BLITRAY_FN bool uses_pcg() const { return settings_.uses_pcg != 0 && settings_.dimensions > 1; }

    BLITRAY_FN vec4 site_in(vec4 cell) const {
        const uint32_t dimensions = settings_.dimensions;
        const vec4 random = uses_pcg() ? pcg_vector(lattice_keys(corner_ + cell), dimensions)
                                       : random_vector(corner_ + cell, dimensions);
        return cell + first_parts(random, dimensions) * in_.randomness;
    }

    BLITRAY_FN vec4 color_of(vec4 cell) const {
        return uses_pcg() ? pcg_vector(lattice_keys(corner_ + cell), settings_.dimensions == 4 ? 4 : 3)
                          : vec4(random_color(corner_ + cell, settings_.dimensions), 1);
    }

    BLITRAY_FN bool is_usual() const {
        return settings_.dimensions == 3 && settings_.uses_pcg != 0 && settings_.metric == Metric::euclidean &&
               settings_.feature != VoronoiFeature::f2;
    }

    // The same for the usual settings, with rows unrolled and no choices left in them.
    BLITRAY_FN vec4 nearest_usual_cell() const {
        const glm::uvec4 keys = lattice_keys(corner_);
        float least = kFar;
        int nearest = 0;
        BLITRAY_NO_UNROLL
        for (int z = -1; z <= 1; ++z) {
            BLITRAY_UNROLL
            for (int i = 0; i < 9; ++i) {
                const glm::ivec4 cell(i % 3 - 1, i / 3 - 1, z, 0);
                const vec3 random = pcg_vector(keys + glm::uvec4(cell), 3);
                const float distance = length_squared(random * in_.randomness + (vec3(cell) - vec3(point_)));
                nearest = distance < least ? 9 * (z + 1) + i : nearest;
                least = min(distance, least);
            }
        }
        return {nearest % 3 - 1, nearest / 3 % 3 - 1, nearest / 9 - 1, 0};
    }

    // Or the second nearest, for f2.
    BLITRAY_FN vec4 nearest_cell() const {
        vec4 first(0);
        vec4 second(0);
        vec2 least(kFar);
        for_each_cell(1, [&](vec4 cell) {
            const float distance = measure(site_in(cell) - point_);
            if (distance < least.y) second = distance < least.x ? first : cell;
            if (distance < least.x) first = cell;
            least = {min(distance, least.x), min(max(distance, least.x), least.y)};
        });
        return settings_.feature == VoronoiFeature::f2 ? second : first;
    }

    BLITRAY_FN vec4 smooth_output() const {
        const float width = in_.smoothness;
        float least = 0;
        vec4 blended(0);
        bool is_first = true;
        for_each_cell(2, [&](vec4 cell) {
            const vec4 site = site_in(cell);
            const float distance = measure(site - point_);
            const float t = is_first ? 1 : glm::smoothstep(-width, width, least - distance);
            const float dip = width * t * (1 - t);
            is_first = false;
            if (t == 0) return;
            least = blend(least, distance, t) - dip;
            blended = blend(blended, settings_.output == VoronoiOutput::color ? color_of(cell) : site, t) -
                      dip / (1 + 3 * width);
        });
        if (settings_.output == VoronoiOutput::distance) return vec4(least);
        return settings_.output == VoronoiOutput::color ? blended
                                                        : first_parts(corner_ + blended, settings_.dimensions);
    }

    // To the nearest of the planes that lie halfway between its site and another.
    BLITRAY_FN float distance_to_edge(vec4 nearest) const {
        float least = kFar;
        for_each_cell(1, [&](vec4 cell) {
            const vec4 across = site_in(cell) - nearest;
            if (dot(across, across) > 1e-4f)
                least = min(dot(nearest + 0.5f * across - point_, normalize(across)), least);
        });
        return least;
    }

    BLITRAY_FN float free_radius(vec4 own_cell, vec4 site) const {
        float least = kFar;
        for_each_cell(1, [&](vec4 step) {
            if (step != vec4(0)) least = min(length(site_in(own_cell + step) - site), least);
        });
        return 0.5f * least;
    }

    const VoronoiSettings& settings_;
    const VoronoiInputs& in_;
    vec4 corner_, point_;
};

// Octaves add their distances and colours, blend their positions, and take the least distance to an edge.
BLITRAY_COLD_FN vec4 voronoi(VoronoiSettings settings, VoronoiInputs in) {
    const bool is_edge = settings.feature == VoronoiFeature::distance_to_edge;
    const bool is_position = settings.output == VoronoiOutput::position;
    const bool is_single = in.roughness <= 0 || settings.feature == VoronoiFeature::n_sphere_radius;
    const float detail = is_single ? 0 : clamp(in.detail, 0, kMostDetail);
    in.randomness = saturate(in.randomness);
    in.smoothness = 0.5f * saturate(in.smoothness);
    const float widest = 0.5f + 0.5f * in.randomness;
    vec4 result(is_edge ? 8 : 0);
    float range = 0;
    float amplitude = 1;
    float scale = 1;
    BLITRAY_NO_UNROLL
    for (int octave = 0; octave <= static_cast<int>(ceilf(detail)); ++octave) {
        const vec4 value = VoronoiCells(settings, in, in.point * scale).output();
        const float share = amplitude * min(detail + 1 - static_cast<float>(octave), 1);
        if (is_edge || is_position) {
            result = blend(result, is_edge ? glm::min(result, value / scale) : value / scale, share);
            range = blend(range, widest / scale, share);
        } else {
            result += value * share;
            range += share;
        }
        amplitude *= saturate(in.roughness);
        scale *= in.lacunarity;
    }
    if (settings.is_normalized == 0 || is_position || settings.feature == VoronoiFeature::n_sphere_radius)
        return result;
    if (!is_edge && settings.output == VoronoiOutput::distance) {
        range *= VoronoiCells(settings, in, in.point).measure(first_parts(vec4(widest), settings.dimensions)) *
                 (settings.feature == VoronoiFeature::f2 ? 2.0f : 1.0f);
    }
    return result / range;
}

}  // namespace blitray
