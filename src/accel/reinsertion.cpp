#include "accel/reinsertion.h"

#include <algorithm>

#include <tbb/parallel_for.h>

namespace blitray {
namespace {

constexpr uint32_t kRoot = 0;
constexpr int kRounds = 8;                 // more save only 1% of a ray's steps
constexpr size_t kMostCandidates = 30000;  // in a round

// Children lie in pairs from node 1 on.
uint32_t sibling_of(uint32_t node) { return ((node - 1) ^ 1) + 1; }

class Reinserter {
public:
    explicit Reinserter(BinaryBvh& bvh)
        : nodes_(bvh.nodes.get()), parents_(new uint32_t[bvh.capacity]), round_of_(bvh.capacity) {}

    bool run() {
        find_parents(kRoot);
        for (int round = 1; round <= kRounds; ++round) {
            const std::vector<uint32_t> candidates = largest_nodes();
            std::vector<Move> moves(candidates.size());
            tbb::parallel_for(size_t{0}, moves.size(), [&](size_t i) { moves[i] = best_move(candidates[i]); });
            std::erase_if(moves, [](const Move& move) { return move.gain == 0; });
            std::ranges::stable_sort(moves, std::greater(), &Move::gain);
            for (const Move& move : moves) apply(move, round);
        }
        return height_of(kRoot) <= kMostBinaryHeight;
    }

private:
    struct Move {
        uint32_t node = 0;
        uint32_t beside = 0;
        float gain = 0;
    };

    bool is_leaf(uint32_t node) const { return nodes_[node].leaf_count == 1; }
    Box box(uint32_t node) const { return box_of(nodes_[node]); }

    void adopt(uint32_t node) {
        if (!is_leaf(node)) parents_[nodes_[node].first] = parents_[nodes_[node].first + 1] = node;
    }

    void find_parents(uint32_t node) {
        if (is_leaf(node)) return;
        adopt(node);
        find_parents(nodes_[node].first);
        find_parents(nodes_[node].first + 1);
    }

    int height_of(uint32_t node) const {
        return is_leaf(node) ? 0 : 1 + std::max(height_of(nodes_[node].first), height_of(nodes_[node].first + 1));
    }

    // Rays meet a node by its area, so the rest hardly matter.
    std::vector<uint32_t> largest_nodes() const {
        const size_t wanted = std::min<size_t>(kMostCandidates, nodes_[kRoot].leaf_count / 8 + 16);
        std::vector<uint32_t> found;
        std::vector<std::pair<float, uint32_t>> heap = {{0, kRoot}};
        while (!heap.empty() && found.size() < wanted) {
            std::ranges::pop_heap(heap);
            const uint32_t node = heap.back().second;
            heap.pop_back();
            if (node != kRoot) found.push_back(node);
            for (uint32_t i = 0; i < 2 && !is_leaf(node); ++i) {
                heap.emplace_back(nodes_[nodes_[node].first + i].area(), nodes_[node].first + i);
                std::ranges::push_heap(heap);
            }
        }
        return found;
    }

    // Taking the node out frees its parent, and shrinks each ancestor up to the one that it stays beneath. So the
    // search climbs, and at each level looks through the other subtree while something may still be gained there.
    Move best_move(uint32_t node) const {
        constexpr int kMostVisits = 4096;  // where boxes coincide, no branch can be ruled out
        const Box own = box(node);
        const float own_area = own.area();
        Move best{node, 0, 0};
        float saved = nodes_[parents_[node]].area();
        Box remaining;
        int visits = 0;
        thread_local std::vector<std::pair<uint32_t, float>> pending;
        for (uint32_t below = node; below != kRoot; below = parents_[below]) {
            pending.assign(1, {sibling_of(below), saved});
            while (!pending.empty() && ++visits < kMostVisits) {
                const auto [place, budget] = pending.back();
                pending.pop_back();
                if (budget - own_area <= best.gain) continue;
                const float gain = budget - merged(box(place), own).area();
                if (gain > best.gain && place != sibling_of(node)) best = {node, place, gain};
                for (uint32_t i = 0; i < 2 && !is_leaf(place); ++i)
                    pending.emplace_back(nodes_[place].first + i, gain + nodes_[place].area());
            }
            remaining.grow(box(sibling_of(below)));
            if (below != node) saved += nodes_[parents_[below]].area() - remaining.area();
        }
        return best;
    }

    bool is_beneath(uint32_t node, uint32_t ancestor) const {
        while (node != ancestor && node != kRoot) node = parents_[node];
        return node == ancestor;
    }

    void refit_from(uint32_t node) {
        for (;; node = parents_[node]) {
            const BinaryNode* pair = &nodes_[nodes_[node].first];
            nodes_[node] = {glm::min(pair[0].low, pair[1].low), nodes_[node].first,
                            glm::max(pair[0].high, pair[1].high), pair[0].leaf_count + pair[1].leaf_count};
            if (node == kRoot) return;
        }
    }

    // The sibling takes the parent's place, and their pair of slots becomes the children of the new one.
    void apply(const Move& move, int round) {
        const uint32_t parent = parents_[move.node];
        const uint32_t sibling = sibling_of(move.node);
        const uint32_t touched[] = {move.node, sibling, parent, move.beside, parents_[move.beside]};
        const auto is_touched = [&](uint32_t node) { return round_of_[node] == round; };
        if (std::ranges::any_of(touched, is_touched) || move.beside == parent || is_beneath(move.beside, move.node))
            return;
        for (const uint32_t node : touched) round_of_[node] = round;

        nodes_[parent] = nodes_[sibling];
        nodes_[sibling] = nodes_[move.beside];
        nodes_[move.beside].first = std::min(move.node, sibling);
        nodes_[move.beside].leaf_count = 2;  // until it is refitted
        for (const uint32_t node : {parent, sibling, move.beside}) adopt(node);
        refit_from(move.beside);
        if (parent != kRoot) refit_from(parents_[parent]);
    }

    BinaryNode* nodes_;
    std::unique_ptr<uint32_t[]> parents_;
    std::vector<uint8_t> round_of_;  // in which a move last involved the node
};

}  // namespace

bool reinsert_subtrees(BinaryBvh& bvh) { return bvh.nodes == nullptr || Reinserter(bvh).run(); }

}  // namespace blitray
