// The placements of a scene that is being edited, redone only beneath what has changed.
#pragma once

#include <map>
#include "scene/edits.h"
#include "scene/hierarchy.h"

namespace blitray {

class PlacementCache {
public:
    PlacementCache() = default;
    // Throws as place_nodes does.
    explicit PlacementCache(const Scene& scene);

    const std::vector<Placement>& placements() const { return placements_; }

    // Returns the edited items and all that hangs from them, sorted and each once. It returns nothing, and has to be
    // made anew, if a node, camera or light has come, gone or changed its parent, or a variant replaces other
    // materials.
    std::optional<SceneEdits> follow(const Scene& scene, const SceneEdits& edits);

private:
    bool has_same_links(const Scene& scene, const SceneEdits& edits) const;

    std::vector<Placement> placements_;
    Replacements replacements_;
    std::map<Section, std::vector<Index>> parents_;
    std::vector<Item> children_;       // of one node after another
    std::vector<size_t> first_child_;  // for each node, and one more
};

}  // namespace blitray
