/* The structs in which blitray_get_packed gives a scene. They are those of release 0.1, and never change. Valid as C99,
 * C++, CUDA and OpenCL C.
 *
 * They hold fixed-width scalars and indices only, with padding spelt out, so an array of them can be copied to a
 * device byte for byte. layout_fields.h lists and asserts every size and offset. */
#ifndef BLITRAY_KERNELS_LAYOUT_H
#define BLITRAY_KERNELS_LAYOUT_H

/* NOLINTBEGIN(modernize-*): this header is also C. */
#ifndef __OPENCL_VERSION__
#include <stdint.h>
#elif !defined(BLITRAY_OPENCL_INTEGERS)
#define BLITRAY_OPENCL_INTEGERS
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
#endif

/* Lets a GPU fetch 16 bytes with one instruction. */
#define BLITRAY_ALIGNED __attribute__((aligned(16)))

/* An index that refers to nothing. */
#define BLITRAY_NONE (-1)

/* ---- Colliders ---- */

enum {
    BLITRAY_SHAPE_SPHERE,
    BLITRAY_SHAPE_PLANE,
    BLITRAY_SHAPE_QUAD,
    BLITRAY_SHAPE_DISK,
    BLITRAY_SHAPE_BOX,
    BLITRAY_SHAPE_CYLINDER,
    BLITRAY_SHAPE_MESH
};

enum {
    /* A ray passes through a collider whose flags hold the ray's kind. */
    BLITRAY_RAY_CAMERA = 1,
    BLITRAY_RAY_BOUNCE = 2,
    BLITRAY_RAY_SHADOW = 4,
    BLITRAY_RAY_KINDS = 7,

    BLITRAY_COLLIDER_FLATTENED = 8,   /* its vertices are in world space, and its triangles in the flat tree */
    BLITRAY_COLLIDER_MIRRORED = 16,   /* to_world has a negative determinant */
    BLITRAY_COLLIDER_UNSKEWED = 32,   /* a sphere that is still round, or a quad still rectangular, in the world */
    BLITRAY_COLLIDER_OPEN_ENDED = 64, /* a cylinder without caps */
    BLITRAY_COLLIDER_CUT_OUT = 128,   /* its material is not opaque everywhere */
    BLITRAY_COLLIDER_HOLDOUT = 256,
    BLITRAY_COLLIDER_SHADOW_CATCHER = 512
};

typedef struct BLITRAY_ALIGNED BlitrayCollider {
    uint32_t shape;
    uint32_t flags;
    int32_t material;
    int32_t first_light; /* of an emitter; a mesh has one light a triangle */
    float half_size[3];  /* radius, half height or half edge on each axis; of a plane, half a texture tile */
    uint32_t padding;
    float to_world[12]; /* 3 x 4, row by row */
    float to_object[9]; /* the inverse of to_world's 3 x 3 part, applied after its translation is undone */
    int32_t bvh_root;   /* of an instanced mesh */
    uint32_t first_triangle;
    uint32_t triangle_count;
} BlitrayCollider;

/* ---- Meshes ---- */

/* A packed direction (octahedral, two signed 16-bit numbers) that stands for "none given". */
enum { BLITRAY_NO_DIRECTION = 0x8000 };

typedef struct BLITRAY_ALIGNED BlitrayVertex {
    float position[3];
    uint32_t normal;
    float uv[2];      /* (0, 0) is an image's top left corner */
    uint32_t tangent; /* bit 16 is set where the bitangent is -cross(normal, tangent) */
    uint32_t color;   /* 8-bit sRGB, red lowest, and linear alpha */
} BlitrayVertex;

typedef struct BLITRAY_ALIGNED BlitrayTriangle {
    uint32_t vertices[3]; /* counter-clockwise from the front */
    int32_t collider;     /* of a flattened mesh */
} BlitrayTriangle;

/* An 8-wide node with quantised child boxes, after Ylitie, Karras and Laine 2017. Slot s owns bits 2s and 2s + 1 of
 * each mask. Bit k of a slot's number says that the child lies towards the positive end of axis k. */
typedef struct BLITRAY_ALIGNED BlitrayBvhNode {
    float origin[3];
    uint32_t first_child;
    uint16_t extent[3]; /* the upper half of a float: the length of 256 grid cells */
    uint16_t padding;
    uint32_t first_leaf;
    uint16_t leaf_mask;  /* a bit for each primitive: at most two a slot */
    uint16_t inner_mask; /* the upper bit of each slot that is a node */
    uint8_t cells[48];   /* [axis][slot][lower, upper] */
} BlitrayBvhNode;

/* The triangles 0, 1, 2 and 0, 2, 3 of four corners. For a single one, the last corner repeats the first. A ray loads
 * the axes in its own order, which makes the permutation of the watertight test free. */
typedef struct BLITRAY_ALIGNED BlitrayTrianglePair {
    float corners[12]; /* [axis][corner] */
    /* Of each triangle: its index, with the top bit set if a hit may be refused; and its corner that is 0 here. */
    uint32_t members[4];
} BlitrayTrianglePair;

/* ---- Textures ---- */

enum {
    BLITRAY_TEXELS_GREY8,
    BLITRAY_TEXELS_RGBA8,
    BLITRAY_TEXELS_RGBA16,
    BLITRAY_TEXELS_RGBA32F,
    BLITRAY_TEXELS_NOISE /* two RGBA32F texels, which gradient noise blends */
};

/* Rows run from the top. Each mip level follows the one before, at half its size rounded down. */
typedef struct BLITRAY_ALIGNED BlitrayTexture {
    uint32_t width;
    uint32_t height;
    uint32_t format;
    uint32_t mip_count;
    uint32_t buffer; /* which texel buffer */
    uint32_t offset; /* in bytes, a multiple of 16 */
    uint32_t noise_cells;
    uint32_t noise_octaves;
} BlitrayTexture;

enum { BLITRAY_WRAP_REPEAT, BLITRAY_WRAP_CLAMP, BLITRAY_WRAP_MIRROR };
enum { BLITRAY_SAMPLE_SRGB = 1, BLITRAY_SAMPLE_NEAREST = 2, BLITRAY_SAMPLE_SECOND_UV = 4 };

/* One use of a texture. */
typedef struct BLITRAY_ALIGNED BlitrayTextureRef {
    int32_t texture;
    uint8_t flags;
    uint8_t channel; /* read by a scalar factor */
    uint8_t wrap_u;
    uint8_t wrap_v;
    float transform[6]; /* 2 x 3, row by row */
} BlitrayTextureRef;

/* ---- Materials ---- */

/* Each texture multiplies the factor of the same name. */
enum {
    BLITRAY_SLOT_COLOR,
    BLITRAY_SLOT_ALPHA,
    BLITRAY_SLOT_EMISSION,
    BLITRAY_SLOT_ROUGHNESS,
    BLITRAY_SLOT_METALLIC,
    BLITRAY_SLOT_NORMAL,
    BLITRAY_SLOT_BUMP,
    BLITRAY_SLOT_SPECULAR,
    BLITRAY_SLOT_SPECULAR_COLOR,
    BLITRAY_SLOT_TRANSMISSION,
    BLITRAY_SLOT_COAT,
    BLITRAY_SLOT_COAT_ROUGHNESS,
    BLITRAY_SLOT_COAT_NORMAL,
    BLITRAY_SLOT_SHEEN,
    BLITRAY_SLOT_SHEEN_ROUGHNESS,
    BLITRAY_SLOT_ANISOTROPY,
    BLITRAY_SLOT_ANISOTROPY_DIRECTION,
    BLITRAY_SLOT_IRIDESCENCE,
    BLITRAY_SLOT_IRIDESCENCE_THICKNESS,
    BLITRAY_SLOT_DIFFUSE_TRANSMISSION,
    BLITRAY_SLOT_DIFFUSE_TRANSMISSION_COLOR,
    BLITRAY_SLOT_SUBSURFACE,
    BLITRAY_SLOT_COUNT
};

enum {
    BLITRAY_MATERIAL_ALPHA_MASK = 1,
    BLITRAY_MATERIAL_ALPHA_BLEND = 2,
    BLITRAY_MATERIAL_EMITS = 4,
    BLITRAY_MATERIAL_EMITS_BOTH_SIDES = 8,
    BLITRAY_MATERIAL_UNLIT = 16,
    BLITRAY_MATERIAL_CONDUCTOR = 32,                  /* the metal reflects by conductor_eta and conductor_k */
    BLITRAY_MATERIAL_SOLID = 64,                      /* light can enter it, and paths keep track of being inside */
    BLITRAY_MATERIAL_BOUNDARY = 128,                  /* no surface: only the medium inside */
    BLITRAY_MATERIAL_SHARED_ROUGHNESS_METALLIC = 256, /* the two are channels of one lookup */
    BLITRAY_MATERIAL_HIDDEN_BACK = 512,               /* camera rays pass through it from behind */
    BLITRAY_MATERIAL_EXTENDED = 1024                  /* beyond what the basic shade stage does */
};

/* Homogeneous; coefficients are per metre. */
typedef struct BLITRAY_ALIGNED BlitrayMedium {
    float absorption[3];
    float anisotropy; /* Henyey-Greenstein g */
    float scattering[3];
    int32_t priority; /* where solids overlap, the highest fills the space */
} BlitrayMedium;

typedef struct BLITRAY_ALIGNED BlitrayMaterial {
    uint32_t flags;
    uint32_t texture_mask; /* bit s is set if textures[s] is in use */
    float alpha;
    float alpha_cutoff;
    float color[3];
    float roughness;
    float specular_color[3];
    float specular;
    float metallic;
    float ior;
    float normal_scale;
    float bump_height; /* metres */
    float emission[3];
    float transmission;
    float coat;
    float coat_roughness;
    float coat_ior;
    float coat_normal_scale;
    float sheen[3];
    float sheen_roughness;
    float anisotropy;
    float anisotropy_rotation; /* radians */
    float dispersion;          /* 20 / Abbe number */
    float subsurface;
    float iridescence;
    float iridescence_ior;
    float iridescence_thinnest; /* nanometres, where the texture is 0 */
    float iridescence_thickness;
    float diffuse_transmission_color[3];
    float diffuse_transmission;
    float subsurface_radius[3];
    uint32_t padding0;
    float conductor_eta[3];
    uint32_t padding1;
    float conductor_k[3];
    uint32_t padding2;
    BlitrayMedium medium;
    BlitrayTextureRef textures[BLITRAY_SLOT_COUNT];
} BlitrayMaterial;

/* ---- Lights ---- */

enum {
    BLITRAY_LIGHT_POINT,
    BLITRAY_LIGHT_SPOT,
    BLITRAY_LIGHT_SUN,
    BLITRAY_LIGHT_SURFACE, /* a shape or triangle, sampled through its collider and material */
    /* The rest are flat, and glow evenly. Their edges start at a corner, or at an ellipse's centre. */
    BLITRAY_LIGHT_TRIANGLE,
    BLITRAY_LIGHT_PARALLELOGRAM, /* a quad, or two triangles that share one light tree leaf */
    BLITRAY_LIGHT_RECTANGLE,
    BLITRAY_LIGHT_ELLIPSE
};

typedef struct BLITRAY_ALIGNED BlitrayLight {
    uint32_t type;
    int32_t collider;
    uint32_t triangle;
    int32_t tree_leaf; /* none for a light that gives nothing */
    float position[3];
    float inner_versine; /* 1 - cos of the half angle within which a spot has its full intensity */
    float direction[3];  /* in which the light travels; a flat light's normal */
    float outer_versine; /* the same for a spot's edge, or a sun's radius; 2 if a flat light shines from both sides */
    float intensity[3];  /* radiant intensity; of a sun, irradiance; of a flat light, radiance */
    float probability;   /* of a sun: that a light sample goes to it */
    float edge_u[3];
    float area;
    float edge_v[3];
    float error; /* shadow rays end this far before it */
} BlitrayLight;

/* Bounds on where a group of lights is and where it shines (Conty Estevez and Kulla 2018). */
typedef struct BLITRAY_ALIGNED BlitrayLightNode {
    float center[3];
    float radius;
    float axis[3];
    float intensity;
    float cos_spread;  /* how far the lights' own axes stray from the axis */
    float cos_falloff; /* how far from its own axis a light shines */
    int32_t child;     /* the first of two adjacent nodes, or ~light in a leaf */
    int32_t parent;
} BlitrayLightNode;

/* An entry of a cumulative distribution over n outcomes, which has n + 1 entries. */
typedef struct BlitrayCdfEntry {
    float below;
    uint32_t guide; /* in entry i, the outcome that the random number i / n selects */
} BlitrayCdfEntry;
/* NOLINTEND(modernize-*) */

/* The kernels have structs of their own under these names. */
#if defined(__cplusplus) && !defined(BLITRAY_OWN_STRUCTS)
namespace blitray {
using BvhNode = BlitrayBvhNode;
using CdfEntry = BlitrayCdfEntry;
using Collider = BlitrayCollider;
using Light = BlitrayLight;
using LightNode = BlitrayLightNode;
using Material = BlitrayMaterial;
using Medium = BlitrayMedium;
using Texture = BlitrayTexture;
using TextureRef = BlitrayTextureRef;
using Triangle = BlitrayTriangle;
using TrianglePair = BlitrayTrianglePair;
using Vertex = BlitrayVertex;
}  // namespace blitray
#endif

#include "layout_fields.h"

#endif
