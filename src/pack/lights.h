// The lists of lights, and how light samples are shared among them.
#pragma once

#include "pack/environment.h"
#include "scene/hierarchy.h"

namespace blitray {

Light make_sun(vec3 direction, vec3 irradiance, float diameter_degrees);

// Builds the light tree again only if a light or an emitter has changed.
class LightPacker {
public:
    // Needs the materials and meshes packed. Sets each emitter's first_light in `colliders`, which are not yet
    // those of `packed`.
    void pack(const Scene& scene, const std::vector<Placement>& placements, const PackedEnvironment& environment,
              std::vector<Collider>& colliders, PackedScene& packed, PackChanges& changes);

private:
    std::string built_from_;                           // the bytes of all that the tree depends on
    std::vector<std::shared_ptr<const void>> assets_;  // held, since their addresses are among those bytes
};

}  // namespace blitray
