#include "formats/pbrt/options.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/integrators.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

// The screen window lies in the camera's own space, which its transform may stretch.
void read_screen_window(const PbrtView& view, glm::ivec2 size, SceneCamera& camera, Warnings& warnings) {
    const Parameters& p = view.camera;
    const bool is_parallel = camera.projection == Projection::orthographic;
    const vec3 stretch(length(view.to_world[0]), length(view.to_world[1]), length(view.to_world[2]));
    const bool is_even =
        fabsf(stretch.x / stretch.y - 1) < 1e-4f && (is_parallel || fabsf(stretch.z / stretch.y - 1) < 1e-4f);
    if (is_parallel) camera.view_size = clamp(2 * stretch.y, 1e-15f, 1e15f);
    if (is_even && !p.has("screenwindow") && !p.has("frameaspectratio")) return;

    const float aspect =
        p.number("frameaspectratio", static_cast<float>(size.x) / static_cast<float>(size.y), 1e-5f, 1e5f);
    const vec2 half = aspect > 1 ? vec2(aspect, 1) : vec2(1, 1 / aspect);
    const std::vector<vec4> given = p.list<4>("screenwindow");
    const vec4 window = given.empty() ? vec4(-half.x, half.x, -half.y, half.y) : given[0];
    const vec2 scale = vec2(stretch) * (is_parallel ? 1 : tanf(0.5f * glm::radians(camera.fov)) / stretch.z);
    const vec2 a = vec2(window.x, window.z) * scale;
    const vec2 b = vec2(window.y, window.w) * scale;
    if (a.x > b.x || a.y > b.y)
        warnings.add(view.where, "a 'screenwindow' that runs backwards does not flip the picture");
    if (!(fabsf((b.x - a.x) * (b.y - a.y)) > 0) || !is_finite(vec3(a * b, 0)))
        throw Error(view.where, "the camera's screen window has no area");
    set_window(camera, glm::min(a, b), glm::max(a, b), size);
}

SceneCamera read_camera(const PbrtView& view, glm::ivec2 size, Warnings& warnings) {
    const Parameters& p = view.camera;
    const std::string& type = view.camera_type;
    SceneCamera camera{{"camera", view.where}};
    // pbrt's camera looks along +Z with +X to the right, which is a mirror image of ours.
    set_camera_transform(camera, glm::scale(view.to_world, {1, 1, -1}));
    camera.fov_axis = FovAxis::shorter;
    if (type != "orthographic" && type != "perspective") {
        if (type == "spherical") camera.projection = Projection::equirectangular;
        warnings.add(view.where,
                     fmt::format("a '{}' camera is taken as {}", type,
                                 type == "spherical" ? "equirectangular, centred on its view" : "a perspective one"));
        return camera;
    }
    camera.aperture = p.number("lensradius", 0, 0, 1e15f);
    camera.focus = p.number("focaldistance", 1e6f, 0, 1e30f);
    camera.focus = camera.aperture > 0 ? min(camera.focus, 1e15f) : 0;
    if (type == "orthographic") {
        camera.projection = Projection::orthographic;
    } else {
        camera.fov = p.number("fov", 90, 1e-6f, 179);
    }
    read_screen_window(view, size, camera, warnings);
    return camera;
}

// pbrt writes only these pixels.
void read_crop(const Parameters& film, SceneCamera& camera, glm::ivec2& size) {
    const char* name = film.has("cropwindow") ? "cropwindow" : "pixelbounds";
    if (!film.has(name) || camera.projection == Projection::equirectangular) return;
    const std::vector<vec4> given = film.list<4>(name);
    if (given.size() != 1) film.find(name)->refuse("four numbers");
    const vec4 sides(size.x, size.x, size.y, size.y);
    const glm::ivec4 edges =
        glm::ceil(glm::clamp(film.has("cropwindow") ? given[0] * sides : given[0], vec4(0), sides));
    const glm::ivec2 part = glm::abs(glm::ivec2(edges.y - edges.x, edges.w - edges.z));
    if (part.x == 0 || part.y == 0) film.find(name)->refuse("a window with pixels in it");
    if (part != size) crop(camera, size, {std::min(edges.x, edges.y), std::min(edges.z, edges.w)}, part);
    size = part;
}

}  // namespace

void PbrtView::apply(Assembly& assembly) const {
    RenderSettings& render = assembly.scene.render;
    render.size = {film.number("xresolution", 1280, 1, 32768), film.number("yresolution", 720, 1, 32768)};
    render.clamp = film.number("maxcomponentvalue", 0, 0, 1e15f);
    if (render.clamp > 0)
        assembly.warnings.add(film.find("maxcomponentvalue")->location,
                              "'maxcomponentvalue' only limits indirect light");
    film.pass_over({"filename", "savefp16", "diagonal"});
    film.pass_over_if("sensor", {"cie1931"});
    film.pass_over_if("whitebalance", {"0"});
    const float seconds = camera.number("shutterclose", 1) - camera.number("shutteropen", 0);
    if (!(seconds > 0)) assembly.warnings.add(where, "the shutter does not open, and is taken as open for 1 second");
    render.exposure = clamp(log2f((seconds > 0 ? seconds : 1) * film.number("iso", 100, 1e-6f, 1e12f) / 100), -64, 64);
    if (fabsf(render.exposure) < 1e-5f) render.exposure = 0;
    if (camera_type.empty()) return;
    assembly.scene.cameras = {read_camera(*this, render.size, assembly.warnings)};
    read_crop(film, assembly.scene.cameras[0], render.size);
}

void read_pbrt_option(std::string_view keyword, const std::string& type, const Parameters& p, const Location& where,
                      Assembly& assembly) {
    RenderSettings& render = assembly.scene.render;
    if (keyword == "Sampler") {
        render.spp =
            static_cast<int>(type == "stratified" ? p.number("xsamples", 4, 1, 4096) * p.number("ysamples", 4, 1, 4096)
                                                  : p.number("pixelsamples", 16, 1, kMaxSamples));
        p.pass_over({"randomization", "jitter", "seed"});
    } else if (keyword == "Integrator") {
        render.bounces = static_cast<int>(min(p.number("maxdepth", 5, 0, 1e15f), 16384));
        if (type != "path" && type != "volpath")
            assembly.warnings.add(where,
                                  fmt::format("the '{}' integrator is {}", type, replace_integrator(type, render)));
        p.pass_over({"lightsampler"});
        p.pass_over_if("regularize", {"false"});
    } else if (keyword == "PixelFilter") {
        render.filter =
            type == "box" ? PixelFilter::box : (type == "triangle" ? PixelFilter::tent : PixelFilter::gaussian);
        const float radius = type == "box" ? 0.5f : (type == "triangle" ? 1 : 1.5f);
        const float usual = type == "triangle" ? 2 : radius;
        const vec2 given(p.number("xradius", usual), p.number("yradius", usual));
        if (given != vec2(radius) || (render.filter == PixelFilter::gaussian && type != "gaussian"))
            assembly.warnings.add(
                where, "the pixel filter is replaced by the nearest of box, tent and gaussian, at its fixed width");
        p.pass_over_if("sigma", {"0.5"});
    } else if (keyword == "ColorSpace" && type != "srgb") {
        assembly.warnings.add(where, fmt::format("colours in '{}' are taken as sRGB", type));
    } else if (keyword == "Accelerator") {
        p.pass_over_all();
    } else if (keyword == "Option") {
        p.pass_over({"seed", "rendercoordsys", "wavefront", "pixelstats", "msereferenceimage", "msereferenceout"});
    }
}

}  // namespace blitray
