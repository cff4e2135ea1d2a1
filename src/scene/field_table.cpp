// Every key of the scene format. Defaults are the initialisers in scene.h.
#include "scene/conductors.h"
#include "scene/fields.h"
#include "scene/node_table.h"
#include "scene/sweep.h"

namespace blitray {
namespace {

constexpr Range kAny{};
constexpr Range kShare{0, 1};
constexpr Range kNotNegative{0, kLargestNumber};
constexpr Range kPositive{0, kLargestNumber, true};
constexpr Range kNotZero{-kLargestNumber, kLargestNumber, true};
constexpr Range kIor{1, 6};
constexpr Range kKelvin{0, 40000};
constexpr Range kPhase{-0.99, 0.99};

using Text = std::string_view;
using Choices = std::vector<Text>;

// Makes the fields that are stored as an M, so that a kind cannot be paired with the wrong type.
template <FieldKind Kind, class M>
struct FieldMaker {
    template <class T>
    Field operator()(Text key, M T::*member, Range range, Text unit, Text help) const {
        return {
            key, Kind, range, unit, help, {}, [member](void* object) { return &(static_cast<T*>(object)->*member); },
            {}};
    }
    template <class T>
    Field operator()(Text key, M T::*member, Text help) const {
        return (*this)(key, member, kAny, "", help);
    }
};

constexpr FieldMaker<FieldKind::flag, bool> flag;
constexpr FieldMaker<FieldKind::integer, int> integer;
constexpr FieldMaker<FieldKind::number, float> number;
constexpr FieldMaker<FieldKind::pair, vec2> pair;
constexpr FieldMaker<FieldKind::resolution, glm::ivec2> resolution;
constexpr FieldMaker<FieldKind::vector, vec3> vector;
constexpr FieldMaker<FieldKind::triple, vec3> triple;
constexpr FieldMaker<FieldKind::extent, vec3> extent;
constexpr FieldMaker<FieldKind::color, vec3> color;
constexpr FieldMaker<FieldKind::matrix, glm::mat4> matrix;
constexpr FieldMaker<FieldKind::distortion, Distortion> distortion;
constexpr FieldMaker<FieldKind::text, std::string> text;
constexpr FieldMaker<FieldKind::file, std::filesystem::path> file;
constexpr FieldMaker<FieldKind::texture, Index> texture;
constexpr FieldMaker<FieldKind::material, Index> material;
constexpr FieldMaker<FieldKind::node, Index> node;
constexpr FieldMaker<FieldKind::scalar_input, ScalarInput> scalar_input;
constexpr FieldMaker<FieldKind::color_input, ColorInput> color_input;

// The choices are in the enum's order.
template <class T, class Enum>
Field choice(Text key, Enum T::*member, const Choices& choices, Text help) {
    static_assert(std::is_same_v<std::underlying_type_t<Enum>, int32_t>);
    Field field = FieldMaker<FieldKind::choice, Enum>{}(key, member, help);
    field.choices = choices;
    return field;
}

template <class T>
Field implying(void (*consequence)(T&, float), Field field) {
    field.implies = [consequence](void* object, float value) { consequence(*static_cast<T*>(object), value); };
    return field;
}

template <class T>
Field keyframes() {
    Field field = FieldMaker<FieldKind::keyframes, Keyframes>{}(
        "keyframes", &T::keyframes, "Values of its other keys at some frames, with straight lines between them.");
    field.keyed = fields_of<T>;
    field.heading = "Animation";
    return field;
}

Field as_list(Field field) {
    field.is_list = true;
    return field;
}

Field as_vector(Field field) {
    field.is_vector = true;
    return field;
}

Field starting(Text heading, Field field) {
    field.heading = heading;
    return field;
}

Field number_shorthand(Text key, Range range, Text help) {
    return {key, FieldKind::number, range, "", help, {}, {}, {}};
}

Field choice_shorthand(Text key, const Choices& choices, Text help) {
    return {key, FieldKind::choice, kAny, "", help, choices, {}, {}};
}

void set_shininess(SceneMaterial& m, float exponent) { m.roughness = {roughness_from_shininess(exponent)}; }

void make_white_metal(SceneMaterial& m, float /*value*/) {
    m.metallic = {1};
    m.color = {vec3(1)};
}

void set_conductor(SceneMaterial& m, float choice) {
    const Conductor& conductor = kConductors.at(static_cast<size_t>(choice));
    make_white_metal(m, 0);
    m.conductor_eta.factor = to_vec3(conductor.eta.data());
    m.conductor_k.factor = to_vec3(conductor.k.data());
}

Choices conductor_names() {
    Choices names;
    for (const Conductor& conductor : kConductors) names.push_back(conductor.name);
    return names;
}

void set_both_wraps(SceneTexture& t, float choice) { t.wrap_u = t.wrap_v = static_cast<Wrap>(choice); }

void read_from_file(SceneTexture& t, float /*value*/) {
    t.pattern = Pattern::image;
    t.embedded = nullptr;
    t.image = nullptr;
    t.voxels = nullptr;
}
void read_other_grid(SceneTexture& t, float /*value*/) {
    if (!t.file.empty()) t.voxels = nullptr;
}
void make_white_hair(SceneMaterial& m, float /*value*/) {
    m.hair = true;
    m.color = {vec3(1)};
}

void set_node_type(SceneTexture& t, float choice) { make_node(t, static_cast<NodeType>(choice)); }

template <bool Aimed>
void aim(SceneLight& light, float /*value*/) {
    light.aimed = Aimed;
}

void use_sweep(Node& collider, float /*choice*/) { collider.mesh = sweep_mesh(); }

void use_intensity(SceneLight& light, float /*value*/) { light.watts = light.lumens = 0; }

template <EnvironmentType Type>
void set_type(Environment& environment, float /*value*/) {
    environment.type = Type;
}

void read_sky_from_file(Environment& environment, float /*value*/) {
    environment.type = EnvironmentType::image;
    environment.image = nullptr;
}

void start_denoising(RenderSettings& settings, float /*value*/) { settings.denoise = true; }
void show_backdrop_color(RenderSettings& settings, float /*value*/) {
    if (settings.backdrop != Backdrop::exact) settings.backdrop = Backdrop::color;
}

void stop_metering(RenderSettings& settings, float /*value*/) { settings.auto_exposure = AutoExposure::off; }

void use_fov(SceneCamera& camera, float /*value*/) { camera.focal_length = 0; }
void use_aperture(SceneCamera& camera, float /*value*/) { camera.f_stop = 0; }
void span_longer_side(SceneCamera& camera, float /*value*/) {
    if (camera.focal_length == 0) camera.fov_axis = FovAxis::longer;
}

}  // namespace

template <>
const FieldTable& fields_of<SceneCamera>();
template <>
const FieldTable& fields_of<SceneMaterial>();
template <>
const FieldTable& fields_of<Node>();
template <>
const FieldTable& fields_of<SceneLight>();

// clang-format off
template <>
const FieldTable& fields_of<RenderSettings>() {
    using R = RenderSettings;
    static const FieldTable table = {
        resolution("size", &R::size, {1, 32768}, "pixels", "Width and height of the picture."),
        integer("spp", &R::spp, {1, kMaxSamples}, "", "Samples per pixel."),
        number("time_limit", &R::time_limit, kNotNegative, "s", "Stop sooner, after sampling for this long. 0: off."),
        number("noise", &R::noise, kShare, "", "Stop each pixel sooner, at this noise; 0.01 is faint. 0: off."),
        integer("bounces", &R::bounces, {0, 16384}, "", "Most bounces of a path. 0 shows emitters only, 1 direct light."),
        integer("seed", &R::seed, {0, 2147483647}, "", "Another seed gives other noise."),
        text("camera", &R::camera, "The camera to look through. Empty: the first."),
        choice("filter", &R::filter, {"gaussian", "box", "tent"}, "Pixel filter."),
        choice("tonemap", &R::tonemap, {"neutral", "agx", "aces", "none"},
               "For PNG and JPEG. `neutral` is Khronos PBR Neutral."),
        implying(stop_metering,
                 number("exposure", &R::exposure, {-64, 64}, "stops", "For PNG and JPEG. Linear files are not scaled.")),
        choice("auto_exposure", &R::auto_exposure, {"off", "on", "units"},
               "Meters the scene while `exposure` is 0. `units` prefers the scale that its lights were made for."),
        choice("backdrop", &R::backdrop, {"environment", "color", "transparent", "exact"},
               "What the camera sees behind the scene. `exact` is the colour as typed, past exposure and tone map."),
        implying(show_backdrop_color,
                 color("backdrop_color", &R::backdrop_color, kNotNegative, "", "Implies `backdrop = \"color\"`.")),
        flag("clear_glass", &R::clear_glass, "Smooth glass shows the backdrop and caught shadows, and is transparent with them."),
        number("shadow_fade", &R::shadow_fade, {0, 0.5}, "",
               "Caught shadows fade towards the picture's edge, over this share of its shorter side."),
        text("variant", &R::variant, "The materials of this variant take the place of those that they replace."),
        starting("Output", as_list(text("output", &R::output,
                 "The files to write without `-o`, in the scene's folder or beneath it."))),
        as_list(text("layers", &R::layers, "For an EXR, as `--aov` names them.")),
        flag("denoise", &R::denoise, "Denoise the finished picture."),
        implying(start_denoising, choice("denoiser", &R::denoiser, {"auto", "oidn", "wavelet"},
                 "`auto` is Open Image Denoise if that is installed. Implies `denoise = true`.")),
        integer("bits", &R::bits, {8, 16}, "", "Of a PNG: 16, or else 8."),
        flag("half", &R::half, "An EXR has its colours as 16-bit floats, which end at 65,504."),
        number("dpi", &R::dpi, {1, 1e6}, "", "The pixels an inch that a TIFF is printed at."),
        starting("Time", number("frame", &R::frame, kAny, "", "The frame that keyframes are shown at. `--frames` sets it.")),
        integer("first_frame", &R::first_frame, {0, kMaxSamples}, "", "Where the timeline and `--frames all` start."),
        integer("last_frame", &R::last_frame, {0, kMaxSamples}, "", "Where they end. 0: with the last keyframe or animation."),
        number("fps", &R::fps, {1e-3, 1e6}, "", "Frames a second, for the animations of models and for a film."),
        number("shutter", &R::shutter, {0, 1e6}, "frames", "Blurs what moves in this time around it; 0.5 is usual. 0: off."),
        starting("Sampling",
                 number("clamp", &R::clamp, kNotNegative, "",
                 "Limits each sample of indirect light, against fireflies. 0: off.")),
        flag("caustics", &R::caustics, "Photons bring the light that glass, water and mirrors focus. It sharpens with the samples."),
        number("roughen", &R::roughen, kShare, "", "Without photons, the least roughness after a rough bounce, against noisy caustics."),
        choice("guiding", &R::guiding, {"auto", "off"}, "Learn where the light is, and follow that where it pays. It has no bias."),
        flag("mipmaps", &R::mipmaps, "Read coarser texture levels where a ray is wider than the texels."),
        choice("light_sampling", &R::light_sampling, {"both", "lights", "bsdf"},
               "Find light by light samples, by bounce rays, or by both combined."),
        choice("light_selection", &R::light_selection, {"tree", "power"}, "How one of many lights is chosen."),
        choice("roulette", &R::roulette, {"root", "linear"},
               "Unguided, a path goes on by the root of its throughput, or by that itself up to 0.95, as in Mitsuba."),
        integer("roulette_start", &R::roulette_start, {1, 16384}, "", "The first bounce that may end an unguided path by chance."),
        choice("tree", &R::tree, {"auto", "quick", "best"},
               "`quick` is built on the GPU, and `best` traces faster. The picture is the same."),
        starting("Labels", number("label_alpha", &R::label_alpha, {0, 1, true}, "",
                 "Depth, ids and other labels show a surface from this alpha up.")),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneCamera>() {
    using C = SceneCamera;
    static const FieldTable table = {
        choice("type", &C::projection, {"perspective", "orthographic", "equirectangular", "fisheye"},
               "Projection. The fisheye is OpenCV's, which is equidistant."),
        node("parent", &C::parent, "The node whose space the camera is placed in."),
        vector("position", &C::position, kAny, "m", "Where the lens is."),
        vector("target", &C::target, kAny, "m", "The point in the middle of the picture."),
        vector("up", &C::up, kNotZero, "", "Towards the top of the picture."),
        implying(use_fov, number("fov", &C::fov, {0, 179, true}, "degrees", "Field of view of a perspective camera or a fisheye.")),
        implying(span_longer_side, number("focal_length", &C::focal_length, {0, 1e6}, "mm",
                 "In place of `fov`. Implies `fov_axis = \"longer\"`. 0: off.")),
        number("sensor", &C::sensor, {0, 1e6, true}, "mm", "The sensor's size, for `focal_length` and `f_stop`."),
        number("view_size", &C::view_size, kPositive, "m", "What an orthographic camera covers."),
        choice("fov_axis", &C::fov_axis, {"vertical", "horizontal", "shorter", "longer", "diagonal"},
               "The side of the picture that `fov`, `sensor` and `view_size` span."),
        implying(use_aperture,
                 number("aperture", &C::aperture, kNotNegative, "m", "Lens radius. 0 is sharp everywhere.")),
        number("f_stop", &C::f_stop, {0, 1e6}, "", "In place of `aperture`: the focal length over the lens's diameter. 0: off."),
        number("focus", &C::focus, kNotNegative, "m", "Distance that is sharp. 0: that of the target."),
        flag("mirrored", &C::mirrored, "Swap left and right."),
        starting("Shift and clipping", pair("shift", &C::shift, {-1000, 1000}, "",
                 "Moves the frame right and up, in picture widths and heights, without turning the camera.")),
        number("pixel_aspect", &C::pixel_aspect, {1e-3, 1e3}, "", "A pixel's width over its height, which is fy / fx."),
        number("near_clip", &C::near_clip, kNotNegative, "m", "The camera sees nothing nearer than this along its axis."),
        number("far_clip", &C::far_clip, kNotNegative, "m", "Nor anything farther. 0: off."),
        starting("Calibration", pair("focal_pixels", &C::focal_pixels, {0, 1e9}, "pixels",
                 "OpenCV's fx and fy, in place of `fov`. 0: off.")),
        pair("principal_point", &C::principal_point, {-1e9, 1e9}, "pixels",
             "Its cx and cy, where pixel centres are at whole numbers. 0: the middle."),
        pair("calibrated_size", &C::calibrated_size, {0, 1e9}, "pixels",
             "The picture's size that those hold for. 0: whichever it has."),
        number("skew", &C::skew, {-1, 1}, "", "The camera matrix's second number, over fx."),
        distortion("distortion", &C::distortion, {-1e9, 1e9}, "",
                   "OpenCV's k1, k2, p1, p2, k3 and so on. Of a fisheye, k1 to k4."),
        keyframes<C>(),
    };
    return table;
}

template <>
const FieldTable& fields_of<Environment>() {
    using E = Environment;
    constexpr auto sky = set_type<EnvironmentType::sky>;
    static const FieldTable table = {
        choice("type", &E::type, {"color", "image", "sky", "studio", "none", "graph"},
               "Follows from the keys below; `color` if there are none."),
        implying(set_type<EnvironmentType::color>, color("color", &E::color, kNotNegative, "",
                 "Even radiance from all around.")),
        implying(read_sky_from_file, file("file", &E::file, "An equirectangular image, its centre towards +X.")),
        number("strength", &E::strength, kNotNegative, "", "Multiplies the radiance."),
        number("rotate", &E::rotate, kAny, "degrees", "Turns it about +Y."),
        implying(sky, number("sun_elevation", &E::sun_elevation, {-10, 90}, "degrees",
                 "The sun's height above the horizon.")),
        implying(sky, number("sun_azimuth", &E::sun_azimuth, kAny, "degrees", "The sun's bearing: 0 is -Z, 90 is +X.")),
        implying(sky, number("sun_angle", &E::sun_angle, {0, 90}, "degrees", "The sun's diameter.")),
        implying(sky, number("haze", &E::haze, {0, 20}, "", "Dust and droplets. 1 is a clear day.")),
        implying(sky, color("ground_color", &E::ground_color, kShare, "", "What the sky shows below the horizon.")),
        flag("z_up", &E::z_up, "The sky's zenith is +Z, and an azimuth of 0 is +Y."),
        implying(set_type<EnvironmentType::graph>,
                 texture("graph", &E::graph, "A node that gives the radiance from each direction.")),
        text("light_group", &Environment::light_group, "Its light is kept apart under this name, with `render.layers = \"light_groups\"`."),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneFog>() {
    using F = SceneFog;
    static const FieldTable table = {
        color("scattering", &F::scattering, kNotNegative, "1/m", "Scattering coefficient."),
        color("absorption", &F::absorption, kNotNegative, "1/m", "Absorption coefficient."),
        number("anisotropy", &F::anisotropy, kPhase, "", "Henyey-Greenstein g. Positive scatters forwards."),
        number("radius", &F::radius, kNotNegative, "m",
               "Of the ball around the scene's centre that it fills. 0: enough for the scene and its cameras."),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneTexture>() {
    using T = SceneTexture;
    const auto wraps = [] { return Choices{"repeat", "clamp", "mirror"}; };
    static const FieldTable table = {
        implying(read_from_file, file("file", &T::file,
                 "PNG, JPEG, WebP, TIFF, TGA, BMP, EXR, HDR, PFM or IES. `<UDIM>` stands for each tile's number. Required for an image.")),
        choice("pattern", &T::pattern, {"image", "checker", "noise", "node"},
               "An image, or a pattern that needs no file. The next key implies `node`."),
        implying(set_node_type, choice_shorthand("node", node_type_names(),
                 "Makes it a node of a graph, which has keys of its own in place of these.")),
        choice("color_space", &T::color_space, {"auto", "srgb", "linear"},
               "Of an 8- or 16-bit image. `auto` is sRGB where it gives a colour, and linear elsewhere."),
        implying(set_both_wraps, choice_shorthand("wrap", wraps(), "Sets `wrap_u` and `wrap_v`.")),
        choice("wrap_u", &T::wrap_u, wraps(), "Beyond the left and right edges."),
        choice("wrap_v", &T::wrap_v, wraps(), "Beyond the top and bottom edges."),
        choice("filter", &T::filter, {"linear", "nearest"}, "Between texels."),
        integer("uv_set", &T::uv_set, {0, 255}, "", "Which of a mesh's UV sets to use. From 2 on, the attribute `uv2` and so on."),
        pair("scale", &T::scale, kAny, "", "Multiplies the UVs: 4 repeats the image four times."),
        number("rotate", &T::rotate, kAny, "degrees", "Then turns them, as KHR_texture_transform does."),
        pair("offset", &T::offset, kAny, "", "Then shifts them."),
        color("color1", &T::color1, kNotNegative, "", "A pattern's first colour."),
        color("color2", &T::color2, kNotNegative, "", "A pattern's second colour."),
        integer("cells", &T::cells, {1, 1024}, "", "Checker squares, or the largest blobs of noise, along one side."),
        integer("octaves", &T::octaves, {1, 10}, "", "Levels of detail in noise."),
        number("strength", &T::strength, kNotNegative, "", "Multiplies its values. A share still ends at 1."),
        implying(read_other_grid, text("grid", &T::grid, "Which of an OpenVDB or NanoVDB file's grids. Empty: `density`, or else the first.")),
        matrix("grid_matrix", &T::grid_matrix, "From a grid's space to that of the collider that reads it."),
        flag("fade_edges", &T::fade_edges, "A dense grid fades towards zero in its outer half voxel, as in pbrt."),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneMaterial>() {
    using M = SceneMaterial;
    static const FieldTable table = {
        color_input("color", &M::color, kShare, "", "Diffuse colour, a metal's reflectance, or the tint of glass."),
        scalar_input("roughness", &M::roughness, kShare, "", "0 is a mirror. GGX's alpha is its square."),
        implying(set_shininess, number_shorthand("shininess", kNotNegative, "Sets `roughness` from a Phong exponent.")),
        scalar_input("metallic", &M::metallic, kShare, "", "The share that is metal."),
        scalar_input("specular", &M::specular, kShare, "",
                 "Strength of a dielectric's reflection. 0 is purely Lambertian."),
        color_input("specular_color", &M::specular_color, kNotNegative, "", "Tints that reflection head-on."),
        scalar_input("ior", &M::ior, kIor, "", "Index of refraction."),
        implying(set_conductor, choice_shorthand("conductor", conductor_names(),
                 "Sets the next two to a measured metal's.")),
        starting("Measured metal",
                 color_input("conductor_eta", &M::conductor_eta, {0, 1000}, "", "Real part of a metal's index of refraction.")),
        implying(make_white_metal, color_input("conductor_k", &M::conductor_k, {0, 1000}, "",
                                         "Imaginary part. Implies `metallic = 1` and a white `color`.")),
        starting("Anisotropy",
                 scalar_input("anisotropy", &M::anisotropy, kShare, "", "Stretches highlights along the tangent.")),
        number("anisotropy_rotation", &M::anisotropy_rotation, kAny, "degrees", "Turns that direction anticlockwise."),
        texture("anisotropy_direction", &M::anisotropy_direction, "Gives that direction in red and green."),

        starting("Transmission",
                 scalar_input("transmission", &M::transmission, kShare, "",
                 "The share of the dielectric that is glass.")),
        flag("thin", &M::thin, "Glass is a thin wall, such as a window pane or a bubble, and does not refract."),
        flag("holds_medium", &M::holds_medium, "That thin wall is closed, and has the material's medium inside."),
        number("dispersion", &M::dispersion, {0, 100}, "", "20 over the Abbe number: 0.36 for diamond."),
        flag("keeps_radiance", &M::keeps_radiance,
             "Refraction does not concentrate light, as in Cycles. A window of one face is then not too dark."),
        flag("against_air", &M::against_air, "It refracts as if in air even inside another solid, as in Cycles."),
        scalar_input("diffuse_transmission", &M::diffuse_transmission, kShare, "",
                     "The share of diffuse light that passes through, as in leaves and paper."),
        color_input("diffuse_transmission_color", &M::diffuse_transmission_color, kShare, "", "Its colour."),
        flag("diffuse_transmission_adds", &M::diffuse_transmission_adds, "It takes nothing from `color`, as in pbrt."),
        scalar_input("subsurface", &M::subsurface, kShare, "",
                 "The share of diffuse light that walks beneath the surface."),
        color_input("subsurface_radius", &M::subsurface_radius, kPositive, "m", "Mean free path of that walk."),

        starting("Medium", flag("boundary", &M::boundary, "No surface: the collider only holds a medium.")),
        color("attenuation_color", &M::attenuation_color, kShare, "", "What is left of white light inside after..."),
        number("attenuation_distance", &M::attenuation_distance, kPositive, "m", "...this distance."),
        color("absorption", &M::absorption, kNotNegative, "1/m",
                 "Absorption coefficient inside, added to the attenuation."),
        color("scattering", &M::scattering, kNotNegative, "1/m", "Scattering coefficient inside."),
        number("scattering_anisotropy", &M::scattering_anisotropy, kPhase, "", "Henyey-Greenstein g."),
        integer("priority", &M::priority, {-1000, 1000}, "", "Where solids overlap, the highest fills the space."),

        starting("Volume", color_input("density", &M::density, kNotNegative, "",
            "Multiplies `scattering` and `absorption`. A grid or a node makes it vary.")),
        color_input("volume_color", &M::volume_color, kShare, "", "The share of `scattering` that is scattered. The rest is absorbed."),
        color_input("volume_emission", &M::volume_emission, kNotNegative, "1/m", "The radiance that each metre adds."),
        scalar_input("volume_temperature", &M::volume_temperature, kKelvin, "K",
            "It also glows as a black body, by the fourth power of this. 0: off."),
        color_input("volume_blackbody", &M::volume_blackbody, kNotNegative, "", "Multiplies that glow."),
        starting("Hair", flag("hair", &M::hair, "It scatters as a fibre does, by `color`, `roughness`, `ior` and these keys alone.")),
        implying(make_white_hair, scalar_input("eumelanin", &M::eumelanin, kNotNegative, "",
            "Brown pigment: 0.3 is blond, 1.3 brown and 8 black. It implies white hair beneath, as do the next two.")),
        implying(make_white_hair, scalar_input("pheomelanin", &M::pheomelanin, kNotNegative, "", "Red pigment.")),
        implying(make_white_hair, color_input("hair_absorption", &M::hair_absorption, kNotNegative, "",
            "Further absorption, along one radius.")),
        scalar_input("hair_radial_roughness", &M::hair_radial_roughness, kShare, "", "Around the fibre. `roughness` is along it."),
        number("hair_tilt", &M::hair_tilt, {-90, 90}, "degrees", "Of its scales, which part its highlights."),
        number("hair_coat", &M::hair_coat, kShare, "", "Sharpens the white highlight, as on fur."),
        starting("Coat", scalar_input("coat", &M::coat, kShare, "", "A clear varnish over everything.")),
        scalar_input("coat_roughness", &M::coat_roughness, kShare, "", "Its roughness."),
        scalar_input("coat_ior", &M::coat_ior, kIor, "", "Its index of refraction."),
        texture("coat_normal", &M::coat_normal, "Its own normal map."),
        number("coat_normal_scale", &M::coat_normal_scale, "Strength of that map."),
        starting("Sheen and iridescence",
                 color_input("sheen", &M::sheen, kShare, "", "Colour of the soft rim of cloth.")),
        scalar_input("sheen_roughness", &M::sheen_roughness, kShare, "", "How far the rim spreads."),
        scalar_input("iridescence", &M::iridescence, kShare, "", "The share that a thin film covers."),
        scalar_input("iridescence_ior", &M::iridescence_ior, kIor, "", "The film's index of refraction."),
        scalar_input("iridescence_thickness", &M::iridescence_thickness, {0, 3000}, "nm", "Its thickness."),
        number("iridescence_thinnest", &M::iridescence_thinnest, {0, 3000}, "nm",
                 "Its thickness where that texture is 0."),

        starting("Emission", color_input("emission", &M::emission, kNotNegative, "", "Radiance from the front side.")),
        text("light_group", &M::light_group, "Its light is kept apart under this name, with `render.layers = \"light_groups\"`."),
        number("emission_strength", &M::emission_strength, kNotNegative, "", "Multiplies `emission`."),
        number("emission_temperature", &M::emission_temperature, kKelvin, "K",
                 "Tints `emission` as a black body. 0: off."),
        flag("emit_both_sides", &M::emit_both_sides, "The back glows too."),
        flag("unlit", &M::unlit, "Show `color` as it is, without lighting anything."),

        starting("Bumps and alpha", texture("normal", &M::normal, "Tangent-space normal map, green up.")),
        number("normal_scale", &M::normal_scale, "Strength of the normal map."),
        flag("normal_right_handed", &M::normal_right_handed,
             "Its green is a quarter turn from its red even on mirrored UVs, as in pbrt and Mitsuba."),
        scalar_input("bump", &M::bump, kAny, "m", "Height map. The factor is the height of white: 0.01 if not given."),
        flag("diffuse_keeps_normal", &M::diffuse_keeps_normal,
             "A normal that leans away from the viewer is tilted back for gloss alone, as in Cycles."),
        flag("bump_shadowing", &M::bump_shadowing, "Either map dims light that grazes the surface, as in Mitsuba 3."),
        scalar_input("alpha", &M::alpha, kShare, "", "Opacity. A texture gives its alpha channel if it has one."),
        choice("alpha_mode", &M::alpha_mode, {"auto", "opaque", "mask", "blend"},
               "`auto` blends by `alpha`. `mask` and `blend` also take the alpha of "
               "`color`'s texture if `alpha` has none."),
        number("alpha_cutoff", &M::alpha_cutoff, kNotNegative, "", "A mask is solid from this alpha up."),
        flag("hide_back", &M::hide_back, "The camera sees through the back, as with a single-sided glTF material."),
        flag("black_back", &M::black_back, "The back reflects nothing, as with a one-sided Mitsuba BSDF."),

        starting("Displacement", scalar_input("displacement", &M::displacement, kAny, "m",
                 "Moves vertices along their normals. The factor is the height of white: 0.01 if not given.")),
        number("displacement_midlevel", &M::displacement_midlevel, kAny, "", "The value of that texture that moves nothing."),
        as_vector(color_input("displacement_offset", &M::displacement_offset, kAny, "",
                              "Moves them by a vector in the world too.")),
        flag("displacement_moves_normals", &M::displacement_moves_normals,
             "False keeps the smooth normals, for `bump` to tilt in finer detail."),

        starting("Mix", material("first", &M::first, "With this or `second`, it is a mix of the two, and keeps only "
                 "its own alpha, emission and medium.")),
        material("second", &M::second, "The other. One that is left out is black."),
        scalar_input("mix", &M::mix, kShare, "", "The share of the second."),
        flag("add", &M::add, "Both count in full, in place of that."),
        starting("Variant", text("variant", &M::variant, "While `render.variant` is this, it stands in for another material.")),
        material("replaces", &M::replaces, "That other material."),
        keyframes<M>(),
    };
    return table;
}

template <>
const FieldTable& fields_of<Node>() {
    static const FieldTable table = {
        choice("shape", &Node::shape, {"sphere", "plane", "quad", "disk", "box", "cylinder", "mesh", "group"},
               "Required of a collider. Plane, quad and disk face +Y; a cylinder stands along Y."),
        implying(use_sweep, choice_shorthand("built_in", {"sweep"},
                 "A mesh that needs no `file`. A sweep is a floor of 2 m square that curves up into a wall of 1 m.")),
        material("material", &Node::material, "Also that of descendants without their own."),
        node("parent", &Node::parent, "The node whose space this one is placed in."),
        vector("position", &Node::position, kAny, "m", "Of the shape's centre."),
        vector("rotate", &Node::rotate, kAny, "degrees", "About X, then Y, then Z."),
        triple("scale", &Node::scale, kNotZero, "", "Before rotating. A negative one mirrors."),
        matrix("matrix", &Node::matrix, "Any affine transform, before scaling."),
        number("radius", &Node::radius, kPositive, "m", "Of a sphere, disk or cylinder."),
        extent("size", &Node::size, kPositive, "m", "Of a box or quad, or of one tile of a plane's texture."),
        number("height", &Node::height, kPositive, "m", "Of a cylinder."),
        flag("caps", &Node::caps, "Close a cylinder's ends."),
        file("file", &Node::file, "The model of a mesh. Colliders with the same file are instances."),
        text("scene", &Node::scene, "Which of a glTF file's scenes, by name or number. Empty: its default."),
        text("variant", &Node::variant, "Which of a glTF file's material variants, likewise."),
        flag("smooth", &Node::smooth, "Smooth meshes that have no normals."),
        starting("Subdivision", integer("subdivide", &Node::subdivide, {0, 14}, "",
                 "Levels, each with four times the triangles. Descendants that ask for none take these six keys.")),
        number("edge_pixels", &Node::edge_pixels, kNotNegative, "px",
               "Edges are halved until they look no longer than this. 0: off."),
        number("edge_length", &Node::edge_length, kNotNegative, "m", "Likewise, until they are no longer. 0: off."),
        choice("subdivision", &Node::subdivision, {"auto", "catmull_clark", "loop", "flat"},
               "`auto` is Catmull-Clark for polygons, Loop for triangles, and flat for exact shapes."),
        number("crease_angle", &Node::crease_angle, {0, 180}, "degrees", "An edge that bends more is a crease."),
        number("crease_sharpness", &Node::crease_sharpness, {0, 10}, "",
               "The levels for which it stays sharp. 10: all of them."),
        starting("Curves", number("curve_radius", &Node::curve_radius, kNotNegative, "m",
            "Of its curves and points, and those beneath it. 0: as their file has it.")),
        choice("curve_basis", &Node::curve_basis, {std::begin(kCurveBasisNames), std::end(kCurveBasisNames)},
            "How they follow their control points."),
        choice("curve_profile", &Node::curve_profile, {std::begin(kCurveProfileNames), std::end(kCurveProfileNames)},
            "A flat curve faces the ray. So does a ribbon, which is shaded as if it were round. A tube is round with open ends, as in Cycles."),
        starting("Visibility", flag("visible", &Node::visible, "False takes it and its descendants out of the scene.")),
        flag("camera_visible", &Node::camera_visible, "False leaves its light, shadow and reflection."),
        flag("casts_shadow", &Node::casts_shadow, "False lets direct light pass."),
        flag("camera_only", &Node::camera_only, "It is lit and seen, but casts no shadow and is in no reflection."),
        flag("holdout", &Node::holdout, "The camera sees a transparent hole in its place."),
        flag("shadow_catcher", &Node::shadow_catcher,
                 "The camera sees the backdrop in its place, with the shadows on it."),
        starting("Labels", integer("instance_id", &Node::instance_id, {0, 1 << 24}, "",
                 "Also that of its descendants. 0: an ancestor's, or else a number of its own.")),
        integer("semantic_id", &Node::semantic_id, {0, 1 << 24}, "", "Its class, and its descendants'. 0: its parent's."),
        integer("trace_mask", &Node::trace_mask, {0, 255}, "",
                "The library's `trace` hits it only with a mask that shares a bit with this and its ancestors'."),
        starting("For graphs", color("object_color", &Node::object_color, kAny, "", "What an `object` node gives.")),
        number("object_random", &Node::object_random, kShare, "", "Likewise. 0: one that follows from its instance id."),
        keyframes<Node>(),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneLight>() {
    using L = SceneLight;
    static const FieldTable table = {
        choice("type", &L::type, {"point", "spot", "sun", "area"}, "Kind of light."),
        node("parent", &L::parent, "The node whose space the light is placed in."),
        vector("position", &L::position, kAny, "m", "Of its middle."),
        implying(aim<false>, vector("direction", &L::direction, kNotZero, "", "In which it shines.")),
        implying(aim<true>, vector("target", &L::target, kAny, "m", "In place of `direction`: the point that it shines at.")),
        flag("aimed", &L::aimed, "It follows its target. Giving one implies that."),
        vector("up", &L::up, kNotZero, "", "Towards the top of an area, and a profile's 90 degrees."),
        implying(use_intensity, color("intensity", &L::intensity, kNotNegative, "",
                 "Radiant intensity along its axis: irradiance is this over the distance squared. Of a sun, irradiance.")),
        number("watts", &L::watts, kNotNegative, "W", "In place of `intensity`: its power, as in Blender. A spot has "
               "that of a point before its cone is cut out, and a sun that of a square metre. 0: off."),
        number("lumens", &L::lumens, kNotNegative, "lm", "The same, at 683 to a watt."),
        color("color", &L::color, kNotNegative, "", "Multiplies any of those."),
        number("temperature", &L::temperature, kKelvin, "K", "Tints the light as a black body. 0: off."),
        number("cone", &L::cone, {0, 180, true}, "degrees", "From a spot's axis to its edge."),
        number("inner_cone", &L::inner_cone, {0, 180}, "degrees", "From its axis to where it starts to fade."),
        choice("falloff", &L::falloff, {"square", "smooth", "linear"}, "How it fades: as in glTF, pbrt or Mitsuba."),
        number("angle", &L::angle, {0, 180}, "degrees", "A sun's diameter. 0 gives hard shadows."),
        number("radius", &L::radius, kNotNegative, "m", "Makes a point or spot a ball, with soft shadows."),
        flag("soft_falloff", &L::soft_falloff, "That ball is a disk which faces all ways, and is gentler from near by."),
        choice("shape", &L::shape, {"rectangle", "disk"}, "Of an area."),
        pair("size", &L::size, kPositive, "m", "Its width and height."),
        number("spread", &L::spread, {0.1, 180}, "degrees", "Narrows its beam, as a grid on a softbox does."),
        texture("profile", &L::profile, "Multiplies its light by direction. An IES file with `intensity = 1` shines as measured."),
        flag("camera_visible", &L::camera_visible, "False leaves its light and its reflection."),
        text("light_group", &L::light_group, "Its light is kept apart under this name, with `render.layers = \"light_groups\"`."),
        keyframes<L>(),
    };
    return table;
}

template <>
const FieldTable& fields_of<SceneImport>() {
    using I = SceneImport;
    static const FieldTable table = {
        file("file", &I::file, "A scene of another format to start from, with its cameras, settings and names."),
        text("scene", &I::scene, "Which of a glTF file's scenes, by name or number. Empty: its default."),
        text("variant", &I::variant, "Which of a glTF file's material variants, likewise."),
        text("define", &I::define, "Values for a Mitsuba file's `$name`: `name=value`, one to a line."),
    };
    return table;
}

template <>
const FieldTable& fields_of<ImportedChange>() {
    using C = ImportedChange;
    static const FieldTable table = {
        text("rename", &C::rename, "In an imported item's table: the name that it goes by elsewhere in the file."),
        flag("remove", &C::remove, "In an imported item's table: takes it out, with all that is beneath it."),
        text("copy", &C::copy, "In a new item's table: it starts as this imported item was imported."),
    };
    return table;
}
// clang-format on

}  // namespace blitray
