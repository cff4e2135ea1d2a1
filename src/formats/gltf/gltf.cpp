#include "formats/gltf/gltf.h"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "formats/coincident_faces.h"
#include "formats/gltf/animation.h"
#include "formats/gltf/enclosures.h"
#include "formats/gltf/materials.h"
#include "formats/gltf/primitives.h"
#include "formats/mention.h"
#include "formats/polygons.h"
#include "scene/cameras.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;
using glm::dvec4;

void check_extensions(const GltfDocument& document) {
    static const std::set<std::string_view> known = {"EXT_mesh_gpu_instancing",
                                                     "EXT_meshopt_compression",
                                                     "EXT_texture_webp",
                                                     "KHR_draco_mesh_compression",
                                                     "KHR_lights_punctual",
                                                     "KHR_materials_anisotropy",
                                                     "KHR_materials_clearcoat",
                                                     "KHR_materials_diffuse_transmission",
                                                     "KHR_materials_dispersion",
                                                     "KHR_materials_emissive_strength",
                                                     "KHR_materials_ior",
                                                     "KHR_materials_iridescence",
                                                     "KHR_materials_pbrSpecularGlossiness",
                                                     "KHR_materials_sheen",
                                                     "KHR_materials_specular",
                                                     "KHR_materials_transmission",
                                                     "KHR_materials_unlit",
                                                     "KHR_materials_variants",
                                                     "KHR_materials_volume",
                                                     "KHR_mesh_quantization",
                                                     "KHR_meshopt_compression",
                                                     "KHR_node_visibility",
                                                     "KHR_texture_transform",
                                                     "KHR_xmp",
                                                     "KHR_xmp_json_ld"};
    for (const Json& name : document.root()["extensionsRequired"].items()) {
        if (!known.contains(name.text()))
            name.refuse(fmt::format("the file requires the extension {}, which is not supported", name.text()));
    }
    for (const Json& name : document.root()["extensionsUsed"].items()) {
        if (!known.contains(name.text()))
            mention_ignored(document.warnings(), name.location(), fmt::format("the extension {}", name.text()));
    }
}

void mention_unread(const GltfDocument& document) {
    const Json& root = document.root();
    // Animations are read when they are played, and the rest of these only say where numbers lie.
    for (const char* key : {"asset", "animations", "accessors", "bufferViews", "buffers"}) root[key].pass_over();
    root.for_each_unread([&](const Json& member, std::string_view owner) {
        // A list that nothing refers to, a name, or a choice that was not made.
        static const std::set<std::string_view> needless = {"name",
                                                            "scene",
                                                            "cameras",
                                                            "images",
                                                            "materials",
                                                            "samplers",
                                                            "skins",
                                                            "textures",
                                                            "KHR_lights_punctual",
                                                            "KHR_materials_variants",
                                                            "KHR_xmp",
                                                            "KHR_xmp_json_ld"};
        if (needless.contains(member.key())) return;
        const std::string key = shortened(member.key(), 80);
        mention_ignored(document.warnings(), member.location(),
                        owner == "extensions" ? "the extension " + key : fmt::format("'{}' in {}", key, owner));
    });
}

dmat4 compose(dvec3 translation, dvec4 rotation, dvec3 scale) {
    const glm::dquat turn = normalize(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z));
    return glm::translate(dmat4(1), translation) * glm::scale(glm::mat4_cast(turn), scale);
}

dmat4 matrix_of(const Json& node) {
    const Json& given = node["matrix"];
    if (!given)
        return compose(node["translation"].numbers(dvec3(0)), node["rotation"].numbers(dvec4(0, 0, 0, 1)),
                       node["scale"].numbers(dvec3(1)));
    if (given.items().size() != 16) given.refuse("a matrix must be a list of 16 numbers");
    dmat4 matrix(1);
    for (int i = 0; i < 16; ++i) {
        if (i % 4 != 3) matrix[i / 4][i % 4] = given.items()[i].exact_number(matrix[i / 4][i % 4]);
    }
    return matrix;
}

class GltfImporter final : public Animator, public std::enable_shared_from_this<GltfImporter> {
public:
    GltfImporter(const std::filesystem::path& file, ImportOptions options, Loading& loading)
        : document_(file, loading),
          root_(document_.root()),
          nodes_(root_["nodes"].items()),
          options_(std::move(options)),
          materials_(document_, scene_),
          primitives_(document_),
          animations_(document_) {}

    std::vector<std::string> animation_names() const override {
        std::vector<std::string> names;
        for (const Json& animation : root_["animations"].items()) names.emplace_back(animation["name"].text());
        return names;
    }

    int last_frame(double frames_per_second) override {
        const std::lock_guard lock(mutex_);
        Warnings ignored;
        Loading loading(ignored);
        document_.move_to(loading);
        return static_cast<int>(std::clamp(std::round(animations_.seconds() * frames_per_second), 0.0, 1e6));
    }

    Mesh mesh_of(const Skin& skin, Warnings& warnings) override {
        const std::lock_guard lock(mutex_);
        Loading loading(warnings);
        document_.move_to(loading);
        Mesh mesh = primitives_.read(*skinned_primitives_.at(skin.part), {skin.morph_weights, skin.posed});
        primitives_.drop_shared_vertices();
        return mesh;
    }

    Scene at(const Moment& moment, Warnings& warnings) override {
        const std::lock_guard lock(mutex_);
        Loading loading(warnings);
        document_.move_to(loading);
        return with_motion(moment, [&](const Moment& then) {
            animated_ = animations_.at(then);
            return import();
        });
    }

    Scene import() {
        scene_.nodes.clear();
        scene_.cameras.clear();
        scene_.lights.clear();
        scene_nodes_.assign(nodes_.size(), kNone);
        skinned_primitives_.clear();
        skins_.clear();
        check_extensions(document_);
        scene_.imported_variants.clear();
        for (const Json& each : root_["extensions"]["KHR_materials_variants"]["variants"].items())
            scene_.imported_variants.emplace_back(each["name"].text());
        if (!options_.variant.empty())
            variant_ =
                choose(root_["extensions"]["KHR_materials_variants"]["variants"], options_.variant, "material variant");
        place_in_world();
        std::vector<std::pair<size_t, Index>> pending;
        const std::vector<size_t> roots = scene_roots();
        check_cost(roots);
        if (!origin_) origin_ = far_center(roots);
        for (auto root = roots.rbegin(); root != roots.rend(); ++root) pending.emplace_back(*root, kNone);
        while (!pending.empty()) {
            const auto [index, parent] = pending.back();
            pending.pop_back();
            const Index added = add_node(index, parent);
            const std::vector<Json>& children = nodes_[index]["children"].items();
            for (auto child = children.rbegin(); child != children.rend(); ++child)
                pending.emplace_back(child->count(), added);
        }
        primitives_.drop_shared_vertices();
        const std::vector<Placement> placements = place_nodes(scene_);
        std::vector<PlacedMesh> placed;
        for (const auto& [mesh, node] : std::exchange(new_meshes_, {}))
            placed.push_back(
                {mesh.get(), placements[node].to_world, &scene_.materials[scene_.nodes[node].imported_material]});
        separate_coincident_faces(placed);
        open_dark_enclosures(scene_, std::exchange(mesh_parts_, {}), document_.warnings());
        if (!scene_.lights.empty()) scene_.render.auto_exposure = AutoExposure::units;
        mention_unread(document_);
        return linked(scene_);
    }

private:
    // Of a copy, since its own scene must not keep it alive.
    Scene linked(Scene scene) {
        for (auto& [node, skin] : skins_) {
            for (Index& joint : skin.joints) joint = scene_nodes_[joint];
            scene.nodes[node].skin = std::make_shared<const Skin>(std::move(skin));
        }
        if (!root_["animations"].items().empty()) scene.animator = shared_from_this();
        if (scene.animator == nullptr && skins_.empty()) return scene;
        const auto link = [&](auto& items) {
            for (Index i = 0; i < std::ssize(items); ++i) {
                items[i].animator = shared_from_this();
                items[i].in_model = i;
            }
        };
        link(scene.nodes);
        link(scene.cameras);
        return scene;
    }

    // Instances and primitives multiply, so they are counted before any is made.
    void check_cost(std::vector<size_t> pending) {
        Cost items;
        Cost meshes;
        std::set<const Json*> counted_meshes;
        while (!pending.empty()) {
            const Json& node = nodes_[pending.back()];
            pending.pop_back();
            for (const Json& child : node["children"].items()) pending.push_back(child.count());
            items += Cost::of_nodes(1);
            if (!node["mesh"]) continue;
            const Json& mesh = node["mesh"].element_of(root_["meshes"], "mesh");
            const std::vector<Json>& primitives = mesh["primitives"].items();
            size_t instances = 0;
            for (const Json& accessor : node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"].items())
                instances = std::max(instances, document_.element_count(accessor));
            const Cost named_node = Cost::of_nodes(1) + Cost::of_bytes(node["name"].text(mesh["name"].text()).size());
            items += named_node * instances;
            if (primitives.size() > 1) items += named_node * primitives.size() * std::max<size_t>(instances, 1);
            require_within_limits(items, node.location());
            if (!node["skin"] && !node["weights"] && !counted_meshes.insert(&mesh).second) continue;
            for (const Json& primitive : primitives)
                meshes += Cost::of_triangles(primitives_.triangle_count(primitive));
            require_within_limits(meshes, mesh.location());
        }
        document_.budget().foresee(items + meshes, {document_.file().string()});
        document_.budget().count(items, {document_.file().string()});
    }

    // The middle of a model that single precision would ruin where it lies. Otherwise zero.
    dvec3 far_center(std::vector<size_t> pending) const {
        dvec3 low(1e30);
        dvec3 high(-1e30);
        std::map<const Json*, Bounds> known;
        while (!pending.empty()) {
            const size_t index = pending.back();
            pending.pop_back();
            for (const Json& child : nodes_[index]["children"].items()) pending.push_back(child.count());
            if (!nodes_[index]["mesh"]) continue;
            const Json& mesh = nodes_[index]["mesh"].element_of(root_["meshes"], "mesh");
            const auto [bounds, is_new] = known.try_emplace(&mesh);
            if (is_new) bounds->second = claimed_bounds(mesh);
            for (int corner = 0; corner < 8; ++corner) {
                const dvec3 point =
                    to_world_[index] * dvec4(bounds->second.empty() ? vec3(0) : bounds->second.corner(corner), 1);
                low = glm::min(low, point);
                high = glm::max(high, point);
            }
        }
        const dvec3 center = vec3(0.5 * (low + high));  // which a node's position holds exactly
        if (!lies_far_out(center, length(high - low))) return dvec3(0);
        warn_of_recentring(center, {document_.file().string()}, document_.warnings());
        return center;
    }

    Bounds claimed_bounds(const Json& mesh) const {
        Bounds bounds;
        for (const Json& primitive : mesh["primitives"].items()) {
            if (!primitive["attributes"]["POSITION"]) continue;
            const Json& accessor = primitive["attributes"]["POSITION"].element_of(root_["accessors"], "accessor");
            for (const char* key : {"min", "max"}) {
                if (accessor[key].items().size() == 3 && !accessor["normalized"].flag(false))
                    bounds.grow(accessor[key].numbers(vec3(0)));
            }
        }
        return bounds;
    }

    // A mere group that lies near the origin stays there, so that no node has a far position.
    bool is_recentred(size_t index) const {
        const Json& node = nodes_[index];
        const dvec3 position(to_world_[index][3]);
        return *origin_ != dvec3(0) && (node["mesh"] || node["camera"] || node["extensions"]["KHR_lights_punctual"] ||
                                        distance(position, *origin_) < length(position));
    }

    dmat4 recentred(size_t index) const {
        return is_recentred(index) ? glm::translate(dmat4(1), -*origin_) * to_world_[index] : to_world_[index];
    }

    dmat4 recentred_transform(size_t index) const {
        const std::optional<size_t> parent = parents_[index];
        if (is_recentred(index) == (parent && is_recentred(*parent))) return transform_of(nodes_[index]);
        const dmat4 relative = parent ? inverse(recentred(*parent)) * recentred(index) : recentred(index);
        return std::isfinite(relative[3][0]) ? relative : transform_of(nodes_[index]);
    }

    const std::vector<float>* animated(const Json& node, std::string_view path) const {
        const auto values = animated_.find(&node - nodes_.data());
        return values != animated_.end() && values->second.contains(path) ? &values->second.find(path)->second
                                                                          : nullptr;
    }

    bool moves(const Json& node) const {
        return animated(node, "translation") || animated(node, "rotation") || animated(node, "scale");
    }

    dmat4 transform_of(const Json& node) const {
        if (!moves(node)) return matrix_of(node);
        const auto part = [&]<int N>(std::string_view path, glm::vec<N, double> value) {
            value = node[path].numbers(value);
            if (const std::vector<float>* now = animated(node, path)) std::copy_n(now->begin(), N, &value.x);
            return value;
        };
        return compose(part("translation", dvec3(0)), part("rotation", dvec4(0, 0, 0, 1)), part("scale", dvec3(1)));
    }

    size_t choose(const Json& list, const std::string& wanted, std::string_view kind) const {
        std::vector<std::string_view> names;
        for (const Json& item : list.items()) names.push_back(item["name"].text());
        for (const bool by_name : {true, false}) {
            for (size_t i = 0; i < names.size(); ++i) {
                if (by_name ? names[i] == wanted : std::to_string(i) == wanted) return i;
            }
        }
        std::erase(names, "");
        throw Error({document_.file().string()}, fmt::format("no {} among its {} is '{}'{}", kind, list.items().size(),
                                                             wanted, suggestion(wanted, names)));
    }

    // Also makes sure that the nodes form trees.
    void place_in_world() {
        parents_.assign(nodes_.size(), std::nullopt);
        for (const Json& node : nodes_) {
            for (const Json& child : node["children"].items()) {
                const size_t index = child.index_into(root_["nodes"], "node");
                if (parents_[index])
                    child.refuse(fmt::format("node {} has two parents, or is its own ancestor", index));
                parents_[index] = &node - nodes_.data();
            }
        }
        to_world_.assign(nodes_.size(), dmat4(0));
        std::vector<std::pair<size_t, dmat4>> pending;
        for (const size_t root : parentless_nodes()) pending.emplace_back(root, dmat4(1));
        while (!pending.empty()) {
            const auto [index, parent] = pending.back();
            pending.pop_back();
            to_world_[index] = parent * transform_of(nodes_[index]);
            for (const Json& child : nodes_[index]["children"].items())
                pending.emplace_back(child.count(), to_world_[index]);
        }
        for (size_t i = 0; i < nodes_.size(); ++i) {
            if (to_world_[i][3][3] == 0)
                nodes_[i].refuse(fmt::format("node {} is its own ancestor, or descends from one that is", i));
        }
    }

    std::vector<size_t> parentless_nodes() const {
        std::vector<size_t> roots;
        for (size_t i = 0; i < nodes_.size(); ++i) {
            if (!parents_[i]) roots.push_back(i);
        }
        return roots;
    }

    std::vector<size_t> scene_roots() const {
        const Json& scenes = root_["scenes"];
        if (scenes.items().empty() && options_.scene.empty()) return parentless_nodes();
        size_t chosen = root_["scene"] ? root_["scene"].index_into(scenes, "scene") : 0;
        if (!options_.scene.empty()) chosen = choose(scenes, options_.scene, "scene");
        std::set<size_t> roots;
        for (const Json& root : scenes.items()[chosen].chosen()["nodes"].items()) {
            if (!parents_[root.index_into(root_["nodes"], "node")]) roots.insert(root.count());
        }
        return {roots.begin(), roots.end()};
    }

    Index add_group(std::string name, const Json& source, Index parent, const dmat4& matrix) {
        Node node;
        node.name = std::move(name);
        node.origin = source.location();
        node.parent = parent;
        set_transform(node, matrix);
        return append(scene_.nodes, std::move(node));
    }

    Index add_node(size_t index, Index parent) {
        const Json& source = nodes_[index].chosen();
        const Json& extensions = source["extensions"];
        std::string name(source["name"].text());
        if (name.empty() && source["mesh"]) name = source["mesh"].element_of(root_["meshes"], "mesh")["name"].text();
        if (name.empty()) name = fmt::format("node_{}", index);
        const Index node = add_group(name, source, parent, recentred_transform(index));
        scene_nodes_[index] = node;
        if (moves(source)) scene_.nodes[node].motion = Motion::moves;
        scene_.nodes[node].visible = extensions["KHR_node_visibility"]["visible"].flag(true);

        if (source["mesh"] && source["skin"]) {
            add_mesh(source, add_group(name + "/skin", source, carries_skin(source) ? node : kNone, dmat4(1)));
        } else if (source["mesh"] && extensions["EXT_mesh_gpu_instancing"]) {
            add_instances(source, node);
        } else if (source["mesh"]) {
            add_mesh(source, node);
        }
        if (source["camera"]) add_camera(source, index);
        if (const Json& light = extensions["KHR_lights_punctual"]["light"]) add_light(light, node);
        return node;
    }

    void add_instances(const Json& source, Index parent) {
        const Json& attributes = source["extensions"]["EXT_mesh_gpu_instancing"].required("attributes");
        size_t count = 0;
        const auto read = [&](std::string_view key, size_t width) {
            if (!attributes[key]) return std::vector<float>();
            Elements<float> elements = document_.floats(attributes[key]);
            if (elements.width != width || (count != 0 && elements.count() != count) || elements.values.empty()) {
                attributes[key].refuse(fmt::format("{} needs {} numbers for each instance", key, width));
            }
            count = elements.count();
            return std::move(elements.values);
        };
        const std::vector<float> translations = read("TRANSLATION", 3);
        const std::vector<float> rotations = read("ROTATION", 4);
        const std::vector<float> scales = read("SCALE", 3);
        for (size_t i = 0; i < count; ++i) {
            const dmat4 matrix = compose(translations.empty() ? vec3(0) : to_vec3(&translations[3 * i]),
                                         rotations.empty() ? vec4(0, 0, 0, 1) : glm::make_vec4(&rotations[4 * i]),
                                         scales.empty() ? vec3(1) : to_vec3(&scales[3 * i]));
            add_mesh(source, add_group(fmt::format("{}/{}", scene_.nodes[parent].name, i), source, parent, matrix));
        }
    }

    // A skin's joints place it, so its node's transform is undone, where it can be. The rest of the node holds.
    bool carries_skin(const Json& node) const {
        return std::abs(determinant(to_world_[&node - nodes_.data()])) > 1e-30;
    }

    // It gives `bones` the joints, as nodes of the file, and their inverse binds.
    Pose pose_of(const Json& node, const Json& mesh, Skin& bones) {
        Pose pose;
        mesh["weights"].pass_over();
        for (const Json& weight : (node["weights"] ? node : mesh)["weights"].items())
            pose.morph_weights.push_back(weight.number(0));
        if (const std::vector<float>* weights = animated(node, "weights")) pose.morph_weights = *weights;
        if (!node["skin"]) return pose;
        const Json& skin = node["skin"].element_of(root_["skins"], "skin");
        skin["skeleton"].pass_over();
        const dmat4 to_node = carries_skin(node) ? inverse(to_world_[&node - nodes_.data()]) : dmat4(1);
        for (const Json& joint : skin.required("joints").items()) {
            bones.joints.push_back(static_cast<Index>(joint.index_into(root_["nodes"], "node")));
            pose.joints.emplace_back(to_node * to_world_[bones.joints.back()]);
        }
        bones.inverse_binds.assign(pose.joints.size(), glm::mat4(1));
        if (const Json& accessor = skin["inverseBindMatrices"]) {
            const Elements<float> inverses = document_.floats(accessor);
            if (inverses.width != 16 || inverses.count() < pose.joints.size())
                accessor.refuse("a skin needs a 4 x 4 matrix for each joint");
            for (size_t i = 0; i < pose.joints.size(); ++i)
                pose.joints[i] *= bones.inverse_binds[i] = glm::make_mat4(&inverses.values[16 * i]);
        }
        return pose;
    }

    const Json& material_index(const Json& primitive) const {
        for (const Json& mapping : primitive["extensions"]["KHR_materials_variants"]["mappings"].items()) {
            for (const Json& variant : mapping["variants"].items()) {
                if (variant.count() == variant_) return mapping["material"];
            }
        }
        return primitive["material"];
    }

    void add_mesh(const Json& source, Index owner) {
        const Json& mesh = source["mesh"].element_of(root_["meshes"], "mesh");
        const std::vector<Json>& primitives = mesh["primitives"].items();
        Skin bones{};
        const Pose pose = pose_of(source, mesh, bones);
        const bool deforms = animated(source, "weights") != nullptr || (source["skin"] && !animated_.empty());
        std::vector<Index>& parts = mesh_parts_.emplace_back();
        for (const Json& primitive : primitives) {
            // Data that nothing refers to has no effect, and a variant takes the place of a material.
            for (const char* key : {"attributes", "targets", "material", "indices"})
                primitive.chosen()[key].pass_over();
            primitive["extensions"]["KHR_draco_mesh_compression"].pass_over();
            // A node with a pose of its own cannot share the mesh.
            auto& [posed, shared] =
                meshes_[{&primitive, source["skin"] || source["weights"] || deforms ? &source : nullptr}];
            const bool is_new = shared == nullptr || posed != pose;
            if (is_new) shared = std::make_shared<Mesh>(primitives_.read(primitive, pose));
            posed = pose;
            if (shared->primitive_count() == 0) continue;
            const Index material = materials_.material(material_index(primitive));
            Index index = owner;
            if (primitives.size() > 1) {
                const std::string& part = scene_.materials[material].name;
                index = add_group(scene_.nodes[owner].name + "/" + (part.empty() ? "part" : part), primitive, owner,
                                  dmat4(1));
            }
            scene_.nodes[index].shape = Shape::mesh;
            scene_.nodes[index].mesh = shared;
            if (deforms) scene_.nodes[index].motion = Motion::deforms;
            scene_.nodes[index].imported_material = material;
            if (!pose.joints.empty()) {
                const size_t part = append(skinned_primitives_, &primitive);
                skins_[index] = {bones.joints, bones.inverse_binds, pose.joints, pose.morph_weights,
                                 part,         shared.get()};
            }
            parts.push_back(index);
            if (is_new && !deforms) new_meshes_.emplace_back(shared, index);
        }
    }

    // In world space, so that `--set camera.position` means what it says.
    void add_camera(const Json& node, size_t index) {
        const Json& source = node["camera"].element_of(root_["cameras"], "camera");
        SceneCamera camera;
        camera.name = node["name"].text(source["name"].text());
        camera.origin = source.location();
        set_camera_transform(camera, recentred(index));
        for (std::optional<size_t> above = index; above && !animated_.empty(); above = parents_[*above])
            camera.is_animated |= moves(nodes_[*above]);
        camera.mirrored = false;  // glTF ignores a camera's scale
        if (source["type"].text() == "orthographic") {
            camera.projection = Projection::orthographic;
            camera.view_size = 2 * fabsf(source.required("orthographic").required("ymag").number(0));
        } else {
            camera.fov = min(glm::degrees(source.required("perspective").required("yfov").number(0)), 179);
        }
        const Json& lens = source[camera.projection == Projection::orthographic ? "orthographic" : "perspective"];
        // The picture's own shape decides its width.
        for (const char* key : {"aspectRatio", "xmag"}) lens[key].pass_over();
        camera.near_clip = clamp(lens["znear"].number(0), 0, 1e15f);
        if (const float end = lens["zfar"].number(0); end > camera.near_clip && end < 1e15f) camera.far_clip = end;
        if (!(camera.fov > 0 && camera.view_size > 0))
            source.refuse("the camera's field of view must be greater than 0");
        scene_.cameras.push_back(std::move(camera));
    }

    void add_light(const Json& index, Index node) {
        const Json& source = index.element_of(root_["extensions"]["KHR_lights_punctual"]["lights"], "light");
        const std::string_view type = source.required("type").text();
        if (type != "point" && type != "spot" && type != "directional") {
            source["type"].refuse(
                fmt::format("unknown light type '{}'{}", type, suggestion(type, {"point", "spot", "directional"})));
        }
        SceneLight light;
        light.name = source["name"].text(scene_.nodes[node].name);
        light.origin = source.location();
        light.parent = node;
        light.type = type == "point" ? LightType::point : (type == "spot" ? LightType::spot : LightType::sun);
        light.position = vec3(0);
        light.direction = vec3(0, 0, -1);
        light.intensity = glm::clamp(source["color"].numbers(vec3(1)) * source["intensity"].number(1), 0.0f, 1e15f);
        const Json& spot = source[type == "spot" ? "spot" : ""];
        light.cone = clamp(glm::degrees(spot["outerConeAngle"].number(kPi / 4)), 1e-3f, 180);
        light.inner_cone = clamp(glm::degrees(spot["innerConeAngle"].number(0)), 0, 180);
        light.angle = 0;
        scene_.lights.push_back(std::move(light));
    }

    GltfDocument document_;
    const Json& root_;
    const std::vector<Json>& nodes_;
    ImportOptions options_;
    Scene scene_;
    GltfMaterials materials_;
    GltfPrimitives primitives_;
    GltfAnimations animations_;
    AnimatedValues animated_;
    std::optional<size_t> variant_;
    std::vector<std::optional<size_t>> parents_;
    std::optional<dvec3> origin_;
    std::vector<std::pair<std::shared_ptr<Mesh>, Index>> new_meshes_;  // each with its first node
    std::vector<std::vector<Index>> mesh_parts_;
    std::vector<dmat4> to_world_;
    std::vector<Index> scene_nodes_;  // for each node of the file
    std::map<Index, Skin> skins_;
    std::vector<const Json*> skinned_primitives_;
    std::mutex mutex_;
    std::map<std::pair<const Json*, const Json*>, std::pair<Pose, std::shared_ptr<Mesh>>> meshes_;
};

}  // namespace

Scene import_gltf(const std::filesystem::path& file, const ImportOptions& options, Loading& loading) {
    return std::make_shared<GltfImporter>(file, options, loading)->import();
}

}  // namespace blitray
