// Shader::meet_surface of kernels/integrator/shade.h in its matte and basic forms, for each lane. The paths may bounce,
// and their surfaces do not glow.
#pragma once

#include "device/cpu/lanes/bsdf.h"
#include "device/cpu/lanes/lights.h"
#include "device/cpu/lanes/paths.h"
#include "kernels/integrator/shade.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// The first words of Hit and Material.
struct Hits {
    Floats t;
    Vec2 weights;
    Words primitive;
};

struct Materials {
    Words flags, texture_mask;
    Floats alpha, alpha_cutoff;
    Vec3 color;
    Floats roughness;
    Vec3 specular_color;
    Floats specular, metallic, ior, normal_scale, bump_height;
};
static_assert(sizeof(Materials) == kLanes * offsetof(Material, emission));

inline Vec3 keep_reflection_above(const Vec3& shading_normal, const Vec3& true_normal, const Vec3& wo) {
    const Vec3 reflected = mirror(wo, shading_normal);
    const Floats lift = min(0.9f * dot(wo, true_normal), 0.01f) - dot(reflected, true_normal);
    const Mask is_above = at_most(lift, 0) & greater(dot(wo, shading_normal), 0);
    if (all(is_above)) return shading_normal;
    return select(is_above, shading_normal,
                  unit_or(wo + unit_or(reflected + true_normal * max(lift, 0), true_normal), true_normal));
}

inline Vec3 mapped_normal(const Surfaces& surface, const Vec3& texel, Floats scale) {
    const Vec3& z = surface.shading_normal;
    const Vec3 y = unit_or(cross(z, surface.tangent), frame_around(z).y);
    const Frames frame{cross(y, z), y * surface.bitangent_sign, z};
    return unit_or(frame.to_world((texel * 2.0f - 1.0f) * Vec3(scale, scale, floats(1))), z);
}

class Bounces {
public:
    Bounces(const RenderView& view, CpuPool& pool, const Batch& batch, Words collider)
        : scene_(view.scene),
          settings_(view.settings),
          pool_(pool),
          batch_(batch),
          stored_paths_(elements(pool.paths, batch.paths)),
          stored_colliders_(elements(scene_.colliders, collider)),
          path_(load_lanes<Paths>(stored_paths_)),
          hit_(load_lanes<Hits>(elements(pool.hits, batch.paths))),
          collider_(load_lanes<Colliders>(stored_colliders_)),
          stored_materials_(elements(scene_.materials, collider_.material)),
          material_(load_lanes<Materials>(stored_materials_)),
          sampler_(settings_.seed, path_.pixel, path_.sample_and_flags % kMaxSamples, path_.steps()) {}

    // Paths that pass through a hidden back are added to `others`, unchanged.
    void run(PathList& others) {
        const Mask is_filtered = all_if(settings_.mipmaps) & ~equal(material_.texture_mask, 0);
        find_surface({any(is_filtered), any(textured(BLITRAY_SLOT_NORMAL))});
        const Mask front = less(dot(path_.ray.direction, surface_.normal), 0);
        normal_ = select(front, surface_.normal, -surface_.normal);
        const Mask passes = ~front & has_any(path_.ray.key, BLITRAY_RAY_CAMERA) &
                            has_any(material_.flags, BLITRAY_MATERIAL_HIDDEN_BACK);
        for_lanes(batch_.valid & passes, [&](uint32_t lane) { others.add_if(true, batch_.paths[lane]); });
        batch_.valid &= ~passes;
        if (none(batch_.valid)) return;

        const Floats width = Floats(path_.cone << 16) + cone_spread() * hit_.t;
        footprint_ = none(is_filtered)
                         ? Floats{}
                         : only(is_filtered, square(width) / length(cross(surface_.dp_du, surface_.dp_dv)));

        const auto [light, lit, sample] = scene_.is_matte ? scatter_matte() : scatter_opaque();
        cast_shadows(light, lit);
        const Mask continues = go_on(sample, width);
        path_.counts += 1u << 16;
        const Mask is_stuck = below(words(kMaxFreeSteps), path_.steps() - path_.bounces());
        store_lanes(batch_.targets(pool_), path_);
        batch_.set_continues(pool_, continues & ~is_stuck);
    }

private:
    struct Scattered {
        LightSamples light;
        LobeValues lit;
        ScatterSamples sample;
    };

    Mask textured(int slot) const { return has_any(material_.texture_mask, 1u << slot); }
    Mask diffused() const { return has_any(path_.sample_and_flags, kDiffused); }
    Floats cone_spread() const { return Floats(path_.cone & 0xffff0000u); }

    Words key_for(Draw draw, uint32_t kind) const {
        return scene_.trees.has_filters ? ray_keys(sampler_.bits(draw), kind) : words(kind);
    }

    Vec3 origin_towards(const Vec3& direction) const {
        return surface_.position + normal_ * select(less(dot(direction, normal_), 0), -surface_.error, surface_.error);
    }

    // Solid shapes and vertex colours are left to the kernels' own code.
    void find_surface(SurfaceNeeds needs) {
        const Mask is_mesh = equal(collider_.shape, BLITRAY_SHAPE_MESH);
        const Mask is_flat = collider_.is_flat();
        Mask others = ~(is_mesh | is_flat);
        if (any(is_mesh))
            others |=
                is_mesh & set_triangle_surface(surface_, scene_, filled(is_mesh, hit_.primitive), hit_.weights, needs);
        const Mask placed = is_flat | (is_mesh & ~has_any(collider_.flags, BLITRAY_COLLIDER_FLATTENED));
        if (any(placed)) {
            const Placements place = Placements::of(stored_colliders_);
            Surfaces moved = surface_;
            if (any(is_flat)) {
                const Rays ray = place.into_object(path_.ray);
                moved =
                    select(is_flat, flat_surface(collider_.shape, place, ray.origin + ray.direction * hit_.t), moved);
            }
            move_to_world(place, collider_.flags, moved);
            surface_ = select(placed, moved, surface_);
        }
        for_lanes(others, [&](uint32_t lane) {
            set_lane(surface_, lane,
                     hit_surface(scene_, *stored_colliders_[lane], stored_paths_[lane]->ray,
                                 pool_.hits[batch_.paths[lane]]));
        });
    }

    SlotLookup look_up(int slot, Mask wanted = all_lanes()) const {
        return {scene_, stored_materials_, slot, wanted & textured(slot), surface_, footprint_};
    }

    Vec3 base_color(const SlotLookup& texture) const {
        const Vec3 color = material_.color * (surface_.color.rgb * texture.read().rgb);
        return {saturate(color.x), saturate(color.y), saturate(color.z)};
    }

    Floats facing_side() const { return copy_sign(floats(1), dot(-path_.ray.direction, surface_.normal)); }

    Frames facing_frame(const Vec3& normal) const {
        return frame_around(
            keep_reflection_above(normal * facing_side(), surface_.normal * facing_side(), -path_.ray.direction));
    }

    LightSamples draw_light() const {
        return sample_lights(scene_, settings_.light_selection, surface_.position, normal_, sampler_);
    }

    Scattered scatter_matte() const {
        const SlotLookup color(scene_, stored_materials_, BLITRAY_SLOT_COLOR, textured(BLITRAY_SLOT_COLOR), surface_,
                               footprint_, diffused(), sampler_.bits(Draw::side));
        const LightSamples light = draw_light();
        const Vec2 u = sampler_.paired_point(Draw::scatter);
        const Mattes matte{base_color(color), facing_frame(surface_.shading_normal), normal_};
        return {light, matte.evaluate(light.direction), matte.sample(u.x, on_circle(u.y))};
    }

    Scattered scatter_opaque() const {
        const Mask shares_lookup = has_any(material_.flags, BLITRAY_MATERIAL_SHARED_ROUGHNESS_METALLIC);
        const SlotLookup color = look_up(BLITRAY_SLOT_COLOR);
        const SlotLookup roughness = look_up(BLITRAY_SLOT_ROUGHNESS);
        const SlotLookup metallic = look_up(BLITRAY_SLOT_METALLIC, ~shares_lookup);
        const SlotLookup bumps = look_up(BLITRAY_SLOT_NORMAL);
        Scattered result{draw_light(), {}, {}};
        const Vec2 u = sampler_.paired_point(Draw::scatter);
        const Vec2 around = on_circle(u.y);

        Vec3 normal = surface_.shading_normal;
        if (const Mask mapped = textured(BLITRAY_SLOT_NORMAL); any(mapped))
            normal = select(mapped, mapped_normal(surface_, bumps.read().rgb, material_.normal_scale), normal);
        const Mattes matte{base_color(color), facing_frame(normal), surface_.normal * facing_side()};
        const Vec4 texel = roughness.read();
        Gloss gloss{material_.roughness * channel(BLITRAY_SLOT_ROUGHNESS, texel),
                    material_.metallic * channel(BLITRAY_SLOT_METALLIC, select(shares_lookup, texel, metallic.read())),
                    material_.specular, material_.ior, material_.specular_color};
        gloss.roughness = select(diffused(), max(gloss.roughness, settings_.roughen), gloss.roughness);

        const auto ask = [&](Mask mask, const auto& scatterer) {
            result.lit = select(mask, scatterer.evaluate(result.light.direction), result.lit);
            result.sample = select(mask, scatterer.sample(u.x, around), result.sample);
        };
        const Mask is_matte = is_zero(gloss.specular) & is_zero(gloss.metallic);
        if (any(is_matte)) ask(is_matte, matte);
        if (!all(is_matte)) ask(~is_matte, Bsdfs(scene_.tables[0], matte, gloss, -path_.ray.direction));
        result.light.pdf = only(greater(result.lit.pdf, 0), result.light.pdf);
        return result;
    }

    // As SlotReader::channel.
    Floats channel(int slot, const Vec4& texel) const {
        if (none(textured(slot))) return floats(1);
        const Words which =
            collect([&](uint32_t lane) { return uint32_t{stored_materials_[lane]->textures[slot].channel}; });
        const Floats chosen = select(has_any(which, 2), select(has_any(which, 1), texel.w, texel.rgb.z),
                                     select(has_any(which, 1), texel.rgb.y, texel.rgb.x));
        return select(textured(slot), saturate(chosen), floats(1));
    }

    // As take_light and cast_shadow.
    void cast_shadows(const LightSamples& light, const LobeValues& lit) const {
        const Floats weight = select(has_any(light.singular, 1), floats(1),
                                     shared_weight(settings_, LightSampling::lights, light.pdf, lit.pdf));
        const Vec3 radiance = clamped(settings_, path_.throughput * lit.value * light.radiance * (weight / light.pdf),
                                      path_.bounces() + 1);
        const Mask casts =
            batch_.valid & greater(light.pdf, 0) & ~(is_zero(radiance.x) & is_zero(radiance.y) & is_zero(radiance.z));

        Rays ray{origin_towards(light.direction), floats(kFar), light.direction,
                 key_for(Draw::light, BLITRAY_RAY_SHADOW)};
        if (const Mask local = casts & equal(light.distant, 0); any(local)) {
            const Floats distance = length(light.target - ray.origin);
            const Mask is_apart = local & greater(distance, 0);
            ray.t_max = select(local, only(is_apart, distance * (1 - 8 * kEpsilon)), ray.t_max);
            ray.direction = select(is_apart, (light.target - ray.origin) / distance, ray.direction);
        }
        const Words places = select(casts, pool_.shadow_count + ranks(casts), words(CpuPool::kSpare));
        pool_.shadow_count += count_of(casts);
        store_lanes(elements(pool_.rays, places), ray);
        store_lanes(elements(pool_.gains, places), Vec4{radiance, Floats(batch_.paths)});
    }

    // Returns the lanes that continue. Only the light of the others is read again.
    Mask go_on(const ScatterSamples& sample, Floats cone_width) {
        path_.throughput = path_.throughput * sample.weight;
        path_.pdf = sample.pdf;
        path_.ray = {origin_towards(sample.direction), floats(kFar), sample.direction,
                     key_for(Draw::alpha, BLITRAY_RAY_BOUNCE)};
        if (scene_.light_tree.size() > 1) path_.lit_side = pack_direction(normal_);
        path_.counts += 1;
        path_.sample_and_flags |= only(equal(sample.kind, static_cast<uint32_t>(Scattering::rough)), words(kDiffused));
        const Floats spread = max(cone_spread(), only(greater(sample.pdf, 0), 0.02f / sqrt(max(sample.pdf, 0.1f))));
        path_.cone = Words(cone_width) >> 16 | (Words(spread) & 0xffff0000u);

        const Mask scatters = ~equal(sample.kind, static_cast<uint32_t>(Scattering::none));
        const Mask finite =
            is_finite(path_.throughput.x) & is_finite(path_.throughput.y) & is_finite(path_.throughput.z);
        path_.radiance = select(scatters & ~finite, path_.throughput, path_.radiance);
        const Floats strength = max_component(path_.throughput);
        const Floats survival = settings_.roulette == Roulette::linear ? min(strength, 0.95f) : sqrt(strength);
        const Mask plays = ~below(path_.steps() + 1, settings_.roulette_start) & less(survival, 1);
        path_.throughput = select(plays, path_.throughput / survival, path_.throughput);
        return scatters & finite & ~is_zero(strength) & (~plays | less(sampler_.number(Draw::survival), survival));
    }

    const SceneView& scene_;
    const PathSettings& settings_;
    CpuPool& pool_;
    Batch batch_;
    Pointers<Path> stored_paths_;
    Pointers<const Collider> stored_colliders_;
    Paths path_;
    Hits hit_;
    Colliders collider_;
    Pointers<const Material> stored_materials_;
    Materials material_;
    Samplers sampler_;
    Surfaces surface_;
    Vec3 normal_;  // on the side that the path came from
    Floats footprint_;
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
