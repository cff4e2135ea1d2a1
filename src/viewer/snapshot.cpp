#include "viewer/snapshot.h"
#include "scene/animation.h"

#include <numeric>
#include <unordered_map>

namespace blitray {
namespace {

void add_node_rows(const Scene& scene, std::vector<OutlineRow>& rows) {
    std::vector<std::vector<Index>> children(scene.nodes.size() + 1);
    for (auto i = static_cast<Index>(scene.nodes.size()); i-- > 0;) children[scene.nodes[i].parent + 1].push_back(i);
    std::vector<Index> open_rows;
    for (Index node = kNone; node != kNone || !children[0].empty();) {
        std::vector<Index>& left = children[node + 1];
        if (left.empty()) {
            rows[open_rows.back()].end = static_cast<Index>(rows.size());
            open_rows.pop_back();
            node = scene.nodes[node].parent;
            continue;
        }
        node = left.back();
        left.pop_back();
        const int depth = static_cast<int>(open_rows.size()) + 1;
        open_rows.push_back(append(rows, {{Section::node, node}, depth, 0, lower_case(scene.nodes[node].name)}));
    }
}

std::vector<OutlineRow> outline_rows(const Scene& scene) {
    std::vector<OutlineRow> rows;
    const auto add_leaf = [&](Item item, int depth, const std::string& name) {
        rows.push_back({item, depth, static_cast<Index>(rows.size() + 1), lower_case(name)});
    };
    for (const Section section : kSingleSections) add_leaf({section, 0}, 0, section_name(section));
    for (const Section section :
         {Section::camera, Section::light, Section::node, Section::material, Section::texture}) {
        const Index heading = append(rows, {{section, kNone}, 0, 0, ""});
        if (section == Section::node) add_node_rows(scene, rows);
        for (Item item{section, 0}; section != Section::node && item.index < count_in(scene, section); ++item.index)
            add_leaf(item, 1, named(scene, item).name);
        rows[heading].end = static_cast<Index>(rows.size());
    }
    return rows;
}

std::vector<Bounds> measure_meshes(const Scene& scene, const Snapshot* earlier) {
    std::unordered_map<const Mesh*, Bounds> known;
    for (size_t i = 0; earlier != nullptr && i < earlier->own_bounds.size(); ++i)
        known[earlier->scene->nodes[i].mesh.get()] = earlier->own_bounds[i];
    std::vector<Bounds> bounds(scene.nodes.size());
    for (size_t i = 0; i < bounds.size(); ++i) {
        if (scene.nodes[i].mesh == nullptr) continue;
        const auto [entry, is_new] = known.try_emplace(scene.nodes[i].mesh.get());
        if (is_new) entry->second = mesh_bounds(*scene.nodes[i].mesh);
        bounds[i] = entry->second;
    }
    return bounds;
}

}  // namespace

Snapshot take_snapshot(const OpenScene& open, const Snapshot* earlier) {
    const Document& document = open.document();
    const Scene& scene = document.scene();
    Snapshot snapshot{std::make_shared<Scene>(scene),
                      outline_rows(scene),
                      measure_meshes(scene, earlier),
                      {},
                      0,
                      open.source(),
                      open.has_own_file(),
                      open.is_modified(),
                      document.undo_label(),
                      document.redo_label(),
                      open.warnings()};
    constexpr int kFramesToKey = 100;  // while nothing is animated
    const auto [first, last] = frame_range(scene);
    snapshot.frames = vec2(first, last > first ? last : first + kFramesToKey);
    std::vector<Index> all(scene.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    snapshot.bounds = bounds_of(snapshot, scene, place_nodes(scene), all);
    return snapshot;
}

Bounds bounds_of(const Snapshot& snapshot, const Scene& scene, const std::vector<Placement>& placements,
                 const std::vector<Index>& nodes) {
    Bounds bounds;
    for (const Index i : nodes) {
        const Node& node = scene.nodes[i];
        if (!has_surface(node) || node.shape == Shape::plane || !placements[i].visible) continue;
        const Bounds own =
            node.shape == Shape::mesh ? snapshot.own_bounds[i] : Bounds{-half_size(node), half_size(node)};
        bounds.grow(transformed(own, placements[i].to_world));
    }
    return bounds;
}

}  // namespace blitray
