#include "session/room.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "film/film.h"
#include "scene/host_memory.h"

namespace blitray {
namespace {

void require_free(const std::string& place, size_t needed, size_t free, std::vector<MemoryUse> uses) {
    if (needed <= free) return;
    std::ranges::stable_sort(uses, std::greater(), &MemoryUse::bytes);
    std::vector<std::string> largest;
    for (size_t i = 0; i < std::min<size_t>(3, uses.size()); ++i)
        largest.push_back(fmt::format("{} ({})", uses[i].name, format_bytes(uses[i].bytes)));
    throw Error(
        fmt::format("this render needs {} on {}, and {} is free. The largest parts are {}. Lower --size, use smaller "
                    "textures or meshes, or choose another --device",
                    format_bytes(needed), place, format_bytes(free), fmt::join(largest, ", ")),
        Fault::memory);
}

}  // namespace

size_t total_of(const std::vector<MemoryUse>& uses) {
    size_t bytes = 0;
    for (const MemoryUse& use : uses) bytes += use.bytes;
    return bytes;
}

void require_room(Device& device, size_t bytes, std::vector<MemoryUse> uses) {
    if (bytes + device.least_working_bytes() <= device.free_bytes()) return;
    device.release_working_memory();
    uses.push_back({"working memory", device.least_working_bytes()});
    require_free(device.id(), bytes + device.least_working_bytes(), device.free_bytes(), std::move(uses));
}

void require_room(Device& device, std::vector<MemoryUse> on_device, const std::vector<MemoryUse>& on_host) {
    if (device.uses_host_memory()) {
        on_device.insert(on_device.end(), on_host.begin(), on_host.end());
    } else {
        require_free("the host", total_of(on_host), free_host_bytes(), on_host);
    }
    require_room(device, total_of(on_device), on_device);
}

MemoryUse film_use(glm::uvec2 size, FilmLayers layers) {
    return {fmt::format("the {} x {} film", size.x, size.y), Film::bytes_needed(size, layers)};
}

std::vector<MemoryUse> renderer_uses(const BuiltScene& scene, glm::uvec2 size) {
    std::vector<MemoryUse> uses = memory_uses(scene);
    uses.push_back(film_use(size, film_layers_of(scene.packed.constants)));
    return uses;
}

}  // namespace blitray
