// Runs the instructions of a graph.
#pragma once

#include "kernels/graph/colors.h"
#include "kernels/graph/point.h"
#include "kernels/graph/voronoi.h"
#include "kernels/shading/fresnel.h"
#include "kernels/shading/grid.h"

namespace blitray {

// For an operation that does not read the point. `in(i)` gives its operand i.
template <class Operands>
BLITRAY_FN vec4 compute(const Instruction& code, DeviceSpan<const Float4> words, Operands in) {
    const auto opaque = [](vec3 v) { return vec4(v, 1); };
    const vec4 first = in(0);
    const vec3 a = first;
    if (code.op == Op::math)
        return opaque(vector_math(static_cast<Math>(code.mode), code.is_varied != 0, a, in(1), in(2)));
    switch (code.op) {
        case Op::add_texels: return first + in(1);
        case Op::dot: return opaque(vec3(dot(a, vec3(in(1)))));
        case Op::cross: return opaque(cross(a, vec3(in(1))));
        case Op::normalize: return opaque(unit_or(a, vec3(0)));
        case Op::channel: return opaque(vec3(channel_of(first, code.mode)));
        case Op::combine: return {a.x, in(1).x, in(2).x, 1};
        case Op::transform: {
            const auto row = [&](uint32_t i) { return dot(to_vec4(words[code.data + i]), opaque(a)); };
            return {row(0), row(1), row(2), 1};
        }
        case Op::to_hsv: return opaque(rgb_to_hsv(a));
        case Op::from_hsv: return opaque(hsv_to_rgb(a));
        case Op::ramp: return ramp_color(words, code.data, a.x);
        case Op::fresnel: return opaque(vec3(fresnel_dielectric(saturate(fabsf(a.x)), max(in(1).x, 1e-5f))));
        case Op::noise:
            return opaque(noise_color(bit_cast<NoiseSettings>(words[code.data]),
                                      {{a, in(1).x}, in(2).x, in(3).x, in(4).x, in(5).x, in(6).x, in(7).x}));
        case Op::white_noise: return opaque(random_color({a, in(1).x}, code.mode));
        case Op::voronoi:
            return voronoi(bit_cast<VoronoiSettings>(words[code.data]),
                           {{a, in(1).x}, in(2).x, in(3).x, in(4).x, in(5).x, in(6).x, in(7).x});
        case Op::brick_tint: return opaque(vec3(brick_tint(a.x, in(1).x)));
        default: return first;
    }
}

template <class Operands>
BLITRAY_FN vec4 read_point(const Instruction& code, const GraphPoint& at, Operands in) {
    const SceneView& scene = at.scene;
    const Surface& surface = at.surface;
    const auto texture = [&]() -> const TextureRef& {
        return scene.graph_words.subspan(code.data, 2).as<const TextureRef>()[0];
    };
    const vec3 a = in(0);
    switch (code.op) {
        case Op::source: return {read_source(at, static_cast<Source>(code.mode)), 1};
        case Op::ray_is: return vec4((at.ray.kinds & code.mode) != 0 ? 1 : 0);
        case Op::attribute:
            if (code.is_varied == 0 && static_cast<Attribute>(code.mode) == Attribute::uv) return upright(surface.uv);
            return read_attribute(at, static_cast<Attribute>(code.mode),
                                  bit_cast<uint32_t>(scene.graph_words[code.data].x), a);
        case Op::texture:
            return sample_rare_texture(scene, texture(), code.is_varied != 0 ? uv_near(at, a) : surface.uv,
                                       surface.second_uv, at.footprint);
        case Op::image: {
            const vec2 uv(a.x, 1 - a.y);
            const float weight = in(1).x;
            return weight != 0 ? sample_rare_texture(scene, texture(), uv, uv, 0) * weight : vec4(0);
        }
        case Op::grid: return {grid_value(scene, grid_at(scene, code.data), a), 1};
        case Op::object_space: return {change_space(at, static_cast<SpaceChange>(code.mode), a), 1};
        default: return {read_normal_map(at, a, in(1).x), 1};
    }
}

// A program leaves its results in the first registers.
struct GraphRegisters {
    Float4 values[kGraphRegisters];

    BLITRAY_FN vec3 operator[](uint32_t i) const { return to_vec4(values[i]); }
};

// Field by field, or a GPU would keep it in memory.
BLITRAY_FN Instruction decode(Float4 word) {
    const auto head = bit_cast<uint32_t>(word.x);
    return {static_cast<Op>(head & 0xffu),    static_cast<uint8_t>(head >> 8),
            static_cast<uint8_t>(head >> 16), static_cast<uint8_t>(head >> 24),
            bit_cast<uint32_t>(word.y),       bit_cast<uint32_t>(word.z) | uint64_t{bit_cast<uint32_t>(word.w)} << 32};
}

BLITRAY_COLD_FN void run_graph(const GraphPoint& at, uint32_t program, GraphRegisters& registers) {
    const DeviceSpan<const Float4> words = at.scene.graph_words;
    for (Float4 next = fetch(words[program]); decode(next).op != Op::end;) {
        const Instruction code = decode(next);
        next = fetch(words[++program]);  // early, to hide the wait for it
        const auto in = [&](int i) {
            const auto operand = static_cast<uint32_t>(code.operands >> 8 * i) & 0xffu;
            return to_vec4(operand < kGraphRegisters ? registers.values[operand]
                                                     : fetch(words[code.data + kGraphRegisters - 1 - operand]));
        };
        const vec4 value = reads_the_point(code.op) ? read_point(code, at, in) : compute(code, words, in);
        registers.values[code.target] = {value.x, value.y, value.z, value.w};
    }
}

// Of a program that gives light. Nothing gives less than none.
BLITRAY_COLD_FN vec3 graph_radiance(const GraphPoint& at, uint32_t program) {
    GraphRegisters registers;
    run_graph(at, program, registers);
    const vec3 v = registers[0];
    return {clamp(v.x, 0, kFar), clamp(v.y, 0, kFar), clamp(v.z, 0, kFar)};
}

}  // namespace blitray
