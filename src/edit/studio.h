// Softboxes, grounds and whole studios, made to fit a subject. Each function returns the name of what it has added.
#pragma once

#include "edit/draft.h"
#include "scene/hierarchy.h"

namespace blitray {

// Where a subject stands, and from where it is seen.
struct Stage {
    // Of these nodes or, without any, of the scene's product.
    Stage(const Scene& scene, std::vector<Index> nodes, const SceneCamera& view);

    glm::dmat4 to_world{1};  // from a space with the subject's middle at the origin, +Y up and the camera towards +Z
    float radius = 1;
    float floor = 0;  // the height of the subject's lowest point there
};

// An area light that shines on the subject from beside the camera.
std::string add_softbox(Draft& draft, const Stage& stage);

enum class Ground { none, plane, shadow, sweep };
std::string add_ground(Draft& draft, const Stage& stage, Ground ground);

struct Softbox {
    const char* name;
    float azimuth, elevation;  // in degrees, to the right of the camera and up
    vec2 size;                 // in radii of the subject
    float irradiance;
    float temperature = 0;
};

struct Studio {
    const char* name;
    std::vector<Softbox> lights;
    float surround;  // the radiance of all the rest
    Ground ground;
    float ground_color = 0.8f;
    const char* backdrop = nullptr;  // an exact colour
};

const std::vector<Studio>& studios();

// Its parts lie in one group, which takes the place of the last studio's.
std::string add_studio(Draft& draft, const Stage& stage, const Studio& studio);

}  // namespace blitray
