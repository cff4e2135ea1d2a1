// Colliders, and the meshes that they show.
//
// The first time, meshes that are used once are flattened: their vertices are stored in world space. The rest are
// instances. Nothing is flattened again: a mesh that moves later becomes an instance of the same vertices.
#pragma once

#include <map>

#include "pack/mesh_blocks.h"
#include "scene/hierarchy.h"

namespace blitray {

class GeometryPacker {
public:
    // Needs the materials packed. Returns the colliders, for their lights to be filled in.
    std::vector<Collider> pack(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed,
                               PackChanges& changes);

    // rewind() drops the meshes that were added after mark(), so that those of the next frame take their
    // place.
    void mark(const PackedScene& packed);
    void rewind(PackedScene& packed);

    // Whether packing afresh would shade better or take less memory.
    bool is_untidy() const { return lacks_tangents_ || unused_triangles_ > 0; }

    // Whether some mesh is shaded by its UVs' directions, for want of the tangents that packing afresh would make.
    bool lacks_tangents() const { return lacks_tangents_; }

    // The triangles of visible meshes that are not packed yet.
    size_t new_triangles(const Scene& scene) const;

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
        size_t blocks, vertices, triangles;
    };

    Index find_block(const MeshRecipe& recipe, const glm::dmat4& to_world);
    void add_blocks(const Scene& scene, const std::vector<Placement>& placements, std::vector<Use>& uses,
                    PackedScene& packed, PackChanges& changes);
    std::vector<const Use*> assign_slots(std::vector<Use>& uses) const;

    std::vector<MeshBlock> blocks_;
    std::multimap<const Mesh*, Index> blocks_of_;
    size_t flat_slots_ = 0;  // every collider that a flattened triangle names is below this
    size_t unused_triangles_ = 0;
    Mark mark_{};
    bool started_ = false;
    bool lacks_tangents_ = false;
};

}  // namespace blitray
