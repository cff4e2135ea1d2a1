#include "formats/mitsuba/sensors.h"

#include <glm/gtc/matrix_transform.hpp>

#include "formats/text_cursor.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

void read_field_of_view(const Plugin& sensor, SceneCamera& camera) {
    static const std::map<std::string, FovAxis> axes = {{"x", FovAxis::horizontal},
                                                        {"y", FovAxis::vertical},
                                                        {"diagonal", FovAxis::diagonal},
                                                        {"smaller", FovAxis::shorter},
                                                        {"larger", FovAxis::longer}};
    const Parameters& p = sensor.parameters;
    camera.fov_axis = find_named(axes, lower_case(p.text("fov_axis", "x")), "axis", sensor.location);
    camera.fov = p.number("fov", 0, 1e-6f, 179);
    if (camera.fov > 0) return;
    const std::string focal = p.text("focal_length", "50mm");
    const double millimetres = parse_number(focal.substr(0, focal.find("mm"))).value_or(0);
    if (!(millimetres >= 0.2 && millimetres < 1e9)) p.find("focal_length")->refuse("a length such as 50mm");
    camera.fov_axis = FovAxis::diagonal;
    camera.fov = static_cast<float>(glm::degrees(2 * std::atan(std::hypot(36.0, 24.0) / (2 * millimetres))));
}

RenderSettings read_film(const Plugin& sensor, RenderSettings render, Warnings& warnings) {
    render.size = {768, 576};
    render.spp = 4;
    render.filter = PixelFilter::gaussian;
    if (const Plugin* sampler = sensor.child("sampler")) {
        render.spp = static_cast<int>(sampler->parameters.number("sample_count", 4, 1, kMaxSamples));
        sampler->parameters.pass_over({"seed", "jitter", "strength", "dimension", "scramble"});
    }
    const Plugin* film = sensor.child("film");
    if (film == nullptr) return render;
    const Parameters& p = film->parameters;
    if (film->type != "hdrfilm") film->warn(warnings, "taken as an 'hdrfilm'");
    render.size = {p.number("width", 768, 1, 32768), p.number("height", 576, 1, 32768)};
    p.pass_over({"file_format", "component_format", "banner", "sample_border", "attach_log", "high_quality_edges",
                 "compensate"});
    p.pass_over_if("pixel_format", {"rgb", "rgba"});
    if (const Plugin* filter = film->child("rfilter")) {
        if (filter->type == "box") render.filter = PixelFilter::box;
        if (filter->type == "tent") render.filter = PixelFilter::tent;
        if (render.filter == PixelFilter::gaussian && filter->type != "gaussian")
            filter->warn(warnings, "replaced by a gaussian one");
        filter->parameters.pass_over_if("stddev", {"0.5"});
        filter->parameters.pass_over_if("radius", {filter->type == "box" ? "0.5" : "1"});
    }
    return render;
}

// Mitsuba writes only these pixels.
void read_crop(const Plugin& sensor, SceneCamera& camera, glm::ivec2& size) {
    const Plugin* film = sensor.child("film");
    if (film == nullptr || camera.projection == Projection::equirectangular) return;
    const Parameters& p = film->parameters;
    const vec2 whole(size);
    const vec2 corner(p.number("crop_offset_x", 0, 0, whole.x - 1), p.number("crop_offset_y", 0, 0, whole.y - 1));
    const vec2 rest = whole - corner;
    const glm::ivec2 part(p.number("crop_width", rest.x, 1, rest.x), p.number("crop_height", rest.y, 1, rest.y));
    if (part != size) crop(camera, size, corner, part);
    size = part;
}

void read_lens(const Plugin& sensor, glm::ivec2 size, SceneCamera& camera) {
    const Parameters& p = sensor.parameters;
    const glm::dmat4 to_world = p.matrix("to_world");
    vec3 stretch(1);
    if (sensor.type == "orthographic") {
        stretch = glm::clamp(vec3(length(to_world[0]), length(to_world[1]), length(to_world[2])), 1e-12f, 1e12f);
        camera.projection = Projection::orthographic;
        camera.fov_axis = FovAxis::horizontal;
        camera.view_size = 2 * stretch.x;
        const vec2 half = vec2(stretch) * vec2(1, static_cast<float>(size.y) / static_cast<float>(size.x));
        if (fabsf(stretch.x / stretch.y - 1) > 1e-5f) set_window(camera, -half, half, size);
    } else {
        read_field_of_view(sensor, camera);
    }
    const float far_clip = min(p.number("far_clip", 1e4f, 1e-15f, 1e30f), 1e15f);
    camera.near_clip = min(p.number("near_clip", 1e-2f, 0, 1e12f) * stretch.z, 1e14f);
    camera.far_clip = min(far_clip * stretch.z, 1e15f);
    if (sensor.type == "perspective") {
        camera.shift = {p.number("principal_point_offset_x", 0, -1000, 1000),
                        0 - p.number("principal_point_offset_y", 0, -1000, 1000)};
    } else if (sensor.type != "orthographic") {
        camera.aperture = p.number("aperture_radius", 0, 0, 1e15f);
    }
    camera.focus = p.number("focus_distance", camera.aperture > 0 ? far_clip : 0, 0, 1e15f);
}

}  // namespace

void add_mitsuba_sensor(const Plugin& sensor, Assembly& assembly) {
    Scene& scene = assembly.scene;
    SceneCamera camera{{sensor.id, sensor.location}};
    // Mitsuba's camera looks along +Z with +X to the left.
    set_camera_transform(camera, glm::scale(sensor.parameters.matrix("to_world"), {-1, 1, -1}));
    RenderSettings render = read_film(sensor, scene.render, assembly.warnings);
    if (sensor.type == "spherical") {
        camera.projection = Projection::equirectangular;
    } else {
        if (sensor.type != "perspective" && sensor.type != "thinlens" && sensor.type != "orthographic")
            sensor.warn(assembly.warnings, "taken as a perspective one");
        read_lens(sensor, render.size, camera);
    }
    read_crop(sensor, camera, render.size);
    sensor.parameters.pass_over({"shutter_open", "shutter_close"});
    if (scene.cameras.empty()) {
        scene.render = render;
    } else if (render.size != scene.render.size || render.spp != scene.render.spp ||
               render.filter != scene.render.filter) {
        sensor.warn(assembly.warnings, "given the film and sampler of the first sensor");
    }
    assembly.loading.budget.count(Cost::of_nodes(1), sensor.location);
    scene.cameras.push_back(std::move(camera));
}

}  // namespace blitray
