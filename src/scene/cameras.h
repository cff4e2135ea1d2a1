// Choosing a scene's camera, and making one where there is none.
#pragma once

#include "scene/hierarchy.h"

namespace blitray {

// The index of the camera that the render settings name. The scene has at least one.
Index active_camera(const Scene& scene, const Location& asked_at = {});

// The camera without a parent, in the same place. Throws if it has no direction.
SceneCamera in_world(SceneCamera camera, const std::vector<Placement>& placements);

// Towards the right of the picture, before any mirroring.
vec3 camera_right(const SceneCamera& camera);

// Half the picture's width and height: at a distance of 1, or in metres if the camera is orthographic.
vec2 half_picture(const SceneCamera& camera, glm::ivec2 size);

// Of the picture's centre from the axis, to the right and up, in picture widths and heights.
vec2 picture_shift(const SceneCamera& camera, glm::ivec2 size);

// Whether its intrinsics and distortion count.
bool can_be_calibrated(const SceneCamera& camera);

// From the f-stop, if there is one.
float lens_radius(const SceneCamera& camera);

// Has a picture of this size show the rectangle from `low` to `high`, which are measured as half_picture is.
void set_window(SceneCamera& camera, vec2 low, vec2 high, glm::ivec2 size);

// Has the camera see only a part of its picture. `corner` is that part's top left pixel.
void crop(SceneCamera& camera, glm::ivec2 size, glm::ivec2 corner, glm::ivec2 part);

// Looks at all of the scene from the front, a little from the right and above.
SceneCamera framing_camera(const Scene& scene);

// Places a camera as a transform does one that looks along -Z with +Y up.
void set_camera_transform(SceneCamera& camera, const glm::dmat4& to_world);

}  // namespace blitray
