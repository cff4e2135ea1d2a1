// pbrt's media.
#pragma once

#include "formats/pbrt/textures.h"

namespace blitray {

// The result refers to the assembly's scene.
ForeignMedium read_pbrt_medium(const Named& named, const Parameters& parameters, const glm::dmat4& to_world,
                               const std::filesystem::path& folder, const PbrtTextures& textures, Assembly& assembly);

}  // namespace blitray
