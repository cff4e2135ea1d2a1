// The editable description of a scene: value structs with their defaults, and indices as handles.
// field_table.cpp gives each field its key, range, unit and help.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <glm/mat4x4.hpp>

#include "kernels/geometry/lens.h"
#include "kernels/options.h"
#include "scene/error.h"
#include "scene/grid.h"
#include "scene/image.h"
#include "scene/keyframes.h"
#include "scene/mesh.h"
#include "scene/node_inputs.h"

namespace blitray {

constexpr int kSceneFormatVersion = 1;

// Colliders and nodes are the same thing. A collider's table makes a new one; a node's may change an imported one.
enum class Section { render, environment, fog, texture, material, collider, node, camera, light, import };

// The keys and list positions that lead to a table or a value of a scene file.
using KeyPath = std::vector<std::variant<std::string, size_t>>;

class Animator;
struct Skin;

struct Named {
    std::string name;
    Location origin;                         // where it was defined
    std::shared_ptr<const KeyPath> table{};  // that defines or changes it in a scene file
    std::string imported_as{};               // the name that it came into a scene file with
    Index importer = kNone;                  // the collider that brought it in
    std::shared_ptr<Animator> animator{};    // of a node or camera whose model has animations or skins
    Index in_model = kNone;                  // its index in what that gives
    int serial = 0;                          // of a node: its instance id, unless it has another. 0: 1 + its index

    // Where it comes from does not count.
    bool operator==(const Named& other) const { return name == other.name; }
};

// ---- Textures and materials ----

enum class Pattern : int32_t { image, checker, noise, node };
enum class ColorSpace : int32_t { by_use, srgb, linear };
enum class Wrap : int32_t { repeat = kWrapRepeat, clamp = kWrapClamp, mirror = kWrapMirror };
enum class TextureFilter : int32_t { linear, nearest };

// An image or pattern, and how it is laid on a surface; or a node of a graph. Textures with the same source share their
// texels.
struct SceneTexture : Named {
    Pattern pattern = Pattern::image;
    std::filesystem::path file;
    std::shared_ptr<const Bytes> embedded;  // an encoded image from inside a model, instead of a file
    std::shared_ptr<const Image> image;     // null until loaded, or if it is missing
    ColorSpace color_space = ColorSpace::by_use;
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;
    TextureFilter filter = TextureFilter::linear;
    int uv_set = 0;
    vec2 scale{1};
    float rotate = 0;
    vec2 offset{0};
    vec3 color1{0};
    vec3 color2{1};
    int cells = 8;
    int octaves = 4;
    float strength = 1;
    NodeInputs node{};

    std::shared_ptr<const Grid> voxels{};  // in place of the image
    std::string grid{};
    glm::mat4 grid_matrix{1};
    bool fade_edges = false;

    bool is_loaded() const { return image != nullptr || voxels != nullptr; }

    bool operator==(const SceneTexture&) const = default;
};

enum class AlphaMode : int32_t { by_alpha, opaque, mask, blend };

struct SceneMaterial : Named {
    ColorInput color{vec3(0.8f)};
    ScalarInput roughness{0.5f};
    ScalarInput metallic{0};
    ScalarInput specular{1};
    ColorInput specular_color{vec3(1)};
    ScalarInput ior{1.5f};
    ColorInput conductor_eta{vec3(0)};
    ColorInput conductor_k{vec3(0)};
    ScalarInput anisotropy{0};
    float anisotropy_rotation = 0;
    Index anisotropy_direction = kNone;

    ScalarInput transmission{0};
    bool thin = false;
    bool holds_medium = false;
    float dispersion = 0;
    bool keeps_radiance = false;
    bool against_air = false;
    ScalarInput diffuse_transmission{0};
    ColorInput diffuse_transmission_color{vec3(1)};
    bool diffuse_transmission_adds = false;
    ScalarInput subsurface{0};
    ColorInput subsurface_radius{vec3(0.01f)};

    bool boundary = false;
    vec3 attenuation_color{1};
    float attenuation_distance = 1;
    vec3 absorption{0};
    vec3 scattering{0};
    float scattering_anisotropy = 0;
    int priority = 0;

    ScalarInput coat{0};
    ScalarInput coat_roughness{0};
    ScalarInput coat_ior{1.5f};
    Index coat_normal = kNone;
    float coat_normal_scale = 1;
    ColorInput sheen{vec3(0)};
    ScalarInput sheen_roughness{0.5f};
    ScalarInput iridescence{0};
    ScalarInput iridescence_ior{1.3f};
    ScalarInput iridescence_thickness{400};
    float iridescence_thinnest = 100;

    ColorInput emission{vec3(0)};
    float emission_strength = 1;
    float emission_temperature = 0;
    bool emit_both_sides = false;
    bool unlit = false;

    Index normal = kNone;
    float normal_scale = 1;
    bool normal_right_handed = false;
    ScalarInput bump{0};
    bool bump_shadowing = false;
    ScalarInput alpha{1};
    AlphaMode alpha_mode = AlphaMode::by_alpha;
    float alpha_cutoff = 0.5f;
    bool hide_back = false;
    bool black_back = false;

    Index first = kNone;
    Index second = kNone;
    ScalarInput mix{0.5f};
    bool add = false;

    ScalarInput displacement{0};
    float displacement_midlevel = 0;
    ColorInput displacement_offset{vec3(0)};
    bool displacement_moves_normals = true;

    ColorInput density{vec3(1)};
    ColorInput volume_color{vec3(1)};
    ColorInput volume_emission{vec3(0)};
    ScalarInput volume_temperature{0};
    ColorInput volume_blackbody{vec3(1)};

    bool hair = false;
    ScalarInput eumelanin{0};
    ScalarInput pheomelanin{0};
    ColorInput hair_absorption{vec3(0)};
    ScalarInput hair_radial_roughness{0.3f};
    float hair_tilt = 2;
    float hair_coat = 0;

    bool diffuse_keeps_normal = false;

    std::string light_group{};
    std::string variant{};
    Index replaces = kNone;

    Keyframes keyframes{};

    bool has_varying_medium() const {
        return density.texture != kNone || volume_color.texture != kNone || volume_emission.factor != vec3(0) ||
               volume_temperature.factor > 0;
    }
    bool glows() const {
        return emission.factor * emission_strength + volume_emission.factor + volume_temperature.factor != vec3(0);
    }
    bool displaces() const { return displacement.factor != 0 || displacement_offset.factor != vec3(0); }
    bool is_mix() const { return first != kNone || second != kNone; }
    bool operator==(const SceneMaterial&) const = default;
};

// ---- Nodes ----

enum class Shape : int32_t { sphere, plane, quad, disk, box, cylinder, mesh, group };

enum class Motion : int32_t { none, moves, deforms };

enum class Subdivision : int32_t { automatic, catmull_clark, loop, flat };

// How a surface is cut into triangles.
struct Dicing {
    Subdivision scheme = Subdivision::automatic;
    int levels = 0;
    float edge_pixels = 0;
    float edge_length = 0;
    float crease_angle = 180;
    float crease_sharpness = 10;

    bool has_size() const { return edge_pixels > 0 || edge_length > 0; }
    bool cuts_nothing() const { return levels == 0 && !has_size(); }
    auto operator<=>(const Dicing&) const = default;
};

// A collider, or a group of other nodes. A mesh collider with a `file` is the parent of that file's nodes.
// Material and visibility pass down to descendants.
struct Node : Named {
    Shape shape = Shape::group;
    Index parent = kNone;
    vec3 position{0};
    vec3 rotate{0};
    vec3 scale{1};
    glm::mat4 matrix{1};

    float radius = 1;
    vec3 size{1};
    float height = 1;
    bool caps = true;
    std::filesystem::path file;
    std::string scene;
    std::string variant;
    std::shared_ptr<const Mesh> mesh;  // nodes that share one are instances
    std::shared_ptr<const Skin> skin;  // that poses the mesh
    bool smooth = false;
    Motion motion = Motion::none;  // in the animation that is being played

    Index material = kNone;
    Index imported_material = kNone;  // used unless this node or an ancestor has a `material`

    bool visible = true;
    bool camera_visible = true;
    bool casts_shadow = true;
    bool camera_only = false;
    bool holdout = false;
    bool shadow_catcher = false;

    int instance_id = 0;
    int semantic_id = 0;
    int trace_mask = 255;
    vec3 object_color{1};
    float object_random = 0;

    Subdivision subdivision = Subdivision::automatic;
    int subdivide = 0;
    float edge_pixels = 0;
    float edge_length = 0;
    float crease_angle = Dicing{}.crease_angle;
    float crease_sharpness = Dicing{}.crease_sharpness;

    CurveBasis curve_basis = CurveBasis::none;
    CurveProfile curve_profile = CurveProfile::automatic;
    float curve_radius = 0;

    Keyframes keyframes{};

    bool has_curves() const { return shape == Shape::mesh && mesh != nullptr && mesh->has_curves(); }
    Dicing dicing() const { return {subdivision, subdivide, edge_pixels, edge_length, crease_angle, crease_sharpness}; }
    bool operator==(const Node&) const = default;
};

// ---- Cameras and lights ----

enum class FovAxis : int32_t { vertical, horizontal, shorter, longer, diagonal };

struct SceneCamera : Named {
    Projection projection = Projection::perspective;
    Index parent = kNone;
    vec3 position{0, 1.5f, 5};
    vec3 target{0, 1, 0};
    vec3 up{0, 1, 0};
    float fov = 40;
    FovAxis fov_axis = FovAxis::vertical;
    float view_size = 2;
    float aperture = 0;
    float focus = 0;
    bool mirrored = false;
    float focal_length = 0;
    float sensor = 36;
    float f_stop = 0;
    vec2 shift{0};
    float pixel_aspect = 1;
    float near_clip = 0;
    float far_clip = 0;
    vec2 focal_pixels{0};
    vec2 principal_point{0};
    vec2 calibrated_size{0};
    float skew = 0;
    Distortion distortion{};
    bool is_animated = false;  // in the animation that is being played
    Keyframes keyframes{};

    bool operator==(const SceneCamera&) const = default;
};

enum class LightType : int32_t { point, spot, sun, area };
enum class AreaShape : int32_t { rectangle, disk };
enum class Falloff : int32_t { square, smooth, linear };

struct SceneLight : Named {
    LightType type = LightType::point;
    Index parent = kNone;
    vec3 position{0, 3, 0};
    vec3 direction{0, -1, 0};
    vec3 intensity{10};
    float temperature = 0;
    float cone = 45;
    float inner_cone = 0;
    float angle = 0.53f;
    Falloff falloff = Falloff::square;
    vec3 color{1};
    float watts = 0;
    float lumens = 0;
    bool aimed = false;
    vec3 target{0};
    vec3 up{0, 1, 0};
    float radius = 0;
    bool soft_falloff = false;
    AreaShape shape = AreaShape::rectangle;
    vec2 size{1};
    float spread = 180;
    Index profile = kNone;
    bool camera_visible = true;

    Keyframes keyframes{};
    std::string light_group{};

    bool operator==(const SceneLight&) const = default;
};

enum class EnvironmentType : int32_t { color, image, sky, studio, none, graph };

struct Environment {
    EnvironmentType type = EnvironmentType::none;
    vec3 color{1};
    std::filesystem::path file;
    std::shared_ptr<const Image> image;
    float strength = 1;
    float rotate = 0;
    float sun_elevation = 40;
    float sun_azimuth = 130;
    float sun_angle = 0.53f;
    float haze = 1;
    vec3 ground_color{0.25f};
    bool z_up = false;
    Location origin;  // of `file`
    Index graph = kNone;
    std::string light_group{};
};

struct SceneFog {
    vec3 absorption{0};
    vec3 scattering{0};
    float anisotropy = 0;
    float radius = 0;
};

// ---- The whole ----

enum class AutoExposure : int32_t { off, on, units };

enum class TreeKind : int32_t { automatic, quick, best };

enum class Denoiser : int32_t { automatic, oidn, wavelet };

struct RenderSettings {
    glm::ivec2 size{1280, 720};
    int spp = 256;
    float time_limit = 0;
    float noise = 0;
    int bounces = 16;
    int seed = 0;
    std::string camera;
    PixelFilter filter = PixelFilter::gaussian;
    ToneMap tonemap = ToneMap::neutral;
    float exposure = 0;
    AutoExposure auto_exposure = AutoExposure::off;
    Backdrop backdrop = Backdrop::environment;
    vec3 backdrop_color{0};
    float clamp = 0;
    float roughen = 0;
    bool mipmaps = true;
    LightSampling light_sampling = LightSampling::both;
    LightSelection light_selection = LightSelection::tree;
    Roulette roulette = Roulette::root;
    int roulette_start = 3;
    Guiding guiding = Guiding::automatic;
    bool caustics = false;
    TreeKind tree = TreeKind::automatic;
    float label_alpha = 0.5f;
    float frame = 0;
    float shutter = 0;
    bool clear_glass = false;
    float shadow_fade = 0;
    std::string variant{};
    int first_frame = 0;
    int last_frame = 0;
    float fps = 24;
    std::string output{};  // this and the next are lists, a line each
    std::string layers{};
    bool denoise = false;
    Denoiser denoiser = Denoiser::automatic;
    int bits = 8;
    bool half = false;
    float dpi = 300;
};

// A file of another format that a scene file starts from.
struct SceneImport {
    std::filesystem::path file;
    std::string scene;
    std::string variant;
    std::string define;
};

// What the table of any named item may say besides that item's own fields.
struct ImportedChange {
    std::string rename;
    bool remove = false;
    std::string copy;
};

// An imported item that the scene file takes out.
struct RemovedItem : Named {
    Section section;
};

struct Scene {
    std::shared_ptr<Animator> animator;  // of a model that has animations
    // The absolute path of each file that it was loaded from or names, read or not. No output may replace one.
    std::shared_ptr<const std::set<std::filesystem::path>> sources;
    SceneImport base;
    std::vector<RemovedItem> removed;
    RenderSettings render;
    Environment environment;
    SceneFog fog;
    std::vector<SceneTexture> textures;
    std::vector<SceneMaterial> materials;
    std::vector<Node> nodes;
    std::vector<SceneCamera> cameras;
    std::vector<SceneLight> lights;
    std::vector<std::string> imported_variants{};  // that its own file could be loaded as
    float models_frame = 0;                        // at which its models are as they were read
};

template <class T>
Index append(std::vector<T>& list, T item) {
    list.push_back(std::move(item));
    return static_cast<Index>(list.size() - 1);
}

// The roughness whose highlight is as wide as a Blinn-Phong exponent's (Walter et al. 2007).
inline float roughness_from_shininess(float exponent) { return powf(2 / (exponent + 2), 0.25f); }

}  // namespace blitray
