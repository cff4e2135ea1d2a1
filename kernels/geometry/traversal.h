// Two-level traversal of compressed 8-wide trees, as steps that a CPU runs in a loop and a warp runs in lockstep.
// Boxes err towards a hit and ties are settled by identity, so a hit depends on neither the tree nor the order.
#pragma once

#include "kernels/geometry/node_test.h"
#include "kernels/geometry/triangle.h"
#include "kernels/shading/alpha.h"

namespace blitray {

// The builder keeps every tree within this many levels.
constexpr int kMaxTreeDepth = 31;

enum class Query { closest_hit, any_hit };

// Children of one node that remain to be visited.
struct alignas(8) ChildGroup {
    uint32_t first;
    uint32_t bits;  // the node's mask in the upper half, and those of its bits that remain in the lower

    BLITRAY_FN bool pending() const { return (bits & 0xffffu) != 0; }

    // Returns the index of the child that has this bit.
    BLITRAY_FN uint32_t take(uint32_t bit) {
        bits ^= bit;
        return first + count_bits(bits >> 16 & (bit - 1));
    }
};

// A level a tree, two more for an instance's way back.
struct TraversalStack {
    ChildGroup groups[2 * kMaxTreeDepth + 2];
};

// Without TwoLevel it knows the flat tree alone, and needs far fewer registers.
template <Query Kind, bool TwoLevel, class NodeTest>
class Traversal {
public:
    Hit hit;

    // A traversal that has nothing to do.
    BLITRAY_FN void clear() {
        nodes_ = leaves_ = waiting_ = {0, 0};
        depth_ = 0;
        mesh_floor_ = kInObjectTree;
    }

    BLITRAY_FN void start(const SceneView& scene, TraversalStack& stack, const Ray& ray) {
        clear();
        hit = no_hit(ray.t_max);
        key_ = ray.key;
        instance_ = BLITRAY_NONE;
        aim(ray.origin, ray.direction);
        if constexpr (TwoLevel) {
            world_origin_ = ray.origin;
            world_direction_ = ray.direction;
            nodes_ = root_group(scene.trees.object_root);
            if (scene.trees.flat_root != BLITRAY_NONE) enter_mesh(stack, scene.trees.flat_root);
            for (size_t i = 0; i < scene.planes.size(); ++i) visit_shape(scene, scene.planes[i]);
        } else {
            nodes_ = root_group(scene.trees.flat_root);
        }
    }

    BLITRAY_FN bool has_leaf() const { return leaves_.pending(); }
    BLITRAY_FN bool has_node() const { return nodes_.pending(); }
    BLITRAY_FN bool busy() const { return has_leaf() || waiting_.pending() || has_node() || depth_ > 0; }

    // With nothing in hand, takes the next work from the stack.
    BLITRAY_FN void pop(const TraversalStack& stack) {
        if (has_leaf() || has_node() || depth_ == 0) return;
        if constexpr (TwoLevel) {
            if (depth_ == mesh_floor_) {
                leaves_ = stack.groups[--depth_];
                mesh_floor_ = kInObjectTree;
                if (instance_ != BLITRAY_NONE) aim(world_origin_, world_direction_);
            }
        }
        nodes_ = stack.groups[--depth_];
    }

    // Needs has_node() and not has_leaf().
    BLITRAY_FN void visit_node(const SceneView& scene, TraversalStack& stack) {
        leaves_ = visit_children(scene, stack);
    }

    // One node and one primitive, which keeps most lanes of a warp at work in both halves. For a closest hit in the
    // flat tree, a ray goes on to the next node while it still has triangles to test (Aila and Laine 2009), and keeps
    // that node's waiting.
    BLITRAY_FN void step(const SceneView& scene, TraversalStack& stack) {
        if constexpr (TwoLevel || Kind == Query::any_hit) {
            pop(stack);
            if (!has_leaf() && has_node()) visit_node(scene, stack);
        } else {
            if (!has_node() && depth_ > 0) nodes_ = stack.groups[--depth_];
            if (has_node() && !waiting_.pending()) waiting_ = visit_children(scene, stack);
            if (!has_leaf()) {
                leaves_ = waiting_;
                waiting_.bits = 0;
            }
        }
        if (has_leaf()) visit_leaf(scene, stack);
    }

    // Needs has_leaf().
    BLITRAY_FN void visit_leaf(const SceneView& scene, TraversalStack& stack) {
        const uint32_t entry = leaves_.take(leaves_.bits & (0 - leaves_.bits));
        if (!TwoLevel || mesh_floor_ != kInObjectTree) {
            visit_triangle(scene, entry);
            return;
        }
        const int32_t index = scene.object_leaves[entry];
        const Collider& collider = scene.colliders[index];
        if (collider.shape != BLITRAY_SHAPE_MESH) {
            visit_shape(scene, index);
        } else if (!hidden_from(collider, key_)) {
            instance_ = index;
            aim(point_to_object(collider, world_origin_), linear_to_object(collider) * world_direction_);
            enter_mesh(stack, collider.bvh_root);
        }
    }

#ifndef __CUDACC__
    // Asks the CPU's cache for what comes next.
    void prefetch(const SceneView& scene, const TraversalStack& stack) {
        pop(stack);
        const auto ask_for = [](const auto& first, size_t bytes) {
            __builtin_prefetch(&first);
            __builtin_prefetch(reinterpret_cast<const char*>(&first) + bytes - 1);
        };
        if (has_node()) ask_for(scene.nodes[ChildGroup(nodes_).take(nearest_child())], sizeof(BvhNode));
        if (TwoLevel && mesh_floor_ == kInObjectTree) return;
        for (ChildGroup rest = leaves_; rest.pending();)
            ask_for(scene.triangle_rows[size_t{3} * rest.take(rest.bits & (0 - rest.bits))], 3 * sizeof(TriangleRow));
    }
#endif

private:
    static constexpr int kInObjectTree = -1;

    BLITRAY_FN static ChildGroup root_group(int32_t root) {
        return {static_cast<uint32_t>(root), root == BLITRAY_NONE ? 0 : 0x20002u};
    }

    BLITRAY_FN void aim(vec3 origin, vec3 direction) {
        node_test_ = NodeTest(origin, direction);
        sheared_ = ShearedRay(origin, direction);
        near_half_[0] = bit_cast<int32_t>(direction.x) < 0 ? 0xccccu : 0x3333u;
        near_half_[1] = bit_cast<int32_t>(direction.y) < 0 ? 0xf0f0u : 0x0f0fu;
        near_half_[2] = bit_cast<int32_t>(direction.z) < 0 ? 0xff00u : 0x00ffu;
    }

    // Slots are laid out by octant, so halving the candidates on each axis finds the front one without sorting.
    BLITRAY_FN uint32_t nearest_child() const {
        uint32_t candidates = nodes_.bits & 0xffffu;
        BLITRAY_UNROLL
        for (int axis = 2; axis >= 0; --axis) {
            const uint32_t nearer = candidates & near_half_[axis];
            candidates = nearer != 0 ? nearer : candidates;
        }
        return candidates;
    }

    // Returns the node's leaves that the ray meets.
    BLITRAY_FN ChildGroup visit_children(const SceneView& scene, TraversalStack& stack) {
        const BvhNode& node = scene.nodes[nodes_.take(nearest_child())];
        if (nodes_.pending()) stack.groups[depth_++] = nodes_;
        const uint32_t hits = node_test_(node, hit.t);
        const BvhNode& links = fetch(node);
        nodes_ = {links.first_child, uint32_t{links.inner_mask} << 16 | (links.inner_mask & hits)};
        return {links.first_leaf, uint32_t{links.leaf_mask} << 16 | (links.leaf_mask & (hits | hits >> 1))};
    }

    BLITRAY_FN void enter_mesh(TraversalStack& stack, int32_t root) {
        stack.groups[depth_++] = nodes_;
        stack.groups[depth_++] = leaves_;
        mesh_floor_ = depth_;
        nodes_ = root_group(root);
        leaves_ = {0, 0};
    }

    BLITRAY_FN void accept(const Hit& closer) {
        hit = closer;
        if constexpr (Kind == Query::any_hit) clear();
    }

    BLITRAY_FN void visit_triangle(const SceneView& scene, uint32_t entry) {
        const TriangleRow& x = fetch(scene.triangle_rows[3 * entry + sheared_.axis_x]);
        const TriangleRow& y = fetch(scene.triangle_rows[3 * entry + sheared_.axis_y]);
        const TriangleRow& z = fetch(scene.triangle_rows[3 * entry + sheared_.axis_z]);
        TriangleHit found;
        if (!intersect_triangle(sheared_, x, y, z, found)) return;
        const uint32_t triangle = z.tag & ~kFilteredTag;
        const int32_t instance = TwoLevel ? instance_ : BLITRAY_NONE;
        if (!TwoLevel) hit.collider = BLITRAY_NONE;
        if (!hit.loses_to(found.t, instance, triangle)) return;
        if (z.tag >= scene.trees.first_filtered_tag &&
            !triangle_stops_ray(scene, instance, triangle, found.u, found.v, key_)) {
            return;
        }
        accept({found.t, found.u, found.v, triangle, instance});
    }

    BLITRAY_FN void visit_shape(const SceneView& scene, int32_t index) {
        const Collider& collider = scene.colliders[index];
        if (hidden_from(collider, key_)) return;
        const Crossings crossings = cross_shape(collider, world_origin_, world_direction_);
        const auto stops = [&](float t, uint32_t face, uint32_t side) {
            if (!(t > 0 && hit.loses_to(t, index, face))) return false;
            if ((collider.flags & BLITRAY_COLLIDER_CUT_OUT) == 0) return true;
            const vec3 point = object_point_along(collider, world_origin_, world_direction_, t);
            return shape_stops_ray(scene, index, point, face, hash(key_, side));
        };
        if (stops(crossings.t_in, crossings.face_in, 0)) {
            accept({crossings.t_in, 0, 0, crossings.face_in, index});
        } else if (stops(crossings.t_out, crossings.face_out, 1)) {
            accept({crossings.t_out, 0, 0, crossings.face_out, index});
        }
    }

    NodeTest node_test_;
    ShearedRay sheared_;
    uint32_t near_half_[3];
    ChildGroup nodes_, leaves_, waiting_;
    int depth_;
    uint32_t key_;
    vec3 world_origin_, world_direction_;
    int32_t instance_;
    int mesh_floor_;  // the stack's depth on entering the mesh
};

// One ray from start to end.
template <Query Kind, bool TwoLevel, class NodeTest>
BLITRAY_FN Hit traverse(const SceneView& scene, const Ray& ray) {
    TraversalStack stack;
    Traversal<Kind, TwoLevel, NodeTest> traversal;
    traversal.start(scene, stack, ray);
    while (traversal.busy()) {
        traversal.pop(stack);
        if (!traversal.has_leaf() && traversal.has_node()) traversal.visit_node(scene, stack);
        while (traversal.has_leaf()) traversal.visit_leaf(scene, stack);
    }
    return traversal.hit;
}

}  // namespace blitray
