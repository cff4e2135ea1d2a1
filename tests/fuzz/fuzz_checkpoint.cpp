// Carries a render on from the input, and finishes its picture. The checksum is mended, so that changes get past it.
#include "formats/checksum.h"
#include "formats/load.h"
#include "session/finishing.h"
#include "tests/fuzz/target.h"

namespace blitray {

void take_input(std::string_view input) {
    // The seeds are checkpoints of this scene.
    constexpr const char* kScene =
        "render.size = [2, 2]\nenvironment.color = 1\n[[collider]]\nshape = 'plane'\nshadow_catcher = true";
    static Warnings ignored;
    static const Scene scene = load_scene_text(kScene, "scene.toml", {}, ignored);
    static const std::unique_ptr<Device> cpu = open_cpu_device({});
    static Renderer renderer(*cpu, pack_scene(scene, ignored));

    std::string bytes(input.substr(0, std::max(input.size(), sizeof(uint32_t)) - sizeof(uint32_t)));
    const uint32_t sum = checksum(0, std::as_bytes(std::span(bytes)));
    bytes.append(reinterpret_cast<const char*>(&sum), sizeof sum);
    const SamplingPlan plan{0, 40, 0, input.size() % 2 == 0 ? 0.1f : 0, {0, 0, 2, 2}, write_input("input", bytes)};
    renderer.clear();
    Team alone;
    const SamplingProgress done =
        Scheduler(renderer, alone, plan, fingerprint_of(scene, plan.window)).run([] { return false; }, {});
    const FinishedPicture finished =
        finish_picture(renderer, {scene.render, {}, {}, {}, {}}, plan, done.samples, {}, ignored);
    contents_of([&](std::ostream& out) { write_picture(out, finished, ImageFormat::png); });
}

}  // namespace blitray
