// Choosing one of many lights by how much it may give to a point (Conty Estevez and Kulla 2018).
#pragma once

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

// Stretches u for reuse.
BLITRAY_FN LightChoice descend_light_tree(const SceneView& scene, const Receiver& receiver, float& u) {
    int32_t child = scene.light_tree[0].child;
    float probability = 1;
    while (child >= 0) {
        const LightNode left = fetch(scene.light_tree[child]);
        const LightNode right = fetch(scene.light_tree[child + 1]);
        const float left_importance = importance(left, receiver);
        const float right_importance = importance(right, receiver);
        const float total = left_importance + right_importance;
        if (!(total > 0)) return {0, 0};
        const bool go_left = choose(u, left_importance / total);
        probability *= (go_left ? left_importance : right_importance) / total;
        child = go_left ? left.child : right.child;
    }
    return {~child, probability};
}

// The root is node 0, so the left one of two siblings is odd.
BLITRAY_FN float light_tree_probability(const SceneView& scene, const Receiver& receiver, int32_t leaf) {
    float probability = 1;
    for (int32_t index = leaf; index > 0;) {
        const LightNode node = fetch(scene.light_tree[index]);
        const float own = importance(node, receiver);
        if (!(own > 0)) return 0;
        probability *=
            own / (own + importance(fetch(scene.light_tree[index % 2 == 1 ? index + 1 : index - 1]), receiver));
        index = node.parent;
    }
    return probability;
}

}  // namespace blitray
