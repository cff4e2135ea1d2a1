#include "formats/asset_cache.h"

#include "formats/grids/grid_file.h"
#include "formats/load.h"

namespace blitray {

namespace fs = std::filesystem;

Scene AssetCache::model(const fs::path& file, const ImportOptions& options, Loading& loading) {
    const auto key = std::pair(fs::absolute(file).lexically_normal(), options);
    auto found = models_.find(key);
    if (found == models_.end() || (!moment_ && restamped(found->second.files) != found->second.files)) {
        CachedModel model{{}, {{file, stamp_of(file)}}, {}, {}};
        Warnings held([&](const Warning& warning) { model.warnings.push_back(warning); });
        Loading own(loading, held, [&](const fs::path& asset) { model.files.try_emplace(asset, stamp_of(asset)); });
        model.scene = import_model(file, options, own);
        held.sum_up();
        model.cost = own.budget.spent();
        found = models_.insert_or_assign(key, std::move(model)).first;
    } else {
        loading.budget.count(found->second.cost, {file.string()});
        for (const auto& stamped : found->second.files) loading.note_asset(stamped.first);
    }
    found->second.last_load = load_;
    for (const Warning& warning : found->second.warnings) loading.warnings.pass_on(warning);
    const Scene& scene = found->second.scene;
    return moment_ && scene.animator != nullptr ? scene.animator->at(*moment_, loading.warnings) : scene;
}

std::vector<std::vector<std::string>> AssetCache::animation_names() const {
    std::vector<std::vector<std::string>> names;
    for (const auto& model : models_) {
        if (model.second.scene.animator != nullptr) names.push_back(model.second.scene.animator->animation_names());
    }
    return names;
}

AssetCache::ImageKey AssetCache::key_of(const fs::path& file, const std::shared_ptr<const Bytes>& embedded) {
    return {embedded == nullptr ? fs::absolute(file).lexically_normal() : "", embedded};
}

bool AssetCache::holds_image(const fs::path& file, const std::shared_ptr<const Bytes>& embedded) {
    const ImageKey key = key_of(file, embedded);
    const std::lock_guard lock(images_mutex_);
    const auto cached = images_.find(key);
    return cached != images_.end() && is_current(cached->second, stamp_of(key.first));
}

template <class Key, class T, class Decode>
std::shared_ptr<const T> AssetCache::find_or_decode(std::map<Key, Cached<T>>& known, const Key& key,
                                                    const Decode& decode) {
    const FileStamp stamp = stamp_of(key.first);
    std::unique_lock lock(images_mutex_);
    Cached<T>& cached = known[key];
    cached.last_load = load_;
    if (is_current(cached, stamp)) return cached.asset;
    lock.unlock();
    auto asset = std::make_shared<const T>(decode());
    lock.lock();
    cached = {asset, stamp, load_};
    return asset;
}

std::shared_ptr<const Image> AssetCache::image(const fs::path& file, const std::shared_ptr<const Bytes>& embedded,
                                               const std::function<Image()>& decode) {
    return find_or_decode(images_, key_of(file, embedded), decode);
}

std::shared_ptr<const Grid> AssetCache::grid(const fs::path& file, const std::string& name, Loading& loading) {
    return find_or_decode(grids_, {fs::absolute(file).lexically_normal(), name},
                          [&] { return read_grid(file, name, loading); });
}

void AssetCache::finish_load() {
    // Enough to undo a deletion at once.
    constexpr int kLoadsKept = 4;
    const auto is_old = [&](const auto& entry) { return load_ - entry.second.last_load >= kLoadsKept; };
    std::erase_if(models_, is_old);
    std::erase_if(images_, is_old);
    // They are large, and an animation has another for each frame.
    std::erase_if(grids_, [&](const auto& entry) { return entry.second.last_load != load_; });
    ++load_;
}

}  // namespace blitray
