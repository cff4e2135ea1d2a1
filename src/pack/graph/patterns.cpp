// The nodes that make a pattern of coordinates. Their scales and defaults are Blender's.
#include "pack/graph/compiler.h"

namespace blitray {
namespace {

// One dimension takes `w` as its only coordinate.
struct PatternPoint {
    uint8_t dimensions;
    Term xyz, w;

    PatternPoint(const NodeReader& in, Term scale)
        : dimensions(in.get<int>("dimensions")),
          xyz((dimensions == 1 ? in("w") : in.place()) * scale),
          w(dimensions == 4 ? in("w") * scale : in.graph.term(0.0f)) {}
};

Term noise(const NodeReader& in) {
    const PatternPoint p(in, in("scale"));
    const bool is_colored = in.choice("output") == "color";
    const NoiseSettings settings{p.dimensions, static_cast<Fractal>(in.get<int>("type")),
                                 in.get<bool>("normalize") ? 1U : 0U, is_colored ? 1U : 0U};
    return in.graph.apply(
        Op::noise, is_colored ? TermType::color : TermType::number,
        {p.xyz, p.w, in("detail"), in("roughness"), in("lacunarity"), in("offset"), in("gain"), in("distortion")}, 0,
        words_of_struct(settings));
}

Term white_noise(const NodeReader& in) {
    const PatternPoint p(in, in.graph.term(1.0f));
    const Term color = in.graph.apply(Op::white_noise, TermType::color, {p.xyz, p.w}, p.dimensions);
    return in.choice("output") == "color" ? color : color[0];
}

Term cells(const NodeReader& in) {
    const Term scale = in("scale");
    const PatternPoint p(in, scale);
    const auto feature = static_cast<VoronoiFeature>(in.get<int>("feature"));
    const bool is_distance_alone = feature >= VoronoiFeature::distance_to_edge;
    const auto output = static_cast<VoronoiOutput>(is_distance_alone ? 0 : std::min(in.get<int>("output"), 2));
    const VoronoiSettings settings{p.dimensions,
                                   feature,
                                   is_distance_alone ? Metric::euclidean : static_cast<Metric>(in.get<int>("metric")),
                                   output,
                                   in.get<bool>("normalize") ? 1U : 0U,
                                   in.choice("hash") == "pcg" ? 1U : 0U,
                                   0};
    const Term found =
        in.graph.apply(Op::voronoi, output == VoronoiOutput::distance ? TermType::number : TermType::color,
                       {p.xyz, p.w, in("detail"), in("roughness"), in("lacunarity"), in("smoothness"), in("exponent"),
                        in("randomness")},
                       0, words_of_struct(settings));
    if (output != VoronoiOutput::position) return found;
    return (in.choice("output") == "w" ? found[p.dimensions == 1 ? 0 : 3] : found.as(TermType::vector)) / scale;
}

// So that a face which lies on a whole number does not flicker between two cells.
Term nudged(Term p) { return p * 0.999999f + 1e-6f; }

Term wave(const NodeReader& in) {
    const Term p = nudged(in.place() * in("scale"));
    const int direction = in.get<int>("direction");
    const vec3 axis = direction < 3 ? glm::mat3(1)[direction] : vec3(0);
    Term phase = in.choice("type") == "rings" ? length(p * (1.0f - axis)) * 20.0f
                                              : dot(p, direction < 3 ? 20.0f * axis : vec3(10));
    phase = phase + in("phase");
    if (const Term distortion = in("distortion"); !distortion.is(0)) {
        const Term bend =
            in.graph.apply(Op::noise, TermType::number,
                           {p * in("detail_scale"), 0.0f, in("detail"), in("roughness"), 2.0f, 0.0f, 0.0f, 0.0f}, 0,
                           words_of_struct(NoiseSettings{3, Fractal::fbm, 1, 0}));
        phase = phase + (bend * 2.0f + -1.0f) * distortion;
    }
    if (in.choice("profile") == "sine") return math(Math::cosine, phase) * -0.5f + 0.5f;
    return in.choice("profile") == "saw" ? math(Math::fract, phase * (0.5f * kInvPi))
                                         : math(Math::pingpong, phase * kInvPi, 1.0f);
}

Term brick(const NodeReader& in) {
    const Term p = in.place() * in("scale");
    const Term height = in("row_height");
    const Term row = math(Math::floor, p[1] / height);
    const auto in_some_rows = [&](std::string_view frequency, Term special, float usual) {
        return special.is(usual)
                   ? special
                   : where(math(Math::modulo, row, static_cast<float>(in.get<int>(frequency))), usual, special);
    };
    const Term width = in("brick_width") * in_some_rows("squash_frequency", in("squash"), 1);
    const Term x = p[0] + width * in_some_rows("offset_frequency", in("offset"), 0);
    const Term column = math(Math::floor, x / width);
    const Term size = combine(width, height, 0.0f);
    const Term inside = combine(x, p[1], 0.0f) - size * combine(column, row, 0.0f);
    const Term margins = math(Math::minimum, inside, size - inside);
    const Term depth = in("mortar_size") - math(Math::minimum, margins[0], margins[1]);
    const Term fade = in("mortar_size") * in("mortar_smooth");
    const Term mortar = where(fade, smooth_ramp(saturate(depth / fade)), depth > 0.0f);
    if (in.choice("output") == "mortar") return mortar;
    const Term tint = saturate(in.graph.apply(Op::brick_tint, TermType::number, {column, row}) + in("bias"));
    return lerp(lerp(in("color1"), in("color2"), tint), in("mortar"), mortar).as(TermType::color);
}

Term checker(const NodeReader& in) {
    const Term sum = dot(math(Math::floor, nudged(in.place() * in("scale"))), 1.0f);
    return lerp(in("color2"), in("color1"), math(Math::floored_modulo, sum, 2.0f)).as(TermType::color);
}

Term gradient(const NodeReader& in) {
    const Term p = in.place();
    const std::string_view type = in.choice("type");
    if (type == "diagonal") return saturate(dot(p, vec3(0.5f, 0.5f, 0)));
    if (type == "radial") return math(Math::arctan2, p[1], p[0]) * (0.5f * kInvPi) + 0.5f;
    const Term ramp = saturate(type == "spherical" || type == "quadratic_sphere" ? 1.0f - length(p) : p[0]);
    if (type == "easing") return smooth_ramp(ramp);
    return type.starts_with("quadratic") ? ramp * ramp : ramp;
}

}  // namespace

std::optional<Term> compile_pattern(const NodeReader& in) {
    switch (in.node.node.type) {
        case NodeType::noise: return noise(in);
        case NodeType::white_noise: return white_noise(in);
        case NodeType::voronoi: return cells(in);
        case NodeType::wave: return wave(in);
        case NodeType::brick: return brick(in);
        case NodeType::checker: return checker(in);
        case NodeType::gradient: return gradient(in);
        default: return std::nullopt;
    }
}

}  // namespace blitray
