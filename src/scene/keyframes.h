// Values of an item's fields at some frames, and between those.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "kernels/math.h"

namespace blitray {

struct Field;
struct Item;
struct Node;
struct Scene;
struct SceneCamera;

struct Key {
    float frame;
    std::array<float, 16> numbers;

    bool operator==(const Key&) const = default;
};

struct Track {
    const Field* field;
    std::vector<Key> keys;  // by frame, and at least one

    bool operator==(const Track&) const = default;
};

using Keyframes = std::vector<Track>;  // in the order of their fields

// How many floats of the field a key holds. Zero for one that cannot be animated.
size_t animated_numbers(const Field& field);

// `value` is stored as the field is.
void set_key(Keyframes& keyframes, const Field& field, float frame, const void* value);
void remove_keys(Keyframes& keyframes, float frame);
std::vector<float> frames_of(const Keyframes& keyframes);

// These key a transform that turns by less than half a turn from the key before.
void key_transform(Node& node, float frame, const glm::dmat4& matrix);
void key_camera(SceneCamera& camera, float frame, const SceneCamera& as);

// A rotation takes the shorter arc, and the rest a straight line (Shoemake and Duff 1992).
glm::dmat4 blend_transforms(const glm::dmat4& from, const glm::dmat4& to, double share);

// Sets the keyed fields of an object. Before the first key and after the last, those hold.
void pose(void* object, const Keyframes& keyframes, float frame);

// Null for an item that can have none.
const Keyframes* keyframes_of(const Scene& scene, Item item);

// These pose items at the settings' frame. The second returns those that have keyframes.
void pose_item(Scene& scene, Item item);
std::vector<Item> pose_keyframes(Scene& scene);

}  // namespace blitray
