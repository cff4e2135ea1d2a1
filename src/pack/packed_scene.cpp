#include "pack/packed_scene.h"
#include "kernels/tables.h"

namespace blitray {

TriangleCorners packed_corners(const PackedScene& packed, size_t triangle) {
    const auto at = [&](int c) { return to_vec3(packed.vertices[packed.triangles[triangle].vertices[c]].position); };
    return {at(0), at(1), at(2)};
}

std::vector<SceneBuffer> buffers_of(const PackedScene& packed) {
    static const std::vector<ShadingTables> tables(1, shading_tables());
    return {{"colliders", packed.colliders, &SceneView::colliders},
            {"collider names", packed.collider_names, &SceneView::collider_names},
            {"collider labels", packed.collider_labels, &SceneView::collider_labels},
            {"materials", packed.materials, &SceneView::materials},
            {"texture structs", packed.textures, &SceneView::textures},
            {"vertices", packed.vertices, &SceneView::vertices},
            {"second UVs", packed.second_uvs, &SceneView::second_uvs},
            {"triangles", packed.triangles, &SceneView::triangles},
            {"planes", packed.planes, &SceneView::planes},
            {"lights", packed.lights, &SceneView::lights},
            {"suns", packed.suns, &SceneView::suns},
            {"light tree", packed.light_tree, &SceneView::light_tree},
            {"moved lights", packed.moved_lights, &SceneView::moved_lights},
            {"light powers", packed.light_power, &SceneView::light_power},
            {"environment distribution", packed.environment_cdf, &SceneView::environment_cdf},
            {"graphs", packed.graph_words, &SceneView::graph_words},
            {"attributes", packed.attributes, &SceneView::attributes},
            {"curves", packed.curve_points, &SceneView::curve_points},
            {"motions", packed.motions, &SceneView::motions},
            {"camera poses", packed.camera_poses, &SceneView::camera_poses},
            {"volumes", packed.volumes, &SceneView::volumes},
            {"volume tree", packed.volume_tree, &SceneView::volume_tree},
            {"light groups", packed.light_groups, &SceneView::light_groups},
            {"shading tables", tables, &SceneView::tables}};
}

}  // namespace blitray
