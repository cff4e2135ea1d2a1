#include "scene/host_memory.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

namespace blitray {
namespace {

namespace fs = std::filesystem;

size_t left_of(size_t limit, size_t used) { return limit - std::min(limit, used); }

// From lines such as "MemAvailable:  1234 kB" or "inactive_file 1234", in bytes.
std::map<std::string, size_t> read_amounts(const fs::path& file) {
    std::map<std::string, size_t> amounts;
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) {
        std::string name;
        size_t amount = 0;
        if (std::istringstream(line) >> name >> amount) amounts[name] = line.ends_with("kB") ? amount * 1024 : amount;
    }
    return amounts;
}

size_t read_amount(const fs::path& file, size_t if_none) {
    size_t amount = 0;
    return std::ifstream(file) >> amount ? amount : if_none;
}

// The names of one version of the kernel's memory controller.
struct Controller {
    const char* listed_as;  // in /proc/self/cgroup
    const char* folder;
    const char* limit;
    const char* usage;
    std::string statistics_prefix;
};

// A limit on any ancestor holds too. A container sees its own group at the top, whatever its path is said to be.
size_t left_by_cgroups(const fs::path& root) {
    const Controller controllers[] = {
        {"::/", "sys/fs/cgroup", "memory.max", "memory.current", ""},
        {":memory:/", "sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_"}};
    size_t least = SIZE_MAX;
    std::ifstream groups(root / "proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        for (const Controller& controller : controllers) {
            const size_t at = line.find(controller.listed_as);
            if (at == std::string::npos) continue;
            for (fs::path group = line.substr(line.find('/', at) + 1);; group = group.parent_path()) {
                const fs::path folder = root / controller.folder / group;
                std::map<std::string, size_t> statistics = read_amounts(folder / "memory.stat");
                const size_t caches = statistics[controller.statistics_prefix + "inactive_file"] +
                                      statistics[controller.statistics_prefix + "active_file"];
                const size_t used = left_of(read_amount(folder / controller.usage, 0), caches);
                least = std::min(least, left_of(read_amount(folder / controller.limit, SIZE_MAX), used));
                if (!group.has_relative_path()) break;
            }
        }
    }
    return least;
}

// These limits count address space, of which the threads that are yet to start will take some for their stacks.
size_t left_by_resource_limits(const fs::path& root) {
    constexpr size_t kStacksPerProcessor = size_t{12} << 20;  // one of TBB's and one of OpenEXR's
    cpu_set_t processors{};
    sched_getaffinity(0, sizeof processors, &processors);
    const size_t stacks = kStacksPerProcessor * CPU_COUNT(&processors);
    std::map<std::string, size_t> status = read_amounts(root / "proc/self/status");
    size_t least = SIZE_MAX;
    for (const auto& [resource, usage] : {std::pair(RLIMIT_AS, "VmSize:"), {RLIMIT_DATA, "VmData:"}}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) == 0) least = std::min(least, left_of(limit.rlim_cur, status[usage] + stacks));
    }
    return least;
}

}  // namespace

size_t free_host_bytes(const fs::path& root) {
    std::map<std::string, size_t> machine = read_amounts(root / "proc/meminfo");
    const size_t left_by_machine =
        machine.contains("MemAvailable:") ? machine["MemAvailable:"] + machine["SwapFree:"] : SIZE_MAX;
    return std::min({left_by_machine, left_by_cgroups(root), left_by_resource_limits(root)});
}

}  // namespace blitray
