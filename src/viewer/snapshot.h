// One state of the open scene, with all that the interface would be slow to work out itself.
#pragma once

#include "formats/open_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

struct OutlineRow {
    Item item;  // of a heading, the index is none
    int depth;
    Index end;             // the first row that is not beneath it
    std::string searched;  // its name in lower case
};

struct Snapshot {
    std::shared_ptr<const Scene> scene;
    std::vector<OutlineRow> rows;
    std::vector<Bounds> own_bounds;  // of each node's mesh, in its own space
    Bounds bounds;
    uint64_t opening = 0;  // differs for each file that is opened

    std::filesystem::path source;
    bool has_own_file = false;
    bool is_modified = false;
    std::string undo_label, redo_label;
    std::vector<Warning> warnings;
    vec2 frames{0};  // the first and last of the timeline
};

// `earlier` spares measuring the same meshes again.
Snapshot take_snapshot(const OpenScene& open, const Snapshot* earlier);

// Of these nodes, where `placements` put them.
Bounds bounds_of(const Snapshot& snapshot, const Scene& scene, const std::vector<Placement>& placements,
                 const std::vector<Index>& nodes);

}  // namespace blitray
