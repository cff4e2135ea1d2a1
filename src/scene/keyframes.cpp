#include "scene/keyframes.h"

#include <algorithm>
#include <cstring>

#include <glm/gtc/quaternion.hpp>

#include "kernels/geometry/placement.h"
#include "scene/items.h"

namespace blitray {
namespace {

// The rotation that is nearest to it, or to its negative if it mirrors.
glm::dmat3 rotation_in(glm::dmat3 matrix) {
    constexpr int kSteps = 12;
    for (int i = 0; i < kSteps; ++i) {
        matrix /= std::cbrt(determinant(matrix));
        const glm::dmat3 other = transpose(inverse(matrix));
        const glm::dmat3 before = std::exchange(matrix, 0.5 * (matrix + other));
        if (length(before[0] - other[0]) + length(before[1] - other[1]) < 1e-7) break;
    }
    return matrix;
}

template <class T>
void key(T& object, std::string_view name, float frame, const void* value) {
    set_key(object.keyframes, *find_field(fields_of<T>(), name), frame, value);
}

}  // namespace

size_t animated_numbers(const Field& field) {
    if (!field.storage) return 0;
    switch (field.kind) {
        case FieldKind::number:
        case FieldKind::scalar_input: return 1;
        case FieldKind::pair: return 2;
        case FieldKind::vector:
        case FieldKind::triple:
        case FieldKind::extent:
        case FieldKind::color:
        case FieldKind::color_input: return 3;
        case FieldKind::matrix: return 16;
        default: return 0;
    }
}

void set_key(Keyframes& keyframes, const Field& field, float frame, const void* value) {
    auto track = std::ranges::lower_bound(keyframes, &field, {}, &Track::field);
    if (track == keyframes.end() || track->field != &field) track = keyframes.insert(track, {&field, {}});
    auto place = std::ranges::lower_bound(track->keys, frame, {}, &Key::frame);
    if (place == track->keys.end() || place->frame != frame) place = track->keys.insert(place, {frame, {}});
    memcpy(place->numbers.data(), value, sizeof(float) * animated_numbers(field));
}

void remove_keys(Keyframes& keyframes, float frame) {
    for (Track& track : keyframes) std::erase_if(track.keys, [&](const Key& key) { return key.frame == frame; });
    std::erase_if(keyframes, [](const Track& track) { return track.keys.empty(); });
}

std::vector<float> frames_of(const Keyframes& keyframes) {
    std::set<float> frames;
    for (const Track& track : keyframes) {
        for (const Key& key : track.keys) frames.insert(key.frame);
    }
    return {frames.begin(), frames.end()};
}

void key_transform(Node& node, float frame, const glm::dmat4& matrix) {
    const vec3 position = matrix[3];
    const glm::mat4 linear{glm::mat3(matrix)};
    node.rotate = vec3(0);
    node.scale = vec3(1);
    key(node, "position", frame, &position);
    key(node, "matrix", frame, &linear);
}

void key_camera(SceneCamera& camera, float frame, const SceneCamera& as) {
    key(camera, "position", frame, &as.position);
    key(camera, "target", frame, &as.target);
    key(camera, "up", frame, &as.up);
}

glm::dmat4 blend_transforms(const glm::dmat4& from, const glm::dmat4& to, double share) {
    glm::dmat4 result = from + (to - from) * share;
    const glm::dmat3 a(from);
    const glm::dmat3 b(to);
    if (a == b || !is_invertible(from) || !is_invertible(to) || determinant(a) * determinant(b) < 0) return result;
    const glm::dmat3 turn_a = rotation_in(a);
    const glm::dmat3 turn_b = rotation_in(b);
    const glm::dmat3 linear = glm::mat3_cast(slerp(glm::quat_cast(turn_a), glm::quat_cast(turn_b), share)) *
                              (transpose(turn_a) * a * (1 - share) + transpose(turn_b) * b * share);
    for (int i = 0; i < 3; ++i) result[i] = {linear[i], 0};
    return result;
}

void pose(void* object, const Keyframes& keyframes, float frame) {
    for (const auto& [field, keys] : keyframes) {
        const auto next = std::ranges::upper_bound(keys, frame, {}, &Key::frame);
        Key now = next == keys.begin() ? *next : *std::prev(next);
        if (next != keys.end() && now.frame < frame) {
            const double share = (double{frame} - now.frame) / (double{next->frame} - now.frame);
            if (field->kind == FieldKind::matrix) {
                now.numbers = std::bit_cast<decltype(now.numbers)>(glm::mat4(blend_transforms(
                    std::bit_cast<glm::mat4>(now.numbers), std::bit_cast<glm::mat4>(next->numbers), share)));
            } else {
                for (size_t i = 0; i < 3; ++i)
                    now.numbers[i] = static_cast<float>(std::lerp(now.numbers[i], next->numbers[i], share));
            }
        }
        memcpy(field->storage(object), now.numbers.data(), sizeof(float) * animated_numbers(*field));
    }
}

const Keyframes* keyframes_of(const Scene& scene, Item item) {
    if (is_single(item.section)) return nullptr;
    return with_list(scene, item.section, [&](const auto& list) -> const Keyframes* {
        if constexpr (requires { list[0].keyframes; }) return &list[item.index].keyframes;
        return nullptr;
    });
}

void pose_item(Scene& scene, Item item) {
    const Keyframes* keyframes = keyframes_of(scene, item);
    if (keyframes == nullptr || keyframes->empty()) return;
    pose(object_of(scene, item), *keyframes, scene.render.frame);
    if (item.section == Section::node)
        scene.nodes[item.index].motion = std::max(scene.nodes[item.index].motion, Motion::moves);
}

std::vector<Item> pose_keyframes(Scene& scene) {
    std::vector<Item> keyed;
    for_each_item(scene, [&](Item item) {
        if (const Keyframes* keyframes = keyframes_of(scene, item); keyframes != nullptr && !keyframes->empty())
            pose_item(scene, keyed.emplace_back(item));
    });
    return keyed;
}

}  // namespace blitray
