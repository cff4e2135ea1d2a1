// What a fibre scatters (Chiang, Bitterli, Tappan and Burley 2016): light that is reflected, that passes, that is
// reflected once inside, and all the rest. Each of these lobes is a product of an attenuation, a distribution along the
// fibre (d'Eon et al. 2011), and one around it.
#pragma once

#include "kernels/shading/bsdf.h"

namespace blitray {

// The absorption that makes a head of hair look this colour, by the paper's fit.
BLITRAY_FN vec3 hair_absorption_for(vec3 color, float radial_roughness) {
    const float b = radial_roughness;
    const vec3 root = glm::log(glm::max(color, 1e-6f)) /
                      (5.969f + b * (-0.215f + b * (2.532f + b * (-10.73f + b * (5.574f + b * 0.245f)))));
    return root * root;
}

// exp(-x) I0(x), within 2e-7 (Abramowitz and Stegun 9.8.1 and 9.8.2).
BLITRAY_FN float scaled_bessel_i0(float x) {
    if (x < 3.75f) {
        const float t = square(x / 3.75f);
        return expf(-x) *
               (1 + t * (3.5156229f +
                         t * (3.0899424f + t * (1.2067492f + t * (0.2659732f + t * (0.0360768f + t * 0.0045813f))))));
    }
    const float t = 3.75f / x;
    const float tail = -0.02057706f + t * (0.02635537f + t * (-0.01647633f + t * 0.00392377f));
    return inverse_sqrt(x) *
           (0.39894228f + t * (0.01328592f + t * (0.00225319f + t * (-0.00157565f + t * (0.00916281f + t * tail)))));
}

// Has the interface of Bsdf.
class HairBsdf {
public:
    // `least_roughness` is the settings' after a rough bounce.
    BLITRAY_FN HairBsdf(const SlotReader& read, vec3 wo, float least_roughness) {
        const Material& material = read.material;
        const HairParameters& hair = material.hair;
        const float least = max(least_roughness, 0.01f);
        const float along = clamp(read.times(material.roughness, kSlotRoughness), least, 1);
        const float given_around = read.either(kSlotHairRadialRoughness, hair.radial_roughness);
        const float around = clamp(given_around, least, 1);
        const auto variance_for = [](float b) { return square(b * (0.726f + 0.812f * b) + 3.7f * powf(b, 20)); };
        variance_ = variance_for(along);
        surface_variance_ = variance_for(max(along * (1 - hair.coat), least));
        width_ = 0.626657069f * (around * (0.265f + 1.194f * around) + 5.372f * powf(around, 22));
        tilt_ = {cosf(hair.tilt), sinf(hair.tilt)};

        // Z runs along the fibre, and X towards the viewer.
        frame_ = frame_around(unit_or(read.surface.tangent, frame_around(read.surface.normal).x), wo);
        view_ = {max(dot(wo, frame_.x), 1e-6f), dot(wo, frame_.z)};
        const vec3 normal = frame_.to_local(read.surface.shading_normal);
        const float offset = clamp(-normal.y * copysignf(1, normal.x) / max(length(vec2(normal)), 1e-12f), -1, 1);

        const float ior = read.either(kSlotIor, material.ior);
        const float inner_offset = offset * view_.x / sqrtf(square(ior) - 1 + square(view_.x));
        incidence_ = asin_of(offset);
        refraction_ = asin_of(clamp(inner_offset, -1, 1));
        const vec3 absorption = to_vec3(&read.either(kSlotHairAbsorption, hair.absorption[0])) +
                                hair_absorption_for(base_color(read, read.common(kSlotColor)), given_around);
        const float crossing =
            2 * safe_sqrt(1 - square(inner_offset)) / max(safe_sqrt(1 - square(view_.y / ior)), 1e-6f);
        const vec3 left = glm::exp(absorption * -crossing);
        const float fresnel = min(fresnel_dielectric(view_.x * safe_sqrt(1 - square(offset)), ior), 0.9999f);
        attenuations_[0] = vec3(fresnel);
        attenuations_[1] = square(1 - fresnel) * left;
        attenuations_[2] = attenuations_[1] * left * fresnel;
        attenuations_[3] = attenuations_[2] * left * fresnel / (1.0f - left * fresnel);
        total_ = max(average(attenuations_[0] + attenuations_[1] + attenuations_[2] + attenuations_[3]), 1e-20f);
    }

    BLITRAY_FN static vec3 receiver_normal() { return vec3(0); }
    BLITRAY_FN static vec3 diffuse_share(vec3 /*direction*/) { return vec3(0); }

    BLITRAY_FN LobeValue evaluate(vec3 direction) const {
        const vec3 wi = frame_.to_local(direction);
        const vec2 light(length(vec2(wi)), wi.z);
        const float azimuth = atan2_of(wi.y, wi.x);
        vec3 sum(0);
        BLITRAY_UNROLL
        for (int lobe = 0; lobe < kLobes; ++lobe)
            sum += attenuations_[lobe] * (along(lobe, light) * around(lobe, azimuth));
        return {sum, average(sum) / total_};
    }

    template <class Guide = Unguided>
    BLITRAY_FN ScatterSample sample(vec2 u, float u_side, Guide&& /*guide*/ = {}) const {
        int lobe = 0;
        float left = total_;
        BLITRAY_UNROLL
        for (int i = 0; i + 1 < kLobes; ++i) {
            const float share = average(attenuations_[i]);
            if (lobe == i && !choose(u.x, share / left)) ++lobe;
            left = max(left - share, 1e-20f);
        }

        // The distribution along the fibre is what a von Mises-Fisher one around the mirror direction has there.
        const float variance = variance_of(lobe);
        const float versine = min(-variance * logf(1 - u.y * (1 - expf(-2 / variance))), 2);
        const vec2 mirrored = mirrored_view(lobe);
        const float sine = clamp(
            (1 - versine) * mirrored.y + safe_sqrt(versine * (2 - versine)) * cos_of(kPi * u_side) * mirrored.x, -1, 1);

        const float below = blend(0.5f - half_mass(), 0.5f + half_mass(), u.x);
        const float deviation = clamp(width_ * logf(below / (1 - below)), -kPi, kPi);
        const float turns = lobe + 1 == kLobes ? u.x : (peak_of(lobe) + deviation) * (0.5f * kInvPi) + 0.5f;
        const vec3 direction =
            unit(frame_.to_world({on_circle(turns - floorf(turns)) * safe_sqrt(1 - square(sine)), sine}));
        const LobeValue all = evaluate(direction);
        if (!(all.pdf > 0)) return {};
        return {Scattering::rough, direction, all.value / all.pdf, all.pdf, false, true};
    }

private:
    static constexpr int kLobes = 4;

    BLITRAY_FN float variance_of(int lobe) const {
        return lobe == 0 ? surface_variance_ : variance_ * (lobe == 1 ? 0.25f : 4);
    }

    // The scales of the cuticle turn each lobe by a multiple of their tilt.
    BLITRAY_FN vec2 mirrored_view(int lobe) const {
        const auto times = [](vec2 a, vec2 b) { return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); };
        const vec2 twice = times(tilt_, tilt_);
        const vec2 turn = lobe == 0 ? vec2(twice.x, -twice.y) : (lobe == 1 ? tilt_ : times(twice, twice));
        const vec2 turned = lobe + 1 == kLobes ? view_ : times(view_, turn);
        return {fabsf(turned.x), -turned.y};
    }

    BLITRAY_FN float along(int lobe, vec2 light) const {
        const float sharpness = 1 / variance_of(lobe);
        const vec2 mirrored = mirrored_view(lobe);
        const vec2 gap = light - mirrored;
        return scaled_bessel_i0(light.x * mirrored.x * sharpness) * expf(-0.5f * dot(gap, gap) * sharpness) *
               sharpness / (1 - expf(-2 * sharpness));
    }

    BLITRAY_FN float peak_of(int lobe) const {
        return static_cast<float>(lobe) * (2 * refraction_ + kPi) - 2 * incidence_;
    }

    // Of a logistic distribution, from its peak to half a turn.
    BLITRAY_FN float half_mass() const { return 1 / (1 + expf(-kPi / width_)) - 0.5f; }

    BLITRAY_FN float around(int lobe, float azimuth) const {
        if (lobe + 1 == kLobes) return 0.5f * kInvPi;
        const float turns = (azimuth - peak_of(lobe)) * (0.5f * kInvPi);
        const float fall = expf(-2 * kPi * fabsf(turns - rintf(turns)) / width_);
        return fall / (2 * half_mass() * width_ * square(1 + fall));
    }

    Frame frame_;
    vec2 view_, tilt_;              // each as the cosine and sine of an angle from the plane across the fibre
    float incidence_, refraction_;  // angles from the normal, in that plane
    float variance_, surface_variance_, width_;
    vec3 attenuations_[kLobes];
    float total_;
};

}  // namespace blitray
