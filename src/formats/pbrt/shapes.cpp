#include "formats/pbrt/shapes.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/shapes.h"
#include "formats/ply.h"

namespace blitray {
namespace {

constexpr float kLeastLength = 1e-15f;
constexpr float kGreatestLength = 1e15f;

Mesh oriented(Mesh mesh, bool reversed, bool needs_uvs = false) {
    if (needs_uvs && mesh.uvs.empty()) map_each_triangle(mesh, {vec2(0, 1), vec2(1, 1), vec2(1, 0)});
    wind_towards_normals(mesh);
    if (reversed) turn_inside_out(mesh);
    return mesh;
}

// Triangles, or patches whose corners run row by row.
Mesh read_inline_mesh(const Parameters& p, size_t corners, const Location& where) {
    Mesh mesh;
    mesh.positions = p.list<3>("P");
    mesh.normals = p.list<3>("N");
    mesh.uvs = p.list<2>("uv");
    const size_t count = mesh.positions.size();
    if (!mesh.normals.empty() && mesh.normals.size() != count) p.find("N")->refuse("as long as 'P'");
    if (!mesh.uvs.empty() && mesh.uvs.size() != count) p.find("uv")->refuse("as long as 'P'");
    if (mesh.uvs.empty() && count == corners)
        mesh.uvs = corners == 4 ? std::vector<vec2>{{0, 0}, {1, 0}, {0, 1}, {1, 1}}
                                : std::vector<vec2>{{0, 0}, {1, 0}, {1, 1}};
    for (vec2& uv : mesh.uvs) uv.y = 1 - uv.y;

    const Parameter* given = p.find("indices");
    if (given == nullptr && count != corners) throw Error(where, "a mesh needs 'P' and 'indices'");
    const std::vector<double> in_order = corners == 4 ? std::vector<double>{0, 1, 2, 3} : std::vector<double>{0, 1, 2};
    const std::vector<double>& indices = given != nullptr ? given->numbers : in_order;
    if (indices.size() % corners != 0) given->refuse(fmt::format("a list in groups of {}", corners));
    for (const double index : indices) {
        if (index < 0 || index >= static_cast<double>(count))
            throw Error(given->location,
                        fmt::format("vertex index {} is out of range: there are {} vertices", index, count));
    }
    for (size_t i = 0; i < indices.size(); i += corners) {
        mesh.triangles.emplace_back(indices[i], indices[i + 1], indices[i + corners - 1]);
        if (corners == 4) mesh.triangles.emplace_back(indices[i], indices[i + 3], indices[i + 2]);
    }
    return mesh;
}

// A whole quadric that faces outwards stays exact. The others become meshes.
glm::dmat4 read_quadric(const PbrtShape& shape, Assembly& assembly, Node& node) {
    const Parameters& p = shape.parameters;
    const float radius = node.radius = p.number("radius", 1, kLeastLength, kGreatestLength);
    const float sweep = clamp(p.number("phimax", 360), 0, 360);
    const auto lifted = [](double z) { return glm::translate(glm::dmat4(1), {0, 0, z}) * around_z(); };
    // The profile of a surface of revolution, and the numbers that it depends on.
    std::function<vec2(float)> profile;
    vec2 extent;
    int steps = 1;
    if (shape.type == "disk") {
        const float height = p.number("height", 0);
        const float hole = p.number("innerradius", 0);
        node.shape = Shape::disk;
        if (sweep == 360 && hole == 0 && !shape.textured)
            return glm::scale(lifted(height), {1, shape.reversed ? -1 : 1, 1});
        profile = [=](float v) { return vec2(blend(hole, radius, v), height); };
        extent = {hole, height};
    } else {
        const float reach = shape.type == "sphere" ? radius : 1;
        const float bottom = min(p.number("zmin", -reach), p.number("zmax", reach));
        const float top = max(p.number("zmin", -reach), p.number("zmax", reach));
        extent = {bottom, top};
        const bool whole = sweep == 360 && !shape.reversed;
        if (shape.type == "sphere") {
            node.shape = Shape::sphere;
            if (whole && bottom <= -radius && top >= radius) return around_z();
            const auto angle_at = [=](float z) { return acosf(clamp(z / radius, -1, 1)); };
            profile = [=](float v) {
                const float angle = blend(angle_at(top), angle_at(bottom), v);
                return radius * vec2(max(sinf(angle), 0), cosf(angle));
            };
            steps = 48;
        } else {
            node.shape = Shape::cylinder;
            node.caps = false;
            node.height = clamp(top - bottom, kLeastLength, kGreatestLength);
            if (whole) return lifted(0.5 * (bottom + top));
            profile = [=](float v) { return vec2(radius, blend(top, bottom, v)); };
        }
    }
    assembly.warnings.add(
        node.origin, fmt::format("a {} that is partial, reversed or has polar UVs is cut into triangles", shape.type));
    node.shape = Shape::mesh;
    node.mesh = assembly.mesh_later(
        fmt::format("{} {} {} {} {} {}", shape.type, radius, extent.x, extent.y, sweep, shape.reversed),
        [=, reversed = shape.reversed] { return oriented(revolve(profile, steps, sweep), reversed); },
        cost_of_revolving(steps));
    return glm::dmat4(1);
}

}  // namespace

glm::dmat4 read_pbrt_shape(const PbrtShape& shape, Assembly& assembly, Node& node) {
    const Parameters& p = shape.parameters;
    const bool reversed = shape.reversed;
    if (shape.type == "sphere" || shape.type == "disk" || shape.type == "cylinder")
        return read_quadric(shape, assembly, node);
    if (shape.type == "plymesh") {
        if (p.find("filename") == nullptr) throw Error(node.origin, "a plymesh needs a 'filename'");
        const std::filesystem::path file =
            assembly.loading.require_asset(shape.folder, p.text("filename"), p.find("filename")->location);
        node.name = file.stem().string();
        node.mesh = assembly.mesh_later(fmt::format("{} {} {}", reversed, shape.textured, file.string()),
                                        [file, reversed, textured = shape.textured, &loading = assembly.loading] {
                                            Mesh mesh = parse_ply(loading.read_bytes(file), file.string(), loading);
                                            mesh.colors.clear();  // pbrt does not read them
                                            return oriented(std::move(mesh), reversed, textured);
                                        });
    } else if (shape.type == "trianglemesh" || shape.type == "bilinearmesh" || shape.type == "loopsubdiv") {
        const bool is_cage = shape.type == "loopsubdiv";
        if (is_cage) node.subdivide = static_cast<int>(p.number("levels", 3, 0, 14));
        if (shape.type == "bilinearmesh")
            assembly.warnings.add(node.origin, "a bilinear patch is two triangles, which is exact if it is flat");
        node.smooth = is_cage;
        node.mesh =
            std::make_shared<Mesh>(oriented(read_inline_mesh(p, shape.type == "bilinearmesh" ? 4 : 3, node.origin),
                                            reversed, shape.textured && !node.smooth));
        assembly.loading.budget.count(Cost::of_triangles(node.mesh->triangles.size()), node.origin);
    } else {
        assembly.warnings.add(node.origin, fmt::format("the shape '{}' is not supported, and is left out", shape.type));
        p.pass_over_all();
        return glm::dmat4(1);
    }
    node.shape = Shape::mesh;
    return glm::dmat4(1);
}

}  // namespace blitray
