// Decoding the images that a scene uses.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

class AssetCache;

// Notes the file of each texture, used or not, and of the environment.
void note_image_files(const Scene& scene, Loading& loading);

// If the image is missing or damaged, this warns, naming its `user`, and leaves the texture without one. A
// material then renders with its factor alone.
void load_texture_image(SceneTexture& texture, const std::string& user, Loading& loading, AssetCache* cache = nullptr);

// Makes a chain of tiles of each texture that has <UDIM> in its file's name.
void expand_tiles(Scene& scene, Loading& loading);

// All that are not decoded yet, in parallel and each once. A missing environment is an error.
void load_scene_images(Scene& scene, Loading& loading, AssetCache* cache = nullptr);

}  // namespace blitray
