// `blitray render`: the pictures of a sequence, one after another, alone or in a team.
#include <atomic>
#include <csignal>
#include <future>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "console/console.h"
#include "job/finishing.h"
#include "job/picture_queue.h"
#include "pack/scene_packer.h"
#include "render/oidn.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

std::atomic<int> received_signal = 0;

// A second Ctrl-C ends the program at once. Schedulers may send SIGTERM more than once.
void catch_signals() {
    struct sigaction action = {};
    action.sa_handler = [](int number) { received_signal = number; };
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, nullptr);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
}

class Stopwatch {
public:
    // Seconds since the last lap.
    double lap() { return seconds_since(std::exchange(last_, std::chrono::steady_clock::now())); }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

OpenedDevice open_device_of(DeviceChoice choice, int rank_on_machine) {
    if (rank_on_machine > 0 && choice.kind != DeviceChoice::Kind::cpu && !choice.has_index) {
        try {
            choice.index = rank_on_machine % static_cast<int>(list_cuda_devices().size());
        } catch (const Error&) {
            choice.index = 0;  // opening it will say what is wrong
        }
    }
    return open_device(choice);
}

std::string stopping_rule(const SamplingPlan& plan, bool is_part) {
    std::string rule = is_part ? fmt::format("samples {}:{}", plan.first, plan.end) : counted(plan.end, "sample");
    if (plan.seconds == 0 && plan.noise == 0) return "at " + rule;
    rule = plan.end == kMaxSamples ? "" : "up to " + rule + " ";
    if (plan.noise > 0) rule += fmt::format("to a noise of {} ", plan.noise);
    if (plan.seconds > 0) rule += fmt::format("for at most {} s ", plan.seconds);
    return rule.substr(0, rule.size() - 1);
}

class RenderCommand {
public:
    RenderCommand(const RenderRequest& request, Team& team)
        : request_(request), team_(team), warnings_(team.rank() == 0 ? print_warning : [](const Warning&) {}) {}

    int run() {
        const std::optional<Denoiser>& denoiser = request_.output.options.denoiser;
        if (denoiser == Denoiser::oidn && !request_.is_part && !why_no_oidn().empty()) throw Error(why_no_oidn());
        if (!request_.sequence.frames && !request_.sequence.all_cameras && team_.rank() == 0)
            check_outputs(request_.output.files);
        // Starting CUDA takes as long as loading a fair scene.
        opening_ = std::async(std::launch::async, open_device_of, request_.device, team_.rank_on_machine());
        sequence_.emplace(request_.scene.file, request_.scene.options, request_.sequence, warnings_);
        load_seconds_ += stopwatch_.lap();
        if (team_.rank() == 0) check_outputs(files_of(0));
        if (team_.rank() == 0 && request_.sequence.all_cameras) write_cameras();

        if (team_.size() > 1 && sequence_->size() >= static_cast<size_t>(team_.size())) {
            share_pictures();
        } else {
            share_samples();
        }
        if (team_.rank() == 0 && !request_.stats.empty()) write_stats();
        return interrupted_ ? 128 + (received_signal != 0 ? received_signal.load() : SIGTERM) : 0;
    }

private:
    void check_outputs(const std::vector<fs::path>& files) const {
        for (const fs::path& file : files) {
            if (file.native().find("{camera}") == std::string::npos) check_writable(file);
        }
        if (!request_.stats.empty()) check_writable(request_.stats);
    }

    std::vector<fs::path> files_of(size_t picture) const {
        std::vector<fs::path> files;
        files.reserve(request_.output.files.size());
        for (const fs::path& pattern : request_.output.files) files.push_back(sequence_->file_for(pattern, picture));
        return files;
    }

    void write_cameras() {
        const fs::path file = sequence_->file_for(request_.output.files[0], 0)
                                  .replace_filename(request_.scene.file.stem().string() + "_cameras.json");
        deliver({{{file, sequence_->describe_cameras(request_.output.files[0])}}});
    }

    std::optional<size_t> take_picture() {
        const auto exists = [](const fs::path& file) { return stamp_of(file).size > 0; };
        for (; next_picture_ < sequence_->size() && request_.skips_existing; ++next_picture_) {
            if (!std::ranges::all_of(files_of(next_picture_), exists)) break;
            print_line(fmt::format("skipping {}, which is there", files_of(next_picture_)[0].string()));
        }
        interrupted_ |= received_signal != 0 && next_picture_ < sequence_->size();
        if (interrupted_ || next_picture_ == sequence_->size()) return std::nullopt;
        check_outputs(files_of(next_picture_));
        return next_picture_++;
    }

    void deliver(const PictureFiles& done) {
        rays_ += done.rays;
        for (const auto& [name, contents] : done.files) {
            replace_file(name, contents);
            print_line("wrote " + name);
        }
    }

    void share_pictures() {
        PictureQueue queue(
            team_, [this] { return take_picture(); }, [this](const PictureFiles& done) { deliver(done); });
        Team alone;
        PictureFiles done;
        while (const std::optional<size_t> picture = queue.next(done))
            done = render(*picture, alone, [&] { queue.keep_in_touch(); });
    }

    void share_samples() {
        while (true) {
            const std::optional<size_t> taken = team_.rank() == 0 ? take_picture() : std::nullopt;
            const double picture = team_.gather(std::array{taken ? static_cast<double>(*taken) : -1})[0];
            if (picture < 0) return;
            deliver(render(static_cast<size_t>(picture), team_, [] {}));
        }
    }

    void plan_trees(const SamplingPlan& plan) {
        constexpr double kPathsPerSecond = 5e8;
        constexpr double kSecondsToStartCuda = 0.5;
        TreeBuilder& trees = packer_->trees();
        trees.paths = static_cast<double>(plan.window.z) * plan.window.w * (plan.end - plan.first);
        if (plan.seconds > 0) trees.paths = std::min(trees.paths, plan.seconds * kPathsPerSecond);
        // The first picture's trees serve them all.
        trees.paths *= renderer_ ? 1 : std::max(1.0, static_cast<double>(sequence_->size())) / team_.size();
        const bool is_starting = opening_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
        trees.idle_seconds = is_starting ? std::max(0.0, kSecondsToStartCuda - load_seconds_) : 0;
        trees.on_gpu = [opening = opening_](std::span<const PairCorners> pairs) {
            const QuickBuild build = opening.get().device->tree_builder();
            if (!build) throw Error("there is no GPU");
            return build(pairs);
        };
    }

    void load_device(const Scene& scene) {
        packer_->update_frame(scene, warnings_);
        const PackedScene& packed = packer_->packed();
        triangles_ = packed.triangle_count();
        build_seconds_ += stopwatch_.lap();
        if (renderer_) {
            renderer_->update(packed, &packer_->changes());
            renderer_->restart(packed.camera, packed.size);
        } else {
            const OpenedDevice& opened = opening_.get();
            device_ = opened.device.get();
            if (!opened.why_not_cuda.empty() && team_.rank_on_machine() == 0)
                print_line("no GPU is used, because " + opened.why_not_cuda);
            stopwatch_.lap();
            renderer_.emplace(*device_, packed);
        }
        packer_->forget_changes();
    }

    SamplingPlan plan_for(const RenderSettings& settings, size_t picture) const {
        SamplingPlan plan = request_.plan;
        const glm::uvec2 size(settings.size);
        if (plan.end == 0) plan.end = settings.spp;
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

    // `team` shares its samples.
    PictureFiles render(size_t picture, Team& team, const std::function<void()>& on_progress) {
        stopwatch_.lap();
        const Scene& scene = sequence_->scene_of(picture);
        load_seconds_ += stopwatch_.lap();
        const SamplingPlan plan = plan_for(scene.render, picture);
        if (!plan.checkpoint.empty() && team.rank() == 0) check_writable(plan.checkpoint);
        plan_trees(plan);
        load_device(scene);
        const bool is_shared = request_.is_part || !plan.checkpoint.empty() || team.size() > 1;
        const Fingerprint fingerprint = is_shared ? fingerprint_of(scene, plan.window) : Fingerprint();
        require_same_scene(fingerprint, team);
        PictureSource source{scene.render, sequence_->frame_of(picture), packer_->packed().collider_nodes, {}, {}};
        for (size_t i = 0; request_.output.options.id && i < scene.nodes.size(); ++i)
            source.node_names.push_back(scene.nodes[i].name);
        if (request_.is_part) source.part_of = fingerprint;
        if (sequence_->size() == 1) {
            sequence_->release();
            packer_.reset();
        }
        Accumulator accumulator(*renderer_, team, plan, fingerprint);
        build_seconds_ += stopwatch_.lap();

        sample(accumulator, plan, picture, on_progress);
        std::optional<Error> unsaved;
        try {
            accumulator.save_checkpoint();
        } catch (const Error& error) {
            unsaved = error;
        }
        PictureFiles done = team.rank() == 0 ? finish(source, plan, picture) : PictureFiles();
        if (!unsaved) return done;
        deliver(done);
        throw Error(*unsaved);
    }

    void sample(Accumulator& accumulator, const SamplingPlan& plan, size_t picture,
                const std::function<void()>& on_progress) {
        catch_signals();
        const std::string who = team_.size() > 1 ? fmt::format("rank {}: ", team_.rank()) : "";
        const std::string what =
            sequence_->size() > 1 ? fmt::format("picture {} of {}, ", picture + 1, sequence_->size()) : "";
        print_line(fmt::format("{}rendering {}{} x {} {} on {} ({})", who, what, plan.window.z, plan.window.w,
                               stopping_rule(plan, request_.is_part), device_->id(), device_->description()));
        if (const uint32_t samples = accumulator.progress().resumed_at; samples > 0 && team_.rank() == 0)
            print_line(fmt::format("carrying on from {} in {}", counted(samples, "sample"), plan.checkpoint.string()));
        ProgressDisplay display(plan);
        progress_ = accumulator.run([] { return received_signal != 0; },
                                    [&](const SamplingProgress& progress) {
                                        if (team_.rank() == 0) display.show(progress);
                                        on_progress();
                                    });
        interrupted_ |= progress_.interrupted;
        render_seconds_ += progress_.seconds;
    }

    PictureFiles finish(const PictureSource& source, const SamplingPlan& plan, size_t picture) {
        print_line(
            fmt::format("loaded in {:.2f} s, built in {:.2f} s, rendered {} in {:.2f} s ({:.1f} million rays/s){}",
                        load_seconds_, build_seconds_, counted(progress_.samples, "sample"), progress_.seconds,
                        static_cast<double>(progress_.rays) / progress_.seconds / 1e6,
                        progress_.interrupted ? ", and was interrupted" : ""));
        stopwatch_.lap();
        const FinishedPicture finished =
            finish_picture(*renderer_, source, plan, progress_.samples, request_.output.options, warnings_);
        finish_seconds_ += stopwatch_.lap();
        const uint64_t nonfinite = finished.picture.nonfinite_samples();
        if (nonfinite > 0)
            warnings_.add({}, fmt::format("left out {} whose value was not finite", counted(nonfinite, "sample")));
        nonfinite_ += nonfinite;
        size_ = {finished.picture.width, finished.picture.height};
        mean_samples_ = 0;
        for (const DevelopedPixel& pixel : finished.picture.pixels) mean_samples_ += pixel.samples;
        mean_samples_ /= static_cast<double>(finished.picture.pixels.size());

        PictureFiles done{{}, progress_.rays};
        for (fs::path file : files_of(picture)) {
            // Or it would pass for a finished one.
            if (progress_.interrupted && (sequence_->size() > 1 || request_.skips_existing))
                file.replace_extension(".partial" + file.extension().string());
            done.files.emplace_back(file, encode_picture(finished, file));
        }
        return done;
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
                                              {"rays", rays_},
                                              {"load_seconds", load_seconds_},
                                              {"build_seconds", build_seconds_},
                                              {"render_seconds", render_seconds_},
                                              {"finish_seconds", finish_seconds_},
                                              {"device_bytes", device_->peak_bytes()},
                                              {"uploaded_bytes", device_->uploaded_bytes()},
                                              {"nonfinite_samples", nonfinite_}};
        replace_file(request_.stats, stats.dump(2) + "\n");
    }

    const RenderRequest& request_;
    Team& team_;
    Warnings warnings_;
    Stopwatch stopwatch_;
    std::shared_future<OpenedDevice> opening_;
    Device* device_ = nullptr;
    std::optional<Sequence> sequence_;
    std::unique_ptr<ScenePacker> packer_ = std::make_unique<ScenePacker>();
    std::optional<Renderer> renderer_;
    size_t next_picture_ = 0;
    bool interrupted_ = false;

    SamplingProgress progress_;  // of the last picture
    glm::uvec2 size_{0};
    double mean_samples_ = 0;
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
    const std::unique_ptr<Team> team = request.uses_mpi ? join_team(request.rank_timeout) : std::make_unique<Team>();
    try {
        return RenderCommand(request, *team).run();
    } catch (...) {
        if (team->size() == 1) throw;
        const Error error = current_error();
        print_error(error.location(), fmt::format("{} (rank {})", error.cause(), team->rank()));
        team->abort();
        return kExitFailure;
    }
}

}  // namespace blitray
