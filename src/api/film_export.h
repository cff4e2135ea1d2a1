// Giving a film to the caller: as a layer in memory, or as a file.
#pragma once

#include "api/scene_follower.h"

namespace blitray {

struct CallerBuffer {
    blitray_memory memory;
    void* bytes;
    size_t byte_count;
    int64_t row_stride;
};

// Throws for a number that is no layer's.
const Pass& pass_of(blitray_layer layer);

void read_layer(SceneFollower& follower, const Pass& pass, const CallerBuffer& buffer, Warnings& warnings);

void save_film(SceneFollower& follower, const std::filesystem::path& file, blitray_save_flags flags, std::string layers,
               Warnings& warnings);

}  // namespace blitray
