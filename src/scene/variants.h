// Named variants: materials that stand in for others.
#pragma once

#include <map>
#include "scene/scene.h"

namespace blitray {

// In the order of the materials.
std::vector<std::string> variant_names(const Scene& scene);

// For each material that the settings' variant replaces, the one that does.
using Replacements = std::map<Index, Index>;
Replacements replacements_in(const Scene& scene);

}  // namespace blitray
