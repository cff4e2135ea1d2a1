// Getting a finished picture on to the disk, whatever else fails.
#pragma once

#include "formats/output_file.h"
#include "session/sequence.h"

namespace blitray {

struct Delivery {
    std::filesystem::path file;
    WriteContents write;
};

// Tries each one, and says how it went. Pipes come last, since they may wait. Returns how many were written.
size_t deliver(std::vector<Delivery> outputs, const GivesUp& gives_up = {});

// Into a new folder among the temporary files, for a picture that has reached none of its outputs.
void rescue(const Delivery& output);

// A film for each camera and variant, from the frames on the disk. Those go once all films are there.
void deliver_movies(const Sequence& sequence, const std::filesystem::path& pattern);

}  // namespace blitray
