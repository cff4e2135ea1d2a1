#include "formats/ear_clipping.h"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <utility>

namespace blitray {
namespace {

using glm::dvec2;
using Ear = std::array<dvec2, 3>;

double turn(dvec2 a, dvec2 b, dvec2 c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

// The corners that are not convex, as a k-d tree. Only such a corner can lie inside an ear.
class Blockers {
public:
    Blockers(const std::vector<dvec2>& points, const std::vector<uint32_t>& corners) : points_(points) {
        for (const uint32_t corner : corners) nodes_.push_back({corner, {}, {}});
        build(nodes_);
    }

    // One that lies in the triangle or on its edge, is not at one of its corners, and has not been clipped.
    std::optional<uint32_t> find_in(const Ear& triangle, const std::vector<bool>& is_clipped) {
        return search(nodes_, triangle, is_clipped);
    }

private:
    // The node in the middle of a range stands for all of it.
    struct TreeNode {
        uint32_t corner;
        dvec2 low, high;
        bool is_empty = false;  // all of its range has been clipped
    };

    static TreeNode& root_of(std::span<TreeNode> range) { return range[range.size() / 2]; }
    static std::array<std::span<TreeNode>, 2> halves_of(std::span<TreeNode> range) {
        return {range.first(range.size() / 2), range.subspan(range.size() / 2 + 1)};
    }
    static bool is_empty(std::span<TreeNode> range) { return range.empty() || root_of(range).is_empty; }

    void build(std::span<TreeNode> range) {
        if (range.empty()) return;
        dvec2 low = points_[range[0].corner];
        dvec2 high = low;
        for (const TreeNode& node : range) {
            low = glm::min(low, points_[node.corner]);
            high = glm::max(high, points_[node.corner]);
        }
        const int axis = high.x - low.x >= high.y - low.y ? 0 : 1;
        std::ranges::nth_element(range, range.begin() + std::ssize(range) / 2, {},
                                 [&](const TreeNode& node) { return points_[node.corner][axis]; });
        root_of(range).low = low;
        root_of(range).high = high;
        for (const std::span<TreeNode> half : halves_of(range)) build(half);
    }

    // For a box that is one point, this is the exact test.
    static bool may_block(const Ear& t, dvec2 low, dvec2 high) {
        if (low == high && std::ranges::count(t, low) > 0) return false;
        for (size_t i = 0; i < 3; ++i) {
            const dvec2 a = t[i];
            const dvec2 b = t[(i + 1) % 3];
            if (turn(a, b, {b.y > a.y ? low.x : high.x, b.x > a.x ? high.y : low.y}) < 0) return false;
        }
        // A triangle without area counts as its whole line.
        return turn(t[0], t[1], t[2]) == 0 || (all(lessThanEqual(low, glm::max(glm::max(t[0], t[1]), t[2]))) &&
                                               all(greaterThanEqual(high, glm::min(glm::min(t[0], t[1]), t[2]))));
    }

    std::optional<uint32_t> search(std::span<TreeNode> range, const Ear& triangle,
                                   const std::vector<bool>& is_clipped) {
        if (is_empty(range)) return std::nullopt;
        TreeNode& root = root_of(range);
        if (!may_block(triangle, root.low, root.high)) return std::nullopt;
        const dvec2 point = points_[root.corner];
        if (!is_clipped[root.corner] && may_block(triangle, point, point)) return root.corner;
        for (const std::span<TreeNode> half : halves_of(range)) {
            if (const std::optional<uint32_t> found = search(half, triangle, is_clipped)) return found;
        }
        root.is_empty = is_clipped[root.corner] && std::ranges::all_of(halves_of(range), is_empty);
        return std::nullopt;
    }

    const std::vector<dvec2>& points_;
    std::vector<TreeNode> nodes_;
};

}  // namespace

std::vector<glm::uvec3> clip_ears(const std::vector<dvec2>& points) {
    const auto count = static_cast<uint32_t>(points.size());
    std::vector<uint32_t> next(count);
    std::vector<uint32_t> previous(count);
    std::vector<uint32_t> not_convex;
    // A corner that is no ear is only tried again when a neighbour, or the corner that blocks it, has been clipped.
    std::set<uint32_t> untried;
    std::vector<std::vector<uint32_t>> blocked_by(count);
    std::vector<bool> is_clipped(count);
    for (uint32_t i = 0; i < count; ++i) {
        next[i] = (i + 1) % count;
        previous[i] = (i + count - 1) % count;
        if (turn(points[previous[i]], points[i], points[next[i]]) <= 0) not_convex.push_back(i);
        untried.insert(untried.end(), i);
    }
    Blockers blockers(points, not_convex);
    const auto first_ear_from = [&](uint32_t start) -> std::optional<uint32_t> {
        for (auto place = untried.lower_bound(start); !untried.empty(); place = untried.erase(place)) {
            if (place == untried.end()) place = untried.begin();
            const uint32_t tip = *place;
            const Ear ear = {points[previous[tip]], points[tip], points[next[tip]]};
            if (is_clipped[tip] || !(turn(ear[0], ear[1], ear[2]) >= 0)) continue;
            const std::optional<uint32_t> blocker = blockers.find_in(ear, is_clipped);
            if (!blocker) return tip;
            blocked_by[*blocker].push_back(tip);
        }
        return std::nullopt;
    };

    std::vector<glm::uvec3> triangles;
    bool is_tangled = false;  // a polygon that crosses itself may have no ear; then any corner will do
    for (uint32_t tip = 1; triangles.size() + 2 < count; tip = next[tip]) {
        const std::optional<uint32_t> ear = is_tangled ? std::nullopt : first_ear_from(tip);
        is_tangled = !ear;
        tip = ear.value_or(tip);
        triangles.emplace_back(previous[tip], tip, next[tip]);
        next[previous[tip]] = next[tip];
        previous[next[tip]] = previous[tip];
        is_clipped[tip] = true;
        untried.insert({previous[tip], next[tip]});
        for (const uint32_t freed : std::exchange(blocked_by[tip], {})) untried.insert(freed);
    }
    return triangles;
}

}  // namespace blitray
