// Prints docs/scene.schema.json from the field table.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scene/field_text.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

std::string number_schema(const Field& field, bool may_be_zero = false) {
    const Range& range = field.range;
    const bool whole = field.kind == FieldKind::integer || field.kind == FieldKind::resolution;
    std::string schema = fmt::format(R"("type": "{}")", whole ? "integer" : "number");
    if (range.low > -kLargestNumber) schema += fmt::format(R"(, "minimum": {:.10g})", range.low);
    if (range.high < kLargestNumber) schema += fmt::format(R"(, "maximum": {:.10g})", range.high);
    return range.excludes_zero && !may_be_zero ? schema + R"(, "not": {"const": 0})" : schema;
}

std::string list_schema(const std::string& item, int least, int most) {
    return fmt::format(R"("type": "array", "items": {{{}}}, "minItems": {}, "maxItems": {})", item, least, most);
}

std::string any_of(std::initializer_list<std::string> schemas) {
    return fmt::format(R"("anyOf": [{{{}}}])", fmt::join(schemas, "}, {"));
}

std::string value_schema(const Field& field) {
    std::string number = number_schema(field);
    std::string text = R"("type": "string")";
    std::string color = any_of({number, list_schema(number, 3, 3), text + R"(, "pattern": "^#[0-9a-fA-F]{6}$")"});
    const auto input = [&](const std::string& factor, std::string_view more) {
        return any_of(
            {factor, text,
             fmt::format(R"("type": "object", "additionalProperties": false, "properties": {{"texture": {{{}}}, )"
                         R"("factor": {{{}}}{}}})",
                         text, factor, more)});
    };
    switch (field.kind) {
        case FieldKind::flag: return R"("type": "boolean")";
        case FieldKind::integer:
        case FieldKind::number: return number;
        case FieldKind::pair: return any_of({number, list_schema(number, 2, 2)});
        case FieldKind::resolution: return list_schema(number, 2, 2);
        case FieldKind::vector: return list_schema(number_schema(field, true), 3, 3);
        case FieldKind::triple: return any_of({number, list_schema(number, 3, 3)});
        case FieldKind::extent: return any_of({number, list_schema(number, 2, 3)});
        case FieldKind::color: return color;
        case FieldKind::matrix: return list_schema(list_schema(number, 4, 4), 3, 4);
        case FieldKind::distortion: return list_schema(number, 0, 14);
        case FieldKind::stops: return list_schema(list_schema(color, 2, 3), 1, 1024);
        case FieldKind::keyframes: return R"("type": "array", "items": {"type": "object", "required": ["frame"]})";
        case FieldKind::choice: return fmt::format(R"("enum": ["{}"])", fmt::join(field.choices, R"(", ")"));
        case FieldKind::scalar_input:
            return input(number, R"(, "channel": {"enum": ["r", "g", "b", "a", "auto", "luminance", "mean"]})");
        case FieldKind::color_input: return input(color, "");
        default: return field.is_list ? any_of({text, R"("type": "array", "items": {"type": "string"})"}) : text;
    }
}

template <class T>
std::string table_schema(std::string_view name, FieldTable fields = fields_of<T>()) {
    std::vector<std::string> properties;
    if (std::is_base_of_v<Named, T>) {
        properties.emplace_back(R"(      "name": {"type": "string"})");
        fields.insert(fields.end(), fields_of<ImportedChange>().begin(), fields_of<ImportedChange>().end());
    }
    for (const Field& field : fields) {
        const std::string help =
            field.unit.empty() ? std::string(field.help) : fmt::format("{} ({})", field.help, field.unit);
        properties.push_back(
            fmt::format(R"(      "{}": {{"description": {}, {}}})", field.key, quote(help), value_schema(field)));
    }
    return fmt::format(
        "    \"{}\": {{\"type\": \"object\", \"additionalProperties\": false, \"properties\": {{\n{}\n    }}}}", name,
        fmt::join(properties, ",\n"));
}

std::string reference(std::string_view name) { return fmt::format(R"("$ref": "#/definitions/{}")", name); }

// A texture is plain, or a node of one of the types.
std::string texture_schemas() {
    std::vector<std::string> schemas = {table_schema<SceneTexture>("plain_texture")};
    std::vector<std::string> kinds = {reference("plain_texture")};
    for (const NodeDescription& node : node_descriptions()) {
        FieldTable fields = node.fields;
        fields[0].choices = {node.name};
        schemas.push_back(table_schema<SceneTexture>(fmt::format("{}_node", node.name), fields));
        kinds.push_back(reference(fmt::format("{}_node", node.name)));
    }
    return fmt::format("{},\n    \"texture\": {{\"anyOf\": [{{{}}}]}}", fmt::join(schemas, ",\n"),
                       fmt::join(kinds, "}, {"));
}

// As [kind.NAME], as [[kind]], and for some as a lone [kind].
std::string items_schema(std::string_view name, bool may_stand_alone) {
    const std::string by_name = fmt::format(R"("type": "object", "additionalProperties": {{{}}})", reference(name));
    const std::string listed = fmt::format(R"("type": "array", "items": {{{}}})", reference(name));
    return may_stand_alone ? any_of({reference(name), by_name, listed}) : any_of({by_name, listed});
}

}  // namespace
}  // namespace blitray

int main() {
    using namespace blitray;
    std::vector<std::string> sections = {
        fmt::format(R"(    "version": {{"type": "integer", "minimum": 1, "maximum": {}}})", kSceneFormatVersion)};
    const auto add = [&](std::string_view key, const std::string& schema) {
        sections.push_back(fmt::format(R"(    "{}": {{{}}})", key, schema));
    };
    for (const char* key : {"import", "render", "environment", "fog"}) add(key, reference(key));
    for (const char* key : {"texture", "material"}) add(key, items_schema(key, false));
    for (const char* key : {"camera", "light", "node"}) add(key, items_schema(key, true));
    add("collider", items_schema("node", true));
    const std::string tables[] = {table_schema<RenderSettings>("render"),  table_schema<Environment>("environment"),
                                  table_schema<SceneFog>("fog"),           texture_schemas(),
                                  table_schema<SceneMaterial>("material"), table_schema<SceneCamera>("camera"),
                                  table_schema<SceneLight>("light"),       table_schema<Node>("node"),
                                  table_schema<SceneImport>("import")};
    fmt::print(R"({{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "$comment": "Written by `build/scene_schema > docs/scene.schema.json` from src/scene/field_table.cpp.",
  "title": "A blitray scene",
  "type": "object",
  "additionalProperties": false,
  "properties": {{
{}
  }},
  "definitions": {{
{}
  }}
}}
)",
               fmt::join(sections, ",\n"), fmt::join(tables, ",\n"));
}
