// The measurements that need the renderer's insides. compare/ sets them beside other renderers'.
#include <fmt/format.h>
#include <tbb/global_control.h>
#include <CLI/CLI.hpp>

#include "console/scene_flags.h"
#include "formats/files.h"
#include "formats/output_file.h"
#include "tests/bench/bench.h"

namespace blitray {
namespace {

int run_bench(int argc, char** argv) {
    CLI::App app("docs/performance.md has the methods", "bench");
    app.require_subcommand(1);
    SceneFlags scene_flags;
    DeviceFlags device_flags;
    TraversalOptions traversal_options;
    CleanOptions clean_options;
    bool through_library = false;
    std::string json;

    CLI::App* traversal = app.add_subcommand("traversal", "Rays per second alone, with every material opaque");
    traversal->add_flag("--quick", traversal_options.quick, "With the quick tree too");
    traversal->add_flag("--library", through_library, "Through blitray_trace too; needs a GPU");
    traversal->add_option("--write", traversal_options.prefix,
                          "Write the triangles and rays, with names that start so");
    CLI::App* trees = app.add_subcommand("trees", "The time to build each tree");
    CLI::App* clean = app.add_subcommand("clean", "Denoising at the scene's sample count, or adaptive sampling");
    clean->add_option("--noise", clean_options.noise);
    clean->add_option("--reference", clean_options.reference, "Where to keep the reference between runs");
    clean->add_option("--pictures", clean_options.picture_prefix, "Write each picture, with a name that starts so");
    CLI::App* lights = app.add_subcommand("lights", "Error at equal time among 10,000 small emitters");
    for (CLI::App* command : {traversal, trees, clean}) scene_flags.add_to(*command);
    for (CLI::App* command : {traversal, trees, clean, lights}) device_flags.add_to(*command);
    for (CLI::App* command : {traversal, trees}) command->add_option("--json", json, "Write the figures here too");
    if (const std::optional<int> status = parse_flags(app, argc, argv, [] {})) return *status;

    std::optional<tbb::global_control> thread_limit;
    if (const int threads = device_flags.choice().threads; threads > 0)
        thread_limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    const std::unique_ptr<Device> device = open_device(device_flags.choice()).device;
    fmt::print("{} ({})\n", device->id(), device->description());
    if (lights->parsed()) return bench_many_lights(*device), 0;
    Warnings warnings;
    const SceneRequest request = scene_flags.request();
    const Scene scene = load_scene(request.file, request.options, warnings);
    if (clean->parsed()) return bench_clean(*device, scene, clean_options), 0;
    if (through_library) traversal_options.library_file = request.file;
    const Report report =
        trees->parsed() ? bench_trees(*device, scene) : bench_traversal(*device, scene, traversal_options);
    if (!json.empty()) replace_file(json, report.dump(1) + "\n");
    return 0;
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    return blitray::run_program([&] { return blitray::run_bench(argc, argv); });
}
