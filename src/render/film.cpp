#include "render/film.h"

namespace blitray {

size_t Film::bytes_needed(glm::uvec2 size, bool with_catcher_layers) {
    const size_t sums = with_catcher_layers ? 1 + kCatcherLayers : 1;
    return size_t{size.x} * size.y * (sums * sizeof(FilmSum) + sizeof(FilmCount) + sizeof(DevelopedPixel));
}

bool Film::has_room_for(glm::uvec2 size, bool with_catcher_layers) const {
    const size_t count = size_t{size.x} * size.y;
    return count <= developed_.size() && (!with_catcher_layers || kCatcherLayers * count <= catcher_.size());
}

void Film::reset(glm::uvec2 size, bool with_catcher_layers) {
    const size_t count = size_t{size.x} * size.y;
    view_ = {};
    view_ = {size.x, size.y, sums_.at_least(memory_, count), counts_.at_least(memory_, count),
             catcher_.at_least(memory_, with_catcher_layers ? kCatcherLayers * count : 0)};
    developed_.at_least(memory_, count);
    memory_.zero(view_.sums);
    memory_.zero(view_.counts);
    memory_.zero(view_.catcher);
}

FilmData Film::download() const {
    return {memory_.read(view_.sums), memory_.read(view_.counts), memory_.read(view_.catcher)};
}

void Film::upload(const FilmData& data) {
    memory_.write(view_.sums, std::span(data.sums));
    memory_.write(view_.counts, std::span(data.counts));
    memory_.write(view_.catcher, std::span(data.catcher));
}

}  // namespace blitray
