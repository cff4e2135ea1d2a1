// Any part of a scene that a scene file has a table for, and its fields, without knowing its type.
#pragma once

#include <array>
#include <map>
#include <set>

#include "scene/fields.h"

namespace blitray {

constexpr std::array<std::string_view, 10> kSectionNames = {"render",   "environment", "fog",    "texture", "material",
                                                            "collider", "node",        "camera", "light",   "import"};
inline constexpr std::array kListSections = {Section::texture, Section::material, Section::node, Section::camera,
                                             Section::light};
inline constexpr std::array kSingleSections = {Section::render, Section::environment, Section::fog};

inline std::string section_name(Section section) { return std::string(kSectionNames.at(static_cast<size_t>(section))); }
inline bool is_single(Section section) { return section < Section::texture || section == Section::import; }

struct Item {
    Section section = Section::render;  // `node` for a collider
    Index index = 0;                    // zero in a single section

    auto operator<=>(const Item&) const = default;
};

// Calls `visit` with a section's vector.
template <class AnyScene, class Visit>
decltype(auto) with_list(AnyScene& scene, Section section, Visit visit) {
    switch (section) {
        case Section::texture: return visit(scene.textures);
        case Section::material: return visit(scene.materials);
        case Section::camera: return visit(scene.cameras);
        case Section::light: return visit(scene.lights);
        default: return visit(scene.nodes);
    }
}

Index count_in(const Scene& scene, Section section);
void for_each_item(const Scene& scene, const std::function<void(Item)>& visit);

const FieldTable& fields_in(Section section);
const FieldTable& fields_of(const Scene& scene, Item item);  // which differ for the nodes of a graph
void* object_of(Scene& scene, Item item);
const void* storage_of(const Scene& scene, Item item, const Field& field);

// Not for a single section.
Named& named(Scene& scene, Item item);
const Named& named(const Scene& scene, Item item);
std::optional<Item> find_item(const Scene& scene, Section section, const std::string& name);

// The node that a node, camera or light is placed in.
Index parent_of(const Scene& scene, Item item);

// With the nodes, cameras and lights beneath them.
std::set<Item> with_descendants(const Scene& scene, std::set<Item> items);

// Without those that lie beneath another of them.
std::vector<Item> topmost(const Scene& scene, std::vector<Item> items);

// A field's value, as the type that FieldKind names. Choices and references are ints.
using FieldValue = std::variant<bool, int, float, vec2, glm::ivec2, vec3, glm::mat4, std::string, std::filesystem::path,
                                ScalarInput, ColorInput, Distortion, RampStops, Keyframes>;

struct FieldEdit {
    Item item;
    const Field* field;
    FieldValue value;
};

// Throws unless it has the field's type, as which its bytes will be read.
const FieldValue& checked_value(const Field& field, const FieldValue& value);

FieldValue get_field(const Scene& scene, Item item, const Field& field);
void put_field(Scene& scene, const FieldEdit& edit);
std::string value_text(const Field& field, const FieldValue& value, const Scene& scene);

// The fields in which the items of `after` differ from those at the same index of `before`.
std::vector<FieldEdit> differences(const Scene& before, const Scene& after);

// The item that a field refers to, if it can refer to any. Its index may be none.
std::optional<Item> reference_in(const Scene& scene, Item item, const Field& field);

// For each section, what each index has become.
using Renumbering = std::map<Section, std::vector<Index>>;

// What referred to them refers to nothing.
Renumbering erase_items(Scene& scene, const std::set<Item>& items);

// Whether a field means anything as the item now is, as a radius does not for a box.
bool is_relevant(const Scene& scene, Item item, std::string_view key);

}  // namespace blitray
