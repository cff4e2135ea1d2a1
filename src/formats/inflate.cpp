#include "formats/inflate.h"

#include <algorithm>
#include <memory>

#include <zlib.h>

#include <fmt/format.h>

namespace blitray {

Bytes inflate_bytes(std::span<const uint8_t> compressed, const Location& source, Budget& budget) {
    // A stream does not tell its size beforehand. Meshes and scenes shrink to a twentieth at best, and zeros to a
    // thousandth, so the ratio tells the two apart early.
    constexpr size_t kAlwaysAllowed = size_t{1} << 26;
    constexpr size_t kGreatestRatio = 100;
    constexpr int kAnyHeader = MAX_WBITS + 32;
    z_stream stream = {};
    if (inflateInit2(&stream, kAnyHeader) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    Bytes bytes;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        if (stream.total_out > kAlwaysAllowed + kGreatestRatio * stream.total_in) {
            throw OverBudget(
                source, fmt::format("the compressed data grows past the limit of {} times its size", kGreatestRatio));
        }
        const size_t step = std::clamp<size_t>(stream.total_out, 1024, 1 << 20);
        if (stream.total_out + step > bytes.capacity()) {
            budget.foresee(Cost::of_bytes(2 * (stream.total_out + step)), source);
            bytes.reserve(2 * (stream.total_out + step));
        }
        bytes.resize(stream.total_out + step);
        stream.next_in = compressed.data() + stream.total_in;
        stream.avail_in = std::min(compressed.size() - stream.total_in, step);
        stream.next_out = bytes.data() + stream.total_out;
        stream.avail_out = step;
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            throw Error(source, "the compressed data is damaged or cut short");
    }
    bytes.resize(stream.total_out);
    budget.count(Cost::of_bytes(bytes.size()), source);
    return bytes;
}

}  // namespace blitray
