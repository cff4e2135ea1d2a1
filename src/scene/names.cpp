#include "scene/names.h"

#include <algorithm>

#include <fmt/format.h>

namespace blitray {

Index NameIndex::find(const std::string& name) const {
    const auto found = indices_.find(name);
    return found == indices_.end() ? kNone : found->second;
}

Index NameIndex::at(const std::string& name, const Location& location) const {
    const Index index = find(name);
    if (index == kNone) throw Error(location, fmt::format("no {} is named '{}'{}", kind_, name, suggestion_for(name)));
    return index;
}

std::string NameIndex::suggestion_for(const std::string& name) const {
    std::vector<std::string_view> known;
    known.reserve(indices_.size());
    for (const auto& entry : indices_) known.emplace_back(entry.first);
    std::sort(known.begin(), known.end());
    return suggestion(name, known);
}

std::string NameIndex::enter(const std::string& wanted, Index index) {
    const std::string& base = wanted.empty() ? kind_ : wanted;
    std::string name = base;
    while (!indices_.try_emplace(name, index).second) {
        name = fmt::format("{}_{}", base, ++last_number_.try_emplace(base, 1).first->second);
    }
    return name;
}

SceneNames::SceneNames(Scene& scene) {
    const auto enter_all = [](auto& list, NameIndex& names) {
        for (size_t i = 0; i < list.size(); ++i) list[i].name = names.enter(list[i].name, static_cast<Index>(i));
    };
    enter_all(scene.textures, textures);
    enter_all(scene.materials, materials);
    enter_all(scene.nodes, nodes);
    enter_all(scene.cameras, cameras);
    enter_all(scene.lights, lights);
}

const NameIndex& SceneNames::of(Section section) const {
    switch (section) {
        case Section::texture: return textures;
        case Section::material: return materials;
        case Section::camera: return cameras;
        case Section::light: return lights;
        default: return nodes;
    }
}

}  // namespace blitray
