// Intel's Open Image Denoise 2, loaded when it is first needed.
#pragma once

#include <memory>
#include <string>
#include "device/device.h"

namespace blitray {

// Empty if it loads; otherwise why not, and what to do.
std::string why_no_oidn();

// Throws unless it loads and has a device to run on.
void require_oidn();

// For the pictures of one device. It runs on that GPU if its build can, and otherwise on the CPU.
class Oidn {
public:
    // On a GPU it works on CUDA's default stream.
    static constexpr void* kStream = nullptr;

    explicit Oidn(Device& device);

    bool is_on_gpu() const { return is_on_gpu_; }

    // Writes red, green and blue of `clean`, which a GPU may not have done until `finish`. Both throw Interrupted if
    // they give up.
    void start(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy, DeviceSpan<const SurfacePixel> guides,
               DeviceSpan<DevelopedPixel> clean, bool at_best, const GivesUp& gives_up);
    void finish(const GivesUp& gives_up);

private:
    Device& device_;
    bool is_on_gpu_ = false;
    std::shared_ptr<void> handle_, filter_;
};

}  // namespace blitray
