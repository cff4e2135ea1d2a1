#include "scene/installation.h"

#include <fmt/format.h>

namespace blitray {

bool is_packaged() { return !std::string_view(BLITRAY_PACKAGE).empty(); }

std::string how_to_run(std::string_view command) {
    if (!is_packaged()) return fmt::format("run './run {}'", command);
    return fmt::format("{} lacks it, so get blitray's sources, and run './run {}' there", BLITRAY_PACKAGE, command);
}

}  // namespace blitray
