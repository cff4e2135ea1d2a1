#include "formats/toml/scene_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "edit/toml_outline.h"
#include "scene/field_text.h"
#include "scene/key_advice.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

// `assumed` is what a reader starts from. It is then changed by what the written keys imply.
template <class T>
std::string keys_text(T& object, Item item, const Scene& scene, T assumed = {},
                      const FieldTable& table = fields_of<T>()) {
    std::vector<bool> written(table.size());
    std::string text;
    for (const bool last : {false, true}) {
        for (size_t i = 0; i < table.size(); ++i) {
            const Field& field = table[i];
            if (!field.storage) continue;
            const std::string value = field_text(field, field.storage(&object), scene);
            written[i] = written[i] || value != field_text(field, field.storage(&assumed), scene);
            // A key that has no effect would be warned of.
            if (written[i] && last)
                text +=
                    fmt::format("{}{} = {}\n", why_idle(scene, item, field.key).empty() ? "" : "# ", field.key, value);
            if (written[i] && !last && field.implies) field.implies(&assumed, 0);
        }
    }
    return text;
}

std::string keys_text(SceneTexture& texture, Item item, const Scene& scene) {
    if (texture.pattern != Pattern::node) return keys_text<SceneTexture>(texture, item, scene);
    SceneTexture assumed;
    make_node(assumed, texture.node.type);
    return fmt::format("node = {}\n{}", quote(std::string(description_of(texture.node.type).name)),
                       keys_text(texture, item, scene, assumed, fields_of(texture)));
}

}  // namespace

std::string nodes_text(const Scene& scene) {
    std::string text;
    for (Item item{Section::texture, 0}; item.index < std::ssize(scene.textures); ++item.index) {
        SceneTexture texture = scene.textures[item.index];
        if (texture.pattern == Pattern::node)
            text += fmt::format("[texture.{}]\n{}", key_text(texture.name), keys_text(texture, item, scene));
    }
    return text;
}

std::string text_settings(const Scene& scene) {
    std::string text;
    for_each_item(scene, [&](Item item) {
        if (item.section == Section::node) return;
        for (const std::string_view key : {"layers", "light_group", "replaces", "variant"}) {
            const Field* field = find_field(fields_in(item.section), key);
            if (field == nullptr) continue;
            const FieldValue value = get_field(scene, item, *field);
            if (value == FieldValue(std::string()) || value == FieldValue(kNone)) continue;
            const std::string name = is_single(item.section) ? "" : fmt::format("\"{}\".", named(scene, item).name);
            text +=
                fmt::format("{}.{}{}={}\n", section_name(item.section), name, key, value_text(*field, value, scene));
        }
    });
    return text;
}

std::string scene_text(Scene scene) {
    std::string text = fmt::format("version = {}\n", kSceneFormatVersion);
    const auto add_table = [&](std::string_view header, const std::string& keys) {
        if (!keys.empty()) text += fmt::format("\n[{}]\n{}", header, keys);
    };
    const auto add_named = [&](Section section, auto& items) {
        for (Index i = 0; i < std::ssize(items); ++i)
            text += fmt::format("\n[{}.{}]\n{}", section_name(section), key_text(items[i].name),
                                keys_text(items[i], {section, i}, scene));
    };
    add_table("render", keys_text(scene.render, {Section::render, 0}, scene));
    add_named(Section::camera, scene.cameras);
    // Its type is always written, since no table at all would invite the studio.
    Environment other;
    other.type = scene.environment.type == EnvironmentType::none ? EnvironmentType::color : EnvironmentType::none;
    add_table("environment", keys_text(scene.environment, {Section::environment, 0}, scene, other));
    add_table("fog", keys_text(scene.fog, {Section::fog, 0}, scene));
    add_named(Section::light, scene.lights);
    add_named(Section::texture, scene.textures);
    add_named(Section::material, scene.materials);
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        Node& node = scene.nodes[i];
        const std::string header = node.shape == Shape::group ? fmt::format("[node.{}]", key_text(node.name))
                                                              : "[[collider]]\nname = " + quote(node.name);
        text += fmt::format("\n{}\n{}", header, keys_text(node, {Section::node, i}, scene));
    }
    return text;
}

}  // namespace blitray
