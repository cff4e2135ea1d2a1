// A control mesh: the polygons of some meshes, welded where they meet.
#pragma once

#include "scene/scene.h"

namespace blitray {

// From this sharpness up, a crease is never rounded off.
constexpr float kSharpest = 10;

// Points make up the surface. The faces around a point form fans, with one normal each, that end at sharp edges. A fan
// has several vertices where UVs, other attributes or parts differ.
struct Vertices {
    Mesh attributes;  // without triangles
    std::vector<uint32_t> points, fans;
    uint32_t point_count = 0, fan_count = 0;
};

struct Cage {
    Subdivision scheme;  // not `automatic`
    Vertices vertices;
    std::vector<uint32_t> corners;           // their vertices, face after face
    std::vector<uint32_t> first_corners{0};  // of each face, and one past the last
    std::vector<uint32_t> face_parts;
    std::map<std::pair<uint32_t, uint32_t>, float> creases;  // by their points, with the lower first

    uint32_t face_count() const { return face_parts.size(); }
    std::span<const uint32_t> face(uint32_t i) const {
        return std::span(corners).subspan(first_corners[i], first_corners[i + 1] - first_corners[i]);
    }
};

// With `is_smooth`, a part without normals has no sharp edges but its creases.
Cage make_cage(std::span<const Mesh* const> parts, const Dicing& dicing, bool is_smooth);

// Of a quad, a box or a sphere; otherwise null.
std::shared_ptr<const Mesh> cage_of_shape(Shape shape, vec3 half_size);

}  // namespace blitray
