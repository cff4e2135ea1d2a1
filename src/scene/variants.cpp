#include "scene/variants.h"

namespace blitray {

std::vector<std::string> variant_names(const Scene& scene) {
    std::vector<std::string> names;
    std::set<std::string_view> seen = {""};
    for (const SceneMaterial& material : scene.materials) {
        if (seen.insert(material.variant).second) names.push_back(material.variant);
    }
    return names;
}

Replacements replacements_in(const Scene& scene) {
    Replacements found;
    for (Index i = 0; !scene.render.variant.empty() && i < std::ssize(scene.materials); ++i) {
        const SceneMaterial& material = scene.materials[i];
        if (material.variant == scene.render.variant && material.replaces != kNone) found[material.replaces] = i;
    }
    return found;
}

}  // namespace blitray
