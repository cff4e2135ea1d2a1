// The larger kernels of the shade stage for scenes without curves, volumes or motion.
#include "kernels/device/cuda/shade.cuh"

namespace blitray {

cudaError_t launch_graph_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    return launch_with_or_without_guide<kGraphShading>(launcher, view, wavefront);
}

cudaError_t launch_still_full_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    if (view.scene.has(kGraphFeatures)) return launch_shading<kStillFullShading>(launcher, view, wavefront);
    return launch_shading<kStillFullShading & ~kGraphFeatures>(launcher, view, wavefront);
}

}  // namespace blitray
