// The file that a render carries on from.
//
// Version 1 is a line that says so, a line of JSON, the arrays below as they are in memory (little-endian), and the
// CRC-32 of all that.
#pragma once

#include "job/fingerprint.h"

namespace blitray {

// Where a render stands. A pixel holds the samples from `first` on, as many as its count says.
struct SamplingState {
    uint32_t first = 0;
    uint32_t next = 0;  // no active pixel lacks a sample below this
    float noise = 0;    // the level that pixels were stopped at
    Bytes active;       // a flag for each pixel
};

struct Checkpoint {
    Fingerprint fingerprint;
    SamplingState state;
    FilmData film;
};

void write_checkpoint(const std::filesystem::path& file, const Checkpoint& checkpoint);

// Nothing if there is no file. Throws if it is damaged, or is not of the render that `wanted` and `film` describe.
std::optional<Checkpoint> read_checkpoint(const std::filesystem::path& file, const Fingerprint& wanted,
                                          const FilmView& film);

}  // namespace blitray
