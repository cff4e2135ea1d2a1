// The command line.
#include <algorithm>
#include <csignal>
#include <iostream>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>
#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "cli/console.h"
#include "formats/files.h"
#include "formats/images/image_file.h"
#include "scene/fields.h"

namespace blitray {
namespace {

// The flags that say which scene, and how it differs from its file.
class SceneFlags {
public:
    void add_to(CLI::App& command) {
        command.add_option("scene", file_, "A .toml, .gltf, .glb, .obj, .ply, .pbrt or Mitsuba .xml file")
            ->required()
            ->type_name("FILE");
        command.add_option("--size", size_, "The picture's size, such as 1920x1080")->type_name("WxH");
        command.add_option("--spp", spp_, "Samples per pixel")->type_name("N");
        command.add_option("--bounces", bounces_, "Most bounces of a path; 1 is direct light")->type_name("N");
        command.add_option("--seed", seed_, "Another seed gives other noise")->type_name("N");
        command.add_option("--env", environment_, "An equirectangular image, or none, studio or sky")
            ->type_name("FILE");
        command.add_option("--camera", camera_, "The camera to look through")->type_name("NAME");
        command.add_option("--set", settings_, "Change any key, as in material.floor.roughness=0.2; may repeat")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        command.add_option("--gltf-scene", import_.scene, "Which of a glTF file's scenes")->type_name("NAME");
        command.add_option("--variant", import_.variant, "Which of a glTF file's material variants")->type_name("NAME");
    }

    // Throws for what is wrong whatever the scene holds.
    SceneRequest request() const {
        SceneRequest request{file_, {import_, {}}};
        std::vector<Entry>& overrides = request.options.overrides;
        std::string sides = lower_case(size_);
        std::replace(sides.begin(), sides.end(), 'x', ',');
        add_render_flag(overrides, "size", size_, sides);
        add_render_flag(overrides, "spp", spp_, spp_);
        add_render_flag(overrides, "bounces", bounces_, bounces_);
        add_render_flag(overrides, "seed", seed_, seed_);
        if (!camera_.empty()) overrides.push_back(text_entry(Section::render, "camera", camera_, "--camera"));
        if (!environment_.empty()) {
            const bool built_in = environment_ == "none" || environment_ == "studio" || environment_ == "sky";
            overrides.push_back(text_entry(Section::environment, built_in ? "type" : "file", environment_, "--env"));
        }
        for (const std::string& setting : settings_) overrides.push_back(parse_override(setting, "--set " + setting));
        return request;
    }

private:
    static Entry text_entry(Section section, const std::string& key, const std::string& text, const std::string& flag) {
        return {section, "", {flag}, {{key, {flag}, {text, {flag}}}}};
    }

    static void add_render_flag(std::vector<Entry>& overrides, std::string_view key, const std::string& given,
                                const std::string& value) {
        if (given.empty()) return;
        overrides.push_back(
            parse_override(fmt::format("render.{}={}", key, value), fmt::format("--{} {}", key, given)));
        Scene trial;
        assign_fields(fields_of<RenderSettings>(), &trial.render, overrides.back().assignments,
                      {SceneNames(trial), {}});
    }

    std::string file_, size_, spp_, bounces_, seed_, environment_, camera_;
    std::vector<std::string> settings_;
    ImportOptions import_;
};

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", fmt::format("blitray {} ({})", BLITRAY_VERSION, cuda_build_description()));
        app_.require_subcommand(1);
        app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);

        render_ = app_.add_subcommand("render", "Render a scene to one or more pictures");
        render_
            ->add_option(
                "-o,--output", outputs_,
                ".png or .jpg (tone mapped), .exr, .pfm or .hdr (linear); may repeat. Default: SCENE.png, here")
            ->type_name("FILE")
            ->allow_extra_args(false)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        scene_flags_.add_to(*render_);
        render_->add_option("--device", device_, "auto (the default), cpu, cuda or cuda:N")->type_name("NAME");
        render_->add_option("--threads", threads_, "CPU threads, for loading too. Default: all")
            ->type_name("N")
            ->check(CLI::Range(1, 4096));
        render_->add_option("--stats", stats_, "Write counts and timings as JSON")->type_name("FILE");

        check_ = app_.add_subcommand("check", "Load a scene and report what is wrong with it, without rendering");
        scene_flags_.add_to(*check_);
        check_->add_flag("--names", list_names_, "List the names that --set can refer to");
        convert_ =
            app_.add_subcommand("convert", "Save any scene as a scene file, with its meshes and images beside it");
        convert_->add_option("-o,--output", converted_, "The .toml file to write")->type_name("FILE")->required();
        scene_flags_.add_to(*convert_);
        app_.add_subcommand("devices", "List the devices that can render");
    }

    int run(int argc, char** argv) {
        RenderRequest request;
        try {
            refuse_unknown_command(argc, argv);
            app_.parse(argc, argv);
            request = make_request();
        } catch (const CLI::Success& done) {
            return app_.exit(done);
        } catch (const CLI::ParseError& error) {
            print_error({}, fmt::format("{}; see 'blitray --help'", error.what()));
            return kExitUsage;
        } catch (const Error& error) {
            print_error(error.location(), error.cause());
            return kExitUsage;
        }
        std::optional<tbb::global_control> thread_limit;
        if (threads_ > 0) thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads_);
        if (render_->parsed()) return run_render(request);
        if (convert_->parsed()) return run_convert(request.scene, converted_);
        return check_->parsed() ? run_check(request.scene, list_names_) : run_devices();
    }

private:
    void refuse_unknown_command(int argc, char** argv) const {
        std::vector<std::string_view> names;
        for (const CLI::App* command : app_.get_subcommands({})) names.emplace_back(command->get_name());
        if (argc < 2) throw Error(fmt::format("say what to do: {}; see 'blitray --help'", fmt::join(names, ", ")));
        if (argv[1][0] == '-' || std::find(names.begin(), names.end(), argv[1]) != names.end()) return;
        throw Error(fmt::format("unknown command '{}'{}", argv[1], suggestion(argv[1], names)));
    }

    RenderRequest make_request() const {
        const std::optional<DeviceChoice> device = parse_device_choice(device_);
        if (!device) throw Error({"--device " + device_}, "expected auto, cpu, cuda or cuda:N");
        RenderRequest request{scene_flags_.request(), {outputs_.begin(), outputs_.end()}, stats_, *device};
        request.device.threads = threads_;
        if (convert_->parsed() && extension_of(converted_) != ".toml")
            throw Error({converted_}, "a scene file's name must end in .toml");
        for (const std::filesystem::path& output : request.outputs) output_format(output);
        if (outputs_.empty()) request.outputs.push_back(request.scene.file.filename().replace_extension(".png"));
        return request;
    }

    CLI::App app_{"blitray: a path tracer for CUDA GPUs, which also runs on the CPU", "blitray"};
    CLI::App* render_;
    CLI::App* check_;
    CLI::App* convert_;
    std::string converted_;
    SceneFlags scene_flags_;
    std::vector<std::string> outputs_;
    std::string device_ = "auto";
    std::string stats_;
    int threads_ = 0;
    bool list_names_ = false;
};

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    // A file size limit should fail the write, which cleans up, and not end the program.
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        return blitray::CommandLine().run(argc, argv);
    } catch (const blitray::Error& error) {
        blitray::print_error(error.location(), error.cause());
    } catch (const std::bad_alloc&) {
        blitray::print_error({}, "out of memory: lower --size, or use smaller textures or meshes");
    } catch (const std::exception& error) {
        blitray::print_error({}, error.what());
    }
    return blitray::kExitFailure;
}
