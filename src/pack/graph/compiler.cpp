#include "pack/graph/compiler.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/node_table.h"

namespace blitray {
namespace {

// A node beneath a bump counts three times.
constexpr size_t kMostNodes = 4096;
constexpr size_t kDeepestGraph = 256;

}  // namespace

// Keeps a node on the path for as long as it lives.
class GraphCompiler::Entered {
public:
    Entered(GraphCompiler& compiler, Index index) : path_(compiler.path_) {
        const std::vector<SceneTexture>& textures = compiler.scene_.textures;
        const Location& origin = textures[index].origin;
        if (auto again = std::ranges::find(path_, index); again != path_.end()) {
            std::string cycle;
            for (; again != path_.end(); ++again) cycle += fmt::format("'{}' reads ", textures[*again].name);
            throw Error(origin, fmt::format("a graph has a cycle: {}'{}'", cycle, textures[index].name));
        }
        if (++compiler.visits_ > kMostNodes || path_.size() == kDeepestGraph) {
            throw Error(origin, fmt::format("at '{}' the graph is past the limit of {} nodes, or of {} in a row",
                                            textures[index].name, with_commas(kMostNodes), kDeepestGraph));
        }
        path_.push_back(index);
    }
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    ~Entered() { path_.pop_back(); }

private:
    std::vector<Index>& path_;
};

std::optional<TextureRef> GraphCompiler::refer_to(Index index, Reading reading) {
    images_.insert(scene_.textures[index].image);
    const TextureRef ref = textures_.refer_to(scene_.textures[index], {reading.is_color, reading.wants_mipmaps});
    return ref.texture == kNone ? std::nullopt : std::optional(ref);
}

Term GraphCompiler::uvs(int set, Reading reading) {
    if (set < 2) return graph.attribute(set == 0 ? Attribute::uv : Attribute::second_uv, offset(reading));
    return graph.attribute(Attribute::named, offset(reading), fmt::format("uv{}", set)).as(TermType::vector);
}

Term GraphCompiler::texture(Index index, Reading reading) {
    if (const auto known = known_.find({index, reading}); known != known_.end()) return known->second;
    const SceneTexture& source = scene_.textures.at(index);
    const auto compile = [&] {
        if (source.voxels != nullptr && source.pattern == Pattern::image) {
            const Term point = graph.source(Source::position, TermType::vector) + offset(reading);
            const auto change = static_cast<uint8_t>(SpaceChange::point_to_collider);
            return sample(index, reading, graph.apply(Op::object_space, TermType::vector, {point}, change),
                          graph.term(1.0f), source);
        }
        if (source.pattern == Pattern::node ? source.node.type == NodeType::tile : source.uv_set > 1)
            return sample(index, reading, uvs(source.uv_set, reading), graph.term(1.0f), source);
        const Entered entered(*this, index);
        if (source.pattern != Pattern::node) {
            const std::optional<TextureRef> ref = refer_to(index, reading);
            return ref ? graph.texture(*ref, index, offset(reading)) * source.strength
                       : graph.term(1.0f).as(TermType::color);
        }
        const NodeReader in(*this, source, reading);
        std::optional<Term> term = compile_source(in);
        if (!term) term = compile_pattern(in);
        return term ? *term : compile_converter(in).value();
    };
    return known_.emplace(std::pair(index, reading), compile()).first->second;
}

Term GraphCompiler::sample(Index index, Reading reading, Term coordinates, Term weight, const Named& user) {
    if (index == kNone) return weight.as(TermType::color);
    const SceneTexture& source = scene_.textures.at(index);
    const Entered entered(*this, index);
    if (source.voxels != nullptr && source.pattern == Pattern::image) {
        reads_grids_ = true;
        return graph.apply(Op::grid, TermType::color, {coordinates}, 0,
                           words_of_struct(textures_.refer_to_grid(source))) *
               weight * source.strength;
    }
    if (source.pattern != Pattern::node) {
        const std::optional<TextureRef> ref = refer_to(index, reading);
        return ref ? graph.image(*ref, index, coordinates, weight) * source.strength : weight.as(TermType::color);
    }
    if (source.node.type != NodeType::tile) {
        throw Error(user.origin, fmt::format("'{}' needs an image, a pattern or a tile, and '{}' is a '{}' node",
                                             user.name, source.name, description_of(source.node.type).name));
    }
    const NodeReader in(*this, source, reading);
    const int number = in.get<int>("number") - 1001;
    const Term inside = coordinates - vec3(number % 10, number / 10, 0);
    const Term square = math(Math::floor, inside * vec3(1, 1, 0));
    const Term own = sample(in.get<Index>("image"), reading, inside, weight * (dot(square, square) < 0.5f), source);
    const Index next = in.get<Index>("otherwise");
    return next == kNone ? own
                         : graph.apply(Op::add_texels, TermType::color,
                                       {own, sample(next, reading, coordinates, weight, source)});
}

Term GraphCompiler::input(const ColorInput& input, Reading reading) {
    const Term factor = graph.term(input.factor);
    if (input.texture != kNone && !factor.is(0)) return texture(input.texture, reading) * factor;
    return reading.is_color && factor.type == TermType::vector ? factor.as(TermType::color) : factor;
}

Term GraphCompiler::input(const ScalarInput& input, Reading reading) {
    if (input.texture == kNone || input.factor == 0) return graph.term(input.factor);
    reading.is_color = false;
    const Term value = texture(input.texture, reading);
    Channel channel = input.channel;
    if (channel == Channel::by_use && scene_.textures[input.texture].pattern == Pattern::node)
        channel = value.type == TermType::vector ? Channel::mean : Channel::luminance;
    return value[channel_on_device(channel)] * input.factor;
}

Term GraphCompiler::normal(Index index, Reading reading, const Named& user, float strength) {
    if (index == kNone) return graph.source(Source::normal, TermType::vector);
    reading.is_color = false;
    const Term value = texture(index, reading);
    if (value.type == TermType::number) {
        throw Error(user.origin,
                    fmt::format("'{}' needs a normal, and '{}' gives a number; a 'bump' node makes one of a height",
                                user.name, scene_.textures[index].name));
    }
    return value.type == TermType::vector ? value : graph.apply(Op::normal_map, TermType::vector, {value, strength});
}

// The height's gradient along the surface, from two differences (Mikkelsen 2010).
Term GraphCompiler::bump(const ScalarInput& height, Reading reading, Term own_normal, const Operand& distance,
                         const Operand& strength, const Operand& filter_width) {
    const Term here = input(height, reading);
    if (here.constant()) return own_normal;
    const auto rise_over = [&](Term step) {
        return input(height, {false, reading.wants_mipmaps, (offset(reading) + step).step}) - here;
    };
    const Term width = math(Math::maximum, graph.term(filter_width), 0.05f);
    const Term x = graph.source(Source::step_x, TermType::vector) * width;
    const Term y = graph.source(Source::step_y, TermType::vector) * width;
    const Term rise_x = rise_over(x);
    const Term rise = y * rise_x - x * rise_over(y);
    const Term gradient = cross(rise, own_normal) / dot(cross(x, y), own_normal);
    const Term tilted = own_normal - gradient * distance;
    const Term share = math(Math::maximum, graph.term(strength), 0.0f);
    return share.is(1) ? unit(tilted) : unit(lerp(own_normal, unit(tilted), share));
}

const void* NodeReader::storage(std::string_view key) const {
    return find_field(fields_of(node), key)->storage(const_cast<SceneTexture*>(&node));
}

std::string_view NodeReader::choice(std::string_view key) const {
    return find_field(fields_of(node), key)->choices.at(get<int>(key));
}

Term NodeReader::operator()(std::string_view key) const {
    return find_field(fields_of(node), key)->kind == FieldKind::scalar_input
               ? compiler.input(get<ScalarInput>(key), reading)
               : compiler.input(get<ColorInput>(key), reading);
}

std::optional<Term> NodeReader::link(std::string_view key) const {
    if (get<Index>(key) == kNone) return std::nullopt;
    return compiler.texture(get<Index>(key), {false, reading.wants_mipmaps, reading.offset});
}

Term NodeReader::generated() const {
    return graph.attribute(Attribute::generated, compiler.offset(reading), "generated").as(TermType::vector);
}

Term NodeReader::place() const {
    const std::optional<Term> given = link("vector");
    return given ? *given : generated();
}

Term NodeReader::normal() const { return compiler.normal(get<Index>("normal"), reading, node); }

}  // namespace blitray
