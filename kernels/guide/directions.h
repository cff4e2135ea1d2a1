// Draws diffuse bounces from a cell's table of directions.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/guide/structs.h"
#include "kernels/sampling/warp.h"

namespace blitray {

BLITRAY_FN uint32_t cdf_below(const ShortCdf& cdf, uint32_t outcome) {
    return outcome > 0 ? cdf.parts[(outcome - 1) / 8].up_to[(outcome - 1) % 8] : 0;
}

BLITRAY_FN float probability_in(const ShortCdf& cdf, uint32_t outcome) {
    return static_cast<float>(cdf_below(cdf, outcome + 1) - cdf_below(cdf, outcome)) * (1.0f / kCdfOne);
}

// Stretches u for reuse. It counts the entries up to u two at a time: each half of a word keeps its top bit if its
// entry can be taken from it.
BLITRAY_FN uint32_t sample_cdf(const ShortCdf& cdf, float& u) {
    const uint32_t twice = (static_cast<uint32_t>(u * kCdfOne) | kCdfOne) * 0x10001u;
    uint32_t counts = 0;
    BLITRAY_UNROLL
    for (const CdfPart& part : cdf.parts) {
        const glm::uvec4 marks = ((twice - bit_cast<glm::uvec4>(CdfPart(fetch(part)))) & 0x80008000u) >> 15u;
        counts += marks.x + marks.y + marks.z + marks.w;
    }
    const uint32_t outcome = (counts + (counts >> 16)) & 0xffffu;
    u = (u - static_cast<float>(cdf_below(cdf, outcome)) * (1.0f / kCdfOne)) / probability_in(cdf, outcome);
    return outcome;
}

// Takes the place of Unguided. It mixes the table with the lobe's own density, so no weight grows by more than
// 1 / (1 - share).
struct GuidedLobe {
    const DirectionTable* table = nullptr;
    float share = 0;
    bool swaps_axes = false;  // for surfaces that face along Z, so that their horizon lies between bins too

    // Of the direction that was drawn, if one was.
    bool has_drawn = false;
    float own_pdf = 0;
    float ratio = 1;  // of that to the mixture's density

    struct Bin {
        uint32_t row, column;
        float density;  // by solid angle, were all bins as likely
    };

    BLITRAY_FN Bin bin_of(vec3 direction) const {
        const float scale = 1 / (fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z));
        const vec3 v = in_order(direction) * scale;
        const glm::uvec2 at(glm::clamp((v.z < 0 ? folded_over(v) : vec2(v)) * 0.5f + 0.5f, 0.0f, kBelowOne) *
                            float{kTableSide});
        return {at.y, at.x, 0.25f * scale * scale * scale};
    }

    BLITRAY_FN vec3 cosine_lobe(const Frame& frame, vec2 u) {
        const bool is_guided = choose(u.x, share);
        const vec3 own = sample_cosine_hemisphere(u);
        const vec3 direction = is_guided ? draw(u) : frame.to_world(own);
        const vec3 local = is_guided ? frame.to_local(direction) : own;
        weigh(direction, max(local.z, 0) * kInvPi, share);
        return local;
    }

    // The narrower the lobe, the less of it is guided.
    template <class Sample, class Pdf>
    BLITRAY_FN vec3 any_lobe(vec2 u, float width, Sample sample, Pdf pdf) {
        const vec3 direction = choose(u.x, share * width) ? draw(u) : sample(u);
        weigh(direction, pdf(direction), share * width);
        return direction;
    }

private:
    BLITRAY_FN vec3 in_order(vec3 v) const { return swaps_axes ? vec3(v.x, v.z, v.y) : v; }

    BLITRAY_FN vec3 draw(vec2 u) const {
        const uint32_t row = sample_cdf(table->rows, u.y);
        const uint32_t column = sample_cdf(table->columns[row], u.x);
        const vec2 p = (vec2(column, row) + u) * (2.0f / kTableSide) - 1.0f;
        const float z = 1 - fabsf(p.x) - fabsf(p.y);
        return in_order(unit(vec3(z < 0 ? folded_over(p) : p, z)));
    }

    BLITRAY_FN void weigh(vec3 direction, float pdf, float guided_share) {
        has_drawn = true;
        own_pdf = pdf;
        if (guided_share == 0) return;
        const Bin bin = bin_of(direction);
        const float guided_pdf = probability_in(table->rows, bin.row) *
                                 probability_in(table->columns[bin.row], bin.column) * kTableBins * bin.density;
        ratio = pdf > 0 ? pdf / blend(pdf, guided_pdf, guided_share) : 0;
    }
};

}  // namespace blitray
