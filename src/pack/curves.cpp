#include "pack/curves.h"

#include <utility>

#include "kernels/geometry/curve.h"

namespace blitray {

std::vector<Float4> curve_points_of(const Mesh& mesh, const CurveStyle& style) {
    std::vector<Float4> points(mesh.positions.size() + 1);
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
        const vec3 p = mesh.positions[i];
        points[i] = {p.x, p.y, p.z, style.radius > 0 ? style.radius : fabsf(mesh.radii[i])};
    }
    const auto start_strand = [&](size_t i) { points[i].w = copysignf(points[i].w, -1); };
    size_t first = 0;
    for (const uint32_t size : mesh.strand_sizes) start_strand(std::exchange(first, first + size));
    for (size_t i = style.basis == CurveBasis::points ? 0 : first; i < points.size(); ++i) start_strand(i);
    return points;
}

std::vector<uint32_t> segments_of(std::span<const Float4> points, CurveBasis basis) {
    std::vector<uint32_t> segments;
    for (uint32_t first = 0, end = 1; end < points.size(); ++end) {
        if (!starts_strand(to_vec4(points[end]))) continue;
        for (; first + segment_span(basis) <= end; first += basis == CurveBasis::bezier ? 3 : 1)
            segments.push_back(first);
        first = end;
    }
    return segments;
}

std::vector<vec4> uvs_along_strands(const Mesh& mesh) {
    std::vector<vec4> uvs;
    for (const uint32_t size : mesh.strand_sizes) {
        for (uint32_t i = 0; i < size; ++i)
            uvs.emplace_back(static_cast<float>(i) / static_cast<float>(std::max(size, 2U) - 1), 0.5f, 0, 1);
    }
    uvs.resize(mesh.positions.size(), vec4(0));
    return uvs;
}

}  // namespace blitray
