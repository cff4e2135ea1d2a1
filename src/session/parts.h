// EXR files that hold some of a picture's samples, and merging them.
#pragma once

#include "film/film.h"
#include "session/fingerprint.h"
#include "session/picture_files.h"

namespace blitray {

struct PartHeader {
    Fingerprint fingerprint;
    std::vector<std::pair<uint32_t, uint32_t>> ranges;  // of samples, each without its end
    bool transparent_backdrop = false;
};

// Adds what merging needs to a picture that is not denoised.
void make_part(const PartHeader& header, const Film& film, PixelWindow window, FinishedPicture& finished);

// For denoising after the merge.
ExrLayer guide_layer(const RowReader<SurfacePixel>& guides);

// Beside those of the picture and its layers.
size_t most_channels_of_part(bool has_catcher);

// Throws for parts that overlap or are of different renders. Unless it is denoised, the result is a part again.
// `cpu` has to outlive it.
FinishedPicture merge_parts(const std::vector<std::filesystem::path>& files, const OutputOptions& options, Device& cpu,
                            Warnings& warnings);

}  // namespace blitray
