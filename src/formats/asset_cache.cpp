#include "formats/asset_cache.h"

#include "formats/load.h"

namespace blitray {

namespace fs = std::filesystem;

Scene AssetCache::model(const fs::path& file, const ImportOptions& options, Warnings& warnings) {
    const auto key = std::pair(fs::absolute(file).lexically_normal(), options);
    auto found = models_.find(key);
    if (found == models_.end() || (!moment_ && restamped(found->second.files) != found->second.files)) {
        CachedModel model{{}, {{file, stamp_of(file)}}, {}};
        Warnings held([&](const Warning& warning) { model.warnings.push_back(warning); },
                      [&](const fs::path& asset) {
                          model.files.try_emplace(asset, stamp_of(asset));
                          warnings.note_asset(asset);
                      });
        model.scene = import_model(file, options, held);
        found = models_.insert_or_assign(key, std::move(model)).first;
    } else {
        for (const auto& stamped : found->second.files) warnings.note_asset(stamped.first);
    }
    found->second.last_load = load_;
    for (const Warning& warning : found->second.warnings) warnings.pass_on(warning);
    const Scene& scene = found->second.scene;
    return moment_ && scene.animator != nullptr ? scene.animator->at(*moment_, warnings) : scene;
}

std::vector<std::vector<std::string>> AssetCache::animation_names() const {
    std::vector<std::vector<std::string>> names;
    for (const auto& model : models_) {
        if (model.second.scene.animator != nullptr) names.push_back(model.second.scene.animator->animation_names());
    }
    return names;
}

std::shared_ptr<const Image> AssetCache::image(const fs::path& file, const std::shared_ptr<const Bytes>& embedded,
                                               const std::function<Image()>& decode) {
    const auto key = std::pair(embedded == nullptr ? fs::absolute(file).lexically_normal() : "", embedded);
    const FileStamp stamp = stamp_of(key.first);
    std::unique_lock lock(images_mutex_);
    CachedImage& cached = images_[key];
    cached.last_load = load_;
    if (cached.image != nullptr && (moment_ || cached.stamp == stamp)) return cached.image;
    lock.unlock();
    auto image = std::make_shared<const Image>(decode());
    lock.lock();
    cached = {image, stamp, load_};
    return image;
}

void AssetCache::finish_load() {
    // Enough to undo a deletion at once.
    constexpr int kLoadsKept = 4;
    const auto is_old = [&](const auto& entry) { return load_ - entry.second.last_load >= kLoadsKept; };
    std::erase_if(models_, is_old);
    std::erase_if(images_, is_old);
    ++load_;
}

}  // namespace blitray
