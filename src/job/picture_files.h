// Encoding a finished picture, with its layers, in the format that a file's name asks for.
#pragma once

#include "formats/images/exr.h"
#include "render/layers.h"

namespace blitray {

struct OutputOptions {
    bool albedo = false;
    bool normal = false;
    bool depth = false;
    bool id = false;
    bool sixteen_bits = false;
    std::optional<Denoiser> denoiser;

    bool has_layers() const { return albedo || normal || depth || id; }
};

struct FinishedPicture {
    Picture picture;
    ToneMap tonemap = ToneMap::neutral;
    float exposure = 0;
    bool sixteen_bits = false;
    ExrFile exr;  // all but the picture's own channels
};

// A whole picture without layers.
FinishedPicture plain_picture(Picture picture, const RenderSettings& settings);

// The identities hold nodes in place of colliders.
void add_layers(const Layers& layers, const OutputOptions& options, ExrFile& exr);

// The noisy picture becomes a layer.
void take_denoised(Picture clean, FinishedPicture& finished);

std::string encode_picture(const FinishedPicture& finished, const std::filesystem::path& file);

}  // namespace blitray
