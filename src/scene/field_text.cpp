#include "scene/field_text.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <span>

namespace blitray {
namespace {

template <class T>
const T& stored(const void* storage) {
    return *static_cast<const T*>(storage);
}

template <int N, class T>
std::string list_text(glm::vec<N, T> v) {
    return fmt::format("[{}]", fmt::join(&v.x, &v.x + N, ", "));
}

std::string compact_text(float x) { return fmt::format("{}", x); }
std::string compact_text(vec3 v) { return v == vec3(v.x) ? compact_text(v.x) : list_text(v); }

template <class T>
std::string name_text(const std::vector<T>& items, Index index) {
    return quote(index == kNone ? "" : items.at(index).name);
}

template <class Input>
std::string input_text(const Field& field, const Input& input, Channel channel, const Scene& scene) {
    if (input.texture == kNone) return compact_text(input.factor);
    std::string name = name_text(scene.textures, input.texture);
    // A name alone could be taken for a colour, and stands for a factor other than 1 where that is a length.
    if (input.factor == decltype(input.factor)(1) && channel == Channel::by_use && field.unit.empty() && name[1] != '#')
        return name;
    const std::string part =
        channel == Channel::by_use ? "" : fmt::format(", channel = \"{}\"", kChannelNames[static_cast<int>(channel)]);
    return fmt::format("{{ texture = {}, factor = {}{} }}", name, compact_text(input.factor), part);
}

std::string keyframes_text(const Keyframes& keyframes, const Scene& scene) {
    std::map<float, std::string> tables;
    for (const auto& [field, keys] : keyframes) {
        for (const auto& [frame, numbers] : keys) {
            const std::string value = field->kind == FieldKind::scalar_input  ? compact_text(numbers[0])
                                      : field->kind == FieldKind::color_input ? compact_text(to_vec3(numbers.data()))
                                                                              : field_text(*field, &numbers, scene);
            tables[frame] += fmt::format(", {} = {}", field->key, value);
        }
    }
    std::string text;
    for (const auto& [frame, keys] : tables) text += fmt::format("\n    {{ frame = {}{} }},", frame, keys);
    return "[" + text + (text.empty() ? "]" : "\n]");
}

}  // namespace

std::string field_text(const Field& field, const void* storage, const Scene& scene) {
    switch (field.kind) {
        case FieldKind::flag: return fmt::format("{}", stored<bool>(storage));
        case FieldKind::integer: return fmt::format("{}", stored<int>(storage));
        case FieldKind::number: return compact_text(stored<float>(storage));
        case FieldKind::pair: return list_text(stored<vec2>(storage));
        case FieldKind::resolution: return list_text(stored<glm::ivec2>(storage));
        case FieldKind::vector: return list_text(stored<vec3>(storage));
        case FieldKind::triple:
        case FieldKind::extent:
        case FieldKind::color: return compact_text(stored<vec3>(storage));
        case FieldKind::matrix: {
            const glm::mat4& m = stored<glm::mat4>(storage);
            const auto row = [&](int r) { return list_text(vec4(m[0][r], m[1][r], m[2][r], m[3][r])); };
            return fmt::format("[{}, {}, {}]", row(0), row(1), row(2));
        }
        case FieldKind::distortion: {
            std::span<const float> numbers = stored<Distortion>(storage).coefficients;
            while (!numbers.empty() && numbers.back() == 0) numbers = numbers.first(numbers.size() - 1);
            return fmt::format("[{}]", fmt::join(numbers, ", "));
        }
        case FieldKind::stops: {
            std::vector<std::string> stops;
            for (const auto& [place, color, alpha] : stored<RampStops>(storage))
                stops.push_back(fmt::format("[{}, {}{}]", place, compact_text(color),
                                            alpha == 1 ? "" : ", " + compact_text(alpha)));
            return fmt::format("[{}]", fmt::join(stops, ", "));
        }
        case FieldKind::keyframes: return keyframes_text(stored<Keyframes>(storage), scene);
        case FieldKind::choice: {
            int32_t choice = 0;
            memcpy(&choice, storage, sizeof choice);
            return quote(field.choices.at(choice));
        }
        case FieldKind::text: {
            std::vector<std::string> lines = lines_of(stored<std::string>(storage));
            if (!field.is_list || lines.size() < 2) return quote(stored<std::string>(storage));
            for (std::string& line : lines) line = quote(line);
            return fmt::format("[{}]", fmt::join(lines, ", "));
        }
        case FieldKind::file: return quote(stored<std::filesystem::path>(storage).generic_string());
        case FieldKind::texture: return name_text(scene.textures, stored<Index>(storage));
        case FieldKind::material: return name_text(scene.materials, stored<Index>(storage));
        case FieldKind::node: return name_text(scene.nodes, stored<Index>(storage));
        case FieldKind::scalar_input:
            return input_text(field, stored<ScalarInput>(storage), stored<ScalarInput>(storage).channel, scene);
        case FieldKind::color_input: return input_text(field, stored<ColorInput>(storage), Channel::by_use, scene);
    }
    return "";
}

}  // namespace blitray
