#include "scene/field_text.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace blitray {
namespace {

// Zero unless the text starts with a well-formed character beyond ASCII.
size_t wide_character_length(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > text.size()) return 0;
    uint32_t code = lead & 0x7fu >> length;
    for (size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= kLeast[length] && code <= 0x10ffff && code >> 11 != 0x1b ? length : 0;
}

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
        channel == Channel::by_use ? "" : fmt::format(", channel = \"{}\"", "rgba"[static_cast<int>(channel)]);
    return fmt::format("{{ texture = {}, factor = {}{} }}", name, compact_text(input.factor), part);
}

}  // namespace

void append_utf8(std::string& text, uint32_t code) {
    const int extra = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
    constexpr uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(kLeads[extra] | code >> 6 * extra);
    for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string quote(std::string_view text) {
    std::string result = "\"";
    for (size_t i = 0; i < text.size();) {
        const auto byte = static_cast<uint8_t>(text[i]);
        const size_t wide = wide_character_length(text.substr(i));
        if (wide == 0 && (byte < 0x20 || byte >= 0x7f)) {
            result += fmt::format("\\u{:04x}", byte);
        } else {
            if (byte == '"' || byte == '\\') result += '\\';
            result += text.substr(i, std::max<size_t>(wide, 1));
        }
        i += std::max<size_t>(wide, 1);
    }
    return result + '"';
}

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
        case FieldKind::choice: {
            int32_t choice = 0;
            memcpy(&choice, storage, sizeof choice);
            return quote(field.choices.at(choice));
        }
        case FieldKind::text: return quote(stored<std::string>(storage));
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
