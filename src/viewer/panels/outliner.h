// The searchable tree of all that is in the scene. Only the rows on screen are drawn.
#pragma once

#include "viewer/editor.h"
#include "viewer/gl/thumbnails.h"

namespace blitray {

class Outliner {
public:
    Outliner(Editor& editor, Thumbnails& thumbnails) : editor_(editor), thumbnails_(thumbnails) {}

    // Returns whether a row asks for the menu of what can be done to it.
    bool draw();

private:
    std::pair<Section, std::string> key_of(const OutlineRow& row) const;
    bool is_open(const OutlineRow& row) const;
    void list_rows();
    Index reveal_selection();
    void select_up_to(Index last);
    bool draw_row(Index index);

    Editor& editor_;
    Thumbnails& thumbnails_;
    std::string search_;
    std::set<std::pair<Section, std::string>> toggled_;  // headings start open, and nodes closed
    std::vector<Index> shown_;
    std::shared_ptr<const Scene> listed_;
    std::optional<Item> revealed_;
};

}  // namespace blitray
