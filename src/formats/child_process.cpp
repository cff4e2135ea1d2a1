#include "formats/child_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <dlfcn.h>
#include <csignal>
#include <system_error>
#include <thread>
#include <utility>

#include "scene/clock.h"

namespace blitray {

std::optional<int> run_child(std::vector<std::string> command, int output, double patience, const GivesUp& interrupts) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    pid_t child = 0;
    const int failure = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) throw std::system_error(failure, std::generic_category());

    int status = 0;
    bool is_told = false;
    for (const auto start = std::chrono::steady_clock::now(); waitpid(child, &status, WNOHANG) == 0;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        if (interrupts && interrupts() && !std::exchange(is_told, true)) kill(child, SIGINT);
        if (seconds_since(start) < patience) continue;
        kill(child, SIGKILL);
        waitpid(child, &status, 0);
        return std::nullopt;
    }
    return status;
}

std::filesystem::path sibling_program(const std::string& name) {
    namespace fs = std::filesystem;
    Dl_info self{};
    dladdr(reinterpret_cast<void*>(sibling_program), &self);
    for (const fs::path& binary :
         {fs::read_symlink("/proc/self/exe"), fs::path(self.dli_fname != nullptr ? self.dli_fname : "")}) {
        if (binary.has_parent_path() && exists(binary.parent_path() / name)) return binary.parent_path() / name;
    }
    return name;
}

}  // namespace blitray
