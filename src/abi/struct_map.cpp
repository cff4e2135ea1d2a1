#include "abi/struct_map.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/cameras.h"

namespace blitray {
namespace {

template <class T>
T load_unaligned(const std::byte* from) {
    T value;
    memcpy(&value, from, sizeof value);
    return value;
}

int32_t index_within(int32_t index, Index count, std::string_view list, bool may_be_none = true) {
    if (index >= (may_be_none ? kNone : 0) && index < count) return index;
    throw Error(fmt::format("it is {}, but the number of {} is {}", index, list, count));
}

int32_t constant_below(int32_t value, size_t count, std::string_view type) {
    if (value >= 0 && static_cast<size_t>(value) < count) return value;
    throw Error(fmt::format("it is {}, which is no {}", value, type));
}

// The float that is nearest to the end of a range may lie just beyond it.
Value number_value(float number, const Range& range) {
    for (const double end : {range.low, range.high}) {
        if (number == static_cast<float>(end)) return {end, {}};
    }
    return {static_cast<double>(number), {}};
}

Value numbers_value(const std::byte* from, size_t count, const Range& range) {
    if (count == 1) return number_value(load_unaligned<float>(from), range);
    Value::List numbers;
    numbers.reserve(count);
    for (size_t i = 0; i < count; ++i) numbers.push_back(numbers_value(from + 4 * i, 1, range));
    return {std::move(numbers), {}};
}

// Through the check that a scene file's value gets, which refers to no names.
void assign_checked(const Field& key, void* storage, const Value& value) {
    static const SceneNames kNoNames = [] {
        Scene empty;
        return SceneNames(empty);
    }();
    assign_field(key, storage, value, {kNoNames, {}});
}

Index& texture_in(const Field& key, void* storage) {
    if (key.kind == FieldKind::scalar_input) return static_cast<ScalarInput*>(storage)->texture;
    return key.kind == FieldKind::color_input ? static_cast<ColorInput*>(storage)->texture
                                              : *static_cast<Index*>(storage);
}

// An imported material gives way to an ancestor's. The climb is bounded, since cycles may not be refused yet.
Index own_material(const Scene& scene, Index index) {
    const Node& node = scene.nodes[index];
    if (node.material != kNone || node.imported_material == kNone) return node.material;
    for (size_t steps = 0; index != kNone && steps < scene.nodes.size(); ++steps, index = scene.nodes[index].parent) {
        if (scene.nodes[index].material != kNone) return kNone;
    }
    return node.imported_material;
}

void read_whole(const LayoutField& field, const Field& key, const std::byte* from, const Scene& scene, void* storage) {
    auto whole = load_unaligned<int32_t>(from);
    switch (key.kind) {
        case FieldKind::flag:
            *static_cast<bool*>(storage) = constant_below(whole, 2, "flag: that is 0 or 1") == 1;
            return;
        case FieldKind::integer: return assign_checked(key, storage, {static_cast<double>(whole), {}});
        case FieldKind::choice: whole = constant_below(whole, key.choices.size(), field.constants); break;
        case FieldKind::node: whole = index_within(whole, count_in(scene, Section::node), "colliders"); break;
        case FieldKind::material: whole = index_within(whole, count_in(scene, Section::material), "materials"); break;
        case FieldKind::matrix: {
            Value::List rows;
            for (size_t row = 0; row < 3; ++row) rows.push_back(numbers_value(from + 16 * row, 4, key.range));
            return assign_checked(key, storage, {std::move(rows), {}});
        }
        case FieldKind::distortion: return assign_checked(key, storage, numbers_value(from, field.size / 4, key.range));
        default: {
            // Of an input only the factor, which comes first, is taken.
            const Value value = numbers_value(from, field.size / 4, key.range);
            ColorInput color{};
            ScalarInput scalar{};
            void* checked = key.kind == FieldKind::scalar_input ? static_cast<void*>(&scalar) : &color;
            assign_checked(key, checked, value);
            memcpy(storage, from, field.size);
            return;
        }
    }
    memcpy(storage, &whole, sizeof whole);
}

}  // namespace

StructMap::StructMap(Section section, std::string_view struct_name, std::string list_name)
    : section_(section), layout_(&layout_named(struct_name)), list_name_(std::move(list_name)) {
    const FieldTable& keys = fields_in(section);
    for (const LayoutField& field : layout_->fields) {
        const std::string& name = field.name;
        Link link{&field, find_field(keys, name), Part::whole};
        if (name.ends_with("_texture") || name.ends_with("_channel")) {
            link = {&field, find_field(keys, name.substr(0, name.rfind('_'))),
                    name.ends_with("_texture") ? Part::texture : Part::channel};
        } else if (section == Section::render && (name == "width" || name == "height")) {
            link = {&field, find_field(keys, "size"), name == "width" ? Part::width : Part::height};
        } else if (name == "camera" || name == "material") {
            link.part = name == "camera" ? Part::camera : Part::material;
        } else if (name == "mesh") {
            link.part = Part::mesh;
        }
        if (link.key == nullptr && link.part != Part::mesh)
            throw std::logic_error(fmt::format("{}.{} is no scene key", struct_name, name));
        links_.push_back(link);
    }
}

const StructMap& StructMap::of(Section section) {
    static const StructMap kMaps[] = {{Section::node, "blitray_collider", "colliders"},
                                      {Section::material, "blitray_material", "materials"},
                                      {Section::texture, "blitray_texture", "textures"},
                                      {Section::light, "blitray_light", "lights"},
                                      {Section::camera, "blitray_camera", "cameras"},
                                      {Section::render, "blitray_settings", "settings"},
                                      {Section::fog, "blitray_fog", "fog"},
                                      {Section::environment, "blitray_environment", "environment"}};
    return *std::ranges::find(kMaps, section, &StructMap::section_);
}

std::string StructMap::name_of(Index index) const {
    return is_single(section_) ? list_name_ : fmt::format("{}[{}]", list_name_, index);
}

void StructMap::append_default(Scene& scene) const {
    if (!is_single(section_)) with_list(scene, section_, [](auto& list) { list.emplace_back(); });
    if (section_ == Section::node) scene.nodes.back().shape = Shape::sphere;
}

void StructMap::write_default(void* bytes, size_t size) const {
    Scene scene;
    append_default(scene);
    scene.cameras.resize(1);
    write_struct(scene, {}, 0, bytes, size);
}

void StructMap::write_field(const Link& link, const Scene& scene, const MeshList& meshes, Item item,
                            std::byte* to) const {
    const auto put = [to](int32_t value) { memcpy(to, &value, sizeof value); };
    if (link.part == Part::mesh) return put(meshes.index_of(scene.nodes[item.index].mesh.get()));
    // The root of a model has no mesh of its own.
    if (section_ == Section::node && link.key->key == "shape" && scene.nodes[item.index].shape == Shape::mesh &&
        scene.nodes[item.index].mesh == nullptr)
        return put(static_cast<int32_t>(Shape::group));
    const void* storage = storage_of(scene, item, *link.key);
    switch (link.part) {
        case Part::texture: return put(texture_in(*link.key, const_cast<void*>(storage)));
        case Part::channel: return put(static_cast<int32_t>(static_cast<const ScalarInput*>(storage)->channel));
        case Part::width: return put(scene.render.size.x);
        case Part::height: return put(scene.render.size.y);
        case Part::camera: return put(active_camera(scene));
        case Part::material: return put(own_material(scene, item.index));
        default: break;
    }
    if (link.key->kind == FieldKind::flag) return put(*static_cast<const bool*>(storage) ? 1 : 0);
    if (link.key->kind == FieldKind::matrix) {
        const glm::mat4 rows = glm::transpose(*static_cast<const glm::mat4*>(storage));
        memcpy(to, &rows, link.field->size);
    } else {
        memcpy(to, storage, link.field->size);
    }
}

void StructMap::read_field(const Link& link, const std::byte* from, Scene& scene, const MeshList& meshes,
                           Item item) const {
    const auto whole = load_unaligned<int32_t>(from);
    if (link.part == Part::mesh) {
        scene.nodes[item.index].mesh = index_within(whole, meshes.size(), "meshes") == kNone ? nullptr : meshes[whole];
        return;
    }
    void* storage = link.key->storage(object_of(scene, item));
    switch (link.part) {
        case Part::texture:
            texture_in(*link.key, storage) = index_within(whole, count_in(scene, Section::texture), "textures");
            return;
        case Part::channel:
            static_cast<ScalarInput*>(storage)->channel =
                static_cast<Channel>(constant_below(whole, std::size(kChannelNames), link.field->constants));
            return;
        case Part::width:
        case Part::height: {
            glm::dvec2 size(scene.render.size);
            size[link.part == Part::width ? 0 : 1] = whole;
            return assign_checked(*link.key, storage, {Value::List{{size.x, {}}, {size.y, {}}}, {}});
        }
        case Part::camera:
            scene.render.camera =
                scene.cameras[index_within(whole, count_in(scene, Section::camera), "cameras", false)].name;
            return;
        case Part::material:
            scene.nodes[item.index].material = index_within(whole, count_in(scene, Section::material), "materials");
            scene.nodes[item.index].imported_material = kNone;
            return;
        default: return read_whole(*link.field, *link.key, from, scene, storage);
    }
}

void StructMap::write_struct(const Scene& scene, const MeshList& meshes, Index index, void* bytes, size_t size) const {
    for (const Link& link : links_) {
        if (link.field->offset < size)
            write_field(link, scene, meshes, {section_, index}, static_cast<std::byte*>(bytes) + link.field->offset);
    }
}

void StructMap::read_struct(const void* bytes, size_t size, Scene& scene, const MeshList& meshes, Index index) const {
    std::vector<std::byte> present(size);
    write_struct(scene, meshes, index, present.data(), size);
    for (const Link& link : links_) {
        const size_t offset = link.field->offset;
        if (offset >= size) break;
        const std::byte* given = static_cast<const std::byte*>(bytes) + offset;
        if (memcmp(given, &present[offset], link.field->size) == 0) continue;
        try {
            read_field(link, given, scene, meshes, {section_, index});
        } catch (const Error& error) {
            throw Error({name_of(index) + "." + link.field->name}, error.cause());
        }
    }
}

}  // namespace blitray
