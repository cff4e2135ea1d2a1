#include "pack/environment.h"

#include <algorithm>
#include <numeric>

#include <tbb/parallel_for.h>
#include <glm/trigonometric.hpp>

#include "kernels/lights/distant.h"
#include "pack/distribution.h"
#include "pack/host_view.h"
#include "pack/lamps.h"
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
    Image image(256, 128, kTexelsRgba32f);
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

std::shared_ptr<const Image> image_of(const Environment& environment) {
    if (environment.type == EnvironmentType::studio) return std::make_shared<Image>(studio_image());
    if (environment.type == EnvironmentType::sky) return std::make_shared<Image>(sky_image(environment));
    if (environment.image == nullptr) throw Error(environment.origin, "the environment's image is not loaded");
    return environment.image;
}

std::vector<float> texel_brightness(const Image& image) {
    std::vector<float> brightness(image.texel_count());
    tbb::parallel_for(size_t{0}, brightness.size(), [&](size_t i) {
        const vec3 texel = image.get(i);
        brightness[i] = average(image.format == kTexelsRgba32f ? texel : srgb_to_linear(texel));
    });
    return brightness;
}

// The share of the sphere that one texel of this row covers.
double texel_share(const Image& image, size_t row) {
    const auto height = [&](size_t edge) { return std::cos(M_PI * static_cast<double>(edge) / image.height); };
    return 0.5 * (height(row) - height(row + 1)) / image.width;
}

float mean_over_sphere(const Image& image, std::span<const float> values) {
    double mean = 0;
    for (size_t y = 0; y < image.height; ++y) {
        const std::span<const float> row = values.subspan(y * image.width, image.width);
        mean += std::accumulate(row.begin(), row.end(), 0.0) * texel_share(image, y);
    }
    return static_cast<float>(mean);
}

// Bounce rays find what is no brighter than the mean, so light samples go to the excess (Karlik et al. 2019, "MIS
// Compensation"). The rest keeps a little, so that an even image stays even.
void compensate(std::span<float> brightness, float mean) {
    constexpr float kLeastKept = 0.01f;
    for (float& value : brightness) value = max(value - mean, kLeastKept * value);
}

// Each texel counts by its weight and its area.
void build_distribution(const Image& image, std::span<const float> weights, std::vector<CdfEntry>& cdf) {
    const size_t columns = image.width;
    const size_t rows = image.height;
    cdf.resize(rows + 1 + rows * (columns + 1));
    std::vector<float> row_weights(rows);
    tbb::parallel_for(size_t{0}, rows, [&](size_t y) {
        const double sum = build_cdf(weights.subspan(y * columns, columns),
                                     std::span(cdf).subspan(rows + 1 + y * (columns + 1), columns + 1));
        row_weights[y] = static_cast<float>(sum * texel_share(image, y));
    });
    build_cdf(row_weights, std::span(cdf).first(rows + 1));
}

// A shadow catcher has nothing but light samples.
bool bounce_rays_share_light(const Scene& scene, bool has_shadow_catchers) {
    return scene.render.light_sampling == LightSampling::both && !has_shadow_catchers;
}

bool same_image(const Environment& a, const Environment& b) {
    const auto sky = [](const Environment& e) {
        return std::tie(e.sun_elevation, e.sun_azimuth, e.sun_angle, e.haze, e.ground_color, e.z_up);
    };
    return a.type == b.type && a.image == b.image && (a.type != EnvironmentType::sky || sky(a) == sky(b));
}

// As fine as the images that it reads, since those may hold a sun.
Image picture_of_graph(const PackedScene& packed, uint32_t program,
                       const std::set<std::shared_ptr<const Image>>& images) {
    uint32_t width = 512;
    for (const auto& image : images) width = image == nullptr ? width : std::clamp(image->width, width, 4096U);
    const HostView host(packed);
    Image picture(width, width / 2, kTexelsRgba32f);
    tbb::parallel_for(size_t{0}, picture.texel_count(), [&](size_t i) {
        const vec3 direction = panorama_to_direction((vec2(i % width, i / width) + 0.5f) / vec2(width, picture.height));
        picture.set(i,
                    {glm::min(environment_graph(host.view, static_cast<int32_t>(program), direction, {}), 1e15f), 1});
    });
    return picture;
}

PackedEnvironment even_environment(vec3 color, float strength) {
    PackedEnvironment packed;
    store(packed.light.color, color * strength);
    packed.irradiance = kPi * average(color) * strength;
    return packed;
}

}  // namespace

float mean_brightness(const Image& image) { return mean_over_sphere(image, texel_brightness(image)); }

void EnvironmentPacker::distribute(bool is_new, bool compensates, std::vector<CdfEntry>& cdf, PackChanges& changes) {
    if (!is_new && compensates == is_compensated_) return;
    std::vector<float> weights = texel_brightness(*image_);
    mean_luminance_ = mean_over_sphere(*image_, weights);
    if (compensates) compensate(weights, mean_luminance_);
    changes.note_from(cdf, 0);
    build_distribution(*image_, weights, cdf);
    is_compensated_ = compensates;
}

void EnvironmentPacker::compile(const Scene& scene, TexturePacker& textures, GraphWords& words) {
    program_ = {};
    if (scene.environment.type != EnvironmentType::graph) return;
    GraphCompiler compiler(scene, textures);
    const Index root = scene.environment.graph;
    const Term radiance = root == kNone ? compiler.graph.term(0.0f) : compiler.texture(root, {true, false});
    if (const std::optional<vec4> color = radiance.constant()) {
        program_.constant = vec3(clamp(color->x, 0, 1e15f), clamp(color->y, 0, 1e15f), clamp(color->z, 0, 1e15f));
        return;
    }
    program_.start = compiler.graph.write({&radiance, 1}, words);
    program_.images = compiler.images();
    const auto* bytes = reinterpret_cast<const uint8_t*>(words.data());
    program_.words.assign(bytes, bytes + words.size() * sizeof(Float4));
}

PackedEnvironment EnvironmentPacker::pack_graph(const Scene& scene, bool has_shadow_catchers, PackedScene& packed,
                                                PackChanges& changes) {
    const Environment& environment = scene.environment;
    if (program_.constant) {
        changes.replace(packed.environment_cdf, {});
        return even_environment(*program_.constant, environment.strength);
    }
    const bool is_new =
        source_.type != EnvironmentType::graph || program_ != pictured_ || packed.environment_cdf.empty();
    if (is_new) image_ = std::make_shared<Image>(picture_of_graph(packed, program_.start, program_.images));
    source_ = environment;
    pictured_ = program_;
    distribute(is_new, bounce_rays_share_light(scene, has_shadow_catchers), packed.environment_cdf, changes);
    PackedEnvironment result = even_environment(vec3(1), environment.strength);
    result.light.graph = static_cast<int32_t>(program_.start);
    result.light.rotation = std::remainder(environment.rotate, 360.0f) / 360;
    result.light.columns = image_->width;
    result.light.rows = image_->height;
    result.irradiance *= mean_luminance_;
    return result;
}

PackedEnvironment EnvironmentPacker::pack(const Scene& scene, bool has_shadow_catchers, TexturePacker& textures,
                                          std::vector<CdfEntry>& cdf, PackChanges& changes) {
    const Environment& environment = scene.environment;
    PackedEnvironment packed;
    EnvironmentLight& light = packed.light;
    if (environment.type == EnvironmentType::none || environment.type == EnvironmentType::color) {
        *this = {};
        changes.replace(cdf, {});
        return even_environment(environment.type == EnvironmentType::color ? environment.color : vec3(0),
                                environment.strength);
    }

    const bool is_new = !same_image(environment, source_) || cdf.empty();
    if (is_new) {
        image_ = image_of(environment);
        source_ = environment;
    }
    distribute(is_new, bounce_rays_share_light(scene, has_shadow_catchers), cdf, changes);
    if (environment.type == EnvironmentType::sky) {
        packed.sun = make_sun(-towards_sun(environment), sun_irradiance(environment) * environment.strength,
                              environment.sun_angle);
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
