// Giving a film to the caller: as a layer in memory, or as a file.
#pragma once

#include "api/library_session.h"

namespace blitray {

struct CallerBuffer {
    blitray_memory memory;
    void* bytes;
    size_t byte_count;
    int64_t row_stride;
};

// Throws for a number that is no layer's.
const Pass& pass_of(blitray_layer layer);

void read_layer(LibrarySession& library, const Pass& pass, const CallerBuffer& buffer, Warnings& warnings);

void save_film(LibrarySession& library, const std::filesystem::path& file, blitray_save_flags flags, std::string layers,
               Warnings& warnings);

}  // namespace blitray
