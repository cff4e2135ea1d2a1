// What has to be the same for the samples of two renders to belong together.
#pragma once

#include <map>

#include "film/pixel_window.h"
#include "scene/scene.h"

namespace blitray {

// A checksum for each part, named for a message. It is of the scene's description, and leaves out defaults, names and
// paths, so that it stays the same in later releases and in another folder.
using Fingerprint = std::map<std::string, uint32_t>;

Fingerprint fingerprint_of(const Scene& scene, PixelWindow window);

// Keeps only its own size, crop and seed.
Fingerprint with_scene_of(Fingerprint own, const Fingerprint& other);

// "camera and materials"; empty if nothing differs.
std::string differing_parts(const Fingerprint& a, const Fingerprint& b);

}  // namespace blitray
