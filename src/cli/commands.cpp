#include "cli/commands.h"

#include <fmt/format.h>

#include "cli/layout/declarations.h"
#include "console/console.h"
#include "formats/convert.h"
#include "formats/files.h"
#include "job/parts.h"

namespace blitray {

int run_merge(const std::vector<std::filesystem::path>& parts, const OutputRequest& output) {
    for (const std::filesystem::path& file : output.files) check_writable(file);
    Warnings warnings(print_warning);
    const FinishedPicture merged = merge_parts(parts, output.options, warnings);
    for (const std::filesystem::path& file : output.files) {
        replace_file(file, encode_picture(merged, file));
        print_line("wrote " + file.string());
    }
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
