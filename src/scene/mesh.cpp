#include "scene/mesh.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace blitray {
namespace {

// For each vertex, the first vertex that has the same key.
template <class KeyOf>
std::vector<uint32_t> weld(size_t count, KeyOf key_of) {
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0u);
    std::stable_sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) { return key_of(a) < key_of(b); });
    std::vector<uint32_t> first(count);
    for (size_t i = 0; i < count; ++i) {
        first[order[i]] = i > 0 && key_of(order[i]) == key_of(order[i - 1]) ? first[order[i - 1]] : order[i];
    }
    return first;
}

// Compares bit patterns, so that a NaN cannot upset a sort. Adding zero makes -0 into +0.
template <class... Floats>
auto exact_key(Floats... values) {
    return std::array{bit_cast<uint32_t>(values + 0.0f)...};
}

uint32_t duplicate_vertex(Mesh& mesh, uint32_t vertex) {
    const auto copy = [vertex](auto& attribute) {
        if (!attribute.empty()) attribute.push_back(attribute[vertex]);
    };
    for_each_attribute(copy, mesh);
    return static_cast<uint32_t>(mesh.positions.size() - 1);
}

}  // namespace

bool is_sound(const Mesh& mesh) {
    const size_t count = mesh.positions.size();
    bool fits = mesh.joined.size() <= mesh.triangles.size();
    for_each_fixed_attribute([&](const auto& values) { fits &= values.empty() || values.size() == count; }, mesh);
    if (mesh.has_curves()) {
        fits &= mesh.triangles.empty() && mesh.radii.size() == count &&
                std::ranges::all_of(mesh.radii, [](float radius) { return radius >= 0; }) &&
                std::accumulate(mesh.strand_sizes.begin(), mesh.strand_sizes.end(), size_t{0}) ==
                    (mesh.basis == CurveBasis::points ? 0 : count);
    }
    return fits &&
           std::ranges::all_of(mesh.named_attributes,
                               [&](const auto& entry) { return entry.second.size() == count; }) &&
           std::ranges::all_of(mesh.triangles,
                               [&](glm::uvec3 t) {
                                   return std::max({t.x, t.y, t.z}) < count;
                               }) &&
           std::ranges::all_of(mesh.creases, [&](const Crease& c) { return std::max(c.ends.x, c.ends.y) < count; });
}

std::vector<uint32_t> first_at_each_position(const std::vector<vec3>& positions) {
    return weld(positions.size(),
                [&](uint32_t i) { return exact_key(positions[i].x, positions[i].y, positions[i].z); });
}

float corner_angle(vec3 at, vec3 next, vec3 previous) {
    return acosf(clamp(dot(unit_or(next - at, vec3(0)), unit_or(previous - at, vec3(0))), -1, 1));
}

void append_vertex(Mesh& to, const Mesh& from, uint32_t vertex) {
    const auto append = [&](auto& own, const auto& source) {
        if (!source.empty()) own.push_back(source[vertex]);
    };
    for_each_attribute(append, to, from);
}

Mesh with_used_vertices(const Mesh& all, std::vector<glm::uvec3> triangles) {
    std::vector<uint32_t> used;
    for (const glm::uvec3& t : triangles) used.insert(used.end(), {t.x, t.y, t.z});
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    Mesh mesh;
    const auto pick = [&](auto& own, const auto& shared) {
        for (size_t i = 0; !shared.empty() && i < used.size(); ++i) own.push_back(shared[used[i]]);
    };
    for_each_attribute(pick, mesh, all);
    for (glm::uvec3& triangle : triangles) {
        for (int c = 0; c < 3; ++c) triangle[c] = std::ranges::lower_bound(used, triangle[c]) - used.begin();
    }
    mesh.triangles = std::move(triangles);
    return mesh;
}

Mesh as_curves(const Mesh& all, std::span<const uint32_t> vertices, std::vector<uint32_t> strand_sizes) {
    Mesh curves;
    for (const uint32_t vertex : vertices) append_vertex(curves, all, vertex);
    curves.basis = strand_sizes.empty() ? CurveBasis::points : CurveBasis::linear;
    curves.strand_sizes = std::move(strand_sizes);
    give_radii(curves);
    return curves;
}

// Points that were scanned from a surface come out nearly touching.
void give_radii(Mesh& curves) {
    vec3 low(kFar);
    vec3 high(-kFar);
    for (const vec3 point : curves.positions) {
        if (!is_finite(point)) continue;
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    const float extent = low.x <= high.x && low != high ? min(length(high - low), 1e15f) : 1;
    const float spacing = 0.5f / sqrtf(static_cast<float>(curves.positions.size()));
    curves.radii.assign(curves.positions.size(),
                        extent * min(spacing, curves.basis == CurveBasis::points ? 0.02f : 0.004f));
}

void generate_normals(Mesh& mesh, bool welds) {
    const std::vector<vec3>& p = mesh.positions;
    std::vector<uint32_t> first(p.size());
    std::iota(first.begin(), first.end(), 0U);
    if (welds) first = first_at_each_position(p);
    std::vector<vec3> sums(p.size(), vec3(0));
    for (const glm::uvec3& t : mesh.triangles) {
        const vec3 normal = unit_or(cross(p[t.y] - p[t.x], p[t.z] - p[t.x]), vec3(0));
        for (int c = 0; c < 3; ++c)
            sums[first[t[c]]] += normal * corner_angle(p[t[c]], p[t[(c + 1) % 3]], p[t[(c + 2) % 3]]);
    }
    mesh.normals.resize(p.size());
    for (size_t i = 0; i < p.size(); ++i) mesh.normals[i] = unit_or(sums[first[i]], vec3(0));
}

// Mikkelsen 2008: each face's direction of growing u is projected off the vertex normal and weighted by the corner's
// angle, over the faces that agree in position, normal, UV and handedness.
void generate_tangents(Mesh& mesh, bool from_second_uvs) {
    const std::vector<vec2> uvs = from_second_uvs ? mesh.second_uvs : mesh.uvs;
    const size_t count = mesh.positions.size();
    const auto normal_at = [&](uint32_t i) {
        return mesh.normals.empty() ? vec3(0) : unit_or(mesh.normals[i], vec3(0));
    };
    const std::vector<uint32_t> first = weld(count, [&](uint32_t i) {
        const vec3 p = mesh.positions[i];
        const vec3 n = mesh.normals.empty() ? vec3(0) : mesh.normals[i];
        return exact_key(p.x, p.y, p.z, n.x, n.y, n.z, uvs[i].x, uvs[i].y);
    });

    std::vector<std::array<vec3, 2>> sums(count, {vec3(0), vec3(0)});
    std::vector<uint8_t> flipped(mesh.triangles.size());
    for (size_t index = 0; index < mesh.triangles.size(); ++index) {
        const glm::uvec3 t = mesh.triangles[index];
        const std::vector<vec3>& p = mesh.positions;
        const vec2 uv_b = uvs[t.y] - uvs[t.x];
        const vec2 uv_c = uvs[t.z] - uvs[t.x];
        const float uv_area = uv_b.x * uv_c.y - uv_b.y * uv_c.x;
        flipped[index] = uv_area > 0 ? 1 : 0;  // v runs down the image, and the bitangent up
        if (uv_area == 0) continue;
        const vec3 along_u = ((p[t.y] - p[t.x]) * uv_c.y - (p[t.z] - p[t.x]) * uv_b.y) * copysignf(1, uv_area);
        for (int c = 0; c < 3; ++c) {
            const vec3 normal = normal_at(t[c]);
            const auto flatten = [&](vec3 v) { return v - normal * dot(normal, v); };
            const float angle =
                corner_angle(vec3(0), flatten(p[t[(c + 1) % 3]] - p[t[c]]), flatten(p[t[(c + 2) % 3]] - p[t[c]]));
            sums[first[t[c]]][flipped[index]] += unit_or(flatten(along_u), vec3(0)) * angle;
        }
    }

    constexpr uint32_t kUnused = ~0u;
    std::vector<std::array<uint32_t, 2>> copies(count, {kUnused, kUnused});
    mesh.tangents.assign(count, vec4(0));
    for (size_t index = 0; index < mesh.triangles.size(); ++index) {
        const int side = flipped[index];
        for (int c = 0; c < 3; ++c) {
            const uint32_t vertex = mesh.triangles[index][c];
            uint32_t& copy = copies[vertex][side];
            if (copy == kUnused) {
                copy = copies[vertex][1 - side] == kUnused ? vertex : duplicate_vertex(mesh, vertex);
                mesh.tangents[copy] = vec4(unit_or(sums[first[vertex]][side], vec3(0)), side == 1 ? -1 : 1);
            }
            mesh.triangles[index][c] = copy;
        }
    }
}

}  // namespace blitray
