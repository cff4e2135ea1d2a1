// The flat triangles of a packed scene in Embree, watertight and with its best tree.
#pragma once

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "kernels/bvh/traversal.h"
#include "pack/packed_scene.h"

namespace blitray::testing {

class EmbreeScene {
public:
    explicit EmbreeScene(const PackedScene& packed) : device_(rtcNewDevice(nullptr)), scene_(rtcNewScene(device_)) {
        RTCGeometry mesh = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, packed.vertices.data(), 0,
                                   sizeof(Vertex), packed.vertices.size());
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, packed.triangles.data(), 0,
                                   sizeof(Triangle), packed.triangles.size());
        rtcSetGeometryBuildQuality(mesh, RTC_BUILD_QUALITY_HIGH);
        rtcCommitGeometry(mesh);
        rtcAttachGeometry(scene_, mesh);
        rtcReleaseGeometry(mesh);
        rtcSetSceneFlags(scene_, RTC_SCENE_FLAG_ROBUST);
        rtcSetSceneBuildQuality(scene_, RTC_BUILD_QUALITY_HIGH);
        rtcCommitScene(scene_);
    }
    EmbreeScene(const EmbreeScene&) = delete;
    EmbreeScene& operator=(const EmbreeScene&) = delete;
    ~EmbreeScene() {
        rtcReleaseScene(scene_);
        rtcReleaseDevice(device_);
    }

    Hit trace(const Ray& ray, Query kind = Query::closest_hit) const {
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
        kind == Query::any_hit ? rtcOccluded1(scene_, &query.ray) : rtcIntersect1(scene_, &query);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        kind == Query::any_hit ? rtcOccluded1(scene_, &context, &query.ray) : rtcIntersect1(scene_, &context, &query);
#endif
        if (query.ray.tfar < 0) return {0, 0, 0, 0, kNone};
        if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID) return no_hit(ray.t_max);
        return {query.ray.tfar, query.hit.u, query.hit.v, query.hit.primID, kNone};
    }

private:
    RTCDevice device_;
    RTCScene scene_;
};

}  // namespace blitray::testing
