#include "scene/text.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

namespace blitray {
namespace {

// Zero unless the text starts with a well-formed character beyond ASCII.
size_t wide_character_length(std::string_view text) {
    const auto lead = static_cast<uint8_t>(text[0]);
    const auto length = static_cast<size_t>(std::countl_one(lead));
    if (length < 2 || length > 4 || length > text.size()) return 0;
    uint32_t code = lead & 0x7fu >> length;
    for (size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    constexpr uint32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= kLeast[length] && code <= 0x10ffff && code >> 11 != 0x1b ? length : 0;
}

}  // namespace

void append_utf8(std::string& text, uint32_t code) {
    const int extra = code < 0x80 ? 0 : (code < 0x800 ? 1 : (code < 0x10000 ? 2 : 3));
    constexpr uint32_t kLeads[] = {0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(kLeads[extra] | code >> 6 * extra);
    for (int i = extra - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> 6 * i & 0x3f));
}

std::string as_utf8(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const size_t wide = wide_character_length(text);
        if (wide == 0) append_utf8(result, static_cast<uint8_t>(text[0]));
        result += text.substr(0, wide);
        text.remove_prefix(std::max<size_t>(wide, 1));
    }
    return result;
}

std::string shortened(std::string_view text, size_t bytes) {
    constexpr size_t kLongestCharacter = 4;
    const std::string whole = as_utf8(text.substr(0, bytes + kLongestCharacter));
    while (bytes < whole.size() && (whole[bytes] & 0xc0) == 0x80) --bytes;
    return whole.substr(0, bytes);
}

std::string name_for_file(std::string_view name) {
    constexpr size_t kMostBytes = 100;  // leaves room for the rest, of the 255 that a file's name may have
    std::string safe = shortened(name, kMostBytes);
    const auto is_unsafe = [](char c) { return static_cast<uint8_t>(c) < 128 && isalnum(c) == 0 && c != '-'; };
    std::ranges::replace_if(safe, is_unsafe, '_');
    return safe;
}

std::string quote(std::string_view text) {
    const std::string whole = as_utf8(text);
    std::string result = "\"";
    for (const char c : whole) {
        if (c == '"' || c == '\\') result += '\\';
        const auto byte = static_cast<uint8_t>(c);
        result += byte < 0x20 || byte == 0x7f ? fmt::format("\\u{:04x}", byte) : std::string(1, c);
    }
    return result + '"';
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::string with_commas(uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(size_t bytes) {
    const auto amount = static_cast<double>(bytes);
    if (amount >= 1e9) return fmt::format("{:.{}f} GB", amount / 1e9, amount < 1e10 ? 2 : 1);
    return amount >= 1e6 ? fmt::format("{:.1f} MB", amount / 1e6) : fmt::format("{:.1f} kB", amount / 1e3);
}

}  // namespace blitray
