// Learns where the light is, in lessons between a render's samples.
//
// A lesson has paths of its own, over the whole picture, and comes before a fixed sample. So the guide that a sample
// follows depends on the scene and the sample's number alone, and not on crops, parts, ranks or interruptions.
#pragma once

#include "film/film.h"
#include "session/lesson_schedule.h"
#include "session/photon_maps.h"

namespace blitray {

class Guide {
public:
    explicit Guide(Device& device);

    // What it takes if the render goes on to this many samples.
    static size_t bytes_needed(const Device& device, const PathSettings& settings, glm::uvec2 size, uint32_t samples);

    void forget();

    // For another view of the same scene. It goes on guiding, and learns of that view in later lessons.
    void keep_for_other_view();

    // Gives the lessons that come before this sample. It is not whole if it was interrupted, and then goes on next
    // time.
    PassResult prepare(const RenderView& view, PhotonMaps& photons, uint32_t sample, const Interruption& interrupted);

    // For the samples from the prepared one up to `end`.
    const GuideView& view() const { return learned_.known; }
    bool pays() const { return schedule_.pays(); }
    uint32_t end() const { return schedule_.end(); }

private:
    // What lessons add to, until there are enough paths for finer cells.
    struct Grid {
        CellSize size;
        uint32_t tables = 0;
        uint32_t least_visits = 0;
    };

    struct Learned {
        GuideView known{};
        float unit = 0;  // zero until a path has found light
        Grid grid;
    };

    void allocate(const RenderView& view);
    void start_grid(const Camera& camera, double paths);
    RenderView view_of_batch(const RenderView& view, const LessonBatch& batch);
    Histogram learn_from(const GuideView& guide);
    void allot_tables(LearningJob& job);
    void end_lesson();
    void run(LearningJob& job, LearningStage stage, size_t items);

    Device& device_;
    LessonSchedule schedule_;
    Learned learned_;
    Film film_;
    DeviceArray<BounceNote> notes_;
    DeviceArena arrays_;
    LearningJob job_{};
};

}  // namespace blitray
