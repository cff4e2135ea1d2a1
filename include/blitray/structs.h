/* The structs and constants of libblitray. Valid as C99, C++, CUDA and OpenCL C.
 *
 * A scene's structs have the fields of the scene file's tables, under the same names and in the same units; see
 * docs/scene-keys.md. They hold numbers and indices only, and no padding. A flag is 0 or 1. Start from
 * blitray_default_*, since zero is not every field's default.
 *
 * Fields are only ever added at the end, or in place of reserved ones. The build reads this file to make the library's
 * table of fields, so it keeps to one field or constant a line. */
#ifndef BLITRAY_STRUCTS_H
#define BLITRAY_STRUCTS_H

/* NOLINTBEGIN(modernize-*): this header is also C. */
#ifdef __OPENCL_VERSION__
#ifndef BLITRAY_OPENCL_INTEGERS
#define BLITRAY_OPENCL_INTEGERS
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
#endif
typedef ulong uint64_t;
#else
#include <stdint.h>
#endif

/* An index that refers to nothing. */
#define BLITRAY_NONE (-1)

/* ---- Arguments ---- */

typedef int32_t blitray_status;
enum {
    BLITRAY_OK = 0,
    BLITRAY_BAD_ARGUMENT = 1,  /* a handle, pointer, size, index or field; nothing was changed */
    BLITRAY_BAD_FILE = 2,      /* one that cannot be read or written */
    BLITRAY_OUT_OF_MEMORY = 3, /* on the host or the device */
    BLITRAY_DEVICE_ERROR = 4,  /* no such GPU, or its driver has failed */
    BLITRAY_CANCELLED = 5,
    BLITRAY_FAILED = 6 /* anything else */
};

typedef int32_t blitray_list;
enum {
    BLITRAY_COLLIDERS = 0,
    BLITRAY_MATERIALS = 1,
    BLITRAY_TEXTURES = 2,
    BLITRAY_LIGHTS = 3,
    BLITRAY_CAMERAS = 4,
    BLITRAY_MESHES = 5 /* they have no names */
};

typedef int32_t blitray_pixel_type;
enum {
    BLITRAY_UINT8 = 0,
    BLITRAY_UINT16 = 1,
    BLITRAY_FLOAT32 = 2 /* always linear */
};

typedef int32_t blitray_memory;
enum {
    BLITRAY_HOST = 0,
    BLITRAY_DEVICE = 1 /* of the renderer's GPU, in CUDA's primary context */
};

typedef int32_t blitray_layer;
enum {
    BLITRAY_LAYER_COLOR = 0,            /* 4 floats: linear, with premultiplied alpha */
    BLITRAY_LAYER_DISPLAY = 1,          /* 4 bytes: what a PNG holds */
    BLITRAY_LAYER_DENOISED = 2,         /* as COLOR */
    BLITRAY_LAYER_DENOISED_DISPLAY = 3, /* as DISPLAY */
    BLITRAY_LAYER_ALBEDO = 4,           /* 3 floats */
    BLITRAY_LAYER_NORMAL = 5,           /* 3 floats */
    BLITRAY_LAYER_DEPTH = 6,            /* a float: 1e10 for the background */
    BLITRAY_LAYER_COLLIDER = 7,         /* an int32_t: its index, or BLITRAY_NONE */
    BLITRAY_LAYER_VARIANCE = 8,         /* a float: of the mean's luminance */
    BLITRAY_LAYER_SAMPLES = 9,          /* a uint32_t */
    BLITRAY_LAYER_COST = 10,            /* a float: the nodes and primitives that the pixel's central ray visits */
    BLITRAY_LAYER_INSTANCE = 11,        /* an int32_t: the instance id, or 0 for the background */
    BLITRAY_LAYER_SEMANTIC = 12,        /* an int32_t: the semantic id, or 0 */
    BLITRAY_LAYER_DISTANCE = 13,        /* a float: as DEPTH, along the ray */
    BLITRAY_LAYER_SURFACE_NORMAL = 14,  /* 3 floats: of the pixel's centre, without normal maps */
    BLITRAY_LAYER_UV = 15,              /* 2 floats */
    BLITRAY_LAYER_POSITION = 16,        /* 3 floats: in the instance's own space */
    BLITRAY_LAYER_FLOW = 17,            /* 2 floats: pixels to the right and down, to where the point was before */
    BLITRAY_LAYER_EMISSION = 18, /* 3 floats each. These five add up to COLOR, once render.layers names any of them */
    BLITRAY_LAYER_DIFFUSE = 19,
    BLITRAY_LAYER_GLOSSY = 20,
    BLITRAY_LAYER_TRANSMISSION = 21,
    BLITRAY_LAYER_VOLUME = 22
};

/* Bits, to be combined. Layers go into an EXR file. */
typedef int32_t blitray_save_flags;
enum {
    BLITRAY_SAVE_DENOISED = 1,
    BLITRAY_SAVE_SIXTEEN_BITS = 2, /* of a PNG */
    BLITRAY_SAVE_ALBEDO = 4,
    BLITRAY_SAVE_NORMAL = 8,
    BLITRAY_SAVE_DEPTH = 16,
    BLITRAY_SAVE_ID = 32
};

/* ---- Vectors ---- */

typedef struct blitray_vec2 {
    float x;
    float y;
} blitray_vec2;

typedef struct blitray_vec3 {
    float x;
    float y;
    float z;
} blitray_vec3;

typedef struct blitray_vec4 {
    float x;
    float y;
    float z;
    float w;
} blitray_vec4;

/* ---- Colliders and meshes ---- */

typedef int32_t blitray_shape;
enum {
    BLITRAY_SPHERE = 0,
    BLITRAY_PLANE = 1,
    BLITRAY_QUAD = 2,
    BLITRAY_DISK = 3,
    BLITRAY_BOX = 4,
    BLITRAY_CYLINDER = 5,
    BLITRAY_MESH = 6,
    BLITRAY_GROUP = 7 /* no surface: a parent for others */
};

typedef int32_t blitray_subdivision;
enum {
    BLITRAY_SUBDIVISION_AUTO = 0,
    BLITRAY_SUBDIVISION_CATMULL_CLARK = 1,
    BLITRAY_SUBDIVISION_LOOP = 2,
    BLITRAY_SUBDIVISION_FLAT = 3 /* cuts without rounding */
};

typedef int32_t blitray_curve_basis;
enum {
    BLITRAY_BASIS_AUTO = 0, /* as its mesh has it; a mesh of triangles has this one */
    BLITRAY_BASIS_POINTS = 1,
    BLITRAY_BASIS_LINEAR = 2,
    BLITRAY_BASIS_BEZIER = 3,
    BLITRAY_BASIS_BSPLINE = 4,
    BLITRAY_BASIS_CATMULL_ROM = 5
};

typedef int32_t blitray_curve_profile;
enum {
    BLITRAY_PROFILE_AUTO = 0,
    BLITRAY_PROFILE_ROUND = 1,
    BLITRAY_PROFILE_FLAT = 2,
    BLITRAY_PROFILE_RIBBON = 3, /* flat, and shaded as if it were round */
    BLITRAY_PROFILE_TUBE = 4    /* round with open ends, and shaded as if it did not taper */
};

typedef struct blitray_collider {
    blitray_shape shape;
    int32_t material; /* none: the parent's, or plain grey */
    blitray_vec3 position;
    float radius;
    blitray_vec3 size;
    float height;
    int32_t mesh; /* colliders with the same one are instances */
    int32_t parent;
    blitray_vec3 rotate;
    blitray_vec3 scale;
    float matrix[12]; /* 3 x 4, row by row */
    int32_t caps;
    int32_t smooth;
    int32_t visible;
    int32_t camera_visible;
    int32_t casts_shadow;
    int32_t holdout;
    int32_t shadow_catcher;
    int32_t camera_only;
    int32_t instance_id;
    int32_t semantic_id;
    int32_t trace_mask;
    blitray_vec3 object_color;
    float object_random;
    int32_t subdivide;
    float edge_pixels;
    float edge_length;
    blitray_subdivision subdivision;
    float crease_angle;
    float crease_sharpness;
    float curve_radius;
    blitray_curve_basis curve_basis;
    blitray_curve_profile curve_profile;
} blitray_collider;

/* An attribute that is zero in all of a mesh's vertices, or lies beyond their size, is absent. So an array of bare
 * positions is an array of vertices of 12 bytes. */
typedef struct blitray_vertex {
    blitray_vec3 position;
    blitray_vec3 normal;
    blitray_vec2 uv;      /* (0, 0) is an image's top left corner */
    blitray_vec4 color;   /* linear */
    blitray_vec4 tangent; /* w is the sign of the bitangent, as in glTF */
    blitray_vec2 second_uv;
} blitray_vertex;

/* ---- Textures and materials ---- */

typedef int32_t blitray_pattern;
enum {
    BLITRAY_PATTERN_IMAGE = 0, /* its pixels come from blitray_add_texture or a file */
    BLITRAY_PATTERN_CHECKER = 1,
    BLITRAY_PATTERN_NOISE = 2,
    BLITRAY_PATTERN_NODE = 3 /* of a graph; its keys come from blitray_add_tables */
};

typedef int32_t blitray_color_space;
enum {
    BLITRAY_COLOR_SPACE_AUTO = 0, /* sRGB where it gives a colour */
    BLITRAY_COLOR_SPACE_SRGB = 1,
    BLITRAY_COLOR_SPACE_LINEAR = 2
};

typedef int32_t blitray_wrap;
enum {
    BLITRAY_REPEAT = 0, /* tiles it */
    BLITRAY_CLAMP = 1,
    BLITRAY_MIRROR = 2
};

typedef int32_t blitray_texture_filter;
enum {
    BLITRAY_LINEAR = 0, /* blends neighbouring texels */
    BLITRAY_NEAREST = 1
};

/* How a texture is laid on a surface. The library keeps its pixels. */
typedef struct blitray_texture {
    blitray_pattern pattern;
    blitray_color_space color_space;
    blitray_wrap wrap_u;
    blitray_wrap wrap_v;
    blitray_texture_filter filter;
    int32_t uv_set;
    blitray_vec2 scale;
    float rotate;
    blitray_vec2 offset;
    blitray_vec3 color1;
    blitray_vec3 color2;
    int32_t cells;
    int32_t octaves;
    float strength;
    float grid_matrix[12];
    int32_t fade_edges;
} blitray_texture;

typedef int32_t blitray_channel;
enum {
    BLITRAY_CHANNEL_RED = 0,
    BLITRAY_CHANNEL_GREEN = 1,
    BLITRAY_CHANNEL_BLUE = 2,
    BLITRAY_CHANNEL_ALPHA = 3,
    BLITRAY_CHANNEL_AUTO = 4, /* red; for `alpha`, the alpha channel if there is one */
    BLITRAY_CHANNEL_LUMINANCE = 5,
    BLITRAY_CHANNEL_MEAN = 6 /* of red, green and blue */
};

typedef int32_t blitray_alpha_mode;
enum {
    BLITRAY_ALPHA_AUTO = 0, /* blends by `alpha` */
    BLITRAY_ALPHA_OPAQUE = 1,
    BLITRAY_ALPHA_MASK = 2,
    BLITRAY_ALPHA_BLEND = 3
};

/* A texture multiplies the field that it is named after, so set `color` to white to see a texture as it is. */
typedef struct blitray_material {
    blitray_vec3 color;
    int32_t color_texture;
    float roughness;
    int32_t roughness_texture;
    blitray_channel roughness_channel;
    float metallic;
    int32_t metallic_texture;
    blitray_channel metallic_channel;
    blitray_vec3 emission;
    int32_t emission_texture;
    float emission_strength;
    float transmission;
    int32_t transmission_texture;
    blitray_channel transmission_channel;
    float ior;
    float specular;
    int32_t specular_texture;
    blitray_channel specular_channel;
    blitray_vec3 specular_color;
    int32_t specular_color_texture;
    int32_t normal_texture;
    float normal_scale;
    float bump;
    int32_t bump_texture;
    blitray_channel bump_channel;
    float alpha;
    int32_t alpha_texture;
    blitray_channel alpha_channel;
    blitray_alpha_mode alpha_mode;
    float alpha_cutoff;
    int32_t hide_back;
    float emission_temperature;
    int32_t emit_both_sides;
    int32_t unlit;
    blitray_vec3 conductor_eta;
    blitray_vec3 conductor_k;
    float anisotropy;
    int32_t anisotropy_texture;
    blitray_channel anisotropy_channel;
    float anisotropy_rotation;
    int32_t anisotropy_direction_texture;
    int32_t thin;
    float dispersion;
    float diffuse_transmission;
    int32_t diffuse_transmission_texture;
    blitray_channel diffuse_transmission_channel;
    blitray_vec3 diffuse_transmission_color;
    int32_t diffuse_transmission_color_texture;
    float subsurface;
    int32_t subsurface_texture;
    blitray_channel subsurface_channel;
    blitray_vec3 subsurface_radius;
    int32_t boundary;
    blitray_vec3 attenuation_color;
    float attenuation_distance;
    blitray_vec3 absorption;
    blitray_vec3 scattering;
    float scattering_anisotropy;
    int32_t priority;
    float coat;
    int32_t coat_texture;
    blitray_channel coat_channel;
    float coat_roughness;
    int32_t coat_roughness_texture;
    blitray_channel coat_roughness_channel;
    float coat_ior;
    int32_t coat_normal_texture;
    float coat_normal_scale;
    blitray_vec3 sheen;
    int32_t sheen_texture;
    float sheen_roughness;
    int32_t sheen_roughness_texture;
    blitray_channel sheen_roughness_channel;
    float iridescence;
    int32_t iridescence_texture;
    blitray_channel iridescence_channel;
    float iridescence_ior;
    float iridescence_thickness;
    int32_t iridescence_thickness_texture;
    blitray_channel iridescence_thickness_channel;
    float iridescence_thinnest;
    int32_t holds_medium;
    int32_t diffuse_transmission_adds;
    int32_t normal_right_handed;
    int32_t black_back;
    int32_t bump_shadowing;
    int32_t first; /* a material, as is the next */
    int32_t second;
    float mix;
    int32_t mix_texture;
    blitray_channel mix_channel;
    int32_t add;
    int32_t keeps_radiance;
    int32_t against_air;
    int32_t ior_texture;
    blitray_channel ior_channel;
    int32_t coat_ior_texture;
    blitray_channel coat_ior_channel;
    int32_t iridescence_ior_texture;
    blitray_channel iridescence_ior_channel;
    int32_t conductor_eta_texture;
    int32_t conductor_k_texture;
    int32_t subsurface_radius_texture;
    float displacement;
    int32_t displacement_texture;
    blitray_channel displacement_channel;
    float displacement_midlevel;
    blitray_vec3 displacement_offset;
    int32_t displacement_offset_texture;
    int32_t displacement_moves_normals;
    blitray_vec3 density;
    int32_t density_texture;
    blitray_vec3 volume_color;
    int32_t volume_color_texture;
    blitray_vec3 volume_emission;
    int32_t volume_emission_texture;
    float volume_temperature;
    int32_t volume_temperature_texture;
    blitray_channel volume_temperature_channel;
    blitray_vec3 volume_blackbody;
    int32_t volume_blackbody_texture;
    int32_t hair;
    float eumelanin;
    int32_t eumelanin_texture;
    blitray_channel eumelanin_channel;
    float pheomelanin;
    int32_t pheomelanin_texture;
    blitray_channel pheomelanin_channel;
    blitray_vec3 hair_absorption;
    int32_t hair_absorption_texture;
    float hair_radial_roughness;
    int32_t hair_radial_roughness_texture;
    blitray_channel hair_radial_roughness_channel;
    float hair_tilt;
    float hair_coat;
    int32_t diffuse_keeps_normal;
} blitray_material;

/* ---- Lights and cameras ---- */

typedef int32_t blitray_light_type;
enum {
    BLITRAY_POINT = 0,
    BLITRAY_SPOT = 1,
    BLITRAY_SUN = 2, /* infinitely far */
    BLITRAY_AREA = 3
};

typedef int32_t blitray_area_shape;
enum {
    BLITRAY_AREA_SHAPE_RECTANGLE = 0,
    BLITRAY_AREA_SHAPE_DISK = 1 /* an ellipse, if its two sizes differ */
};

typedef int32_t blitray_falloff;
enum {
    BLITRAY_FALLOFF_SQUARE = 0, /* as in glTF */
    BLITRAY_FALLOFF_SMOOTH = 1,
    BLITRAY_FALLOFF_LINEAR = 2
};

typedef struct blitray_light {
    blitray_light_type type;
    int32_t parent; /* a collider */
    blitray_vec3 position;
    blitray_vec3 direction;
    blitray_vec3 intensity;
    float temperature;
    float cone;
    float inner_cone;
    float angle;
    blitray_falloff falloff;
    blitray_vec3 color;
    float watts;
    float lumens;
    int32_t aimed;
    blitray_vec3 target;
    blitray_vec3 up;
    float radius;
    int32_t soft_falloff;
    blitray_area_shape shape;
    blitray_vec2 size;
    float spread;
    int32_t profile_texture;
    int32_t camera_visible;
} blitray_light;

typedef int32_t blitray_projection;
enum {
    BLITRAY_PERSPECTIVE = 0,
    BLITRAY_ORTHOGRAPHIC = 1,
    BLITRAY_EQUIRECTANGULAR = 2, /* all around */
    BLITRAY_FISHEYE = 3
};

typedef int32_t blitray_fov_axis;
enum {
    BLITRAY_FOV_VERTICAL = 0,
    BLITRAY_FOV_HORIZONTAL = 1,
    BLITRAY_FOV_SHORTER = 2,
    BLITRAY_FOV_LONGER = 3,
    BLITRAY_FOV_DIAGONAL = 4
};

typedef struct blitray_camera {
    blitray_projection type;
    int32_t parent; /* a collider */
    blitray_vec3 position;
    blitray_vec3 target;
    blitray_vec3 up;
    float fov;
    blitray_fov_axis fov_axis;
    float view_size;
    float aperture;
    float focus;
    int32_t mirrored;
    float focal_length;
    float sensor;
    float f_stop;
    blitray_vec2 shift;
    float pixel_aspect;
    float near_clip;
    float far_clip;
    blitray_vec2 focal_pixels;
    blitray_vec2 principal_point;
    blitray_vec2 calibrated_size;
    float skew;
    float distortion[14];
} blitray_camera;

/* ---- What a scene has one of ---- */

typedef int32_t blitray_environment_type;
enum {
    BLITRAY_ENVIRONMENT_COLOR = 0,
    BLITRAY_ENVIRONMENT_IMAGE = 1, /* needs blitray_set_environment_pixels, or a file */
    BLITRAY_ENVIRONMENT_SKY = 2,
    BLITRAY_ENVIRONMENT_STUDIO = 3,
    BLITRAY_ENVIRONMENT_NONE = 4,
    BLITRAY_ENVIRONMENT_GRAPH = 5
};

typedef struct blitray_environment {
    blitray_environment_type type;
    blitray_vec3 color;
    float strength;
    float rotate;
    float sun_elevation;
    float sun_azimuth;
    float sun_angle;
    float haze;
    blitray_vec3 ground_color;
    int32_t z_up;
    int32_t graph_texture;
} blitray_environment;

typedef struct blitray_fog {
    blitray_vec3 scattering;
    blitray_vec3 absorption;
    float anisotropy;
    float radius;
} blitray_fog;

typedef int32_t blitray_pixel_filter;
enum {
    BLITRAY_FILTER_GAUSSIAN = 0, /* the smoothest */
    BLITRAY_FILTER_BOX = 1,
    BLITRAY_FILTER_TENT = 2
};

typedef int32_t blitray_tonemap;
enum {
    BLITRAY_TONEMAP_NEUTRAL = 0, /* Khronos PBR Neutral */
    BLITRAY_TONEMAP_AGX = 1,
    BLITRAY_TONEMAP_ACES = 2,
    BLITRAY_TONEMAP_NONE = 3
};

typedef int32_t blitray_backdrop;
enum {
    BLITRAY_BACKDROP_ENVIRONMENT = 0,
    BLITRAY_BACKDROP_COLOR = 1, /* backdrop_color */
    BLITRAY_BACKDROP_TRANSPARENT = 2,
    BLITRAY_BACKDROP_EXACT = 3 /* transparent, and laid on backdrop_color after the tone map */
};

typedef int32_t blitray_light_sampling;
enum {
    BLITRAY_SAMPLING_BOTH = 0, /* multiple importance sampling */
    BLITRAY_SAMPLING_LIGHTS = 1,
    BLITRAY_SAMPLING_BSDF = 2
};

typedef int32_t blitray_light_selection;
enum {
    BLITRAY_SELECTION_TREE = 0, /* by what each light may give a point */
    BLITRAY_SELECTION_POWER = 1
};

typedef int32_t blitray_roulette;
enum {
    BLITRAY_ROULETTE_ROOT = 0, /* keeps dim paths longer */
    BLITRAY_ROULETTE_LINEAR = 1
};

typedef int32_t blitray_guiding;
enum {
    BLITRAY_GUIDING_AUTO = 0, /* where it pays */
    BLITRAY_GUIDING_OFF = 1
};

typedef int32_t blitray_tree;
enum {
    BLITRAY_TREE_AUTO = 0, /* by the size of the scene and of the render */
    BLITRAY_TREE_QUICK = 1,
    BLITRAY_TREE_BEST = 2
};

typedef int32_t blitray_auto_exposure;
enum {
    BLITRAY_AUTO_EXPOSURE_OFF = 0,
    BLITRAY_AUTO_EXPOSURE_ON = 1, /* while `exposure` is 0 */
    BLITRAY_AUTO_EXPOSURE_UNITS = 2
};

/* The [render] table. */
typedef struct blitray_settings {
    int32_t width;
    int32_t height;
    int32_t spp;
    int32_t bounces;
    int32_t seed;
    int32_t camera;
    blitray_pixel_filter filter;
    blitray_tonemap tonemap;
    float exposure;
    blitray_backdrop backdrop;
    blitray_vec3 backdrop_color;
    float clamp;
    float roughen;
    int32_t mipmaps;
    blitray_light_sampling light_sampling;
    blitray_light_selection light_selection;
    blitray_roulette roulette;
    int32_t roulette_start;
    blitray_tree tree;
    float time_limit;
    float noise;
    blitray_auto_exposure auto_exposure;
    float label_alpha;
    float frame;
    float shutter;
    int32_t clear_glass;
    float shadow_fade;
    blitray_guiding guiding;
    int32_t caustics;
} blitray_settings;

/* ---- Results ---- */

/* Rays and hits keep their 32 bytes, since a kernel reads them where they lie. */
typedef struct blitray_ray {
    blitray_vec3 origin;
    float t_max;            /* may be infinite */
    blitray_vec3 direction; /* of any length, which is the unit of t */
    uint32_t seed;          /* decides whether it passes partial alpha */
} blitray_ray;

typedef struct blitray_hit {
    float t;          /* infinite for a miss */
    float u;          /* the weight of the triangle's second corner */
    float v;          /* and of its third */
    int32_t triangle; /* of the collider's mesh; none for another shape */
    int32_t collider; /* none for a miss */
    uint32_t reserved[3];
} blitray_hit;

/* What a ray has hit. All zero for a miss. */
typedef struct blitray_surface {
    blitray_vec3 normal; /* as BLITRAY_LAYER_SURFACE_NORMAL: in the world, on the ray's side */
    int32_t instance_id;
    blitray_vec2 uv;
    int32_t semantic_id;
    uint32_t reserved;
} blitray_surface;

/* The pixels that show one instance. `right` and `bottom` are one past the last. */
typedef struct blitray_instance_box {
    int32_t instance_id;
    int32_t semantic_id;
    int32_t left;
    int32_t top;
    int32_t right;
    int32_t bottom;
    int32_t pixels;
} blitray_instance_box;

/* What follows for a collider from its ancestors. */
typedef struct blitray_placement {
    float to_world[12]; /* 3 x 4, row by row */
    int32_t instance;   /* the collider whose instance it is a part of: itself, or an ancestor */
    int32_t instance_id;
    int32_t semantic_id;
} blitray_placement;

/* A camera as OpenCV has it: +Z forward and +Y down, with pixel centres at whole numbers. */
typedef struct blitray_camera_matrices {
    float world_to_camera[12]; /* 3 x 4, row by row */
    blitray_vec2 focal_pixels;
    blitray_vec2 principal_point;
    float skew; /* over fx */
} blitray_camera_matrices;

typedef struct blitray_batch_stats {
    uint64_t device_bytes; /* held now, without buffers */
    uint64_t bad_poses;    /* of colliders, since the batch was made. Each hides its collider */
    uint64_t bad_values;   /* of any other input. Each leaves the value as it was */
    int32_t worlds;
    int32_t cameras;
    int32_t width;
    int32_t height;
    int32_t instances;
    int32_t gpu; /* CUDA's number for it; none on the CPU */
} blitray_batch_stats;

typedef struct blitray_stats {
    uint64_t rays;           /* of the picture on the film */
    uint64_t triangles;      /* counting each instance's */
    uint64_t device_bytes;   /* held now */
    uint64_t uploaded_bytes; /* since the renderer was made */
    int32_t width;           /* of the film */
    int32_t height;
    uint32_t samples; /* that every pixel has */
    int32_t gpu;      /* CUDA's number for it; none on the CPU */
    float render_seconds;
    float trace_seconds; /* of the last batch of rays, on the device alone */
} blitray_stats;
/* NOLINTEND(modernize-*) */

#endif
