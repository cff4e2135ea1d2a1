#include "session/fingerprint.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "formats/checksum.h"
#include "scene/cameras.h"
#include "scene/items.h"
#include "scene/light_groups.h"
#include "scene/variants.h"

namespace blitray {
namespace {

// Seed and size are parts of their own, and the rest change no sample.
constexpr std::string_view kUnhashedSettings[] = {
    "seed",    "size",          "spp",         "time_limit", "noise",       "tonemap",    "exposure",
    "tree",    "auto_exposure", "label_alpha", "frame",      "first_frame", "last_frame", "fps",
    "denoise", "denoiser",      "bits",        "half",       "dpi"};
constexpr std::string_view kLabelKeys[] = {"instance_id", "semantic_id", "trace_mask"};

// Importers set these where 0.1 did not, and mostly to no effect. So they are a part of their own, which its
// checkpoints lack.
constexpr std::string_view kLaterKeys[] = {"near_clip",           "far_clip",       "falloff", "black_back",
                                           "normal_right_handed", "bump_shadowing", "caustics"};
constexpr const char* kLaterPart = "clipping, falloff, sides or channels";  // and caustics; stored files have this name

constexpr const char* kSortingPart = "shading passes or light groups";  // only where there are any

void mix_node(uint32_t& sum, const NodeInputs& node) {
    mix(sum, node.type, node.numbers, node.triples, node.links, node.choices, node.flags, node.matrix);
    mix_arrays(sum, node.text, node.stops);
}

void mix_fields(uint32_t& own_part, uint32_t& later_part, const Scene& scene, Item item, const Scene& defaults) {
    const Index index = item.section == Section::camera ? 0 : item.index;
    mix(own_part, index);
    if (item.section == Section::texture && scene.textures[index].pattern == Pattern::node)
        return mix_node(own_part, scene.textures[index].node);
    for (const Field& field : fields_of(scene, item)) {
        const bool changes_no_sample = item.section == Section::render
                                           ? std::ranges::count(kUnhashedSettings, field.key) > 0
                                           : std::ranges::count(kLabelKeys, field.key) > 0;
        if (!field.storage || changes_no_sample || field.kind == FieldKind::file || field.kind == FieldKind::text)
            continue;
        FieldValue value = get_field(scene, item, field);
        if (auto* input = std::get_if<ScalarInput>(&value); input != nullptr && input->channel > Channel::by_use)
            mix(later_part, index, std::exchange(input->channel, Channel::by_use));
        if (value == get_field(defaults, {item.section, 0}, field)) continue;
        const bool is_later = std::ranges::count(kLaterKeys, field.key) > 0;
        if (is_later) mix(later_part, index);
        uint32_t& sum = is_later ? later_part : own_part;
        mix_arrays(sum, field.key);
        if (field.kind == FieldKind::keyframes) mix_arrays(sum, value_text(field, value, scene));
        std::visit(
            [&]<class T>(const T& typed) {
                if constexpr (std::is_trivially_copyable_v<T>) mix(sum, typed);
            },
            value);
    }
}

// Each image and mesh is read once, however many use it.
class AssetSums {
public:
    uint32_t of(const Image* image) {
        const auto [sum, is_new] = sums_.try_emplace(image, 0);
        if (is_new && image != nullptr) {
            mix(sum->second, image->width, image->format);
            mix_arrays(sum->second, image->texels);
        }
        return sum->second;
    }

    uint32_t of(const Grid& grid) {
        const auto [sum, is_new] = sums_.try_emplace(&grid, 0);
        if (is_new) mix_arrays(sum->second, bricks_of(grid));
        return sum->second;
    }

    uint32_t of(const Mesh* m) {
        const auto [sum, is_new] = sums_.try_emplace(m, 0);
        if (is_new && m != nullptr)
            sum->second = m->checksum_in_file ? *m->checksum_in_file : mesh_checksum(vertex_checksum(*m), m->triangles);
        return sum->second;
    }

private:
    std::unordered_map<const void*, uint32_t> sums_;
};

}  // namespace

Fingerprint fingerprint_of(const Scene& scene, PixelWindow window) {
    Scene defaults;
    for (const Section section : kListSections) with_list(defaults, section, [](auto& list) { list.emplace_back(); });
    Fingerprint print = {{"textures", 0}, {"materials", 0}, {"objects", 0}, {"meshes", 0}, {"lights", 0}};
    mix(print["picture size or crop"], scene.render.size, window);
    mix(print["seed"], scene.render.seed);
    const Index camera = active_camera(scene);
    for_each_item(scene, [&](Item item) {
        const std::string name = item.section == Section::render
                                     ? "render settings"
                                     : (item.section == Section::node ? "object" : section_name(item.section));
        const bool is_one = is_single(item.section) || item.section == Section::camera;
        if (item.section != Section::camera || item.index == camera)
            mix_fields(print[is_one ? name : name + "s"], print[kLaterPart], scene, item, defaults);
    });
    AssetSums assets;
    mix(print["environment"], assets.of(scene.environment.image.get()));
    for_each_used_texture(scene, [&](Index index, const std::string& /*user*/) {
        mix(print["textures"], assets.of(scene.textures[index].image.get()));
        if (const auto& grid = scene.textures[index].voxels) mix(print["textures"], assets.of(*grid));
    });
    for (const auto& [replaced, stand_in] : replacements_in(scene)) mix(print["materials"], replaced, stand_in);
    if (wants_shading_passes(scene.render)) mix(print[kSortingPart], true);
    if (wants_light_groups(scene.render)) {
        const LightGroups groups(scene);
        mix_arrays(print[kSortingPart], groups.of_lights, groups.of_materials);
    }
    if (scene.render.shutter > 0) mix(print["render settings"], scene.render.frame);
    std::set<const Mesh*> meshes;
    const bool is_subdivided =
        !std::ranges::all_of(scene.nodes, [](const Node& n) { return n.dicing().cuts_nothing(); });
    for (const Node& node : scene.nodes) {
        mix(print["meshes"], assets.of(node.mesh.get()));
        mix(print["objects"], node.imported_material);
        if (node.mesh == nullptr || !meshes.insert(node.mesh.get()).second) continue;
        if (node.mesh->has_curves()) {
            mix(print["meshes"], node.mesh->basis, node.mesh->profile);
            mix_arrays(print["meshes"], node.mesh->radii, node.mesh->strand_sizes);
        }
        if (is_subdivided) mix_arrays(print[kLaterPart], node.mesh->joined, node.mesh->creases);
        for (const auto& [name, values] : node.mesh->named_attributes) mix_arrays(print[kLaterPart], name, values);
    }
    return print;
}

Fingerprint with_scene_of(Fingerprint own, const Fingerprint& other) {
    for (auto& [name, sum] : own) {
        if (name != "picture size or crop" && name != "seed" && name != kSortingPart && other.contains(name))
            sum = other.at(name);
    }
    return own;
}

std::string differing_parts(const Fingerprint& a, const Fingerprint& b) {
    std::vector<std::string> parts;
    for (const auto& [name, sum] : a) {
        if (b.contains(name) ? b.at(name) != sum : name != kLaterPart) parts.push_back(name);
    }
    if (b.contains(kSortingPart) && !a.contains(kSortingPart)) parts.emplace_back(kSortingPart);
    std::string text;
    for (size_t i = 0; i < parts.size(); ++i)
        text += (i == 0 ? "" : (i + 1 == parts.size() ? " and " : ", ")) + parts[i];
    return text;
}

}  // namespace blitray
