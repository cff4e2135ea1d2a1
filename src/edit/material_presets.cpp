#include "edit/material_presets.h"

#include <fmt/format.h>
#include "edit/additions.h"
#include "edit/navigation.h"
#include "scene/key_advice.h"
#include "scene/text.h"
#include "scene/variants.h"

namespace blitray {
namespace {

// For each material of these nodes and those beneath them: the one that is shown, which may be its variant.
std::map<Index, Index> materials_of(const Scene& scene, const std::vector<Placement>& placements,
                                    const std::vector<Index>& nodes) {
    std::set<Item> items;
    for (const Index node : nodes) items.insert({Section::node, node});
    std::map<Index, Index> found;
    for (const auto [section, i] : with_descendants(scene, items)) {
        if (section != Section::node || !has_surface(scene.nodes[i])) continue;
        const Index shown = material_of(scene.nodes[i], placements[i]);
        if (shown != kNone) found[placements[i].stand_in != kNone ? scene.materials[shown].replaces : shown] = shown;
    }
    return found;
}

std::string material_name(const MaterialPreset& preset) {
    std::string name = lower_case(std::string(preset.name));
    std::ranges::replace(name, ' ', '_');
    return name;
}

bool is_variant_key(const KeyValues::value_type& value) {
    return value.first == "variant" || value.first == "replaces";
}

// Those that take effect, and do not make it a stand-in.
KeyValues look_of(const Scene& scene, Index material) {
    KeyValues values = values_of(scene.materials[material], scene);
    std::erase_if(values, [&](const auto& value) {
        return is_variant_key(value) || !why_idle(scene, {Section::material, material}, value.first).empty();
    });
    return values;
}

// Whether it still has a preset's name and very keys, so that nothing of the user's would go with it.
bool is_untouched_preset(const Draft& draft, const SceneMaterial& material) {
    KeyValues own = draft.copied_values(material);
    std::erase_if(own, is_variant_key);
    const auto is_same = [](const auto& typed, const auto& given) {
        return typed == given || (typed.first == given.first && given.second == "depth");
    };
    return material.imported_as.empty() && std::ranges::any_of(material_presets(), [&](const MaterialPreset& preset) {
               return material.name.starts_with(material_name(preset)) &&
                      std::ranges::is_permutation(own, preset.keys, [&](const auto& a, const auto& b) {
                          return is_same(a, b) || is_same(b, a);
                      });
           });
}

void add_stand_in(Draft& draft, const std::string& name, KeyValues values, const std::string& variant, Index replaced) {
    values.insert(values.begin(),
                  {{"variant", quote(variant)}, {"replaces", quote(draft.scene().materials[replaced].name)}});
    draft.add(Section::material, name, std::move(values));
}

}  // namespace

KeyValues MaterialPreset::keys_for(float object_radius) const {
    KeyValues values = keys;
    for (auto& [key, value] : values) {
        const float depth = (key == "subsurface_radius" ? 0.15f : 1) * object_radius;
        if (value == "depth") value = fmt::to_string(tidy(depth, 0.1 * depth));
    }
    return values;
}

const std::vector<MaterialPreset>& material_presets() {
    static const std::vector<MaterialPreset> all = {
        {"White plastic", {{"color", "0.8"}, {"roughness", "0.3"}}},
        {"Black plastic", {{"color", "0.015"}, {"roughness", "0.3"}}},
        {"Red plastic", {{"color", "[0.6, 0.02, 0.02]"}, {"roughness", "0.15"}}},
        {"Matt plastic", {{"color", "[0.05, 0.2, 0.55]"}, {"roughness", "0.6"}}},
        {"Rubber", {{"color", "0.02"}, {"roughness", "0.8"}, {"specular", "0.6"}}},
        {"Car paint", {{"color", "[0.45, 0.01, 0.02]"}, {"metallic", "0.7"}, {"roughness", "0.4"}, {"coat", "1"}}},
        {"Pearl paint",
         {{"color", "0.75"}, {"metallic", "0.4"}, {"roughness", "0.35"}, {"coat", "1"}, {"iridescence", "0.7"}}},
        {"Piano black", {{"color", "0.005"}, {"roughness", "0.03"}}},
        {"Gold", {{"conductor", "\"gold\""}, {"roughness", "0.15"}}},
        {"Silver", {{"conductor", "\"silver\""}, {"roughness", "0.1"}}},
        {"Copper", {{"conductor", "\"copper\""}, {"roughness", "0.25"}}},
        {"Brass", {{"conductor", "\"brass\""}, {"roughness", "0.25"}}},
        {"Chrome", {{"conductor", "\"chromium\""}, {"roughness", "0.02"}}},
        {"Aluminium", {{"conductor", "\"aluminium\""}, {"roughness", "0.4"}}},
        {"Brushed steel", {{"conductor", "\"iron\""}, {"roughness", "0.35"}, {"anisotropy", "0.85"}}},
        {"Anodised", {{"color", "[0.05, 0.2, 0.7]"}, {"metallic", "1"}, {"roughness", "0.4"}}},
        {"Clear glass", {{"color", "1"}, {"transmission", "1"}, {"roughness", "0"}}},
        {"Frosted glass", {{"color", "1"}, {"transmission", "1"}, {"roughness", "0.3"}}},
        {"Green glass",
         {{"color", "1"},
          {"transmission", "1"},
          {"roughness", "0"},
          {"attenuation_color", "[0.2, 0.7, 0.3]"},
          {"attenuation_distance", "depth"}}},
        {"Amber glass",
         {{"color", "1"},
          {"transmission", "1"},
          {"roughness", "0"},
          {"attenuation_color", "[0.9, 0.4, 0.05]"},
          {"attenuation_distance", "depth"}}},
        {"Thin glass", {{"color", "1"}, {"transmission", "1"}, {"roughness", "0"}, {"thin", "true"}}},
        {"Water", {{"color", "1"}, {"transmission", "1"}, {"roughness", "0"}, {"ior", "1.33"}}},
        {"Diamond",
         {{"color", "1"}, {"transmission", "1"}, {"roughness", "0"}, {"ior", "2.42"}, {"dispersion", "0.36"}}},
        {"Soap bubble",
         {{"color", "1"},
          {"transmission", "1"},
          {"roughness", "0"},
          {"ior", "1"},
          {"thin", "true"},
          {"iridescence", "1"}}},
        {"Porcelain", {{"color", "[0.85, 0.84, 0.8]"}, {"roughness", "0.4"}, {"coat", "1"}}},
        {"Clay", {{"color", "[0.5, 0.2, 0.1]"}, {"roughness", "0.9"}, {"specular", "0.3"}}},
        {"Paper", {{"color", "0.8"}, {"roughness", "0.9"}, {"specular", "0.2"}, {"diffuse_transmission", "0.2"}}},
        {"Card", {{"color", "[0.42, 0.27, 0.14]"}, {"roughness", "0.85"}, {"specular", "0.3"}}},
        {"Velvet",
         {{"color", "[0.12, 0.005, 0.03]"},
          {"roughness", "1"},
          {"sheen", "[0.9, 0.25, 0.35]"},
          {"sheen_roughness", "0.4"}}},
        {"Leather", {{"color", "[0.12, 0.045, 0.02]"}, {"roughness", "0.5"}, {"sheen", "0.1"}}},
        {"Wax",
         {{"color", "[0.9, 0.78, 0.5]"}, {"roughness", "0.35"}, {"subsurface", "1"}, {"subsurface_radius", "depth"}}},
        {"Jade",
         {{"color", "[0.25, 0.65, 0.35]"}, {"roughness", "0.1"}, {"subsurface", "1"}, {"subsurface_radius", "depth"}}},
        {"Lamp", {{"color", "0"}, {"emission", "1"}, {"emission_strength", "4"}, {"emission_temperature", "3500"}}}};
    return all;
}

void apply_preset(Draft& draft, const MaterialPreset& preset, const std::vector<Index>& nodes) {
    const Scene& scene = draft.scene();
    const std::vector<Placement> placements = place_nodes(scene);
    const float radius = tight_bounds(scene, placements, nodes.at(0)).radius();
    const KeyValues values = preset.keys_for(radius > 0 ? radius : 1);
    std::string name = material_name(preset);
    std::vector<Item> unused;
    if (const std::map<Index, Index> materials = materials_of(scene, placements, nodes);
        !scene.render.variant.empty() && !materials.empty()) {
        for (const auto& [replaced, shown] : materials) {
            add_stand_in(draft, name, values, scene.render.variant, replaced);
            if (shown == replaced) continue;
            if (is_untouched_preset(draft, scene.materials[shown]) ||
                look_of(scene, shown) == look_of(scene, replaced)) {
                unused.push_back({Section::material, shown});
            } else {
                for (const char* key : {"variant", "replaces"}) draft.unset({Section::material, shown}, key);
            }
        }
        return draft.remove(unused);
    }
    name = draft.add(Section::material, name, values);
    for (const Index node : nodes) draft.set({Section::node, node}, "material", quote(name));
    // Trying one preset after another should leave no trail.
    Scene after = scene;
    for (const Index node : nodes) after.nodes[node].material = kNone;
    for (const Item item : idle_items(after)) {
        const auto had_it = [&](Index node) { return scene.nodes[node].material == item.index; };
        if (item.section == Section::material && is_untouched_preset(draft, scene.materials[item.index]) &&
            std::ranges::any_of(nodes, had_it) &&
            std::ranges::count(scene.materials, item.index, &SceneMaterial::replaces) == 0)
            unused.push_back(item);
    }
    draft.remove(unused);
}

void add_variant(Draft& draft, const std::string& name, const std::vector<Index>& nodes) {
    const Scene& scene = draft.scene();
    if (name == "all" || std::ranges::count(variant_names(scene), name) > 0)
        throw Error(fmt::format("the name '{}' is taken", name));
    const std::map<Index, Index> materials = materials_of(scene, place_nodes(scene), nodes);
    if (materials.empty()) throw Error("select the objects whose materials are to vary");
    for (const auto& [replaced, shown] : materials)
        add_stand_in(draft, scene.materials[replaced].name + "_" + name, look_of(scene, shown), name, replaced);
    draft.set({Section::render, 0}, "variant", quote(name));
}

}  // namespace blitray
