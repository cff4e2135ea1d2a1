// How this copy of blitray came to be here, so that a message can give advice that fits.
#pragma once

#include <string>

namespace blitray {

// "run './run view'" in a checkout. A wheel or a .deb has no such script, and is told to get one first.
std::string how_to_run(std::string_view command);

bool is_packaged();

}  // namespace blitray
