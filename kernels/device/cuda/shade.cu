// Chooses the kernels of the shade stage, and has the most common. The driver loads the others only for a scene that
// needs them, since they are in files of their own.
#include "kernels/device/cuda/shade.cuh"

namespace blitray {
namespace {

cudaError_t launch_common_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    switch (common_shading(view.scene)) {
        case kMatteShading: return launch_with_or_without_guide<kMatteShading>(launcher, view, wavefront);
        case kBasicShading: return launch_with_or_without_guide<kBasicShading>(launcher, view, wavefront);
        case kGraphShading: return launch_graph_shading(launcher, view, wavefront);
        default: return launch_effect_shading(launcher, view, wavefront);
    }
}

}  // namespace

cudaError_t launch_shade_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    cudaError_t status = launch_common_shading(launcher, view, wavefront);
    if (status != cudaSuccess || !view.scene.has(kRareFeatures)) return status;
    if (view.scene.has(kRareFeatures & kLayeredShading) && suits_layered_shading(view.scene.features, 0))
        status = launch_with_or_without_guide<kLayeredShading>(launcher, view, wavefront);
    if (status != cudaSuccess || !view.scene.has(~kLayeredShading)) return status;
    return (view.scene.has(~kStillFullShading) ? launch_full_effect_shading : launch_still_full_shading)(launcher, view,
                                                                                                         wavefront);
}

}  // namespace blitray
