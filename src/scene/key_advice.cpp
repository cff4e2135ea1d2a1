#include "scene/key_advice.h"

#include <fmt/format.h>
#include <algorithm>
#include <climits>
#include "scene/text.h"
#include "scene/variants.h"

namespace blitray {
namespace {

// Of several for one word, the first that the table has is meant.
constexpr std::pair<std::string_view, std::string_view> kOtherWords[] = {{"rotation", "rotate"},
                                                                         {"rotation", "direction"},
                                                                         {"rotation", "target"},
                                                                         {"rotate", "direction"},
                                                                         {"rotate", "target"},
                                                                         {"location", "position"},
                                                                         {"translation", "position"},
                                                                         {"translate", "position"},
                                                                         {"center", "position"},
                                                                         {"eye", "position"},
                                                                         {"samples", "spp"},
                                                                         {"resolution", "size"},
                                                                         {"width", "size"},
                                                                         {"height", "size"},
                                                                         {"depth", "bounces"},
                                                                         {"max_depth", "bounces"},
                                                                         {"max_bounces", "bounces"},
                                                                         {"look_at", "target"},
                                                                         {"lookat", "target"},
                                                                         {"base_color", "color"},
                                                                         {"albedo", "color"},
                                                                         {"diffuse", "color"},
                                                                         {"colour", "color"},
                                                                         {"color", "intensity"},
                                                                         {"opacity", "alpha"},
                                                                         {"transparency", "transmission"},
                                                                         {"metalness", "metallic"},
                                                                         {"emissive", "emission"},
                                                                         {"clearcoat", "coat"},
                                                                         {"normal_map", "normal"},
                                                                         {"power", "watts"},
                                                                         {"energy", "watts"},
                                                                         {"strength", "intensity"},
                                                                         {"intensity", "strength"},
                                                                         {"intensity", "emission_strength"},
                                                                         {"background", "backdrop_color"},
                                                                         {"aov", "layers"},
                                                                         {"outputs", "output"},
                                                                         {"path", "file"},
                                                                         {"filename", "file"},
                                                                         {"hdri", "file"},
                                                                         {"type", "shape"},
                                                                         {"world", "environment"},
                                                                         {"sky", "environment"},
                                                                         {"background", "environment"},
                                                                         {"object", "collider"},
                                                                         {"objects", "collider"},
                                                                         {"mesh", "collider"},
                                                                         {"shape", "collider"},
                                                                         {"model", "collider"},
                                                                         {"lamp", "light"},
                                                                         {"settings", "render"},
                                                                         {"film", "render"},
                                                                         {"output", "render"}};

// Keys of a material that start so only matter while another key has more than its default.
constexpr std::pair<std::string_view, std::string_view> kNeededKeys[] = {{"emission_", "emission"},
                                                                         {"emit_", "emission"},
                                                                         {"coat_", "coat"},
                                                                         {"sheen_", "sheen"},
                                                                         {"iridescence_", "iridescence"},
                                                                         {"subsurface_", "subsurface"},
                                                                         {"anisotropy_", "anisotropy"},
                                                                         {"normal_scale", "normal"},
                                                                         {"dispersion", "transmission"},
                                                                         {"hair_", "hair"},
                                                                         {"volume_blackbody", "volume_temperature"},
                                                                         {"replaces", "variant"},
                                                                         {"variant", "replaces"}};

std::string why_idle_in_material(const Scene& scene, Item item, std::string_view key) {
    const auto* needed =
        std::ranges::find_if(kNeededKeys, [&](const auto& each) { return key.starts_with(each.first); });
    if (needed == std::end(kNeededKeys)) return "";
    static const Scene kPlain = [] {
        Scene plain;
        plain.materials.emplace_back();
        return plain;
    }();
    const Field& other = *find_field(fields_of<SceneMaterial>(), needed->second);
    const bool is_off = get_field(scene, item, other) == get_field(kPlain, {Section::material, 0}, other);
    return is_off ? fmt::format("without '{}'", other.key) : "";
}

// A model's items have its name in front.
std::string suggest_imported(const Scene& scene, Item item) {
    std::vector<std::string_view> names;
    const std::string own = named(scene, item).name;
    for (Item other{item.section, 0}; other.index < count_in(scene, item.section); ++other.index) {
        const Named& each = named(scene, other);
        if (each.imported_as.empty()) continue;
        if (lower_case(each.name).ends_with("/" + lower_case(own)))
            return fmt::format("; did you mean '{}'?", each.name);
        names.emplace_back(each.name);
    }
    const std::string nearest = suggestion(own, names);
    return nearest.ends_with('?') ? nearest : "";
}

bool is_solid_glass(const SceneMaterial& material) { return material.transmission.factor > 0 && !material.thin; }

void warn_of_submerged_colors(const Scene& scene, Warnings& warnings) {
    int highest = INT_MIN;
    for (const SceneMaterial& each : scene.materials)
        highest = is_solid_glass(each) ? std::max(highest, each.priority) : highest;
    for (const SceneMaterial& each : scene.materials) {
        const bool is_tinted = max_component(each.color.factor) + max_component(-each.color.factor) > 0.1f;
        if (is_solid_glass(each) && each.priority < highest && is_tinted && each.attenuation_color == vec3(1) &&
            each.absorption == vec3(0)) {
            warnings.add(
                each.origin,
                fmt::format("the 'color' of '{}' tints only its surface, which is gone where it lies in a solid of "
                            "higher priority; give a liquid 'attenuation_color' and 'attenuation_distance'",
                            each.name));
        }
    }
}

}  // namespace

std::string suggest_section(std::string_view name, const std::vector<std::string_view>& known) {
    for (const auto& [word, meant] : kOtherWords) {
        if (word == lower_case(std::string(name)) && std::ranges::count(known, meant) > 0)
            return fmt::format("; did you mean '{}'?", meant);
    }
    return suggestion(name, known);
}

std::string suggest_key(const FieldTable& table, std::string_view key) {
    std::vector<std::string_view> keys;
    for (const Field& field : table) keys.push_back(field.key);
    return suggest_section(key, keys);
}

std::string why_idle(const Scene& scene, Item item, std::string_view key) {
    if (const Keyframes* keyframes = keyframes_of(scene, item); keyframes != nullptr && !keyframes->empty()) return "";
    if (item.section == Section::material) return why_idle_in_material(scene, item, key);
    // These pass down to descendants, only say what the other keys are, or place a marker in the viewer.
    constexpr std::string_view kAlwaysMeant[] = {"shape",  "matrix", "smooth",     "subdiv", "edge_",   "crease_",
                                                 "curve_", "grid",   "fade_edges", "aimed",  "position"};
    if (is_relevant(scene, item, key) ||
        std::ranges::any_of(kAlwaysMeant, [&](auto each) { return key.starts_with(each); }))
        return "";
    if (item.section == Section::light && key == "intensity") return "beside 'watts' or 'lumens'";
    if (item.section == Section::light && scene.lights[item.index].aimed && key == "direction")
        return "beside 'target'";
    const std::map<Section, std::string_view> deciding = {
        {Section::node, "shape"}, {Section::texture, "pattern"}, {Section::render, "backdrop"}};
    const Field& kind =
        *find_field(fields_in(item.section), deciding.contains(item.section) ? deciding.at(item.section) : "type");
    return fmt::format("with {} = {}", kind.key, value_text(kind, get_field(scene, item, kind), scene));
}

std::vector<Item> idle_items(const Scene& scene) {
    std::vector<bool> used_materials(scene.materials.size() + 1);
    std::vector<bool> parents(scene.nodes.size() + 1);
    for (const Node& node : scene.nodes)
        used_materials[node.material + 1] = used_materials[node.imported_material + 1] = true;
    for (const SceneMaterial& each : scene.materials)
        used_materials[each.first + 1] = used_materials[each.second + 1] = true;
    for_each_item(scene, [&](Item item) { parents[parent_of(scene, item) + 1] = true; });
    std::vector<Item> idle;
    for (Index i = 0; i < std::ssize(scene.materials); ++i) {
        if (!used_materials[i + 1] && scene.materials[i].replaces == kNone) idle.push_back({Section::material, i});
    }
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        if (!parents[i + 1] && scene.nodes[i].shape == Shape::group) idle.push_back({Section::node, i});
    }
    return idle;
}

void warn_of_idle_tables(const Scene& scene, Warnings& warnings) {
    for (const Item item : idle_items(scene)) {
        const Named& own = named(scene, item);
        const char* cause = item.section == Section::node ? "nothing lies in the node" : "nothing uses the material";
        if (own.table != nullptr && own.imported_as.empty())
            warnings.add_with_hint(own.origin, fmt::format("{} '{}'", cause, own.name),
                                   [&] { return suggest_imported(scene, item); });
    }
    warn_of_submerged_colors(scene, warnings);
    const std::vector<std::string> variants = variant_names(scene);
    if (const std::string& wanted = scene.render.variant; !wanted.empty() && std::ranges::count(variants, wanted) == 0)
        warnings.add({}, fmt::format("no material is of the variant '{}'{}", wanted,
                                     suggestion(wanted, {variants.begin(), variants.end()})));
}

}  // namespace blitray
