// The named, typed values that pbrt and Mitsuba attach to their objects.
#pragma once

#include <glm/mat4x4.hpp>

#include "formats/loading.h"
#include "formats/mention.h"
#include "scene/scene.h"

namespace blitray {

struct Parameter {
    std::string name;
    std::string type;  // as the format spells it
    Location location;
    std::vector<double> numbers;
    std::vector<std::string> texts;
    Mention mention{};

    [[noreturn]] void refuse(std::string_view expected) const;
    Cost cost_of_copy() const;
};

// Reading one uses it, so a value is only read where it has an effect.
class Parameters {
public:
    std::vector<Parameter> all;

    // Null if absent. The last of a name counts.
    const Parameter* find(std::string_view name) const;
    // Does not use it.
    const Parameter* peek(std::string_view name) const;
    bool has(std::string_view name) const { return peek(name) != nullptr; }

    float number(std::string_view name, float fallback) const;
    // Refuses one outside the range.
    float number(std::string_view name, float fallback, float low, float high) const;
    bool flag(std::string_view name, bool fallback) const;
    std::string text(std::string_view name, const std::string& fallback = "") const;
    vec3 point(std::string_view name, vec3 fallback) const;
    glm::dmat4 matrix(std::string_view name) const;

    // In groups of N.
    template <int N>
    std::vector<glm::vec<N, float>> list(std::string_view name) const {
        const Parameter* parameter = find(name);
        if (parameter == nullptr) return {};
        if (parameter->numbers.size() % N != 0)
            parameter->refuse("a list of numbers in groups of " + std::to_string(N));
        std::vector<glm::vec<N, float>> values(parameter->numbers.size() / N);
        for (size_t i = 0; i < parameter->numbers.size(); ++i)
            values[i / N][static_cast<int>(i % N)] = static_cast<float>(parameter->numbers[i]);
        return values;
    }

    // For what changes no picture, such as the name of an output file.
    void pass_over(std::initializer_list<std::string_view> names) const;
    // For what only has one of these values here. Numbers are compared as fmt writes them.
    void pass_over_if(std::string_view name, std::initializer_list<std::string_view> values) const;
    // For those of an object that has been warned of as a whole.
    void pass_over_all() const;

    // `owner` is as in "a 'sphere' shape".
    void mention_all(std::string_view owner, Warnings& warnings);
};

// The colour of pairs of wavelength and value, which is zero beyond them. As a reflectance, a flat spectrum gives grey.
vec3 sampled_spectrum_color(const Parameter& parameter, bool is_reflectance);

// Reads such pairs from a text file.
std::vector<double> read_spectrum_file(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
