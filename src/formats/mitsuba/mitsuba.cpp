#include "formats/mitsuba/mitsuba.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/shapes.h"
#include "formats/images/image_file.h"
#include "formats/mitsuba/bsdfs.h"
#include "formats/mitsuba/serialized.h"
#include "formats/obj/obj.h"
#include "formats/ply.h"
#include "formats/text_cursor.h"
#include "kernels/geometry/direction.h"
#include "kernels/geometry/panorama.h"
#include "scene/cameras.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

constexpr int kUnlimitedBounces = 1024;

struct MeshFile {
    std::string type;
    std::filesystem::path file;
    size_t index;
    bool face_normals, flip_normals, flip_v, mirrored;
    std::shared_ptr<const Bytes> serialized;  // the file, which many shapes may be in

    Mesh read(Loading& loading) const {
        SerializedMesh result{{}, false};
        if (type == "serialized") {
            result = parse_serialized(*serialized, index, {file.string()}, loading.budget);
        } else {
            result.mesh = type == "obj" ? read_obj_mesh(file, loading)
                                        : parse_ply(loading.read_bytes(file), file.string(), loading);
        }
        Mesh& mesh = result.mesh;
        mesh.colors.clear();  // only a mesh_attribute texture would read them
        const bool flat = face_normals || result.face_normals;
        if (flat) mesh.normals.clear();
        // Without normals of its own, a mesh faces as it is wound in the world.
        const bool turned = flip_normals != (mirrored && mesh.normals.empty());
        if (!flat && mesh.normals.empty()) generate_normals(mesh);
        wind_towards_normals(mesh);
        if (turned) turn_inside_out(mesh);
        for (vec2& uv : mesh.uvs) uv.y = flip_v ? 1 - uv.y : uv.y;
        return std::move(mesh);
    }
};

class MitsubaImporter {
public:
    MitsubaImporter(const std::filesystem::path& file, Loading& loading)
        : loading_(loading),
          assembly_(file, loading),
          scene_(assembly_.scene),
          document_(parse_mitsuba(file, loading)),
          bsdfs_(document_, assembly_) {
        scene_.render.bounces = kUnlimitedBounces;
        for (const float reflectance : {0.5f, 0.0f}) {
            SceneMaterial material{{reflectance > 0 ? "default" : "emitter", {file.string()}}};
            material.color = {vec3(reflectance)};
            material.specular = {0};
            default_surfaces_.push_back(assembly_.define_material(material));
        }
    }

    Scene import() {
        for (const PluginChild& child : document_.scene.children) {
            const Plugin& plugin = *child.plugin;
            if (plugin.tag == "shape" && plugin.type == "instance") {
                add_instance(plugin);
            } else if (plugin.tag == "shape" && plugin.type != "shapegroup") {
                add_shape(plugin, scene_.nodes);
            } else if (plugin.tag == "emitter") {
                add_emitter(plugin);
            } else if (plugin.tag == "sensor") {
                add_sensor(plugin);
            } else if (plugin.tag == "integrator") {
                read_integrator(plugin);
            }
        }
        return assembly_.finish();
    }

private:
    void warn(const Plugin& plugin, std::string_view what, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(plugin.location, fmt::format("{} is {}", plugin.description(), what), kind);
    }
    void report_unused(const Plugin& plugin) {
        plugin.parameters.report_unused(plugin.description(), assembly_.warnings);
    }
    static Named named(const Plugin& plugin) { return {plugin.id.empty() ? plugin.type : plugin.id, plugin.location}; }

    std::filesystem::path existing_file(const Plugin& plugin) {
        std::filesystem::path file = document_.locate(plugin);
        loading_.note_asset(file);
        std::error_code ignored;
        if (std::filesystem::exists(file, ignored)) return file;
        return loading_.require_asset(document_.folders.back(), plugin.parameters.text("filename"),
                                      plugin.parameters.find("filename")->location);
    }

    void read_mesh(const Plugin& shape, bool flipped, const dmat4& to_world, Node& node) {
        const Parameters& p = shape.parameters;
        // Our readers take v as running up the image. So does Mitsuba for OBJ alone.
        const bool flip_v = shape.type == "obj" ? !p.flag("flip_tex_coords", true)
                                                : (shape.type == "ply") != p.flag("flip_tex_coords", false);
        MeshFile mesh{shape.type,
                      existing_file(shape),
                      static_cast<size_t>(p.number("shape_index", 0, 0, 1e9f)),
                      p.flag("face_normals", false),
                      flipped,
                      flip_v,
                      determinant(to_world) < 0,
                      nullptr};
        if (shape.type == "serialized") {
            std::shared_ptr<const Bytes>& bytes = serialized_files_[mesh.file];
            if (bytes == nullptr) bytes = std::make_shared<Bytes>(loading_.read_bytes(mesh.file));
            mesh.serialized = bytes;
        }
        if (shape.id.empty()) node.name = mesh.file.stem().string();
        node.mesh =
            assembly_.mesh_later(fmt::format("{} {} {:d}{:d}{:d}{:d} {}", mesh.type, mesh.index, mesh.face_normals,
                                             flipped, flip_v, mesh.mirrored, mesh.file.string()),
                                 [this, mesh] { return mesh.read(loading_); });
    }

    // Sets the node's shape, and returns the transform that it needs within Mitsuba's.
    dmat4 read_analytic(const Plugin& shape, bool flipped, Node& node) {
        const Parameters& p = shape.parameters;
        const auto inward = [&](const std::function<Mesh()>& make, const Cost& cost) {
            warn(shape, "cut into triangles, since it faces inwards");
            const auto turned = [make] {
                Mesh mesh = make();
                turn_inside_out(mesh);
                return mesh;
            };
            node.shape = Shape::mesh;
            node.mesh =
                assembly_.mesh_later(fmt::format("{} {} {}", shape.type, node.radius, node.height), turned, cost);
        };
        const auto inward_revolved = [&](const std::function<vec2(float)>& profile, int steps) {
            inward([=] { return revolve(profile, steps, 360); }, cost_of_revolving(steps));
        };
        node.size = vec3(2);
        if (shape.type == "rectangle" || shape.type == "disk") {
            node.shape = shape.type == "disk" ? Shape::disk : Shape::quad;
            return {glm::dmat3({1, 0, 0}, {0, 0, flipped ? -1 : 1}, {0, 1, 0})};
        }
        if (shape.type == "cube") {
            node.shape = Shape::box;
            if (flipped) inward(cube_mesh, Cost::of_triangles(12));
            return glm::dmat4(1);
        }
        const float radius = node.radius = p.number("radius", 1, 1e-15f, 1e15f);
        const dmat4 orientation = flipped ? dmat4(1) : around_z();
        if (shape.type == "sphere") {
            node.shape = Shape::sphere;
            if (flipped)
                inward_revolved([=](float v) { return radius * vec2(max(sinf(kPi * v), 0), cosf(kPi * v)); }, 48);
            return glm::translate(dmat4(1), dvec3(p.point("center", vec3(0)))) * orientation;
        }
        // An image's top is at p0.
        const vec3 top = p.point("p0", vec3(0));
        const vec3 bottom = p.point("p1", vec3(0, 0, 1));
        const Frame frame = frame_around(unit_or(bottom - top, vec3(0, 0, 1)));
        node.shape = Shape::cylinder;
        node.caps = false;
        node.height = clamp(length(bottom - top), 1e-15f, 1e15f);
        if (flipped)
            inward_revolved([=, height = node.height](float v) { return vec2(radius, (0.5f - v) * height); }, 1);
        return dmat4({frame.x, 0}, {frame.y, 0}, {-frame.z, 0}, {0.5f * (top + bottom), 1}) * orientation;
    }

    Index material_of_shape(const Plugin& shape) {
        ShapeExtras extras;
        const Plugin* emitter = shape.child("emitter");
        const Plugin* interior = shape.child("medium", "interior");
        if (emitter != nullptr) {
            if (emitter->type != "area") warn(*emitter, "taken as an area emitter");
            extras.emission = bsdfs_.input(*emitter, "radiance", 1, false);
            emitter->parameters.pass_over({"sampling_weight"});
            report_unused(*emitter);
        }
        if (interior != nullptr) extras.medium = bsdfs_.medium(*interior);
        if (const Plugin* subsurface = shape.child("subsurface")) warn(*subsurface, "ignored");
        if (const Plugin* bsdf = shape.child("bsdf")) return assembly_.material_for(bsdfs_.surface(*bsdf), extras);
        if (interior == nullptr) return assembly_.material_for(default_surfaces_[emitter != nullptr ? 1 : 0], extras);
        SceneMaterial boundary{named(*interior)};
        boundary.boundary = true;
        return assembly_.material_for(assembly_.define_material(boundary), extras);
    }

    void add_shape(const Plugin& shape, std::vector<Node>& nodes) {
        static const std::set<std::string> analytic = {"sphere", "rectangle", "disk", "cube", "cylinder"};
        const bool meshed = shape.type == "obj" || shape.type == "ply" || shape.type == "serialized";
        if (!meshed && !analytic.contains(shape.type)) return warn(shape, "not supported here, and is left out");
        Node node{named(shape), Shape::mesh};
        const dmat4 to_world = shape.parameters.matrix("to_world");
        const bool flipped = shape.parameters.flag("flip_normals", false);
        if (meshed) read_mesh(shape, flipped, to_world, node);
        set_transform(node, meshed ? to_world : to_world * read_analytic(shape, flipped, node));
        node.imported_material = material_of_shape(shape);
        report_unused(shape);
        assembly_.add_shape(std::move(node), nodes);
    }

    void add_instance(const Plugin& instance) {
        const Plugin* group = instance.child("shape");
        if (group == nullptr || group->type != "shapegroup")
            throw Error(instance.location, "an instance needs a reference to a shapegroup");
        std::shared_ptr<std::vector<Node>>& parts = groups_[group];
        if (parts == nullptr) {
            parts = std::make_shared<std::vector<Node>>();
            for (const PluginChild& child : group->children) {
                if (child.plugin->tag == "shape") add_shape(*child.plugin, *parts);
            }
        }
        assembly_.add_instance({instance.id.empty() ? group->id : instance.id, instance.location}, parts,
                               instance.parameters.matrix("to_world"));
        report_unused(instance);
    }

    void add_environment(const Plugin& emitter, const dmat4& to_world) {
        const Parameters& p = emitter.parameters;
        Environment& environment = scene_.environment;
        if (emitter.type == "constant") {
            environment.color = bsdfs_.constant(emitter, "radiance", 1, false);
        } else if (emitter.type == "envmap") {
            const Image image = read_image(existing_file(emitter), loading_);
            const glm::mat3 to_map = inverse(glm::dmat3(to_world));
            environment.strength = p.number("scale", 1, 0, 1e15f);
            // Mitsuba's left edge is towards -Z, and its first and last rows lie on the poles.
            assembly_.resample_environment(
                std::max(image.width, std::min(4 * image.width, 2048u)), [&](vec3 direction) {
                    const vec2 uv = direction_to_panorama(to_map * direction) + vec2(0.5f, 0);
                    return filter_image(image, uv * vec2(image.width, image.height - 1) - vec2(0.5f, 0), true);
                });
        } else {
            warn(emitter, "replaced by blitray's sun and sky");
            const vec3 sun =
                unit_or(glm::dmat3(to_world) * dvec3(p.point("sun_direction", vec3(0.5f, 1, 0.5f))), vec3(0, 1, 0));
            environment.type = EnvironmentType::sky;
            environment.sun_elevation = clamp(glm::degrees(asinf(clamp(sun.y, -1, 1))), -10, 90);
            environment.sun_azimuth = glm::degrees(atan2f(sun.x, -sun.z));
            environment.haze = clamp((p.number("turbidity", 3) - 1) / 2, 0, 20);
        }
    }

    void add_emitter(const Plugin& emitter) {
        const Parameters& p = emitter.parameters;
        const std::string& type = emitter.type;
        const dmat4 to_world = p.matrix("to_world");
        if (type == "point" || type == "spot" || type == "directional") {
            SceneLight light{named(emitter),
                             type == "point" ? LightType::point : (type == "spot" ? LightType::spot : LightType::sun)};
            light.position = p.point("position", to_world[3]);
            light.direction = unit_or(p.point("direction", to_world[2]), vec3(0, 0, 1));
            light.intensity = bsdfs_.constant(emitter, type == "directional" ? "irradiance" : "intensity", 1, false);
            light.cone = p.number("cutoff_angle", 20, 1e-3f, 180);
            light.inner_cone = p.number("beam_width", 0.75f * light.cone, 0, 180);
            light.angle = 0;
            if (type == "spot") warn(emitter, "faded by a square at its edge, where Mitsuba's fades evenly");
            loading_.budget.count(Cost::of_nodes(1), emitter.location);
            scene_.lights.push_back(std::move(light));
        } else if (type == "constant" || type == "envmap" || type == "sky" || type == "sun" || type == "sunsky") {
            if (!assembly_.claim_environment(emitter.location)) return;
            add_environment(emitter, to_world);
        } else {
            // An area emitter up here only waits for a shape to refer to it.
            if (type != "area") warn(emitter, "not supported, and is left out");
            return;
        }
        p.pass_over({"sampling_weight", "mis_compensation"});
        report_unused(emitter);
    }

    static void read_field_of_view(const Plugin& sensor, SceneCamera& camera) {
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

    void read_film(const Plugin& sensor) {
        RenderSettings& render = scene_.render;
        render.size = {768, 576};
        render.spp = 4;
        if (const Plugin* sampler = sensor.child("sampler"))
            render.spp = static_cast<int>(sampler->parameters.number("sample_count", 4, 1, kMaxSamples));
        const Plugin* film = sensor.child("film");
        if (film == nullptr) return;
        render.size = {film->parameters.number("width", 768, 1, 32768),
                       film->parameters.number("height", 576, 1, 32768)};
        film->parameters.pass_over({"file_format", "pixel_format", "component_format", "banner", "sample_border",
                                    "attach_log", "high_quality_edges"});
        report_unused(*film);
        const Plugin* filter = film->child("rfilter");
        if (filter == nullptr) return;
        render.filter = filter->type == "box" ? PixelFilter::box
                                              : (filter->type == "tent" ? PixelFilter::tent : PixelFilter::gaussian);
        if (render.filter == PixelFilter::gaussian && filter->type != "gaussian")
            warn(*filter, "replaced by a gaussian one");
        report_unused(*filter);
    }

    void add_sensor(const Plugin& sensor) {
        const Parameters& p = sensor.parameters;
        const dmat4 to_world = p.matrix("to_world");
        SceneCamera camera{{sensor.id, sensor.location}};
        // Mitsuba's camera looks along +Z with +X to the left.
        set_camera_transform(camera, glm::scale(to_world, {-1, 1, -1}));
        if (sensor.type == "orthographic") {
            camera.projection = Projection::orthographic;
            camera.fov_axis = FovAxis::horizontal;
            camera.view_size = clamp(2 * static_cast<float>(length(to_world[0])), 1e-15f, 1e15f);
        } else if (sensor.type == "spherical") {
            camera.projection = Projection::equirectangular;
        } else {
            if (sensor.type != "perspective" && sensor.type != "thinlens") warn(sensor, "taken as a perspective one");
            read_field_of_view(sensor, camera);
        }
        camera.aperture = p.number("aperture_radius", 0, 0, 1e15f);
        camera.focus = p.number("focus_distance", 0, 0, 1e15f);
        p.pass_over({"shutter_open", "shutter_close"});
        report_unused(sensor);
        scene_.cameras.push_back(std::move(camera));
        if (scene_.cameras.size() > 1) return;
        read_film(sensor);
        if (const Plugin* medium = sensor.child("medium")) scene_.fog = bsdfs_.medium(*medium);
    }

    void read_integrator(const Plugin& integrator) {
        if (const Plugin* inner = integrator.child("integrator")) {
            warn(integrator, "replaced by the one inside it");
            return read_integrator(*inner);
        }
        const Parameters& p = integrator.parameters;
        const std::string& type = integrator.type;
        if (type != "direct" && type != "path" && !type.starts_with("volpath"))
            warn(integrator, "replaced by path tracing");
        // Mitsuba counts the camera's ray too.
        const float depth = p.number("max_depth", type == "direct" ? 2 : -1);
        scene_.render.bounces = depth < 0 ? kUnlimitedBounces : static_cast<int>(clamp(depth - 1, 0, 16384));
        if (p.flag("hide_emitters", false)) scene_.render.backdrop = Backdrop::color;
        p.pass_over({"rr_depth", "strict_normals", "block_size", "samples_per_pass"});
        report_unused(integrator);
    }

    Loading& loading_;
    Assembly assembly_;
    Scene& scene_;
    MitsubaDocument document_;
    MitsubaBsdfs bsdfs_;
    std::vector<Index> default_surfaces_;  // of a shape, and of an emitter
    std::map<const Plugin*, std::shared_ptr<std::vector<Node>>> groups_;
    std::map<std::filesystem::path, std::shared_ptr<const Bytes>> serialized_files_;
};

}  // namespace

Scene import_mitsuba(const std::filesystem::path& file, Loading& loading) {
    return MitsubaImporter(file, loading).import();
}

}  // namespace blitray
