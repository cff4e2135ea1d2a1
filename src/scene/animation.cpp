#include "scene/animation.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "kernels/geometry/placement.h"
#include "scene/hierarchy.h"
#include "scene/items.h"

namespace blitray {
namespace {

// A node keeps its transform as angles in floats, so a joint that has not moved still differs a little.
bool is_same_pose(const Skin& a, const Skin& b) {
    constexpr float kTolerance = 1e-4f;
    float reach = 0;
    for (size_t i = 0; i < a.posed.size(); ++i)
        reach =
            max(reach, length(vec3(a.posed[i][3])) + length(vec3(a.posed[i] * vec4(vec3(a.inverse_binds[i][3]), 0))));
    for (size_t i = 0; i < a.posed.size(); ++i) {
        const float size = length(a.posed[i][0]) + length(a.posed[i][1]) + length(a.posed[i][2]);
        for (int column = 0; column < 4; ++column) {
            if (length(a.posed[i][column] - b.posed[i][column]) > kTolerance * (column < 3 ? size : reach))
                return false;
        }
    }
    return true;
}

void require_animation(const std::set<Animator*>& animators, const std::string& wanted) {
    std::vector<std::string> known;
    for (const Animator* animator : animators) {
        const std::vector<std::string> names = animator->animation_names();
        for (size_t i = 0; i < names.size(); ++i) {
            if (wanted.empty() || wanted == names[i] || wanted == std::to_string(i)) return;
        }
        known.insert(known.end(), names.begin(), names.end());
    }
    if (known.empty()) throw Error("nothing there is animated");
    throw Error(fmt::format("no animation is named '{}'{}", wanted, suggestion(wanted, {known.begin(), known.end()})));
}

// The parabola through three shapes, which lie `frames` apart.
std::shared_ptr<const Mesh> with_velocities(const Mesh& before, const Mesh& now, const Mesh& after, float frames) {
    const auto mesh = std::make_shared<Mesh>(now);
    std::vector<vec4> velocities;
    std::vector<vec4> accelerations;
    for (size_t i = 0; i < now.positions.size(); ++i) {
        const vec3 back = before.positions[i] - now.positions[i];
        const vec3 ahead = after.positions[i] - now.positions[i];
        velocities.emplace_back((ahead - back) / (2 * frames), 1);
        accelerations.emplace_back((ahead + back) / frames / frames, 1);
    }
    mesh->named_attributes[kVelocity] = std::move(velocities);
    mesh->named_attributes[kAcceleration] = std::move(accelerations);
    return mesh;
}

}  // namespace

Scene with_motion(const Moment& moment, const std::function<Scene(const Moment&)>& at) {
    if (moment.shutter == 0) return at(moment);
    constexpr int kSteps = 8;
    const auto offset_of = [&](int step) { return moment.shutter * (static_cast<float>(step) / kSteps - 0.5f); };
    std::vector<Scene> steps;
    for (int step = 0; step <= kSteps; ++step)
        steps.push_back(at({moment.seconds + offset_of(step) / moment.frames_per_second, moment.animation}));

    Scene scene = steps[kSteps / 2];
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        Node& node = scene.nodes[i];
        if (std::ranges::any_of(steps, [&, now = local_matrix(node)](const Scene& other) {
                return local_matrix(other.nodes[i]) != now;
            })) {
            for (int step = 0; step <= kSteps; ++step)
                key_transform(node, moment.shown_frame + offset_of(step), local_matrix(steps[step].nodes[i]));
            pose(&node, node.keyframes, moment.shown_frame);
        }
        if (node.motion != Motion::deforms) continue;
        const Mesh& before = *steps.front().nodes[i].mesh;
        const Mesh& after = *steps.back().nodes[i].mesh;
        const size_t count = node.mesh->positions.size();
        if (before.positions.size() == count && after.positions.size() == count)
            node.mesh = with_velocities(before, *node.mesh, after, 0.5f * moment.shutter);
    }
    for (size_t i = 0; i < scene.cameras.size(); ++i) {
        for (int step = 0; step <= kSteps && scene.cameras[i].is_animated; ++step)
            key_camera(scene.cameras[i], moment.shown_frame + offset_of(step), steps[step].cameras[i]);
    }
    return scene;
}

std::vector<Index> pose_skins(Scene& scene, Warnings& warnings) {
    if (std::ranges::none_of(scene.nodes, [](const Node& node) { return node.skin != nullptr; })) return {};
    const std::vector<Placement> placements = place_nodes(scene);
    std::map<std::tuple<const Animator*, Index, Index>, Index> joints;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        const Node& node = scene.nodes[i];
        if (node.animator != nullptr) joints[{node.animator.get(), node.importer, node.in_model}] = i;
    }
    std::vector<Index> changed;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        Node& node = scene.nodes[i];
        if (node.skin == nullptr || node.skin->mesh != node.mesh.get() || node.animator == nullptr ||
            !is_invertible(placements[i].to_world))
            continue;
        Skin skin = *node.skin;
        const glm::dmat4 to_node = inverse(placements[i].to_world);
        for (size_t j = 0; j < skin.joints.size(); ++j) {
            if (const auto joint = joints.find({node.animator.get(), node.importer, skin.joints[j]});
                joint != joints.end())
                skin.posed[j] = glm::mat4(to_node * placements[joint->second].to_world) * skin.inverse_binds[j];
        }
        if (is_same_pose(*node.skin, skin)) continue;
        node.mesh = std::make_shared<const Mesh>(node.animator->mesh_of(skin, warnings));
        skin.mesh = node.mesh.get();
        node.skin = std::make_shared<const Skin>(std::move(skin));
        changed.push_back(i);
    }
    return changed;
}

std::vector<Item> play(Scene& scene, Index root, const Moment& moment, Warnings& warnings) {
    const auto is_meant = [&](const Named& item) {
        return item.animator != nullptr && (root == kNone || item.importer == root);
    };
    std::set<Animator*> animators;
    for (const Node& node : scene.nodes) {
        if (is_meant(node)) animators.insert(node.animator.get());
    }
    require_animation(animators, moment.animation);
    Moment shown = moment;
    shown.shutter = scene.render.shutter;
    shown.shown_frame = scene.render.frame;
    std::map<const Animator*, Scene> posed;
    for (Animator* animator : animators) posed[animator] = animator->at(shown, warnings);

    std::vector<Item> changed;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        Node& node = scene.nodes[i];
        if (!is_meant(node)) continue;
        const Node& own = posed[node.animator.get()].nodes.at(node.in_model);
        if (own.motion == Motion::none && node.motion == Motion::none) continue;
        std::tie(node.position, node.rotate, node.scale, node.matrix, node.motion, node.mesh, node.skin,
                 node.keyframes) =
            std::tie(own.position, own.rotate, own.scale, own.matrix, own.motion, own.mesh, own.skin, own.keyframes);
        changed.push_back({Section::node, i});
    }
    for (Index i = 0; i < std::ssize(scene.cameras); ++i) {
        SceneCamera& camera = scene.cameras[i];
        if (!is_meant(camera) || !posed.contains(camera.animator.get())) continue;
        const SceneCamera& own = posed[camera.animator.get()].cameras.at(camera.in_model);
        if (!own.is_animated) continue;
        std::tie(camera.position, camera.target, camera.up, camera.keyframes) =
            std::tie(own.position, own.target, own.up, own.keyframes);
        changed.push_back({Section::camera, i});
    }
    return changed;
}

std::pair<int, int> frame_range(const Scene& scene) {
    const RenderSettings& settings = scene.render;
    if (settings.last_frame > 0) return {std::min(settings.first_frame, settings.last_frame), settings.last_frame};
    float last = 0;
    std::set<Animator*> animators = {scene.animator.get()};
    for (const Node& node : scene.nodes) animators.insert(node.animator.get());
    animators.erase(nullptr);
    for (Animator* animator : animators) last = max(last, static_cast<float>(animator->last_frame(settings.fps)));
    for_each_item(scene, [&](Item item) {
        if (const Keyframes* keyframes = keyframes_of(scene, item); keyframes != nullptr && !keyframes->empty())
            last = max(last, frames_of(*keyframes).back());
    });
    return {settings.first_frame, std::max(settings.first_frame, static_cast<int>(min(ceilf(last), 1e6f)))};
}

}  // namespace blitray
