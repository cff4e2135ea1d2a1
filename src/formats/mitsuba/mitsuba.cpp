#include "formats/mitsuba/mitsuba.h"

#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "formats/foreign/integrators.h"
#include "formats/images/image_file.h"
#include "formats/mitsuba/sensors.h"
#include "formats/mitsuba/shapes.h"
#include "kernels/geometry/panorama.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

constexpr int kUnlimitedBounces = 1024;

class MitsubaImporter {
public:
    MitsubaImporter(const std::filesystem::path& file, const std::string& define, Loading& loading)
        : loading_(loading),
          assembly_(file, loading),
          scene_(assembly_.scene),
          document_(parse_mitsuba(file, define, loading)),
          bsdfs_(document_, assembly_),
          shapes_(document_, bsdfs_, assembly_, {file.string()}) {}

    Scene import() {
        const Plugin& root = document_.plugins.front();
        scene_.render.bounces = kUnlimitedBounces;
        if (const Plugin* integrator = root.child("integrator")) read_integrator(*integrator);
        const Plugin* around_camera = nullptr;
        for (const PluginChild& child : root.children) {
            const Plugin& plugin = *child.plugin;
            if (plugin.tag == "shape" && plugin.type != "shapegroup") {
                shapes_.add(child.use(), scene_.nodes);
            } else if (plugin.tag == "emitter" && plugin.type != "area") {
                add_emitter(child.use());
            } else if (plugin.tag == "sensor") {
                if (scene_.cameras.empty() && shapes_.has_media) around_camera = plugin.child("medium");
                add_mitsuba_sensor(child.use(), assembly_);
            } else if (!plugin.id.empty() && plugin.tag != "integrator") {
                child.mention.use();  // it only waits to be referred to
            }
        }
        if (around_camera != nullptr) assembly_.set_camera_medium(shapes_.media.medium(*around_camera));
        shapes_.use_outside_media(around_camera);
        document_.pass_over_unreached();
        return assembly_.finish([](const Image&) { return Channel::luminance; });
    }

private:
    void add_sky(const Plugin& emitter, const dmat4& to_world) {
        const Parameters& p = emitter.parameters;
        emitter.warn(assembly_.warnings, "replaced by blitray's sun and sky");
        const vec3 zenith = to_world[document_.is_old ? 1 : 2];
        vec3 sun = p.point("sun_direction", vec3(0.5f, 1, 0.5f));
        if (document_.is_old) sun = glm::mat3(to_world) * sun;
        Environment& environment = scene_.environment;
        environment.type = EnvironmentType::sky;
        if (!document_.is_old) environment.ground_color = vec3(0);
        environment.z_up = zenith.z > zenith.y;
        if (max(zenith.y, zenith.z) < 0.999f * length(zenith))
            emitter.warn(assembly_.warnings, "not tilted by its 'to_world'");
        if (environment.z_up && p.has("sun_direction")) sun = {sun.x, sun.z, -sun.y};
        sun = unit_or(sun, vec3(0, 1, 0));
        environment.sun_elevation = clamp(glm::degrees(asinf(clamp(sun.y, -1, 1))), -10, 90);
        environment.sun_azimuth = glm::degrees(atan2f(sun.x, -sun.z));
        environment.haze = clamp((p.number("turbidity", 3) - 1) / 2, 0, 20);
    }

    void add_environment(const Plugin& emitter, const dmat4& to_world) {
        const Parameters& p = emitter.parameters;
        Environment& environment = scene_.environment;
        if (emitter.type == "constant") {
            environment.color = bsdfs_.constant(emitter, "radiance", 1, false);
        } else if (emitter.type == "envmap") {
            const Image image = read_image(document_.existing_file(emitter, loading_), loading_);
            const glm::mat3 to_map = inverse(glm::dmat3(to_world));
            environment.strength = p.number("scale", 1, 0, 1e15f);
            // Mitsuba's left edge is towards -Z, and its first and last rows lie on the poles.
            assembly_.resample_environment(
                std::max(image.width, std::min(4 * image.width, 2048u)), [&](vec3 direction) {
                    const vec2 uv = direction_to_panorama(to_map * direction) + vec2(0.5f, 0);
                    return filter_image(image, uv * vec2(image.width, image.height - 1) - vec2(0.5f, 0), true);
                });
        } else {
            add_sky(emitter, to_world);
        }
    }

    void add_lamp(const Plugin& emitter, const dmat4& to_world) {
        const Parameters& p = emitter.parameters;
        const std::string& type = emitter.type;
        SceneLight light{emitter.named(),
                         type == "point" ? LightType::point : (type == "spot" ? LightType::spot : LightType::sun)};
        const auto if_own = [&](std::string_view owner, std::string_view name, vec3 fallback) {
            return type == owner ? p.point(name, fallback) : fallback;
        };
        light.position = if_own("point", "position", to_world[3]);
        light.direction = unit_or(if_own("directional", "direction", to_world[2]), vec3(0, 0, 1));
        light.intensity = bsdfs_.constant(emitter, type == "directional" ? "irradiance" : "intensity", 1, false);
        light.cone = type == "spot" ? p.number("cutoff_angle", 20, 1e-3f, 180) : 20;
        light.inner_cone = type == "spot" ? p.number("beam_width", 0.75f * light.cone, 0, 180) : 15;
        if (type == "spot") light.falloff = Falloff::linear;
        light.angle = 0;
        loading_.budget.count(Cost::of_nodes(1), emitter.location);
        scene_.lights.push_back(std::move(light));
    }

    void add_emitter(const Plugin& emitter) {
        const std::string& type = emitter.type;
        const dmat4 to_world = emitter.parameters.matrix("to_world");
        emitter.parameters.pass_over({"sampling_weight", "mis_compensation"});
        // A light is in whatever medium lies around it.
        if (const PluginChild* medium = emitter.peek("medium")) medium->mention.use();
        if (type == "point" || type == "spot" || type == "directional") return add_lamp(emitter, to_world);
        if (type != "constant" && type != "envmap" && type != "sky" && type != "sun" && !type.ends_with("sunsky")) {
            emitter.warn(assembly_.warnings, "not supported, and is left out");
        } else if (assembly_.claim_environment(emitter.location)) {
            return add_environment(emitter, to_world);
        }
        emitter.pass_over_all();
    }

    void read_integrator(const Plugin& integrator) {
        if (const Plugin* inner = integrator.child("integrator")) {
            integrator.warn(assembly_.warnings, "replaced by the one inside it");
            integrator.pass_over_all();
            return read_integrator(*inner);
        }
        const Parameters& p = integrator.parameters;
        const std::string& type = integrator.type;
        if (type != "direct" && type != "path" && !type.starts_with("volpath"))
            integrator.warn(assembly_.warnings, replace_integrator(type, scene_.render));
        shapes_.has_media = type != "direct" && type != "path";
        // Mitsuba counts the camera's ray too.
        const float depth = type == "direct" ? 2 : p.number("max_depth", -1);
        if (depth == 0) integrator.warn(assembly_.warnings, "given a 'max_depth' of 1");
        scene_.render.bounces = depth < 0 ? kUnlimitedBounces : static_cast<int>(clamp(depth - 1, 0, 16384));
        shapes_.hides_emitters = p.flag("hide_emitters", false);
        if (shapes_.hides_emitters) scene_.render.backdrop = Backdrop::color;
        p.pass_over({"rr_depth", "strict_normals", "block_size", "samples_per_pass", "shading_samples",
                     "emitter_samples", "bsdf_samples"});
    }

    Loading& loading_;
    Assembly assembly_;
    Scene& scene_;
    MitsubaDocument document_;
    MitsubaBsdfs bsdfs_;
    MitsubaShapes shapes_;
};

}  // namespace

Scene import_mitsuba(const std::filesystem::path& file, const std::string& define, Loading& loading) {
    return MitsubaImporter(file, define, loading).import();
}

}  // namespace blitray
