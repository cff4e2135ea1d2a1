#include "pack/mixes.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/spectrum.h"

namespace blitray {
namespace {

// Each weight takes a register.
constexpr size_t kMostParts = 24;
constexpr size_t kMostMixed = 256;

// Light samples and shadow rays have to find the same as the camera does.
constexpr Reading kFinestNumber{false, false};
constexpr Reading kFinestColor{true, false};

bool scatters(const SceneMaterial& m) {
    return m.color.factor + m.sheen.factor != vec3(0) ||
           m.specular.factor + m.metallic.factor + m.coat.factor + m.diffuse_transmission.factor > 0;
}

class MixFlattener {
public:
    MixFlattener(const Scene& scene, GraphCompiler& compiler)
        : scene_(scene),
          compiler_(compiler),
          zero_(compiler.graph.term(0.0f)),
          mix_{{}, zero_, zero_},
          front_emission_(zero_) {}

    FlatMix flatten(Index root, bool takes_own_alpha) {
        add(root, compiler_.graph.term(1.0f), takes_own_alpha);
        mix_.emits_both_sides = !mix_.emission.is(0);
        const Term is_behind =
            mix_.emits_both_sides ? compiler_.graph.source(Source::backfacing, TermType::number) : zero_;
        mix_.emission = mix_.emission + front_emission_ * (1.0f - is_behind);
        return std::move(mix_);
    }

private:
    Term opacity(const SceneMaterial& material) {
        if (material.alpha_mode == AlphaMode::opaque) return compiler_.graph.term(1.0f);
        Term alpha = compiler_.input(alpha_input(scene_, material), kFinestNumber);
        if (material.alpha_mode != AlphaMode::by_alpha)
            alpha = alpha * compiler_.graph.attribute(Attribute::color, zero_)[3];
        return material.alpha_mode == AlphaMode::mask ? 1.0f - (alpha < material.alpha_cutoff) : saturate(alpha);
    }

    void add(Index index, Term weight, bool takes_alpha = true) {
        if (index == kNone || weight.is(0)) return;
        const SceneMaterial& material = scene_.materials.at(index);
        if (std::ranges::count(path_, index) > 0)
            throw Error(material.origin, fmt::format("the mix '{}' is a part of itself", material.name));
        if (++visits_ > kMostMixed || mix_.parts.size() > kMostParts)
            throw Error(fmt::format("the mix is past the limit of {} materials that scatter, or {} in all", kMostParts,
                                    kMostMixed));
        if (takes_alpha) {
            const Term alpha = opacity(material);
            mix_.transparency = mix_.transparency + weight * (1.0f - alpha);
            weight = weight * alpha;
        }
        Term& emission = material.emit_both_sides ? mix_.emission : front_emission_;
        emission = emission + compiler_.input(material.emission, kFinestColor) *
                                  (material.emission_strength * blackbody_color(material.emission_temperature)) *
                                  weight;
        if (!material.is_mix()) return add_leaf(index, material, weight);
        const Term share = material.add ? zero_ : saturate(compiler_.input(material.mix, kFinestNumber));
        path_.push_back(index);
        add(material.first, weight * (1.0f - share));
        add(material.second, material.add ? weight : weight * share);
        path_.pop_back();
    }

    void add_leaf(Index index, const SceneMaterial& material, Term weight) {
        if (material.boundary) {
            mix_.transparency = mix_.transparency + weight;
            if (material.absorption + material.scattering != vec3(0)) mix_.boundary = index;
        }
        if (material.boundary || weight.is(0) || !scatters(material)) return;
        const auto known = std::ranges::find(mix_.parts, index, &MixPart::material);
        if (known == mix_.parts.end()) return mix_.parts.push_back({index, weight});
        known->weight = known->weight + weight;
    }

    const Scene& scene_;
    GraphCompiler& compiler_;
    Term zero_;
    FlatMix mix_;
    Term front_emission_;
    std::vector<Index> path_;
    size_t visits_ = 0;
};

}  // namespace

FlatMix flatten_mix(const Scene& scene, Index root, bool takes_own_alpha, GraphCompiler& compiler) {
    return MixFlattener(scene, compiler).flatten(root, takes_own_alpha);
}

ScalarInput alpha_input(const Scene& scene, const SceneMaterial& material) {
    const auto has_alpha = [&](Index texture) {
        return texture != kNone && scene.textures[texture].image != nullptr && scene.textures[texture].image->has_alpha;
    };
    ScalarInput alpha = material.alpha;
    if (alpha.texture == kNone && material.alpha_mode != AlphaMode::by_alpha && has_alpha(material.color.texture))
        return {alpha.factor / max(scene.textures[material.color.texture].strength, 1e-15f), material.color.texture,
                Channel::alpha};
    if (alpha.channel == Channel::by_use && has_alpha(alpha.texture)) alpha.channel = Channel::alpha;
    return alpha;
}

}  // namespace blitray
