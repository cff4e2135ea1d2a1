// Models, images and grids that stay loaded for as long as their files stay the same. Loading a scene again then takes
// little time, and gives the very same meshes and images, so nothing is packed or uploaded twice.
#pragma once

#include <map>
#include <mutex>

#include "formats/files.h"
#include "formats/import_options.h"
#include "formats/loading.h"
#include "scene/animation.h"

namespace blitray {

class AssetCache {
public:
    Scene model(const std::filesystem::path& file, const ImportOptions& options, Loading& loading);

    // From `embedded` unless that is null. Safe to call from several threads.
    std::shared_ptr<const Image> image(const std::filesystem::path& file, const std::shared_ptr<const Bytes>& embedded,
                                       const std::function<Image()>& decode);
    std::shared_ptr<const Grid> grid(const std::filesystem::path& file, const std::string& name,
                                     Loading& loading);  // likewise
    bool holds_image(const std::filesystem::path& file, const std::shared_ptr<const Bytes>& embedded);

    // From now on models are posed for this moment, and no file that has been read is looked at again.
    void play(const Moment& moment) { moment_ = moment; }
    std::vector<std::vector<std::string>> animation_names() const;  // of each model that has any

    // Drops what the last few loads have not asked for.
    void finish_load();

private:
    struct CachedModel {
        Scene scene;
        FileStamps files;
        std::vector<Warning> warnings;
        Cost cost;
        int last_load = 0;
    };
    template <class T>
    struct Cached {
        std::shared_ptr<const T> asset;
        FileStamp stamp;
        int last_load = 0;
    };
    using ImageKey = std::pair<std::filesystem::path, std::shared_ptr<const Bytes>>;

    static ImageKey key_of(const std::filesystem::path& file, const std::shared_ptr<const Bytes>& embedded);
    template <class Key, class T, class Decode>
    std::shared_ptr<const T> find_or_decode(std::map<Key, Cached<T>>& known, const Key& key, const Decode& decode);
    template <class T>
    bool is_current(const Cached<T>& cached, const FileStamp& stamp) const {
        return cached.asset != nullptr && (moment_ || cached.stamp == stamp);
    }

    std::map<std::pair<std::filesystem::path, ImportOptions>, CachedModel> models_;
    std::map<ImageKey, Cached<Image>> images_;
    std::map<std::pair<std::filesystem::path, std::string>, Cached<Grid>> grids_;
    std::mutex images_mutex_;
    std::optional<Moment> moment_;
    int load_ = 0;
};

}  // namespace blitray
