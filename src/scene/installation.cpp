#include "scene/installation.h"

#include <fmt/format.h>

namespace blitray {

bool is_packaged() { return !std::string_view(BLITRAY_PACKAGE).empty(); }

std::string how_to_run(std::string_view command) {
    if (!is_packaged()) return fmt::format("run './run {}'", command);
    return fmt::format("{} lacks it, so get blitray's sources, and run './run {}' there", BLITRAY_PACKAGE, command);
}

std::filesystem::path user_folder(const char* variable, const char* in_home) {
    const char* given = getenv(variable);
    const char* home = getenv("HOME");
    return (given != nullptr && *given != 0 ? given : std::filesystem::path(home != nullptr ? home : "/") / in_home) /
           "blitray";
}

}  // namespace blitray
