// A photon map, and the surfaces that its photons start on.
#pragma once

#include "kernels/atomics.h"
#include "kernels/geometry/direction.h"
#include "kernels/span.h"
#include "kernels/structs.h"

namespace blitray {

// All the photons that have landed on one small square of a surface.
struct PhotonCell {
    AtomicWord key;      // zero: the slot is free
    AtomicWord flux[3];  // over the square of its width, in fixed point
    AtomicWord chosen;   // one of them, by power, as a ChosenPhoton
};

// Its squares are `width + spread * distance` wide at a distance from the eye, within a factor of 1.42. Each map has
// other axes and another origin, so the squares leave no pattern in the mean of many.
struct PhotonMap {
    DeviceSpan<PhotonCell> cells;  // a power of two, and twice as many as photons
    Frame axes;
    vec3 eye;
    vec4 shift;  // of the grid and of the distances at which its squares double, from 0 to 1
    float width, spread;
};

// The colliders that may mirror or refract, and where on them photons start.
struct Casters {
    DeviceSpan<const CdfEntry> colliders;        // over all of the scene's
    DeviceSpan<const uint32_t> first_triangles;  // for each of the scene's meshes, into the next
    DeviceSpan<const CdfEntry> triangles;
};

struct CausticsView {
    PhotonMap map;
    Casters casters;
};

}  // namespace blitray
