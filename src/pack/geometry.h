// Which collider goes in which tree.
//
// The first time, meshes that are used once are flattened into one tree, and the rest are instances. That tree is
// never built again: a mesh that moves later is masked out of it, and becomes an instance of the same vertices.
#pragma once

#include <map>

#include "pack/mesh_blocks.h"
#include "scene/hierarchy.h"

namespace blitray {

class GeometryPacker {
public:
    // Needs the materials packed. Returns the colliders, for their lights to be filled in.
    std::vector<Collider> pack(const Scene& scene, const std::vector<Placement>& placements, const TreeBuilder& builder,
                               PackedScene& packed, PackChanges& changes);

    // rewind() drops the meshes and trees that were added after mark(), so that those of the next frame take their
    // place.
    void mark(const PackedScene& packed);
    void rewind(PackedScene& packed);

    // Whether packing afresh would trace faster or take less memory.
    bool is_untidy() const { return untidy_ || has_grown_ || wants_other_trees_; }

    // Whether some mesh is shaded by its UVs' directions, for want of the tangents that packing afresh would make.
    bool lacks_tangents() const { return lacks_tangents_; }

    // The triangles of visible meshes that are not packed yet.
    size_t new_triangles(const Scene& scene) const;

    // Those that are packed, but that no collider shows any more.
    size_t unused_triangles() const { return unused_triangles_; }

    // What moving these meshes would have to wait for. Another thread may build them ahead.
    std::vector<std::shared_ptr<LazyTree>> trees_of(const std::vector<const Mesh*>& meshes) const;

private:
    // A visible surface.
    struct Use {
        Index node;
        Index material;
        Index block = kNone;
        bool flat = false;
        glm::dmat4 to_world;  // from where its geometry is stored
    };

    struct Mark {
        std::vector<MeshBlock> blocks;
        size_t vertices, triangles, triangle_pairs, triangle_nodes;
    };

    Index find_block(const MeshRecipe& recipe, const glm::dmat4& to_world);
    void add_blocks(const Scene& scene, const std::vector<Placement>& placements, std::vector<Use>& uses,
                    PackedScene& packed, PackChanges& changes);
    std::vector<const Use*> assign_slots(std::vector<Use>& uses) const;
    void add_trees(const std::vector<const Use*>& slots, const std::vector<Collider>& colliders,
                   const TreeBuilder& builder, PackedScene& packed, PackChanges& changes);
    void add_object_tree(std::vector<Box> boxes, PackedScene& packed, PackChanges& changes);
    void review(const std::vector<const Use*>& slots, const std::vector<Collider>& colliders, PackedScene& packed);

    std::vector<MeshBlock> blocks_;
    std::multimap<const Mesh*, Index> blocks_of_;
    size_t flat_slots_ = 0;      // every collider that the flat tree names is below this
    size_t triangle_nodes_ = 0;  // the object tree follows them
    std::optional<std::vector<Box>> object_boxes_;
    size_t unused_triangles_ = 0;
    Mark mark_{};
    bool started_ = false;
    bool has_grown_ = false;
    bool is_quick_ = false;  // the first trees
    bool wants_other_trees_ = false;
    bool untidy_ = false;
    bool lacks_tangents_ = false;
};

}  // namespace blitray
