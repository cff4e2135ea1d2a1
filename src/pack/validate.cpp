// Makes sure that no kernel can be led outside an array.

#include "kernels/shading/texture.h"
#include "pack/element_check.h"
#include "pack/packed_scene.h"

namespace blitray {
namespace {

// Once the scene has been packed as a whole, an unchanged element may point into an array that has shrunk.
const PackChanges* for_small_arrays(const PackChanges* changes) {
    return changes != nullptr && changes->is_repacked ? nullptr : changes;
}

void check_texture_index(const PackedScene& p, CheckedElement e, std::string_view field, int32_t index) {
    e.below(field, index, p.textures.size());
    e.require(p.textures[index].width > 0, field, index);
}

void check_textures(const PackedScene& p, const PackChanges* changes) {
    check_each("textures", p.textures, for_small_arrays(changes), [&](CheckedElement e, const Texture& texture) {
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
    check_each("materials", p.materials, for_small_arrays(changes), [&](CheckedElement e, const Material& material) {
        for (int slot = 0; slot < kSlotCount; ++slot) {
            if (has_texture(material, slot))
                check_texture_index(p, e, "textures[].texture", material.textures[slot].texture);
        }
    });
}

void check_geometry(const PackedScene& p, const PackChanges* changes) {
    const CheckedElement scene{"scene", 0};
    scene.require(p.second_uvs.empty() || p.second_uvs.size() == 2 * p.vertices.size(), "second_uvs",
                  static_cast<int64_t>(p.second_uvs.size()));
    check_each("colliders", p.colliders, for_small_arrays(changes), [&](CheckedElement e, const Collider& collider) {
        e.below("material", collider.material, p.materials.size());
        const size_t primitives = collider.shape == ShapeKind::curves ? p.curve_points.size() : p.triangles.size();
        e.require(size_t{collider.first_triangle} + collider.triangle_count <= primitives, "first_triangle",
                  collider.first_triangle);
        e.below_or_none("first_light", collider.first_light, p.lights.size());
        if (collider.first_light != kNone) {
            e.require(static_cast<size_t>(collider.first_light) + collider.triangle_count <= p.lights.size(),
                      "first_light", collider.first_light);
        }
        e.below_or_none("moved_lights", collider.moved_lights, p.moved_lights.size());
        e.below_or_none("mesh", collider.mesh, p.meshes.size());
    });
    check_each("triangles", p.triangles, changes, [&](CheckedElement e, const Triangle& triangle) {
        for (const uint32_t vertex : triangle.vertices) e.below("vertices", vertex, p.vertices.size());
        e.below_or_none("collider", triangle.collider, p.colliders.size());
    });
    check_each("volumes", p.volumes, nullptr, [&](CheckedElement e, const Volume& volume) {
        e.below("collider", volume.collider, p.colliders.size());
        e.below("majorants.buffer", volume.majorants.buffer, p.texel_buffers.size());
    });
    check_each("planes", p.planes, for_small_arrays(changes),
               [&](CheckedElement e, int32_t collider) { e.below("collider", collider, p.colliders.size()); });
}

void check_lights(const PackedScene& p, const PackChanges* changes) {
    check_each("lights", p.lights, for_small_arrays(changes), [&](CheckedElement e, const Light& light) {
        e.below_or_none("tree_leaf", light.tree_leaf, p.light_tree.size());
        const auto lamp = bit_cast<LampLight>(light);
        if (light.collider == kNone && (lamp.flags & kLampHasProfile) != 0)
            check_texture_index(p, e, "profile", lamp.profile);
        if (light.type != LightKind::surface) return;
        e.below("collider", light.collider, p.colliders.size());
        if (p.colliders[light.collider].shape == ShapeKind::mesh)
            e.below("triangle", light.triangle, p.triangles.size());
    });
    check_each("light_tree", p.light_tree, for_small_arrays(changes), [&](CheckedElement e, const LightNode& node) {
        int32_t child = node.child;
        if (has_moved_children(child)) {
            e.below("child", child - kMovedChildren, p.moved_lights.size());
            child = p.moved_lights[child - kMovedChildren].child;
        }
        const bool leaf_ok = child < 0 && ~child < std::ssize(p.lights);
        e.require(
            leaf_ok || (child > static_cast<int64_t>(e.index) && static_cast<size_t>(child) + 1 < p.light_tree.size()),
            "child", child);
        e.below_or_none("parent", node.parent, e.index);
    });
    check_each("light_power", p.light_power, for_small_arrays(changes),
               [&](CheckedElement e, const CdfEntry& entry) { e.below("guide", entry.guide, p.lights.size()); });

    const EnvironmentLight& environment = p.constants.environment;
    const CheckedElement scene{"scene", 0};
    scene.require(p.constants.local_light_probability == 0 ||
                      (!p.light_tree.empty() && p.light_power.size() == p.lights.size() + 1),
                  "light_power", static_cast<int64_t>(p.light_power.size()));
    if (environment.columns == 0) return;
    if (environment.graph == kNone) check_texture_index(p, scene, "environment.texture", environment.texture);
    scene.require(
        p.environment_cdf.size() == environment.rows + 1 + size_t{environment.rows} * (environment.columns + 1),
        "environment.rows", environment.rows);
    check_each("environment_cdf", p.environment_cdf, changes, [&](CheckedElement e, const CdfEntry& entry) {
        e.below("guide", entry.guide, e.index <= environment.rows ? environment.rows : environment.columns);
    });
}

}  // namespace

void validate(const PackedScene& packed, const PackChanges* changes) {
    check_textures(packed, changes);
    check_geometry(packed, changes);
    check_lights(packed, changes);
}

}  // namespace blitray
