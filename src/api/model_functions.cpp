// The C functions for models, poses and bounds.
#include <fmt/format.h>

#include "api/scene_store.h"
#include "api/struct_export.h"
#include "kernels/geometry/placement.h"
#include "scene/cameras.h"

using namespace blitray;

blitray_camera_matrices blitray::camera_matrices(const Camera& camera, glm::ivec2 size) {
    const vec4 k = intrinsics_of(camera, size);
    blitray_camera_matrices matrices{{}, {k.x, k.y}, {k.z, k.w}, camera.skew};
    store_rows(matrices.world_to_camera, inverse(flip_y_and_z(camera_to_world(camera))));
    return matrices;
}

blitray_status blitray_add_model(blitray_scene* scene, const char* file, int32_t* root) {
    const auto add = [&](SceneStore& store, Warnings& warnings) {
        put_if_wanted(root, store.add_model(non_null(file, "file"), warnings));
    };
    return with_scene(__func__, scene, add, BLITRAY_BAD_FILE);
}

blitray_status blitray_remove_model(blitray_scene* scene, int32_t root) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) { store.remove_model(root); });
}

blitray_status blitray_add_image(blitray_scene* scene, const char* file, int32_t* index) {
    const auto add = [&](SceneStore& store, Warnings& warnings) {
        put_if_wanted(index, store.add_image(non_null(file, "file"), warnings));
    };
    return with_scene(__func__, scene, add, BLITRAY_BAD_FILE);
}

blitray_status blitray_set_time(blitray_scene* scene, int32_t root, const char* animation, double seconds) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        store.set_time(root, {seconds, animation == nullptr ? "" : animation}, warnings);
    });
}

blitray_status blitray_set_poses(blitray_scene* scene, const int32_t* colliders, int32_t count, const float* poses,
                                 int32_t numbers) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        if (count < 0) throw Error(fmt::format("count is {}", count));
        if (!is_pose(numbers)) throw Error(fmt::format("numbers is {}, but a pose has 7, 12 or 16", numbers));
        require_host_array(colliders, count, "colliders");
        require_host_array(poses, count, "poses");
        store.set_poses({colliders, colliders + count}, {poses, static_cast<size_t>(count) * numbers}, numbers,
                        warnings);
    });
}

blitray_status blitray_get_placements(const blitray_scene* scene, int32_t first, int32_t count,
                                      blitray_placement* placements, size_t size) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_range(first, count, count_in(store.scene(), Section::node), false);
        std::vector<blitray_placement> found;
        for (const Placement& placement : store.placements().subspan(first, count)) {
            found.push_back({{}, placement.instance, placement.instance_id, placement.semantic_id});
            store_rows(found.back().to_world, placement.to_world);
        }
        export_structs<blitray_placement>(found, "blitray_placement", placements, size, "placements");
    });
}

blitray_status blitray_get_bounds(const blitray_scene* scene, int32_t collider, blitray_vec3* low, blitray_vec3* high) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        if (collider != kNone) require_index(collider, count_in(store.scene(), Section::node), "colliders");
        const Bounds bounds = tight_bounds(store.scene(), place_nodes(store.scene()), collider);
        *non_null(low, "low") = {bounds.low.x, bounds.low.y, bounds.low.z};
        *non_null(high, "high") = {bounds.high.x, bounds.high.y, bounds.high.z};
    });
}

blitray_status blitray_frame(blitray_scene* scene, int32_t camera, int32_t collider) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) { store.frame(camera, collider); });
}

blitray_status blitray_get_camera_matrices(const blitray_scene* scene, int32_t camera,
                                           blitray_camera_matrices* matrices, size_t size) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        const Scene& own = store.scene();
        require_index(camera, count_in(own, Section::camera), "cameras");
        const Camera packed = pack_camera(in_world(own.cameras[camera], place_nodes(own)), own.render.size);
        export_structs<blitray_camera_matrices>(std::array{camera_matrices(packed, own.render.size)},
                                                "blitray_camera_matrices", matrices, size, "matrices");
    });
}
