// The one description of each type of node. Scene files, the inspector and the reference page all go through it.
#pragma once

#include <initializer_list>

#include "scene/items.h"

namespace blitray {

struct NodeDescription {
    std::string_view name;
    std::string_view help;
    FieldTable fields;  // of a SceneTexture; the first is `node`
    NodeInputs defaults;
};

// In the order of NodeType.
const std::vector<NodeDescription>& node_descriptions();
std::vector<std::string_view> node_type_names();

inline const NodeDescription& description_of(NodeType type) {
    return node_descriptions().at(static_cast<size_t>(type));
}

// Gives it that type's defaults, unless it has the type already.
void make_node(SceneTexture& texture, NodeType type);

// Appends a node, and returns its index. A choice is given by its name.
using NodeKeys = std::initializer_list<std::pair<std::string_view, FieldValue>>;
Index add_node(Scene& scene, const Named& named, NodeType type, NodeKeys keys);

}  // namespace blitray
