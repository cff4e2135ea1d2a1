#include "pack/dicing/cage.h"

#include <algorithm>
#include <numeric>

#include <tbb/parallel_sort.h>
#include <glm/trigonometric.hpp>

#include "kernels/geometry/surface.h"

namespace blitray {
namespace {

// With every attribute that any part has, and with normals.
Mesh all_vertices(std::span<const Mesh* const> parts) {
    size_t total = 0;
    for (const Mesh* part : parts) total += part->positions.size();
    Mesh all;
    size_t first = 0;
    for (const Mesh* part : parts) {
        const auto copy = [&](auto& to, const auto& from) {
            if (from.empty()) return;
            to.resize(total);
            std::ranges::copy(from, to.begin() + first);
        };
        for_each_attribute(copy, all, *part);
        first += part->positions.size();
    }
    all.tangents = {};
    all.normals.resize(total);
    return all;
}

// The rim of triangles that were cut from one polygon. Empty if they are no such thing.
std::vector<uint32_t> rim_of(std::span<const glm::uvec3> triangles) {
    std::set<std::pair<uint32_t, uint32_t>> edges;
    for (const glm::uvec3& t : triangles) {
        for (int c = 0; c < 3; ++c) {
            if (edges.erase({t[(c + 1) % 3], t[c]}) == 0) edges.emplace(t[c], t[(c + 1) % 3]);
        }
    }
    std::vector<uint32_t> rim;
    for (uint32_t at = triangles[0].x; !edges.empty();) {
        const auto edge = edges.lower_bound({at, 0});
        if (edge == edges.end() || edge->first != at) return {};
        rim.push_back(std::exchange(at, edge->second));
        edges.erase(edge);
    }
    return rim.size() == triangles.size() + 2 ? rim : std::vector<uint32_t>();
}

class CageMaker {
public:
    CageMaker(std::span<const Mesh* const> parts, const Dicing& dicing, bool is_smooth)
        : dicing_(dicing),
          is_smooth_(is_smooth),
          all_(all_vertices(parts)),
          points_(first_at_each_position(all_.positions)) {
        const bool has_polygons = std::ranges::any_of(parts, [](const Mesh* part) { return !part->joined.empty(); });
        cage_.scheme = dicing.scheme;
        if (dicing.scheme == Subdivision::automatic)
            cage_.scheme = has_polygons ? Subdivision::catmull_clark : Subdivision::loop;
        if (dicing.cuts_nothing()) cage_.scheme = Subdivision::flat;
        uint32_t first = 0;
        for (uint32_t i = 0; i < parts.size(); first += parts[i++]->positions.size()) add_part(*parts[i], i, first);
    }

    Cage make() {
        join_fans();
        make_vertices();
        return std::move(cage_);
    }

private:
    // The edge from a corner to the next of its face.
    struct Side {
        std::pair<uint32_t, uint32_t> points;
        uint32_t corner, next, face;

        auto operator<=>(const Side&) const = default;
    };

    void add_part(const Mesh& mesh, uint32_t part, uint32_t first_vertex) {
        const bool keeps_polygons = cage_.scheme == Subdivision::catmull_clark;
        for (size_t i = 0, end = 0; i < mesh.triangles.size(); i = end) {
            for (end = i + 1; keeps_polygons && end < mesh.joined.size() && mesh.joined[end] != 0;) ++end;
            const std::span triangles = std::span(mesh.triangles).subspan(i, end - i);
            const std::vector<uint32_t> rim = triangles.size() > 1 ? rim_of(triangles) : std::vector<uint32_t>();
            if (!rim.empty()) add_face(rim, part, first_vertex);
            for (size_t k = 0; rim.empty() && k < triangles.size(); ++k)
                add_face({&triangles[k].x, 3}, part, first_vertex);
        }
        for (const Crease& crease : mesh.creases)
            add_crease(std::minmax(points_[first_vertex + crease.ends.x], points_[first_vertex + crease.ends.y]),
                       crease.sharpness);
    }

    void add_crease(std::pair<uint32_t, uint32_t> points, float sharpness) {
        creases_[points] = max(creases_[points], sharpness);
    }

    // Corners that repeat a point are left out, as at the poles of a sphere of quads.
    void add_face(std::span<const uint32_t> vertices, uint32_t part, uint32_t first_vertex) {
        vec3 normal(0);
        const vec3 origin = all_.positions[first_vertex + vertices[0]];
        for (size_t i = 0; i < vertices.size(); ++i) {
            const uint32_t vertex = first_vertex + vertices[i];
            const uint32_t next = first_vertex + vertices[(i + 1) % vertices.size()];
            if (points_[vertex] != points_[next]) cage_.corners.push_back(vertex);
            normal += cross(all_.positions[vertex] - origin, all_.positions[next] - origin);
        }
        if (cage_.corners.size() < cage_.first_corners.back() + 3)
            return cage_.corners.resize(cage_.first_corners.back());
        cage_.first_corners.push_back(cage_.corners.size());
        cage_.face_parts.push_back(part);
        face_normals_.push_back(unit_or(normal, vec3(0)));
    }

    uint32_t fan_of(uint32_t corner) {
        while (fans_[corner] != corner) corner = fans_[corner] = fans_[fans_[corner]];
        return corner;
    }

    // Whether a surface that is not rounded is shaded without a break between two corners.
    bool shades_alike(uint32_t a, uint32_t a_face, uint32_t b, uint32_t b_face) const {
        constexpr float kCosineOfADegree = 0.99985f;
        const vec3 first = all_.normals[cage_.corners[a]];
        const vec3 second = all_.normals[cage_.corners[b]];
        if (is_smooth_ && first == vec3(0) && second == vec3(0)) return true;
        return dot(unit_or(first, face_normals_[a_face]), unit_or(second, face_normals_[b_face])) > kCosineOfADegree;
    }

    void join_fans() {
        std::vector<Side> sides;
        for (uint32_t face = 0; face < cage_.face_count(); ++face) {
            const uint32_t first = cage_.first_corners[face];
            for (uint32_t corner = first; corner < cage_.first_corners[face + 1]; ++corner) {
                const uint32_t next = corner + 1 == cage_.first_corners[face + 1] ? first : corner + 1;
                sides.push_back(
                    {std::minmax(points_[cage_.corners[corner]], points_[cage_.corners[next]]), corner, next, face});
            }
        }
        tbb::parallel_sort(sides);
        fans_.resize(cage_.corners.size());
        std::iota(fans_.begin(), fans_.end(), 0U);
        const float least_cosine = dicing_.crease_angle < 180 ? cosf(glm::radians(dicing_.crease_angle)) : -2;
        std::map<std::pair<uint32_t, uint32_t>, float> on_edges;
        for (size_t i = 1; i < sides.size(); ++i) {
            const Side& a = sides[i - 1];
            const Side& b = sides[i];
            if (a.points != b.points || points_[cage_.corners[a.corner]] != points_[cage_.corners[b.next]]) continue;
            if (dot(face_normals_[a.face], face_normals_[b.face]) < least_cosine)
                add_crease(a.points, dicing_.crease_sharpness);
            const auto crease = creases_.find(a.points);
            if (crease != creases_.end() && on_edges.insert(*crease).first->second >= kSharpest) continue;
            for (const auto& [own, other] : {std::pair(a.corner, b.next), std::pair(a.next, b.corner)}) {
                if (cage_.scheme != Subdivision::flat || shades_alike(own, a.face, other, b.face))
                    fans_[fan_of(own)] = fan_of(other);
            }
        }
        creases_ = std::move(on_edges);
    }

    bool has_attributes_of(uint32_t made, uint32_t given) const {
        bool is_same = true;
        const Mesh& mesh = cage_.vertices.attributes;
        const auto compare = [&](const auto& own, const auto& source) {
            is_same &= source.empty() || static_cast<const void*>(&own) == &mesh.normals || own[made] == source[given];
        };
        for_each_attribute(compare, mesh, all_);
        return is_same;
    }

    // Numbers points and fans without gaps. Corners that are alike, and follow each other in their fan, share a vertex.
    void make_vertices() {
        constexpr uint32_t kUnused = ~0U;
        Vertices& made = cage_.vertices;
        std::vector<uint32_t> point_numbers(points_.size(), kUnused);
        std::vector<uint32_t> fan_numbers(fans_.size(), kUnused);
        std::vector<std::pair<uint32_t, uint32_t>> newest;  // of each fan: a vertex, and its part
        std::vector<vec3> fan_normals;
        for (uint32_t face = 0; face < cage_.face_count(); ++face) {
            for (uint32_t corner = cage_.first_corners[face]; corner < cage_.first_corners[face + 1]; ++corner) {
                const uint32_t given = cage_.corners[corner];
                uint32_t& point = point_numbers[points_[given]];
                uint32_t& fan = fan_numbers[fan_of(corner)];
                if (point == kUnused) point = made.point_count++;
                if (fan == kUnused) fan = made.fan_count++;
                newest.resize(made.fan_count, {0, kUnused});
                fan_normals.resize(made.fan_count);
                fan_normals[fan] += face_normals_[face];
                if (newest[fan].second != cage_.face_parts[face] || !has_attributes_of(newest[fan].first, given)) {
                    newest[fan] = {made.points.size(), cage_.face_parts[face]};
                    append_vertex(made.attributes, all_, given);
                    made.points.push_back(point);
                    made.fans.push_back(fan);
                }
                cage_.corners[corner] = newest[fan].first;
            }
        }
        for (size_t i = 0; i < made.fans.size(); ++i)
            made.attributes.normals[i] =
                unit_or(made.attributes.normals[i], unit_or(fan_normals[made.fans[i]], vec3(0)));
        for (const auto& [ends, sharpness] : creases_)
            cage_.creases[std::minmax(point_numbers[ends.first], point_numbers[ends.second])] = sharpness;
    }

    const Dicing& dicing_;
    bool is_smooth_;
    Mesh all_;
    std::vector<uint32_t> points_;  // for each vertex of that
    Cage cage_{};
    std::vector<vec3> face_normals_;
    std::map<std::pair<uint32_t, uint32_t>, float> creases_;
    std::vector<uint32_t> fans_;  // a forest over the corners
};

// Its corners run down, to the right, and up again.
template <class SurfaceAt>
void add_shape_quad(Mesh& mesh, SurfaceAt surface_at) {
    const auto first = static_cast<uint32_t>(mesh.positions.size());
    for (const vec2 corner : {vec2(0, 0), vec2(0, 1), vec2(1, 1), vec2(1, 0)}) {
        const Surface surface = surface_at(corner);
        mesh.positions.push_back(surface.position);
        mesh.normals.push_back(surface.normal);
        mesh.uvs.push_back(surface.uv);
    }
    mesh.triangles.insert(mesh.triangles.end(), {first + glm::uvec3(0, 1, 2), first + glm::uvec3(0, 2, 3)});
    mesh.joined.insert(mesh.joined.end(), {0, 1});
}

void add_box_face(Mesh& mesh, vec3 half, uint32_t face) {
    add_shape_quad(mesh, [&](vec2 uv) {
        Surface surface;
        set_face_point(surface, vec3(0), half, face);
        set_face_point(surface, surface.dp_du * (uv.x - 0.5f) + surface.dp_dv * (uv.y - 0.5f), half, face);
        return surface;
    });
}

void add_sphere_faces(Mesh& mesh, float radius) {
    constexpr int kRows = 16;
    constexpr int kColumns = 2 * kRows;
    for (int i = 0; i < kRows * kColumns; ++i) {
        add_shape_quad(mesh, [&](vec2 corner) {
            Surface surface;
            surface.uv = (vec2(i % kColumns, i / kColumns) + corner) / vec2(kColumns, kRows);
            const float ring = surface.uv.y == 1 ? 0 : sinf(kPi * surface.uv.y);
            const float angle = 2 * kPi * (glm::fract(surface.uv.x) - 0.5f);
            surface.normal = {ring * sinf(angle), cosf(kPi * surface.uv.y), ring * cosf(angle)};
            surface.position = surface.normal * radius;
            return surface;
        });
    }
}

}  // namespace

Cage make_cage(std::span<const Mesh* const> parts, const Dicing& dicing, bool is_smooth) {
    return CageMaker(parts, dicing, is_smooth).make();
}

std::shared_ptr<const Mesh> cage_of_shape(Shape shape, vec3 half_size) {
    Mesh mesh;
    if (shape == Shape::sphere) add_sphere_faces(mesh, half_size.x);
    if (shape == Shape::quad) add_box_face(mesh, half_size * vec3(1, 0, 1), kTopFace);
    for (uint32_t face = 0; shape == Shape::box && face < 6; ++face) add_box_face(mesh, half_size, face);
    return mesh.triangles.empty() ? nullptr : std::make_shared<Mesh>(std::move(mesh));
}

}  // namespace blitray
