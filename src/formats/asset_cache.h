// Models and images that stay loaded for as long as their files stay the same. Loading a scene again then takes
// little time, and gives the very same meshes and images, so nothing is packed or uploaded twice.
#pragma once

#include <map>
#include <mutex>

#include "formats/files.h"
#include "formats/import_options.h"
#include "scene/animation.h"

namespace blitray {

class AssetCache {
public:
    Scene model(const std::filesystem::path& file, const ImportOptions& options, Warnings& warnings);

    // From `embedded` unless that is null. Safe to call from several threads.
    std::shared_ptr<const Image> image(const std::filesystem::path& file, const std::shared_ptr<const Bytes>& embedded,
                                       const std::function<Image()>& decode);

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
        int last_load = 0;
    };
    struct CachedImage {
        std::shared_ptr<const Image> image;
        FileStamp stamp;
        int last_load = 0;
    };

    std::map<std::pair<std::filesystem::path, ImportOptions>, CachedModel> models_;
    std::map<std::pair<std::filesystem::path, std::shared_ptr<const Bytes>>, CachedImage> images_;
    std::mutex images_mutex_;
    std::optional<Moment> moment_;
    int load_ = 0;
};

}  // namespace blitray
