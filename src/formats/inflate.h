// Undoing zlib and gzip compression.
#pragma once

#include <span>

#include "scene/budget.h"
#include "scene/image.h"

namespace blitray {

inline bool is_gzipped(const Bytes& bytes) { return bytes.size() > 2 && bytes[0] == 0x1f && bytes[1] == 0x8b; }

// Reads one stream, and ignores what follows it.
Bytes inflate_bytes(std::span<const uint8_t> compressed, const Location& source, Budget& budget);

}  // namespace blitray
