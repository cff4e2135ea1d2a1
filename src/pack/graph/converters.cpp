// The nodes that work on numbers, vectors and colours.
#include "pack/graph/compiler.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

Term to_hsv(Term rgb) { return rgb.graph->apply(Op::to_hsv, TermType::vector, {rgb}); }
Term from_hsv(Term hsv) { return hsv.graph->apply(Op::from_hsv, TermType::color, {hsv}); }

// Lightness is halfway between the largest part and the least.
Term hsv_to_hsl(Term hsv) {
    const Term lightness = hsv[2] * (1.0f - 0.5f * hsv[1]);
    return combine(hsv[0], (hsv[2] - lightness) / math(Math::minimum, lightness, 1.0f - lightness), lightness);
}

Term hsl_to_hsv(Term hsl) {
    const Term value = hsl[2] + hsl[1] * math(Math::minimum, hsl[2], 1.0f - hsl[2]);
    return combine(hsl[0], 2.0f * (value - hsl[2]) / value, value);
}

Term ramp(Term place, const RampStops& stops, RampBlend blend) {
    GraphWords words = words_of_struct(RampSettings{static_cast<uint32_t>(stops.size()), blend, {}});
    for (const auto& [at, color, alpha] : stops)
        words.insert(words.end(), {{at, 0, 0, 0}, {color.x, color.y, color.z, alpha}});
    return place.graph->apply(Op::ramp, TermType::color, {place}, 0, std::move(words));
}

Term whole_vector_math(std::string_view operation, Term a, Term b, Term c) {
    if (operation == "dot_product") return dot(a, b);
    if (operation == "cross_product") return cross(a, b);
    if (operation == "length") return length(a);
    if (operation == "distance") return length(a - b);
    if (operation == "normalize") return unit(a);
    if (operation == "project") return (b * (dot(a, b) / dot(b, b))).as(TermType::vector);
    if (operation == "faceforward") return where(dot(c, b) < 0.0f, a, a * -1.0f).as(TermType::vector);
    const Term normal = unit(b);
    const Term cosine = dot(normal, a);
    if (operation == "reflect") return a - normal * (2.0f * cosine);
    const Term root = 1.0f - c * c * (1.0f - cosine * cosine);
    return where(root < 0.0f, 0.0f, a * c - normal * (c * cosine + math(Math::sqrt, root)));
}

Term any_math(const NodeReader& in) {
    const int operation = in.get<int>("operation");
    const Term a = in("a");
    const Term b = in("b");
    const Term c = in("c");
    if (operation > static_cast<int>(Math::degrees)) return whole_vector_math(in.choice("operation"), a, b, c);
    const Term result = math(static_cast<Math>(operation), a, b, c);
    return in.node.node.type == NodeType::math && in.get<bool>("clamp") ? saturate(result) : result;
}

// The modes that take some of hue, saturation and value from b. A grey has no hue to give or to strengthen.
Term blend_in_hsv(std::string_view mode, Term a, Term b, Term t) {
    const Term under = to_hsv(a);
    const Term over = to_hsv(b);
    if (mode == "value") return from_hsv(lerp(under, over, t * vec3(0, 0, 1)));
    if (mode == "saturation") return where(under[1], from_hsv(lerp(under, over, t * vec3(0, 1, 0))), a);
    return where(over[1], lerp(a, from_hsv(lerp(under, over, vec3(1, mode == "color" ? 1 : 0, 0))), t), a);
}

// As in the W3C's "Compositing and Blending", with Blender's soft light and its way of fading dodge and burn.
Term blended(std::string_view mode, Term a, Term b, Term t) {
    const auto towards = [&](Term whole) { return lerp(a, whole, t); };
    if (mode == "mix") return towards(b);
    if (mode == "add") return a + b * t;
    if (mode == "subtract") return a - b * t;
    if (mode == "multiply") return a * lerp(1.0f, b, t);
    if (mode == "divide") return where(b, towards(a / b), a);
    if (mode == "darken") return towards(math(Math::minimum, a, b));
    if (mode == "lighten") return towards(math(Math::maximum, a, b));
    if (mode == "screen") return towards(a + b - a * b);
    if (mode == "overlay") return towards(where(a < 0.5f, 2.0f * a * b, 1.0f - 2.0f * (1.0f - a) * (1.0f - b)));
    if (mode == "dodge")
        return where(a, where(b * t < 1.0f, math(Math::minimum, a / (1.0f - b * t), 1.0f), 1.0f), 0.0f);
    if (mode == "burn") return where(lerp(1.0f, b, t) > 0.0f, saturate(1.0f - (1.0f - a) / lerp(1.0f, b, t)), 0.0f);
    if (mode == "soft_light") return towards(a * (a + 2.0f * b * (1.0f - a)));
    if (mode == "linear_light") return a + (2.0f * b - 1.0f) * t;
    if (mode == "difference") return towards(math(Math::absolute, a - b));
    if (mode == "exclusion") return math(Math::maximum, towards(a + b - 2.0f * a * b), 0.0f);
    return blend_in_hsv(mode, a, b, t);
}

Term mix_colors(const NodeReader& in) {
    const Term a = in("a");
    const Term b = in("b");
    const Term result =
        blended(in.choice("blend"), a, b, in.get<bool>("clamp_factor") ? saturate(in("factor")) : in("factor"));
    return (in.get<bool>("clamp") ? saturate(result) : result).as(std::max(a.type, b.type));
}

Term map_range(const NodeReader& in) {
    const std::string_view interpolation = in.choice("interpolation");
    const Term value = in("value");
    const Term range = in("from_max") - in("from_min");
    Term t = (value - in("from_min")) * (1.0f / range);
    if (interpolation == "stepped") t = math(Math::floor, t * (in("steps") + 1.0f)) / in("steps");
    if (in.get<bool>("clamp") || interpolation.starts_with("smooth")) t = saturate(t);
    if (interpolation == "smoothstep") t = smooth_ramp(t);
    if (interpolation == "smootherstep") t = t * t * t * (t * (t * 6.0f + -15.0f) + 10.0f);
    return t * (in("to_max") - in("to_min")) + in("to_min");
}

Term curves(const NodeReader& in) {
    const Term value = in("value");
    const auto part = [&](uint32_t i) { return ramp(value[i], in.get<RampStops>("stops"), RampBlend::linear)[i]; };
    return lerp(value, combine(part(0), part(1), part(2)), in("factor")).as(std::max(value.type, TermType::vector));
}

Term hue_saturation(const NodeReader& in) {
    const Term hsv = to_hsv(in("color"));
    const Term changed =
        from_hsv(combine(hsv[0] + (in("hue") + 0.5f), saturate(hsv[1] * in("saturation")), hsv[2] * in("value")));
    return math(Math::maximum, lerp(in("color"), changed, in("factor")), 0.0f);
}

Term separate(const NodeReader& in) {
    const std::string_view space = in.choice("space");
    const Term value = space == "rgb" ? in("value") : to_hsv(in("value"));
    return (space == "hsl" ? hsv_to_hsl(value) : value)[in.get<int>("output")];
}

Term combined(const NodeReader& in) {
    const std::string_view space = in.choice("space");
    const Term x = in("x");
    const Term y = in("y");
    const Term value = combine(x, y, in("z"));
    if (space == "xyz" || space == "rgb") return value.as(space == "rgb" ? TermType::color : TermType::vector);
    return from_hsv(space == "hsl" ? hsl_to_hsv(value) : value);
}

}  // namespace

// The colour changes about evenly with the reciprocal of the temperature.
Term blackbody(Term kelvin) {
    constexpr int kStops = 128;
    static const RampStops stops = [] {
        RampStops table;
        for (int i = 0; i < kStops; ++i) {
            const float place = blend(1 / 40000.0f, 1 / 800.0f, static_cast<float>(i) / (kStops - 1));
            table.push_back({place, blackbody_color(1 / place)});
        }
        return table;
    }();
    return ramp(1.0f / math(Math::maximum, kelvin, 1.0f), stops, RampBlend::linear);
}

std::optional<Term> compile_converter(const NodeReader& in) {
    switch (in.node.node.type) {
        case NodeType::math:
        case NodeType::vector_math: return any_math(in);
        case NodeType::mix: return mix_colors(in);
        case NodeType::map_range: return map_range(in);
        case NodeType::ramp:
            return ramp(in("value"), in.get<RampStops>("stops"), static_cast<RampBlend>(in.get<int>("interpolation")));
        case NodeType::curves: return curves(in);
        case NodeType::hue_saturation: return hue_saturation(in);
        case NodeType::separate: return separate(in);
        case NodeType::combine: return combined(in);
        case NodeType::blackbody: return blackbody(in("temperature"));
        default: return std::nullopt;
    }
}

}  // namespace blitray
