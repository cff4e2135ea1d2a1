#include "pack/materials.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "scene/spectrum.h"

namespace blitray {
namespace {

class MaterialPacker {
public:
    MaterialPacker(const Scene& scene, const SceneMaterial& source, TexturePacker& textures)
        : scene_(scene), s_(source), textures_(textures) {
        for (TextureRef& ref : m_.textures) ref.texture = BLITRAY_NONE;
    }

    Material pack(Warnings& warnings) {
        pack_base();
        pack_layers();
        pack_alpha();
        pack_interior(warnings);
        const vec3 emission = color(BLITRAY_SLOT_EMISSION, s_.emission, false) * s_.emission_strength;
        store(m_.emission, emission * blackbody_color(s_.emission_temperature));
        set_flag(BLITRAY_MATERIAL_EMITS, emission != vec3(0));
        set_flag(BLITRAY_MATERIAL_EMITS_BOTH_SIDES, s_.emit_both_sides);
        set_flag(BLITRAY_MATERIAL_UNLIT, s_.unlit);
        set_flag(BLITRAY_MATERIAL_HIDDEN_BACK, s_.hide_back && (m_.flags & BLITRAY_MATERIAL_SOLID) == 0);
        set_flag(BLITRAY_MATERIAL_EXTENDED, is_extended());
        return m_;
    }

private:
    void set_flag(uint32_t flag, bool on) { m_.flags |= on ? flag : 0; }

    void bind(int slot, Index texture, TextureUse use) {
        if (texture == kNone) return;
        m_.textures[slot] = textures_.refer_to(scene_.textures.at(texture), use);
        if (m_.textures[slot].texture != BLITRAY_NONE) m_.texture_mask |= 1u << slot;
    }

    // A texture that a zero factor multiplies is left out.
    vec3 color(int slot, const ColorInput& input, bool is_filtered = true) {
        if (input.factor != vec3(0)) bind(slot, input.texture, {true, is_filtered});
        return input.factor;
    }

    float scalar(int slot, const ScalarInput& input) {
        if (input.factor != 0) bind(slot, input.texture, {false, true, input.channel});
        return input.factor;
    }

    void pack_base() {
        store(m_.color, color(BLITRAY_SLOT_COLOR, s_.color));
        m_.roughness = scalar(BLITRAY_SLOT_ROUGHNESS, s_.roughness);
        m_.metallic = scalar(BLITRAY_SLOT_METALLIC, s_.metallic);
        set_flag(BLITRAY_MATERIAL_SHARED_ROUGHNESS_METALLIC,
                 has_texture(m_, BLITRAY_SLOT_ROUGHNESS) && s_.roughness.texture == s_.metallic.texture);
        m_.specular = s_.unlit ? 0 : scalar(BLITRAY_SLOT_SPECULAR, s_.specular);
        if (s_.unlit) m_.metallic = 0;
        store(m_.specular_color, color(BLITRAY_SLOT_SPECULAR_COLOR, s_.specular_color));
        m_.ior = s_.boundary ? 1 : s_.ior;
        store(m_.conductor_eta, s_.conductor_eta);
        store(m_.conductor_k, s_.conductor_k);
        set_flag(BLITRAY_MATERIAL_CONDUCTOR, s_.conductor_k + s_.conductor_eta != vec3(0));
        bind(BLITRAY_SLOT_NORMAL, s_.normal, {false, true});
        m_.normal_scale = s_.normal_scale;
        m_.bump_height = scalar(BLITRAY_SLOT_BUMP, s_.bump);
        m_.anisotropy = scalar(BLITRAY_SLOT_ANISOTROPY, s_.anisotropy);
        m_.anisotropy_rotation = glm::radians(std::remainder(s_.anisotropy_rotation, 360.0f));
        bind(BLITRAY_SLOT_ANISOTROPY_DIRECTION, s_.anisotropy_direction, {false, true});
    }

    void pack_layers() {
        m_.coat = scalar(BLITRAY_SLOT_COAT, s_.coat);
        m_.coat_roughness = scalar(BLITRAY_SLOT_COAT_ROUGHNESS, s_.coat_roughness);
        m_.coat_ior = s_.coat_ior;
        bind(BLITRAY_SLOT_COAT_NORMAL, s_.coat_normal, {false, true});
        m_.coat_normal_scale = s_.coat_normal_scale;
        store(m_.sheen, color(BLITRAY_SLOT_SHEEN, s_.sheen));
        m_.sheen_roughness = scalar(BLITRAY_SLOT_SHEEN_ROUGHNESS, s_.sheen_roughness);
        m_.iridescence = scalar(BLITRAY_SLOT_IRIDESCENCE, s_.iridescence);
        m_.iridescence_ior = s_.iridescence_ior;
        m_.iridescence_thickness = scalar(BLITRAY_SLOT_IRIDESCENCE_THICKNESS, s_.iridescence_thickness);
        m_.iridescence_thinnest = s_.iridescence_thinnest;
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
            bind(BLITRAY_SLOT_ALPHA, s_.alpha.texture, {false, false, own_channel ? Channel::alpha : s_.alpha.channel});
        } else if (s_.alpha_mode != AlphaMode::by_alpha && has_alpha(s_.color.texture)) {
            bind(BLITRAY_SLOT_ALPHA, s_.color.texture, {false, false, Channel::alpha});
        }
        const bool varies = m_.alpha < 1 || has_texture(m_, BLITRAY_SLOT_ALPHA);
        set_flag(BLITRAY_MATERIAL_ALPHA_MASK, s_.alpha_mode == AlphaMode::mask);
        set_flag(BLITRAY_MATERIAL_ALPHA_BLEND,
                 s_.alpha_mode == AlphaMode::blend || (s_.alpha_mode == AlphaMode::by_alpha && varies));
    }

    void pack_interior(Warnings& warnings) {
        m_.transmission = scalar(BLITRAY_SLOT_TRANSMISSION, s_.transmission);
        m_.dispersion = s_.dispersion;
        m_.diffuse_transmission = scalar(BLITRAY_SLOT_DIFFUSE_TRANSMISSION, s_.diffuse_transmission);
        store(m_.diffuse_transmission_color,
              color(BLITRAY_SLOT_DIFFUSE_TRANSMISSION_COLOR, s_.diffuse_transmission_color));
        m_.subsurface = scalar(BLITRAY_SLOT_SUBSURFACE, s_.subsurface);
        store(m_.subsurface_radius, s_.subsurface_radius);

        const vec3 absorption =
            s_.absorption - glm::log(glm::max(s_.attenuation_color, 1e-12f)) / s_.attenuation_distance;
        store(m_.medium.absorption, absorption);
        store(m_.medium.scattering, s_.scattering);
        m_.medium.anisotropy = s_.scattering_anisotropy;
        // At equal priority, a real surface outranks an invisible one.
        m_.medium.priority = 2 * s_.priority + (s_.boundary ? 0 : 1);

        const bool filled = absorption + s_.scattering != vec3(0);
        const bool solid = s_.boundary || m_.subsurface > 0 ||
                           (!s_.thin && (m_.transmission > 0 || (filled && m_.diffuse_transmission > 0)));
        set_flag(BLITRAY_MATERIAL_SOLID, solid);
        set_flag(BLITRAY_MATERIAL_BOUNDARY, s_.boundary);
        if (filled && !solid) {
            warnings.add(s_.origin, fmt::format("no light reaches the medium in material '{}': give it 'boundary', or "
                                                "'transmission' without 'thin'",
                                                s_.name));
        }
    }

    bool is_extended() const {
        constexpr uint32_t kFlags = BLITRAY_MATERIAL_SOLID | BLITRAY_MATERIAL_CONDUCTOR | BLITRAY_MATERIAL_UNLIT;
        constexpr uint32_t kSlots =
            1u << BLITRAY_SLOT_BUMP | 1u << BLITRAY_SLOT_SPECULAR | 1u << BLITRAY_SLOT_SPECULAR_COLOR;
        const float lobes = m_.transmission + m_.coat + max_component(s_.sheen.factor) + m_.anisotropy +
                            m_.iridescence + m_.diffuse_transmission;
        return (m_.flags & kFlags) != 0 || (m_.texture_mask & kSlots) != 0 || lobes > 0;
    }

    const Scene& scene_;
    const SceneMaterial& s_;
    TexturePacker& textures_;
    Material m_{};
};

}  // namespace

std::vector<Material> pack_materials(const Scene& scene, TexturePacker& textures, Warnings& warnings) {
    std::vector<Material> materials;
    materials.reserve(scene.materials.size());
    for (const SceneMaterial& material : scene.materials)
        materials.push_back(MaterialPacker(scene, material, textures).pack(warnings));
    materials.push_back(MaterialPacker(scene, SceneMaterial{}, textures).pack(warnings));
    return materials;
}

}  // namespace blitray
