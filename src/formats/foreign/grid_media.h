// Media on grids, as pbrt and Mitsuba have them: placed in the world, and shown inside the shapes that name them.
#pragma once

#include "scene/hierarchy.h"

namespace blitray {

struct GridMedium {
    Named named;
    glm::dmat4 to_world;
    Bounds bounds;  // in its own space, outside which it is empty
    // Gives a material the medium, with new textures. The matrix takes its space to the collider's.
    std::function<void(SceneMaterial&, const glm::dmat4&)> fill;
};

// Adds a copy of a texture that is a grid, with that matrix before its own.
Index add_placed_grid(Scene& scene, SceneTexture grid, const glm::dmat4& matrix);

// Puts the medium into these nodes, whose meshes have been read. Invisible ones that cut nothing off it give way to a
// box, which rays need not cross.
void place_medium(const GridMedium& medium, const std::vector<Index>& holders, bool is_around_camera, Scene& scene);

}  // namespace blitray
