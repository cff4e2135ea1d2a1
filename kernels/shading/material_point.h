// A material at one point of a surface: its factors times its textures, and its shading frames.
#pragma once

#include "kernels/shading/fresnel.h"
#include "kernels/shading/texture.h"

namespace blitray {

struct MaterialPoint {
    vec3 true_normal;  // on the viewer's side, as are the frames
    Frame frame;
    vec3 color;
    float roughness;
    float metallic;
    float specular;
    vec3 specular_color;
    float ior;

    vec3 untilted_normal;                    // on that side too
    uint32_t diffuse_normal = kNoDirection;  // packed; only where that is not the frame's

    // Only with kLayers.
#define BLITRAY_FIELD(type, name, ...) type name;
    BLITRAY_LAYER_PARAMETERS(BLITRAY_FIELD, BLITRAY_SKIP, BLITRAY_SKIP)
#undef BLITRAY_FIELD
    float iridescence_thickness, iridescence_ior, coat_ior;
    const float *conductor_eta, *conductor_k;  // three each; pointers spare a lobe four registers
    Frame coat_frame;
    uint32_t unbumped_normal;  // packed; only with kMaterialBumpShadowing
};

// Tilts a shading normal just enough that the mirror direction leaves the true surface, which prevents black rims
// (Keller et al. 2017, appendix A.3).
BLITRAY_FN vec3 keep_reflection_above(vec3 shading_normal, vec3 true_normal, vec3 wo) {
    const vec3 reflected = mirror(wo, shading_normal);
    const float lift = min(0.9f * dot(wo, true_normal), 0.01f) - dot(reflected, true_normal);
    if (lift <= 0 && dot(wo, shading_normal) > 0) return shading_normal;
    return unit_or(wo + unit_or(reflected + true_normal * max(lift, 0), true_normal), true_normal);
}

// The frame that normal maps and anisotropy are given in: right, up and out of the image.
BLITRAY_FN Frame tangent_frame(const Material& material, const Surface& surface) {
    Frame frame = frame_around(surface.shading_normal, surface.tangent);
    frame.y *= (material.flags & kMaterialRightHandedNormals) != 0 ? 1 : surface.bitangent_sign;
    return frame;
}

// Looks up the slots of one material at one point. A `common` lookup is inlined, and a `rare` one is a call.
struct SlotReader {
    const SceneView& scene;
    const Material& material;
    const Surface& surface;
    float footprint;  // the area that the ray stands for, in UV space
    uint32_t driven_slots = 0;
    const Float4* driven = nullptr;  // what a graph has given for each of those

    BLITRAY_FN bool is_driven(int slot) const { return (driven_slots >> slot & 1) != 0; }
    BLITRAY_FN bool has(int slot) const { return has_texture(material, slot) || is_driven(slot); }
    BLITRAY_FN const Float4& given(int slot) const { return driven[count_bits(driven_slots & ((1u << slot) - 1))]; }
    BLITRAY_FN vec4 untextured(int slot) const { return is_driven(slot) ? to_vec4(given(slot)) : vec4(1); }

    // For a slot past kSlotCount. `usual` is the material's own number, or the first of three.
    BLITRAY_FN const float& either(int slot, const float& usual) const {
        return is_driven(slot) ? given(slot).x : usual;
    }

    BLITRAY_FN vec4 common(int slot) const {
        return has_texture(material, slot) ? sample_texture(scene, material.textures[slot], surface, footprint)
                                           : untextured(slot);
    }
    BLITRAY_FN vec4 rare(int slot, vec2 shift = vec2(0)) const {
        if (!has_texture(material, slot)) return untextured(slot);
        return sample_rare_texture(scene, material.textures[slot], surface.uv + shift, surface.second_uv + shift,
                                   footprint);
    }
    BLITRAY_FN float channel(int slot, vec4 texel) const {
        return has(slot) ? saturate(channel_of(texel, material.textures[slot].channel)) : 1;
    }
    BLITRAY_FN float times(float factor, int slot) const { return min(factor * channel(slot, rare(slot)), 1); }
    BLITRAY_FN vec3 times(vec3 factor, int slot) const {
        return glm::clamp(factor * vec3(rare(slot)), vec3(0), glm::min(factor, 1.0f));
    }
};

// A graph gives a direction in the world, on wo's side.
BLITRAY_FN vec3 mapped_normal(const SlotReader& read, int slot, vec4 texel, float scale, vec3 wo) {
    const Surface& surface = read.surface;
    if (read.is_driven(slot))
        return unit_or(vec3(texel) * copysignf(1, dot(wo, surface.normal)), surface.shading_normal);
    const vec3 local = (vec3(texel) * 2.0f - 1.0f) * vec3(scale, scale, 1);
    return unit_or(tangent_frame(read.material, surface).to_world(local), surface.shading_normal);
}

// Blinn 1978, by central differences over a texel or the footprint.
BLITRAY_FN vec3 bumped_normal(const SlotReader& read, vec3 normal) {
    const TextureRef& ref = read.material.textures[kSlotBump];
    const Texture& texture = read.scene.textures[ref.texture];
    const float texels = texture.format == kTexelsNoise
                             ? square(static_cast<float>(texture.noise_cells << (texture.noise_octaves + 3)))
                             : static_cast<float>(texture.width * texture.height);
    const float density = texels * fabsf(ref.transform[0] * ref.transform[4] - ref.transform[1] * ref.transform[3]);
    const float step = 0.5f * sqrtf(max(1 / density, read.footprint));
    const auto slope = [&](vec2 shift) {
        const vec4 rise = read.rare(kSlotBump, shift) - read.rare(kSlotBump, -shift);
        return channel_of(rise, ref.channel) * read.material.bump_height / (2 * step);
    };
    const Surface& surface = read.surface;
    const vec3 across_u = cross(surface.dp_dv, normal);
    const vec3 across_v = cross(normal, surface.dp_du);
    const vec3 gradient = (across_u * slope({step, 0}) + across_v * slope({0, step})) / dot(surface.dp_du, across_u);
    return is_finite(gradient) ? unit_or(normal - gradient, normal) : normal;
}

// The direction in which an anisotropic highlight stretches.
BLITRAY_FN vec3 anisotropy_direction(const SlotReader& read) {
    if (read.is_driven(kSlotAnisotropyDirection)) return read.untextured(kSlotAnisotropyDirection);
    const vec2 mapped = has_texture(read.material, kSlotAnisotropyDirection)
                            ? vec2(read.rare(kSlotAnisotropyDirection)) * 2.0f - 1.0f
                            : vec2(1, 0);
    const float c = cosf(read.material.layers.anisotropy_rotation);
    const float s = sinf(read.material.layers.anisotropy_rotation);
    return tangent_frame(read.material, read.surface)
        .to_world({c * mapped.x - s * mapped.y, s * mapped.x + c * mapped.y, 0});
}

// For a material whose layers are the same everywhere, as most are. It spares a question for each of them.
struct EvenReader {
    BLITRAY_FN static float times(float factor, int /*slot*/) { return min(factor, 1); }
    BLITRAY_FN static vec3 times(vec3 factor, int /*slot*/) { return glm::min(factor, 1.0f); }
    BLITRAY_FN static const float& either(int /*slot*/, const float& usual) { return usual; }
};

template <class Reader>
BLITRAY_FN void read_layers(const Reader& read, const LayerParameters& layers, MaterialPoint& point) {
    point.specular = read.times(point.specular, kSlotSpecular);
    point.specular_color = point.specular_color * read.times(vec3(1), kSlotSpecularColor);
#define BLITRAY_READ(type, name, slot, adds_lobe) point.name = read.times(layers.name, slot);
    BLITRAY_LAYER_PARAMETERS(BLITRAY_READ, BLITRAY_SKIP, BLITRAY_SKIP)
#undef BLITRAY_READ
    point.iridescence_thickness =
        blend(layers.iridescence_thinnest, layers.iridescence_thickness, read.times(1.0f, kSlotIridescenceThickness));
    point.iridescence_ior = read.either(kSlotIridescenceIor, layers.iridescence_ior);
    point.coat_ior = read.either(kSlotCoatIor, layers.coat_ior);
    point.conductor_eta = &read.either(kSlotConductorEta, layers.conductor_eta.x);
    point.conductor_k = &read.either(kSlotConductorK, layers.conductor_k.x);
}

BLITRAY_FN vec3 base_color(const SlotReader& read, vec4 texel) {
    return glm::clamp(to_vec3(read.material.color) * vec3(read.surface.color * texel), 0.0f, 1.0f);
}

// Around a shading normal, on wo's side of the surface.
BLITRAY_FN Frame facing_frame(const Surface& surface, vec3 normal, vec3 wo) {
    const float side = copysignf(1, dot(wo, surface.normal));
    return frame_around(keep_reflection_above(normal * side, surface.normal * side, wo));
}

// wo points from the surface to the viewer.
template <bool Layered>
BLITRAY_FN MaterialPoint material_point(const SlotReader& read, vec3 wo) {
    const Material& material = read.material;
    const Surface& surface = read.surface;
    MaterialPoint point;
    point.color = base_color(read, read.common(kSlotColor));
    vec4 texel = read.common(kSlotRoughness);
    point.roughness = min(material.roughness * read.channel(kSlotRoughness, texel), 1);
    if ((material.flags & kMaterialSharedRoughnessMetallic) == 0) texel = read.rare(kSlotMetallic);
    point.metallic = min(material.metallic * read.channel(kSlotMetallic, texel), 1);
    point.specular = material.specular;
    point.specular_color = to_vec3(material.specular_color);
    point.ior = read.either(kSlotIor, material.ior);

    vec3 normal = surface.shading_normal;
    if (read.has(kSlotNormal))
        normal = mapped_normal(read, kSlotNormal, read.common(kSlotNormal), material.normal_scale, wo);
    if (Layered && has_texture(material, kSlotBump)) normal = bumped_normal(read, normal);
    point.true_normal = surface.normal * copysignf(1, dot(wo, surface.normal));
    point.frame = facing_frame(surface, normal, wo);
    point.untilted_normal = normal * copysignf(1, dot(wo, surface.normal));

    if constexpr (Layered) {
        if ((material.texture_mask | read.driven_slots) >> kSlotSpecular == 0) {
            read_layers(EvenReader(), material.layers, point);
        } else {
            read_layers(read, material.layers, point);
        }
        point.unbumped_normal =
            (material.flags & kMaterialBumpShadowing) != 0 ? pack_direction(surface.shading_normal) : kNoDirection;
        if (point.anisotropy > 0) point.frame = frame_around(point.frame.z, anisotropy_direction(read));
        const vec3 coat_normal = read.has(kSlotCoatNormal)
                                     ? mapped_normal(read, kSlotCoatNormal, read.rare(kSlotCoatNormal),
                                                     material.layers.coat_normal_scale, wo)
                                     : surface.shading_normal;
        point.coat_frame = facing_frame(surface, coat_normal, wo);
    }
    return point;
}

// Radiance towards wo, without the texture.
BLITRAY_FN vec3 even_emission(const Material& material, const Surface& surface, vec3 wo) {
    const bool shines = (material.flags & kMaterialEmitsBothSides) != 0 || dot(wo, surface.normal) > 0;
    return shines ? to_vec3(material.emission) : vec3(0);
}

// What a coat lets out (KHR_materials_clearcoat).
BLITRAY_FN float share_through_coat(const SlotReader& read, vec3 wo) {
    const LayerParameters& layers = read.material.layers;
    return 1 - read.times(layers.coat, kSlotCoat) *
                   fresnel_dielectric(fabsf(dot(wo, read.surface.shading_normal)), layers.coat_ior);
}

// It reads the finest mip level, so that light samples and hits agree.
template <bool Layered = true>
BLITRAY_FN vec3 emitted(const SceneView& scene, const Material& material, const Surface& surface, vec3 wo) {
    const SlotReader read{scene, material, surface, 0};
    const vec3 radiance = even_emission(material, surface, wo) * vec3(read.rare(kSlotEmission));
    return Layered && material.layers.coat > 0 ? radiance * share_through_coat(read, wo) : radiance;
}

}  // namespace blitray
