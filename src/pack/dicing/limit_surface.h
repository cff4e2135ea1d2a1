// The smooth surface that subdividing a cage for ever would give, by OpenSubdiv.
#pragma once

#include "pack/dicing/cage.h"

namespace blitray {

// A point of one of a face's sectors. Under Catmull-Clark those are the triangles from each corner, to the next, to the
// face's centre. Otherwise a face is its only sector.
struct FacePlace {
    uint32_t face, sector;
    vec2 weights;  // of the sector's second and third corner
};

struct LimitPoint {
    vec3 position, normal;
};

class LimitSurface {
public:
    // Throws if the build lacks OpenSubdiv, or if the cage is past its limits.
    explicit LimitSurface(const Cage& cage);
    LimitSurface(const LimitSurface&) = delete;
    LimitSurface& operator=(const LimitSurface&) = delete;
    ~LimitSurface();

    // Fastest if the places of a face follow each other.
    std::vector<LimitPoint> at(std::span<const FacePlace> places) const;

private:
    struct Patches;
    std::unique_ptr<Patches> patches_;
};

}  // namespace blitray
