#include "formats/foreign/shapes.h"

#include <glm/gtc/matrix_transform.hpp>

namespace blitray {
namespace {

constexpr uint32_t kAround = 96;

}  // namespace

glm::dmat4 around_z() { return {glm::dmat3({0, -1, 0}, {0, 0, 1}, {-1, 0, 0})}; }

glm::dmat4 look_at(glm::dvec3 eye, glm::dvec3 target, glm::dvec3 up, const Location& where) {
    const glm::dvec3 forward = normalize(target - eye);
    const glm::dvec3 side = normalize(cross(up, forward));
    if (!is_finite(vec3(side))) throw Error(where, "the eye, target and up direction lie on one line");
    return {{side, 0}, {cross(forward, side), 0}, {forward, 0}, {eye, 1}};
}

glm::dmat4 rotation(double degrees, glm::dvec3 axis, const Location& where) {
    if (!(length(axis) > 0)) throw Error(where, "a rotation needs an axis");
    return glm::rotate(glm::dmat4(1), glm::radians(degrees), axis);
}

void wind_towards_normals(Mesh& mesh) {
    if (mesh.normals.empty()) return;
    const std::vector<vec3>& p = mesh.positions;
    for (glm::uvec3& t : mesh.triangles) {
        if (dot(cross(p[t.y] - p[t.x], p[t.z] - p[t.x]), mesh.normals[t.x] + mesh.normals[t.y] + mesh.normals[t.z]) < 0)
            t = {t.x, t.z, t.y};
    }
}

void turn_inside_out(Mesh& mesh) {
    for (glm::uvec3& t : mesh.triangles) t = {t.x, t.z, t.y};
    for (vec3& normal : mesh.normals) normal = -normal;
}

Mesh revolve(const std::function<vec2(float)>& profile, int steps, float sweep_degrees) {
    Mesh mesh;
    for (int row = 0; row <= steps; ++row) {
        const float v = static_cast<float>(row) / static_cast<float>(steps);
        const vec2 point = profile(v);
        const vec2 along = profile(min(v + 1e-3f, 1)) - profile(max(v - 1e-3f, 0));
        for (uint32_t i = 0; i <= kAround; ++i) {
            const float u = static_cast<float>(i) / kAround;
            // A full turn ends exactly where it began.
            const float angle = glm::radians(fmodf(u * sweep_degrees, 360));
            const vec2 outward(cosf(angle), sinf(angle));
            const auto corner = static_cast<uint32_t>(mesh.positions.size());
            mesh.positions.emplace_back(outward * point.x, point.y);
            mesh.normals.push_back(unit_or({outward * -along.y, along.x}, vec3(0)));
            mesh.uvs.emplace_back(u, v);
            if (row == steps || i == kAround) continue;
            mesh.triangles.insert(mesh.triangles.end(), {{corner, corner + kAround + 1, corner + 1},
                                                         {corner + 1, corner + kAround + 1, corner + kAround + 2}});
        }
    }
    return mesh;
}

Cost cost_of_revolving(int steps) {
    return (Cost::of_triangles(2) + Cost::of_bytes(2 * sizeof(vec3) + sizeof(vec2))) * kAround * steps;
}

Mesh cube_mesh() {
    const vec3 x(1, 0, 0);
    const vec3 y(0, 1, 0);
    const vec3 z(0, 0, 1);
    const std::pair<vec3, vec3> along_u_and_v[] = {{z, x}, {-x, -z}, {y, -z}, {y, x}, {y, z}, {-y, x}};
    Mesh mesh;
    for (const auto& [u, v] : along_u_and_v) {
        const auto first = static_cast<uint32_t>(mesh.positions.size());
        for (const vec2 uv : {vec2(0, 1), vec2(1, 1), vec2(1, 0), vec2(0, 0)}) {
            mesh.positions.push_back(cross(v, u) + u * (2 * uv.x - 1) + v * (2 * uv.y - 1));
            mesh.uvs.push_back(uv);
        }
        mesh.triangles.insert(mesh.triangles.end(), {first + glm::uvec3(0, 1, 2), first + glm::uvec3(0, 2, 3)});
    }
    return mesh;
}

void map_each_triangle(Mesh& mesh, const std::array<vec2, 3>& uvs) {
    Mesh own;
    for (const glm::uvec3& triangle : mesh.triangles) {
        own.triangles.push_back(static_cast<uint32_t>(own.positions.size()) + glm::uvec3(0, 1, 2));
        for (int corner = 0; corner < 3; ++corner) append_vertex(own, mesh, triangle[corner]);
        own.uvs.insert(own.uvs.end(), uvs.begin(), uvs.end());
    }
    mesh = std::move(own);
}

}  // namespace blitray
