// The arrays of blitray_get_packed.
#pragma once

#include <map>
#include <span>

#include "device/device_scene.h"

namespace blitray {

// Keeps the arrays that had to be converted to the released structs.
class PackedExport {
public:
    // The bytes last until the packed scene changes, which has to be followed by forget().
    std::span<const std::byte> array(const BuiltScene& scene, const std::string& name, int32_t index);

    void forget() { converted_.clear(); }

private:
    template <class T, class Convert>
    std::span<const std::byte> converted(const std::string& name, const std::vector<T>& array, Convert convert);

    std::map<std::string, std::vector<std::byte>> converted_;
};

}  // namespace blitray
