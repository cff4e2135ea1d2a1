// The selected material's or the environment's nodes, as boxes and wires. It lays them out itself.
#pragma once

#include "viewer/editor.h"
#include "viewer/gl/thumbnails.h"

namespace blitray {

class GraphPanel {
public:
    GraphPanel(Editor& editor, Thumbnails& thumbnails) : editor_(editor), thumbnails_(thumbnails) {}

    // Fills the current ImGui window.
    void draw();

private:
    struct Box {
        Item item;
        std::vector<const Field*> inputs;
        int column = 0;  // leftwards from the root
        vec2 corner{0};  // in heights of the font, from the root's top right
    };

    std::optional<Item> root();
    std::vector<Box> lay_out(Item root) const;
    void draw_box(const Box& box, const std::vector<Box>& boxes, vec2 origin);
    void link(Item item, const Field& field, Index texture);
    void draw_node_menu();

    Editor& editor_;
    Thumbnails& thumbnails_;
    Section root_section_ = Section::render;
    std::string root_name_;
    std::set<std::string> loose_;  // nodes that stay in sight without a wire
    Index wired_ = kNone;          // the node whose output is being dragged
    vec2 pan_{0};
};

}  // namespace blitray
