// Times the two builders.
#include <fmt/format.h>

#include "accel/bvh_accelerator.h"
#include "tests/bench/bench.h"

namespace blitray {

Report bench_trees(Device& device, const Scene& scene) {
    Warnings warnings;
    const PackedScene packed = pack_scene(scene, warnings);
    const std::vector<PairCorners> corners = flat_pairs(packed).corners;
    Report report = {{"triangles", packed.triangles.size()}};
    const auto measure = [&](const char* name, size_t runs, const std::function<double()>& once) {
        const std::vector<double> seconds = repeated(once, runs);
        fmt::print("{:<18} {:8.1f} ms ({:.1f} to {:.1f})\n", name, 1e3 * median(seconds), 1e3 * seconds.front(),
                   1e3 * seconds.back());
        report[name] = seconds;
    };
    const auto pack_with = [&](TreeKind kind) {
        return seconds_of([&] {
            const BvhAccelerator trees(pack_scene(scene, warnings), {device.tree_builder(), 0, 0, kind});
        });
    };
    measure("best", 3, [&] { return seconds_of([&] { build_wide_bvh(corners); }); });
    measure("packing_with_best", 3, [&] { return pack_with(TreeKind::best); });
    if (!device.tree_builder()) return report;
    measure("quick", 7, [&, seconds = 0.0]() mutable {
        build_quick_tree_on_gpu(parse_device_choice(device.id())->index, corners, &seconds);
        return seconds;
    });
    measure("quick_with_copies", 7, [&] { return seconds_of([&] { device.tree_builder()(corners); }); });
    measure("packing_with_quick", 3, [&] { return pack_with(TreeKind::quick); });
    return report;
}

}  // namespace blitray
