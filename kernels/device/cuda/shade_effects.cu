// The kernels of the shade stage for scenes with curves, volumes or motion.
#include "kernels/device/cuda/shade.cuh"

namespace blitray {

cudaError_t launch_effect_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    if (view.scene.has(kGraphFeatures))
        return launch_shading<kGraphShading | kEffectFeatures | kGuiding>(launcher, view, wavefront);
    return launch_with_or_without_guide<kBasicShading | kEffectFeatures>(launcher, view, wavefront);
}

cudaError_t launch_full_effect_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    return launch_shading<kFullShading>(launcher, view, wavefront);
}

}  // namespace blitray
