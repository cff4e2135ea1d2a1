// Which cell of the guide a point is in, and where that is kept.
#pragma once

#include "kernels/guide/structs.h"

namespace blitray {

BLITRAY_FN float cell_width(const CellSize& size, vec3 position) {
    const float width = size.width + size.spread * length(position - size.eye);
    return bit_cast<float>(bit_cast<uint32_t>(clamp(1.4142f * width, 1e-30f, 1e30f)) & 0x7f800000u);
}

// The half axis that a normal is nearest to. A medium has none, and a class of its own.
BLITRAY_FN uint32_t normal_class(vec3 normal) {
    const uint32_t axis = largest_axis(absolute(normal));
    const float along = component(normal, axis);
    return along == 0 ? 6 : 2 * axis + (along < 0 ? 1 : 0);
}

BLITRAY_FN CellKey cell_at(const CellSize& size, vec3 position, uint32_t facing) {
    const float width = cell_width(size, position);
    // Off the eye's own planes, in which walls often lie.
    const glm::uvec3 place(glm::clamp((position - size.eye) * (1 / width) + 4096.37f, 0.0f, 8192.0f));
    const uint32_t key = place.x * 0x9e3779b1u + place.y * 0x85ebca77u + place.z * 0xc2b2ae3du +
                         ((bit_cast<uint32_t>(width) >> 20) + facing) * 0x27d4eb2fu;
    return hash(key) | 1;
}

// A point teaches a cell up to a quarter of a width away along its surface, so that each cell knows of what lies at its
// edges.
BLITRAY_FN CellKey cell_near(const CellSize& size, vec3 position, vec3 normal, uint32_t random_bits) {
    const vec3 shift = vec3(glm::uvec3(random_bits, random_bits >> 10, random_bits >> 20) & 1023u) / 1024.0f - 0.5f;
    return cell_at(size, position + (shift - normal * dot(shift, normal)) * (0.5f * cell_width(size, position)),
                   normal_class(normal));
}

// A cell has the slot that its key names, or one of the next few. If they are all taken, nothing is learned there.
constexpr uint32_t kSlotsOfCell = 8;

BLITRAY_FN uint32_t slot_of(CellKey key, uint32_t attempt, size_t slots) {
    return (key / 2 + attempt) & static_cast<uint32_t>(slots - 1);
}

BLITRAY_FN GuideCell known_cell(const GuideView& guide, CellKey key) {
    BLITRAY_NO_UNROLL
    for (uint32_t attempt = 0; attempt < kSlotsOfCell; ++attempt) {
        const GuideCell cell = fetch(guide.cells[slot_of(key, attempt, guide.cells.size())]);
        if (cell.key == key || cell.key == 0) return cell;
    }
    return {};
}

}  // namespace blitray
