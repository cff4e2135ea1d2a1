#include "pack/materials.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "kernels/shading/fresnel.h"
#include "kernels/shading/ggx.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

float factor_of(float number) { return number; }
float factor_of(const ScalarInput& input) { return input.factor; }
vec3 factor_of(vec3 numbers) { return numbers; }

class MaterialPacker {
public:
    MaterialPacker(const Scene& scene, const SceneMaterial& source, TexturePacker& textures)
        : scene_(scene), s_(source), textures_(textures) {
        for (TextureRef& ref : m_.textures) ref.texture = kNone;
    }

    Material pack() {
        pack_base();
        // NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member.
#define BLITRAY_FACTOR(type, name, slot, adds_lobe) \
    m_.layers.name = bind(slot, s_.name);           \
    has_lobes_ |= (adds_lobe) && m_.layers.name != type(0);
#define BLITRAY_MAP(name, slot) bind(slot, s_.name);
#define BLITRAY_NUMBER(type, name) m_.layers.name = factor_of(s_.name);
        BLITRAY_SURFACE_PARAMETERS(BLITRAY_FACTOR, BLITRAY_MAP, BLITRAY_NUMBER)
        pack_alpha();
        BLITRAY_INTERIOR_PARAMETERS(BLITRAY_FACTOR, BLITRAY_MAP, BLITRAY_NUMBER)
#undef BLITRAY_FACTOR
#undef BLITRAY_MAP
#undef BLITRAY_NUMBER
        // NOLINTEND(bugprone-macro-parentheses)
        m_.layers.anisotropy_rotation = glm::radians(std::remainder(s_.anisotropy_rotation, 360.0f));
        pack_medium();
        pack_thin_wall();
        const vec3 emission = bind(kSlotEmission, s_.emission, false) * s_.emission_strength;
        store(m_.emission, emission * blackbody_color(s_.emission_temperature));
        set_flag(kMaterialEmits, emission != vec3(0));
        set_flag(kMaterialEmitsBothSides, s_.emit_both_sides);
        set_flag(kMaterialUnlit, s_.unlit);
        set_flag(kMaterialHiddenBack, s_.hide_back && (m_.flags & kMaterialSolid) == 0);
        set_flag(kMaterialBlackBack, s_.black_back);
        set_flag(kMaterialAddsTransmission, s_.diffuse_transmission_adds);
        set_flag(kMaterialRightHandedNormals, s_.normal_right_handed);
        set_flag(kMaterialBumpShadowing, s_.bump_shadowing);
        m_.features = features();
        return m_;
    }

private:
    void set_flag(uint32_t flag, bool on) { m_.flags |= on ? flag : 0; }

    void bind(int slot, Index texture, TextureUse use = {false, true}) {
        if (texture == kNone) return;
        m_.textures[slot] = textures_.refer_to(scene_.textures.at(texture), use);
        if (m_.textures[slot].texture != kNone) m_.texture_mask |= 1u << slot;
    }

    float strength_of(int slot, Index texture) const {
        return has_texture(m_, slot) ? scene_.textures[texture].strength : 1;
    }

    // These return the factor. A texture that a zero factor multiplies is left out.
    vec3 bind(int slot, const ColorInput& input, bool wants_mipmaps = true) {
        if (input.factor != vec3(0)) bind(slot, input.texture, {true, wants_mipmaps});
        return input.factor * strength_of(slot, input.texture);
    }

    float bind(int slot, const ScalarInput& input) {
        if (input.factor != 0) bind(slot, input.texture, {false, true, input.channel});
        return input.factor * strength_of(slot, input.texture);
    }

    void pack_base() {
        store(m_.color, bind(kSlotColor, s_.color));
        m_.roughness = bind(kSlotRoughness, s_.roughness);
        m_.metallic = bind(kSlotMetallic, s_.metallic);
        set_flag(kMaterialSharedRoughnessMetallic,
                 has_texture(m_, kSlotRoughness) && s_.roughness.texture == s_.metallic.texture);
        m_.specular = s_.unlit ? 0 : bind(kSlotSpecular, s_.specular);
        if (s_.unlit) m_.metallic = 0;
        store(m_.specular_color, bind(kSlotSpecularColor, s_.specular_color));
        m_.ior = s_.boundary ? 1 : s_.ior;
        set_flag(kMaterialConductor, s_.conductor_k + s_.conductor_eta != vec3(0));
        bind(kSlotNormal, s_.normal);
        m_.normal_scale = s_.normal_scale;
        m_.bump_height = bind(kSlotBump, s_.bump);
    }

    void pack_alpha() {
        m_.alpha = s_.alpha.factor;
        m_.alpha_cutoff = s_.alpha_cutoff;
        if (s_.alpha_mode == AlphaMode::opaque) return;
        const auto has_alpha = [&](Index texture) {
            return texture != kNone && scene_.textures[texture].image != nullptr &&
                   scene_.textures[texture].image->has_alpha;
        };
        if (s_.alpha.texture != kNone) {
            const bool own_channel = s_.alpha.channel == Channel::by_use && has_alpha(s_.alpha.texture);
            bind(kSlotAlpha, s_.alpha.texture, {false, false, own_channel ? Channel::alpha : s_.alpha.channel});
            m_.alpha *= strength_of(kSlotAlpha, s_.alpha.texture);
        } else if (s_.alpha_mode != AlphaMode::by_alpha && has_alpha(s_.color.texture)) {
            bind(kSlotAlpha, s_.color.texture, {false, false, Channel::alpha});
        }
        const bool varies = m_.alpha < 1 || has_texture(m_, kSlotAlpha);
        set_flag(kMaterialAlphaMask, s_.alpha_mode == AlphaMode::mask);
        set_flag(kMaterialAlphaBlend,
                 s_.alpha_mode == AlphaMode::blend || (s_.alpha_mode == AlphaMode::by_alpha && varies));
    }

    void pack_medium() {
        const vec3 absorption =
            s_.absorption - glm::log(glm::max(s_.attenuation_color, 1e-12f)) / s_.attenuation_distance;
        store(m_.medium.absorption, absorption);
        store(m_.medium.scattering, s_.scattering);
        m_.medium.anisotropy = s_.scattering_anisotropy;
        // At equal priority, a real surface outranks an invisible one.
        m_.medium.priority = 2 * s_.priority + (s_.boundary ? 0 : 1);

        const bool filled = absorption + s_.scattering != vec3(0);
        const bool lets_light_in = m_.layers.transmission > 0 || (filled && m_.layers.diffuse_transmission > 0);
        const bool refracts = s_.boundary || m_.layers.subsurface > 0 || (!s_.thin && lets_light_in);
        set_flag(kMaterialRefracts, refracts);
        set_flag(kMaterialSolid, refracts || (s_.holds_medium && lets_light_in));
        set_flag(kMaterialBoundary, s_.boundary);
    }

    void pack_thin_wall() {
        if (m_.layers.transmission == 0 || (m_.flags & kMaterialRefracts) != 0) return;
        set_flag(kMaterialPane, make_ggx(m_.roughness).smooth() || has_texture(m_, kSlotRoughness));
        // Scenes that version 0.1 converted stand in for the second face with this much specular colour.
        const vec3 tint = to_vec3(m_.specular_color);
        store(m_.specular_color, glm::max(glm::min(tint, 1.0f), tint * (0.5f + 0.5f * normal_reflectance(m_.ior))));
    }

    Features features() const {
        constexpr uint32_t kMatteSlots = 1u << kSlotColor | 1u << kSlotAlpha;
        constexpr uint32_t kLayerSlots = 1u << kSlotBump | 1u << kSlotSpecular | 1u << kSlotSpecularColor;
        const auto if_flag = [&](uint32_t flags, Features wanted) { return (m_.flags & flags) != 0 ? wanted : 0; };
        Features needed = if_flag(kMaterialConductor | kMaterialUnlit | kMaterialBumpShadowing, kLayers) |
                          if_flag(kMaterialSolid, kSolids | kLayers) | if_flag(kMaterialHiddenBack, kGloss) |
                          if_flag(kMaterialBoundary | kMaterialPane, kBoundaries);
        if (has_lobes_ || (m_.texture_mask & kLayerSlots) != 0) needed |= kLayers;
        if (m_.specular != 0 || m_.metallic != 0 || (m_.texture_mask & ~kMatteSlots) != 0) needed |= kGloss;
        return needed;
    }

    const Scene& scene_;
    const SceneMaterial& s_;
    TexturePacker& textures_;
    Material m_{};
    bool has_lobes_ = false;
};

}  // namespace

Material pack_material(const Scene& scene, Index index, TexturePacker& textures) {
    static const SceneMaterial kDefault;
    return MaterialPacker(scene, index < std::ssize(scene.materials) ? scene.materials[index] : kDefault, textures)
        .pack();
}

bool has_dark_medium(const Material& material) {
    return (material.flags & kMaterialSolid) == 0 &&
           to_vec3(material.medium.absorption) + to_vec3(material.medium.scattering) != vec3(0);
}

void warn_of_dark_medium(const SceneMaterial& material, Warnings& warnings) {
    warnings.add(material.origin, fmt::format("no light reaches the medium in material '{}': give it 'boundary' or "
                                              "'transmission', and 'holds_medium' if it is thin",
                                              material.name));
}

bool is_alike_for_colliders(const Material& a, const Material& b) {
    const auto parts = [](const Material& m) {
        constexpr uint32_t kFlags = kMaterialAlphaMask | kMaterialAlphaBlend | kMaterialEmits | kMaterialEmitsBothSides;
        constexpr uint32_t kSlots = 1u << kSlotAlpha | 1u << kSlotEmission | 1u << kSlotNormal | 1u << kSlotCoatNormal;
        return std::tuple(m.flags & kFlags, m.texture_mask & kSlots, m.alpha < 1, m.layers.coat == 0,
                          m.alpha<m.alpha_cutoff, to_vec3(m.emission), m.layers.anisotropy> 0,
                          m.textures[kSlotNormal].flags, m.textures[kSlotCoatNormal].flags);
    };
    return parts(a) == parts(b) && same_bytes(a.textures[kSlotEmission], b.textures[kSlotEmission]);
}

}  // namespace blitray
