#include "render/renderer.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace blitray {
namespace {

// Long enough that draining a GPU's pool at the end of each pass costs little.
constexpr double kSecondsPerPass = 0.4;
constexpr double kFastestGrowth = 16;

Device& with_room_for(Device& device, const PackedScene& packed) {
    std::vector<MemoryUse> uses = memory_uses(packed);
    uses.push_back({fmt::format("the {} x {} film", packed.size.x, packed.size.y),
                    Film::bytes_needed(packed.size, packed.constants.has_shadow_catchers)});
    uses.push_back({"working memory", device.least_working_bytes()});
    size_t needed = 0;
    for (const MemoryUse& use : uses) needed += use.bytes;
    const size_t free = device.free_bytes();
    if (needed <= free) return device;

    std::stable_sort(uses.begin(), uses.end(),
                     [](const MemoryUse& a, const MemoryUse& b) { return a.bytes > b.bytes; });
    std::vector<std::string> largest;
    for (size_t i = 0; i < 3; ++i) largest.push_back(fmt::format("{} ({})", uses[i].name, format_bytes(uses[i].bytes)));
    throw Error(
        fmt::format("this render needs {} on {}, and {} is free. The largest parts are {}. Lower --size, use smaller "
                    "textures or meshes, or choose another --device",
                    format_bytes(needed), device.id(), format_bytes(free), fmt::join(largest, ", ")));
}

}  // namespace

Renderer::Renderer(Device& device, const PackedScene& packed)
    : device_(with_room_for(device, packed)),
      scene_(device, packed),
      film_(device, packed.size, packed.constants.has_shadow_catchers),
      view_{scene_.view(), packed.camera, {}, packed.settings, film_.view()} {
    if (view_.scene.has_solids) view_.camera_solids = device.find_solids(view_.scene, view_.camera.position);
}

RenderProgress Renderer::render(SampleRange samples, const std::function<bool(const RenderProgress&)>& report) {
    if (uint64_t{samples.first} + samples.count > kMaxSamples)
        throw Error(fmt::format("a pixel can have at most {} samples", kMaxSamples));
    const auto start = std::chrono::steady_clock::now();
    RenderProgress progress;
    for (double pass = 1; progress.samples < samples.count;) {
        const auto count = static_cast<uint32_t>(std::clamp<double>(pass, 1, samples.count - progress.samples));
        progress.rays += device_.render(view_, {samples.first + progress.samples, count});
        progress.samples += count;
        const double before = std::exchange(
            progress.seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        pass = count * std::min(kSecondsPerPass / (progress.seconds - before), kFastestGrowth);
        if (report && !report(progress)) break;
    }
    return progress;
}

}  // namespace blitray
