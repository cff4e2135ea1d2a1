// Chooses between the two trees over triangles. They give the same hits, so the choice is only one of time.
#pragma once

#include <functional>
#include <optional>

#include "accel/wide_bvh.h"
#include "scene/scene.h"

namespace blitray {

// May be called from any thread, and throws if its device fails.
using QuickBuild = std::function<WideBvh(std::span<const PairCorners>)>;

// The GPU's steps, run on the host.
WideBvh build_quick_tree_on_host(std::span<const PairCorners> pairs);

struct TreeBuilder {
    QuickBuild on_gpu;        // empty without one
    double paths = INFINITY;  // that the next trees are expected to serve
    double idle_seconds = 0;  // for which the host would wait anyway
    TreeKind kind = TreeKind::automatic;

    // For trees over this many triangles in all.
    bool prefers_quick(size_t triangles) const;

    WideBvh build(std::span<const PairCorners> pairs, bool quickly) const;
    WideBvh build(std::span<const Box> boxes, bool quickly) const;

private:
    // Empty if the best tree has to be built.
    std::optional<WideBvh> build_quickly(std::span<const PairCorners> pairs, bool quickly) const;
};

}  // namespace blitray
