/* libblitray: a path tracer for CUDA GPUs and the CPU. C99. docs/library.md is the manual.
 *
 * - A call that fails returns a status other than BLITRAY_OK, leaves the scene as it was, and says why in
 *   blitray_last_error().
 * - The library copies what it is given, and keeps no pointer.
 * - A struct is passed with its size. One from an older header is shorter: the fields that it lacks keep their values,
 *   or get their defaults in a new element.
 * - Any thread may use any handle. Calls on one handle take turns.
 * - Text is UTF-8. */
#ifndef BLITRAY_BLITRAY_H
#define BLITRAY_BLITRAY_H

/* NOLINTBEGIN(modernize-*): this header is also C. */
#include <stddef.h>

#include "structs.h"

#define BLITRAY_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef struct blitray_scene blitray_scene;
typedef struct blitray_renderer blitray_renderer;

/* Such as "0.1.0". */
BLITRAY_API const char* blitray_version(void);

/* Why this thread's last failed call failed. It lasts until the next one fails. */
BLITRAY_API const char* blitray_last_error(void);

/* The warnings of this thread's last call that returned a status, a line each. They last until its next such call. */
BLITRAY_API const char* blitray_last_warnings(void);

/* ---- Scenes ---- */

/* As an empty scene file: one camera, and the studio surround. */
BLITRAY_API blitray_status blitray_create_scene(blitray_scene** scene);

/* Any file that `blitray render` takes. */
BLITRAY_API blitray_status blitray_load_scene(const char* file, blitray_scene** scene);

/* As a .toml file, with its meshes and images in a folder beside it. It may replace the file that the scene was loaded
 * from, but no other that the scene names. One that was written by hand is kept as FILE.bak, with a warning. */
BLITRAY_API blitray_status blitray_save_scene(const blitray_scene* scene, const char* file);

/* Its renderers go on working. Null is ignored. */
BLITRAY_API void blitray_destroy_scene(blitray_scene* scene);

/* As --set does: "material.floor.roughness=0.2", or "environment.file=sky.hdr". */
BLITRAY_API blitray_status blitray_set(blitray_scene* scene, const char* setting);

BLITRAY_API blitray_status blitray_count(const blitray_scene* scene, blitray_list list, int32_t* count);
BLITRAY_API blitray_status blitray_find(const blitray_scene* scene, blitray_list list, const char* name,
                                        int32_t* index);

/* The name lasts until this thread asks for another. */
BLITRAY_API blitray_status blitray_get_name(const blitray_scene* scene, blitray_list list, int32_t index,
                                            const char** name);
BLITRAY_API blitray_status blitray_set_name(blitray_scene* scene, blitray_list list, int32_t index, const char* name);

/* Later elements move down, and the indices that the scene holds follow them. What referred to a removed element refers
 * to nothing. A collider takes the colliders, lights and cameras beneath it along. One camera has to stay. */
BLITRAY_API blitray_status blitray_remove(blitray_scene* scene, blitray_list list, int32_t first, int32_t count);

/* ---- Arrays of structs ----
 *
 * `set` replaces the elements from `first` on, and appends those beyond the list's end. `size` is that of one element.
 * An index must be in range when it is set: add textures, then materials and meshes, then colliders. */

BLITRAY_API blitray_status blitray_default_collider(blitray_collider* collider, size_t size);
BLITRAY_API blitray_status blitray_set_colliders(blitray_scene* scene, int32_t first, int32_t count,
                                                 const blitray_collider* colliders, size_t size);
BLITRAY_API blitray_status blitray_get_colliders(const blitray_scene* scene, int32_t first, int32_t count,
                                                 blitray_collider* colliders, size_t size);

BLITRAY_API blitray_status blitray_default_material(blitray_material* material, size_t size);
BLITRAY_API blitray_status blitray_set_materials(blitray_scene* scene, int32_t first, int32_t count,
                                                 const blitray_material* materials, size_t size);
BLITRAY_API blitray_status blitray_get_materials(const blitray_scene* scene, int32_t first, int32_t count,
                                                 blitray_material* materials, size_t size);

BLITRAY_API blitray_status blitray_default_texture(blitray_texture* texture, size_t size);
BLITRAY_API blitray_status blitray_set_textures(blitray_scene* scene, int32_t first, int32_t count,
                                                const blitray_texture* textures, size_t size);
BLITRAY_API blitray_status blitray_get_textures(const blitray_scene* scene, int32_t first, int32_t count,
                                                blitray_texture* textures, size_t size);

BLITRAY_API blitray_status blitray_default_light(blitray_light* light, size_t size);
BLITRAY_API blitray_status blitray_set_lights(blitray_scene* scene, int32_t first, int32_t count,
                                              const blitray_light* lights, size_t size);
BLITRAY_API blitray_status blitray_get_lights(const blitray_scene* scene, int32_t first, int32_t count,
                                              blitray_light* lights, size_t size);

BLITRAY_API blitray_status blitray_default_camera(blitray_camera* camera, size_t size);
BLITRAY_API blitray_status blitray_set_cameras(blitray_scene* scene, int32_t first, int32_t count,
                                               const blitray_camera* cameras, size_t size);
BLITRAY_API blitray_status blitray_get_cameras(const blitray_scene* scene, int32_t first, int32_t count,
                                               blitray_camera* cameras, size_t size);

/* ---- What a scene has one of: get it, change it, and set it ---- */

BLITRAY_API blitray_status blitray_get_settings(const blitray_scene* scene, blitray_settings* settings, size_t size);
BLITRAY_API blitray_status blitray_set_settings(blitray_scene* scene, const blitray_settings* settings, size_t size);
BLITRAY_API blitray_status blitray_get_environment(const blitray_scene* scene, blitray_environment* environment,
                                                   size_t size);
BLITRAY_API blitray_status blitray_set_environment(blitray_scene* scene, const blitray_environment* environment,
                                                   size_t size);
BLITRAY_API blitray_status blitray_get_fog(const blitray_scene* scene, blitray_fog* fog, size_t size);
BLITRAY_API blitray_status blitray_set_fog(blitray_scene* scene, const blitray_fog* fog, size_t size);

/* ---- Pixels ----
 *
 * `pixels` points at `byte_count` bytes. The channels are grey; grey and alpha; RGB; or RGBA. Rows run from the top,
 * `row_stride` bytes apart; 0 means no gap. With a negative stride the top row is the last in memory. */

/* Appends a texture with the default fields. `index` may be null. */
BLITRAY_API blitray_status blitray_add_texture(blitray_scene* scene, const void* pixels, size_t byte_count,
                                               int32_t width, int32_t height, int32_t channels, blitray_pixel_type type,
                                               int64_t row_stride, int32_t* index);

/* Of any size again. Only this texture is uploaded. */
BLITRAY_API blitray_status blitray_set_texture_pixels(blitray_scene* scene, int32_t index, const void* pixels,
                                                      size_t byte_count, int32_t width, int32_t height,
                                                      int32_t channels, blitray_pixel_type type, int64_t row_stride);

/* Lights the scene with an equirectangular image. */
BLITRAY_API blitray_status blitray_set_environment_pixels(blitray_scene* scene, const void* pixels, size_t byte_count,
                                                          int32_t width, int32_t height, int32_t channels,
                                                          blitray_pixel_type type, int64_t row_stride);

/* ---- Meshes ----
 *
 * `indices` has three for each triangle, counter-clockwise from the front. A collider puts a mesh into the scene. */

/* `index` may be null. */
BLITRAY_API blitray_status blitray_add_mesh(blitray_scene* scene, const blitray_vertex* vertices, int32_t vertex_count,
                                            size_t vertex_size, const uint32_t* indices, int32_t triangle_count,
                                            int32_t* index);
BLITRAY_API blitray_status blitray_set_mesh(blitray_scene* scene, int32_t index, const blitray_vertex* vertices,
                                            int32_t vertex_count, size_t vertex_size, const uint32_t* indices,
                                            int32_t triangle_count);
BLITRAY_API blitray_status blitray_get_mesh_size(const blitray_scene* scene, int32_t index, int32_t* vertex_count,
                                                 int32_t* triangle_count);

/* The counts are those of blitray_get_mesh_size. */
BLITRAY_API blitray_status blitray_get_mesh(const blitray_scene* scene, int32_t index, blitray_vertex* vertices,
                                            int32_t vertex_count, size_t vertex_size, uint32_t* indices,
                                            int32_t triangle_count);

/* ---- Rendering ----
 *
 * A renderer follows its scene. Rendering and tracing first upload what has changed, and a change that shows empties
 * the film. */

/* `device` is "auto" (or null), "cpu", "cuda" or "cuda:N". If "auto" takes the CPU, a warning says why. */
BLITRAY_API blitray_status blitray_create_renderer(blitray_scene* scene, const char* device,
                                                   blitray_renderer** renderer);

/* Null is ignored. */
BLITRAY_API void blitray_destroy_renderer(blitray_renderer* renderer);

/* Called a few times a second on the rendering thread, with the samples that the film has and is to have. It may read
 * and save the film. Anything but 0 cancels. */
typedef int32_t (*blitray_progress)(void* user, uint32_t samples, uint32_t goal);

/* Adds `samples` to each pixel. With 0, it goes on until the film meets the settings' spp, time_limit or noise. The
 * film is the same however samples are divided among calls, cancelled ones too. `progress` may be null. */
BLITRAY_API blitray_status blitray_render(blitray_renderer* renderer, uint32_t samples, blitray_progress progress,
                                          void* user);

/* Makes a blitray_render that is under way return BLITRAY_CANCELLED. It does not wait its turn. */
BLITRAY_API blitray_status blitray_cancel(blitray_renderer* renderer);

BLITRAY_API blitray_status blitray_clear(blitray_renderer* renderer);
BLITRAY_API blitray_status blitray_get_stats(blitray_renderer* renderer, blitray_stats* stats, size_t size);

/* Copies a layer of the film into `byte_count` bytes, with `row_stride` as for pixels. On a device, `pixels` and the
 * stride are multiples of 4. */
BLITRAY_API blitray_status blitray_read(blitray_renderer* renderer, blitray_layer layer, blitray_memory memory,
                                        void* pixels, size_t byte_count, int64_t row_stride);

/* .png or .jpg (tone mapped); .exr, .pfm or .hdr (linear). A file that the scene names is refused, and a missing
 * folder is made. If only a layer or the denoising fails, the rest is written before the failure is returned. */
BLITRAY_API blitray_status blitray_save_image(blitray_renderer* renderer, const char* file, blitray_save_flags flags);

/* The same, with further layers for an .exr. They are named as for --aov: "albedo,variance". */
BLITRAY_API blitray_status blitray_save_layers(blitray_renderer* renderer, const char* file, blitray_save_flags flags,
                                               const char* layers);

/* By a name that --aov takes, or "color", "display", "denoised" or "denoised_display". */
BLITRAY_API blitray_status blitray_find_layer(const char* name, blitray_layer* layer);

/* A pixel of the layer is `count` numbers of the C type `type`. The texts never expire, and any output may be null. */
BLITRAY_API blitray_status blitray_describe_layer(blitray_layer layer, const char** name, const char** type,
                                                  int32_t* count);

/* ---- Tracing rays ----
 *
 * Rays and results are in the same kind of memory; on a device, rays and hits are aligned to 16 bytes. A ray that is
 * not finite, or has no direction, misses, and makes the call fail once the others are traced. */

BLITRAY_API blitray_status blitray_trace(blitray_renderer* renderer, blitray_memory memory, size_t count,
                                         const blitray_ray* rays, size_t ray_size, blitray_hit* hits, size_t hit_size);

/* Writes 1 for each ray that blitray_trace would find a hit for, and 0 for the others. */
BLITRAY_API blitray_status blitray_occluded(blitray_renderer* renderer, blitray_memory memory, size_t count,
                                            const blitray_ray* rays, size_t ray_size, uint8_t* occluded);

/* ---- Layout ---- */

/* The host's copy of an array that the device holds, in the structs of kernels/layout.h; docs/device-structs.md has
 * the names. `index` chooses among "texel_buffers", and is 0 for the rest. The bytes last until the renderer next takes
 * a change, or is destroyed. */
BLITRAY_API blitray_status blitray_get_packed(blitray_renderer* renderer, const char* array, int32_t index,
                                              const void** bytes, size_t* byte_count);

/* These describe the structs of structs.h and of kernels/layout.h. Their texts never expire, and any output may be
 * null. A field's type is a C type's name, and its `count` is above 1 for an array. */
BLITRAY_API int32_t blitray_struct_count(void);
BLITRAY_API blitray_status blitray_describe_struct(int32_t index, const char** name, size_t* size,
                                                   int32_t* field_count);
BLITRAY_API blitray_status blitray_describe_field(const char* struct_name, int32_t index, const char** name,
                                                  const char** type, int32_t* count, size_t* offset, size_t* size);

/* For a binding to call as it loads, with what its own compiler has made of a struct. */
BLITRAY_API blitray_status blitray_check_struct(const char* struct_name, size_t size);
BLITRAY_API blitray_status blitray_check_field(const char* struct_name, const char* field, size_t offset, size_t size);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
