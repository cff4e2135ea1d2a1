// The nodes that read the surface, the ray or an image, and those that move coordinates.
#include <glm/matrix.hpp>

#include "pack/graph/compiler.h"

namespace blitray {
namespace {

Term coordinates(const NodeReader& in) {
    const std::string_view output = in.choice("output");
    if (output == "object") return in.in_space(SpaceChange::point_to_object, in.position());
    if (output == "generated") return in.generated();
    if (output == "uv") return in.compiler.uvs(in.get<int>("uv_set"), in.reading);
    const Term normal = in.graph.source(Source::normal, TermType::vector);
    if (output == "normal") return in.in_space(SpaceChange::normal_to_object, normal);
    const Term incoming = in.graph.source(Source::incoming, TermType::vector);
    return normal * (2.0f * dot(normal, incoming)) - incoming;
}

Term geometry(const NodeReader& in) {
    const auto source = static_cast<Source>(in.get<int>("output"));
    if (source == Source::position) return in.position();
    return in.graph.source(source, source == Source::backfacing ? TermType::number : TermType::vector);
}

Term object_info(const NodeReader& in) {
    const std::string_view output = in.choice("output");
    if (output == "location") return in.in_space(SpaceChange::point_to_world, in.graph.term(0.0f));
    if (output == "color") return in.graph.source(Source::object_color, TermType::color);
    return in.graph.source(output == "random" ? Source::object_random : Source::object_index, TermType::number);
}

Term light_path(const NodeReader& in) {
    const std::string_view output = in.choice("output");
    if (output.starts_with("is_")) return in.graph.apply(Op::ray_is, TermType::number, {}, 1u << in.get<int>("output"));
    return in.graph.source(output == "ray_length" ? Source::ray_length : Source::ray_depth, TermType::number);
}

// Rodrigues's formula.
Term turned(Term v, int axis_number, Term angle) {
    const Term axis = v.graph->term(glm::mat3(1)[axis_number]);
    const Term along = axis * v[axis_number];
    return lerp(along, v, math(Math::cosine, angle)) + cross(axis, v) * math(Math::sine, angle);
}

Term mapping(const NodeReader& in) {
    const std::string_view type = in.choice("type");
    const Term location = type == "point" || type == "texture" ? in("location") : in.graph.term(0.0f);
    const Term angles = math(Math::radians, in("rotate"));
    const Term scale = in("scale");
    const auto map = [&](Term v, Term shift) {
        if (type == "texture") {
            v = v - shift;
            for (int axis = 2; axis >= 0; --axis) v = angles[axis].is(0) ? v : turned(v, axis, angles[axis] * -1.0f);
            return v / scale;
        }
        v = type == "normal" ? v / scale : v * scale;
        for (int axis = 0; axis < 3; ++axis) v = angles[axis].is(0) ? v : turned(v, axis, angles[axis]);
        return v + shift;
    };
    Term result = in.place();
    if (location.constant() && angles.constant() && scale.constant()) {
        glm::mat4 matrix(1);
        for (int i = 0; i < 4; ++i) {
            const Term column = map(in.graph.term(vec3(matrix[i])), i == 3 ? location : in.graph.term(0.0f));
            matrix[i] = {vec3(column.constant().value()), i == 3 ? 1 : 0};
        }
        result = in.graph.transform(result, matrix);
    } else {
        result = map(result, location).as(TermType::vector);
    }
    return type == "normal" ? unit(result) : result;
}

Term transform(const NodeReader& in) {
    const Term v = in.graph.transform(in("vector"), in.get<glm::mat4>("matrix"));
    const int space = in.get<int>("space");
    return space == 0 ? v : in.in_space(static_cast<SpaceChange>(3 * (space - 1) + in.get<int>("type")), v);
}

// Each side fades into the next over `blend`, as in Blender. Where three meet, the shares are linear in the normal.
Term box_shares(Term normal, Term blend) {
    const Term size = math(Math::absolute, normal);
    const Term n = size / dot(size, 1.0f);
    if (blend.is(0)) {
        const Term x = 1.0f - (n[0] < math(Math::maximum, n[1], n[2]));
        const Term y = (1.0f - x) * (n[1] > n[2]);
        return combine(x, y, 1.0f - x - y);
    }
    const Term limit = 0.5f + 0.5f * blend;
    Term shares = ((2.0f - limit) * n + (limit - 1.0f)) / blend;
    for (const int least : {1, 0, 2}) {
        const int a = (least + 1) % 3;
        const int b = (least + 2) % 3;
        const glm::mat3 axes(1);
        const Term pair = n[a] + n[b];
        const Term first = saturate((n[a] / pair - (1.0f - limit)) / blend);
        shares = where(n[least] < (1.0f - limit) * pair, lerp(axes[b], axes[a], first), shares);
    }
    for (int axis = 0; axis < 3; ++axis) {
        const Term other = math(Math::maximum, n[(axis + 1) % 3], n[(axis + 2) % 3]);
        shares = where(n[axis] > limit * (n[axis] + other), glm::mat3(1)[axis], shares);
    }
    return shares;
}

Term box_image(const NodeReader& in, Term p) {
    const Term normal = in.in_space(SpaceChange::normal_to_object, in.graph.source(Source::normal, TermType::vector));
    const Term shares = box_shares(normal, in("blend"));
    const auto side = [&](int axis, Term is_mirrored, Term u, Term v) {
        return in.compiler.sample(in.get<Index>("image"), in.reading, combine(where(is_mirrored, 1.0f - u, u), v, 0.0f),
                                  shares[axis], in.node);
    };
    Term sum = side(0, normal[0] < 0.0f, p[1], p[2]);
    sum = in.graph.apply(Op::add_texels, TermType::color, {sum, side(1, normal[1] > 0.0f, p[0], p[2])});
    return in.graph.apply(Op::add_texels, TermType::color, {sum, side(2, normal[2] > 0.0f, p[1], p[0])});
}

Term projected(std::string_view projection, Term p) {
    if (projection == "flat") return p;
    if (projection == "mirror_ball") {
        const Term halfway = unit(unit(p) - vec3(0, 1, 0));
        return combine(halfway[0], halfway[2], 0.0f) * 0.5f + 0.5f;
    }
    const bool is_panorama = projection == "equirectangular";
    const Term d = is_panorama ? p : p - 0.5f;
    const Term u = math(Math::arctan2, d[is_panorama ? 1 : 0], d[is_panorama ? 0 : 1]) * (-0.5f * kInvPi) + 0.5f;
    return combine(u, projection == "tube" ? p[2] : math(Math::arcsine, unit(d)[2]) * kInvPi + 0.5f, 0.0f);
}

Term image(const NodeReader& in) {
    const std::optional<Term> given = in.link("vector");
    const Term p = given ? *given : in.compiler.uvs(0, in.reading);
    if (in.choice("projection") == "box") return box_image(in, p);
    return in.compiler.sample(in.get<Index>("image"), in.reading, projected(in.choice("projection"), p),
                              in.graph.term(1.0f), in.node);
}

Term reflectance(const NodeReader& in, Term ior) {
    const Term eta = where(in.graph.source(Source::backfacing, TermType::number), 1.0f / ior, ior);
    return in.graph.apply(Op::fresnel, TermType::number,
                          {dot(in.normal(), in.graph.source(Source::incoming, TermType::vector)), eta});
}

Term layer_weight(const NodeReader& in) {
    const Term blend = math(Math::minimum, in("blend"), 1 - 1e-5f);
    if (in.choice("output") == "fresnel") return reflectance(in, 1.0f / (1.0f - blend));
    const Term cosine = math(Math::absolute, dot(in.normal(), in.graph.source(Source::incoming, TermType::vector)));
    return 1.0f - math(Math::power, cosine, where(blend < 0.5f, 2.0f * saturate(blend), 0.5f / (1.0f - blend)));
}

}  // namespace

std::optional<Term> compile_source(const NodeReader& in) {
    switch (in.node.node.type) {
        case NodeType::value: return in("value");
        case NodeType::coordinates: return coordinates(in);
        case NodeType::geometry: return geometry(in);
        case NodeType::object: return object_info(in);
        case NodeType::attribute: {
            const auto& name = in.get<std::string>("attribute");
            return in.graph.attribute(name.empty() ? Attribute::color : Attribute::named,
                                      in.compiler.offset(in.reading), name);
        }
        case NodeType::light_path: return light_path(in);
        case NodeType::mapping: return mapping(in);
        case NodeType::transform: return transform(in);
        case NodeType::image: return image(in);
        case NodeType::fresnel: return reflectance(in, math(Math::maximum, in("ior"), 1e-5f));
        case NodeType::layer_weight: return layer_weight(in);
        case NodeType::bump:
            return in.compiler.bump(in.get<ScalarInput>("height"), in.reading, in.normal(), in("distance"),
                                    in("strength"), in("filter_width"));
        case NodeType::normal_map: {
            const Term texel =
                in.compiler.input(in.get<ColorInput>("color"), {false, in.reading.wants_mipmaps, in.reading.offset});
            return in.graph.apply(Op::normal_map, TermType::vector, {texel, in("strength")});
        }
        default: return std::nullopt;
    }
}

}  // namespace blitray
