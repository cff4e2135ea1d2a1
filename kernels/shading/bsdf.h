// The material model: a coat, over sheen, over a mix of metal, glass and a glossy opaque base.
//
// Each layer passes on the light that it does not reflect from the viewer's direction, read from the tables, so a
// white material neither loses nor gains energy. Without `Layered` it has the metal and the opaque base alone.
#pragma once

#include "kernels/shading/material_point.h"
#include "kernels/shading/microfacet.h"
#include "kernels/shading/sheen.h"

namespace blitray {

enum class Scattering { none, rough, mirror, into_subsurface };

struct ScatterSample {
    Scattering kind = Scattering::none;
    vec3 direction = vec3(0);
    vec3 weight = vec3(0);     // value over pdf
    float pdf = 0;             // zero unless rough
    bool is_straight = false;  // through a pane
    bool is_glossy = false;    // by a lobe that is not diffuse
};

// What Bsdf comes to without metal or gloss, in far fewer instructions.
struct Matte {
    vec3 color;
    Frame frame;
    vec3 true_normal;

    BLITRAY_FN vec3 receiver_normal() const { return true_normal; }

    BLITRAY_FN LobeValue evaluate(vec3 direction) const {
        const float pdf = dot(direction, true_normal) > 0 ? max(dot(direction, frame.z), 0) * kInvPi : 0;
        return {color * pdf, pdf};
    }

    template <class Guide = Unguided>
    BLITRAY_FN ScatterSample sample(vec2 u, float /*u_side*/, Guide&& guide = {}) const {
        const vec3 local = guide.cosine_lobe(frame, u);
        const vec3 direction = unit(frame.to_world(local));
        const bool leaves = dot(direction, true_normal) * local.z > 0;
        return {leaves ? Scattering::rough : Scattering::none, direction, color, local.z * kInvPi};
    }
};

template <bool Layered>
class Bsdf {
public:
    // Directions are in world space and point away from the surface. `glass_eta` is the index beyond a solid's
    // surface over the index on wo's side.
    BLITRAY_FN Bsdf(const ShadingTables& tables, const Material& material, const MaterialPoint& point, vec3 wo,
                    float glass_eta)
        : true_normal_(point.true_normal), frame_(point.frame), wo_(above(point.frame.to_local(wo))) {
        diffuse_normal_ = point.diffuse_normal;
        float remaining = 1;
        if constexpr (Layered) {
            unbumped_normal_ = point.unbumped_normal;
            remaining = add_coat(tables, point, wo);
            remaining *= add_sheen(tables, point, remaining);
        }
        add_base(tables, material, point, glass_eta, remaining);
        normalise_choices();
    }

    // Where a random walk leaves its solid: white, and diffuse on the far side.
    BLITRAY_FN Bsdf(vec3 inward_true_normal, vec3 inward_shading_normal)
        : true_normal_(inward_true_normal), frame_(frame_around(inward_shading_normal)), wo_(0, 0, 1), translucent_(1) {
        choice_[kTranslucent] = 1;
    }

    BLITRAY_FN bool can_be_evaluated() const {
        return choice_[kDiffuse] > 0 || (choice_[kGlossy] > 0 && !gloss_.ggx.smooth()) ||
               (Layered &&
                (choice_[kTranslucent] + choice_[kSheen] > 0 || (choice_[kCoat] > 0 && !coat_.ggx.smooth())));
    }

    // Of the side that light can arrive from; zero if both.
    BLITRAY_FN vec3 receiver_normal() const {
        return Layered && (choice_[kTranslucent] > 0 || gloss_.glass > 0) ? vec3(0) : true_normal_;
    }

    // The value includes the cosine. The true normal decides between reflection and transmission, so no light leaks.
    BLITRAY_FN LobeValue evaluate(vec3 direction) const {
        const vec3 wi = frame_.to_local(direction);
        const bool reflects = dot(direction, true_normal_) > 0;
        LobeValue sum;
        const auto add = [&](int lobe, vec3 value, float pdf) {
            sum.value += value;
            sum.pdf += choice_[lobe] * pdf;
        };
        const bool is_consistent = reflects ? wi.z > 0 : Layered && wi.z < 0;
        if (is_consistent) {
            const float cosine = fabsf(wi.z) * kInvPi;
            if (reflects && diffuse_normal_ == kNoDirection) add(kDiffuse, diffuse_ * cosine, cosine);
            if (Layered && !reflects) add(kTranslucent, translucent_ * cosine, cosine);
        }
        if (reflects && diffuse_normal_ != kNoDirection) {
            const float cosine = max(dot(direction, unpack_direction(diffuse_normal_)), 0) * kInvPi;
            add(kDiffuse, diffuse_ * cosine, cosine);
        }
        if (choice_[kGlossy] > 0) {
            const vec3 image = frame_.to_local(folded(direction));
            const int end = reflects && folds_gloss() && image.z > 0 ? 2 : 1;
            BLITRAY_NO_UNROLL
            for (int i = is_consistent ? 0 : 1; i < end; ++i) {
                const LobeValue gloss = gloss_.evaluate(wo_, i == 0 ? wi : image);
                add(kGlossy, gloss.value, gloss.pdf);
            }
        }
        if (Layered && is_consistent && reflects && choice_[kSheen] > 0)
            add(kSheen, sheen_ * sheen_lobe(sheen_roughness_, wo_, wi), cone_pdf(1));
        if (Layered && reflects && choice_[kCoat] > 0) {
            const LobeValue coat = coat_.evaluate(coat_wo_, coat_frame_.to_local(direction));
            add(kCoat, coat.value, coat.pdf);
        }
        sum.value *= unshadowed_by_bumps(direction);
        return sum;
    }

    template <class Guide = Unguided>
    BLITRAY_FN ScatterSample sample(vec2 u, float u_side, Guide&& guide = {}) const {
        const int lobe = choose_lobe(u.x);
        Frame frame = Layered && lobe == kCoat ? coat_frame_ : frame_;
        if (lobe == kDiffuse && diffuse_normal_ != kNoDirection)
            frame = frame_around(unpack_direction(diffuse_normal_));
        LobeSample local{sample_cosine_hemisphere(u), vec3(0), true};
        if (!std::is_same_v<Guide, Unguided> && lobe == kDiffuse) local.direction = guide.cosine_lobe(frame, u);
        float mirror_choice = 0;
        if (lobe == kGlossy) {
            local = gloss_.sample(wo_, u, u_side);
            if (gloss_.ggx.smooth()) mirror_choice = choice_[kGlossy];
        }
        if constexpr (Layered) {
            if (lobe == kTranslucent || lobe == kSubsurface) local.direction.z = -local.direction.z;
            if (lobe == kSheen) local.direction = sample_cone(u, 1);
            if (lobe == kCoat) local = coat_.sample(coat_wo_, u, u_side);
            if (lobe == kCoat && coat_.ggx.smooth()) mirror_choice = choice_[kCoat];
        }
        vec3 direction = unit(frame.to_world(local.direction));
        if (lobe == kGlossy && folds_gloss() && dot(direction, true_normal_) < 0) direction = folded(direction);
        if (!local.valid || !(dot(direction, true_normal_) * local.direction.z > 0)) return {};
        if (mirror_choice > 0) {
            const bool is_straight = Layered && local.direction.z < 0 && !gloss_.refracts;
            return {
                Scattering::mirror, direction, local.mirror_weight * unshadowed_by_bumps(direction) / mirror_choice, 0,
                is_straight,        true};
        }
        if (Layered && lobe == kSubsurface) {
            return {Scattering::into_subsurface, direction, vec3(subsurface_ / choice_[kSubsurface]), 0};
        }
        const LobeValue all = evaluate(direction);
        if (!(all.pdf > 0)) return {};
        return {Scattering::rough, direction, all.value / all.pdf,
                all.pdf,           false,     lobe == kGlossy || (Layered && lobe == kCoat)};
    }

    // Of what it reflects from there.
    BLITRAY_FN vec3 diffuse_share(vec3 direction) const {
        const float cosine =
            dot(direction, diffuse_normal_ == kNoDirection ? frame_.z : unpack_direction(diffuse_normal_));
        return glm::clamp(
            diffuse_ * (cosine * kInvPi * unshadowed_by_bumps(direction)) / glm::max(evaluate(direction).value, 1e-30f),
            0.0f, 1.0f);
    }

    // What turns the weight of a mirror's sample into that for a photon (Veach 1997, chapter 5).
    BLITRAY_FN float adjoint_factor(vec3 direction) const {
        const vec3 wo = frame_.to_world(wo_);
        const float spread = dot(direction, true_normal_) / max(dot(wo, true_normal_), 1e-6f);
        if (spread > 0) return spread;
        return -spread * wo_.z / max(-dot(direction, frame_.z), 1e-6f) *
               (gloss_.refracts ? square(gloss_.glass_eta) : 1);
    }

    // What a smooth thin wall passes.
    BLITRAY_FN vec3 straight_through() const {
        return gloss_.ggx.smooth() && !gloss_.refracts
                   ? gloss_.respond(wo_.z).transmitted * unshadowed_by_bumps(frame_.to_world(wo_))
                   : vec3(0);
    }

private:
    enum { kDiffuse, kGlossy, kTranslucent, kSubsurface, kSheen, kCoat };
    static constexpr int kLobes = Layered ? 6 : 2;

    BLITRAY_FN static vec3 above(vec3 w) { return {w.x, w.y, max(w.z, 1e-6f)}; }

    // Around a tilted shading normal, part of a rough reflection points into the true surface. That part is mirrored
    // back out, or a coarse mesh would have a dark rim.
    BLITRAY_FN bool folds_gloss() const { return !gloss_.ggx.smooth() && !(Layered && gloss_.glass > 0); }
    BLITRAY_FN vec3 folded(vec3 w) const { return w - true_normal_ * (2 * dot(w, true_normal_)); }

    // As if the bumps were GGX facets of their slope (Conty Estevez et al. 2019).
    BLITRAY_FN float unshadowed_by_bumps(vec3 direction) const {
        if (!Layered || unbumped_normal_ == kNoDirection) return 1;
        const vec3 normal = unpack_direction(unbumped_normal_);
        const auto tangent2 = [&](vec3 w) { return max(1 / max(square(dot(w, normal)), 1e-12f) - 1, 0); };
        return 2 / (1 + sqrtf(1 + min(0.125f * tangent2(frame_.z), 1) * tangent2(direction)));
    }

    // Returns the share of light that passes, as does add_sheen.
    BLITRAY_FN float add_coat(const ShadingTables& tables, const MaterialPoint& point, vec3 wo) {
        coat_frame_ = point.coat_frame;
        if (point.coat == 0) return 1;
        coat_wo_ = above(coat_frame_.to_local(wo));
        const float f0 = normal_reflectance(point.coat_ior);
        const float single = look_up(tables.ggx, point.coat_roughness, coat_wo_.z).x;
        const float mean =
            blend(f0, 1.0f, look_up(tables.dielectric, point.coat_ior, point.coat_roughness, coat_wo_.z));
        const vec3 scale = point.coat * multiple_scattering_gain(vec3(mean), single);
        coat_.ggx = make_ggx(point.coat_roughness);
        coat_.opaque_eta = point.coat_ior;
        coat_.constant = scale * f0;
        coat_.by_opaque_edge = scale * (1 - f0);
        choice_[kCoat] = scale.x * mean * single;
        return saturate(1 - choice_[kCoat]);
    }

    BLITRAY_FN float add_sheen(const ShadingTables& tables, const MaterialPoint& point, float share) {
        if (max_component(point.sheen) == 0) return 1;
        const float albedo = look_up(tables.sheen, point.sheen_roughness, wo_.z);
        sheen_ = point.sheen * (share / max(albedo, 1));
        sheen_roughness_ = point.sheen_roughness;
        choice_[kSheen] = average(sheen_) * max(albedo, 0.01f);
        return 1 - max_component(point.sheen) * min(albedo, 1);
    }

    // What the parts of the gloss lobe have in common.
    struct Facets {
        float albedo;        // of one bounce, with a Fresnel factor of 1
        float mean_schlick;  // means are over the facets that the viewer sees
        float mean_edge;
        float film;  // the share of a thin film's reflectance, which is taken at the view angle
    };

    BLITRAY_FN Facets set_roughness(const ShadingTables& tables, const Material& material, const MaterialPoint& point) {
        const vec2 isotropic = look_up(tables.ggx, point.roughness, wo_.z);
        Facets facets{isotropic.x, isotropic.y, look_up(tables.dielectric, point.ior, point.roughness, wo_.z), 0};
        gloss_.ggx = make_ggx(point.roughness);
        gloss_.opaque_eta = point.ior;
        if constexpr (Layered) {
            facets.film = point.iridescence_thickness > 0 ? point.iridescence : 0;
            gloss_.refracts = (material.flags & kMaterialRefracts) != 0;
            gloss_.concentrates = (material.flags & (kMaterialRefracts | kMaterialKeepsRadiance)) == kMaterialRefracts;
            // The glass tables are isotropic, so refraction is too.
            if (point.anisotropy > 0 && !(gloss_.refracts && point.transmission * (1 - point.metallic) > 0)) {
                gloss_.ggx = make_ggx(point.roughness, point.anisotropy);
                const float azimuth = square(wo_.y) / max(square(wo_.x) + square(wo_.y), 1e-12f);
                facets.albedo = interpolate_table(kAnisotropySteps, point.anisotropy, [&](int i) {
                    return interpolate_table(kAzimuthSteps, azimuth_axis(azimuth), [&](int j) {
                        return look_up(tables.anisotropic[i][j], point.roughness, wo_.z);
                    });
                });
            }
        }
        return facets;
    }

    BLITRAY_FN vec3 film_on(const ShadingTables& tables, const MaterialPoint& point, vec3 f0) const {
        return fresnel_thin_film(tables, wo_.z, point.iridescence_ior, point.iridescence_thickness, f0);
    }

    BLITRAY_FN void add_metal(const ShadingTables& tables, const Material& material, const MaterialPoint& point,
                              const Facets& facets, float share) {
        const bool measured = Layered && (material.flags & kMaterialConductor) != 0;
        vec3 f0 = point.color;
        if (measured) f0 *= fresnel_conductor(1, to_vec3(point.conductor_eta), to_vec3(point.conductor_k));
        const vec3 film = Layered && facets.film > 0 ? film_on(tables, point, f0) * facets.film : vec3(0);
        const float bare = 1 - facets.film;
        const vec3 mean = blend(f0, vec3(1), facets.mean_schlick) * bare + film;
        const vec3 scale = share * multiple_scattering_gain(mean, facets.albedo);
        gloss_.constant += scale * film;
        if (measured) {
            gloss_.conductor_eta = point.conductor_eta;
            gloss_.conductor_k = point.conductor_k;
            gloss_.by_conductor = scale * bare * point.color;
        } else {
            gloss_.constant += scale * bare * f0;
            gloss_.by_schlick = scale * bare * (1.0f - f0);
        }
        choice_[kGlossy] += average(scale * mean) * facets.albedo;
    }

    // A dielectric's reflectance head-on and at the edge.
    struct Reflectance {
        vec3 f0, f90;
    };

    BLITRAY_FN static Reflectance dielectric_reflectance(const MaterialPoint& point, float eta, float film_share,
                                                         vec3 film) {
        const vec3 f0 = glm::min(normal_reflectance(eta) * point.specular_color, 1.0f);
        return {blend(f0, film, film_share) * point.specular, blend(vec3(1), film, film_share) * point.specular};
    }

    BLITRAY_FN void add_glass(const ShadingTables& tables, const MaterialPoint& point, const Facets& facets, float eta,
                              vec3 film, float share) {
        if (gloss_.refracts && fabsf(eta - 1) < 1e-3f) eta = 1.001f;  // refraction's Jacobian has a pole at 1
        const Reflectance r = dielectric_reflectance(point, eta, facets.film, film);
        // A tint on the reflection leaves the rest grey, as glTF has it, but a film passes the complement.
        const auto passed = [&](vec3 f) { return 1.0f - blend(vec3(max_component(f)), f, facets.film); };
        gloss_.glass_eta = eta;
        gloss_.glass_color = point.color;
        gloss_.glass_f0 = r.f0;
        gloss_.glass_f90 = r.f90;
        gloss_.glass_t0 = passed(r.f0);
        gloss_.glass_t90 = passed(r.f90);
        gloss_.glass = share / facets.albedo;
        if (gloss_.refracts) {
            const vec3 terms = look_up(tables.glass[eta < 1 ? 1 : 0], eta, point.roughness, wo_.z);
            gloss_.glass = share / max_component(terms.x + terms.y * (1.0f - gloss_.glass_t0) +
                                                 terms.z * (1.0f - gloss_.glass_t90));
        }
        choice_[kGlossy] += share * max(average(point.color), 0.25f);
    }

    BLITRAY_FN void add_opaque(const Material& material, const MaterialPoint& point, const Facets& facets, vec3 film,
                               float share) {
        const Reflectance r = dielectric_reflectance(point, gloss_.opaque_eta, facets.film, film);
        const vec3 mean = blend(r.f0, r.f90, facets.mean_edge);
        const vec3 gain = multiple_scattering_gain(mean, facets.albedo);
        const vec3 reflected = mean * gain * facets.albedo;
        gloss_.constant += share * gain * r.f0;
        gloss_.by_opaque_edge = share * gain * (r.f90 - r.f0);
        choice_[kGlossy] += share * average(reflected);

        float diffuse = share * saturate(1 - max_component(reflected));
        if constexpr (Layered) {
            translucent_ = point.diffuse_transmission_color * (diffuse * point.diffuse_transmission);
            if ((material.flags & kMaterialAddsTransmission) == 0) diffuse *= 1 - point.diffuse_transmission;
            subsurface_ = diffuse * point.subsurface;
            diffuse *= 1 - point.subsurface;
            choice_[kTranslucent] = average(translucent_);
            choice_[kSubsurface] = subsurface_ * max(average(point.color), 0.01f);
        }
        diffuse_ = point.color * diffuse;
        choice_[kDiffuse] = average(diffuse_);
    }

    BLITRAY_FN void add_base(const ShadingTables& tables, const Material& material, const MaterialPoint& point,
                             float glass_eta, float share) {
        const Facets facets = set_roughness(tables, material, point);
        if (point.metallic > 0) add_metal(tables, material, point, facets, share * point.metallic);
        share *= 1 - point.metallic;
        vec3 film(0);
        if constexpr (Layered) {
            if (facets.film > 0 && share > 0) {
                film = film_on(tables, point, normal_reflectance(point.ior) * point.specular_color);
            }
            if (share * point.transmission > 0) {
                add_glass(tables, point, facets, gloss_.refracts ? glass_eta : point.ior, film,
                          share * point.transmission);
            }
            share *= 1 - point.transmission;
        }
        add_opaque(material, point, facets, film, share);
    }

    // Faint reflections are chosen more often than their albedo says: they carry the highlights.
    BLITRAY_FN void normalise_choices() {
        const auto total = [&] {
            float sum = 0;
            BLITRAY_UNROLL
            for (int i = 0; i < kLobes; ++i) sum += choice_[i];
            return sum;
        };
        const float least = 0.125f * total();
        if (choice_[kGlossy] > 0) choice_[kGlossy] = max(choice_[kGlossy], least);
        if (Layered && choice_[kCoat] > 0) choice_[kCoat] = max(choice_[kCoat], least);
        const float scale = 1 / max(total(), 1e-20f);
        BLITRAY_UNROLL
        for (int i = 0; i < kLobes; ++i) choice_[i] *= scale;
    }

    // Stretches u for reuse.
    BLITRAY_FN int choose_lobe(float& u) const {
        int lobe = kDiffuse;
        float start = 0;
        float width = 1;
        float below = 0;
        BLITRAY_UNROLL
        for (int i = 0; i < kLobes; ++i) {
            if (choice_[i] > 0 && u >= below) {
                lobe = i;
                start = below;
                width = choice_[i];
            }
            below += choice_[i];
        }
        u = min((u - start) / width, kBelowOne);
        return lobe;
    }

    vec3 true_normal_;
    Frame frame_;
    vec3 wo_;
    float choice_[6] = {};  // the probability of sampling each lobe
    vec3 diffuse_ = vec3(0);
    uint32_t diffuse_normal_ = kNoDirection;
    MicrofacetLobe<Layered> gloss_{};

    vec3 translucent_ = vec3(0);
    float subsurface_ = 0;
    vec3 sheen_ = vec3(0);
    float sheen_roughness_ = 0;
    MicrofacetLobe<false> coat_{};
    Frame coat_frame_{};
    vec3 coat_wo_ = vec3(0);
    uint32_t unbumped_normal_ = kNoDirection;
};

}  // namespace blitray
