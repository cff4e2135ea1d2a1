#include "formats/inflate.h"

#include <memory>

#define ZLIB_CONST
#include <zlib.h>

namespace blitray {

Bytes inflate_bytes(std::span<const uint8_t> compressed, const Location& source) {
    constexpr int kAnyHeader = MAX_WBITS + 32;
    constexpr size_t kStep = size_t{1} << 20;
    z_stream stream = {};
    if (inflateInit2(&stream, kAnyHeader) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    Bytes bytes;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        bytes.resize(stream.total_out + kStep);
        stream.next_in = compressed.data() + stream.total_in;
        stream.avail_in = std::min(compressed.size() - stream.total_in, kStep);
        stream.next_out = bytes.data() + stream.total_out;
        stream.avail_out = kStep;
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            throw Error(source, "the compressed data is damaged or cut short");
    }
    bytes.resize(stream.total_out);
    return bytes;
}

}  // namespace blitray
