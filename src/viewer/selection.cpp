#include "viewer/selection.h"

namespace blitray {

std::vector<Index> Selection::own_nodes() const {
    std::vector<Index> own;
    for (const Item item : items_) {
        if (item.section == Section::node) own.push_back(item.index);
    }
    return own;
}

void Selection::set(const Snapshot& snapshot, std::vector<Item> items) {
    members_.clear();
    std::erase_if(items, [&](Item item) { return !members_.insert(item).second; });
    items_ = std::move(items);
    scene_ = snapshot.scene;
    ++version_;
    nodes_.clear();
    for (Index row = 0, end = 0; !items_.empty() && row < std::ssize(snapshot.rows); ++row) {
        const Item item = snapshot.rows[row].item;
        if (item.section == Section::node && contains(item)) end = std::max(end, snapshot.rows[row].end);
        if (row < end) nodes_.push_back(item.index);
    }
}

// An item that has been renamed is still in its place.
void Selection::follow(const Snapshot& snapshot) {
    const Scene& now = *snapshot.scene;
    std::map<std::pair<Section, std::string_view>, Index> by_name;
    std::vector<Item> items;
    for (Item item : items_) {
        const bool is_in_place =
            is_single(item.section) || count_in(now, item.section) == count_in(*scene_, item.section);
        if (!is_single(item.section) && !(is_in_place && named(now, item) == named(*scene_, item))) {
            if (by_name.empty()) {
                for_each_item(now, [&](Item each) {
                    if (!is_single(each.section)) by_name[{each.section, named(now, each).name}] = each.index;
                });
            }
            const auto found = by_name.find({item.section, named(*scene_, item).name});
            if (found == by_name.end() && !is_in_place) continue;
            if (found != by_name.end()) item.index = found->second;
        }
        items.push_back(item);
    }
    set(snapshot, std::move(items));
}

}  // namespace blitray
