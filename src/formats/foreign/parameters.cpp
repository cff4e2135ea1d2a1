#include "formats/foreign/parameters.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/text_cursor.h"
#include "scene/spectrum.h"

namespace blitray {

void Parameter::refuse(std::string_view expected) const {
    throw Error(location, fmt::format("'{}' must be {}", name, expected));
}

Cost Parameter::cost_of_copy() const {
    Cost cost = Cost::of_bytes(sizeof(Parameter) + name.size() + sizeof(double) * numbers.size());
    for (const std::string& text : texts) cost += Cost::of_bytes(sizeof(std::string) + text.size());
    return cost;
}

const Parameter* Parameters::find(std::string_view name) const {
    const Parameter* found = nullptr;
    for (const Parameter& parameter : all) {
        if (parameter.name != name) continue;
        parameter.mention.use();
        found = &parameter;
    }
    return found;
}

const Parameter* Parameters::peek(std::string_view name) const {
    const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Parameter& p) { return p.name == name; });
    return found == all.rend() ? nullptr : &*found;
}

float Parameters::number(std::string_view name, float fallback) const { return number(name, fallback, -1e15f, 1e15f); }

float Parameters::number(std::string_view name, float fallback, float low, float high) const {
    const Parameter* parameter = find(name);
    if (parameter == nullptr) return fallback;
    if (parameter->numbers.size() != 1) parameter->refuse("one number");
    const auto value = static_cast<float>(parameter->numbers[0]);
    if (value < low || value > high) parameter->refuse(fmt::format("between {} and {}", low, high));
    return value;
}

bool Parameters::flag(std::string_view name, bool fallback) const {
    const std::string value = lower_case(text(name, fallback ? "true" : "false"));
    if (value != "true" && value != "false") find(name)->refuse("true or false");
    return value == "true";
}

std::string Parameters::text(std::string_view name, const std::string& fallback) const {
    const Parameter* parameter = find(name);
    if (parameter == nullptr) return fallback;
    if (parameter->texts.size() != 1) parameter->refuse("one piece of text");
    return parameter->texts[0];
}

vec3 Parameters::point(std::string_view name, vec3 fallback) const {
    const Parameter* parameter = find(name);
    if (parameter == nullptr) return fallback;
    if (parameter->numbers.size() != 3) parameter->refuse("three numbers");
    return list<3>(name)[0];
}

glm::dmat4 Parameters::matrix(std::string_view name) const {
    glm::dmat4 matrix(1);
    const Parameter* parameter = find(name);
    if (parameter == nullptr) return matrix;
    if (parameter->numbers.size() != 16) parameter->refuse("a transform");
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = parameter->numbers[i];
    return matrix;
}

void Parameters::pass_over(std::initializer_list<std::string_view> names) const {
    for (const std::string_view name : names) find(name);
}

void Parameters::pass_over_if(std::string_view name, std::initializer_list<std::string_view> values) const {
    const Parameter* given = peek(name);
    if (given == nullptr || given->numbers.size() + given->texts.size() != 1) return;
    const std::string value = given->texts.empty() ? fmt::format("{}", given->numbers[0]) : lower_case(given->texts[0]);
    if (std::ranges::count(values, value) > 0) find(name);
}

void Parameters::pass_over_all() const {
    for (const Parameter& parameter : all) parameter.mention.use();
}

void Parameters::mention_all(std::string_view owner, Warnings& warnings) {
    for (Parameter& parameter : all) {
        parameter.mention = {warnings, parameter.location,
                             fmt::format("'{}' of {}", shortened(parameter.name, 80), shortened(owner, 80))};
    }
}

vec3 sampled_spectrum_color(const Parameter& parameter, bool is_reflectance) {
    const std::vector<double>& pairs = parameter.numbers;
    bool rising = !pairs.empty() && pairs.size() % 2 == 0;
    for (size_t i = 2; rising && i < pairs.size(); i += 2) rising = pairs[i] >= pairs[i - 2];
    if (!rising) parameter.refuse("pairs of a rising wavelength and a value");
    // A reflectance is seen in daylight, which sRGB takes for white.
    const auto light = [&](float nanometres) { return is_reflectance ? daylight(nanometres) : 1; };
    size_t next = 0;
    const vec3 color = spectrum_to_rgb([&](float nanometres) {
        while (next < pairs.size() && pairs[next] < nanometres) next += 2;
        if (next == pairs.size() || nanometres < pairs[0]) return 0.0f;
        // A step of the sum that straddles an end is half inside.
        if (next == 0) return 0.5f * static_cast<float>(pairs[1]) * light(nanometres);
        if (nanometres == pairs[pairs.size() - 2]) return 0.5f * static_cast<float>(pairs.back()) * light(nanometres);
        const double share = (nanometres - pairs[next - 2]) / (pairs[next] - pairs[next - 2]);
        return static_cast<float>(pairs[next - 1] + share * (pairs[next + 1] - pairs[next - 1])) * light(nanometres);
    });
    return is_reflectance ? color / spectrum_to_rgb(daylight) : color;
}

std::vector<double> read_spectrum_file(const std::filesystem::path& file, Loading& loading) {
    const std::string contents = loading.read_text(file);
    TextCursor text(file.string(), contents);
    std::vector<double> numbers;
    for (std::string_view word = text.next_word(); !word.empty(); word = text.next_word())
        numbers.push_back(text.number(word));
    return numbers;
}

}  // namespace blitray
