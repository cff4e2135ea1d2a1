// A fixture that runs the program as a user does.
#pragma once

#include <sys/wait.h>

#include "formats/files.h"
#include "tests/support/support.h"

namespace blitray::testing {

class Cli : public ::testing::Test {
protected:
    void SetUp() override {
        files.write("grey.toml", "render = { size = [6, 4], spp = 2, tonemap = 'none' }\nenvironment.color = 0.25\n");
    }

    // A shell command in the scratch folder, with the program on the path.
    int run(const std::string& command) {
        const fs::path programs = fs::read_symlink("/proc/self/exe").parent_path();
        const int status = std::system(fmt::format("cd '{}' && PATH='{}':$PATH && ({}) >.out 2>.err",
                                                   (files / "").string(), programs.string(), command)
                                           .c_str());
        out = read_text(files / ".out");
        err = read_text(files / ".err");
        return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    }

    Scratch files;
    std::string out, err;
};

}  // namespace blitray::testing
