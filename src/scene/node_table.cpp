#include "scene/node_table.h"

#include <algorithm>

#include "kernels/graph/maths.h"

namespace blitray {
namespace {

using Text = std::string_view;
using Choices = std::vector<Text>;

// Each call adds a key, and gives it the next free place of its kind in NodeInputs.
class Describer {
public:
    Describer(NodeType type, Text help) : node_{node_type_names().at(static_cast<size_t>(type)), help, {}, {type}} {
        add(
            "node", FieldKind::choice, "The type of node.", [](NodeInputs& n) { return &n.type; }, type);
        node_.fields.back().choices = node_type_names();
    }

    operator NodeDescription() const { return node_; }  // NOLINT(google-explicit-constructor)

    Describer& number(Text key, float value, Text help) {
        return add_next(key, FieldKind::scalar_input, help, &NodeInputs::numbers, ScalarInput{value});
    }
    Describer& color(Text key, float grey, Text help) {
        return add_next(key, FieldKind::color_input, help, &NodeInputs::triples, ColorInput{vec3(grey)});
    }
    Describer& vector(Text key, float each, Text help) {
        color(key, each, help).node_.fields.back().is_vector = true;
        return *this;
    }
    Describer& link(Text key, Text help) { return add_next(key, FieldKind::texture, help, &NodeInputs::links, kNone); }
    Describer& flag(Text key, bool value, Text help) {
        return add_next(key, FieldKind::flag, help, &NodeInputs::flags, value);
    }
    Describer& choice(Text key, const Choices& choices, Text help) {
        add_next(key, FieldKind::choice, help, &NodeInputs::choices, 0).node_.fields.back().choices = choices;
        return *this;
    }
    Describer& integer(Text key, int value, Range range, Text help) {
        add_next(key, FieldKind::integer, help, &NodeInputs::choices, value).node_.fields.back().range = range;
        return *this;
    }
    Describer& text(Text key, Text help) {
        return add(
            key, FieldKind::text, help, [](NodeInputs& n) { return &n.text; }, std::string());
    }
    Describer& matrix(Text key, Text help) {
        return add(
            key, FieldKind::matrix, help, [](NodeInputs& n) { return &n.matrix; }, glm::mat4(1));
    }
    Describer& stops(Text help) {
        return add(
            "stops", FieldKind::stops, help, [](NodeInputs& n) { return &n.stops; },
            RampStops{{0, vec3(0)}, {1, vec3(1)}});
    }

    // What patterns share.
    Describer& place() { return link("vector", "Where to look. Empty: the generated coordinates."); }
    Describer& scaled_place() { return place().number("scale", 5, "Multiplies that."); }
    Describer& dimensions() {
        return integer("dimensions", 3, {1, 4}, "1 uses `w` alone, and 4 the vector and `w`.")
            .number("w", 0, "A further coordinate.");
    }
    Describer& octaves(float detail) {
        return number("detail", detail, "Finer octaves, up to 15.")
            .number("roughness", 0.5f, "Each octave's strength over that of the one before.");
    }
    Describer& normal() { return link("normal", "Empty: the surface's own."); }

private:
    template <class Place, class T>
    Describer& add(Text key, FieldKind kind, Text help, Place place, const T& value) {
        *place(node_.defaults) = value;
        const auto storage = [place](void* texture) -> void* {
            return place(static_cast<SceneTexture*>(texture)->node);
        };
        node_.fields.push_back({key, kind, {}, "", help, {}, storage, {}});
        return *this;
    }

    template <class T, size_t N>
    Describer& add_next(Text key, FieldKind kind, Text help, std::array<T, N> NodeInputs::*places, T value) {
        const size_t i = taken_[&(node_.defaults.*places)]++;
        return add(
            key, kind, help, [=](NodeInputs& n) { return &(n.*places).at(i); }, value);
    }

    NodeDescription node_;
    std::map<const void*, size_t> taken_;
};

#define BLITRAY_NAME(name) #name,

Choices math_names(const Choices& more = {}) {
    Choices names = {BLITRAY_MATH_FUNCTIONS(BLITRAY_NAME)};
    names.insert(names.end(), more.begin(), more.end());
    return names;
}

}  // namespace

std::vector<std::string_view> node_type_names() { return {BLITRAY_NODE_TYPES(BLITRAY_NAME)}; }

#undef BLITRAY_NAME

// clang-format off
const std::vector<NodeDescription>& node_descriptions() {
    using N = NodeType;
    using D = Describer;
    static const std::vector<NodeDescription> table = {
        D(N::value, "A number or colour under a name of its own.")
            .color("value", 0, "What it gives."),
        D(N::coordinates, "Places to look a pattern up at.")
            .choice("output", {"object", "generated", "uv", "normal", "reflection"},
                    "`generated` is the attribute of that name, or else `object`. `normal` is in the object's space.")
            .integer("uv_set", 0, {0, 255}, "From 2 on, the attribute `uv2` and so on."),
        D(N::geometry, "The surface, in the world. In the environment, `position` is the direction.")
            .choice("output", {"position", "normal", "true_normal", "tangent", "incoming", "backfacing"},
                    "Normals face the ray, and `incoming` points back along it."),
        D(N::object, "The instance that the surface belongs to.")
            .choice("output", {"location", "color", "random", "index"},
                    "Its origin, `object_color`, `object_random` or `semantic_id`."),
        D(N::attribute, "Numbers that a mesh's vertices carry. Zero where there are none.")
            .text("attribute", "Its name. Empty: the vertex colours."),
        D(N::light_path, "The ray that has come here.")
            .choice("output", {"is_camera_ray", "is_shadow_ray", "is_diffuse_ray", "is_glossy_ray", "is_singular_ray",
                               "is_reflection_ray", "is_transmission_ray", "ray_length", "ray_depth"},
                    "What is asked of it."),
        D(N::mapping, "Scales, turns and moves a vector.")
            .place()
            .choice("type", {"point", "texture", "vector", "normal"},
                    "`texture` undoes what `point` does. The last two are not moved.")
            .vector("location", 0, "Added last.")
            .vector("rotate", 0, "Degrees about X, then Y, then Z.")
            .vector("scale", 1, "Multiplied first."),
        D(N::transform, "Takes a vector through a matrix, and then into another space.")
            .vector("vector", 0, "What is taken.")
            .matrix("matrix", "Any affine transform.")
            .choice("space", {"same", "to_object", "to_world"}, "From the world to the object's space, or back.")
            .choice("type", {"point", "vector", "normal"}, "What it counts as in that."),
        D(N::image, "Reads a texture at other coordinates. `channel = \"a\"` takes its alpha.")
            .link("image", "A texture that is no node, or a `tile`.")
            .link("vector", "Where to read it. Empty: the UVs.")
            .choice("projection", {"flat", "box", "sphere", "tube", "equirectangular", "mirror_ball"},
                    "The last two take a direction. The axis of all round ones is Z.")
            .number("blend", 0, "How far the sides of a box run into each other."),
        D(N::tile, "One square of a UDIM set. A `file` with `<UDIM>` in its name becomes a chain of these.")
            .integer("number", 1001, {1001, 2000}, "1001 + u + 10 v.")
            .link("image", "Within that square.")
            .link("otherwise", "The next tile. Empty: transparent black."),
        D(N::noise, "Perlin noise, summed over octaves.")
            .scaled_place().dimensions().octaves(2)
            .number("lacunarity", 2, "Each octave's scale over that of the one before.")
            .number("distortion", 0, "Bends the coordinates by more noise.")
            .choice("type", {"fbm", "multifractal", "hetero_terrain", "hybrid_multifractal", "ridged_multifractal"},
                    "How the octaves are combined.")
            .number("offset", 0, "Added to each octave of the last three types.")
            .number("gain", 1, "How much an octave of the last two strengthens the next.")
            .flag("normalize", true, "Keeps `fbm` between 0 and 1.")
            .choice("output", {"value", "color"}, "One noise, or three."),
        D(N::white_noise, "Another random number for each point.")
            .place().dimensions()
            .choice("output", {"value", "color"}, "One number, or three."),
        D(N::voronoi, "Cells around scattered points.")
            .scaled_place().dimensions().octaves(0)
            .number("lacunarity", 2, "Each octave's scale over that of the one before.")
            .number("randomness", 1, "0 leaves the points on a grid.")
            .choice("feature", {"f1", "f2", "smooth_f1", "distance_to_edge", "n_sphere_radius"},
                    "The nearest point, the next, or a blend; or a distance alone.")
            .number("smoothness", 1, "Of that blend.")
            .choice("metric", {"euclidean", "manhattan", "chebychev", "minkowski"}, "How distances are measured.")
            .number("exponent", 0.5f, "Of `minkowski`.")
            .flag("normalize", false, "Keeps distances and colours below 1.")
            .choice("hash", {"pcg", "lookup3"}, "Scatters the points as Blender 5 does, or as Blender 4.")
            .choice("output", {"distance", "color", "position", "w"}, "Of the point that is found."),
        D(N::wave, "Bands or rings.")
            .scaled_place()
            .choice("type", {"bands", "rings"}, "Straight, or around an axis.")
            .choice("direction", {"x", "y", "z", "all"}, "That axis. `all` gives diagonal bands, or spheres.")
            .choice("profile", {"sine", "saw", "triangle"}, "The shape of a wave.")
            .number("phase", 0, "Shifts the waves, in radians.")
            .number("distortion", 0, "Bends them by noise.").octaves(2)
            .number("detail_scale", 1, "Of that noise."),
        D(N::brick, "A wall in X and Y.")
            .scaled_place()
            .color("color1", 0.8f, "Each brick is a blend of this...").color("color2", 0.2f, "...and this.")
            .number("bias", 0, "From -1 for the first alone, to 1 for the second.")
            .color("mortar", 0, "Between the bricks.")
            .number("mortar_size", 0.02f, "Half a joint's width.")
            .number("mortar_smooth", 0.1f, "The share of that over which it fades.")
            .number("brick_width", 0.5f, "With its joints.").number("row_height", 0.25f, "Likewise.")
            .number("offset", 0.5f, "Shifts a row by this share of a brick...")
            .integer("offset_frequency", 2, {1, 99}, "...once in so many rows.")
            .number("squash", 1, "Multiplies the bricks' width...")
            .integer("squash_frequency", 2, {1, 99}, "...once in so many rows.")
            .choice("output", {"color", "mortar"}, "The wall, or how much of it is mortar."),
        D(N::checker, "Cubes of two colours.")
            .scaled_place()
            .color("color1", 0.8f, "The first.").color("color2", 0.2f, "The one that starts at the origin."),
        D(N::gradient, "A number from 0 to 1.")
            .place()
            .choice("type", {"linear", "quadratic", "easing", "diagonal", "radial", "spherical", "quadratic_sphere"},
                    "The first three run along X."),
        D(N::math, "A function of up to three numbers. Where it is not defined, it gives 0.")
            .choice("operation", math_names(), "`clamp` keeps a between b and c; `mix` goes from a to b by c; "
                    "`select` gives b where a is not 0, and else c.")
            .number("a", 0, "The first.").number("b", 0, "The second.").number("c", 0, "The third.")
            .flag("clamp", false, "Keeps the result between 0 and 1."),
        D(N::vector_math, "The same for each part of a vector or colour, and the functions of whole vectors.")
            .choice("operation", math_names({"dot_product", "cross_product", "length", "distance", "normalize",
                                             "project", "reflect", "refract", "faceforward"}),
                    "`refract` takes the ratio of the indices as c.")
            .vector("a", 0, "The first.").vector("b", 0, "The second.").vector("c", 0, "The third."),
        D(N::mix, "Lays one colour over another.")
            .choice("blend", {"mix", "add", "subtract", "multiply", "divide", "darken", "lighten", "screen", "overlay",
                              "dodge", "burn", "soft_light", "linear_light", "difference", "exclusion", "hue",
                              "saturation", "color", "value"}, "As in a painting program.")
            .number("factor", 0.5f, "How much of b.")
            .color("a", 0, "Beneath.").color("b", 1, "On top.")
            .flag("clamp_factor", true, "Keeps the factor between 0 and 1.")
            .flag("clamp", false, "And the result."),
        D(N::map_range, "Takes a number, or each part of a vector, from one range to another.")
            .vector("value", 0, "What is taken.")
            .vector("from_min", 0, "Becomes `to_min`.").vector("from_max", 1, "Becomes `to_max`.")
            .vector("to_min", 0, "The new range's start.").vector("to_max", 1, "And its end.")
            .choice("interpolation", {"linear", "stepped", "smoothstep", "smootherstep"}, "Between those.")
            .number("steps", 4, "Of `stepped`.")
            .flag("clamp", true, "Keeps the result in the new range."),
        D(N::ramp, "A colour for each number. `channel = \"a\"` takes its alpha.")
            .number("value", 0.5f, "The place to read.")
            .stops("Each is [place, colour] or [place, colour, alpha].")
            .choice("interpolation", {"linear", "constant", "ease"}, "Between stops."),
        D(N::curves, "Takes each part of a colour or vector through a curve of its own.")
            .color("value", 0, "What is taken.")
            .stops("Each is [place, what the three parts become there]. Straight lines join them.")
            .number("factor", 1, "How much of the change."),
        D(N::hue_saturation, "Changes a colour's hue, saturation and value.")
            .color("color", 0.8f, "What is changed.")
            .number("hue", 0.5f, "In turns. 0.5 leaves it.")
            .number("saturation", 1, "Multiplies it.").number("value", 1, "Likewise.")
            .number("factor", 1, "How much of the change."),
        D(N::separate, "One part of a colour or vector.")
            .color("value", 0, "What is taken apart.")
            .choice("space", {"rgb", "hsv", "hsl"}, "Into which parts. `rgb` serves for x, y and z.")
            .choice("output", {"x", "y", "z"}, "The first, second or third."),
        D(N::combine, "A vector or colour from its parts.")
            .choice("space", {"xyz", "rgb", "hsv", "hsl"}, "What they are.")
            .number("x", 0, "The first.").number("y", 0, "The second.").number("z", 0, "The third."),
        D(N::blackbody, "The colour of a glowing body, with a luminance of 1.")
            .number("temperature", 6500, "In kelvin, from 800 to 40,000."),
        D(N::fresnel, "The share of light that smooth glass would reflect here.")
            .number("ior", 1.5f, "Its index of refraction.").normal(),
        D(N::layer_weight, "A number that rises towards a surface's rim.")
            .number("blend", 0.5f, "More brings it further in.").normal()
            .choice("output", {"fresnel", "facing"}, "By Fresnel's law, or by the cosine."),
        D(N::bump, "A normal, tilted by the slopes of a height.")
            .number("height", 0, "What is raised.")
            .number("distance", 1, "Metres for a height of 1. A negative one lowers.")
            .number("strength", 1, "How much of the tilt.")
            .number("filter_width", 0.1f, "The share of a pixel over which a slope is measured.").normal(),
        D(N::normal_map, "A normal from a tangent-space map, green up.")
            .vector("color", 0, "The map.")
            .number("strength", 1, "Multiplies its tilt."),
    };
    return table;
}
// clang-format on

void make_node(SceneTexture& texture, NodeType type) {
    if (texture.pattern == Pattern::node && texture.node.type == type) return;
    texture = {static_cast<const Named&>(texture), Pattern::node, {}, {}, {}};
    texture.node = description_of(type).defaults;
}

Index add_node(Scene& scene, const Named& named, NodeType type, NodeKeys keys) {
    const Item item{Section::texture, append(scene.textures, {named, Pattern::image, {}, {}, {}})};
    make_node(scene.textures.back(), type);
    for (auto [key, value] : keys) {
        const Field* field = find_field(description_of(type).fields, key);
        if (field->kind == FieldKind::choice)
            value = static_cast<int>(std::ranges::find(field->choices, std::get<std::string>(value)) -
                                     field->choices.begin());
        put_field(scene, {item, field, value});
    }
    return item.index;
}

}  // namespace blitray
