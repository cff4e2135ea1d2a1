#include "accel/triangle_pairs.h"

#include <memory>

#include <tbb/parallel_sort.h>

#include "accel/box.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

bool has_area(const TriangleCorners& t) {
    return cross(glm::dvec3(t[1]) - glm::dvec3(t[0]), glm::dvec3(t[2]) - glm::dvec3(t[0])) != glm::dvec3(0);
}

Box box_around(const TriangleCorners& t) {
    Box box;
    for (const vec3 corner : t) box.grow(to_simd(corner));
    return box;
}

// Edge e runs from corner e to the next.
vec3 edge_end(const TriangleCorners& t, int edge) { return t[(edge + 1) % 3]; }

uint8_t longest_edge(const TriangleCorners& t) {
    return largest_axis({length_squared(t[1] - t[0]), length_squared(t[2] - t[1]), length_squared(t[0] - t[2])});
}

// Adding zero makes -0 and 0 alike.
uint32_t hash_of(vec3 point) {
    const auto bits = bit_cast<glm::uvec3>(point + 0.0f);
    return hash(hash(hash(bits.x), bits.y), bits.z);
}

// The halves of a quad share their longest edge, so those are joined first. Most files put them next to each other.
class MeshPairer {
public:
    MeshPairer(size_t first, size_t count, const std::function<TriangleCorners(size_t)>& triangle_at)
        : corners_(new TriangleCorners[count]), links_(count) {
        for_range(count, [&](size_t i) {
            corners_[i] = triangle_at(first + i);
            links_[i] = {has_area(corners_[i]) ? kSingle : kLeftOut, longest_edge(corners_[i])};
        });
        for (uint32_t i = 1; i < count; ++i) try_join(i - 1, links_[i - 1].edge, i, links_[i].edge);
        join_far_apart();
        for (uint32_t i = 1; i < count; ++i) {
            for (uint8_t edges = 0; edges < 9 && are_single(i - 1, i); ++edges)
                try_join(i - 1, edges / 3, i, edges % 3);
        }
        for (uint32_t i = 0; i < count; ++i) {
            if (links_[i].partner != kLeftOut && links_[i].partner > i) leaders_.push_back(i);
        }
    }

    size_t pair_count() const { return leaders_.size(); }

    void write(uint32_t first_triangle, PairCorners* corners, PairMembers* members) const {
        for_range(leaders_.size(), [&](size_t i) {
            const uint32_t own = leaders_[i];
            const uint32_t other = links_[own].partner == kSingle ? own : links_[own].partner;
            members[i] = {{first_triangle + own, first_triangle + other},
                          {static_cast<uint8_t>((links_[own].edge + 1) % 3), links_[other].edge}};
            corners[i] = corners_of(members[i], corners_[own], corners_[other]);
        });
    }

private:
    static constexpr uint32_t kSingle = 0xffffffffu;
    static constexpr uint32_t kLeftOut = kSingle - 1;

    struct Link {
        uint32_t partner;
        uint8_t edge;  // the one that they share; until then, the longest
    };

    bool are_single(uint32_t a, uint32_t b) const {
        return links_[a].partner == kSingle && links_[b].partner == kSingle;
    }

    // Not if more rays would meet the box around both than their two boxes.
    void try_join(uint32_t a, uint8_t edge_a, uint32_t b, uint8_t edge_b) {
        if (!are_single(a, b)) return;
        const TriangleCorners& first = corners_[a];
        const TriangleCorners& second = corners_[b];
        if (first[edge_a] != edge_end(second, edge_b) || second[edge_b] != edge_end(first, edge_a)) return;
        const Box box_a = box_around(first);
        const Box box_b = box_around(second);
        if (!(merged(box_a, box_b).area() < box_a.area() + box_b.area())) return;
        links_[a] = {b, edge_a};
        links_[b] = {a, edge_b};
    }

    // Some exporters write the first halves of all quads, and then the second ones.
    void join_far_apart() {
        std::vector<uint64_t> singles;  // a hash of the longest edge, above the triangle
        for (uint32_t i = 0; i < links_.size(); ++i) {
            if (links_[i].partner == kSingle) singles.push_back(i);
        }
        for_range(singles.size(), [&](size_t k) {
            const TriangleCorners& t = corners_[singles[k]];
            const uint8_t edge = links_[singles[k]].edge;
            singles[k] |= uint64_t{hash_of(t[edge]) + hash_of(edge_end(t, edge))} << 32;
        });
        tbb::parallel_sort(singles);
        for (size_t k = 1; k < singles.size(); ++k) {
            const auto a = static_cast<uint32_t>(singles[k - 1]);
            const auto b = static_cast<uint32_t>(singles[k]);
            if (singles[k - 1] >> 32 == singles[k] >> 32) try_join(a, links_[a].edge, b, links_[b].edge);
        }
    }

    std::unique_ptr<TriangleCorners[]> corners_;
    std::vector<Link> links_;
    std::vector<uint32_t> leaders_;  // the first triangle of each pair
};

}  // namespace

PairCorners corners_of(const PairMembers& members, const TriangleCorners& first, const TriangleCorners& second) {
    const auto [a, b] = members.first_corner;
    const bool is_single = members.triangles[0] == members.triangles[1];
    return {first[a], first[(a + 1) % 3], first[(a + 2) % 3], is_single ? first[a] : second[(b + 2) % 3]};
}

TrianglePairs pair_up(std::span<const size_t> mesh_ends, const std::function<TriangleCorners(size_t)>& triangle_at) {
    const auto first_of = [&](size_t mesh) { return mesh == 0 ? 0 : mesh_ends[mesh - 1]; };
    std::vector<std::unique_ptr<MeshPairer>> meshes(mesh_ends.size());
    tbb::parallel_for(size_t{0}, meshes.size(), [&](size_t i) {
        meshes[i] = std::make_unique<MeshPairer>(first_of(i), mesh_ends[i] - first_of(i), triangle_at);
    });

    std::vector<size_t> starts = {0};
    for (const auto& mesh : meshes) starts.push_back(starts.back() + mesh->pair_count());
    TrianglePairs all{std::vector<PairCorners>(starts.back()), std::vector<PairMembers>(starts.back())};
    tbb::parallel_for(size_t{0}, meshes.size(), [&](size_t i) {
        meshes[i]->write(first_of(i), all.corners.data() + starts[i], all.members.data() + starts[i]);
    });
    return all;
}

}  // namespace blitray
