#include "pack/dicing/diced_nodes.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "pack/dicing/displace.h"
#include "scene/cameras.h"
#include "scene/fields.h"

namespace blitray {
namespace {

bool has_cage(Shape shape) {
    return shape == Shape::mesh || shape == Shape::quad || shape == Shape::box || shape == Shape::sphere;
}

EdgeGauge gauge_for(const Dicing& dicing, const Scene& scene, const std::vector<Placement>& placements, Index node) {
    if (!dicing.has_size()) return {dicing};
    if (dicing.edge_pixels == 0) return {dicing, glm::mat4(glm::mat3(glm::dmat3(placements[node].to_world)))};
    const SceneCamera source = in_world(scene.cameras.at(active_camera(scene)), placements);
    const Camera camera = pack_camera(source, scene.render.size);
    const vec2 half = half_picture(source, scene.render.size);
    const vec2 center = 2.0f * picture_shift(source, scene.render.size) * half;
    const bool is_flat = source.projection == Projection::perspective || source.projection == Projection::orthographic;
    return {dicing,
            inverse(camera_to_world(camera)) * placements[node].to_world,
            source.projection,
            center - half,
            center + half,
            (is_flat ? 2 * half.y : kPi) / static_cast<float>(scene.render.size.y)};
}

// Returns the mesh of one part, and which of the whole's vertices it has.
std::pair<Mesh, std::vector<uint32_t>> part_mesh(const DicedCage& whole, std::span<const glm::uvec3> triangles,
                                                 std::vector<uint32_t>& numbers) {
    Mesh mesh;
    std::vector<uint32_t> vertices;
    mesh.triangles.assign(triangles.begin(), triangles.end());
    for (glm::uvec3& triangle : mesh.triangles) {
        for (int c = 0; c < 3; ++c) {
            uint32_t& number = numbers[triangle[c]];
            if (number == ~0U) {
                number = vertices.size();
                vertices.push_back(triangle[c]);
            }
            triangle[c] = number;
        }
    }
    const auto pick = [&](auto& own, const auto& all) {
        own.reserve(all.empty() ? 0 : vertices.size());
        for (size_t i = 0; !all.empty() && i < vertices.size(); ++i) own.push_back(all[vertices[i]]);
    };
    for_each_attribute(pick, mesh, whole.vertices.attributes);
    return {std::move(mesh), std::move(vertices)};
}

// Zero for a fan that none of whose triangles has changed.
std::vector<vec3> fan_normals(const DicedCage& whole, const std::vector<vec4>& moves) {
    const Vertices& vertices = whole.vertices;
    std::vector<vec3> sums(vertices.fan_count);
    std::vector<bool> has_changed(vertices.fan_count);
    for (const glm::uvec3& t : whole.triangles) {
        const auto move = [&](int c) { return vec3(moves[vertices.points[t[c % 3]]]); };
        const auto at = [&](int c) { return vertices.attributes.positions[t[c % 3]] + move(c); };
        const vec3 normal = unit_or(cross(at(1) - at(0), at(2) - at(0)), vec3(0));
        for (int c = 0; c < 3; ++c) {
            sums[vertices.fans[t[c]]] += normal * corner_angle(at(c), at(c + 1), at(c + 2));
            if (move(0) != move(1) || move(0) != move(2)) has_changed[vertices.fans[t[c]]] = true;
        }
    }
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = has_changed[i] ? unit_or(sums[i], vec3(0)) : vec3(0);
    return sums;
}

void keep_attributes_of(Mesh& mesh, const Mesh& source, bool keeps_normals) {
    const auto keep = [&](auto& own, const auto& given) {
        if (given.empty() && !(keeps_normals && static_cast<void*>(&own) == &mesh.normals)) own = {};
    };
    for_each_fixed_attribute(keep, mesh, source);
    std::erase_if(mesh.named_attributes,
                  [&](const auto& entry) { return !source.named_attributes.contains(entry.first); });
}

// An error that has no place of its own is the collider's.
template <class Work>
void on_behalf_of(const Node& node, Work work) {
    try {
        work();
    } catch (const Error& error) {
        if (!error.location().file.empty()) throw;
        throw Error(node.origin, fmt::format("in subdividing '{}', {}", node.name, error.cause()), error.fault());
    }
}

}  // namespace

DicedNodes::Part DicedNodes::part_of(const Scene& scene, const Placement& placement, Index node) {
    const Node& own = scene.nodes[node];
    const Index material = material_of(own, placement);
    Dicing dicing = placement.dicer == kNone ? Dicing{} : scene.nodes[placement.dicer].dicing();
    const bool is_mesh = own.shape == Shape::mesh;
    if (own.shape == Shape::sphere || (!is_mesh && dicing.scheme == Subdivision::automatic))
        dicing.scheme = Subdivision::flat;
    return {own.shape,
            is_mesh ? vec3(0) : half_size(own),
            is_mesh ? own.mesh : nullptr,
            dicing,
            placement.smooth,
            material != kNone && scene.materials[material].displaces() ? material : kNone};
}

DicedNodes::Displacer DicedNodes::displacer_of(const Scene& scene, Index material) {
    const SceneMaterial& m = scene.materials[material];
    Displacer displacer{
        m.displacement, m.displacement_midlevel, m.displacement_offset, m.displacement_moves_normals, {}};
    for (std::vector<Index> pending = {m.displacement.texture, m.displacement_offset.texture}; !pending.empty();) {
        const Index index = pending.back();
        pending.pop_back();
        if (index == kNone) continue;
        const auto [entry, is_new] = displacer.textures.try_emplace(index, scene.textures[index]);
        if (is_new) for_each_texture(entry->second, [&](Index input) { pending.push_back(input); });
    }
    return displacer;
}

// Meshes are one assembly if they lie in the same space, and come from the same model or have the same parent.
std::vector<DicedNodes::Assembly> DicedNodes::find_assemblies(const Scene& scene,
                                                              const std::vector<Placement>& placements,
                                                              Warnings& warnings) {
    std::map<std::tuple<Index, Index, std::array<double, 16>, Dicing, bool>, std::vector<Index>> joined;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        const Node& node = scene.nodes[i];
        const Placement& placement = placements[i];
        if (!placement.visible || !has_surface(node) || node.has_curves()) continue;
        const Part part = part_of(scene, placement, i);
        if (!has_cage(node.shape)) {
            if (part.material != kNone || placement.dicer == i)
                warnings.add(node.origin, "only meshes, quads, boxes and spheres are subdivided or displaced");
            continue;
        }
        const Index owner = placement.dicer == kNone || placement.dicer == i ? node.parent : placement.dicer;
        joined[{owner, node.shape == Shape::mesh ? kNone : i, bit_cast<std::array<double, 16>>(placement.to_world),
                part.dicing, part.is_smooth}]
            .push_back(i);
    }
    std::vector<Assembly> assemblies;
    std::map<std::tuple<const Mesh*, Index, float>, std::vector<size_t>> by_first_part;
    for (auto& [place, nodes] : joined) {
        std::vector<Part> parts;
        parts.reserve(nodes.size());
        for (const Index node : nodes) parts.push_back(part_of(scene, placements[node], node));
        const Part& first = parts[0];
        const bool is_displaced = std::ranges::any_of(parts, [](const Part& part) { return part.material != kNone; });
        const bool is_exact_already = first.mesh == nullptr && first.dicing.scheme == Subdivision::flat;
        if (!is_displaced && (first.dicing.cuts_nothing() || is_exact_already)) continue;
        if (is_displaced && first.mesh == nullptr && first.dicing.cuts_nothing())
            warnings.add(scene.nodes[nodes[0]].origin,
                         "only its corners are displaced: give it 'subdivide' or 'edge_pixels'");
        std::vector<size_t>& candidates = by_first_part[{first.mesh.get(), first.material, first.half_size.x}];
        const auto same = std::ranges::find_if(candidates, [&](size_t i) { return assemblies[i].parts == parts; });
        if (same != candidates.end()) {
            assemblies[*same].instances.push_back(std::move(nodes));
            continue;
        }
        candidates.push_back(assemblies.size());
        assemblies.push_back({std::move(parts), {std::move(nodes)}});
    }
    for (Assembly& assembly : assemblies) {
        const Dicing& dicing = assembly.parts[0].dicing;
        // The instance that needs the finest mesh, as far as its origin tells; and of those the first.
        const auto coarseness = [&](const std::vector<Index>& nodes) {
            const EdgeGauge gauge = gauge_for(dicing, scene, placements, nodes[0]);
            const float scale = cbrtf(fabsf(determinant(gauge.to_view)));
            return std::pair(dicing.has_size() ? gauge.longest_at(gauge.to_view[3]) / max(scale, 1e-30f) : 0, nodes[0]);
        };
        std::iter_swap(assembly.instances.begin(), std::ranges::min_element(assembly.instances, {}, coarseness));
        assembly.gauge = gauge_for(dicing, scene, placements, assembly.instances[0][0]);
    }
    return assemblies;
}

Cage DicedNodes::cage_of(const Assembly& assembly) {
    const Part& first = assembly.parts[0];
    const std::shared_ptr<const Mesh> shape = cage_of_shape(first.shape, first.half_size);
    std::vector<const Mesh*> meshes;
    meshes.reserve(assembly.parts.size());
    for (const Part& part : assembly.parts) {
        meshes.push_back(shape != nullptr ? shape.get() : part.mesh.get());
        if (!is_sound(*meshes.back())) throw Error("its indices or attributes do not match its vertices");
    }
    return make_cage(meshes, first.dicing, first.is_smooth);
}

// A point moves by the mean of what its vertices would, so the surface stays closed across seams, creases and parts.
void DicedNodes::make(Assembly& assembly, const Cage& cage, const Scene& scene,
                      const std::vector<Placement>& placements) {
    assembly.results.resize(assembly.parts.size());
    if (cage.face_count() == 0) return;
    const DicedCage whole = dice(cage, assembly.gauge, assembly.parts[0].shape == Shape::sphere);
    std::vector<std::shared_ptr<Mesh>> meshes;
    std::vector<std::vector<uint32_t>> vertices;
    std::vector<uint32_t> numbers(whole.vertices.points.size(), ~0U);
    std::vector<vec4> moves(whole.vertices.point_count);  // and how many they are the sum of
    for (uint32_t part = 0; part < assembly.parts.size(); ++part) {
        const auto [first, end] = std::equal_range(whole.triangle_parts.begin(), whole.triangle_parts.end(), part);
        auto [mesh, listed] = part_mesh(
            whole, std::span(whole.triangles).subspan(first - whole.triangle_parts.begin(), end - first), numbers);
        meshes.push_back(std::make_shared<Mesh>(std::move(mesh)));
        if (assembly.parts[part].mesh != nullptr) keep_attributes_of(*meshes[part], *assembly.parts[part].mesh, true);
        vertices.push_back(std::move(listed));
        if (assembly.parts[part].material == kNone || first == end) continue;
        const std::vector<vec3> wanted = displacements_of(meshes[part], scene, placements, assembly.instances[0][part]);
        for (size_t i = 0; i < wanted.size(); ++i)
            moves[whole.vertices.points[vertices[part][i]]] += vec4(wanted[i], 1);
    }
    for (vec4& move : moves) move /= max(move.w, 1);
    const bool has_moves = std::ranges::any_of(moves, [](vec4 move) { return move.w > 0; });
    const std::vector<vec3> normals =
        has_moves ? fan_normals(whole, moves) : std::vector<vec3>(whole.vertices.fan_count);
    for (size_t p = 0; p < meshes.size(); ++p) {
        const Part& part = assembly.parts[p];
        Mesh& mesh = *meshes[p];
        const bool moves_normals = part.material == kNone || scene.materials[part.material].displacement_moves_normals;
        bool has_changed = part.material != kNone || !part.dicing.cuts_nothing();
        for (size_t i = 0; i < vertices[p].size(); ++i) {
            const vec3 move = moves[whole.vertices.points[vertices[p][i]]];
            const vec3 normal = normals[whole.vertices.fans[vertices[p][i]]];
            mesh.positions[i] += move;
            mesh.normals[i] = unit_or(moves_normals && normal != vec3(0) ? normal : mesh.normals[i], vec3(0));
            has_changed |= move != vec3(0);
        }
        if (part.mesh != nullptr)
            keep_attributes_of(mesh, *part.mesh, cage.scheme != Subdivision::flat || part.is_smooth || !moves_normals);
        if (has_changed && !mesh.triangles.empty()) assembly.results[p] = meshes[p];
    }
}

void DicedNodes::stand_in(const Scene& scene, Index node, const std::shared_ptr<const Mesh>& mesh) {
    Node copy = scene.nodes[node];
    copy.shape = Shape::mesh;
    copy.mesh = mesh;
    stand_ins_.insert_or_assign(node, std::move(copy));
}

void DicedNodes::update(const Scene& scene, const std::vector<Placement>& placements, Warnings& warnings) {
    std::map<Index, Displacer> displacers;
    for (Index i = 0; i < std::ssize(scene.materials); ++i) {
        if (scene.materials[i].displaces()) displacers.emplace(i, displacer_of(scene, i));
    }
    const bool has_any =
        !displacers.empty() || std::ranges::any_of(placements, [](const Placement& p) { return p.dicer != kNone; });
    std::vector<Assembly> assemblies = has_any ? find_assemblies(scene, placements, warnings) : std::vector<Assembly>();

    std::multimap<const Mesh*, const Assembly*> earlier;
    for (const Assembly& assembly : assemblies_) earlier.emplace(assembly.parts[0].mesh.get(), &assembly);
    const auto is_displaced_as_before = [&](const Part& part) {
        return part.material == kNone || displacers_.at(part.material) == displacers.at(part.material);
    };
    const auto asker_of = [&](const Assembly& assembly) -> const Node& {
        const Index node = assembly.instances[0][0];
        return scene.nodes[placements[node].dicer != kNone ? placements[node].dicer : node];
    };
    std::vector<std::pair<Assembly*, Cage>> wanted;
    Cost cost;
    for (Assembly& assembly : assemblies) {
        for (auto [known, end] = earlier.equal_range(assembly.parts[0].mesh.get());
             known != end && assembly.results.empty(); ++known) {
            const Assembly& before = *known->second;
            if (before.parts == assembly.parts && before.gauge == assembly.gauge &&
                std::ranges::all_of(assembly.parts, is_displaced_as_before))
                assembly.results = before.results;
        }
        if (!assembly.results.empty()) continue;
        on_behalf_of(asker_of(assembly), [&] {
            wanted.emplace_back(&assembly, cage_of(assembly));
            Budget().foresee(cost += cost_of_dicing(wanted.back().second, assembly.gauge), {});
        });
    }
    for (const auto& each : wanted)
        on_behalf_of(asker_of(*each.first), [&] { make(*each.first, each.second, scene, placements); });

    *this = {};
    assemblies_ = std::move(assemblies);
    displacers_ = std::move(displacers);
    for (const Assembly& assembly : assemblies_) {
        for (const std::vector<Index>& nodes : assembly.instances) {
            for (size_t i = 0; i < nodes.size(); ++i) {
                parts_.emplace(nodes[i], assembly.parts[i]);
                if (assembly.results[i] != nullptr) stand_in(scene, nodes[i], assembly.results[i]);
            }
        }
    }
}

bool DicedNodes::follow(const Scene& scene, const std::vector<Placement>& placements, const SceneEdits& edits) {
    const auto is_as_before = [&](const auto& known) { return displacer_of(scene, known.first) == known.second; };
    if (edits.touches(Section::texture) && !std::ranges::all_of(displacers_, is_as_before)) return false;
    const auto follows_view = [](const Assembly& assembly) { return assembly.gauge.dicing.edge_pixels > 0; };
    if (edits.touches(Section::camera) || edits.touches(Section::render))
        is_stale_ |= std::ranges::any_of(assemblies_, follows_view);
    for (const auto [section, index] : edits.items) {
        if (section == Section::material) {
            const auto known = displacers_.find(index);
            if (known == displacers_.end() ? scene.materials[index].displaces() : !is_as_before(*known)) return false;
        }
        if (section != Section::node ||
            ((!has_surface(scene.nodes[index]) || scene.nodes[index].has_curves()) && !parts_.contains(index)))
            continue;
        const Part part = part_of(scene, placements[index], index);
        const auto known = parts_.find(index);
        if (known == parts_.end() ? part.material != kNone || !part.dicing.cuts_nothing() : part != known->second)
            return false;
        is_stale_ |= part.dicing.has_size();
        if (stand_ins_.contains(index)) stand_in(scene, index, stand_ins_.at(index).mesh);
    }
    return true;
}

std::set<const Mesh*> DicedNodes::meshes() const {
    std::set<const Mesh*> found;
    for (const auto& [node, own] : stand_ins_) found.insert({own.mesh.get(), parts_.at(node).mesh.get()});
    return found;
}

}  // namespace blitray
