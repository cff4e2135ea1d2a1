#include "scene/items.h"

#include <algorithm>
#include <map>
#include <stdexcept>

#include "scene/field_text.h"

namespace blitray {
namespace {

// The section that a field can refer to, and where it keeps the index.
std::pair<Section, Index*> reference_of(const Field& field, void* storage) {
    switch (field.kind) {
        case FieldKind::texture: return {Section::texture, static_cast<Index*>(storage)};
        case FieldKind::material: return {Section::material, static_cast<Index*>(storage)};
        case FieldKind::node: return {Section::node, static_cast<Index*>(storage)};
        case FieldKind::scalar_input: return {Section::texture, &static_cast<ScalarInput*>(storage)->texture};
        case FieldKind::color_input: return {Section::texture, &static_cast<ColorInput*>(storage)->texture};
        default: return {Section::render, nullptr};
    }
}

FieldValue blank_value(FieldKind kind) {
    switch (kind) {
        case FieldKind::flag: return false;
        case FieldKind::number: return 0.0f;
        case FieldKind::pair: return vec2();
        case FieldKind::resolution: return glm::ivec2();
        case FieldKind::vector:
        case FieldKind::triple:
        case FieldKind::extent:
        case FieldKind::color: return vec3();
        case FieldKind::matrix: return glm::mat4();
        case FieldKind::distortion: return Distortion();
        case FieldKind::stops: return RampStops();
        case FieldKind::keyframes: return Keyframes();
        case FieldKind::text: return std::string();
        case FieldKind::file: return std::filesystem::path();
        case FieldKind::scalar_input: return ScalarInput();
        case FieldKind::color_input: return ColorInput();
        default: return 0;
    }
}

bool is_among(std::string_view key, std::initializer_list<std::string_view> keys) {
    return std::ranges::find(keys, key) != keys.end();
}

bool node_uses(const Node& node, std::string_view key) {
    const auto is = [&](auto... shapes) { return ((node.shape == shapes) || ...); };
    if (key == "shape") return !is(Shape::mesh);
    if (key == "radius") return is(Shape::sphere, Shape::disk, Shape::cylinder);
    if (key == "size") return is(Shape::plane, Shape::quad, Shape::box);
    if (key == "matrix") return node.matrix != glm::mat4(1);
    if (key.starts_with("curve_")) return node.has_curves() || (is(Shape::mesh, Shape::group) && node.mesh == nullptr);
    if (key == "smooth") return is(Shape::mesh, Shape::group);
    if (is_among(key, {"subdivide", "edge_pixels", "edge_length"}))
        return !is(Shape::plane, Shape::disk, Shape::cylinder);
    if (is_among(key, {"subdivision", "crease_angle", "crease_sharpness"})) return !node.dicing().cuts_nothing();
    if (is_among(key, {"height", "caps"})) return is(Shape::cylinder);
    return !is_among(key, {"file", "scene", "variant"}) || !node.file.empty();
}

bool light_uses(const SceneLight& light, std::string_view key) {
    const auto is = [&](auto... types) { return ((light.type == types) || ...); };
    const bool points = !is(LightType::point) || light.profile != kNone;
    if (key == "intensity") return light.watts == 0 && light.lumens == 0;
    if (key == "position") return !is(LightType::sun) || light.aimed;
    if (key == "direction") return points && !light.aimed;
    if (key == "target") return points && light.aimed;
    if (key == "aimed") return points;
    if (key == "up") return is(LightType::area) || light.profile != kNone;
    if (key == "angle") return is(LightType::sun);
    if (key == "profile") return !is(LightType::sun);
    if (is_among(key, {"radius", "soft_falloff"})) return is(LightType::point, LightType::spot);
    if (is_among(key, {"shape", "size", "spread"})) return is(LightType::area);
    return !is_among(key, {"cone", "inner_cone", "falloff"}) || is(LightType::spot);
}

bool camera_uses(Projection projection, std::string_view key) {
    const bool is_perspective = projection == Projection::perspective;
    if (is_among(key, {"focal_length", "sensor", "f_stop"})) return is_perspective;
    if (is_among(key, {"fov", "focal_pixels", "principal_point", "calibrated_size", "skew", "distortion"}))
        return is_perspective || projection == Projection::fisheye;
    if (is_among(key, {"aperture", "focus"})) return is_perspective || projection == Projection::orthographic;
    if (key == "view_size") return projection == Projection::orthographic;
    return !is_among(key, {"fov_axis", "shift", "pixel_aspect"}) || projection != Projection::equirectangular;
}

bool texture_uses(const SceneTexture& texture, std::string_view key) {
    const Pattern pattern = texture.pattern;
    if (pattern == Pattern::node) return true;
    if (is_among(key, {"grid", "grid_matrix", "fade_edges"})) return texture.voxels != nullptr || !texture.grid.empty();
    if (texture.voxels != nullptr) return is_among(key, {"file", "strength"});
    if (key == "octaves") return pattern == Pattern::noise;
    if (is_among(key, {"color1", "color2", "cells"})) return pattern != Pattern::image;
    return !is_among(key, {"color_space", "wrap_u", "wrap_v", "filter"}) || pattern == Pattern::image;
}

bool environment_uses(EnvironmentType type, std::string_view key) {
    if (key == "color") return type == EnvironmentType::color;
    if (key == "graph") return type == EnvironmentType::graph;
    if (key == "strength") return type != EnvironmentType::none;
    if (key == "rotate") return type != EnvironmentType::none && type != EnvironmentType::color;
    return is_among(key, {"type", "file", "light_group"}) || type == EnvironmentType::sky;
}

}  // namespace

Index count_in(const Scene& scene, Section section) {
    if (is_single(section)) return 1;
    return with_list(scene, section, [](const auto& list) { return static_cast<Index>(list.size()); });
}

void for_each_item(const Scene& scene, const std::function<void(Item)>& visit) {
    for (const Section section : kSingleSections) visit({section, 0});
    for (const Section section : kListSections) {
        for (Index i = 0, count = count_in(scene, section); i < count; ++i) visit({section, i});
    }
}

const FieldTable& fields_in(Section section) {
    switch (section) {
        case Section::render: return fields_of<RenderSettings>();
        case Section::environment: return fields_of<Environment>();
        case Section::fog: return fields_of<SceneFog>();
        case Section::texture: return fields_of<SceneTexture>();
        case Section::material: return fields_of<SceneMaterial>();
        case Section::camera: return fields_of<SceneCamera>();
        case Section::light: return fields_of<SceneLight>();
        case Section::import: return fields_of<SceneImport>();
        default: return fields_of<Node>();
    }
}

const FieldTable& fields_of(const Scene& scene, Item item) {
    return item.section == Section::texture ? fields_of(scene.textures.at(item.index)) : fields_in(item.section);
}

void* object_of(Scene& scene, Item item) {
    switch (item.section) {
        case Section::render: return &scene.render;
        case Section::environment: return &scene.environment;
        case Section::fog: return &scene.fog;
        case Section::import: return &scene.base;
        default: return with_list(scene, item.section, [&](auto& list) -> void* { return &list.at(item.index); });
    }
}

// Finding an address changes nothing, which the field table has no way to say.
const void* storage_of(const Scene& scene, Item item, const Field& field) {
    return field.storage(object_of(const_cast<Scene&>(scene), item));
}

Named& named(Scene& scene, Item item) {
    return with_list(scene, item.section, [&](auto& list) -> Named& { return list.at(item.index); });
}

const Named& named(const Scene& scene, Item item) {
    return with_list(scene, item.section, [&](const auto& list) -> const Named& { return list.at(item.index); });
}

std::optional<Item> find_item(const Scene& scene, Section section, const std::string& name) {
    if (is_single(section)) return Item{section, 0};
    for (Item item{section, 0}; item.index < count_in(scene, section); ++item.index) {
        if (named(scene, item).name == name) return item;
    }
    return std::nullopt;
}

Index parent_of(const Scene& scene, Item item) {
    if (item.section == Section::camera) return scene.cameras.at(item.index).parent;
    if (item.section == Section::light) return scene.lights.at(item.index).parent;
    return item.section == Section::node ? scene.nodes.at(item.index).parent : kNone;
}

std::set<Item> with_descendants(const Scene& scene, std::set<Item> items) {
    std::vector<std::vector<Item>> children(scene.nodes.size());
    for_each_item(scene, [&](Item item) {
        if (const Index parent = parent_of(scene, item); parent != kNone) children[parent].push_back(item);
    });
    for (std::vector<Item> pending(items.begin(), items.end()); !pending.empty();) {
        const Item item = pending.back();
        pending.pop_back();
        if (item.section != Section::node) continue;
        for (const Item child : children[item.index]) {
            if (items.insert(child).second) pending.push_back(child);
        }
    }
    return items;
}

FieldValue get_field(const Scene& scene, Item item, const Field& field) {
    const void* storage = storage_of(scene, item, field);
    FieldValue value = blank_value(field.kind);
    const auto get = [storage]<class T>(T& typed) {
        if constexpr (std::is_same_v<T, int>) {
            memcpy(&typed, storage, sizeof typed);  // it may be stored as an enum
        } else {
            typed = *static_cast<const T*>(storage);
        }
    };
    std::visit(get, value);
    return value;
}

const FieldValue& checked_value(const Field& field, const FieldValue& value) {
    if (value.index() != blank_value(field.kind).index())
        throw std::logic_error(fmt::format("a value of the wrong type for {}", field.key));
    return value;
}

void put_field(Scene& scene, const FieldEdit& edit) {
    void* storage = edit.field->storage(object_of(scene, edit.item));
    const auto put = [storage]<class T>(const T& value) {
        if constexpr (std::is_same_v<T, int>) {
            memcpy(storage, &value, sizeof value);
        } else {
            *static_cast<T*>(storage) = value;
        }
    };
    std::visit(put, checked_value(*edit.field, edit.value));
}

std::string value_text(const Field& field, const FieldValue& value, const Scene& scene) {
    return std::visit([&](const auto& typed) { return field_text(field, &typed, scene); }, checked_value(field, value));
}

std::vector<FieldEdit> differences(const Scene& before, const Scene& after) {
    std::vector<FieldEdit> edits;
    for_each_item(after, [&](Item item) {
        if (item.index >= count_in(before, item.section)) return;
        for (const Field& field : fields_of(after, item)) {
            if (field.storage && get_field(before, item, field) != get_field(after, item, field))
                edits.push_back({item, &field, get_field(after, item, field)});
        }
    });
    return edits;
}

std::optional<Item> reference_in(const Scene& scene, Item item, const Field& field) {
    if (!field.storage) return std::nullopt;
    const auto [section, index] = reference_of(field, const_cast<void*>(storage_of(scene, item, field)));
    return index == nullptr ? std::nullopt : std::optional(Item{section, *index});
}

Renumbering erase_items(Scene& scene, const std::set<Item>& items) {
    Renumbering new_indices;
    for (const Section section : kListSections) {
        with_list(scene, section, [&](auto& list) {
            std::decay_t<decltype(list)> kept;
            for (Index i = 0; i < std::ssize(list); ++i)
                new_indices[section].push_back(items.contains({section, i}) ? kNone : append(kept, std::move(list[i])));
            list = std::move(kept);
        });
    }
    const auto renumber = [&](Section section, Index& index) {
        if (index != kNone) index = new_indices[section][index];
    };
    for_each_item(scene, [&](Item item) {
        if (!is_single(item.section)) renumber(Section::node, named(scene, item).importer);
        for (const Field& field : fields_of(scene, item)) {
            if (!field.storage) continue;
            const auto [section, index] = reference_of(field, field.storage(object_of(scene, item)));
            if (index != nullptr) renumber(section, *index);
        }
    });
    for (Node& node : scene.nodes) renumber(Section::material, node.imported_material);
    for (RemovedItem& removed : scene.removed) renumber(Section::node, removed.importer);
    return new_indices;
}

std::vector<Item> topmost(const Scene& scene, std::vector<Item> items) {
    const std::set<Item> all(items.begin(), items.end());
    std::erase_if(items, [&](Item item) {
        Index above = parent_of(scene, item);
        while (above != kNone && !all.contains({Section::node, above})) above = scene.nodes[above].parent;
        return above != kNone;
    });
    return items;
}

bool is_relevant(const Scene& scene, Item item, std::string_view key) {
    switch (item.section) {
        case Section::node: return node_uses(scene.nodes[item.index], key);
        case Section::light: return light_uses(scene.lights[item.index], key);
        case Section::camera: return camera_uses(scene.cameras[item.index].projection, key);
        case Section::texture: return texture_uses(scene.textures[item.index], key);
        case Section::environment: return environment_uses(scene.environment.type, key);
        case Section::render:
            return key != "backdrop_color" || scene.render.backdrop == Backdrop::color ||
                   scene.render.backdrop == Backdrop::exact;
        default: return true;
    }
}

}  // namespace blitray
