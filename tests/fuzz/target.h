// What the libFuzzer targets share. A target may refuse its input with an Error, and no more.
#pragma once

#include <unistd.h>

#include <fstream>

#include <tbb/global_control.h>

#include "scene/error.h"

namespace blitray {

// Each target defines it.
void take_input(std::string_view input);

// Into a folder that is this process's own.
inline std::filesystem::path write_input(const std::string& name, std::string_view contents) {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("blitray-fuzz-" + std::to_string(getpid()));
    std::filesystem::create_directories(folder);
    std::ofstream(folder / name, std::ios::binary) << contents;
    return folder / name;
}

}  // namespace blitray

// NOLINTNEXTLINE(misc-definitions-in-headers): each program has one source.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    static const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    try {
        blitray::take_input({reinterpret_cast<const char*>(data), size});
    } catch (const blitray::Error&) {
        return 0;
    }
    return 0;
}
