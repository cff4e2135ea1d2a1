// What takes the place of an integrator that blitray lacks.
#pragma once

#include <algorithm>
#include <string_view>
#include "scene/scene.h"

namespace blitray {

// Those that also trace from the lights are chosen for their caustics. Returns the end of a warning.
inline const char* replace_integrator(std::string_view type, RenderSettings& render) {
    constexpr std::string_view kFromLights[] = {"bdpt", "mlt",          "sppm",   "lightpath", "ptracer",
                                                "ppm",  "photonmapper", "pssmlt", "erpt"};
    render.caustics = std::ranges::count(kFromLights, type) > 0;
    return render.caustics ? "replaced by path tracing, with photons for caustics" : "replaced by path tracing";
}

}  // namespace blitray
