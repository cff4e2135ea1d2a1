// The C functions for curves, grids and keyframes.
#include <fmt/format.h>

#include "api/scene_lists.h"
#include "formats/toml/entries.h"

using namespace blitray;

blitray_status blitray_set_mesh_curves(blitray_scene* scene, int32_t mesh, blitray_curve_basis basis,
                                       blitray_curve_profile profile, const float* radii, int32_t vertex_count,
                                       const uint32_t* strand_sizes, int32_t strand_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        const auto curves = std::make_shared<Mesh>(mesh_at(store, mesh));
        if (basis < BLITRAY_BASIS_POINTS || basis > BLITRAY_BASIS_CATMULL_ROM || profile < 0 ||
            profile > BLITRAY_PROFILE_TUBE)
            throw Error(fmt::format("basis is {} and profile is {}, which no curves have", basis, profile));
        if (vertex_count != std::ssize(curves->positions) || strand_count < 0)
            throw Error(fmt::format("vertex_count is {}, but the mesh has {}; or strand_count is negative",
                                    vertex_count, curves->positions.size()));
        require_host_array(radii, vertex_count, "radii");
        require_host_array(strand_sizes, strand_count, "strand_sizes");
        curves->triangles.clear();
        curves->joined.clear();
        curves->basis = static_cast<CurveBasis>(basis);
        curves->profile = static_cast<CurveProfile>(profile);
        curves->radii.assign(radii, radii + vertex_count);
        curves->strand_sizes.assign(strand_sizes, strand_sizes + strand_count);
        if (!is_sound(*curves))
            throw Error(
                "a radius is negative or no number, or the strands' sizes do not add up to the vertices; points have "
                "none");
        store.set_mesh(mesh, curves);
    });
}

blitray_status blitray_get_mesh_curves(const blitray_scene* scene, int32_t mesh, blitray_curve_basis* basis,
                                       blitray_curve_profile* profile, const float** radii,
                                       const uint32_t** strand_sizes, int32_t* strand_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_index(mesh, store.meshes().size(), "meshes");
        thread_local std::shared_ptr<const Mesh> held;
        held = store.meshes()[mesh];
        put_if_wanted(basis, static_cast<int32_t>(held->basis));
        put_if_wanted(profile, static_cast<int32_t>(held->profile));
        put_if_wanted(radii, held->radii.data());
        put_if_wanted(strand_sizes, held->strand_sizes.data());
        put_if_wanted(strand_count, static_cast<int32_t>(held->strand_sizes.size()));
    });
}

blitray_status blitray_set_texture_voxels(blitray_scene* scene, int32_t texture, const float* values, size_t byte_count,
                                          int32_t size_x, int32_t size_y, int32_t size_z, int32_t channels,
                                          const blitray_vec3* low, const blitray_vec3* high) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        if (channels != 1 && channels != 3) throw Error(fmt::format("channels is {}, and must be 1 or 3", channels));
        if (static_cast<double>(size_x) * size_y * size_z * channels * sizeof(float) > static_cast<double>(byte_count))
            throw Error(fmt::format("byte_count is {}, which is too few for {} x {} x {} voxels", byte_count, size_x,
                                    size_y, size_z));
        require_host_array(values, 1, "values");
        Budget budget;
        store.set_texture_grid(
            texture,
            make_dense_grid(
                {size_x, size_y, size_z}, channels, bit_cast<vec3>(*non_null(low, "low")),
                bit_cast<vec3>(*non_null(high, "high")),
                [&](size_t voxel, uint32_t channel) { return values[voxel * channels + channel]; }, {}, budget));
    });
}

blitray_status blitray_set_texture_bricks(blitray_scene* scene, int32_t texture, const void* bytes, size_t byte_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        require_host_array(bytes, 1, "bytes");
        Budget budget;
        store.set_texture_grid(texture, make_grid({static_cast<const uint8_t*>(bytes), byte_count}, {}, budget));
    });
}

blitray_status blitray_get_texture_bricks(const blitray_scene* scene, int32_t texture, const void** bytes,
                                          size_t* byte_count) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        store.image_of(item_at(store, BLITRAY_TEXTURES, texture).index, warnings);  // which loads it
        const std::shared_ptr<const Grid>& grid = store.scene().textures[texture].voxels;
        thread_local Bytes held;
        held = grid == nullptr ? Bytes() : bricks_of(*grid);
        *non_null(bytes, "bytes") = held.data();
        *non_null(byte_count, "byte_count") = held.size();
    });
}

blitray_status blitray_set_keyframes(blitray_scene* scene, blitray_list list, int32_t index, const char* text) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings& warnings) {
        const Item item = item_at(store, list, index);
        Entry entry =
            parse_override(fmt::format("{}.keyframes={}", section_name(item.section), non_null(text, "text")), "text");
        entry.name = named(store.scene(), item).name;
        store.apply(entry, warnings);
    });
}

blitray_status blitray_get_keyframes(const blitray_scene* scene, blitray_list list, int32_t index, const char** text) {
    return with_scene(__func__, scene, [&](SceneStore& store, Warnings&) {
        const Item item = item_at(store, list, index);
        const Keyframes* keyframes = keyframes_of(store.scene(), item);
        thread_local std::string held;
        held = keyframes == nullptr
                   ? "[]"
                   : value_text(*find_field(fields_in(item.section), "keyframes"), *keyframes, store.scene());
        *non_null(text, "text") = held.c_str();
    });
}
