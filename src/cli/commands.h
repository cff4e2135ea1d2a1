// The program's commands. Each returns the exit status, or throws Error.
#pragma once

#include <filesystem>

#include "console/scene_flags.h"

namespace blitray {

struct RenderRequest {
    SceneRequest scene;
    std::vector<std::filesystem::path> outputs;
    std::filesystem::path stats;
    DeviceChoice device;
};

int run_render(const RenderRequest& request);
int run_check(const SceneRequest& request, bool list_names);
int run_convert(const SceneRequest& request, const std::filesystem::path& output);
int run_devices();

}  // namespace blitray
