#include "render/device_scene.h"

#include <utility>

namespace blitray {
namespace {

// The one list of device arrays.
template <class Visit>
void for_each_array(const PackedScene& packed, SceneView& view, Visit visit) {
    visit("colliders", std::span(packed.colliders), view.colliders);
    visit("materials", std::span(packed.materials), view.materials);
    visit("texture structs", std::span(packed.textures), view.textures);
    visit("vertices", std::span(packed.vertices), view.vertices);
    visit("second UVs", std::span(packed.second_uvs), view.second_uvs);
    visit("triangles", std::span(packed.triangles), view.triangles);
    visit("BVH nodes", std::span(packed.nodes), view.nodes);
    visit("BVH triangles", std::span(packed.triangle_rows), view.triangle_rows);
    visit("BVH objects", std::span(packed.object_leaves), view.object_leaves);
    visit("planes", std::span(packed.planes), view.planes);
    visit("lights", std::span(packed.lights), view.lights);
    visit("suns", std::span(packed.suns), view.suns);
    visit("light tree", std::span(packed.light_tree), view.light_tree);
    visit("light powers", std::span(packed.light_power), view.light_power);
    visit("environment distribution", std::span(packed.environment_cdf), view.environment_cdf);
    visit("shading tables", std::span(&shading_tables(), 1), view.tables);
}

}  // namespace

std::vector<MemoryUse> memory_uses(const PackedScene& packed) {
    std::vector<MemoryUse> uses;
    SceneView unused;
    for_each_array(packed, unused, [&](const char* name, auto values, auto&) {
        uses.push_back({name, values.size_bytes()});
    });
    for (const TexelBuffer& buffer : packed.texel_buffers) uses.push_back({buffer.name, buffer.bytes.size()});
    return uses;
}

DeviceScene::DeviceScene(DeviceMemory& memory, const PackedScene& packed) : arrays_(memory) {
    static_cast<SceneConstants&>(view_) = packed.constants;
    for_each_array(packed, view_, [&](const char*, auto values, auto& span) { span = arrays_.upload(values); });
    std::vector<DeviceSpan<const uint8_t>> spans;
    for (const TexelBuffer& buffer : packed.texel_buffers)
        spans.emplace_back(texel_buffers_.emplace_back(memory, buffer.bytes).span());
    view_.texel_buffers = arrays_.upload(std::span(std::as_const(spans)));
}

}  // namespace blitray
