#include "render/device.h"

#include <charconv>

#include <fmt/format.h>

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

OpenedDevice open_device(const DeviceChoice& choice) {
    if (choice.kind == DeviceChoice::Kind::cpu) return {open_cpu_device(choice), ""};
    try {
        return {open_cuda_device(choice.index), ""};
    } catch (const Error& error) {
        if (choice.kind == DeviceChoice::Kind::cuda)
            throw Error(error.cause() + ", or render with --device cpu", Fault::device);
        return {open_cpu_device(choice), error.cause()};
    }
}

std::string format_bytes(size_t bytes) {
    const auto amount = static_cast<double>(bytes);
    if (amount >= 1e9) return fmt::format("{:.1f} GB", amount / 1e9);
    return amount >= 1e6 ? fmt::format("{:.1f} MB", amount / 1e6) : fmt::format("{:.1f} kB", amount / 1e3);
}

}  // namespace blitray
