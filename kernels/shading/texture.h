// Reading texels through Texture and TextureRef.
#pragma once

#include "kernels/geometry/hit_surface.h"
#include "kernels/shading/noise.h"
#include "kernels/shading/srgb.h"

namespace blitray {

BLITRAY_FN uint32_t texel_bytes(uint32_t format) {
    if (format == kTexelsGrey8) return 1;
    if (format == kTexelsRgba8) return 4;
    return format == kTexelsRgba16 ? 8 : 16;
}

struct MipLevel {
    uint32_t width, height;
    uint32_t first_texel;

    BLITRAY_FN MipLevel next() const {
        return {width > 1 ? width / 2 : 1, height > 1 ? height / 2 : 1, first_texel + width * height};
    }
};

BLITRAY_FN MipLevel mip_level(const Texture& texture, uint32_t level) {
    MipLevel mip{texture.width, texture.height, 0};
    for (uint32_t i = 0; i < level; ++i) mip = mip.next();
    return mip;
}

struct alignas(8) Rgba16 {
    uint16_t r, g, b, a;
};

// Calls `use` with a function from a texel's index to its linear colour. The choice of format is thus made once
// for all the taps of a filter.
template <class Use>
BLITRAY_FN vec4 with_texels(const SceneView& scene, const Texture& texture, bool srgb, Use use) {
    const DeviceSpan<const uint8_t> buffer = scene.texel_buffers[texture.buffer];
    const DeviceSpan<const uint8_t> bytes = buffer.subspan(texture.offset, buffer.size() - texture.offset);
    const ShadingTables& tables = scene.tables[0];
    if (texture.format == kTexelsRgba8 && srgb)
        return use([&](uint32_t i) { return decode_srgb8(tables, bytes.as<const uint32_t>()[i]); });
    if (texture.format == kTexelsGrey8 && srgb)
        return use([&](uint32_t i) { return vec4(vec3(tables.srgb_to_linear[bytes[i]]), 1); });
    if (texture.format <= kTexelsRgba8) {
        const bool grey = texture.format == kTexelsGrey8;
        return use([&](uint32_t i) {
            const uint32_t texel = grey ? bytes[i] * 0x010101u | 0xff000000u : bytes.as<const uint32_t>()[i];
            return vec4(texel & 0xffu, texel >> 8 & 0xffu, texel >> 16 & 0xffu, texel >> 24) * (1.0f / 255);
        });
    }
    if (texture.format == kTexelsRgba16) {
        return use([&](uint32_t i) {
            const Rgba16 texel = bytes.as<const Rgba16>()[i];
            const vec4 value = vec4(texel.r, texel.g, texel.b, texel.a) * (1.0f / 65535);
            return srgb ? vec4(srgb_to_linear(vec3(value)), value.w) : value;
        });
    }
    return use([&](uint32_t i) {
        const Float4 texel = fetch(bytes.as<const Float4>()[i]);
        return vec4(texel.x, texel.y, texel.z, texel.w);
    });
}

BLITRAY_FN vec4 read_texel(const SceneView& scene, const Texture& texture, bool srgb, uint32_t index) {
    return with_texels(scene, texture, srgb, [index](auto texel) { return texel(index); });
}

// Into [0, 1], whatever comes in.
BLITRAY_FN float wrap_coordinate(float x, uint32_t wrap) {
    if (wrap == kWrapRepeat) x -= floorf(x);
    if (wrap == kWrapMirror) x = 1 - fabsf(x - 2 * floorf(0.5f * x) - 1);
    return saturate(x);
}

// The two texels on one axis that a filter blends.
struct Taps {
    uint32_t first, second;
    float weight;  // of the second
};

BLITRAY_FN Taps filter_taps(float coordinate, uint32_t size, uint32_t wrap, bool nearest) {
    const float position = wrap_coordinate(coordinate, wrap) * static_cast<float>(size) - 0.5f;
    const float lower = floorf(position);
    const auto second = static_cast<uint32_t>(lower + 1);
    const bool repeats = wrap == kWrapRepeat;
    const uint32_t before_start = repeats ? size - 1 : 0;
    const float weight = position - lower;
    return {second == 0 ? before_start : second - 1, second == size ? size - 1 - before_start : second,
            nearest ? floorf(weight + 0.5f) : weight};
}

// Texels are decoded before they are blended.
BLITRAY_FN vec4 filter_texture(const SceneView& scene, const Texture& texture, const TextureRef& ref, vec2 uv,
                               uint32_t level) {
    const MipLevel mip = mip_level(texture, level);
    const bool nearest = (ref.flags & kSampleNearest) != 0;
    Taps x = filter_taps(uv.x, mip.width, ref.wrap_u, nearest);
    const Taps y = filter_taps(uv.y, mip.height, ref.wrap_v, nearest);
    if (texture.format == kTexelsNoise) {
        const vec2 wrapped(wrap_coordinate(uv.x, ref.wrap_u), wrap_coordinate(uv.y, ref.wrap_v));
        x = {0, 1, fractal_noise(wrapped, texture.noise_cells, texture.noise_octaves)};
    }
    const uint32_t upper = mip.first_texel + y.first * mip.width;
    const uint32_t lower = mip.first_texel + y.second * mip.width;
    return with_texels(scene, texture, (ref.flags & kSampleSrgb) != 0, [&](auto texel) {
        return blend(blend(texel(upper + x.first), texel(upper + x.second), x.weight),
                     blend(texel(lower + x.first), texel(lower + x.second), x.weight), y.weight);
    });
}

BLITRAY_FN vec2 transformed_uv(const TextureRef& ref, const SurfaceAttributes& at) {
    const vec2 uv = (ref.flags & kSampleSecondUv) != 0 ? at.second_uv : at.uv;
    const float* m = ref.transform;
    return {m[0] * uv.x + m[1] * uv.y + m[2], m[3] * uv.x + m[4] * uv.y + m[5]};
}

// The coarsest level whose texels are no larger than `footprint`, an area in the first UV set.
BLITRAY_FN uint32_t choose_mip(const Texture& texture, const TextureRef& ref, float footprint) {
    if ((ref.flags & kSampleSecondUv) != 0) return 0;
    const float* m = ref.transform;
    const float texels =
        footprint * fabsf(m[0] * m[4] - m[1] * m[3]) * static_cast<float>(texture.width * texture.height);
    const uint32_t level = ((bit_cast<uint32_t>(max(texels, 1)) >> 23) - 127) / 2;
    return level < texture.mip_count ? level : texture.mip_count - 1;
}

BLITRAY_FN bool has_texture(const Material& material, int slot) { return (material.texture_mask >> slot & 1) != 0; }

BLITRAY_FN float channel_of(vec4 value, uint32_t channel) {
    if (channel >= kChannelLuminance)
        return channel == kChannelLuminance ? luminance(vec3(value)) : average(vec3(value));
    return channel == 3 ? value.w : component(vec3(value), channel);
}

BLITRAY_FN vec4 sample_texture(const SceneView& scene, const TextureRef& stored, const SurfaceAttributes& at,
                               float footprint) {
    const TextureRef ref = fetch(stored);
    const Texture texture = fetch(scene.textures[ref.texture]);
    return filter_texture(scene, texture, ref, transformed_uv(ref, at), choose_mip(texture, ref, footprint));
}

// One of the texels that sample_texture blends, chosen by its weight (Pharr et al. 2024, "Filtering After Shading with
// Stochastic Texture Filtering"). It is the same on average.
BLITRAY_FN vec4 pick_texel(const SceneView& scene, const TextureRef& ref, const Texture& texture,
                           const SurfaceAttributes& at, float footprint, uint32_t random_bits) {
    const MipLevel mip = mip_level(texture, choose_mip(texture, ref, footprint));
    const vec2 uv = transformed_uv(ref, at);
    const auto pick = [&](float coordinate, uint32_t size, uint32_t wrap, uint32_t bits) {
        const Taps taps = filter_taps(coordinate, size, wrap, (ref.flags & kSampleNearest) != 0);
        return to_unit_float(bits) < taps.weight ? taps.second : taps.first;
    };
    const uint32_t x = pick(uv.x, mip.width, ref.wrap_u, random_bits);
    const uint32_t y = pick(uv.y, mip.height, ref.wrap_v, random_bits << 16);
    return read_texel(scene, texture, (ref.flags & kSampleSrgb) != 0, mip.first_texel + y * mip.width + x);
}

// For the slots that few materials use: one copy of the filter serves them all.
BLITRAY_COLD_FN vec4 sample_rare_texture(const SceneView& scene, const TextureRef& ref, vec2 uv, vec2 second_uv,
                                         float footprint) {
    return sample_texture(scene, ref, {uv, second_uv, vec4(1)}, footprint);
}

}  // namespace blitray
