// Small kernels that report what a device sees. probes.cu runs them on the GPU.
#pragma once

#include "kernels/layout.h"
#include "kernels/shading/texture.h"

namespace blitray::testing {

// Each struct's size; then each field's offset and size.
struct LayoutProbe {
    DeviceSpan<uint32_t> numbers;

    BLITRAY_FN void operator()(size_t /*thread*/) const {
        size_t next = 0;
#define REPORT_STRUCT(type, size) numbers[next++] = sizeof(type);
#define REPORT_FIELD(type, field, offset)    \
    numbers[next++] = offsetof(type, field); \
    numbers[next++] = sizeof(type::field);
        BLITRAY_FOR_EACH_STRUCT(REPORT_STRUCT)
        BLITRAY_FOR_EACH_FIELD(REPORT_FIELD)
#undef REPORT_STRUCT
#undef REPORT_FIELD
    }
};

// Follows collider, material, reference and texture to a texel, and packs it into 8 bits a channel.
struct TexelProbe {
    SceneView scene;
    size_t collider;
    DeviceSpan<uint32_t> texels;

    BLITRAY_FN void operator()(size_t index) const {
        const Material& material = scene.materials[scene.colliders[collider].material];
        const Texture& texture = scene.textures[material.textures[kSlotColor].texture];
        const glm::uvec4 bytes(read_texel(scene, texture, false, index) * 255.0f + 0.5f);
        texels[index] = bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
    }
};

template <class Probe>
void run_on_gpu(const Probe& probe, size_t threads);

template <class Probe>
void run_probe([[maybe_unused]] bool on_gpu, const Probe& probe, size_t threads) {
#ifdef BLITRAY_HAS_CUDA
    if (on_gpu) return run_on_gpu(probe, threads);
#endif
    for (size_t i = 0; i < threads; ++i) probe(i);
}

}  // namespace blitray::testing
