// What nodes inherit from their ancestors, and where that puts them.
#pragma once

#include <unordered_map>
#include "scene/scene.h"
#include "scene/variants.h"

namespace blitray {

struct Bounds {
    vec3 low{kFar};
    vec3 high{-kFar};

    bool empty() const { return low.x > high.x; }
    vec3 center() const { return empty() ? vec3(0) : 0.5f * (low + high); }
    float radius() const { return empty() ? 0 : 0.5f * length(high - low); }
    vec3 corner(int i) const {
        return {(i & 1) != 0 ? high.x : low.x, (i & 2) != 0 ? high.y : low.y, (i & 4) != 0 ? high.z : low.z};
    }

    void grow(vec3 point) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    void grow(const Bounds& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
};

Bounds transformed(const Bounds& bounds, const glm::dmat4& matrix);

glm::dmat4 local_matrix(const Node& node);

// The part of that which its position and rotation leave: its scale and matrix.
glm::dmat4 stretch_of(const Node& node);

// As position, rotation and scale where that is exact, otherwise as a matrix.
void set_transform(Node& node, const glm::dmat4& matrix);

// Whose instance a descendant without an id is a part of.
enum class InstanceRule : uint8_t { its_own, this_unless_a_model, this_one };

struct Placement {
    glm::dmat4 to_world{1};
    Index material = kNone;  // the nearest that was given, not an imported one
    bool smooth = false;
    bool visible = true;
    bool camera_visible = true;
    bool casts_shadow = true;
    bool camera_only = false;
    bool holdout = false;
    bool shadow_catcher = false;
    InstanceRule instance_rule = InstanceRule::its_own;
    Index instance = kNone;  // the node that it is a part of, or itself
    int instance_id = 0;
    int semantic_id = 0;
    uint32_t trace_mask = ~0U;
    Index dicer = kNone;  // the nearest node that asks for subdivision, which may be itself
    CurveStyle curves{};
    bool is_keyed = false;   // it or an ancestor has keyframes
    Index stand_in = kNone;  // the variant of its material
};

Placement place_under(const Placement& parent, const Node& node, Index index, const Replacements& replacements);

// One for each node. Throws if a node is its own ancestor.
std::vector<Placement> place_nodes(const Scene& scene);

// The world transform of a camera's or light's parent.
inline glm::dmat4 parent_matrix(const std::vector<Placement>& placements, Index parent) {
    return parent == kNone ? glm::dmat4(1) : placements.at(parent).to_world;
}

inline bool has_surface(const Node& node) {
    return node.shape == Shape::mesh ? node.mesh != nullptr && node.mesh->primitive_count() > 0
                                     : node.shape != Shape::group;
}

inline Index material_of(const Node& node, const Placement& placement) {
    if (placement.stand_in != kNone) return placement.stand_in;
    return placement.material != kNone ? placement.material : node.imported_material;
}

// Half the extent on each axis of a shape other than a mesh.
vec3 half_size(const Node& node);

Bounds mesh_bounds(const Mesh& mesh);

// Finds the bounds of each mesh once.
class NodeBounds {
public:
    // In the world. They are empty for a node that shows nothing, and for an unbounded plane.
    Bounds of(const Node& node, const Placement& placement);

private:
    std::unordered_map<std::shared_ptr<const Mesh>, Bounds> meshes_;
};

// From the vertices themselves, of what is visible beneath a node and of that; or of all, without one.
Bounds tight_bounds(const Scene& scene, const std::vector<Placement>& placements, Index top = kNone);

// Of all that is visible, except unbounded planes.
Bounds scene_bounds(const Scene& scene, const std::vector<Placement>& placements);

}  // namespace blitray
