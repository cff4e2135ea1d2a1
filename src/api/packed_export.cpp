#include "api/packed_export.h"

#include <fmt/format.h>

#include "abi/released_structs.h"
#include "api/boundary.h"
#include "pack/light_list.h"

namespace blitray {

template <class T, class Convert>
std::span<const std::byte> PackedExport::converted(const std::string& name, const std::vector<T>& array,
                                                   Convert convert) {
    if (converted_.contains(name)) return converted_.at(name);
    constexpr size_t kSize = sizeof(convert(array[0]));
    std::vector<std::byte> bytes(array.size() * kSize);
    for (size_t i = 0; i < array.size(); ++i) {
        const auto released = convert(array[i]);
        memcpy(&bytes[i * kSize], &released, kSize);
    }
    return converted_[name] = std::move(bytes);
}

std::span<const std::byte> PackedExport::array(const BuiltScene& scene, const std::string& name, int32_t index) {
    const PackedScene& packed = scene.packed;
    const auto plainly = [](const auto& own) { return as_released(own); };
    const auto with_root = [&](const Collider& own) { return as_released(own, scene.accelerator.root_of(own)); };
    const auto bytes = [](const auto& array) { return std::as_bytes(std::span(array)); };
    if (name == "texel_buffers") {
        require_index(index, std::ssize(packed.texel_buffers), "texel_buffers");
        const TexelBuffer& buffer = packed.texel_buffers[index];
        return buffer.size() == 0 ? std::span<const std::byte>() : bytes(*buffer.bytes);
    }
    const std::map<std::string_view, std::function<std::span<const std::byte>()>> arrays = {
        {"colliders", [&] { return converted(name, packed.colliders, with_root); }},
        {"collider_indices", [&] { return bytes(packed.collider_nodes); }},
        {"materials", [&] { return converted(name, packed.materials, plainly); }},
        {"textures", [&] { return bytes(packed.textures); }},
        {"vertices", [&] { return bytes(packed.vertices); }},
        {"triangles", [&] { return bytes(packed.triangles); }},
        {"lights",
         [&] {
             return converted(name, converted_.contains(name) ? std::vector<Light>() : lights_in_world(packed),
                              plainly);
         }},
        {"suns", [&] { return converted(name, packed.suns, plainly); }}};
    if (!arrays.contains(name)) {
        std::vector<std::string_view> names = {"texel_buffers"};
        for (const auto& entry : arrays) names.push_back(entry.first);
        throw Error(fmt::format("no array is named '{}'{}", name, suggestion(name, names)));
    }
    if (index != 0) throw Error(fmt::format("index is {}, but there is one array of {}", index, name));
    return arrays.at(name)();
}

}  // namespace blitray
