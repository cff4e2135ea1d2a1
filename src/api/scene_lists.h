// From the lists and indices of the C functions to a scene's items. These throw at a bad one.
#pragma once

#include <fmt/format.h>

#include "api/scene_store.h"

namespace blitray {

inline Section section_of(blitray_list list) {
    constexpr Section kSections[] = {Section::node, Section::material, Section::texture, Section::light,
                                     Section::camera};
    if (list == BLITRAY_MESHES) throw Error("meshes have no names");
    if (list < 0 || list > BLITRAY_MESHES) throw Error(fmt::format("list is {}, which is no blitray_list", list));
    return kSections[list];
}

inline Item item_at(const SceneStore& store, blitray_list list, int32_t index) {
    const Section section = section_of(list);
    require_index(index, count_in(store.scene(), section), "element");
    return {section, index};
}

inline const Mesh& mesh_at(const SceneStore& store, int32_t index) {
    require_index(index, store.meshes().size(), "meshes");
    return *store.meshes()[index];
}

}  // namespace blitray
