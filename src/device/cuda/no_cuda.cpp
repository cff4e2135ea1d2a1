// Takes the place of cuda_device.cpp in a build without the CUDA Toolkit.
#include "device/device.h"
#include "scene/error.h"
#include "scene/installation.h"

namespace blitray {

std::vector<std::string> list_cuda_devices() {
    throw Error(
        std::string("this blitray was built without CUDA: install the CUDA Toolkit (12 or 13) and ") +
        (is_packaged() ? "install blitray from its sources again, or use a wheel that has GPU code" : "build again"));
}

int nth_usable_gpu(int /*n*/) { return 0; }

std::unique_ptr<Device> open_cuda_device(int /*index*/) {
    list_cuda_devices();
    return nullptr;
}

WideBvh build_quick_tree_on_gpu(int /*index*/, std::span<const PairCorners> /*pairs*/, double* /*build_seconds*/) {
    list_cuda_devices();
    return {};
}

std::string cuda_build_description() { return "without CUDA"; }

}  // namespace blitray
