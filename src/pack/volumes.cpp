#include "pack/volumes.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "kernels/geometry/placement.h"
#include "kernels/media/volumes.h"
#include "pack/host_view.h"
#include "pack/motion.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

// A graph is measured at a lattice of points. Between them it may rise this far above the most of those around...
constexpr float kHeadroom = 1.4f;
// ...and anywhere to this share of its highest.
constexpr float kFloor = 0.01f;
// Tentative collisions across a volume, where it glows the most.
constexpr float kGlowSamples = 24;

template <class T>
size_t hash_of_bytes(std::span<const T> values) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
}

Bounds common_part(const Bounds& a, const Bounds& b) {
    const Bounds both{glm::max(a.low, b.low), glm::min(a.high, b.high)};
    return all(lessThan(both.low, both.high)) ? both : Bounds();
}

// In the collider's space.
Bounds bounds_of(const GridRef& grid) {
    return transformed({to_vec3(grid.low), to_vec3(grid.high)}, inverse(from_rows(grid.to_voxels)));
}

// Halves them along their longest axis.
void add_tree(std::span<VolumeNode> leaves, std::vector<VolumeNode>& tree) {
    const size_t own = append(tree, leaves[0]);
    if (leaves.size() > 1) {
        Bounds all;
        for (const VolumeNode& leaf : leaves) all.grow(Bounds{to_vec3(leaf.low), to_vec3(leaf.high)});
        store(tree[own].low, all.low);
        store(tree[own].high, all.high);
        tree[own].volume = kNone;
        const uint32_t axis = largest_axis(all.high - all.low);
        std::ranges::stable_sort(leaves, {}, [&](const VolumeNode& leaf) { return leaf.low[axis] + leaf.high[axis]; });
        add_tree(leaves.first(leaves.size() / 2), tree);
        add_tree(leaves.subspan(leaves.size() / 2), tree);
    }
    tree[own].next = tree.size();
}

// How often a ray has to stop in a volume, at each point of a lattice over its bounds.
Grid measure(const SceneView& view, Index index, const Bounds& own, uint32_t kind) {
    const Collider& collider = view.colliders[index];
    const Material& material = view.materials[collider.material];
    const VaryingMedium& medium = material.volume;
    const bool is_constant = kind == 0 && medium.density == kNone;
    const float longest = is_constant ? 1 : ((material.flags & kMaterialReadsGrids) != 0 ? 160.0f : 80.0f);
    const vec3 sides = own.high - own.low;
    const glm::ivec3 size = glm::max(glm::ceil(sides / max_component(sides) * longest), min(longest, kBrickSide));

    std::vector<float> rates(static_cast<size_t>(size.x) * size.y * size.z);
    std::vector<float> glows(kind == kVolumeGlows ? rates.size() : 0);
    for_range(rates.size(), [&](size_t i) {
        const vec3 point =
            own.low + sides * (vec3(i % size.x, i / size.x % size.y, i / size.x / size.y) + 0.5f) / vec3(size);
        const auto value = [&](int32_t program) {
            return program == kNone ? vec3(1)
                                    : volume_graph_value(view, index, program, point_to_world(collider, point), 0.5f);
        };
        const vec3 density =
            medium.grid != kNone ? grid_value(view, grid_at(view, medium.grid), point) : value(medium.density);
        rates[i] = clamp(max_component(to_vec3(medium.extinction) * density), 0, 1e15f);
        if (!glows.empty()) glows[i] = average(value(medium.emission));
    });

    const float across = length(linear_to_world(collider) * sides);
    const float brightest = glows.empty() ? 0 : max(std::ranges::max(glows), 1e-30f);
    for (size_t i = 0; i < glows.size(); ++i)
        rates[i] = sqrtf(glows[i] / brightest) * (rates[i] + kGlowSamples / across);
    const float least = glows.empty() ? kFloor * std::ranges::max(rates) : 1 / across;
    const float headroom = is_constant || !glows.empty() ? 1 : kHeadroom;
    Budget budget;
    return make_dense_grid(
        size, 1, own.low, own.high, [&](size_t i, uint32_t) { return max(headroom * rates[i], least); }, {}, budget);
}

}  // namespace

struct VolumePacker::Round {
    const Scene& scene;
    const PackedScene& packed;
    HostView host;
    size_t shared_hash;  // of the programs and their texels
    size_t first_buffer;
    std::map<size_t, Grid> earlier;
    std::vector<TexelBuffer> buffers{};
    std::vector<Volume> volumes{};
    std::vector<VolumeNode> leaves{};
};

GridRef VolumePacker::measured(Round& round, Index collider, const Bounds& own, uint32_t kind) {
    const PackedScene& packed = round.packed;
    const auto of = [](const auto& value) { return hash_of_bytes(std::span(&value, 1)); };
    const size_t key = of(std::array{round.shared_hash, size_t{kind}, of(own), of(packed.colliders[collider]),
                                     of(packed.collider_labels[collider]),
                                     of(packed.materials[packed.colliders[collider].material].volume)});
    const auto known = round.earlier.find(key);
    const Grid& grid = majorants_[key] =
        known != round.earlier.end() ? known->second : measure(round.host.view, collider, own, kind);
    return grid.reference(round.first_buffer + append(round.buffers, {kMajorantsName, grid.bytes}), glm::dmat4(1),
                          false);
}

void VolumePacker::add_volumes(Round& round, Index collider) {
    const PackedScene& packed = round.packed;
    const Collider& own = packed.colliders[collider];
    const Node& node = round.scene.nodes[packed.collider_nodes[collider]];
    const VaryingMedium& medium = packed.materials[own.material].volume;
    if (own.shape == ShapeKind::plane)
        throw Error(node.origin,
                    fmt::format("'{}' is a plane, and a medium that varies needs a closed shape", node.name));
    const Bounds bounds = own.mesh != kNone ? mesh_bounds(*packed.meshes[own.mesh].source->mesh)
                                            : Bounds{-half_size(node), half_size(node)};
    if (common_part(bounds, bounds).empty() || !is_invertible(from_rows(own.to_world))) return;

    const auto add = [&](const GridRef& majorants, float scale, uint32_t kind) {
        const bool is_enclosed = (own.flags & kColliderOnlyVolume) == 0;
        const Bounds part = is_enclosed ? bounds : common_part(bounds, bounds_of(majorants));
        if (part.empty()) return;
        Bounds box;
        for (const Collider& pose : poses_of(packed, collider)) box.grow(transformed(part, from_rows(pose.to_world)));
        // A batch moves it without telling this tree.
        const float pad = node.motion != Motion::none && node.keyframes.empty()
                              ? kLargestCoordinate
                              : 1e-3f * box.radius() + 1e-6f * length(box.center());
        VolumeNode& leaf = round.leaves.emplace_back();
        store(leaf.low, box.low - pad);
        store(leaf.high, box.high + pad);
        leaf.volume =
            append(round.volumes, {majorants, scale, collider, kind | (is_enclosed ? kVolumeEnclosed : 0U), 0});
        features_ |= kVolumes | (is_in_motion(own) ? kMovingLight : 0U);
    };
    if (const float extinction = max_component(to_vec3(medium.extinction)); extinction > 0 && medium.grid != kNone) {
        add(grid_at(round.host.view, medium.grid), extinction, 0);
    } else if (extinction > 0) {
        add(measured(round, collider, bounds, 0), 1, 0);
    }
    if (medium.emission != kNone) add(measured(round, collider, bounds, kVolumeGlows), 1, kVolumeGlows);
    if (std::max({medium.density, medium.color, medium.emission}) != kNone) features_ |= kGraphs;
}

void VolumePacker::pack(const Scene& scene, size_t first_buffer, PackedScene& packed, PackChanges& changes) {
    constexpr uint32_t kNeeded = kMaterialVaryingMedium | kMaterialSolid;
    const auto varies = [](const Material& material) { return (material.flags & kNeeded) == kNeeded; };
    features_ = 0;
    std::vector<uintptr_t> shared = {hash_of_bytes(std::span<const Float4>(packed.graph_words))};
    for (size_t i = 0; i < first_buffer; ++i)
        shared.push_back(reinterpret_cast<uintptr_t>(packed.texel_buffers[i].bytes.get()));
    Round round{scene,
                packed,
                HostView(packed),
                hash_of_bytes(std::span<const uintptr_t>(shared)),
                first_buffer,
                std::exchange(majorants_, {})};
    for (Index i = 0; i < std::ssize(packed.colliders); ++i) {
        if (packed.collider_nodes[i] != kNone && varies(packed.materials[packed.colliders[i].material]))
            add_volumes(round, i);
    }

    std::vector<VolumeNode> tree;
    if (!round.leaves.empty()) add_tree(round.leaves, tree);
    packed.constants.glowing_volumes =
        std::ranges::count_if(round.volumes, [](const Volume& v) { return (v.flags & kVolumeGlows) != 0; });
    packed.texel_buffers.resize(first_buffer);
    std::ranges::move(round.buffers, std::back_inserter(packed.texel_buffers));
    changes.replace(packed.volumes, std::move(round.volumes));
    changes.replace(packed.volume_tree, std::move(tree));
}

}  // namespace blitray
