#include "pack/geometry.h"

#include <algorithm>
#include <set>
#include <utility>

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <glm/matrix.hpp>

#include "pack/colliders.h"
#include "pack/parallel.h"

namespace blitray {
namespace {

using glm::dmat4;

// In the flat tree a triangle's tag also stands for the collider's visibility, which an instance checks on entry.
bool needs_filter(const Collider& collider) {
    const bool flat = (collider.flags & kColliderFlattened) != 0;
    return (collider.flags & (kColliderCutOut | (flat ? kRayKinds : 0U))) != 0;
}

// Keeps a place that the flat tree names. No ray stops at it.
Collider vacant_collider(Index material) {
    Collider collider{};
    collider.shape = ShapeKind::mesh;
    collider.material = material;
    collider.first_light = collider.bvh_root = kNone;
    return collider;
}

// An instance needs its transform's inverse, and magnifies the rounding of the stored vertices. So a squashed one gets
// a copy of its own, as does one whose vertices were stored far away or tiny.
bool can_instance(const dmat4& baked, const dmat4& to_world) {
    if (!is_invertible(baked) || !is_invertible(to_world)) return false;
    if (baked == dmat4(1)) return true;
    const auto size_of = [](const dmat4& m) { return length(m[0]) + length(m[1]) + length(m[2]); };
    const auto reach_of = [&](const dmat4& m) { return size_of(m) + length(glm::dvec3(m[3])); };
    const double magnification = size_of(to_world * glm::inverse(baked));
    return magnification < 1e6 && magnification * reach_of(baked) < 1e4 * reach_of(to_world);
}

bool same_box(const Box& a, const Box& b) {
    return to_vec3(a.low) == to_vec3(b.low) && to_vec3(a.high) == to_vec3(b.high);
}

}  // namespace

Index GeometryPacker::find_block(const MeshRecipe& recipe, const dmat4& to_world) {
    Index best = kNone;
    int best_score = -1;
    for (auto [known, end] = blocks_of_.equal_range(recipe.mesh.get()); known != end; ++known) {
        const MeshBlock& block = blocks_[known->second];
        const bool in_place = block.baked == to_world;
        if (block.recipe.smoothed != recipe.smoothed || !(in_place || can_instance(block.baked, to_world))) continue;
        const int score = (block.recipe == recipe ? 2 : 0) + (in_place ? 1 : 0);
        if (score > best_score) best = known->second;
        best_score = std::max(score, best_score);
    }
    lacks_tangents_ |= best != kNone && blocks_[best].recipe != recipe;
    return best;
}

void GeometryPacker::add_blocks(const Scene& scene, const std::vector<Placement>& placements, std::vector<Use>& uses,
                                PackedScene& packed, PackChanges& changes) {
    struct Wanted {
        MeshRecipe recipe;
        std::vector<Index> uses;
    };
    std::vector<Wanted> wanted;
    std::map<MeshRecipe, size_t> shared;
    lacks_tangents_ = false;
    for (Index i = 0; i < std::ssize(uses); ++i) {
        Use& use = uses[i];
        const Node& node = scene.nodes[use.node];
        if (node.shape != Shape::mesh) continue;
        const MeshRecipe recipe = recipe_for(node.mesh, placements[use.node].smooth, packed.materials.at(use.material));
        use.block = find_block(recipe, use.to_world);
        if (use.block != kNone) continue;
        const size_t entry =
            is_invertible(use.to_world) ? shared.try_emplace(recipe, wanted.size()).first->second : wanted.size();
        if (entry == wanted.size()) wanted.push_back({recipe, {}});
        wanted[entry].uses.push_back(i);
    }
    if (wanted.empty()) return;

    // The flat tree's triangles come first, so that its leaves index them directly.
    const auto is_flat = [&](const Wanted& w) { return !started_ && w.uses.size() == 1; };
    std::stable_partition(wanted.begin(), wanted.end(), is_flat);
    std::vector<MeshBlock> added;
    std::vector<const Node*> nodes;
    for (const Wanted& w : wanted) {
        const Use& first = uses[w.uses[0]];
        const dmat4 baked = is_flat(w) || !is_invertible(first.to_world) ? first.to_world : dmat4(1);
        added.push_back({w.recipe, baked, is_flat(w) ? w.uses[0] : kNone});
        added.back().tree = std::make_shared<LazyTree>(w.recipe.mesh, baked);
        nodes.push_back(&scene.nodes[first.node]);
    }
    changes.note_from(packed.vertices, packed.vertices.size());
    changes.note_from(packed.second_uvs, packed.second_uvs.size());
    changes.note_from(packed.triangles, packed.triangles.size());
    write_blocks(added, nodes, packed);
    for (size_t i = 0; i < added.size(); ++i) {
        flat_slots_ = std::max<size_t>(flat_slots_, added[i].flat_collider + 1);
        const Index block = append(blocks_, std::move(added[i]));
        blocks_of_.emplace(wanted[i].recipe.mesh.get(), block);
        for (const Index use : wanted[i].uses) uses[use].block = block;
    }
}

// A mesh that is where the flat tree has it takes the place that its triangles name. The rest fill the gaps in order.
std::vector<const GeometryPacker::Use*> GeometryPacker::assign_slots(std::vector<Use>& uses) const {
    std::vector<const Use*> slots(std::max(flat_slots_, uses.size()));
    for (Use& use : uses) {
        if (use.block == kNone) continue;
        const MeshBlock& block = blocks_[use.block];
        const bool in_place = block.baked == use.to_world;
        use.flat = in_place && block.flat_collider != kNone && slots[block.flat_collider] == nullptr;
        if (use.flat) {
            slots[block.flat_collider] = &use;
        } else if (block.baked != dmat4(1)) {
            use.to_world = in_place ? dmat4(1) : use.to_world * glm::inverse(block.baked);
        }
    }
    auto free = slots.begin();
    for (const Use& use : uses) {
        if (use.flat) continue;
        free = std::find(free, slots.end(), nullptr);
        *free = &use;
    }
    return slots;
}

void GeometryPacker::add_trees(const std::vector<const Use*>& slots, const std::vector<Collider>& colliders,
                               const TreeBuilder& builder, PackedScene& packed, PackChanges& changes) {
    std::map<Index, bool> wanted;  // and whether it is filtered
    size_t flat_triangles = 0;
    for (size_t i = 0; i < slots.size(); ++i) {
        if (slots[i] == nullptr || slots[i]->block == kNone) continue;
        MeshBlock& block = blocks_[slots[i]->block];
        if (!slots[i]->flat && block.tree != nullptr) wanted[slots[i]->block] |= needs_filter(colliders[i]);
        if (!slots[i]->flat || started_) continue;
        block.flat_filtered = needs_filter(colliders[i]);
        flat_triangles += colliders[i].triangle_count;
    }
    if (started_ && wanted.empty()) return;

    std::vector<LazyTree*> trees;
    trees.reserve(wanted.size());
    for (const auto& entry : wanted) trees.push_back(blocks_[entry.first].tree.get());
    size_t triangles = flat_triangles;
    for (const LazyTree* tree : trees) triangles += tree->triangle_count();
    const bool quickly = builder.prefers_quick(triangles);
    if (!started_) is_quick_ = quickly;
    TriangleTree flat;
    tbb::parallel_invoke(
        [&] { flat = build_flat_tree(packed, flat_triangles, builder, quickly); },
        [&] { tbb::parallel_for(size_t{0}, trees.size(), [&](size_t i) { trees[i]->get(builder, quickly); }); });
    object_boxes_.reset();
    packed.nodes.resize(triangle_nodes_);
    changes.note_from(packed.nodes, triangle_nodes_);
    changes.note_from(packed.triangle_pairs, packed.triangle_pairs.size());
    if (!started_) {
        packed.constants.trees.flat_root = add_triangle_tree(
            flat, 0, [&](const Triangle& triangle) { return needs_filter(colliders[triangle.collider]); }, packed);
    }
    for (const auto& [index, filtered] : wanted) {
        MeshBlock& block = blocks_[index];
        block.tree_filtered = filtered;
        block.root = add_triangle_tree(
            block.tree->get(builder, quickly), block.first_triangle,
            [&](const Triangle&) { return block.tree_filtered; }, packed);
        block.outline = block.tree->outline();
        block.tree = nullptr;
    }
    triangle_nodes_ = packed.nodes.size();
    has_grown_ = std::exchange(started_, true);
}

void GeometryPacker::add_object_tree(std::vector<Box> boxes, PackedScene& packed, PackChanges& changes) {
    if (object_boxes_ && std::ranges::equal(boxes, *object_boxes_, same_box)) return;
    const WideBvh objects = build_wide_bvh(boxes);
    packed.nodes.resize(triangle_nodes_);
    changes.note_from(packed.nodes, triangle_nodes_);
    packed.constants.trees.object_root = add_nodes(objects, 0, packed);
    changes.replace(packed.object_leaves, {objects.leaves.begin(), objects.leaves.end()});
    object_boxes_ = std::move(boxes);
}

// If some triangle's tag no longer says whether its hits have to consult the collider, they all do.
void GeometryPacker::review(const std::vector<const Use*>& slots, const std::vector<Collider>& colliders,
                            PackedScene& packed) {
    bool filter_all = false;
    std::vector<bool> used(blocks_.size());
    for (size_t i = 0; i < slots.size(); ++i) {
        if (slots[i] == nullptr || slots[i]->block == kNone) continue;
        const MeshBlock& block = blocks_[slots[i]->block];
        used[slots[i]->block] = true;
        filter_all |= needs_filter(colliders[i]) && !(slots[i]->flat ? block.flat_filtered : block.tree_filtered);
    }
    for (const MeshBlock& block : blocks_) {
        if (block.flat_collider != kNone)
            filter_all |= (colliders[block.flat_collider].flags & kColliderFlattened) == 0;
    }
    packed.constants.trees.first_filtered_tag = filter_all ? 0 : kFilteredTag;
    packed.constants.trees.has_filters = filter_all || std::ranges::any_of(colliders, needs_filter);
    unused_triangles_ = 0;
    for (size_t i = 0; i < blocks_.size(); ++i)
        unused_triangles_ += used[i] ? 0 : blocks_[i].recipe.mesh->triangles.size();
    untidy_ = filter_all || lacks_tangents_ || unused_triangles_ > 0;
}

std::vector<Collider> GeometryPacker::pack(const Scene& scene, const std::vector<Placement>& placements,
                                           const TreeBuilder& builder, PackedScene& packed, PackChanges& changes) {
    if (!started_) {
        // A first try that failed leaves nothing to build on.
        *this = {};
        packed.vertices.clear();
        packed.second_uvs.clear();
        packed.triangles.clear();
    }
    const auto default_material = static_cast<Index>(scene.materials.size());
    std::vector<Use> uses;
    uses.reserve(scene.nodes.size());
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        if (!placements[i].visible || !has_surface(scene.nodes[i])) continue;
        const Index material = material_of(scene.nodes[i], placements[i]);
        uses.push_back({i, material == kNone ? default_material : material, kNone, false, placements[i].to_world});
    }
    add_blocks(scene, placements, uses, packed, changes);
    const std::vector<const Use*> slots = assign_slots(uses);

    std::vector<Collider> colliders(slots.size(), vacant_collider(default_material));
    std::vector<int32_t> planes;
    packed.collider_nodes.assign(slots.size(), kNone);
    std::vector<ColliderName> names(slots.size(), {kNone, 0, 0, 0});
    for_range(slots.size(), [&](size_t i) {
        if (slots[i] == nullptr) return;
        const Use& use = *slots[i];
        const Node& node = scene.nodes[use.node];
        packed.collider_nodes[i] = names[i].node = use.node;
        colliders[i] =
            make_collider(node, placements[use.node], use.to_world, use.material, packed.materials.at(use.material));
        if (use.block == kNone) return;
        names[i] = {use.node, blocks_[use.block].first_triangle, 1,
                    determinant(glm::dmat3(blocks_[use.block].baked)) < 0 ? 1U : 0U};
        colliders[i].first_triangle = blocks_[use.block].first_triangle;
        colliders[i].triangle_count = node.mesh->triangles.size();
        if (use.flat) colliders[i].flags |= kColliderFlattened;
    });
    for (Index i = 0; i < std::ssize(colliders); ++i) {
        if (colliders[i].shape == ShapeKind::plane) planes.push_back(i);
    }
    const bool affects_picture = changes.affects_picture;
    changes.replace(packed.collider_names, std::move(names));
    changes.affects_picture = affects_picture;
    changes.replace(packed.planes, std::move(planes));
    add_trees(slots, colliders, builder, packed, changes);
    wants_other_trees_ = is_quick_ != (builder.kind == TreeKind::quick);

    std::vector<Box> boxes(slots.size());
    for_range(slots.size(), [&](size_t i) {
        if (slots[i] == nullptr || slots[i]->flat || colliders[i].shape == ShapeKind::plane) return;
        const Use& use = *slots[i];
        const MeshBlock* block = use.block == kNone ? nullptr : &blocks_[use.block];
        if (block != nullptr && block->root == kNone) return;
        if (block != nullptr) colliders[i].bvh_root = block->root;
        const vec3 half = to_vec3(colliders[i].half_size);
        boxes[i] = world_box(
            scene.nodes[use.node], colliders[i],
            block != nullptr ? block->outline.placed(use.to_world) : transformed({-half, half}, use.to_world));
    });
    add_object_tree(std::move(boxes), packed, changes);
    review(slots, colliders, packed);
    return colliders;
}

void GeometryPacker::mark(const PackedScene& packed) {
    mark_ = {blocks_, packed.vertices.size(), packed.triangles.size(), packed.triangle_pairs.size(), triangle_nodes_};
}

void GeometryPacker::rewind(PackedScene& packed) {
    blocks_ = mark_.blocks;
    std::erase_if(blocks_of_, [&](const auto& known) { return known.second >= std::ssize(blocks_); });
    packed.vertices.resize(mark_.vertices);
    packed.second_uvs.resize(std::min(packed.second_uvs.size(), 2 * mark_.vertices));
    packed.triangles.resize(mark_.triangles);
    packed.triangle_pairs.resize(mark_.triangle_pairs);
    triangle_nodes_ = mark_.triangle_nodes;
    object_boxes_.reset();
}

size_t GeometryPacker::new_triangles(const Scene& scene) const {
    const auto is_known = [&](const Node& node) {
        return node.mesh == nullptr || blocks_of_.contains(node.mesh.get());
    };
    if (std::ranges::all_of(scene.nodes, is_known)) return 0;
    const std::vector<Placement> placements = place_nodes(scene);
    std::set<const Mesh*> counted;
    size_t count = 0;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Mesh* mesh = scene.nodes[i].mesh.get();
        if (mesh != nullptr && placements[i].visible && !blocks_of_.contains(mesh) && counted.insert(mesh).second)
            count += mesh->triangles.size();
    }
    return count;
}

std::vector<std::shared_ptr<LazyTree>> GeometryPacker::trees_of(const std::vector<const Mesh*>& meshes) const {
    std::vector<std::shared_ptr<LazyTree>> trees;
    for (const Mesh* mesh : meshes) {
        for (auto [known, end] = blocks_of_.equal_range(mesh); known != end; ++known) {
            if (blocks_[known->second].tree != nullptr) trees.push_back(blocks_[known->second].tree);
        }
    }
    return trees;
}

}  // namespace blitray
