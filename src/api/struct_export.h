// Results that the caller gets as structs.
#pragma once

#include "abi/layouts.h"
#include "api/boundary.h"
#include "pack/packed_scene.h"

namespace blitray {

// Into an array whose elements have `size` bytes, as an older header's may.
template <class T>
void export_structs(std::span<const T> structs, const char* type, void* to, size_t size, const char* name) {
    require_known_size(layout_named(type), size);
    require_host_array(to, structs.size(), name);
    for (size_t i = 0; i < structs.size(); ++i) memcpy(static_cast<std::byte*>(to) + i * size, &structs[i], size);
}

blitray_camera_matrices camera_matrices(const Camera& camera, glm::ivec2 size);

}  // namespace blitray
