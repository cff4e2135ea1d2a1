// The file that a render carries on from.
//
// Version 1 is a line that says so, a line of JSON, the film's sums, counts and catcher sums as they are in memory
// (little-endian), a byte for each pixel that is 1 if it is active, and the CRC-32 of all that.
#pragma once

#include "film/film.h"
#include "formats/output_file.h"
#include "session/fingerprint.h"

namespace blitray {

// Where a render stands. A pixel holds the samples from `first` on, as many as its count says.
struct SamplingState {
    uint32_t first = 0;
    uint32_t next = 0;  // no active pixel lacks a sample below this
    float noise = 0;    // the level that pixels were stopped at
    Bytes active;       // a flag for each pixel
};

// The film goes to and from the file in pieces.
void write_checkpoint(const std::filesystem::path& file, const Fingerprint& fingerprint, const SamplingState& state,
                      const Film& film);

// Fills the film. Nothing if there is no file. Throws if it is damaged, or is of another render.
std::optional<SamplingState> read_checkpoint(const std::filesystem::path& file, const Fingerprint& wanted, Film& film,
                                             bool trusts_scene = false);

// Throws if something other than a checkpoint is there.
void require_checkpoint_or_nothing(const std::filesystem::path& file);

// Keeps other renders from using the checkpoint. Throws if one does.
std::unique_ptr<FileLock> lock_checkpoint(const std::filesystem::path& file);

}  // namespace blitray
