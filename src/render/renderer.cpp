#include "render/renderer.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace blitray {
namespace {

MemoryUse film_use(glm::uvec2 size, bool with_catcher_layers) {
    return {fmt::format("the {} x {} film", size.x, size.y), Film::bytes_needed(size, with_catcher_layers)};
}

// The pool of paths gives way first.
void require_room(Device& device, size_t bytes, std::vector<MemoryUse> uses) {
    if (bytes + device.least_working_bytes() > device.free_bytes()) device.release_working_memory();
    uses.push_back({"working memory", device.least_working_bytes()});
    const size_t needed = bytes + device.least_working_bytes();
    const size_t free = device.free_bytes();
    if (needed <= free) return;

    std::stable_sort(uses.begin(), uses.end(),
                     [](const MemoryUse& a, const MemoryUse& b) { return a.bytes > b.bytes; });
    std::vector<std::string> largest;
    for (size_t i = 0; i < std::min<size_t>(3, uses.size()); ++i)
        largest.push_back(fmt::format("{} ({})", uses[i].name, format_bytes(uses[i].bytes)));
    throw Error(
        fmt::format("this render needs {} on {}, and {} is free. The largest parts are {}. Lower --size, use smaller "
                    "textures or meshes, or choose another --device",
                    format_bytes(needed), device.id(), format_bytes(free), fmt::join(largest, ", ")),
        Fault::memory);
}

Device& with_room_for(Device& device, const PackedScene& packed, glm::uvec2 size) {
    std::vector<MemoryUse> uses = memory_uses(packed);
    uses.push_back(film_use(size, packed.constants.has_shadow_catchers));
    size_t bytes = 0;
    for (const MemoryUse& use : uses) bytes += use.bytes;
    require_room(device, bytes, std::move(uses));
    return device;
}

}  // namespace

Renderer::Renderer(Device& device, const PackedScene& packed, glm::uvec2 size)
    : device_(with_room_for(device, packed, size)), scene_(device, packed), film_(device), guides_(device) {
    view_.scene = scene_.view();
    view_.settings = packed.settings;
    restart(packed.camera, size);
}

void Renderer::update(const PackedScene& packed, const PackChanges* changes) {
    if (const size_t bytes = scene_.bytes_to_add(packed, changes); bytes > 0)
        require_room(device_, bytes, memory_uses(packed));
    if (changes != nullptr) {
        scene_.update(packed, *changes);
    } else {
        scene_ = DeviceScene(device_, packed, &scene_);
    }
    view_.scene = scene_.view();
    view_.settings = packed.settings;
    if (changes == nullptr) guides_.forget();  // the colliders may be numbered anew
}

void Renderer::restart(const Camera& camera, glm::uvec2 size) {
    if (!film_.has_room_for(size, view_.scene.has_shadow_catchers)) {
        const MemoryUse use = film_use(size, view_.scene.has_shadow_catchers);
        require_room(device_, use.bytes, {use});
    }
    film_.reset(size, view_.scene.has_shadow_catchers);
    guides_.forget();
    view_.film = film_.view();
    view_.chosen_pixels = {};
    view_.camera = camera;
    view_.camera_solids = view_.scene.has_solids ? device_.find_solids(view_.scene, camera.position) : SolidStack();
}

void Renderer::restrict_to(std::span<const uint32_t> pixels) {
    const DeviceSpan<uint32_t> span = pixels_.at_least(device_, pixels.size());
    device_.write(span, pixels);
    view_.chosen_pixels = span;
}

uint64_t Renderer::render_pass(SampleRange samples, const Interruption& interrupted) {
    if (uint64_t{samples.first} + samples.count > kMaxSamples)
        throw Error(fmt::format("a pixel can have at most {} samples", kMaxSamples));
    return device_.render(view_, samples, interrupted);
}

DeviceSpan<const DevelopedPixel> Renderer::develop() {
    device_.run(DevelopJob{view_.film, view_.settings.backdrop == Backdrop::transparent, film_.developed()}, size());
    return film_.developed();
}

DeviceSpan<const DevelopedPixel> Renderer::denoise(uint32_t guide_samples) {
    return guides_.filter(size(), develop(), guides_.surfaces(view_, guide_samples, true));
}

}  // namespace blitray
