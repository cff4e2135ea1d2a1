#include "formats/line_counter.h"

namespace blitray {

LineCounter::Place LineCounter::advanced(Place place, size_t offset) const {
    for (; place.offset < offset; ++place.offset) {
        const char c = text_[place.offset];
        if (c == '\n' || (c == '\r' && text_.substr(place.offset, 2) != "\r\n")) {
            ++place.line;
            place.column = 1;
        } else if ((c & 0xc0) != 0x80) {
            ++place.column;
        }
    }
    return place;
}

Location LineCounter::locate(size_t offset) {
    constexpr size_t kStep = 1024;
    offset = std::min(offset, text_.size());
    const bool follows_last = last_.offset <= offset && offset - last_.offset < kStep;
    while (!follows_last && marks_.size() <= offset / kStep)
        marks_.push_back(advanced(marks_.empty() ? Place() : marks_.back(), marks_.size() * kStep));
    last_ = advanced(follows_last ? last_ : marks_[offset / kStep], offset);
    return {file_, last_.line, last_.column};
}

}  // namespace blitray
