#include "console/scene_flags.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "console/console.h"
#include "formats/files.h"

namespace blitray {
namespace {

Entry text_entry(Section section, const std::string& key, const std::string& text, const std::string& flag) {
    return {section, "", {flag}, {{key, {flag}, {text, {flag}}}}};
}

void add_render_flag(std::vector<Entry>& overrides, std::string_view key, const std::string& given,
                     const std::string& value) {
    if (given.empty()) return;
    overrides.push_back(parse_override(fmt::format("render.{}={}", key, value), fmt::format("--{} {}", key, given)));
    Scene trial;
    assign_fields(fields_of<RenderSettings>(), &trial.render, overrides.back().assignments, {SceneNames(trial), {}});
}

}  // namespace

void SceneFlags::add_to(CLI::App& command, bool needs_file) {
    command.add_option("scene", file_, "A scene file, a model or a volume, such as .toml, .glb, .blend, .pbrt or .vdb")
        ->required(needs_file)
        ->type_name("FILE");
    command.add_option("--camera", camera_, "The camera to look through; or, to render, all")->type_name("NAME");
    add_changes_to(command);
}

void SceneFlags::add_changes_to(CLI::App& command) {
    command.add_option("--size", size_, "The picture's size, such as 1920x1080")->type_name("WxH");
    command.add_option("--spp", spp_, "Samples per pixel")->type_name("N");
    command.add_option("--bounces", bounces_, "Most bounces of a path; 1 is direct light")->type_name("N");
    command.add_option("--seed", seed_, "Another seed gives other noise")->type_name("N");
    command.add_option("--shutter", shutter_, "Blur what moves in this many frames, such as 0.5")->type_name("N");
    command.add_option("--env", environment_, "An equirectangular image, or none, studio or sky")->type_name("FILE");
    command.add_option("--set", settings_, "Change any key, as in material.floor.roughness=0.2; may repeat")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_option("--gltf-scene", import_.scene, "Which of a glTF file's scenes")->type_name("NAME");
    command.add_option("--variant", import_.variant, "Which of its material variants; for 'render', also 'all'")
        ->type_name("NAME");
    command.add_option("-D,--define", definitions_, "A value for a Mitsuba file's $NAME; may repeat")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

SceneRequest SceneFlags::request() const {
    SceneRequest request{file_, {import_, {}}};
    for (const std::string& definition : definitions_) {
        if (definition.find('=') == std::string::npos || definition.find('\n') != std::string::npos)
            throw Error({"-D " + shortened(definition, 200)}, "expected NAME=VALUE, on one line");
        request.options.import.define += definition + "\n";
    }
    std::vector<Entry>& overrides = request.options.overrides;
    std::string sides = lower_case(size_);
    std::replace(sides.begin(), sides.end(), 'x', ',');
    add_render_flag(overrides, "size", size_, sides);
    add_render_flag(overrides, "spp", spp_, spp_);
    add_render_flag(overrides, "bounces", bounces_, bounces_);
    add_render_flag(overrides, "seed", seed_, seed_);
    add_render_flag(overrides, "shutter", shutter_, shutter_);
    if (!import_.variant.empty() && extension_of(file_) == ".toml")
        overrides.push_back(
            text_entry(Section::render, "variant", std::exchange(request.options.import.variant, ""), "--variant"));
    if (!camera_.empty()) overrides.push_back(text_entry(Section::render, "camera", camera_, "--camera"));
    if (!environment_.empty()) {
        const bool built_in = environment_ == "none" || environment_ == "studio" || environment_ == "sky";
        overrides.push_back(text_entry(Section::environment, built_in ? "type" : "file", environment_, "--env"));
    }
    for (const std::string& setting : settings_)
        overrides.push_back(parse_override(setting, "--set " + shortened(setting, 200)));
    return request;
}

void DeviceFlags::add_to(CLI::App& command) {
    command.add_option("--device", name_, "auto (the default), cpu, cuda or cuda:N")->type_name("NAME");
    command.add_option("--threads", threads_, "CPU threads, for loading too. Default: all")
        ->type_name("N")
        ->check(CLI::Range(1, 4096));
}

DeviceChoice DeviceFlags::choice() const {
    std::optional<DeviceChoice> device = parse_device_choice(name_);
    if (!device) throw Error({"--device " + name_}, "expected auto, cpu, cuda or cuda:N");
    device->threads = threads_;
    return *device;
}

std::optional<int> parse_flags(CLI::App& app, int argc, char** argv, const std::function<void()>& read) {
    try {
        app.parse(argc, argv);
        read();
        return std::nullopt;
    } catch (const CLI::Success& done) {
        return app.exit(done);
    } catch (const CLI::ParseError& error) {
        print_error({}, fmt::format("{}; see '{} --help'", error.what(), app.get_name()));
    } catch (const Error& error) {
        print_error(error);
    }
    return kExitUsage;
}

int run_program(const std::function<int()>& body) {
    // A file size limit or a closed pipe should fail that one write, and not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    // Or the next file to be opened would take a closed stream's number, and its messages.
    for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
        if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR);
    }
    // Each arena of malloc reserves 64 MB, which a limit on address space counts as used.
    if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
    try {
        return body();
    } catch (...) {
        print_error(current_error());
    }
    return kExitFailure;
}

}  // namespace blitray
