// Texture structs, their mip levels, and the buffers that hold their texels.
#pragma once

#include <map>

#include "pack/packed_scene.h"

namespace blitray {

// What a texture is wanted for.
struct TextureUse {
    bool is_color;
    bool is_filtered;  // read through ray cones, rather than always at the finest level
    Channel channel = Channel::by_use;
};

// Collects images as they are referred to, each once, and then lays them out.
class TexturePacker {
public:
    explicit TexturePacker(bool mipmaps) : mipmaps_(mipmaps) {}

    // The reference's texture is none if the image is missing.
    TextureRef refer_to(const SceneTexture& texture, TextureUse use);

    int32_t add(const std::shared_ptr<const Image>& image, const std::string& name, bool srgb, bool is_filtered);

    void write(PackedScene& packed) const;

private:
    struct Entry {
        std::shared_ptr<const Image> image;
        std::string name;
        bool srgb;  // how texels are averaged for mip levels
        Texture texture;
    };

    bool mipmaps_;
    std::vector<Entry> entries_;
    std::multimap<const Image*, int32_t> entries_of_;
    std::map<const SceneTexture*, std::shared_ptr<const Image>> patterns_;
};

}  // namespace blitray
