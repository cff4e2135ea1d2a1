// Help for people who write scene files: the key that they meant, and what they wrote in vain.
#pragma once

#include "scene/items.h"

namespace blitray {

// Each is as "; did you mean 'rotate'?", or empty. They know the words of other programs.
std::string suggest_key(const FieldTable& table, std::string_view key);
std::string suggest_section(std::string_view name, const std::vector<std::string_view>& known);

// Why a key changes nothing as the item now is. Empty if it may.
std::string why_idle(const Scene& scene, Item item, std::string_view key);

// Materials and groups that nothing uses.
std::vector<Item> idle_items(const Scene& scene);

// Of the scene file's own among those, and of colours that will not be seen.
void warn_of_idle_tables(const Scene& scene, Warnings& warnings);

}  // namespace blitray
