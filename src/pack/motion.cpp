#include "pack/motion.h"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>

#include "kernels/geometry/placement.h"
#include "pack/colliders.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

using glm::dmat4;

// Doubles the steps until straight lines between them stay near the true path: within two degrees a step, for a turn.
std::vector<Float4> sample_poses(const std::function<dmat4(double)>& pose_at) {
    constexpr size_t kMostSteps = 2048;
    constexpr double kTolerance = 1.5e-4;
    std::vector<dmat4> poses = {pose_at(0), pose_at(1)};
    for (size_t steps = 1; steps < kMostSteps; steps *= 2) {
        std::vector<dmat4> finer = {poses[0]};
        for (size_t i = 0; i < steps; ++i)
            finer.insert(finer.end(),
                         {pose_at((static_cast<double>(i) + 0.5) / static_cast<double>(steps)), poses[i + 1]});
        double way = 0;
        for (size_t i = 1; i < finer.size(); ++i) way += distance(finer[i - 1][3], finer[i][3]);
        const auto is_near = [&](size_t i, double share, const dmat4& truth) {
            const dmat4 error = poses[i] + (poses[i + 1] - poses[i]) * share - truth;
            const double size = length(truth[0]) + length(truth[1]) + length(truth[2]);
            return length(error[0]) + length(error[1]) + length(error[2]) <= kTolerance * size &&
                   length(error[3]) <= 8 * kTolerance * way + 1e-6 * length(glm::dvec3(truth[3]));
        };
        // Whole turns look still at their halves, so another share is tried too.
        constexpr double kOddShare = 0.381966;
        bool is_fine = is_near(0, kOddShare, pose_at(kOddShare / static_cast<double>(steps)));
        for (size_t i = 0; i < steps; ++i) is_fine &= is_near(i, 0.5, finer[2 * i + 1]);
        if (is_fine) break;
        poses = std::move(finer);
    }
    if (std::ranges::count(poses, poses[0]) == std::ssize(poses)) return {};
    std::vector<Float4> words(3 * poses.size());
    for (size_t i = 0; i < poses.size(); ++i) store_rows(&words[3 * i].x, poses[i]);
    return words;
}

}  // namespace

float ShutterPoses::frame_at(double time) const {
    return static_cast<float>(scene_.render.frame + (time - 0.5) * scene_.render.shutter);
}

dmat4 ShutterPoses::local_at(Index node, float frame) {
    const Node& own = scene_.nodes[node];
    std::tie(posed_.position, posed_.rotate, posed_.scale, posed_.matrix) =
        std::tie(own.position, own.rotate, own.scale, own.matrix);
    pose(&posed_, own.keyframes, frame);
    return local_matrix(posed_);
}

dmat4 ShutterPoses::parent_at(Index node, float frame) {
    std::vector<Index> chain;
    for (; node != kNone && placements_[node].is_keyed && !parents_.contains({node, frame});
         node = scene_.nodes[node].parent)
        chain.push_back(node);
    dmat4 matrix =
        node != kNone && placements_[node].is_keyed ? parents_[{node, frame}] : parent_matrix(placements_, node);
    for (; !chain.empty(); chain.pop_back()) parents_[{chain.back(), frame}] = matrix *= local_at(chain.back(), frame);
    return matrix;
}

std::vector<Float4> ShutterPoses::of_node(Index node, const dmat4& to_world) {
    const Placement& placement = placements_[node];
    if (scene_.render.shutter == 0 || !placement.is_keyed || !is_invertible(placement.to_world)) return {};
    const dmat4 to_node = to_world == placement.to_world ? dmat4(1) : inverse(placement.to_world) * to_world;
    std::vector<Float4> words = sample_poses([&](double time) {
        return parent_at(scene_.nodes[node].parent, frame_at(time)) * local_at(node, frame_at(time)) * to_node;
    });
    if (!std::ranges::all_of(words,
                             [](Float4 row) { return all(lessThan(abs(to_vec4(row)), vec4(kLargestCoordinate))); }))
        refuse_size(scene_.nodes[node]);
    return words;
}

std::vector<Float4> ShutterPoses::of_camera(const SceneCamera& camera) {
    const bool is_keyed = !camera.keyframes.empty() || (camera.parent != kNone && placements_[camera.parent].is_keyed);
    if (scene_.render.shutter == 0 || !is_keyed) return {};
    const Camera middle = pack_camera(in_world(camera, placements_), scene_.render.size);
    return sample_poses([&](double time) {
        SceneCamera posed = camera;
        pose(&posed, camera.keyframes, frame_at(time));
        posed.parent = 0;
        const Camera then =
            pack_camera(in_world(posed, {{parent_at(camera.parent, frame_at(time))}}), scene_.render.size);
        const glm::dvec2 zoom = then.is_wide() ? vec2(1) : then.half_size / middle.half_size;
        return glm::scale(inverse(camera_to_world(middle)) * camera_to_world(then), {zoom, 1});
    });
}

std::vector<Collider> poses_of(const PackedScene& packed, Index collider) {
    if ((packed.colliders[collider].flags & kColliderMoves) == 0) return {packed.colliders[collider]};
    const Float4* words = &packed.motions[packed.collider_labels[collider].motion];
    std::vector<Collider> poses(bit_cast<MotionHeader>(*words).pose_count, packed.colliders[collider]);
    for (size_t i = 0; i < poses.size(); ++i) memcpy(poses[i].to_world, words + 1 + 3 * i, sizeof poses[i].to_world);
    return poses;
}

}  // namespace blitray
