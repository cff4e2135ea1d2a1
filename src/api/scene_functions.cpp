// The C functions that take a scene.
#include <fmt/format.h>

#include "api/caller_data.h"
#include "api/scene_lists.h"
#include "api/scene_store.h"
#include "formats/load.h"
#include "formats/toml/scene_text.h"
#include "scene/text.h"

namespace blitray {
namespace {

blitray_status write_default(const char* function, Section section, void* element, size_t size) noexcept {
    return guarded(function, [&](Warnings&) {
        require_known_size(StructMap::of(section).layout(), size);
        StructMap::of(section).write_default(non_null(element, "the struct pointer"), size);
    });
}

blitray_status get_structs(const char* function, const blitray_scene* scene, Section section, int32_t first,
                           int32_t count, void* structs, size_t size) noexcept {
    return with_scene(function, scene,
                      [&](SceneStore& store, Warnings&) { store.get_structs(section, first, count, structs, size); });
}

blitray_status set_structs(const char* function, blitray_scene* scene, Section section, int32_t first, int32_t count,
                           const void* structs, size_t size) noexcept {
    return with_scene(function, scene, [&](SceneStore& store, Warnings& warnings) {
        store.set_structs(section, first, count, structs, size, warnings);
    });
}

}  // namespace
}  // namespace blitray

using namespace blitray;

blitray_status blitray_create_scene(blitray_scene** scene) {
    return guarded(__func__, [&](Warnings& warnings) {
        *non_null(scene, "scene") = nullptr;
        *scene = scene_handles().add(std::make_shared<SceneStore>(load_scene_text("", "new.toml", {}, warnings)));
    });
}

blitray_status blitray_load_scene(const char* file, blitray_scene** scene) {
    const auto load = [&](Warnings& warnings) {
        *non_null(scene, "scene") = nullptr;
        *scene =
            scene_handles().add(std::make_shared<SceneStore>(load_scene(non_null(file, "file"), {}, warnings), file));
    };
    return guarded(__func__, load, BLITRAY_BAD_FILE);
}

blitray_status blitray_save_scene(const blitray_scene* scene, const char* file) {
    const auto save = [&](SceneStore& store, Warnings& warnings) { store.save(non_null(file, "file"), warnings); };
    return with_scene(__func__, scene, save, BLITRAY_BAD_FILE);
}

blitray_status blitray_copy_scene(const blitray_scene* scene, blitray_scene** copy) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        *non_null(copy, "copy") = nullptr;
        *copy = scene_handles().add(store.copy());
    });
}

void blitray_destroy_scene(blitray_scene* scene) { scene_handles().remove(scene); }

blitray_status blitray_set(blitray_scene* scene, const char* setting) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        const std::string text = non_null(setting, "setting");
        store.apply(parse_override(text, shortened(text, 200)), warnings);
    });
}

blitray_status blitray_get_text_settings(const blitray_scene* scene, const char** lines) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        thread_local std::string held;
        held = text_settings(store.scene());
        *non_null(lines, "lines") = held.c_str();
    });
}

blitray_status blitray_count(const blitray_scene* scene, blitray_list list, int32_t* count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        *non_null(count, "count") =
            list == BLITRAY_MESHES ? store.meshes().size() : count_in(store.scene(), section_of(list));
    });
}

blitray_status blitray_find(const blitray_scene* scene, blitray_list list, const char* name, int32_t* index) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        const Section section = section_of(list);
        const Index found = store.find(section, non_null(name, "name"));
        *non_null(index, "index") = found;
        if (found != kNone) return;
        std::vector<std::string_view> names(count_in(store.scene(), section));
        for (Index i = 0; i < std::ssize(names); ++i) names[i] = named(store.scene(), {section, i}).name;
        throw Error(fmt::format("none is named '{}'{}", name, suggestion(name, names)));
    });
}

blitray_status blitray_add_tables(blitray_scene* scene, const char* text, const char* file) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        store.add_tables(non_null(text, "text"), file != nullptr ? file : "text", warnings);
    });
}

blitray_status blitray_get_node_tables(const blitray_scene* scene, const char** text) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        thread_local std::string held;
        held = nodes_text(store.scene());
        *non_null(text, "text") = held.c_str();
    });
}

blitray_status blitray_set_mesh_attribute(blitray_scene* scene, int32_t mesh, const char* name, const float* values,
                                          int32_t vertex_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_index(mesh, store.meshes().size(), "meshes");
        const std::string own_name = non_null(name, "name");
        if (own_name.empty() || own_name.find_first_of(" \t\r\n#\\") != std::string::npos)
            throw Error("name must be one word, without # or \\, as a PLY file needs it");
        const auto changed = std::make_shared<Mesh>(*store.meshes()[mesh]);
        if (vertex_count != std::ssize(changed->positions))
            throw Error(
                fmt::format("vertex_count is {}, but the mesh has {}", vertex_count, changed->positions.size()));
        require_host_array(values, vertex_count, "values");
        std::vector<vec4>& attribute = changed->named_attributes[own_name] = std::vector<vec4>(vertex_count);
        std::copy_n(values, 4 * attribute.size(), reinterpret_cast<float*>(attribute.data()));
        store.set_mesh(mesh, changed);
    });
}

blitray_status blitray_get_mesh_attribute(const blitray_scene* scene, int32_t mesh, int32_t number, const char** name,
                                          const float** values) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_index(mesh, store.meshes().size(), "meshes");
        thread_local std::shared_ptr<const Mesh> held;
        held = store.meshes()[mesh];
        *non_null(name, "name") = nullptr;
        if (number < 0 || number >= std::ssize(held->named_attributes)) return;
        const auto& attribute = *std::next(held->named_attributes.begin(), number);
        *name = attribute.first.c_str();
        put_if_wanted(values, reinterpret_cast<const float*>(attribute.second.data()));
    });
}

blitray_status blitray_set_mesh_cage(blitray_scene* scene, int32_t mesh, const uint8_t* joined, int32_t joined_count,
                                     const uint32_t* crease_ends, const float* sharpnesses, int32_t crease_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_index(mesh, store.meshes().size(), "meshes");
        const auto changed = std::make_shared<Mesh>(*store.meshes()[mesh]);
        if (joined_count < 0 || joined_count > std::ssize(changed->triangles) || crease_count < 0)
            throw Error(fmt::format("a count is negative, or joined_count is past the {} triangles",
                                    changed->triangles.size()));
        require_host_array(joined, joined_count, "joined");
        require_host_array(crease_ends, crease_count, "crease_ends");
        require_host_array(sharpnesses, crease_count, "sharpnesses");
        changed->joined.assign(joined, joined + joined_count);
        changed->creases.clear();
        for (ptrdiff_t i = 0; i < crease_count; ++i) {
            const Crease crease{{crease_ends[2 * i], crease_ends[2 * i + 1]}, sharpnesses[i]};
            if (std::max(crease.ends.x, crease.ends.y) >= changed->positions.size() || !(crease.sharpness >= 0))
                throw Error(
                    fmt::format("crease {} has a vertex that is out of range, or no sharpness of 0 or more", i));
            changed->creases.push_back(crease);
        }
        store.set_mesh(mesh, changed);
    });
}

blitray_status blitray_get_mesh_cage(const blitray_scene* scene, int32_t mesh, const uint8_t** joined,
                                     int32_t* joined_count, const uint32_t** crease_ends, const float** sharpnesses,
                                     int32_t* crease_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_index(mesh, store.meshes().size(), "meshes");
        thread_local std::shared_ptr<const Mesh> held;
        thread_local std::vector<uint32_t> ends;
        thread_local std::vector<float> values;
        held = store.meshes()[mesh];
        ends.clear();
        values.clear();
        for (const Crease& crease : held->creases) {
            ends.insert(ends.end(), {crease.ends.x, crease.ends.y});
            values.push_back(crease.sharpness);
        }
        *non_null(joined, "joined") = held->joined.data();
        *non_null(joined_count, "joined_count") = static_cast<int32_t>(held->joined.size());
        *non_null(crease_ends, "crease_ends") = ends.data();
        *non_null(sharpnesses, "sharpnesses") = values.data();
        *non_null(crease_count, "crease_count") = static_cast<int32_t>(values.size());
    });
}

blitray_status blitray_get_name(const blitray_scene* scene, blitray_list list, int32_t index, const char** name) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        thread_local std::string held;
        held = named(store.scene(), item_at(store, list, index)).name;
        *non_null(name, "name") = held.c_str();
    });
}

blitray_status blitray_set_name(blitray_scene* scene, blitray_list list, int32_t index, const char* name) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        store.rename(item_at(store, list, index), non_null(name, "name"));
    });
}

blitray_status blitray_remove(blitray_scene* scene, blitray_list list, int32_t first, int32_t count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        list == BLITRAY_MESHES ? store.remove_meshes(first, count) : store.remove(section_of(list), first, count);
    });
}

#define BLITRAY_LIST_FUNCTIONS(kind, section)                                                      \
    blitray_status blitray_default_##kind(blitray_##kind* element, size_t size) {                  \
        return write_default(__func__, section, element, size);                                    \
    }                                                                                              \
    blitray_status blitray_set_##kind##s(blitray_scene* scene, int32_t first, int32_t count,       \
                                         const blitray_##kind* elements, size_t size) {            \
        return set_structs(__func__, scene, section, first, count, elements, size);                \
    }                                                                                              \
    blitray_status blitray_get_##kind##s(const blitray_scene* scene, int32_t first, int32_t count, \
                                         blitray_##kind* elements, size_t size) {                  \
        return get_structs(__func__, scene, section, first, count, elements, size);                \
    }

BLITRAY_LIST_FUNCTIONS(collider, Section::node)
BLITRAY_LIST_FUNCTIONS(material, Section::material)
BLITRAY_LIST_FUNCTIONS(texture, Section::texture)
BLITRAY_LIST_FUNCTIONS(light, Section::light)
BLITRAY_LIST_FUNCTIONS(camera, Section::camera)

#define BLITRAY_SINGLE_FUNCTIONS(kind, section)                                                           \
    blitray_status blitray_get_##kind(const blitray_scene* scene, blitray_##kind* element, size_t size) { \
        return get_structs(__func__, scene, section, 0, 1, element, size);                                \
    }                                                                                                     \
    blitray_status blitray_set_##kind(blitray_scene* scene, const blitray_##kind* element, size_t size) { \
        return set_structs(__func__, scene, section, 0, 1, element, size);                                \
    }

BLITRAY_SINGLE_FUNCTIONS(settings, Section::render)
BLITRAY_SINGLE_FUNCTIONS(environment, Section::environment)
BLITRAY_SINGLE_FUNCTIONS(fog, Section::fog)

blitray_status blitray_add_texture(blitray_scene* scene, const void* pixels, size_t byte_count, int32_t width,
                                   int32_t height, int32_t channels, blitray_pixel_type type, int64_t row_stride,
                                   int32_t* index) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        put_if_wanted(index,
                      store.add_texture(copy_image({pixels, byte_count, width, height, channels, type, row_stride})));
    });
}

blitray_status blitray_set_texture_pixels(blitray_scene* scene, int32_t index, const void* pixels, size_t byte_count,
                                          int32_t width, int32_t height, int32_t channels, blitray_pixel_type type,
                                          int64_t row_stride) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        store.set_texture_image(index, copy_image({pixels, byte_count, width, height, channels, type, row_stride}));
    });
}

blitray_status blitray_set_environment_pixels(blitray_scene* scene, const void* pixels, size_t byte_count,
                                              int32_t width, int32_t height, int32_t channels, blitray_pixel_type type,
                                              int64_t row_stride) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        store.set_environment_image(copy_image({pixels, byte_count, width, height, channels, type, row_stride}));
    });
}

blitray_status blitray_get_pixels(const blitray_scene* scene, int32_t texture, const void** pixels, int32_t* width,
                                  int32_t* height, int32_t* channels, blitray_pixel_type* type) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        thread_local Bytes held;
        const CallerPixels image = export_image(store.image_of(texture, warnings), held);
        put_if_wanted(pixels, image.bytes);
        put_if_wanted(width, image.width);
        put_if_wanted(height, image.height);
        put_if_wanted(channels, image.channels);
        put_if_wanted(type, image.type);
    });
}

blitray_status blitray_add_mesh(blitray_scene* scene, const blitray_vertex* vertices, int32_t vertex_count,
                                size_t vertex_size, const uint32_t* indices, int32_t triangle_count, int32_t* index) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        put_if_wanted(index, store.add_mesh(copy_mesh(vertices, vertex_count, vertex_size, indices, triangle_count)));
    });
}

blitray_status blitray_set_mesh(blitray_scene* scene, int32_t index, const blitray_vertex* vertices,
                                int32_t vertex_count, size_t vertex_size, const uint32_t* indices,
                                int32_t triangle_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        store.set_mesh(index, copy_mesh(vertices, vertex_count, vertex_size, indices, triangle_count));
    });
}

blitray_status blitray_get_mesh_size(const blitray_scene* scene, int32_t index, int32_t* vertex_count,
                                     int32_t* triangle_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        put_if_wanted<int32_t>(vertex_count, mesh_at(store, index).positions.size());
        put_if_wanted<int32_t>(triangle_count, mesh_at(store, index).triangles.size());
    });
}

blitray_status blitray_get_mesh(const blitray_scene* scene, int32_t index, blitray_vertex* vertices,
                                int32_t vertex_count, size_t vertex_size, uint32_t* indices, int32_t triangle_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        export_mesh(mesh_at(store, index), vertices, vertex_count, vertex_size, indices, triangle_count);
    });
}
