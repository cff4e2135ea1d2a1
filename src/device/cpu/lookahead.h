// The part of shading that has no branch on the material, done for a group of triangle hits at once.
#pragma once

#include <span>

#include "device/cpu/columns.h"
#include "kernels/integrator/hit.h"

namespace blitray {

class LookaheadGroup {
public:
    // `chosen` has at most kColumnLength indices of paths and their hits.
    void prepare(const RenderView& view, const Path* paths, const Hit* hits, std::span<const uint32_t> chosen) {
        const SceneView& scene = view.scene;
        for (const uint32_t i : chosen) {
            for (const uint32_t vertex : scene.triangles[hits[i].primitive].vertices)
                __builtin_prefetch(&scene.vertices[vertex]);
        }
        for (size_t row = 0; row < chosen.size(); ++row) samplers_.set(row, paths[chosen[row]].sampler(view.settings));
        map_columns(samplers_, draws_, [](const Sampler& sampler) { return CommonDraws::of(sampler); });

        for (size_t row = 0; row < chosen.size(); ++row) {
            const Hit& hit = hits[chosen[row]];
            const uint32_t* vertices = scene.triangles[hit.primitive].vertices;
            triangles_.set(row, {scene.vertices[vertices[0]],
                                 scene.vertices[vertices[1]],
                                 scene.vertices[vertices[2]],
                                 {hit.u, hit.v}});
        }
        map_columns(triangles_, points_, [](const HitCorners& hit) {
            return triangle_point({{}, hit.a, hit.b, hit.c}, hit.weights);
        });

        for (size_t row = 0; row < chosen.size(); ++row) {
            const Hit& hit = hits[chosen[row]];
            const Collider& collider = scene.colliders[collider_of(scene, hit)];
            TrianglePoint point;
            points_.get(row, point);
            draws_.get(row, results_[row].draws);
            results_[row].surface = triangle_surface(scene, collider, fetch_corners(scene, hit.primitive), point);
        }
        for (size_t row = 0; row < chosen.size(); ++row) {
            const Hit& hit = hits[chosen[row]];
            const Material& material = scene.materials[scene.colliders[collider_of(scene, hit)].material];
            if (has_texture(material, kSlotColor))
                prefetch_color(view, material, results_[row].surface, paths[chosen[row]].cone_width_at(hit.t));
        }
    }

    const Lookahead& operator[](size_t row) const { return results_[row]; }

private:
    struct HitCorners {
        Vertex a, b, c;
        vec2 weights;
    };

    // The two rows of texels that a lookup would blend.
    __attribute__((always_inline)) static void prefetch_color(const RenderView& view, const Material& material,
                                                              const Surface& surface, float cone_width) {
        const TextureRef& ref = material.textures[kSlotColor];
        const Texture& texture = view.scene.textures[ref.texture];
        const MipLevel mip =
            mip_level(texture, view.settings.mipmaps ? choose_mip(texture, ref, uv_footprint(surface, cone_width)) : 0);
        const vec2 uv = transformed_uv(ref, surface);
        const size_t x = filter_taps(uv.x, mip.width, ref.wrap_u, false).first;
        const Taps y = filter_taps(uv.y, mip.height, ref.wrap_v, false);
        const DeviceSpan<const uint8_t>& bytes = view.scene.texel_buffers[texture.buffer];
        for (const size_t row : {y.first, y.second})
            __builtin_prefetch(
                &bytes[texture.offset + (mip.first_texel + row * mip.width + x) * texel_bytes(texture.format)]);
    }

    Columns<Sampler> samplers_;
    Columns<CommonDraws> draws_;
    Columns<HitCorners> triangles_;
    Columns<TrianglePoint> points_;
    Lookahead results_[kColumnLength];
};

}  // namespace blitray
