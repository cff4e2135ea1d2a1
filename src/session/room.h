// Refusing work for which there is too little memory, before it starts.
#pragma once

#include "device/device_scene.h"
#include "film/film.h"

namespace blitray {

size_t total_of(const std::vector<MemoryUse>& uses);

// Throws unless `bytes` are free on the device, and says which of `uses` are the largest. The pool of paths gives way
// first.
void require_room(Device& device, size_t bytes, std::vector<MemoryUse> uses);

// For what is needed on the host beside that.
void require_room(Device& device, std::vector<MemoryUse> on_device, const std::vector<MemoryUse>& on_host);

MemoryUse film_use(glm::uvec2 size, FilmLayers layers);

// Scene and film.
std::vector<MemoryUse> renderer_uses(const BuiltScene& scene, glm::uvec2 size);

}  // namespace blitray
