#include "formats/text_cursor.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/format.h>

namespace blitray {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return static_cast<unsigned char>(c) <= ' ' && !is_line_end(c); }

std::string not_a(std::string_view kind, std::string_view word) {
    if (word.empty()) return fmt::format("{} is missing here", kind);
    const bool comma = word.find(',') != std::string_view::npos;
    return fmt::format("'{}' is not {}{}", shortened(word, 40), kind,
                       comma ? " (write decimals with a point, not a comma)" : "");
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc::invalid_argument) return std::nullopt;
    // Older Windows programs write 1.#INF, -1.#IND and 1.#QNAN.
    if (end != word.data() + word.size()) return word.find("1.#") <= 1 ? std::optional<double>(NAN) : std::nullopt;
    return value;
}

size_t TextCursor::continuation_length() const {
    if (text_[position_] != '\\') return 0;
    size_t end = position_ + 1;
    while (end < text_.size() && is_blank(text_[end])) ++end;
    if (end == text_.size() || !is_line_end(text_[end])) return 0;
    return end - position_ + (text_.substr(end, 2) == "\r\n" ? 2 : 1);
}

void TextCursor::skip_blanks() {
    while (!at_end()) {
        const size_t length = is_blank(text_[position_]) ? 1 : continuation_length();
        if (length == 0) return;
        position_ += length;
    }
}

std::string_view TextCursor::word() {
    skip_blanks();
    const size_t start = position_;
    if (at_end() || text_[position_] == '#') return text_.substr(start, 0);
    while (!at_end() && static_cast<unsigned char>(text_[position_]) > ' ' && continuation_length() == 0) ++position_;
    return text_.substr(start, position_ - start);
}

std::string_view TextCursor::peek_word() {
    const size_t start = position_;
    const std::string_view next = word();
    position_ = start;
    return next;
}

std::string_view TextCursor::next_word() {
    std::string_view next = word();
    for (; next.empty() && !at_end(); next = word()) next_line();
    return next;
}

std::string_view TextCursor::rest_of_line() {
    skip_blanks();
    const size_t start = position_;
    while (!at_end() && !is_line_end(text_[position_])) ++position_;
    size_t end = position_;
    while (end > start && is_blank(text_[end - 1])) --end;
    return text_.substr(start, end - start);
}

void TextCursor::next_line() {
    rest_of_line();
    if (!at_end()) position_ += text_.substr(position_, 2) == "\r\n" ? 2 : 1;
}

double TextCursor::number(std::string_view word) const {
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(word, not_a("a number", word));
    if (!(std::abs(*value) < 1e30)) refuse(word, not_a("a finite number", word));
    return *value;
}

double TextCursor::number_or_nan(std::string_view word) const {
    const std::optional<double> value = parse_number(word);
    if (!value) refuse(word, not_a("a number", word));
    return std::abs(*value) < 1e30 ? *value : NAN;
}

int64_t TextCursor::integer(std::string_view word) const {
    int64_t value = 0;
    const char* end = word.data() + word.size();
    const auto result = std::from_chars(word.data() + (word.starts_with('+') ? 1 : 0), end, value);
    if (result.ec != std::errc() || result.ptr != end) refuse(word, not_a("a whole number", word));
    return value;
}

void TextCursor::refuse(std::string_view word, const std::string& cause) const {
    throw Error(location_of(word), cause);
}

}  // namespace blitray
