// The meshoptimizer of Debian 12 and Ubuntu 24.04 predates version 1 of the attribute stream and the colour filter, so
// those two are written here from the extension's appendices.
#include "formats/gltf/meshopt.h"

#include <algorithm>
#include <bit>

#include <meshoptimizer.h>
#include <utility>

namespace blitray {
namespace {

class AttributeStream {
public:
    AttributeStream(const Json& meshopt, std::span<const uint8_t> packed, size_t stride)
        : meshopt_(meshopt), stride_(stride) {
        constexpr size_t kLeastTail = 24;
        const size_t tail = stride + stride / 4;
        if (packed.size() <= std::max(tail, kLeastTail)) refuse();
        rest_ = packed.subspan(1, packed.size() - 1 - std::max(tail, kLeastTail));
        baseline_ = packed.last(tail).first(stride);
        modes_ = packed.last(stride / 4);
    }

    // Blocks hold the deltas of each byte of an element apart.
    void decode(Bytes& elements) {
        const size_t count = elements.size() / stride_;
        const size_t most = std::min<size_t>(8192 / stride_ / kGroup * kGroup, 256);
        for (size_t first = 0; first < count; first += most) {
            const std::span<const uint8_t> controls = take(stride_ / 4);
            for (size_t byte = 0; byte < stride_; ++byte)
                read_deltas(two_bits(controls, byte), &elements[first * stride_ + byte], std::min(most, count - first));
        }
        if (!rest_.empty()) refuse();
        for (size_t at = 0; at < elements.size(); at += 4)
            add_up(modes_[at % stride_ / 4], at < stride_ ? &baseline_[at] : &elements[at - stride_], &elements[at]);
    }

private:
    static constexpr size_t kGroup = 16;

    static uint32_t two_bits(std::span<const uint8_t> bytes, size_t index) {
        return bytes[index / 4] >> 2 * (index % 4) & 3;
    }

    [[noreturn]] void refuse() const { meshopt_.refuse("the meshopt data is damaged"); }

    std::span<const uint8_t> take(size_t count) {
        if (count > rest_.size()) refuse();
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }

    void read_deltas(uint32_t control, uint8_t* to, size_t count) {
        constexpr uint32_t kAllZero = 2;
        constexpr uint32_t kLiteral = 3;
        if (control == kAllZero) return;
        if (control == kLiteral) {
            for (size_t i = 0; i < count; ++i) to[i * stride_] = take(1)[0];
            return;
        }
        const size_t groups = (count + kGroup - 1) / kGroup;
        const std::span<const uint8_t> widths = take((groups + 3) / 4);
        for (size_t group = 0; group < groups; ++group) {
            const uint32_t bits = 1U << (two_bits(widths, group) + control) >> 1;
            const std::span<const uint8_t> codes = take(kGroup * bits / 8);
            const uint32_t escape = (1U << bits) - 1;
            for (size_t i = 0; bits > 0 && i < kGroup; ++i) {
                const size_t shift = bits == 1 ? i % 8 : 8 - bits - i * bits % 8;
                const uint32_t code = codes[i * bits / 8] >> shift & escape;
                const uint8_t delta = code == escape && bits < 8 ? take(1)[0] : code;
                if (group * kGroup + i < count) to[(group * kGroup + i) * stride_] = delta;
            }
        }
    }

    // Turns four bytes of deltas into values.
    void add_up(uint8_t mode, const uint8_t* before, uint8_t* own) const {
        uint32_t last = 0;
        uint32_t delta = 0;
        memcpy(&last, before, sizeof last);
        memcpy(&delta, own, sizeof delta);
        uint32_t value = 0;
        if ((mode & 15) == 2) {
            value = last ^ std::rotr(delta, mode >> 4);
        } else if (mode < 2) {
            const uint32_t bits = 8U << mode;
            const uint32_t mask = (1U << bits) - 1;
            for (uint32_t shift = 0; shift < 32; shift += bits) {
                const uint32_t zigzag = delta >> shift & mask;
                value |= (((last >> shift) + ((zigzag & 1) != 0 ? ~(zigzag >> 1) : zigzag >> 1)) & mask) << shift;
            }
        } else {
            refuse();
        }
        memcpy(own, &value, sizeof value);
    }

    const Json& meshopt_;
    size_t stride_;
    std::span<const uint8_t> rest_, baseline_, modes_;
};

// From YCoCg. The highest bit of alpha tells how many bits the others have.
template <class Word>
void decode_colors(Bytes& elements) {
    for (size_t at = 0; at < elements.size(); at += 4 * sizeof(Word)) {
        Word words[4];
        memcpy(words, &elements[at], sizeof words);
        const int white = (1 << std::bit_width(static_cast<uint32_t>(words[3] | 1))) - 1;
        const auto signed_value = [](Word word) { return word - (word >> (8 * sizeof(Word) - 1) << 8 * sizeof(Word)); };
        const int orange = signed_value(words[1]);
        const int green = signed_value(words[2]);
        const int alpha = words[3] & white >> 1;
        const int values[] = {words[0] + orange - green, words[0] + green, words[0] - orange - green,
                              alpha << 1 | (alpha & 1)};
        for (int c = 0; c < 4; ++c)
            words[c] = static_cast<Word>(
                std::lround(1.0 * std::clamp(values[c], 0, white) * std::numeric_limits<Word>::max() / white));
        memcpy(&elements[at], words, sizeof words);
    }
}

}  // namespace

// The library asserts on what is checked here.
Bytes decode_meshopt(const Json& meshopt, std::span<const uint8_t> packed, Budget& budget) {
    constexpr size_t kBestRatio = 1024;
    constexpr uint8_t kAttributesVersion1 = 0xa1;
    const size_t count = meshopt.required("count").count();
    const size_t stride = meshopt.required("byteStride").count();
    const std::string_view mode = meshopt.required("mode").text();
    const std::string_view filter = meshopt["filter"].text("NONE");
    const bool attributes = mode == "ATTRIBUTES";
    const bool valid_stride = attributes ? stride > 0 && stride <= 256 && stride % 4 == 0
                                         : (mode == "TRIANGLES" || mode == "INDICES") && (stride == 2 || stride == 4);
    const bool valid_filter =
        filter == "NONE" || (attributes && (((filter == "OCTAHEDRAL" || filter == "COLOR") && stride <= 8) ||
                                            (filter == "QUATERNION" && stride == 8) || filter == "EXPONENTIAL"));
    if (!valid_stride || !valid_filter || count * stride > kBestRatio * packed.size() ||
        (mode == "TRIANGLES" && count % 3 != 0)) {
        meshopt.refuse("the count, stride, mode and filter of this compressed view do not go together");
    }
    budget.spend(Cost::of_bytes(count * stride), meshopt.location());
    Bytes bytes(count * stride);
    auto decode = meshopt_decodeVertexBuffer;
    if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
    if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
    if (attributes && !packed.empty() && packed[0] == kAttributesVersion1) {
        AttributeStream(meshopt, packed, stride).decode(bytes);
    } else if (decode(bytes.data(), count, stride, packed.data(), packed.size()) != 0) {
        meshopt.refuse("the meshopt data is damaged");
    }
    if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
    if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
    if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
    if (filter == "COLOR") (stride == 4 ? decode_colors<uint8_t> : decode_colors<uint16_t>)(bytes);
    return bytes;
}

}  // namespace blitray
