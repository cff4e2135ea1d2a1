// When the guide has lessons, how large they are, and whether it pays. A course is the lessons before one sample, and a
// lesson is one or more batches of paths. Nothing here depends on a clock.
#pragma once

#include <deque>
#include <optional>

#include "device/device.h"

namespace blitray {

// What suits a device. A GPU needs large batches, since a small one takes nearly as long.
struct GuideScale {
    uint32_t cells, tables;
    uint32_t least_side, most_side;  // of a batch's film
    double first_paths;              // of the render, before the first lesson
    double enough_paths;             // of lessons; a course has at most half as many
};

GuideScale guide_scale_of(const Device& device);

struct LessonBatch {
    uint32_t side;  // of its film
    bool is_guided;
    bool ends_lesson;           // the guide then takes what has been summed
    double new_grid_paths = 0;  // if not zero, it starts a grid that suits this many
};

class LessonSchedule {
public:
    explicit LessonSchedule(const Device& device) : scale_(guide_scale_of(device)) {}

    static constexpr uint32_t kUnguidedSamples = 32;  // at least so many come before the first lesson

    // The sample that it comes before.
    uint32_t first_lesson(const PathSettings& settings, glm::uvec2 size) const;

    // Goes back to the first sample, and keeps what has been measured.
    void start_other_view();

    // Whether batches have been given that come after this sample.
    bool is_beyond(uint32_t sample) const { return sample < (course_.empty() ? first_ : end_); }

    // The next one that has to come before this sample, until it is recorded.
    std::optional<LessonBatch> next_batch(const RenderView& view, uint32_t sample);

    // `pairs` has the relative variance of neighbouring paths.
    void record_batch(const RenderView& view, uint64_t rays, const Histogram& pairs);

    // For GuideView.
    float tolerance() const;

    bool pays() const { return pays_; }
    uint32_t batches() const { return batches_; }

    // The sample that the next course comes before.
    uint32_t end() const { return end_; }

private:
    // Of paths with or without the guide.
    struct Efficiency {
        Histogram pairs{};
        double rays = 0;
        double paths = 0;

        double variance(double rarest = 2e-5) const;
        double noise_for_cost() const;
    };

    void plan_first_course();
    void plan_course(const RenderView& view);
    void end_course(const RenderView& view);
    void start_grid(double paths);
    double gain() const;
    bool is_very_noisy() const;

    GuideScale scale_;
    uint32_t first_ = 0, end_ = 0;    // the samples that follow the last course
    std::deque<LessonBatch> course_;  // what is left of the one before `end_`
    bool pays_ = false;
    uint32_t vain_courses_ = 0;  // in a row
    uint32_t batches_ = 0;
    double paths_ = 0;
    double grid_paths_ = 0, planned_grid_paths_ = 0;
    Efficiency plain_, guided_;
    bool is_guided_stale_ = false;  // it was measured before the last lesson ended
};

}  // namespace blitray
