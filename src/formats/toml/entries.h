// A scene file, or a command line's overrides, as a list of tables that wait to be applied.
#pragma once

#include <filesystem>

#include "scene/items.h"

namespace blitray {

struct Entry {
    Section section;
    std::string name;  // may be empty
    Location location;
    Value::Table assignments;
    KeyPath table{};  // empty for an override

    const Assignment* find(std::string_view key) const;
};

// In the order of the file.
std::vector<Entry> parse_scene_file(const std::string& text, const std::string& file, Warnings& warnings);

// Parses "section.key=value" or "section.name.key=value". The value is TOML, or else plain text. `flag` is what
// errors name as their place.
Entry parse_override(const std::string& setting, const std::string& flag);

}  // namespace blitray
