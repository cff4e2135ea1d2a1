// Running another program, without a shell.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "scene/error.h"

namespace blitray {

// All that it prints goes to the descriptor. Returns its status as waitpid gives it, or nothing if it had to be stopped
// after so many seconds. It gets SIGINT once `interrupts` says so. Throws std::system_error if it cannot be started.
std::optional<int> run_child(std::vector<std::string> command, int output, double patience,
                             const GivesUp& interrupts = {});

// Of that name, beside this program or library; or else the name alone, for the PATH.
std::filesystem::path sibling_program(const std::string& name);

}  // namespace blitray
