// Matte and the basic Bsdf of kernels/shading/bsdf.h, for each lane.
#pragma once

#include "device/cpu/lanes/trigonometry.h"
#include "kernels/shading/bsdf.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct LobeValues {
    Vec3 value;
    Floats pdf;
};

struct ScatterSamples {
    Words kind;  // a Scattering
    Vec3 direction, weight;
    Floats pdf;
};

inline Words kind_where(Mask mask, Scattering kind) { return only(mask, words(static_cast<uint32_t>(kind))); }

struct Mattes {
    Vec3 color;
    Frames frame;
    Vec3 true_normal;

    LobeValues evaluate(const Vec3& direction) const {
        const Floats pdf = only(greater(dot(direction, true_normal), 0), max(dot(direction, frame.z), 0) * kInvPi);
        return {color * pdf, pdf};
    }

    // `around` is on_circle of the second number.
    ScatterSamples sample(Floats u, const Vec2& around) const {
        const Vec3 local = sample_cosine_hemisphere(u, around);
        const Vec3 direction = unit(frame.to_world(local));
        const Mask leaves = greater(dot(direction, true_normal) * local.z, 0);
        return {kind_where(leaves, Scattering::rough), direction, color, local.z * kInvPi};
    }
};

struct Gloss {
    Floats roughness, metallic, specular, ior;
    Vec3 specular_color;
};

class Bsdfs {
public:
    Bsdfs(const ShadingTables& tables, const Mattes& base, const Gloss& gloss, const Vec3& wo)
        : base_(base), wo_(base.frame.to_local(wo)), alpha_(square(gloss.roughness)), eta_(gloss.ior) {
        wo_.z = max(wo_.z, 1e-6f);
        smooth_ = less(alpha_, kSmoothAlpha);
        head_on_ = square((eta_ - 1) / (eta_ + 1));
        const auto [albedo, mean_schlick, mean_edge] = facets(tables, gloss.roughness);
        const auto gain_of = [&, albedo = albedo](const Vec3& mean) { return 1.0f / (1.0f - mean * (1 - albedo)); };

        const Mask is_metal = greater(gloss.metallic, 0);
        constant_ = by_schlick_ = 0.0f;
        gloss_choice_ = Floats{};
        if (any(is_metal)) {
            const Vec3 mean = blend(base.color, Vec3(1.0f), mean_schlick);
            const Vec3 scale = gloss.metallic * gain_of(mean);
            constant_ = select(is_metal, scale * base.color, constant_);
            by_schlick_ = select(is_metal, scale * (1.0f - base.color), by_schlick_);
            gloss_choice_ = only(is_metal, average(scale * mean) * albedo);
        }

        const Floats share = 1 - gloss.metallic;
        const Vec3 tinted = head_on_ * gloss.specular_color;
        const Vec3 f0 = min(tinted, Vec3(1.0f)) * gloss.specular;
        const Vec3 mean = blend(f0, Vec3(gloss.specular), mean_edge);
        const Vec3 gain = gain_of(mean);
        const Vec3 reflected = mean * gain * albedo;
        constant_ = constant_ + share * gain * f0;
        by_edge_ = share * gain * (gloss.specular - f0);
        gloss_choice_ += share * average(reflected);
        diffuse_ = base.color * (share * saturate(1 - max_component(reflected)));
        diffuse_choice_ = average(diffuse_);

        const Floats least = 0.125f * (diffuse_choice_ + gloss_choice_);
        gloss_choice_ = select(greater(gloss_choice_, 0), max(gloss_choice_, least), gloss_choice_);
        const Floats scale = 1 / max(diffuse_choice_ + gloss_choice_, 1e-20f);
        diffuse_choice_ *= scale;
        gloss_choice_ *= scale;
    }

    LobeValues evaluate(const Vec3& direction) const {
        const Vec3 wi = base_.frame.to_local(direction);
        const Mask reflects = greater(dot(direction, base_.true_normal), 0) & greater(wi.z, 0);
        const Floats cosine = only(reflects, wi.z * kInvPi);
        const LobeValues diffuse{diffuse_ * cosine, diffuse_choice_ * cosine};

        const Vec3 h = unit(wo_ + wi);
        const Floats cos_o = dot(wo_, h);
        const Floats facets =
            kInvPi / (alpha_ * alpha_ * square(square(h.x / alpha_) + square(h.y / alpha_) + square(h.z)));
        const Floats length_o = length(stretched(wo_));
        const Floats density = 2 * facets / (wo_.z + length_o) * 0.25f;
        const Floats unshadowed = wi.z * (wo_.z + length_o) / (wi.z * length_o + wo_.z * length(stretched(wi)));
        return select(
            reflects & ~smooth_ & greater(gloss_choice_, 0) & greater(cos_o, 0),
            LobeValues{diffuse.value + respond(cos_o) * (density * unshadowed), diffuse.pdf + gloss_choice_ * density},
            diffuse);
    }

    ScatterSamples sample(Floats u, const Vec2& around) const {
        const Mask glossy = greater(gloss_choice_, 0) & at_most(diffuse_choice_, u);
        const Floats width =
            select(glossy, gloss_choice_, select(greater(diffuse_choice_, 0), diffuse_choice_, floats(1)));
        u = min((u - only(glossy, diffuse_choice_)) / width, kBelowOne);

        const Vec3 view = unit(stretched(wo_));
        Vec3 h = stretched(sample_cone(u, around, 1 + view.z) + view);
        h = select(smooth_, Vec3(vec3(0, 0, 1)), unit({h.x, h.y, max(h.z, 1e-12f)}));
        const Vec3 local = select(glossy, mirror(wo_, h), sample_cosine_hemisphere(u, around));
        const Vec3 direction = unit(base_.frame.to_world(local));
        const Mask leaves = greater(local.z, 0) & greater(dot(direction, base_.true_normal) * local.z, 0);

        const LobeValues all = evaluate(direction);
        const ScatterSamples rough{kind_where(leaves & greater(all.pdf, 0), Scattering::rough), direction,
                                   all.value / all.pdf, all.pdf};
        if (none(glossy & smooth_)) return rough;
        const Vec3 weight = respond(dot(wo_, h)) / gloss_choice_;
        return select(glossy & smooth_,
                      ScatterSamples{kind_where(leaves, Scattering::mirror), direction, weight, Floats{}}, rough);
    }

private:
    struct Facets {
        Floats albedo, mean_schlick, mean_edge;
    };

    // As interpolate_table.
    struct TablePlace {
        Words index;
        Floats weight;

        TablePlace(int count, Floats position) {
            const Floats scaled = saturate(position) * static_cast<float>(count - 1);
            const Floats lower = min(floor(scaled), static_cast<float>(count - 2));
            index = truncated(lower);
            weight = scaled - lower;
        }
    };

    Facets facets(const ShadingTables& tables, Floats roughness) const {
        const TablePlace column(kTableSize, safe_sqrt(wo_.z));
        const TablePlace row(kTableSize, roughness);
        const TablePlace plane(kIorSteps, sqrt(abs(eta_ - 1) / (eta_ + 1)) / kLargestIorAxis);
        const Words cell = row.index * kTableSize + column.index;
        struct Four {
            Vec2 first, second;
        };
        const Pointers<const vec2> ggx = elements(&tables.ggx[0][0], cell);
        const auto ggx_row = [&](size_t i) {
            const auto [first, second] = load_lanes<Four>(ggx, i * sizeof tables.ggx[0]);
            return blend(first, second, column.weight);
        };
        const Pointers<const float> edge =
            elements(&tables.dielectric[0][0][0], plane.index * (kTableSize * kTableSize) + cell);
        const auto edge_row = [&](size_t i) {
            const Vec2 two = load_lanes<Four>(edge, i * sizeof tables.dielectric[0][0]).first;
            return blend(two.x, two.y, column.weight);
        };
        const auto edge_plane = [&](size_t i) { return blend(edge_row(i), edge_row(i + 1), row.weight); };
        const Vec2 isotropic = blend(ggx_row(0), ggx_row(1), row.weight);
        return {isotropic.x, isotropic.y, blend(edge_plane(0), edge_plane(kTableSize), plane.weight)};
    }

    Vec3 stretched(const Vec3& w) const { return {alpha_ * w.x, alpha_ * w.y, w.z}; }

    Vec3 respond(Floats cosine) const {
        const Floats m = saturate(1 - cosine);
        const Floats cos_t = safe_sqrt(1 - (1 - square(cosine)) / square(eta_));
        const Floats across = (cosine - eta_ * cos_t) / (cosine + eta_ * cos_t);
        const Floats along = (eta_ * cosine - cos_t) / (eta_ * cosine + cos_t);
        const Floats fresnel = select(is_zero(cos_t), floats(1), 0.5f * (square(across) + square(along)));
        return constant_ + by_schlick_ * (square(square(m)) * m) +
               by_edge_ * saturate((fresnel - head_on_) / (1 - head_on_));
    }

    const Mattes& base_;
    Vec3 wo_;
    Floats alpha_, eta_;
    Floats head_on_;  // the dielectric's reflectance
    Mask smooth_;
    Vec3 diffuse_, constant_, by_schlick_, by_edge_;
    Floats diffuse_choice_, gloss_choice_;
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
