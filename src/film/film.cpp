#include "film/film.h"

namespace blitray {

size_t Film::bytes_needed(glm::uvec2 size, FilmLayers layers) {
    const size_t sums = 1 + (layers.catcher ? size_t{kCatcherLayers} : 0) + layers.sorted;
    return size_t{size.x} * size.y *
           (sums * sizeof(FilmSum) + sizeof(FilmCount) + sizeof(DevelopedPixel) + layers.sorted * sizeof(vec3));
}

bool Film::has_room_for(glm::uvec2 size, FilmLayers layers) const {
    const size_t count = size_t{size.x} * size.y;
    return count <= developed_.size() && (!layers.catcher || kCatcherLayers * count <= catcher_.size()) &&
           layers.sorted * count <= sorted_.size();
}

void Film::reset(glm::uvec2 size, FilmLayers layers) {
    const size_t count = size_t{size.x} * size.y;
    view_ = {};
    view_ = {size.x,
             size.y,
             sums_.at_least(memory_, count),
             counts_.at_least(memory_, count),
             catcher_.at_least(memory_, layers.catcher ? kCatcherLayers * count : 0),
             sorted_.at_least(memory_, layers.sorted * count)};
    developed_sorted_.at_least(memory_, layers.sorted * count);
    developed_.at_least(memory_, count);
    clear();
}

void Film::clear() {
    memory_.zero(view_.sums);
    memory_.zero(view_.counts);
    memory_.zero(view_.catcher);
    memory_.zero(view_.sorted);
}

void Film::for_each_piece(const std::function<void(DeviceSpan<uint8_t>)>& visit) const {
    constexpr size_t kPiece = size_t{1} << 23;
    for (const DeviceSpan<uint8_t> array : {view_.sums.as<uint8_t>(), view_.counts.as<uint8_t>(),
                                            view_.catcher.as<uint8_t>(), view_.sorted.as<uint8_t>()}) {
        for (size_t first = 0; first < array.size(); first += kPiece)
            visit(array.subspan(first, std::min(kPiece, array.size() - first)));
    }
}

}  // namespace blitray
