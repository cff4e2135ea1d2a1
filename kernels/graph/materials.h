// What graphs do to a material: they drive its inputs and its emission, and choose among the parts of a mix.
#pragma once

#include "kernels/graph/interpreter.h"
#include "kernels/shading/material_point.h"

namespace blitray {

// The reader lasts as long as `registers`.
BLITRAY_FN SlotReader driven_reader(const GraphPoint& at, const Material& material, GraphRegisters& registers) {
    if ((material.flags & kMaterialDriven) == 0) return {at.scene, material, at.surface, at.footprint};
    run_graph(at, material.graphs.inputs, registers);
    return {at.scene, material, at.surface, at.footprint, material.graphs.driven_slots, registers.values};
}

// What multiplies `emitted`.
BLITRAY_FN vec3 driven_emission(const GraphPoint& at, const Material& material) {
    return (material.flags & kMaterialDrivenEmission) != 0 ? graph_radiance(at, material.graphs.emission) : vec3(1);
}

// The shares of a kMaterialMix at one point. What they leave of 1 is absorbed, and they may add up to more.
class MixWeights {
public:
    BLITRAY_FN MixWeights(const GraphPoint& at, const Material& mix) : scene_(at.scene), graphs_(mix.graphs) {
        run_graph(at, graphs_.weights, registers_);
    }

    BLITRAY_FN float transparency() const { return saturate(registers_[0].x); }
    BLITRAY_FN uint32_t parts() const { return graphs_.part_count; }
    BLITRAY_FN float weight(uint32_t part) const { return max(registers_[1 + part].x, 0); }
    BLITRAY_FN int32_t material(uint32_t part) const {
        return bit_cast<int32_t>(scene_.graph_words[graphs_.parts + part].x);
    }

private:
    const SceneView& scene_;
    const MaterialGraphs& graphs_;
    GraphRegisters registers_;
};

struct MixChoice {
    int32_t material;  // none if the ray passes or is absorbed
    bool passes;
    float weight;  // of the path, whichever it is
};

BLITRAY_COLD_FN MixChoice choose_part(const GraphPoint& at, const Material& mix, float u, bool may_pass = true) {
    const MixWeights weights(at, mix);
    const float passing = may_pass ? weights.transparency() : 0;
    float total = passing;
    for (uint32_t i = 0; i < weights.parts(); ++i) total += weights.weight(i);
    if (may_pass) total = max(total, 1);
    float left = u * total - passing;
    if (left < 0) return {kNone, true, total};
    for (uint32_t i = 0; i < weights.parts(); ++i) {
        left -= weights.weight(i);
        if (left < 0) return {weights.material(i), false, total};
    }
    return {kNone, false, total};
}

BLITRAY_COLD_FN float mix_opacity(const GraphPoint& at, const Material& mix) {
    return 1 - MixWeights(at, mix).transparency();
}

}  // namespace blitray
