#include "formats/pbrt/curves.h"

#include <fmt/format.h>

namespace blitray {
namespace {

// The same curve by cubic Bezier points.
std::vector<vec3> from_quadratic(const std::vector<vec3>& points, bool is_bspline) {
    std::vector<vec3> cubic;
    for (size_t i = 0; i + 2 < points.size(); i += is_bspline ? 1 : 2) {
        const vec3 middle = points[i + 1];
        const vec3 start = blend(points[i], middle, is_bspline ? 0.5f : 0);
        const vec3 end = blend(points[i + 2], middle, is_bspline ? 0.5f : 0);
        if (cubic.empty()) cubic.push_back(start);
        cubic.insert(cubic.end(), {blend(start, middle, 2.0f / 3), blend(end, middle, 2.0f / 3), end});
    }
    return cubic;
}

}  // namespace

Mesh read_pbrt_curve(const Parameters& p, const Location& where, Warnings& warnings) {
    const auto degree = static_cast<size_t>(p.number("degree", 3, 2, 3));
    const std::string basis = p.text("basis", "bezier");
    const bool is_bspline = basis == "bspline";
    if (!is_bspline && basis != "bezier") p.find("basis")->refuse("'bezier' or 'bspline'");
    Mesh curve{.positions = p.list<3>("P")};
    if (curve.positions.size() <= degree || (!is_bspline && (curve.positions.size() - 1) % degree != 0))
        throw Error(where, fmt::format("a '{}' curve of degree {} cannot have {} points", basis, degree,
                                       curve.positions.size()));
    if (degree == 2) curve.positions = from_quadratic(curve.positions, is_bspline);
    curve.basis = is_bspline && degree == 3 ? CurveBasis::bspline : CurveBasis::bezier;
    curve.strand_sizes = {static_cast<uint32_t>(curve.positions.size())};

    const std::string type = p.text("type", "flat");
    curve.profile = type == "cylinder" ? CurveProfile::ribbon : CurveProfile::flat;
    if (type != "flat" && type != "cylinder")
        warnings.add(where, fmt::format("a '{}' curve is taken as a 'flat' one, which faces the ray", type));
    p.pass_over({"splitdepth"});

    // The width changes evenly along it. A B-spline starts at its second point.
    const float width = p.number("width", 1, 0, 1e15f);
    const vec2 radii = 0.5f * vec2(p.number("width0", width, 0, 1e15f), p.number("width1", width, 0, 1e15f));
    const float inset = curve.basis == CurveBasis::bspline ? 1 : 0;
    for (size_t i = 0; i < curve.positions.size(); ++i) {
        const float share =
            (static_cast<float>(i) - inset) / (static_cast<float>(curve.positions.size()) - 1 - 2 * inset);
        curve.radii.push_back(max(blend(radii.x, radii.y, share), 0));
    }
    return curve;
}

}  // namespace blitray
