// The one description of each scene field. Scene files, --set, the inspector and the reference page all go through it.
#pragma once

#include <functional>
#include <string_view>

#include "scene/names.h"
#include "scene/value.h"

namespace blitray {

// Each with the type that it is stored as.
enum class FieldKind {
    flag,          // bool
    integer,       // int
    number,        // float
    pair,          // vec2; one number serves for both
    resolution,    // ivec2
    vector,        // vec3
    triple,        // vec3; one number serves for all
    extent,        // vec3; also [x, z]
    color,         // vec3; also a grey level or "#rrggbb"
    matrix,        // mat4
    distortion,    // Distortion; the last of its numbers may be left out
    stops,         // RampStops
    keyframes,     // Keyframes
    choice,        // an enum of 32 bits
    text,          // string
    file,          // path
    texture,       // Index
    material,      // Index
    node,          // Index
    scalar_input,  // ScalarInput
    color_input,   // ColorInput
};

// Far from overflow even when squared.
constexpr double kLargestNumber = 1e15;

struct Range {
    double low = -kLargestNumber;
    double high = kLargestNumber;
    bool excludes_zero = false;  // of a vector: not all of it may be zero
};

struct Field {
    std::string_view key;
    FieldKind kind;
    Range range;
    std::string_view unit;
    std::string_view help;
    std::vector<std::string_view> choices;

    // Where an object keeps it. Empty for a shorthand, which only sets other fields.
    std::function<void*(void* object)> storage;

    // What giving this key implies for other fields, whose own keys override it. It receives the number or choice
    // of a shorthand.
    std::function<void(void* object, float value)> implies;

    // Of the group of fields that starts here.
    std::string_view heading{};

    // Of a color_input: it is no colour.
    bool is_vector = false;
    // Of text: it may be given as a list, and is stored a line each.
    bool is_list = false;

    // Of keyframes: the fields that they may set.
    const std::vector<Field>& (*keyed)() = nullptr;
};

using FieldTable = std::vector<Field>;

// Defined for each struct of scene.h that a scene file has a table for.
template <class T>
const FieldTable& fields_of();

// A node has those of its type.
const FieldTable& fields_of(const SceneTexture& texture);

const Field* find_field(const FieldTable& table, std::string_view key);

// Of text that is a list.
std::vector<std::string> lines_of(const std::string& list);

struct AssignContext {
    const SceneNames& names;
    std::filesystem::path folder;  // what relative paths start from
};

// Checks a value against its field, and stores it.
void assign_field(const Field& field, void* storage, const Value& value, const AssignContext& context);

// Applies the assignments whose keys the table has.
void assign_fields(const FieldTable& table, void* object, const Value::Table& assignments,
                   const AssignContext& context);

// Calls `visit` with each of a material's or a node's texture indices.
void for_each_texture(SceneMaterial& material, const std::function<void(Index&)>& visit);
void for_each_texture(SceneTexture& node, const std::function<void(Index&)>& visit);

// Calls `visit` with the textures that materials, lights and the environment name, and once with each that only their
// graphs do. It also gets who wants it, as in "material 'floor'".
void for_each_used_texture(const Scene& scene, const std::function<void(Index, const std::string&)>& visit);

}  // namespace blitray
