// Splits by the surface area and orientation heuristic of Conty Estevez and Kulla 2018.
#include "pack/light_tree.h"

#include <algorithm>
#include <span>

#include <tbb/parallel_invoke.h>
#include <glm/matrix.hpp>

namespace blitray {
namespace {

constexpr int kBuckets = 12;
constexpr int kMaxDepth = 48;  // below this, lights are halved by count

LightBounds merged(LightBounds wide, LightBounds narrow) {
    if (narrow.intensity == 0) return wide;
    if (wide.intensity == 0) return narrow;
    if (narrow.spread > wide.spread) std::swap(wide, narrow);
    wide.box.grow(narrow.box);
    wide.intensity += narrow.intensity;
    wide.falloff = max(wide.falloff, narrow.falloff);
    if (wide.spread >= kPi) return wide;
    const float apart = atan2f(length(cross(wide.axis, narrow.axis)), dot(wide.axis, narrow.axis));
    if (apart + narrow.spread <= wide.spread) return wide;
    const float spread = 0.5f * (wide.spread + apart + narrow.spread);
    const float turn = spread - wide.spread;
    wide.axis = frame_around(wide.axis, narrow.axis).to_world({sinf(turn), 0, cosf(turn)});
    wide.spread = min(spread, kPi);
    return wide;
}

float cost_of(const LightBounds& bounds) {
    const float reach = min(bounds.spread + bounds.falloff, kPi);
    const float s = bounds.spread;
    const float directions =
        2 * kPi * (1 - cosf(s)) + 0.5f * kPi * (2 * (reach - s) * sinf(s) - cosf(s - 2 * reach) + cosf(s));
    // The squared radius, not the box's area, since the kernel bounds a node by its sphere.
    return bounds.intensity * max(directions, 1e-3f) * square(bounds.box.radius());
}

// Returns how many lights go left, after moving them to the front.
size_t partition_lights(std::span<LightBounds> lights) {
    Bounds centers;
    for (const LightBounds& light : lights) centers.grow(light.box.center());
    const auto bucket_of = [&](const LightBounds& light, int axis) {
        const float share = (light.box.center()[axis] - centers.low[axis]) / (centers.high[axis] - centers.low[axis]);
        return static_cast<int>(clamp(share * kBuckets, 0, kBuckets - 1));
    };
    float best = INFINITY;
    int best_axis = -1;
    int best_bucket = 0;
    for (int axis = 0; axis < 3; ++axis) {
        if (centers.high[axis] == centers.low[axis]) continue;
        LightBounds buckets[kBuckets];
        for (const LightBounds& light : lights)
            buckets[bucket_of(light, axis)] = merged(buckets[bucket_of(light, axis)], light);
        LightBounds from[kBuckets + 1];
        for (int i = kBuckets - 1; i > 0; --i) from[i] = merged(from[i + 1], buckets[i]);
        LightBounds before;
        for (int i = 1; i < kBuckets; ++i) {
            if (buckets[i - 1].intensity == 0) continue;
            before = merged(before, buckets[i - 1]);
            const float cost = cost_of(before) + cost_of(from[i]);
            if (from[i].intensity == 0 || !(cost < best)) continue;
            best = cost;
            best_axis = axis;
            best_bucket = i;
        }
    }
    if (best_axis < 0) return lights.size() / 2;
    return std::partition(lights.begin(), lights.end(),
                          [&](const LightBounds& light) { return bucket_of(light, best_axis) < best_bucket; }) -
           lights.begin();
}

// The margins keep rounding from ruling out a light that can be seen.
void set_bounds(LightNode& node, const LightBounds& bounds) {
    store(node.center, bounds.box.center());
    node.radius = 1.0001f * bounds.box.radius();
    store(node.axis, bounds.axis);
    node.intensity = bounds.intensity;
    node.cos_spread = cosf(min(bounds.spread + 1e-3f, kPi));
    node.cos_falloff = cosf(min(bounds.falloff + 1e-2f, kPi / 2));
}

// Its box is only the centre.
LightBounds bounds_of(const LightNode& node) {
    const vec3 center = to_vec3(node.center);
    return {{center, center}, to_vec3(node.axis), acosf(node.cos_spread), acosf(node.cos_falloff), node.intensity};
}

// Sets the node's sphere to the least that holds both of theirs.
void enclose(LightNode& node, const LightNode& a, const LightNode& b) {
    const vec3 between = to_vec3(b.center) - to_vec3(a.center);
    const float distance = length(between);
    const float start = min(-a.radius, distance - b.radius);
    const float end = max(a.radius, distance + b.radius);
    const vec3 center = to_vec3(a.center) + unit_or(between, vec3(0)) * (0.5f * (start + end));
    store(node.center, center);
    node.radius = 0.50005f * (end - start) + 4 * kEpsilon * max_component(absolute(center));
}

struct LightTreeBuilder {
    std::vector<LightNode> nodes;
    std::vector<Light>& lights;

    // A subtree of n lights uses the 2n - 2 nodes from `first_free`.
    LightBounds build(std::span<LightBounds> group, int32_t index, int32_t parent, int32_t first_free, int depth) {
        LightBounds bounds = group[0];
        if (group.size() == 1) {
            lights[bounds.light].tree_leaf = index;
        } else {
            const size_t count = group.size() == 2 || depth >= kMaxDepth ? group.size() / 2 : partition_lights(group);
            LightBounds right;
            const auto build_left = [&] {
                bounds = build(group.first(count), first_free, index, first_free + 2, depth + 1);
            };
            const auto build_right = [&] {
                right = build(group.subspan(count), first_free + 1, index, first_free + static_cast<int32_t>(2 * count),
                              depth + 1);
            };
            if (group.size() > 1024) {
                tbb::parallel_invoke(build_left, build_right);
            } else {
                build_left();
                build_right();
            }
            bounds = merged(bounds, right);
        }
        LightNode& node = nodes[index];
        set_bounds(node, bounds);
        node.child = group.size() == 1 ? ~bounds.light : first_free;
        node.parent = parent;
        return bounds;
    }
};

}  // namespace

std::vector<LightNode> build_light_tree(std::vector<LightBounds> bounds, std::vector<Light>& lights) {
    std::erase_if(bounds, [](const LightBounds& light) { return !(light.intensity > 0); });
    if (bounds.empty()) return {};
    LightTreeBuilder builder{std::vector<LightNode>(2 * bounds.size() - 1), lights};
    builder.build(bounds, 0, kNone, 1, 0);
    return std::move(builder.nodes);
}

void LightTreeRefit::set(int32_t index, const LightNode& node) {
    changes_.set(nodes_, index, node);
    if (node.parent != kNone) stale_.insert(node.parent);
}

void LightTreeRefit::set_leaf(int32_t index, const LightBounds& bounds) {
    LightNode node = nodes_[index];
    set_bounds(node, bounds);
    set(index, node);
}

void LightTreeRefit::set_moved(int32_t index, LightNode built, const glm::dmat4& motion, int32_t child) {
    const glm::dmat3 linear(motion);
    const glm::dmat3 squared = transpose(linear) * linear;
    const double scale2 = (squared[0][0] + squared[1][1] + squared[2][2]) / 3;
    const glm::dmat3 skew = squared - glm::dmat3(scale2);
    const double distortion = length(skew[0]) + length(skew[1]) + length(skew[2]);
    const vec3 center = motion * glm::dvec4(to_vec3(built.center), 1);
    store(built.center, center);
    built.radius = built.radius * static_cast<float>(std::sqrt(scale2 + distortion)) +
                   4 * kEpsilon * max_component(absolute(center));
    store(built.axis, unit_or(transpose(inverse(linear)) * glm::dvec3(to_vec3(built.axis)), vec3(0, 1, 0)));
    // An uneven scale changes the angles between normals.
    if (distortion > 1e-4 * scale2) built.cos_spread = -1;
    built.intensity = min(built.intensity * static_cast<float>(scale2), 1e28f);
    built.child = child;
    set(index, built);
}

// Children follow their parents, so the last stale node has none that is stale.
void LightTreeRefit::finish() {
    while (!stale_.empty()) {
        const int32_t index = stale_.extract(std::prev(stale_.end())).value();
        LightNode node = nodes_[index];
        const LightNode& left = nodes_[node.child];
        const LightNode& right = nodes_[node.child + 1];
        set_bounds(node, merged(bounds_of(left), bounds_of(right)));
        enclose(node, left.intensity > 0 ? left : right, right.intensity > 0 ? right : left);
        set(index, node);
    }
}

std::map<Index, std::vector<int32_t>> subtrees_of_colliders(const std::vector<LightNode>& nodes,
                                                            const std::vector<Light>& lights,
                                                            const std::function<bool(Index)>& is_wanted) {
    std::map<Index, std::vector<int32_t>> subtrees;
    std::vector<Index> owners(nodes.size());  // none where there are several
    const auto add = [&](int32_t index) {
        if (owners[index] != kNone && is_wanted(owners[index])) subtrees[owners[index]].push_back(index);
    };
    for (size_t i = nodes.size(); i-- > 0;) {
        const int32_t child = nodes[i].child;
        owners[i] = child < 0 ? lights[~child].collider : (owners[child] == owners[child + 1] ? owners[child] : kNone);
        if (child < 0 || owners[i] != kNone) continue;
        add(child);
        add(child + 1);
    }
    if (!nodes.empty()) add(0);
    return subtrees;
}

}  // namespace blitray
