// From a film that has its samples to the picture, layers and notes that are written.
#pragma once

#include "session/picture_files.h"
#include "session/scheduler.h"

namespace blitray {

// Those that the layers need.
struct SceneLabels {
    std::vector<std::string> nodes, materials, light_groups;
};

SceneLabels labels_for(const Scene& scene, const OutputOptions& options);

// What has to be kept of the scene for that.
struct PictureSource {
    RenderSettings settings;
    std::optional<int> frame;
    SceneLabels labels;
    std::optional<Fingerprint> part_of;  // with --samples
    bool is_hurried = false;             // layers and guides get only a few samples
};

// A layer or a denoiser that fails, or is given up, is left out and put among the picture's losses.
FinishedPicture finish_picture(Renderer& renderer, const PictureSource& source, const SamplingPlan& plan,
                               uint32_t samples, const OutputOptions& options, Warnings& warnings,
                               const GivesUp& gives_up = {});

struct RenderNeeds {
    std::vector<MemoryUse> on_device, on_host;
};

// All that a render takes from its first sample to its last file.
RenderNeeds needs_of_render(const Device& device, const BuiltScene& scene, const SamplingPlan& plan,
                            const OutputOptions& options, const std::vector<std::filesystem::path>& files,
                            bool is_part);

}  // namespace blitray
