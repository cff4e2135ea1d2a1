#include "formats/pbrt/pbrt.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "formats/foreign/shapes.h"
#include "formats/pbrt/curves.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/materials.h"
#include "formats/pbrt/media.h"
#include "formats/pbrt/options.h"
#include "formats/pbrt/shapes.h"
#include "formats/pbrt/statements.h"
#include "formats/pbrt/version3.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

// From Attribute, by what they are for and then by name.
using Defaults = std::map<std::string, std::map<std::string, Parameter>>;

// At the start and at the end of the motion.
using Transforms = std::array<dmat4, 2>;

// What AttributeBegin saves.
struct State {
    Transforms transform{dmat4(1), dmat4(1)};
    bool reversed = false;
    std::array<bool, 2> is_active{true, true};
    PbrtMaterials::Definition* material = nullptr;
    ShapeExtras extras;
    Named inside, outside;  // media
    std::shared_ptr<const Defaults> defaults = std::make_shared<Defaults>();
};

using Parts = std::shared_ptr<std::vector<Node>>;

struct ShapeStatement {
    Named type;
    Parameters parameters;
    State state;
    Parts object;  // null in the scene itself
};

struct InstanceStatement {
    Named object;
    Transforms transform;
};

constexpr int kArcSteps = 32;

class PbrtImporter {
public:
    PbrtImporter(const std::filesystem::path& file, Loading& loading)
        : folder_(file.parent_path()),
          loading_(loading),
          assembly_(file, loading),
          textures_(assembly_, folder_),
          materials_(assembly_, textures_),
          includes_([this](const std::filesystem::path& included) { return skim(included); }) {
        assembly_.scene.render.spp = 16;
        assembly_.scene.render.bounces = 5;
        state_.material = &materials_.define({"default", {file.string()}}, "diffuse", {});
        read_file(file, {});
        if (!saved_.empty()) throw Error(saved_.back().second, "this block is never closed; is the file cut short?");
    }

    Scene finish(const std::filesystem::path& file) {
        materials_.finish();
        for (const ShapeStatement& shape : waiting_shapes_) add_shape(shape);
        for (const InstanceStatement& instance : waiting_instances_) add_instance(instance);
        if (assembly_.scene.nodes.empty()) loading_.warnings.add({file.string()}, "the file has no shapes");
        view_.apply(assembly_);
        set_motion();
        assembly_.set_camera_medium(medium(camera_medium_));
        inside_media_.insert({"", camera_medium_.name});
        for (const auto& [name, where] : outside_media_) {
            if (!inside_media_.contains(name))
                mention_ignored(loading_.warnings, where,
                                fmt::format("the outside medium '{}', which no shape has inside,", name));
        }
        return assembly_.finish(
            [](const Image& image) { return image.has_transparency ? Channel::alpha : Channel::mean; });
    }

private:
    void warn(const PbrtReader& in, const std::string& message, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(in.where(), message, kind);
    }

    void note_version_3(const PbrtReader& in) {
        is_version_3_ = true;
        warn(in, "this is a pbrt-v3 file, of which only parts are read; convert it with pbrt-v4's 'pbrt --upgrade'");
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
        const auto change = [&](const std::function<dmat4(const dmat4&)>& changed) {
            for (size_t i = 0; i < 2; ++i) {
                if (state_.is_active[i]) state_.transform[i] = changed(state_.transform[i]);
            }
        };
        const auto multiply = [&](const dmat4& matrix) { change([&](const dmat4& m) { return m * matrix; }); };
        if (keyword == "Identity") {
            change([](const dmat4&) { return dmat4(1); });
        } else if (keyword == "Translate" || keyword == "Scale") {
            const dvec3 v = glm::make_vec3(in.numbers(3).data());
            change([&](const dmat4& m) { return keyword == "Scale" ? glm::scale(m, v) : glm::translate(m, v); });
        } else if (keyword == "Rotate") {
            const std::vector<double> v = in.numbers(4);
            multiply(rotation(v[0], glm::make_vec3(&v[1]), in.where()));
        } else if (keyword == "LookAt") {
            const std::vector<double> v = in.numbers(9);
            multiply(
                inverse(look_at(glm::make_vec3(v.data()), glm::make_vec3(&v[3]), glm::make_vec3(&v[6]), in.where())));
        } else if (keyword == "Transform" || keyword == "ConcatTransform") {
            if (keyword == "Transform") change([](const dmat4&) { return dmat4(1); });
            multiply(glm::make_mat4(in.numbers(16).data()));
        } else if (keyword == "CoordinateSystem") {
            systems_[in.string()] = state_.transform;
        } else if (keyword == "CoordSysTransform") {
            const std::string name = in.string();
            if (systems_.contains(name)) state_.transform = systems_[name];
            if (!systems_.contains(name))
                warn(in, fmt::format("no coordinate system is named '{}', so the transform stays", name));
        } else if (keyword == "ActiveTransform") {
            const std::string_view which = in.keyword();
            state_.is_active = {which != "EndTime", which != "StartTime"};
        } else if (keyword == "TransformTimes") {
            const std::vector<double> v = in.numbers(2);
            times_ = glm::clamp(glm::dvec2(v[0], v[1]), -1e6, 1e6);
        } else {
            return false;
        }
        return true;
    }

    // A unit of pbrt's time becomes a frame.
    void place(Node& node, const Transforms& transform, const dmat4& own) {
        set_transform(node, transform[0] * own);
        if (transform[0] == transform[1]) return;
        // Its own transform may move its middle, which then has to follow the arc too.
        const int steps = dvec3(own[3]) == dvec3(0) ? 1 : kArcSteps;
        for (int i = 0; i <= steps; ++i) {
            const double share = static_cast<double>(i) / steps;
            key_transform(node, blend(times_.x, times_.y, static_cast<float>(share)),
                          blend_transforms(transform[0], transform[1], share) * own);
        }
        has_motion_ = true;
    }

    void set_motion() {
        Scene& scene = assembly_.scene;
        const bool camera_moves = !scene.cameras.empty() && camera_end_ != view_.to_world;
        for (int i = 0; camera_moves && i <= kArcSteps; ++i) {
            const float share = static_cast<float>(i) / kArcSteps;
            SceneCamera then;
            set_camera_transform(then, glm::scale(blend_transforms(view_.to_world, camera_end_, share), {1, 1, -1}));
            key_camera(scene.cameras[0], blend(times_.x, times_.y, share), then);
        }
        if (!camera_moves && !has_motion_) return;
        const vec2 shutter(view_.camera.number("shutteropen", 0, -1e5f, 1e5f),
                           view_.camera.number("shutterclose", 1, -1e5f, 1e5f));
        scene.render.frame = 0.5f * (shutter.x + shutter.y);
        scene.render.shutter = fabsf(shutter.y - shutter.x);
    }

    bool read_structure(std::string_view keyword, PbrtReader& in) {
        if (keyword == "AttributeBegin" || keyword == "TransformBegin" || keyword == "ObjectBegin") {
            saved_.emplace_back(state_, in.where());
            if (keyword == "ObjectBegin") object_ = objects_[in.string()] = std::make_shared<std::vector<Node>>();
        } else if (keyword == "AttributeEnd" || keyword == "TransformEnd" || keyword == "ObjectEnd") {
            if (saved_.empty()) throw Error(in.where(), fmt::format("{} has nothing to close", keyword));
            state_.transform = saved_.back().first.transform;
            if (keyword != "TransformEnd" || !is_version_3_) state_ = std::move(saved_.back().first);
            if (keyword == "ObjectEnd") object_ = nullptr;
            saved_.pop_back();
        } else if (keyword == "ObjectInstance") {
            InstanceStatement instance{{in.string(), in.where()}, state_.transform};
            if (object_ != nullptr) throw Error(in.where(), "an object cannot hold an instance");
            if (objects_.contains(instance.object.name) && waiting_shapes_.empty()) {
                add_instance(instance);
            } else {
                loading_.budget.count(Cost::of_bytes(sizeof instance), in.where());
                waiting_instances_.push_back(std::move(instance));
            }
        } else if (keyword == "Include" || keyword == "Import") {
            const State before = state_;
            read_file(loading_.require_asset(folder_, in.string(), in.where()), in.where());
            if (keyword == "Import") state_ = before;
        } else if (keyword == "WorldBegin") {
            systems_["world"] = state_.transform = State().transform;
            state_.is_active = State().is_active;
        } else if (keyword == "ReverseOrientation") {
            state_.reversed = !state_.reversed;
        } else if (keyword == "Attribute") {
            add_defaults(in);
        } else if (keyword == "WorldEnd") {
            note_version_3(in);
        } else {
            return false;
        }
        return true;
    }

    void add_defaults(PbrtReader& in) {
        const std::string target = in.string();
        const auto defaults = std::make_shared<Defaults>(*state_.defaults);
        for (Parameter& parameter : in.parameters("Attribute").all) (*defaults)[target][parameter.name] = parameter;
        for (const auto& [any_target, parameters] : *defaults) {
            for (const auto& entry : parameters) loading_.budget.count(entry.second.cost_of_copy(), in.where());
        }
        state_.defaults = defaults;
    }

    Parameters parameters_of(const std::string& target, const std::string& type, PbrtReader& in) {
        Parameters parameters;
        if (const auto defaults = state_.defaults->find(target); defaults != state_.defaults->end()) {
            for (const auto& entry : defaults->second) {
                loading_.budget.count(entry.second.cost_of_copy(), in.where());
                parameters.all.push_back(entry.second);
            }
        }
        for (Parameter& parameter : in.parameters(fmt::format("a '{}' {}", type, target)).all) {
            if (parameter.name == "filename" && !parameter.texts.empty())
                loading_.note_asset(folder_, parameter.texts[0]);
            parameters.all.push_back(std::move(parameter));
        }
        return parameters;
    }

    bool read_content(std::string_view keyword, PbrtReader& in) {
        if (keyword == "Shape") {
            read_shape(in);
        } else if (keyword == "Material") {
            std::string type = in.string();
            const Named named{type, in.where()};
            Parameters p = parameters_of("material", type, in);
            if (upgrade_material(type, p)) note_version_3(in);
            state_.material = &materials_.define(named, type, std::move(p));
        } else if (keyword == "MakeNamedMaterial") {
            const std::string name = in.string();
            Parameters p = parameters_of("material", name, in);
            if (std::string type = p.text("type"); upgrade_material(type, p)) {
                note_version_3(in);
                p.all.push_back({"type", "string", in.where(), {}, {type}});
            }
            materials_.define_named({name, in.where()}, std::move(p));
        } else if (keyword == "NamedMaterial") {
            state_.material = &materials_.find(in.string(), in.where());
        } else if (keyword == "Texture") {
            const std::string name = in.string();
            const bool is_float = in.string() == "float";
            const std::string type = in.string();
            textures_.define({name, in.where()}, is_float, type, parameters_of("texture", type, in));
        } else if (keyword == "LightSource" || keyword == "AreaLightSource") {
            const std::string type = in.string();
            const Parameters p = parameters_of("light", type, in);
            if (p.has("mapname")) note_version_3(in);
            if (keyword == "LightSource") {
                add_pbrt_light({type, p, folder_, in.where(), state_.transform[0]}, textures_, assembly_);
                if (state_.transform[0] != state_.transform[1])
                    warn(in, "a light that is no shape stays where it starts");
            } else {
                state_.extras.emission = {textures_.radiance(p, "L") * p.number("scale", 1, 0, 1e15f),
                                          textures_.add_image(p, "filename", ColorSpace::by_use)};
                state_.extras.emit_both_sides = p.flag("twosided", false);
            }
        } else if (keyword == "MakeNamedMedium") {
            define_medium(in);
        } else if (keyword == "MediumInterface") {
            state_.inside = {in.string(), in.where()};
            state_.outside = in.string_follows() ? Named{in.string(), in.where()} : state_.inside;
        } else {
            return false;
        }
        return true;
    }

    void define_medium(PbrtReader& in) {
        const std::string name = in.string();
        const Named named{name, in.where()};
        media_[name] = read_pbrt_medium(named, parameters_of("medium", name, in), state_.transform[0], folder_,
                                        textures_, assembly_);
    }

    ForeignMedium medium(const Named& named) const {
        return named.name.empty() ? ForeignMedium{} : find_named(media_, named.name, "medium", named.origin);
    }

    void read_shape(PbrtReader& in) {
        const std::string type = in.string();
        ShapeStatement shape{Named{type, in.where()}, parameters_of("shape", type, in), state_, object_};
        const auto is_known = [&](const Named& named) { return named.name.empty() || media_.contains(named.name); };
        if (state_.material->surface != kNone && textures_.knows_all(shape.parameters) && is_known(state_.inside) &&
            is_known(state_.outside))
            return add_shape(shape);
        loading_.budget.count(Cost::of_bytes(sizeof shape), in.where());
        for (const Parameter& parameter : shape.parameters.all)
            loading_.budget.count(parameter.cost_of_copy(), in.where());
        waiting_shapes_.push_back(std::move(shape));
    }

    void add_shape(const ShapeStatement& shape) {
        const State& state = shape.state;
        Node node{shape.type};
        Index surface = state.material->surface;
        ShapeExtras extras = state.extras;
        extras.alpha = to_scalar(limited(textures_.input(shape.parameters, "alpha", 1, true)));
        const bool glows = extras.emission.factor != vec3(0);
        if (glows && extras.alpha == ScalarInput{0}) {
            extras.alpha = {1};
            surface = materials_.invisible();
            node.camera_visible = node.casts_shadow = false;
        }
        // A medium is behind a surface's front. Where it makes no other difference, a reversed one is turned back.
        const SceneMaterial& material = assembly_.defined(surface);
        const bool turns_back = state.reversed && !glows && (material.boundary || material.thin);
        const Named& inside = turns_back ? state.outside : state.inside;
        const Named& outside = turns_back ? state.inside : state.outside;
        extras.medium = medium(inside);
        inside_media_.insert(inside.name);
        outside_media_.try_emplace(outside.name, outside.origin);
        medium(outside);

        node.imported_material = assembly_.material_for(surface, extras);
        if (shape.type.name == "plymesh" && shape.parameters.has("displacement")) displace(shape.parameters, node);
        const bool textured = has_textures(assembly_.scene.materials[node.imported_material]);
        if (shape.type.name == "curve") return add_curve(shape, std::move(node));
        const dmat4 own = read_pbrt_shape(
            {shape.type.name, shape.parameters, folder_, state.reversed && !turns_back, textured}, assembly_, node);
        if (node.shape == Shape::group) return;
        place(node, state.transform, own);
        assembly_.add_shape(std::move(node), nodes_for(shape), extras.medium);
    }

    std::vector<Node>& nodes_for(const ShapeStatement& shape) {
        return shape.object != nullptr ? *shape.object : assembly_.scene.nodes;
    }

    void add_curve(const ShapeStatement& shape, Node node) {
        Mesh curve = read_pbrt_curve(shape.parameters, node.origin, loading_.warnings);
        loading_.budget.count(Cost::of_triangles(curve.positions.size()), node.origin);
        std::shared_ptr<Mesh>& all = curves_[{shape.object, node.imported_material, curve.basis, curve.profile,
                                              std::bit_cast<std::array<uint64_t, 32>>(shape.state.transform)}];
        if (all != nullptr) {
            std::ranges::copy(curve.positions, std::back_inserter(all->positions));
            std::ranges::copy(curve.radii, std::back_inserter(all->radii));
            return all->strand_sizes.push_back(curve.strand_sizes[0]);
        }
        node.shape = Shape::mesh;
        node.mesh = all = std::make_shared<Mesh>(std::move(curve));
        place(node, shape.state.transform, dmat4(1));
        assembly_.add_shape(std::move(node), nodes_for(shape));
    }

    // Here a shape has the height, so it gets a material of its own.
    void displace(const Parameters& p, Node& node) {
        SceneMaterial material = assembly_.scene.materials[node.imported_material];
        material.displacement = textures_.scalar(p, "displacement", 0);
        loading_.budget.count(Cost::of_bytes(sizeof material), node.origin);
        node.imported_material = append(assembly_.scene.materials, std::move(material));
        node.subdivision = Subdivision::flat;
        node.edge_length = p.number("edgelength", 1, 1e-15f, 1e15f);
        node.smooth = true;
    }

    void add_instance(const InstanceStatement& instance) {
        const Named& object = instance.object;
        assembly_.add_instance(object, find_named(objects_, object.name, "object", object.origin),
                               instance.transform[0]);
        place(assembly_.scene.nodes.back(), instance.transform, dmat4(1));
    }

    bool read_option(std::string_view keyword, PbrtReader& in) {
        static const std::set<std::string_view> known = {"Accelerator", "Camera", "ColorSpace",  "Film",
                                                         "Integrator",  "Option", "PixelFilter", "Sampler"};
        if (!known.contains(keyword)) return false;
        const std::string type = keyword == "Option" ? "" : in.string();
        Parameters p = keyword == "Option" ? in.option() : in.parameters(keyword);
        if (keyword == "Camera") {
            view_ = {type, std::move(p), std::move(view_.film), in.where(), inverse(state_.transform[0])};
            camera_end_ = inverse(state_.transform[1]);
            systems_["camera"] = {view_.to_world, camera_end_};
            camera_medium_ = state_.outside;
        } else if (keyword == "Film") {
            if (type == "image") note_version_3(in);
            view_.film = std::move(p);
        } else {
            read_pbrt_option(keyword, type, p, in.where(), assembly_);
        }
        return true;
    }

    std::filesystem::path folder_;
    Loading& loading_;
    Assembly assembly_;
    PbrtTextures textures_;
    PbrtMaterials materials_;
    IncludeStack includes_;
    State state_;
    std::vector<std::pair<State, Location>> saved_;
    bool is_version_3_ = false;
    PbrtView view_;
    Named camera_medium_;
    dmat4 camera_end_{1};
    vec2 times_{0, 1};
    bool has_motion_ = false;
    std::map<std::string, Transforms> systems_;
    std::map<std::string, ForeignMedium> media_;
    std::map<std::tuple<Parts, Index, CurveBasis, CurveProfile, std::array<uint64_t, 32>>, std::shared_ptr<Mesh>>
        curves_;
    std::set<std::string> inside_media_;
    std::map<std::string, Location> outside_media_;
    std::map<std::string, Parts> objects_;
    Parts object_;  // that is being defined

    // For names that are defined further on.
    std::vector<ShapeStatement> waiting_shapes_;
    std::vector<InstanceStatement> waiting_instances_;
};

}  // namespace

Scene import_pbrt(const std::filesystem::path& file, Loading& loading) {
    return PbrtImporter(file, loading).finish(file);
}

}  // namespace blitray
