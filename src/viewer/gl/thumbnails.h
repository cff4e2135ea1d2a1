// Small GL textures of a scene's images.
#pragma once

#include <map>
#include <memory>

#include "scene/image.h"

namespace blitray {

class Thumbnails {
public:
    Thumbnails() = default;
    Thumbnails(const Thumbnails&) = delete;
    Thumbnails& operator=(const Thumbnails&) = delete;
    ~Thumbnails();

    // Made on first use, and kept for as long as the image lives.
    // One that `is_whole` is RGBA8, and keeps its size.
    unsigned texture_of(const std::shared_ptr<const Image>& image, bool is_whole = false);

private:
    std::map<std::weak_ptr<const Image>, unsigned, std::owner_less<>> textures_;
};

}  // namespace blitray
