// The line and column of any byte of a text, in any order, without counting from the start each time.
#pragma once

#include "scene/error.h"

namespace blitray {

// Lines end in LF, CRLF or CR, and columns count characters.
class LineCounter {
public:
    // The text has to outlive this.
    LineCounter(std::string file, std::string_view text) : file_(std::move(file)), text_(text) {}

    Location locate(size_t offset);

private:
    struct Place {
        size_t offset = 0;
        int line = 1;
        int column = 1;
    };

    Place advanced(Place place, size_t offset) const;

    std::string file_;
    std::string_view text_;
    std::vector<Place> marks_;  // at even steps, as far as has been asked for
    Place last_;
};

}  // namespace blitray
