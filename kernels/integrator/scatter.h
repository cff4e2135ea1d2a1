// The stage that reads a surface's material, samples a light for it, and bounces. It has a function for each of the
// masks that the integrator is compiled for.
#pragma once

#include "kernels/integrator/bounce.h"
#include "kernels/integrator/direct_light.h"
#include "kernels/shading/hair.h"

namespace blitray {

// A path that has scattered lands at random anyway, so one texel of the four will do. Those that may be above 1 are
// still blended, since they are clamped afterwards.
template <Features Mask>
BLITRAY_FN vec4 matte_texel(const Step<Mask>& step, const SlotReader& read) {
    if (!has_texture(read.material, kSlotColor)) return vec4(1);
    const TextureRef& ref = fetch(read.material.textures[kSlotColor]);
    const Texture& texture = fetch(step.scene.textures[ref.texture]);
    if (!step.path.has(kDiffused) || texture.format > kTexelsRgba16) return read.common(kSlotColor);
    return pick_texel(step.scene, ref, texture, read.surface, read.footprint, step.sampler.bits(Draw::side));
}

template <Features Mask>
BLITRAY_FN void scatter_matte(Step<Mask>& step, const PathVertex& vertex, const SlotReader& read, float cone_width) {
    const vec3 color = base_color(read, matte_texel(step, read));
    const Matte matte{color, facing_frame(read.surface, read.surface.shading_normal, -step.path.ray.direction),
                      vertex.normal};
    sample_direct_light(step, vertex, matte);
    if (step.wants_bounce()) bounce(step, vertex, matte, cone_width);
}

// With the least roughness that the settings ask for after a rough bounce. A pane stays as light samples find it.
template <Features Mask>
BLITRAY_FN MaterialPoint roughened_point(const Step<Mask>& step, const SlotReader& read) {
    MaterialPoint point = material_point<has_any(Mask, kLayers)>(read, -step.path.ray.direction);
    if (step.path.has(kDiffused) && !(has_any(Mask, kLayers) && (read.material.flags & kMaterialPane) != 0)) {
        point.roughness = max(point.roughness, step.settings.roughen);
        if constexpr (has_any(Mask, kLayers)) point.coat_roughness = max(point.coat_roughness, step.settings.roughen);
    }
    if (has_any(Mask, kGraphs) && (read.material.flags & kMaterialDiffuseKeepsNormal) != 0 &&
        point.untilted_normal != point.frame.z)
        point.diffuse_normal = pack_direction(point.untilted_normal);
    return point;
}

// The light is drawn first, so that its registers are free again before the lobes need theirs.
template <Features Mask>
BLITRAY_FN void scatter_glossy(Step<Mask>& step, const PathVertex& vertex, const SlotReader& read, float cone_width) {
    const MaterialPoint point = roughened_point(step, read);
    const LightSample light = draw_light(step, {vertex.position, vertex.normal});
    const bool wants_bounce = step.wants_bounce();
    const vec2 u = wants_bounce ? step.draws().scatter : vec2(0);
    LobeValue lit;
    ScatterSample sample;
    const auto ask = [&](const auto& scatterer) {
        if (light.pdf > 0) lit = scatterer.evaluate(light.direction);
        if (wants_bounce) sample = scatterer.sample(u, 0, guide_of(step));
    };
    if (point.specular == 0 && point.metallic == 0 && point.diffuse_normal == kNoDirection) {
        ask(Matte{point.color, point.frame, point.true_normal});
    } else {
        ask(Bsdf<false>(step.scene.tables[0], read.material, point, -step.path.ray.direction, 1));
    }
    if (lit.pdf > 0) connect_to_light(step, vertex, light, lit);
    continue_path(step, vertex, sample, vertex.normal, cone_width);
}

// How a ray meets the surface of a solid.
struct Interface {
    bool is_solid = false;
    bool is_entering = false;
    int32_t surrounding = kNone;  // the material outside it
};

// The index of refraction beyond the surface, over that on the ray's side. At its first dispersive solid a path narrows
// to one wavelength.
template <Features Mask>
BLITRAY_FN float relative_ior(Step<Mask>& step, const Material& material, float own_ior, const Interface& interface) {
    const float band = step.sampler.at_start().number(Draw::wavelength);
    const auto ior_of = [&](const Material& m, float ior) {
        if ((m.flags & kMaterialRefracts) == 0) return 1.0f;
        if (m.layers.dispersion == 0) return ior;
        if (!step.path.has(kDispersed)) {
            step.path.weight.throughput *= step.scene.tables[0].wavelength_color[static_cast<int>(band * kWavelengths)];
            step.path.set(kDispersed, true);
        }
        return dispersed_ior(ior, m.layers.dispersion, wavelength_at(band));
    };
    const float inside = ior_of(material, own_ior);
    // No null pointer for the air: nvcc's code for one kernel read through it.
    const bool is_in_air = interface.surrounding == kNone || (material.flags & kMaterialAgainstAir) != 0;
    const Material& around = is_in_air ? material : step.scene.materials[interface.surrounding];
    const float outside = is_in_air ? 1 : ior_of(around, around.ior);
    return interface.is_entering ? inside / outside : outside / inside;
}

template <Features Mask>
BLITRAY_FN Bsdf<true> layered_bsdf(Step<Mask>& step, const PathVertex& vertex, const SlotReader& read,
                                   const Interface& interface) {
    Path& path = step.path;
    if (interface.is_solid && !interface.is_entering && path.has(kInSubsurface))
        return {vertex.normal, -read.surface.shading_normal};
    MaterialPoint point = roughened_point(step, read);
    // From inside there is nothing to walk into.
    if (dot(point.true_normal, read.surface.normal) < 0) point.subsurface = 0;
    if (!path.has(kInSubsurface) || point.subsurface > 0) {
        path.interior.walk = {point.color, read.is_driven(kSlotSubsurfaceRadius)
                                               ? vec3(read.untextured(kSlotSubsurfaceRadius))
                                               : vec3(0)};
    }
    const float eta = interface.is_solid ? relative_ior(step, read.material, point.ior, interface) : 1;
    return {step.scene.tables[0], read.material, point, -path.ray.direction, eta};
}

template <Features Mask>
BLITRAY_FN void scatter(Step<Mask>& step, const PathVertex& vertex, const SlotReader& read, const Interface& interface,
                        float cone_width) {
    static_assert(has_any(Mask, kLayers) || !has_any(Mask, kSolids), "only a layered material lets light in");
    const bool is_hair = has_any(Mask, kCurves) && (read.material.flags & kMaterialHair) != 0;
    if constexpr (has_any(Mask, kPhoton)) {
        if (!is_hair) bounce(step, vertex, AdjointBsdf{layered_bsdf(step, vertex, read, interface)}, cone_width);
    } else if (is_hair) {
        step.collider = kNone;
        const HairBsdf hair(read, -step.path.ray.direction, step.path.has(kDiffused) ? step.settings.roughen : 0);
        sample_direct_light(step, vertex, hair);
        bounce(step, vertex, hair, cone_width);
    } else if constexpr (has_any(Mask, kLayers)) {
        const Bsdf<true> bsdf = layered_bsdf(step, vertex, read, interface);
        if (bsdf.can_be_evaluated()) {
            add_caustics(step, vertex, bsdf);
            sample_direct_light(step, vertex, bsdf);
        }
        bounce(step, vertex, bsdf, cone_width);
    } else if constexpr (has_any(Mask, kGloss)) {
        scatter_glossy(step, vertex, read, cone_width);
    } else {
        scatter_matte(step, vertex, read, cone_width);
    }
}

}  // namespace blitray
