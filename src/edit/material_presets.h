// Ready-made materials, and giving them to objects.
#pragma once

#include "edit/draft.h"

namespace blitray {

struct MaterialPreset {
    std::string_view name;
    // As in a scene file. "depth" stands for the length over which light fades in it, which suits the object's size.
    KeyValues keys;

    KeyValues keys_for(float object_radius) const;
};

const std::vector<MaterialPreset>& material_presets();

// Makes a material for these nodes. While a variant is shown, it replaces their materials in that alone.
void apply_preset(Draft& draft, const MaterialPreset& preset, const std::vector<Index>& nodes);

// Starts a variant with copies of these nodes' materials, and shows it.
void add_variant(Draft& draft, const std::string& name, const std::vector<Index>& nodes);

}  // namespace blitray
