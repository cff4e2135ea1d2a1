// What shading may need beyond matte surfaces under flat lights. The integrator is compiled for a few masks of these,
// and leaves out the code and the state of the rest.
#pragma once

#include "kernels/math.h"

namespace blitray {

using Features = uint32_t;

enum Feature : Features {
    kGloss = 1 << 0,          // metal, a specular base, a hidden back, or a texture other than colour and alpha
    kSurfaceLights = 1 << 1,  // emitters that are round, or do not glow evenly
    kLayers = 1 << 2,         // coat, sheen, glass and the other rare parameters
    kSolids = 1 << 3,         // paths keep track of what they are inside
    kFog = 1 << 4,
    kBoundaries = 1 << 5,  // shadow rays step through invisible surfaces and panes
    kVisibility = 1 << 6,  // holdouts, and colliders that cast no shadow
    kShadowCatchers = 1 << 7,
    kMovedLights = 1 << 8,  // a large glowing mesh has moved since the light tree was built

    kOwnPixel = 1 << 9,  // one thread takes all of a pixel's samples and keeps their totals, as in a batch

    kMotion = 1 << 10,       // a collider moves or deforms while the shutter is open
    kGuiding = 1 << 11,      // paths follow what the render has learned, or note what it learns from
    kGraphs = 1 << 12,       // node graphs and mixed materials
    kLamps = 1 << 13,        // lamps with a size or a profile
    kCurves = 1 << 14,       // curves, points, and the hair material
    kVolumes = 1 << 15,      // media that vary
    kMovingLight = 1 << 16,  // an emitter or a volume has kMotion, so the time matters to every path
    kSortedLight = 1 << 17,  // the film also has its light by shading pass or by light group
    kCaustics = 1 << 18,     // photons bring the light that mirrors and glass focus
    kPhoton = 1 << 19,       // the path is such a photon
    kRandomWalks = 1 << 20,  // beneath surfaces
};

constexpr Features kMedia = kSolids | kFog;
constexpr Features kRareFeatures = kLayers | kMedia | kBoundaries | kVisibility | kShadowCatchers | kMotion |
                                   kMovingLight | kSortedLight | kCaustics | kRandomWalks;

// The masks that the integrator is compiled for.
constexpr Features kMatteShading = 0;
constexpr Features kBasicShading = kGloss | kSurfaceLights | kMovedLights;
constexpr Features kLayeredShading = kBasicShading | kLayers | kSolids | kBoundaries;  // spares the full one
constexpr Features kGraphFeatures = kGraphs | kLamps;  // a scene has both or neither compiled in, for all its paths
constexpr Features kGraphShading = kBasicShading | kGraphFeatures;
constexpr Features kEffectFeatures = kCurves | kVolumes;                               // likewise
constexpr Features kLargeFeatures = kRareFeatures | kGraphFeatures | kEffectFeatures;  // all that kBasicShading lacks
constexpr Features kFullShading = kBasicShading | kLargeFeatures | kGuiding;
constexpr Features kStillFullShading =
    kFullShading & ~(kEffectFeatures | kMotion | kMovingLight | kSortedLight | kCaustics);
constexpr Features kBatchShading =
    kFullShading & ~(kMotion | kMovingLight | kSortedLight | kCaustics | kGuiding);  // it has no shutter and no film
constexpr Features kPhotonShading = (kFullShading & ~(kSortedLight | kCaustics | kGuiding)) | kPhoton;

// What traversal has to know of, beyond still triangles and shapes.
constexpr Features kTracedFeatures = kCurves | kMotion;

BLITRAY_FN constexpr bool has_any(Features mask, Features wanted) { return (mask & wanted) != 0; }

// A shadow ray from inside a solid that casts no shadow has to find where it leaves that.
constexpr Features with_implied(Features features) {
    return features | (has_any(features, kVisibility) && has_any(features, kSolids) ? kBoundaries : 0U);
}

}  // namespace blitray
