#include "formats/coincident_faces.h"

#include <algorithm>

#include <tbb/parallel_for.h>
#include <tbb/parallel_sort.h>

#include "formats/checksum.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

using glm::dvec3;

// A number for a plane or a corner, then a bit for which way its face looks, and last one for whether it is opaque.
using Key = uint64_t;
constexpr Key kOpaqueBit = 1;
constexpr Key kSideBit = 2;

Key mixed(Key key, double value) {
    key = (key ^ bit_cast<uint64_t>(value + 0.0)) * 0x9e3779b97f4a7c15;
    return key ^ key >> 29;
}

bool has_alpha(const SceneMaterial& material) {
    return material.alpha_mode > AlphaMode::opaque || material.alpha != ScalarInput{1};
}

// Light would cross both of two such faces.
bool lets_light_in(const SceneMaterial& material) {
    return material.transmission.factor + material.diffuse_transmission.factor > 0;
}

struct Face {
    dvec3 corners[3];
    dvec3 axis;  // the normal or its opposite: the same for all faces of a plane
    Key low_bits;

    Face(const PlacedMesh& placed, glm::uvec3 triangle) {
        for (int c = 0; c < 3; ++c) corners[c] = placed.to_world * glm::dvec4(placed.mesh->positions[triangle[c]], 1);
        axis = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
        const bool is_turned = dot(axis, dvec3(0.8314, 0.4377, 0.3423)) < 0;  // no model is built along this
        if (is_turned) axis = -axis;
        low_bits = (is_turned != (determinant(glm::dmat3(placed.to_world)) < 0) ? kSideBit : 0) |
                   (has_alpha(*placed.material) ? 0 : kOpaqueBit);
    }

    Key key_with(dvec3 numbers) const {
        constexpr double kCellsOfDirection = 256;
        Key key = 0;
        for (int i = 0; i < 3; ++i)
            key = mixed(mixed(key, std::floor(axis[i] * kCellsOfDirection + 0.371)), numbers[i]);
        return key << 2 | low_bits;
    }
    Key plane(double cell) const { return key_with({std::floor(dot(axis, corners[0]) / cell + 0.371), 0, 0}); }
    Key corner(int c) const { return key_with(corners[c]); }
    dvec3 normal() const { return (low_bits & kSideBit) != 0 ? -axis : axis; }
};

class KeySet {
public:
    explicit KeySet(const std::vector<std::vector<Key>>& lists) {
        for (const std::vector<Key>& list : lists) keys_.insert(keys_.end(), list.begin(), list.end());
        tbb::parallel_sort(keys_);
    }

    // Only those that share their plane or corner with a face of another kind can matter.
    void keep_mixed() {
        keys_.erase(std::unique(keys_.begin(), keys_.end()), keys_.end());
        std::vector<Key> kept;
        for (size_t i = 1; i < keys_.size(); ++i) {
            if (keys_[i] >> 2 == keys_[i - 1] >> 2) kept.insert(kept.end(), {keys_[i - 1], keys_[i]});
        }
        keys_ = std::move(kept);
    }

    bool has(Key key) const { return std::ranges::binary_search(keys_, key); }
    bool has_opposite(Key key) const { return has(key ^ kSideBit) || has(key ^ kSideBit ^ kOpaqueBit); }

private:
    std::vector<Key> keys_;
};

class Separator {
public:
    explicit Separator(std::span<const PlacedMesh> meshes)
        : meshes_(meshes), planes_(meshes.size()), corners_(meshes.size()) {
        Bounds all;
        for (const PlacedMesh& placed : meshes)
            all.grow(bounds_.emplace_back(transformed(mesh_bounds(*placed.mesh), placed.to_world)));
        cell_ = 1e-3 * all.radius() + 1e-30;
    }

    void run() {
        for_each_face([&](size_t m, size_t t) { planes_[m].push_back(face(m, t).plane(cell_)); });
        KeySet planes(planes_);
        planes.keep_mixed();
        for_each_face([&](size_t m, size_t t) {
            if (!planes.has_opposite(planes_[m][t]) || lets_light_in(*meshes_[m].material)) return;
            for (int c = 0; c < 3; ++c) corners_[m].push_back(face(m, t).corner(c));
        });
        KeySet corners(corners_);
        corners.keep_mixed();
        for_each_face([&](size_t m, size_t t) {
            const Key plane = planes_[m][t];
            const bool is_decal = (plane & kOpaqueBit) == 0 && planes.has(plane | kOpaqueBit);
            if (!is_decal && !planes.has_opposite(plane)) return;
            const Face own = face(m, t);
            const bool is_twin = !lets_light_in(*meshes_[m].material) && corners.has_opposite(own.corner(0)) &&
                                 corners.has_opposite(own.corner(1)) && corners.has_opposite(own.corner(2));
            if (is_decal || is_twin) return lift(m, t, own.normal() * (is_decal ? 2.0 : 1.0));
            // A decal that is seen from both sides may face the wall.
            if ((plane & kOpaqueBit) == 0 && !meshes_[m].material->hide_back &&
                planes.has(plane ^ kSideBit ^ kOpaqueBit))
                lift(m, t, -2.0 * own.normal());
        });
    }

private:
    Face face(size_t mesh, size_t triangle) const { return {meshes_[mesh], meshes_[mesh].mesh->triangles[triangle]}; }

    template <class Visit>
    void for_each_face(Visit visit) const {
        tbb::parallel_for(size_t{0}, meshes_.size(), [&](size_t m) {
            for (size_t t = 0; t < meshes_[m].mesh->triangles.size(); ++t) visit(m, t);
        });
    }

    // By more than a ray's hit errs, from many times the mesh's size away.
    void lift(size_t m, size_t t, dvec3 direction) const {
        Mesh& mesh = *meshes_[m].mesh;
        const double height = 0x1p-15 * bounds_[m].radius() + 0x1p-20 * length(bounds_[m].center());
        const vec3 step = inverse(glm::dmat3(meshes_[m].to_world)) * direction * height;
        if (!is_finite(step)) return;
        if (!mesh.checksum_in_file) mesh.checksum_in_file = mesh_checksum(vertex_checksum(mesh), mesh.triangles);
        for (int c = 0; c < 3; ++c) {
            append_vertex(mesh, mesh, mesh.triangles[t][c]);
            mesh.triangles[t][c] = mesh.positions.size() - 1;
            mesh.positions.back() += step;
        }
    }

    std::span<const PlacedMesh> meshes_;
    std::vector<Bounds> bounds_;
    double cell_;                                     // between planes that count as one
    std::vector<std::vector<Key>> planes_, corners_;  // for each mesh
};

}  // namespace

void separate_coincident_faces(std::span<const PlacedMesh> meshes) {
    const auto is_like_first = [&](const PlacedMesh& each) {
        return each.material == meshes[0].material && !each.material->hide_back;
    };
    if (!std::ranges::all_of(meshes, is_like_first)) Separator(meshes).run();
}

}  // namespace blitray
