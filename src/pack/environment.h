// The environment's image and its sampling distribution.
#pragma once

#include "pack/graph/compiler.h"

namespace blitray {

struct PackedEnvironment {
    EnvironmentLight light;
    float irradiance = 0;  // the mean that it gives, without the sun
    std::optional<Light> sun;
};

// Over the sphere, of an equirectangular image.
float mean_brightness(const Image& image);

// Keeps the image and its distribution for as long as what they depend on stays the same.
class EnvironmentPacker {
public:
    // In each round of textures. The program of a graph goes first into `words`.
    void compile(const Scene& scene, TexturePacker& textures, GraphWords& words);

    // The distribution of a graph is of a picture of it, so this takes a packed scene that has its texels.
    PackedEnvironment pack_graph(const Scene& scene, bool has_shadow_catchers, PackedScene& packed,
                                 PackChanges& changes);

    // Of any other type.
    PackedEnvironment pack(const Scene& scene, bool has_shadow_catchers, TexturePacker& textures,
                           std::vector<CdfEntry>& cdf, PackChanges& changes);

private:
    struct Program {
        Bytes words;
        std::set<std::shared_ptr<const Image>> images;
        uint32_t start = 0;
        std::optional<vec3> constant;

        bool operator==(const Program&) const = default;
    };

    void distribute(bool is_new, bool compensates, std::vector<CdfEntry>& cdf, PackChanges& changes);

    Program program_, pictured_;
    Environment source_;
    std::shared_ptr<const Image> image_;
    float mean_luminance_ = 0;
    bool is_compensated_ = false;
};

}  // namespace blitray
