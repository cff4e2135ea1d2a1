#include "formats/grids/grid_file.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/packing.hpp>

#include "formats/files.h"
#include "formats/grids/vdb.h"
#include "formats/mention.h"
#include "scene/text.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

bool is_vdb(const fs::path& file) { return extension_of(file) == ".vdb" || extension_of(file) == ".nvdb"; }

Grid parse_vol(const Bytes& bytes, const Location& source, Budget& budget) {
    struct {
        std::array<char, 4> magic;
        int32_t encoding;
        glm::ivec3 size;
        int32_t channels;
        vec3 low, high;
    } header{};
    if (!as_text(bytes).starts_with("VOL\3") || bytes.size() < sizeof header)
        throw Error(source, "this is no .vol file of version 3, or it is cut short");
    memcpy(&header, bytes.data(), sizeof header);
    if (header.encoding < 1 || header.encoding > 3)
        throw Error(source, fmt::format("its encoding is {}, and only floats, half floats and bytes are read",
                                        header.encoding));
    if (header.channels != 1 && header.channels != 3)
        throw Error(source, fmt::format("a grid has 1 or 3 channels, not {}", header.channels));

    const size_t width = size_t{8} >> header.encoding;
    const glm::dvec3 size(header.size);
    if (size.x * size.y * size.z * header.channels * static_cast<double>(width) >
        static_cast<double>(bytes.size() - sizeof header))
        throw Error(source, fmt::format("the file is too short for its {} x {} x {} voxels", size.x, size.y, size.z));
    const auto value_of = [&](size_t voxel, uint32_t channel) {
        uint32_t bits = 0;
        memcpy(&bits, &bytes[sizeof header + (voxel * header.channels + channel) * width], width);
        return width == 4 ? bit_cast<float>(bits)
                          : (width == 2 ? glm::unpackHalf1x16(bits) : static_cast<float>(bits) / 255);
    };
    // Many writers leave the box at zero.
    const bool has_box = all(lessThan(header.low, header.high));
    return make_dense_grid(header.size, header.channels, has_box ? header.low : vec3(0),
                           has_box ? header.high : vec3(1), value_of, source, budget);
}

std::string main_grid(const std::vector<std::string>& names, const fs::path& file) {
    if (names.empty()) throw Error({file.string()}, "the file has no grid of numbers or colours");
    return std::ranges::count(names, "density") > 0 ? "density" : names[0];
}

}  // namespace

bool is_grid_extension(const std::string& extension) {
    return extension == ".vdb" || extension == ".nvdb" || extension == ".vol" || extension == ".bricks";
}

Grid read_grid(const fs::path& file, const std::string& name, Loading& loading) {
    const Location source{file.string()};
    if (!is_vdb(file)) {
        if (!name.empty()) throw Error(source, fmt::format("it has one grid, and none named '{}'", name));
        const Bytes bytes = loading.read_bytes(file);
        return extension_of(file) == ".vol" ? parse_vol(bytes, source, loading.budget)
                                            : make_grid(bytes, source, loading.budget);
    }
    const std::vector<std::string> names = vdb_grid_names(file, loading);
    const std::string chosen = name.empty() ? main_grid(names, file) : name;
    if (std::ranges::count(names, chosen) == 0)
        throw Error(source,
                    fmt::format("no grid is named '{}'{}", name, suggestion(name, {names.begin(), names.end()})));
    return make_grid(vdb_bricks(file, chosen, loading), source, loading.budget);
}

SceneTexture grid_texture(const Named& named, const fs::path& file, const std::string& name, Loading& loading) {
    SceneTexture texture{named};
    texture.file = file;
    texture.grid = name;
    texture.voxels = std::make_shared<const Grid>(read_grid(file, name, loading));
    return texture;
}

Scene import_grid(const fs::path& file, Loading& loading) {
    const Named named{file.stem().string(), {file.string()}};
    const std::vector<std::string> names = is_vdb(file) ? vdb_grid_names(file, loading) : std::vector<std::string>{""};
    Scene scene;
    Bounds bounds;
    const auto add = [&](const std::string& name) {
        if (std::ranges::count(names, name) == 0) return kNone;
        const auto known = std::ranges::find(scene.textures, name, &SceneTexture::grid);
        if (known != scene.textures.end()) return static_cast<Index>(known - scene.textures.begin());
        const Index index =
            append(scene.textures, grid_texture({name.empty() ? "density" : name, named.origin}, file, name, loading));
        bounds.grow(bounds_of(*scene.textures[index].voxels));
        return index;
    };

    SceneMaterial material{named};
    material.boundary = true;
    material.density.texture = add(main_grid(names, file));
    material.volume_color.texture = add("color");
    // Files have no common unit, so the thickest smoke gets this optical depth across the whole.
    constexpr float kDepth = 60;
    const Grid& density = *scene.textures[material.density.texture].voxels;
    const float extinction = min(kDepth / max(2 * bounds.radius() * density.most, 1e-12f), 1e12f);
    material.scattering = vec3(0.9f * extinction);
    material.absorption = vec3(0.1f * extinction);
    if (const Index heat = add(std::ranges::count(names, "flame") > 0 ? "flame" : "temperature"); heat != kNone) {
        // Likewise, the hottest voxel glows as a candle does.
        constexpr float kHottest = 1800;
        scene.textures[heat].strength = min(1 / max(scene.textures[heat].voxels->most, 1e-12f), 1e12f);
        material.volume_temperature = {kHottest, heat};
        material.volume_blackbody.factor = vec3(min(kDepth / bounds.radius(), 1e12f));
    }
    for (const std::string& name : names) {
        if (std::ranges::count(scene.textures, name, &SceneTexture::grid) == 0)
            mention_ignored(loading.warnings, named.origin, fmt::format("the grid '{}'", shortened(name, 80)));
    }

    Node box{named, Shape::box};
    box.position = bounds.center();
    box.size = bounds.high - bounds.low;
    for (SceneTexture& texture : scene.textures) texture.grid_matrix = glm::translate(glm::mat4(1), -box.position);
    box.imported_material = append(scene.materials, std::move(material));
    loading.budget.count(Cost::of_nodes(1), named.origin);
    scene.nodes.push_back(std::move(box));
    return scene;
}

}  // namespace blitray
