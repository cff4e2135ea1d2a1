// Makes sure that no kernel can be led outside an array.
#include <fmt/format.h>

#include "kernels/bvh/traversal.h"
#include "pack/packed_scene.h"

namespace blitray {
namespace {

// One element of one array.
struct Element {
    std::string_view array;
    size_t index;

    void require(bool condition, std::string_view field, int64_t value) const {
        if (!condition) throw Error(fmt::format("{}[{}].{} is {}, which is out of range", array, index, field, value));
    }
    void below(std::string_view field, int64_t value, size_t count) const {
        require(value >= 0 && static_cast<size_t>(value) < count, field, value);
    }
    void below_or_none(std::string_view field, int64_t value, size_t count) const {
        if (value != kNone) below(field, value, count);
    }
};

template <class T, class Check>
void check_each(std::string_view name, const std::vector<T>& array, Check check, const PackChanges* changes = nullptr) {
    for (size_t i = changes == nullptr ? 0 : changes->unchanged(array); i < array.size(); ++i)
        check(Element{name, i}, array[i]);
}

void check_texture_index(const PackedScene& p, Element e, std::string_view field, int32_t index) {
    e.below(field, index, p.textures.size());
    e.require(p.textures[index].width > 0, field, index);
}

void check_textures(const PackedScene& p) {
    check_each("textures", p.textures, [&](Element e, const Texture& texture) {
        if (texture.width == 0) return;  // vacant
        e.require(texture.width >= 1 && texture.width <= kMaxImageSide, "width", texture.width);
        e.require(texture.height >= 1 && texture.height <= kMaxImageSide, "height", texture.height);
        e.below("format", texture.format, kTexelsNoise + 1);
        e.require(texture.mip_count >= 1 && texture.mip_count <= 16, "mip_count", texture.mip_count);
        e.below("buffer", texture.buffer, p.texel_buffers.size());
        const size_t size = size_t{mip_level(texture, texture.mip_count).first_texel} * texel_bytes(texture.format);
        e.require(texture.offset % 16 == 0 && texture.offset + size <= p.texel_buffers[texture.buffer].size(), "offset",
                  texture.offset);
        if (texture.format != kTexelsNoise) return;
        e.require(texture.width == 2 && texture.mip_count == 1, "width", texture.width);
        e.require(texture.noise_cells >= 1 && texture.noise_cells <= 1024, "noise_cells", texture.noise_cells);
        e.below("noise_octaves", texture.noise_octaves, 11);
    });
    check_each("materials", p.materials, [&](Element e, const Material& material) {
        for (int slot = 0; slot < kSlotCount; ++slot) {
            if (has_texture(material, slot))
                check_texture_index(p, e, "textures[].texture", material.textures[slot].texture);
        }
    });
}

// Children follow their parents, so a walk ends. Visited nodes are marked, so that a shared tree is checked once.
void check_tree(const PackedScene& p, int32_t root, size_t leaf_count, std::vector<bool>& visited) {
    std::vector<std::pair<size_t, int>> pending;
    if (root != kNone && !visited[root]) pending.emplace_back(root, 1);
    while (!pending.empty()) {
        const auto [index, depth] = pending.back();
        pending.pop_back();
        visited[index] = true;
        const BvhNode& node = p.nodes[index];
        const Element e{"nodes", index};
        const size_t children = count_bits(node.inner_mask);
        e.require(node.first_leaf + size_t{count_bits(node.leaf_mask)} <= leaf_count, "first_leaf", node.first_leaf);
        e.require(children == 0 || (node.first_child > index && node.first_child + children <= p.nodes.size() &&
                                    depth < kMaxTreeDepth),
                  "first_child", node.first_child);
        for (size_t i = 0; i < children; ++i) pending.emplace_back(node.first_child + i, depth + 1);
    }
}

void check_geometry(const PackedScene& p, const PackChanges* changes) {
    const Trees& trees = p.constants.trees;
    const Element scene{"scene", 0};
    std::vector<bool> visited(changes == nullptr ? 0 : changes->unchanged(p.nodes), true);
    visited.resize(p.nodes.size());
    scene.below_or_none("flat_root", trees.flat_root, p.nodes.size());
    scene.below_or_none("object_root", trees.object_root, p.nodes.size());
    scene.require(p.second_uvs.empty() || p.second_uvs.size() == 2 * p.vertices.size(), "second_uvs",
                  static_cast<int64_t>(p.second_uvs.size()));
    check_tree(p, trees.flat_root, p.triangle_pairs.size(), visited);
    check_tree(p, trees.object_root, p.object_leaves.size(), visited);
    check_each("colliders", p.colliders, [&](Element e, const Collider& collider) {
        e.below("material", collider.material, p.materials.size());
        e.require(size_t{collider.first_triangle} + collider.triangle_count <= p.triangles.size(), "first_triangle",
                  collider.first_triangle);
        e.below_or_none("first_light", collider.first_light, p.lights.size());
        if (collider.first_light != kNone) {
            e.require(static_cast<size_t>(collider.first_light) + collider.triangle_count <= p.lights.size(),
                      "first_light", collider.first_light);
        }
        e.below_or_none("bvh_root", collider.bvh_root, p.nodes.size());
        check_tree(p, collider.bvh_root, p.triangle_pairs.size(), visited);
    });
    check_each(
        "triangles", p.triangles,
        [&](Element e, const Triangle& triangle) {
            for (const uint32_t vertex : triangle.vertices) e.below("vertices", vertex, p.vertices.size());
            e.below_or_none("collider", triangle.collider, p.colliders.size());
        },
        changes);
    check_each(
        "triangle_pairs", p.triangle_pairs,
        [&](Element e, const TrianglePair& pair) {
            for (const uint32_t tag : {pair.members[0], pair.members[2]})
                e.below("members", tag & ~kFilteredTag, p.triangles.size());
        },
        changes);
    check_each("object_leaves", p.object_leaves,
               [&](Element e, int32_t collider) { e.below("collider", collider, p.colliders.size()); });
    check_each("planes", p.planes,
               [&](Element e, int32_t collider) { e.below("collider", collider, p.colliders.size()); });
}

void check_lights(const PackedScene& p, const PackChanges* changes) {
    check_each("lights", p.lights, [&](Element e, const Light& light) {
        e.below_or_none("tree_leaf", light.tree_leaf, p.light_tree.size());
        if (light.type != LightKind::surface) return;
        e.below("collider", light.collider, p.colliders.size());
        if (p.colliders[light.collider].shape == ShapeKind::mesh)
            e.below("triangle", light.triangle, p.triangles.size());
    });
    check_each("light_tree", p.light_tree, [&](Element e, const LightNode& node) {
        const bool leaf_ok = node.child < 0 && ~node.child < std::ssize(p.lights);
        e.require(leaf_ok || (node.child > static_cast<int64_t>(e.index) &&
                              static_cast<size_t>(node.child) + 1 < p.light_tree.size()),
                  "child", node.child);
        e.below_or_none("parent", node.parent, e.index);
    });
    check_each("light_power", p.light_power,
               [&](Element e, const CdfEntry& entry) { e.below("guide", entry.guide, p.lights.size()); });

    const EnvironmentLight& environment = p.constants.environment;
    const Element scene{"scene", 0};
    scene.require(p.constants.local_light_probability == 0 ||
                      (!p.light_tree.empty() && p.light_power.size() == p.lights.size() + 1),
                  "light_power", static_cast<int64_t>(p.light_power.size()));
    if (environment.texture == kNone) return;
    check_texture_index(p, scene, "environment.texture", environment.texture);
    scene.require(
        p.environment_cdf.size() == environment.rows + 1 + size_t{environment.rows} * (environment.columns + 1),
        "environment.rows", environment.rows);
    check_each(
        "environment_cdf", p.environment_cdf,
        [&](Element e, const CdfEntry& entry) {
            e.below("guide", entry.guide, e.index <= environment.rows ? environment.rows : environment.columns);
        },
        changes);
}

}  // namespace

void validate(const PackedScene& packed, const PackChanges* changes) {
    check_textures(packed);
    check_geometry(packed, changes);
    check_lights(packed, changes);
}

}  // namespace blitray
