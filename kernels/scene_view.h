// All that a kernel knows of a scene.
#pragma once

#include "kernels/span.h"
#include "kernels/structs.h"
#include "kernels/tree_structs.h"

namespace blitray {

struct ShadingTables;

BLITRAY_FN bool casts_shadow(const Collider& collider) { return (collider.flags & kRayShadow) == 0; }

// What shading a hit on the collider needs, beside its material's features.
BLITRAY_FN Features features_of(const Collider& collider) {
    return ((collider.flags & (kRayShadow | kColliderHoldout)) != 0 ? kVisibility : 0U) |
           ((collider.flags & kColliderShadowCatcher) != 0 ? kShadowCatchers : 0U) |
           (collider.shape == ShapeKind::curves ? kCurves : 0U) | (is_in_motion(collider) ? kMotion : 0U);
}

struct EnvironmentLight {
    float color[3] = {};
    int32_t texture = kNone;
    int32_t graph = kNone;  // a program, in place of the texture
    float rotation = 0;     // in turns about +Y
    float probability = 0;  // that a light sample goes to it
    uint32_t columns = 0;   // of the sampling distribution
    uint32_t rows = 0;
};

// Fills a sphere, outside all solids.
struct Fog {
    Medium medium = {};
    float center[3] = {};
    float radius = 0;  // zero: no fog
};

// The part of a scene that is not an array.
struct SceneConstants {
    EnvironmentLight environment;
    Fog fog;
    float local_light_probability = 0;  // that a light sample goes to `lights`
    Features features = 0;
    // Of the lights, and of the materials that need no rare feature. They decide how most paths are shaded.
    Features common_features = 0;
    float label_alpha = 0.5f;  // from which a surface stops a ray with kSolidKey
    int32_t lamp_count = 0;    // the first of the lights, which have no colliders
    float shutter = 0;         // in frames
    uint32_t time_bits = 0;    // kTimeBits if anything moves while it is open
    uint32_t glowing_volumes = 0;
    uint32_t shading_passes = 0;  // the film's sorted layers are these, and then the light groups
    uint32_t light_group_count = 0;

    BLITRAY_FN uint32_t sorted_layers() const { return shading_passes + light_group_count; }

    BLITRAY_FN bool has(Features wanted) const { return has_any(features, wanted); }
};

// Passed to kernels by value. No other scene struct holds a pointer.
struct SceneView : SceneConstants {
    DeviceSpan<const Collider> colliders;
    DeviceSpan<const ColliderName> collider_names;
    DeviceSpan<const Material> materials;
    DeviceSpan<const Texture> textures;
    DeviceSpan<const DeviceSpan<const uint8_t>> texel_buffers;

    DeviceSpan<const Vertex> vertices;
    DeviceSpan<const float> second_uvs;  // two for each vertex, or empty
    DeviceSpan<const Triangle> triangles;

    Trees trees;
    DeviceSpan<const BvhNode> nodes;
    DeviceSpan<const TrianglePair> triangle_pairs;  // the leaf entries of the triangle trees
    DeviceSpan<const ObjectLeaf> object_leaves;     // and those of the object tree
    DeviceSpan<const int32_t> planes;               // colliders that no box can bound

    DeviceSpan<const Light> lights;
    DeviceSpan<const Light> suns;
    DeviceSpan<const LightNode> light_tree;
    DeviceSpan<const MovedLights> moved_lights;
    DeviceSpan<const CdfEntry> light_power;
    DeviceSpan<const CdfEntry> environment_cdf;  // over rows, then over the columns of each row

    DeviceSpan<const ShadingTables> tables;  // one
    DeviceSpan<const ColliderLabel> collider_labels;
    DeviceSpan<const Float4> graph_words;  // instructions and their constants
    DeviceSpan<const Float4> attributes;   // of vertices, by name

    DeviceSpan<const Float4> curve_points;    // with their radii, whose sign bit marks the start of a strand
    DeviceSpan<const PrimitivePiece> pieces;  // the leaf entries of the trees that have no pairs
    DeviceSpan<const Float4> motions;         // MotionHeaders and their poses
    DeviceSpan<const Float4> camera_poses;    // such poses, in the camera's own space; empty if it is still
    DeviceSpan<const Volume> volumes;
    DeviceSpan<const VolumeNode> volume_tree;
    DeviceSpan<const uint32_t> light_groups;  // of the environment, and then of each material, lamp and sun

    // Whether rays need more than the flat tree.
    BLITRAY_FN bool has_objects() const { return trees.object_root != kNone || !planes.empty(); }
};

}  // namespace blitray
