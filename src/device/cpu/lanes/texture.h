// kernels/shading/texture.h, for each lane. It reads 8-bit images, and leaves the others to the kernels' own code.
#pragma once

#include "device/cpu/lanes/sampler.h"
#include "device/cpu/lanes/surface.h"
#include "kernels/shading/texture.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct Taps {
    Words first, second;
    Floats weight;

    Words picked(Words random_bits) const { return select(less(to_unit_float(random_bits), weight), second, first); }
};

inline Taps filter_taps(Floats x, Words size, Words wrap, Mask nearest) {
    const Mask repeats = equal(wrap, BLITRAY_WRAP_REPEAT);
    x = select(repeats, x - floor(x), x);
    x = select(equal(wrap, BLITRAY_WRAP_MIRROR), 1 - abs(x - 2 * floor(0.5f * x) - 1), x);
    const Floats position = saturate(x) * to_floats(size) - 0.5f;
    const Floats lower = floor(position);
    const Words second = truncated(lower + 1);
    const Words before_start = only(repeats, size - 1);
    const Floats weight = position - lower;
    return {select(equal(second, 0), before_start, second - 1),
            select(equal(second, size), size - 1 - before_start, second),
            select(nearest, floor(weight + 0.5f), weight)};
}

// `texel` takes a column and a row.
inline auto bilinear(const Taps& x, const Taps& y, auto texel) {
    return blend(blend(texel(x.first, y.first), texel(x.second, y.first), x.weight),
                 blend(texel(x.first, y.second), texel(x.second, y.second), x.weight), y.weight);
}

// One slot of each lane's material. Making it asks the cache for the texels, so read it as late as can be.
class SlotLookup {
public:
    // The lanes of `picks` get one texel, as from pick_texel.
    SlotLookup(const SceneView& scene, const Pointers<const Material>& materials, int slot, Mask textured,
               const Surfaces& surface, Floats footprint, Mask picks = no_lanes(), Words random_bits = Words{})
        : scene_(scene) {
        if (none(textured)) return;
        const auto ref = load_lanes<Refs>(materials, offsetof(Material, textures) + slot * sizeof(TextureRef));
        const Pointers<const Texture> stored = elements(scene.textures, filled(textured, ref.texture));
        const auto texture = load_lanes<Textures>(stored);
        srgb_ = textured & has_any(ref.options, BLITRAY_SAMPLE_SRGB);
        grey_ = equal(texture.format, BLITRAY_TEXELS_GREY8);
        eight_bit_ = textured & (grey_ | equal(texture.format, BLITRAY_TEXELS_RGBA8));
        picks &= below(texture.format, BLITRAY_TEXELS_RGBA16 + 1);
        for_lanes(textured & ~eight_bit_, [&](uint32_t lane) {
            const TextureRef& own = materials[lane]->textures[slot];
            const SurfaceAttributes at{surface.uv[lane], surface.second_uv[lane], vec4(1)};
            set_lane(others_, lane,
                     is_set(picks, lane) ? pick_texel(scene, own, *stored[lane], at, footprint[lane], random_bits[lane])
                                         : sample_rare_texture(scene, own, at.uv, at.second_uv, footprint[lane]));
        });
        if (none(eight_bit_)) return;

        const Mask second_set = has_any(ref.options, BLITRAY_SAMPLE_SECOND_UV);
        const Mip mip = choose_mip(texture, ref, only(eight_bit_ & ~second_set, footprint));
        const Vec2 uv = select(second_set, surface.second_uv, surface.uv);
        const Floats* m = ref.transform;
        const Mask nearest = has_any(ref.options, BLITRAY_SAMPLE_NEAREST);
        x_ = filter_taps(m[0] * uv.x + m[1] * uv.y + m[2], mip.width, ref.options >> 16 & 0xffu, nearest);
        y_ = filter_taps(m[3] * uv.x + m[4] * uv.y + m[5], mip.height, ref.options >> 24, nearest);
        blends_ = any(eight_bit_ & ~picks);
        narrow_to(picks, x_.picked(random_bits), x_);
        narrow_to(picks, y_.picked(random_bits << 16), y_);

        // From here on the taps are in bytes, and their sum is a place in the buffer.
        const Words shift = only(~grey_, words(2));
        const auto row = [&](Words y) { return texture.offset + ((mip.first_texel + y * mip.width) << shift); };
        x_ = {only(eight_bit_, x_.first << shift), only(eight_bit_, x_.second << shift), x_.weight};
        y_ = {only(eight_bit_, row(y_.first)), only(eight_bit_, row(y_.second)), y_.weight};
        buffers_ = elements(scene.texel_buffers, filled(eight_bit_, texture.buffer));
        prefetch(x_.first + y_.first);
        if (blends_) prefetch(x_.first + y_.second);
    }

    Vec4 read() const {
        if (none(eight_bit_)) return others_;
        const auto texel = [&](Words x, Words y) { return texel_at(x + y); };
        return select(eight_bit_, blends_ ? bilinear(x_, y_, texel) : texel(x_.first, y_.first), others_);
    }

private:
    struct Refs {
        Words texture;
        Words options;  // flags, channel, wrap_u and wrap_v
        Floats transform[6];
    };

    struct Textures {
        Words width, height, format, mip_count, buffer, offset, noise[2];
    };

    struct Mip {
        Words width, height, first_texel;
    };

    static Mip choose_mip(const Textures& texture, const Refs& ref, Floats footprint) {
        const Floats* m = ref.transform;
        const Floats texels = footprint * abs(m[0] * m[4] - m[1] * m[3]) * to_floats(texture.width * texture.height);
        const Words wanted = ((Words(max(texels, 1)) >> 23) - 127) / 2;
        const Words level = select(below(wanted, texture.mip_count), wanted, texture.mip_count - 1);
        const auto halved = [&](Words size) { return select(below(size, 2), size, size / 2); };
        Mip mip{texture.width, texture.height, Words{}};
        for (uint32_t i = 0; any(below(words(i), level)); ++i) {
            const Mip next{halved(mip.width), halved(mip.height), mip.first_texel + mip.width * mip.height};
            mip = select(below(words(i), level), next, mip);
        }
        return mip;
    }

    static void narrow_to(Mask mask, Words tap, Taps& taps) {
        taps.first = select(mask, tap, taps.first);
        taps.second = select(mask, tap, taps.second);
    }

    // Buffers are padded to whole words.
    const uint32_t& word_at(uint32_t lane, uint32_t byte) const {
        return buffers_[lane]->as<const uint32_t>()[byte / 4];
    }

    void prefetch(Words bytes) const {
        BLITRAY_EACH
        for (uint32_t lane = 0; lane < kLanes; ++lane) __builtin_prefetch(&word_at(lane, bytes[lane]));
    }

    Vec4 texel_at(Words bytes) const {
        Words texel = collect([&](uint32_t lane) { return word_at(lane, bytes[lane]); });
        texel = select(grey_, (texel >> bytes % 4 * 8 & 0xffu) * 0x010101u | 0xff000000u, texel);
        const auto linear = [&](int shift) { return to_floats(texel >> shift & 0xffu) * (1.0f / 255); };
        const auto decoded = [&](int shift) {
            return none(srgb_) ? linear(shift)
                               : select(srgb_, look_up(scene_.tables[0].srgb_to_linear, texel >> shift), linear(shift));
        };
        return {{decoded(0), decoded(8), decoded(16)}, select(grey_ & srgb_, floats(1), linear(24))};
    }

    const SceneView& scene_;
    Mask eight_bit_ = no_lanes();
    Mask srgb_, grey_;
    bool blends_;
    Taps x_, y_;
    Pointers<const DeviceSpan<const uint8_t>> buffers_;
    Vec4 others_ = {1.0f, floats(1)};
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
