// Words and numbers from a line-based text format, the same in any locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/line_counter.h"

namespace blitray {

// Any finite or non-finite number, or nothing if the word is not one.
std::optional<double> parse_number(std::string_view word);

// Words are views into the text, which is how an error finds their line and column. Lines end in LF, CRLF or CR,
// and a backslash at the end continues one.
class TextCursor {
public:
    TextCursor(std::string file, std::string_view text) : text_(text), lines_(std::move(file), text) {}

    bool at_end() const { return position_ >= text_.size(); }
    size_t offset() const { return position_; }

    // Empty at the end of the line, or at a comment.
    std::string_view word();
    std::string_view peek_word();

    // Goes on to later lines; empty at the end of the text.
    std::string_view next_word();

    // Without blanks at either end.
    std::string_view rest_of_line();

    // Passes exactly one line ending.
    void next_line();

    // Throws unless the word is a number. One that is not finite, or is far too large, gives NaN.
    double number_or_nan(std::string_view word) const;

    // These throw unless the word is a finite number.
    double number(std::string_view word) const;
    int64_t integer(std::string_view word) const;

    Location location_of(std::string_view word) const { return lines_.locate(word.data() - text_.data()); }

    [[noreturn]] void refuse(std::string_view word, const std::string& cause) const;

private:
    void skip_blanks();
    size_t continuation_length() const;

    std::string_view text_;
    size_t position_ = 0;
    mutable LineCounter lines_;
};

}  // namespace blitray
