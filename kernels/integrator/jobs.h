// Work that is done once for each pixel, outside the wavefront. run.h runs one pixel of a job.
#pragma once

#include "kernels/geometry/ray_batch.h"
#include "kernels/integrator/render_view.h"

namespace blitray {

// The depth of the background, as in Cycles.
constexpr float kBackgroundDepth = 1e10f;

struct DevelopJob {
    FilmView film;
    bool transparent_backdrop;
    DeviceSpan<DevelopedPixel> pixels;
};

// What the ray through a pixel's centre meets.
struct alignas(8) PixelIdentity {
    float depth;       // along the camera's axis; of a panorama, along the ray
    int32_t collider;  // none for the background
};

struct IdentifyJob {
    RenderView view;
    DeviceSpan<PixelIdentity> identities;
};

// Means over a pixel's samples.
struct alignas(16) SurfacePixel {
    vec3 albedo;
    float distance;  // along the path; zero for the background
    vec3 normal;     // in world space, on the viewer's side
    float padding;
};

// Takes further samples into the means, which hold those before `samples.first`.
struct SurveyJob {
    RenderView view;
    SampleRange samples;
    bool follow_mirrors;  // and glass, to the first rough surface
    glm::uvec4 window;    // left, top, width and height of the pixels that are wanted
    DeviceSpan<SurfacePixel> surfaces;
};

// The wavelet filter's buffers. A signal is light without the albedo, and the variance of its luminance.
struct FilterBuffers {
    uint32_t width, height;
    DeviceSpan<const DevelopedPixel> noisy;
    DeviceSpan<const SurfacePixel> surfaces;
    DeviceSpan<Float4> edges;  // normal and distance
    DeviceSpan<Float4> from, to;
};

struct StartFilterJob : FilterBuffers {};

struct FilterJob : FilterBuffers {
    int step;                           // between taps
    DeviceSpan<DevelopedPixel> result;  // on the last pass, in place of `to`
};

// Of the pixels that have just `samples`, makes those inactive that are below the noise level.
struct NoiseJob {
    uint32_t width, height;
    DeviceSpan<const DevelopedPixel> pixels;
    uint32_t samples;
    float level;
    DeviceSpan<uint8_t> active;
};

enum class Layer : int32_t { color, albedo, normal, depth, cost };

// One layer as the colours of a viewer's texture. Only `color` needs tone mapping.
struct DisplayJob {
    RenderView view;
    Layer layer;
    DeviceSpan<const DevelopedPixel> pixels;
    DeviceSpan<const SurfacePixel> surfaces;
    DeviceSpan<const PixelIdentity> identities;
    DeviceSpan<Float4> colors;
};

// Copies some of the 32-bit words of each pixel's struct into a picture of their own.
struct ExtractJob {
    uint32_t width;
    DeviceSpan<const uint32_t> source;
    uint32_t source_words;  // of a pixel
    uint32_t first_word, word_count;
    DeviceSpan<const ColliderName> names;  // if given, the word is a collider, and becomes its node
    DeviceSpan<uint32_t> target;
    int64_t top_row, row_stride;  // in words
};

// Nodes and primitives that the `cost` layer shows as its hottest colour.
constexpr float kHottestCost = 100;

}  // namespace blitray
