// What a pbrt file says before WorldBegin: the camera, the film, and how to render.
#pragma once

#include "formats/foreign/assembly.h"

namespace blitray {

// The camera and the film depend on each other, and come in any order.
struct PbrtView {
    std::string camera_type;  // empty without a camera
    Parameters camera, film;
    Location where;
    glm::dmat4 to_world{1};

    void apply(Assembly& assembly) const;
};

// For Sampler, Integrator, PixelFilter, ColorSpace, Accelerator and Option.
void read_pbrt_option(std::string_view keyword, const std::string& type, const Parameters& parameters,
                      const Location& where, Assembly& assembly);

}  // namespace blitray
