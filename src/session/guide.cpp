#include "session/guide.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "session/room.h"

namespace blitray {
namespace {

// One to learn from, one to measure paths without the guide, and one to measure them with it.
constexpr uint32_t kFirstBatches = 3;

// What suits a device. A GPU needs large batches, and each costs it a millisecond however small it is.
struct Scale {
    uint32_t cells, tables;
    uint32_t least_side, most_side;  // of a batch's film
    double first_paths;              // of the render, before the first lesson
    double enough_paths;             // of lessons; a course has at most half as many
};

Scale scale_of(const Device& device) {
    constexpr size_t kSmallCard = size_t{10} << 30;
    if (device.uses_host_memory()) return {1 << 18, 1 << 12, 192, 256, 3e6, 10e6};
    if (device.total_bytes() < kSmallCard) return {1 << 18, 1 << 12, 384, 512, 12e6, 24e6};
    return {1 << 19, 12 << 10, 576, 960, 24e6, 48e6};
}

double pixels_of(glm::uvec2 size) { return static_cast<double>(size.x) * size.y; }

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

// Of the render, before this sample.
double paths_before(const RenderView& view, uint32_t sample) {
    return sample * pixels_of({view.film.width, view.film.height});
}

}  // namespace

Guide::Guide(Device& device) : device_(device), film_(device), arrays_(device) {}

uint32_t Guide::first_lesson(const Device& device, const PathSettings& settings, glm::uvec2 size) {
    if (settings.guiding == Guiding::off || settings.bounces < 2) return kMaxSamples;
    return std::bit_ceil(static_cast<uint32_t>(
        std::clamp<double>(scale_of(device).first_paths / pixels_of(size), kUnguidedSamples, kMaxSamples)));
}

size_t Guide::bytes_needed(const Device& device, const PathSettings& settings, glm::uvec2 size, uint32_t samples) {
    if (samples <= first_lesson(device, settings, size)) return 0;
    const Scale scale = scale_of(device);
    return sizeof(LessonTally) + scale.cells * (sizeof(CellSums) + sizeof(GuideCell)) +
           scale.tables * (sizeof(TableSums) + kTableSide * sizeof(float) + sizeof(DirectionTable)) +
           Film::bytes_needed(glm::uvec2(scale.most_side), {}) +
           size_t{scale.most_side} * scale.most_side * kNotedBounces * sizeof(BounceNote);
}

void Guide::allocate(const RenderView& view) {
    if (!job_.tally.empty()) return;
    const Scale scale = scale_of(device_);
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

void Guide::forget() { state_ = {}; }

void Guide::keep_for_other_view() {
    if (!state_.pays) return forget();
    state_.first = state_.end = 0;
    state_.course.clear();
    state_.grid = {};
    state_.paths = 0;
}

// The worst pairs count as no worse than the next, since so few say little of how often they come.
double Guide::Efficiency::variance(double rarest) const {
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
double Guide::Efficiency::noise_for_cost() const { return variance(2e-5) * (1 + rays / paths); }

// Short paths gain most from stratification, which a lesson does not show and the guide partly undoes.
double Guide::gain() const {
    if (state_.guided.paths == 0) return 0;
    const double stratification = std::clamp(9 * state_.plain.paths / state_.plain.rays, 1.4, 3.0);
    return state_.plain.noise_for_cost() / state_.guided.noise_for_cost() / stratification;
}

// Then the first lessons have found too little light to tell what can be gained.
bool Guide::is_very_noisy() const {
    return state_.plain.variance(2e-5) > 8 && state_.paths < scale_of(device_).enough_paths / 3 &&
           state_.vain_courses == 0;
}

// The more paths, the finer the cells.
void Guide::start_grid(const RenderView& view, double paths) {
    constexpr uint32_t kLeastVisits = 128;
    const double across = std::min(9 * std::pow(paths / 1e6, 0.25), 18.0);
    state_.grid = {cell_size(view.camera, static_cast<float>(across)), paths, 0, 0, kLeastVisits};
    device_.zero(job_.sums);
}

// The more the guide has gained, the more of the time goes into lessons.
void Guide::plan_course(const RenderView& view) {
    const Scale scale = scale_of(device_);
    const double least = static_cast<double>(scale.least_side) * scale.least_side;
    if (state_.batches == 0) {
        device_.zero(job_.cells);
        state_.known.cells = job_.cells;
        state_.known.tables = job_.tables;
        start_grid(view, kFirstBatches * least);
        state_.course = {
            {scale.least_side, false, true}, {scale.least_side, false, true}, {scale.least_side, true, true}};
        return;
    }
    constexpr double kMostShare = 0.4;  // of the paths that the render has had
    const double share = is_very_noisy() ? kMostShare : std::clamp(0.25 * (gain() - 0.7), 1.0 / 256, kMostShare);
    const double paths = std::clamp(share * paths_before(view, state_.end), 2 * least, scale.enough_paths / 2);
    // Until then the guide would get worse.
    double lesson_ends = 1.5 * state_.grid.paths;
    if (paths > 4 * state_.grid.planned_for) {
        lesson_ends = std::max(state_.grid.paths, paths / 4);
        start_grid(view, paths);
    }
    const auto side =
        std::clamp<uint32_t>(static_cast<uint32_t>(std::sqrt(paths / 2)) / 64 * 64, scale.least_side, scale.most_side);
    const double batch = static_cast<double>(side) * side;
    for (int64_t i = 1, count = std::lround(paths / batch); i <= count; ++i) {
        const double summed = state_.grid.paths + static_cast<double>(i) * batch;
        state_.course.push_back({side, true, i == count || (summed >= lesson_ends && i <= count * 3 / 4)});
        if (state_.course.back().ends_lesson) lesson_ends = 1.5 * summed;
    }
    state_.course.front().is_guided = gain() > 1.5;  // while it is in doubt, paths without it are measured further
}

void Guide::run(LearningJob& job, LearningStage stage, size_t items) {
    constexpr uint32_t kRow = 16;  // a GPU's tile is then a run of items
    job.stage = stage;
    if (items > 0) device_.run(job, {kRow, items / kRow});
}

// To all cells with some number of visits, which is raised until they fit.
void Guide::allot_tables(LearningJob& job) {
    Grid& grid = state_.grid;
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

void Guide::learn_from(const GuideView& guide, Efficiency& efficiency) {
    LearningJob job = job_;
    job.guide = guide;
    job.paths = film_.view().sums;
    const auto histogram_of = [&](LearningStage stage, size_t items) {
        device_.zero(job.tally);
        run(job, stage, items);
        return device_.read(job.tally)[0].histogram;
    };
    const float typical = typical_brightness(histogram_of(LearningStage::meter, job.paths.size() / kPathsPerRun));
    if (state_.unit == 0) state_.unit = typical;
    if (state_.unit == 0) return;
    job.unit = state_.unit;
    job.guide.dark = state_.known.dark = (typical > 0 ? typical : state_.unit) / 3;
    run(job, LearningStage::claim_slots, job.paths.size());
    const Histogram pairs = histogram_of(LearningStage::add_to_cells, job.paths.size());
    std::ranges::transform(efficiency.pairs.counts, pairs.counts, efficiency.pairs.counts, std::plus());
    allot_tables(job);
    run(job, LearningStage::add_to_tables, job.paths.size());
    if (!state_.course.front().ends_lesson) return;

    run(job, LearningStage::write_rows, size_t{state_.grid.tables} * kTableSide);
    run(job, LearningStage::write_cells, job.cells.size());
    state_.known.size = state_.grid.size;
    const Efficiency& latest = state_.guided.paths > 0 ? state_.guided : state_.plain;
    // A little less than the root, since a render is stratified better than a lesson.
    state_.known.tolerance = static_cast<float>(0.9 * std::sqrt(latest.variance(1e-3)));
    state_.is_guided_stale = true;
}

PassResult Guide::run_batch(const RenderView& view, const Interruption& interrupted) {
    constexpr uint32_t kMostBounces = 16;
    const Batch batch = state_.course.front();
    film_.reset(glm::uvec2(batch.side), {});
    RenderView lesson = view;
    lesson.film = film_.view();
    lesson.chosen_pixels = {};
    lesson.scene.features &= ~kSortedLight;
    lesson.settings.seed = ~view.settings.seed;
    lesson.settings.filter = PixelFilter::box;
    lesson.settings.bounces = std::min(view.settings.bounces, kMostBounces);
    lesson.guide = state_.known;
    lesson.guide.notes = notes_.at_least(device_, film_.pixel_count() * kNotedBounces);
    lesson.guide.taught_size = state_.grid.size;
    if (!batch.is_guided) lesson.guide.tolerance = 0;
    device_.zero(lesson.guide.notes);
    const PassResult pass = device_.render(lesson, {state_.batches, 1}, [&] {
        return interrupted && interrupted() != Stop::no ? Stop::at_once : Stop::no;
    });
    if (!pass.is_whole) return pass;

    Efficiency& efficiency = batch.is_guided ? state_.guided : state_.plain;
    // The very first paths had no cells to be measured against.
    if (batch.is_guided ? std::exchange(state_.is_guided_stale, false) : state_.batches == 1) efficiency = {};
    efficiency.rays += static_cast<double>(pass.rays);
    for (double* paths : {&efficiency.paths, &state_.paths, &state_.grid.paths})
        *paths += static_cast<double>(film_.pixel_count());
    learn_from(lesson.guide, efficiency);
    ++state_.batches;
    state_.course.pop_front();
    return pass;
}

void Guide::end_course(const RenderView& view) {
    constexpr uint32_t kMostVainCourses = 3;
    constexpr double kLastLesson = 1e10;  // in paths of the render
    state_.first = state_.end;
    if (state_.batches == kFirstBatches && is_very_noisy()) return;  // another follows at once
    state_.pays = gain() > 1;
    state_.vain_courses = state_.pays ? 0 : state_.vain_courses + 1;
    const bool is_last = state_.vain_courses == kMostVainCourses || state_.paths > scale_of(device_).enough_paths ||
                         paths_before(view, state_.end) > kLastLesson;
    state_.end = is_last ? kMaxSamples : std::min(state_.end * (state_.pays ? 2 : 4), kMaxSamples);
}

PassResult Guide::prepare(const RenderView& view, PhotonMaps& photons, uint32_t sample,
                          const Interruption& interrupted) {
    if (sample < (state_.course.empty() ? state_.first : state_.end)) forget();
    if (state_.end == 0)
        state_.end =
            std::min(first_lesson(device_, view.settings, {view.film.width, view.film.height}) * (state_.pays ? 4 : 1),
                     kMaxSamples);
    PassResult result;
    while (sample >= state_.end) {
        allocate(view);
        if (state_.course.empty()) plan_course(view);
        const PassResult pass = run_batch(photons.with_map(view, state_.end), interrupted);
        result = {result.rays + pass.rays, pass.is_whole};
        if (!pass.is_whole) break;
        if (state_.course.empty()) end_course(view);
    }
    return result;
}

}  // namespace blitray
