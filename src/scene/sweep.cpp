#include "scene/sweep.h"

namespace blitray {

std::shared_ptr<const Mesh> sweep_mesh() {
    static const std::shared_ptr<const Mesh> mesh = [] {
        constexpr int kSteps = 32;
        constexpr float kRadius = 0.4f;
        Mesh sweep;
        const auto add_edge = [&](float y, float z, vec3 normal) {
            const auto first = static_cast<uint32_t>(sweep.positions.size());
            sweep.positions.insert(sweep.positions.end(), {{-1, y, z}, {1, y, z}});
            sweep.normals.insert(sweep.normals.end(), 2, normal);
            if (first > 0)
                sweep.triangles.insert(sweep.triangles.end(),
                                       {{first - 2, first - 1, first + 1}, {first - 2, first + 1, first}});
        };
        add_edge(0, 1, {0, 1, 0});
        for (int i = 0; i <= kSteps; ++i) {
            const float angle = 0.5f * kPi * static_cast<float>(i) / kSteps;
            add_edge(kRadius * (1 - cosf(angle)), kRadius * (1 - sinf(angle)) - 1, {0, cosf(angle), sinf(angle)});
        }
        add_edge(1, -1, {0, 0, 1});
        return std::make_shared<Mesh>(std::move(sweep));
    }();
    return mesh;
}

}  // namespace blitray
