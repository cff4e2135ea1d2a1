// The state of a path between two stages.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/graph/point.h"
#include "kernels/integrator/render_view.h"
#include "kernels/lights/light_tree.h"
#include "kernels/sampling/sampler.h"

namespace blitray {

struct alignas(16) PathWeight {
    vec3 throughput = vec3(1);
    float pdf = 0;  // of the ray's direction; zero where a light sample could not have found it
};

// In place of a pdf, for a ray that leaves a mirror where photons start. Their light samples could have found it.
constexpr float kFoundByPhotons = -1;

// They share a word with the sample's number.
enum PathFlag : uint32_t {
    kHasInterior = 1u << 24,   // PathInterior is in use
    kDiffused = 1u << 25,      // it has had a rough bounce
    kDispersed = 1u << 26,     // it carries one wavelength
    kInSubsurface = 1u << 27,  // it is on a random walk beneath a surface
    kShadowLike = 1u << 28,    // it only looks for light behind colliders that cast no shadow
    kAfterGloss = 1u << 29,    // these two tell graphs of its last bounce
    kAfterTransmission = 1u << 30,
    kThroughGlass = 1u << 31,  // it has only passed smooth glass, and may yet see the backdrop
};

struct alignas(16) PathHistory {
    uint32_t sample_and_flags;
    uint16_t bounces;
    uint16_t steps;       // also counts what is no bounce; numbers the sampler's dimensions
    uint32_t mis_normal;  // Receiver::normal of the last vertex, packed
    uint32_t cone;        // width and spread of the ray cone, as the upper halves of floats
};

// What a surface has where a random walk goes in: a colour, and a radius if that varies. Each gets 16 bits.
class SubsurfaceEntry {
public:
    SubsurfaceEntry() = default;
    BLITRAY_FN SubsurfaceEntry(vec3 color, vec3 radius)
        : bits_(((bit_cast<glm::uvec3>(radius) + 0x8000u) & 0xffff0000u) | glm::uvec3(color * 65535.0f + 0.5f)) {}

    BLITRAY_FN vec3 color() const { return vec3(bits_ & 0xffffu) / 65535.0f; }
    BLITRAY_FN vec3 radius_or(vec3 usual) const {
        return bits_.x >> 16 == 0 ? usual : bit_cast<vec3>(bits_ & 0xffff0000u);
    }

private:
    glm::uvec3 bits_{0};
};

struct alignas(16) PathInterior {
    SolidStack solids;
    SubsurfaceEntry walk;
    float mis_distance = 0;  // from the last vertex to the ray's origin, which has moved on past invisible surfaces
};

// What a path knows from the guide and the photon map.
struct alignas(8) PathAids {
    float worth = 0;            // of light that it finds: one over the noise that its pixel bears. Zero: not known yet
    BFloat16 unguided = 1.0f;   // times its throughput gives what that would be without guided directions
    uint16_t has_gathered = 0;  // photons, at its last vertex that was no mirror
};

// Where some light belongs among the film's sorted layers.
struct LightTag {
    uint16_t diffuse[3] = {};      // the share of each colour that goes to that pass
    uint8_t pass = kEmissionPass;  // which takes the rest
    uint8_t group = 0;
};

struct alignas(16) PathSorting {
    LightTag own, shadow;  // the second is for the light of its last shadow ray
};

// When a part has to be stored between stages. At other times it has its default value.
enum class Kept { always, until_film, after_first_step, with_interior };

// The parts of a path: type, name, the features that need it (none: all scenes do), and when it is kept. Path, a GPU's
// arrays, and their loads and stores all follow from this list. A part is aligned as a GPU reads it.
// clang-format off
#define BLITRAY_PATH_PARTS(PART) \
    PART(Ray,          ray,      0,                    Kept::always) \
    PART(PathLight,    light,    0,                    Kept::until_film) \
    PART(PathHistory,  history,  0,                    Kept::always) \
    PART(PathWeight,   weight,   0,                    Kept::after_first_step) \
    PART(PathInterior, interior, kRareFeatures,        Kept::with_interior) \
    PART(PathAids,     aids,     kGuiding | kCaustics, Kept::after_first_step) \
    PART(PathSorting,  sorting,  kSortedLight,         Kept::until_film)
// clang-format on

BLITRAY_FN constexpr bool needs_part(Features mask, Features of_part) { return of_part == 0 || has_any(mask, of_part); }

struct Path {
#define BLITRAY_MEMBER(Type, name, features, kept) Type name;
    BLITRAY_PATH_PARTS(BLITRAY_MEMBER)
#undef BLITRAY_MEMBER

    BLITRAY_FN bool has(PathFlag flag) const { return (history.sample_and_flags & flag) != 0; }
    BLITRAY_FN void set(PathFlag flag, bool on) {
        history.sample_and_flags = on ? history.sample_and_flags | flag : history.sample_and_flags & ~flag;
    }
    BLITRAY_FN bool from_camera() const { return (ray.key & kRayCamera) != 0; }

    BLITRAY_FN bool keeps(Kept kept, bool is_new) const {
        return kept == Kept::with_interior ? has(kHasInterior) : kept != Kept::after_first_step || !is_new;
    }

    BLITRAY_FN vec2 cone() const {
        return {bit_cast<float>(history.cone << 16), bit_cast<float>(history.cone & 0xffff0000u)};
    }
    BLITRAY_FN void set_cone(vec2 cone) {
        history.cone = bit_cast<uint32_t>(cone.x) >> 16 | (bit_cast<uint32_t>(cone.y) & 0xffff0000u);
    }

    BLITRAY_FN float cone_width_at(float distance) const { return cone().x + cone().y * distance; }

    // For a ray that has gone this far.
    BLITRAY_FN RayFacts facts_at(float distance) const {
        const uint32_t bounced = (has(kAfterGloss) ? kIsGlossyRay : kIsDiffuseRay) |
                                 (has(kAfterTransmission) ? kIsTransmittedRay : kIsReflectedRay) |
                                 (weight.pdf <= 0 ? kIsSingularRay : 0);
        return {from_camera() ? uint32_t{kIsCameraRay} : bounced, history.bounces, distance, cone_width_at(distance),
                time_of(ray.key)};
    }

    BLITRAY_FN Sampler sampler(const PathSettings& settings) const {
        return {settings.seed, light.pixel, history.sample_and_flags % kMaxSamples, history.steps};
    }

    // The vertex that the ray comes from, as a light sample from there saw it.
    BLITRAY_FN Receiver mis_origin() const {
        return {ray.origin - ray.direction * interior.mis_distance,
                history.mis_normal == kNoDirection ? vec3(0) : unpack_direction(history.mis_normal)};
    }
};

}  // namespace blitray
