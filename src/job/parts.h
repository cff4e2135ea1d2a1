// EXR files that hold some of a picture's samples, and merging them.
#pragma once

#include "job/fingerprint.h"
#include "job/picture_files.h"

namespace blitray {

struct PartHeader {
    Fingerprint fingerprint;
    std::vector<std::pair<uint32_t, uint32_t>> ranges;  // of samples, each without its end
    bool transparent_backdrop = false;
};

// Adds what merging needs to a picture that is not denoised. `film` and `guides` are of its window; `guides` may be
// empty.
void make_part(const PartHeader& header, const FilmData& film, const std::vector<SurfacePixel>& guides,
               FinishedPicture& finished);

// Throws for parts that overlap or are of different renders. Unless it is denoised, the result is a part again.
FinishedPicture merge_parts(const std::vector<std::filesystem::path>& files, const OutputOptions& options,
                            Warnings& warnings);

}  // namespace blitray
