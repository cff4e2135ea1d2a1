// The one GGX lobe that metal, dielectric gloss, glass and the coat are made of. Directions are in the shading
// frame, and values include the cosine.
#pragma once

#include "kernels/shading/fresnel.h"
#include "kernels/shading/ggx.h"

namespace blitray {

struct LobeValue {
    vec3 value = vec3(0);
    float pdf = 0;
};

struct LobeSample {
    vec3 direction;
    vec3 mirror_weight;  // of a smooth lobe, which cannot be evaluated
    bool valid;
};

// What one microfacet reflects and transmits.
struct FacetResponse {
    vec3 reflected, transmitted;

    BLITRAY_FN float reflect_probability() const {
        const float through = average(transmitted);
        return through > 0 ? average(reflected) / (average(reflected) + through) : 1;
    }
};

// Every Fresnel curve of the material model is linear in a few basis curves, so parts that share a roughness are
// summed into one lobe.
template <bool Layered>
struct MicrofacetLobe {
    Ggx ggx;
    float opaque_eta = 1;
    vec3 constant = vec3(0);
    vec3 by_schlick = vec3(0);
    vec3 by_opaque_edge = vec3(0);

    vec3 by_conductor = vec3(0);
    const float *conductor_eta = nullptr, *conductor_k = nullptr;

    bool refracts = false;  // if not, glass is a thin wall that light goes straight through
    bool concentrates = false;
    float glass_eta = 1;
    float glass = 0;  // its share, times its gain
    vec3 glass_color = vec3(0);
    vec3 glass_f0 = vec3(0), glass_f90 = vec3(0);
    vec3 glass_t0 = vec3(0), glass_t90 = vec3(0);

    BLITRAY_FN FacetResponse respond(float cosine) const {
        FacetResponse response{constant + by_schlick * schlick_weight(cosine) +
                                   by_opaque_edge * dielectric_edge_weight(cosine, opaque_eta),
                               vec3(0)};
        if (Layered && conductor_eta != nullptr)
            response.reflected +=
                by_conductor * fresnel_conductor(cosine, to_vec3(conductor_eta), to_vec3(conductor_k));
        if (Layered && glass > 0) {
            const float edge = dielectric_edge_weight(cosine, glass_eta);
            const bool trapped = refracted_cosine(cosine, glass_eta) == 0;
            vec3 reflected = trapped ? vec3(1) : blend(glass_f0, glass_f90, edge);
            vec3 passed = trapped ? vec3(0) : blend(glass_t0, glass_t90, edge);
            // A thin wall has two faces, and light goes to and fro between them.
            if (!refracts) {
                reflected = 2.0f * reflected / (1.0f + reflected);
                passed = passed / (2.0f - passed);
            }
            response.reflected += glass * reflected;
            response.transmitted = glass * glass_color * passed;
        }
        return response;
    }

    // Radiance is concentrated or spread as it changes medium.
    BLITRAY_FN float radiance_scale() const { return concentrates ? 1 / square(glass_eta) : 1; }

    BLITRAY_FN LobeValue evaluate(vec3 wo, vec3 wi) const {
        const bool through = wi.z < 0;
        if (ggx.smooth() || (through && !(Layered && glass > 0))) return {};
        const bool bent = Layered && through && refracts;
        vec3 h = unit(bent ? wo + wi * glass_eta : wo + vec3(wi.x, wi.y, fabsf(wi.z)));
        h *= copysignf(1, h.z);
        const float cos_o = dot(wo, h);
        const float cos_i = dot(wi, h);
        if (!(cos_o > 0) || (bent && !(cos_i < 0))) return {};

        // The Jacobians are those of Walter et al. 2007, times cos_o.
        const float jacobian = bent ? -cos_i * cos_o * square(glass_eta / (cos_o + glass_eta * cos_i)) : 0.25f;
        const float density = ggx.visible_density(wo, h) * jacobian;
        const FacetResponse response = respond(cos_o);
        const float reflects = response.reflect_probability();
        return {(through ? response.transmitted * radiance_scale() : response.reflected) *
                    (density * ggx.unshadowed(wo, wi)),
                density * (through ? 1 - reflects : reflects)};
    }

    BLITRAY_FN LobeSample sample(vec3 wo, vec2 u, float u_side) const {
        const vec3 h = ggx.smooth() ? vec3(0, 0, 1) : ggx.sample_visible(wo, u);
        const vec3 reflected = mirror(wo, h);
        if (!ggx.smooth() && !(Layered && glass > 0)) return {reflected, vec3(0), reflected.z > 0};
        const FacetResponse response = respond(dot(wo, h));
        const float reflects = response.reflect_probability();
        if (u_side < reflects) return {reflected, response.reflected / reflects, reflected.z > 0};
        const vec3 wi = refracts ? refract_through(wo, h, glass_eta) : vec3(reflected.x, reflected.y, -reflected.z);
        return {wi, response.transmitted * (radiance_scale() / (1 - reflects)), wi.z < 0};
    }
};

}  // namespace blitray
