// The table of passes: each thing that can be read from a render for every pixel. Users know them as layers. `--aov`,
// EXR files, merging, blitray_read, the bindings and the viewer's menu all follow from it.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/film/display.h"

namespace blitray {

// The buffer that a pass is a part of.
enum class PassSource {
    film,        // DevelopedPixel
    surfaces,    // SurfacePixel
    identities,  // PixelIdentity
    labels,      // PixelLabels
    costs,       // float
    sorted,      // the film's sorted layers; the offset says which
                 // These are made on the host, from the finished picture.
    picture,
    denoised_picture
};

// What each of its 32-bit words is.
enum class PassType { number, count, collider, four_bytes };

struct Pass {
    std::string name;
    PassSource source;
    size_t offset;  // in the source's struct
    uint32_t words;
    PassType type;
    std::vector<std::string> channels{};  // in an EXR; none unless it can be added to one

    // In the viewer, if it has a look.
    Look look = Look::none;
    float scale = 0;  // of the look; zero for the distance in focus, or for the samples that a pixel is to get
    std::string title{};
    std::string help{};

    bool is_on_host() const { return source == PassSource::picture || source == PassSource::denoised_picture; }
};

// A pass's place here is its blitray_layer, so a new one goes at the end. The first is the picture itself.
std::span<const Pass> all_passes();

// Throws for an unknown name.
const Pass& pass_named(std::string_view name);

// Sets of layers whose channels depend on the scene, so that only an EXR can have them.
constexpr std::string_view kLightGroupLayers = "light_groups";
constexpr std::string_view kCryptomatteLayers = "cryptomatte";

struct ExrLayers {
    std::vector<const Pass*> passes;
    bool light_groups = false;
    bool cryptomatte = false;

    bool empty() const { return passes.empty() && !light_groups && !cryptomatte; }
};

// The names of those that can be added to an EXR, with commas between them.
std::string exr_pass_names();

// From such a list, each once. Throws for a name that is not among them.
ExrLayers parse_exr_layers(const std::string& list);

// Of a source on the device.
size_t bytes_per_pixel(PassSource source);

// Takes the buffer of the pass's source.
template <class Pixel>
PassWords words_of(const Pass& pass, DeviceSpan<const Pixel> buffer) {
    constexpr size_t kWord = sizeof(uint32_t);
    return {buffer.template as<const uint32_t>(), sizeof(Pixel) / kWord, static_cast<uint32_t>(pass.offset / kWord),
            pass.words};
}

}  // namespace blitray
