#include "device/device.h"

#include <charconv>

#include "accel/bvh_accelerator.h"
#include "scene/error.h"

namespace blitray {

std::optional<DeviceChoice> parse_device_choice(std::string_view text) {
    const std::string name = lower_case(text);
    if (name == "auto") return DeviceChoice{};
    if (name == "cpu") return DeviceChoice{DeviceChoice::Kind::cpu};
    DeviceChoice choice{DeviceChoice::Kind::cuda};
    if (name == "cuda") return choice;
    if (!name.starts_with("cuda:")) return std::nullopt;
    choice.has_index = true;
    const char* end = name.data() + name.size();
    const auto [stop, error] = std::from_chars(name.data() + 5, end, choice.index);
    return error == std::errc() && stop == end && choice.index >= 0 ? std::optional(choice) : std::nullopt;
}

FutureDevice already_open(OpenedDevice opened) {
    std::promise<OpenedDevice> promise;
    promise.set_value(std::move(opened));
    return promise.get_future();
}

bool is_open(const FutureDevice& device) {
    return device.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

// Every device so far traverses the same trees.
std::unique_ptr<Accelerator> accelerator_for(const FutureDevice& /*device*/) {
    return std::make_unique<BvhAccelerator>();
}

QuickBuild quick_builder_of(const FutureDevice& device) {
    if (is_open(device)) return device.get().device->tree_builder();
    return [device](std::span<const PairCorners> pairs) {
        const QuickBuild build = device.get().device->tree_builder();
        if (!build) throw Error("there is no GPU");
        return build(pairs);
    };
}

OpenedDevice open_device(const DeviceChoice& choice) {
    if (choice.kind == DeviceChoice::Kind::cpu) return {open_cpu_device(choice), ""};
    try {
        return {open_cuda_device(choice.has_index ? choice.index : nth_usable_gpu(choice.index)), ""};
    } catch (const Error& error) {
        if (choice.kind == DeviceChoice::Kind::cuda)
            throw Error(error.cause() + ", or render with --device cpu", Fault::device);
        return {open_cpu_device(choice), error.cause()};
    }
}

}  // namespace blitray
