// The keyframes of a glTF file's animations.
#pragma once

#include "formats/gltf/document.h"
#include "scene/animation.h"

namespace blitray {

// By node, and then by "translation", "rotation", "scale" or "weights".
using AnimatedValues = std::map<size_t, std::map<std::string, std::vector<float>, std::less<>>>;

class GltfAnimations {
public:
    explicit GltfAnimations(GltfDocument& document) : document_(document) {}

    // Before the first keyframe and after the last, a value stays.
    AnimatedValues at(const Moment& moment);

    // Of the last keyframe of all.
    double seconds();

private:
    struct Curve {
        std::vector<float> times;
        std::vector<float> values;
        size_t width;
        std::string interpolation;
    };

    const Curve& curve(const Json& sampler, std::string_view path);

    GltfDocument& document_;
    std::map<std::pair<const Json*, std::string_view>, Curve> curves_;
};

}  // namespace blitray
