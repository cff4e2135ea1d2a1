// From a film that has its samples to the picture, layers and notes that are written.
#pragma once

#include "job/accumulator.h"
#include "job/picture_files.h"

namespace blitray {

// What has to be kept of the scene for that.
struct PictureSource {
    RenderSettings settings;
    std::optional<int> frame;
    std::vector<Index> collider_nodes;    // for ids
    std::vector<std::string> node_names;  // likewise
    std::optional<Fingerprint> part_of;   // with --samples
};

FinishedPicture finish_picture(Renderer& renderer, const PictureSource& source, const SamplingPlan& plan,
                               uint32_t samples, const OutputOptions& options, Warnings& warnings);

}  // namespace blitray
