#include "accel/binary_bvh.h"

#include <algorithm>
#include <array>
#include <bit>

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

namespace blitray {
namespace {

constexpr int kMaxBins = 32;
constexpr size_t kChunk = 8192;  // references that one task bins or moves
constexpr size_t kLeastToFork = 256;
constexpr float kLeastOverlap = 1e-5f;  // of the root's area, for a spatial split to be tried
constexpr int kMaxBinaryDepth = 60;     // leaves reinsertion some of kMostBinaryHeight

// A primitive, or the part of one that lies in a box.
struct Reference {
    vec3 low;
    uint32_t primitive;
    vec3 high;
    uint32_t padding;

    Box box() const { return {to_simd(low), to_simd(high)}; }
    static Reference of(const Box& box, uint32_t primitive) {
        return {to_vec3(box.low), primitive, to_vec3(box.high), 0};
    }
};

struct Extent {
    Box bounds;
    Box centers;
    size_t count = 0;

    void add(const Box& box) {
        bounds.grow(box);
        centers.grow(box.center());
        ++count;
    }
    void add(const Extent& other) {
        bounds.grow(other.bounds);
        centers.grow(other.centers);
        count += other.count;
    }
};

// A subtree owns a range of the reference buffers, with room to spare for spatial splits, and twice as many nodes.
struct Task {
    Extent extent;
    size_t first, capacity;
    size_t node, first_free_node;
    int depth;
};

struct Grid {
    Simd4 start, scale;
    int bins;

    Grid(const Box& range, int count) : start(range.low), scale{}, bins(count) {
        const Simd4 size = range.high - range.low;
        for (int axis = 0; axis < 3; ++axis)
            scale[axis] = size[axis] > 1e-30f ? static_cast<float>(count) / size[axis] : 0;
    }
    IntSimd4 bin_of(Simd4 point) const {
        return __builtin_convertvector(
            simd_min(simd_max((point - start) * scale, Simd4{}), Simd4{} + static_cast<float>(bins - 1)), IntSimd4);
    }
    float plane(int axis, int bin) const { return start[axis] + static_cast<float>(bin) / scale[axis]; }
};

struct Bins {
    struct Bin {
        Simd4 low, high;
        uint32_t entering, leaving;

        Box box() const { return {low, high}; }
        void grow(const Box& box) {
            low = simd_min(low, box.low);
            high = simd_max(high, box.high);
        }
    };
    Bin on[3][kMaxBins];
    int count;

    explicit Bins(int bins) : count(bins) {
        for (Bin* axis : on) std::fill_n(axis, bins, Bin{Box().low, Box().high, 0, 0});
    }
    void add(const Bins& other) {
        for (int axis = 0; axis < 3; ++axis) {
            for (int i = 0; i < count; ++i) {
                on[axis][i].grow(other.on[axis][i].box());
                on[axis][i].entering += other.on[axis][i].entering;
                on[axis][i].leaving += other.on[axis][i].leaving;
            }
        }
    }
};

struct Split {
    float cost = INFINITY;
    int axis = -1;
    int bin = 0;  // the first on the right
    Box left, right;
    size_t left_count = 0, right_count = 0;
};

// By the surface area heuristic, among the splits that make at most `capacity` references.
Split best_split(const Bins& bins, size_t capacity) {
    Split best;
    for (int axis = 0; axis < 3; ++axis) {
        Simd4 right_low[kMaxBins];
        Simd4 right_high[kMaxBins];
        size_t right_counts[kMaxBins];
        Box box;
        size_t count = 0;
        for (int i = bins.count - 1; i > 0; --i) {
            box.grow(bins.on[axis][i].box());
            right_low[i] = box.low;
            right_high[i] = box.high;
            right_counts[i] = count += bins.on[axis][i].leaving;
        }
        box = {};
        count = 0;
        for (int i = 1; i < bins.count; ++i) {
            box.grow(bins.on[axis][i - 1].box());
            count += bins.on[axis][i - 1].entering;
            if (count == 0 || right_counts[i] == 0 || count + right_counts[i] > capacity) continue;
            const Box right{right_low[i], right_high[i]};
            const float cost =
                box.area() * static_cast<float>(count) + right.area() * static_cast<float>(right_counts[i]);
            if (cost < best.cost) best = {cost, axis, i, box, right, count, right_counts[i]};
        }
    }
    return best;
}

// Cuts a pair of triangles with planes across one axis.
class Slicer {
public:
    Slicer(const PairCorners& pair, int axis)
        : axis_(axis), v_{to_simd(pair[0]), to_simd(pair[1]), to_simd(pair[2]), to_simd(pair[3])} {}

    // Bounds the segments in which a plane meets the pair, with their rounding error.
    Box section(float plane) const {
        constexpr int kEdges[5][2] = {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}};
        Box box;
        for (const auto& [first, second] : kEdges) {
            const Simd4 a = v_[first];
            const Simd4 b = v_[second];
            if ((a[axis_] < plane) == (b[axis_] < plane)) continue;
            const Simd4 point = a + (b - a) * saturate((plane - a[axis_]) / (b[axis_] - a[axis_]));
            const Simd4 error = a == b ? Simd4{} : (simd_abs(point) + 4 * simd_abs(b - a)) * (2 * kEpsilon);
            box.grow(Box{point - error, point + error});
        }
        box.low[axis_] = box.high[axis_] = plane;
        return box;
    }

    // Bounds what lies between two sections and inside `within`.
    Box between(const Box& first, const Box& second, const Box& within) const {
        Box box = merged(first, second);
        for (const Simd4& corner : v_) {
            if (corner[axis_] >= first.low[axis_] && corner[axis_] <= second.low[axis_]) box.grow(corner);
        }
        box = overlap(box, within);
        return box.empty() ? Box{} : box;
    }

private:
    int axis_;
    Simd4 v_[4];
};

// Where a reference goes: either side, or a part to each.
struct Sides {
    Box left, right;
};

class Builder {
public:
    explicit Builder(std::span<const PairCorners> pairs) : pairs_(pairs) {}

    // `box_for` gives an empty box for a primitive to leave out.
    template <class BoxOf>
    BinaryBvh build(size_t count, size_t capacity, BoxOf box_for) {
        for (auto& buffer : references_) buffer.reset(new Reference[capacity]);
        Task root{{}, 0, capacity, 0, 1, 0};
        for (size_t i = 0; i < count; ++i) {
            const Box box = box_for(i);
            if (box.empty()) continue;
            references_[0][root.extent.count] = Reference::of(box, i);
            root.extent.add(box);
        }
        if (root.extent.count == 0) return {};
        least_overlap_ = kLeastOverlap * root.extent.bounds.area();
        nodes_.reset(new BinaryNode[2 * capacity]);
        build_subtree(root);
        return {std::move(nodes_), 2 * capacity};
    }

private:
    // Children are written to the other buffer.
    std::span<const Reference> references_of(const Task& task) const {
        return {&references_[task.depth % 2][task.first], task.extent.count};
    }

    template <class Body>
    static void for_chunks(size_t count, Body body) {
        if (count <= kChunk) return body(0, 0, count);
        tbb::parallel_for(size_t{0}, (count + kChunk - 1) / kChunk,
                          [&](size_t i) { body(i, i * kChunk, std::min((i + 1) * kChunk, count)); });
    }

    template <class AddTo>
    Split bin_and_choose(const Task& task, int bin_count, AddTo add_to) const {
        const std::span<const Reference> references = references_of(task);
        Bins bins(bin_count);
        std::vector<Bins> others((references.size() - 1) / kChunk, bins);
        for_chunks(references.size(), [&](size_t chunk, size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) add_to(chunk == 0 ? bins : others[chunk - 1], references[i]);
        });
        for (const Bins& other : others) bins.add(other);
        return best_split(bins, task.capacity);
    }

    Split find_object_split(const Task& task, const Grid& grid) const {
        return bin_and_choose(task, grid.bins, [&](Bins& bins, const Reference& reference) {
            const Box box = reference.box();
            const IntSimd4 index = grid.bin_of(box.center());
            for (int axis = 0; axis < 3; ++axis) {
                Bins::Bin& bin = bins.on[axis][index[axis]];
                bin.grow(box);
                bin.leaving = ++bin.entering;
            }
        });
    }

    Split find_spatial_split(const Task& task, const Grid& grid) const {
        return bin_and_choose(task, grid.bins, [&](Bins& bins, const Reference& reference) {
            const Box box = reference.box();
            const IntSimd4 first = grid.bin_of(box.low);
            const IntSimd4 last = grid.bin_of(box.high);
            for (int axis = 0; axis < 3; ++axis) {
                ++bins.on[axis][first[axis]].entering;
                ++bins.on[axis][last[axis]].leaving;
                if (first[axis] == last[axis]) {
                    bins.on[axis][first[axis]].grow(box);
                    continue;
                }
                const Slicer slicer(pairs_[reference.primitive], axis);
                Box before = slicer.section(box.low[axis]);
                for (int bin = first[axis]; bin <= last[axis]; ++bin) {
                    const Box after = slicer.section(bin == last[axis] ? box.high[axis] : grid.plane(axis, bin + 1));
                    bins.on[axis][bin].grow(slicer.between(before, after, box));
                    before = after;
                }
            }
        });
    }

    Sides cut(const Reference& reference, const Grid& grid, const Split& split) const {
        const Box box = reference.box();
        const int axis = split.axis;
        if (grid.bin_of(box.high)[axis] < split.bin) return {box, {}};
        if (grid.bin_of(box.low)[axis] >= split.bin) return {{}, box};

        // It stays whole if growing one side costs less than having it in both.
        const auto left_count = static_cast<float>(split.left_count);
        const auto right_count = static_cast<float>(split.right_count);
        const float all_left = merged(split.left, box).area() * left_count + split.right.area() * (right_count - 1);
        const float all_right = split.left.area() * (left_count - 1) + merged(split.right, box).area() * right_count;
        if (min(all_left, all_right) < split.cost) return all_left < all_right ? Sides{box, {}} : Sides{{}, box};

        const Slicer slicer(pairs_[reference.primitive], axis);
        const Box middle = slicer.section(clamp(grid.plane(axis, split.bin), box.low[axis], box.high[axis]));
        const Sides sides{slicer.between(slicer.section(box.low[axis]), middle, box),
                          slicer.between(middle, slicer.section(box.high[axis]), box)};
        return sides.left.empty() && sides.right.empty() ? Sides{box, {}} : sides;
    }

    // Moves the references to the children, in order. Returns false, and moves nothing, if one would be empty.
    template <class SidesOf>
    bool partition(const Task& task, std::array<Task, 2>& children, SidesOf sides_of) {
        using Pair = std::array<Extent, 2>;
        const std::span<const Reference> references = references_of(task);
        Pair total;
        std::vector<Pair> others((references.size() - 1) / kChunk);
        for_chunks(references.size(), [&](size_t chunk, size_t begin, size_t end) {
            Pair extents;
            for (size_t i = begin; i < end; ++i) {
                const Sides sides = sides_of(references[i], i);
                if (!sides.left.empty()) extents[0].add(sides.left);
                if (!sides.right.empty()) extents[1].add(sides.right);
            }
            (chunk == 0 ? total : others[chunk - 1]) = extents;
        });
        for (Pair& other : others) {
            const Pair before = total;
            total[0].add(other[0]);
            total[1].add(other[1]);
            other = before;  // now where the chunk's references go
        }
        const size_t count = total[0].count + total[1].count;
        if (total[0].count == 0 || total[1].count == 0 || count > task.capacity) return false;

        const size_t left_capacity = total[0].count + (task.capacity - count) * total[0].count / count;
        const size_t node = task.first_free_node;
        children[0] = {total[0], task.first, left_capacity, node, node + 2, task.depth + 1};
        children[1] = {total[1], task.first + left_capacity, task.capacity - left_capacity,
                       node + 1, node + 2 * left_capacity,   task.depth + 1};
        for_chunks(references.size(), [&](size_t chunk, size_t begin, size_t end) {
            Reference* target = references_[(task.depth + 1) % 2].get();
            Reference* left = target + children[0].first + (chunk == 0 ? 0 : others[chunk - 1][0].count);
            Reference* right = target + children[1].first + (chunk == 0 ? 0 : others[chunk - 1][1].count);
            for (size_t i = begin; i < end; ++i) {
                const Sides sides = sides_of(references[i], i);
                if (!sides.left.empty()) *left++ = Reference::of(sides.left, references[i].primitive);
                if (!sides.right.empty()) *right++ = Reference::of(sides.right, references[i].primitive);
            }
        });
        return true;
    }

    bool split_by_area(const Task& task, std::array<Task, 2>& children) {
        const size_t count = task.extent.count;
        const int bins = static_cast<int>(std::min<size_t>(kMaxBins, 4 + count / 2));
        const Grid centers(task.extent.centers, bins);
        const Split object = find_object_split(task, centers);
        const Box shared = object.axis < 0 ? task.extent.bounds : overlap(object.left, object.right);
        if (!pairs_.empty() && task.capacity > count && !shared.empty() && shared.area() > least_overlap_) {
            const Grid space(task.extent.bounds, bins);
            const Split spatial = find_spatial_split(task, space);
            const float to_beat = min(object.cost, task.extent.bounds.area() * static_cast<float>(count));
            if (spatial.cost < to_beat &&
                partition(task, children, [&](const Reference& r, size_t) { return cut(r, space, spatial); }))
                return true;
        }
        return object.axis >= 0 && partition(task, children, [&](const Reference& r, size_t) {
                   return centers.bin_of(r.box().center())[object.axis] < object.bin ? Sides{r.box(), {}}
                                                                                     : Sides{{}, r.box()};
               });
    }

    void build_subtree(const Task& task) {
        const size_t count = task.extent.count;
        BinaryNode& node = nodes_[task.node];
        node = {to_vec3(task.extent.bounds.low), references_of(task)[0].primitive, to_vec3(task.extent.bounds.high), 1};
        if (count == 1) return;

        std::array<Task, 2> children;
        const bool too_deep = task.depth + static_cast<int>(std::bit_width(count)) >= kMaxBinaryDepth;
        if (count == 2 || too_deep || !split_by_area(task, children)) {
            partition(task, children, [&](const Reference& r, size_t i) {
                return i < count / 2 ? Sides{r.box(), {}} : Sides{{}, r.box()};
            });
        }
        if (count >= kLeastToFork) {
            tbb::parallel_invoke([&] { build_subtree(children[0]); }, [&] { build_subtree(children[1]); });
        } else {
            build_subtree(children[0]);
            build_subtree(children[1]);
        }
        node.first = children[0].node;
        node.leaf_count = nodes_[node.first].leaf_count + nodes_[node.first + 1].leaf_count;
    }

    std::span<const PairCorners> pairs_;
    std::unique_ptr<Reference[]> references_[2];
    std::unique_ptr<BinaryNode[]> nodes_;
    float least_overlap_ = 0;
};

}  // namespace

BinaryBvh build_binary_bvh(std::span<const PairCorners> pairs) {
    // Small scenes may double by splitting. Large ones are finely cut already, and need their memory.
    const size_t count = pairs.size();
    const size_t spare = std::max(std::min<size_t>(count, 1 << 20), count / 4);
    return Builder(pairs).build(count, count + spare, [&](size_t i) {
        Box box;
        for (const vec3& corner : pairs[i]) box.grow(to_simd(corner));
        return box;
    });
}

BinaryBvh build_binary_bvh(std::span<const Box> boxes) {
    return Builder({}).build(boxes.size(), boxes.size(), [&](size_t i) { return boxes[i]; });
}

}  // namespace blitray
