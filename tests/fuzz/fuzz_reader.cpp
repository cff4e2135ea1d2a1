// A libFuzzer target for each reader: BLITRAY_FUZZ_FORMAT is the ending of its files. A model is packed too.
#include "accel/bvh_accelerator.h"
#include "formats/images/image_file.h"
#include "formats/load.h"
#include "pack/packed_scene.h"
#include "tests/fuzz/target.h"

namespace blitray {

void take_input(std::string_view input) {
    const std::string format = BLITRAY_FUZZ_FORMAT;
    if (format == "pfm") {
        if (input.starts_with("PF") || input.starts_with("Pf")) decode_image({input.begin(), input.end()}, {"input"});
        return;
    }
    std::filesystem::path file = write_input("input." + format, input);
    if (format == "serialized") {
        file = write_input("serialized.xml", R"(<scene version="3.0.0"><shape type="serialized">)"
                                             R"(<string name="filename" value="input.serialized"/></shape></scene>)");
    }
    Warnings ignored;
    Scene scene = load_scene(file, {}, ignored);
    // Computing these takes a hundred times as long as the rest, and does not depend on the input.
    if (scene.environment.type == EnvironmentType::studio || scene.environment.type == EnvironmentType::sky)
        scene.environment = {};
    const BvhAccelerator trees(pack_scene(scene, ignored));
}

}  // namespace blitray
