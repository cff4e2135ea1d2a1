// Mitsuba's .serialized meshes.
#pragma once

#include "scene/budget.h"
#include "scene/image.h"
#include "scene/mesh.h"

namespace blitray {

struct SerializedMesh {
    Mesh mesh;
    bool face_normals;
};

SerializedMesh parse_serialized(const Bytes& file, size_t index, const Location& source, Budget& budget);

}  // namespace blitray
