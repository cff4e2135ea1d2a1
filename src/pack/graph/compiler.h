// From a scene's textures, which may be nodes, to the terms of a graph.
#pragma once

#include <set>

#include "pack/graph/builder.h"
#include "pack/textures.h"

namespace blitray {

// Whether it takes a graph to read it.
inline bool is_graph(const SceneTexture& texture) {
    return texture.pattern == Pattern::node || texture.uv_set > 1 || texture.voxels != nullptr;
}

// How a texture is read. A node is compiled once for each of these.
struct Reading {
    bool is_color;  // so an image that does not say is sRGB
    bool wants_mipmaps;
    Index offset = kNone;  // the step that gives how far from the point, for the slopes of a bump

    auto operator<=>(const Reading&) const = default;
};

class GraphCompiler {
public:
    GraphBuilder graph;

    GraphCompiler(const Scene& scene, TexturePacker& textures) : scene_(scene), textures_(textures) {}

    // These throw at the node that is part of a cycle, has an input of the wrong type, or passes a limit.
    Term texture(Index index, Reading reading);
    Term input(const ColorInput& input, Reading reading);
    Term input(const ScalarInput& input, Reading reading);

    // A texture that gives a colour is taken as a normal map. `user` is for errors.
    Term normal(Index index, Reading reading, const Named& user, float strength = 1);

    Term bump(const ScalarInput& height, Reading reading, Term own_normal, const Operand& distance,
              const Operand& strength, const Operand& filter_width);

    // An image, or a chain of tiles, times a weight.
    Term sample(Index index, Reading reading, Term coordinates, Term weight, const Named& user);

    Term offset(Reading reading) {
        return reading.offset == kNone ? graph.term(0.0f) : Term{&graph, reading.offset, TermType::vector};
    }
    Term uvs(int set, Reading reading);

    // All that have been read.
    const std::set<std::shared_ptr<const Image>>& images() const { return images_; }
    bool reads_grids() const { return reads_grids_; }

private:
    class Entered;

    std::optional<TextureRef> refer_to(Index index, Reading reading);

    const Scene& scene_;
    TexturePacker& textures_;
    std::map<std::pair<Index, Reading>, Term> known_;
    std::vector<Index> path_;  // to the node that is being compiled
    size_t visits_ = 0;
    bool reads_grids_ = false;
    std::set<std::shared_ptr<const Image>> images_;
};

// One node's inputs, by their keys in scene/node_table.cpp. Each is compiled when it is asked for.
class NodeReader {
public:
    GraphCompiler& compiler;
    GraphBuilder& graph;
    const SceneTexture& node;
    Reading reading;

    NodeReader(GraphCompiler& owner, const SceneTexture& texture, Reading how)
        : compiler(owner), graph(owner.graph), node(texture), reading(how) {}

    template <class T>
    const T& get(std::string_view key) const {
        return *static_cast<const T*>(storage(key));
    }
    std::string_view choice(std::string_view key) const;

    // A number, colour or vector, whichever the key takes.
    Term operator()(std::string_view key) const;
    std::optional<Term> link(std::string_view key) const;

    Term position() const { return graph.source(Source::position, TermType::vector) + compiler.offset(reading); }
    Term in_space(SpaceChange change, Term v) const {
        return graph.apply(Op::object_space, TermType::vector, {v}, static_cast<uint8_t>(change));
    }
    Term generated() const;
    Term place() const;   // `vector`, or else that
    Term normal() const;  // `normal`, or else the surface's

private:
    const void* storage(std::string_view key) const;
};

// Its colour, with a luminance of 1.
Term blackbody(Term kelvin);

// Each compiles the types of node that its file has, and gives nothing for the others.
std::optional<Term> compile_source(const NodeReader& in);
std::optional<Term> compile_pattern(const NodeReader& in);
std::optional<Term> compile_converter(const NodeReader& in);

}  // namespace blitray
