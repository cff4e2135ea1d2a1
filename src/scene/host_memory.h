// How much of the host's memory this process can still take.
#pragma once

#include <filesystem>

namespace blitray {

// The least that the machine, the process's cgroups and its resource limits leave. Caches that the system would drop
// count as free. /proc and /sys are looked for under `root`.
size_t free_host_bytes(const std::filesystem::path& root = "/");

}  // namespace blitray
