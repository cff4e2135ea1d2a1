#include "session/preview.h"

#include <algorithm>

namespace blitray {
namespace {

constexpr double kStillAfter = 0.1;  // seconds
constexpr uint32_t kCoarsest = 16;
// The few paths that go further cost a GPU a round each, however small the picture.
constexpr int kMostDraftBounces = 8;

}  // namespace

// The finest resolution at which a sample takes no longer than this.
uint32_t Preview::coarseness_for(const PreviewRequest& request, double seconds) const {
    const double whole = seconds_per_path_ * request.size.x * request.size.y;
    uint32_t coarseness = 1;
    while (!request.keeps_resolution && coarseness < kCoarsest && whole > seconds * coarseness * coarseness)
        ++coarseness;
    return coarseness;
}

void Preview::restart(const PreviewRequest& request, const RenderSettings& settings, uint32_t coarseness, int bounces) {
    status_.samples = 0;
    status_.coarseness = coarseness;
    ++status_.restarts;
    is_draft_ = coarseness > 1 || bounces < settings.bounces;
    session_.clear({request.camera, (request.size + coarseness - 1U) / coarseness, static_cast<uint32_t>(bounces)});
}

void Preview::add_round(Scheduler& scheduler, const GivesUp& is_outdated) {
    const SamplingProgress before = scheduler.progress();
    if (!scheduler.step(is_outdated)) return session_.clear();
    const SamplingProgress& after = scheduler.progress();
    status_.samples = after.samples;
    if (after.samples == before.samples) return;
    const double seconds = after.seconds - before.seconds;
    status_.seconds_per_sample = seconds / (after.samples - before.samples);
    seconds_per_path_ = status_.seconds_per_sample /
                        (before.share_active * static_cast<double>(session_.renderer().film().pixel_count()));
    const double speed = static_cast<double>(after.rays - before.rays) / seconds;
    status_.rays_per_second += (speed - status_.rays_per_second) * std::min(4 * seconds + 0.1, 1.0);
}

bool Preview::is_still() const { return seconds_since(last_change_) > kStillAfter; }

bool Preview::step(const PreviewRequest& request, const RenderSettings& settings, const GivesUp& is_outdated) {
    const bool answers_change = session_.is_cleared();
    if (answers_change) last_change_ = std::chrono::steady_clock::now();
    // While changes keep coming, the device is left free to answer the next one.
    const bool is_still = this->is_still();
    if (answers_change) {
        const double frame_seconds = session_.device().uses_host_memory() ? 0.06 : 0.02;
        restart(request, settings, coarseness_for(request, frame_seconds),
                std::min(settings.bounces, kMostDraftBounces));
    } else if (is_draft_ && is_still) {
        restart(request, settings, std::clamp(status_.coarseness / 2, 1U, coarseness_for(request, 0.5)),
                settings.bounces);
    }
    const uint32_t sample = request.varies_noise ? status_.restarts % LessonSchedule::kUnguidedSamples : 0;
    Scheduler& scheduler = session_.schedule(is_draft_ ? SamplingPlan{sample, sample + 1} : plan_of(settings));
    const bool is_due = status_.samples == 0 || (is_still && !request.paused && !scheduler.is_done());
    // The round that answers a change is never dropped, or a moving view would show nothing.
    if (is_due) add_round(scheduler, [&] { return !answers_change && is_outdated(); });
    status_.is_done = !session_.is_cleared() && !is_draft_ && scheduler.is_done();
    has_more_ = is_draft_ || session_.is_cleared() || (!request.paused && !status_.is_done);
    return is_due;
}

}  // namespace blitray
