#include "edit/turntable.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include "edit/navigation.h"
#include "kernels/geometry/shapes.h"
#include "scene/items.h"
#include "scene/sweep.h"

namespace blitray {

std::vector<Index> product_nodes(const Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    NodeBounds bounds;
    std::set<Index> tops;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        const Node& node = scene.nodes[i];
        const Index material = material_of(node, placements[i]);
        if (bounds.of(node, placements[i]).empty() || placements[i].shadow_catcher || node.mesh == sweep_mesh() ||
            (material != kNone && scene.materials[material].glows()))
            continue;
        Index top = i;
        while (scene.nodes[top].parent != kNone) top = scene.nodes[top].parent;
        tops.insert(top);
    }
    return {tops.begin(), tops.end()};
}

Node turntable_for(const Scene& scene, const std::vector<Index>& nodes, int frames_a_turn) {
    if (nodes.empty()) throw Error("there is nothing to turn");
    const std::vector<Placement> placements = place_nodes(scene);
    Node table;
    table.name = "turntable";
    table.parent = scene.nodes[nodes[0]].parent;
    std::set<Item> items;
    for (const Index node : nodes) {
        if (scene.nodes[node].parent != table.parent)
            throw Error(fmt::format("'{}' and '{}' have different parents, and cannot turn together",
                                    scene.nodes[nodes[0]].name, scene.nodes[node].name));
        items.insert({Section::node, node});
    }
    NodeBounds each;
    Bounds bounds;
    for (const Item item : with_descendants(scene, items)) {
        if (item.section == Section::node) bounds.grow(each.of(scene.nodes[item.index], placements[item.index]));
    }
    table.position = inverse(parent_matrix(placements, table.parent)) * glm::dvec4(bounds.center(), 1);
    table.matrix = glm::translate(glm::mat4(1), -table.position);
    // The keys lie outside its frames, so that a shutter is open on the same motion in all of them.
    const auto frames = static_cast<float>(frames_a_turn);
    for (const float frame : {-frames, 2 * frames}) {
        const vec3 angles(0, 360 * frame / frames, 0);
        set_key(table.keyframes, *find_field(fields_of<Node>(), "rotate"), frame, &angles);
    }
    return table;
}

void aim_at_subject(SceneCamera& view, const Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    const vec3 ahead = unit(view.target - view.position);
    NodeBounds each;
    Bounds subject;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Bounds own = each.of(scene.nodes[i], placements[i]);
        if (own.empty() || (!subject.empty() && own.radius() >= subject.radius())) continue;
        const Crossings crossings = cross_box(view.position - own.center(), ahead, 0.5f * (own.high - own.low));
        if (crossings.t_in > 0 && crossings.t_in <= crossings.t_out && crossings.t_in < kFar) subject = own;
    }
    if (!subject.empty()) set_pivot_distance(view, dot(subject.center() - view.position, ahead));
}

}  // namespace blitray
