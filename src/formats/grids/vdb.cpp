#include "formats/grids/vdb.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <cstring>
#include <sstream>

#include <fmt/format.h>

#include "formats/child_process.h"
#include "formats/files.h"
#include "scene/host_memory.h"
#include "scene/installation.h"
#include "scene/text.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

Bytes ask_vdb_program(const fs::path& file, const std::vector<std::string>& more, Loading& loading) {
    const Location source{file.string()};
    const double patience = 20 + 1e-6 * static_cast<double>(InputFile(file).size());
    // The bricks are in memory three times over while a grid is made of them.
    const size_t most_bytes = std::min(free_host_bytes() / 4, size_t{16} << 30);
    std::vector<std::string> command = {sibling_program("blitray-vdb"), std::to_string(most_bytes), fs::absolute(file)};
    command.insert(command.end(), more.begin(), more.end());

    const Descriptor output(memfd_create("grid", MFD_CLOEXEC));
    std::optional<int> status;
    try {
        status = run_child(std::move(command), output.number(), patience);
    } catch (const std::system_error&) {
        throw Error(source, "it takes blitray-vdb to read this, which is built where OpenVDB is installed: " +
                                how_to_run("build"));
    }
    if (!status || WIFSIGNALED(*status)) {
        throw Error(source, fmt::format("the file is damaged: reading it ended with {}",
                                        status ? "'" + lower_case(strsignal(WTERMSIG(*status))) + "'" : "a timeout"));
    }
    Bytes printed = loading.read_bytes(fmt::format("/proc/self/fd/{}", output.number()), source);
    if (WEXITSTATUS(*status) != 0) throw Error(source, shortened(as_text(printed), 300));
    return printed;
}

}  // namespace

std::vector<std::string> vdb_grid_names(const fs::path& file, Loading& loading) {
    std::istringstream text{std::string(as_text(ask_vdb_program(file, {}, loading)))};
    std::vector<std::string> names;
    for (std::string name; std::getline(text, name, '\0');) names.push_back(name);
    return names;
}

Bytes vdb_bricks(const fs::path& file, const std::string& name, Loading& loading) {
    return ask_vdb_program(file, {name}, loading);
}

}  // namespace blitray
