// The flags that say which scene, how it differs from its file, and on which device it is rendered.
#pragma once

#include "device/device.h"
#include "formats/load.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace blitray {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

struct SceneRequest {
    std::filesystem::path file;
    LoadOptions options;
};

// request() and choice() throw for what is wrong whatever the scene holds.
class SceneFlags {
public:
    void add_to(CLI::App& command, bool needs_file = true);
    void add_changes_to(CLI::App& command);  // without the file and its camera
    SceneRequest request() const;

private:
    std::string file_, size_, spp_, bounces_, seed_, shutter_, environment_, camera_;
    std::vector<std::string> settings_;
    std::vector<std::string> definitions_;
    ImportOptions import_;
};

class DeviceFlags {
public:
    void add_to(CLI::App& command);
    DeviceChoice choice() const;

private:
    std::string name_ = "auto";
    int threads_ = 0;
};

// Parses, and then calls `read`. Returns the exit status if that is all: help has been shown, or bad usage named.
std::optional<int> parse_flags(CLI::App& app, int argc, char** argv, const std::function<void()>& read);

// Runs a program's body, and turns what it throws into a message and an exit status.
int run_program(const std::function<int()>& body);

}  // namespace blitray
