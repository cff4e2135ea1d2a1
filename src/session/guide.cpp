#include "session/guide.h"

#include <cmath>
#include <numeric>

#include "session/room.h"

namespace blitray {
namespace {

// `across` cells span the picture's height, within limits that keep them fair for what lies outside it.
CellSize cell_size(const Camera& camera, float across) {
    const vec2 cone = pixel_cone(camera, 1);
    return {camera.position, cone.x / across, (cone.x > 0 ? 0.01f : clamp(cone.y, 0.3f, 1)) / across};
}

// The brightness that three quarters of the lit runs of paths stay below, or zero.
float typical_brightness(const Histogram& runs) {
    const uint32_t all = std::reduce(std::begin(runs.counts), std::end(runs.counts));
    uint32_t bin = 0;
    for (uint32_t below = 0; 4 * (below += runs.counts[bin]) < 3 * all;) ++bin;
    return all == 0 ? 0 : Histogram::middle_of(bin);
}

}  // namespace

Guide::Guide(Device& device) : device_(device), schedule_(device), film_(device), arrays_(device) {}

size_t Guide::bytes_needed(const Device& device, const PathSettings& settings, glm::uvec2 size, uint32_t samples) {
    if (samples <= LessonSchedule(device).first_lesson(settings, size)) return 0;
    const GuideScale scale = guide_scale_of(device);
    return sizeof(LessonTally) + scale.cells * (sizeof(CellSums) + sizeof(GuideCell)) +
           scale.tables * (sizeof(TableSums) + kTableSide * sizeof(float) + sizeof(DirectionTable)) +
           Film::bytes_needed(glm::uvec2(scale.most_side), {}) +
           size_t{scale.most_side} * scale.most_side * kNotedBounces * sizeof(BounceNote);
}

void Guide::allocate(const RenderView& view) {
    if (!job_.tally.empty()) return;
    const GuideScale scale = guide_scale_of(device_);
    const size_t bytes = bytes_needed(device_, view.settings, {view.film.width, view.film.height}, kMaxSamples);
    require_room(device_, bytes, {{"guiding", bytes}});
    arrays_.clear();
    job_.sums = arrays_.allocate<CellSums>(scale.cells);
    job_.cells = arrays_.allocate<GuideCell>(scale.cells);
    job_.table_sums = arrays_.allocate<TableSums>(scale.tables);
    job_.row_masses = arrays_.allocate<float>(size_t{scale.tables} * kTableSide);
    job_.tables = arrays_.allocate<DirectionTable>(scale.tables);
    job_.tally = arrays_.allocate<LessonTally>(1);
}

void Guide::forget() {
    schedule_ = LessonSchedule(device_);
    learned_ = {};
}

void Guide::keep_for_other_view() {
    if (!pays()) return forget();
    schedule_.start_other_view();
}

// The more paths, the finer the cells.
void Guide::start_grid(const Camera& camera, double paths) {
    constexpr uint32_t kLeastVisits = 128;
    const double across = std::min(9 * std::pow(paths / 1e6, 0.25), 18.0);
    learned_.grid = {cell_size(camera, static_cast<float>(across)), 0, kLeastVisits};
    device_.zero(job_.sums);
    if (schedule_.batches() > 0) return;
    device_.zero(job_.cells);
    learned_.known.cells = job_.cells;
    learned_.known.tables = job_.tables;
}

void Guide::run(LearningJob& job, LearningStage stage, size_t items) {
    constexpr uint32_t kRow = 16;  // a GPU's tile is then a run of items
    job.stage = stage;
    if (items > 0) device_.run(job, {kRow, items / kRow});
}

// To all cells with some number of visits, which is raised until they fit.
void Guide::allot_tables(LearningJob& job) {
    Grid& grid = learned_.grid;
    for (; grid.tables < job.tables.size(); grid.least_visits += grid.least_visits / 2) {
        const LessonTally tally{{}, grid.tables, 0};
        device_.write<LessonTally>(job.tally, {&tally, 1});
        job.least_visits = grid.least_visits;
        run(job, LearningStage::count_wanted, job.sums.size());
        const uint32_t wanted = device_.read(job.tally)[0].wanted_tables;
        if (grid.tables + wanted > job.tables.size()) continue;
        device_.zero(job.table_sums.subspan(grid.tables, wanted));
        grid.tables += wanted;
        return run(job, LearningStage::allot_tables, wanted == 0 ? 0 : job.sums.size());
    }
}

// Adds the film's paths to the grid. Returns the relative variance of their pairs.
Histogram Guide::learn_from(const GuideView& guide) {
    LearningJob job = job_;
    job.guide = guide;
    job.paths = film_.view().sums;
    const auto histogram_of = [&](LearningStage stage, size_t items) {
        device_.zero(job.tally);
        run(job, stage, items);
        return device_.read(job.tally)[0].histogram;
    };
    const float typical = typical_brightness(histogram_of(LearningStage::meter, job.paths.size() / kPathsPerRun));
    if (learned_.unit == 0) learned_.unit = typical;
    if (learned_.unit == 0) return {};
    job.unit = learned_.unit;
    job.guide.dark = learned_.known.dark = (typical > 0 ? typical : learned_.unit) / 3;
    run(job, LearningStage::claim_slots, job.paths.size());
    const Histogram pairs = histogram_of(LearningStage::add_to_cells, job.paths.size());
    allot_tables(job);
    run(job, LearningStage::add_to_tables, job.paths.size());
    return pairs;
}

void Guide::end_lesson() {
    if (learned_.unit == 0) return;
    LearningJob job = job_;
    job.unit = learned_.unit;
    run(job, LearningStage::write_rows, size_t{learned_.grid.tables} * kTableSide);
    run(job, LearningStage::write_cells, job.cells.size());
    learned_.known.size = learned_.grid.size;
    learned_.known.tolerance = schedule_.tolerance();
}

// With an empty film and empty notes.
RenderView Guide::view_of_batch(const RenderView& view, const LessonBatch& batch) {
    constexpr uint32_t kMostBounces = 16;
    film_.reset(glm::uvec2(batch.side), {});
    RenderView lesson = view;
    lesson.film = film_.view();
    lesson.chosen_pixels = {};
    lesson.scene.features &= ~kSortedLight;
    lesson.settings.seed = ~view.settings.seed;
    lesson.settings.filter = PixelFilter::box;
    lesson.settings.bounces = std::min(view.settings.bounces, kMostBounces);
    lesson.guide = learned_.known;
    lesson.guide.notes = notes_.at_least(device_, film_.pixel_count() * kNotedBounces);
    lesson.guide.taught_size = learned_.grid.size;
    if (!batch.is_guided) lesson.guide.tolerance = 0;
    device_.zero(lesson.guide.notes);
    return lesson;
}

PassResult Guide::prepare(const RenderView& view, PhotonMaps& photons, uint32_t sample,
                          const Interruption& interrupted) {
    if (schedule_.is_beyond(sample)) forget();
    uint64_t rays = 0;
    while (const std::optional<LessonBatch> batch = schedule_.next_batch(view, sample)) {
        allocate(view);
        if (batch->new_grid_paths > 0) start_grid(view.camera, batch->new_grid_paths);
        const RenderView lesson = view_of_batch(photons.with_map(view, end()), *batch);
        const PassResult pass = device_.render(lesson, {schedule_.batches(), 1}, [&] {
            return interrupted && interrupted() != Stop::no ? Stop::at_once : Stop::no;
        });
        rays += pass.rays;
        if (!pass.is_whole) return {rays, false};
        schedule_.record_batch(view, pass.rays, learn_from(lesson.guide));
        if (batch->ends_lesson) end_lesson();
    }
    return {rays};
}

}  // namespace blitray
