// Holds the CPU's hits to Embree's.
#include "scene/hierarchy.h"
#include "tests/support/embree_scene.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

void expect_embrees_hits(const Scene& scene) {
    const Bounds bounds = scene_bounds(scene, place_nodes(scene));
    Random random(1);
    const std::vector<Ray> rays = random_rays(random, 200000, bounds.center(), 0.5f * (bounds.high - bounds.low));
    const PackedScene packed = pack(scene);
    const std::vector<Hit> hits = trace(cpu(), packed, rays);
    const EmbreeScene embree(packed);
    // Coincident triangles tie, so hits are compared by the point that their triangle and weights give.
    const auto point_of = [&](const Hit& hit) {
        if (!hit.found()) return vec3(0);
        const auto corner = [&](int c) {
            return to_vec3(packed.vertices[packed.triangles[hit.primitive].vertices[c]].position);
        };
        return interpolate(corner(0), corner(1), corner(2), {hit.u, hit.v});
    };
    size_t different = 0;
    size_t found = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
        const Hit expected = embree.trace(rays[i]);
        const float apart =
            max(fabsf(hits[i].t - min(expected.t, rays[i].t_max)), length(point_of(hits[i]) - point_of(expected)));
        different += apart > 1e-4f * bounds.radius() ? 1 : 0;
        found += expected.found() ? 1 : 0;
    }
    EXPECT_LE(different, 4U) << "within rounding of a silhouette, either answer is right";
    EXPECT_GT(found, rays.size() / 4);
}

TEST(Embree, AgreesOnRandomTriangles) {
    Random random(2);
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(triangle_soup(random, 20000)));
    expect_embrees_hits(scene);
}

TEST(Embree, AgreesOnSponza) {
    SKIP_WITHOUT_DATA();
    Warnings ignored;
    Loading loading(ignored);
    Scene scene = import_model(data_folder() / "scenes/sponza/sponza.gltf", {}, loading);
    for (SceneMaterial& material : scene.materials) material = {};
    expect_embrees_hits(scene);
}

}  // namespace
}  // namespace blitray::testing
