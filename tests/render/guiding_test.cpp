// The guide lowers the noise where light is hard to find, and changes neither the mean nor any promise of equal bits.
#include <random>

#include "kernels/guide/directions.h"
#include "kernels/guide/learning.h"
#include "session/fingerprint.h"
#include "session/scheduler.h"
#include "tests/support/error_measures.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Guided);

// All of the light that the camera sees comes from a bright patch on the ceiling.
constexpr const char* kUplitRoom = R"(
render = { size = [32, 32], bounces = 4, filter = "box" }
camera = { position = [0, 0, 1.9], target = [0, -1.2, -1], fov = 50 }
environment.color = 0
material.wall = { color = 0.5, specular = 0 }
light.spot = { type = "spot", position = [1.3, 1.3, 0], direction = [0, 1, 0], outer_cone = 15, intensity = 500 }
collider = [{ shape = "box", size = 4, material = "wall" }]
)";

Picture samples_of(Renderer& renderer, std::initializer_list<SampleRange> ranges) {
    renderer.clear();
    for (const SampleRange range : ranges) renderer.render_pass(range);
    return renderer.picture();
}

uint32_t first_lesson_of(const Renderer& renderer) {
    return LessonSchedule(renderer.device()).first_lesson(renderer.view().settings, renderer.size());
}

TEST(GuidedLobes, KeepTheMomentsOfTheCosineLobe) {
    Random random(1);
    const auto table = std::make_unique<DirectionTable>();
    const auto spiky = [&](uint32_t /*outcome*/) { return std::pow(max(2 * random.number() - 1, 0), 4.0f); };
    write_cdf(table->rows, spiky);
    for (ShortCdf& row : table->columns) write_cdf(row, spiky);
    for (const bool swaps_axes : {false, true}) {
        constexpr int kSamples = 1 << 20;
        const Frame frame = frame_around(random.direction());
        glm::dvec4 sum(0);
        for (int i = 0; i < kSamples; ++i) {
            GuidedLobe lobe{table.get(), 0.7f, swaps_axes};
            const vec3 local = lobe.cosine_lobe(frame, random.point());
            ASSERT_LE(lobe.ratio, 1 / 0.299f);
            sum += vec4(local, 1) * lobe.ratio;
        }
        EXPECT_LT(length(sum / double{kSamples} - glm::dvec4(0, 0, 2.0 / 3, 1)), 0.005);
    }
}

TEST(GuideCells, GetSlotsOfTheirOwnInAnyOrder) {
    std::mt19937 random(1);
    std::vector<CellKey> keys(240);
    for (CellKey& key : keys) key = random() | 1;
    const auto slots_after_shuffling = [&] {
        DeviceArena arrays(cpu());
        LearningJob job{};
        job.sums = arrays.allocate<CellSums>(256);
        cpu().zero(job.sums);
        for (int visit = 0; visit < 2; ++visit) {
            std::ranges::shuffle(keys, random);
            for (const CellKey key : keys) claim_slot(job, key);
        }
        std::vector<CellKey> slots;
        for (size_t i = 0; i < job.sums.size(); ++i) {
            const CellSums& slot = job.sums[i];
            slots.push_back(slot.key);
            EXPECT_TRUE(slot.key == 0 || sums_of(job, slot.key) == &slot);
        }
        return slots;
    };
    const std::vector<CellKey> first = slots_after_shuffling();
    EXPECT_LT(std::ranges::count(first, 0U), 40);
    for (int i = 0; i < 20; ++i) EXPECT_EQ(slots_after_shuffling(), first);
}

// The sample that each batch comes before, if paths have six rays and this relative variance.
std::vector<uint32_t> batches_for(float plain, float guided) {
    RenderView view{};
    view.film.width = view.film.height = 1024;
    view.settings.bounces = 16;
    view.settings.guiding = Guiding::automatic;
    LessonSchedule schedule(cpu());
    std::vector<uint32_t> samples;
    while (const std::optional<LessonBatch> batch = schedule.next_batch(view, kMaxSamples - 1)) {
        samples.push_back(schedule.end());
        Histogram pairs{};
        pairs.counts[Histogram::bin_of(batch->is_guided ? guided : plain)] = batch->side * batch->side / 2;
        schedule.record_batch(view, uint64_t{6} * batch->side * batch->side, pairs);
    }
    EXPECT_EQ(schedule.pays(), guided < plain / 2);
    return samples;
}

TEST(Lessons, AreFewWhereTheyDoNotPay) {
    EXPECT_EQ(batches_for(0.1f, 0.1f), (std::vector<uint32_t>{32, 32, 128, 512}));
    const auto courses = [](std::vector<uint32_t> samples) {
        samples.erase(std::unique(samples.begin(), samples.end()), samples.end());
        return samples;
    };
    EXPECT_EQ(courses(batches_for(2, 2)), (std::vector<uint32_t>{32, 128, 512}));
    EXPECT_EQ(courses(batches_for(2, 0.5f)), (std::vector<uint32_t>{32, 64, 128}));
}

TEST_P(Guided, PathsFindABrightPatchWithLessNoise) {
    for (const std::string fog : {"fog.scattering=0", "fog.scattering=0.3"}) {
        Renderer guided(device(), pack(files.scene(kUplitRoom, {fog, "fog.radius=1.4"})));
        Renderer plain(device(), pack(files.scene(kUplitRoom, {fog, "fog.radius=1.4", "render.guiding=off"})));
        const uint32_t first = 2 * first_lesson_of(guided);
        const Picture truth = samples_of(plain, {{0, 1024}});
        const Picture picture = samples_of(guided, {{first, 128}});
        EXPECT_LT(relative_mse(picture, truth), 0.5 * relative_mse(samples_of(plain, {{first, 128}}), truth)) << fog;
        EXPECT_TRUE(near(mean(picture), mean(truth), 0.03f)) << fog;
    }
}

TEST_P(Guided, SamplesDoNotDependOnPassesOrTheirOrder) {
    Renderer renderer(device(), pack(files.scene(kUplitRoom)));
    const uint32_t lesson = 2 * first_lesson_of(renderer);
    const Picture whole = samples_of(renderer, {{lesson - 4, 9}});
    EXPECT_TRUE(identical(whole, samples_of(renderer, {{lesson + 1, 4}, {lesson - 4, 3}, {lesson - 1, 2}})));

    Renderer plain(device(), pack(files.scene(kUplitRoom, {"render.guiding=off"})));
    EXPECT_FALSE(identical(whole, samples_of(plain, {{lesson - 4, 9}})));
    EXPECT_TRUE(identical(samples_of(renderer, {{0, 16}}), samples_of(plain, {{0, 16}})));
}

TEST_P(Guided, AnInterruptedLessonIsTakenUpAgain) {
    Renderer renderer(device(), pack(files.scene(kUplitRoom)));
    const SampleRange samples{first_lesson_of(renderer), 4};
    const Picture whole = samples_of(renderer, {samples});
    renderer.clear();
    std::atomic<int> questions = 0;
    const PassResult cut = renderer.render_pass(samples, [&] { return ++questions > 5 ? Stop::at_once : Stop::no; });
    ASSERT_FALSE(cut.is_whole);
    EXPECT_EQ(cut.unstarted, samples.count);
    renderer.render_pass(samples);
    EXPECT_TRUE(identical(whole, renderer.picture()));
}

TEST_P(Guided, SamplesBeforeAnInterruptedLessonCount) {
    Renderer renderer(device(), pack(files.scene(kUplitRoom)));
    const uint32_t lesson = first_lesson_of(renderer);
    const auto held = [&] { return device().bytes_in_use() - device().working_bytes(); };
    Team alone;
    Scheduler scheduler(renderer, alone, {lesson - 8, lesson + 64});
    const size_t without_guide = held();
    EXPECT_EQ(scheduler.run([&] { return held() > without_guide + (1 << 20); }, {}).samples, 8U);
    EXPECT_EQ(scheduler.next_sample(), lesson);
    const Picture picture = renderer.picture();
    for (const DevelopedPixel& each : picture.pixels) ASSERT_EQ(each.samples, 8U);
}

TEST_P(Guided, AResumedCropHasTheBitsOfTheWholePicture) {
    const Scene scene = files.scene(kUplitRoom);
    Renderer renderer(device(), pack(scene));
    const uint32_t first = first_lesson_of(renderer) - 2;
    const Picture whole = samples_of(renderer, {{first, 8}});
    const PixelWindow window(5, 7, 9, 3);
    Picture crop;
    for (const uint32_t end : {first + 4, first + 8}) {
        Renderer fresh(device(), pack(scene));
        Team alone;
        Scheduler scheduler(fresh, alone, {first, end, 0, 0, window, files / "saved"}, fingerprint_of(scene, window));
        EXPECT_EQ(scheduler.run([] { return false; }, {}).resumed_at, end - first - 4);
        scheduler.save_checkpoint();
        crop = fresh.picture();
    }
    for (uint32_t i = 0; i < window.z * window.w; ++i) {
        const glm::uvec2 at(window.x + i % window.z, window.y + i / window.z);
        EXPECT_EQ(pixel(crop, at.x, at.y), pixel(whole, at.x, at.y));
    }
}

TEST_P(Guided, BacksOffWhereThereIsNothingToLearn) {
    const std::string text = looking_down_at(0, 1) + kGreyFloor + "\n[environment]\ncolor = 1";
    Renderer renderer(device(), pack(files.scene(text, {"render.size=16,16"})));
    Renderer plain(device(), pack(files.scene(text, {"render.size=16,16", "render.guiding=off"})));
    const SampleRange samples{first_lesson_of(renderer), 4};
    EXPECT_TRUE(identical(samples_of(renderer, {samples}), samples_of(plain, {samples})));
}

TEST_P(Guided, AViewportKeepsWhatItHasLearned) {
    const PackedScene packed = pack(files.scene(kUplitRoom));
    Renderer renderer(device(), packed);
    const Picture truth = samples_of(renderer, {{0, 1024}});
    const double unguided = relative_mse(samples_of(renderer, {{1024, 32}}), truth);
    renderer.render_pass({2 * first_lesson_of(renderer), 1});
    Camera moved = packed.camera;
    moved.position.x += 0.01f;
    renderer.restart(moved, packed.size, true);
    renderer.render_pass({1024, 32});
    EXPECT_LT(relative_mse(renderer.picture(), truth), 0.5 * unguided);
}

TEST_P(Guided, TakesNoMoreMemoryThanItSays) {
    Renderer renderer(device(), pack(files.scene(kUplitRoom)));
    const size_t said = Guide::bytes_needed(device(), renderer.view().settings, renderer.size(), kMaxSamples);
    const size_t before = device().bytes_in_use() - device().working_bytes();
    renderer.render_pass({2 * first_lesson_of(renderer), 1});
    EXPECT_LE(device().bytes_in_use() - device().working_bytes() - before, said);
    EXPECT_LE(said, 512'000'000U);
}

}  // namespace
}  // namespace blitray::testing
