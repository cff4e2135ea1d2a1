// Adds samples to one picture until a stopping rule holds, alone or in a team, with checkpoints on the way.
//
// Which samples a pixel gets depends on the film alone, and the film adds up exactly. So neither passes, nor
// interruptions, nor how a team shares them out changes a bit of the picture.
#pragma once

#include <chrono>

#include "session/checkpoint.h"
#include "session/renderer.h"
#include "session/team.h"

namespace blitray {

struct SamplingPlan {
    uint32_t first = 0;
    uint32_t end = 0;    // one past the last sample
    double seconds = 0;  // zero: no limit
    float noise = 0;     // zero: every pixel gets every sample
    PixelWindow window{0};
    std::filesystem::path checkpoint;
    double checkpoint_seconds = 60;
};

// Counts and seconds are of this run, and of the whole team.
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

class Accumulator {
public:
    // The film has no samples from the plan's first on. Throws for a checkpoint that cannot be carried on from.
    Accumulator(Renderer& renderer, Team& team, SamplingPlan plan, Fingerprint fingerprint);

    // Before `run`, for a film that a run from the same first sample has been cut short on.
    void carry_on();

    // Leaves all samples in rank 0's film. `is_interrupted` may be called from any thread.
    SamplingProgress run(const GivesUp& is_interrupted, const std::function<void(const SamplingProgress&)>& report);

    // After `run`, by every member. A failure to write is left in the progress.
    void save_checkpoint();

    // The first sample that some pixel lacks.
    uint32_t next_sample() const { return state_.next; }

    const SamplingProgress& progress() const { return progress_; }

private:
    using Clock = std::chrono::steady_clock;

    void resume();
    void count_ahead();
    void start_from_least();
    bool choose_pixels();
    uint32_t segment_end() const;
    std::vector<uint32_t> shares(uint32_t most) const;
    uint32_t first_share_of_gpu(uint32_t most) const;
    bool prepare_to_cut(const std::vector<uint32_t>& counts);
    Interruption interruption(uint32_t samples, const GivesUp& is_interrupted) const;
    bool run_round(const GivesUp& is_interrupted);
    void stop_converged_pixels();
    void collect_films();

    Renderer& renderer_;
    Team& team_;
    SamplingPlan plan_;
    Fingerprint fingerprint_;
    SamplingState state_;
    std::vector<uint32_t>
        ahead_;  // for each pixel, the sample that a checkpoint has it at; empty once all have caught up
    size_t chosen_ = 0;
    std::vector<double> speeds_;  // of each member, in samples of one pixel a second
    size_t measured_on_ = 0;      // pixels
    uint32_t last_round_ = 0;
    double seconds_to_collect_ = 0;  // as rank 0 has measured it
    double seconds_to_collect_here_ = 0;
    bool is_collected_ = true;
    bool checkpoint_is_due_ = false;
    Clock::time_point started_, saved_;
    SamplingProgress progress_;
};

// What an accumulator takes for each pixel of the film, on the host.
size_t sampling_bytes_per_pixel(const SamplingPlan& plan, glm::uvec2 film_size);

// Gives every pixel these samples, or as many as fit into `seconds` if that is not zero.
SamplingProgress add_samples(Renderer& renderer, SampleRange samples, double seconds = 0);

}  // namespace blitray
