// Photons are summed in squares as they land, so a look-up takes the same time however many there are. Sums are
// integers, and a slot has its whole key, so the map does not depend on the order of threads.
#pragma once

#include "kernels/caustics/structs.h"

namespace blitray {

struct PhotonSquare {
    AtomicWord key;
    float width;
    float cosine;  // the square of its width over its area
};

constexpr float kUnitOfIrradiance = 0x1p-28f;

// A surface is cut into squares as it is seen along the axis that is nearest to its normal. Its depth along that axis
// is taken at the square's centre, where it is the same for all points of a plane.
BLITRAY_FN PhotonSquare square_at(const PhotonMap& map, vec3 position, vec3 normal) {
    const float wanted = clamp(map.width + map.spread * length(position - map.eye), 1e-15f, 1e15f);
    const float level = floorf(log2f(wanted) + map.shift.w);
    const float width = exp2f(level + 0.5f - map.shift.w);
    const vec3 turned = map.axes.to_local(normal);
    const uint32_t axis = largest_axis(absolute(turned));
    const auto depth_last = [&](vec3 v) {
        return axis == 0 ? vec3(v.y, v.z, v.x) : (axis == 1 ? vec3(v.z, v.x, v.y) : v);
    };
    const vec3 n = depth_last(turned);
    const vec3 p = depth_last(map.axes.to_local(position - map.eye)) / width + vec3(map.shift);
    const vec2 corner = glm::floor(vec2(p));
    constexpr float kThickness = 4;  // in widths
    const float depth = (p.z - dot(vec2(n), corner + 0.5f - vec2(p)) / n.z) / kThickness + map.shift.z;
    const glm::uvec3 place(glm::ivec3(glm::clamp(vec3(corner, floorf(depth)), -1e9f, 1e9f)));
    const auto kind = static_cast<uint32_t>(level + 64) * 8 + 2 * axis + (n.z < 0 ? 1 : 0);
    return {AtomicWord{kind} << 54 | AtomicWord{place.x & 0x3ffffu} << 36 | AtomicWord{place.y & 0x3ffffu} << 18 |
                (place.z & 0x3ffffu),
            width, fabsf(n.z)};
}

BLITRAY_FN size_t first_slot(const PhotonMap& map, AtomicWord key) {
    return hash(hash(static_cast<uint32_t>(key)), static_cast<uint32_t>(key >> 32)) & (map.cells.size() - 1);
}

// It stands for all the photons of its square in what cannot be summed (Hachisuka and Jensen 2010).
struct ChosenPhoton {
    static constexpr uint32_t kMostBounces = 255;

    vec3 from;
    uint32_t bounces;
    uint32_t light_group;

    // Of several, the one with the largest word has been chosen in proportion to its power.
    BLITRAY_FN AtomicWord word(float power, float u) const {
        const uint32_t priority = bit_cast<uint32_t>(power / max(-logf(1 - u), 1e-9f)) >> 11;
        return AtomicWord{priority} << 44 | AtomicWord{light_group << 8 | bounces} << 32 | pack_direction(from);
    }

    BLITRAY_FN static ChosenPhoton of(AtomicWord word) {
        const auto upper = static_cast<uint32_t>(word >> 32);
        return {unpack_direction(static_cast<uint32_t>(word)), upper & 255u, upper >> 8 & 15u};
    }
};

struct Landing {
    vec3 position;
    vec3 normal;  // on the side that the photon came from
    vec3 power{0};
    ChosenPhoton photon;
};

BLITRAY_FN void add_photon(const PhotonMap& map, const Landing& landing, float u) {
    const auto [key, width, cosine] = square_at(map, landing.position, landing.normal);
    size_t slot = first_slot(map, key);
    for (AtomicWord owner = 0; (owner = set_if_zero(map.cells[slot].key, key)) != 0 && owner != key;)
        slot = (slot + 1) & (map.cells.size() - 1);
    PhotonCell& cell = map.cells[slot];
    BLITRAY_UNROLL
    for (int i = 0; i < 3; ++i)
        fetch_and_add(cell.flux[i],
                      static_cast<AtomicWord>(clamp(landing.power[i] / square(width) / kUnitOfIrradiance, 0, 0x1p58f)));
    raise_to(cell.chosen, landing.photon.word(average(landing.power), u));
}

struct Gathered {
    vec3 irradiance{0};
    ChosenPhoton photon{};
};

BLITRAY_COLD_FN Gathered gather_photons(const PhotonMap& map, vec3 position, vec3 normal) {
    const auto [key, width, cosine] = square_at(map, position, normal);
    for (size_t slot = first_slot(map, key); map.cells[slot].key != 0; slot = (slot + 1) & (map.cells.size() - 1)) {
        const PhotonCell& cell = map.cells[slot];
        if (cell.key == key)
            return {vec3(cell.flux[0], cell.flux[1], cell.flux[2]) * (kUnitOfIrradiance * cosine),
                    ChosenPhoton::of(cell.chosen)};
    }
    return {};
}

}  // namespace blitray
