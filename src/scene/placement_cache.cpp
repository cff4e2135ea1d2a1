#include "scene/placement_cache.h"

#include <algorithm>
#include <numeric>

namespace blitray {

PlacementCache::PlacementCache(const Scene& scene)
    : placements_(place_nodes(scene)), replacements_(replacements_in(scene)), first_child_(scene.nodes.size() + 1) {
    for (const Section section : {Section::node, Section::camera, Section::light}) {
        std::vector<Index>& parents = parents_[section];
        parents.resize(count_in(scene, section));
        for (Index i = 0; i < std::ssize(parents); ++i) {
            parents[i] = parent_of(scene, {section, i});
            if (parents[i] != kNone) ++first_child_.at(parents[i]);
        }
    }
    // Each entry is the end of its node's children at first, and has come down to their start once they are listed.
    std::partial_sum(first_child_.begin(), first_child_.end(), first_child_.begin());
    children_.resize(first_child_.back());
    for (const auto& [section, parents] : parents_) {
        for (Index i = 0; i < std::ssize(parents); ++i) {
            if (parents[i] != kNone) children_[--first_child_[parents[i]]] = {section, i};
        }
    }
}

bool PlacementCache::has_same_links(const Scene& scene, const SceneEdits& edits) const {
    const auto has_same_count = [&](const auto& list) {
        return std::ssize(list.second) == count_in(scene, list.first);
    };
    const auto has_same_parent = [&](Item item) {
        return !parents_.contains(item.section) || parents_.at(item.section)[item.index] == parent_of(scene, item);
    };
    return !edits.is_everything && !parents_.empty() && std::ranges::all_of(parents_, has_same_count) &&
           std::ranges::all_of(edits.items, has_same_parent);
}

std::optional<SceneEdits> PlacementCache::follow(const Scene& scene, const SceneEdits& edits) {
    if (!has_same_links(scene, edits) || replacements_in(scene) != replacements_) return std::nullopt;
    // Edits along one deep chain would place its end again and again.
    const size_t most_visits = edits.items.size() + 2 * children_.size();
    SceneEdits affected;
    for (std::vector<Item> pending = edits.items; !pending.empty();) {
        if (affected.items.size() == most_visits) return std::nullopt;
        const Item item = affected.items.emplace_back(pending.back());
        pending.pop_back();
        if (item.section != Section::node) continue;
        const Node& node = scene.nodes[item.index];
        placements_[item.index] =
            place_under(node.parent == kNone ? Placement{} : placements_[node.parent], node, item.index, replacements_);
        for (size_t i = first_child_[item.index]; i < first_child_[item.index + 1]; ++i)
            pending.push_back(children_[i]);
    }
    std::ranges::sort(affected.items);
    affected.items.erase(std::unique(affected.items.begin(), affected.items.end()), affected.items.end());
    return affected;
}

}  // namespace blitray
