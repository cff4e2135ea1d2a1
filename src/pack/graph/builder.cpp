#include "pack/graph/builder.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "scene/error.h"

namespace blitray {
namespace {

constexpr size_t kMostSteps = 1 << 15;

Float4 to_word(vec4 v) { return {v.x, v.y, v.z, v.w}; }

bool is_math(const Instruction& code, Math function) {
    return code.op == Op::math && code.mode == static_cast<uint8_t>(function);
}

}  // namespace

uint32_t attribute_hash(std::string_view name) {
    uint32_t sum = 0;
    for (const char c : name) sum = hash(sum, static_cast<uint8_t>(c));
    return sum;
}

Term GraphBuilder::add(Step step, TermType type) {
    std::string key;
    const auto note = [&](auto values) {
        key.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    };
    note(std::span(&step.code, 1));
    note(std::span(step.operands));
    note(std::span(step.data));
    if (step.constant) note(std::span(&*step.constant, 1));
    const auto [known, is_new] = known_.try_emplace(std::move(key), static_cast<Index>(steps_.size()));
    for (const Index operand : step.operands) step.depth = std::max(step.depth, steps_[operand].depth + 1);
    if (is_new) steps_.push_back(std::move(step));
    if (steps_.size() > kMostSteps)
        throw Error(fmt::format("the graph is past the limit of {} operations", with_commas(kMostSteps)));
    return {this, known->second, type};
}

Term GraphBuilder::constant(vec4 value, TermType type) {
    return add({.constant = value, .is_number = vec3(value) == vec3(value.x)}, type);
}

Term GraphBuilder::term(const Operand& operand) {
    if (operand.term) return *operand.term;
    const vec3 value = operand.constant;
    return constant({value, 1}, value == vec3(value.x) ? TermType::number : TermType::vector);
}

Term GraphBuilder::apply(Op op, TermType type, std::initializer_list<Operand> operands, uint8_t mode, GraphWords data) {
    Step step{{op, mode, 0, 0, 0, {}}, {}, std::move(data), {}, type == TermType::number};
    for (const Operand& operand : operands) step.operands.push_back(term(operand).step);
    if (op == Op::math) {
        step.is_number = std::ranges::all_of(step.operands, [&](Index i) { return steps_[i].is_number; });
        step.code.is_varied = step.is_number ? 0 : 1;
    }
    if (op == Op::attribute || op == Op::texture) step.code.is_varied = operands.begin()->term.value().is(0) ? 0 : 1;
    if (reads_the_point(op) ||
        !std::ranges::all_of(step.operands, [&](Index i) { return steps_[i].constant.has_value(); }))
        return add(std::move(step), type);
    const auto in = [&](size_t i) { return steps_[step.operands.at(i)].constant.value(); };
    return constant(compute(step.code, OnHost::span(step.data), in), type);
}

std::optional<Term> GraphBuilder::simplified(Math function, Term a, Term b, Term c) {
    if (function == Math::multiply && a.constant() && !b.constant()) return math(function, b, a);
    if (function == Math::multiply && b.is(0)) return b;
    if ((function == Math::multiply || function == Math::divide) && b.is(1)) return a;
    if ((function == Math::add || function == Math::subtract) && b.is(0)) return a;
    if (function == Math::add && a.is(0)) return b;
    if (function == Math::multiply_add && c.is(0)) return a * b;
    if (function == Math::mix && (c.is(0) || c.is(1))) return c.is(0) ? a : b;
    if (function == Math::mix && a.is(0)) return b * c;
    if (function == Math::select && a.constant() && steps_[a.step].is_number) return a.is(0) ? c : b;

    // A product with a constant, times another or plus anything, takes one instruction.
    if (!is_math(steps_[a.step].code, Math::multiply)) return std::nullopt;
    const Term first{this, steps_[a.step].operands[0], a.type};
    const Term factor{this, steps_[a.step].operands[1], a.type};
    if (function == Math::multiply && b.constant() && factor.constant()) return first * (factor * b);
    return function == Math::add && factor.constant() ? std::optional(math(Math::multiply_add, first, factor, b))
                                                      : std::nullopt;
}

Term GraphBuilder::math(Math function, Operand a, Operand b, Operand c) {
    const Term x = term(a);
    const Term y = term(b);
    const Term z = term(c);
    const TermType type = std::max({x.type, y.type, z.type});
    if (const std::optional<Term> simpler = simplified(function, x, y, z)) return simpler->as(type);
    return apply(Op::math, type, {x, y, z}, static_cast<uint8_t>(function));
}

Term GraphBuilder::channel(Term value, uint32_t which) {
    const Step& step = steps_[value.step];
    if (step.is_number && which != 3) return value.as(TermType::number);
    if (step.code.op == Op::combine && which < 3) return {this, step.operands[which], TermType::number};
    return apply(Op::channel, TermType::number, {value}, which);
}

std::optional<std::pair<Index, glm::mat4>> GraphBuilder::as_transform(Index index) const {
    const Step& step = steps_[index];
    if (is_math(step.code, Math::multiply) && steps_[step.operands[1]].constant) {
        glm::mat4 scale(1);
        for (int i = 0; i < 3; ++i) scale[i][i] = steps_[step.operands[1]].constant.value()[i];
        return std::pair(step.operands[0], scale);
    }
    if (step.code.op != Op::transform) return std::nullopt;
    const glm::mat4 rows(to_vec4(step.data[0]), to_vec4(step.data[1]), to_vec4(step.data[2]), vec4(0, 0, 0, 1));
    return std::pair(step.operands[0], transpose(rows));
}

Term GraphBuilder::transform(Term point, glm::mat4 matrix) {
    while (const auto inner = as_transform(point.step)) {
        point.step = inner->first;
        matrix *= inner->second;
    }
    if (matrix == glm::mat4(1)) return point.as(TermType::vector);
    const glm::mat4 rows = transpose(matrix);
    return apply(Op::transform, TermType::vector, {point}, 0, {to_word(rows[0]), to_word(rows[1]), to_word(rows[2])});
}

Term GraphBuilder::attribute(Attribute which, Term offset, const std::string& name) {
    const bool is_uv = which == Attribute::uv || which == Attribute::second_uv;
    return apply(Op::attribute, is_uv ? TermType::vector : TermType::color, {offset}, static_cast<uint8_t>(which),
                 words_of_struct(AttributeHeader{attribute_hash(name), 0, 0, 0}));
}

Term GraphBuilder::texture(const TextureRef& ref, Index source, Term offset) {
    const Term texel = apply(Op::texture, TermType::color, {offset}, 0, words_of_struct(ref));
    steps_[texel.step].source = source;
    return texel;
}

// Coordinates that are the UVs through a matrix go into the reference, which can then choose a mip level.
Term GraphBuilder::image(TextureRef ref, Index source, Term coordinates, Term weight) {
    Index inner = coordinates.step;
    glm::mat4 m(1);
    while (const auto further = as_transform(inner)) {
        inner = further->first;
        m *= further->second;
    }
    const Instruction code = steps_[inner].code;
    if (code.op != Op::attribute || static_cast<Attribute>(code.mode) != Attribute::uv || !weight.is(1))
        return apply(Op::image, TermType::color, {coordinates, weight}, 0, words_of_struct(ref));
    const glm::mat3 flip({1, 0, 0}, {0, -1, 0}, {0, 1, 1});
    const glm::mat3 flat({vec2(m[0]), 0}, {vec2(m[1]), 0}, {vec2(m[3]), 1});
    const glm::mat3 rows =
        transpose(flip * flat * flip) * glm::mat3(to_vec3(ref.transform), to_vec3(ref.transform + 3), {0, 0, 1});
    store(ref.transform, rows[0]);
    store(ref.transform + 3, rows[1]);
    ref.flags &= ~kSampleSecondUv;
    return texture(ref, source, {this, steps_[inner].operands[0], TermType::vector});
}

std::optional<FoldedTerm> GraphBuilder::fold(Term value) const {
    const Step& step = steps_[value.step];
    if (step.constant) return FoldedTerm{*step.constant};
    if (step.code.op == Op::texture && step.code.is_varied == 0) {
        FoldedTerm folded{vec3(1), TextureRef{}, step.source};
        memcpy(&*folded.texture, step.data.data(), sizeof(TextureRef));
        return folded;
    }
    const bool is_scaled = is_math(step.code, Math::multiply) && steps_[step.operands[1]].constant;
    if (!is_scaled && step.code.op != Op::channel) return std::nullopt;
    std::optional<FoldedTerm> inner = fold({value.graph, step.operands[0], value.type});
    if (!inner || !inner->texture) return std::nullopt;
    if (is_scaled) {
        inner->factor *= vec3(steps_[step.operands[1]].constant.value());
        return inner;
    }
    const uint32_t which = step.code.mode;
    const bool is_plain = steps_[step.operands[0]].code.op == Op::texture;
    if (inner->is_channel || (which == 3 && !is_plain) || (which > 3 && inner->factor != vec3(inner->factor.x)))
        return std::nullopt;
    inner->factor = vec3(component(inner->factor, which));
    inner->texture->channel = which;
    inner->is_channel = true;
    return inner;
}

std::optional<std::pair<FoldedTerm, float>> GraphBuilder::fold_normal_map(Term normal) const {
    const Step& step = steps_[normal.step];
    if (step.code.op != Op::normal_map) return std::nullopt;
    const std::optional<FoldedTerm> map = fold({normal.graph, step.operands[0], TermType::color});
    const float strength = steps_[step.operands[1]].constant.value_or(vec4(0)).x;
    if (!map || !map->texture || map->is_channel || map->factor != vec3(1) || strength < 1) return std::nullopt;
    return std::pair(*map, strength);
}

// Each comes after its operands. The deepest of those goes first, so that few values wait in registers.
std::vector<Index> GraphBuilder::steps_behind(std::span<const Term> results) const {
    std::vector<Index> found;
    std::vector<bool> is_seen(steps_.size());
    std::vector<std::pair<Index, bool>> pending;  // and whether its operands are done
    for (const Term& result : results) pending.emplace_back(result.step, false);
    while (!pending.empty()) {
        const auto [i, is_ready] = pending.back();
        pending.pop_back();
        if (is_ready) found.push_back(i);
        if (is_seen[i]) continue;
        is_seen[i] = true;
        pending.emplace_back(i, true);
        std::vector<Index> operands = steps_[i].operands;
        std::ranges::stable_sort(operands, {}, [&](Index operand) { return steps_[operand].depth; });
        for (const Index operand : operands) pending.emplace_back(operand, false);
    }
    return found;
}

bool GraphBuilder::needs_tangents(std::span<const Term> results) const {
    return std::ranges::any_of(steps_behind(results), [&](Index i) {
        const Instruction& code = steps_[i].code;
        return code.op == Op::normal_map ||
               (code.op == Op::source && static_cast<Source>(code.mode) == Source::tangent);
    });
}

float GraphBuilder::guess_mean(Term value) const {
    constexpr uint32_t kTrials = 32;
    const std::vector<Index> order = steps_behind({&value, 1});
    std::vector<vec4> values(steps_.size());
    float sum = 0;
    for (uint32_t trial = 0; trial < kTrials; ++trial) {
        for (const Index i : order) {
            const Step& step = steps_[i];
            const bool is_backfacing =
                step.code.op == Op::source && static_cast<Source>(step.code.mode) == Source::backfacing;
            if (step.constant || step.code.op == Op::ray_is || is_backfacing) {
                values[i] = step.constant.value_or(vec4(0));
            } else if (reads_the_point(step.code.op)) {
                values[i] = vec4(to_unit_float(hash(trial, i)));
            } else {
                values[i] =
                    compute(step.code, OnHost::span(step.data), [&](size_t k) { return values[step.operands.at(k)]; });
            }
        }
        sum += clamp(average(values[value.step]), 0, 1e15f);
    }
    return sum / kTrials;
}

uint32_t GraphBuilder::write(std::span<const Term> results, GraphWords& words) const {
    const std::vector<Index> order = steps_behind(results);
    std::map<Index, Index> last_users;
    for (const Index i : order) {
        for (const Index operand : steps_[i].operands) last_users[operand] = i;
    }
    std::map<Index, uint8_t> registers;
    std::set<uint8_t> free;
    for (size_t r = 0; r < kGraphRegisters; ++r) {
        if (r >= results.size()) free.insert(r);
        if (r < results.size() && !steps_[results[r].step].constant) registers.try_emplace(results[r].step, r);
    }

    // An operand that is not used reads the word before the instruction's data, so there has to be one.
    if (words.empty()) words.emplace_back();
    std::vector<Instruction> program;
    const auto emit = [&](Instruction code, std::span<const Index> operands, const GraphWords& data) {
        std::array<uint8_t, kMostOperands> places{};
        places.fill(kGraphRegisters);
        for (size_t k = operands.size(); k-- > 0;) {
            const auto before =
                std::ranges::count_if(operands.first(k), [&](Index i) { return steps_[i].constant.has_value(); });
            if (const std::optional<vec4>& value = steps_[operands[k]].constant) words.push_back(to_word(*value));
            places.at(k) = steps_[operands[k]].constant ? kGraphRegisters + before : registers.at(operands[k]);
        }
        code.operands = blitray::bit_cast<uint64_t>(places);
        code.data = words.size();
        words.insert(words.end(), data.begin(), data.end());
        return &program.emplace_back(code);
    };
    for (const Index i : order) {
        const Step& step = steps_[i];
        if (step.constant) continue;
        Instruction* code = emit(step.code, step.operands, step.data);
        for (const Index operand : step.operands) {
            if (!steps_[operand].constant && last_users[operand] == i && registers[operand] >= results.size())
                free.insert(registers[operand]);
        }
        if (!registers.contains(i) && free.empty())
            throw Error(fmt::format("the graph is past the limit of {} values at once", kGraphRegisters));
        if (!registers.contains(i)) registers[i] = free.extract(free.begin()).value();
        code->target = registers[i];
    }
    for (size_t r = 0; r < results.size(); ++r) {
        if (steps_[results[r].step].constant || registers[results[r].step] != r)
            emit({Op::copy, 0, 0, 0, 0, {}}, {&results[r].step, 1}, {})->target = r;
    }
    program.emplace_back();
    const auto start = static_cast<uint32_t>(words.size());
    for (const Instruction& code : program) words.push_back(bit_cast<Float4>(code));
    return start;
}

}  // namespace blitray
