#include "edit/lighting.h"

#include "edit/navigation.h"

namespace blitray {

LightAim aim_of(const SceneLight& light, const std::vector<Placement>& placements, vec3 subject) {
    const glm::dmat4 to_world = parent_matrix(placements, light.parent);
    const vec3 position = to_world * glm::dvec4(light.position, 1);
    if (light.aimed) return {position, to_world * glm::dvec4(light.target, 1)};
    if (light.type == LightType::point) return {position, subject};
    const vec3 ahead = unit_or(to_world * glm::dvec4(light.direction, 0), vec3(0, -1, 0));
    return {position, position + ahead * max(length(subject - position), 1e-6f)};
}

LightAim swung(LightAim aim, const SceneCamera& view, vec2 angles) {
    SceneCamera lamp;
    lamp.position = aim.position;
    lamp.target = aim.target;
    lamp.up = vertical_of(view);
    if (aim.position != aim.target) orbit(lamp, -angles);
    return {lamp.position, aim.target};
}

LightAim highlighting(LightAim aim, vec3 point, vec3 normal, vec3 sight) {
    return {point + glm::reflect(sight, normal) * length(aim.position - aim.target), point};
}

std::vector<FieldEdit> edits_to_aim(const Scene& scene, const std::vector<Placement>& placements, Index light,
                                    LightAim aim) {
    const SceneLight& own = scene.lights[light];
    const glm::dmat4 to_parent = inverse(parent_matrix(placements, own.parent));
    const glm::dvec3 position = to_parent * glm::dvec4(aim.position, 1);
    const glm::dvec3 target = to_parent * glm::dvec4(aim.target, 1);
    const double step = 1e-3 * length(target - position);
    if (!(step > 0)) return {};
    std::vector<FieldEdit> edits;
    for (const auto& [key, value] : {std::pair("position", tidied(position, step)),
                                     {"target", tidied(target, step)},
                                     {"direction", tidied(normalize(target - position), 1e-4)}}) {
        if (is_relevant(scene, {Section::light, light}, key))
            edits.push_back({{Section::light, light}, find_field(fields_of<SceneLight>(), key), value});
    }
    return edits;
}

}  // namespace blitray
