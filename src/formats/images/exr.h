// OpenEXR, in memory.
#pragma once

#include <map>
#include <optional>

#include <glm/mat4x4.hpp>

#include "formats/images/image_file.h"

namespace blitray {

Image decode_exr(const Bytes& bytes, const Location& source);

// Any number of channels, as 32-bit floats, because a real sun overflows half precision.
struct ExrFile {
    glm::uvec2 size{0};
    glm::uvec4 window{0};  // left, top, width and height of what the channels hold
    std::map<std::string, std::vector<float>> channels;
    ImageNotes notes;
    std::optional<glm::mat4> world_to_camera;

    // A channel for each name, from the floats at `offset` in each pixel.
    template <class Pixel>
    void add(const std::vector<Pixel>& pixels, size_t offset, const std::vector<std::string>& names) {
        for (const std::string& name : names) {
            std::vector<float>& values = channels[name];
            values.resize(pixels.size());
            for (size_t i = 0; i < pixels.size(); ++i)
                memcpy(&values[i], reinterpret_cast<const char*>(&pixels[i]) + offset, sizeof(float));
            offset += sizeof(float);
        }
    }
};

ExrFile exr_of(const Image& image, const ImageNotes& notes);
std::string encode_exr(const ExrFile& contents);
ExrFile decode_exr_channels(const Bytes& bytes, const Location& source);

}  // namespace blitray
