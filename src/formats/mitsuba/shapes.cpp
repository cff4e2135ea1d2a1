#include "formats/mitsuba/shapes.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/shapes.h"
#include "formats/hair.h"
#include "formats/mitsuba/serialized.h"
#include "formats/obj/obj.h"
#include "formats/ply.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

// What Mitsuba does to a mesh that it has read.
struct MeshOptions {
    bool face_normals, flip_normals, flip_v, mirrored, welds, textured;

    static MeshOptions of(const Plugin& shape, bool flipped, bool textured, bool is_old) {
        const Parameters& p = shape.parameters;
        // Our readers take v as running up the image. So does Mitsuba for OBJ alone.
        const bool flip_v = shape.type == "obj" ? !p.flag("flip_tex_coords", true)
                                                : (shape.type == "ply") != p.flag("flip_tex_coords", false);
        return {p.flag("face_normals", false), flipped, flip_v, determinant(p.matrix("to_world")) < 0,
                is_old && shape.type == "obj", textured};
    }

    Mesh apply(Mesh mesh) const {
        // Only a mesh_attribute texture reads them.
        if (textured && !mesh.colors.empty()) mesh.named_attributes["color"] = std::move(mesh.colors);
        mesh.colors.clear();
        if (face_normals) mesh.normals.clear();
        // Without normals of its own, a mesh faces as it is wound in the world.
        const bool turned = flip_normals != (mirrored && mesh.normals.empty());
        if (!face_normals && mesh.normals.empty()) generate_normals(mesh, welds);
        for (vec2& uv : mesh.uvs) uv.y = flip_v ? 1 - uv.y : uv.y;
        if (textured && mesh.uvs.empty()) map_each_triangle(mesh, {vec2(0, 0), vec2(1, 0), vec2(0, 1)});
        wind_towards_normals(mesh);
        if (turned) turn_inside_out(mesh);
        return mesh;
    }
};

// u runs from the centre, and v around it.
Mesh polar_disk() {
    constexpr int kRings = 8;
    Mesh mesh = revolve([](float v) { return vec2(v, 0); }, kRings, 360);
    for (vec2& uv : mesh.uvs) uv = {uv.y, uv.x};
    return mesh;
}

}  // namespace

MitsubaShapes::MitsubaShapes(const MitsubaDocument& document, MitsubaBsdfs& bsdfs, Assembly& assembly,
                             const Location& whole)
    : media(document, bsdfs, assembly), document_(document), bsdfs_(bsdfs), assembly_(assembly) {
    for (const float reflectance : {0.5f, 0.0f}) {
        SceneMaterial material{{reflectance > 0 ? "default" : "emitter", whole}};
        material.color = {vec3(reflectance)};
        material.specular = {0};
        material.black_back = reflectance > 0;
        default_surfaces_.push_back(assembly_.define_material(material));
    }
}

void MitsubaShapes::read_mesh(const Plugin& shape, bool flipped, bool textured, Node& node) {
    Loading& loading = assembly_.loading;
    const std::filesystem::path file = document_.existing_file(shape, loading);
    const MeshOptions options = MeshOptions::of(shape, flipped, textured, document_.is_old);
    size_t index = 0;
    std::shared_ptr<const Bytes> serialized;  // the file, which many shapes may be in
    if (shape.type == "serialized") {
        index = static_cast<size_t>(shape.parameters.number("shape_index", 0, 0, 1e9f));
        if (!serialized_files_.contains(file))
            serialized_files_[file] = std::make_shared<Bytes>(loading.read_bytes(file));
        serialized = serialized_files_[file];
    }
    const auto read = [=, &loading, is_obj = shape.type == "obj"] {
        if (serialized == nullptr)
            return options.apply(is_obj ? read_obj_mesh(file, loading)
                                        : parse_ply(loading.read_bytes(file), file.string(), loading));
        SerializedMesh stored = parse_serialized(*serialized, index, {file.string()}, loading.budget);
        MeshOptions own = options;
        own.face_normals |= stored.face_normals;
        return own.apply(std::move(stored.mesh));
    };
    if (shape.id.empty()) node.name = file.stem().string();
    node.mesh =
        assembly_.mesh_later(fmt::format("{} {} {:d}{:d}{:d}{:d}{:d} {}", shape.type, index, options.face_normals,
                                         flipped, options.flip_v, options.mirrored, textured, file.string()),
                             read);
}

// Sets the node's shape, and returns the transform that it needs within Mitsuba's.
dmat4 MitsubaShapes::read_analytic(const Plugin& shape, bool flipped, bool textured, Node& node) {
    const Parameters& p = shape.parameters;
    const auto as_mesh = [&](const std::function<Mesh()>& make, const Cost& cost) {
        if (shape.type != "cube")
            shape.warn(assembly_.warnings, "cut into triangles, for its 'flip_normals' or its UVs");
        const auto turned = [make, flipped] {
            Mesh mesh = make();
            if (flipped) turn_inside_out(mesh);
            return mesh;
        };
        node.shape = Shape::mesh;
        node.mesh = assembly_.mesh_later(fmt::format("{} {} {} {}", shape.type, node.radius, node.height, flipped),
                                         turned, cost);
    };
    const auto as_revolved = [&](const std::function<vec2(float)>& profile, int steps) {
        as_mesh([=] { return revolve(profile, steps, 360); }, cost_of_revolving(steps));
    };
    node.size = vec3(2);
    if (shape.type == "disk" && textured) {
        as_mesh(polar_disk, cost_of_revolving(8));
        return dmat4(1);
    }
    if (shape.type == "rectangle" || shape.type == "disk") {
        node.shape = shape.type == "disk" ? Shape::disk : Shape::quad;
        return {glm::dmat3({1, 0, 0}, {0, 0, flipped ? -1 : 1}, {0, 1, 0})};
    }
    if (shape.type == "cube") {
        node.shape = Shape::box;
        if (flipped || textured) as_mesh(cube_mesh, Cost::of_triangles(12));
        return dmat4(1);
    }
    const float radius = node.radius = p.number("radius", 1, 1e-15f, 1e15f);
    const dmat4 orientation = flipped ? dmat4(1) : around_z();
    if (shape.type == "sphere") {
        node.shape = Shape::sphere;
        if (flipped) as_revolved([=](float v) { return radius * vec2(max(sinf(kPi * v), 0), cosf(kPi * v)); }, 48);
        return glm::translate(dmat4(1), dvec3(p.point("center", vec3(0)))) * orientation;
    }
    // An image's top is at p0.
    const vec3 top = p.point("p0", vec3(0));
    const vec3 bottom = p.point("p1", vec3(0, 0, 1));
    const Frame frame = document_.frame_along(unit_or(bottom - top, vec3(0, 0, 1)));
    node.shape = Shape::cylinder;
    node.caps = false;
    node.height = clamp(length(bottom - top), 1e-15f, 1e15f);
    if (flipped) as_revolved([=, height = node.height](float v) { return vec2(radius, (0.5f - v) * height); }, 1);
    return dmat4({frame.x, 0}, {frame.y, 0}, {-frame.z, 0}, {0.5f * (top + bottom), 1}) * orientation;
}

Index MitsubaShapes::surface_of(const Plugin& shape) {
    if (const Plugin* bsdf = shape.child("bsdf")) return bsdfs_.surface(*bsdf);
    const PluginChild* medium = shape.peek("medium");
    if (medium == nullptr || !document_.is_old) return default_surfaces_[shape.peek("emitter") != nullptr ? 1 : 0];
    SceneMaterial boundary{medium->plugin->named()};
    boundary.boundary = true;
    return assembly_.define_material(boundary);
}

ShapeExtras MitsubaShapes::extras_of(const Plugin& shape, bool is_turned_back) {
    ShapeExtras extras;
    if (const Plugin* emitter = shape.child("emitter")) {
        if (emitter->type != "area") emitter->warn(assembly_.warnings, "taken as an area emitter");
        extras.emission = bsdfs_.input(*emitter, "radiance", 1, false);
        emitter->parameters.pass_over({"sampling_weight"});
    }
    if (!has_media) return extras;
    if (const Plugin* inside = shape.child("medium", is_turned_back ? "exterior" : "interior")) {
        extras.medium = media.medium(*inside);
        inside_media_.insert(inside);
    }
    if (const PluginChild* outside = shape.peek("medium", is_turned_back ? "interior" : "exterior"))
        outside_media_.push_back(outside);
    return extras;
}

void MitsubaShapes::use_outside_media(const Plugin* around_camera) {
    for (const PluginChild* outside : outside_media_) {
        if (outside->plugin == around_camera || inside_media_.contains(outside->plugin)) outside->use();
    }
}

// Mitsuba 0.6 reads an OBJ's materials, and a named BSDF replaces the one of its name. Returns false if neither
// applies.
bool MitsubaShapes::add_with_obj_materials(const Plugin& shape, const ShapeExtras& extras, std::vector<Node>& nodes) {
    const auto is_bsdf = [](const PluginChild& child) { return child.plugin->tag == "bsdf"; };
    const auto is_for_all = [&](const PluginChild& child) {
        return is_bsdf(child) && (child.name.empty() || child.name == "bsdf");
    };
    if (!document_.is_old || shape.type != "obj" || std::ranges::any_of(shape.children, is_for_all)) return false;
    const bool has_named = std::ranges::any_of(shape.children, is_bsdf);
    const bool reads_library = shape.parameters.flag("load_materials", true);
    const std::filesystem::path file = document_.existing_file(shape, assembly_.loading);
    if (!has_named && (!reads_library || assembly_.loading.read_text(file).find("mtllib") == std::string::npos))
        return false;

    Scene model = import_obj(file, assembly_.loading);
    const auto first_texture = static_cast<Index>(assembly_.scene.textures.size());
    std::ranges::move(model.textures, std::back_inserter(assembly_.scene.textures));
    std::map<std::string, const PluginChild*> named;
    for (const PluginChild& child : shape.children) {
        if (is_bsdf(child)) named[child.name] = &child;
    }
    std::vector<Index> surfaces;
    for (SceneMaterial& material : model.materials) {
        for_each_texture(material, [&](Index& texture) { texture += first_texture; });
        if (const auto own = named.find(snake_case(material.name)); own != named.end()) {
            surfaces.push_back(bsdfs_.surface(own->second->use()));
        } else {
            const bool is_in_library = reads_library && material.origin.line > 0;
            surfaces.push_back(is_in_library ? assembly_.define_material(material) : default_surfaces_[0]);
        }
    }
    const MeshOptions options = MeshOptions::of(shape, shape.parameters.flag("flip_normals", false), false, true);
    for (const Node& part : model.nodes) {
        if (part.mesh == nullptr) continue;
        Node node{{part.name, shape.location}, Shape::mesh};
        node.mesh = std::make_shared<Mesh>(options.apply(*part.mesh));
        node.imported_material = assembly_.material_for(surfaces[part.imported_material], extras);
        set_transform(node, shape.parameters.matrix("to_world"));
        assembly_.add_shape(std::move(node), nodes);
    }
    return true;
}

// Mitsuba 3 moves the points and leaves the radii, and 0.6 scales those as it does Z.
void MitsubaShapes::add_curves(const Plugin& shape, std::vector<Node>& nodes) {
    const std::filesystem::path file = document_.existing_file(shape, assembly_.loading);
    const dmat4 to_world = shape.parameters.matrix("to_world");
    std::optional<float> radius;
    if (shape.type == "hair") radius = shape.parameters.number("radius", 0.025f, 0, 1e12f) * length(vec3(to_world[2]));
    shape.parameters.pass_over({"angle_threshold"});
    const auto read = [=, is_bspline = shape.type == "bsplinecurve", &loading = assembly_.loading] {
        Mesh mesh = read_strands(file, radius, loading);
        if (is_bspline) mesh.basis = CurveBasis::bspline;
        for (vec3& point : mesh.positions) point = to_world * glm::dvec4(point, 1);
        return mesh;
    };
    Node node{shape.named(), Shape::mesh};
    if (shape.id.empty()) node.name = file.stem().string();
    node.mesh = assembly_.mesh_later(fmt::format("curves {}", fmt::ptr(&shape)), read);
    node.imported_material = assembly_.material_for(surface_of(shape), extras_of(shape, false));
    assembly_.add_shape(std::move(node), nodes);
}

void MitsubaShapes::add(const Plugin& shape, std::vector<Node>& nodes) {
    static const std::set<std::string> analytic = {"sphere", "rectangle", "disk", "cube", "cylinder"};
    const Parameters& p = shape.parameters;
    p.pass_over({"silhouette_sampling_weight"});
    if (shape.type == "instance" && &nodes == &assembly_.scene.nodes) return add_instance(shape);
    if (shape.type == "merge") {
        // References could multiply them without end.
        if (!merges_.insert(&shape).second) return;
        for (const PluginChild& child : shape.children) {
            if (child.plugin->tag == "shape") add(child.use(), nodes);
        }
        return;
    }
    if (shape.type == "linearcurve" || shape.type == "bsplinecurve" || shape.type == "hair")
        return add_curves(shape, nodes);
    const bool meshed = shape.type == "obj" || shape.type == "ply" || shape.type == "serialized";
    if (!meshed && !analytic.contains(shape.type)) {
        shape.pass_over_all();
        return shape.warn(assembly_.warnings, "not supported here, and is left out");
    }
    if (shape.type == "obj" && document_.is_old && add_with_obj_materials(shape, extras_of(shape, false), nodes))
        return;
    const Index surface = surface_of(shape);
    // A medium is behind a surface's front. Where it makes no other difference, a flipped one is turned back.
    const bool is_clear = assembly_.defined(surface).boundary || assembly_.defined(surface).thin;
    const bool turns_back = p.flag("flip_normals", false) && is_clear && shape.peek("emitter") == nullptr;
    const bool flipped = p.flag("flip_normals", false) && !turns_back;
    Node node{shape.named(), Shape::mesh};
    const ShapeExtras extras = extras_of(shape, turns_back);
    node.imported_material = assembly_.material_for(surface, extras);
    node.camera_visible = !hides_emitters || shape.peek("emitter") == nullptr;
    const SceneMaterial& material = assembly_.scene.materials[node.imported_material];
    const bool textured = has_textures(material) || material.anisotropy.factor > 0;
    if (meshed) read_mesh(shape, flipped, textured, node);
    const dmat4 to_world = p.matrix("to_world");
    set_transform(node, meshed ? to_world : to_world * read_analytic(shape, flipped, textured, node));
    assembly_.add_shape(std::move(node), nodes, extras.medium);
}

void MitsubaShapes::add_instance(const Plugin& instance) {
    const Plugin* group = instance.child("shape");
    if (group == nullptr || group->type != "shapegroup")
        throw Error(instance.location, "an instance needs a reference to a shapegroup");
    std::shared_ptr<std::vector<Node>>& parts = groups_[group];
    if (parts == nullptr) {
        parts = std::make_shared<std::vector<Node>>();
        for (const PluginChild& child : group->children) {
            if (child.plugin->tag == "shape") add(child.use(), *parts);
        }
    }
    assembly_.add_instance({instance.id.empty() ? group->id : instance.id, instance.location}, parts,
                           instance.parameters.matrix("to_world"));
}

}  // namespace blitray
