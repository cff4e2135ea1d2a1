#include "edit/studio.h"

#include <fmt/format.h>
#include "edit/additions.h"
#include "edit/navigation.h"
#include "edit/turntable.h"
#include "scene/cameras.h"
#include "scene/text.h"

namespace blitray {
namespace {

constexpr float kLightDistance = 4;  // in radii of the subject

SceneLight light_of(const Softbox& box, const Stage& stage, const glm::dmat4& to_parent) {
    const vec2 angles = glm::radians(vec2(box.azimuth, box.elevation));
    const float distance = kLightDistance * stage.radius;
    const vec3 place =
        distance * vec3(sinf(angles.x) * cosf(angles.y), sinf(angles.y), cosf(angles.x) * cosf(angles.y));
    const auto rounded = [](float x) { return tidy(x, 0.1 * x); };
    SceneLight light;
    light.type = LightType::area;
    light.position = tidied(to_parent * glm::dvec4(place, 1), 0.01 * distance);
    light.aimed = true;
    light.target = tidied(to_parent[3], 0.001 * distance);
    light.up = tidied(to_parent[1], 1e-4);
    light.size = {rounded(box.size.x * stage.radius), rounded(box.size.y * stage.radius)};
    light.intensity = vec3(rounded(box.irradiance * square(distance)));
    light.temperature = box.temperature;
    light.camera_visible = false;
    return light;
}

void place(Node& node, const glm::dmat4& matrix, const Stage& stage) {
    set_transform(node, matrix);
    node.position = tidied(node.position, 1e-5 * stage.radius);
    node.rotate = tidied(node.rotate, 0.1);
    node.scale = vec3(1);
}

std::string add_ground_in(Draft& draft, const Stage& stage, Ground ground, const glm::dmat4& to_parent,
                          const KeyValues& more) {
    constexpr float kSweepSize = 10;
    // A hair below the subject, whose underside would otherwise fight with it.
    const glm::dvec4 foot(0, stage.floor - 2e-4f * stage.radius,
                          ground == Ground::sweep ? 0.25f * kSweepSize * stage.radius : 0, 1);
    Node node;
    place(node, {to_parent[0], to_parent[1], to_parent[2], to_parent * foot}, stage);
    node.shape = ground == Ground::sweep ? Shape::mesh : Shape::plane;
    node.shadow_catcher = ground == Ground::shadow;
    if (ground == Ground::sweep) {
        const float size = tidy(kSweepSize * stage.radius, stage.radius);
        node.scale = {2 * size, size, size};
    } else if (to_parent[1] == glm::dvec4(0, 1, 0, 0)) {
        node.rotate = vec3(0);
    }
    KeyValues values = values_of(node, draft.scene());
    if (ground == Ground::sweep) values.insert(values.begin() + 1, {"built_in", quote("sweep")});
    values.insert(values.end(), more.begin(), more.end());
    constexpr const char* kNames[] = {"", "plane", "shadow", "sweep"};
    return draft.add(Section::collider, kNames[static_cast<int>(ground)], values);
}

// With the material of its ground.
void remove_studios(Draft& draft) {
    const Scene& scene = draft.scene();
    const auto is_made = [](const Named& item) { return item.name.starts_with("studio") && item.imported_as.empty(); };
    const std::vector<Index> products = product_nodes(scene);
    std::vector<Item> old;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        const Node& node = scene.nodes[i];
        if (is_made(node) && node.shape == Shape::group && node.parent == kNone && std::ranges::count(products, i) == 0)
            old.push_back({Section::node, i});
    }
    for (const Item part : with_descendants(scene, {old.begin(), old.end()})) {
        const Index material = part.section == Section::node ? scene.nodes[part.index].material : kNone;
        if (material != kNone && is_made(scene.materials[material]) &&
            std::ranges::count(scene.nodes, material, &Node::material) == 1)
            old.push_back({Section::material, material});
    }
    draft.remove(old);
}

}  // namespace

Stage::Stage(const Scene& scene, std::vector<Index> nodes, const SceneCamera& view) {
    if (nodes.empty()) nodes = product_nodes(scene);
    const std::vector<Placement> placements = place_nodes(scene);
    std::vector<Placement> own = placements;
    for (Placement& each : own) each.visible = false;
    std::set<Item> items;
    for (const Index node : nodes) items.insert({Section::node, node});
    for (const Item item : with_descendants(scene, items)) {
        if (item.section == Section::node) own[item.index].visible = placements[item.index].visible;
    }
    Bounds bounds = tight_bounds(scene, own);
    if (bounds.empty()) bounds.grow(view.target);
    const vec3 up = vertical_of(view);
    const vec3 right = unit_or(cross(up, view.position - view.target), camera_right(view));
    to_world = glm::mat4(vec4(right, 0), vec4(up, 0), vec4(cross(right, up), 0), vec4(bounds.center(), 1));
    radius = bounds.radius() > 0 ? bounds.radius() : 0.25f * length(view.position - view.target);
    floor = -0.5f * dot(bounds.high - bounds.low, absolute(up));
}

std::string add_softbox(Draft& draft, const Stage& stage) {
    return draft.add(Section::light, "area",
                     values_of(light_of({"", -40, 35, {2, 2}, 3}, stage, stage.to_world), draft.scene()));
}

std::string add_ground(Draft& draft, const Stage& stage, Ground ground) {
    return add_ground_in(draft, stage, ground, stage.to_world, {});
}

const std::vector<Studio>& studios() {
    static const std::vector<Studio> all = {
        {"White packshot",
         {{"key", -40, 40, {3, 3}, 1.8f}, {"strip", 70, 15, {1, 4}, 0.7f}},
         0.5f,
         Ground::shadow,
         0.8f,
         "#ffffff"},
        {"Three lights",
         {{"key", -45, 35, {2.5f, 2.5f}, 2.8f}, {"fill", 55, 15, {3, 3}, 0.7f}, {"rim", 140, 40, {1, 2}, 2}},
         0.08f,
         Ground::sweep,
         0.45f},
        {"Light tent",
         {{"top", 0, 80, {5, 5}, 1.6f}, {"left", -75, 20, {4, 4}, 0.6f}, {"right", 75, 20, {4, 4}, 0.6f}},
         0.35f,
         Ground::sweep},
        {"Dark, with rims",
         {{"left", -125, 25, {0.6f, 3}, 3}, {"right", 125, 25, {0.6f, 3}, 3}, {"top", -10, 65, {2, 2}, 1.2f}},
         0.005f,
         Ground::sweep,
         0.015f},
        {"Window",
         {{"window", -80, 30, {2, 3}, 3.5f, 7500}, {"lamp", 60, 30, {1, 1}, 0.6f, 3400}},
         0.12f,
         Ground::sweep,
         0.6f}};
    return all;
}

std::string add_studio(Draft& draft, const Stage& stage, const Studio& studio) {
    remove_studios(draft);
    Node group;
    place(group, stage.to_world, stage);
    std::string name = draft.add(Section::node, "studio", values_of(group, draft.scene()));
    KeyValues shared = {{"parent", quote(name)}};
    for (const Softbox& box : studio.lights) {
        KeyValues values = values_of(light_of(box, stage, glm::dmat4(1)), draft.scene());
        values.push_back(shared[0]);
        draft.add(Section::light, box.name, values);
    }
    if (studio.ground != Ground::shadow) {
        shared.emplace_back("material",
                            quote(draft.add(Section::material, "studio_ground",
                                            {{"color", fmt::to_string(studio.ground_color)}, {"specular", "0"}})));
    }
    add_ground_in(draft, stage, studio.ground, glm::dmat4(1), shared);

    const Item environment{Section::environment, 0};
    const Item render{Section::render, 0};
    for (const Field& field : fields_in(Section::environment)) {
        if (field.key != "type" && field.key != "color") draft.unset(environment, std::string(field.key));
    }
    draft.set(environment, "type", quote("color"));
    draft.set(environment, "color", fmt::to_string(studio.surround));
    draft.set(render, "denoise", "true");
    const KeyValues packshot = {{"backdrop", quote("exact")},
                                {"backdrop_color", quote(studio.backdrop != nullptr ? studio.backdrop : "")},
                                {"shadow_fade", "0.15"},
                                {"clear_glass", "true"}};
    for (const auto& [key, value] : packshot)
        studio.backdrop != nullptr ? draft.set(render, key, value) : draft.unset(render, key);
    return name;
}

}  // namespace blitray
