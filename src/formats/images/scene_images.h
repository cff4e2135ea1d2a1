// Decoding the images that a scene uses.
#pragma once

#include "scene/scene.h"

namespace blitray {

class AssetCache;

// If the image is missing or damaged, this warns, naming the material, and leaves the texture without one. The
// material then renders with its factor alone.
void load_texture_image(SceneTexture& texture, const std::string& material, Warnings& warnings,
                        AssetCache* cache = nullptr);

// All that are not decoded yet, in parallel and each once. A missing environment is an error.
void load_scene_images(Scene& scene, Warnings& warnings, AssetCache* cache = nullptr);

}  // namespace blitray
