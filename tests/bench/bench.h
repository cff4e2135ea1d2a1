// The measurements of the `bench` program. Each prints its figures; some return them too.
#pragma once

#include <algorithm>

#include <nlohmann/json.hpp>

#include "device/device.h"
#include "pack/packed_scene.h"

namespace blitray {

using Report = nlohmann::ordered_json;

struct TraversalOptions {
    bool quick = false;        // the quick tree too
    std::string library_file;  // the scene's, to trace through libblitray too
    std::string prefix;        // of files for the triangles and rays
};

struct CleanOptions {
    float noise = 0;
    std::string reference;
    std::string picture_prefix;
};

Report bench_traversal(Device& device, Scene scene, const TraversalOptions& options);
Report bench_trees(Device& device, const Scene& scene);
void bench_clean(Device& device, const Scene& scene, const CleanOptions& options);
void bench_many_lights(Device& device);

inline double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return seconds_since(start);
}

// Sorted, and without the first, which warms up.
inline std::vector<double> repeated(const std::function<double()>& measure, size_t runs = 7) {
    measure();
    std::vector<double> seconds(runs);
    std::ranges::generate(seconds, measure);
    std::ranges::sort(seconds);
    return seconds;
}

inline double median(const std::vector<double>& sorted) { return sorted[sorted.size() / 2]; }

}  // namespace blitray
