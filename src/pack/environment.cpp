#include "pack/environment.h"

#include <tbb/parallel_for.h>
#include <glm/trigonometric.hpp>

#include "pack/distribution.h"
#include "pack/lights.h"
#include "pack/sky.h"

namespace blitray {
namespace {

// Grey walls that darken towards the floor, and three soft lamps: key, fill and rim.
Image studio_image() {
    struct Lamp {
        vec3 direction;
        float radiance;
    };
    const Lamp lamps[] = {{unit(vec3(-0.55f, 0.75f, 0.6f)), 13},
                          {unit(vec3(0.9f, 0.25f, 0.35f)), 3},
                          {unit(vec3(0.2f, 0.65f, -0.8f)), 5}};
    Image image(256, 128, BLITRAY_TEXELS_RGBA32F);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        const vec3 direction =
            panorama_to_direction((vec2(i % image.width, i / image.width) + 0.5f) / vec2(image.width, image.height));
        float radiance = blend(0.2f, 0.5f, glm::smoothstep(-0.8f, 0.5f, direction.y));
        for (const Lamp& lamp : lamps)
            radiance += lamp.radiance * glm::smoothstep(0.955f, 0.985f, dot(direction, lamp.direction));
        image.set(i, vec4(vec3(radiance), 1));
    }
    return image;
}

// Each texel is weighted by its brightness and its area. Returns the mean luminance over the sphere.
float build_distribution(const Image& image, std::vector<CdfEntry>& cdf) {
    const size_t columns = image.width;
    const size_t rows = image.height;
    std::vector<float> brightness(image.texel_count());
    tbb::parallel_for(size_t{0}, brightness.size(), [&](size_t i) {
        const vec3 texel = image.get(i);
        brightness[i] = average(image.format == BLITRAY_TEXELS_RGBA32F ? texel : srgb_to_linear(texel));
    });
    cdf.resize(rows + 1 + rows * (columns + 1));
    std::vector<float> row_weights(rows);
    tbb::parallel_for(size_t{0}, rows, [&](size_t y) {
        const auto weights = std::span(brightness).subspan(y * columns, columns);
        const double sum = build_cdf(weights, std::span(cdf).subspan(rows + 1 + y * (columns + 1), columns + 1));
        const auto height = [&](size_t edge) {
            return std::cos(M_PI * static_cast<double>(edge) / static_cast<double>(rows));
        };
        row_weights[y] = static_cast<float>(sum / static_cast<double>(columns) * 0.5 * (height(y) - height(y + 1)));
    });
    return static_cast<float>(build_cdf(row_weights, std::span(cdf).first(rows + 1)));
}

bool same_image(const Environment& a, const Environment& b) {
    const auto sky = [](const Environment& e) {
        return std::tie(e.sun_elevation, e.sun_azimuth, e.sun_angle, e.haze, e.ground_color);
    };
    return a.type == b.type && a.image == b.image && (a.type != EnvironmentType::sky || sky(a) == sky(b));
}

}  // namespace

PackedEnvironment EnvironmentPacker::pack(const Environment& environment, TexturePacker& textures,
                                          std::vector<CdfEntry>& cdf, PackChanges& changes) {
    PackedEnvironment packed;
    EnvironmentLight& light = packed.light;
    if (environment.type == EnvironmentType::none || environment.type == EnvironmentType::color) {
        *this = {};
        changes.replace(cdf, {});
        const vec3 color = environment.type == EnvironmentType::color ? environment.color : vec3(0);
        store(light.color, color * environment.strength);
        packed.irradiance = kPi * average(color) * environment.strength;
        return packed;
    }

    if (!same_image(environment, source_) || cdf.empty()) {
        std::shared_ptr<const Image> image = environment.image;
        if (environment.type == EnvironmentType::studio) image = std::make_shared<Image>(studio_image());
        if (environment.type == EnvironmentType::sky) image = std::make_shared<Image>(sky_image(environment));
        if (image == nullptr) throw Error(environment.origin, "the environment's image is not loaded");
        changes.note_from(cdf, 0);
        mean_luminance_ = build_distribution(*image, cdf);
        source_ = environment;
        image_ = image;
    }
    if (environment.type == EnvironmentType::sky) {
        const vec3 towards_sun = sun_direction(environment.sun_elevation, environment.sun_azimuth - environment.rotate);
        packed.sun = make_sun(-towards_sun, sun_irradiance(environment) * environment.strength, environment.sun_angle);
    }
    store(light.color, vec3(environment.strength));
    light.texture = textures.add(image_, "environment", true, false);
    // The kernel has an image's centre towards -Z. A file's goes towards +X, as in Blender and three.js.
    const float quarter_turn = environment.type == EnvironmentType::image ? 0.25f : 0;
    light.rotation = std::remainder(environment.rotate, 360.0f) / 360 - quarter_turn;
    light.columns = image_->width;
    light.rows = image_->height;
    packed.irradiance = kPi * mean_luminance_ * environment.strength;
    return packed;
}

}  // namespace blitray
