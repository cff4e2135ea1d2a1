#include "pack/dicing/displace.h"

#include <glm/matrix.hpp>

#include "pack/geometry.h"
#include "pack/graph/compiler.h"
#include "pack/host_view.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

// The program gives a height, and an offset in the world.
uint32_t pack_program(const Scene& scene, const SceneMaterial& material, PackedScene& packed) {
    constexpr Reading kFinest{false, false};
    TexturePacker textures;
    textures.start_round(false);
    GraphCompiler compiler(scene, textures);
    const ScalarInput& height = material.displacement;
    const Term results[] = {compiler.input(height, kFinest) + -height.factor * material.displacement_midlevel,
                            compiler.input(material.displacement_offset, kFinest)};
    const uint32_t program = compiler.graph.write(results, packed.graph_words);
    textures.finish_round(scene);
    packed.textures = textures.textures();
    packed.texel_buffers = textures.buffers();
    return program;
}

// As the only collider. Returns its transform.
glm::dmat4 pack_alone(const std::shared_ptr<const Mesh>& mesh, const Scene& scene,
                      const std::vector<Placement>& placements, Index node, PackedScene& packed) {
    const Index instance = placements[node].instance;
    Scene alone;
    alone.nodes = {scene.nodes[node], scene.nodes[instance]};
    alone.nodes[0].shape = Shape::mesh;
    alone.nodes[0].mesh = mesh;
    alone.nodes[0].imported_material = kNone;
    alone.nodes[1].shape = Shape::group;
    std::vector<Placement> placed = {placements[node], placements[instance]};
    placed[0].material = kNone;
    placed[0].instance = 1;
    if (!is_invertible(placed[0].to_world)) placed[0].to_world = glm::dmat4(1);
    packed.materials.emplace_back();
    PackChanges changes;
    packed.colliders = GeometryPacker().pack(alone, placed, {}, packed, changes);
    return placed[0].to_world;
}

}  // namespace

std::vector<vec3> displacements_of(const std::shared_ptr<const Mesh>& mesh, const Scene& scene,
                                   const std::vector<Placement>& placements, Index node) {
    PackedScene packed;
    const uint32_t program =
        pack_program(scene, scene.materials[material_of(scene.nodes[node], placements[node])], packed);
    const glm::mat3 from_world = inverse(glm::dmat3(pack_alone(mesh, scene, placements, node, packed)));
    const HostView host(packed);
    std::vector<uint32_t> triangles(mesh->positions.size());
    for (uint32_t i = 0; i < packed.triangles.size(); ++i) {
        for (const uint32_t vertex : packed.triangles[i].vertices) triangles[vertex] = i;
    }
    std::vector<vec3> moves(triangles.size());
    for_range(moves.size(), [&](size_t i) {
        const uint32_t* corners = packed.triangles[triangles[i]].vertices;
        const vec2 weights(corners[1] == i ? 1 : 0, corners[2] == i ? 1 : 0);
        const Surface surface = triangle_surface(host.view, packed.colliders[0], triangles[i], weights);
        GraphRegisters results;
        run_graph({host.view, surface, 0, triangles[i], surface.normal}, program, results);
        const vec3 move = unit_or(mesh->normals[i], vec3(0)) * results[0].x + from_world * results[1];
        moves[i] = is_finite(move) ? move : vec3(0);
    });
    return moves;
}

}  // namespace blitray
