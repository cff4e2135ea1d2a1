// A scene file, or a command line's overrides, as a list of tables that wait to be applied.
#pragma once

#include <filesystem>

#include "scene/value.h"

namespace blitray {

// Colliders and nodes are the same thing. A collider's table makes a new one; a node's may change an imported one.
enum class Section { render, environment, fog, texture, material, collider, node, camera, light };

struct Entry {
    Section section;
    std::string name;  // may be empty
    Location location;
    Value::Table assignments;

    const Assignment* find(std::string_view key) const;
};

// In the order of the file.
std::vector<Entry> parse_scene_file(const std::string& text, const std::string& file, Warnings& warnings);

// Parses "section.key=value" or "section.name.key=value". The value is TOML, or else plain text. `flag` is what
// errors name as their place.
Entry parse_override(const std::string& setting, const std::string& flag);

}  // namespace blitray
