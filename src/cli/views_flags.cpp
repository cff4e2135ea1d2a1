#include "cli/views_flags.h"

#include <CLI/CLI.hpp>

namespace blitray {

void ViewsFlags::add_to(CLI::App& command) {
    command.add_option("models", models_, "Files of any kind that 'render' takes")
        ->type_name("FILE")
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    command.add_option("--list", list_, "A text file that names more, one to a line")->type_name("FILE");
    command.add_option("-o,--output", folder_, "Each model gets a folder in this one")->type_name("FOLDER")->required();
    command.add_option("--views", given_.views, "Of each model. Default: 24")
        ->type_name("N")
        ->check(CLI::Range(1, 100000).description(""));
    command.add_option("--lowest", given_.lowest, "The lowest view's height. Default: -10")->type_name("DEGREES");
    command.add_option("--highest", given_.highest, "The highest's. Default: 60")->type_name("DEGREES");
    command.add_option("--aov", layers_, "Layers for an EXR beside each PNG, among " + exr_pass_names())
        ->type_name("LIST");
    command.add_flag("--denoise", denoise_, "As for 'render'");
    scene_.add_changes_to(command);
    device_.add_to(command);
    command.add_flag("--no-mpi{false}", given_.uses_mpi, "Under mpirun or srun, let each process work alone");
    command.add_option("--rank-timeout", given_.rank_timeout, "Give up on a silent rank. Default: 600")
        ->type_name("SECONDS")
        ->check(CLI::PositiveNumber.description(""));
}

ViewsRequest ViewsFlags::request() const {
    ViewsRequest request = given_;
    if (models_.empty() && list_.empty()) throw Error("name some models, or a --list of them");
    if (!(-90 <= request.lowest && request.lowest <= request.highest && request.highest <= 90))
        throw Error({"--lowest and --highest"}, "they must be from -90 to 90, in that order");
    request.models = {models_.begin(), models_.end()};
    request.list = list_;
    request.folder = folder_;
    request.load = scene_.request().options;
    // As NeRF's own synthetic scenes have them.
    for (const char* setting : {"render.size=800,800", "render.backdrop=transparent"})
        request.load.overrides.insert(request.load.overrides.begin(), parse_override(setting, "views"));
    request.device = device_.choice();
    if (denoise_) request.output.denoiser = Denoiser::automatic;
    try {
        request.output.layers = parse_exr_layers(layers_);
    } catch (const Error& error) {
        throw Error({"--aov " + layers_}, error.cause());
    }
    if (!layers_.empty()) request.load.overrides.push_back({Section::render, "", {}, {{"layers", {}, {layers_, {}}}}});
    return request;
}

}  // namespace blitray
