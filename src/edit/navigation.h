// Moving a view. Each function takes a camera in world space.
#pragma once

#include "scene/hierarchy.h"
#include "scene/items.h"

namespace blitray {

// The world's axis that the view stands upright on. An imported camera's `up` tilts with it, and may be Z.
vec3 vertical_of(const SceneCamera& view);

// Angles are in radians: to the right, and down.
void orbit(SceneCamera& view, vec2 angles);
void look_around(SceneCamera& view, vec2 angles);

// In metres: right, up and forwards.
void shift(SceneCamera& view, vec3 distance);

// Multiplies the distance to the target.
void zoom(SceneCamera& view, float factor);

// Moves the target along the line of sight, which leaves the picture as it is.
void set_pivot_distance(SceneCamera& view, float distance);

// Looks at all of a box from the same direction.
void frame(SceneCamera& view, const Bounds& bounds, glm::ivec2 picture_size);

// What lies at the target keeps its size.
void set_orthographic(SceneCamera& view, bool is_orthographic, glm::ivec2 picture_size);

// An orthographic view of the target, from outside the scene.
enum class Side { front, right, top };
void look_from(SceneCamera& view, Side side, const Bounds& scene, glm::ivec2 picture_size);

// The changes that give a camera of the scene this view.
std::vector<FieldEdit> edits_to_store(const SceneCamera& view, const Scene& scene, Index camera);

// The nearest multiple of the power of ten that is at most `step`, so that it reads well in a file.
float tidy(double value, double step);
vec3 tidied(glm::dvec3 v, double step);

}  // namespace blitray
