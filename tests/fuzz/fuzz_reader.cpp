// A libFuzzer target for each reader: BLITRAY_FUZZ_FORMAT is the ending of its files. It may refuse its input, and no
// more. The input goes into a folder of its own, and a model is packed too.
#include <unistd.h>

#include <fstream>

#include <tbb/global_control.h>

#include "formats/images/image_file.h"
#include "formats/load.h"
#include "pack/packed_scene.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = BLITRAY_FUZZ_FORMAT;

fs::path make_folder() {
    fs::path folder = fs::temp_directory_path() / ("blitray-fuzz-" + std::to_string(getpid()));
    fs::create_directories(folder);
    std::ofstream(folder / "serialized.xml") << R"(<scene version="3.0.0"><shape type="serialized">)"
                                                R"(<string name="filename" value="input.serialized"/></shape></scene>)";
    return folder;
}

void read_input(std::string_view input) {
    if (kFormat == "pfm") {
        if (input.starts_with("PF") || input.starts_with("Pf")) decode_image({input.begin(), input.end()}, {"input"});
        return;
    }
    static const fs::path folder = make_folder();
    const fs::path file = folder / ("input." + std::string(kFormat));
    std::ofstream(file, std::ios::binary) << input;
    Warnings ignored;
    Scene scene = load_scene(kFormat == "serialized" ? folder / "serialized.xml" : file, {}, ignored);
    // Computing these takes a hundred times as long as the rest, and does not depend on the input.
    if (scene.environment.type == EnvironmentType::studio || scene.environment.type == EnvironmentType::sky)
        scene.environment = {};
    pack_scene(scene, ignored);
}

}  // namespace
}  // namespace blitray

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    try {
        blitray::read_input({reinterpret_cast<const char*>(data), size});
    } catch (const blitray::Error&) {
        return 0;
    }
    return 0;
}
