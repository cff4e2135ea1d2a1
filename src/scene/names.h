// Finding a scene's items by name, and keeping names distinct.
#pragma once

#include <string>
#include <unordered_map>
#include <utility>

#include "scene/scene.h"

namespace blitray {

// The names of one kind of item.
class NameIndex {
public:
    explicit NameIndex(std::string kind) : kind_(std::move(kind)) {}

    Index find(const std::string& name) const;

    // Throws for an unknown name, suggesting the nearest.
    Index at(const std::string& name, const Location& location) const;

    std::string suggestion_for(const std::string& name) const;

    // Enters an item, and returns the name it gets: the wanted one, with a number added if that is taken.
    std::string enter(const std::string& wanted, Index index);

    void forget(const std::string& name) { indices_.erase(name); }

private:
    std::string kind_;
    std::unordered_map<std::string, Index> indices_;
    std::unordered_map<std::string, int> last_number_;
};

struct SceneNames {
    NameIndex textures{"texture"};
    NameIndex materials{"material"};
    NameIndex nodes{"node"};
    NameIndex cameras{"camera"};
    NameIndex lights{"light"};

    // Renames the items whose names repeat.
    explicit SceneNames(Scene& scene);

    // Not for a single section.
    const NameIndex& of(Section section) const;
    NameIndex& of(Section section) { return const_cast<NameIndex&>(std::as_const(*this).of(section)); }
};

// Appends an item under a distinct name.
template <class T>
Index append_named(std::vector<T>& list, NameIndex& names, T item) {
    item.name = names.enter(item.name, static_cast<Index>(list.size()));
    return append(list, std::move(item));
}

}  // namespace blitray
