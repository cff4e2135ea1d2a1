// Mattes of objects and of materials, as the Cryptomatte specification 1.2 has them (Friedman and Jones 2015).
#pragma once

#include "session/picture_files.h"

namespace blitray {

constexpr size_t kCryptomatteChannels = 24;

// MurmurHash3 of the name, as the bits of an ordinary float.
uint32_t cryptomatte_id(std::string_view name);

// Adds one kind, such as "CryptoObject". Each collider has a name, and each pixel has had so many `samples`.
void add_cryptomatte(const std::string& kind, const std::vector<std::string_view>& names,
                     const RowReader<PixelCoverage>& coverage, uint32_t samples, FinishedPicture& finished);

}  // namespace blitray
