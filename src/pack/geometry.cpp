#include "pack/geometry.h"

#include <algorithm>
#include <set>
#include <utility>

#include <glm/matrix.hpp>

#include "pack/colliders.h"
#include "pack/motion.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

using glm::dmat4;

Index default_material(const Scene& scene) { return static_cast<Index>(scene.materials.size()); }

// Curves cannot be stored squashed flat, as triangles can.
bool is_shown(const Node& node, const Placement& placement) {
    return placement.visible && has_surface(node) && (!node.has_curves() || is_invertible(placement.to_world));
}

constexpr ColliderName kVacantName{kNone, 0, 0, 0};

// A name or label changes no picture, unless a graph reads it.
void without_restart(const PackedScene& packed, PackChanges& changes, const std::function<void()>& change) {
    const bool affects_picture = changes.affects_picture;
    change();
    if (packed.graph_words.empty()) changes.affects_picture = affects_picture;
}

// Keeps a place that flattened triangles name. No ray stops at it.
Collider vacant_collider(const Scene& scene) {
    Collider collider{};
    collider.shape = ShapeKind::mesh;
    collider.material = default_material(scene);
    collider.first_light = collider.moved_lights = collider.mesh = kNone;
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

}  // namespace

Index GeometryPacker::find_block(const MeshRecipe& recipe, const dmat4& to_world) {
    Index best = kNone;
    int best_score = -1;
    for (auto [known, end] = blocks_of_.equal_range(recipe.mesh.get()); known != end; ++known) {
        const MeshBlock& block = blocks_[known->second];
        const bool in_place = block.baked == to_world;
        const auto shape_of = [](const MeshRecipe& r) { return std::tie(r.smoothed, r.curves, r.shutter); };
        if (recipe.keeps_space && (block.baked != dmat4(1) || block.flat_collider != kNone)) continue;
        if (shape_of(block.recipe) != shape_of(recipe) || !(in_place || can_instance(block.baked, to_world))) continue;
        const int score = (block.recipe.tangent_uv_set == recipe.tangent_uv_set ? 2 : 0) + (in_place ? 1 : 0);
        if (score > best_score) best = known->second;
        best_score = std::max(score, best_score);
    }
    lacks_tangents_ |= best != kNone && blocks_[best].recipe.tangent_uv_set != recipe.tangent_uv_set;
    return best;
}

void GeometryPacker::add_blocks(const Scene& scene, const std::vector<Placement>& placements, const DicedNodes& diced,
                                std::vector<Use>& uses, PackedScene& packed, PackChanges& changes) {
    struct Wanted {
        MeshRecipe recipe;
        std::vector<Index> uses;
    };
    std::vector<Wanted> wanted;
    std::map<MeshRecipe, size_t> shared;
    lacks_tangents_ = false;
    for (Index i = 0; i < std::ssize(uses); ++i) {
        Use& use = uses[i];
        const Node& node = diced.shown(scene, use.node);
        if (node.shape != Shape::mesh) continue;
        const MeshRecipe recipe =
            recipe_for(node.mesh, placements[use.node], packed.materials.at(use.material), scene.render.shutter);
        use.block = find_block(recipe, use.to_world);
        if (use.block != kNone) continue;
        const size_t entry =
            is_invertible(use.to_world) ? shared.try_emplace(recipe, wanted.size()).first->second : wanted.size();
        if (entry == wanted.size()) wanted.push_back({recipe, {}});
        wanted[entry].uses.push_back(i);
    }
    if (wanted.empty()) return;

    // Flattened triangles come first, so that one tree can index them directly.
    const auto is_flat = [&](const Wanted& w) {
        return !started_ && !w.recipe.keeps_space && w.uses.size() == 1 &&
               scene.nodes[uses[w.uses[0]].node].motion == Motion::none;
    };
    std::stable_partition(wanted.begin(), wanted.end(), is_flat);
    std::vector<MeshBlock> added;
    std::vector<const Node*> nodes;
    for (const Wanted& w : wanted) {
        const Use& first = uses[w.uses[0]];
        const dmat4 baked = is_flat(w) || !is_invertible(first.to_world) ? first.to_world : dmat4(1);
        added.push_back({w.recipe, baked, is_flat(w) ? w.uses[0] : kNone});
        nodes.push_back(&scene.nodes[first.node]);
    }
    changes.note_from(packed.vertices, packed.vertices.size());
    changes.note_from(packed.second_uvs, packed.second_uvs.size());
    changes.note_from(packed.attributes, packed.attributes.size());
    changes.note_from(packed.triangles, packed.triangles.size());
    changes.note_from(packed.curve_points, packed.curve_points.size());
    write_blocks(added, nodes, packed);
    for (size_t i = 0; i < added.size(); ++i) {
        flat_slots_ = std::max<size_t>(flat_slots_, added[i].flat_collider + 1);
        packed.meshes.push_back(
            {std::make_shared<MeshSource>(
                 MeshSource{added[i].recipe.mesh, added[i].baked, added[i].recipe.curves, added[i].recipe.shutter}),
             added[i].first_triangle, added[i].flat_collider});
        const Index block = append(blocks_, std::move(added[i]));
        blocks_of_.emplace(wanted[i].recipe.mesh.get(), block);
        for (const Index use : wanted[i].uses) uses[use].block = block;
    }
}

GeometryPacker::Use GeometryPacker::use_of(const Scene& scene, const Placement& placement, Index node) {
    const Index material = material_of(scene.nodes[node], placement);
    return {node, material == kNone ? default_material(scene) : material, kNone, false, placement.to_world};
}

// Decides whether a mesh is flat, or else an instance of the stored vertices.
void GeometryPacker::settle(Use& use, bool may_be_flat) const {
    const dmat4& baked = blocks_[use.block].baked;
    const bool in_place = baked == use.to_world;
    use.flat = in_place && may_be_flat;
    if (!use.flat && baked != dmat4(1)) use.to_world = in_place ? dmat4(1) : use.to_world * glm::inverse(baked);
}

std::pair<Collider, ColliderName> GeometryPacker::make(const Use& use, const Node& node, const Placement& placement,
                                                       const PackedScene& packed) const {
    Collider collider = make_collider(node, placement, use.to_world, use.material, packed.materials.at(use.material));
    if (use.block == kNone) {
        check_reach(node, collider, to_vec3(collider.half_size));
        return {collider, {use.node, 0, 0, 0}};
    }
    const MeshBlock& block = blocks_[use.block];
    if (!use.flat) check_reach(node, collider, block.reach);
    collider.flags |= use.flat ? kColliderFlattened : 0U;
    collider.mesh = use.block;
    collider.first_triangle = block.first_triangle;
    collider.triangle_count = node.mesh->triangles.size();
    return {collider, {use.node, block.first_triangle, 1, determinant(glm::dmat3(block.baked)) < 0 ? 1U : 0U}};
}

ColliderLabel GeometryPacker::label_of(const Scene& scene, const Use& use,
                                       const std::vector<Placement>& placements) const {
    const Placement& placement = placements[use.node];
    const dmat4& instance = placements[placement.instance].to_world;
    const dmat4 stored = use.flat ? dmat4(1) : use.to_world;
    ColliderLabel label{{}, placement.instance_id, placement.semantic_id, placement.trace_mask, kNone, {}, 0, 0, 0, 0,
                        0};
    const Node& object = scene.nodes[placement.instance];
    store(label.color, object.object_color);
    label.random = object.object_random > 0 ? object.object_random : to_unit_float(hash(placement.instance_id));
    if (use.block != kNone) {
        label.first_attribute = blocks_[use.block].first_attribute;
        label.attribute_count = blocks_[use.block].attribute_count;
    }
    store_rows(label.to_instance,
               stored == instance || !is_invertible(instance) ? dmat4(1) : inverse(instance) * stored);
    return label;
}

void GeometryPacker::add_motions(const Scene& scene, const std::vector<Placement>& placements,
                                 std::span<const Use* const> uses, std::vector<Collider>& colliders,
                                 std::vector<ColliderLabel>& labels, std::vector<Float4>& words) const {
    ShutterPoses shutter(scene, placements);
    Budget budget;
    for (size_t i = 0; i < uses.size() && scene.render.shutter > 0; ++i) {
        if (uses[i] == nullptr) continue;
        const Use& use = *uses[i];
        const std::vector<Float4> poses = shutter.of_node(use.node, use.to_world);
        const bool deforms = use.block != kNone && blocks_[use.block].recipe.shutter > 0;
        if (poses.empty() && !deforms) continue;
        colliders[i].flags |= (poses.empty() ? 0U : kColliderMoves) | (deforms ? kColliderDeforms : 0U);
        for (size_t k = 3; k < poses.size(); ++k) {
            if (vec3(to_vec4(poses[k])) != vec3(to_vec4(poses[k % 3]))) colliders[i].flags &= ~kColliderUnskewed;
        }
        MotionHeader header = deforms ? blocks_[use.block].motion : MotionHeader{};
        header.pose_count = poses.size() / 3;
        budget.spend(Cost::of_bytes(sizeof(Float4) * poses.size()), scene.nodes[use.node].origin);
        labels[i].motion = append(words, bit_cast<Float4>(header));
        words.insert(words.end(), poses.begin(), poses.end());
    }
}

// `change` is 1 or -1.
void GeometryPacker::count_use(const Collider& collider, int change, PackedScene& packed) {
    if (collider.mesh == kNone) return;
    int64_t& uses = block_uses_[collider.mesh];
    const size_t size = blocks_[collider.mesh].recipe.mesh->primitive_count();
    if (uses == 0) unused_triangles_ -= size;
    uses += change;
    if (uses == 0) unused_triangles_ += size;
    packed.shown_triangles += change * int64_t{collider.triangle_count};
}

// A mesh that is where it was flattened takes the place that its triangles name. The rest fill the gaps in order.
std::vector<const GeometryPacker::Use*> GeometryPacker::assign_slots(std::vector<Use>& uses) const {
    std::vector<const Use*> slots(std::max(flat_slots_, uses.size()));
    for (Use& use : uses) {
        if (use.block == kNone) continue;
        const Index place = blocks_[use.block].flat_collider;
        settle(use, place != kNone && slots[place] == nullptr);
        if (use.flat) slots[place] = &use;
    }
    auto free = slots.begin();
    for (const Use& use : uses) {
        if (use.flat) continue;
        free = std::find(free, slots.end(), nullptr);
        *free = &use;
    }
    return slots;
}

std::vector<Collider> GeometryPacker::pack(const Scene& scene, const std::vector<Placement>& placements,
                                           const DicedNodes& diced, PackedScene& packed, PackChanges& changes) {
    if (!started_) {
        // A first try that failed leaves nothing to build on.
        *this = {};
        packed.vertices.clear();
        packed.second_uvs.clear();
        packed.attributes.clear();
        packed.triangles.clear();
        packed.curve_points.clear();
        packed.meshes.clear();
    }
    std::vector<Use> uses;
    uses.reserve(scene.nodes.size());
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        if (is_shown(scene.nodes[i], placements[i])) uses.push_back(use_of(scene, placements[i], i));
    }
    diced_meshes_ = diced.meshes();
    add_blocks(scene, placements, diced, uses, packed, changes);
    const std::vector<const Use*> slots = assign_slots(uses);

    std::vector<Collider> colliders(slots.size(), vacant_collider(scene));
    std::vector<ColliderName> names(slots.size(), kVacantName);
    std::vector<ColliderLabel> labels(slots.size());
    packed.collider_nodes.assign(slots.size(), kNone);
    node_colliders_.assign(scene.nodes.size(), kNone);
    for_range(slots.size(), [&](size_t i) {
        if (slots[i] == nullptr) return;
        const Index node = packed.collider_nodes[i] = slots[i]->node;
        node_colliders_[node] = static_cast<Index>(i);
        std::tie(colliders[i], names[i]) = make(*slots[i], diced.shown(scene, node), placements[node], packed);
        labels[i] = label_of(scene, *slots[i], placements);
    });
    std::vector<Float4> motions;
    add_motions(scene, placements, slots, colliders, labels, motions);
    changes.replace(packed.motions, std::move(motions));
    without_restart(packed, changes, [&] {
        changes.replace(packed.collider_names, std::move(names));
        changes.replace(packed.collider_labels, std::move(labels));
    });

    std::vector<int32_t> planes;
    block_uses_.assign(blocks_.size(), 0);
    unused_triangles_ = 0;
    for (const MeshBlock& block : blocks_) unused_triangles_ += block.recipe.mesh->primitive_count();
    packed.shown_triangles = 0;
    for (Index i = 0; i < std::ssize(colliders); ++i) {
        if (colliders[i].shape == ShapeKind::plane) planes.push_back(i);
        count_use(colliders[i], 1, packed);
    }
    changes.replace(packed.planes, std::move(planes));
    started_ = true;
    return colliders;
}

bool GeometryPacker::patch(const Scene& scene, const std::vector<Placement>& placements, const DicedNodes& diced,
                           Index node, PackedScene& packed, PackChanges& changes) {
    const Node& source = diced.shown(scene, node);
    const Placement& placement = placements[node];
    const Index index = node_colliders_[node];
    if (index == kNone) return !is_shown(source, placement);
    if (is_in_motion(packed.colliders[index]) || (scene.render.shutter > 0 && placement.is_keyed)) return false;
    Collider collider = vacant_collider(scene);
    ColliderName name = kVacantName;
    ColliderLabel label{};
    if (is_shown(source, placement)) {
        Use use = use_of(scene, placement, node);
        if (source.shape == Shape::mesh) {
            use.block =
                find_block(recipe_for(source.mesh, placement, packed.materials.at(use.material), scene.render.shutter),
                           use.to_world);
            if (use.block == kNone || blocks_[use.block].recipe.shutter > 0) return false;
            settle(use, blocks_[use.block].flat_collider == index);
        }
        std::tie(collider, name) = make(use, source, placement, packed);
        label = label_of(scene, use, placements);
    }
    const Collider& before = packed.colliders[index];
    if ((before.shape == ShapeKind::plane) != (collider.shape == ShapeKind::plane)) return false;
    collider.first_light = before.first_light;
    collider.moved_lights = before.moved_lights;
    count_use(before, -1, packed);
    count_use(collider, 1, packed);
    packed.collider_nodes[index] = name.node;
    without_restart(packed, changes, [&] {
        changes.set(packed.collider_names, index, name);
        changes.set(packed.collider_labels, index, label);
    });
    changes.set(packed.colliders, index, collider);
    changes.colliders.push_back(index);
    return true;
}

void GeometryPacker::mark(const PackedScene& packed) {
    mark_ = {blocks_.size(), packed.vertices.size(), packed.triangles.size(), packed.attributes.size(),
             packed.curve_points.size()};
}

void GeometryPacker::rewind(PackedScene& packed) {
    blocks_.resize(mark_.blocks);
    packed.meshes.resize(mark_.blocks);
    std::erase_if(blocks_of_, [&](const auto& known) { return known.second >= std::ssize(blocks_); });
    packed.vertices.resize(mark_.vertices);
    packed.second_uvs.resize(std::min(packed.second_uvs.size(), 2 * mark_.vertices));
    packed.triangles.resize(mark_.triangles);
    packed.attributes.resize(mark_.attributes);
    packed.curve_points.resize(mark_.points);
}

size_t GeometryPacker::abandoned_triangles(const Scene& scene) const {
    std::set<const Mesh*> kept = diced_meshes_;
    for (const Node& node : scene.nodes) kept.insert(node.mesh.get());
    size_t count = 0;
    for (const auto& known : blocks_of_) count += kept.contains(known.first) ? 0 : known.first->primitive_count();
    return count;
}

size_t GeometryPacker::new_triangles(const Scene& scene) const {
    const auto is_known = [&](const Node& node) {
        return node.mesh == nullptr || blocks_of_.contains(node.mesh.get());
    };
    if (std::ranges::all_of(scene.nodes, is_known)) return 0;
    const std::vector<Placement> placements = place_nodes(scene);
    std::set<const Mesh*> counted = diced_meshes_;
    size_t count = 0;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Mesh* mesh = scene.nodes[i].mesh.get();
        if (mesh != nullptr && placements[i].visible && !blocks_of_.contains(mesh) && counted.insert(mesh).second)
            count += mesh->primitive_count();
    }
    return count;
}

}  // namespace blitray
