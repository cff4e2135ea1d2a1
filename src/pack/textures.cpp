#include "pack/textures.h"

#include <array>
#include <bit>
#include <limits>
#include <set>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <glm/trigonometric.hpp>
#include "kernels/geometry/placement.h"
#include "kernels/shading/texture.h"

namespace blitray {
namespace {

constexpr size_t kSharedBufferSize = size_t{16} << 20;
constexpr size_t kLargestSharer = size_t{256} << 10;

// Between stored integers and linear ones of 16 bits.
struct Transfer {
    std::vector<uint16_t> decode, encode;

    Transfer(uint32_t largest, bool srgb) : decode(largest + 1), encode(65536) {
        for (size_t i = 0; i < decode.size(); ++i) {
            const float x = static_cast<float>(i) / static_cast<float>(largest);
            decode[i] = lrintf((srgb ? srgb_to_linear(x) : x) * 65535);
        }
        for (size_t i = 0; i < encode.size(); ++i) {
            const float x = static_cast<float>(i) / 65535;
            encode[i] = lrintf((srgb ? linear_to_srgb(x) : x) * static_cast<float>(largest));
        }
    }

    template <class T, bool Srgb>
    static const Transfer& of() {
        static const Transfer transfer(std::numeric_limits<T>::max(), Srgb);
        return transfer;
    }
};

// Each texel is the mean, in linear light, of those that it covers.
template <class T, size_t Channels>
void shrink(uint8_t* bytes, MipLevel from, bool srgb) {
    const MipLevel to = from.next();
    const T* source = reinterpret_cast<const T*>(bytes) + size_t{from.first_texel} * Channels;
    T* target = reinterpret_cast<T*>(bytes) + size_t{to.first_texel} * Channels;
    constexpr bool kFloat = std::is_floating_point_v<T>;
    std::array<const Transfer*, Channels> transfers{};
    if constexpr (!kFloat) {
        for (size_t c = 0; c < Channels; ++c)
            transfers[c] = srgb && c < 3 ? &Transfer::of<T, true>() : &Transfer::of<T, false>();
    }
    // The last texel of an odd row or column takes three.
    const auto end_of = [](size_t i, size_t count, size_t source_count) {
        return i + 1 == count ? source_count : 2 * i + 2;
    };
    for (size_t y = 0; y < to.height; ++y) {
        for (size_t x = 0; x < to.width; ++x, target += Channels) {
            std::array<float, Channels> sum{};
            const size_t end_x = end_of(x, to.width, from.width);
            const size_t end_y = end_of(y, to.height, from.height);
            for (size_t sy = 2 * y; sy < end_y; ++sy) {
                for (size_t i = (sy * from.width + 2 * x) * Channels; i < (sy * from.width + end_x) * Channels;
                     i += Channels) {
                    for (size_t c = 0; c < Channels; ++c)
                        sum[c] += kFloat ? source[i + c] : transfers[c]->decode[static_cast<size_t>(source[i + c])];
                }
            }
            const float weight = 1 / static_cast<float>((end_x - 2 * x) * (end_y - 2 * y));
            for (size_t c = 0; c < Channels; ++c)
                target[c] = kFloat ? sum[c] * weight : transfers[c]->encode[static_cast<uint32_t>(sum[c] * weight)];
        }
    }
}

void write_levels(const Image& image, const Texture& texture, bool srgb, uint8_t* bytes) {
    memcpy(bytes, image.texels.data(), image.texels.size());
    constexpr std::array kShrinkers = {shrink<uint8_t, 1>, shrink<uint8_t, 4>, shrink<uint16_t, 4>, shrink<float, 4>};
    for (uint32_t level = 0; level + 1 < texture.mip_count; ++level)
        kShrinkers.at(texture.format)(bytes, mip_level(texture, level), srgb);
}

}  // namespace

uint8_t channel_on_device(Channel channel) {
    if (channel == Channel::luminance) return kChannelLuminance;
    if (channel == Channel::mean) return kChannelMean;
    return channel == Channel::by_use ? 0 : static_cast<uint8_t>(channel);
}

// A checker is 2 x 2 texels read without filtering. Noise has its two colours.
std::shared_ptr<const Image> TexturePacker::pattern_image(const SceneTexture& t) {
    const vec3 a = t.color1;
    const vec3 b = t.color2;
    std::weak_ptr<const Image>& known = patterns_[{t.pattern, {a.x, a.y, a.z, b.x, b.y, b.z}, t.cells, t.octaves}];
    if (!known.expired()) return known.lock();
    const auto image = std::make_shared<Image>(2, t.pattern == Pattern::checker ? 2 : 1, kTexelsRgba32f);
    for (size_t i = 0; i < image->texel_count(); ++i) image->set(i, vec4(i == 0 || i == 3 ? a : b, 1));
    known = image;
    return image;
}

void TexturePacker::start_round(bool mipmaps) {
    if (mipmaps != mipmaps_) *this = {};
    mipmaps_ = mipmaps;
    for (Entry& entry : entries_) entry.in_use = false;
    grid_buffers_.clear();
}

int32_t TexturePacker::add(const std::shared_ptr<const Image>& image, const std::string& name, bool srgb,
                           bool wants_mipmaps) {
    const uint32_t levels = mipmaps_ && wants_mipmaps ? std::bit_width(std::max(image->width, image->height)) : 1;
    for (auto [known, end] = entries_of_.equal_range(image.get()); known != end; ++known) {
        Entry& entry = entries_[known->second];
        if (levels > entry.texture.mip_count) {
            entry.texture.mip_count = levels;
            entry.srgb = srgb;
            entry.laid_out = false;
            needs_round_ = true;
        }
        if (levels > 1 && entry.srgb != srgb) continue;
        entry.in_use = true;
        return known->second;
    }
    if (vacant_.empty()) vacant_.push_back(append(entries_, {}));
    const Index index = vacant_.back();
    vacant_.pop_back();
    entries_[index] = {image, name, srgb, {image->width, image->height, image->format, levels, 0, 0, 0, 0},
                       true,  false};
    entries_of_.emplace(image.get(), index);
    needs_round_ = true;
    return index;
}

TextureRef TexturePacker::refer_to(const SceneTexture& texture, TextureUse use) {
    TextureRef ref{kNone, 0, 0, static_cast<uint8_t>(texture.wrap_u), static_cast<uint8_t>(texture.wrap_v), {}};
    std::shared_ptr<const Image> image = texture.image;
    if (texture.pattern != Pattern::image) {
        image = pattern_image(texture);
        ref.wrap_u = ref.wrap_v = kWrapRepeat;
    }
    if (image == nullptr) return ref;

    const bool srgb =
        texture.color_space == ColorSpace::by_use ? use.is_color : texture.color_space == ColorSpace::srgb;
    ref.texture = add(image, texture.name, srgb, use.wants_mipmaps && texture.pattern != Pattern::noise);
    if (texture.pattern == Pattern::noise) {
        Texture& noise = entries_[ref.texture].texture;
        noise.format = kTexelsNoise;
        noise.noise_cells = texture.cells;
        noise.noise_octaves = texture.octaves;
    }
    const bool checker = texture.pattern == Pattern::checker;
    if (srgb) ref.flags |= kSampleSrgb;
    if (checker || (texture.filter == TextureFilter::nearest && texture.pattern == Pattern::image))
        ref.flags |= kSampleNearest;
    if (texture.uv_set == 1) ref.flags |= kSampleSecondUv;
    ref.channel = channel_on_device(use.channel);

    const float c = cosf(glm::radians(texture.rotate));
    const float s = sinf(glm::radians(texture.rotate));
    const float repeats = checker ? 0.5f * static_cast<float>(texture.cells) : 1;
    store(ref.transform, repeats * vec3(c * texture.scale.x, s * texture.scale.y, texture.offset.x));
    store(ref.transform + 3, repeats * vec3(-s * texture.scale.x, c * texture.scale.y, texture.offset.y));
    return ref;
}

GridRef TexturePacker::refer_to_grid(const SceneTexture& texture) {
    if (!is_invertible(texture.grid_matrix))
        throw Error(texture.origin, fmt::format("the grid_matrix of '{}' squashes it flat", texture.name));
    auto buffer = std::ranges::find(buffers_, texture.voxels->bytes, &TexelBuffer::bytes);
    if (buffer == buffers_.end()) {
        buffer = std::ranges::find(buffers_, nullptr, &TexelBuffer::bytes);
        if (buffer == buffers_.end()) buffer = buffers_.emplace(buffer);
        *buffer = {"grid '" + texture.name + "'", texture.voxels->bytes};
        needs_round_ = true;
    }
    grid_buffers_.insert(buffer - buffers_.begin());
    return texture.voxels->reference(buffer - buffers_.begin(), texture.grid_matrix, texture.fade_edges);
}

void TexturePacker::drop_unused(const Scene& scene) {
    std::set<const Image*> held;
    for (const SceneTexture& texture : scene.textures) held.insert(texture.image.get());
    std::erase_if(entries_of_, [&](const auto& known) {
        if (entries_[known.second].in_use || held.contains(known.first)) return false;
        entries_[known.second] = {};
        vacant_.push_back(known.second);
        return true;
    });
    std::erase_if(patterns_, [](const auto& pattern) { return pattern.second.expired(); });
    std::vector<TexelBuffer> kept(buffers_.size());
    for (const Entry& entry : entries_) {
        if (entry.laid_out) kept[entry.texture.buffer] = buffers_[entry.texture.buffer];
    }
    for (const size_t grid : grid_buffers_) kept[grid] = buffers_[grid];
    buffers_ = std::move(kept);
}

void TexturePacker::finish_round(const Scene& scene) {
    drop_unused(scene);
    struct NewBuffer {
        size_t index;
        size_t size;
        std::shared_ptr<Bytes> bytes;
    };
    std::vector<NewBuffer> added;
    size_t next_index = 0;
    const auto add_buffer = [&](const std::string& name) {
        while (next_index < buffers_.size() && buffers_[next_index].bytes != nullptr) ++next_index;
        buffers_.resize(std::max(buffers_.size(), next_index + 1));
        added.push_back({next_index, 0, std::make_shared<Bytes>()});
        buffers_[next_index] = {name, added.back().bytes};
        return added.size() - 1;
    };
    std::vector<std::pair<Entry*, Bytes*>> pending;
    std::optional<size_t> shared;
    for (Entry& entry : entries_) {
        if (entry.image == nullptr || entry.laid_out) continue;
        Texture& texture = entry.texture;
        const size_t size =
            (size_t{mip_level(texture, texture.mip_count).first_texel} * texel_bytes(texture.format) + 15) / 16 * 16;
        const bool shares = size <= kLargestSharer;
        if (shares && (!shared || added[*shared].size + size > kSharedBufferSize))
            shared = add_buffer("small textures");
        NewBuffer& buffer = added[shares ? *shared : add_buffer("texture '" + entry.name + "'")];
        texture.buffer = buffer.index;
        texture.offset = buffer.size;
        buffer.size += size;
        pending.emplace_back(&entry, buffer.bytes.get());
    }
    tbb::parallel_for(size_t{0}, added.size(), [&](size_t i) { added[i].bytes->resize(added[i].size); });
    tbb::parallel_for(size_t{0}, pending.size(), [&](size_t i) {
        const auto [entry, bytes] = pending[i];
        write_levels(*entry->image, entry->texture, entry->srgb, &(*bytes)[entry->texture.offset]);
        entry->laid_out = true;
    });
    needs_round_ = false;
}

std::vector<Texture> TexturePacker::textures() const {
    std::vector<Texture> structs;
    structs.reserve(entries_.size());
    for (const Entry& entry : entries_) structs.push_back(entry.texture);
    return structs;
}

}  // namespace blitray
