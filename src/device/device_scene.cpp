#include "device/device_scene.h"
#include "accel/bvh_accelerator.h"

#include <utility>

namespace blitray {
namespace {

std::vector<SceneBuffer> all_buffers(const BuiltScene& scene) {
    std::vector<SceneBuffer> buffers = buffers_of(scene.packed);
    std::ranges::move(scene.accelerator.buffers(), std::back_inserter(buffers));
    return buffers;
}

// An array that grows once is likely to grow again.
size_t with_room(size_t bytes) { return bytes + bytes / 8; }

}  // namespace

std::vector<MemoryUse> memory_uses(const BuiltScene& scene) {
    std::vector<MemoryUse> uses;
    for (const SceneBuffer& buffer : all_buffers(scene)) uses.push_back({buffer.name, buffer.bytes.size()});
    for (const TexelBuffer& buffer : scene.packed.texel_buffers) {
        if (buffer.bytes != nullptr) uses.push_back({buffer.name, buffer.size()});
    }
    return uses;
}

DeviceScene::DeviceScene(DeviceMemory& memory, const PackedScene& packed)
    : DeviceScene(memory, BuiltScene{packed, BvhAccelerator(packed)}) {}

DeviceScene::DeviceScene(DeviceMemory& memory, const BuiltScene& scene, const DeviceScene* earlier) : memory_(&memory) {
    if (earlier != nullptr) texels_ = earlier->texels_;
    upload(scene, nullptr);
}

void DeviceScene::update(const BuiltScene& scene, const PackChanges& changes) { upload(scene, &changes); }

std::shared_ptr<DeviceArray<uint8_t>> DeviceScene::held_texels(size_t index, const TexelBuffer& buffer) const {
    const bool held = index < texels_.size() && buffer.bytes != nullptr && texels_[index].source.lock() == buffer.bytes;
    return held ? texels_[index].array : nullptr;
}

size_t DeviceScene::bytes_to_add(const BuiltScene& scene, const PackChanges* changes) const {
    size_t total = 0;
    size_t index = 0;
    for (const SceneBuffer& buffer : all_buffers(scene)) {
        const size_t size = buffer.bytes.size();
        total += changes == nullptr ? size : (size > arrays_[index++].size() ? with_room(size) : 0);
    }
    for (size_t i = 0; i < scene.packed.texel_buffers.size(); ++i)
        total += held_texels(i, scene.packed.texel_buffers[i]) == nullptr ? scene.packed.texel_buffers[i].size() : 0;
    return total;
}

void DeviceScene::upload(const BuiltScene& scene, const PackChanges* changes) {
    // All is allocated before anything is changed.
    std::vector<DeviceArray<uint8_t>> larger;
    const std::vector<SceneBuffer> buffers = all_buffers(scene);
    for (const SceneBuffer& buffer : buffers) {
        const size_t size = buffer.bytes.size();
        const bool fits = changes != nullptr && size <= arrays_[larger.size()].size();
        larger.emplace_back(*memory_, fits ? 0 : (changes == nullptr ? size : with_room(size)));
    }
    std::vector<Texels> texels;
    std::vector<DeviceSpan<const uint8_t>> spans;
    bool same_texels = changes != nullptr && texels_.size() == scene.packed.texel_buffers.size();
    for (const TexelBuffer& buffer : scene.packed.texel_buffers) {
        std::shared_ptr<DeviceArray<uint8_t>> array = held_texels(texels.size(), buffer);
        if (array == nullptr && buffer.bytes != nullptr)
            array = std::make_shared<DeviceArray<uint8_t>>(*memory_, *buffer.bytes);
        same_texels = same_texels && texels_[texels.size()].array == array;
        spans.emplace_back(array == nullptr ? DeviceSpan<uint8_t>() : array->span());
        texels.push_back({buffer.bytes, std::move(array)});
    }
    if (!same_texels) texel_spans_ = {*memory_, std::span(std::as_const(spans))};

    texels_ = std::move(texels);
    static_cast<SceneConstants&>(view_) = scene.packed.constants;
    view_.texel_buffers = texel_spans_.span();
    arrays_.resize(larger.size());
    scene.accelerator.describe(view_);
    for (size_t i = 0; i < buffers.size(); ++i) {
        DeviceArray<uint8_t>& array = arrays_[i];
        if (DeviceArray<uint8_t>& grown = larger[i]; grown.size() > 0) {
            memory_->copy_within(grown.span(), array.span());
            array = std::move(grown);
        }
        const std::span<const uint8_t> bytes = buffers[i].bytes;
        const ByteRange all{0, bytes.size()};
        for (const ByteRange& range : changes == nullptr ? std::vector{all} : changes->of(buffers[i].array)) {
            const size_t end = std::min(range.end, bytes.size());
            if (range.first < end)
                memory_->write(array.span().subspan(range.first, end - range.first), bytes.subspan(range.first));
        }
        buffers[i].bind(view_, array.span().subspan(0, bytes.size()));
    }
}

}  // namespace blitray
