// Learns where the light is, in lessons between a render's samples. A course is the lessons before one sample, and a
// lesson is one or more batches of paths.
//
// A lesson has paths of its own, over the whole picture, and comes before a fixed sample. So the guide that a sample
// follows depends on the scene and the sample's number alone, and not on crops, parts, ranks or interruptions.
#pragma once

#include <deque>
#include "film/film.h"
#include "session/photon_maps.h"

namespace blitray {

class Guide {
public:
    explicit Guide(Device& device);

    static constexpr uint32_t kUnguidedSamples = 32;  // at least so many come before the first lesson

    // The sample that it comes before.
    static uint32_t first_lesson(const Device& device, const PathSettings& settings, glm::uvec2 size);

    // What it takes if the render goes on to this many samples.
    static size_t bytes_needed(const Device& device, const PathSettings& settings, glm::uvec2 size, uint32_t samples);

    void forget();

    // For another view of the same scene. It goes on guiding, and learns of that view in later lessons.
    void keep_for_other_view();

    // Gives the lessons that come before this sample. It is not whole if it was interrupted, and then goes on next
    // time.
    PassResult prepare(const RenderView& view, PhotonMaps& photons, uint32_t sample, const Interruption& interrupted);

    // For the samples from the prepared one up to `end`.
    const GuideView& view() const { return state_.known; }
    bool pays() const { return state_.pays; }
    uint32_t end() const { return state_.end; }

private:
    // Of paths with or without the guide.
    struct Efficiency {
        Histogram pairs{};  // their relative variance
        double rays = 0;
        double paths = 0;

        double variance(double rarest) const;
        double noise_for_cost() const;
    };

    struct Batch {
        uint32_t side;  // of its film
        bool is_guided;
        bool ends_lesson;  // the guide then takes what has been summed
    };

    // What lessons add to, until there are enough paths for finer cells.
    struct Grid {
        CellSize size;
        double planned_for = 0;  // paths
        double paths = 0;
        uint32_t tables = 0;
        uint32_t least_visits = 0;
    };

    struct State {
        uint32_t first = 0, end = 0;  // the samples that `known` is for
        GuideView known{};
        bool pays = false;
        float unit = 0;
        Grid grid;
        Efficiency plain, guided;
        bool is_guided_stale = false;  // it was measured before the last lesson ended
        uint32_t batches = 0;
        double paths = 0;
        uint32_t vain_courses = 0;  // in a row
        std::deque<Batch> course;   // what is left of the batches before `end`
    };

    void allocate(const RenderView& view);
    void start_grid(const RenderView& view, double paths);
    void plan_course(const RenderView& view);
    PassResult run_batch(const RenderView& view, const Interruption& interrupted);
    void learn_from(const GuideView& guide, Efficiency& efficiency);
    void allot_tables(LearningJob& job);
    void run(LearningJob& job, LearningStage stage, size_t items);
    void end_course(const RenderView& view);
    double gain() const;
    bool is_very_noisy() const;

    Device& device_;
    State state_;
    Film film_;
    DeviceArray<BounceNote> notes_;
    DeviceArena arrays_;
    LearningJob job_{};
};

}  // namespace blitray
