// Prints docs/scene-keys.md from the field table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include "scene/field_text.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

std::string_view type_text(const Field& field) {
    switch (field.kind) {
        case FieldKind::flag: return "true or false";
        case FieldKind::integer: return "whole number";
        case FieldKind::number: return "number";
        case FieldKind::pair: return "number or [u, v]";
        case FieldKind::resolution: return "[width, height]";
        case FieldKind::vector: return "[x, y, z]";
        case FieldKind::triple: return "number or [x, y, z]";
        case FieldKind::extent: return "number, [x, z] or [x, y, z]";
        case FieldKind::color: return "colour";
        case FieldKind::matrix: return "3 rows of 4";
        case FieldKind::distortion: return "up to 14 numbers";
        case FieldKind::stops: return "stops";
        case FieldKind::keyframes: return "keyframes";
        case FieldKind::file: return "path";
        case FieldKind::texture: return "texture";
        case FieldKind::material: return "material";
        case FieldKind::node: return "node";
        case FieldKind::scalar_input: return "number or texture";
        case FieldKind::color_input: return field.is_vector ? "vector or texture" : "colour or texture";
        default: return field.is_list ? "text, or a list of it" : "text";
    }
}

std::string value_text(const Field& field) {
    if (field.kind == FieldKind::choice) return fmt::format("`{}`", fmt::join(field.choices, "`, `"));
    const Range& range = field.range;
    std::string text(type_text(field));
    if (range.high < kLargestNumber) {
        text += fmt::format(", {}{:.10g} to {:.10g}", range.excludes_zero ? "above " : "", range.low, range.high);
    } else if (range.low == 0) {
        text += range.excludes_zero ? ", above 0" : ", from 0";
    } else if (range.excludes_zero) {
        text += ", not 0";
    }
    return field.unit.empty() ? text : fmt::format("{} ({})", text, field.unit);
}

std::string default_text(const Field& field, const void* storage) {
    const std::string text = field_text(field, storage, {});
    return text == R"("")" || field.kind == FieldKind::matrix ? "" : "`" + text + "`";
}

template <class T>
void print_section(std::string_view title, T defaults = {}, std::span<const Field> fields = fields_of<T>()) {
    fmt::print("\n## {}\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", title);
    for (const Field& field : fields) {
        fmt::print("| `{}` | {} | {} | {} |\n", field.key, value_text(field),
                   field.storage ? default_text(field, field.storage(&defaults)) : "", field.help);
    }
}

void print_nodes() {
    fmt::print(
        "# Nodes\n\n<!-- Written by `build/scene_keys nodes > docs/nodes.md` from src/scene/node_table.cpp. -->\n\n"
        "Every type of node, with its keys. [Graphs](graphs.md) explains how they fit together.\n");
    for (const NodeDescription& node : node_descriptions()) {
        SceneTexture defaults;
        make_node(defaults, node.defaults.type);
        print_section(fmt::format("`{}`\n\n{}", node.name, node.help), defaults, std::span(node.fields).subspan(1));
    }
}

}  // namespace
}  // namespace blitray

int main(int argc, char** /*argv*/) {
    using namespace blitray;
    if (argc > 1) {
        print_nodes();
        return 0;
    }
    fmt::print(
        "# Scene keys\n\n<!-- Written by `build/scene_keys > docs/scene-keys.md` from src/scene/field_table.cpp. "
        "-->\n\n"
        "Every key of format version {}. [Scene files](scene-format.md) explains the values and how tables fit "
        "together.\n",
        kSceneFormatVersion);
    Environment environment;
    environment.type = EnvironmentType::color;
    print_section<RenderSettings>("`[render]`");
    print_section<SceneCamera>("`[camera]`");
    print_section("`[environment]`", environment);
    print_section<SceneFog>("`[fog]`");
    print_section<SceneTexture>("`[texture.NAME]`");
    print_section<SceneMaterial>("`[material.NAME]`");
    print_section<Node>("`[[collider]]` and `[node.NAME]`");
    print_section<SceneLight>("`[[light]]`");
    print_section<SceneImport>("`[import]`");
    print_section<ImportedChange>("Any named item");
}
