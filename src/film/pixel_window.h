// A rectangle of a picture that lies on a device.
#pragma once

#include "device/device_memory.h"
#include "scene/row_reader.h"

namespace blitray {

// Left, top, width and height.
using PixelWindow = glm::uvec4;

inline glm::uvec2 size_of(PixelWindow window) { return {window.z, window.w}; }

template <class Pixel>
struct WindowOnDevice {
    DeviceMemory* memory;
    DeviceSpan<const Pixel> whole;
    size_t width;  // of the whole
    PixelWindow window;

    DeviceSpan<const Pixel> row(size_t y) const { return whole.subspan((window.y + y) * width + window.x, window.z); }

    // As a RowReader.
    std::vector<Pixel> operator()(Rows rows) const {
        if (window.z == width) return memory->read(whole.subspan((window.y + rows.first) * width, rows.count * width));
        std::vector<Pixel> pixels(size_t{rows.count} * window.z);
        for (size_t y = 0; y < rows.count; ++y) memory->read_into(&pixels[y * window.z], row(rows.first + y));
        return pixels;
    }

    // With its rows next to each other, in `storage` unless it is the whole.
    DeviceSpan<const Pixel> gathered(DeviceArray<Pixel>& storage) const {
        const size_t count = size_t{window.z} * window.w;
        if (count == whole.size()) return whole;
        const DeviceSpan<Pixel> tight = storage.at_least(*memory, count);
        for (size_t y = 0; y < window.w; ++y) memory->copy_within(tight.subspan(y * window.z, window.z), row(y));
        return tight;
    }
};

}  // namespace blitray
