// `blitray render`: the pictures of a sequence, one after another, alone or in a team.
#include <csignal>
#include <future>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/delivery.h"
#include "cli/signals.h"
#include "console/console.h"
#include "film/exposure.h"
#include "film/oidn.h"
#include "formats/movie.h"
#include "session/output_names.h"
#include "session/picture_queue.h"
#include "session/room.h"
#include "session/session.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// After a signal, for denoising and layers, and then again for a pipe's reader.
constexpr double kGraceForFinishing = 0.4;

class Stopwatch {
public:
    // Seconds since the last lap.
    double lap() { return seconds_since(std::exchange(last_, std::chrono::steady_clock::now())); }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

OpenedDevice open_device_of(DeviceChoice choice, int rank_on_machine) {
    if (!choice.has_index) choice.index = rank_on_machine;
    return open_device(choice);
}

std::string stopping_rule(const SamplingPlan& plan, bool is_part) {
    std::string rule = is_part ? fmt::format("samples {}:{}", plan.first, plan.end) : counted(plan.end, "sample");
    if (plan.seconds == 0 && plan.noise == 0) return "at " + rule;
    rule = plan.end == kMaxSamples ? "" : "up to " + rule + " ";
    if (plan.noise > 0) rule += fmt::format("to a noise of {} ", plan.noise);
    if (plan.seconds > 0) rule += fmt::format("for at most {:g} s ", plan.seconds);
    return rule.substr(0, rule.size() - 1);
}

class RenderCommand {
public:
    RenderCommand(RenderRequest request, Team& team)
        : request_(std::move(request)),
          team_(team),
          warnings_(team.rank() == 0 ? print_warning : [](const Warning&) {}) {}

    int run() {
        if (request_.output.options.denoiser == Denoiser::oidn && !request_.is_part) require_oidn();
        if (team_.rank() == 0) check_outputs_early();
        opening_ = std::async(std::launch::async, open_device_of, request_.device, team_.rank_on_machine());
        session_.emplace(opening_, Policy::final);
        sequence_.emplace(request_.scene.file, request_.scene.options, request_.sequence, warnings_);
        take_scenes_wishes();
        load_seconds_ += stopwatch_.lap();
        if (team_.rank() == 0) name_outputs();

        if (team_.size() > 1 && sequence_->size() >= static_cast<size_t>(team_.size())) {
            share_pictures();
        } else {
            share_samples();
        }
        if (team_.rank() == 0 && !interrupted_ && !has_failed_) make_movies();
        warnings_.sum_up();
        if (team_.rank() == 0 && !request_.stats.empty()) write_stats();
        if (interrupted_) return 128 + (received_signal() != 0 ? received_signal() : SIGTERM);
        return has_failed_ ? kExitFailure : 0;
    }

private:
    // A slip in a name should not have to wait for the scene to load.
    void check_outputs_early() const {
        if (request_.sequence.frames || request_.sequence.all_frames || request_.sequence.all_variants ||
            request_.sequence.all_cameras || request_.has_default_output || request_.skips_existing)
            return;
        for (const fs::path& file : request_.output.files) check_writable(file);
    }

    // Its outputs, layers and denoising, where the flags say nothing.
    void take_scenes_wishes() {
        const RenderSettings settings = sequence_->scene().render;
        const Location scene{request_.scene.file.string()};
        OutputRequest& output = request_.output;
        const bool has_own_layers = !output.options.layers.empty();
        try {
            output.options = with_settings(output.options, settings);
        } catch (const Error& error) {
            throw Error(scene, error.cause());
        }
        if (request_.has_default_output && !request_.is_part && !settings.output.empty()) {
            output.files.clear();
            for (const fs::path& file : outputs_of(settings, request_.scene.file)) output.add(file);
            request_.has_default_output = false;
        }
        if (std::ranges::none_of(output.files,
                                 [](const fs::path& file) { return output_format(file) == ImageFormat::exr; })) {
            if (has_own_layers) throw Error({"--aov"}, "layers go into an EXR file: add -o FILE.exr");
            output.options.layers = {};
        }
        if (output.movies.empty()) return;
        require_ffmpeg(output.movies[0]);
        if (sequence_->options().frames) return;
        request_.sequence.all_frames = true;
        sequence_.emplace(request_.scene.file, request_.scene.options, request_.sequence, warnings_);
    }

    void make_movies() {
        try {
            for (const fs::path& pattern : request_.output.movies) deliver_movies(*sequence_, pattern);
        } catch (const Error& error) {
            fail(error);
        }
    }

    void name_outputs() {
        const std::string cameras = request_.scene.file.stem().string() + "_cameras.json";
        names_.emplace(OutputPatterns{request_.output.files, request_.has_default_output, request_.plan.checkpoint,
                                      request_.stats, request_.sequence.all_cameras ? cameras : "",
                                      request_.skips_existing, request_.output.movies},
                       *sequence_, warnings_);
        if (!request_.sequence.all_cameras) return;
        has_failed_ |= deliver({{names_->cameras(), [&](std::ostream& out) {
                                     sequence_->describe_cameras(out, names_->first_pattern());
                                 }}}) == 0;
    }

    void fail(const Error& error) {
        print_error(error);
        has_failed_ = true;
    }

    GivesUp impatience() const {
        return after_grace(kGraceForFinishing,
                           [interrupted = interrupted_] { return interrupted || received_signal() != 0; });
    }

    std::optional<size_t> take_picture() {
        for (; next_picture_ < sequence_->size() && names_->is_skipped(next_picture_); ++next_picture_)
            print_line(fmt::format("skipping {}, which is there", names_->files_of(next_picture_)[0].string()));
        interrupted_ |= received_signal() != 0 && next_picture_ < sequence_->size();
        if (interrupted_ || has_nowhere_to_write_ || next_picture_ == sequence_->size()) return std::nullopt;
        return next_picture_++;
    }

    // On rank 0. `write` gets the number of an output.
    void store(const PictureFiles& done, const std::function<void(size_t, std::ostream&)>& write) {
        rays_ += done.rays;
        std::vector<Delivery> outputs;
        for (const fs::path& file : names_->files_of(done.picture)) {
            outputs.push_back({done.is_partial ? names_->partial_name(file) : file,
                               [&write, number = outputs.size()](std::ostream& out) { write(number, out); }});
        }
        const size_t written = deliver(outputs, impatience());
        has_failed_ |= written < outputs.size();
        interrupted_ |= written < outputs.size() && received_signal() != 0;
        has_nowhere_to_write_ |= written == 0;
        if (written == 0 && !done.is_checkpointed) rescue(outputs[0]);
    }

    void store(const PictureFiles& done, const FinishedPicture& finished) {
        store(done, [&](size_t output, std::ostream& out) {
            write_picture(out, finished, output_format(request_.output.files[output]));
        });
    }

    void store_received(const PictureFiles& done) {
        if (done.contents.empty()) return;
        store(done, [&](size_t output, std::ostream& out) {
            if (done.contents[output].empty()) throw Error("the rank that rendered it could not encode it");
            out << done.contents[output];
        });
    }

    PictureFiles encoded(PictureFiles done, const FinishedPicture& finished) {
        for (const fs::path& file : request_.output.files) {
            std::string& contents = done.contents.emplace_back();
            try {
                contents = contents_of([&](std::ostream& out) { write_picture(out, finished, output_format(file)); });
            } catch (const std::exception&) {
                fail(current_error_at({file.string()}));
            }
        }
        return done;
    }

    void share_pictures() {
        PictureQueue queue(
            team_, [this] { return take_picture(); }, [this](const PictureFiles& done) { store_received(done); });
        Team alone;
        PictureFiles to_send;
        while (const std::optional<size_t> picture = queue.next(std::exchange(to_send, {}))) {
            render(
                *picture, alone, [&] { queue.keep_in_touch(); },
                [&](const PictureFiles& done, const FinishedPicture& finished) {
                    if (team_.rank() == 0) return store(done, finished);
                    to_send = encoded(done, finished);
                });
        }
    }

    void share_samples() {
        while (true) {
            const std::optional<size_t> taken = team_.rank() == 0 ? take_picture() : std::nullopt;
            const double picture = team_.gather(std::array{taken ? static_cast<double>(*taken) : -1})[0];
            if (picture < 0) return;
            render(
                static_cast<size_t>(picture), team_, [] {},
                [this](const PictureFiles& done, const FinishedPicture& finished) { store(done, finished); });
        }
    }

    Workload workload_of(const SamplingPlan& plan) const {
        constexpr double kPathsPerSecond = 5e8;
        constexpr double kSecondsToStartCuda = 0.5;
        double paths = static_cast<double>(plan.window.z) * plan.window.w * (plan.end - plan.first);
        if (plan.seconds > 0) paths = std::min(paths, plan.seconds * kPathsPerSecond);
        // The first picture's trees serve them all.
        if (device_ == nullptr) paths *= std::max(1.0, static_cast<double>(sequence_->size())) / team_.size();
        return {paths, is_open(opening_) ? 0 : std::max(0.0, kSecondsToStartCuda - load_seconds_)};
    }

    // Before the first upload.
    void start_device(const BuiltScene& built, const SamplingPlan& plan) {
        const OpenedDevice& opened = opening_.get();
        device_ = opened.device.get();
        if (!opened.why_not_cuda.empty() && team_.rank_on_machine() == 0)
            print_line("no GPU is used, because " + opened.why_not_cuda);
        stopwatch_.lap();
        const RenderNeeds needs =
            needs_of_render(*device_, built, plan, request_.output.options, request_.output.files, request_.is_part);
        require_room(*device_, needs.on_device, needs.on_host);
        counted_bytes_ = total_of(needs.on_device) + total_of(needs.on_host);
        const glm::uvec2 size = built.packed.size;
        if (device_->uses_host_memory() &&
            plan.end > LessonSchedule(*device_).first_lesson(built.packed.settings, size) &&
            16.0 * plan.window.z * plan.window.w < 1.0 * size.x * size.y && team_.rank() == 0)
            print_line(
                "guiding learns from the whole picture, which may take longer than this crop; --set render.guiding=off "
                "skips that");
    }

    SamplingPlan plan_for(const RenderSettings& settings, size_t picture) {
        SamplingPlan plan = request_.plan;
        const glm::uvec2 size(settings.size);
        if (plan.end == 0) plan.end = settings.spp;
        if (plan.seconds == 0) plan.seconds = settings.time_limit;
        if (plan.noise == 0 && !request_.is_part) plan.noise = settings.noise;
        if (settings.noise > 0 && request_.is_part)
            warnings_.add({}, "a part cannot tell when a pixel is done, so render.noise is ignored");
        if (plan.window.z == 0) plan.window = {0, 0, size};
        if (plan.window.x + plan.window.z > size.x || plan.window.y + plan.window.w > size.y)
            throw Error({"--crop"}, fmt::format("the window reaches beyond the picture of {} x {}", size.x, size.y));
        if (!plan.checkpoint.empty()) plan.checkpoint = sequence_->file_for(plan.checkpoint, picture);
        return plan;
    }

    static void require_same_scene(const Fingerprint& own, Team& team) {
        std::vector<double> sums;
        for (const auto& part : own) sums.push_back(part.second);
        const std::vector<double> all = team.gather(sums);
        Fingerprint first = own;
        auto sum = all.begin();
        for (auto& part : first) part.second = static_cast<uint32_t>(*sum++);
        if (first != own) throw Error("this rank's scene differs from rank 0's in " + differing_parts(own, first));
    }

    void follow(const Scene& scene, const SamplingPlan& plan) {
        session_->follow_frame(scene, workload_of(plan), warnings_, [&](const BuiltScene& built) {
            triangles_ = built.packed.shown_triangles;
            has_light_ = built.packed.has_light();
            build_seconds_ += stopwatch_.lap();
            if (device_ == nullptr) start_device(built, plan);
        });
    }

    // For the scene that was followed last. Each camera is metered once.
    float exposure_for(const RenderSettings& settings) {
        if (!wants_metering(settings)) return settings.exposure;
        const auto [metered, is_new] = exposures_.try_emplace(settings.camera);
        if (is_new) metered->second = session_->meter(settings.auto_exposure);
        if (is_new && team_.rank() == 0)
            print_line(
                fmt::format("chose an exposure of {} for PNG and JPEG; --set render.exposure=STOPS gives another",
                            metered->second));
        return metered->second;
    }

    // At frame 0, so that all frames match, whichever command or rank renders them.
    void meter_animation(size_t picture) {
        if (sequence_->frame_of(picture).value_or(0) == 0 || !wants_metering(sequence_->scene().render) ||
            exposures_.contains(sequence_->camera_of(picture)))
            return;
        const Scene& start = sequence_->scene_at(picture, 0);
        follow(start, plan_for(start.render, picture));
        exposure_for(start.render);
    }

    // The frame before, whichever command or rank renders that.
    std::optional<Scene> scene_for_flow(size_t picture) {
        const int frame = sequence_->frame_of(picture).value_or(0);
        if (frame == 0 || !request_.output.options.has_flow()) return std::nullopt;
        return sequence_->scene_at(picture, frame - 1);
    }

    // `team` shares its samples, and its rank 0 gets the result.
    void render(size_t picture, Team& team, const std::function<void()>& on_progress,
                const std::function<void(const PictureFiles&, const FinishedPicture&)>& on_finished) {
        meter_animation(picture);
        stopwatch_.lap();
        const std::optional<Scene> before = scene_for_flow(picture);
        const Scene& scene = sequence_->scene_of(picture);
        load_seconds_ += stopwatch_.lap();
        const SamplingPlan plan = plan_for(scene.render, picture);
        const bool keeps_checkpoint = !plan.checkpoint.empty() && team.rank() == 0;
        const std::unique_ptr<FileLock> lock = keeps_checkpoint ? lock_checkpoint(plan.checkpoint) : nullptr;
        follow(scene, plan);
        if (before) session_->measure_flow_from(*before, scene);
        const bool is_shared = request_.is_part || !plan.checkpoint.empty() || team.size() > 1;
        const Fingerprint fingerprint = is_shared ? fingerprint_of(scene, plan.window) : Fingerprint();
        require_same_scene(fingerprint, team);
        PictureSource source{
            scene.render, sequence_->frame_of(picture), labels_for(scene, request_.output.options), {}};
        source.settings.exposure = exposure_ = exposure_for(scene.render);
        if (request_.is_part) source.part_of = fingerprint;
        if (sequence_->size() == 1) {
            sequence_->release();
            session_->follower().release();
        }
        Scheduler& scheduler = session_->schedule(plan, team, fingerprint);
        build_seconds_ += stopwatch_.lap();

        sample(scheduler, plan, picture, on_progress);
        scheduler.save_checkpoint();
        const std::optional<Error>& unsaved = scheduler.progress().unsaved;
        if (unsaved) fail(*unsaved);
        source.is_hurried = progress_.interrupted && device_->uses_host_memory();
        if (team.rank() > 0) return;
        const FinishedPicture finished = finish(source);
        on_finished({picture, progress_.rays, progress_.interrupted, keeps_checkpoint && !unsaved, {}}, finished);
    }

    void sample(Scheduler& scheduler, const SamplingPlan& plan, size_t picture,
                const std::function<void()>& on_progress) {
        catch_signals();
        const std::string who = team_.size() > 1 ? fmt::format("rank {}: ", team_.rank()) : "";
        const std::string what =
            sequence_->size() > 1 ? fmt::format("picture {} of {}, ", picture + 1, sequence_->size()) : "";
        print_line(fmt::format("{}rendering {}{} x {} {} on {} ({})", who, what, plan.window.z, plan.window.w,
                               stopping_rule(plan, request_.is_part), device_->id(), device_->description()));
        if (const uint32_t samples = scheduler.progress().resumed_at; samples > 0 && team_.rank() == 0)
            print_line(fmt::format("carrying on from {} in {}", counted(samples, "sample"), plan.checkpoint.string()));
        ProgressDisplay display(plan);
        progress_ =
            scheduler.run([] { return received_signal() != 0; },
                          [&](const SamplingProgress& progress) {
                              if (team_.rank() == 0) display.show(progress);
                              if (progress.unsaved)
                                  warnings_.add(progress.unsaved->location(),
                                                progress.unsaved->cause() + "; the render goes on, and will try again");
                              on_progress();
                          });
        interrupted_ |= progress_.interrupted;
        render_seconds_ += progress_.seconds;
    }

    FinishedPicture finish(const PictureSource& source) {
        print_line(
            fmt::format("loaded in {:.2f} s, built in {:.2f} s, rendered {} in {:.2f} s ({:.1f} million rays/s){}",
                        load_seconds_, build_seconds_, counted(progress_.samples, "sample"), progress_.seconds,
                        static_cast<double>(progress_.rays) / progress_.seconds / 1e6,
                        progress_.interrupted ? ", and was interrupted" : ""));
        stopwatch_.lap();
        FinishedPicture finished = session_->finish(source, request_.output.options, warnings_, impatience());
        finish_seconds_ += stopwatch_.lap();
        for (const Error& loss : finished.losses) fail(loss);
        // Or it would pass for a finished picture.
        interrupted_ |= progress_.interrupted |= !finished.losses.empty() && received_signal() != 0;
        const PictureSummary& summary = finished.picture.summary();
        if (summary.nonfinite_samples > 0)
            warnings_.add({}, fmt::format("left out {} whose value was not finite",
                                          counted(summary.nonfinite_samples, "sample")));
        if (summary.empty_pixels > 0)
            warnings_.add(
                {}, fmt::format("the render was stopped with no sample in {}", counted(summary.empty_pixels, "pixel")));
        const bool is_shown = std::ranges::any_of(request_.output.files,
                                                  [](const fs::path& file) { return !is_linear(output_format(file)); });
        const std::string hint = exposure_hint(summary, is_shown ? std::optional(exposure_) : std::nullopt, has_light_);
        if (!hint.empty() && summary.empty_pixels == 0) warnings_.add({request_.scene.file.string()}, hint);
        nonfinite_ += summary.nonfinite_samples;
        size_ = finished.picture.size();
        mean_samples_ = static_cast<double>(summary.samples) / size_.x / size_.y;
        return finished;
    }

    void write_stats() {
        if (device_ == nullptr) device_ = opening_.get().device.get();
        const nlohmann::ordered_json stats = {{"version", BLITRAY_VERSION},
                                              {"device", device_->id()},
                                              {"device_description", device_->description()},
                                              {"width", size_.x},
                                              {"height", size_.y},
                                              {"triangles", triangles_},
                                              {"spp", progress_.samples},
                                              {"mean_spp", mean_samples_},
                                              {"samples_by_rank", progress_.samples_by_rank},
                                              {"exposure", exposure_},
                                              {"rays", rays_},
                                              {"load_seconds", load_seconds_},
                                              {"build_seconds", build_seconds_},
                                              {"render_seconds", render_seconds_},
                                              {"finish_seconds", finish_seconds_},
                                              {"device_bytes", device_->peak_bytes()},
                                              {"counted_bytes", counted_bytes_},
                                              {"uploaded_bytes", device_->uploaded_bytes()},
                                              {"nonfinite_samples", nonfinite_}};
        try {
            replace_file(
                request_.stats, [&](std::ostream& out) { out << stats.dump(2) + "\n"; }, impatience());
        } catch (const Error& error) {
            fail(error);
        }
    }

    RenderRequest request_;
    Team& team_;
    Warnings warnings_;
    Stopwatch stopwatch_;
    FutureDevice opening_;
    Device* device_ = nullptr;
    std::optional<Sequence> sequence_;
    std::optional<OutputNames> names_;  // on rank 0
    std::optional<Session> session_;
    std::map<std::string, float> exposures_;  // that have been metered, by camera
    size_t next_picture_ = 0;
    bool interrupted_ = false;
    bool has_failed_ = false;  // in something that did not stop the rest
    bool has_nowhere_to_write_ = false;

    SamplingProgress progress_;  // of the last picture
    glm::uvec2 size_{0};
    float exposure_ = 0;
    bool has_light_ = false;
    double mean_samples_ = 0;
    uint64_t counted_bytes_ = 0;
    uint64_t triangles_ = 0;
    uint64_t rays_ = 0;
    uint64_t nonfinite_ = 0;
    double load_seconds_ = 0;
    double build_seconds_ = 0;
    double render_seconds_ = 0;
    double finish_seconds_ = 0;
};

}  // namespace

int run_render(const RenderRequest& request) {
    return run_in_team(request.uses_mpi, request.rank_timeout,
                       [&](Team& team) { return RenderCommand(request, team).run(); });
}

}  // namespace blitray
