// The C functions that take a batch or a buffer.
#include <fmt/format.h>

#include "api/caller_device.h"
#include "api/caller_rays.h"
#include "api/film_export.h"
#include "api/struct_export.h"
#include "device/cuda/cuda_driver.h"
#include "film/exposure.h"

namespace blitray {
namespace {

// Shared by a batch and its buffers, which may outlive it.
struct SharedDevice {
    std::unique_ptr<Device> device;
    std::mutex mutex{};
    size_t buffer_bytes = 0;
};

struct LibraryBatch {
    std::shared_ptr<SharedDevice> shared;
    std::optional<Batch> batch{};  // until it is destroyed
};

struct Buffer {
    std::shared_ptr<SharedDevice> shared;
    DeviceArray<uint8_t> bytes{};
};

// Never destroyed: by then CUDA may have shut down.
Handles<blitray_batch, LibraryBatch>& batch_handles() {
    static auto& handles = *new Handles<blitray_batch, LibraryBatch>("batch");
    return handles;
}

Handles<blitray_buffer, Buffer>& buffer_handles() {
    static auto& handles = *new Handles<blitray_buffer, Buffer>("buffer");
    return handles;
}

struct BatchCall {
    Batch& batch;
    Device& device;
    const std::shared_ptr<SharedDevice>& shared;
    Warnings& warnings;
};

blitray_status with_batch(const char* function, blitray_batch* handle,
                          const std::function<void(const BatchCall&)>& body) noexcept {
    return guarded(function, [&](Warnings& warnings) {
        const CudaContextKeeper keeper;
        const std::shared_ptr<LibraryBatch> library = batch_handles().at(handle);
        const std::lock_guard lock(library->shared->mutex);
        if (!library->batch) throw BadArgument("batch has been destroyed");
        body({*library->batch, *library->shared->device, library->shared, warnings});
    });
}

// For a call that queues work.
blitray_status with_queue(const char* function, blitray_batch* handle,
                          const std::function<void(const BatchCall&)>& body) noexcept {
    return with_batch(function, handle, [&](const BatchCall& call) {
        try {
            body(call);
        } catch (...) {
            call.device.queue().mark();
            throw;
        }
        call.device.queue().mark();
    });
}

blitray_status with_buffer(const char* function, const blitray_buffer* handle,
                           const std::function<void(Device&, DeviceSpan<uint8_t>)>& body) noexcept {
    return guarded(function, [&](Warnings&) {
        const CudaContextKeeper keeper;
        const std::shared_ptr<Buffer> buffer = buffer_handles().at(handle);
        const std::lock_guard lock(buffer->shared->mutex);
        body(*buffer->shared->device, buffer->bytes.span());
    });
}

Scene scene_for_batch(const blitray_scene* handle, int32_t worlds, glm::ivec2 size) {
    constexpr int32_t kLongestSide = 32768;
    if (worlds < 1 || worlds > kMaxWorlds)
        throw Error(fmt::format("worlds is {}, and must be from 1 to {}", worlds, kMaxWorlds));
    if (size != glm::ivec2(0) && (std::min(size.x, size.y) < 1 || std::max(size.x, size.y) > kLongestSide))
        throw Error(
            fmt::format("the size is {} x {}, and each side must be from 1 to {}", size.x, size.y, kLongestSide));
    const std::shared_ptr<SceneStore> store = scene_handles().at(handle);
    const auto lock = store->lock();
    Scene scene = store->scene();
    if (size.x > 0) scene.render.size = size;
    return scene;
}

// Of `count` elements, on the batch's device.
template <class T>
DeviceSpan<T> output_array(Device& device, void* array, size_t byte_count, size_t count, const std::string& name) {
    if (byte_count != count * sizeof(T))
        throw Error(fmt::format("{} is given as {} bytes, and has to be {}", name, byte_count, count * sizeof(T)));
    if (device.uses_host_memory()) require_host_array(array, count, name.c_str());
    require_alignment(non_null(array, name.c_str()), 16, name.c_str());
    return device.borrow_in_order(static_cast<T*>(array), count, name);
}

void require_count(int32_t count, size_t expected) {
    if (count < 0 || static_cast<size_t>(count) != expected)
        throw Error(fmt::format("count is {}, and must be {}", count, expected));
}

}  // namespace
}  // namespace blitray

using namespace blitray;

blitray_status blitray_create_batch(const blitray_scene* scene, int32_t worlds, int32_t width, int32_t height,
                                    const char* device, blitray_batch** batch) {
    return guarded(__func__, [&](Warnings& warnings) {
        *non_null(batch, "batch") = nullptr;
        Scene own = scene_for_batch(scene, worlds, {width, height});
        if (wants_metering(own.render))
            warnings.add({}, "a batch meters no exposure: give the settings one, for the display layers");
        const CudaContextKeeper keeper;
        const auto library = std::make_shared<LibraryBatch>();
        library->shared = std::make_shared<SharedDevice>();
        Device& opened = *(library->shared->device = open_callers_device(device, warnings).device);
        opened.queue().use(nullptr);
        library->batch.emplace(opened, std::move(own), worlds);
        *batch = batch_handles().add(library);
    });
}

void blitray_destroy_batch(blitray_batch* batch) {
    const CudaContextKeeper keeper;
    if (const std::shared_ptr<LibraryBatch> library = batch_handles().remove(batch)) {
        const std::lock_guard lock(library->shared->mutex);
        library->batch.reset();
    }
}

blitray_status blitray_add_sky(blitray_batch* batch, const blitray_scene* from, int32_t* index) {
    return with_batch(__func__, batch, [&](const BatchCall& call) {
        const std::shared_ptr<SceneStore> store = scene_handles().at(from);
        const auto lock = store->lock();
        put_if_wanted(index, call.batch.add_sky(store->scene().environment));
    });
}

blitray_status blitray_set_batch_stream(blitray_batch* batch, void* stream) {
    return with_batch(__func__, batch, [&](const BatchCall& call) { call.device.queue().use(stream); });
}

blitray_status blitray_follow_stream(blitray_batch* batch, void* stream) {
    return with_queue(__func__, batch, [&](const BatchCall& call) { call.device.queue().follow(stream); });
}

blitray_status blitray_set_batch_input(blitray_batch* batch, const char* input, const int32_t* items,
                                       int32_t item_count, int32_t numbers, blitray_memory memory, const void* values,
                                       size_t byte_count) {
    return with_queue(__func__, batch, [&](const BatchCall& call) {
        const BatchInput& known = input_named(non_null(input, "input"));
        if (item_count < 0 || numbers < 0)
            throw Error(fmt::format("item_count is {} and numbers is {}", item_count, numbers));
        require_host_array(items, item_count, "items");
        const bool is_on_gpu = is_device_memory(memory) && !call.device.uses_host_memory();
        if (!is_on_gpu) require_host_array(values, byte_count, "values");
        if (is_on_gpu && known.form != InputForm::flag) require_alignment(values, sizeof(float), "values");
        call.batch.set(known,
                       {{items, items + item_count}, static_cast<uint32_t>(numbers), values, byte_count, is_on_gpu});
    });
}

blitray_status blitray_describe_batch_input(const char* input, const char** type, int32_t* numbers) {
    return guarded(__func__, [&](Warnings&) {
        const BatchInput& known = input_named(non_null(input, "input"));
        put_if_wanted(type, known.type());
        put_if_wanted<int32_t>(numbers, known.numbers);
    });
}

blitray_status blitray_render_batch(blitray_batch* batch, uint32_t samples, uint32_t seed, int32_t layer_count,
                                    const blitray_layer* layers, void* const* arrays, const size_t* byte_counts,
                                    int32_t* boxes, size_t box_bytes) {
    return with_queue(__func__, batch, [&](const BatchCall& call) {
        if (samples < 1 || samples > kMaxBatchSamples)
            throw Error(fmt::format("samples is {}, and must be from 1 to {}", samples, kMaxBatchSamples));
        if (layer_count < 0) throw Error(fmt::format("layer_count is {}", layer_count));
        FrameRequest request{samples, seed, {}, {}};
        for (int32_t i = 0; i < layer_count; ++i) {
            const Pass& pass = pass_of(non_null(layers, "layers")[i]);
            if (pass.source == PassSource::costs) throw Error("layers has 'cost', which a batch does not measure");
            const DeviceSpan<uint32_t> array = output_array<uint32_t>(
                call.device, non_null(arrays, "arrays")[i], non_null(byte_counts, "byte_counts")[i],
                call.batch.pixel_count() * pass.words, fmt::format("the array for '{}'", pass.name));
            if (!request.layers.emplace(&pass, array).second)
                throw Error(fmt::format("layers has '{}' twice", pass.name));
        }
        if (boxes != nullptr)
            request.boxes = output_array<glm::uvec4>(
                call.device, boxes, box_bytes, call.batch.view_count() * call.batch.instance_ids().size(), "boxes");
        call.batch.render(request, call.warnings);
    });
}

blitray_status blitray_trace_batch(blitray_batch* batch, int32_t world, blitray_memory memory, size_t count,
                                   const blitray_ray* rays, int32_t mask, blitray_hit* hits,
                                   blitray_surface* surfaces) {
    return with_queue(__func__, batch, [&](const BatchCall& call) {
        trace_callers_rays(call.batch, call.device, world, {memory, count, rays, mask, hits, surfaces}, call.warnings);
    });
}

blitray_status blitray_get_batch_stats(blitray_batch* batch, blitray_batch_stats* stats, size_t size) {
    return with_batch(__func__, batch, [&](const BatchCall& call) {
        const Scene& scene = call.batch.scene();
        const std::vector<FilmWord> faults = call.batch.faults();
        const blitray_batch_stats all{call.device.bytes_in_use() - call.shared->buffer_bytes,
                                      faults[kBadPoses],
                                      faults[kBadValues],
                                      static_cast<int32_t>(call.batch.world_count()),
                                      count_in(scene, Section::camera),
                                      scene.render.size.x,
                                      scene.render.size.y,
                                      static_cast<int32_t>(call.batch.instance_ids().size()),
                                      gpu_of(call.device)};
        export_structs(std::span(&all, 1), "blitray_batch_stats", stats, size, "stats");
    });
}

blitray_status blitray_get_batch_instances(blitray_batch* batch, int32_t* instance_ids, int32_t count) {
    return with_batch(__func__, batch, [&](const BatchCall& call) {
        require_count(count, call.batch.instance_ids().size());
        require_host_array(instance_ids, count, "instance_ids");
        std::ranges::copy(call.batch.instance_ids(), instance_ids);
    });
}

blitray_status blitray_get_batch_cameras(blitray_batch* batch, blitray_camera_matrices* matrices, int32_t count,
                                         size_t size) {
    return with_queue(__func__, batch, [&](const BatchCall& call) {
        require_count(count, call.batch.view_count());
        std::vector<blitray_camera_matrices> all;
        for (const Camera& camera : call.batch.cameras(call.warnings))
            all.push_back(camera_matrices(camera, call.batch.scene().render.size));
        export_structs<blitray_camera_matrices>(all, "blitray_camera_matrices", matrices, size, "matrices");
    });
}

blitray_status blitray_create_buffer(blitray_batch* batch, size_t byte_count, blitray_buffer** buffer, void** address) {
    return with_queue(__func__, batch, [&](const BatchCall& call) {
        *non_null(buffer, "buffer") = nullptr;
        non_null(address, "address");
        if (byte_count > SIZE_MAX / 2) throw Error(fmt::format("byte_count is {}", byte_count));
        call.batch.require_room(byte_count, call.warnings);
        const auto own = std::make_shared<Buffer>(Buffer{call.shared, {call.device, byte_count}});
        *address = own->bytes.address();
        *buffer = buffer_handles().add(own);
        call.shared->buffer_bytes += byte_count;
    });
}

void blitray_destroy_buffer(blitray_buffer* buffer) {
    const CudaContextKeeper keeper;
    if (const std::shared_ptr<Buffer> own = buffer_handles().remove(buffer)) {
        const std::lock_guard lock(own->shared->mutex);
        own->shared->buffer_bytes -= own->bytes.size();
        own->bytes = {};
    }
}

blitray_status blitray_await_buffer(const blitray_buffer* buffer, void* stream) {
    return with_buffer(__func__, buffer, [&](Device& device, DeviceSpan<uint8_t>) { device.queue().lead(stream); });
}

blitray_status blitray_read_buffer(const blitray_buffer* buffer, size_t offset, void* bytes, size_t byte_count) {
    return with_buffer(__func__, buffer, [&](Device& device, DeviceSpan<uint8_t> own) {
        if (offset > own.size() || byte_count > own.size() - offset)
            throw Error(fmt::format("offset is {} and byte_count is {}, but the buffer has {}", offset, byte_count,
                                    own.size()));
        require_host_array(bytes, byte_count, "bytes");
        device.queue().wait_for_mark();
        device.read_into(bytes, own.subspan(offset, byte_count));
    });
}
