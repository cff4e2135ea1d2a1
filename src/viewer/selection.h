// The selected items. They stay selected, by their names, as the scene changes.
#pragma once

#include "viewer/snapshot.h"

namespace blitray {

class Selection {
public:
    const std::vector<Item>& items() const { return items_; }
    // The last that was chosen.
    std::optional<Item> active() const { return items_.empty() ? std::nullopt : std::optional(items_.back()); }
    bool contains(Item item) const { return members_.contains(item); }

    // The selected nodes; and those with all beneath them.
    std::vector<Index> own_nodes() const;
    const std::vector<Index>& nodes() const { return nodes_; }
    uint64_t version() const { return version_; }

    void set(const Snapshot& snapshot, std::vector<Item> items);
    void follow(const Snapshot& snapshot);

private:
    std::vector<Item> items_;
    std::set<Item> members_;
    std::vector<Index> nodes_;
    std::shared_ptr<const Scene> scene_;  // that they are items of
    uint64_t version_ = 0;
};

}  // namespace blitray
