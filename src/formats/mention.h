// How importers warn of what they do not use. A parser makes a Mention of all that a file says, and only using it
// silences that. So an importer cannot drop something by forgetting it.
#pragma once

#include <memory>

#include "scene/error.h"

namespace blitray {

// Unless it is used before its last copy goes, it warns that `what` is ignored.
class Mention {
public:
    Mention() = default;  // of nothing
    Mention(Warnings& warnings, Location where, std::string what);

    // Also for what changes no picture, or has been warned of in other words.
    void use() const;

private:
    struct Debt;

    std::shared_ptr<Debt> debt_;
};

// For what is known to be ignored as soon as it is read.
inline void mention_ignored(Warnings& warnings, Location where, std::string what) {
    const Mention unused(warnings, std::move(where), std::move(what));
}

}  // namespace blitray
