// Media that vary: delta and ratio tracking over a grid of local majorants (Novak et al. 2018). Each volume is tracked
// alone, since the chances of passing those that overlap multiply.
#pragma once

#include "kernels/graph/interpreter.h"
#include "kernels/media/solids.h"
#include "kernels/shading/alpha.h"

namespace blitray {

// Numbers that need not be stratified, from a linear congruential generator.
class RandomStream {
public:
    BLITRAY_FN explicit RandomStream(uint32_t seed) : state_(seed) {}

    BLITRAY_FN float next() {
        state_ = state_ * 747796405u + 2891336453u;
        return to_unit_float((state_ ^ state_ >> 15) * 0x846ca68bu);
    }

private:
    uint32_t state_;
};

// The volumes whose boxes a ray meets, and which are there for it.
class VolumesAlongRay {
public:
    // `kind` is kVolumeGlows or zero.
    BLITRAY_FN VolumesAlongRay(const SceneView& scene, const SolidStack& solids, const Ray& ray, uint32_t kind = 0)
        : scene_(scene), solids_(solids), ray_(ray), kind_(kind) {}

    // None after the last. The ray goes as far as `end`.
    BLITRAY_FN int32_t next(float end) {
        while (place_ < scene_.volume_tree.size()) {
            const VolumeNode node = fetch(scene_.volume_tree[place_]);
            const vec3 low = to_vec3(node.low);
            const vec3 high = to_vec3(node.high);
            const Crossings box = cross_box(ray_.origin - 0.5f * (low + high), ray_.direction, 0.5f * (high - low));
            const bool is_met = box.t_out > 0 && box.t_in < end;
            place_ = is_met ? place_ + 1 : node.next;
            if (is_met && node.volume != kNone && is_there(scene_.volumes[node.volume], box.t_in <= 0))
                return node.volume;
        }
        return kNone;
    }

private:
    // A path knows a solid by its material. Of the colliders that share one, it is in the first whose box it starts in.
    BLITRAY_FN bool is_there(const Volume& volume, bool starts_in_box) {
        const Collider& collider = scene_.colliders[volume.collider];
        if ((volume.flags & kVolumeGlows) != kind_ || hidden_from(collider, ray_.key)) return false;
        const bool is_enclosed = (volume.flags & kVolumeEnclosed) != 0;
        if (solids_.empty()) return !is_enclosed;
        if (scene_.materials[solids_.filling(scene_)].medium.priority >
            scene_.materials[collider.material].medium.priority)
            return false;
        if (!is_enclosed) return true;
        if (!starts_in_box || !solids_.holds(collider.material) || given_.holds(collider.material)) return false;
        given_ = given_.crossed(collider.material, true);
        return true;
    }

    const SceneView& scene_;
    const SolidStack& solids_;
    const Ray& ray_;
    uint32_t kind_;
    SolidStack given_;
    uint32_t place_ = 0;
};

BLITRAY_COLD_FN vec3 volume_graph_value(const SceneView& scene, int32_t collider, int32_t program, vec3 position,
                                        float time) {
    Surface surface{};
    surface.position = position;
    surface.color = vec4(1);
    return graph_radiance({scene, surface, collider, kMissed, vec3(0, 0, 1), {0, 0, 0, 0, time}}, program);
}

// The tentative collisions of a ray with one volume, in order. They are the same up to any end.
template <Features Mask>
class Tracker {
public:
    float distance = 0;
    float majorant = 0;
    RandomStream random;

    BLITRAY_FN Tracker(const SceneView& scene, int32_t index, const Ray& ray, float end, uint32_t seed)
        : random(hash(seed, index)), scene_(scene), volume_(scene.volumes[index]), ray_(ray) {
        if (has_any(Mask, kMovingLight) && scene.has(kMovingLight)) {
            enter(collider_at(scene, volume_.collider, time_of(ray.key)), end);
        } else {
            enter(scene.colliders[volume_.collider], end);
        }
    }

    BLITRAY_FN const Material& material() const {
        return scene_.materials[scene_.colliders[volume_.collider].material];
    }

    // Goes to the next one, if there is any.
    BLITRAY_FN bool advance() {
        for (float depth = -logf(1 - random.next()); along_ < length_ && steps_ < kMostSteps; ++steps_) {
            const float exit = min(enter_cell(), length_);
            const float thickness = majorant * (exit - along_);
            if (depth < thickness) {
                along_ += depth / majorant;
                distance = start_ + along_;
                ++steps_;
                return true;
            }
            depth -= thickness;
            along_ = exit;
        }
        return false;
    }

    // Whether it has given up, and the volume counts as opaque.
    BLITRAY_FN bool is_stuck() const { return steps_ >= kMostSteps; }

    // Over the majorant.
    BLITRAY_FN vec3 real_share() const {
        const VaryingMedium& medium = material().volume;
        const vec3 density = medium.grid != kNone
                                 ? grid_value_within(scene_, volume_.majorants, origin_ + direction_ * along_)
                                 : graph_value(medium.density);
        return glm::clamp(to_vec3(medium.extinction) * density / majorant, 0.0f, 1.0f);
    }

    // 1 without a program.
    BLITRAY_FN vec3 graph_value(int32_t program) const {
        if (!has_any(Mask, kGraphs) || program == kNone) return vec3(1);
        return volume_graph_value(scene_, volume_.collider, program, ray_.origin + ray_.direction * distance,
                                  time_of(ray_.key));
    }

private:
    static constexpr uint32_t kMostSteps = 1 << 16;

    BLITRAY_FN void enter(const Collider& collider, float end) {
        const GridRef& grid = volume_.majorants;
        origin_ = transform_point(grid.to_voxels, point_to_object(collider, ray_.origin));
        direction_ = Matrix3(grid.to_voxels, 4) * (linear_to_object(collider) * ray_.direction);
        const vec3 low = to_vec3(grid.low);
        const vec3 high = to_vec3(grid.high);
        Crossings inside = cross_box(origin_ - 0.5f * (low + high), direction_, 0.5f * (high - low));
        if ((volume_.flags & kVolumeEnclosed) == 0) {
            const Crossings shape = cross_shape(collider, ray_.origin, ray_.direction);
            inside = {max(inside.t_in, shape.t_in), min(inside.t_out, shape.t_out)};
        }
        start_ = max(inside.t_in, 0);
        length_ = min(inside.t_out, end) - start_;
        origin_ += direction_ * start_;
        per_voxel_ = 1 / max_component(absolute(direction_));
    }

    // Sets the majorant, and returns where the cell ends. A block that is thin all through is crossed in one step.
    BLITRAY_FN float enter_cell() {
        constexpr float kNudge = 1.0f / 128;  // of a voxel, into the cell that the ray is about to cross
        const vec3 ahead(copysignf(1, direction_.x), copysignf(1, direction_.y), copysignf(1, direction_.z));
        const GridPlace place(scene_, volume_.majorants, origin_ + direction_ * along_ + ahead * kNudge);
        const bool is_coarse =
            place.block().start == 0 || place.block().most * volume_.majorant_scale * per_voxel_ * kBlockSide < 2;
        majorant = max((is_coarse ? place.block() : place.brick()).most, 0) * volume_.majorant_scale;
        const uint32_t side = is_coarse ? kBlockSide : kBrickSide;
        const vec3 corner = vec3(place.voxel() & (0 - side)) + glm::max(ahead, 0.0f) * static_cast<float>(side);
        const vec3 exits = absolute((corner - origin_) / direction_);
        return max(min(exits.x, min(exits.y, min(exits.z, kFar))), along_ + 0.5f * kNudge * per_voxel_);
    }

    const SceneView& scene_;
    const Volume& volume_;
    const Ray& ray_;
    vec3 origin_, direction_;  // among the voxels, from where it enters
    float per_voxel_;
    float start_, length_;
    float along_ = 0;
    uint32_t steps_ = 0;
};

// An estimate whose mean is exact. Its random numbers come from the ray's own bits.
template <Features Mask>
BLITRAY_FN vec3 volume_transmittance(const SceneView& scene, const SolidStack& solids, const Ray& ray, float end) {
    constexpr float kFaintest = 0.25f;  // below which roulette ends it
    const glm::uvec3 bits = bit_cast<glm::uvec3>(ray.origin) * 0x2c1b3c6du + bit_cast<glm::uvec3>(ray.direction);
    const uint32_t seed = hash(hash(hash(ray.key, bits.x), bits.y), bits.z);
    vec3 left(1);
    VolumesAlongRay volumes(scene, solids, ray);
    for (int32_t index = volumes.next(end); index != kNone; index = volumes.next(end)) {
        Tracker<Mask> tracker(scene, index, ray, end, seed);
        while (tracker.advance()) {
            left *= 1.0f - tracker.real_share();
            if (const float chance = max_component(left) / kFaintest; chance < 1) {
                if (!(tracker.random.next() < chance)) return vec3(0);
                left /= chance;
            }
        }
        if (tracker.is_stuck()) return vec3(0);
    }
    return left;
}

// A ray's way through the volumes, which ends at the first real collision.
struct VolumeFlight {
    float distance;
    vec3 weight = vec3(1);   // of a collision, it has the albedo
    int32_t volume = kNone;  // that it has collided with
    float anisotropy = 0;
};

struct FlightDraws {
    uint32_t seed;
    float stratified;  // decides the collisions with the first volume that is met
};

// Collisions are real as often as the colours that the path carries would have it (Kutz et al. 2017).
template <Features Mask>
BLITRAY_FN VolumeFlight track(const SceneView& scene, int32_t index, const Ray& ray, float end, vec3 throughput,
                              FlightDraws draws, bool is_first) {
    Tracker<Mask> tracker(scene, index, ray, end, draws.seed);
    float u = is_first ? draws.stratified : tracker.random.next();
    vec3 weight(1);
    while (tracker.advance()) {
        const vec3 real = tracker.real_share();
        const vec3 carried = throughput * weight;
        const float chance = average(carried * real) / max(average(carried), 1e-30f);
        if (choose(u, chance)) {
            const Material& material = tracker.material();
            const vec3 albedo =
                glm::min(to_vec3(material.volume.albedo) * tracker.graph_value(material.volume.color), 1.0f);
            return {tracker.distance, weight * real * albedo / chance, index, material.medium.anisotropy};
        }
        weight *= (1.0f - real) / (1 - chance);
    }
    return {end, tracker.is_stuck() ? vec3(0) : weight};
}

// The same draws give the same way up to a nearer end.
template <Features Mask>
BLITRAY_FN VolumeFlight fly_through_volumes(const SceneView& scene, const SolidStack& solids, const Ray& ray, float end,
                                            vec3 throughput, FlightDraws draws) {
    VolumeFlight nearest{end};
    vec3 passed(1);  // the weight of the others
    // A collision cuts short the ways that came before it. If those had any weight, they are tracked again.
    for (bool is_stale = true; is_stale;) {
        is_stale = false;
        passed = vec3(1);
        VolumesAlongRay volumes(scene, solids, ray);
        int met = 0;
        for (int32_t index = volumes.next(kFar); index != kNone; index = volumes.next(kFar), ++met) {
            if (index == nearest.volume) continue;
            const VolumeFlight own = track<Mask>(scene, index, ray, nearest.distance, throughput, draws, met == 0);
            if (own.volume != kNone && own.distance < nearest.distance) {
                is_stale |= met > 0;
                nearest = own;
            } else if (own.volume == kNone) {
                passed *= own.weight;
            }
        }
    }
    nearest.weight *= passed;
    return nearest;
}

// All that the volumes give off along a ray, put at one point that is chosen by its share.
struct VolumeGlow {
    vec3 radiance = vec3(0);
    float distance = 0;
    int32_t volume = kNone;
};

template <Features Mask>
BLITRAY_FN VolumeGlow glow_along(const SceneView& scene, const SolidStack& solids, const Ray& ray, float end,
                                 uint32_t seed) {
    VolumeGlow glow;
    float total = 0;
    VolumesAlongRay volumes(scene, solids, ray, kVolumeGlows);
    for (int32_t index = volumes.next(end); index != kNone; index = volumes.next(end)) {
        for (Tracker<Mask> tracker(scene, index, ray, end, seed); tracker.advance();) {
            const vec3 radiance = tracker.graph_value(tracker.material().volume.emission) / tracker.majorant;
            total += average(radiance);
            if (tracker.random.next() * total < average(radiance))
                glow = {radiance / average(radiance), tracker.distance, index};
        }
    }
    glow.radiance *= total;
    return glow;
}

}  // namespace blitray
