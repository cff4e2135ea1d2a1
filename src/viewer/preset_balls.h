// Pictures of the material presets, rendered on the CPU in the background.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "scene/image.h"

namespace blitray {

class PresetBalls {
public:
    // `wake` is called from its thread after each.
    explicit PresetBalls(const std::function<void()>& wake);

    // Null until it is there.
    std::shared_ptr<const Image> picture(size_t preset) const;

private:
    mutable std::mutex mutex_;
    std::vector<std::shared_ptr<const Image>> pictures_;
    std::jthread thread_;
};

}  // namespace blitray
