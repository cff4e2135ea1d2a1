// Choosing an exposure, and telling when a picture shows nothing.
#pragma once

#include "film/picture.h"

namespace blitray {

inline bool wants_metering(const RenderSettings& settings) {
    return settings.auto_exposure != AutoExposure::off && settings.exposure == 0;
}

// In stops, and rounded. It makes middle grey of what is lit; black pixels and small highlights do not count.
float metered_exposure(const Picture& probe, AutoExposure mode);

// Why a picture may be all black, or all white where it is lit, and what mends that. Empty if it is neither.
// Without an `exposure` its numbers are kept as they are, so only zeros are black.
std::string exposure_hint(const PictureSummary& summary, std::optional<float> exposure, bool has_light);

}  // namespace blitray
