#include "formats/polygons.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/ear_clipping.h"

namespace blitray {
namespace {

using glm::dvec2;
using glm::dvec3;

// Drops the axis that the polygon faces most, so that it runs counter-clockwise.
std::vector<dvec2> flatten(std::span<const uint32_t> corners, const std::vector<vec3>& positions) {
    const dvec3 first = positions[corners[0]];
    dvec3 normal(0);
    for (size_t i = 2; i < corners.size(); ++i)
        normal += cross(dvec3(positions[corners[i - 1]]) - first, dvec3(positions[corners[i]]) - first);
    const int axis = static_cast<int>(largest_axis(absolute(normal)));
    std::vector<dvec2> points;
    for (const uint32_t corner : corners) {
        points.emplace_back(positions[corner][(axis + 1) % 3],
                            positions[corner][(axis + 2) % 3] * (normal[axis] < 0 ? -1.0f : 1.0f));
    }
    return points;
}

void drop_bad_strands(Mesh& mesh, const Location& source, Warnings& warnings) {
    const auto is_good = [&](size_t i) {
        return all(lessThan(abs(mesh.positions[i]), vec3(1e30f))) && mesh.radii[i] >= 0 && mesh.radii[i] < 1e30f;
    };
    const auto are_good = [&](size_t first, size_t count) {
        while (count > 0 && is_good(first + count - 1)) --count;
        return count == 0;
    };
    if (are_good(0, mesh.positions.size())) return;
    warnings.add(source, "a strand or point with a number that is not finite, or a negative radius, is left out");
    Mesh kept{.basis = mesh.basis, .profile = mesh.profile};
    for (size_t first = 0, strand = 0, size = 1; first < mesh.positions.size(); first += size, ++strand) {
        if (!mesh.strand_sizes.empty()) size = mesh.strand_sizes[strand];
        if (!are_good(first, size)) continue;
        if (!mesh.strand_sizes.empty()) kept.strand_sizes.push_back(size);
        for (size_t i = first; i < first + size; ++i) {
            append_vertex(kept, mesh, i);
            kept.radii.push_back(mesh.radii[i]);
        }
    }
    mesh = std::move(kept);
}

}  // namespace

size_t count_triangles(std::span<const uint32_t> polygon_sizes) {
    size_t count = 0;
    for (const uint32_t size : polygon_sizes) count += std::max(size, 2U) - 2;
    return count;
}

void triangulate(std::span<const uint32_t> corners, Mesh& mesh) {
    const std::vector<vec3>& positions = mesh.positions;
    std::vector<glm::uvec3>& triangles = mesh.triangles;
    const size_t first = triangles.size();
    if (corners.size() == 3) {
        triangles.emplace_back(corners[0], corners[1], corners[2]);
    } else if (corners.size() == 4) {
        // The diagonal from corner 0 lies outside a dart.
        const auto at = [&](size_t i) { return positions[corners[i]] - positions[corners[0]]; };
        const size_t s = dot(cross(at(1), at(2)), cross(at(2), at(3))) < 0 ? 1 : 0;
        triangles.emplace_back(corners[s], corners[s + 1], corners[s + 2]);
        triangles.emplace_back(corners[s], corners[s + 2], corners[(s + 3) % 4]);
    } else if (!std::ranges::all_of(corners, [&](uint32_t i) { return is_finite(positions[i]); })) {
        for (size_t i = 2; i < corners.size(); ++i) triangles.emplace_back(corners[0], corners[i - 1], corners[i]);
    } else if (corners.size() > 4) {
        for (const glm::uvec3& ear : clip_ears(flatten(corners, positions)))
            triangles.emplace_back(corners[ear.x], corners[ear.y], corners[ear.z]);
    }
    if (triangles.size() <= first + 1) return;
    mesh.joined.resize(first + 1, 0);
    mesh.joined.resize(triangles.size(), 1);
}

void drop_non_finite(Mesh& mesh, const Location& source, Warnings& warnings) {
    const auto is_bad = [](auto value) { return !all(lessThan(abs(value), decltype(value)(1e30f))); };
    for (std::vector<vec2>* uvs : {&mesh.uvs, &mesh.second_uvs}) {
        if (std::ranges::none_of(*uvs, is_bad)) continue;
        warnings.add(source, "a UV that is not a finite number is taken as 0");
        std::ranges::replace_if(*uvs, is_bad, vec2(0));
    }
    if (mesh.has_curves()) return drop_bad_strands(mesh, source, warnings);
    if (std::ranges::none_of(mesh.positions, is_bad)) return;
    warnings.add(source, "a triangle with a position that is not a finite number is left out");
    const std::vector<vec3>& p = mesh.positions;
    mesh.joined.clear();
    std::erase_if(mesh.triangles, [&](glm::uvec3 t) { return is_bad(p[t.x]) || is_bad(p[t.y]) || is_bad(p[t.z]); });
    std::ranges::replace_if(mesh.positions, is_bad, mesh.triangles.empty() ? vec3(0) : vec3(p[mesh.triangles[0].x]));
}

// Beyond 20 km, single precision is coarser than a millimetre.
bool lies_far_out(dvec3 center, double size) { return length(center) > 2e4 && length(center) > 20 * size; }

void warn_of_recentring(dvec3 center, const Location& source, Warnings& warnings) {
    warnings.add(source, fmt::format("the model lies far out, so its centre ({}, {}, {}) is moved to the origin",
                                     center.x, center.y, center.z));
}

std::vector<vec3> to_single_precision(const std::vector<dvec3>& positions, const Location& source, Warnings& warnings) {
    dvec3 low(1e30);
    dvec3 high(-1e30);
    for (const dvec3& p : positions) {
        if (std::isnan(p.x + p.y + p.z)) continue;
        low = glm::min(low, p);
        high = glm::max(high, p);
    }
    const dvec3 center = 0.5 * (low + high);
    const dvec3 shift = lies_far_out(center, length(high - low)) ? center : dvec3(0);
    if (shift != dvec3(0)) warn_of_recentring(shift, source, warnings);
    std::vector<vec3> result(positions.size());
    std::transform(positions.begin(), positions.end(), result.begin(), [&](dvec3 p) { return vec3(p - shift); });
    return result;
}

}  // namespace blitray
