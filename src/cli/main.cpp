// The command line.
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <tbb/global_control.h>
#include <CLI/CLI.hpp>

#include "cli/commands.h"
#include "console/console.h"
#include "formats/convert.h"
#include "scene/installation.h"

namespace blitray {
namespace {

// The viewer is a program of its own, so that this one links no GL.
[[noreturn]] void hand_over_to_viewer(char** arguments) {
    std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("blitray-view");
    arguments[0] = program.data();
    execv(program.c_str(), arguments);
    throw Error(fmt::format("this blitray has no viewer: {}; or use 'blitray render'", how_to_run("view")));
}

class CommandLine {
public:
    CommandLine() {
        app_.set_version_flag("--version", fmt::format("blitray {} ({})", BLITRAY_VERSION, cuda_build_description()));
        app_.require_subcommand(1);
        app_.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);

        render_ = app_.add_subcommand("render", "Render a scene to one or more pictures");
        render_flags_.add_to(*render_);
        app_.add_subcommand("view", "Look at a scene and edit it, in a window");
        views_ =
            app_.add_subcommand("views", "Render each of many models from all around, with a NeRF transforms.json");
        views_flags_.add_to(*views_);
        check_ = app_.add_subcommand("check", "Load a scene and report what is wrong with it, without rendering");
        scene_flags_.add_to(*check_);
        check_->add_flag("--names", list_names_, "List the names that --set can refer to");
        convert_ =
            app_.add_subcommand("convert", "Save any scene as a scene file, with its meshes and images beside it");
        convert_->add_option("-o,--output", converted_, "The .toml file to write")->type_name("FILE")->required();
        scene_flags_.add_to(*convert_);
        merge_ = app_.add_subcommand("merge", "Join the parts that 'render --samples' has made into one picture");
        merge_->add_option("parts", parts_, "EXR files")
            ->type_name("FILE")
            ->required()
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
        merge_flags_.add_to(*merge_, true);
        app_.add_subcommand("devices", "List the devices that can render");
        layout_ = app_.add_subcommand("layout", "Print the size of each struct, and the type and offset of each field");
        layout_->add_option("--format", layout_format_, "table (the default), json, csharp or java")
            ->type_name("NAME")
            ->check(CLI::IsMember({"table", "json", "csharp", "java"}).description(""));
    }

    int run(int argc, char** argv) {
        if (argc >= 2 && argv[1] == std::string_view("view")) hand_over_to_viewer(argv + 1);
        if (const std::string problem = unknown_command(argc, argv); !problem.empty()) {
            print_error({}, problem);
            return kExitUsage;
        }
        RenderRequest request;
        ViewsRequest views;
        const auto read = [&] {
            request = make_request();
            if (views_->parsed()) views = views_flags_.request();
        };
        if (const auto status = parse_flags(app_, argc, argv, read)) return *status;
        std::optional<tbb::global_control> thread_limit;
        if (const int threads = (views_->parsed() ? views.device : request.device).threads; threads > 0)
            thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
        if (views_->parsed()) return run_views(views);
        if (render_->parsed()) return run_render(request);
        if (merge_->parsed()) return run_merge({parts_.begin(), parts_.end()}, request.output);
        if (convert_->parsed()) return run_convert(request.scene, converted_);
        // The rest only print, and may end as soon as nobody reads.
        std::signal(SIGPIPE, SIG_DFL);
        if (layout_->parsed()) return run_layout(layout_format_);
        return check_->parsed() ? run_check(request.scene, list_names_) : run_devices();
    }

private:
    std::string unknown_command(int argc, char** argv) const {
        std::vector<std::string_view> names;
        for (const CLI::App* command : app_.get_subcommands({})) names.emplace_back(command->get_name());
        if (argc < 2) return fmt::format("say what to do: {}; see 'blitray --help'", fmt::join(names, ", "));
        if (argv[1][0] == '-' || std::find(names.begin(), names.end(), argv[1]) != names.end()) return "";
        return fmt::format("unknown command '{}'{}", argv[1], suggestion(argv[1], names));
    }

    RenderRequest make_request() const {
        if (render_->parsed()) return render_flags_.request();
        RenderRequest request;
        request.scene = scene_flags_.request();
        request.output = merge_flags_.request();
        if (convert_->parsed()) check_scene_file_name(converted_);
        return request;
    }

    CLI::App app_{"blitray: a path tracer for CUDA GPUs, which also runs on the CPU", "blitray"};
    CLI::App* render_;
    CLI::App* views_;
    CLI::App* check_;
    CLI::App* convert_;
    CLI::App* merge_;
    CLI::App* layout_;
    std::string layout_format_;
    std::string converted_;
    SceneFlags scene_flags_;
    RenderFlags render_flags_;
    ViewsFlags views_flags_;
    OutputFlags merge_flags_;
    std::vector<std::string> parts_;
    bool list_names_ = false;
};

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    return blitray::run_program([&] { return blitray::CommandLine().run(argc, argv); });
}
