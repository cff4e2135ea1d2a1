#include "pack/light_list.h"

#include <algorithm>
#include <map>

#include "kernels/lights/lights.h"
#include "pack/flat_lights.h"
#include "pack/lamps.h"

namespace blitray {
namespace {

// Estimates how bright an emission texture is, so that its dark parts get few light samples.
class EmissionMap {
public:
    EmissionMap(const Scene& scene, const PackedScene& packed, Index material) {
        const MaterialGraphs& graphs = packed.materials[material].graphs;
        if ((packed.materials[material].flags & kMaterialDrivenEmission) != 0) mean_ = graphs.mean_emission;
        if (!has_texture(packed.materials[material], kSlotEmission)) return;
        ref_ = packed.materials[material].textures[kSlotEmission];
        const SceneTexture& texture = scene.textures[graphs.emission_texture];
        if (texture.pattern != Pattern::image) {
            mean_ = 0.5f * average(texture.color1 + texture.color2);
            return;
        }
        image_ = texture.image.get();
        constexpr size_t kMostProbes = 4099;  // a prime, so that the probes do not fall in columns
        const size_t probes = std::min(image_->texel_count(), kMostProbes);
        mean_ = 1e-4f;  // never zero, since the probes may miss what glows
        for (size_t i = 0; i < probes; ++i)
            mean_ += brightness(i * image_->texel_count() / probes) / static_cast<float>(probes);
    }

    float mean() const { return mean_; }

    float over_triangle(vec2 a, vec2 b, vec2 c) const {
        if (image_ == nullptr || (ref_.flags & kSampleSecondUv) != 0) return mean_;
        constexpr int kProbes = 8;
        float sum = 0;
        for (uint32_t i = 0; i < kProbes; ++i) {
            const vec2 at = interpolate(
                a, b, c,
                sample_triangle(vec2(static_cast<float>(i), static_cast<float>(i * 3 % kProbes)) / float{kProbes} +
                                0.06f));
            const vec2 uv = transformed_uv(ref_, {at, at, vec4(1)});
            sum += brightness(size_t{filter_taps(uv.y, image_->height, ref_.wrap_v, true).first} * image_->width +
                              filter_taps(uv.x, image_->width, ref_.wrap_u, true).first);
        }
        return blend(sum / kProbes, mean_, 0.2f);
    }

private:
    float brightness(size_t texel) const {
        const vec3 value = image_->get(texel);
        return average((ref_.flags & kSampleSrgb) != 0 && image_->format != kTexelsRgba32f ? srgb_to_linear(value)
                                                                                           : value);
    }

    const Image* image_ = nullptr;
    TextureRef ref_{};
    float mean_ = 1;
};

class LightLister {
public:
    LightLister(const Scene& scene, const std::vector<Placement>& placements, const PackedScene& packed)
        : scene_(scene), placements_(placements), packed_(packed) {}

    LightList list(std::span<const Light> lamps, std::span<const Index> emitters) {
        for (const Light& light : lamps) add(light, lamp_bounds(light), lamp_power(light));
        for (const Index emitter : emitters) add_emitter(emitter);
        return std::move(list_);
    }

private:
    void add(Light light, LightBounds bounds, float power) {
        light.tree_leaf = kNone;
        bounds.light = append(list_.lights, light);
        bounds.intensity = bounds.intensity > 0 ? min(bounds.intensity, 1e28f) : 0;
        list_.bounds.push_back(bounds);
        list_.powers.push_back(bounds.intensity > 0 ? min(power, 1e28f) : 0);
    }

    // Takes the geometry of a flat light. A shape that faces all ways has no normal, and shows about a quarter of its
    // area to each. `brightness` is the mean of its emission texture.
    void add_surface(Light light, Index index, const Bounds& box, float brightness) {
        const Material& material = packed_.materials[packed_.colliders[index].material];
        const bool both_sides = (material.flags & kMaterialEmitsBothSides) != 0;
        const vec3 normal = to_vec3(light.direction);
        const bool flat = normal != vec3(0) && !is_in_motion(packed_.colliders[index]);  // it may turn
        const float area_radiance = light.area * average(to_vec3(material.emission)) * brightness;
        if (!flat || !glows_evenly(packed_.colliders[index])) light.type = LightKind::surface;
        light.collider = index;
        light.outer_versine = both_sides ? 2 : 1;
        store(light.intensity, to_vec3(material.emission));
        add(light,
            {box, flat ? normal : vec3(0, 1, 0), flat && !both_sides ? 0 : kPi, kPi / 2,
             flat ? area_radiance : 0.25f * area_radiance},
            (both_sides ? 2 * kPi : kPi) * area_radiance);
    }

    bool glows_evenly(const Collider& collider) const {
        const Material& material = packed_.materials[collider.material];
        return (collider.flags & kColliderCutOut) == 0 && !is_in_motion(collider) &&
               !has_texture(material, kSlotEmission) && (material.flags & kMaterialDrivenEmission) == 0 &&
               material.layers.coat == 0;
    }

    void add_emitter(Index index) {
        const Collider& collider = packed_.colliders[index];
        const EmissionMap& map = maps_.try_emplace(collider.material, scene_, packed_, collider.material).first->second;
        if (collider.shape != ShapeKind::mesh) return add_shape(index, map.mean());

        const uint32_t end = collider.first_triangle + collider.triangle_count;
        for (uint32_t t = collider.first_triangle; t < end; ++t) {
            Light light = triangle_light(packed_, collider, t);
            std::optional<Light> pair;
            if (t + 1 < end && glows_evenly(collider)) pair = joined(light, triangle_light(packed_, collider, t + 1));
            light = pair.value_or(light);
            light.triangle = t;
            const auto uv = [&](int corner) { return uv_of(packed_.vertices[packed_.triangles[t].vertices[corner]]); };
            add_surface(light, index, polygon_bounds(light), map.over_triangle(uv(0), uv(1), uv(2)));
            if (!pair) continue;
            list_.second_halves.push_back(std::ssize(list_.lights));
            add({}, {}, 0);
            ++t;
        }
    }

    static Bounds polygon_bounds(const Light& light) {
        const vec3 u = to_vec3(light.edge_u);
        const vec3 v = to_vec3(light.edge_v);
        Bounds box;
        for (const vec3 offset : {vec3(0), u, v, light.type == LightKind::triangle ? v : u + v})
            box.grow(to_vec3(light.position) + offset);
        return box;
    }

    void add_shape(Index index, float brightness) {
        const Collider& collider = packed_.colliders[index];
        const vec3 half = to_vec3(collider.half_size);
        Light light{};
        light.area = shape_area(collider) * square(cbrtf(linear_to_world(collider).determinant()));
        if (collider.shape == ShapeKind::quad || collider.shape == ShapeKind::disk) light = flat_shape_light(collider);
        add_surface(light, index, transformed({-half, half}, placements_[packed_.collider_nodes[index]].to_world),
                    brightness);
    }

    const Scene& scene_;
    const std::vector<Placement>& placements_;
    const PackedScene& packed_;
    LightList list_;
    std::map<Index, EmissionMap> maps_;
};

}  // namespace

LightList list_lights(std::span<const Light> lamps, std::span<const Index> emitters, const Scene& scene,
                      const std::vector<Placement>& placements, const PackedScene& packed) {
    return LightLister(scene, placements, packed).list(lamps, emitters);
}

std::vector<Light> lights_in_world(const PackedScene& packed) {
    std::vector<Light> lights = packed.lights;
    for (Light& light : lights) {
        if (light.collider == kNone || packed.colliders[light.collider].moved_lights == kNone) continue;
        const Collider& mesh = packed.colliders[light.collider];
        const auto own = static_cast<uint32_t>(&light - &lights[mesh.first_light]) + mesh.first_triangle;
        Light placed = triangle_light(packed, mesh, light.triangle);
        if (is_pair(light))
            placed = joined(placed, triangle_light(packed, mesh, light.triangle + 1))
                         .value_or(triangle_light(packed, mesh, own));
        if (light.type == LightKind::surface) placed.type = light.type;
        placed.collider = light.collider;
        placed.triangle = is_pair(placed) ? light.triangle : own;
        placed.tree_leaf = light.tree_leaf;
        placed.outer_versine = light.outer_versine;
        store(placed.intensity, to_vec3(light.intensity));
        light = placed;
    }
    return lights;
}

}  // namespace blitray
