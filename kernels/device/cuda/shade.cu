// Chooses the kernels of the shade stage, and has those for scenes without curves, volumes or motion.
#include "kernels/device/cuda/shade.cuh"

namespace blitray {
namespace {

cudaError_t launch_common_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    switch (common_shading(view.scene)) {
        case kMatteShading: return launch_shading<kMatteShading>(launcher, view, wavefront);
        case kBasicShading: return launch_shading<kBasicShading>(launcher, view, wavefront);
        case kGraphShading: return launch_shading<kGraphShading>(launcher, view, wavefront);
        default: return launch_effect_shading(launcher, view, wavefront);
    }
}

}  // namespace

cudaError_t launch_shade_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    const cudaError_t status = launch_common_shading(launcher, view, wavefront);
    if (status != cudaSuccess || !view.scene.has(kRareFeatures)) return status;
    if (view.scene.has(~kStillFullShading)) return launch_full_effect_shading(launcher, view, wavefront);
    if (view.scene.has(kGraphFeatures)) return launch_shading<kStillFullShading>(launcher, view, wavefront);
    return launch_shading<kStillFullShading & ~kGraphFeatures>(launcher, view, wavefront);
}

}  // namespace blitray
