// Adds samples to one picture until a stopping rule holds, alone or in a team, with checkpoints on the way.
//
// Which samples a pixel gets depends on the film alone, and the film adds up exactly. So neither passes, nor
// interruptions, nor how a team shares them out changes a bit of the picture.
#pragma once

#include <chrono>

#include "session/checkpoint.h"
#include "session/policy.h"
#include "session/renderer.h"
#include "session/team.h"

namespace blitray {

struct SamplingPlan {
    uint32_t first = 0;
    uint32_t end = 0;       // one past the last sample
    double seconds = 0;     // zero: no limit
    float noise = 0;        // zero: every pixel gets every sample
    PixelWindow window{0};  // empty: the whole film
    std::filesystem::path checkpoint{};
    double checkpoint_seconds = 60;
    bool trusts_checkpoint = false;  // even if its scene differs
};

// With the stopping rules of a scene's settings.
inline SamplingPlan plan_of(const RenderSettings& settings) {
    return {0, static_cast<uint32_t>(settings.spp), settings.time_limit, settings.noise};
}

// Counts and seconds are of this scheduler, and of the whole team.
struct SamplingProgress {
    uint32_t samples = 0;  // of the pixels that have most
    uint32_t resumed_at = 0;
    uint64_t rays = 0;
    double seconds = 0;
    double share_done = 0;
    double share_active = 1;
    bool interrupted = false;
    std::vector<uint32_t> samples_by_rank;
    std::optional<Error> unsaved;  // why the last checkpoint could not be written
};

class Scheduler {
public:
    // The film has no samples from the plan's first on. Throws for a checkpoint that cannot be carried on from.
    Scheduler(Renderer& renderer, Team& team, SamplingPlan plan, Fingerprint fingerprint = {},
              Policy policy = Policy::final);

    // Between runs. Takes the end, the time limit and the noise level of another plan.
    void set_rules(const SamplingPlan& plan);

    // Whether a stopping rule holds.
    bool is_done() const { return state_.next >= plan_.end || !has_active_pixels_ || is_out_of_time_; }

    // One round, in place of `run`, for the interactive policy. Returns false if it was interrupted half way, which
    // spoils the film.
    bool step(const GivesUp& is_interrupted);

    // Leaves all samples in rank 0's film. `is_interrupted` may be called from any thread.
    SamplingProgress run(const GivesUp& is_interrupted, const std::function<void(const SamplingProgress&)>& report);

    // After `run`, by every member. A failure to write is left in the progress.
    void save_checkpoint();

    // The first sample that some pixel lacks.
    uint32_t next_sample() const { return state_.next; }

    const SamplingPlan& plan() const { return plan_; }
    const SamplingProgress& progress() const { return progress_; }

private:
    using Clock = std::chrono::steady_clock;

    void activate_window();
    void start_clock();
    void resume();
    void count_ahead();
    void start_from_least();
    void choose_pixels();
    uint32_t segment_end() const;
    std::vector<uint32_t> shares(uint32_t most) const;
    uint32_t first_share_of_gpu(uint32_t most) const;
    bool prepare_to_cut(const std::vector<uint32_t>& counts);
    Interruption interruption(uint32_t samples, const GivesUp& is_interrupted) const;
    bool run_round(const GivesUp& is_interrupted);
    bool advance(const GivesUp& is_interrupted);
    void stop_converged_pixels();
    void collect_films();

    Renderer& renderer_;
    Team& team_;
    SamplingPlan plan_;
    Fingerprint fingerprint_;
    Policy policy_;
    SamplingState state_;  // `active` stays empty for as long as all pixels go in step
    // For each pixel, the sample that a checkpoint or a pass that was cut short has left it at. Empty once all have
    // caught up.
    std::vector<uint32_t> ahead_;
    size_t chosen_ = 0;
    std::vector<double> speeds_;  // of each member, in samples of one pixel a second
    size_t measured_on_ = 0;      // pixels
    uint32_t last_round_ = 0;
    double seconds_to_collect_ = 0;  // as rank 0 has measured it
    double seconds_to_collect_here_ = 0;
    bool has_active_pixels_ = true;
    bool is_out_of_time_ = false;
    bool was_cut_short_ = false;
    bool is_collected_ = true;
    bool checkpoint_is_due_ = false;
    Clock::time_point started_, saved_;
    SamplingProgress progress_;
};

// What a scheduler takes for each pixel of the film, on the host.
size_t sampling_bytes_per_pixel(const SamplingPlan& plan, glm::uvec2 film_size);

// Gives every pixel these samples, or as many as fit into `seconds` if that is not zero.
SamplingProgress add_samples(Renderer& renderer, SampleRange samples, double seconds = 0);

}  // namespace blitray
