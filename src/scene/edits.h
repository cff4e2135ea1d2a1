// Which items of a scene have changed, so that whoever follows it need not look at the rest.
#pragma once

#include <deque>
#include <span>

#include "scene/items.h"

namespace blitray {

struct SceneEdits {
    // Set where items have come or gone, or where nobody knows what has changed.
    bool is_everything = false;
    std::vector<Item> items{};  // in any order, and perhaps more than once

    static SceneEdits everything() { return {true}; }

    void add(const SceneEdits& more);
    void add(std::span<const FieldEdit> fields);
    bool touches(Section section) const;
};

// For a scene that has been loaded again. It compares every item.
SceneEdits edits_between(const Scene& before, const Scene& after);

// The latest edits of a scene that several renderers may follow, each at its own pace.
class EditLog {
public:
    // It starts at 1, and differs after each edit.
    uint64_t revision() const { return forgotten_ + entries_.size(); }

    void note(Section section, Index first, Index count);
    void note_everything();

    SceneEdits since(uint64_t revision) const;

private:
    struct Entry {
        Section section;
        Index first, count;
    };

    uint64_t forgotten_ = 1;  // the revision before the first entry
    std::deque<Entry> entries_;
};

}  // namespace blitray
