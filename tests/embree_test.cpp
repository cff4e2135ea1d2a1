// Holds the CPU's hits to Embree's.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "scene/hierarchy.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

class EmbreeScene {
public:
    explicit EmbreeScene(const PackedScene& packed) : device_(rtcNewDevice(nullptr)), scene_(rtcNewScene(device_)) {
        RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, packed.vertices.data(), 0,
                                   sizeof(Vertex), packed.vertices.size());
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, packed.triangles.data(), 0,
                                   sizeof(Triangle), packed.triangles.size());
        rtcCommitGeometry(mesh);
        rtcAttachGeometry(scene_, mesh);
        rtcReleaseGeometry(mesh);
        rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_ROBUST);
        rtcCommitScene(scene_);
    }
    EmbreeScene(const EmbreeScene&) = delete;
    EmbreeScene& operator=(const EmbreeScene&) = delete;
    ~EmbreeScene() {
        rtcReleaseScene(scene_);
        rtcReleaseDevice(device_);
    }

    Hit trace(const Ray& ray) const {
        RTCRayHit query{};
        query.ray = {ray.origin.x,
                     ray.origin.y,
                     ray.origin.z,
                     0,
                     ray.direction.x,
                     ray.direction.y,
                     ray.direction.z,
                     0,
                     min(ray.t_max, 1e17f),
                     ~0u,
                     0,
                     0};
        query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
#if RTC_VERSION_MAJOR >= 4
        rtcIntersect1(scene_, &query);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        rtcIntersect1(scene_, &context, &query);
#endif
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return no_hit(ray.t_max);
        return {query.ray.tfar, query.hit.u, query.hit.v, query.hit.primID, BLITRAY_NONE};
    }

private:
    RTCDevice device_;
    RTCScene scene_;
};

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
    Scene scene = import_model(data_folder() / "scenes/sponza/sponza.gltf", {}, ignored);
    for (SceneMaterial& material : scene.materials) material = {};
    expect_embrees_hits(scene);
}

}  // namespace
}  // namespace blitray::testing
