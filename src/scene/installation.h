// How this copy of blitray came to be here, so that a message can give advice that fits.
#pragma once

#include <filesystem>
#include <string>

namespace blitray {

// "run './run view'" in a checkout. A wheel or a .deb has no such script, and is told to get one first.
std::string how_to_run(std::string_view command);

bool is_packaged();

// blitray's own, in the folder that one of the XDG variables names, or else in this one of the user's home.
std::filesystem::path user_folder(const char* variable, const char* in_home);

}  // namespace blitray
