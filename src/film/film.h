// The film on a device.
#pragma once

#include "device/device.h"
#include "kernels/scene_view.h"

namespace blitray {

// What a film has beside its picture.
struct FilmLayers {
    bool catcher = false;
    uint32_t sorted = 0;
};

inline FilmLayers film_layers_of(const SceneConstants& scene) {
    return {scene.has(kShadowCatchers), scene.sorted_layers()};
}

class Film {
public:
    explicit Film(DeviceMemory& memory) : memory_(memory) {}

    // With room to develop it.
    static size_t bytes_needed(glm::uvec2 size, FilmLayers layers);

    // Empties it, and keeps its memory if that is enough.
    void reset(glm::uvec2 size, FilmLayers layers);
    void clear();
    bool has_room_for(glm::uvec2 size, FilmLayers layers) const;

    DeviceMemory& memory() const { return memory_; }
    const FilmView& view() const { return view_; }
    size_t pixel_count() const { return size_t{view_.width} * view_.height; }
    DeviceSpan<DevelopedPixel> developed() const { return developed_.span().subspan(0, pixel_count()); }

    size_t bytes() const {
        return sums_.bytes() + counts_.bytes() + catcher_.bytes() + developed_.bytes() + sorted_.bytes() +
               developed_sorted_.bytes();
    }
    DeviceSpan<vec3> developed_sorted() const { return developed_sorted_.span().subspan(0, view_.sorted.size()); }

    // Calls `visit` with each array in turn, a few megabytes at a time, as bytes on the device. Films of the same size
    // add up exactly as 64-bit words.
    void for_each_piece(const std::function<void(DeviceSpan<uint8_t>)>& visit) const;

private:
    DeviceMemory& memory_;
    DeviceArray<FilmSum> sums_;
    DeviceArray<FilmCount> counts_;
    DeviceArray<FilmSum> catcher_, sorted_;
    DeviceArray<vec3> developed_sorted_;
    DeviceArray<DevelopedPixel> developed_;
    FilmView view_{};
};

}  // namespace blitray
