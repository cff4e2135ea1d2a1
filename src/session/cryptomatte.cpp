#include "session/cryptomatte.h"

#include <fmt/format.h>
#include <bit>
#include <nlohmann/json.hpp>
#include "scene/text.h"

namespace blitray {
namespace {

constexpr size_t kRanks = kCryptomatteChannels / 4;

// Appleby's MurmurHash3_x86_32, with a seed of zero.
uint32_t murmur3(std::string_view bytes) {
    uint32_t state = 0;
    for (size_t i = 0; i < bytes.size(); i += 4) {
        uint32_t word = 0;
        memcpy(&word, &bytes[i], std::min<size_t>(4, bytes.size() - i));
        state ^= std::rotl(word * 0xcc9e2d51U, 15) * 0x1b873593U;
        if (i + 4 <= bytes.size()) state = std::rotl(state, 13) * 5 + 0xe6546b64U;
    }
    state ^= bytes.size();
    state = (state ^ state >> 16) * 0x85ebca6bU;
    state = (state ^ state >> 13) * 0xc2b2ae35U;
    return state ^ state >> 16;
}

// An id and its coverage for each rank, from the largest down.
void append_ranks(const PixelCoverage& pixel, std::span<const uint32_t> ids, uint32_t samples,
                  std::vector<float>& values) {
    std::array<std::pair<uint32_t, uint32_t>, PixelCoverage::kSlots> found{};  // counts and ids
    for (size_t slot = 0; slot < found.size() && pixel.counts[slot] > 0; ++slot) {
        const uint32_t id = ids[pixel.colliders[slot]];
        auto* same = std::ranges::find_if(found, [&](auto each) { return each.first == 0 || each.second == id; });
        *same = {same->first + pixel.counts[slot], id};
    }
    std::ranges::sort(found, std::greater());
    for (const auto& [count, id] : std::span(found).first(kRanks))
        values.insert(values.end(), {bit_cast<float>(id), static_cast<float>(count) / static_cast<float>(samples)});
}

}  // namespace

uint32_t cryptomatte_id(std::string_view name) {
    const uint32_t bits = murmur3(name);
    const uint32_t exponent = bits >> 23 & 0xffU;
    return exponent == 0 || exponent == 0xffU ? bits ^ 1U << 23 : bits;
}

void add_cryptomatte(const std::string& kind, const std::vector<std::string_view>& names,
                     const RowReader<PixelCoverage>& coverage, uint32_t samples, FinishedPicture& finished) {
    std::vector<uint32_t> ids;
    ids.reserve(names.size());
    nlohmann::json manifest = nlohmann::json::object();
    for (const std::string_view given : names) {
        const std::string name = as_utf8(std::string(given));
        manifest[name] = fmt::format("{:08x}", ids.emplace_back(cryptomatte_id(name)));
    }
    const std::string key = "cryptomatte/" + fmt::format("{:08x}", cryptomatte_id(kind)).substr(0, 7);
    ImageNotes& notes = finished.header.notes;
    notes.insert(notes.end(), {{key + "/name", kind},
                               {key + "/hash", "MurmurHash3_32"},
                               {key + "/conversion", "uint32_to_float32"},
                               {key + "/manifest", manifest.dump()}});

    ExrLayer& layer = finished.layers.emplace_back();
    for (size_t i = 0; i < 2 * kRanks; ++i)
        layer.names.push_back(fmt::format("{}{:02}.{}", kind, i / 4, "RGBA"[i % 4]));
    layer.read = [=](Rows rows) {
        std::vector<float> values;
        for (const PixelCoverage& pixel : coverage(rows)) append_ranks(pixel, ids, samples, values);
        return values;
    };
}

}  // namespace blitray
