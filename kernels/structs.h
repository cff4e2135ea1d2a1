// The structs that a scene is made of on a device. They hold numbers and indices only, with padding spelt out, so an
// array of them is copied and compared byte for byte. They are free to change: src/abi converts them to the released
// ones of layout.h.
#pragma once

#include "kernels/features.h"
#include "kernels/layer_parameters.h"
#include "kernels/math.h"
#include "kernels/options.h"

namespace blitray {

// An index that refers to nothing.
constexpr int32_t kNone = -1;

// ---- Colliders ----

enum class ShapeKind : uint32_t { sphere, plane, quad, disk, box, cylinder, mesh, curves };

enum : uint32_t {
    // A ray passes through a collider whose flags hold the ray's kind.
    kRayCamera = 1,
    kRayBounce = 2,
    kRayShadow = 4,
    kRayKinds = 7,

    kColliderFlattened = 8,   // its vertices are in world space, and its triangles in the flat tree
    kColliderMirrored = 16,   // to_world has a negative determinant
    kColliderUnskewed = 32,   // a sphere that is still round, or a quad still rectangular, in the world
    kColliderOpenEnded = 64,  // a cylinder or round curves without caps
    kColliderCutOut = 128,    // its material is not opaque everywhere
    kColliderHoldout = 256,
    kColliderShadowCatcher = 512,
    kColliderMoves = 1 << 10,         // while the shutter is open; its matrices are those of the middle of that time
    kColliderDeforms = 1 << 11,       // likewise
    kColliderOnlyVolume = 1 << 12,    // no tree has it, since all it does is to bound a Volume
    kColliderFlatCurves = 1 << 13,    // they face the ray
    kColliderFlatNormals = 1 << 14,   // and are shaded so
    kColliderHollowCurves = 1 << 15,  // rays that leave them hit them too
    kColliderBasisShift = 16          // a CurveBasis lies in the bits from there on
};

struct alignas(16) Collider {
    ShapeKind shape;
    uint32_t flags;
    int32_t material;
    int32_t first_light;      // of an emitter; a mesh has one light a triangle
    float half_size[3];       // radius, half height or half edge on each axis; of a plane, half a texture tile
    int32_t moved_lights;     // of an emitter that has moved since its lights were made
    float to_world[12];       // 3 x 4, row by row
    float to_object[9];       // the inverse of to_world's 3 x 3 part, applied after its translation is undone
    int32_t mesh;             // of PackedScene::meshes
    uint32_t first_triangle;  // of curves, their first point
    uint32_t triangle_count;
};

BLITRAY_FN CurveBasis basis_in(uint32_t flags) { return static_cast<CurveBasis>(flags >> kColliderBasisShift); }
BLITRAY_FN bool is_in_motion(const Collider& collider) {
    return (collider.flags & (kColliderMoves | kColliderDeforms)) != 0;
}

// What a collider does while the shutter is open. Its poses follow it, evenly spread over that time, each as the three
// rows of to_world.
struct alignas(16) MotionHeader {
    uint32_t pose_count;
    uint32_t velocities;  // added to a vertex's index, these give its places among the attributes
    uint32_t accelerations;
    float acceleration_factor;  // zero if it has none
};

// What a collider is known as outside the kernels.
struct alignas(16) ColliderName {
    int32_t node;  // of the scene; none for a vacant collider
    uint32_t first_triangle;
    uint32_t is_mesh;
    uint32_t is_rewound;  // its triangles' last two corners are stored swapped
};

// What a hit on a collider is labelled with, and what graphs read of it.
struct alignas(16) ColliderLabel {
    float to_instance[12];  // 3 x 4, row by row: from where its geometry is stored to its instance's own space
    int32_t instance_id;
    int32_t semantic_id;
    uint32_t trace_mask;
    int32_t box;  // in a batch, the place of its instance among all
    float color[3];
    float random;
    uint32_t first_attribute;  // its mesh's AttributeHeaders
    uint32_t attribute_count;
    uint32_t motion;  // where its MotionHeader is
    uint32_t padding;
};

// A mesh's attributes start with one of these each.
struct alignas(16) AttributeHeader {
    uint32_t name;          // its hash
    uint32_t first_value;   // among the scene's attributes
    uint32_t first_vertex;  // that has that value
    uint32_t padding;
};

// In place of hashes, for what curves have no Vertex to keep in.
enum : uint32_t { kCurveColors = 1, kCurveUvs };

// ---- Meshes ----

// A packed direction (octahedral, two signed 16-bit numbers) that stands for "none given".
constexpr uint32_t kNoDirection = 0x8000;

struct alignas(16) Vertex {
    float position[3];
    uint32_t normal;
    float uv[2];       // (0, 0) is an image's top left corner
    uint32_t tangent;  // bit 16 is set where the bitangent is -cross(normal, tangent)
    uint32_t color;    // 8-bit sRGB, red lowest, and linear alpha
};

struct alignas(16) Triangle {
    uint32_t vertices[3];  // counter-clockwise from the front
    int32_t collider;      // of a flattened mesh
};

// ---- Textures ----

enum : uint32_t {
    kTexelsGrey8,
    kTexelsRgba8,
    kTexelsRgba16,
    kTexelsRgba32f,
    kTexelsNoise  // two RGBA32F texels, which gradient noise blends
};

// Rows run from the top. Each mip level follows the one before, at half its size rounded down.
struct alignas(16) Texture {
    uint32_t width;
    uint32_t height;
    uint32_t format;
    uint32_t mip_count;
    uint32_t buffer;  // which texel buffer
    uint32_t offset;  // in bytes, a multiple of 16
    uint32_t noise_cells;
    uint32_t noise_octaves;
};

enum : uint32_t { kWrapRepeat, kWrapClamp, kWrapMirror };
enum : uint32_t { kSampleSrgb = 1, kSampleNearest = 2, kSampleSecondUv = 4 };

// After red, green, blue and alpha.
enum : uint32_t { kChannelLuminance = 4, kChannelMean };

// One use of a texture.
struct alignas(16) TextureRef {
    int32_t texture;
    uint8_t flags;
    uint8_t channel;  // read by a scalar factor
    uint8_t wrap_u;
    uint8_t wrap_v;
    float transform[6];  // 2 x 3, row by row
};

// ---- Grids ----

// A grid's buffer starts with a dense table of blocks, x first. A block that is not constant has a table of 8 x 8 x 8
// bricks. A brick that is not constant has 9 x 9 x 9 voxels, the last of which repeat its neighbours' first.
constexpr int kBrickSide = 8;
constexpr int kBlockSide = kBrickSide * kBrickSide;

// A block or a brick.
struct alignas(8) GridCell {
    uint32_t start;  // of its table or voxels, in words of 4 bytes; zero if it is constant
    float most;      // of its values
};

// One use of a grid. Voxels are at whole numbers, and it is zero outside `low` and `high`.
struct alignas(16) GridRef {
    float to_voxels[12];  // 3 x 4, row by row
    float low[3];
    uint32_t buffer;  // which texel buffer
    float high[3];
    uint32_t channels;  // 1 or 3
    uint32_t blocks[3];
    float rim;  // this near to `low` or `high`, it is as it is further in
};

// ---- Materials ----

// Each texture multiplies the factor of the same name.
enum Slot : int {
    kSlotColor,
    kSlotAlpha,
    kSlotEmission,
    kSlotRoughness,
    kSlotMetallic,
    kSlotNormal,
    kSlotBump,
    kSlotSpecular,
    kSlotSpecularColor,
#define BLITRAY_FACTOR(type, name, slot, adds_lobe) slot,
#define BLITRAY_MAP(name, slot) slot,
    BLITRAY_LAYER_PARAMETERS(BLITRAY_FACTOR, BLITRAY_MAP, BLITRAY_SKIP)
#undef BLITRAY_FACTOR
#undef BLITRAY_MAP
        kSlotCount,

    // These seldom vary, so they have no TextureRef. A graph gives their whole value.
    kSlotIor = kSlotCount,
    kSlotCoatIor,
    kSlotIridescenceIor,
    kSlotConductorEta,
    kSlotConductorK,
    kSlotSubsurfaceRadius,
    kSlotHairAbsorption,
    kSlotHairRadialRoughness
};
static_assert(kSlotHairRadialRoughness < 32, "MaterialGraphs::driven_slots has a bit for each");

enum : uint32_t {
    kMaterialAlphaMask = 1,
    kMaterialAlphaBlend = 2,
    kMaterialEmits = 4,
    kMaterialEmitsBothSides = 8,
    kMaterialUnlit = 16,
    kMaterialConductor = 32,                 // the metal reflects by conductor_eta and conductor_k
    kMaterialSolid = 64,                     // light can enter it, and paths keep track of being inside
    kMaterialBoundary = 128,                 // no surface: only the medium inside
    kMaterialSharedRoughnessMetallic = 256,  // the two are channels of one lookup
    kMaterialHiddenBack = 512,               // camera rays pass through it from behind
    kMaterialBlackBack = 1024,
    kMaterialRefracts = 2048,          // if not, its glass is a thin wall
    kMaterialPane = 4096,              // a thin wall that is smooth, at least in places, so light samples pass it
    kMaterialAddsTransmission = 8192,  // diffuse transmission takes nothing from the reflection
    kMaterialBumpShadowing = 16384,
    kMaterialRightHandedNormals = 32768,  // a normal map's green is cross(normal, tangent), however the UVs run
    kMaterialDriven = 1 << 16,            // a graph gives some of its inputs
    kMaterialDrivenEmission = 1 << 17,
    kMaterialMix = 1 << 18,  // a graph weighs other materials, and one of those scatters
    kMaterialVeil =
        1 << 19,  // a mix that may let rays through. Shading decides that, where traversal does for a cut-out
    kMaterialNeedsTangents = 1 << 20,
    kMaterialKeepsRadiance = 1 << 21,  // refraction does not concentrate it
    kMaterialAgainstAir = 1 << 22,     // it refracts so even inside another solid
    kMaterialHair = 1 << 23,
    kMaterialVaryingMedium = 1 << 24,  // Material::volume stands in place of the medium's coefficients
    kMaterialReadsGrids = 1 << 25,
    kMaterialDiffuseKeepsNormal = 1 << 26
};

// Homogeneous; coefficients are per metre.
struct alignas(16) Medium {
    float absorption[3];
    float anisotropy;  // Henyey-Greenstein g
    float scattering[3];
    int32_t priority;  // where solids overlap, the highest fills the space
};

struct LayerParameters {
#define BLITRAY_FIELD(type, name, ...) type name;
    BLITRAY_LAYER_PARAMETERS(BLITRAY_FIELD, BLITRAY_SKIP, BLITRAY_FIELD)
#undef BLITRAY_FIELD
};

// Programs and lists start at these places of SceneView::graph_words.
struct alignas(16) MaterialGraphs {
    uint32_t inputs;        // gives a value for each of `driven_slots`, in their order, in place of a texel
    uint32_t driven_slots;  // as Material::texture_mask
    uint32_t emission;
    uint32_t weights;  // of a mix: gives its transparency, and then the weight of each part
    uint32_t parts;    // a word for each, which starts with its material
    uint32_t part_count;

    // For the host's list of lights.
    int32_t emission_texture;  // the scene's, that is in the emission's slot
    float mean_emission;       // a guess at what the emission's graph gives
};

struct alignas(16) HairParameters {
    float absorption[3];  // along a radius, beside what its colour gives
    float radial_roughness;
    float tilt;  // in radians
    float coat;
    uint32_t padding[2];
};

// Indices are into SceneView::graph_words, or none.
struct alignas(16) VaryingMedium {
    float extinction[3];
    int32_t density;  // a program, which multiplies that
    float albedo[3];
    int32_t color;  // likewise
    int32_t grid;   // a GridRef, in place of `density`
    int32_t emission;
    uint32_t padding[2];
};

// What most materials need comes first, and shares a cache line.
struct alignas(16) Material {
    uint32_t flags;
    uint32_t texture_mask;  // bit s is set if textures[s] is in use
    Features features;      // that shading it needs
    float alpha;
    float color[3];
    float roughness;
    float specular_color[3];
    float specular;
    float metallic;
    float ior;
    float normal_scale;
    float bump_height;  // metres
    float emission[3];
    float alpha_cutoff;
    Medium medium;
    TextureRef textures[kSlotCount];
    LayerParameters layers;
    uint8_t padding[16 - sizeof(LayerParameters) % 16];
    MaterialGraphs graphs;
    HairParameters hair;
    VaryingMedium volume;
};

// ---- Volumes ----

enum : uint32_t {
    kVolumeEnclosed = 1,  // it is where a path is inside its material. If not, it is inside its collider's shape
    kVolumeGlows = 2      // it has the material's emission, in place of its extinction
};

// The varying medium of one collider.
struct alignas(16) Volume {
    GridRef majorants;  // from the collider's own space; only its cells are read
    float majorant_scale;
    int32_t collider;
    uint32_t flags;
    uint32_t padding;
};

// Of a binary tree over the volumes, in the order of a walk from its root.
struct alignas(16) VolumeNode {
    float low[3];
    uint32_t next;  // the first node that is not beneath it
    float high[3];
    int32_t volume;  // none unless it is a leaf
};

// ---- Lights ----

enum class LightKind : uint32_t {
    point,
    spot,  // fades by the square of a ramp in the cosine
    smooth_spot,
    linear_spot,
    sun,
    rectangle_lamp,
    disk_lamp,
    surface,  // a shape or triangle, sampled through its collider and material
    // The rest are flat, and glow evenly. Their edges start at a corner, or at an ellipse's centre.
    triangle,
    parallelogram,  // a quad, or two triangles that share one light tree leaf
    rectangle,
    ellipse
};

struct alignas(16) Light {
    LightKind type;
    int32_t collider;
    uint32_t triangle;
    int32_t tree_leaf;  // none for a light that gives nothing
    float position[3];
    float inner_versine;  // 1 - cos of the half angle within which a spot has its full intensity
    float direction[3];   // in which the light travels; a flat light's normal
    float outer_versine;  // the same for a spot's edge, or a sun's radius; 2 if a flat light shines from both sides
    float intensity[3];   // radiant intensity; of a sun, irradiance; of a flat light, radiance
    float probability;    // of a sun: that a light sample goes to it
    float edge_u[3];
    float area;
    float edge_v[3];
    float error;  // shadow rays end this far before it
};

enum : uint32_t {
    kLampHidden = 1,  // from the camera
    kLampHasProfile = 2,
    kLampMirrorsProfile = 4,
    kLampFacesViewer = 8  // a disk that turns to whoever looks at it, in place of a ball
};

// The same bytes, for a Light that has no collider. A point, spot or sun has zeros in what the two do not share.
struct alignas(16) LampLight {
    LightKind type;
    int32_t collider;
    uint32_t flags;
    int32_t tree_leaf;
    float position[3];
    float inner_versine;
    float direction[3];
    float outer_versine;
    float intensity[3];  // along its axis
    int32_t profile;     // a texture, whose texels multiply that
    float right[3];
    float radius;  // of a ball; of an area, as far as it reaches
    float half_size[2];
    float spread_tangent;  // of the angle from an area's axis at which its light ends
    float mean_profile;
};

// Bounds on where a group of lights is and where it shines (Conty Estevez and Kulla 2018).
struct alignas(16) LightNode {
    float center[3];
    float radius;
    float axis[3];
    float intensity;
    float cos_spread;   // how far the lights' own axes stray from the axis
    float cos_falloff;  // how far from its own axis a light shines
    int32_t child;  // the first of two adjacent nodes, ~light in a leaf, or kMovedChildren + an index of MovedLights
    int32_t parent;
};

constexpr int32_t kMovedChildren = 1 << 30;

BLITRAY_FN bool has_moved_children(int32_t child) { return child >= kMovedChildren; }

// A part of the light tree whose mesh has moved. The nodes below it have stayed where they were built, and a point that
// wants light is taken there instead. So a mesh of any size moves at the same small cost.
struct alignas(16) MovedLights {
    float to_built[12];        // 3 x 4, row by row
    float normal_to_built[9];  // its inverse transpose
    int32_t child;             // what its node had before
    uint32_t padding[2];
};

// An entry of a cumulative distribution over n outcomes, which has n + 1 entries.
struct CdfEntry {
    float below;
    uint32_t guide;  // in entry i, the outcome that the random number i / n selects
};

}  // namespace blitray
