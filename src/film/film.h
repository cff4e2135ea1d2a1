// The film on a device.
#pragma once

#include "device/device.h"

namespace blitray {

class Film {
public:
    explicit Film(DeviceMemory& memory) : memory_(memory) {}

    // With room to develop it.
    static size_t bytes_needed(glm::uvec2 size, bool with_catcher_layers);

    // Empties it, and keeps its memory if that is enough.
    void reset(glm::uvec2 size, bool with_catcher_layers);
    void clear();
    bool has_room_for(glm::uvec2 size, bool with_catcher_layers) const;

    DeviceMemory& memory() const { return memory_; }
    const FilmView& view() const { return view_; }
    size_t pixel_count() const { return size_t{view_.width} * view_.height; }
    DeviceSpan<DevelopedPixel> developed() const { return developed_.span().subspan(0, pixel_count()); }

    size_t bytes() const { return sums_.bytes() + counts_.bytes() + catcher_.bytes() + developed_.bytes(); }

    // Calls `visit` with each array in turn, a few megabytes at a time, as bytes on the device. Films of the same size
    // add up exactly as 64-bit words.
    void for_each_piece(const std::function<void(DeviceSpan<uint8_t>)>& visit) const;

private:
    DeviceMemory& memory_;
    DeviceArray<FilmSum> sums_;
    DeviceArray<FilmCount> counts_;
    DeviceArray<FilmSum> catcher_;
    DeviceArray<DevelopedPixel> developed_;
    FilmView view_{};
};

}  // namespace blitray
