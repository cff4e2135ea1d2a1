#include "pack/dicing/dicer.h"

#include <algorithm>
#include <array>

#include <tbb/parallel_sort.h>

#include "pack/dicing/limit_surface.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

// A float has no more bits to tell places on a face apart.
constexpr int kMostRounds = 22;

Cost cost_of_facets(double count) {
    constexpr double kPeakBytes = 200;
    return {0, count, count * kPeakBytes};
}

// How many triangles this one, in view space, is cut into. It is taken apart only until the gauge is even across it.
double count_facets(const std::array<vec3, 3>& p, const EdgeGauge& gauge, int levels, int depth = 0) {
    const vec3 center = (p[0] + p[1] + p[2]) / 3.0f;
    const float longest = max(length(p[1] - p[0]), max(length(p[2] - p[1]), length(p[0] - p[2])));
    const float allowed = gauge.longest_at(center);
    const bool is_even =
        gauge.dicing.edge_pixels == 0 || gauge.projection == Projection::orthographic || 4 * longest < length(center);
    if (is_even || longest <= allowed || depth == kMostRounds) {
        const double twice_area = length(cross(p[1] - p[0], p[2] - p[0]));
        return std::max({std::ldexp(1.0, 2 * levels), 2 * twice_area / allowed / allowed,
                         static_cast<double>(longest / allowed), 1.0});
    }
    const std::array middle = {0.5f * (p[0] + p[1]), 0.5f * (p[1] + p[2]), 0.5f * (p[2] + p[0])};
    double count = count_facets(middle, gauge, levels - 1, depth + 1);
    for (int c = 0; c < 3; ++c)
        count += count_facets({p[c], middle[c], middle[(c + 2) % 3]}, gauge, levels - 1, depth + 1);
    return count;
}

class Dicer {
public:
    Dicer(const Cage& cage, const EdgeGauge& gauge, bool is_sphere)
        : cage_(cage), gauge_(gauge), is_sphere_(is_sphere), vertices_(cage.vertices), mesh_(vertices_.attributes) {
        if (cage.scheme != Subdivision::flat) limit_.emplace(cage);
    }

    DicedCage dice() {
        const bool has_centers = cage_.scheme == Subdivision::catmull_clark;
        for (uint32_t face = 0; face < cage_.face_count(); ++face) has_centers ? add_sectors(face) : add_triangle(face);
        place_vertices(0);
        // The centres are half of Catmull-Clark's first level, and the middles of the cage's edges the other.
        if (has_centers) halve([](const Facet& /*facet*/, int side) { return side == 0; });
        for (int level = has_centers ? 1 : 0; level < gauge_.dicing.levels; ++level)
            halve([](const Facet& /*facet*/, int /*side*/) { return true; });
        const auto is_too_long = [&](const Facet& facet, int side) {
            const vec3 a = gauge_.to_view * vec4(mesh_.positions[facet.vertices[side]], 1);
            const vec3 b = gauge_.to_view * vec4(mesh_.positions[facet.vertices[(side + 1) % 3]], 1);
            return length(a - b) >
                   min(gauge_.longest_at(0.5f * (a + b)), min(gauge_.longest_at(a), gauge_.longest_at(b)));
        };
        for (int round = 0; round < kMostRounds && gauge_.dicing.has_size() && halve(is_too_long);) ++round;

        DicedCage diced{std::move(vertices_), {}, {}};
        diced.triangles.reserve(facets_.size());
        diced.triangle_parts.reserve(facets_.size());
        for (const Facet& facet : facets_) {
            diced.triangles.push_back(facet.vertices);
            diced.triangle_parts.push_back(cage_.face_parts[facet.face]);
        }
        return diced;
    }

private:
    static constexpr uint32_t kWhole = ~0U;

    struct Facet {
        glm::uvec3 vertices;
        uint32_t face, sector;
        std::array<vec2, 3> weights = {vec2(0, 0), vec2(1, 0), vec2(0, 1)};  // as in FacePlace
    };

    // Its vertices are in the order of their points.
    struct Side {
        std::pair<uint32_t, uint32_t> points;
        uint32_t low, high;
        uint32_t place;  // three for each facet

        auto operator<=>(const Side&) const = default;
    };

    void add_triangle(uint32_t face) {
        const std::span corners = cage_.face(face);
        facets_.push_back({{corners[0], corners[1], corners[2]}, face, 0});
    }

    void add_sectors(uint32_t face) {
        const std::span corners = cage_.face(face);
        const auto add_mean = [&]<class T>(std::vector<T>& values) {
            if (values.empty()) return;
            T sum(0);
            for (const uint32_t corner : corners) sum += values[corner];
            values.push_back(sum / static_cast<float>(corners.size()));
        };
        for_each_attribute(add_mean, mesh_);
        for (uint32_t i = 0; i < corners.size(); ++i)
            facets_.push_back({{corners[i], corners[(i + 1) % corners.size()], vertices_.points.size()}, face, i});
        vertices_.points.push_back(vertices_.point_count++);
        vertices_.fans.push_back(vertices_.fan_count++);
    }

    // Moves those from `first` on to the surface. All that share a point get the very same position.
    void place_vertices(uint32_t first) {
        const size_t count = vertices_.points.size() - first;
        if (is_sphere_) {
            const float radius = length(mesh_.positions[0]);
            for_range(count, [&](size_t i) { mesh_.positions[first + i] = unit(mesh_.positions[first + i]) * radius; });
        }
        if (!limit_) return;
        std::vector<FacePlace> places;
        std::vector<uint32_t> placed;
        std::vector<bool> is_listed(count);
        for (const Facet& facet : facets_) {
            for (int c = 0; c < 3; ++c) {
                if (facet.vertices[c] < first || is_listed[facet.vertices[c] - first]) continue;
                is_listed[facet.vertices[c] - first] = true;
                places.push_back({facet.face, facet.sector, facet.weights.at(c)});
                placed.push_back(facet.vertices[c]);
            }
        }
        const std::vector<LimitPoint> found = limit_->at(places);
        std::vector<vec3> positions(vertices_.point_count);
        for (size_t i = 0; i < placed.size(); ++i) positions[vertices_.points[placed[i]]] = found[i].position;
        for (size_t i = 0; i < placed.size(); ++i) {
            mesh_.positions[placed[i]] = positions[vertices_.points[placed[i]]];
            if (found[i].normal != vec3(0)) mesh_.normals[placed[i]] = found[i].normal;
        }
    }

    template <class Choose>
    std::vector<Side> sides_where(Choose is_chosen) const {
        std::vector<uint8_t> chosen(3 * facets_.size());
        for_range(chosen.size(),
                  [&](size_t i) { chosen[i] = is_chosen(facets_[i / 3], static_cast<int>(i % 3)) ? 1 : 0; });
        const size_t count = std::ranges::count(chosen, 1);
        Budget().foresee(cost_of_facets(static_cast<double>(facets_.size() + count)), {});
        std::vector<Side> sides;
        sides.reserve(count);
        for (uint32_t i = 0; i < chosen.size(); ++i) {
            if (chosen[i] == 0) continue;
            uint32_t a = facets_[i / 3].vertices[static_cast<int>(i % 3)];
            uint32_t b = facets_[i / 3].vertices[static_cast<int>((i + 1) % 3)];
            if (vertices_.points[a] > vertices_.points[b]) std::swap(a, b);
            sides.push_back({{vertices_.points[a], vertices_.points[b]}, a, b, i});
        }
        tbb::parallel_sort(sides);
        return sides;
    }

    // Returns the vertex in the middle of each side of each facet, if it gets one.
    std::vector<uint32_t> add_middles(const std::vector<Side>& sides) {
        std::vector<uint32_t> middles(3 * facets_.size(), kWhole);
        std::vector<glm::uvec2> ends;
        const auto fans_of = [&](const Side& side) {
            return std::pair(vertices_.fans[side.low], vertices_.fans[side.high]);
        };
        for (size_t i = 0; i < sides.size(); ++i) {
            const Side& side = sides[i];
            const bool is_new_point = i == 0 || side.points != sides[i - 1].points;
            vertices_.point_count += is_new_point ? 1 : 0;
            vertices_.fan_count += is_new_point || fans_of(side) != fans_of(sides[i - 1]) ? 1 : 0;
            if (is_new_point || ends.back() != glm::uvec2(side.low, side.high)) {
                ends.emplace_back(side.low, side.high);
                vertices_.points.push_back(vertices_.point_count - 1);
                vertices_.fans.push_back(vertices_.fan_count - 1);
            }
            middles[side.place] = vertices_.points.size() - 1;
        }
        const auto add_means = [&](auto& values) {
            const size_t first = values.size();
            if (first == 0) return;
            values.resize(first + ends.size());
            for_range(ends.size(),
                      [&](size_t i) { values[first + i] = 0.5f * (values[ends[i].x] + values[ends[i].y]); });
        };
        for_each_attribute(add_means, mesh_);
        return middles;
    }

    // Appends its two, three or four pieces, or else itself.
    void cut(const Facet& facet, const uint32_t* middles, std::vector<Facet>& pieces) const {
        // Corners are 0 to 2, and the middles after them 3 to 5.
        const auto add = [&](std::initializer_list<glm::ivec3> triangles) {
            for (const glm::ivec3& corners : triangles) {
                Facet& piece = pieces.emplace_back(facet);
                for (int c = 0; c < 3; ++c) {
                    const int at = corners[c] % 3;
                    const bool is_middle = corners[c] >= 3;
                    piece.vertices[c] = is_middle ? middles[at] : facet.vertices[at];
                    piece.weights.at(c) =
                        0.5f * (facet.weights.at(at) + facet.weights.at(is_middle ? (at + 1) % 3 : at));
                }
            }
        };
        const auto whole_sides = std::count(middles, middles + 3, kWhole);
        if (whole_sides == 3) return pieces.push_back(facet);
        if (whole_sides == 0) return add({{0, 3, 5}, {3, 4, 5}, {3, 1, 4}, {5, 4, 2}});
        // The side from a to b is the odd one.
        int a = 0;
        while ((middles[a] == kWhole) != (whole_sides == 1)) ++a;
        const int b = (a + 1) % 3;
        const int c = (a + 2) % 3;
        if (whole_sides == 2) return add({{a, 3 + a, c}, {3 + a, b, c}});
        const auto distance = [&](int corner, int side) {
            return length(mesh_.positions[facet.vertices[corner]] - mesh_.positions[middles[side]]);
        };
        if (distance(a, b) < distance(b, c)) return add({{a, b, 3 + b}, {a, 3 + b, 3 + c}, {3 + b, c, 3 + c}});
        add({{a, b, 3 + c}, {b, 3 + b, 3 + c}, {3 + b, c, 3 + c}});
    }

    // Returns whether any side was chosen.
    template <class Choose>
    bool halve(Choose is_chosen) {
        const auto first = static_cast<uint32_t>(vertices_.points.size());
        const std::vector<uint32_t> middles = add_middles(sides_where(is_chosen));
        if (vertices_.points.size() == first) return false;
        std::vector<Facet> pieces;
        pieces.reserve(4 * facets_.size() - std::ranges::count(middles, kWhole));
        for (size_t i = 0; i < facets_.size(); ++i) cut(facets_[i], &middles[3 * i], pieces);
        facets_ = std::move(pieces);
        place_vertices(first);
        return true;
    }

    const Cage& cage_;
    const EdgeGauge& gauge_;
    bool is_sphere_;
    Vertices vertices_;
    Mesh& mesh_;
    std::optional<LimitSurface> limit_;
    std::vector<Facet> facets_;
};

}  // namespace

float EdgeGauge::longest_at(vec3 point) const {
    // What is outside the picture is seen only in shadows and reflections.
    constexpr float kCoarsestOutside = 8;
    const float by_length = dicing.edge_length > 0 ? dicing.edge_length : kFar;
    if (dicing.edge_pixels == 0) return by_length;
    const bool is_parallel = projection == Projection::orthographic;
    float size = dicing.edge_pixels * pixel * (is_parallel ? 1 : length(point));
    if (is_parallel || projection == Projection::perspective) {
        const vec2 seen = is_parallel ? vec2(point) : vec2(point) / max(-point.z, 1e-20f);
        const vec2 beyond = glm::max(window_low - seen, seen - window_high) / (window_high - window_low);
        size *= clamp(1 + 16 * max(beyond.x, beyond.y), 1, kCoarsestOutside);
    }
    return min(size, by_length);
}

Cost cost_of_dicing(const Cage& cage, const EdgeGauge& gauge) {
    const bool has_centers = cage.scheme == Subdivision::catmull_clark;
    const int levels = has_centers ? std::max(gauge.dicing.levels, 1) : gauge.dicing.levels;
    double count = 0;
    for (uint32_t face = 0; face < cage.face_count() && count <= kSceneLimits.triangles; ++face) {
        const std::span corners = cage.face(face);
        const auto at = [&](size_t i) {
            return vec3(gauge.to_view * vec4(cage.vertices.attributes.positions[corners[i]], 1));
        };
        double by_size = 0;
        for (size_t i = 2; gauge.dicing.has_size() && i < corners.size(); ++i)
            by_size += count_facets({at(0), at(i - 1), at(i)}, gauge, levels);
        count += std::max(by_size, std::ldexp(has_centers ? 0.5 * static_cast<double>(corners.size()) : 1, 2 * levels));
    }
    return cost_of_facets(count);
}

DicedCage dice(const Cage& cage, const EdgeGauge& gauge, bool is_sphere) {
    return Dicer(cage, gauge, is_sphere).dice();
}

}  // namespace blitray
