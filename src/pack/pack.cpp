#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include "pack/environment.h"
#include "pack/geometry.h"
#include "pack/lights.h"
#include "pack/materials.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

vec3 camera_position(const SceneCamera& camera, const std::vector<Placement>& placements) {
    return parent_matrix(placements, camera.parent) * glm::dvec4(camera.position, 1);
}

Camera pack_camera(const Scene& scene, const std::vector<Placement>& placements) {
    const SceneCamera& camera = scene.cameras.at(active_camera(scene));
    const glm::dmat3 linear(parent_matrix(placements, camera.parent));
    const glm::dvec3 to_target = linear * (glm::dvec3(camera.target) - glm::dvec3(camera.position));
    if (!(length(to_target) > 0))
        throw Error(camera.origin,
                    fmt::format("camera '{}' has its position and target in the same place", camera.name));
    const vec3 back = -normalize(to_target);
    // Looking along `up` is common enough, and then the top of the picture is -Z.
    const vec3 right = unit_or(cross(unit_or(linear * glm::dvec3(camera.up), vec3(0)), back),
                               unit_or(cross(vec3(0, 0, -1), back), vec3(1, 0, 0)));
    return {camera.projection,
            camera_position(camera, placements),
            {camera.mirrored ? -right : right, cross(back, right), back},
            half_picture(camera, scene.render.size),
            camera.aperture,
            camera.focus > 0 ? camera.focus : static_cast<float>(length(to_target))};
}

Fog pack_fog(const Scene& scene, const std::vector<Placement>& placements) {
    Fog fog;
    if (scene.fog.absorption + scene.fog.scattering == vec3(0)) return fog;
    store(fog.medium.absorption, scene.fog.absorption);
    store(fog.medium.scattering, scene.fog.scattering);
    fog.medium.anisotropy = scene.fog.anisotropy;
    const Bounds bounds = scene_bounds(scene, placements);
    store(fog.center, bounds.center());
    fog.radius = scene.fog.radius;
    if (fog.radius > 0) return fog;
    fog.radius = bounds.radius();
    for (const SceneCamera& camera : scene.cameras)
        fog.radius = max(fog.radius, length(camera_position(camera, placements) - bounds.center()));
    fog.radius = fog.radius > 0 ? 2 * fog.radius : 1;
    return fog;
}

PathSettings pack_settings(const RenderSettings& r) {
    return {static_cast<uint32_t>(r.seed),
            static_cast<uint32_t>(r.bounces),
            r.filter,
            r.light_sampling,
            r.light_selection,
            r.backdrop,
            r.backdrop_color,
            r.clamp,
            r.roughen,
            r.mipmaps};
}

void note_features(PackedScene& packed) {
    SceneConstants& constants = packed.constants;
    constants.has_extended_shading = constants.fog.radius > 0;
    for (const Collider& collider : packed.colliders) {
        const uint32_t flags = packed.materials[collider.material].flags;
        constants.has_boundaries |= (flags & BLITRAY_MATERIAL_BOUNDARY) != 0;
        constants.has_extended_shading |=
            (flags & BLITRAY_MATERIAL_EXTENDED) != 0 || (collider.flags & kExtendedColliderFlags) != 0;
        constants.has_solids |= (flags & BLITRAY_MATERIAL_SOLID) != 0;
        constants.has_shadow_catchers |= (collider.flags & BLITRAY_COLLIDER_SHADOW_CATCHER) != 0;
    }
}

}  // namespace

uint64_t PackedScene::triangle_count() const {
    uint64_t count = 0;
    for (const Collider& collider : colliders) count += collider.triangle_count;
    return count;
}

PackedScene pack_scene(const Scene& scene, Warnings& warnings) {
    const std::vector<Placement> placements = place_nodes(scene);
    PackedScene packed;
    packed.size = scene.render.size;
    packed.settings = pack_settings(scene.render);
    packed.camera = pack_camera(scene, placements);
    packed.constants.fog = pack_fog(scene, placements);

    TexturePacker textures(scene.render.mipmaps);
    packed.materials = pack_materials(scene, textures, warnings);
    const float environment_irradiance = pack_environment(scene.environment, textures, packed);
    tbb::parallel_invoke([&] { textures.write(packed); }, [&] { pack_geometry(scene, placements, packed); });
    pack_lights(scene, placements, environment_irradiance, packed);
    note_features(packed);
    validate(packed);
    return packed;
}

}  // namespace blitray
