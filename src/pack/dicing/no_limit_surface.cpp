#include "pack/dicing/limit_surface.h"

namespace blitray {

struct LimitSurface::Patches {};

LimitSurface::LimitSurface(const Cage& /*cage*/) {
    throw Error("this build lacks OpenSubdiv: install libosd-dev and build again, or set subdivision = \"flat\"");
}

LimitSurface::~LimitSurface() = default;

std::vector<LimitPoint> LimitSurface::at(std::span<const FacePlace> /*places*/) const { return {}; }

}  // namespace blitray
