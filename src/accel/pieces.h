// The leaves of a tree over curves, or over triangles that deform.
#pragma once

#include "accel/box.h"
#include "pack/packed_scene.h"

namespace blitray {

struct Pieces {
    std::vector<PrimitivePiece> pieces;  // counted from the mesh's first triangle or point
    std::vector<Box> boxes;              // for all the time that the shutter is open
};

inline bool has_pieces(const MeshSource& source) { return source.mesh->has_curves() || source.shutter > 0; }

Pieces pieces_of(const MeshSource& source);

}  // namespace blitray
