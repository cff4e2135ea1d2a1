#include "cli/commands.h"

#include <fmt/format.h>

#include "accel/bvh_accelerator.h"
#include "cli/delivery.h"
#include "cli/layout/declarations.h"
#include "console/console.h"
#include "film/oidn.h"
#include "formats/convert.h"
#include "formats/file_claims.h"
#include "session/parts.h"
#include "session/room.h"

namespace blitray {

int run_in_team(bool uses_mpi, double rank_timeout, const std::function<int(Team&)>& command) {
    const std::unique_ptr<Team> team = uses_mpi ? join_team(rank_timeout) : std::make_unique<Team>();
    try {
        return command(*team);
    } catch (...) {
        if (team->size() == 1) throw;
        const Error error = current_error();
        print_error(error.location(), fmt::format("{} (rank {})", error.cause(), team->rank()));
        team->abort();
        return kExitFailure;
    }
}

int run_merge(const std::vector<std::filesystem::path>& parts, const OutputRequest& output) {
    if (!output.movies.empty()) throw Error({output.movies[0].string()}, "parts merge into a picture, not a film");
    FileClaims claims;
    for (const std::filesystem::path& part : parts) claims.add_input(part, "one of the parts");
    for (const std::filesystem::path& file : output.files) {
        claims.add_output(file, "a picture");
        check_writable(file);
    }
    if (output.options.denoiser == Denoiser::oidn) require_oidn();
    Warnings warnings(print_warning);
    const std::unique_ptr<Device> cpu = open_cpu_device({});
    const FinishedPicture merged = merge_parts(parts, output.options, *cpu, warnings);
    warnings.sum_up();
    std::vector<Delivery> outputs;
    outputs.reserve(output.files.size());
    for (const std::filesystem::path& file : output.files)
        outputs.push_back({file, [&](std::ostream& out) { write_picture(out, merged, output_format(file)); }});
    return deliver(outputs) == outputs.size() ? 0 : kExitFailure;
}

int run_check(const SceneRequest& request, bool list_names) {
    size_t warning_count = 0;
    size_t missing = 0;
    Warnings warnings([&](const Warning& warning) {
        print_warning(warning);
        warning_count += warning.count();
        missing += warning.asset_missing ? warning.count() : 0;
    });
    const Scene scene = load_scene(request.file, request.options, warnings);
    const PackedScene packed = pack_scene(scene, warnings);
    if (missing > 0)
        throw Error({request.file.string()}, fmt::format("{} could not be loaded", counted(missing, "asset")));
    fmt::print("{}: ok, with {}\n", printable(request.file.string()), counted(warning_count, "warning"));
    fmt::print("{}, {}, {}, {}, {}, {}; {} on a device\n", counted(packed.colliders.size(), "collider"),
               counted(packed.shown_triangles, "triangle"), counted(scene.materials.size(), "material"),
               counted(scene.textures.size(), "texture"), counted(packed.lights.size() + packed.suns.size(), "light"),
               counted(scene.cameras.size(), "camera"),
               format_bytes(total_of(memory_uses({packed, BvhAccelerator(packed)}))));
    if (!list_names) return 0;
    const auto list = [](std::string_view section, const auto& items) {
        for (const Named& item : items) fmt::print("{}.{}\n", section, printable(item.name));
    };
    list("camera", scene.cameras);
    list("light", scene.lights);
    list("texture", scene.textures);
    list("material", scene.materials);
    list("node", scene.nodes);
    return 0;
}

int run_convert(const SceneRequest& request, const std::filesystem::path& output) {
    std::error_code absent;
    if (std::filesystem::equivalent(request.file, output, absent))
        throw Error({output.string()}, "converting would replace the scene itself");
    check_writable(output);
    Warnings warnings(print_warning);
    Scene scene = load_scene(request.file, request.options, warnings);
    check_scene_output(output, scene, {});
    if (is_written_by_hand(output))
        throw Error({output.string()},
                    "this would replace a file that 'convert' did not write; remove it, or choose another name");
    convert_scene(std::move(scene), output);
    print_line("wrote " + output.string());
    return 0;
}

int run_layout(const std::string& format) {
    auto text = layout_as_table;
    if (format == "json") text = layout_as_json;
    if (format == "csharp") text = layout_as_csharp;
    if (format == "java") text = layout_as_java;
    fmt::print("{}", text());
    return 0;
}

int run_devices() {
    try {
        const std::vector<std::string> gpus = list_cuda_devices();
        for (size_t i = 0; i < gpus.size(); ++i) fmt::print("cuda:{:<3} {}\n", i, gpus[i]);
    } catch (const Error& error) {
        print_line("no GPU can be used, because " + error.cause());
    }
    fmt::print("cpu      {}\n", open_cpu_device({})->description());
    return 0;
}

}  // namespace blitray
