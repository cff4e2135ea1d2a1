#include "edit/additions.h"

#include "edit/navigation.h"
#include "edit/turntable.h"
#include "scene/field_text.h"

namespace blitray {
namespace {

template <class T, class Enum>
std::string choice_name(std::string_view key, Enum choice) {
    return std::string(find_field(fields_of<T>(), key)->choices.at(static_cast<size_t>(choice)));
}

}  // namespace

std::string add_shape(Draft& draft, Shape shape, vec3 position, float size) {
    size = tidy(size, size);
    Node node;
    node.shape = shape;
    node.position = tidied(position, 0.1f * size);
    if (shape == Shape::sphere || shape == Shape::disk || shape == Shape::cylinder) node.radius = 0.5f * size;
    if (shape == Shape::cylinder) node.height = size;
    if (shape == Shape::box || shape == Shape::quad || shape == Shape::plane) node.size = vec3(size);
    return draft.add(shape == Shape::group ? Section::node : Section::collider, choice_name<Node>("shape", shape),
                     values_of(node, draft.scene()));
}

std::string add_light(Draft& draft, LightType type, vec3 position, float distance) {
    constexpr float kIrradiance = 3;
    SceneLight light;
    light.type = type;
    light.position = tidied(position, 0.1f * distance);
    const float intensity = type == LightType::sun ? kIrradiance : kIrradiance * square(distance);
    light.intensity = vec3(tidy(intensity, intensity));
    if (type == LightType::sun) light.direction = {-0.5f, -1, -0.3f};
    return draft.add(Section::light, choice_name<SceneLight>("type", type), values_of(light, draft.scene()));
}

std::string add_camera(Draft& draft, const SceneCamera& view) {
    SceneCamera camera = view;
    const float step = 1e-4f * length(view.target - view.position);
    camera.position = tidied(view.position, step);
    camera.target = tidied(view.target, step);
    camera.up = tidied(unit(view.up), 1e-5f);
    return draft.add(Section::camera, "camera", values_of(camera, draft.scene()));
}

std::string add_material(Draft& draft, Index node, KeyValues values) {
    std::string name =
        draft.add(Section::material, node == kNone ? "material" : draft.scene().nodes[node].name, std::move(values));
    if (node != kNone) draft.set({Section::node, node}, "material", quote(name));
    return name;
}

std::string add_turntable(Draft& draft, const std::vector<Index>& nodes) {
    constexpr int kSeconds = 5;
    const Scene& scene = draft.scene();
    const auto frames = static_cast<int>(lrintf(max(kSeconds * scene.render.fps, 1)));
    std::string name = draft.add(Section::node, "turntable", values_of(turntable_for(scene, nodes, frames), scene));
    for (const Index node : nodes) draft.set({Section::node, node}, "parent", quote(name));
    draft.set({Section::render, 0}, "first_frame", "0");
    draft.set({Section::render, 0}, "last_frame", std::to_string(frames - 1));
    return name;
}

std::string add_pattern(Draft& draft, Pattern pattern) {
    const std::string name = choice_name<SceneTexture>("pattern", pattern);
    return draft.add(Section::texture, name, {{"pattern", quote(name)}});
}

std::string add_model(Draft& draft, const std::filesystem::path& file) {
    return draft.add(Section::collider, file.stem(), {{"shape", quote("mesh")}, {"file", draft.path_text(file)}});
}

std::string add_image(Draft& draft, const std::filesystem::path& file, Index material, Index node) {
    std::string stem = file.stem();
    // It would be taken for a colour.
    std::erase(stem, '#');
    std::string name = draft.add(Section::texture, stem, {{"file", draft.path_text(file)}});
    if (material != kNone) {
        draft.set({Section::material, material}, "color", quote(name));
    } else if (node != kNone) {
        add_material(draft, node, {{"color", quote(name)}});
    }
    return name;
}

}  // namespace blitray
