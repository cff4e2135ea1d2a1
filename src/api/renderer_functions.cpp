// The C functions that take a renderer.

#include <fmt/format.h>

#include "api/caller_device.h"
#include "api/caller_rays.h"
#include "api/film_export.h"
#include "api/struct_export.h"
#include "device/cuda/cuda_driver.h"
#include "film/boxes.h"

namespace blitray {
namespace {

Handles<blitray_renderer, LibrarySession>& renderer_handles() {
    // Never destroyed: by then CUDA may have shut down.
    static auto& handles = *new Handles<blitray_renderer, LibrarySession>("renderer");
    return handles;
}

blitray_status with_renderer(const char* function, blitray_renderer* renderer,
                             const std::function<void(LibrarySession&, Warnings&)>& body,
                             blitray_status bad_input = BLITRAY_BAD_ARGUMENT) noexcept {
    const auto locked = [&](Warnings& warnings) {
        const CudaContextKeeper keeper;
        const std::shared_ptr<LibrarySession> library = renderer_handles().at(renderer);
        const auto lock = library->lock();
        body(*library, warnings);
    };
    return guarded(function, locked, bad_input);
}

void require_exact_size(size_t size, size_t expected, const char* name) {
    if (size != expected) throw Error(fmt::format("{} is {}, and must be {}", name, size, expected));
}

}  // namespace
}  // namespace blitray

using namespace blitray;

blitray_status blitray_create_renderer(blitray_scene* scene, const char* device, blitray_renderer** renderer) {
    return guarded(__func__, [&](Warnings& warnings) {
        *non_null(renderer, "renderer") = nullptr;
        const std::shared_ptr<SceneStore> store = scene_handles().at(scene);
        const CudaContextKeeper keeper;
        *renderer =
            renderer_handles().add(std::make_shared<LibrarySession>(store, open_callers_device(device, warnings)));
    });
}

void blitray_destroy_renderer(blitray_renderer* renderer) {
    const CudaContextKeeper keeper;
    if (const std::shared_ptr<LibrarySession> library = renderer_handles().remove(renderer)) library->cancel();
}

blitray_status blitray_render(blitray_renderer* renderer, uint32_t samples, blitray_progress progress, void* user) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        const auto report = [&](uint32_t done, uint32_t goal) {
            return progress == nullptr || progress(user, done, goal) == 0;
        };
        library.render(samples, report, warnings);
    });
}

blitray_status blitray_cancel(blitray_renderer* renderer) {
    return guarded(__func__, [&](Warnings&) { renderer_handles().at(renderer)->cancel(); });
}

blitray_status blitray_clear(blitray_renderer* renderer) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings&) { library.clear(); });
}

blitray_status blitray_get_stats(blitray_renderer* renderer, blitray_stats* stats, size_t size) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        require_known_size(layout_named("blitray_stats"), size);
        non_null(stats, "stats");
        library.follow_if_empty(warnings);
        const blitray_stats all = library.stats();
        memcpy(stats, &all, size);
    });
}

blitray_status blitray_read(blitray_renderer* renderer, blitray_layer layer, blitray_memory memory, void* pixels,
                            size_t byte_count, int64_t row_stride) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        read_layer(library, pass_of(layer), {memory, pixels, byte_count, row_stride}, warnings);
    });
}

blitray_status blitray_remember_poses(blitray_renderer* renderer) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings&) { library.remember_poses(); });
}

blitray_status blitray_read_boxes(blitray_renderer* renderer, blitray_instance_box* boxes, int32_t capacity,
                                  size_t size, int32_t* count) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        if (capacity < 0) throw Error(fmt::format("capacity is {}", capacity));
        Renderer& film = library.film_renderer(warnings);
        library.prepare_labels(warnings);
        std::vector<blitray_instance_box> found;
        for (const InstanceBox& box :
             instance_boxes(film.window_of(film.auxiliary().labels(film.view()), {0, 0, film.size()})))
            found.push_back(
                {box.instance_id, box.semantic_id, box.low.x, box.low.y, box.high.x, box.high.y, box.pixels});
        *non_null(count, "count") = static_cast<int32_t>(found.size());
        found.resize(std::min(*count, capacity));
        export_structs<blitray_instance_box>(found, "blitray_instance_box", boxes, size, "boxes");
    });
}

blitray_status blitray_save_image(blitray_renderer* renderer, const char* file, blitray_save_flags flags) {
    const auto save = [&](LibrarySession& library, Warnings& warnings) {
        save_film(library, non_null(file, "file"), flags, "", warnings);
    };
    return with_renderer(__func__, renderer, save, BLITRAY_BAD_FILE);
}

blitray_status blitray_save_layers(blitray_renderer* renderer, const char* file, blitray_save_flags flags,
                                   const char* layers) {
    const auto save = [&](LibrarySession& library, Warnings& warnings) {
        save_film(library, non_null(file, "file"), flags, non_null(layers, "layers"), warnings);
    };
    return with_renderer(__func__, renderer, save, BLITRAY_BAD_FILE);
}

blitray_status blitray_find_layer(const char* name, blitray_layer* layer) {
    return guarded(__func__, [&](Warnings&) {
        *non_null(layer, "layer") =
            static_cast<blitray_layer>(&pass_named(non_null(name, "name")) - all_passes().data());
    });
}

blitray_status blitray_describe_layer(blitray_layer layer, const char** name, const char** type, int32_t* count) {
    return guarded(__func__, [&](Warnings&) {
        const Pass& pass = pass_of(layer);
        const bool is_bytes = pass.type == PassType::four_bytes;
        put_if_wanted(name, pass.name.c_str());
        put_if_wanted<const char*>(type, pass.type == PassType::number ? "float" : (is_bytes ? "uint8_t" : "int32_t"));
        put_if_wanted<int32_t>(count, is_bytes ? 4 * pass.words : pass.words);
    });
}

blitray_status blitray_trace(blitray_renderer* renderer, blitray_memory memory, size_t count, const blitray_ray* rays,
                             size_t ray_size, blitray_hit* hits, size_t hit_size) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        require_exact_size(ray_size, sizeof(blitray_ray), "ray_size");
        require_exact_size(hit_size, sizeof(blitray_hit), "hit_size");
        trace_callers_rays(library, Query::closest_hit, {memory, count, rays, kNone, hits, nullptr}, warnings);
    });
}

blitray_status blitray_occluded(blitray_renderer* renderer, blitray_memory memory, size_t count,
                                const blitray_ray* rays, size_t ray_size, uint8_t* occluded) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        require_exact_size(ray_size, sizeof(blitray_ray), "ray_size");
        trace_callers_rays(library, Query::any_hit, {memory, count, rays, kNone, occluded, nullptr}, warnings);
    });
}

blitray_status blitray_trace_surfaces(blitray_renderer* renderer, blitray_memory memory, size_t count,
                                      const blitray_ray* rays, int32_t mask, blitray_hit* hits,
                                      blitray_surface* surfaces) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        trace_callers_rays(library, Query::closest_hit, {memory, count, rays, mask, hits, surfaces}, warnings);
    });
}

blitray_status blitray_get_packed(blitray_renderer* renderer, const char* array, int32_t index, const void** bytes,
                                  size_t* byte_count) {
    return with_renderer(__func__, renderer, [&](LibrarySession& library, Warnings& warnings) {
        library.follow(warnings);
        const std::span<const std::byte> found = library.packed_array(non_null(array, "array"), index);
        put_if_wanted<const void*>(bytes, found.data());
        put_if_wanted(byte_count, found.size());
    });
}
