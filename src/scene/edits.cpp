#include "scene/edits.h"

#include <algorithm>

namespace blitray {
namespace {

// Beyond this many, looking at everything costs no more.
constexpr size_t kMostEdits = 1 << 16;

}  // namespace

void SceneEdits::add(const SceneEdits& more) {
    if (is_everything || more.is_everything || items.size() + more.items.size() > kMostEdits) {
        *this = everything();
    } else {
        items.insert(items.end(), more.items.begin(), more.items.end());
    }
}

void SceneEdits::add(std::span<const FieldEdit> fields) {
    for (const FieldEdit& field : fields) items.push_back(field.item);
}

bool SceneEdits::touches(Section section) const {
    return is_everything || std::ranges::count(items, section, &Item::section) > 0;
}

SceneEdits edits_between(const Scene& before, const Scene& after) {
    SceneEdits edits;
    for (const Section section : kSingleSections) edits.items.push_back({section, 0});
    const auto compare = [&](Section section, const auto& old_items, const auto& new_items) {
        edits.is_everything |= old_items.size() != new_items.size();
        for (Index i = 0; i < std::ssize(old_items) && !edits.is_everything; ++i) {
            if (old_items[i] != new_items[i]) edits.items.push_back({section, i});
        }
    };
    compare(Section::texture, before.textures, after.textures);
    compare(Section::material, before.materials, after.materials);
    compare(Section::node, before.nodes, after.nodes);
    compare(Section::camera, before.cameras, after.cameras);
    compare(Section::light, before.lights, after.lights);
    return edits;
}

void EditLog::note(Section section, Index first, Index count) {
    entries_.push_back({section, first, count});
    if (entries_.size() <= kMostEdits) return;
    entries_.pop_front();
    ++forgotten_;
}

void EditLog::note_everything() {
    forgotten_ = revision() + 1;
    entries_.clear();
}

SceneEdits EditLog::since(uint64_t revision) const {
    if (revision < forgotten_) return SceneEdits::everything();
    SceneEdits edits;
    for (size_t i = revision - forgotten_; i < entries_.size(); ++i) {
        const auto [section, first, count] = entries_[i];
        if (edits.items.size() + count > kMostEdits) return SceneEdits::everything();
        for (Index index = first; index < first + count; ++index) edits.items.push_back({section, index});
    }
    return edits;
}

}  // namespace blitray
