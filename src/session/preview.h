// How an interactive session refines its picture. A change is answered within a frame's time by one sample, with fewer
// pixels and bounces if need be. Once changes pause, these drafts give way to the real picture.
#pragma once

#include "session/session.h"

namespace blitray {

struct PreviewRequest {
    Camera camera{};
    glm::uvec2 size{0};
    bool paused = false;
    bool keeps_resolution = false;
    bool varies_noise = false;  // from one draft to the next, for a denoiser that blends them
};

struct PreviewStatus {
    uint32_t samples = 0;
    bool is_done = false;  // a stopping rule holds
    uint64_t restarts = 0;
    uint32_t coarseness = 1;  // the width of a film pixel, in those that were asked for
    double rays_per_second = 0;
    double seconds_per_sample = 0;
};

class Preview {
public:
    explicit Preview(Session& session) : session_(session) {}

    // Renders one short round if one is due, and returns whether it was. The session has to be cleared after a change
    // of camera or size. `is_outdated` drops a round, which clears it too.
    bool step(const PreviewRequest& request, const RenderSettings& settings, const GivesUp& is_outdated);

    bool is_still() const;  // nothing has changed for a moment
    bool is_draft() const { return is_draft_; }
    bool has_more() const { return has_more_; }
    const PreviewStatus& status() const { return status_; }

private:
    uint32_t coarseness_for(const PreviewRequest& request, double seconds) const;
    void restart(const PreviewRequest& request, const RenderSettings& settings, uint32_t coarseness, int bounces);
    void add_round(Scheduler& scheduler, const GivesUp& is_outdated);

    Session& session_;
    PreviewStatus status_;
    double seconds_per_path_ = 1e-6;
    std::chrono::steady_clock::time_point last_change_;
    bool is_draft_ = false;
    bool has_more_ = false;
};

}  // namespace blitray
