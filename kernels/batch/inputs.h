// What the caller may set for each world of a batch, and the job that takes it from the caller's arrays.
#pragma once

#include "kernels/atomics.h"
#include "kernels/film/film.h"
#include "kernels/geometry/placement.h"

namespace blitray {

// Matrices have 3 x 4 numbers, row by row.
struct NodeState {
    float local[12];
    uint32_t has_bad_pose;
    uint32_t is_visible;
    int32_t material;  // none: its parent's
};

struct MaterialState {
    vec3 color;
    float roughness, metallic, specular;
    vec3 emission;
};

struct LightState {
    vec3 position, direction, intensity;
};

struct CameraState {
    float local[12];       // it looks along -Z, with +Y up
    uint32_t is_in_world;  // whatever its parent does
    vec4 intrinsics;       // zero: its own
    float skew;
    float aperture, focus;
};

struct SkyState {
    int32_t index;
    float rotate, strength;
};

// The states of one kind of item. Those that the caller has never set are the same in all worlds.
template <class State>
struct WorldValues {
    uint32_t worlds;
    DeviceSpan<const State> shared;
    DeviceSpan<const int32_t> slots;  // of each item, or none
    DeviceSpan<const State> own;      // [slot][world]

    BLITRAY_FN const State& at(size_t item, uint32_t world) const {
        return slots[item] == kNone ? shared[item] : own[static_cast<size_t>(slots[item]) * worlds + world];
    }
};

// What a node has in all worlds.
struct NodeLink {
    float stretch[12];  // its scale and matrix, which a position and a quaternion keep
    int32_t parent;
};

enum class InputForm { numbers, direction, flag, index, node_pose, camera_pose, world_to_camera, camera_matrix };

enum BatchFault : uint32_t { kBadPoses, kBadValues, kBatchFaults };

BLITRAY_FN void count_fault(DeviceSpan<FilmWord> faults, BatchFault fault) {
    fetch_and_add<FilmWord>(faults[fault], 1);
}

// An item for each of `items` in each world.
struct InputJob {
    InputForm form;
    uint32_t numbers;                  // of one value
    float low, high;                   // numbers are clamped to these, and an index beyond them is bad
    DeviceSpan<const uint8_t> values;  // [world][item][number]
    DeviceSpan<const int32_t> items;

    uint32_t worlds;
    DeviceSpan<const int32_t> slots;
    DeviceSpan<uint8_t> states;
    uint32_t state_size, offset;
    DeviceSpan<const NodeLink> links;
    DeviceSpan<FilmWord> faults;
};

// These return false for a bad value, and then change nothing.
BLITRAY_FN bool take_camera_pose(const InputJob& job, const float* given, CameraState& state) {
    glm::dmat4 pose = pose_matrix(given, job.numbers);
    if (job.form == InputForm::world_to_camera) pose = flip_y_and_z(inverse(pose));
    if (!is_usable(pose)) return false;
    store_rows(state.local, pose);
    state.is_in_world = job.form == InputForm::world_to_camera ? 1 : 0;
    return true;
}

BLITRAY_FN bool take_camera_matrix(const float* k, CameraState& state) {
    if (!(k[0] >= 1e-3f && k[4] >= 1e-3f && fabsf(k[1]) <= k[0] &&
          k[0] + k[4] + fabsf(k[2]) + fabsf(k[5]) <= kLargestCoordinate))
        return false;
    state.intrinsics = {k[0], k[4], k[2], k[5]};
    state.skew = k[1] / k[0];
    return true;
}

BLITRAY_FN bool take_numbers(const InputJob& job, const float* given, float* target) {
    for (uint32_t i = 0; i < job.numbers; ++i) {
        if (!is_finite(given[i])) return false;
    }
    if (job.form == InputForm::direction && unit_or(to_vec3(given), vec3(0)) == vec3(0)) return false;
    for (uint32_t i = 0; i < job.numbers; ++i) target[i] = clamp(given[i], job.low, job.high);
    return true;
}

BLITRAY_FN void run_item(const InputJob& job, size_t i) {
    const int32_t item = job.items[i % job.items.size()];
    const size_t place = static_cast<size_t>(job.slots[item]) * job.worlds + i / job.items.size();
    const DeviceSpan<uint8_t> state =
        job.states.subspan(place * job.state_size + job.offset, job.state_size - job.offset);
    if (job.form == InputForm::flag) {
        state.as<uint32_t>()[0] = job.values[i] != 0 ? 1 : 0;
        return;
    }
    const float* given = &job.values.as<const float>().subspan(i * job.numbers, job.numbers)[0];
    bool is_good = true;
    switch (job.form) {
        case InputForm::flag: break;
        case InputForm::numbers:
        case InputForm::direction: is_good = take_numbers(job, given, &state.as<float>()[0]); break;
        case InputForm::index: {
            const int32_t index = job.values.as<const int32_t>()[i];
            is_good = static_cast<float>(index) >= job.low && static_cast<float>(index) <= job.high;
            if (is_good) state.as<int32_t>()[0] = index;
            break;
        }
        case InputForm::node_pose: {
            glm::dmat4 pose = pose_matrix(given, job.numbers);
            if (job.numbers == kNumbersOfQuaternionPose) pose = pose * from_rows(job.links[item].stretch);
            NodeState& node = state.as<NodeState>()[0];
            node.has_bad_pose = is_usable(pose) ? 0 : 1;
            return node.has_bad_pose != 0 ? count_fault(job.faults, kBadPoses) : store_rows(node.local, pose);
        }
        case InputForm::camera_pose:
        case InputForm::world_to_camera: is_good = take_camera_pose(job, given, state.as<CameraState>()[0]); break;
        case InputForm::camera_matrix: is_good = take_camera_matrix(given, state.as<CameraState>()[0]); break;
    }
    if (!is_good) count_fault(job.faults, kBadValues);
}

}  // namespace blitray
