// Opening the device that the caller names.
#pragma once

#include <fmt/format.h>

#include "device/device.h"

namespace blitray {

// Null is "auto".
inline OpenedDevice open_callers_device(const char* name, Warnings& warnings) {
    const std::optional<DeviceChoice> choice = parse_device_choice(name == nullptr ? "auto" : name);
    if (!choice) throw Error(fmt::format("device is '{}', and must be auto, cpu, cuda or cuda:N", name));
    OpenedDevice opened = open_device(*choice);
    if (!opened.why_not_cuda.empty()) warnings.add({}, "no GPU is used, because " + opened.why_not_cuda);
    return opened;
}

// CUDA's number for it; none for the CPU.
inline int32_t gpu_of(const Device& device) {
    return device.uses_host_memory() ? kNone : parse_device_choice(device.id())->index;
}

}  // namespace blitray
