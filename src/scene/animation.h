// Playing the animations that a model came with, and posing its skins.
#pragma once

#include "scene/items.h"

namespace blitray {

struct Moment {
    double seconds = 0;
    std::string animation;       // a name or a number. Empty: all that do not contradict an earlier one
    std::optional<int> frame{};  // in place of the seconds, for a model that counts frames itself

    // For motion blur. The first two are as the render settings have them.
    float shutter = 0;
    float shown_frame = 0;
    double frames_per_second = 24;
};

// What a mesh that follows joints was made from.
struct Skin {
    std::vector<Index> joints;  // as Named::in_model
    std::vector<glm::mat4> inverse_binds;
    std::vector<glm::mat4> posed;  // for each joint, from the mesh's space to that of its node
    std::vector<float> morph_weights;
    size_t part;       // which of its model's meshes
    const Mesh* mesh;  // that came of it. A node that has been given another is left alone
};

// Copies of a scene share it, so any thread may call it.
class Animator {
public:
    virtual ~Animator() = default;

    virtual std::vector<std::string> animation_names() const = 0;

    // Where its longest animation ends.
    virtual int last_frame(double frames_per_second) = 0;

    // The model with the same items in the same order. What does not deform keeps its very mesh, and each node that
    // moves at any time says so. A model that lacks the animation is at rest.
    virtual Scene at(const Moment& moment, Warnings& warnings) = 0;

    virtual Mesh mesh_of(const Skin& skin, Warnings& warnings) = 0;
};

// The model at that moment, with keyframes and velocities for what moves while the shutter is open. `at` gives it at
// other times.
Scene with_motion(const Moment& moment, const std::function<Scene(const Moment&)>& at);

// The first and the last, as the settings have them or else as far as anything is animated.
std::pair<int, int> frame_range(const Scene& scene);

// Makes new meshes for the skins whose joints have moved, and returns their nodes.
std::vector<Index> pose_skins(Scene& scene, Warnings& warnings);

// Poses the model that the collider `root` has brought in or, without one, all models. Returns the nodes and cameras
// that it has changed. Throws if none of them has the animation.
std::vector<Item> play(Scene& scene, Index root, const Moment& moment, Warnings& warnings);

}  // namespace blitray
