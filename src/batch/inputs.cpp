#include "batch/inputs.h"

#include <algorithm>

#include <fmt/format.h>

#include "pack/lamps.h"
#include "pack/light_list.h"
#include "pack/materials.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

constexpr float kMost = kLargestCoordinate;

constexpr BatchInput kInputs[] = {
    {"collider.pose", InputList::colliders, InputForm::node_pose, 0, 0},
    {"collider.visible", InputList::colliders, InputForm::flag, offsetof(NodeState, is_visible), 1},
    {"collider.material", InputList::colliders, InputForm::index, offsetof(NodeState, material), 1, kNone},
    {"material.color", InputList::materials, InputForm::numbers, offsetof(MaterialState, color), 3, 0, 1},
    {"material.roughness", InputList::materials, InputForm::numbers, offsetof(MaterialState, roughness), 1, 0, 1},
    {"material.metallic", InputList::materials, InputForm::numbers, offsetof(MaterialState, metallic), 1, 0, 1, kGloss},
    {"material.specular", InputList::materials, InputForm::numbers, offsetof(MaterialState, specular), 1, 0, 1, kGloss},
    {"material.emission", InputList::materials, InputForm::numbers, offsetof(MaterialState, emission), 3, 0, kMost},
    {"light.position", InputList::lights, InputForm::numbers, offsetof(LightState, position), 3},
    {"light.direction", InputList::lights, InputForm::direction, offsetof(LightState, direction), 3},
    {"light.intensity", InputList::lights, InputForm::numbers, offsetof(LightState, intensity), 3, 0, kMost},
    {"camera.pose", InputList::cameras, InputForm::camera_pose, 0, 0},
    {"camera.world_to_camera", InputList::cameras, InputForm::world_to_camera, 0, 0},
    {"camera.K", InputList::cameras, InputForm::camera_matrix, 0, 9},
    {"camera.aperture", InputList::cameras, InputForm::numbers, offsetof(CameraState, aperture), 1, 0, kMost},
    {"camera.focus", InputList::cameras, InputForm::numbers, offsetof(CameraState, focus), 1, 1 / kMost, kMost},
    {"sky.index", InputList::sky, InputForm::index, offsetof(SkyState, index), 1, 0},
    {"sky.rotate", InputList::sky, InputForm::numbers, offsetof(SkyState, rotate), 1},
    {"sky.strength", InputList::sky, InputForm::numbers, offsetof(SkyState, strength), 1, 0, kMost},
};

std::string_view name_of(InputList list) {
    constexpr std::string_view kNames[] = {"colliders", "materials", "lights", "cameras", "sky"};
    return kNames[static_cast<size_t>(list)];
}

template <class Item, class Make>
auto each_of(const std::vector<Item>& items, Make make) {
    std::vector<decltype(make(items[0]))> made(items.size());
    std::ranges::transform(items, made.begin(), make);
    return made;
}

NodeState node_state(const Node& node) {
    NodeState state{{}, 0, node.visible ? 1U : 0U, node.material};
    store_rows(state.local, local_matrix(node));
    return state;
}

NodeLink node_link(const Node& node) {
    NodeLink link{{}, node.parent};
    store_rows(link.stretch, stretch_of(node));
    return link;
}

std::vector<LightState> light_states(const Scene& scene) {
    TexturePacker textures;
    const LampProfiles profiles = pack_profiles(scene, textures);
    return each_of(scene.lights, [&](SceneLight light) {
        light.parent = kNone;
        return LightState{light.position, light.aimed ? light.target - light.position : light.direction,
                          to_vec3(lamp_light(light, {}, profiles).intensity)};
    });
}

CameraState camera_state(SceneCamera camera) {
    camera.mirrored = false;
    const Camera packed = pack_camera(camera, glm::ivec2(1));
    CameraState state{{}, 0, vec4(0), 0, packed.aperture, packed.focus};
    store_rows(state.local, camera_to_world(packed));
    return state;
}

std::vector<MaterialState> material_states(const Scene& scene) {
    TexturePacker textures;
    GraphWords words;
    return each_of(scene.materials, [&](const SceneMaterial& source) {
        const Material m = pack_material(scene, static_cast<Index>(&source - scene.materials.data()), textures, words);
        return MaterialState{to_vec3(m.color), m.roughness, m.metallic, m.specular, to_vec3(m.emission)};
    });
}

void check_size(const BatchInput& input, const InputValues& values, uint32_t worlds) {
    const uint32_t n = values.numbers;
    if (input.numbers == 0 ? !is_pose(n) : n != input.numbers) {
        throw Error(fmt::format("numbers is {}, but a value of {} has {}", n, input.name,
                                input.numbers == 0 ? "7, 12 or 16" : std::to_string(input.numbers)));
    }
    const size_t bytes = size_t{worlds} * values.items.size() * n * (input.form == InputForm::flag ? 1 : 4);
    if (values.byte_count != bytes) {
        throw Error(fmt::format("byte_count is {}, but {} for {} in {} takes {}", values.byte_count, input.name,
                                counted(values.items.size(), "item"), counted(worlds, "world"), bytes));
    }
}

void check_indices(const BatchInput& input, const InputValues& values, size_t count) {
    for (size_t i = 0; i < values.byte_count / sizeof(Index); ++i) {
        Index index = 0;
        memcpy(&index, static_cast<const uint8_t*>(values.bytes) + i * sizeof index, sizeof index);
        if (index >= static_cast<Index>(input.low) && index < static_cast<Index>(count)) continue;
        throw Error(fmt::format("{} is {} in world {}, but the number of {} is {}", input.name, index,
                                i / values.items.size(), input.list == InputList::sky ? "skies" : "materials", count));
    }
}

}  // namespace

const char* BatchInput::type() const {
    return form == InputForm::flag ? "uint8_t" : (form == InputForm::index ? "int32_t" : "float");
}

const BatchInput& input_named(std::string_view name) {
    const auto* found = std::ranges::find(kInputs, name, &BatchInput::name);
    if (found != std::end(kInputs)) return *found;
    std::vector<std::string_view> names;
    for (const BatchInput& input : kInputs) names.push_back(input.name);
    throw Error(fmt::format("a batch has no input '{}'{}", name, suggestion(name, names)));
}

StateTable::StateTable(DeviceMemory& memory, uint32_t worlds, std::span<const uint8_t> states, size_t state_size)
    : memory_(&memory),
      worlds_(worlds),
      state_size_(state_size),
      host_shared_(states.begin(), states.end()),
      host_slots_(states.size() / state_size, kNone),
      shared_(memory, states),
      slots_(memory, host_slots_) {}

size_t StateTable::bytes_to_vary(std::span<const Index> items) const {
    const size_t added = std::ranges::count_if(items, [&](Index item) { return host_slots_[item] == kNone; });
    return added == 0 ? 0 : 2 * (now_.size() + added * worlds_ * state_size_);
}

void StateTable::vary(std::span<const Index> items) {
    const size_t bytes = bytes_to_vary(items) / 2;
    if (bytes == 0) return;
    DeviceArray<uint8_t> now(*memory_, bytes);
    DeviceArray<uint8_t> before(*memory_, bytes);
    memory_->copy_within(now.span(), now_.span());
    memory_->copy_within(before.span(), before_.span());
    std::vector<uint8_t> slot(worlds_ * state_size_);
    size_t used = now_.size();
    for (const Index item : items) {
        if (host_slots_[item] != kNone) continue;
        for (size_t at = 0; at < slot.size(); at += state_size_)
            memcpy(&slot[at], &host_shared_[item * state_size_], state_size_);
        for (const DeviceArray<uint8_t>* array : {&now, &before})
            memory_->write<uint8_t>(array->span().subspan(used, slot.size()), slot);
        host_slots_[item] = static_cast<int32_t>(used / slot.size());
        used += slot.size();
    }
    memory_->write<int32_t>(slots_.span(), host_slots_);
    now_ = std::move(now);
    before_ = std::move(before);
}

void StateTable::aim(InputJob& job) const {
    job.worlds = worlds_;
    job.slots = slots_.span();
    job.states = now_.span();
    job.state_size = state_size_;
}

WorldInputs::WorldInputs(Device& device, const Scene& scene, uint32_t worlds)
    : device_(device),
      scene_(scene),
      worlds_(worlds),
      tables_{StateTable(device, worlds, each_of(scene.nodes, node_state)),
              StateTable(device, worlds, material_states(scene)), StateTable(device, worlds, light_states(scene)),
              StateTable(device, worlds, each_of(scene.cameras, camera_state)),
              StateTable(device, worlds, std::vector<SkyState>{{0, 0, 1}})},
      links_(device, each_of(scene.nodes, node_link)),
      faults_(device, std::vector<FilmWord>(kBatchFaults)) {}

void WorldInputs::check_items(const BatchInput& input, std::span<const Index> items) const {
    const std::string_view list = name_of(input.list);
    std::set<Index> seen;
    for (const Index item : items) {
        if (item < 0 || static_cast<size_t>(item) >= table(input.list).size())
            throw Error(fmt::format("there is no {}[{}]: their number is {}", list, item, table(input.list).size()));
        if (!seen.insert(item).second) throw Error(fmt::format("{}[{}] is named twice", list, item));
        if (input.form == InputForm::camera_matrix && !can_be_calibrated(scene_.cameras[item]))
            throw Error(fmt::format("cameras[{}] has no K: it is neither perspective nor a fisheye", item));
    }
}

void WorldInputs::note_variation(const BatchInput& input, std::span<const Index> items) {
    if (input.list == InputList::colliders) variation_.nodes.insert(items.begin(), items.end());
    if (input.list == InputList::materials) variation_.materials.insert(items.begin(), items.end());
    if (input.list == InputList::lights) variation_.lights.insert(items.begin(), items.end());
    variation_.assigns_materials |= input.name == "collider.material";
    variation_.sets_emission |= input.name == "material.emission";
    variation_.features |= input.needs;
}

void WorldInputs::set(const BatchInput& input, const InputValues& values, size_t skies,
                      const std::function<void(size_t)>& require_room) {
    constexpr size_t kMostLists = 64;
    check_items(input, values.items);
    check_size(input, values, worlds_);
    if (values.items.empty()) return;
    InputJob job{};
    job.form = input.form;
    job.numbers = values.numbers;
    job.low = input.low;
    job.high = input.high;
    if (input.form == InputForm::index) {
        const size_t count = input.list == InputList::sky ? skies : scene_.materials.size();
        if (!values.is_on_device) check_indices(input, values, count);
        job.high = static_cast<float>(count) - 1;
    }
    if (values.is_on_device)
        job.values = device_.borrow_in_order(static_cast<const uint8_t*>(values.bytes), values.byte_count, "values");

    WorkQueue& queue = device_.queue();
    StateTable& states = tables_[static_cast<size_t>(input.list)];
    const size_t staged = values.is_on_device || values.byte_count <= staged_.size() ? 0 : values.byte_count;
    if (const size_t bytes = states.bytes_to_vary(values.items) + staged; bytes > 0) {
        require_room(bytes);
        queue.finish();
        states.vary(values.items);
    }
    auto list = std::ranges::find_if(
        lists_, [&](const ItemList& known) { return std::ranges::equal(known.items, values.items); });
    if (list == lists_.end()) {
        if (lists_.size() == kMostLists) lists_.clear();
        list = lists_.insert(lists_.end(),
                             {{values.items.begin(), values.items.end()}, DeviceArray<Index>(device_, values.items)});
    }
    if (!values.is_on_device) {
        const DeviceSpan<uint8_t> copy = staged_.at_least(device_, values.byte_count);
        queue.write(copy, values.bytes);
        job.values = copy;
    }
    note_variation(input, values.items);
    states.aim(job);
    job.items = list->on_device.span();
    job.offset = input.offset;
    job.links = links_.span();
    job.faults = faults_.span();
    queue.run(job, worlds_ * values.items.size());
}

Poses WorldInputs::poses(bool before) const {
    return {table(InputList::colliders).values<NodeState>(before),
            table(InputList::cameras).values<CameraState>(before), links_.span()};
}

void WorldInputs::describe(Worlds& worlds) const {
    worlds.poses = poses(false);
    worlds.material_states = table(InputList::materials).values<MaterialState>();
    worlds.light_states = table(InputList::lights).values<LightState>();
    worlds.sky_states = table(InputList::sky).values<SkyState>();
}

void WorldInputs::remember_poses() {
    for (const InputList list : {InputList::colliders, InputList::cameras}) table(list).remember(device_.queue());
}

}  // namespace blitray
