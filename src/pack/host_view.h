// A packed scene as the kernels see it, for running them on the host while packing. It has no trees.
#pragma once

#include "pack/packed_scene.h"

namespace blitray {

class HostView {
public:
    SceneView view;

    explicit HostView(const PackedScene& packed) {
        for (const SceneBuffer& buffer : buffers_of(packed)) buffer.bind(view, OnHost::span(buffer.bytes));
        texel_buffers_.reserve(packed.texel_buffers.size());
        for (const TexelBuffer& buffer : packed.texel_buffers)
            texel_buffers_.push_back(buffer.bytes == nullptr ? DeviceSpan<const uint8_t>()
                                                             : OnHost::span(*buffer.bytes));
        view.texel_buffers = OnHost::span(texel_buffers_);
    }
    HostView(const HostView&) = delete;
    HostView& operator=(const HostView&) = delete;

private:
    std::vector<DeviceSpan<const uint8_t>> texel_buffers_;
};

}  // namespace blitray
