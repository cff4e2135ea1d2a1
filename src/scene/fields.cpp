#include "scene/fields.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>
#include "kernels/shading/srgb.h"
#include "scene/key_advice.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

std::string describe(const Value& value) {
    if (const auto* flag = value.as<bool>()) return *flag ? "true" : "false";
    if (const auto* number = value.as<double>()) return fmt::format("{}", *number);
    if (const auto* text = value.as<std::string>()) return fmt::format("the text \"{}\"", *text);
    if (const auto* list = value.as<Value::List>()) return fmt::format("a list of {}", list->size());
    return "a table";
}

bool is_hex_color(const std::string& text) { return text.starts_with('#'); }

// Reads the values of one field.
class FieldParser {
public:
    FieldParser(const Field& field, const AssignContext& context) : field_(field), context_(context) {}

    [[noreturn]] void refuse(const Value& value, std::string_view expected, std::string_view hint = "") const {
        throw Error(value.location,
                    fmt::format("'{}' must be {}, not {}{}", field_.key, expected, describe(value), hint));
    }

    template <class T>
    const T& expect(const Value& value, std::string_view expected) const {
        const T* typed = value.as<T>();
        if (typed == nullptr) refuse(value, expected);
        return *typed;
    }

    double number(const Value& value, bool zero_allowed = false) const {
        const double x = expect<double>(value, "a number");
        if (!std::isfinite(x)) refuse(value, "a finite number");
        const Range& range = field_.range;
        const bool zero_refused = range.excludes_zero && !zero_allowed;
        if (x >= range.low && x <= range.high && !(zero_refused && std::abs(x) < 1 / kLargestNumber)) return x;
        if (x >= range.low && x <= range.high && range.low < 0) refuse(value, "other than 0");
        if (range.high < kLargestNumber || x > range.high || range.low == -kLargestNumber) {
            refuse(value, fmt::format("between {:.10g} and {:.10g}{}", range.low, range.high,
                                      zero_refused ? ", and not 0" : ""));
        }
        refuse(value, zero_refused ? "greater than 0" : fmt::format("at least {}", range.low));
    }

    int integer(const Value& value) const {
        const double x = number(value);
        if (x != std::floor(x)) refuse(value, "a whole number");
        return static_cast<int>(x);
    }

    const Value::List& list(const Value& value, size_t count, std::string_view expected) const {
        const auto& items = expect<Value::List>(value, expected);
        if (items.size() != count) {
            refuse(
                value, expected,
                items.size() > count && items.size() <= 2 * count ? " (write decimals with a point, not a comma)" : "");
        }
        return items;
    }

    vec2 pair(const Value& value) const {
        if (value.as<double>() != nullptr) return vec2(static_cast<float>(number(value)));
        const Value::List& items = list(value, 2, "a number or [u, v]");
        return {number(items[0]), number(items[1])};
    }

    vec3 vector(const Value& value) const {
        const Value::List& items = list(value, 3, "[x, y, z]");
        const vec3 v(number(items[0], true), number(items[1], true), number(items[2], true));
        if (field_.range.excludes_zero && v == vec3(0)) {
            throw Error(value.location, fmt::format("'{}' is a direction, so it cannot be [0, 0, 0]", field_.key));
        }
        return v;
    }

    vec3 triple(const Value& value, std::string_view expected) const {
        if (value.as<double>() != nullptr) return vec3(static_cast<float>(number(value)));
        const Value::List& items = list(value, 3, expected);
        return {number(items[0]), number(items[1]), number(items[2])};
    }

    vec3 extent(const Value& value) const {
        const auto* items = value.as<Value::List>();
        if (items != nullptr && items->size() == 2) return {number(items->front()), 1, number(items->back())};
        return triple(value, "a number, [x, z] or [x, y, z]");
    }

    vec3 color(const Value& value) const {
        constexpr std::string_view kExpected = "[r, g, b], one number or \"#rrggbb\"";
        const auto* text = value.as<std::string>();
        if (text == nullptr) return triple(value, kExpected);
        uint32_t rgb = 0;
        const char* end = text->data() + text->size();
        if (!is_hex_color(*text) || text->size() != 7 || std::from_chars(text->data() + 1, end, rgb, 16).ptr != end) {
            refuse(value, kExpected);
        }
        return srgb_to_linear(vec3(rgb >> 16, rgb >> 8 & 0xffu, rgb & 0xffu) / 255.0f);
    }

    glm::mat4 matrix(const Value& value) const {
        constexpr std::string_view kExpected = "three rows of four numbers";
        const auto& rows = expect<Value::List>(value, kExpected);
        if (rows.size() != 3 && rows.size() != 4) refuse(value, kExpected);
        glm::mat4 m(1);
        for (int row = 0; row < static_cast<int>(rows.size()); ++row) {
            const Value::List& items = list(rows[row], 4, kExpected);
            for (int column = 0; column < 4; ++column) m[column][row] = static_cast<float>(number(items[column]));
        }
        if (vec4(m[0][3], m[1][3], m[2][3], m[3][3]) != vec4(0, 0, 0, 1)) {
            throw Error(rows[3].location, "the fourth row of a matrix must be [0, 0, 0, 1]");
        }
        return m;
    }

    Distortion distortion(const Value& value) const {
        constexpr std::string_view kExpected = "a list of up to 14 numbers";
        const auto& items = expect<Value::List>(value, kExpected);
        Distortion result;
        if (items.size() > std::size(result.coefficients)) refuse(value, kExpected);
        for (size_t i = 0; i < items.size(); ++i) result.coefficients[i] = static_cast<float>(number(items[i]));
        return result;
    }

    RampStops stops(const Value& value) const {
        constexpr size_t kMostStops = 1024;
        constexpr std::string_view kExpected = "a list of up to 1,024 [place, colour] or [place, colour, alpha]";
        const auto& items = expect<Value::List>(value, kExpected);
        if (items.empty() || items.size() > kMostStops) refuse(value, kExpected);
        RampStops stops;
        for (const Value& item : items) {
            const auto& parts = expect<Value::List>(item, kExpected);
            if (parts.size() != 2 && parts.size() != 3) refuse(item, kExpected);
            stops.push_back({static_cast<float>(number(parts[0])), color(parts[1]),
                             parts.size() == 3 ? static_cast<float>(number(parts[2])) : 1});
        }
        std::ranges::stable_sort(stops, {}, &RampStop::place);
        return stops;
    }

    Keyframes keyframes(const Value& value) const {
        constexpr std::string_view kExpected = "a list of tables such as { frame = 1, position = [0, 1, 0] }";
        std::vector<std::pair<float, const Value::Table*>> frames;
        for (const Value& item : expect<Value::List>(value, kExpected)) {
            const auto& keys = expect<Value::Table>(item, kExpected);
            const auto frame = std::ranges::find(keys, "frame", &Assignment::key);
            if (frame == keys.end()) throw Error(item.location, "a keyframe needs a 'frame'");
            frames.emplace_back(number(frame->value), &keys);
        }
        std::ranges::stable_sort(frames, {}, &decltype(frames)::value_type::first);
        Keyframes result;
        for (const auto& [frame, keys] : frames) {
            for (const Assignment& key : *keys) {
                if (key.key != "frame") add_key(result, frame, key);
            }
        }
        return result;
    }

    int32_t choice(const Value& value, const std::vector<std::string_view>& choices, std::string_view what) const {
        const std::string& text =
            expect<std::string>(value, fmt::format("one of \"{}\"", fmt::join(choices, "\", \"")));
        const auto found = std::find(choices.begin(), choices.end(), lower_case(text));
        if (found == choices.end()) {
            throw Error(value.location, fmt::format("unknown {} '{}'{}", what, text, suggestion(text, choices)));
        }
        return static_cast<int32_t>(found - choices.begin());
    }

    // An empty name refers to nothing.
    Index reference(const Value& value, const NameIndex& names) const {
        const auto& name = expect<std::string>(value, "a name in quotes");
        return name.empty() ? kNone : names.at(name, value.location);
    }

    // A factor or a texture alone replaces the whole input. A table changes only the parts that it names.
    template <class Input>
    void input(const Value& value, Input& input) const {
        constexpr bool kIsColor = std::is_same_v<Input, ColorInput>;
        const auto factor = [&](const Value& given) {
            if constexpr (kIsColor) {
                return color(given);
            } else {
                return static_cast<float>(number(given));
            }
        };
        const auto use_texture = [&](const Value& given) {
            if (input.texture == kNone) input.factor = decltype(input.factor)(neutral_factor());
            input.texture = reference(given, context_.names.textures);
        };
        const auto* text = value.as<std::string>();
        const auto* parts = value.as<Value::Table>();
        if (text != nullptr && !is_hex_color(*text)) {
            input = {};
            use_texture(value);
        } else if (parts == nullptr) {
            input = {factor(value)};
        } else {
            for (const Assignment& part : *parts) {
                if (part.key == "texture") use_texture(part.value);
            }
            for (const Assignment& part : *parts) {
                if (part.key == "factor") {
                    input.factor = factor(part.value);
                } else if (part.key != "texture") {
                    set_channel(part, input);
                }
            }
        }
    }

private:
    void add_key(Keyframes& keyframes, float frame, const Assignment& key) const {
        const Field* keyed = find_field(field_.keyed(), key.key);
        if (keyed == nullptr)
            throw Error(key.location, fmt::format("unknown key '{}'{}", key.key, suggest_key(field_.keyed(), key.key)));
        glm::mat4 numbers(0);
        ColorInput color{};
        ScalarInput scalar{};
        void* storage = keyed->kind == FieldKind::color_input ? static_cast<void*>(&color) : &numbers;
        if (keyed->kind == FieldKind::scalar_input) storage = &scalar;
        if (animated_numbers(*keyed) > 0) assign_field(*keyed, storage, key.value, context_);
        if (animated_numbers(*keyed) == 0 || color.texture != kNone || scalar.texture != kNone)
            throw Error(key.location,
                        fmt::format("a keyframe holds numbers that can be blended, and this '{}' has none", key.key));
        set_key(keyframes, *keyed, frame, storage);
    }

    // The factor that goes with a texture given alone: 1 for a share or a colour, something visible for a height.
    float neutral_factor() const {
        if (field_.unit == "m" && field_.kind == FieldKind::scalar_input) return 0.01f;
        return field_.unit == "nm" ? SceneMaterial{}.iridescence_thickness.factor : 1;
    }

    template <class Input>
    void set_channel(const Assignment& part, Input& input) const {
        std::vector<std::string_view> keys = {"texture", "factor"};
        if constexpr (std::is_same_v<Input, ScalarInput>) {
            keys.emplace_back("channel");
            if (part.key == "channel") {
                input.channel = static_cast<Channel>(
                    choice(part.value, {std::begin(kChannelNames), std::end(kChannelNames)}, "channel"));
                return;
            }
        }
        throw Error(part.location,
                    fmt::format("'{}' has no part '{}'{}", field_.key, part.key, suggestion(part.key, keys)));
    }

    const Field& field_;
    const AssignContext& context_;
};

template <class T>
void put(void* storage, T value) {
    *static_cast<T*>(storage) = std::move(value);
}

void for_each_texture_in(const FieldTable& table, void* object, const std::function<void(Index&)>& visit) {
    for (const Field& field : table) {
        if (!field.storage) continue;
        void* storage = field.storage(object);
        Index* texture = nullptr;
        if (field.kind == FieldKind::texture) texture = static_cast<Index*>(storage);
        if (field.kind == FieldKind::scalar_input) texture = &static_cast<ScalarInput*>(storage)->texture;
        if (field.kind == FieldKind::color_input) texture = &static_cast<ColorInput*>(storage)->texture;
        if (texture != nullptr && *texture != kNone) visit(*texture);
    }
}

}  // namespace

const Field* find_field(const FieldTable& table, std::string_view key) {
    const auto found = std::find_if(table.begin(), table.end(), [&](const Field& field) { return field.key == key; });
    return found == table.end() ? nullptr : &*found;
}

std::vector<std::string> lines_of(const std::string& list) {
    std::vector<std::string> lines;
    std::istringstream in(list);
    for (std::string line; std::getline(in, line);) {
        if (!line.empty()) lines.push_back(line);
    }
    return lines;
}

void assign_field(const Field& field, void* storage, const Value& value, const AssignContext& context) {
    const FieldParser parse(field, context);
    switch (field.kind) {
        case FieldKind::flag: return put(storage, parse.expect<bool>(value, "true or false"));
        case FieldKind::integer: return put(storage, parse.integer(value));
        case FieldKind::number: return put(storage, static_cast<float>(parse.number(value)));
        case FieldKind::pair: return put(storage, parse.pair(value));
        case FieldKind::resolution: {
            const Value::List& items = parse.list(value, 2, "[width, height]");
            return put(storage, glm::ivec2(parse.integer(items[0]), parse.integer(items[1])));
        }
        case FieldKind::vector: return put(storage, parse.vector(value));
        case FieldKind::triple: return put(storage, parse.triple(value, "a number or [x, y, z]"));
        case FieldKind::extent: return put(storage, parse.extent(value));
        case FieldKind::color: return put(storage, parse.color(value));
        case FieldKind::matrix: return put(storage, parse.matrix(value));
        case FieldKind::distortion: return put(storage, parse.distortion(value));
        case FieldKind::stops: return put(storage, parse.stops(value));
        case FieldKind::keyframes: return put(storage, parse.keyframes(value));
        case FieldKind::choice: {
            const int32_t choice = parse.choice(value, field.choices, field.key);
            memcpy(storage, &choice, sizeof choice);
            return;
        }
        case FieldKind::text: {
            const auto* list = field.is_list ? value.as<Value::List>() : nullptr;
            std::string lines;
            for (const Value& each : list != nullptr ? *list : Value::List{value})
                lines += (lines.empty() ? "" : "\n") + parse.expect<std::string>(each, "text in quotes");
            return put(storage, lines);
        }
        case FieldKind::file: {
            const auto& name = parse.expect<std::string>(value, "a path in quotes");
            return put(storage, name.empty() ? std::filesystem::path() : context.folder / name);
        }
        case FieldKind::texture: return put(storage, parse.reference(value, context.names.textures));
        case FieldKind::material: return put(storage, parse.reference(value, context.names.materials));
        case FieldKind::node: return put(storage, parse.reference(value, context.names.nodes));
        case FieldKind::scalar_input: return parse.input(value, *static_cast<ScalarInput*>(storage));
        case FieldKind::color_input: return parse.input(value, *static_cast<ColorInput*>(storage));
    }
}

void assign_fields(const FieldTable& table, void* object, const Value::Table& assignments,
                   const AssignContext& context) {
    for (const Assignment& assignment : assignments) {
        const Field* field = find_field(table, assignment.key);
        if (field == nullptr) continue;
        const FieldParser parse(*field, context);
        for (const Track& track :
             field->kind == FieldKind::keyframes ? parse.keyframes(assignment.value) : Keyframes()) {
            if (track.field->implies) track.field->implies(object, 0);
        }
        if (!field->implies) continue;
        double value = 0;
        if (!field->storage) {
            value = field->kind == FieldKind::choice ? parse.choice(assignment.value, field->choices, field->key)
                                                     : parse.number(assignment.value);
        }
        field->implies(object, static_cast<float>(value));
    }
    for (const Assignment& assignment : assignments) {
        const Field* field = find_field(table, assignment.key);
        if (field != nullptr && field->storage) assign_field(*field, field->storage(object), assignment.value, context);
    }
}

const FieldTable& fields_of(const SceneTexture& texture) {
    return texture.pattern == Pattern::node ? description_of(texture.node.type).fields : fields_of<SceneTexture>();
}

void for_each_texture(SceneMaterial& material, const std::function<void(Index&)>& visit) {
    for_each_texture_in(fields_of<SceneMaterial>(), &material, visit);
}

void for_each_texture(SceneTexture& node, const std::function<void(Index&)>& visit) {
    if (node.pattern == Pattern::node) for_each_texture_in(fields_of(node), &node, visit);
}

// Finding an index changes nothing, which the field table has no way to say.
void for_each_used_texture(const Scene& scene, const std::function<void(Index, const std::string&)>& visit) {
    std::set<Index> seen;
    const auto use = [&](Index root, std::string_view kind, const std::string& name) {
        if (root == kNone) return;
        const std::string user = name.empty() ? std::string(kind) : fmt::format("{} '{}'", kind, name);
        for (std::vector<Index> pending = {root}; !pending.empty();) {
            const Index index = pending.back();
            pending.pop_back();
            visit(index, user);
            for_each_texture(const_cast<SceneTexture&>(scene.textures[index]), [&](Index input) {
                if (seen.insert(input).second) pending.push_back(input);
            });
        }
    };
    for (const SceneMaterial& material : scene.materials)
        for_each_texture(const_cast<SceneMaterial&>(material), [&](Index i) { use(i, "material", material.name); });
    for (const SceneLight& light : scene.lights) use(light.profile, "light", light.name);
    if (scene.environment.type == EnvironmentType::graph) use(scene.environment.graph, "the environment", "");
}

}  // namespace blitray
