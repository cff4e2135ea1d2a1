// The meshes that stand in for subdivided and displaced colliders. Each is kept until what it was made from changes.
#pragma once

#include "pack/dicing/dicer.h"
#include "scene/edits.h"
#include "scene/hierarchy.h"

namespace blitray {

class DicedNodes {
public:
    // Checks the budget of triangles before it makes any.
    void update(const Scene& scene, const std::vector<Placement>& placements, Warnings& warnings);

    // Takes edits that need no new mesh, and otherwise returns false. A new place or camera does not count as a need.
    bool follow(const Scene& scene, const std::vector<Placement>& placements, const SceneEdits& edits);

    // Whether an `update` may dice for another place or camera.
    bool is_stale() const { return is_stale_; }

    // The scene's own node, unless that has a stand-in.
    const Node& shown(const Scene& scene, Index node) const {
        const auto found = stand_ins_.find(node);
        return found == stand_ins_.end() ? scene.nodes[node] : found->second;
    }

    // Of each mesh that has been diced, and of the results.
    std::set<const Mesh*> meshes() const;

private:
    // What the dicing of one collider depends on, but for where it is.
    struct Part {
        Shape shape;
        vec3 half_size;
        std::shared_ptr<const Mesh> mesh;
        Dicing dicing;
        bool is_smooth;
        Index material;  // if that displaces

        bool operator==(const Part&) const = default;
    };

    // What displacing with one material depends on.
    struct Displacer {
        ScalarInput height;
        float midlevel;
        ColorInput offset;
        bool moves_normals;
        std::map<Index, SceneTexture> textures;

        bool operator==(const Displacer&) const = default;
    };

    // Parts that are diced as one, so that they stay joined, and all the instances of that.
    struct Assembly {
        std::vector<Part> parts;
        std::vector<std::vector<Index>> instances;  // the node of each part; the first is the one that it is diced for
        EdgeGauge gauge{};
        std::vector<std::shared_ptr<const Mesh>> results{};  // null for a part that stays as it is
    };

    static Part part_of(const Scene& scene, const Placement& placement, Index node);
    static Displacer displacer_of(const Scene& scene, Index material);
    static std::vector<Assembly> find_assemblies(const Scene& scene, const std::vector<Placement>& placements,
                                                 Warnings& warnings);
    static Cage cage_of(const Assembly& assembly);
    static void make(Assembly& assembly, const Cage& cage, const Scene& scene,
                     const std::vector<Placement>& placements);
    void stand_in(const Scene& scene, Index node, const std::shared_ptr<const Mesh>& mesh);

    std::vector<Assembly> assemblies_;
    std::map<Index, Displacer> displacers_;  // of each material that is one
    std::map<Index, Part> parts_;            // by their nodes
    std::map<Index, Node> stand_ins_;
    bool is_stale_ = false;
};

}  // namespace blitray
