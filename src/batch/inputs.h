// The table of what can be set for each world of a batch, and the values that have been.
#pragma once

#include <array>
#include <map>

#include "device/device.h"
#include "device/work_queue.h"
#include "scene/scene.h"

namespace blitray {

enum class InputList { colliders, materials, lights, cameras, sky };

struct BatchInput {
    std::string_view name;
    InputList list;
    InputForm form;
    size_t offset;     // in the list's state
    uint32_t numbers;  // of one value; zero for a pose
    float low = -kLargestCoordinate;
    float high = kLargestCoordinate;
    Features needs = 0;

    const char* type() const;  // C's name
};

// Throws for an unknown name.
const BatchInput& input_named(std::string_view name);

// What differs between worlds. The scene is packed for that.
struct Variation {
    std::set<Index> nodes, materials, lights;
    bool assigns_materials = false;
    bool sets_emission = false;
    Features features = 0;

    bool operator==(const Variation&) const = default;
};

// The states of one list of items.
class StateTable {
public:
    StateTable() = default;
    template <class State>
    StateTable(DeviceMemory& memory, uint32_t worlds, const std::vector<State>& states)
        : StateTable(memory, worlds, {reinterpret_cast<const uint8_t*>(states.data()), states.size() * sizeof(State)},
                     sizeof(State)) {}

    size_t size() const { return host_slots_.size(); }

    // What `vary` would allocate.
    size_t bytes_to_vary(std::span<const Index> items) const;

    // Gives each of them a state in every world. The queue has to be idle.
    void vary(std::span<const Index> items);

    // From now on, `before` is what `now` is.
    void remember(WorkQueue& queue) const { queue.copy(before_.span(), now_.span()); }

    template <class State>
    WorldValues<State> values(bool before = false) const {
        return {worlds_, shared_.span().as<const State>(), slots_.span(),
                (before ? before_ : now_).span().template as<const State>()};
    }

    void aim(InputJob& job) const;

private:
    StateTable(DeviceMemory& memory, uint32_t worlds, std::span<const uint8_t> states, size_t state_size);

    DeviceMemory* memory_ = nullptr;
    uint32_t worlds_ = 0;
    size_t state_size_ = 0;
    std::vector<uint8_t> host_shared_;
    std::vector<int32_t> host_slots_;
    DeviceArray<uint8_t> shared_, now_, before_;
    DeviceArray<int32_t> slots_;
};

// The caller's values of one input: [world][item][number].
struct InputValues {
    std::span<const Index> items;
    uint32_t numbers;
    const void* bytes;
    size_t byte_count;
    bool is_on_device;
};

class WorldInputs {
public:
    // Each world starts as the scene, which outlives this.
    WorldInputs(Device& device, const Scene& scene, uint32_t worlds);

    // `require_room` hears of the bytes that are about to be allocated. Nothing is changed by an error.
    void set(const BatchInput& input, const InputValues& values, size_t skies,
             const std::function<void(size_t)>& require_room);

    const Variation& variation() const { return variation_; }
    void describe(Worlds& worlds) const;

    // Optical flow is measured from the poses that were remembered last.
    void remember_poses();
    Poses poses(bool before) const;

    DeviceSpan<FilmWord> faults() const { return faults_.span(); }

private:
    struct ItemList {
        std::vector<Index> items;
        DeviceArray<Index> on_device;
    };

    const StateTable& table(InputList list) const { return tables_[static_cast<size_t>(list)]; }
    void check_items(const BatchInput& input, std::span<const Index> items) const;
    void note_variation(const BatchInput& input, std::span<const Index> items);

    Device& device_;
    const Scene& scene_;
    uint32_t worlds_;
    std::array<StateTable, 5> tables_;
    DeviceArray<NodeLink> links_;
    DeviceArray<FilmWord> faults_;
    DeviceArray<uint8_t> staged_;
    std::vector<ItemList> lists_;  // the latest that were given, since a loop gives the same ones again
    Variation variation_;
};

}  // namespace blitray
