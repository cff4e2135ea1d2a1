// Models are made for rasterisers, which let faces share a plane. A ray would hit either by chance.
#pragma once

#include <span>

#include "scene/scene.h"

namespace blitray {

struct PlacedMesh {
    Mesh* mesh;
    glm::dmat4 to_world;
    const SceneMaterial* material;
};

// Lifts by a hair the face that should win: each of two that lie back to back towards its own front, and a decal with
// alpha off the surface that it lies on. Each mesh is listed once.
void separate_coincident_faces(std::span<const PlacedMesh> meshes);

}  // namespace blitray
