// The flags of `render` and `merge`.
#pragma once

#include "console/scene_flags.h"
#include "session/picture_files.h"
#include "session/scheduler.h"
#include "session/sequence.h"

namespace blitray {

struct OutputRequest {
    std::vector<std::filesystem::path> files;
    OutputOptions options;
    std::vector<std::filesystem::path> movies{};  // their frames are among the files

    // Throws for a name that has no known ending.
    void add(const std::filesystem::path& file);
};

struct RenderRequest {
    SceneRequest scene;
    OutputRequest output;
    DeviceChoice device;
    SequenceOptions sequence;
    SamplingPlan plan;  // an end or a window of zero is left to the scene
    bool has_default_output = false;
    bool is_part = false;
    bool skips_existing = false;
    bool uses_mpi = true;
    double rank_timeout = 600;
    std::filesystem::path stats;
};

// Where the frames of a film wait for ffmpeg.
std::filesystem::path frames_of_movie(const std::filesystem::path& movie);

// request() throws for what is wrong whatever the scene holds.
class OutputFlags {
public:
    void add_to(CLI::App& command, bool needs_file);
    OutputRequest request() const;

private:
    std::vector<std::string> files_;
    std::string denoiser_;
    bool denoise_ = false;
    int bits_ = 8;
    bool half_ = false;
    float dpi_ = 0;
};

class RenderFlags {
public:
    void add_to(CLI::App& command);
    RenderRequest request() const;

private:
    void read_layers(RenderRequest& request) const;
    void read_sampling(RenderRequest& request) const;

    SceneFlags scene_;
    DeviceFlags device_;
    OutputFlags output_;
    RenderRequest given_;  // what needs no reading
    std::string layers_, samples_, frames_, crop_, checkpoint_, stats_;
    std::vector<std::string> spun_;
    const CLI::Option* spin_ = nullptr;
};

}  // namespace blitray
