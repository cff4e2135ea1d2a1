#include "accel/bvh_accelerator.h"

#include <algorithm>
#include <set>
#include <utility>

#include <tbb/parallel_for_each.h>
#include <tbb/parallel_invoke.h>

#include "pack/motion.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

bool is_flattened(const Collider& collider) { return (collider.flags & kColliderFlattened) != 0; }
bool is_instance(const Collider& collider) { return collider.mesh != kNone && !is_flattened(collider); }

// In the flat tree a triangle's tag also stands for the collider's visibility, which an instance checks on entry.
bool may_refuse(const Collider& collider) {
    return (collider.flags & (kColliderCutOut | (is_flattened(collider) ? kRayKinds : 0U))) != 0;
}

Box padded(const Collider& collider, const Bounds& bounds) {
    const vec3 pad = object_padding(collider, bounds.low, bounds.high);
    return {to_simd(bounds.low - pad), to_simd(bounds.high + pad)};
}

Bounds shape_bounds(const Collider& collider) {
    const auto [center, half] = shape_box(collider);
    return {center - half, center + half};
}

}  // namespace

BvhAccelerator::BvhAccelerator(const PackedScene& packed, const TreeBuilder& builder) {
    PackChanges all;
    build(packed, builder, all);
}

// An animation drops the meshes that deform. Their trees go too, with all that were added after them.
void BvhAccelerator::follow_meshes(const PackedScene& packed) {
    const auto same = std::ranges::mismatch(meshes_, packed.meshes, {}, &MeshTree::source, &PackedMesh::source);
    const auto kept = static_cast<Index>(same.in1 - meshes_.begin());
    const auto dropped = std::ranges::find_if(starts_, [&](const Start& start) { return start.mesh >= kept; });
    if (dropped != starts_.end()) {
        objects_.remove(arrays_);
        arrays_.nodes.resize(dropped->node);
        arrays_.triangle_pairs.resize(dropped->pair);
        arrays_.pieces.resize(dropped->piece);
        for (auto start = dropped; start != starts_.end(); ++start) meshes_[start->mesh].is_built = false;
        starts_.erase(dropped, starts_.end());
    }
    meshes_.resize(kept);
    for (const PackedMesh& mesh : std::span(packed.meshes).subspan(kept)) meshes_.push_back({mesh.source});
}

// `wanted` says for each mesh whether its triangles are to be tagged.
void BvhAccelerator::want_tree(const Collider& collider, std::map<Index, bool>& wanted) const {
    if (is_instance(collider) && !meshes_[collider.mesh].is_built) wanted[collider.mesh] |= may_refuse(collider);
}

const std::shared_ptr<LazyTree>& BvhAccelerator::lazy_tree(Index mesh) {
    if (meshes_[mesh].lazy == nullptr) meshes_[mesh].lazy = std::make_shared<LazyTree>(meshes_[mesh].source);
    return meshes_[mesh].lazy;
}

// The first time, the flat tree too.
void BvhAccelerator::add_trees(const std::map<Index, bool>& wanted, const PackedScene& packed,
                               const TreeBuilder& builder, PackChanges& changes) {
    if (is_started_ && wanted.empty()) return;
    size_t triangles = 0;
    std::vector<LazyTree*> trees;
    for (const auto& entry : wanted) triangles += trees.emplace_back(lazy_tree(entry.first).get())->triangle_count();
    for (size_t i = 0; !is_started_ && i < meshes_.size(); ++i) {
        const Index collider = packed.meshes[i].flat_collider;
        if (collider == kNone) continue;
        triangles += packed.meshes[i].triangle_count();
        meshes_[i].is_tagged_when_flat = may_refuse(packed.colliders[collider]);
        is_named_by_flat_tree_[collider] = true;
    }
    const bool quickly = builder.prefers_quick(triangles);
    TriangleTree flat;
    const auto build_flat = [&] {
        if (is_started_) return;
        TrianglePairs pairs = flat_pairs(packed);
        flat = {builder.build(pairs.corners, quickly), std::move(pairs.members)};
    };
    tbb::parallel_invoke(build_flat,
                         [&] { tbb::parallel_for_each(trees, [&](LazyTree* tree) { tree->get(builder, quickly); }); });

    objects_.remove(arrays_);
    changes.note_from(arrays_.nodes, arrays_.nodes.size());
    changes.note_from(arrays_.triangle_pairs, arrays_.triangle_pairs.size());
    changes.note_from(arrays_.pieces, arrays_.pieces.size());
    if (!is_started_) {
        is_quick_ = quickly;
        flat_root_ = arrays_.add_triangle_tree(
            flat, packed, 0, [&](const Triangle& triangle) { return may_refuse(packed.colliders[triangle.collider]); });
    }
    has_grown_ = std::exchange(is_started_, true);
    for (const auto& [index, is_tagged] : wanted) {
        MeshTree& mesh = meshes_[index];
        starts_.push_back({index, arrays_.nodes.size(), arrays_.triangle_pairs.size(), arrays_.pieces.size()});
        mesh.is_tagged = is_tagged;
        mesh.root =
            arrays_.add_triangle_tree(mesh.lazy->get(builder, quickly), packed, packed.meshes[index].first_triangle,
                                      [&](const Triangle&) { return mesh.is_tagged; });
        mesh.outline = mesh.lazy->outline();
        mesh.lazy = nullptr;
        mesh.is_built = true;
    }
}

int32_t BvhAccelerator::root_of(const Collider& collider) const {
    return is_instance(collider) ? meshes_[collider.mesh].root : kNone;
}

TreeObject BvhAccelerator::object_of(const PackedScene& packed, Index index) const {
    const Collider& collider = packed.colliders[index];
    const bool is_shape = collider.shape < ShapeKind::mesh;
    TreeObject object{{}, root_of(collider)};
    if (is_shape ? collider.shape == ShapeKind::plane || (collider.flags & kColliderOnlyVolume) != 0
                 : object.root == kNone)
        return {};
    const auto box_of = [&](const Collider& pose) {
        return padded(pose, is_shape ? shape_bounds(pose) : meshes_[pose.mesh].outline.placed(pose));
    };
    if ((collider.flags & kColliderMoves) == 0) return {box_of(collider), object.root};
    for (const Collider& pose : poses_of(packed, index)) object.box.grow(box_of(pose));
    return object;
}

// If one triangle's tag no longer says whether its hits have to consult the collider, they all do.
void BvhAccelerator::note_demand(const PackedScene& packed, Index collider) {
    const Collider& own = packed.colliders[collider];
    Demand demand{may_refuse(own), is_named_by_flat_tree_[collider] && !is_flattened(own)};
    if (demand.may_refuse && own.mesh != kNone)
        demand.is_mistagged |=
            !(is_flattened(own) ? meshes_[own.mesh].is_tagged_when_flat : meshes_[own.mesh].is_tagged);
    const Demand before = std::exchange(demands_[collider], demand);
    refusing_ += static_cast<int>(demand.may_refuse) - static_cast<int>(before.may_refuse);
    mistagged_ += static_cast<int>(demand.is_mistagged) - static_cast<int>(before.is_mistagged);
}

void BvhAccelerator::build(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) {
    const size_t count = packed.colliders.size();
    follow_meshes(packed);
    is_named_by_flat_tree_.resize(count);
    std::map<Index, bool> wanted;
    for (const Collider& collider : packed.colliders) want_tree(collider, wanted);
    add_trees(wanted, packed, builder, changes);
    wants_other_trees_ = is_quick_ != (builder.kind == TreeKind::quick);

    std::vector<TreeObject> objects(count);
    for_range(count, [&](size_t i) { objects[i] = object_of(packed, static_cast<Index>(i)); });
    objects_.build(std::move(objects), arrays_, changes);
    demands_.assign(count, {});
    refusing_ = mistagged_ = 0;
    for (Index i = 0; i < std::ssize(demands_); ++i) note_demand(packed, i);
}

void BvhAccelerator::refit(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) {
    std::map<Index, bool> wanted;
    for (const Index collider : changes.colliders) want_tree(packed.colliders[collider], wanted);
    add_trees(wanted, packed, builder, changes);
    wants_other_trees_ = is_quick_ != (builder.kind == TreeKind::quick);
    for (const Index collider : changes.colliders) {
        objects_.set(collider, object_of(packed, collider));
        note_demand(packed, collider);
    }
    objects_.refit(arrays_, changes);
}

std::function<void()> BvhAccelerator::preparation(const std::vector<const Mesh*>& meshes, const TreeBuilder& builder) {
    const std::set<const Mesh*> asked(meshes.begin(), meshes.end());
    std::vector<std::shared_ptr<LazyTree>> trees;
    for (Index i = 0; i < std::ssize(meshes_) && !asked.empty(); ++i) {
        if (!meshes_[i].is_built && asked.contains(meshes_[i].source->mesh.get())) trees.push_back(lazy_tree(i));
    }
    return [trees, builder] {
        tbb::parallel_for_each(trees, [&](const std::shared_ptr<LazyTree>& tree) {
            tree->get(builder, builder.prefers_quick(tree->triangle_count()));
        });
    };
}

void BvhAccelerator::leave_out(const PackedScene& packed, std::span<const Index> colliders) {
    std::vector<TreeObject> objects(packed.colliders.size());
    for (Index i = 0; i < std::ssize(objects); ++i) objects[i] = object_of(packed, i);
    for (const Index collider : colliders) objects[collider] = {};
    PackChanges all;
    objects_.build(std::move(objects), arrays_, all);
}

std::vector<SceneBuffer> BvhAccelerator::buffers() const {
    return {{"BVH nodes", arrays_.nodes, &SceneView::nodes},
            {"BVH triangles", arrays_.triangle_pairs, &SceneView::triangle_pairs},
            {"BVH pieces", arrays_.pieces, &SceneView::pieces},
            {"BVH objects", arrays_.object_leaves, &SceneView::object_leaves}};
}

void BvhAccelerator::describe(SceneView& view) const {
    view.trees = {flat_root_, objects_.root(), mistagged_ > 0 ? 0 : kRefusableTag, mistagged_ + refusing_ > 0};
}

}  // namespace blitray
