// Every field of an item, as the field table describes it.
#pragma once

#include "viewer/editor.h"
#include "viewer/gl/thumbnails.h"

namespace blitray {

class Inspector {
public:
    Inspector(Editor& editor, Thumbnails& thumbnails) : editor_(editor), thumbnails_(thumbnails) {}

    // A node is followed by its material.
    void draw(Item item);

private:
    void draw_graph(Item root);
    void draw_name(Item item);
    void draw_fields(Item item);
    void draw_field(Item item, const Field& field);
    void draw_value(Item item, const Field& field, const std::string& id);
    void draw_keyframes(Item item, const Field& field, Keyframes keyframes);
    void draw_choice(Item item, const Field& field, const std::vector<std::string_view>& choices, int current);
    void draw_file(Item item, const Field& field);
    void draw_text(Item item, const Field& field, std::string text);
    void draw_material_of(Index node);
    void draw_materials_of_parts();
    void draw_picture(const std::shared_ptr<const Image>& image);
    void choose_file(Item item);

    template <class Input>
    void draw_input(Item item, const Field& field, const std::string& id, Input input);

    // A list of a section's items, in an open popup. Returns the choice, which may be none.
    std::optional<Index> choose_among(Section section, Index current);
    std::optional<Index> draw_reference(const std::string& id, Section section, Index current);

    Editor& editor_;
    Thumbnails& thumbnails_;
    std::string filter_;
    std::string typed_;
    float scene_size_ = 1;
};

// A square picture of a texture.
void draw_thumbnail(Thumbnails& thumbnails, const SceneTexture& texture, vec2 corner, float side);

}  // namespace blitray
