// All that the stages of a render read and write.
#pragma once

#include "kernels/caustics/structs.h"
#include "kernels/film/film.h"
#include "kernels/guide/structs.h"
#include "kernels/integrator/camera.h"
#include "kernels/media/solids.h"

namespace blitray {

struct PathSettings {
    uint32_t seed;
    uint32_t bounces;
    PixelFilter filter;
    LightSampling light_sampling;
    LightSelection light_selection;
    Backdrop backdrop;
    vec3 backdrop_color;
    float clamp;    // zero: none
    float roughen;  // the least roughness after a rough bounce
    bool mipmaps;
    Roulette roulette;
    uint32_t roulette_start;
    bool clear_glass;
    float shadow_fade;
    Guiding guiding;
    bool caustics;

    bool operator==(const PathSettings&) const = default;
};

// Goes through a picture in bands four high, so that pixels that follow each other are near.
BLITRAY_FN glm::uvec2 banded_pixel(uint32_t entry, uint32_t width, uint32_t height) {
    constexpr uint32_t kBandHeight = 4;
    const uint32_t top = entry / (kBandHeight * width) * kBandHeight;
    const uint32_t in_band = entry - top * width;
    const uint32_t rows = height - top < kBandHeight ? height - top : kBandHeight;
    return {in_band / rows, top + in_band % rows};
}

// One camera in one world. It is passed to kernels by value; a batch has an array of them.
struct RenderView {
    SceneView scene;
    Camera camera;
    SolidStack camera_solids;
    PathSettings settings;
    FilmView film;
    DeviceSpan<const uint32_t> chosen_pixels;  // those that get samples; empty for all
    bool rays_find_light = true;               // if not, only light samples do. A batch finds that out
    GuideView guide{};
    CausticsView caustics{};  // with kCaustics

    BLITRAY_FN bool is_guided() const { return !guide.cells.empty(); }
    BLITRAY_FN bool is_lesson() const { return !guide.notes.empty(); }

    BLITRAY_FN uint32_t pixel_count() const {
        return chosen_pixels.empty() ? film.width * film.height : static_cast<uint32_t>(chosen_pixels.size());
    }

    // Of those that get samples.
    BLITRAY_FN glm::uvec2 pixel_at(uint32_t entry) const {
        if (chosen_pixels.empty()) return banded_pixel(entry, film.width, film.height);
        return {chosen_pixels[entry] % film.width, chosen_pixels[entry] / film.width};
    }
};

// Samples `first` to `first + count - 1` of every pixel.
struct SampleRange {
    uint32_t first;
    uint32_t count;
};

// An item for each photon of a map.
struct PhotonJob {
    RenderView view;
    uint32_t number;  // of the map
    uint32_t photons;
};

}  // namespace blitray
