// Encoding a finished picture, with its layers, in the format that a file's name asks for.
#pragma once

#include "film/denoise.h"
#include "film/passes.h"
#include "film/picture.h"
#include "formats/images/exr.h"

namespace blitray {

struct OutputOptions {
    ExrLayers layers;
    bool sixteen_bits = false;
    std::optional<Denoiser> denoiser;
    bool half = false;
    std::optional<float> dpi{};

    bool has_flow() const { return std::ranges::count(layers.passes, "flow", &Pass::name) > 0; }
};

// With what the settings ask for where these options say nothing. Throws for an unknown layer.
OutputOptions with_settings(OutputOptions options, const RenderSettings& settings);

// It reads from the film and the buffers that it was made of, so it lasts only until they change.
struct FinishedPicture {
    PictureRows picture;
    ToneMap tonemap = ToneMap::neutral;
    float exposure = 0;
    bool sixteen_bits = false;
    ExrHeader header;
    std::vector<ExrLayer> layers;    // all but the picture's own channels
    std::vector<Error> losses;       // what was asked for, and could not be made
    std::optional<vec3> backdrop{};  // that a tone-mapped picture is laid on
    bool half = false;
    float dpi = 300;

    void take_formats(const OutputOptions& options);
    Image display_image(uint32_t format) const {
        return picture.display_image(tonemap, exposure, format, format == kTexelsRgba8, backdrop);
    }
};

// In front of a light group's name, in an EXR.
constexpr const char* kLightGroupPrefix = "light_";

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
