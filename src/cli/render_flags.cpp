#include "cli/render_flags.h"
#include "formats/movie.h"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace blitray {
namespace {

// With only --noise, a pixel that a firefly keeps from converging stops here.
constexpr uint32_t kMostSamplesForNoise = 65536;

std::vector<std::string> split(const std::string& text, const char* separators) {
    std::vector<std::string> parts;
    for (size_t first = 0, end = 0; end != std::string::npos; first = end + 1) {
        end = text.find_first_of(separators, first);
        parts.push_back(text.substr(first, end - first));
    }
    return parts;
}

std::vector<uint32_t> whole_numbers(const std::string& flag, const std::string& text, const char* separators,
                                    size_t count, const char* form) {
    std::vector<uint32_t> numbers;
    for (const std::string& part : split(text, separators)) {
        uint32_t& number = numbers.emplace_back();
        const auto [stop, error] = std::from_chars(part.data(), part.data() + part.size(), number);
        if (error != std::errc() || stop != part.data() + part.size() || number > kMaxSamples) count = 0;
    }
    if (numbers.size() != count)
        throw Error({flag + " " + text}, fmt::format("expected {}, in whole numbers up to {}", form, kMaxSamples));
    return numbers;
}

// CLI11's own checks of a range let NaN through.
CLI::Validator above_zero() {
    return {[](const std::string& text) {
                const double number = strtod(text.c_str(), nullptr);
                return number > 1e-30 && number < 1e30 ? "" : "expected a number above 0, not " + text;
            },
            ""};
}

bool writes_exr(const OutputRequest& output) {
    return std::ranges::any_of(output.files, [](const auto& file) { return output_format(file) == ImageFormat::exr; });
}

}  // namespace

std::filesystem::path frames_of_movie(const std::filesystem::path& movie) {
    return std::filesystem::path(movie.string() + ".frames") / "######.png";
}

void OutputRequest::add(const std::filesystem::path& file) {
    if (is_movie(file)) movies.push_back(file);
    output_format(files.emplace_back(is_movie(file) ? frames_of_movie(file) : file));
}

void OutputFlags::add_to(CLI::App& command, bool needs_file) {
    command
        .add_option("-o,--output", files_,
                    std::string(".png, .jpg, .tif or .mp4 (tone mapped), .exr, .pfm or .hdr (linear); may repeat") +
                        (needs_file ? "" : ". Default: SCENE.png, here"))
        ->type_name("FILE")
        ->required(needs_file)
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_option("--bits", bits_, "Of a PNG: 8 (the default) or 16")
        ->type_name("N")
        ->check(CLI::IsMember({8, 16}).description(""));
    command.add_flag("--half", half_, "An EXR has its colours as 16-bit floats");
    command.add_option("--dpi", dpi_, "Of a TIFF. Default: 300")->type_name("N")->check(above_zero());
    command.add_flag("--denoise", denoise_, "With Open Image Denoise if it is installed, or else the built-in filter");
    command.add_option("--denoiser", denoiser_, "Denoise with this one: oidn or wavelet")
        ->type_name("NAME")
        ->check(CLI::IsMember({"oidn", "wavelet"}).description(""));
}

OutputRequest OutputFlags::request() const {
    OutputRequest request;
    for (const std::string& file : files_) request.add(file);
    request.options.half = half_;
    if (dpi_ > 0) request.options.dpi = dpi_;
    request.options.sixteen_bits = bits_ == 16;
    if (denoise_) request.options.denoiser = Denoiser::automatic;
    if (!denoiser_.empty()) request.options.denoiser = denoiser_ == "oidn" ? Denoiser::oidn : Denoiser::wavelet;
    return request;
}

void RenderFlags::add_to(CLI::App& command) {
    output_.add_to(command, false);
    scene_.add_to(command);
    device_.add_to(command);
    const auto option = [&](const char* group, const char* name, auto& value, const char* type, const char* help) {
        return command.add_option(name, value, help)->type_name(type)->group(group);
    };
    command.add_option("--aov", layers_, "Layers for the EXR, among " + exr_pass_names())->type_name("LIST");
    command.add_option("--crop", crop_, "Render only this window, in pixels from the top left")->type_name("X,Y,WxH");
    command.add_option("--stats", stats_, "Write counts and timings as JSON")->type_name("FILE");

    const char* group = "Stopping and resuming";
    option(group, "--time", given_.plan.seconds, "SECONDS", "Stop each picture after this long")->check(above_zero());
    option(group, "--noise", given_.plan.noise, "LEVEL", "Stop each pixel at this noise; 0.01 is faint")
        ->check(above_zero());
    option(group, "--checkpoint", checkpoint_, "FILE", "Save the film here, and carry on from it");
    option(group, "--checkpoint-every", given_.plan.checkpoint_seconds, "SECONDS", "Default: 60")->check(above_zero());
    command.add_flag("--trust-checkpoint", given_.plan.trusts_checkpoint, "Carry on even if its scene seems to differ")
        ->group(group);

    group = "Animation";
    option(group, "--frames", frames_, "A:B", "Frames A to B, or 'all'. #### in a file's name becomes the number");
    option(group, "--fps", given_.sequence.frames_per_second, "N", "Frames a second. Default: the scene's, or 24")
        ->check(above_zero());
    option(group, "--animation", given_.sequence.animation, "NAME", "Which of a glTF file's animations");
    option(group, "--turntable", given_.sequence.turntable, "N", "Circle the camera's target once in N frames")
        ->check(CLI::Range(1, 1000000).description(""));
    spin_ = option(group, "--spin", spun_, "NODES",
                   "With --turntable: turn these under fixed lights; without names, all objects")
                ->expected(0, 1)
                ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_flag("--skip-existing", given_.skips_existing, "Leave out pictures whose files are there")
        ->group(group);

    group = "Many machines";
    option(group, "--samples", samples_, "A:B", "Only samples A to B - 1, as an EXR part for 'blitray merge'");
    command.add_flag("--no-mpi{false}", given_.uses_mpi, "Under mpirun or srun, let each process work alone")
        ->group(group);
    option(group, "--rank-timeout", given_.rank_timeout, "SECONDS", "Give up on a silent rank. Default: 600")
        ->check(above_zero());
}

void RenderFlags::read_layers(RenderRequest& request) const {
    if (layers_.empty()) return;
    try {
        request.output.options.layers = parse_exr_layers(layers_);
    } catch (const Error& error) {
        throw Error({"--aov " + layers_}, error.cause());
    }
    const Location flag{"--aov"};
    request.scene.options.overrides.push_back({Section::render, "", flag, {{"layers", flag, {layers_, flag}}}});
    if (!request.has_default_output && !writes_exr(request.output))
        throw Error({"--aov " + layers_}, "layers go into an EXR file: add -o FILE.exr");
}

void RenderFlags::read_sampling(RenderRequest& request) const {
    SamplingPlan& plan = request.plan;
    const bool has_count =
        std::ranges::any_of(request.scene.options.overrides, [](const Entry& e) { return e.find("spp") != nullptr; });
    if (!has_count && plan.noise > 0) plan.end = kMostSamplesForNoise;
    if (!has_count && plan.seconds > 0) plan.end = kMaxSamples;
    plan.checkpoint = checkpoint_;
    if (!crop_.empty()) {
        const std::vector<uint32_t> n = whole_numbers("--crop", crop_, ",xX", 4, "X,Y,WxH, as in 100,50,640x360");
        plan.window = {n[0], n[1], n[2], n[3]};
        if (n[2] == 0 || n[3] == 0) throw Error({"--crop " + crop_}, "the window is empty");
    }
    if (samples_.empty()) return;
    const std::vector<uint32_t> range = whole_numbers("--samples", samples_, ":", 2, "A:B");
    if (range[0] >= range[1])
        throw Error({"--samples " + samples_}, "the samples run from A to B - 1, so B must be above A");
    if (plan.noise > 0)
        throw Error({"--samples " + samples_}, "a part cannot tell when a pixel is done, so it does not take --noise");
    plan.first = range[0];
    plan.end = range[1];
    request.is_part = true;
}

RenderRequest RenderFlags::request() const {
    RenderRequest request = given_;
    request.scene = scene_.request();
    request.device = device_.choice();
    request.output = output_.request();
    request.stats = stats_;
    request.has_default_output = request.output.files.empty();
    if (request.has_default_output)
        request.output.files.push_back(
            request.scene.file.filename().replace_extension(samples_.empty() ? ".png" : ".exr"));
    read_layers(request);
    read_sampling(request);

    SequenceOptions& sequence = request.sequence;
    sequence.all_cameras =
        std::erase_if(request.scene.options.overrides, [](const Entry& e) {
            return e.location.file == "--camera" && *e.assignments[0].value.as<std::string>() == "all";
        }) > 0;
    sequence.all_variants =
        std::erase_if(request.scene.options.overrides, [](const Entry& e) {
            return e.location.file == "--variant" && *e.assignments[0].value.as<std::string>() == "all";
        }) > 0;
    if (std::string& variant = request.scene.options.import.variant; variant == "all") {
        sequence.all_variants = true;
        variant.clear();
    }
    if (spin_->count() > 0 && sequence.turntable == 0)
        throw Error({"--spin"}, "say how many frames a turn takes, with --turntable N");
    if (spin_->count() > 0) {
        sequence.spun = spun_;
        std::erase(*sequence.spun, "");
    }
    if (sequence.turntable > 0) sequence.frames = {0, sequence.turntable - 1};
    sequence.all_frames = !sequence.frames && (frames_ == "all" || (frames_.empty() && !request.output.movies.empty()));
    if (!frames_.empty() && frames_ != "all") {
        const std::vector<uint32_t> range =
            whole_numbers("--frames", frames_, ":", frames_.find(':') == std::string::npos ? 1 : 2, "A:B");
        if (range.front() > range.back()) throw Error({"--frames " + frames_}, "the first frame comes after the last");
        sequence.frames = {range.front(), range.back()};
    }
    if (!sequence.animation.empty() && !sequence.frames && !sequence.all_frames)
        throw Error({"--animation"}, "say which frames, with --frames A:B");
    return request;
}

}  // namespace blitray
