#include "session/lesson_schedule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace blitray {
namespace {

// One to learn from, one to measure paths without the guide, and one to measure them with it.
constexpr uint32_t kFirstBatches = 3;

double paths_of_batch(uint32_t side) { return static_cast<double>(side) * side; }

// Of the render, before this sample.
double paths_before(const RenderView& view, uint32_t sample) {
    return static_cast<double>(sample) * view.film.width * view.film.height;
}

}  // namespace

GuideScale guide_scale_of(const Device& device) {
    constexpr size_t kSmallCard = size_t{10} << 30;
    if (device.uses_host_memory()) return {1 << 18, 1 << 12, 192, 256, 3e6, 10e6};
    if (device.total_bytes() < kSmallCard) return {1 << 18, 1 << 12, 384, 512, 12e6, 24e6};
    return {1 << 19, 12 << 10, 576, 960, 24e6, 48e6};
}

uint32_t LessonSchedule::first_lesson(const PathSettings& settings, glm::uvec2 size) const {
    if (settings.guiding == Guiding::off || settings.bounces < 2) return kMaxSamples;
    const double pixels = static_cast<double>(size.x) * size.y;
    return std::bit_ceil(
        static_cast<uint32_t>(std::clamp<double>(scale_.first_paths / pixels, kUnguidedSamples, kMaxSamples)));
}

void LessonSchedule::start_other_view() {
    first_ = end_ = 0;
    course_.clear();
    paths_ = grid_paths_ = planned_grid_paths_ = 0;
}

// The worst pairs count as no worse than the next, since so few say little of how often they come.
double LessonSchedule::Efficiency::variance(double rarest) const {
    const double worst = std::max(rarest * paths, 4.0);
    double sum = 0;
    double count = 0;
    for (uint32_t bin = Histogram::kBins; bin-- > 0;) {
        if (pairs.counts[bin] == 0) continue;
        const double value = Histogram::middle_of(bin);
        sum = (count < worst ? count * value : sum) + pairs.counts[bin] * value;
        count += pairs.counts[bin];
    }
    return std::max(2 * sum / paths, 1e-3);
}

// To start and finish a path costs about as much as a ray.
double LessonSchedule::Efficiency::noise_for_cost() const { return variance() * (1 + rays / paths); }

// A little less than the root, since a render is stratified better than a lesson.
float LessonSchedule::tolerance() const {
    return static_cast<float>(0.9 * std::sqrt((guided_.paths > 0 ? guided_ : plain_).variance(1e-3)));
}

// Short paths gain most from stratification, which a lesson does not show and the guide partly undoes.
double LessonSchedule::gain() const {
    if (guided_.paths == 0) return 0;
    const double stratification = std::clamp(9 * plain_.paths / plain_.rays, 1.4, 3.0);
    return plain_.noise_for_cost() / guided_.noise_for_cost() / stratification;
}

// Then the first lessons have found too little light to tell what can be gained.
bool LessonSchedule::is_very_noisy() const {
    return plain_.variance() > 8 && paths_ < scale_.enough_paths / 3 && vain_courses_ == 0;
}

// With the first batch of the course.
void LessonSchedule::start_grid(double paths) {
    grid_paths_ = 0;
    course_.front().new_grid_paths = planned_grid_paths_ = paths;
}

void LessonSchedule::plan_first_course() {
    for (uint32_t i = 1; i <= kFirstBatches; ++i) course_.push_back({scale_.least_side, i == kFirstBatches, true});
    start_grid(kFirstBatches * paths_of_batch(scale_.least_side));
}

// The more the guide has gained, the more of the time goes into lessons.
void LessonSchedule::plan_course(const RenderView& view) {
    constexpr double kMostShare = 0.4;  // of the paths that the render has had
    const double share = is_very_noisy() ? kMostShare : std::clamp(0.25 * (gain() - 0.7), 1.0 / 256, kMostShare);
    const double paths =
        std::clamp(share * paths_before(view, end_), 2 * paths_of_batch(scale_.least_side), scale_.enough_paths / 2);
    const bool needs_grid = paths > 4 * planned_grid_paths_;
    // Until then the guide would get worse.
    double lesson_ends = needs_grid ? std::max(grid_paths_, paths / 4) : 1.5 * grid_paths_;
    const double summed_before = needs_grid ? 0 : grid_paths_;
    const auto side = std::clamp<uint32_t>(static_cast<uint32_t>(std::sqrt(paths / 2)) / 64 * 64, scale_.least_side,
                                           scale_.most_side);
    for (int64_t i = 1, count = std::lround(paths / paths_of_batch(side)); i <= count; ++i) {
        const double summed = summed_before + static_cast<double>(i) * paths_of_batch(side);
        course_.push_back({side, true, i == count || (summed >= lesson_ends && i <= count * 3 / 4)});
        if (course_.back().ends_lesson) lesson_ends = 1.5 * summed;
    }
    if (needs_grid) start_grid(paths);
    course_.front().is_guided = gain() > 1.5;  // while it is in doubt, paths without it are measured further
}

std::optional<LessonBatch> LessonSchedule::next_batch(const RenderView& view, uint32_t sample) {
    if (end_ == 0)
        end_ =
            std::min(first_lesson(view.settings, {view.film.width, view.film.height}) * (pays_ ? 4 : 1), kMaxSamples);
    if (sample < end_) return std::nullopt;
    if (course_.empty() && batches_ == 0) plan_first_course();
    if (course_.empty()) plan_course(view);
    return course_.front();
}

void LessonSchedule::record_batch(const RenderView& view, uint64_t rays, const Histogram& pairs) {
    constexpr double kQuiet = 0.25;  // a relative variance that leaves a guide nothing to gain
    const LessonBatch batch = course_.front();
    course_.pop_front();
    Efficiency& efficiency = batch.is_guided ? guided_ : plain_;
    // The very first paths had no cells to be measured against.
    if (batch.is_guided ? std::exchange(is_guided_stale_, false) : batches_ == 1) efficiency = {};
    std::ranges::transform(efficiency.pairs.counts, pairs.counts, efficiency.pairs.counts, std::plus());
    efficiency.rays += static_cast<double>(rays);
    for (double* paths : {&efficiency.paths, &paths_, &grid_paths_}) *paths += paths_of_batch(batch.side);
    is_guided_stale_ |= batch.ends_lesson;
    if (++batches_ > 1 && !pays_ && plain_.variance() < kQuiet) course_.clear();
    if (course_.empty()) end_course(view);
}

void LessonSchedule::end_course(const RenderView& view) {
    constexpr uint32_t kMostVainCourses = 3;
    constexpr double kLastLesson = 1e10;  // in paths of the render
    first_ = end_;
    if (batches_ == kFirstBatches && is_very_noisy()) return;  // another follows at once
    pays_ = gain() > 1;
    vain_courses_ = pays_ ? 0 : vain_courses_ + 1;
    const bool is_last =
        vain_courses_ == kMostVainCourses || paths_ > scale_.enough_paths || paths_before(view, end_) > kLastLesson;
    end_ = is_last ? kMaxSamples : std::min(end_ * (pays_ ? 2 : 4), kMaxSamples);
}

}  // namespace blitray
