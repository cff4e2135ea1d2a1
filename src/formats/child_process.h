// Running another program, without a shell.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace blitray {

// All that it prints goes to the descriptor. Returns its status as waitpid gives it, or nothing if it had to be stopped
// after so many seconds. Throws std::system_error if it cannot be started.
std::optional<int> run_child(std::vector<std::string> command, int output, double patience);

}  // namespace blitray
