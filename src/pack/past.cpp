#include "pack/past.h"

#include <unordered_map>

#include "kernels/geometry/placement.h"
#include "scene/cameras.h"
#include "scene/items.h"

namespace blitray {
namespace {

// A mesh that has been subdivided moves only as a whole.
bool has_deformed(const Node& now, const Node& before, const Collider& collider) {
    return collider.shape == ShapeKind::mesh && before.mesh != nullptr && before.mesh != now.mesh &&
           before.mesh->triangles.size() == collider.triangle_count;
}

}  // namespace

PackedPast pack_past(const Scene& now, const Scene& before, const PackedScene& packed) {
    const std::vector<Placement> placed_now = place_nodes(now);
    const std::vector<Placement> placed_before = place_nodes(before);
    const SceneCamera& camera = now.cameras[active_camera(now)];
    const std::optional<Item> same = find_item(before, Section::camera, camera.name);
    PackedPast past{};
    past.camera = pack_camera(
        same ? in_world(before.cameras[same->index], placed_before) : in_world(camera, placed_now), now.render.size);

    std::unordered_map<std::string_view, Index> earlier;
    for (Index i = 0; i < std::ssize(before.nodes); ++i) earlier[before.nodes[i].name] = i;
    for (const Index node : packed.collider_nodes) {
        ColliderPast& own = past.colliders.emplace_back(ColliderPast{{}, kNone, {}});
        store_rows(own.from_now, glm::dmat4(1));
        const auto found = node == kNone ? earlier.end() : earlier.find(now.nodes[node].name);
        if (found == earlier.end()) continue;
        const glm::dmat4& is = placed_now[node].to_world;
        const glm::dmat4& was = placed_before[found->second].to_world;
        if (was != is && is_invertible(is)) store_rows(own.from_now, was * inverse(is));
        if (!has_deformed(now.nodes[node], before.nodes[found->second], packed.colliders[past.colliders.size() - 1]))
            continue;
        const Mesh& mesh = *before.nodes[found->second].mesh;
        own.first_corner = static_cast<int32_t>(past.corners.size());
        for (const glm::uvec3& triangle : mesh.triangles) {
            for (int c = 0; c < 3; ++c) past.corners.emplace_back(was * glm::dvec4(mesh.positions[triangle[c]], 1));
        }
    }
    return past;
}

}  // namespace blitray
