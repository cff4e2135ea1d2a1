// Texture structs, their mip levels, and the buffers that hold their texels.
#pragma once

#include <array>
#include <map>
#include <set>
#include <tuple>

#include "pack/packed_scene.h"

namespace blitray {

// What a texture is wanted for.
struct TextureUse {
    bool is_color;
    bool wants_mipmaps;  // read through ray cones, rather than always at the finest level
    Channel channel = Channel::by_use;
};

uint8_t channel_on_device(Channel channel);

// Collects images as they are referred to, each once, and then lays them out. From one round to the next a texture
// keeps its index and its texels.
class TexturePacker {
public:
    void start_round(bool mipmaps);

    // The reference's texture is none if the image is missing.
    TextureRef refer_to(const SceneTexture& texture, TextureUse use);

    int32_t add(const std::shared_ptr<const Image>& image, const std::string& name, bool srgb, bool wants_mipmaps);

    // Of a texture that is a grid, whose buffer is its own bytes.
    GridRef refer_to_grid(const SceneTexture& texture);

    // Lays out what is new, and drops what this round did not refer to unless the scene still holds its image.
    void finish_round(const Scene& scene);

    // Whether something has been added, or wants more levels, since the last round.
    bool needs_round() const { return needs_round_; }

    std::vector<Texture> textures() const;
    const std::vector<TexelBuffer>& buffers() const { return buffers_; }

private:
    struct Entry {
        std::shared_ptr<const Image> image;  // null if vacant
        std::string name;
        bool srgb = false;  // how texels are averaged for mip levels
        Texture texture{};
        bool in_use = false;
        bool laid_out = false;
    };
    using PatternKey = std::tuple<Pattern, std::array<float, 6>, int, int>;

    std::shared_ptr<const Image> pattern_image(const SceneTexture& texture);
    void drop_unused(const Scene& scene);

    bool mipmaps_ = true;
    bool needs_round_ = false;
    std::vector<Entry> entries_;
    std::vector<int32_t> vacant_;
    std::multimap<const Image*, int32_t> entries_of_;
    std::map<PatternKey, std::weak_ptr<const Image>> patterns_;
    std::vector<TexelBuffer> buffers_;
    std::set<size_t> grid_buffers_;  // that this round has referred to
};

}  // namespace blitray
