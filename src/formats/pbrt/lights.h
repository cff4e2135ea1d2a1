// pbrt's lights, other than glowing shapes.
#pragma once

#include "formats/pbrt/textures.h"

namespace blitray {

struct PbrtLight {
    const std::string& type;
    const Parameters& parameters;
    const std::filesystem::path& folder;
    const Location& where;
    glm::dmat4 to_world;
};

void add_pbrt_light(const PbrtLight& light, const PbrtTextures& spectra, Assembly& assembly);

}  // namespace blitray
