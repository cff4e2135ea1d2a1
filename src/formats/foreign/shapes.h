// Shapes as pbrt and Mitsuba define them: around +Z, and with a front that can be turned inwards.
#pragma once

#include <array>
#include <functional>

#include "scene/budget.h"
#include "scene/scene.h"

namespace blitray {

// Lays a sphere, cylinder or disk around +Z, with u starting at +X.
glm::dmat4 around_z();

// From the camera's space, which looks along +Z, to the world. Throws at `where` if the points do not define one.
glm::dmat4 look_at(glm::dvec3 eye, glm::dvec3 target, glm::dvec3 up, const Location& where);

glm::dmat4 rotation(double degrees, glm::dvec3 axis, const Location& where);

// Turns each triangle so that its front is on the side of its normals.
void wind_towards_normals(Mesh& mesh);

void turn_inside_out(Mesh& mesh);

// A surface of revolution about Z, for parts of shapes and for those that face inwards. `profile` takes v from 0 at
// the image's top to 1, and gives the distance from the axis and the height. Its front is to the left of that path,
// seen with the axis on the left and Z up.
Mesh revolve(const std::function<vec2(float v)>& profile, int steps, float sweep_degrees);
Cost cost_of_revolving(int steps);

// From -1 to 1 on each axis, with Mitsuba's UVs.
Mesh cube_mesh();

// For a mesh without UVs: each triangle gets vertices of its own, with these.
void map_each_triangle(Mesh& mesh, const std::array<vec2, 3>& uvs);

}  // namespace blitray
