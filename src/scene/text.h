// Users' text in messages, file names, TOML and JSON. Bytes that are not UTF-8 are taken as Latin-1.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace blitray {

void append_utf8(std::string& text, uint32_t code);
std::string as_utf8(std::string_view text);

// As UTF-8 of at most `bytes` bytes, cut between characters.
std::string shortened(std::string_view text, size_t bytes);

// A name from a scene as part of a file's name. Letters of any script stay, and all that a file system or a shell
// could read a meaning into becomes _.
std::string name_for_file(std::string_view name);

// In quotes, valid as both TOML and JSON whatever the text holds.
std::string quote(std::string_view text);

// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);

// "1 sample", "2,000 samples".
std::string counted(uint64_t count, std::string_view noun);

// "1.25 GB".
std::string format_bytes(size_t bytes);

}  // namespace blitray
