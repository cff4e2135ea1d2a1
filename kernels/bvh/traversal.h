// Two-level traversal of compressed 8-wide trees, as steps that a CPU runs in a loop and a warp runs in lockstep.
// Boxes err towards a hit and ties are settled by identity, so a hit depends on neither the tree nor the order.
#pragma once

#include "kernels/bvh/node_test.h"
#include "kernels/bvh/triangle_test.h"
#include "kernels/shading/alpha.h"

namespace blitray {

// The builder keeps every tree within this many levels.
constexpr int kMaxTreeDepth = 31;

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
    BLITRAY_FN uint32_t take_first() { return take(bits & (0 - bits)); }
};

// A level a tree, two more for an instance's way back.
struct TraversalStack {
    ChildGroup groups[2 * kMaxTreeDepth + 2];
};

// One of the worlds of a scene that holds many. Its leaves count their colliders from its first.
struct TracedWorld {
    int32_t object_root;
    int32_t first_collider;
};

// Without TwoLevel it knows the flat tree alone, and without Refusable every triangle stops a ray. Either saves a GPU
// many registers. So does leaving out those of kTracedFeatures that are not in Mask.
template <Query Kind, bool TwoLevel, class NodeTest, bool Refusable = true, Features Mask = 0>
class Traversal {
public:
    Hit hit;
    Hit crossing;  // with Query::blocker, the closest hit that does not stop the ray

    // A traversal that has nothing to do.
    BLITRAY_FN void clear() {
        nodes_ = leaves_ = {0, 0};
        depth_ = 0;
        mesh_floor_ = kInObjectTree;
    }

    BLITRAY_FN void start(const SceneView& scene, TraversalStack& stack, const Ray& ray) {
        start(scene, stack, ray, {scene.trees.object_root, 0});
    }

    BLITRAY_FN void start(const SceneView& scene, TraversalStack& stack, const Ray& ray, TracedWorld world) {
        clear();
        first_collider_ = world.first_collider;
        hit = crossing = no_hit(ray.t_max);
        key_ = ray.key;
        instance_ = kNone;
        instance_flags_ = 0;
        aim(ray.origin, ray.direction);
        if constexpr (TwoLevel) {
            world_origin_ = ray.origin;
            world_direction_ = ray.direction;
            nodes_ = root_group(world.object_root);
            if (scene.trees.flat_root != kNone) enter_mesh(stack, scene.trees.flat_root);
            for (size_t i = 0; i < scene.planes.size(); ++i) {
                const int32_t plane = first_collider_ + scene.planes[i];
                if constexpr (has_any(Mask, kMotion)) {
                    visit_shape(scene, collider_at(scene, plane, time_of(key_)), plane);
                } else {
                    visit_shape(scene, scene.colliders[plane], plane);
                }
            }
        } else {
            nodes_ = root_group(scene.trees.flat_root);
        }
    }

    // May follow start(). Beside a flat tree, the objects often fill so little that most rays can forget them.
    BLITRAY_FN void drop_missed_objects(const SceneView& scene) {
        if (!TwoLevel || !in_mesh()) return;
        const int32_t root = scene.trees.object_root;
        if (root == kNone || !meets_node(SlabRay(world_origin_, world_direction_), fetch(scene.nodes[root]), hit.t))
            depth_ = mesh_floor_ = 0;
    }

    BLITRAY_FN bool has_leaf() const { return leaves_.pending(); }
    BLITRAY_FN bool has_node() const { return nodes_.pending(); }
    BLITRAY_FN bool busy() const { return has_leaf() || has_node() || depth_ > 0; }

    BLITRAY_FN const NodeTest& node_test() const { return node_test_; }
    BLITRAY_FN uint32_t key() const { return key_; }

    // With nothing in hand, takes the next work from the stack.
    BLITRAY_FN void pop(const TraversalStack& stack) {
        if (has_leaf() || has_node() || depth_ == 0) return;
        if (TwoLevel && depth_ == mesh_floor_) {
            leave_mesh(stack);
        } else {
            nodes_ = stack.groups[--depth_];
        }
    }

    // Needs has_node() and not has_leaf().
    BLITRAY_FN void visit_node(const SceneView& scene, TraversalStack& stack) {
        leaves_ = visit_children(scene, stack);
    }

    // Needs has_leaf().
    BLITRAY_FN void visit_leaf(const SceneView& scene, TraversalStack& stack) {
        if (in_mesh()) {
            visit_primitive(scene);
        } else {
            visit_object(scene, stack);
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
        if (has_node()) ask_for(scene.nodes[ChildGroup(nodes_).take(next_child())], sizeof(BvhNode));
        if (!in_mesh() || in_curves() || in_deforming_mesh()) return;
        for (ChildGroup rest = leaves_; rest.pending();)
            ask_for(scene.triangle_pairs[rest.take_first()], sizeof(TrianglePair));
    }
#endif

protected:
    static constexpr int kInObjectTree = -1;

    BLITRAY_FN bool in_mesh() const { return !TwoLevel || mesh_floor_ != kInObjectTree; }

    BLITRAY_FN bool in_curves() const {
        return has_any(Mask, kCurves) && basis_in(instance_flags_) != CurveBasis::none;
    }
    BLITRAY_FN bool in_deforming_mesh() const {
        return has_any(Mask, kMotion) && (instance_flags_ & kColliderDeforms) != 0;
    }

    BLITRAY_FN static ChildGroup root_group(int32_t root) {
        return {static_cast<uint32_t>(root), root == kNone ? 0 : 0x20002u};
    }

    // A shadow ray goes to far children first. Near its origin is the surface that it leaves, which never stops it.
    BLITRAY_FN void aim_at_nodes(vec3 origin, vec3 direction) {
        node_test_ = NodeTest(origin, direction);
        const auto upper_first = [](float d) { return (bit_cast<int32_t>(d) < 0) == (Kind == Query::closest_hit); };
        first_half_[0] = upper_first(direction.x) ? 0xccccu : 0x3333u;
        first_half_[1] = upper_first(direction.y) ? 0xf0f0u : 0x0f0fu;
        first_half_[2] = upper_first(direction.z) ? 0xff00u : 0x00ffu;
    }

    BLITRAY_FN void aim(vec3 origin, vec3 direction) {
        aim_at_nodes(origin, direction);
        sheared_ = ShearedRay(origin, direction);
    }

    // Slots are laid out by octant, so halving the candidates on each axis finds the front one without sorting.
    BLITRAY_FN uint32_t next_child() const {
        uint32_t candidates = nodes_.bits & 0xffffu;
        BLITRAY_UNROLL
        for (int axis = 2; axis >= 0; --axis) {
            const uint32_t earlier = candidates & first_half_[axis];
            candidates = earlier != 0 ? earlier : candidates;
        }
        return candidates;
    }

    // Returns the node's leaves that the ray meets.
    BLITRAY_FN ChildGroup visit_children(const SceneView& scene, TraversalStack& stack) {
        const BvhNode& node = scene.nodes[nodes_.take(next_child())];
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

    // The flat tree comes first, so no triangle is met in world space after this.
    BLITRAY_FN void leave_mesh(const TraversalStack& stack) {
        leaves_ = stack.groups[--depth_];
        nodes_ = stack.groups[--depth_];
        mesh_floor_ = kInObjectTree;
        if (instance_ != kNone) aim_at_nodes(world_origin_, world_direction_);
    }

    BLITRAY_FN void visit_object(const SceneView& scene, TraversalStack& stack) {
        const auto [own_index, root] = scene.object_leaves[leaves_.take_first()];
        const int32_t index = first_collider_ + own_index;
        if constexpr (has_any(Mask, kMotion)) {
            visit_collider(scene, stack, collider_at(scene, index, time_of(key_)), index, root);
        } else {
            visit_collider(scene, stack, fetch(scene.colliders[index]), index, root);
        }
    }

    BLITRAY_FN void visit_collider(const SceneView& scene, TraversalStack& stack, const Collider& collider,
                                   int32_t index, int32_t root) {
        if (has_any(Mask, kCurves) ? collider.shape < ShapeKind::mesh : collider.shape != ShapeKind::mesh) {
            visit_shape(scene, collider, index);
        } else if (!hidden_from(collider, key_)) {
            instance_ = index;
            instance_flags_ = collider.flags;
            const vec3 origin = point_to_object(collider, world_origin_);
            const vec3 direction = linear_to_object(collider) * world_direction_;
            aim(origin, direction);
            if (in_curves()) curve_ray_ = CurveRay(origin, direction);
            enter_mesh(stack, root);
        }
    }

    BLITRAY_FN void accept(const SceneView& scene, const Hit& closer) {
        if (Kind == Query::blocker && !stops_shadow_rays(scene, scene.colliders[collider_of(scene, closer)])) {
            if (crossing.loses_to(closer)) crossing = closer;
            return;
        }
        hit = closer;
        if constexpr (Kind != Query::closest_hit) clear();
    }

    BLITRAY_FN void visit_primitive(const SceneView& scene) {
        if (in_curves()) {
            visit_curve(scene);
        } else if (in_deforming_mesh()) {
            visit_deformed_triangle(scene);
        } else {
            visit_pair(scene);
        }
    }

    BLITRAY_FN auto deformation(const SceneView& scene) const {
        if constexpr (has_any(Mask, kMotion)) {
            return Deformation(scene, instance_, instance_flags_, time_of(key_));
        } else {
            return NoDeformation();
        }
    }

    BLITRAY_FN void visit_curve(const SceneView& scene) {
        const PrimitivePiece piece = scene.pieces[leaves_.take_first()];
        const CurvePoints<decltype(deformation(scene))> points{scene, deformation(scene)};
        const auto [distance, u] =
            cross_curve(curve_ray_, instance_flags_, piece, hit.t / curve_ray_.per_metre * kSlabSlack, points);
        if (distance == kFar) return;
        const Hit found{distance * curve_ray_.per_metre, u, 0, piece.primitive, instance_};
        if (!hit.loses_to(found)) return;
        if (Refusable && (instance_flags_ & kColliderCutOut) != 0 &&
            !curve_stops_ray(scene, instance_, piece.primitive, u, key_))
            return;
        accept(scene, found);
    }

    BLITRAY_FN void visit_deformed_triangle(const SceneView& scene) {
        const uint32_t index = scene.pieces[leaves_.take_first()].primitive;
        const Triangle triangle = fetch(scene.triangles[index]);
        const auto moves = deformation(scene);
        const auto corner = [&](uint32_t vertex) {
            return moves.moved(vertex, to_vec3(scene.vertices[vertex].position));
        };
        const ProjectedPair projected(sheared_, corner(triangle.vertices[0]), corner(triangle.vertices[1]),
                                      corner(triangle.vertices[2]));
        if (!projected.crosses(false)) return;
        const auto [t, weights] = projected.hit(sheared_, false);
        if (!(t > 0 && hit.loses_to(t, instance_, index))) return;
        if (Refusable && (instance_flags_ & kColliderCutOut) != 0 &&
            !triangle_stops_ray(scene, instance_, index, weights.y, weights.z, key_))
            return;
        accept(scene, {t, weights.y, weights.z, index, instance_});
    }

    BLITRAY_FN void visit_pair(const SceneView& scene) {
        const TrianglePair& pair = scene.triangle_pairs[leaves_.take_first()];
        const ProjectedPair projected(sheared_, pair);
        const bool first = projected.crosses(false);
        const bool second = projected.crosses(true);
        if (!first && !second) return;
        visit_triangle(scene, pair, !first, projected.hit(sheared_, !first));
        if (first && second) visit_triangle(scene, pair, true, projected.hit(sheared_, true));
    }

    BLITRAY_FN void visit_triangle(const SceneView& scene, const TrianglePair& pair, bool second,
                                   const TriangleHit& found) {
        if (!(found.t > 0 && found.t <= hit.t)) return;
        if (Kind == Query::any_hit && !Refusable) return accept(scene, {hit.t, 0, 0, 0, kNone});
        const auto [tag, first_corner] = member_of(pair, second);
        const vec2 uv = found.own_weights(first_corner);
        const uint32_t triangle = tag & ~kRefusableTag;
        const int32_t instance = TwoLevel ? instance_ : kNone;
        if (!TwoLevel) hit.collider = kNone;
        const bool wins_tie = TwoLevel ? hit.loses_tie_to(instance, triangle) : triangle < hit.primitive;
        if (Kind == Query::closest_hit && !(wins_tie || found.t < hit.t)) return;
        if (Refusable && tag >= scene.trees.first_refusable_tag &&
            !triangle_stops_ray(scene, instance, triangle, uv.x, uv.y, key_)) {
            return;
        }
        accept(scene, {found.t, uv.x, uv.y, triangle, instance});
    }

    BLITRAY_FN void visit_shape(const SceneView& scene, const Collider& collider, int32_t index) {
        if (hidden_from(collider, key_)) return;
        const Crossings crossings = cross_shape(collider, world_origin_, world_direction_);
        const auto stops = [&](float t, uint32_t face, uint32_t side) {
            if (!(t > 0 && hit.loses_to(t, index, face))) return false;
            if (!Refusable || (collider.flags & kColliderCutOut) == 0) return true;
            const vec3 point = object_point_along(collider, world_origin_, world_direction_, t);
            return shape_stops_ray(scene, index, point, face, key_, side);
        };
        if (stops(crossings.t_in, crossings.face_in, 0)) {
            accept(scene, {crossings.t_in, 0, 0, crossings.face_in, index});
        } else if (stops(crossings.t_out, crossings.face_out, 1)) {
            accept(scene, {crossings.t_out, 0, 0, crossings.face_out, index});
        }
    }

    NodeTest node_test_;
    union {
        ShearedRay sheared_;
        CurveRay curve_ray_;
    };
    uint32_t first_half_[3];
    ChildGroup nodes_, leaves_;
    int depth_;
    uint32_t key_;
    vec3 world_origin_, world_direction_;
    int32_t instance_;
    uint32_t instance_flags_;
    int32_t first_collider_;
    int mesh_floor_;  // the stack's depth on entering the mesh
};

// One ray from start to end.
template <Query Kind, bool TwoLevel, class NodeTest, bool Refusable = true, Features Mask = 0>
BLITRAY_FN Hit traverse(const SceneView& scene, const Ray& ray) {
    TraversalStack stack;
    Traversal<Kind, TwoLevel, NodeTest, Refusable, Mask> traversal;
    traversal.start(scene, stack, ray);
    while (traversal.busy()) {
        traversal.pop(stack);
        if (!traversal.has_leaf() && traversal.has_node()) traversal.visit_node(scene, stack);
        while (traversal.has_leaf()) traversal.visit_leaf(scene, stack);
    }
    return Kind == Query::blocker && !traversal.hit.found() ? traversal.crossing : traversal.hit;
}

}  // namespace blitray
