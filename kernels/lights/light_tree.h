// Choosing one of many lights by how much it may give to a point (Conty Estevez and Kulla 2018).
#pragma once

#include "kernels/geometry/transform.h"
#include "kernels/sampling/warp.h"
#include "kernels/scene_view.h"

namespace blitray {

// Where light is wanted.
struct Receiver {
    vec3 position;
    vec3 normal;  // of the side that can be lit, or zero for all round
};

// An angle in [0, pi].
struct Angle {
    float cosine, sine;

    BLITRAY_FN static Angle with_cosine(float c) { return {c, safe_sqrt(1 - c * c)}; }
    BLITRAY_FN static Angle with_sine(float s) { return {safe_sqrt(1 - s * s), s}; }

    // Stops at zero.
    BLITRAY_FN Angle reduced_by(Angle other) const {
        if (cosine >= other.cosine) return {1, 0};
        return {cosine * other.cosine + sine * other.sine, sine * other.cosine - cosine * other.sine};
    }
};

// Zero only if no light of the node can reach the receiver.
BLITRAY_FN float importance(const LightNode& node, const Receiver& receiver) {
    const vec3 from_center = receiver.position - to_vec3(node.center);
    const float distance2 = max(length_squared(from_center), 1e-30f);
    if (distance2 <= square(node.radius)) return node.intensity / max(distance2, 0.25f * square(node.radius));

    const float nearness = inverse_sqrt(distance2);
    const Angle size = Angle::with_sine(node.radius * nearness);
    const float facing = Angle::with_cosine(dot(from_center, to_vec3(node.axis)) * nearness)
                             .reduced_by(Angle::with_cosine(node.cos_spread))
                             .reduced_by(size)
                             .cosine;
    if (!(facing >= node.cos_falloff)) return 0;
    const bool sided = length_squared(receiver.normal) > 0;
    const float incidence =
        sided ? Angle::with_cosine(-dot(from_center, receiver.normal) * nearness).reduced_by(size).cosine : 1;
    return node.intensity * facing * max(incidence, 0) * square(nearness);
}

struct LightChoice {
    int32_t light;
    float probability;  // zero: none can reach the receiver
};

// Goes down from a node's `child` to a leaf, or to children that have moved, and returns that `child`. It stretches u
// for reuse.
BLITRAY_FN LightChoice descend_from(const SceneView& scene, int32_t child, const Receiver& receiver, float& u) {
    float probability = 1;
    while (child >= 0 && !has_moved_children(child)) {
        const LightNode left = fetch(scene.light_tree[child]);
        const LightNode right = fetch(scene.light_tree[child + 1]);
        const float left_importance = importance(left, receiver);
        const float right_importance = importance(right, receiver);
        const float total = left_importance + right_importance;
        if (!(total > 0)) return {~0, 0};
        const bool go_left = choose(u, left_importance / total);
        probability *= (go_left ? left_importance : right_importance) / total;
        child = go_left ? left.child : right.child;
    }
    return {child, probability};
}

BLITRAY_FN Receiver where_built(const MovedLights& moved, const Receiver& receiver) {
    return {transform_point(moved.to_built, receiver.position),
            unit_or(Matrix3(moved.normal_to_built, 3) * receiver.normal, vec3(0))};
}

struct MovedChoice {
    LightChoice choice;
    float u;
};

BLITRAY_COLD_FN MovedChoice descend_moved(const SceneView& scene, int32_t child, Receiver receiver, float u) {
    const MovedLights& moved = scene.moved_lights[child - kMovedChildren];
    const LightChoice choice = descend_from(scene, moved.child, where_built(moved, receiver), u);
    return {choice, u};
}

// Stretches u for reuse.
template <Features Mask = kFullShading>
BLITRAY_FN LightChoice descend_light_tree(const SceneView& scene, const Receiver& receiver, float& u) {
    const LightChoice upper = descend_from(scene, scene.light_tree[0].child, receiver, u);
    if (!has_any(Mask, kMovedLights) || upper.light < 0) return {~upper.light, upper.probability};
    const MovedChoice lower = descend_moved(scene, upper.light, receiver, u);
    u = lower.u;
    return {~lower.choice.light, upper.probability * lower.choice.probability};
}

// That a node is chosen over its sibling. The root is node 0, so the left one of two siblings is odd.
BLITRAY_FN float sibling_probability(const SceneView& scene, const Receiver& receiver, const LightNode& node,
                                     int32_t index) {
    const float own = importance(node, receiver);
    if (!(own > 0)) return 0;
    return own / (own + importance(fetch(scene.light_tree[index % 2 == 1 ? index + 1 : index - 1]), receiver));
}

BLITRAY_FN float light_tree_probability(const SceneView& scene, const Receiver& receiver, int32_t leaf) {
    float probability = 1;
    for (int32_t index = leaf; index > 0 && probability > 0;) {
        const LightNode node = fetch(scene.light_tree[index]);
        probability *= sibling_probability(scene, receiver, node, index);
        index = node.parent;
    }
    return probability;
}

// The same for a leaf of a mesh that has moved.
BLITRAY_FN float moved_leaf_probability(const SceneView& scene, const Receiver& receiver, int32_t leaf,
                                        const MovedLights& moved) {
    const Receiver built = where_built(moved, receiver);
    float probability = 1;
    for (; !has_moved_children(scene.light_tree[leaf].child); leaf = scene.light_tree[leaf].parent)
        probability *= sibling_probability(scene, built, scene.light_tree[leaf], leaf);
    return probability * light_tree_probability(scene, receiver, leaf);
}

}  // namespace blitray
