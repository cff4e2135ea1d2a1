// Builds a graph's instructions from arithmetic on Terms. What is constant is worked out at once, and what has been
// built before is shared.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "kernels/graph/interpreter.h"
#include "scene/node_inputs.h"

namespace blitray {

class GraphBuilder;

// It decides how a value becomes a number: a colour by its luminance, and a vector by its mean.
enum class TermType { number, vector, color };

struct Term {
    GraphBuilder* graph;
    Index step;
    TermType type;

    Term as(TermType other) const { return {graph, step, other}; }
    Term operator[](uint32_t channel) const;  // as TextureRef::channel
    std::optional<vec4> constant() const;
    bool is(float number) const { return constant() && vec3(*constant()) == vec3(number); }
};

// A term, or a constant that becomes one.
struct Operand {
    std::optional<Term> term;
    vec3 constant{0};

    // NOLINTBEGIN(google-explicit-constructor)
    Operand(Term value) : term(value) {}
    Operand(float number) : constant(number) {}
    Operand(vec3 numbers) : constant(numbers) {}
    // NOLINTEND(google-explicit-constructor)
};

using GraphWords = std::vector<Float4>;

template <class T>
GraphWords words_of_struct(const T& value) {
    GraphWords words(sizeof(T) / sizeof(Float4));
    memcpy(words.data(), &value, sizeof value);
    return words;
}

// A term that one of a Material's slots can stand for.
struct FoldedTerm {
    vec3 factor{1};
    std::optional<TextureRef> texture{};
    Index source = kNone;  // the scene's texture
    bool is_channel = false;
};

class GraphBuilder {
public:
    Term constant(vec4 value, TermType type);
    Term term(const Operand& operand);

    Term apply(Op op, TermType type, std::initializer_list<Operand> operands, uint8_t mode = 0, GraphWords data = {});
    Term math(Math function, Operand a, Operand b = 0.0f, Operand c = 0.0f);
    Term channel(Term value, uint32_t which);
    Term transform(Term point, glm::mat4 matrix);

    Term source(Source which, TermType type) { return apply(Op::source, type, {}, static_cast<uint8_t>(which)); }
    Term attribute(Attribute which, Term offset, const std::string& name = "");

    // At a mesh's own UVs, a little off the point.
    Term texture(const TextureRef& ref, Index source, Term offset);
    Term image(TextureRef ref, Index source, Term coordinates, Term weight);

    std::optional<vec4> constant_of(Term value) const { return steps_[value.step].constant; }
    std::optional<FoldedTerm> fold(Term value) const;
    std::optional<std::pair<FoldedTerm, float>> fold_normal_map(Term normal) const;  // and its strength
    bool needs_tangents(std::span<const Term> results) const;

    // Its mean if all that it reads were random, and no ray had come.
    float guess_mean(Term value) const;

    // Appends a program that leaves these in its first registers, and returns where it starts. Throws if it needs too
    // many.
    uint32_t write(std::span<const Term> results, GraphWords& words) const;

private:
    struct Step {
        Instruction code{};
        std::vector<Index> operands{};
        GraphWords data{};
        std::optional<vec4> constant{};
        bool is_number = false;  // its first three parts are alike
        Index source = kNone;
        int depth = 0;  // the longest chain of steps that leads to it
    };

    Term add(Step step, TermType type);
    std::optional<Term> simplified(Math function, Term a, Term b, Term c);
    std::optional<std::pair<Index, glm::mat4>> as_transform(Index step) const;
    std::vector<Index> steps_behind(std::span<const Term> results) const;

    std::vector<Step> steps_;
    std::map<std::string, Index> known_;  // by their bytes
};

// The name of an attribute, as a device knows it.
uint32_t attribute_hash(std::string_view name);

inline Term Term::operator[](uint32_t channel) const { return graph->channel(*this, channel); }
inline std::optional<vec4> Term::constant() const { return graph->constant_of(*this); }

inline Term math(Math function, const Operand& a, const Operand& b = 0.0f, const Operand& c = 0.0f) {
    const Operand& any = a.term ? a : (b.term ? b : c);
    return any.term.value().graph->math(function, a, b, c);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BLITRAY_TERM_OPERATOR(symbol, function)                                            \
    inline Term operator symbol(Term a, const Operand& b) { return math(function, a, b); } \
    inline Term operator symbol(float a, Term b) { return math(function, a, b); }
BLITRAY_TERM_OPERATOR(+, Math::add)
BLITRAY_TERM_OPERATOR(-, Math::subtract)
BLITRAY_TERM_OPERATOR(*, Math::multiply)
BLITRAY_TERM_OPERATOR(/, Math::divide)
BLITRAY_TERM_OPERATOR(<, Math::less_than)
BLITRAY_TERM_OPERATOR(>, Math::greater_than)
#undef BLITRAY_TERM_OPERATOR
// NOLINTEND(bugprone-macro-parentheses)

inline Term lerp(const Operand& a, const Operand& b, const Operand& t) { return math(Math::mix, a, b, t); }
inline Term where(Term condition, const Operand& yes, const Operand& no) {
    return math(Math::select, condition, yes, no);
}
inline Term saturate(Term a) { return math(Math::clamp, a, 0.0f, 1.0f); }
inline Term smooth_ramp(Term t) { return t * t * (3.0f - 2.0f * t); }
inline Term dot(Term a, const Operand& b) { return a.graph->apply(Op::dot, TermType::number, {a, b}); }
inline Term cross(Term a, Term b) { return a.graph->apply(Op::cross, TermType::vector, {a, b}); }
inline Term length(Term a) { return math(Math::sqrt, dot(a, a)); }
inline Term unit(Term a) { return a.graph->apply(Op::normalize, TermType::vector, {a}); }
inline Term combine(Term x, const Operand& y, const Operand& z) {
    return x.graph->apply(Op::combine, TermType::vector, {x, y, z});
}

}  // namespace blitray
