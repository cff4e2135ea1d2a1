// Playing the animations that a model came with.
#pragma once

#include "scene/scene.h"

namespace blitray {

struct Moment {
    double seconds = 0;
    std::string animation;  // a name or a number. Empty: all that do not contradict an earlier one
};

class Animator {
public:
    virtual ~Animator() = default;

    virtual std::vector<std::string> animation_names() const = 0;

    // The model with the same items in the same order. What does not deform keeps its very mesh, and each node that
    // moves at any time says so. A model that lacks the animation is at rest.
    virtual Scene at(const Moment& moment, Warnings& warnings) = 0;
};

}  // namespace blitray
