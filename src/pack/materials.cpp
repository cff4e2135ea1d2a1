#include "pack/materials.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "kernels/shading/fresnel.h"
#include "kernels/shading/ggx.h"
#include "pack/mixes.h"
#include "scene/fields.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

float factor_of(float number) { return number; }
float factor_of(const ScalarInput& input) { return input.factor; }
vec3 factor_of(const ColorInput& input) { return input.factor; }

bool wants_tangents(const Material& m) {
    return has_texture(m, kSlotNormal) || has_texture(m, kSlotCoatNormal) || m.layers.anisotropy > 0;
}

bool has_medium(const Material& m) {
    return to_vec3(m.medium.absorption) + to_vec3(m.medium.scattering) != vec3(0) ||
           (m.flags & kMaterialVaryingMedium) != 0;
}

class MaterialPacker {
public:
    MaterialPacker(const Scene& scene, const SceneMaterial& source, TexturePacker& textures, GraphCompiler& compiler)
        : scene_(scene), s_(source), textures_(textures), compiler_(compiler) {
        for (TextureRef& ref : m_.textures) ref.texture = kNone;
    }

    // Without its emission and its programs.
    const Material& pack() {
        pack_base();
        // NOLINTBEGIN(bugprone-macro-parentheses): `name` is a member.
#define BLITRAY_FACTOR(type, name, slot, adds_lobe) \
    m_.layers.name = bind(slot, s_.name);           \
    has_lobes_ |= (adds_lobe) && m_.layers.name != type(0);
#define BLITRAY_MAP(name, slot) bind_map(slot, s_.name);
#define BLITRAY_NUMBER(type, name) m_.layers.name = factor_of(s_.name);
        BLITRAY_SURFACE_PARAMETERS(BLITRAY_FACTOR, BLITRAY_MAP, BLITRAY_NUMBER)
        pack_alpha();
        BLITRAY_INTERIOR_PARAMETERS(BLITRAY_FACTOR, BLITRAY_MAP, BLITRAY_NUMBER)
#undef BLITRAY_FACTOR
#undef BLITRAY_MAP
#undef BLITRAY_NUMBER
        // NOLINTEND(bugprone-macro-parentheses)
        pack_seldom_varied();
        if (s_.hair) pack_hair();
        m_.layers.coat_normal_scale = coat_normal_scale_;
        m_.layers.anisotropy_rotation = glm::radians(std::remainder(s_.anisotropy_rotation, 360.0f));
        pack_medium();
        pack_thin_wall();
        set_flag(kMaterialUnlit, s_.unlit);
        set_flag(kMaterialHiddenBack, s_.hide_back && (m_.flags & kMaterialSolid) == 0);
        set_flag(kMaterialDiffuseKeepsNormal, s_.diffuse_keeps_normal);
        set_flag(kMaterialKeepsRadiance, s_.keeps_radiance);
        set_flag(kMaterialAgainstAir, s_.against_air);
        set_flag(kMaterialBlackBack, s_.black_back);
        set_flag(kMaterialAddsTransmission, s_.diffuse_transmission_adds);
        set_flag(kMaterialRightHandedNormals, s_.normal_right_handed);
        set_flag(kMaterialBumpShadowing, s_.bump_shadowing);
        m_.features = features();
        return m_;
    }

    // Whether a graph gives its opacity, which traversal cannot run.
    bool has_driven_alpha() const { return has_driven_alpha_; }

    void pack_own_emission() {
        if (is_driven(s_.emission)) {
            const vec3 tint = s_.emission_strength * blackbody_color(s_.emission_temperature);
            return pack_emission(compiler_.input(s_.emission, {true, false}) * tint, s_.emit_both_sides);
        }
        m_.graphs.emission_texture = s_.emission.texture;
        set_emission(
            bind(kSlotEmission, s_.emission, false) * s_.emission_strength * blackbody_color(s_.emission_temperature),
            s_.emit_both_sides);
    }

    void pack_emission(Term radiance, bool both_sides) {
        const std::optional<FoldedTerm> folded = compiler_.graph.fold(radiance);
        if (!folded || folded->is_channel) {
            emission_ = radiance;
            return set_emission(vec3(1), both_sides);
        }
        m_.graphs.emission_texture = folded->source;
        set_emission(take(kSlotEmission, *folded), both_sides);
    }

    Material finish(GraphWords& words) {
        const GraphBuilder& graph = compiler_.graph;
        if (!driven_.empty()) {
            std::vector<Term> inputs;
            inputs.reserve(driven_.size());
            for (const auto& [slot, value] : driven_) inputs.push_back(value);
            m_.graphs.inputs = graph.write(inputs, words);
        }
        if (emission_) {
            constexpr float kFaintest = 1e-6f;  // never zero, since the guess may miss what glows
            m_.flags |= kMaterialDrivenEmission;
            m_.graphs.emission = graph.write({&*emission_, 1}, words);
            m_.graphs.mean_emission = max(graph.guess_mean(*emission_), kFaintest);
        }
        if ((m_.flags & kMaterialVaryingMedium) != 0) pack_varying_medium(words);
        set_flag(kMaterialReadsGrids, compiler_.reads_grids());
        m_.features = features();
        return m_;
    }

private:
    void set_flag(uint32_t flag, bool on) { m_.flags |= on ? flag : 0; }

    void set_emission(vec3 radiance, bool both_sides) {
        store(m_.emission, radiance);
        set_flag(kMaterialEmits, radiance != vec3(0));
        set_flag(kMaterialEmitsBothSides, both_sides);
    }

    bool is_driven(Index texture) const { return texture != kNone && is_graph(scene_.textures.at(texture)); }
    template <class Input>
    bool is_driven(const Input& input) const {
        return input.factor != decltype(input.factor)(0) && is_driven(input.texture);
    }

    // Returns the factor.
    vec3 take(int slot, const FoldedTerm& folded) {
        if (folded.texture) {
            m_.textures[slot] = *folded.texture;
            m_.texture_mask |= 1u << slot;
        }
        return {clamp(folded.factor.x, 0, 1e15f), clamp(folded.factor.y, 0, 1e15f), clamp(folded.factor.z, 0, 1e15f)};
    }

    void drive(int slot, Term value) {
        driven_.insert_or_assign(slot, value);
        m_.graphs.driven_slots |= 1u << slot;
        set_flag(kMaterialDriven, true);
        set_flag(kMaterialNeedsTangents, compiler_.graph.needs_tangents({&value, 1}));
    }

    // Returns what multiplies the input's factor.
    vec3 fold_or_drive(int slot, Term value, bool is_number) {
        const std::optional<FoldedTerm> folded = compiler_.graph.fold(value);
        if (folded && (is_number || !folded->is_channel)) return take(slot, *folded);
        drive(slot, value);
        return vec3(1);
    }

    void bind_normal(int slot, Index texture, const ScalarInput& bump = {0}) {
        float& scale = slot == kSlotNormal ? m_.normal_scale : coat_normal_scale_;
        if (!is_driven(texture) && !is_driven(bump)) return bind(slot, texture);
        Term normal = compiler_.normal(texture, {false, true}, s_, scale);
        if (is_driven(bump)) normal = compiler_.bump(bump, {false, true}, normal, 1.0f, 1.0f, 0.1f);
        if (const auto map = compiler_.graph.fold_normal_map(normal)) {
            take(slot, map->first);
            scale = map->second;
        } else if (normal.step != compiler_.normal(kNone, {}, s_).step) {
            drive(slot, normal);
        }
    }

    void bind_map(int slot, Index texture) {
        if (slot == kSlotCoatNormal) return bind_normal(slot, texture);
        if (!is_driven(texture)) return bind(slot, texture);
        // A colour is a direction in the surface's own frame, as an image would be.
        const Term value = compiler_.texture(texture, {false, true});
        drive(slot, value.type == TermType::vector ? value
                                                   : compiler_.graph.apply(Op::normal_map, TermType::vector,
                                                                           {combine(value[0], value[1], 0.5f), 1.0f}));
    }

    void bind_map(int slot, const ScalarInput& input) {
        if (!is_driven(input)) return static_cast<void>(bind(slot, input));
        drive(slot, compiler_.input(ScalarInput{1, input.texture, input.channel}, {false, true}));
    }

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
        if (is_driven(input))
            return input.factor * fold_or_drive(slot, compiler_.texture(input.texture, {true, true}), false);
        if (input.factor != vec3(0)) bind(slot, input.texture, {true, wants_mipmaps});
        return input.factor * strength_of(slot, input.texture);
    }

    float bind(int slot, const ScalarInput& input) {
        if (is_driven(input))
            return input.factor *
                   fold_or_drive(slot, compiler_.input(ScalarInput{1, input.texture, input.channel}, {false, true}),
                                 true)
                       .x;
        if (input.factor != 0) bind(slot, input.texture, {false, true, input.channel});
        return input.factor * strength_of(slot, input.texture);
    }

    bool shares_lookup(int slot, int other) const {
        TextureRef ref = m_.textures[other];
        ref.channel = m_.textures[slot].channel;
        return has_texture(m_, slot) && same_bytes(ref, m_.textures[slot]);
    }

    void pack_base() {
        store(m_.color, bind(kSlotColor, s_.color));
        m_.roughness = bind(kSlotRoughness, s_.roughness);
        m_.metallic = bind(kSlotMetallic, s_.metallic);
        set_flag(kMaterialSharedRoughnessMetallic, shares_lookup(kSlotRoughness, kSlotMetallic));
        m_.specular = s_.unlit ? 0 : bind(kSlotSpecular, s_.specular);
        if (s_.unlit) m_.metallic = 0;
        store(m_.specular_color, bind(kSlotSpecularColor, s_.specular_color));
        set_flag(kMaterialConductor, s_.conductor_k.factor + s_.conductor_eta.factor != vec3(0));
        m_.normal_scale = s_.normal_scale;
        bind_normal(kSlotNormal, s_.normal, s_.bump);
        m_.bump_height = is_driven(s_.bump) ? 0 : bind(kSlotBump, s_.bump);
    }

    // Returns its value, or a guess at its mean, which serves where there is no point to read it at.
    template <class Input>
    vec3 vary(int slot, const Input& input, float least, float most) {
        if (input.texture == kNone) return vec3(input.factor);
        const Term value = math(Math::clamp, compiler_.input(input, {false, true}), least, most);
        if (value.constant()) return *value.constant();
        drive(slot, value);
        return vec3(compiler_.graph.guess_mean(value));
    }

    void pack_seldom_varied() {
        LayerParameters& layers = m_.layers;
        m_.ior = s_.boundary ? 1 : vary(kSlotIor, s_.ior, 1, 6).x;
        layers.coat_ior = vary(kSlotCoatIor, s_.coat_ior, 1, 6).x;
        layers.iridescence_ior = vary(kSlotIridescenceIor, s_.iridescence_ior, 1, 6).x;
        layers.conductor_eta = vary(kSlotConductorEta, s_.conductor_eta, 0, 1000);
        layers.conductor_k = vary(kSlotConductorK, s_.conductor_k, 0, 1000);
        layers.subsurface_radius = vary(kSlotSubsurfaceRadius, s_.subsurface_radius, 1e-12f, 1e12f);
    }

    // The pigments' absorption is that of d'Eon et al. 2011.
    void pack_hair() {
        constexpr Reading kReading{false, true};
        const Term absorption = compiler_.input(s_.hair_absorption, kReading) +
                                compiler_.input(s_.eumelanin, kReading) * vec3(0.419f, 0.697f, 1.37f) +
                                compiler_.input(s_.pheomelanin, kReading) * vec3(0.187f, 0.4f, 1.05f);
        if (!absorption.constant()) drive(kSlotHairAbsorption, math(Math::maximum, absorption, 0.0f));
        store(m_.hair.absorption, absorption.constant().value_or(vec4(0)));
        m_.hair.radial_roughness = vary(kSlotHairRadialRoughness, s_.hair_radial_roughness, 0, 1).x;
        m_.hair.tilt = glm::radians(s_.hair_tilt);
        m_.hair.coat = s_.hair_coat;
        set_flag(kMaterialHair, true);
    }

    void pack_alpha() {
        m_.alpha = s_.alpha.factor;
        m_.alpha_cutoff = s_.alpha_cutoff;
        if (s_.alpha_mode == AlphaMode::opaque) return;
        const ScalarInput alpha = alpha_input(scene_, s_);
        if (is_driven(alpha.texture)) {
            const std::optional<FoldedTerm> folded = compiler_.graph.fold(compiler_.input(alpha, {false, false}));
            has_driven_alpha_ = !folded;
            if (!folded) return;
            m_.alpha = take(kSlotAlpha, *folded).x;
        } else {
            bind(kSlotAlpha, alpha.texture, {false, false, alpha.channel});
            if (s_.alpha.texture != kNone) m_.alpha *= strength_of(kSlotAlpha, alpha.texture);
        }
        const bool varies = m_.alpha < 1 || has_texture(m_, kSlotAlpha);
        set_flag(kMaterialAlphaMask, s_.alpha_mode == AlphaMode::mask);
        set_flag(kMaterialAlphaBlend,
                 s_.alpha_mode == AlphaMode::blend || (s_.alpha_mode == AlphaMode::by_alpha && varies));
    }

    void pack_medium() {
        const vec3 absorption =
            s_.absorption - glm::log(glm::max(s_.attenuation_color, 1e-12f)) / s_.attenuation_distance;
        const vec3 scattering = s_.scattering * s_.density.factor * s_.volume_color.factor;
        const vec3 absorbed = (absorption + s_.scattering * (1.0f - s_.volume_color.factor)) * s_.density.factor;
        set_flag(kMaterialVaryingMedium, s_.has_varying_medium());
        if (s_.has_varying_medium()) {
            store(m_.volume.extinction, glm::min(absorbed + scattering, 1e15f));
            store(m_.volume.albedo, scattering / glm::max(absorbed + scattering, 1e-30f));
        } else {
            store(m_.medium.absorption, absorbed);
            store(m_.medium.scattering, scattering);
        }
        m_.medium.anisotropy = s_.scattering_anisotropy;
        // At equal priority, a real surface outranks an invisible one.
        m_.medium.priority = 2 * s_.priority + (s_.boundary ? 0 : 1);

        const bool filled = absorption + s_.scattering != vec3(0) || s_.has_varying_medium();
        const bool lets_light_in = m_.layers.transmission > 0 || (filled && m_.layers.diffuse_transmission > 0);
        const bool refracts = s_.boundary || m_.layers.subsurface > 0 || (!s_.thin && lets_light_in);
        set_flag(kMaterialRefracts, refracts);
        set_flag(kMaterialSolid, refracts || (s_.holds_medium && lets_light_in));
        set_flag(kMaterialBoundary, s_.boundary);
    }

    // A black body gives a millionth of Stefan and Boltzmann's radiance each metre, as in Blender.
    Term volume_emission() {
        const Term kelvin = math(Math::maximum, compiler_.input(s_.volume_temperature, {false, false}), 0.0f);
        const Term own = compiler_.input(s_.volume_emission, {true, false});
        if (kelvin.is(0)) return own;
        return own + blackbody(kelvin) * (kelvin * kelvin * 5.670373e-14f * kInvPi) * (kelvin * kelvin) *
                         compiler_.input(s_.volume_blackbody, {true, false});
    }

    void pack_varying_medium(GraphWords& words) {
        VaryingMedium& medium = m_.volume;
        const auto write = [&](Term term) { return static_cast<int32_t>(compiler_.graph.write({&term, 1}, words)); };
        const auto program = [&](Index texture, bool is_color) {
            return texture == kNone ? kNone : write(compiler_.texture(texture, {is_color, false}));
        };
        const Term emission = volume_emission();
        medium.emission = emission.is(0) ? kNone : write(emission);
        medium.color = program(s_.volume_color.texture, true);
        medium.density = medium.grid = kNone;
        if (s_.density.texture == kNone) return;
        const SceneTexture& density = scene_.textures[s_.density.texture];
        if (density.pattern == Pattern::image && density.voxels != nullptr) {
            medium.grid = static_cast<int32_t>(words.size());
            std::ranges::copy(words_of_struct(textures_.refer_to_grid(density)), std::back_inserter(words));
            store(medium.extinction, glm::min(to_vec3(medium.extinction) * density.strength, 1e15f));
        } else if (density.pattern == Pattern::image && !density.is_loaded()) {
            store(medium.extinction, vec3(0));  // a missing cloud should not be a block
        } else {
            medium.density = program(s_.density.texture, false);
        }
    }

    void pack_thin_wall() {
        if (m_.layers.transmission == 0 || (m_.flags & kMaterialRefracts) != 0) return;
        set_flag(kMaterialPane, make_ggx(m_.roughness).smooth() || has_texture(m_, kSlotRoughness) ||
                                    driven_.contains(kSlotRoughness));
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
        needed |= if_flag(kMaterialHair, kCurves | kGloss);
        if (m_.layers.subsurface > 0) needed |= kRandomWalks;
        needed |= if_flag(kMaterialDriven | kMaterialDrivenEmission | kMaterialDiffuseKeepsNormal, kGraphs | kGloss);
        if (has_lobes_ || ((m_.texture_mask | m_.graphs.driven_slots) & kLayerSlots) != 0) needed |= kLayers;
        if (m_.specular != 0 || m_.metallic != 0 || (m_.texture_mask & ~kMatteSlots) != 0) needed |= kGloss;
        return needed;
    }

    const Scene& scene_;
    const SceneMaterial& s_;
    TexturePacker& textures_;
    GraphCompiler& compiler_;
    Material m_{};
    std::map<int, Term> driven_;
    std::optional<Term> emission_;
    float coat_normal_scale_ = s_.coat_normal_scale;
    bool has_driven_alpha_ = false;
    bool has_lobes_ = false;
};

// The Material of a mix is that of one of its parts, with its own opacity, emission and medium. It is a solid one if
// there is any, since a path knows a solid by the collider's material.
SceneMaterial stand_in_for(const Scene& scene, const SceneMaterial& root, Index part, bool keeps_alpha) {
    SceneMaterial stand_in = part != kNone ? scene.materials[part] : SceneMaterial{};
    if (part == kNone) std::tie(stand_in.color, stand_in.specular) = std::pair(ColorInput{vec3(0)}, ScalarInput{0});
    stand_in.alpha = keeps_alpha ? root.alpha : ScalarInput{1};
    stand_in.alpha_mode = keeps_alpha && root.alpha != ScalarInput{1} ? root.alpha_mode : AlphaMode::opaque;
    stand_in.alpha_cutoff = root.alpha_cutoff;
    stand_in.hide_back = root.hide_back;
    if (root.is_mix() && root.absorption + root.scattering != vec3(0)) {
        stand_in.absorption += root.absorption;
        stand_in.scattering += root.scattering;
        stand_in.scattering_anisotropy = root.scattering_anisotropy;
    }
    if (root.is_mix() && root.has_varying_medium()) {
        const auto varying = [](auto& m) {
            return std::tie(m.density, m.volume_color, m.volume_emission, m.volume_temperature, m.volume_blackbody);
        };
        varying(stand_in) = varying(root);
    }
    return stand_in;
}

Material pack_mix(const Scene& scene, Index index, bool takes_own_alpha, TexturePacker& textures,
                  GraphCompiler& compiler, GraphWords& words) {
    const FlatMix mix = flatten_mix(scene, index, takes_own_alpha, compiler);
    Index chosen = mix.boundary;
    Features features = kGraphs;
    uint32_t flags = 0;
    std::vector<Term> weights = {mix.transparency};
    for (const MixPart& part : mix.parts) {
        const Material packed = MaterialPacker(scene, scene.materials[part.material], textures, compiler).pack();
        if (chosen == kNone || (packed.flags & ~flags & kMaterialSolid) != 0) chosen = part.material;
        features |= packed.features;
        flags |= packed.flags | (wants_tangents(packed) ? kMaterialNeedsTangents : 0U);
        weights.push_back(part.weight);
    }
    const SceneMaterial stand_in = stand_in_for(scene, scene.materials[index], chosen, !takes_own_alpha);
    MaterialPacker packer(scene, stand_in, textures, compiler);
    packer.pack();
    packer.pack_emission(mix.emission, mix.emits_both_sides);
    Material m = packer.finish(words);
    if (mix.transparency.is(0) && (mix.parts.empty() || (mix.parts.size() == 1 && mix.parts[0].weight.is(1)))) return m;

    const bool is_veil = !mix.transparency.is(0) || (flags & kMaterialPane) != 0;
    m.flags &= ~(kMaterialBoundary | kMaterialPane);
    m.flags |= kMaterialMix | (is_veil ? kMaterialVeil : 0U) | (flags & kMaterialNeedsTangents);
    m.features |= features | (is_veil ? kBoundaries : 0U);
    m.graphs.weights = compiler.graph.write(weights, words);
    m.graphs.parts = words.size();
    m.graphs.part_count = mix.parts.size();
    for (const MixPart& part : mix.parts) words.push_back({bit_cast<float>(part.material), 0, 0, 0});
    return m;
}

}  // namespace

Material pack_material(const Scene& scene, Index index, TexturePacker& textures, GraphWords& words) {
    static const SceneMaterial kDefault;
    const SceneMaterial& source = index < std::ssize(scene.materials) ? scene.materials[index] : kDefault;
    try {
        GraphCompiler compiler(scene, textures);
        MaterialPacker packer(scene, source, textures, compiler);
        packer.pack();
        if (source.is_mix() || packer.has_driven_alpha())
            return pack_mix(scene, index, packer.has_driven_alpha(), textures, compiler, words);
        packer.pack_own_emission();
        return packer.finish(words);
    } catch (const Error& error) {
        if (!error.location().file.empty()) throw;
        throw Error(source.origin, fmt::format("in material '{}', {}", source.name, error.cause()), error.fault());
    }
}

bool uses_graphs(const Scene& scene, const SceneMaterial& material) {
    bool found = material.is_mix();
    for_each_texture(const_cast<SceneMaterial&>(material),
                     [&](Index texture) { found |= is_graph(scene.textures[texture]); });
    return found;
}

bool holds_paths(const Material& material) {
    return (material.flags & kMaterialSolid) != 0 && (has_medium(material) || material.layers.subsurface > 0);
}

bool has_dark_medium(const Material& material) {
    return (material.flags & kMaterialSolid) == 0 && has_medium(material);
}

void warn_of_dark_medium(const SceneMaterial& material, Warnings& warnings) {
    warnings.add(material.origin, fmt::format("no light reaches the medium in material '{}': give it 'boundary' or "
                                              "'transmission', and 'holds_medium' if it is thin",
                                              material.name));
}

bool is_alike_for_colliders(const Material& a, const Material& b) {
    const auto parts = [](const Material& m) {
        constexpr uint32_t kFlags = kMaterialAlphaMask | kMaterialAlphaBlend | kMaterialEmits |
                                    kMaterialEmitsBothSides | kMaterialNeedsTangents | kMaterialSolid |
                                    kMaterialBoundary | kMaterialMix | kMaterialHair | kMaterialVaryingMedium |
                                    kMaterialReadsGrids;
        constexpr uint32_t kSlots = 1u << kSlotAlpha | 1u << kSlotEmission | 1u << kSlotNormal | 1u << kSlotCoatNormal;
        return std::tuple(m.flags & kFlags, m.texture_mask & kSlots, m.alpha < 1, m.layers.coat == 0,
                          m.alpha<m.alpha_cutoff, to_vec3(m.emission), m.layers.anisotropy> 0, m.graphs.mean_emission,
                          m.textures[kSlotNormal].flags, m.textures[kSlotCoatNormal].flags, holds_paths(m),
                          m.texture_mask != 0 || has_any(m.features, kGraphs));
    };
    return parts(a) == parts(b) && same_bytes(a.textures[kSlotEmission], b.textures[kSlotEmission]);
}

}  // namespace blitray
