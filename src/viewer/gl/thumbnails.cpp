#include "viewer/gl/thumbnails.h"

#include <epoxy/gl.h>

#include "kernels/film/tone_map.h"
#include "kernels/shading/srgb.h"

namespace blitray {
namespace {

constexpr size_t kThumbnailSide = 128;

// A few probes a texel, so that the time does not grow with the image.
Image shrunk(const Image& image) {
    constexpr size_t kProbes = 2;
    Image small(kThumbnailSide, kThumbnailSide, kTexelsRgba8);
    for (size_t i = 0; i < small.texel_count(); ++i) {
        vec4 sum(0);
        for (size_t probe = 0; probe < kProbes * kProbes; ++probe) {
            const size_t x =
                (i % kThumbnailSide * kProbes + probe % kProbes) * image.width / (kThumbnailSide * kProbes);
            const size_t y =
                (i / kThumbnailSide * kProbes + probe / kProbes) * image.height / (kThumbnailSide * kProbes);
            sum += image.get(y * image.width + x) / float{kProbes * kProbes};
        }
        const bool is_linear = image.format == kTexelsRgba32f;
        small.set(i, is_linear ? vec4(linear_to_srgb(tone_map(ToneMap::neutral, sum)), 1) : sum);
    }
    return small;
}

}  // namespace

Thumbnails::~Thumbnails() {
    for (const auto& entry : textures_) glDeleteTextures(1, &entry.second);
}

unsigned Thumbnails::texture_of(const std::shared_ptr<const Image>& image, bool is_whole) {
    if (const auto known = textures_.find(image); known != textures_.end()) return known->second;
    std::erase_if(textures_, [](const auto& entry) {
        if (entry.first.expired()) glDeleteTextures(1, &entry.second);
        return entry.first.expired();
    });
    unsigned& texture = textures_[image];
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    const std::shared_ptr<const Image> shown = is_whole ? image : std::make_shared<Image>(shrunk(*image));
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(shown->width), static_cast<GLsizei>(shown->height), 0,
                 GL_RGBA, GL_UNSIGNED_BYTE, shown->texels.data());
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return texture;
}

}  // namespace blitray
