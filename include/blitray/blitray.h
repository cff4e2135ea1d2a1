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
typedef struct blitray_batch blitray_batch;
typedef struct blitray_buffer blitray_buffer;

/* Such as "0.1.0". */
BLITRAY_API const char* blitray_version(void);

/* Why this thread's last failed call failed. It lasts until the next one fails. */
BLITRAY_API const char* blitray_last_error(void);

/* The warnings of this thread's last call that returned a status, a line each. They last until its next such call. */
BLITRAY_API const char* blitray_last_warnings(void);

/* The most CPU threads that the whole library uses, for loading too. 0: all. */
BLITRAY_API blitray_status blitray_set_threads(int32_t count);

/* ---- Scenes ---- */

/* As an empty scene file: one camera, and the studio surround. */
BLITRAY_API blitray_status blitray_create_scene(blitray_scene** scene);

/* Any file that `blitray render` takes. */
BLITRAY_API blitray_status blitray_load_scene(const char* file, blitray_scene** scene);

/* An independent copy. It is quick, since meshes and images are shared. */
BLITRAY_API blitray_status blitray_copy_scene(const blitray_scene* scene, blitray_scene** copy);

/* As a .toml file, with its meshes and images in a folder beside it. It may replace the file that the scene was loaded
 * from, but no other that the scene names. One that was written by hand is kept as FILE.bak, with a warning. */
BLITRAY_API blitray_status blitray_save_scene(const blitray_scene* scene, const char* file);

/* Its renderers go on working. Null is ignored. */
BLITRAY_API void blitray_destroy_scene(blitray_scene* scene);

/* As --set does: "material.floor.roughness=0.2", or "environment.file=sky.hdr". */
BLITRAY_API blitray_status blitray_set(blitray_scene* scene, const char* setting);

/* The light groups, variants and layers, which no struct has: a line for each, as blitray_set takes it. They last until
 * this thread asks again. */
BLITRAY_API blitray_status blitray_get_text_settings(const blitray_scene* scene, const char** lines);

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

/* ---- Graphs ---- */

/* Takes tables as a scene file has them, but for colliders, nodes and imports. Each replaces whatever has its name, and
 * keeps that index. Paths start from the folder of `file`, which errors name too; it may be null. */
BLITRAY_API blitray_status blitray_add_tables(blitray_scene* scene, const char* text, const char* file);

/* The tables of the textures that are nodes, whose keys no struct has. They last until this thread asks again. */
BLITRAY_API blitray_status blitray_get_node_tables(const blitray_scene* scene, const char** text);

/* Four floats for each vertex, which `attribute` nodes read. A number fills the first three, and the last is alpha. */
BLITRAY_API blitray_status blitray_set_mesh_attribute(blitray_scene* scene, int32_t mesh, const char* name,
                                                      const float* values, int32_t vertex_count);

/* `name` becomes null past the last. Both last until this thread asks again. `values` may be null. */
BLITRAY_API blitray_status blitray_get_mesh_attribute(const blitray_scene* scene, int32_t mesh, int32_t number,
                                                      const char** name, const float** values);

/* What subdivision needs beyond triangles. `joined` has a byte for each of the first `joined_count` triangles: 1 if it
 * was cut from the same polygon as the one before. Each crease has two vertices in `crease_ends`, and a sharpness from
 * 0 to 10. */
BLITRAY_API blitray_status blitray_set_mesh_cage(blitray_scene* scene, int32_t mesh, const uint8_t* joined,
                                                 int32_t joined_count, const uint32_t* crease_ends,
                                                 const float* sharpnesses, int32_t crease_count);

/* The arrays last until this thread asks again. */
BLITRAY_API blitray_status blitray_get_mesh_cage(const blitray_scene* scene, int32_t mesh, const uint8_t** joined,
                                                 int32_t* joined_count, const uint32_t** crease_ends,
                                                 const float** sharpnesses, int32_t* crease_count);

/* ---- Curves, grids and keyframes ---- */

/* Makes a mesh's vertices the control points of curves, in place of its triangles. Each has a radius. Each strand takes
 * so many of them in turn; BLITRAY_BASIS_POINTS has no strands. */
BLITRAY_API blitray_status blitray_set_mesh_curves(blitray_scene* scene, int32_t mesh, blitray_curve_basis basis,
                                                   blitray_curve_profile profile, const float* radii,
                                                   int32_t vertex_count, const uint32_t* strand_sizes,
                                                   int32_t strand_count);
/* The arrays last until this thread asks again. Any output may be null. */
BLITRAY_API blitray_status blitray_get_mesh_curves(const blitray_scene* scene, int32_t mesh, blitray_curve_basis* basis,
                                                   blitray_curve_profile* profile, const float** radii,
                                                   const uint32_t** strand_sizes, int32_t* strand_count);

/* Makes a texture a dense grid, whose voxels fill the box from `low` to `high`. `values` is [z][y][x][channel], with 1
 * or 3 channels. blitray_add_image reads the files of grids. */
BLITRAY_API blitray_status blitray_set_texture_voxels(blitray_scene* scene, int32_t texture, const float* values,
                                                      size_t byte_count, int32_t size_x, int32_t size_y, int32_t size_z,
                                                      int32_t channels, const blitray_vec3* low,
                                                      const blitray_vec3* high);
/* The same for a grid that may be sparse, as the bytes of a .bricks file. docs/volumes.md has that format. */
BLITRAY_API blitray_status blitray_set_texture_bricks(blitray_scene* scene, int32_t texture, const void* bytes,
                                                      size_t byte_count);
/* There are none unless it is a grid. They last until this thread asks again. */
BLITRAY_API blitray_status blitray_get_texture_bricks(const blitray_scene* scene, int32_t texture, const void** bytes,
                                                      size_t* byte_count);

/* As a scene file has them: "[{ frame = 0, position = [0, 0, 0] }, { frame = 24, position = [1, 0, 0] }]". */
BLITRAY_API blitray_status blitray_set_keyframes(blitray_scene* scene, blitray_list list, int32_t index,
                                                 const char* text);
/* The text lasts until this thread asks again. */
BLITRAY_API blitray_status blitray_get_keyframes(const blitray_scene* scene, blitray_list list, int32_t index,
                                                 const char** text);

/* ---- Models ---- */

/* Appends a group, with the file's colliders and lights beneath it. Adding a file again makes an instance, which shares
 * its meshes, materials and textures. `root` may be null. */
BLITRAY_API blitray_status blitray_add_model(blitray_scene* scene, const char* file, int32_t* root);

/* As blitray_remove, and then frees the meshes, imported materials and imported textures that only it has used. */
BLITRAY_API blitray_status blitray_remove_model(blitray_scene* scene, int32_t root);

/* Poses a model as one of its animations has it: by name or number, or null for all that do not contradict each other.
 * With BLITRAY_NONE as `root`, all models. */
BLITRAY_API blitray_status blitray_set_time(blitray_scene* scene, int32_t root, const char* animation, double seconds);

/* Places colliders in their parents. A pose has 7 `numbers`: a position, and a quaternion w, x, y, z, which keep the
 * collider's scale. Or it is a matrix of 12 or 16, row by row, which is all of the transform. Skins follow their
 * joints. */
BLITRAY_API blitray_status blitray_set_poses(blitray_scene* scene, const int32_t* colliders, int32_t count,
                                             const float* poses, int32_t numbers);

BLITRAY_API blitray_status blitray_get_placements(const blitray_scene* scene, int32_t first, int32_t count,
                                                  blitray_placement* placements, size_t size);

/* In the world, of what is visible of a collider and beneath it; of all, for BLITRAY_NONE. Planes are left out. If
 * there is nothing, `low` is above `high`. */
BLITRAY_API blitray_status blitray_get_bounds(const blitray_scene* scene, int32_t collider, blitray_vec3* low,
                                              blitray_vec3* high);

/* Moves a camera, without turning it, so that those bounds are in its picture from any side. */
BLITRAY_API blitray_status blitray_frame(blitray_scene* scene, int32_t camera, int32_t collider);

/* At the settings' picture size. */
BLITRAY_API blitray_status blitray_get_camera_matrices(const blitray_scene* scene, int32_t camera,
                                                       blitray_camera_matrices* matrices, size_t size);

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

/* The same from an image file. */
BLITRAY_API blitray_status blitray_add_image(blitray_scene* scene, const char* file, int32_t* index);

/* Of any size again. Only this texture is uploaded. */
BLITRAY_API blitray_status blitray_set_texture_pixels(blitray_scene* scene, int32_t index, const void* pixels,
                                                      size_t byte_count, int32_t width, int32_t height,
                                                      int32_t channels, blitray_pixel_type type, int64_t row_stride);

/* Lights the scene with an equirectangular image. */
BLITRAY_API blitray_status blitray_set_environment_pixels(blitray_scene* scene, const void* pixels, size_t byte_count,
                                                          int32_t width, int32_t height, int32_t channels,
                                                          blitray_pixel_type type, int64_t row_stride);

/* The image of a texture or, for BLITRAY_NONE, of the environment; all zero if it has none. Its rows have no gaps, and
 * last until this thread asks for another image. */
BLITRAY_API blitray_status blitray_get_pixels(const blitray_scene* scene, int32_t texture, const void** pixels,
                                              int32_t* width, int32_t* height, int32_t* channels,
                                              blitray_pixel_type* type);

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
 * stride are multiples of 4. A film that has samples shows the scene that they were taken of, and so do its labels. */
BLITRAY_API blitray_status blitray_read(blitray_renderer* renderer, blitray_layer layer, blitray_memory memory,
                                        void* pixels, size_t byte_count, int64_t row_stride);

/* BLITRAY_LAYER_FLOW is measured from the scene as it is now, until this is called again. */
BLITRAY_API blitray_status blitray_remember_poses(blitray_renderer* renderer);

/* One for each instance in the picture, in the order of their ids. It writes at most `capacity`, and counts all. */
BLITRAY_API blitray_status blitray_read_boxes(blitray_renderer* renderer, blitray_instance_box* boxes, int32_t capacity,
                                              size_t size, int32_t* count);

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

/* As blitray_trace, for the colliders whose trace_mask shares a bit with `mask`; for all, with BLITRAY_NONE. `surfaces`
 * may be null. */
BLITRAY_API blitray_status blitray_trace_surfaces(blitray_renderer* renderer, blitray_memory memory, size_t count,
                                                  const blitray_ray* rays, int32_t mask, blitray_hit* hits,
                                                  blitray_surface* surfaces);

/* ---- Batches ----
 *
 * Many worlds that start as copies of a scene, each seen through all of its cameras. docs/batches.md is their manual.
 * Calls queue their work on the batch's stream, and return before it is done. BLITRAY_DEVICE memory has to last until
 * then. On the CPU, the batch's device is the host. */

/* Later edits of the scene do not reach it. A `width` and `height` of 0 are the settings'. */
BLITRAY_API blitray_status blitray_create_batch(const blitray_scene* scene, int32_t worlds, int32_t width,
                                                int32_t height, const char* device, blitray_batch** batch);

/* Null is ignored. Its buffers stay. */
BLITRAY_API void blitray_destroy_batch(blitray_batch* batch);

/* Preloads another scene's environment, for the input "sky.index". The batch's own is 0. `index` may be null. */
BLITRAY_API blitray_status blitray_add_sky(blitray_batch* batch, const blitray_scene* from, int32_t* index);

/* A cudaStream_t for the calls that follow. It is null at first, which is CUDA's default stream. */
BLITRAY_API blitray_status blitray_set_batch_stream(blitray_batch* batch, void* stream);

/* Has the batch's stream wait for what has been given to another. The host does not wait. */
BLITRAY_API blitray_status blitray_follow_stream(blitray_batch* batch, void* stream);

/* Sets an input, such as "collider.pose", of some items in every world. `values` is [world][item][number], and a value
 * has `numbers`. The sky's only item is 0. Naming an item for the first time packs the scene again. */
BLITRAY_API blitray_status blitray_set_batch_input(blitray_batch* batch, const char* input, const int32_t* items,
                                                   int32_t item_count, int32_t numbers, blitray_memory memory,
                                                   const void* values, size_t byte_count);

/* A value is `numbers` of the C type `type`; 0 stands for a pose's 7, 12 or 16. Any output may be null. */
BLITRAY_API blitray_status blitray_describe_batch_input(const char* input, const char** type, int32_t* numbers);

/* Renders each of `layers` into its array on the batch's device: [world][camera][row][column][channel], aligned to 16
 * bytes. Each call starts afresh. `boxes` is null, or gets [world][camera][instance][left, top, right, bottom]. */
BLITRAY_API blitray_status blitray_render_batch(blitray_batch* batch, uint32_t samples, uint32_t seed,
                                                int32_t layer_count, const blitray_layer* layers, void* const* arrays,
                                                const size_t* byte_counts, int32_t* boxes, size_t box_bytes);

/* As blitray_trace_surfaces, in one world or, for BLITRAY_NONE, with an equal run of the rays in each. A bad ray
 * misses, and is counted. With BLITRAY_HOST it waits. */
BLITRAY_API blitray_status blitray_trace_batch(blitray_batch* batch, int32_t world, blitray_memory memory, size_t count,
                                               const blitray_ray* rays, int32_t mask, blitray_hit* hits,
                                               blitray_surface* surfaces);

/* These wait for the batch's work. The counts are the stats': `instances`, and `worlds` times `cameras`. */
BLITRAY_API blitray_status blitray_get_batch_stats(blitray_batch* batch, blitray_batch_stats* stats, size_t size);
BLITRAY_API blitray_status blitray_get_batch_instances(blitray_batch* batch, int32_t* instance_ids, int32_t count);
BLITRAY_API blitray_status blitray_get_batch_cameras(blitray_batch* batch, blitray_camera_matrices* matrices,
                                                     int32_t count, size_t size);

/* Memory on the batch's device, for a caller that has no allocator there. It is aligned to 64 bytes. If it does not
 * fit, the error says how many worlds would. */
BLITRAY_API blitray_status blitray_create_buffer(blitray_batch* batch, size_t byte_count, blitray_buffer** buffer,
                                                 void** address);
BLITRAY_API void blitray_destroy_buffer(blitray_buffer* buffer);

/* Has a stream wait for the batch's work so far. The host does not wait. */
BLITRAY_API blitray_status blitray_await_buffer(const blitray_buffer* buffer, void* stream);

/* Waits for the batch's work, and copies a part of the buffer to the host. */
BLITRAY_API blitray_status blitray_read_buffer(const blitray_buffer* buffer, size_t offset, void* bytes,
                                               size_t byte_count);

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
