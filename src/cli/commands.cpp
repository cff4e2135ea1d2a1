#include "cli/commands.h"

#include <chrono>
#include <future>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "console/console.h"
#include "console/picture_files.h"
#include "formats/convert.h"
#include "formats/files.h"
#include "formats/images/image_file.h"

namespace blitray {
namespace {

class Stopwatch {
public:
    // Seconds since the last lap.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double>(now - std::exchange(last_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

void write_pictures(const Picture& picture, const RenderSettings& settings,
                    const std::vector<std::filesystem::path>& outputs) {
    for (const std::filesystem::path& output : outputs) {
        write_picture(picture, settings, output);
        print_line("wrote " + output.string());
    }
}

}  // namespace

int run_render(const RenderRequest& request) {
    for (const std::filesystem::path& output : request.outputs) check_writable(output);
    if (!request.stats.empty()) check_writable(request.stats);

    // Starting CUDA takes as long as loading a fair scene.
    std::future<OpenedDevice> opening = std::async(std::launch::async, open_device, request.device);
    Stopwatch stopwatch;
    Warnings warnings(print_warning);
    Scene scene = load_scene(request.scene.file, request.scene.options, warnings);
    const RenderSettings settings = scene.render;
    const double load_seconds = stopwatch.lap();
    PackedScene packed = pack_scene(std::exchange(scene, {}), warnings);
    const uint64_t triangles = packed.triangle_count();
    double build_seconds = stopwatch.lap();

    const auto [device, why_not_cuda] = opening.get();
    if (!why_not_cuda.empty()) print_line("no GPU is used, because " + why_not_cuda);
    print_line(fmt::format("rendering {} x {} at {} on {} ({})", settings.size.x, settings.size.y,
                           counted(settings.spp, "sample"), device->id(), device->description()));
    stopwatch.lap();
    Renderer renderer(*device, std::exchange(packed, {}));
    build_seconds += stopwatch.lap();

    RenderProgress done;
    {
        ProgressDisplay display(settings.spp);
        done = renderer.render({0, static_cast<uint32_t>(settings.spp)}, [&](const RenderProgress& progress) {
            display.show(progress);
            return true;
        });
    }
    print_line(fmt::format("loaded in {:.2f} s, built in {:.2f} s, rendered in {:.2f} s ({:.1f} million rays/s)",
                           load_seconds, build_seconds, done.seconds,
                           static_cast<double>(done.rays) / done.seconds / 1e6));
    const Picture picture = renderer.picture();
    const uint64_t nonfinite = picture.nonfinite_samples();
    if (nonfinite > 0)
        warnings.add({}, fmt::format("left out {} whose value was not finite", counted(nonfinite, "sample")));
    write_pictures(picture, settings, request.outputs);

    if (request.stats.empty()) return 0;
    const nlohmann::ordered_json stats = {{"version", BLITRAY_VERSION},
                                          {"device", device->id()},
                                          {"device_description", device->description()},
                                          {"width", picture.width},
                                          {"height", picture.height},
                                          {"triangles", triangles},
                                          {"spp", done.samples},
                                          {"rays", done.rays},
                                          {"load_seconds", load_seconds},
                                          {"build_seconds", build_seconds},
                                          {"render_seconds", done.seconds},
                                          {"device_bytes", device->peak_bytes()},
                                          {"nonfinite_samples", nonfinite}};
    replace_file(request.stats, stats.dump(2) + "\n");
    return 0;
}

int run_check(const SceneRequest& request, bool list_names) {
    size_t warning_count = 0;
    size_t missing = 0;
    Warnings warnings([&](const Warning& warning) {
        print_warning(warning);
        ++warning_count;
        missing += warning.asset_missing ? 1 : 0;
    });
    const Scene scene = load_scene(request.file, request.options, warnings);
    const PackedScene packed = pack_scene(scene, warnings);
    if (missing > 0)
        throw Error({request.file.string()}, fmt::format("{} could not be loaded", counted(missing, "asset")));
    size_t bytes = 0;
    for (const MemoryUse& use : memory_uses(packed)) bytes += use.bytes;
    fmt::print("{}: ok, with {}\n", printable(request.file.string()), counted(warning_count, "warning"));
    fmt::print("{}, {}, {}, {}, {}, {}; {} on a device\n", counted(packed.colliders.size(), "collider"),
               counted(packed.triangle_count(), "triangle"), counted(scene.materials.size(), "material"),
               counted(scene.textures.size(), "texture"), counted(packed.lights.size() + packed.suns.size(), "light"),
               counted(scene.cameras.size(), "camera"), format_bytes(bytes));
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
    convert_scene(load_scene(request.file, request.options, warnings), output);
    print_line("wrote " + output.string());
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
