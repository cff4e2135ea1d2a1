#include "device/device_scene.h"

#include <utility>

namespace blitray {
namespace {

// The one list of device arrays.
template <class Visit>
void for_each_array(const PackedScene& packed, SceneView& view, Visit visit) {
    static const std::span tables(&shading_tables(), 1);
    visit("colliders", packed.colliders, view.colliders);
    visit("collider names", packed.collider_names, view.collider_names);
    visit("materials", packed.materials, view.materials);
    visit("texture structs", packed.textures, view.textures);
    visit("vertices", packed.vertices, view.vertices);
    visit("second UVs", packed.second_uvs, view.second_uvs);
    visit("triangles", packed.triangles, view.triangles);
    visit("BVH nodes", packed.nodes, view.nodes);
    visit("BVH triangles", packed.triangle_pairs, view.triangle_pairs);
    visit("BVH objects", packed.object_leaves, view.object_leaves);
    visit("planes", packed.planes, view.planes);
    visit("lights", packed.lights, view.lights);
    visit("suns", packed.suns, view.suns);
    visit("light tree", packed.light_tree, view.light_tree);
    visit("light powers", packed.light_power, view.light_power);
    visit("environment distribution", packed.environment_cdf, view.environment_cdf);
    visit("shading tables", tables, view.tables);
}

template <class Array>
std::span<const uint8_t> bytes_of(const Array& values) {
    return {reinterpret_cast<const uint8_t*>(values.data()), std::span(values).size_bytes()};
}

// An array that grows once is likely to grow again.
size_t with_room(size_t bytes) { return bytes + bytes / 8; }

}  // namespace

std::vector<MemoryUse> memory_uses(const PackedScene& packed) {
    std::vector<MemoryUse> uses;
    SceneView unused;
    for_each_array(packed, unused, [&](const char* name, const auto& values, auto&) {
        uses.push_back({name, bytes_of(values).size()});
    });
    for (const TexelBuffer& buffer : packed.texel_buffers) {
        if (buffer.bytes != nullptr) uses.push_back({buffer.name, buffer.size()});
    }
    return uses;
}

DeviceScene::DeviceScene(DeviceMemory& memory, const PackedScene& packed, const DeviceScene* earlier)
    : memory_(&memory) {
    if (earlier != nullptr) texels_ = earlier->texels_;
    upload(packed, nullptr);
}

void DeviceScene::update(const PackedScene& packed, const PackChanges& changes) { upload(packed, &changes); }

std::shared_ptr<DeviceArray<uint8_t>> DeviceScene::held_texels(size_t index, const TexelBuffer& buffer) const {
    const bool held = index < texels_.size() && buffer.bytes != nullptr && texels_[index].source.lock() == buffer.bytes;
    return held ? texels_[index].array : nullptr;
}

size_t DeviceScene::bytes_to_add(const PackedScene& packed, const PackChanges* changes) const {
    size_t total = 0;
    size_t index = 0;
    SceneView unused;
    for_each_array(packed, unused, [&](const char*, const auto& values, auto&) {
        const size_t size = bytes_of(values).size();
        total += changes == nullptr ? size : (size > arrays_[index++].size() ? with_room(size) : 0);
    });
    for (size_t i = 0; i < packed.texel_buffers.size(); ++i)
        total += held_texels(i, packed.texel_buffers[i]) == nullptr ? packed.texel_buffers[i].size() : 0;
    return total;
}

void DeviceScene::upload(const PackedScene& packed, const PackChanges* changes) {
    // All is allocated before anything is changed.
    std::vector<DeviceArray<uint8_t>> larger;
    for_each_array(packed, view_, [&](const char*, const auto& values, auto&) {
        const size_t size = bytes_of(values).size();
        const bool fits = changes != nullptr && size <= arrays_[larger.size()].size();
        larger.emplace_back(*memory_, fits ? 0 : (changes == nullptr ? size : with_room(size)));
    });
    std::vector<Texels> texels;
    std::vector<DeviceSpan<const uint8_t>> spans;
    bool same_texels = changes != nullptr && texels_.size() == packed.texel_buffers.size();
    for (const TexelBuffer& buffer : packed.texel_buffers) {
        std::shared_ptr<DeviceArray<uint8_t>> array = held_texels(texels.size(), buffer);
        if (array == nullptr && buffer.bytes != nullptr)
            array = std::make_shared<DeviceArray<uint8_t>>(*memory_, *buffer.bytes);
        same_texels = same_texels && texels_[texels.size()].array == array;
        spans.emplace_back(array == nullptr ? DeviceSpan<uint8_t>() : array->span());
        texels.push_back({buffer.bytes, std::move(array)});
    }
    if (!same_texels) texel_spans_ = {*memory_, std::span(std::as_const(spans))};

    texels_ = std::move(texels);
    static_cast<SceneConstants&>(view_) = packed.constants;
    view_.texel_buffers = texel_spans_.span();
    arrays_.resize(larger.size());
    size_t index = 0;
    for_each_array(packed, view_, [&]<class T>(const char*, const auto& values, DeviceSpan<T>& span) {
        DeviceArray<uint8_t>& array = arrays_[index];
        if (DeviceArray<uint8_t>& grown = larger[index++]; grown.size() > 0) {
            memory_->copy_within(grown.span(), array.span());
            array = std::move(grown);
        }
        const std::span<const uint8_t> bytes = bytes_of(values);
        const ByteRange all{0, bytes.size()};
        for (const ByteRange& range : changes == nullptr ? std::span(&all, 1) : changes->of(&values)) {
            const size_t end = std::min(range.end, bytes.size());
            if (range.first < end)
                memory_->write(array.span().subspan(range.first, end - range.first), bytes.subspan(range.first));
        }
        span = array.span().subspan(0, bytes.size()).template as<T>();
    });
}

}  // namespace blitray
