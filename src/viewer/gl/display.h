// The latest frame as GL textures, and drawing it.
#pragma once

#include "viewer/gl/interop.h"
#include "viewer/render_thread.h"

namespace blitray {

struct Picked {
    Index node = kNone;
    float depth = kBackgroundDepth;
};

// Needs the GL context.
class Display {
public:
    explicit Display(bool use_interop);
    Display(const Display&) = delete;
    Display& operator=(const Display&) = delete;
    ~Display();

    // If interop fails the frame is dropped, and the next ones have to come through the host.
    void take(const ViewFrame& frame);
    bool needs_host_frames() const { return !why_not_interop_.empty(); }
    const std::string& why_not_interop() const { return why_not_interop_; }
    bool is_interop_live() const { return interop_ != nullptr; }

    // Without its pixels.
    const ViewFrame& frame() const { return frame_; }

    // By node.
    void set_selection(std::vector<bool> selected);

    // `area` is x, y, width and height in the framebuffer, from its bottom left.
    void draw(glm::ivec4 area, const RenderSettings& settings, float scale);

    // `place` runs from 0 to 1, from the top left.
    glm::ivec2 pixel_at(vec2 place) const;
    Picked pick(vec2 place) const { return pick_all(place, place)[0]; }
    std::vector<Picked> pick_all(vec2 low, vec2 high) const;  // each pixel of a box

private:
    void reserve(glm::uvec2 size);
    void upload_selection();

    unsigned program_ = 0;
    unsigned vertex_array_ = 0;
    unsigned framebuffer_ = 0;
    std::array<unsigned, 3> textures_{};  // colours, identities, selection
    glm::uvec2 capacity_{0};
    std::unique_ptr<Interop> interop_;
    std::string why_not_interop_;
    ViewFrame frame_;
    std::vector<bool> selected_nodes_;
    bool selection_is_stale_ = true;
    bool has_selection_ = false;
};

}  // namespace blitray
