// OpenEXR.
#pragma once

#include <map>
#include <optional>
#include <ostream>

#include <glm/mat4x4.hpp>

#include "formats/images/image_file.h"
#include "scene/row_reader.h"

namespace blitray {

ImageHeader read_exr_header(std::span<const uint8_t> start, size_t size, const Location& source);
Image decode_exr(const Bytes& bytes, const ImageHeader& header, const Location& source);

struct ExrHeader {
    glm::uvec2 size{0};
    glm::uvec4 window{0};  // left, top, width and height of what the channels hold
    ImageNotes notes;
    std::optional<glm::mat4> world_to_camera;
};

// Channels that are read together. A pixel has a float for each name.
struct ExrLayer {
    std::vector<std::string> names;
    RowReader<float> read;
    bool is_half = false;
};

// From the floats at `offset` in each pixel.
template <class Pixel>
ExrLayer exr_layer(const std::vector<std::string>& names, const RowReader<Pixel>& read, size_t offset = 0) {
    return {names, [=, count = names.size()](Rows rows) {
                const std::vector<Pixel> pixels = read(rows);
                std::vector<float> values(count * pixels.size());
                for (size_t i = 0; i < pixels.size(); ++i)
                    memcpy(&values[count * i], reinterpret_cast<const char*>(&pixels[i]) + offset,
                           count * sizeof(float));
                return values;
            }};
}

// Half floats end at their largest number.
void write_exr(std::ostream& out, const ExrHeader& header, const std::vector<ExrLayer>& layers);
void write_exr(std::ostream& out, const Image& image, const ImageNotes& notes);

// The most that write_exr holds at one time.
size_t bytes_to_write_exr(glm::uvec2 size, size_t channels);

// With all of its channels.
struct ExrFile : ExrHeader {
    std::map<std::string, std::vector<float>> channels;
};

ExrFile decode_exr_channels(const Bytes& bytes, const Location& source);

}  // namespace blitray
