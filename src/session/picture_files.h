// Encoding a finished picture, with its layers, in the format that a file's name asks for.
#pragma once

#include "film/denoise.h"
#include "film/passes.h"
#include "film/picture.h"
#include "formats/images/exr.h"

namespace blitray {

struct OutputOptions {
    std::vector<const Pass*> layers;  // for an EXR
    bool sixteen_bits = false;
    std::optional<Denoiser> denoiser;

    bool has_flow() const { return std::ranges::count(layers, "flow", &Pass::name) > 0; }
    bool has_ids() const { return std::ranges::count(layers, PassType::collider, &Pass::type) > 0; }
};

// It reads from the film and the buffers that it was made of, so it lasts only until they change.
struct FinishedPicture {
    PictureRows picture;
    ToneMap tonemap = ToneMap::neutral;
    float exposure = 0;
    bool sixteen_bits = false;
    ExrHeader header;
    std::vector<ExrLayer> layers;  // all but the picture's own channels
    std::vector<Error> losses;     // what was asked for, and could not be made
};

// A whole picture without layers.
FinishedPicture plain_picture(PictureRows picture, const RenderSettings& settings);

// The pass's channels, from a buffer that is `width` pixels wide. A collider becomes 1 + its node, which `names` has.
ExrLayer pass_layer(DeviceMemory& memory, const Pass& pass, PassWords words, size_t width, PixelWindow window,
                    DeviceSpan<const ColliderName> names = {});

// The noisy picture becomes a layer.
void take_denoised(DeviceMemory& memory, DeviceArray<DevelopedPixel> clean, FinishedPicture& finished);

void write_picture(std::ostream& out, const FinishedPicture& finished, ImageFormat format);
void save_picture(const FinishedPicture& finished, const std::filesystem::path& file);

// The most that writing takes on the host, with so many `channels` if it is an EXR.
size_t bytes_to_write(glm::uvec2 size, ImageFormat format, bool sixteen_bits, size_t channels);

// Whether the file's notes say that blitray made it.
bool is_blitray_picture(const std::filesystem::path& file);

}  // namespace blitray
