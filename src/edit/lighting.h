// Placing a light by hand. All points are in the world.
#pragma once

#include "scene/hierarchy.h"
#include "scene/items.h"

namespace blitray {

struct LightAim {
    vec3 position, target;
};

// A light without a target has one on its axis, as far away as `subject`.
LightAim aim_of(const SceneLight& light, const std::vector<Placement>& placements, vec3 subject);

// Around its target, by angles to the right and down as the view sees them.
LightAim swung(LightAim aim, const SceneCamera& view, vec2 angles);

// As far away as before, and where a ray along `sight` sees it mirrored in a surface.
LightAim highlighting(LightAim aim, vec3 point, vec3 normal, vec3 sight);

std::vector<FieldEdit> edits_to_aim(const Scene& scene, const std::vector<Placement>& placements, Index light,
                                    LightAim aim);

}  // namespace blitray
