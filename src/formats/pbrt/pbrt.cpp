#include "formats/pbrt/pbrt.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "formats/foreign/shapes.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/shapes.h"
#include "formats/pbrt/statements.h"
#include "scene/cameras.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

// From Attribute, by what they are for and then by name.
using Defaults = std::map<std::string, std::map<std::string, Parameter>>;

// What AttributeBegin saves.
struct State {
    dmat4 transform{1};
    bool reversed = false;
    Index surface = kNone;
    ShapeExtras extras;
    SceneFog outside;
    std::shared_ptr<const Defaults> defaults = std::make_shared<Defaults>();
};

class PbrtImporter {
public:
    PbrtImporter(const std::filesystem::path& file, Loading& loading)
        : folder_(file.parent_path()),
          loading_(loading),
          assembly_(file, loading),
          materials_(assembly_, folder_),
          includes_([this](const std::filesystem::path& included) { return skim(included); }) {
        assembly_.scene.render.spp = 16;
        assembly_.scene.render.bounces = 5;
        state_.surface = materials_.define({"default", {file.string()}}, "diffuse", {});
        read_file(file, {});
        if (!saved_.empty()) throw Error(saved_.back().second, "this block is never closed; is the file cut short?");
        if (assembly_.scene.nodes.empty()) loading.warnings.add({file.string()}, "the file has no shapes");
    }

    Scene finish() { return assembly_.finish(); }

private:
    void warn(const PbrtReader& in, const std::string& message, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(in.where(), message, kind);
    }

    FileOutline skim(const std::filesystem::path& file) {
        Loading apart(loading_.warnings);
        return PbrtReader(file, {}, apart).skim(folder_, loading_);
    }

    void read_file(const std::filesystem::path& file, const Location& wanted_at) {
        includes_.enter(file, wanted_at);
        PbrtReader in(file, wanted_at, loading_);
        for (std::string_view keyword = in.keyword(); !keyword.empty(); keyword = in.keyword()) {
            if (read_transform(keyword, in) || read_structure(keyword, in) || read_content(keyword, in) ||
                read_option(keyword, in))
                continue;
            throw Error(
                in.where(),
                fmt::format(
                    "unknown statement '{}'{}", shortened(keyword, 40),
                    suggestion(keyword,
                               {"AreaLightSource", "AttributeBegin", "AttributeEnd", "Camera",    "Film",
                                "Include",         "Integrator",     "LightSource",  "LookAt",    "MakeNamedMaterial",
                                "Material",        "NamedMaterial",  "Rotate",       "Sampler",   "Scale",
                                "Shape",           "Texture",        "Transform",    "Translate", "WorldBegin"})));
        }
        includes_.leave();
    }

    // Each of these returns whether the keyword is one of its own.
    bool read_transform(std::string_view keyword, PbrtReader& in) {
        dmat4 next = state_.transform;
        if (keyword == "Identity") {
            next = dmat4(1);
        } else if (keyword == "Translate" || keyword == "Scale") {
            const dvec3 v = glm::make_vec3(in.numbers(3).data());
            next = keyword == "Scale" ? glm::scale(next, v) : glm::translate(next, v);
        } else if (keyword == "Rotate") {
            const std::vector<double> v = in.numbers(4);
            next *= rotation(v[0], glm::make_vec3(&v[1]), in.where());
        } else if (keyword == "LookAt") {
            const std::vector<double> v = in.numbers(9);
            next *=
                inverse(look_at(glm::make_vec3(v.data()), glm::make_vec3(&v[3]), glm::make_vec3(&v[6]), in.where()));
        } else if (keyword == "Transform" || keyword == "ConcatTransform") {
            next = (keyword == "Transform" ? dmat4(1) : next) * glm::make_mat4(in.numbers(16).data());
        } else if (keyword == "CoordinateSystem") {
            systems_[in.string()] = next;
        } else if (keyword == "CoordSysTransform") {
            next = find_named(systems_, in.string(), "coordinate system", in.where());
        } else if (keyword == "ActiveTransform") {
            warn(in, "motion is ignored: the scene is shown at its start time");
            at_end_time_ = in.keyword() == "EndTime";
        } else if (keyword == "TransformTimes") {
            in.numbers(2);
        } else {
            return false;
        }
        if (!at_end_time_) state_.transform = next;
        return true;
    }

    bool read_structure(std::string_view keyword, PbrtReader& in) {
        if (keyword == "AttributeBegin" || keyword == "TransformBegin" || keyword == "ObjectBegin") {
            saved_.emplace_back(state_, in.where());
            if (keyword == "ObjectBegin") object_ = objects_[in.string()] = std::make_shared<std::vector<Node>>();
        } else if (keyword == "AttributeEnd" || keyword == "TransformEnd" || keyword == "ObjectEnd") {
            if (saved_.empty()) throw Error(in.where(), fmt::format("{} has nothing to close", keyword));
            state_.transform = saved_.back().first.transform;
            if (keyword != "TransformEnd") state_ = std::move(saved_.back().first);
            if (keyword == "ObjectEnd") object_ = nullptr;
            at_end_time_ = false;
            saved_.pop_back();
        } else if (keyword == "ObjectInstance") {
            const std::string name = in.string();
            if (object_ != nullptr) throw Error(in.where(), "an object cannot hold an instance");
            assembly_.add_instance({name, in.where()}, find_named(objects_, name, "object", in.where()),
                                   state_.transform);
        } else if (keyword == "Include" || keyword == "Import") {
            read_file(loading_.require_asset(folder_, in.string(), in.where()), in.where());
        } else if (keyword == "WorldBegin") {
            systems_["world"] = state_.transform = dmat4(1);
            at_end_time_ = false;
        } else if (keyword == "ReverseOrientation") {
            state_.reversed = !state_.reversed;
        } else if (keyword == "Attribute") {
            add_defaults(in);
        } else {
            return keyword == "WorldEnd";
        }
        return true;
    }

    void add_defaults(PbrtReader& in) {
        const std::string target = in.string();
        const auto defaults = std::make_shared<Defaults>(*state_.defaults);
        for (Parameter& parameter : in.parameters().all) {
            parameter.used = true;  // it need not suit all that follows
            (*defaults)[target][parameter.name] = parameter;
        }
        for (const auto& [any_target, parameters] : *defaults) {
            for (const auto& entry : parameters) loading_.budget.count(entry.second.cost_of_copy(), in.where());
        }
        state_.defaults = defaults;
    }

    Parameters parameters_of(const std::string& target, PbrtReader& in) {
        Parameters parameters;
        if (const auto defaults = state_.defaults->find(target); defaults != state_.defaults->end()) {
            for (const auto& entry : defaults->second) {
                loading_.budget.count(entry.second.cost_of_copy(), in.where());
                parameters.all.push_back(entry.second);
            }
        }
        for (Parameter& parameter : in.parameters().all) {
            if (parameter.name == "filename" && !parameter.texts.empty())
                loading_.note_asset(folder_, parameter.texts[0]);
            parameters.all.push_back(std::move(parameter));
        }
        return parameters;
    }

    bool read_content(std::string_view keyword, PbrtReader& in) {
        if (keyword == "Shape") {
            add_shape(in);
        } else if (keyword == "Material") {
            const std::string type = in.string();
            state_.surface = materials_.define({type, in.where()}, type, parameters_of("material", in));
        } else if (keyword == "MakeNamedMaterial") {
            const std::string name = in.string();
            materials_.define_named({name, in.where()}, parameters_of("material", in));
        } else if (keyword == "NamedMaterial") {
            state_.surface = materials_.find(in.string(), in.where());
        } else if (keyword == "Texture") {
            const std::string name = in.string();
            in.string();  // whether it is a float or a spectrum
            const std::string type = in.string();
            materials_.define_texture({name, in.where()}, type, parameters_of("texture", in));
        } else if (keyword == "LightSource" || keyword == "AreaLightSource") {
            const std::string type = in.string();
            const Parameters p = parameters_of("light", in);
            if (keyword == "LightSource") {
                add_pbrt_light({type, p, folder_, in.where(), state_.transform}, materials_, assembly_);
            } else {
                state_.extras.emission = {materials_.radiance(p, "L") * p.number("scale", 1, 0, 1e15f),
                                          materials_.add_image(p, "filename", ColorSpace::by_use)};
                state_.extras.emit_both_sides = p.flag("twosided", false);
            }
            p.report_unused(fmt::format("a '{}' light", type), assembly_.warnings);
        } else if (keyword == "MakeNamedMedium") {
            define_medium(in);
        } else if (keyword == "MediumInterface") {
            const auto medium = [&](const std::string& name) {
                return name.empty() ? SceneFog{} : find_named(media_, name, "medium", in.where());
            };
            state_.extras.medium = medium(in.string());
            state_.outside = in.string_follows() ? medium(in.string()) : state_.extras.medium;
        } else {
            return false;
        }
        return true;
    }

    void define_medium(PbrtReader& in) {
        const std::string name = in.string();
        const Parameters p = parameters_of("medium", in);
        SceneFog& medium = media_[name] = {};
        if (p.text("type") != "homogeneous")
            return warn(in, fmt::format("a '{}' medium is not supported, and is left empty", p.text("type")));
        const float scale = p.number("scale", 1, 0, 1e12f);
        medium = {glm::min(materials_.constant(p, "sigma_a", 1) * scale, 1e15f),
                  glm::min(materials_.constant(p, "sigma_s", 1) * scale, 1e15f),
                  clamp(p.number("g", 0), -0.99f, 0.99f)};
        p.report_unused("a medium", assembly_.warnings);
    }

    void add_shape(PbrtReader& in) {
        const std::string type = in.string();
        const Parameters p = parameters_of("shape", in);
        ShapeExtras extras = state_.extras;
        extras.alpha = to_scalar(limited(materials_.input(p, "alpha", 1)));
        Node node{{type, in.where()}};
        node.imported_material = assembly_.material_for(state_.surface, extras);
        bool textured = false;
        for_each_texture(assembly_.scene.materials[node.imported_material], [&](Index&) { textured = true; });
        const dmat4 own = read_pbrt_shape({type, p, folder_, state_.reversed, textured}, assembly_, node);
        if (node.shape == Shape::group) return;
        p.report_unused(fmt::format("a '{}' shape", type), assembly_.warnings);
        set_transform(node, state_.transform * own);
        assembly_.add_shape(std::move(node), object_ != nullptr ? *object_ : assembly_.scene.nodes);
    }

    void add_camera(const std::string& type, const Parameters& p, const PbrtReader& in) {
        const dmat4 to_world = systems_["camera"] = inverse(state_.transform);
        SceneCamera camera{{"camera", in.where()}};
        // pbrt's camera looks along +Z with +X to the right, which is a mirror image of ours.
        set_camera_transform(camera, glm::scale(to_world, {1, 1, -1}));
        camera.fov_axis = FovAxis::shorter;
        camera.aperture = p.number("lensradius", 0, 0, 1e15f);
        camera.focus = p.number("focaldistance", 1e6f, 0, 1e30f);
        camera.focus = camera.aperture > 0 ? min(camera.focus, 1e15f) : 0;
        if (type == "orthographic") {
            camera.projection = Projection::orthographic;
            const std::vector<vec4> window = p.list<4>("screenwindow");
            if (!window.empty()) camera.fov_axis = FovAxis::vertical;
            camera.view_size =
                clamp(static_cast<float>(length(to_world[1])) * (window.empty() ? 2 : fabsf(window[0].w - window[0].z)),
                      1e-15f, 1e15f);
        } else if (type == "perspective") {
            camera.fov = p.number("fov", 90, 1e-6f, 179);
        } else {
            if (type == "spherical") camera.projection = Projection::equirectangular;
            warn(in, fmt::format("a '{}' camera is taken as {}", type,
                                 type == "spherical" ? "equirectangular, centred on its view" : "a perspective one"));
        }
        p.pass_over({"shutteropen", "shutterclose"});
        assembly_.scene.cameras = {camera};
        assembly_.scene.fog = state_.outside;
    }

    bool read_option(std::string_view keyword, PbrtReader& in) {
        static const std::set<std::string_view> known = {"Accelerator", "Camera", "ColorSpace",  "Film",
                                                         "Integrator",  "Option", "PixelFilter", "Sampler"};
        if (!known.contains(keyword)) return false;
        const std::string type = keyword == "Option" ? "" : in.string();
        const Parameters p = in.parameters();
        RenderSettings& render = assembly_.scene.render;
        if (keyword == "Camera") {
            add_camera(type, p, in);
        } else if (keyword == "Film") {
            render.size = {p.number("xresolution", 1280, 1, 32768), p.number("yresolution", 720, 1, 32768)};
            render.exposure = log2f(p.number("iso", 100, 1e-6f, 1e12f) / 100);
            render.clamp = p.number("maxcomponentvalue", 0, 0, 1e15f);
            p.pass_over({"filename", "savefp16", "diagonal"});
        } else if (keyword == "Sampler") {
            render.spp = static_cast<int>(type == "stratified"
                                              ? p.number("xsamples", 4, 1, 4096) * p.number("ysamples", 4, 1, 4096)
                                              : p.number("pixelsamples", 16, 1, kMaxSamples));
            p.pass_over({"randomization", "jitter", "seed"});
        } else if (keyword == "Integrator") {
            render.bounces = static_cast<int>(min(p.number("maxdepth", 5, 0, 1e15f), 16384));
            if (type != "path" && type != "volpath")
                warn(in, fmt::format("the '{}' integrator is replaced by path tracing", type));
            p.pass_over({"lightsampler"});
        } else if (keyword == "PixelFilter") {
            render.filter =
                type == "box" ? PixelFilter::box : (type == "triangle" ? PixelFilter::tent : PixelFilter::gaussian);
            const float radius = type == "box" ? 0.5f : (type == "triangle" ? 1 : 1.5f);
            const bool same = p.number("xradius", type == "triangle" ? 2 : radius) == radius &&
                              p.number("yradius", type == "triangle" ? 2 : radius) == radius;
            if (!same || (render.filter == PixelFilter::gaussian && type != "gaussian"))
                warn(in, "the pixel filter is replaced by the nearest of box, tent and gaussian, at its fixed width");
            p.pass_over({"xradius", "yradius"});
        } else if (keyword == "ColorSpace" && type != "srgb") {
            warn(in, fmt::format("colours in '{}' are taken as sRGB", type));
        }
        if (keyword != "Accelerator") p.report_unused(keyword, assembly_.warnings);
        return true;
    }

    std::filesystem::path folder_;
    Loading& loading_;
    Assembly assembly_;
    PbrtMaterials materials_;
    IncludeStack includes_;
    State state_;
    std::vector<std::pair<State, Location>> saved_;
    bool at_end_time_ = false;
    std::map<std::string, dmat4> systems_;
    std::map<std::string, SceneFog> media_;
    std::map<std::string, std::shared_ptr<std::vector<Node>>> objects_;
    std::shared_ptr<std::vector<Node>> object_;  // that is being defined
};

}  // namespace

Scene import_pbrt(const std::filesystem::path& file, Loading& loading) { return PbrtImporter(file, loading).finish(); }

}  // namespace blitray
