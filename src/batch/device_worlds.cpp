#include "batch/device_worlds.h"

namespace blitray {

size_t DeviceWorlds::shared_bytes(const PackedWorlds& packed) {
    size_t bytes = packed.movers.empty() ? 0 : packed.accelerator.arrays().nodes.size() * sizeof(BvhNode);
    for (const MemoryUse& use : memory_uses({packed.scene, packed.accelerator})) bytes += use.bytes;
    return bytes;
}

size_t DeviceWorlds::bytes_per_world(const PackedWorlds& packed) {
    const PackedScene& scene = packed.scene;
    size_t bytes = packed.cameras.size() * sizeof(BatchView) + (packed.suns.size() + 1) * sizeof(Light);
    if (const size_t movers = packed.movers.size(); movers > 0) {
        bytes += scene.colliders.size() * (sizeof(Collider) + sizeof(ColliderLabel)) +
                 movers * (sizeof(WorldObject) + sizeof(ObjectLeaf)) + world_tree_nodes(movers) * sizeof(BvhNode);
    }
    if (!packed.varied_materials.empty()) bytes += scene.materials.size() * sizeof(Material);
    return bytes + (packed.lamps.empty() ? 0 : scene.lights.size() * sizeof(Light));
}

template <class T>
DeviceSpan<const T> DeviceWorlds::uploaded(const std::vector<T>& values) {
    const DeviceSpan<T> span = arrays_.allocate<T>(values.size());
    device_.write<T>(span, values);
    return span;
}

// For each world.
template <class T>
DeviceSpan<T> DeviceWorlds::repeated(bool is_wanted, DeviceSpan<const T> common) {
    const DeviceSpan<T> all = arrays_.allocate<T>(is_wanted ? worlds_.count * common.size() : 0);
    const RepeatJob job{common.template as<const uint32_t>(), all.template as<uint32_t>()};
    device_.queue().run(job, job.to.size());
    return all;
}

// With room for `more` in each world.
template <class T>
DeviceSpan<T> DeviceWorlds::extended(DeviceSpan<const T> common, size_t more) {
    const size_t count = common.size() + worlds_.count * more;
    if (count > INT32_MAX)
        throw Error("the worlds' trees have too many nodes between them: use fewer worlds", Fault::memory);
    const DeviceSpan<T> all = arrays_.allocate<T>(count);
    device_.copy_within(all, common);
    return all;
}

DeviceWorlds::DeviceWorlds(Device& device, const PackedWorlds& packed, uint32_t count)
    : device_(device), scene_(device, BuiltScene{packed.scene, packed.accelerator}), arrays_(device) {
    Worlds& w = worlds_;
    SceneView& scene = w.common.scene = scene_.view();
    if (packed.may_cut_out) use_masked(scene, scene.colliders);
    w.count = count;
    w.common.settings = packed.scene.settings;
    w.common.film.width = packed.scene.size.x;
    w.common.film.height = packed.scene.size.y;
    w.has_emitters = packed.has_emitters;

    w.movers = uploaded(packed.movers);
    w.outlines = uploaded(packed.outlines);
    w.varied_materials = uploaded(packed.varied_materials);
    w.lamps = uploaded(packed.lamps);
    w.suns = uploaded(packed.suns);
    w.cameras = uploaded(packed.cameras);
    w.skies = uploaded(packed.skies);

    const size_t movers = packed.movers.size();
    w.colliders = repeated(movers > 0, scene.colliders);
    w.labels = repeated(movers > 0, scene.collider_labels);
    w.materials = repeated(!packed.varied_materials.empty(), scene.materials);
    w.lights = repeated(!packed.lamps.empty(), scene.lights);
    w.world_suns = arrays_.allocate<Light>(count * (packed.suns.size() + 1));
    w.views = arrays_.allocate<BatchView>(count * packed.cameras.size());
    if (movers == 0) return;
    w.objects = arrays_.allocate<WorldObject>(count * movers);
    w.nodes = extended(scene.nodes, world_tree_nodes(movers));
    w.leaves = extended(scene.object_leaves, movers);
}

SceneView DeviceWorlds::all() const {
    SceneView scene = common();
    if (worlds_.movers.empty()) return scene;
    scene.colliders = worlds_.colliders;
    scene.nodes = worlds_.nodes;
    scene.object_leaves = worlds_.leaves;
    return scene;
}

void DeviceWorlds::update(const WorldInputs& inputs, uint32_t seed) {
    inputs.describe(worlds_);
    const Worlds& w = worlds_;
    WorkQueue& queue = device_.queue();
    queue.run(MoverJob{w}, w.count * w.movers.size());
    queue.run(MaterialJob{w}, w.count * w.varied_materials.size());
    queue.run(LampJob{w}, w.count * w.lamps.size());
    queue.run(ViewJob{w, seed}, w.count);
    if (common().has(kSolids)) queue.run(ViewSolidsJob{w.views}, w.views.size());
}

size_t DeviceWorlds::bytes_to_add_past() const {
    return worlds_.count * common().colliders.size() * sizeof(ColliderPast) - pasts_.bytes();
}

void DeviceWorlds::add_past(const WorldInputs& inputs) {
    const size_t colliders = common().colliders.size();
    device_.queue().run(PastJob{worlds_, inputs.poses(true), pasts_.at_least(device_, worlds_.count * colliders)},
                        worlds_.count * (colliders + worlds_.cameras.size()));
}

}  // namespace blitray
