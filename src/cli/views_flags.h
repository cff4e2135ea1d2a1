// The flags of `views`.
#pragma once

#include "console/scene_flags.h"
#include "session/picture_files.h"

namespace blitray {

struct ViewsRequest {
    std::vector<std::filesystem::path> models;
    std::filesystem::path list;  // of more
    std::filesystem::path folder;
    LoadOptions load;
    OutputOptions output;
    DeviceChoice device;
    int views = 24;
    float lowest = -10;  // degrees above the horizon
    float highest = 60;
    bool uses_mpi = true;
    double rank_timeout = 600;
};

// request() throws for what is wrong whatever the models hold.
class ViewsFlags {
public:
    void add_to(CLI::App& command);
    ViewsRequest request() const;

private:
    SceneFlags scene_;
    DeviceFlags device_;
    ViewsRequest given_;  // what needs no reading
    std::vector<std::string> models_;
    std::string list_, folder_, layers_;
    bool denoise_ = false;
};

}  // namespace blitray
