// The environment's image and its sampling distribution.
#pragma once

#include "pack/textures.h"

namespace blitray {

struct PackedEnvironment {
    EnvironmentLight light;
    float irradiance = 0;  // the mean that it gives, without the sun
    std::optional<Light> sun;
};

// Keeps the image and its distribution for as long as what they depend on stays the same.
class EnvironmentPacker {
public:
    PackedEnvironment pack(const Scene& scene, bool has_shadow_catchers, TexturePacker& textures,
                           std::vector<CdfEntry>& cdf, PackChanges& changes);

private:
    Environment source_;
    std::shared_ptr<const Image> image_;
    float mean_luminance_ = 0;
    bool is_compensated_ = false;
};

}  // namespace blitray
