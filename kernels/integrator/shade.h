// The shade stage: from a path and its hit to a shadow ray and the path's next ray.
//
// It comes in three forms, so that simple materials do not pay for complex ones. The basic form knows metal, the
// glossy opaque base and emission; needs_extended_shading says which paths it cannot take. The matte form stands in
// for it in a scene that is_matte.
#pragma once

#include "kernels/integrator/gather.h"
#include "kernels/media/transmittance.h"

namespace blitray {

// Steps that are no bounce: those of random walks, and through invisible surfaces.
constexpr uint32_t kMaxFreeSteps = 1024;

BLITRAY_FN bool needs_extended_shading(const SceneView& scene, const Path& path, const Hit& hit) {
    if (!scene.has_extended_shading) return false;
    if (scene.fog.radius > 0 || path.has(kHasInterior) || path.has(kShadowLike)) return true;
    if (!hit.found()) return false;
    const Collider& collider = scene.colliders[collider_of(scene, hit)];
    return (collider.flags & kExtendedColliderFlags) != 0 ||
           needs_full_shading(scene.materials[collider.material].features);
}

// Where a path scatters: on a surface, or in a medium, where normal and error are zero.
struct PathVertex {
    vec3 position;
    vec3 normal;  // on the side that the path came from
    float error;
    SolidStack beyond;  // the solids on the other side

    BLITRAY_FN bool crosses(vec3 direction) const { return dot(direction, normal) < 0; }
    BLITRAY_FN vec3 origin_towards(vec3 direction) const {
        return position + normal * (crosses(direction) ? -error : error);
    }
};

struct ShadeResult {
    bool continues = false;
    bool casts_shadow = false;
    ShadowRay shadow;
};

enum class Shading { matte, basic, extended };

template <Shading Form>
class Shader {
    static constexpr bool kExtended = Form == Shading::extended;
    static constexpr bool kFlatLights = Form == Shading::matte;

public:
    BLITRAY_FN Shader(const RenderView& view, Path& path)
        : view_(view),
          scene_(view.scene),
          settings_(view.settings),
          path_(path),
          sampler_(path.sampler(view.settings)) {}

    BLITRAY_FN ShadeResult run(const Hit& hit) {
        if (!kExtended || !scatter_in_medium(hit.t)) {
            if (hit.found()) {
                meet_surface(hit);
            } else {
                escape();
            }
        }
        ++path_.history.steps;
        if (uint32_t{path_.history.steps} - path_.history.bounces > kMaxFreeSteps) result_.continues = false;
        if (kExtended) path_.set(kHasInterior, !path_.interior.solids.empty() || path_.interior.passed > 0);
        return result_;
    }

private:
    BLITRAY_FN bool may_bounce() const { return path_.history.bounces < settings_.bounces && !path_.has(kShadowLike); }
    // Only filters read its random bits.
    BLITRAY_FN uint32_t key_for(Draw draw, uint32_t kind) const {
        return scene_.trees.has_filters ? ray_key(sampler_.bits(draw), kind) : kind;
    }
    BLITRAY_FN FilmCount& film_count() const { return view_.film.counts[path_.light.pixel]; }

    BLITRAY_FN void escape() {
        const bool has_distant_light = scene_.local_light_probability < 1;
        if (has_distant_light || path_.from_camera()) gain(settings_, path_, distant_radiance(view_, path_));
        if (path_.from_camera() && settings_.backdrop == Backdrop::transparent) film_add(film_count().transparent, 1u);
    }

    // Returns whether the path stops short of `end`.
    BLITRAY_FN bool scatter_in_medium(float end) {
        PathInterior& interior = path_.interior;
        MediumSegment segment = medium_along(scene_, interior.solids, path_.ray, end);
        if (path_.has(kWalking)) {
            const Material& material = scene_.materials[interior.solids.filling(scene_)];
            segment.medium = subsurface_coefficients(interior.walk_color, material.layers.subsurface_radius);
        }
        if (segment.length == 0) return false;
        if (!may_bounce()) segment.medium.scattering = vec3(0);
        const Flight flight =
            sample_flight(segment.medium, path_.weight.throughput, segment.length, sampler_.point(Draw::flight));
        path_.weight.throughput *= flight.weight;
        if (!flight.scattered) return false;

        const float distance = segment.start + flight.distance;
        const PathVertex vertex{path_.ray.origin + path_.ray.direction * distance, vec3(0), 0, interior.solids};
        const PhaseFunction phase{path_.ray.direction, segment.medium.anisotropy};
        if (!path_.has(kWalking)) sample_light(vertex, phase);
        bounce(vertex, phase, cone_width_at(distance), !path_.has(kWalking));
        return true;
    }

    BLITRAY_FN float cone_width_at(float distance) const { return path_.cone().x + path_.cone().y * distance; }

    BLITRAY_FN void meet_surface(const Hit& hit) {
        const Collider& collider = scene_.colliders[collider_of(scene_, hit)];
        const Material& material = scene_.materials[collider.material];
        const bool emits = (material.flags & kMaterialEmits) != 0;
        const bool hides_back = path_.from_camera() && (material.flags & kMaterialHiddenBack) != 0;
        if (!kExtended && !emits && !hides_back && !may_bounce()) return;
        const Surface surface = hit_surface(scene_, collider, path_.ray, hit);
        const bool front = dot(path_.ray.direction, surface.normal) < 0;
        PathVertex vertex{surface.position, front ? surface.normal : -surface.normal, surface.error,
                          path_.interior.solids};
        const bool solid = kExtended && (material.flags & kMaterialSolid) != 0;
        if (hides_back && !front) return pass_through(vertex, hit.t);
        if (kExtended && handle_visibility(collider, vertex, hit.t)) return;
        if (emits) gain_emission<kFlatLights>(view_, path_, collider, hit.primitive, surface);

        int32_t surrounding = kNone;
        if (solid) {
            vertex.beyond = vertex.beyond.crossed(collider.material, front);
            surrounding = (front ? path_.interior.solids : vertex.beyond).filling(scene_);
            if ((material.flags & kMaterialBoundary) != 0 || is_submerged(scene_, collider.material, surrounding)) {
                pass_through(vertex, hit.t);
                return;
            }
        }

        const float width = cone_width_at(hit.t);
        const bool is_filtered = settings_.mipmaps && material.texture_mask != 0;
        const float footprint = is_filtered ? square(width) / length(cross(surface.dp_du, surface.dp_dv)) : 0;
        const SlotReader read{scene_, material, surface, footprint};
        if (kExtended && (material.flags & kMaterialUnlit) != 0 && !path_.has(kDiffused)) {
            gain(settings_, path_, to_vec3(material.color) * vec3(surface.color * read.rare(kSlotColor)));
            return;
        }
        if (!may_bounce()) return;

        if constexpr (kExtended) {
            const Bsdf<true> bsdf =
                solid && !front && path_.has(kWalking)
                    ? Bsdf<true>(vertex.normal, -surface.shading_normal)
                    : bsdf_at(point_at(read), material, solid ? relative_ior(material, surrounding, front) : 1);
            if (bsdf.can_be_evaluated()) sample_light(vertex, bsdf);
            bounce(vertex, bsdf, width, true);
        } else if constexpr (Form == Shading::basic) {
            scatter_opaque(vertex, material, point_at(read), width);
        } else {
            const vec3 color = base_color(read, matte_texel(read));
            const Matte matte{color, facing_frame(surface, surface.shading_normal, -path_.ray.direction),
                              vertex.normal};
            sample_light(vertex, matte);
            bounce(vertex, matte, width, true);
        }
    }

    // A path that has scattered lands at random anyway, so it gains nothing from blending four texels. Those above 1
    // are blended still, since they are clamped afterwards.
    BLITRAY_FN vec4 matte_texel(const SlotReader& read) const {
        if (!has_texture(read.material, kSlotColor)) return vec4(1);
        const TextureRef& ref = fetch(read.material.textures[kSlotColor]);
        const Texture& texture = fetch(scene_.textures[ref.texture]);
        if (!path_.has(kDiffused) || texture.format > kTexelsRgba16) return read.common(kSlotColor);
        return pick_texel(scene_, ref, texture, read.surface, read.footprint, sampler_.bits(Draw::side));
    }

    // The light comes first, so that its registers are free again before the lobes need theirs.
    BLITRAY_FN void scatter_opaque(const PathVertex& vertex, const Material& material, const MaterialPoint& point,
                                   float cone_width) {
        const LightSample light = draw_light<kFlatLights>(view_, sampler_, {vertex.position, vertex.normal});
        const vec2 u = sampler_.point(Draw::scatter);
        LobeValue lit;
        ScatterSample sample;
        const auto ask = [&](const auto& scatterer) {
            if (light.pdf > 0) lit = scatterer.evaluate(light.direction);
            sample = scatterer.sample(u, 0);
        };
        if (point.specular == 0 && point.metallic == 0) {
            ask(Matte{point.color, point.frame, point.true_normal});
        } else {
            ask(bsdf_at(point, material, 1));
        }
        if (lit.pdf > 0) take_light(vertex, light, lit);
        go_on(vertex, sample, vertex.normal, cone_width, true);
    }

    BLITRAY_FN Bsdf<kExtended> bsdf_at(const MaterialPoint& point, const Material& material, float glass_eta) const {
        return {scene_.tables[0], material, point, -path_.ray.direction, glass_eta};
    }

    BLITRAY_FN MaterialPoint point_at(const SlotReader& read) {
        MaterialPoint point = material_point<kExtended>(read, -path_.ray.direction);
        if (path_.has(kDiffused)) {
            point.roughness = max(point.roughness, settings_.roughen);
            if constexpr (kExtended) point.coat_roughness = max(point.coat_roughness, settings_.roughen);
        }
        if constexpr (kExtended) {
            // From inside there is nothing to walk into.
            if (dot(point.true_normal, read.surface.normal) < 0) point.subsurface = 0;
            if (!path_.has(kWalking) || point.subsurface > 0) path_.interior.walk_color = point.color;
        }
        return point;
    }

    // At its first dispersive solid a path narrows to one wavelength.
    BLITRAY_FN float relative_ior(const Material& material, int32_t surrounding, bool entering) {
        const float band = sampler_.at_start().number(Draw::wavelength);
        const auto ior_of = [&](const Material& m) {
            if (m.layers.dispersion == 0) return m.ior;
            if (!path_.has(kDispersed)) {
                path_.weight.throughput *= scene_.tables[0].wavelength_color[static_cast<int>(band * kWavelengths)];
                path_.set(kDispersed, true);
            }
            return dispersed_ior(m.ior, m.layers.dispersion, wavelength_at(band));
        };
        const float inside = ior_of(material);
        const float outside = surrounding == kNone ? 1 : ior_of(scene_.materials[surrounding]);
        return entering ? inside / outside : outside / inside;
    }

    // Holdouts, shadow catchers and colliders that cast no shadow. Returns whether that is all for this hit.
    BLITRAY_FN bool handle_visibility(const Collider& collider, const PathVertex& vertex, float distance) {
        if (path_.from_camera() && (collider.flags & kColliderHoldout) != 0) {
            film_add(film_count().transparent, 1u);
            return true;
        }
        if (path_.from_camera() && (collider.flags & kColliderShadowCatcher) != 0) {
            catch_shadow(vertex);
            return true;
        }
        if ((collider.flags & kRayShadow) == 0 || path_.weight.pdf == 0) return false;
        // Light samples pass this collider, so their counterpart has to as well. Half of the paths do that.
        path_.weight.throughput *= 2.0f;
        if ((sampler_.bits(Draw::side) & 1) == 0) return false;
        pass_through(vertex, distance);
        path_.ray.key = ray_key(path_.ray.key, kRayShadow);
        path_.set(kShadowLike, true);
        return true;
    }

    // One light sample serves both sides of the ratio, so it is exactly 1 where nothing casts a shadow.
    BLITRAY_FN void catch_shadow(const PathVertex& vertex) {
        const DeviceSpan<FilmSum> layers =
            view_.film.catcher.subspan(size_t{kCatcherLayers} * path_.light.pixel, kCatcherLayers);
        film_add(film_count().caught, 1u);
        add_to_sum(view_.film.sums[path_.light.pixel], path_.light.radiance);
        add_to_sum(layers[kCatcherBackdrop], path_.weight.throughput * distant_radiance(view_, path_));
        path_.light = {vec3(0), path_.light.pixel | kOnCatcher};

        const LightSample light = draw_light<kFlatLights>(view_, sampler_, {vertex.position, vertex.normal});
        const float cosine = dot(light.direction, vertex.normal);
        if (!(light.pdf > 0 && cosine > 0)) return;
        const vec3 irradiance = light.radiance * (cosine / light.pdf);
        add_to_sum(layers[kCatcherUnshadowed], irradiance);
        cast_shadow(vertex, light, irradiance);
    }

    BLITRAY_FN void pass_through(const PathVertex& vertex, float distance) {
        path_.ray.origin = vertex.position - vertex.normal * vertex.error;
        path_.interior.solids = vertex.beyond;
        path_.interior.passed += distance;
        if (vertex.beyond.empty()) path_.set(kWalking, false);
        path_.set_cone({cone_width_at(distance), path_.cone().y});
        result_.continues = true;
    }

    template <class Scatterer>
    BLITRAY_FN void sample_light(const PathVertex& vertex, const Scatterer& scatterer) {
        const LightSample light = draw_light<kFlatLights>(view_, sampler_, {vertex.position, scatterer.lit_side()});
        if (light.pdf > 0) take_light(vertex, light, scatterer.evaluate(light.direction));
    }

    BLITRAY_FN void take_light(const PathVertex& vertex, const LightSample& light, const LobeValue& scattered) {
        const float weight = sampled_light_weight(settings_, light, scattered.pdf) / light.pdf;
        const vec3 radiance = path_.weight.throughput * scattered.value * light.radiance * weight;
        cast_shadow(vertex, light, clamped(settings_, radiance, path_.history.bounces + 1));
    }

    BLITRAY_FN void cast_shadow(const PathVertex& vertex, const LightSample& light, vec3 radiance) {
        result_.shadow.ray =
            ray_to_light(vertex.origin_towards(light.direction), light, key_for(Draw::light, kRayShadow));
        if constexpr (kExtended) {
            result_.shadow.solids = vertex.crosses(light.direction) ? vertex.beyond : path_.interior.solids;
            if (!scene_.has_boundaries)
                radiance *= medium_along(scene_, result_.shadow.solids, result_.shadow.ray, result_.shadow.ray.t_max)
                                .transmittance();
        }
        result_.shadow.radiance = radiance;
        result_.casts_shadow = radiance != vec3(0);
    }

    template <class Scatterer>
    BLITRAY_FN void bounce(const PathVertex& vertex, const Scatterer& scatterer, float cone_width, bool counts) {
        const ScatterSample sample = scatterer.sample(sampler_.point(Draw::scatter), sampler_.number(Draw::side));
        go_on(vertex, sample, scatterer.lit_side(), cone_width, counts);
    }

    BLITRAY_FN void go_on(const PathVertex& vertex, const ScatterSample& sample, vec3 lit_side, float cone_width,
                          bool counts) {
        if (sample.kind == Scattering::none) return;
        path_.weight = {path_.weight.throughput * sample.weight, counts ? sample.pdf : 0};
        path_.ray = {vertex.origin_towards(sample.direction), kFar, sample.direction, key_for(Draw::alpha, kRayBounce)};
        if (scene_.light_tree.size() > 1) path_.history.lit_side = pack_direction(lit_side);
        if (counts && sample.kind != Scattering::into_subsurface) ++path_.history.bounces;
        if (sample.kind != Scattering::mirror) path_.set(kDiffused, true);
        // The cone opens to a small part of the lobe's width, 1 / sqrt(pdf), since many samples share the lobe.
        path_.set_cone({cone_width, max(path_.cone().y, sample.pdf > 0 ? 0.02f / sqrtf(max(sample.pdf, 0.1f)) : 0)});
        if constexpr (kExtended) {
            path_.interior.passed = 0;
            if (vertex.crosses(sample.direction)) {
                path_.interior.solids = vertex.beyond;
                path_.set(kWalking, sample.kind == Scattering::into_subsurface);
            }
        }
        result_.continues = survives_roulette();
    }

    // The square root keeps dim paths longer than their throughput would: they are the ones that find the sun.
    BLITRAY_FN bool survives_roulette() {
        if (!is_finite(path_.weight.throughput)) {
            path_.light.radiance = path_.weight.throughput;  // for the film to count and refuse
            return false;
        }
        float strength = max_component(path_.weight.throughput);
        if (strength == 0) return false;
        if (path_.history.steps + 1u < settings_.roulette_start) return true;
        if (kExtended && !path_.interior.solids.empty() && !path_.has(kWalking)) {
            strength *= square(scene_.materials[path_.interior.solids.filling(scene_)].ior);  // regained on leaving
        }
        // A random walk has too many steps to lose a twentieth at each.
        const bool is_linear = settings_.roulette == Roulette::linear && !(kExtended && path_.has(kWalking));
        const float survival = is_linear ? min(strength, 0.95f) : sqrtf(strength);
        if (survival >= 1) return true;
        path_.weight.throughput /= survival;
        return sampler_.number(Draw::survival) < survival;
    }

    const RenderView& view_;
    const SceneView& scene_;
    const PathSettings& settings_;
    Path& path_;
    Sampler sampler_;
    ShadeResult result_;
};

// Changes the path to its next step.
template <Shading Form>
BLITRAY_FN ShadeResult shade(const RenderView& view, Path& path, const Hit& hit) {
    return Shader<Form>(view, path).run(hit);
}

}  // namespace blitray
