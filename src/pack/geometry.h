// Colliders, and the meshes that they show.
//
// The first time, meshes that are used once and stand still are flattened: their vertices are stored in world space.
// The rest are instances. Nothing is flattened again: a mesh that moves later becomes an instance of the same vertices.
#pragma once

#include <map>

#include "pack/dicing/diced_nodes.h"
#include "pack/mesh_blocks.h"
#include "scene/hierarchy.h"

namespace blitray {

class GeometryPacker {
public:
    // Needs the materials packed. Returns the colliders, for their lights to be filled in.
    std::vector<Collider> pack(const Scene& scene, const std::vector<Placement>& placements, const DicedNodes& diced,
                               PackedScene& packed, PackChanges& changes);

    // Packs one node again, in its place among the colliders and with its lights as they were. A node that is hidden
    // leaves that place vacant. Returns false if this takes a `pack`: for a new mesh, or for a collider without a
    // place, or one in motion.
    bool patch(const Scene& scene, const std::vector<Placement>& placements, const DicedNodes& diced, Index node,
               PackedScene& packed, PackChanges& changes);

    // None for a node that has no place among them.
    Index collider_of(Index node) const { return node_colliders_[node]; }

    // rewind() drops the meshes that were added after mark(), so that those of the next frame take their
    // place.
    void mark(const PackedScene& packed);
    void rewind(PackedScene& packed);

    // Whether packing afresh would shade better or take less memory.
    bool is_untidy() const { return lacks_tangents_ || unused_triangles_ > 0; }

    // Whether some mesh is shaded by its UVs' directions, for want of the tangents that packing afresh would make.
    bool lacks_tangents() const { return lacks_tangents_; }

    // Here the points of curves count as triangles.
    // The triangles of visible meshes that are not packed yet.
    size_t new_triangles(const Scene& scene) const;

    // Those that are packed, of meshes that the scene no longer has.
    size_t abandoned_triangles(const Scene& scene) const;

    // Those that are packed, but that no collider shows any more.
    size_t unused_triangles() const { return unused_triangles_; }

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
        size_t blocks, vertices, triangles, attributes, points;
    };

    static Use use_of(const Scene& scene, const Placement& placement, Index node);
    void settle(Use& use, bool may_be_flat) const;
    std::pair<Collider, ColliderName> make(const Use& use, const Node& node, const Placement& placement,
                                           const PackedScene& packed) const;
    ColliderLabel label_of(const Scene& scene, const Use& use, const std::vector<Placement>& placements) const;
    void add_motions(const Scene& scene, const std::vector<Placement>& placements, std::span<const Use* const> uses,
                     std::vector<Collider>& colliders, std::vector<ColliderLabel>& labels,
                     std::vector<Float4>& words) const;
    void count_use(const Collider& collider, int change, PackedScene& packed);
    Index find_block(const MeshRecipe& recipe, const glm::dmat4& to_world);
    void add_blocks(const Scene& scene, const std::vector<Placement>& placements, const DicedNodes& diced,
                    std::vector<Use>& uses, PackedScene& packed, PackChanges& changes);
    std::vector<const Use*> assign_slots(std::vector<Use>& uses) const;

    std::vector<MeshBlock> blocks_;
    std::multimap<const Mesh*, Index> blocks_of_;
    size_t flat_slots_ = 0;  // every collider that a flattened triangle names is below this
    std::vector<Index> node_colliders_;
    std::vector<int64_t> block_uses_;
    std::set<const Mesh*> diced_meshes_;
    size_t unused_triangles_ = 0;
    Mark mark_{};
    bool started_ = false;
    bool lacks_tangents_ = false;
};

}  // namespace blitray
