#include "film/exposure.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

namespace blitray {
namespace {

constexpr double kMiddleGrey = 0.18;

}  // namespace

float metered_exposure(const Picture& probe, AutoExposure mode) {
    std::vector<double> stops;
    for (const DevelopedPixel& pixel : probe.pixels) {
        const float level = luminance(pixel.color);
        if (level > 0 && pixel.color.w > 0) stops.push_back(std::log2(level / pixel.color.w));
    }
    if (stops.empty()) return 0;
    std::ranges::sort(stops);
    const auto first = stops.begin() + std::ssize(stops) * 40 / 100;
    const auto last = stops.begin() + std::ssize(stops) * 95 / 100 + 1;
    const double metered =
        std::log2(kMiddleGrey) - std::accumulate(first, last, 0.0) / static_cast<double>(last - first);
    // Exporters write a light's strength as their own renderer has it, or times 683 lumens a watt.
    constexpr double kLeeway = 3;
    for (const double meant : {0.0, -9.42}) {
        if (mode == AutoExposure::units && std::abs(metered - meant) < kLeeway) return static_cast<float>(meant);
    }
    return static_cast<float>(std::clamp(std::round(metered * 10) / 10 + 0.0, -64.0, 64.0));
}

std::string exposure_hint(const PictureSummary& summary, std::optional<float> exposure, bool has_light) {
    const auto& counts = summary.pixels_by_stop;
    const uint64_t lit = std::accumulate(counts.begin(), counts.end(), uint64_t{0});
    if (lit == 0 && !has_light)
        return "the picture is all black, since the scene has no light; add one, or try --env studio";
    if (lit == 0) {
        return "the picture is all black, since no light reaches what the camera sees; look at camera.position, "
               "camera.far_clip and render.bounces, and give what encloses the scene camera_only = true";
    }
    if (!exposure) return "";
    // The stop that this share of the lit pixels stay below.
    const auto stop_at = [&](double share) {
        size_t bin = 0;
        for (uint64_t below = counts[0]; static_cast<double>(below) < share * static_cast<double>(lit);)
            below += counts[++bin];
        return static_cast<float>(static_cast<int>(bin) + PictureSummary::kLowestStop);
    };
    constexpr float kBlackStop = -10;  // all of it is under 7 of 255
    constexpr float kWhiteStop = 2;
    const bool is_black = stop_at(1) + *exposure <= kBlackStop;
    if (!is_black && stop_at(0.05) + *exposure < kWhiteStop) return "";
    return fmt::format("the picture is all {}; try --set render.exposure={:.0f}, or render.auto_exposure=on",
                       is_black ? "black, since its light is too weak" : "white, since its light is too strong",
                       std::log2(kMiddleGrey) - stop_at(0.7));
}

}  // namespace blitray
