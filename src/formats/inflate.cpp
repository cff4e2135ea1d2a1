#include "formats/inflate.h"

#include <algorithm>
#include <memory>

#include <zlib.h>

namespace blitray {

Bytes inflate_bytes(std::span<const uint8_t> compressed, const Location& source) {
    constexpr int kAnyHeader = MAX_WBITS + 32;
    const size_t step = std::min(compressed.size() + 1024, size_t{1} << 20);
    z_stream stream = {};
    if (inflateInit2(&stream, kAnyHeader) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    Bytes bytes;
    for (int status = Z_OK; status != Z_STREAM_END;) {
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
    return bytes;
}

}  // namespace blitray
