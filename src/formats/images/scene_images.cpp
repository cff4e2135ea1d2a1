#include "formats/images/scene_images.h"

#include <map>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "formats/asset_cache.h"
#include "formats/grids/grid_file.h"
#include "formats/images/image_file.h"
#include "scene/fields.h"
#include "scene/node_table.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// Paths are stored joined to the folder of the file that names them. The search needs the two apart again.
std::pair<fs::path, std::string> as_written(const fs::path& file, const Location& origin) {
    const fs::path folder = origin.line > 0 ? fs::path(origin.file).parent_path() : fs::path();
    const std::string prefix = (folder / "").string();
    const std::string& whole = file.native();
    return {folder, whole.starts_with(prefix) ? whole.substr(prefix.size()) : fs::absolute(file).string()};
}

std::shared_ptr<const Image> decoded(const fs::path& file, const std::shared_ptr<const Bytes>& embedded,
                                     const std::string& name, Loading& loading, AssetCache* cache) {
    const auto decode = [&] {
        return embedded == nullptr ? read_image(file, loading)
                                   : decode_image(*embedded, {fmt::format("image of '{}'", name)}, loading.budget);
    };
    return cache == nullptr ? std::make_shared<const Image>(decode()) : cache->image(file, embedded, decode);
}

std::optional<fs::path> note_image_file(const fs::path& file, const Location& origin, Loading& loading) {
    if (file.empty()) return std::nullopt;
    const auto [folder, name] = as_written(file, origin);
    return loading.note_asset(folder, name);
}

// What decoding it will take, by its header. A fault is left for the decoding to report.
Cost foreseen_cost(const SceneTexture& texture, Loading& loading, AssetCache* cache) {
    constexpr size_t kLongestHeader = size_t{1} << 17;
    const std::optional<fs::path> file =
        texture.embedded == nullptr ? note_image_file(texture.file, texture.origin, loading) : fs::path();
    if (!file || is_grid_extension(extension_of(*file)) ||
        (cache != nullptr && cache->holds_image(*file, texture.embedded)))
        return {};
    try {
        if (texture.embedded != nullptr)
            return Cost::of_bytes(read_image_header(*texture.embedded, texture.embedded->size(), {}).decoded_bytes());
        InputFile input(*file);
        return Cost::of_bytes(read_image_header(input.read_up_to(kLongestHeader), input.size(), {}).decoded_bytes());
    } catch (const Error&) {
        return {};
    }
}

}  // namespace

void note_image_files(const Scene& scene, Loading& loading) {
    for (const SceneTexture& texture : scene.textures) note_image_file(texture.file, texture.origin, loading);
    note_image_file(scene.environment.file, scene.environment.origin, loading);
}

void load_texture_image(SceneTexture& texture, const std::string& user, Loading& loading, AssetCache* cache) {
    try {
        if (texture.embedded == nullptr) {
            const auto [folder, name] = as_written(texture.file, texture.origin);
            texture.file = loading.require_asset(folder, name, texture.origin);
        }
        if (texture.embedded != nullptr || !is_grid_extension(extension_of(texture.file))) {
            texture.image = decoded(texture.file, texture.embedded, texture.name, loading, cache);
        } else {
            texture.voxels = cache != nullptr
                                 ? cache->grid(texture.file, texture.grid, loading)
                                 : std::make_shared<const Grid>(read_grid(texture.file, texture.grid, loading));
        }
    } catch (const OverBudget&) {
        throw;
    } catch (const Error& error) {
        // Without its grid, a volume would be nothing at all.
        if (is_grid_extension(extension_of(texture.file)) && error.location().file == texture.file) throw;
        const std::string cause = error.location().file == texture.origin.file ? error.cause() : error.what();
        if (user.empty()) return loading.warnings.add(texture.origin, cause);
        loading.warnings.add_missing(texture.origin,
                                     fmt::format("{}; {} is rendered without this texture", cause, user));
    }
}

void expand_tiles(Scene& scene, Loading& loading) {
    constexpr std::string_view kMark = "<UDIM>";
    for (size_t i = 0, count = scene.textures.size(); i < count; ++i) {
        if (scene.textures[i].file.filename().native().find(kMark) == std::string::npos) continue;
        const SceneTexture set = scene.textures[i];
        Index chain = kNone;
        for (int number = 2000; number > 1000; --number) {
            SceneTexture tile = set;
            std::string name = set.file.filename();
            tile.file.replace_filename(name.replace(name.find(kMark), kMark.size(), std::to_string(number)));
            if (std::error_code error; !fs::exists(tile.file, error)) continue;
            loading.budget.count(Cost::of_nodes(2), set.origin);
            const Named named{fmt::format("{}.{}", set.name, number), set.origin};
            static_cast<Named&>(tile) = named;
            tile.imported_as = tile.name;
            tile.wrap_u = tile.wrap_v = Wrap::clamp;
            const Index image = append(scene.textures, std::move(tile));
            chain =
                add_node(scene, named, NodeType::tile, {{"number", number}, {"image", image}, {"otherwise", chain}});
            scene.textures[chain].imported_as = scene.textures[chain].name += ".tile";
        }
        if (chain == kNone) continue;
        make_node(scene.textures[i], NodeType::tile);
        scene.textures[i].node = scene.textures[chain].node;
        scene.textures.pop_back();
    }
}

void load_scene_images(Scene& scene, Loading& loading, AssetCache* cache) {
    struct Source {
        std::string user;
        std::vector<Index> textures;
        std::vector<Warning> warnings;
    };
    std::vector<Source> sources;
    std::map<std::tuple<fs::path, const Bytes*, std::string>, size_t> source_of;
    const auto add_source = [&](Index index, const std::string& user) {
        const SceneTexture& texture = scene.textures[index];
        if (texture.pattern != Pattern::image || texture.is_loaded()) return;
        const auto [entry, is_new] = source_of.try_emplace(
            {texture.file.lexically_normal(), texture.embedded.get(), texture.grid}, sources.size());
        if (is_new) sources.push_back({user, {}, {}});
        sources[entry->second].textures.push_back(index);
    };
    for_each_used_texture(scene, add_source);
    for (Index i = 0; cache != nullptr && i < std::ssize(scene.textures); ++i) add_source(i, "");

    Cost all;
    for (const Source& source : sources) {
        const SceneTexture& texture = scene.textures[source.textures[0]];
        const Cost cost = foreseen_cost(texture, loading, cache);
        if (cost.bytes > 0) require_within_limits(loading.budget.spent() + (all += cost), texture.origin);
    }
    if (!sources.empty()) loading.budget.foresee(all, {scene.textures[sources[0].textures[0]].origin.file});

    const auto load_source = [&](size_t i) {
        Source& source = sources[i];
        Warnings held([&](const Warning& warning) { source.warnings.push_back(warning); });
        Loading own(loading, held);
        SceneTexture& first = scene.textures[source.textures[0]];
        load_texture_image(first, source.user, own, cache);
        for (const Index index : source.textures) {
            scene.textures[index].file = first.file;
            scene.textures[index].image = first.image;
            scene.textures[index].voxels = first.voxels;
        }
    };
    const auto load_environment = [&] {
        Environment& environment = scene.environment;
        if (environment.type != EnvironmentType::image || environment.image != nullptr) return;
        if (environment.file.empty())
            throw Error(environment.origin, "an environment of type \"image\" needs a 'file'");
        const auto [folder, name] = as_written(environment.file, environment.origin);
        environment.file = loading.require_asset(folder, name, environment.origin);
        environment.image = decoded(environment.file, nullptr, "", loading, cache);
    };
    tbb::parallel_invoke(load_environment, [&] { tbb::parallel_for(size_t{0}, sources.size(), load_source); });

    // Held back so that their order does not depend on the threads.
    for (const Source& source : sources) {
        for (const Warning& warning : source.warnings) loading.warnings.pass_on(warning);
    }
}

}  // namespace blitray
